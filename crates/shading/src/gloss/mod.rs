//! Rays that `whitted` aims at a sun and at bright emitters, from mirrors and glass.
//!
//! Their own rays would meet those only by chance, as sparkles. Multiple importance sampling weighs
//! the two. Like any shadow ray, one to the sun goes straight through glass, so a ray that is
//! refracted later keeps its weight for the sky. One to an emitter ends at the first surface.

mod lobes;

use std::sync::Arc;

use raytile_math::{ColorPacket, HitPacket, LaneMask, Lanes, Lanes3, RayPacket, Wide3, simd::*};

pub(crate) use self::lobes::GlossLobes;
use crate::{
    Emitters, Environment, Sky, Tracer,
    bsdf::Facet,
    buffer::Buffer,
    direct::add_light,
    emitters::{BRIGHT, Receiver},
    glass::Media,
    lamp::Segment,
    materials::MaterialTable,
    scatter::Vertex,
    shadow::ShadowRays,
    transmission::Transmission,
    warp::{mis_weight, peak},
};

/// Emitters of up to this many times white leave only grain if they are met by chance.
const DIM: f32 = 4.0;

/// What rays are aimed at.
#[derive(Clone, Debug)]
pub(crate) struct Targets {
    sun: Option<Sky>,
    emitters: Option<Arc<Emitters>>,
    /// Whether an emitter is so bright that a [glint](crate::glints) too small to be met would show.
    pub has_glints: bool,
}

/// What a path's last lobe has left to aimed rays.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Aim {
    /// With which it drew the path's own ray, or 0 if it aimed none.
    pub density: Lanes<f32>,
    /// Likewise for emitters, if the ray has come straight from there.
    pub emitter_density: Lanes<f32>,
}

impl Aim {
    /// After a surface that lets rays through.
    #[inline(always)]
    pub fn passed(self) -> Self {
        Self { emitter_density: Lanes::splat(0.0), ..self }
    }

    #[inline(always)]
    pub fn select<S: Simd>(mask: mask32x16<S>, yes: Self, no: Self) -> Self {
        let simd = mask.token();
        Self {
            density: mask.select(yes.density.load(simd), no.density.load(simd)).into(),
            emitter_density: mask
                .select(yes.emitter_density.load(simd), no.emitter_density.load(simd))
                .into(),
        }
    }
}

impl Targets {
    /// `None` if no surface would sparkle.
    pub fn new(environment: &Environment) -> Option<Self> {
        let (is_rough, emission) =
            (environment.may_have_rough_mirrors(), environment.brightest_emission());
        let has_glints = environment.has_mirrors() && emission > BRIGHT;
        let sun = environment.sky.clone().filter(|sky| is_rough && sky.would_sparkle());
        let emitters =
            (has_glints || is_rough && emission > DIM).then(|| environment.emitters.get());
        let emitters = emitters.filter(|emitters| !emitters.is_empty());
        (sun.is_some() || emitters.is_some()).then_some(Self { sun, emitters, has_glints })
    }

    pub fn has_sun(&self) -> bool {
        self.sun.is_some()
    }

    /// The `emission` of the hits, less the share of the rays that were aimed at it.
    #[inline(always)]
    pub fn unaimed<S: Simd>(&self, vertex: &Vertex<'_>, mut emission: Wide3<S>) -> Wide3<S> {
        let (&Vertex { ray, hit, path, .. }, simd) = (vertex, emission.x.token());
        let density = path.aim.emitter_density.load(simd);
        let aimed = hit.found & LaneMask::of(density.simd_gt(0.0) & peak(emission).simd_gt(0.0));
        if let Some(emitters) = self.emitters.as_ref().filter(|_| aimed.any()) {
            let (from, direction) = (start_of(simd, ray), ray.direction.load(simd));
            let other = emitters.density(simd, &from, &direction, hit, aimed);
            emission.update(aimed.load(simd), emission * mis_weight(density, other));
        }
        emission
    }
}

/// It faces every way, since a path does not keep its last normal.
#[inline(always)]
fn start_of<S: Simd>(simd: S, ray: &RayPacket) -> Receiver<S> {
    let normal = Wide3::splat(simd, [0.0; 3]);
    Receiver { position: ray.origin.load(simd), normal, time: ray.time.load(simd) }
}

/// Those of a wave.
#[derive(Debug, Default)]
pub(crate) struct GlossRays {
    to_sun: ShadowRays,
    /// For each packet of those, that of its samples, and what it starts in.
    starts: Vec<(usize, Media)>,
    to_emitters: Buffer<RayPacket>,
    /// For each packet of those, that of its samples, the emitters, and what multiplies their light.
    errands: Vec<(usize, Lanes<u32>, Lanes3)>,
    hits: Buffer<HitPacket>,
}

