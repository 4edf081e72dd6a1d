//! What happens to a path at a hit.

use raytile_math::{LaneMask, RayPacket, Wide3, simd::*};

use super::{
    PathTracer,
    caustics::{are_brought, gather_photons, photons_after},
    departures::Departures,
    direct::{Vertex, mis_weight},
    escape::sky_blurs,
    film::Film,
    guiding::guided_sample,
    light_rays::LightRays,
    queue::{Paths, Queue, history, photons},
};
use crate::{
    bsdf::{Bsdf, smooth},
    catcher::Caught,
    caustics::{Aid, Caustics},
    emitters::Receiver,
    glass::Media,
    interaction::Interaction,
    warp::{peak, pick},
};

/// What a wave writes to.
pub(super) struct Wave<'a> {
    pub film: Film<'a>,
    pub next: &'a mut Queue,
    pub light_rays: &'a mut LightRays,
    pub departures: &'a mut Departures,
    /// Its first pair of the samples' dimensions.
    pub pair: u32,
    /// Russian roulette keeps the RMS throughput of a path at least this.
    pub least_throughput: f32,
}

impl PathTracer {
    /// Takes paths to the ends of their rays, and on from there.
    #[simd]
    pub(super) fn scatter<S: Simd>(
        &self,
        simd: S,
        interaction: Interaction<'_>,
        caught: Option<&Caught>,
        paths: &mut Paths<S>,
        wave: &mut Wave<'_>,
    ) {
        let (Interaction { ray, hit }, table) = (interaction, &self.table);
        let (glass, direction) = (table.glass(simd, hit), ray.direction.load(simd));
        let mut interface = None;
        if glass.any() || paths.media.any(simd, ray.live) {
            let crossed = interface.insert(paths.media.cross(simd, table, ray, hit, glass));
            paths.throughput = paths.throughput.component_mul(crossed.transmittance);
        }
        if (ray.live & !hit.found).any() {
            self.escape(ray, ray.live & !hit.found, paths, &mut wave.film);
        }
        if hit.found.is_empty() {
            return;
        }

        let ids = table.ids(simd, hit, glass);
        let has_material = (hit.found & LaneMask::of(ids.simd_ne(0))).any();
        let material = if has_material { Some(table.surface(hit, ids, hit.found)) } else { None };
        let (translucent, opacity) = table.opacity(simd, hit);
        let mut met = hit.found;
        if let Some(&Caught { lanes, ref unshadowed }) = caught {
            let weight = paths.throughput.component_mul(unshadowed.load(simd)) * opacity;
            self.show_backdrop(ray, lanes, weight, paths.slot, &mut wave.film);
            met &= !lanes;
        }
        if let Some(material) = material.as_ref().filter(|_| self.glows) {
            self.emit(interaction, met, material.emission * opacity, paths, wave);
        }

        let [mut lobe, mut roulette] = paths.lattice(wave.pair + 1);
        if translucent.any() {
            let passing = translucent & !LaneMask::of(pick(&mut lobe, opacity));
            wave.next.push(simd, &interaction.spawn_rays(direction, passing, passing), paths);
            met &= !passing;
        }
        let may_bounce = paths.bounces.simd_le(self.depth);
        let lanes = met & (LaneMask::of(may_bounce) | glass);
        if lanes.is_empty() {
            return;
        }
        let (color, mut blurs) = (hit.color.load(simd), None);
        let bsdf = match &material {
            None => Bsdf::matte(direction, hit.shading_normal.load(simd), color),
            Some(material) => {
                let glass = interface.as_ref().filter(|_| glass.any()).map(
                    #[inline(always)]
                    |interface| interface.glass(hit, glass),
                );
                let mut facets = interaction.microfacets(material.ggx_alpha);
                if let Some(sky) = self.sky.as_ref().filter(|sky| sky.most_blur > 0.0) {
                    let mirrors = material.mirrors() & hit.found;
                    blurs = sky_blurs(
                        sky,
                        &mut facets,
                        glass.as_ref(),
                        [mirrors, hit.leaving],
                        paths,
                        self.regularize,
                    );
                }
                Bsdf::new(facets, material, color, glass, lanes)
            }
        };
        let (position, beyond) =
            (hit.lit_position.load(simd), interface.as_ref().map(|crossed| &crossed.beyond));
        let receiver = Receiver { position, normal: bsdf.lit_side(), time: ray.time.load(simd) };
        let mut points = None;
        if let Some(caustics) = self.caustics() {
            points = Some(caustics.receivers.locate(simd, interaction));
        }
        let receiving = points.as_ref().map_or(LaneMask::NONE, |points| points.lanes);
        let is_guided = self.caustics().is_some_and(Caustics::is_guided);
        let relaying = if is_guided { glass & !translucent } else { LaneMask::ALL };
        let vertex = &Vertex {
            interaction,
            paths,
            receiver: &receiver,
            bsdf: &bsdf,
            beyond,
            lanes: lanes & LaneMask::of(may_bounce),
            caustics: self.caustics(),
            receiving,
            relaying,
            departures: wave.departures,
        };
        self.lights.sample(simd, vertex, wave.pair + 2, wave.light_rays);
        let aid = self.caustics().map(|caustics| &caustics.aid).zip(points.as_ref());
        if let Some((Aid::Maps(maps), points)) = aid {
            gather_photons(maps, points, vertex, &mut wave.film);
        }

        let [area, turns] = paths.lattice(wave.pair);
        let (sample, boost) = match aid {
            Some((Aid::Guide(guide), points)) => guided_sample(
                simd,
                guide,
                points,
                vertex,
                [area, turns, lobe],
                &mut roulette,
                lanes,
            ),
            _ => (bsdf.sample([area, turns], lobe, lanes), f32x16::splat(simd, 1.0)),
        };
        let (broad, narrow) = bsdf.lobes_of(&sample);
        // A guided path has little throughput, and yet may be about to find much light.
        let promise = broad.load(simd).select(f32x16::splat(simd, 1.0), paths.boost);
        let throughput = paths.throughput.component_mul(sample.weight);
        // The first bounce, and clear glass, are too well stratified to gamble with.
        let is_sure = paths.bounces.simd_eq(0) & peak(throughput).simd_gt(0.0);
        let survival = is_sure.select(
            f32x16::splat(simd, 1.0),
            ((throughput.dot(throughput) * (1.0 / 3.0)).sqrt()
                * promise
                * wave.least_throughput.recip())
            .min(1.0),
        );
        let (through, is_seen) = (sample.is_transmitted, paths.history.simd_lt(history::DIFFUSED));
        // Glass that the camera sees never takes the last bounce, or a gem would turn black.
        let is_free = through | glass.load(simd) & is_seen & paths.bounces.simd_ge(self.depth);
        let live = lanes & LaneMask::of(roulette.simd_lt(survival) & (may_bounce | is_free));
        let mut rays = interaction.spawn_rays(sample.direction, LaneMask::of(through), live);
        rays.origin = Wide3::select(sample.is_diffuse, position, rays.origin.load(simd)).into();
        let event = |number: u32| u32x16::splat(simd, number);
        let reflected =
            broad.load(simd).select(event(history::SCATTERED), event(history::MIRRORED));
        let event = sample
            .is_diffuse
            .select(event(history::DIFFUSED), through.select(event(history::REFRACTED), reflected));
        if let Some(beyond) = beyond {
            paths.media = Media::select(through, beyond, &paths.media);
        }
        let (mut blur, mut receiver) = (f32x16::splat(simd, 0.0), receiver);
        let mut density = may_bounce.select(sample.density, blur);
        if let Some([reflected, refracted]) = blurs {
            blur = density.simd_eq(0.0).select(through.select(refracted, reflected), blur);
        }
        let (mut sky_share, mut unbent) = (f32x16::splat(simd, 1.0), LaneMask::NONE);
        if let Some(material) = material.as_ref().filter(|_| glass.any()) {
            // A ray that was aimed from the last vertex would have come the same way.
            let passes = smooth(glass, material) & LaneMask::of(through);
            unbent = passes & hit.sheet;
            let (is_unbent, bent) = (unbent.load(simd), passes & !hit.sheet & !translucent);
            density = is_unbent.select(paths.density, density);
            blur = is_unbent.select(paths.blur, blur);
            receiver.position.update(is_unbent, paths.vertex.position);
            receiver.normal.update(is_unbent, paths.vertex.normal);
            sky_share = is_unbent.select(paths.sky_share, sky_share);
            if let Some(sun) = self.caustics().and_then(|caustics| caustics.sun.as_ref()) {
                let aimed = bent & LaneMask::of(paths.density.simd_gt(0.0));
                paths.ceiling =
                    aimed.load(simd).select(sun.ceiling(direction, aimed), paths.ceiling);
            }
            sky_share = bent.load(simd).select(self.sky_share(direction, paths, bent), sky_share);
        }
        if let Some(caustics) = self.caustics() {
            let (mut gathering, mut relayed) = (broad & receiving, narrow & relaying);
            if is_guided {
                gathering &= if caustics.detours.is_empty() { LaneMask::NONE } else { live };
                relayed &= LaneMask::of(through);
                wave.departures.note(paths.slot, &receiver, sample.direction, gathering);
            }
            paths.photons = photons_after(paths.photons, (gathering, relayed), unbent);
            paths.ceiling =
                sky_share.simd_lt(1.0).select(paths.ceiling, f32x16::splat(simd, f32::MAX));
            paths.boost = promise * boost;
        }
        (paths.sky_share, paths.blur) = (sky_share, blur);
        (paths.throughput, paths.density, paths.vertex) =
            (throughput * (survival * boost).recip(), density, receiver);
        paths.bounces = is_free.select(paths.bounces, paths.bounces + 1);
        paths.history = paths.history.max(event);
        wave.next.push(simd, &rays, paths);
    }

