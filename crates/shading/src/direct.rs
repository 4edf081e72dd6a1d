//! Light that comes straight from a lamp or from all around, unless something is in the way.

use raytile_math::{LaneMask, Lanes3, SamplePacket, Wide3, simd::*};

use crate::{
    Batch, Environment,
    budget::{LightSample, Spread},
    lamp::{Incidence, Lamp, Segment},
    shadow::ShadowRays,
    warp::{around, keep_above},
};

/// How the surfaces of a batch respond to light. The defaults are for camera hits of plain colour.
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

    /// The light sent along the rays if a lamp is visible, and the lanes in which it is worth a
    /// shadow ray.
    #[inline(always)]
    fn reflect<S: Simd>(
        &self,
        batch: &Batch<'_>,
        packet: usize,
        light: &Incidence<S>,
    ) -> (Wide3<S>, LaneMask) {
        (light.lambert(&batch.hits[packet].color), LaneMask::ALL)
    }
}

/// The sources of light, numbered: ambient light is 0, and the lamps follow. Each takes the
/// samples' pair of dimensions of its number, counted from a first pair.
#[derive(Clone, Debug)]
pub(crate) struct Sources {
    pub ambient: f32,
    /// The length of occlusion rays, if any are needed.
    occlusion_range: Option<f32>,
    lamps: Vec<Lamp>,
}

impl Sources {
    pub(crate) fn new(environment: &Environment) -> Self {
        let Environment { frame, ambient, occlusion_distance, ref lights, .. } = *environment;
        let occludes = occlusion_distance > 0.0 && ambient != 0.0;
        let occlusion_range = occludes.then_some((occlusion_distance * frame.scale) as f32);
        let lamps = lights.iter().map(|light| Lamp::new(light, &frame)).collect();
        Self { ambient, occlusion_range, lamps }
    }

    pub(crate) fn count(&self) -> usize {
        1 + self.lamps.len()
    }

    /// The ambient light that arrives with no occlusion ray.
    pub(crate) fn unoccluded_ambient(&self) -> f32 {
        if self.occlusion_range.is_some() { 0.0 } else { self.ambient }
    }

    /// A sharp lamp that is the only source has no other to give its rays to.
    #[inline(always)]
    pub(crate) fn open_budget<S: Simd>(&self, simd: S, batch: &Batch<'_>, rays: &mut ShadowRays) {
        match &self.lamps[..] {
            [lamp] if lamp.is_sharp() && self.occlusion_range.is_none() => rays.budget.close(),
            _ => rays.budget.open(simd, batch, self.count()),
        }
    }

    /// Fills `rays` with those from the hits to one source.
    #[inline(always)]
    pub(crate) fn sample<S: Simd>(
        &self,
        simd: S,
        batch: &Batch<'_>,
        response: &impl Response,
        source: usize,
        first_pair: u32,
        rays: &mut ShadowRays,
    ) {
        rays.start(source);
        let pair = first_pair + source as u32;
        if let Some(lamp) = self.lamps.get(source.wrapping_sub(1)) {
            for (packet, hit) in batch.hits.iter().enumerate() {
                let lanes = response.lanes(batch, packet);
                if lanes.is_empty() {
                    continue;
                }
                let incidence = lamp.seen_from(simd, hit);
                let facing = lanes & LaneMask::of(incidence.cosine.simd_gt(0.0));
                if facing.is_empty() {
                    continue;
                }
                let (light, worthwhile) = response.reflect(batch, packet, &incidence);
                let (lanes, samples) = (facing & worthwhile, response.samples(batch, packet));
                if lanes.any() {
                    let spread = lamp.spread(&incidence, lanes);
                    rays.add(
                        batch,
                        &LightSample { packet, lanes, light, samples, pair, spread },
                        #[inline(always)]
                        |random| lamp.shadow_ray(simd, &incidence, random),
                    );
                }
            }
        } else if let Some(range) = self.occlusion_range {
            for (packet, hit) in batch.hits.iter().enumerate() {
                let (albedo, lanes) = response.albedo(batch, packet);
                if lanes.is_empty() {
                    continue;
                }
                let (light, samples) =
                    (albedo.load(simd) * self.ambient, response.samples(batch, packet));
                rays.add(
                    batch,
                    &LightSample { packet, lanes, light, samples, pair, spread: Spread::Wide },
                    #[inline(always)]
                    |[area, turns]| {
                        let tilt = [area.sqrt(), (-area + 1.0).sqrt()];
                        let direction = around(hit.shading_normal.load(simd), tilt, turns);
                        // A bent normal's hemisphere dips below the true surface, which would block it.
                        let direction = keep_above(direction, hit.normal.load(simd));
                        Segment { direction, length: f32x16::splat(simd, range) }
                    },
                );
            }
        }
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
