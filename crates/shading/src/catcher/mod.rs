//! Surfaces that show the camera only the shadows on them.

mod emitters;

use std::sync::Arc;

use raytile_math::{HitPacket, LaneMask, Lanes, Lanes3, Wide3, brightness, gather, simd::*};

use crate::{
    Batch, Emitters, Environment, Material, Tracer,
    buffer::Buffer,
    direct::{LitHits, Response, Sources, add_light},
    glass::Media,
    lamp::Incidence,
    materials::MaterialTable,
    shadow::ShadowRays,
    transmission::Transmission,
    warp::{grey, mean},
};

/// A ray that was never reflected sees the backdrop in place of a shadow catcher, darkened by the
/// share of the direct light there that is blocked. To other rays it is an ordinary surface.
#[derive(Clone, Debug)]
pub(crate) struct Catchers {
    materials: Vec<Material>,
    sources: Sources,
    emitters: Arc<Emitters>,
    table: MaterialTable,
}

/// The rays of a packet that end on catchers.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Caught {
    pub lanes: LaneMask,
    /// The share of the backdrop that they show, which coloured glass tints.
    pub unshadowed: Lanes3,
}

#[derive(Debug, Default)]
pub(crate) struct CatcherBuffers {
    shadows: ShadowRays,
    transmission: Transmission,
    hits: Buffer<HitPacket>,
}

/// The light that a packet's catchers would get with nothing in the way, and that which is blocked.
#[derive(Clone, Copy, Default)]
struct Tally {
    lanes: LaneMask,
    open: Lanes<f32>,
    blocked: Lanes3,
}

/// The light that a packet's rays to one source stand for, and how much of it gets through.
#[derive(Clone, Copy, Default)]
struct Probe {
    sent: Lanes<f32>,
    arrived: Lanes3,
}

impl Probe {
    #[inline(always)]
    fn lost<S: Simd>(&self, simd: S) -> Wide3<S> {
        grey(self.sent.load(simd)) - self.arrived.load(simd)
    }

    /// How much of `open` is blocked. What this ray's light misses of it is a control variate, whose
    /// weight an independent ray gives. So neither full light nor full shadow has any noise.
    #[inline(always)]
    fn blocked<S: Simd>(&self, open: f32x16<S>, other: &Self) -> Wide3<S> {
        let simd = open.token();
        let shade = other.lost(simd) * other.sent.load(simd).max(f32::MIN_POSITIVE).recip();
        shade.mul_add(open - self.sent.load(simd), self.lost(simd))
    }
}

impl Catchers {
    /// `None` if no material catches shadows. If the model `is_global`, ambient light is blocked at
    /// any distance and glowing surfaces give light.
    pub fn new(environment: &Environment, is_global: bool) -> Option<Self> {
        let materials = &environment.materials;
        let occlusion_distance =
            if is_global { f64::INFINITY } else { environment.occlusion_distance };
        materials.iter().any(|material| material.shadow_catcher).then(|| Self {
            materials: materials.clone(),
            sources: Sources::new(
                &Environment { occlusion_distance, ..environment.clone() },
                environment.sky.as_ref(),
            ),
            emitters: if is_global { environment.emitters.get() } else { Arc::default() },
            table: MaterialTable::new(environment, materials),
        })
    }

