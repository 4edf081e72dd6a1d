//! What paths take from photons, and the light that they leave to maps and the detour.

use raytile_math::{LaneMask, RayPacket, Wide3, simd::*};

use super::{
    departures::Departures,
    direct::Vertex,
    film::Film,
    queue::{Paths, trail},
};
use crate::{
    Sky,
    caustics::{Caustics, Irradiance, Maps, Points},
    emitters::EmitterSample,
    warp::mean,
};

/// Adds the light that photons have brought to the broad lobes of vertices. Some are `unseen` by the
/// camera.
#[inline(always)]
pub(super) fn gather_photons<S: Simd>(
    maps: &Maps,
    points: &Points,
    unseen: LaneMask,
    vertex: &Vertex<'_, S>,
    film: &mut Film<'_>,
) {
    let Vertex { paths, bsdf, receiving, .. } = *vertex;
    let simd = paths.slot.token();
    let Irradiance { light, toward } = maps.irradiance(simd, points, receiving, unseen);
    let (light, toward) = (light.load(simd), toward.load(simd));
    let lit = LaneMask::of(mean(light).simd_gt(0.0));
    if lit.any() {
        let value = bsdf.broad(points.turned(toward, 1.0) * mean(light).recip());
        film.add(paths.slot, lit, value.component_mul(light).component_mul(paths.throughput));
    }
}

/// The trail of paths that leave narrow lobes, and go `through` some as the detour may.
#[inline(always)]
pub(super) fn trail_after<S: Simd>(before: u32x16<S>, through: LaneMask) -> u32x16<S> {
    let number = |trail: u32| u32x16::splat(before.token(), trail);
    let own = through.load(before.token()).select(number(trail::THROUGH), number(trail::MIRRORED));
    before.simd_eq(trail::NONE).select(before, before.max(own))
}

/// The share of an `emitter`'s light that is left to the `rays` of paths with some `trail`.
#[simd]
pub(super) fn left_of_lamps<S: Simd>(
    simd: S,
    caustics: &Caustics,
    departures: &Departures,
    paths: &Paths<S>,
    trail: &u32x16<S>,
    rays: &RayPacket,
    emitter: &u32x16<S>,
) -> f32x16<S> {
    let one = f32x16::splat(simd, 1.0);
    let Some(lamps) = &caustics.lamps else { return one };
    let (bright, glow) = lamps.emitters.bright_glows(emitter, rays.live);
    let share = caustics.left_of_lamps(rays, glow, paths.foreseen, bright);
    let through = bright & LaneMask::of(trail.simd_eq(trail::THROUGH));
    let Some(detour) = caustics.detour.filter(|_| through.any()) else { return share };
    let (from, direction) = departures.of(&paths.slot, rays.time.load(simd), through);
    let brought = detour.brings(&lamps.emitters, *emitter, (&from, &direction), through);
    brought.load(simd).select(one * 0.0, share)
}

impl<S: Simd> Vertex<'_, S> {
    /// The share of the sky's light that rays aimed `toward` it have to bring. Maps, if there are
    /// any, have taken the rest over narrow lobes.
    #[inline(always)]
    pub fn left_of_sky(&self, sky: &Sky, toward: Wide3<S>) -> Option<f32x16<S>> {
        self.caustics?.maps.as_ref()?;
        let (caustics, rays) = self.retracing(toward)?;
        let radiance = sky.radiance(toward, toward.x * 0.0, rays.live);
        let left = caustics.left_of_sky(&rays, radiance, self.paths.foreseen, rays.live);
        Some((left - 1.0).mul_add(self.bsdf.narrow_part(toward), 1.0))
    }

    /// Likewise for emitters.
    #[inline(always)]
    pub fn left_of_emitters(&self, sample: &EmitterSample<S>) -> Option<f32x16<S>> {
        let EmitterSample { emitter, direction, .. } = sample;
        let ((caustics, rays), Self { departures, paths, .. }) =
            (self.retracing(*direction)?, self);
        let trail = trail_after(paths.trail, self.glass & self.bsdf.transmits(*direction));
        let left =
            left_of_lamps(trail.token(), caustics, departures, paths, &trail, &rays, emitter);
        Some((left - 1.0).mul_add(self.bsdf.narrow_part(*direction), 1.0))
    }

    /// Rays from those vertices whose narrow lobes photons have passed, if there are any.
    #[inline(always)]
    fn retracing(&self, toward: Wide3<S>) -> Option<(&Caustics, RayPacket)> {
        let caustics = self.caustics?;
        let is_retraced =
            self.paths.trail.simd_ne(trail::NONE) & self.bsdf.narrow_share().simd_gt(0.0);
        let live = self.lanes & self.bsdf.is_diffusing() & LaneMask::of(is_retraced);
        if live.is_empty() {
            return None;
        }
        let (origin, direction) = (self.receiver.position.into(), toward.into());
        Some((caustics, RayPacket { origin, direction, live, ..*self.interaction.ray }))
    }
}
