//! Surfaces that show the camera only the shadows on them.

use std::{f32::consts::FRAC_1_PI, sync::Arc};

use raytile_math::{
    ColorPacket, HitPacket, LaneMask, Lanes, Lanes3, RayPacket, SamplePacket, Wide3, brightness,
    dispatch, gather, simd::*,
};

use crate::{
    Batch, Emitters, Environment, Lighting, Material, Scratch, Tracer,
    direct::{LitHits, Response, Sources},
    emitters::Receiver,
    glass::Media,
    lamp::Incidence,
    layers,
    materials::MaterialTable,
    warp::{grey, mean},
};

/// A lighting model for which the camera sees the background in place of a shadow catcher, darkened
/// by the share of the direct light there that is blocked. To other rays it is an ordinary surface.
#[derive(Debug)]
pub struct ShadowCatcher {
    lighting: Box<dyn Lighting>,
    materials: Vec<Material>,
    sources: Sources,
    emitters: Option<Arc<Emitters>>,
    table: MaterialTable,
}

/// The light that a packet's catchers would get with nothing in the way, and that which is blocked.
#[derive(Clone, Copy, Default)]
struct Tally {
    lanes: LaneMask,
    open: Lanes<f32>,
    blocked: Lanes<f32>,
}

/// The light that a packet's rays to one source stand for, and how much of it gets through.
#[derive(Clone, Copy, Default)]
struct Probe {
    sent: Lanes<f32>,
    arrived: Lanes<f32>,
}

impl Probe {
    /// How much of `open` is blocked. What this ray's light misses of it is a control variate, whose
    /// weight an independent ray gives. So neither full light nor full shadow has any noise.
    #[inline(always)]
    fn blocked<S: Simd>(&self, open: f32x16<S>, other: &Self) -> f32x16<S> {
        let simd = open.token();
        let (sent, others) = (self.sent.load(simd), other.sent.load(simd));
        let shade = (others - other.arrived.load(simd)) / others.max(f32::MIN_POSITIVE);
        (open - sent).mul_add(shade, sent - self.arrived.load(simd))
    }
}

impl ShadowCatcher {
    /// Wraps a model if any material catches shadows. If it `is_global`, ambient light is blocked
    /// at any distance and glowing surfaces give light.
    pub fn around(
        lighting: Box<dyn Lighting>,
        environment: &Environment,
        is_global: bool,
    ) -> Box<dyn Lighting> {
        let materials = &environment.materials;
        if !materials.iter().any(|material| material.shadow_catcher) {
            return lighting;
        }
        let occlusion_distance =
            if is_global { f64::INFINITY } else { environment.occlusion_distance };
        Box::new(Self {
            lighting,
            materials: materials.clone(),
            sources: Sources::new(
                &Environment { occlusion_distance, ..environment.clone() },
                environment.sky.as_ref(),
            ),
            emitters: if is_global { environment.emitters.get() } else { None },
            table: MaterialTable::new(environment, materials),
        })
    }

    #[simd]
    fn catch<S: Simd>(
        &self,
        simd: S,
        batch: Batch<'_>,
        tracer: &mut dyn Tracer,
        scratch: &mut Scratch,
        colors: &mut [ColorPacket],
    ) {
        let mut tallies = Vec::with_capacity(batch.hits.len());
        for hit in batch.hits {
            let [catches] = gather(&hit.material.load(simd), hit.found, |id| {
                [f32::from(self.materials[id].shadow_catcher)]
            });
            let (lanes, open) = (
                LaneMask::of(catches.simd_gt(0.0)),
                Lanes::splat(self.sources.unoccluded_ambient()),
            );
            tallies.push(Tally { lanes, open, ..Tally::default() });
        }
        if tallies.iter().all(|tally| tally.lanes.is_empty()) {
            return self.lighting.shade(batch, tracer, scratch, colors);
        }
        let mut hits = std::mem::take(&mut scratch.uncaught);
        hits.clear();
        hits.extend(
            batch
                .hits
                .iter()
                .zip(&tallies)
                .map(|(hit, tally)| HitPacket { found: hit.found & !tally.lanes, ..*hit }),
        );
        self.lighting.shade(Batch { hits: &hits, ..batch }, tracer, scratch, colors);
        self.tally_sources(simd, &batch, tracer, scratch, &mut tallies);
        if let Some(emitters) = &self.emitters {
            self.tally_emitters(simd, emitters, &batch, tracer, &mut hits, &mut tallies);
        }
        scratch.uncaught = hits;
        for (color, Tally { open, blocked, .. }) in colors.iter_mut().zip(&tallies) {
            let left = -blocked.load(simd) / open.load(simd).max(f32::MIN_POSITIVE) + 1.0;
            color.rgb = (color.rgb.load(simd) * left).into();
            color.alpha = (color.alpha.load(simd) - 1.0).mul_add(left, 1.0).into();
        }
    }

