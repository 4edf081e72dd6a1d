//! What paths take from photons, and when they leave light to maps and detours.

use raytile_math::{LaneMask, RayPacket, Wide3, simd::*};

use super::{
    departures::Departures,
    direct::Vertex,
    film::Film,
    queue::{Paths, history, photons},
};
use crate::{
    Emitters, Sky,
    caustics::{Aid, Aim, Caustics, Detour, Irradiance, Maps, Points},
    emitters::EmitterSample,
    warp::mean,
};

/// Adds the light that photons have brought to the broad lobes of vertices.
#[inline(always)]
pub(super) fn gather_photons<S: Simd>(
    maps: &Maps,
    points: &Points,
    vertex: &Vertex<'_, S>,
    film: &mut Film<'_>,
) {
    let Vertex { paths, bsdf, .. } = vertex;
    let simd = paths.slot.token();
    let lanes = vertex.lanes & bsdf.has_broad_lobe() & vertex.receiving;
    let unseen = LaneMask::of(paths.history.simd_eq(history::DIFFUSED));
    let Irradiance { light, toward } = maps.irradiance(simd, points, lanes, unseen);
    let (light, toward) = (light.load(simd), toward.load(simd));
    let lit = LaneMask::of(mean(light).simd_gt(0.0));
    if lit.any() {
        let value = bsdf.broad(points.turned(toward, 1.0) * mean(light).recip());
        film.add(paths.slot, lit, value.component_mul(light).component_mul(paths.throughput));
    }
}

/// The state of paths that have left the `broad` lobes of receivers, or `narrow` lobes, or gone on `unbent`.
#[inline(always)]
pub(super) fn photons_after<S: Simd>(
    before: u32x16<S>,
    (broad, narrow): (LaneMask, LaneMask),
    unbent: LaneMask,
) -> u32x16<S> {
    let (simd, none) = (before.token(), u32x16::splat(before.token(), photons::NONE));
    let is_retraced = narrow.load(simd) & before.simd_ne(none);
    let after = is_retraced.select(u32x16::splat(simd, photons::RETRACED), none);
    let after = broad.load(simd).select(u32x16::splat(simd, photons::GATHERED), after);
    unbent.load(simd).select(before, after)
}

/// Those of some retraced `rays` to an `emitter` whose light maps or detours bring.
#[simd]
pub(super) fn are_brought<S: Simd>(
    simd: S,
    caustics: &Caustics,
    emitters: &Emitters,
    departures: &Departures,
    paths: &Paths<S>,
    rays: &RayPacket,
    emitter: &u32x16<S>,
) -> LaneMask {
    let bright = emitters.are_bright(emitter, rays.live);
    match (&caustics.aid, &caustics.detours[..]) {
        (Aid::Maps(_), _) => caustics.come_from_lamps(simd, rays, bright),
        (Aid::Guide(_), &[Detour { aim: Aim::Lamps { widening }, .. }]) if bright.any() => {
            let (from, direction) = departures.of(&paths.slot, rays.time.load(simd), bright);
            emitters.may_draw(simd, &from, *emitter, &direction, widening, bright)
        }
        (Aid::Guide(_), _) => LaneMask::NONE,
    }
}

impl<S: Simd> Vertex<'_, S> {
    /// The share of the sky's light that rays aimed `toward` it have to bring. Photons have taken
    /// the rest over narrow lobes.
    #[inline(always)]
    pub fn left_of_sky(&self, sky: &Sky, toward: Wide3<S>) -> Option<f32x16<S>> {
        let (caustics, rays) = self.retracing(toward).filter(|(it, _)| !it.is_guided())?;
        let radiance = sky.radiance(toward, toward.x * 0.0, rays.live);
        let taken = -caustics.left_of_sky(&rays, radiance, rays.live) + 1.0;
        Some(-(taken * self.bsdf.narrow_part(toward)) + 1.0)
    }

    /// Likewise for emitters.
    #[inline(always)]
    pub fn left_of_emitters(
        &self,
        emitters: &Emitters,
        sample: &EmitterSample<S>,
    ) -> Option<f32x16<S>> {
        let (caustics, rays) = self.retracing(sample.direction)?;
        let taken = are_brought(
            sample.distance.token(),
            caustics,
            emitters,
            self.departures,
            self.paths,
            &rays,
            &sample.emitter,
        );
        let one = f32x16::splat(sample.distance.token(), 1.0);
        Some(taken.load(one.token()).select(one - self.bsdf.narrow_part(sample.direction), one))
    }

    /// Rays from those vertices whose narrow lobes photons have passed, if there are any.
    #[inline(always)]
    fn retracing(&self, toward: Wide3<S>) -> Option<(&Caustics, RayPacket)> {
        let caustics = self.caustics?;
        let is_retraced =
            self.paths.photons.simd_ne(photons::NONE) & self.bsdf.narrow_share().simd_gt(0.0);
        let mut live =
            self.lanes & self.relaying & self.bsdf.is_diffusing() & LaneMask::of(is_retraced);
        if caustics.is_guided() {
            live &= self.bsdf.transmits(toward);
        }
        let (origin, direction) = (self.receiver.position.into(), toward.into());
        let time = self.interaction.ray.time;
        live.any().then(|| {
            (caustics, RayPacket { origin, direction, time, live, ..RayPacket::default() })
        })
    }
}