    /// For each packet of a wave, or for none if no ray meets a catcher. The live lanes of its
    /// samples are those that were never reflected; it draws from their dimensions from `pair` on.
    #[simd]
    pub fn catch<S: Simd>(
        &self,
        simd: S,
        wave: &Batch<'_>,
        pair: u32,
        tracer: &mut dyn Tracer,
        buffers: &mut CatcherBuffers,
    ) -> Vec<Caught> {
        let open = Lanes::splat(self.sources.unoccluded_ambient());
        let mut tallies = Vec::with_capacity(wave.hits.len());
        for (hit, samples) in wave.hits.iter().zip(wave.samples) {
            let [catches] = gather(&hit.material.load(simd), hit.found & samples.live, |id| {
                [f32::from(self.materials[id].shadow_catcher)]
            });
            let lanes = hit.found & samples.live & LaneMask::of(catches.simd_gt(0.0));
            tallies.push(Tally { lanes, open, ..Tally::default() });
        }
        let mut caught = Vec::new();
        if tallies.iter().all(|tally| tally.lanes.is_empty()) {
            return caught;
        }
        self.tally_sources(simd, wave, pair, tracer, buffers, &mut tallies);
        let pair = pair + 2 * self.sources.count() as u32;
        self.tally_emitters(simd, wave, pair, tracer, buffers, &mut tallies);
        for Tally { lanes, open, blocked } in tallies {
            let shade = blocked.load(simd) * open.load(simd).max(f32::MIN_POSITIVE).recip();
            let left = Wide3::splat(simd, [1.0; 3]) - shade;
            caught.push(Caught { lanes, unshadowed: left.into() });
        }
        caught
    }

    #[inline(always)]
    fn tally_sources<S: Simd>(
        &self,
        simd: S,
        batch: &Batch<'_>,
        first_pair: u32,
        tracer: &mut dyn Tracer,
        buffers: &mut CatcherBuffers,
        tallies: &mut [Tally],
    ) {
        buffers.shadows.budget.close();
        for source in 0..self.sources.count() {
            let lit = LitHits { batch, response: &White(tallies), first_pair, site: None };
            let first = self.probe(simd, &lit, source, tracer, buffers);
            let Some(sky) = self.sources.sky(source) else {
                for (tally, probe) in tallies.iter_mut().zip(first) {
                    add(&mut tally.open, tally.lanes, probe.sent.load(simd));
                    add_light(simd, &mut tally.blocked, tally.lanes, probe.lost(simd));
                }
                continue;
            };
            // One ray says little about a whole sky, whose total is known.
            let again = LitHits { first_pair: first_pair + self.sources.count() as u32, ..lit };
            let second = self.probe(simd, &again, source, tracer, buffers);
            for (packet, tally) in tallies.iter_mut().enumerate() {
                let open = sky.on_white(batch.hits[packet].shading_normal.load(simd));
                let (a, b) = (&first[packet], &second[packet]);
                add(&mut tally.open, tally.lanes, open);
                let blocked = (a.blocked(open, b) + b.blocked(open, a)) * f32x16::splat(simd, 0.5);
                add_light(simd, &mut tally.blocked, tally.lanes, blocked);
            }
        }
    }

    /// Casts a ray from each catcher to a source.
    #[simd]
    fn probe<S: Simd>(
        &self,
        simd: S,
        lit: &LitHits<'_, White<'_>>,
        source: usize,
        tracer: &mut dyn Tracer,
        buffers: &mut CatcherBuffers,
    ) -> Vec<Probe> {
        self.sources.sample(simd, lit, source, &mut buffers.shadows, None::<&mut fn(_, _, _)>);
        self.cast(simd, lit.batch.hits.len(), tracer, buffers)
    }

    /// Casts the shadow rays of so many packets.
    #[simd]
    fn cast<S: Simd>(
        &self,
        simd: S,
        packets: usize,
        tracer: &mut dyn Tracer,
        CatcherBuffers { shadows, transmission, .. }: &mut CatcherBuffers,
    ) -> Vec<Probe> {
        let (mut probes, air) = (vec![Probe::default(); packets], Media::default());
        for (ray, contribution) in shadows.rays.iter().zip(&mut *shadows.contributions) {
            let light = mean(contribution.light.load(simd));
            add(&mut probes[contribution.packet].sent, ray.live, light);
            contribution.light = grey(light).into();
        }
        shadows.cast(tracer);
        if self.table.has_clear_surfaces() {
            transmission.filter(simd, &self.table, |_| &air, shadows, tracer);
        }
        for (packet, lanes, light) in shadows.arrivals() {
            add_light(simd, &mut probes[packet].arrived, lanes, light.load(simd));
        }
        probes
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
