//! Ambient light, and the nearby surfaces that block it.

use raytile_math::simd::*;

use crate::{
    Batch,
    direct::Response,
    ledger::{Offer, Spread},
    probes::Probes,
    warp::{around, keep_above},
};

/// Fills `probes` with rays of length `reach` from the matte hits, weighted by the cosine.
#[inline(always)]
pub(crate) fn probe_ambient<S: Simd>(
    simd: S,
    batch: &Batch<'_>,
    response: &impl Response,
    ambient: f32,
    reach: f32,
    pair: u32,
    probes: &mut Probes,
) {
    probes.start(0);
    for (packet, hit) in batch.hits.iter().enumerate() {
        let (albedo, lanes) = response.albedo(batch, packet);
        if lanes.is_empty() {
            continue;
        }
        let (light, samples) = (albedo.load(simd) * ambient, response.samples(batch, packet));
        probes.add(
            batch,
            &Offer { packet, lanes, light, samples, pair, spread: Spread::Wide },
            #[inline(always)]
            |[area, turns]| {
                let tilt = [area.sqrt(), (-area + 1.0).sqrt()];
                let direction = around(hit.shading_normal.load(simd), tilt, turns);
                // A bent normal's hemisphere dips below the true surface, which would block it.
                (keep_above(direction, hit.normal.load(simd)), f32x16::splat(simd, reach))
            },
        );
    }
}
