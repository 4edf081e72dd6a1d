//! The rays that a wave has aimed at lights, and the light that they bring.

use raytile_math::{HitPacket, LaneMask, Lanes, Lanes3, RayPacket, Wide3, simd::*};

use super::{
    PathTracer,
    detour::DetourRays,
    direct::{SKY, Vertex},
    film::Film,
};
use crate::{
    Tracer,
    bsdf::smooth,
    buffer::Buffer,
    caustics::share_below,
    glass::Media,
    interaction::Interaction,
    lamp::Segment,
    shadow::ShadowRays,
    transmission::Transmission,
    warp::{grey, mean, peak},
    wave::MAX_CROSSINGS,
};

/// The rays of one wave, and what they would bring.
#[derive(Debug, Default)]
pub(super) struct LightRays {
    /// Those that arrive unless anything is in the way.
    pub shadow: Aimed,
    /// Those that have to see what they hit: to emitters, and to the sky.
    pub sought: [Aimed; 2],
    pub detour: DetourRays,
    pub lamps: ShadowRays,
    /// The samples and media of the packets that have rays to lamps.
    pub vertices: Vec<(Lanes<u32>, Media)>,
    transmission: Transmission,
    hits: Buffer<HitPacket>,
    blocked: Buffer<LaneMask>,
}