impl GlossRays {
    #[inline(always)]
    pub fn clear(&mut self) {
        self.to_sun.start(1);
        self.starts.clear();
        self.to_emitters.clear();
        self.errands.clear();
    }

    /// Draws from a `pair` of dimensions. Gives the aims for the rays that a `facet` reflects, and
    /// that it refracts.
    #[simd]
    pub fn aim<S: Simd>(
        &mut self,
        simd: S,
        (targets, pair): (&Targets, u32),
        vertex: &Vertex<'_>,
        (lobes, facet): (&GlossLobes<S>, &Facet<S>),
        weight: &Wide3<S>,
    ) -> [Aim; 2] {
        let (&GlossLobes { lanes, leaving, media, .. }, zero) = (lobes, f32x16::splat(simd, 0.0));
        let (random, source) = (vertex.samples.pair(simd, pair), vertex.path.source);
        let interaction = vertex.interaction();
        let density = lanes.load(simd).select(lobes.density(facet), zero);
        let mut aim = Aim { density: density.into(), ..Aim::default() };
        if let Some(sky) = targets.sun.as_ref().filter(|_| lanes.any()) {
            let sample = sky.sample(random, lanes);
            let share =
                lobes.weighed(sample.direction, sample.density, lanes).component_mul(*weight);
            let live = lanes & LaneMask::of(peak(share).simd_gt(0.0));
            if live.any() {
                let light = share.component_mul(sky.radiance(sample.direction, zero, live));
                let segment = Segment { direction: sample.direction, length: zero + f32::INFINITY };
                let ray = self.to_sun.push(interaction, self.starts.len(), live, light, segment);
                let (near, beyond) = (ray.origin.load(simd), interaction.beyond(simd));
                ray.origin = Wide3::select(leaving.load(simd), beyond, near).into();
                self.starts.push((source, media));
            }
        }
        if let Some(emitters) = &targets.emitters {
            let glints = lobes.glints.as_ref();
            let density = glints.map_or(
                density,
                #[inline(always)]
                |glints| density.max(glints.density),
            );
            // Within glass, the rays would have to be dimmed.
            let density = media.0[0].load(simd).simd_eq(0).select(density, zero);
            let sought = LaneMask::of(density.simd_gt(0.0));
            aim.emitter_density = density.into();
            let mut ray =
                interaction.spawn_rays(interaction.hit.normal.load(simd), leaving, sought);
            let sample = emitters.sample(
                &start_of(simd, &ray),
                random,
                #[inline(always)]
                || vertex.samples.pair(simd, pair + 2)[1],
                None,
                sought,
            );
            let mut share = lobes.weighed(sample.direction, sample.density, lanes);
            if let Some(glints) = glints {
                share =
                    share + glints.evaluate(sample.direction).weighed(sample.density, glints.lanes);
            }
            ray.live = sought & LaneMask::of(peak(share).simd_gt(0.0));
            if ray.live.any() {
                *self.to_emitters.push() = RayPacket { direction: sample.direction.into(), ..ray };
                self.errands.push((
                    source,
                    sample.emitter.into(),
                    share.component_mul(*weight).into(),
                ));
            }
        }
        // Only lanes that no lobe has aimed for are `leaving`, so they have no density to keep.
        let leaving = leaving.load(simd);
        [
            Aim::select(leaving, Aim::default(), aim),
            Aim::select(leaving, aim, vertex.path.aim.passed()),
        ]
    }

    /// Casts the rays, and adds the light that they bring.
    #[simd]
    pub fn cast<S: Simd>(
        &mut self,
        simd: S,
        (targets, table): (&Targets, &MaterialTable),
        transmission: &mut Transmission,
        tracer: &mut dyn Tracer,
        colors: &mut [ColorPacket],
    ) {
        let Self { to_sun, starts, to_emitters, errands, hits } = self;
        to_sun.cast(tracer);
        if table.has_clear_surfaces() {
            transmission.filter(simd, table, |packet| &starts[packet].1, to_sun, tracer);
        }
        for (packet, lanes, light) in to_sun.arrivals() {
            add_light(simd, &mut colors[starts[packet].0].rgb, lanes, light.load(simd));
        }
        let Some(emitters) = targets.emitters.as_ref().filter(|_| !errands.is_empty()) else {
            return;
        };
        tracer.closest(to_emitters, hits.resize(errands.len()));
        for ((ray, hit), (source, emitter, weight)) in to_emitters.iter().zip(&**hits).zip(errands)
        {
            let met = emitters.are_met(ray, hit, emitter.load(simd));
            let light = table.emission(simd, hit, met) * table.opacity(simd, hit).1;
            add_light(simd, &mut colors[*source].rgb, met, light.component_mul(weight.load(simd)));
        }
    }
}