    #[inline(always)]
    fn tally_sources<S: Simd>(
        &self,
        simd: S,
        batch: &Batch<'_>,
        tracer: &mut dyn Tracer,
        scratch: &mut Scratch,
        tallies: &mut [Tally],
    ) {
        scratch.shadows.budget.close();
        for source in 0..self.sources.count() {
            let catchers = White(tallies);
            let first = self.probe(simd, batch, tracer, scratch, &catchers, [source, 0]);
            let Some(sky) = self.sources.sky(source) else {
                for (tally, Probe { sent, arrived }) in tallies.iter_mut().zip(first) {
                    add(&mut tally.open, tally.lanes, sent.load(simd));
                    add(&mut tally.blocked, tally.lanes, sent.load(simd) - arrived.load(simd));
                }
                continue;
            };
            // One ray says little about a whole sky, whose total is known.
            let second = self.probe(simd, batch, tracer, scratch, &catchers, [source, 1]);
            for (packet, tally) in tallies.iter_mut().enumerate() {
                let open = sky.on_white(batch.hits[packet].shading_normal.load(simd));
                let (a, b) = (&first[packet], &second[packet]);
                add(&mut tally.open, tally.lanes, open);
                add(
                    &mut tally.blocked,
                    tally.lanes,
                    (a.blocked(open, b) + b.blocked(open, a)) * 0.5,
                );
            }
        }
    }

    /// Casts a ray from each catcher to a source, with the numbers of its first or second round.
    #[simd]
    fn probe<S: Simd>(
        &self,
        simd: S,
        batch: &Batch<'_>,
        tracer: &mut dyn Tracer,
        scratch: &mut Scratch,
        catchers: &White<'_>,
        [source, round]: [usize; 2],
    ) -> Vec<Probe> {
        let (shadows, air) = (&mut scratch.shadows, Media::default());
        let mut probes = vec![Probe::default(); batch.hits.len()];
        let pair = SamplePacket::LIGHTING + (round * self.sources.count()) as u32;
        let lit = &LitHits { batch, response: catchers, first_pair: pair, site: None };
        self.sources.sample(simd, lit, source, shadows, None::<&mut fn(_, _, _)>);
        for (ray, contribution) in shadows.rays.iter().zip(&*shadows.contributions) {
            add(
                &mut probes[contribution.packet].sent,
                ray.live,
                mean(contribution.light.load(simd)),
            );
        }
        shadows.cast(tracer);
        if self.table.has_clear_surfaces() {
            scratch.waves.transmission.filter(simd, &self.table, |_| &air, shadows, tracer);
        }
        for (packet, lanes, light) in shadows.arrivals() {
            add(&mut probes[packet].arrived, lanes, mean(light.load(simd)));
        }
        probes
    }

