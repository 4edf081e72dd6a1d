//! The light of glowing surfaces on shadow catchers, and how much of it is blocked.

use std::f32::consts::FRAC_1_PI;

use raytile_math::{HitPacket, LaneMask, Lanes, RayPacket, brightness, gather, simd::*};

use super::{CatcherBuffers, Catchers, Tally, add};
use crate::{
    Batch, Emitters, Tracer,
    buffer::Buffer,
    emitters::{EmitterSample, Receiver},
    lamp::Segment,
    warp::grey,
};

/// A ray that has crossed this many surfaces is taken to be on its way to its emitter.
const MOST_FOLLOWED: usize = 16;

/// The share of its distance by which a ray steps past a surface, or stops short of one.
const STEP: f32 = 1e-4;

/// A packet's rays to emitters.
struct Aim<S: Simd> {
    emitter: u32x16<S>,
    light: f32x16<S>,
    segment: Segment<S>,
    /// The rays that come to their emitters, and those that cross any other surface.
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
        let Some(emitters) = &self.emitters else { return };
        let (mut rays, mut aims) = (Vec::new(), Vec::new());
        for (packet, tally) in tallies.iter().enumerate() {
            let (ray, aim) = self.aim(simd, emitters, batch, packet, pair, tally.lanes);
            rays.push(ray);
            aims.push(aim);
        }
        self.follow(simd, emitters, &mut rays, &mut aims, tracer, &mut buffers.hits);
        buffers.shadows.start(1);
        for (packet, aim) in aims.iter().enumerate() {
            let lanes = aim.met & aim.crossed;
            buffers.shadows.push(
                batch.interaction(packet),
                packet,
                lanes,
                grey(aim.light),
                aim.segment,
            );
        }
        let probes = self.cast(simd, aims.len(), tracer, buffers);
        for (((tally, aim), probe), samples) in
            tallies.iter_mut().zip(aims).zip(probes).zip(batch.samples)
        {
            // A ray that misses its emitter says nothing, so a pixel's samples pool what they find.
            let blocked = probe.sent.load(simd) - probe.arrived.load(simd);
            let open = aim.met.load(simd).select(aim.light, blocked);
            let mut waiting = tally.lanes;
            while let Some((_, pixel)) = waiting.take_alike(&samples.key.load(simd)) {
                for (sum, light) in [(&mut tally.open, open), (&mut tally.blocked, blocked)] {
                    let own = pixel.load(simd).select(light, f32x16::splat(simd, 0.0));
                    add(sum, pixel, f32x16::splat(simd, own.reduce_sum() / pixel.count() as f32));
                }
            }
        }
    }

    /// Draws a ray toward an emitter for some `lanes` of a packet.
    #[inline(always)]
    fn aim<S: Simd>(
        &self,
        simd: S,
        emitters: &Emitters,
        batch: &Batch<'_>,
        packet: usize,
        pair: u32,
        lanes: LaneMask,
    ) -> (RayPacket, Aim<S>) {
        let (samples, hit, time) =
            (&batch.samples[packet], &batch.hits[packet], batch.rays[packet].time);
        let (origin, normal) = (hit.lit_position, hit.shading_normal.load(simd));
        let EmitterSample { emitter, direction, distance, density } = emitters.sample(
            &Receiver { position: origin.load(simd), normal, time: time.load(simd) },
            samples.pair(simd, pair),
            #[inline(always)]
            || samples.pair(simd, pair + 1)[0],
            lanes,
        );
        let cosine = normal.dot(direction);
        let live = lanes & LaneMask::of(cosine.simd_gt(0.0) & density.simd_gt(0.0));
        let [glow] = gather(&emitter, live, |emitter| {
            [brightness(self.materials[emitters.material(emitter)].emission)]
        });
        let (light, far) = (glow * cosine * FRAC_1_PI / density, Lanes::splat(f32::INFINITY));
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
        (ray, Aim { emitter, light, segment, met, crossed })
    }

    /// Finds the rays that would meet their emitters if only glowing surfaces were in the way.
    #[inline(always)]
    fn follow<S: Simd>(
        &self,
        simd: S,
        emitters: &Emitters,
        rays: &mut [RayPacket],
        aims: &mut [Aim<S>],
        tracer: &mut dyn Tracer,
        hits: &mut Buffer<HitPacket>,
    ) {
        for _ in 0..MOST_FOLLOWED {
            if rays.iter().all(|ray| ray.live.is_empty()) {
                return;
            }
            tracer.closest(rays, hits.resize(rays.len()));
            for ((ray, hit), aim) in rays.iter_mut().zip(&**hits).zip(&mut *aims) {
                let own = emitters.of_hits(hit, ray.time.load(simd), hit.found);
                let (met, distance) =
                    (hit.found & LaneMask::of(own.simd_eq(aim.emitter)), hit.distance.load(simd));
                let [glow] = gather(&hit.material.load(simd), hit.found, |id| {
                    [brightness(self.materials[id].emission)]
                });
                ray.live = hit.found & LaneMask::of(glow.simd_eq(0.0)) & !met;
                ray.near = (distance * (1.0 + STEP)).into();
                aim.segment.length =
                    met.load(simd).select(distance * (1.0 - STEP), aim.segment.length);
                (aim.met, aim.crossed) = (aim.met | met, aim.crossed | ray.live);
            }
        }
        for (ray, aim) in rays.iter().zip(aims) {
            aim.met |= ray.live;
        }
    }
}
