//! Ambient light, and the nearby surfaces that block it.

use raytile_math::simd::*;

use crate::{
    Batch,
    budget::{LightSample, Spread},
    direct::Response,
    lamp::Segment,
    shadow::ShadowRays,
    warp::{around, keep_above},
};

/// Fills `shadows` with rays of length `occlusion_range` from the matte hits, weighted by the cosine.
#[inline(always)]
pub(crate) fn sample_ambient<S: Simd>(
    simd: S,
    batch: &Batch<'_>,
    response: &impl Response,
    ambient: f32,
    occlusion_range: f32,
    pair: u32,
    shadows: &mut ShadowRays,
) {
    shadows.start(0);
    for (packet, hit) in batch.hits.iter().enumerate() {
        let (albedo, lanes) = response.albedo(batch, packet);
        if lanes.is_empty() {
            continue;
        }
        let (light, samples) = (albedo.load(simd) * ambient, response.samples(batch, packet));
        shadows.add(
            batch,
            &LightSample { packet, lanes, light, samples, pair, spread: Spread::Wide },
            #[inline(always)]
            |[area, turns]| {
                let tilt = [area.sqrt(), (-area + 1.0).sqrt()];
                let direction = around(hit.shading_normal.load(simd), tilt, turns);
                // A bent normal's hemisphere dips below the true surface, which would block it.
                let direction = keep_above(direction, hit.normal.load(simd));
                Segment { direction, length: f32x16::splat(simd, occlusion_range) }
            },
        );
    }
}
