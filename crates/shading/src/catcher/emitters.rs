//! The light of glowing surfaces on shadow catchers, and how much of it is blocked.

use std::f32::consts::FRAC_1_PI;

use raytile_math::{HitPacket, LaneMask, Lanes, RayPacket, Wide3, brightness, gather, simd::*};
use raytile_model::EmitterSurfaces;

use super::{CatcherBuffers, Catchers, Probe, Tally, add};
use crate::{
    Batch, Tracer,
    buffer::Buffer,
    direct::add_light,
    emitters::{EmitterSample, Receiver},
    lamp::Segment,
    warp::{cosine_weighted, grey, mean},
};

/// A ray that is still among obstacles after this many strides is taken to be near its emitter.
const STRIDES: usize = 6;

/// The share of its distance by which a ray steps past a surface, or stops short of one.
const STEP: f32 = 1e-4;

/// A pixel's rays are taken to have met their own emitters this much more often than they did, so
/// that a crowd whose members hide each other still gives light.
const PRIOR: f32 = 0.5;

/// A ray that misses counts this much, which matters only in a pixel where all do.
const MISS: f32 = 1e-3;

/// A packet's rays to emitters.
struct Aim<S: Simd> {
    emitter: u32x16<S>,
    segment: Segment<S>,
    /// What the radiance along a ray is worth to a white surface.
    weight: f32x16<S>,
    /// That of the surface that it is aimed at, or once it has arrived, of the one that it found.
    radiance: f32x16<S>,
    /// All the rays, those that meet their own emitters, and those that cross an obstacle.
    live: LaneMask,
    met: LaneMask,
    crossed: LaneMask,
}

impl Catchers {
    #[inline(always)]
    pub(super) fn tally_emitters<S: Simd>(
        &self,
        simd: S,
        batch: &Batch<'_>,
        pair: u32,
        tracer: &mut dyn Tracer,
        buffers: &mut CatcherBuffers,
        tallies: &mut [Tally],
    ) {
        let kinds = [(true, !self.emitters.is_empty()), (false, self.emitters.has_endless)];
        for (is_listed, _) in kinds.into_iter().filter(|&(_, exists)| exists) {
            let (mut rays, mut aims) = (Vec::new(), Vec::new());
            for (packet, tally) in tallies.iter().enumerate() {
                let (ray, aim) = self.aim(simd, batch, packet, pair, tally.lanes, is_listed);
                rays.push(ray);
                aims.push(aim);
            }
            self.follow(simd, &mut rays, &mut aims, tracer, &mut buffers.hits);
            buffers.shadows.start(1);
            for (packet, aim) in aims.iter_mut().enumerate() {
                aim.live = if is_listed { aim.live } else { aim.met };
                let (lanes, light) = (aim.live & aim.crossed, grey(aim.weight * aim.radiance));
                buffers.shadows.push(batch.interaction(packet), packet, lanes, light, aim.segment);
            }
            let probes = self.cast(simd, aims.len(), tracer, buffers);
            for (packet, tally) in tallies.iter_mut().enumerate() {
                aims[packet].pool(&probes[packet], &batch.samples[packet].key.load(simd), tally);
            }
        }
    }

    /// Draws a ray for some `lanes` of a packet: toward an emitter that `is_listed`, or else by its cosine.
    #[inline(always)]
    fn aim<S: Simd>(
        &self,
        simd: S,
        batch: &Batch<'_>,
        packet: usize,
        pair: u32,
        lanes: LaneMask,
        is_listed: bool,
    ) -> (RayPacket, Aim<S>) {
        let (samples, hit, time) =
            (&batch.samples[packet], &batch.hits[packet], batch.rays[packet].time);
        let (origin, normal, zero) =
            (hit.lit_position, hit.shading_normal.load(simd), f32x16::splat(simd, 0.0));
        let EmitterSample { emitter, direction, distance, density } = if is_listed {
            self.emitters.sample(
                &Receiver { position: origin.load(simd), normal, time: time.load(simd) },
                samples.pair(simd, pair),
                #[inline(always)]
                || samples.pair(simd, pair + 1)[0],
                None,
                lanes,
            )
        } else {
            let (emitter, direction) = (
                u32x16::splat(simd, EmitterSurfaces::NONE),
                cosine_weighted(normal, samples.pair(simd, pair + 2)),
            );
            EmitterSample {
                emitter,
                direction,
                distance: zero,
                density: normal.dot(direction) * FRAC_1_PI,
            }
        };
        let cosine = normal.dot(direction);
        let live = lanes & LaneMask::of(cosine.simd_gt(0.0) & density.simd_gt(0.0));
        let [radiance] =
            gather(&emitter, if is_listed { live } else { LaneMask::NONE }, |emitter| {
                [brightness(self.materials[self.emitters.material(emitter)].emission)]
            });
        let (weight, far) = (cosine * FRAC_1_PI / density, Lanes::splat(f32::INFINITY));
        let (segment, [met, crossed]) =
            (Segment { direction, length: distance }, [LaneMask::NONE; 2]);
        let ray = RayPacket {
            origin,
            direction: direction.into(),
            far,
            time,
            live,
            ..RayPacket::default()
        };
        (ray, Aim { emitter, segment, weight, radiance, live, met, crossed })
    }

