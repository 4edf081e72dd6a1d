//! Ambient light, and the nearby surfaces that block it.

use raytile_math::{HitPacket, Lanes, RayPacket, Wide3, simd::*};

use crate::warp::{around, keep_above};

/// Aims rays of length `reach` over the hemisphere of each hit, weighted by the cosine, from a pair
/// of numbers in [0, 1). The caller sets their time and lanes.
#[inline(always)]
pub(crate) fn aim_occlusion<S: Simd>(
    simd: S,
    hit: &HitPacket,
    [area, turns]: [f32x16<S>; 2],
    reach: f32,
    ray: &mut RayPacket,
) {
    let tilt = [area.sqrt(), (-area + 1.0).sqrt()];
    let direction: Wide3<S> = around(hit.shading_normal.load(simd), tilt, turns);
    ray.origin = hit.lit_position;
    // A bent normal's hemisphere dips below the true surface, which would block it.
    ray.direction = keep_above(direction, hit.normal.load(simd)).into();
    ray.near = Lanes::splat(0.0);
    ray.far = Lanes::splat(reach);
}
