//! How far the rays of one pixel have fanned out.
//!
//! A small curved mirror or lens shows each pixel a wide piece of sky, in which its few rays would
//! miss the sun. So the sky is blurred by less than that piece, which spreads the glint over much
//! of its pixel and no farther. Neighbouring rays stand in for ray differentials.

use raytile_math::{LaneMask, Wide3, simd::*};

use crate::direct::masked;

/// The width of the GGX lobe that blurs about as much, for each radian of deviation among rays.
const LOBE_PER_RADIAN: f32 = 1.5;

/// The blur for the sky in each `direction`. Only `lanes` of the same `way` are compared: those of
/// one pixel, that have met the same kinds of surface.
///
/// It follows the lesser axis of their covariance. That is small on a cylinder and across an edge,
/// where the picture has to stay sharp one way.
#[simd]
pub(crate) fn sky_blur<S: Simd>(
    simd: S,
    direction: &Wide3<S>,
    way: &u32x16<S>,
    mut lanes: LaneMask,
) -> f32x16<S> {
    let mut blur = f32x16::splat(simd, 0.0);
    while let Some((_, alike)) = lanes.take_alike(way) {
        let count = alike.count() as f32;
        if count < 3.0 {
            continue;
        }
        let own = masked(simd, alike, *direction);
        let sum = [own.x.reduce_sum(), own.y.reduce_sum(), own.z.reduce_sum()];
        let mean = Wide3::splat(simd, sum.map(|sum| sum / count));
        let Wide3 { x, y, z } = masked(simd, alike, own - mean);
        let [xx, yy, zz] = [(x * x).reduce_sum(), (y * y).reduce_sum(), (z * z).reduce_sum()];
        let [xy, yz, zx] = [(x * y).reduce_sum(), (y * z).reduce_sum(), (z * x).reduce_sum()];
        // The product of two eigenvalues over their sum is close to the lesser.
        let product = (xx * yy - xy * xy) + (yy * zz - yz * yz) + (zz * xx - zx * zx);
        let variance = product / ((xx + yy + zz) * (count - 2.0));
        let width = f32x16::splat(simd, variance.max(0.0).sqrt() * LOBE_PER_RADIAN);
        blur = alike.load(simd).select(width, blur);
    }
    blur
}
