//! What happens to a path at a hit.

use raytile_math::{LaneMask, RayPacket, Wide3, simd::*};

use super::{
    PathTracer,
    bounce::Surfaces,
    caustics::{Arrival, gather_photons, seek_glints},
    departures::Departures,
    direct::Vertex,
    film::Film,
    light_rays::LightRays,
    queue::{Paths, Queue, history},
    scouts::keep_to_route,
};
use crate::{
    bsdf::{Bsdf, smooth},
    catcher::Caught,
    emitters::Receiver,
    glints::Glints,
    interaction::Interaction,
    spread::ray_spread,
    warp::{mis_weight, peak, pick},
};

/// What a wave writes to.
pub(super) struct Wave<'a> {
    pub film: Film<'a>,
    pub next: &'a mut Queue,
    /// For those that its paths send, unless they are scouts themselves.
    pub scouts: Option<&'a mut Queue>,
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
            self.escape(ray, ray.live & !hit.found, paths, wave);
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

        let [mut lobe, roulette] = paths.lattice(wave.pair + 1);
        if translucent.any() {
            let passing = translucent & !LaneMask::of(pick(&mut lobe, opacity));
            wave.next.push(simd, &interaction.spawn_rays(direction, passing, passing), paths);
            met &= !passing;
        }
        let bouncing = met & LaneMask::of(paths.bounces.simd_le(self.depth));
        let lanes = bouncing | met & glass;
        if lanes.is_empty() || paths.are_scouts && material.is_none() {
            return;
        }
        let (color, mut blurs) = (hit.color.load(simd), None);
        let bsdf = match &material {
            None => Bsdf::matte(direction, hit.shading_normal.load(simd), color),
            Some(material) => {
                let mut facets = interaction.microfacets(material.ggx_alpha);
                let glass = interface.as_ref().filter(|_| glass.any()).map(
                    #[inline(always)]
                    |interface| interface.glass(hit, glass),
                );
                if let Some(sky) = self.sky.as_ref().filter(|sky| sky.most_blur > 0.0) {
                    let sides = [material.mirrors() & hit.found, hit.leaving];
                    blurs = self.sky_blurs(sky, &mut facets, glass.as_ref(), sides, paths);
                }
                Bsdf::new(facets, material, color, glass, lanes)
            }
        };
        let (position, time) = (hit.lit_position.load(simd), ray.time.load(simd));
        let receiver = &Receiver { position, normal: bsdf.lit_side(), time };
        let (mut points, mut receiving) = (None, LaneMask::NONE);
        if let Some(caustics) = self.caustics().filter(|_| !paths.are_scouts) {
            let points = points.insert(caustics.receivers.locate(simd, interaction));
            receiving = bouncing & points.lanes & bsdf.has_broad_lobe();
        }
        let mut cones = None;
        if self.has_glints && material.is_some() {
            cones = glints(simd, &bsdf, paths, [bouncing, glass & hit.leaving & !hit.sheet]);
        }
        let vertex = &Vertex {
            interaction,
            paths,
            receiver,
            bsdf: &bsdf,
            glints: cones.as_ref(),
            beyond: interface.as_ref().map(|crossed| &crossed.beyond),
            lanes: bouncing,
            caustics: self.caustics(),
            receiving,
            glass: glass & !translucent,
            departures: wave.departures,
        };
        self.lights.sample(simd, vertex, wave.pair + 2, wave.light_rays);

        let (random, mut scouts) = (paths.lattice(wave.pair), None);
        if let Some((caustics, points)) = self.caustics().zip(points.as_ref()) {
            let lanes = gather_photons(caustics, points, vertex, &mut wave.film);
            if lanes.any() {
                scouts = self.draw_scouts(simd, caustics, (vertex, points), (random, lobe), lanes);
            }
        }
        let sample = &if paths.are_scouts {
            keep_to_route(simd, paths, &bsdf, random, lanes)
        } else if self.has_sharp_caustics && glass.any() {
            seek_glints(simd, paths, &bsdf, (random, lobe), lanes)
        } else {
            bsdf.sample(random, lobe, lanes)
        };
        let mut surfaces = Surfaces { lanes, glass, smooth: LaneMask::NONE, blurs };
        if let Some(material) = material.as_ref().filter(|_| glass.any()) {
            surfaces.smooth = smooth(glass, material);
        }
        let (mut rays, next) =
            self.bounce(vertex, &surfaces, sample, (roulette, wave.least_throughput));
        if paths.are_scouts {
            rays.live &= next.trail.is_on_route();
        } else if let Some(points) = &points {
            let departing = rays.live & receiving & bsdf.lobes_of(sample).0;
            wave.departures.note(&next, points, sample.direction, departing);
        }
        if let Some(scouts) = &scouts {
            scouts.set_out(simd, wave);
        }
        wave.next.push(simd, &rays, &next);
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
        let (simd, glowing) =
            (emission.x.token(), lanes & LaneMask::of(peak(emission).simd_gt(0.0)));
        let shared = if paths.are_scouts { glowing } else { glowing & paths.trail.is_bent() };
        if let Some(caustics) = self.caustics().filter(|_| shared.any()) {
            let (rays, trail) = (&RayPacket { live: shared, ..*ray }, &paths.trail);
            let arrival = Arrival { caustics, departures: wave.departures, paths, trail, rays };
            emission = emission * arrival.share_of_hits(simd, hit);
        }
        let density = paths.density.max(paths.glint_density);
        let aimed = glowing & LaneMask::of(density.simd_gt(0.0));
        if let Some(emitters) = self.lights.emitters.as_ref().filter(|_| aimed.any()) {
            let other =
                emitters.density(simd, &paths.vertex, &ray.direction.load(simd), hit, aimed);
            emission.update(aimed.load(simd), emission * mis_weight(density, other));
        }
        wave.film.add(paths.slot, glowing, paths.throughput.component_mul(emission));
    }
}

/// The cones of those `lanes` in which the camera sees a smooth surface.
#[simd]
fn glints<S: Simd>(
    simd: S,
    bsdf: &Bsdf<S>,
    paths: &Paths<S>,
    [lanes, leaving]: [LaneMask; 2],
) -> Option<Glints<S>> {
    let seen = lanes & LaneMask::of(paths.history.simd_lt(history::SCATTERED));
    let (axis, color, perfect) = bsdf.perfect_lobe(leaving.load(simd));
    Glints::new(axis, color, ray_spread(simd, &axis, &paths.way(leaving), seen & perfect), leaving)
}
