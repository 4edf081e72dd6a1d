//! Rays that are aimed along [detours](Detour), and bring light in place of photons.

use raytile_math::{HitPacket, LaneMask, Lanes, Lanes3, RayPacket, Wide3, simd::*, sobol_pair};

use super::{
    PathTracer,
    direct::{Lights, Vertex},
    film::Film,
};
use crate::{
    Tracer,
    bsdf::{Bsdf, NARROW, smooth},
    buffer::Buffer,
    caustics::{Aim, Caustics, Detour},
    glass::Media,
    interaction::Interaction,
    warp::{grey, mean, peak},
    wave::MAX_CROSSINGS,
};

/// The rays of a wave on one detour.
#[derive(Debug, Default)]
pub(super) struct DetourRays {
    rays: Buffer<RayPacket>,
    errands: Buffer<Errand>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Errand {
    /// The emitter that counts, or else the most radiance of the sun that does.
    emitter: Lanes<u32>,
    ceiling: Lanes<f32>,
    /// Multiplies that light.
    weight: Lanes3,
    slot: Lanes<u32>,
    /// What the numbers for the next rough surface are drawn from.
    key: Lanes<u32>,
    index: Lanes<u32>,
    pair: u32,
    media: Media,
    /// Those that have met the mirror, or if there is none glass that bends.
    turned: LaneMask,
}

impl Lights {
    /// Aims along each detour, with the numbers that direct rays have from this `pair` on.
    #[simd]
    pub(super) fn sample_detours<S: Simd>(
        &self,
        simd: S,
        caustics: &Caustics,
        vertex: &Vertex<'_, S>,
        pair: u32,
        all: &mut Vec<DetourRays>,
    ) {
        let Vertex { paths, bsdf, receiver, interaction, .. } = *vertex;
        all.resize_with(caustics.detours.len(), DetourRays::default);
        for (detour, DetourRays { rays, errands }) in caustics.detours.iter().zip(all) {
            let mut live = vertex.lanes & vertex.receiving & bsdf.has_broad_lobe();
            let mut errand = Errand {
                slot: paths.slot.into(),
                key: paths.key.into(),
                index: paths.index.into(),
                pair: pair + 3,
                media: paths.media,
                ..Errand::default()
            };
            let (onward, density) =
                match (detour.aim, &self.emitters, self.sky.as_ref().zip(caustics.sun.as_ref())) {
                    _ if live.is_empty() => return,
                    (Aim::Lamps { widening }, Some(emitters), _) => {
                        let sample = emitters.sample(
                            &detour.image(receiver),
                            paths.pair(pair),
                            #[inline(always)]
                            || paths.pair(pair + 1)[0],
                            Some(widening),
                            live,
                        );
                        (live, errand.emitter) =
                            (emitters.are_bright(&sample.emitter, live), sample.emitter.into());
                        (sample.direction, sample.density)
                    }
                    (Aim::Sun, _, Some((sky, sun))) => {
                        let sample = sky.sample(paths.pair(pair + 2), live);
                        let ceiling = sun.ceiling(sample.direction, live);
                        (live, errand.ceiling) = (live & sun.is_below(ceiling), ceiling.into());
                        (sample.direction, sample.density)
                    }
                    _ => unreachable!("photons have come from its source"),
                };
            let direction = detour.turned(onward);
            live &= detour.admits(receiver.position, direction)
                & LaneMask::of(density.simd_gt(0.0) & receiver.normal.dot(direction).simd_gt(0.0));
            if live.any() {
                let value = bsdf.evaluate(direction).value.component_mul(paths.throughput);
                errand.weight = (value * ((-bsdf.narrow_part(direction) + 1.0) / density)).into();
                *errands.push() = errand;
                *rays.push() = RayPacket {
                    origin: receiver.position.into(),
                    direction: direction.into(),
                    near: Lanes::splat(0.0),
                    far: Lanes::splat(f32::INFINITY),
                    time: interaction.ray.time,
                    live,
                };
            }
        }
    }
}

impl DetourRays {
    /// Casts the rays, adds the light that they bring, and leaves none.
    #[simd]
    pub fn cast<S: Simd>(
        &mut self,
        simd: S,
        detour: &Detour,
        model: &PathTracer,
        tracer: &mut dyn Tracer,
        hits: &mut Buffer<HitPacket>,
        film: &mut Film<'_>,
    ) {
        let Self { rays, errands } = self;
        for _ in 0..MAX_CROSSINGS {
            if rays.is_empty() {
                break;
            }
            tracer.closest(rays, hits.resize(rays.len()));
            let mut kept = 0;
            for (packet, hit) in hits.iter().enumerate() {
                let (mut errand, interaction) =
                    (errands[packet], Interaction { ray: &rays[packet], hit });
                let next = errand.follow(simd, detour, model, interaction, film);
                if next.live.any() {
                    (rays[kept], errands[kept]) = (next, errand);
                    kept += 1;
                }
            }
            rays.resize(kept);
            errands.resize(kept);
        }
        rays.clear();
        errands.clear();
    }
}

impl Errand {
    /// Adds the light of the rays that have arrived, and gives those that go on.
    #[inline(always)]
    fn follow<S: Simd>(
        &mut self,
        simd: S,
        detour: &Detour,
        model: &PathTracer,
        interaction: Interaction<'_>,
        film: &mut Film<'_>,
    ) -> RayPacket {
        let (Interaction { ray, hit }, table) = (interaction, &model.table);
        let ((translucent, opacity), glass) = (table.opacity(simd, hit), table.glass(simd, hit));
        let interface = self.media.cross(simd, table, ray, hit, glass);
        let weight = self.weight.load(simd).component_mul(interface.transmittance);
        let (arrived, light) = self.light(detour, model, interaction, opacity);
        film.add(self.slot.load(simd), arrived, weight.component_mul(light));

        let material = table.surface(hit, table.ids(simd, hit, glass), hit.found);
        let (mut passing, mut direction) = (grey(-opacity + 1.0), ray.direction.load(simd));
        let facets = interaction.microfacets(material.ggx_alpha);
        let narrow = hit.found & LaneMask::of(material.ggx_alpha.simd_lt(NARROW));
        let random = sobol_pair(self.key.load(simd), self.index.load(simd), self.pair);
        self.pair += 1;
        let unbending = smooth(hit.sheet, &material);
        let through = narrow & glass & (!translucent | unbending);
        if through.any() {
            let boundary = interface.glass(hit, through);
            let facet = facets.sample(
                through,
                #[inline(always)]
                || random,
            );
            let (clear, refracted) = boundary.transmit(direction, &facet);
            passing.update(through.load(simd), clear.mul_add(opacity, passing));
            direction.update(through.load(simd), refracted);
            self.media = Media::select(through.load(simd), &interface.beyond, &self.media);
        }
        let mut mirrored = LaneMask::NONE;
        if let Some(mirror) = &detour.mirror {
            mirrored = narrow
                & material.mirrors()
                & !glass
                & !translucent
                & !self.turned
                & mirror.holds(hit.position.load(simd), hit.normal.load(simd));
            self.turned |= mirrored;
        } else {
            self.turned |= through & !unbending;
        }
        if mirrored.any() {
            let bsdf = Bsdf::new(facets, &material, hit.color.load(simd), None, mirrored);
            let sample = bsdf.sample(random, opacity * 0.0, mirrored);
            passing.update(mirrored.load(simd), sample.weight * bsdf.narrow_share());
            direction.update(mirrored.load(simd), sample.direction);
        }
        self.weight = weight.component_mul(passing).into();
        let live = (translucent | through | mirrored) & LaneMask::of(peak(passing).simd_gt(0.0));
        interaction.spawn_rays(direction, !mirrored, live)
    }