    #[inline(always)]
    fn tally_emitters<S: Simd>(
        &self,
        simd: S,
        emitters: &Emitters,
        batch: &Batch<'_>,
        tracer: &mut dyn Tracer,
        hits: &mut [HitPacket],
        tallies: &mut [Tally],
    ) {
        let pair = SamplePacket::LIGHTING + 2 * self.sources.count() as u32;
        let (mut rays, mut aims) = (Vec::new(), Vec::new());
        for (packet, (hit, tally)) in batch.hits.iter().zip(&*tallies).enumerate() {
            let (samples, time) = (&batch.samples[packet], batch.rays[packet].time);
            let at = Receiver {
                position: hit.lit_position.load(simd),
                normal: hit.shading_normal.load(simd),
                time: time.load(simd),
            };
            let sample = emitters.sample(
                &at,
                samples.pair(simd, pair),
                #[inline(always)]
                || samples.pair(simd, pair + 1)[0],
                tally.lanes,
            );
            let cosine = at.normal.dot(sample.direction);
            let live =
                tally.lanes & LaneMask::of(cosine.simd_gt(0.0) & sample.density.simd_gt(0.0));
            let [glow] = gather(&sample.emitter, live, |emitter| {
                [brightness(self.materials[emitters.material(emitter)].emission)]
            });
            let (origin, direction, far) =
                (hit.lit_position, sample.direction.into(), Lanes::splat(f32::INFINITY));
            rays.push(RayPacket { origin, direction, far, time, live, ..RayPacket::default() });
            aims.push((glow * cosine * FRAC_1_PI / sample.density, sample));
        }
        tracer.closest(&rays, hits);
        for ((hit, (light, sample)), tally) in hits.iter().zip(aims).zip(tallies) {
            let met = hit.found
                & LaneMask::of(emitters.of_hits(simd, hit, hit.found).simd_eq(sample.emitter));
            let blocked =
                hit.found & !met & LaneMask::of(hit.distance.load(simd).simd_lt(sample.distance));
            add(&mut tally.open, met | blocked, light);
            add(&mut tally.blocked, blocked, light);
        }
    }
}

#[inline(always)]
fn add<S: Simd>(sum: &mut Lanes<f32>, lanes: LaneMask, light: f32x16<S>) {
    let before = sum.load(light.token());
    *sum = lanes.load(light.token()).select(before + light, before).into();
}

/// White matte surfaces in the lanes of catchers.
struct White<'a>(&'a [Tally]);

impl Response for White<'_> {
    #[inline(always)]
    fn lanes(&self, _: &Batch<'_>, packet: usize) -> LaneMask {
        self.0[packet].lanes
    }

    #[inline(always)]
    fn albedo<'a>(&'a self, _: &Batch<'a>, packet: usize) -> (&'a Lanes3, LaneMask) {
        const WHITE: Lanes3 =
            Lanes3 { x: Lanes::splat(1.0), y: Lanes::splat(1.0), z: Lanes::splat(1.0) };
        (&WHITE, self.0[packet].lanes)
    }

    #[inline(always)]
    fn reflect<S: Simd>(
        &self,
        _: &Batch<'_>,
        _: usize,
        light: &Incidence<S>,
    ) -> (Wide3<S>, LaneMask) {
        (grey(light.cosine * light.attenuation * brightness(light.lamp.color)), LaneMask::ALL)
    }
}

impl Lighting for ShadowCatcher {
    fn shade(
        &self,
        batch: Batch<'_>,
        tracer: &mut dyn Tracer,
        scratch: &mut Scratch,
        colors: &mut [ColorPacket],
    ) {
        // A catcher behind a translucent surface is still seen by the camera.
        dispatch!(batch.level, simd => layers::blend(simd, &self.table, batch, tracer, colors, |batch, tracer, colors| {
            self.catch(simd, batch, tracer, scratch, colors)
        }));
    }

    fn stays_outside_solids(&self) -> bool {
        self.lighting.stays_outside_solids()
    }

    fn leaves_grain(&self, environment: &Environment) -> bool {
        self.lighting.leaves_grain(environment)
    }

    fn brightest_sparkle(&self) -> f32 {
        self.lighting.brightest_sparkle()
    }

    fn takes_long_batches(&self) -> bool {
        self.lighting.takes_long_batches()
    }
}