    /// Adds the light of the surfaces in some `lanes`, less the share of the rays aimed at them.
    #[inline(always)]
    fn emit<S: Simd>(
        &self,
        Interaction { ray, hit }: Interaction<'_>,
        lanes: LaneMask,
        mut emission: Wide3<S>,
        paths: &Paths<S>,
        wave: &mut Wave<'_>,
    ) {
        let (simd, mut glowing) =
            (emission.x.token(), lanes & LaneMask::of(peak(emission).simd_gt(0.0)));
        if let Some((caustics, emitters)) = self.caustics().zip(self.lights.emitters.as_ref()) {
            let retraced = glowing & LaneMask::of(paths.photons.simd_eq(photons::RETRACED));
            if retraced.any() {
                let emitter = &emitters.of_hits(hit, ray.time.load(simd), retraced);
                let rays = &RayPacket { live: retraced, ..*ray };
                glowing &=
                    !are_brought(simd, caustics, emitters, wave.departures, paths, rays, emitter);
            }
        }
        let aimed = glowing & LaneMask::of(paths.density.simd_gt(0.0));
        if let Some(emitters) = self.lights.emitters.as_ref().filter(|_| aimed.any()) {
            let other =
                emitters.density(simd, &paths.vertex, &ray.direction.load(simd), hit, aimed);
            emission.update(aimed.load(simd), emission * mis_weight(paths.density, other));
        }
        wave.film.add(paths.slot, glowing, paths.throughput.component_mul(emission));
    }
}
