//! Turns some bounces toward where photons have come from.

use raytile_math::{LaneMask, simd::*};

use super::direct::Vertex;
use crate::{
    bsdf::BsdfSample,
    caustics::{Guide, Points},
    warp::pick,
};

/// Where the root of the guide's light is this, half of the bounces follow it.
const EVEN: f32 = 0.3;

/// The least and the greatest share that does.
const LEAST_SHARE: f32 = 0.1;
const MOST_SHARE: f32 = 0.75;

/// Draws a direction for `lanes` from the BSDF or from the guide. The sample is as the BSDF would
/// have drawn it, and comes with how many times likelier the guide has made it. A `spare` number is
/// stretched to serve again.
#[simd]
pub(super) fn guided_sample<S: Simd>(
    simd: S,
    guide: &Guide,
    points: &Points,
    vertex: &Vertex<'_, S>,
    [mut area, turns, lobe]: [f32x16<S>; 3],
    spare: &mut f32x16<S>,
    lanes: LaneMask,
) -> (BsdfSample<S>, f32x16<S>) {
    let bsdf = vertex.bsdf;
    let mixture = guide.look_up(simd, points, vertex.lanes & points.lanes & bsdf.has_broad_lobe());
    let (root, zero) = (mixture.light.load(simd).sqrt(), f32x16::splat(simd, 0.0));
    let is_lit = root.simd_gt(0.0);
    let share = is_lit.select((root / (root + EVEN)).max(LEAST_SHARE).min(MOST_SHARE), zero);
    let guided = LaneMask::of(pick(&mut area, share));
    let mut sample = bsdf.sample([area, turns], lobe, lanes);
    if guided.any() {
        bsdf.redirect(&mut sample, mixture.sample([area, turns], lobe, guided), spare, guided);
    }
    let has_density = is_lit & sample.density.simd_gt(0.0);
    let density = mixture.density(sample.direction, LaneMask::of(has_density));
    let ratio = has_density.select(density / sample.density, zero);
    (sample, share.mul_add(ratio - 1.0, 1.0))
}