    /// The lanes that have come to their source where photons have left it, and its light.
    #[inline(always)]
    fn light<S: Simd>(
        &self,
        detour: &Detour,
        model: &PathTracer,
        Interaction { ray, hit }: Interaction<'_>,
        opacity: f32x16<S>,
    ) -> (LaneMask, Wide3<S>) {
        let (simd, Lights { emitters, sky, .. }) = (opacity.token(), &model.lights);
        match (detour.aim, model.caustics(), emitters, sky) {
            (Aim::Lamps { .. }, Some(caustics), Some(emitters), _) => {
                let met = self.turned & emitters.are_met(ray, hit, self.emitter.load(simd));
                let met = if caustics.is_guided() {
                    met
                } else {
                    caustics.come_from_lamps(simd, ray, met)
                };
                (met, model.table.emission(simd, hit, met) * opacity)
            }
            (Aim::Sun, Some(caustics), _, Some(sky)) => {
                let free = ray.live & self.turned & !hit.found;
                let radiance = sky.radiance(ray.direction.load(simd), opacity * 0.0, free);
                let free = free & LaneMask::of(mean(radiance).simd_le(self.ceiling.load(simd)));
                (free, radiance * (-caustics.left_of_sky(ray, radiance, free) + 1.0))
            }
            _ => unreachable!("photons have come from its source"),
        }
    }
}