#[derive(Debug, Default)]
pub(super) struct Aimed {
    rays: Buffer<RayPacket>,
    targets: Buffer<Target>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Target {
    emitter: Lanes<u32>,
    /// Multiplies the emitter's radiance. That of a shadow ray includes it.
    weight: Lanes3,
    /// Once glass has bent it, photons or guided paths bring the radiance above this.
    ceiling: Lanes<f32>,
    slot: Lanes<u32>,
    media: Media,
}

impl Aimed {
    #[inline(always)]
    pub fn push<S: Simd>(
        &mut self,
        vertex: &Vertex<'_, S>,
        emitter: u32x16<S>,
        Segment { direction, length }: Segment<S>,
        weight: Wide3<S>,
    ) {
        let (simd, Vertex { interaction: Interaction { ray, hit }, paths, .. }) =
            (length.token(), *vertex);
        let weight = weight.component_mul(paths.throughput);
        let live = LaneMask::of(peak(weight).simd_gt(0.0));
        if live.is_empty() {
            return;
        }
        let (mut origin, mut media) = (hit.lit_position.load(simd), paths.media);
        if let Some(beyond) = vertex.beyond {
            let (normal, side) = (hit.normal.load(simd), vertex.receiver.normal);
            let through = normal.dot(direction).simd_lt(0.0) & side.dot(side).simd_eq(0.0);
            origin.update(through, vertex.interaction.beyond(simd));
            media = Media::select(through, beyond, &media);
        }
        *self.rays.push() = RayPacket {
            origin: origin.into(),
            direction: direction.into(),
            near: Lanes::splat(0.0),
            far: length.into(),
            time: ray.time,
            live,
        };
        *self.targets.push() = Target {
            emitter: emitter.into(),
            weight: weight.into(),
            ceiling: Lanes::splat(f32::INFINITY),
            slot: paths.slot.into(),
            media,
        };
    }
}

impl LightRays {
    /// Casts the rays, adds the light that they bring, and leaves none.
    #[simd]
    pub fn cast<S: Simd>(
        &mut self,
        simd: S,
        model: &PathTracer,
        tracer: &mut dyn Tracer,
        film: &mut Film<'_>,
    ) {
        let table = &model.table;
        let Self { shadow, sought, detour, lamps, vertices, transmission, hits, blocked } = self;
        if !shadow.rays.is_empty() {
            tracer.occluded(&shadow.rays, blocked.resize(shadow.rays.len()));
            for ((ray, target), blocked) in shadow.rays.iter().zip(&*shadow.targets).zip(&**blocked)
            {
                film.add(target.slot.load(simd), ray.live & !*blocked, target.weight.load(simd));
            }
            shadow.rays.clear();
            shadow.targets.clear();
        }
        for aimed in sought {
            for _ in 0..MAX_CROSSINGS {
                if aimed.rays.is_empty() {
                    break;
                }
                tracer.closest(&aimed.rays, hits.resize(aimed.rays.len()));
                aimed.arrive(simd, hits, model, film);
            }
            aimed.rays.clear();
            aimed.targets.clear();
        }
        if let Some(emitters) = &model.lights.emitters {
            detour.cast(simd, emitters, table, tracer, hits, film);
        }
        // No ray can hit a lamp, so its light goes straight through glass, as under `whitted`.
        lamps.cast(tracer);
        if table.has_clear_surfaces() {
            transmission.filter(simd, table, |packet| &vertices[packet].1, lamps, tracer);
        }
        for (packet, lanes, light) in lamps.arrivals() {
            film.add(vertices[packet].0.load(simd), lanes, light.load(simd));
        }
        lamps.start(1);
        vertices.clear();
    }
}

impl Aimed {
    /// Adds the light of the rays that have met their targets, and keeps those that go on past a
    /// translucent surface or a pane. Rays to the sky go through solid glass too, and take whatever
    /// light they then face: behind a flat slab, that is what they were aimed at.
    #[inline(always)]
    fn arrive<S: Simd>(
        &mut self,
        simd: S,
        hits: &[HitPacket],
        model: &PathTracer,
        film: &mut Film<'_>,
    ) {
        let (PathTracer { lights, table, .. }, mut kept) = (model, 0);
        for (packet, hit) in hits.iter().enumerate() {
            let (ray, target) = (&self.rays[packet], &self.targets[packet]);
            let (mut weight, slot) = (target.weight.load(simd), target.slot.load(simd));
            if table.has_absorption && target.media.any(simd, ray.live) {
                weight = weight.component_mul(
                    target.media.cross(simd, table, ray, hit, LaneMask::NONE).transmittance,
                );
            }
            let (translucent, opacity) = table.opacity(simd, hit);
            let (mut direction, is_to_sky) = (ray.direction.load(simd), target.emitter[0] == SKY);
            match lights.emitters.as_ref().filter(|_| !is_to_sky) {
                Some(emitters) => {
                    let met = emitters.are_met(ray, hit, target.emitter.load(simd));
                    let emission = table.emission(simd, hit, met);
                    film.add(slot, met, weight.component_mul(emission) * opacity);
                }
                None => {
                    let (sky, free) =
                        (lights.sky.as_ref().expect("rays are aimed at it"), ray.live & !hit.found);
                    let radiance = sky.radiance(direction, f32x16::splat(simd, 0.0), free);
                    let share = share_below(target.ceiling.load(simd), mean(radiance));
                    film.add(slot, free, weight.component_mul(radiance) * share);
                }
            }
            let (mut passing, mut live, mut media) =
                (grey(-opacity + 1.0), translucent, target.media);
            let mut ceiling = target.ceiling.load(simd);
            let glass = table.glass(simd, hit)
                & (hit.sheet | if is_to_sky { !translucent } else { LaneMask::NONE });
            if glass.any() {
                let material = table.surface(hit, table.ids(simd, hit, glass), glass);
                let (lanes, interface) =
                    (smooth(glass, &material), media.cross(simd, table, ray, hit, glass));
                let facet = Interaction { ray, hit }.microfacets(opacity * 0.0).smooth();
                let (clear, refracted) = interface.glass(hit, lanes).transmit(direction, &facet);
                passing.update(lanes.load(simd), clear.mul_add(opacity, passing));
                let bent = lanes & !hit.sheet & LaneMask::of(ceiling.simd_eq(f32::INFINITY));
                if let Some(sun) = model.caustics().and_then(|caustics| caustics.sun.as_ref()) {
                    ceiling = bent.load(simd).select(sun.ceiling(direction, bent), ceiling);
                }
                direction.update(lanes.load(simd), refracted);
                media = Media::select(lanes.load(simd), &interface.beyond, &media);
                live |= lanes & LaneMask::of(peak(passing).simd_gt(0.0));
            }
            if live.any() {
                let next = Interaction { ray, hit }.spawn_rays(direction, live, live);
                self.targets[kept] = Target {
                    weight: weight.component_mul(passing).into(),
                    ceiling: ceiling.into(),
                    media,
                    ..*target
                };
                self.rays[kept] = next;
                kept += 1;
            }
        }
        self.rays.resize(kept);
        self.targets.resize(kept);
    }
}
