//! How far the rays of one pixel have fanned out.
//!
//! A small curved mirror or lens shows each pixel a wide piece of sky, in which its few rays would
//! miss the sun. So the sky is blurred by less than that piece, which spreads the glint over much
//! of its pixel and no farther. Neighbouring rays stand in for ray differentials.

use raytile_math::{LaneMask, Lanes3, Wide3, simd::*};

use crate::direct::masked;

/// The width of the GGX lobe that blurs about as much, for each radian of deviation among rays.
const LOBE_PER_RADIAN: f32 = 1.5;

/// Below this width, a blur changes no sky.
const LEAST_BLUR: f32 = 0.005;

/// Rays are twins if they are closer than this share of the blur. A curved surface has few.
const TWINS: f32 = 0.06;

/// A GGX lobe that is this many times narrower than the blur is lost in it.
pub(crate) const LOST_LOBE: f32 = 6.0;

/// No blur hides a wider lobe than this.
pub(crate) const WIDEST_LOST: f32 = 0.05;

/// The spread of rays in each `direction`, as the width of a lobe. Only `lanes` of the same `way` are
/// compared: those of one pixel, that have met the same kinds of surface.
///
/// It follows the lesser axis of their covariance. That is small on a cylinder and across an edge,
/// where the picture has to stay sharp one way. Rays off a few flat faces get no blur at all.
#[simd]
pub(crate) fn ray_spread<S: Simd>(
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
        let width = variance.max(0.0).sqrt() * LOBE_PER_RADIAN;
        if width > LEAST_BLUR && 3 * twins(direction, alike, width * TWINS).count() < alike.count()
        {
            blur = alike.load(simd).select(f32x16::splat(simd, width), blur);
        }
    }
    blur
}

/// Those of some `lanes` that are within a `distance` of another.
#[inline(always)]
fn twins<S: Simd>(direction: &Wide3<S>, lanes: LaneMask, distance: f32) -> LaneMask {
    let (each, mut twins) = (Lanes3::from(*direction), LaneMask::NONE);
    for lane in lanes.lanes() {
        let offset = *direction - Wide3::splat(direction.x.token(), each.lane(lane));
        twins |=
            LaneMask::of(offset.dot(offset).simd_lt(distance * distance)) & !LaneMask::only(lane);
    }
    twins & lanes
}
