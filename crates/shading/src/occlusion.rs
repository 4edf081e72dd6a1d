//! Ambient light, and the nearby surfaces that block it.

use raytile_math::{Lanes, simd::*};

use crate::{
    Batch,
    direct::Response,
    probes::Probes,
    warp::{around, keep_above},
};

/// Fills `probes` with a ray of length `reach` from each matte hit, weighted by the cosine.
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
    probes.clear();
    for (packet, hit) in batch.hits.iter().enumerate() {
        let (albedo, lanes) = response.albedo(batch, packet);
        if lanes.is_empty() {
            continue;
        }
        let [area, turns] = response.samples(batch, packet).pair(simd, pair);
        let tilt = [area.sqrt(), (-area + 1.0).sqrt()];
        let direction = around(hit.shading_normal.load(simd), tilt, turns);

        let (ray, light) = probes.push(packet);
        *light = (albedo.load(simd) * ambient).into();
        ray.origin = hit.lit_position;
        // A bent normal's hemisphere dips below the true surface, which would block it.
        ray.direction = keep_above(direction, hit.normal.load(simd)).into();
        ray.near = Lanes::splat(0.0);
        ray.far = Lanes::splat(reach);
        ray.time = batch.rays[packet].time;
        ray.live = lanes;
    }
}
