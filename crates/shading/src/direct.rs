//! Light that comes straight from a lamp.

use raytile_math::{LaneMask, Lanes3, SamplePacket, Wide3, simd::*};

use crate::{
    Batch,
    budget::LightSample,
    lamp::{Incidence, Lamp},
    shadow::ShadowRays,
};

/// How the surfaces of a batch respond to a lamp.
pub(crate) trait Response {
    /// The lanes of a packet that a lamp may change.
    #[inline(always)]
    fn lanes(&self, batch: &Batch<'_>, packet: usize) -> LaneMask {
        batch.hits[packet].found
    }

    /// The samples that a packet's rays stem from.
    #[inline(always)]
    fn samples<'a>(&self, batch: &Batch<'a>, packet: usize) -> &'a SamplePacket {
        &batch.samples[packet]
    }

    /// The colour of the matte part of the surfaces, and the lanes that have one.
    #[inline(always)]
    fn albedo<'a>(&'a self, batch: &Batch<'a>, packet: usize) -> (&'a Lanes3, LaneMask) {
        (&batch.hits[packet].color, batch.hits[packet].found)
    }

    /// The light sent along the rays if the lamp is visible, and the lanes in which it is worth a
    /// shadow ray. `cosine` is n·l.
    fn respond<S: Simd>(
        &self,
        batch: &Batch<'_>,
        packet: usize,
        lamp: &Lamp,
        incidence: &Incidence<S>,
        cosine: f32x16<S>,
    ) -> (Wide3<S>, LaneMask);
}

/// Fills `shadows` with rays from the hits that face a numbered lamp.
#[inline(always)]
pub(crate) fn sample_lamp<S: Simd>(
    simd: S,
    batch: &Batch<'_>,
    response: &impl Response,
    number: usize,
    lamp: &Lamp,
    first_pair: u32,
    shadows: &mut ShadowRays,
) {
    shadows.start(1 + number);
    let pair = first_pair + number as u32;
    for (packet, hit) in batch.hits.iter().enumerate() {
        let lanes = response.lanes(batch, packet);
        if lanes.is_empty() {
            continue;
        }
        let incidence = lamp.seen_from(simd, hit.lit_position.load(simd));
        let cosine = hit.shading_normal.load(simd).dot(incidence.toward);
        let facing = lanes & LaneMask::of(cosine.simd_gt(0.0));
        if facing.is_empty() {
            continue;
        }
        let (respond, worthwhile) = response.respond(batch, packet, lamp, &incidence, cosine);
        if (facing & worthwhile).is_empty() {
            continue;
        }
        let (lanes, samples) = (facing & worthwhile, response.samples(batch, packet));
        let sample = LightSample {
            packet,
            lanes,
            light: respond,
            samples,
            pair,
            spread: lamp.spread(&incidence, lanes),
        };
        shadows.add(
            batch,
            &sample,
            #[inline(always)]
            |random| lamp.shadow_ray(simd, &incidence, random),
        );
    }
}

/// Adds `light` to some lanes of `sum`.
#[inline(always)]
pub(crate) fn add_light<S: Simd>(simd: S, sum: &mut Lanes3, lanes: LaneMask, light: Wide3<S>) {
    *sum = (sum.load(simd) + masked(simd, lanes, light)).into();
}

/// `light` in some lanes and black in the rest.
#[inline(always)]
pub(crate) fn masked<S: Simd>(simd: S, lanes: LaneMask, light: Wide3<S>) -> Wide3<S> {
    if lanes == LaneMask::ALL {
        light
    } else {
        Wide3::select(lanes.load(simd), light, Wide3::splat(simd, [0.0; 3]))
    }
}
