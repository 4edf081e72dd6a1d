//! What a path sees where it leaves the scene.

use std::f32::consts::PI;

use raytile_math::{LaneMask, RayPacket, Wide3, simd::*};

use super::{
    PathTracer,
    caustics::Arrival,
    film::Film,
    queue::{Paths, history},
    scatter::Wave,
};
use crate::{
    Sky,
    bsdf::{Glass, Microfacets},
    caustics::share_below,
    optics::reflect,
    spread::{LOST_LOBE, WIDEST_LOST, ray_spread},
    warp::{grey, mean, mis_weight, peak},
};

impl PathTracer {
    /// The share of the sky's light along these rays that is left to them by the rays aimed at it.
    #[inline(always)]
    pub(super) fn sky_share<S: Simd>(
        &self,
        direction: Wide3<S>,
        paths: &Paths<S>,
        lanes: LaneMask,
    ) -> f32x16<S> {
        let aimed = lanes & LaneMask::of(paths.density.simd_gt(0.0));
        let Some(sky) = self.lights.sky.as_ref().filter(|_| aimed.any()) else {
            return paths.sky_share;
        };
        let share =
            mis_weight(paths.density, sky.density(direction, aimed)).min(1.0 - f32::EPSILON);
        aimed.load(share.token()).select(share, paths.sky_share)
    }

    /// Adds the light of paths that hit nothing.
    #[inline(always)]
    pub(super) fn escape<S: Simd>(
        &self,
        ray: &RayPacket,
        lanes: LaneMask,
        paths: &Paths<S>,
        Wave { film, departures, .. }: &mut Wave<'_>,
    ) {
        let (simd, history) = (paths.density.token(), paths.history);
        let ambient = if paths.are_scouts { 0.0 } else { self.ambient };
        let (direction, mut light) = (ray.direction.load(simd), grey(f32x16::splat(simd, ambient)));
        let mut sees_backdrop = history.simd_eq(history::UNBENT);
        if let Some(sky) = &self.sky {
            let lit = lanes & !LaneMask::of(sees_backdrop);
            let radiance = sky.radiance(direction, paths.blur, lit);
            let mut share = self.sky_share(direction, paths, lit);
            if let Some(caustics) = self.caustics() {
                let (rays, trail) = (&RayPacket { live: lit, ..*ray }, &paths.trail);
                let (arrival, radiance) =
                    (Arrival { caustics, departures, paths, trail, rays }, mean(radiance));
                share = arrival.claim_on_sky(simd, radiance).share(
                    #[inline(always)]
                    |level| {
                        let aimed = share_below(level.min(paths.ceiling), radiance);
                        (share - 1.0).mul_add(aimed, share_below(level, radiance))
                    },
                );
            }
            light = light + radiance * share;
        } else if !paths.are_scouts
            && (lanes & LaneMask::of(history.simd_lt(history::DIFFUSED))).any()
        {
            // With no sky, mirrors and glass show the background, as they do under `whitted`.
            let brighter = self.backdrop.color(simd, ray).sup(light);
            light = Wide3::select(history.simd_lt(history::DIFFUSED), brighter, light);
            if self.backdrop.alpha() == 0.0 {
                sees_backdrop = history.simd_le(history::REFRACTED);
            }
        }
        let seen = lanes & LaneMask::of(sees_backdrop);
        self.show_backdrop(ray, seen, paths.throughput, paths.slot, film);
        film.add(
            paths.slot,
            lanes & !seen & LaneMask::of(peak(light).simd_gt(0.0)),
            paths.throughput.component_mul(light),
        );
    }

    #[inline(always)]
    pub(super) fn show_backdrop<S: Simd>(
        &self,
        ray: &RayPacket,
        lanes: LaneMask,
        weight: Wide3<S>,
        slots: u32x16<S>,
        film: &mut Film<'_>,
    ) {
        if lanes.is_empty() {
            return;
        }
        film.add(slots, lanes, weight.component_mul(self.backdrop.color(slots.token(), ray)));
        if self.backdrop.alpha() == 0.0 {
            film.uncover(slots, lanes, mean(weight));
        }
    }

    /// The blurs for a sky that paths see in these `mirrors` or in glass, and that they see through it,
    /// which some are `leaving`. Facets whose roughness would be lost in them become smooth.
    #[inline(always)]
    pub(super) fn sky_blurs<S: Simd>(
        &self,
        sky: &Sky,
        facets: &mut Microfacets<S>,
        glass: Option<&Glass<S>>,
        [mirrors, leaving]: [LaneMask; 2],
        paths: &Paths<S>,
    ) -> Option<[f32x16<S>; 2]> {
        // After a broad lobe, they fan out over things that the pixel does not show.
        let is_seen = paths.history.simd_lt(history::SCATTERED);
        let may_blur = LaneMask::of(is_seen & facets.ggx_alpha.simd_lt(WIDEST_LOST));
        let clear = glass.map_or(LaneMask::NONE, |glass| LaneMask::of(glass.lanes));
        if ((mirrors | clear) & may_blur).is_empty() {
            return None;
        }
        let (simd, facet) = (paths.key.token(), facets.smooth());
        let way = paths.way(leaving);
        let reflected = reflect(facets.direction, facet.normal, facet.cosine);
        let mut blurs = [ray_spread(simd, &reflected, &way, (mirrors | clear) & may_blur); 2];
        if let Some(glass) = glass {
            // A ray that shares its light with an aimed one has to see the same sky.
            let is_alone = LaneMask::of(paths.density.simd_eq(0.0) & paths.sky_share.simd_eq(1.0));
            let refracted = glass.divide(facets.direction, &facet).1;
            blurs[1] = ray_spread(simd, &refracted, &way, clear & may_blur & is_alone);
        }
        // A rough lobe before has blurred the sky as much as this, which is more than the pixel sees.
        let inherited = (paths.density * (4.0 * PI)).sqrt().recip() * f32::from(self.regularize);
        blurs[0] = (paths.density.simd_gt(0.0) & may_blur.load(simd)).select(inherited, blurs[0]);
        let blurs = [blurs[0].min(sky.most_blur), blurs[1].min(sky.most_blur)];
        let is_lost = (facets.ggx_alpha * LOST_LOBE).simd_lt(blurs[0]);
        facets.ggx_alpha = is_lost.select(f32x16::splat(simd, 0.0), facets.ggx_alpha);
        Some(blurs)
    }
}