    /// Finds where rays would end if only glowing surfaces were in the way.
    #[inline(always)]
    fn follow<S: Simd>(
        &self,
        simd: S,
        rays: &mut [RayPacket],
        aims: &mut [Aim<S>],
        tracer: &mut dyn Tracer,
        hits: &mut Buffer<HitPacket>,
    ) {
        for _ in 0..STRIDES {
            if rays.iter().all(|ray| ray.live.is_empty()) {
                return;
            }
            tracer.closest(rays, hits.resize(rays.len()));
            for ((ray, hit), aim) in rays.iter_mut().zip(&**hits).zip(&mut *aims) {
                let (glass, (translucent, opacity)) =
                    (self.table.glass(simd, hit), self.table.opacity(simd, hit));
                let radiance = mean(self.table.emission(simd, hit, hit.found)) * opacity;
                let own = self.emitters.are_met(ray, hit, aim.emitter);
                let glows = hit.found & LaneMask::of(radiance.simd_gt(0.0));
                let (ends, distance) =
                    (glows & (own | !(glass | translucent)), hit.distance.load(simd));
                // A stride goes halfway to the emitter, since a crowd has too many surfaces to visit.
                let stride = ((aim.segment.length - distance) * 0.5).max(distance * STEP);
                let misses = (ray.live & !hit.found).load(simd);
                aim.radiance = misses.select(aim.radiance * MISS, aim.radiance);
                (ray.live, ray.near) = (hit.found & !ends, (distance + stride).into());
                aim.radiance = ends.load(simd).select(radiance, aim.radiance);
                aim.segment.length =
                    ends.load(simd).select(distance * (1.0 - STEP), aim.segment.length);
                aim.met |= ends & own;
                aim.crossed |= ray.live;
            }
        }
    }
}

impl<S: Simd> Aim<S> {
    /// Adds what the rays of each pixel have found together. All tell which share of the light is
    /// blocked, but only those that meet their own emitters tell how much there is.
    #[inline(always)]
    fn pool(&self, probe: &Probe, keys: &u32x16<S>, tally: &mut Tally) {
        let (simd, light, mut waiting) = (keys.token(), self.weight * self.radiance, tally.lanes);
        let blocked = probe.lost(simd);
        while let Some((_, pixel)) = waiting.take_alike(keys) {
            let (live, all) = (pixel & self.live, sum(light, pixel & self.live));
            if all > 0.0 {
                let prior = all / live.count() as f32 * PRIOR;
                let scale = (sum(light, pixel & self.met) + prior) / (all + prior);
                let open = f32x16::splat(simd, all * scale / pixel.count() as f32);
                let lost = [sum(blocked.x, pixel), sum(blocked.y, pixel), sum(blocked.z, pixel)];
                let shade = Wide3::splat(simd, lost.map(|lost| lost / all));
                add(&mut tally.open, pixel, open);
                add_light(simd, &mut tally.blocked, pixel, shade * open);
                // These add up to nothing, and show `auto` the noise.
                let deviation = shade.mul_add(-light, blocked) * f32x16::splat(simd, scale);
                add_light(simd, &mut tally.blocked, live, deviation);
            }
        }
    }
}

#[inline(always)]
fn sum<S: Simd>(values: f32x16<S>, lanes: LaneMask) -> f32 {
    lanes.load(values.token()).select(values, f32x16::splat(values.token(), 0.0)).reduce_sum()
}
