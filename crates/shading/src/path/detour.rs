//! Rays that are aimed at lamps through glass, on the [`Detour`].

use raytile_math::{HitPacket, LaneMask, Lanes, Lanes3, RayPacket, simd::*, sobol_pair};

use super::{direct::Vertex, film::Film};
use crate::{
    Emitters, Tracer,
    bsdf::{NARROW, smooth},
    buffer::Buffer,
    caustics::Detour,
    emitters::EmitterSample,
    glass::Media,
    interaction::Interaction,
    materials::MaterialTable,
    warp::{grey, peak},
    wave::MAX_CROSSINGS,
};

/// Those of a wave.
#[derive(Debug, Default)]
pub(super) struct DetourRays {
    rays: Buffer<RayPacket>,
    errands: Buffer<Errand>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Errand {
    /// The emitter that counts.
    emitter: Lanes<u32>,
    /// Multiplies its light.
    weight: Lanes3,
    slot: Lanes<u32>,
    /// What the numbers for the next rough surface are drawn from.
    key: Lanes<u32>,
    index: Lanes<u32>,
    pair: u32,
    media: Media,
    /// Those that have met glass that bends.
    bent: LaneMask,
}

impl DetourRays {
    /// Aims with the numbers that direct rays have from this `pair` on.
    #[simd]
    pub fn aim<S: Simd>(
        &mut self,
        _: S,
        Detour { widening }: Detour,
        emitters: &Emitters,
        vertex: &Vertex<'_, S>,
        pair: u32,
    ) {
        let Vertex { paths, bsdf, receiver, interaction, receiving, .. } = *vertex;
        if receiving.is_empty() {
            return;
        }
        let EmitterSample { emitter, direction, density, .. } = emitters.sample(
            receiver,
            paths.pair(pair),
            #[inline(always)]
            || paths.pair(pair + 1)[0],
            Some(widening),
            receiving,
        );
        let live = emitters.bright_glows(&emitter, receiving).0
            & LaneMask::of(density.simd_gt(0.0) & receiver.normal.dot(direction).simd_gt(0.0));
        if live.is_empty() {
            return;
        }
        let value = bsdf.evaluate(direction).value.component_mul(paths.throughput);
        *self.errands.push() = Errand {
            emitter: emitter.into(),
            weight: (value * ((-bsdf.narrow_part(direction) + 1.0) / density)).into(),
            slot: paths.slot.into(),
            key: paths.key.into(),
            index: paths.index.into(),
            pair: pair + 3,
            media: paths.media,
            bent: LaneMask::NONE,
        };
        *self.rays.push() = RayPacket {
            origin: receiver.position.into(),
            direction: direction.into(),
            near: Lanes::splat(0.0),
            far: Lanes::splat(f32::INFINITY),
            time: interaction.ray.time,
            live,
        };
    }

    /// Casts the rays, adds the light that they bring, and leaves none.
    #[simd]
    pub fn cast<S: Simd>(
        &mut self,
        simd: S,
        emitters: &Emitters,
        table: &MaterialTable,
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
                let next = errand.follow(simd, emitters, table, interaction, film);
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
        emitters: &Emitters,
        table: &MaterialTable,
        interaction: Interaction<'_>,
        film: &mut Film<'_>,
    ) -> RayPacket {
        let Interaction { ray, hit } = interaction;
        let ((translucent, opacity), glass) = (table.opacity(simd, hit), table.glass(simd, hit));
        let interface = self.media.cross(simd, table, ray, hit, glass);
        let weight = self.weight.load(simd).component_mul(interface.transmittance);
        let arrived = self.bent & emitters.are_met(ray, hit, self.emitter.load(simd));
        let light = table.emission(simd, hit, arrived) * opacity;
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
        self.bent |= through & !unbending;
        self.weight = weight.component_mul(passing).into();
        let live = (translucent | through) & LaneMask::of(peak(passing).simd_gt(0.0));
        interaction.spawn_rays(direction, live, live)
    }
}
