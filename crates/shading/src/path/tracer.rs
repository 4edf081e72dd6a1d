//! The loop over waves, and what happens to a path at a hit.

use raytile_math::{
    ColorPacket, HitPacket, LANES, LaneMask, Lanes, RayPacket, SamplePacket, Wide3, dispatch,
    simd::*,
};
use raytile_model::Enclosure;

use super::{
    buffers::PathBuffers,
    direct::{LightRays, Lights, Vertex, mis_weight},
    film::Film,
    queue::{Paths, Queue, history},
};
use crate::{
    Batch, Environment, Lighting, Material, Scratch, Sky, Tracer,
    backdrop::Backdrop,
    bsdf::{Bsdf, Glass, Microfacets, smooth},
    catcher::{Catchers, Caught},
    emitters::Receiver,
    glass::Media,
    interaction::Interaction,
    materials::MaterialTable,
    optics::reflect,
    spread::{LOST_LOBE, sky_blur},
    warp::{grey, mean, peak, pick},
    wave::MAX_CROSSINGS,
};

/// The throughput below which paths risk Russian roulette. It is scaled by the root of the share of
/// a batch that hits a second surface, since a few paths cost little and carry much of the noise.
const ROULETTE: f32 = 0.6;

/// A `specular` of one stands for a coat that mirrors this much head-on, as plastic does.
const COAT: f32 = 0.04;

/// Unbiased light, which bounces between all surfaces.
#[derive(Debug)]
pub struct PathTracer {
    backdrop: Backdrop,
    sky: Option<Sky>,
    ambient: f32,
    lights: Lights,
    table: MaterialTable,
    catchers: Option<Catchers>,
    /// Whether any material does, even on a surface that has no emitter.
    glows: bool,
    brightest_sparkle: f32,
    depth: u32,
}

/// What a wave writes to.
struct Wave<'a> {
    film: Film<'a>,
    next: &'a mut Queue,
    light_rays: &'a mut LightRays,
    /// Its first pair of the samples' dimensions.
    pair: u32,
    /// Russian roulette keeps the throughput of a path at least this.
    least_throughput: f32,
}

impl PathTracer {
    /// The model for an environment.
    pub fn new(environment: &Environment) -> Self {
        let coated = |material: &Material| {
            let coat = COAT * material.specular.into_iter().fold(0.0, f32::max).min(1.0);
            Material { reflectance: material.reflectance.max(coat), ..*material }
        };
        let materials: Vec<Material> = environment.materials.iter().map(coated).collect();
        let table = MaterialTable::new(environment, &materials);
        Self {
            backdrop: Backdrop::new(environment),
            sky: environment.sky.clone(),
            ambient: environment.ambient,
            lights: Lights::new(environment, &table),
            table,
            catchers: Catchers::new(environment, true),
            glows: materials.iter().any(|material| material.emission != [0.0; 3]),
            brightest_sparkle: environment.brightest_source().max(1.0),
            depth: environment.depth,
        }
    }

    #[simd]
    fn trace<S: Simd>(
        &self,
        simd: S,
        camera: Batch<'_>,
        tracer: &mut dyn Tracer,
        buffers: &mut PathBuffers,
        colors: &mut [ColorPacket],
    ) {
        let PathBuffers { queues: [current, next], rays, hits, ranks, light_rays, catchers: spare } =
            buffers;
        let (count, has_emitters) = (camera.hits.len(), self.lights.emitters.is_some());
        colors[..count].fill(ColorPacket { alpha: Lanes::splat(1.0), ..ColorPacket::default() });
        next.reset(count, has_emitters, self.table.has_glass);
        ranks.start(camera.samples);
        let film = Film { colors, is_aligned: true };
        let wave = &mut Wave {
            film,
            next,
            light_rays,
            pair: SamplePacket::LIGHTING,
            least_throughput: ROULETTE,
        };
        let enclosures = self.table.glass_around(camera.rays, tracer);
        let caught = self.catchers.as_ref().map_or(Vec::new(), |catchers| {
            catchers.catch(simd, &camera, wave.pair + 2, tracer, spare)
        });
        for (packet, samples) in camera.samples.iter().enumerate() {
            let mut paths = start(simd, samples, packet);
            for &Enclosure { lanes, interior, .. } in
                enclosures.iter().filter(|each| each.packet == packet)
            {
                paths.media.enter(lanes, interior);
            }
            self.scatter(simd, camera.interaction(packet), caught.get(packet), &mut paths, wave);
        }
        let most_waves = self.depth + MAX_CROSSINGS;
        for left in (0..=most_waves).rev() {
            wave.light_rays.cast(simd, &self.lights, &self.table, tracer, &mut wave.film);
            std::mem::swap(current, wave.next);
            if current.packets() == 0 {
                break;
            }
            wave.next.reset(count, has_emitters, self.table.has_glass);
            (wave.film.is_aligned, wave.pair) = (false, wave.pair + 2 + self.lights.pairs());
            for (packet, rays) in rays.resize(current.packets()).iter_mut().enumerate() {
                *rays = current.rays(simd, packet);
            }
            tracer.closest(rays, hits.resize(rays.len()));
            if left == 0 {
                hits.iter_mut().for_each(HitPacket::clear);
            }
            ranks.renumber(camera.samples, hits, current);
            if left == most_waves {
                let share = count_hits(hits) / count_hits(camera.hits);
                wave.least_throughput = ROULETTE * share.sqrt();
            }
            let caught = self.catchers.as_ref().map_or(Vec::new(), |catchers| {
                let batch = &Batch { samples: &current.see_through(simd), rays, hits, ..camera };
                catchers.catch(simd, batch, wave.pair + 2, tracer, spare)
            });
            for (packet, (ray, hit)) in rays.iter().zip(&**hits).enumerate() {
                self.scatter(
                    simd,
                    Interaction { ray, hit },
                    caught.get(packet),
                    &mut current.paths(simd, packet),
                    wave,
                );
            }
        }
    }

    /// Takes paths to the ends of their rays, and on from there.
    #[simd]
    fn scatter<S: Simd>(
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
            let weight = paths.throughput * (opacity * unshadowed.load(simd));
            self.show_backdrop(ray, lanes, weight, paths.slot, &mut wave.film);
            met &= !lanes;
        }
        if let Some(material) = material.as_ref().filter(|_| self.glows) {
            let glowing = met & LaneMask::of(peak(material.emission).simd_gt(0.0));
            let (mut weight, aimed) = (opacity, glowing & LaneMask::of(paths.density.simd_gt(0.0)));
            if let Some(emitters) = self.lights.emitters.as_ref().filter(|_| aimed.any()) {
                let other = emitters.density(simd, &paths.vertex, &direction, hit, aimed);
                weight = aimed.load(simd).select(weight * mis_weight(paths.density, other), weight);
            }
            wave.film.add(
                paths.slot,
                glowing,
                paths.throughput.component_mul(material.emission) * weight,
            );
        }

        let [mut lobe, roulette] = paths.lattice(wave.pair + 1);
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
                    |interface| Glass {
                        lanes: glass.load(simd),
                        ratio: interface.ratio,
                        filter: interface.filter,
                        sheet: hit.sheet.load(simd),
                        reflects: paths.bounces.simd_lt(self.depth),
                    },
                );
                let mut facets = interaction.microfacets(material.ggx_alpha);
                if self.lights.sky.is_some() {
                    blurs = sky_blurs(
                        &mut facets,
                        glass.as_ref(),
                        material.mirrors() & hit.found,
                        paths,
                    );
                }
                Bsdf::new(facets, material, color, glass, lanes)
            }
        };
        let (position, beyond) =
            (hit.lit_position.load(simd), interface.as_ref().map(|crossed| &crossed.beyond));
        let receiver = Receiver { position, normal: bsdf.lit_side(), time: ray.time.load(simd) };
        let vertex = &Vertex {
            interaction,
            paths,
            receiver: &receiver,
            bsdf: &bsdf,
            beyond,
            lanes: lanes & LaneMask::of(may_bounce),
            depth: self.depth,
        };
        self.lights.sample(simd, vertex, wave.pair + 2, wave.light_rays);

        let sample = bsdf.sample(paths.lattice(wave.pair), lobe, lanes);
        let throughput = paths.throughput.component_mul(sample.weight);
        // The first bounce, and clear glass, are too well stratified to gamble with.
        let is_sure = paths.bounces.simd_eq(0) & peak(throughput).simd_gt(0.0);
        let survival = is_sure.select(
            f32x16::splat(simd, 1.0),
            (peak(throughput) * wave.least_throughput.recip()).min(1.0),
        );
        let (live, through) =
            (lanes & LaneMask::of(roulette.simd_lt(survival)), sample.is_transmitted);
        let mut rays = interaction.spawn_rays(sample.direction, LaneMask::of(through), live);
        rays.origin = Wide3::select(sample.is_diffuse, position, rays.origin.load(simd)).into();
        let event = |number: u32| u32x16::splat(simd, number);
        let event = sample.is_diffuse.select(
            event(history::DIFFUSED),
            through.select(event(history::REFRACTED), event(history::MIRRORED)),
        );
        if let Some(beyond) = beyond {
            paths.media = Media::select(through, beyond, &paths.media);
        }
        let (mut density, mut receiver) = (sample.density, receiver);
        if let Some([reflected, refracted]) = blurs {
            density = density.simd_eq(0.0).select(-through.select(refracted, reflected), density);
        }
        let mut sky_share = f32x16::splat(simd, 1.0);
        if let Some(material) = material.as_ref().filter(|_| glass.any()) {
            // A ray that was aimed from the last vertex would have come the same way.
            let passes = smooth(glass, material) & LaneMask::of(through);
            let (is_unbent, bent) =
                ((passes & hit.sheet).load(simd), passes & !hit.sheet & !translucent);
            density = is_unbent.select(paths.density, density);
            receiver.position.update(is_unbent, paths.vertex.position);
            receiver.normal.update(is_unbent, paths.vertex.normal);
            sky_share = is_unbent.select(paths.sky_share, sky_share);
            sky_share = bent.load(simd).select(self.sky_share(direction, paths, bent), sky_share);
        }
        paths.sky_share = sky_share;
        (paths.throughput, paths.density, paths.vertex) =
            (throughput * survival.recip(), density, receiver);
        paths.bounces = through.select(paths.bounces, paths.bounces + 1);
        paths.history = paths.history.max(event);
        wave.next.push(simd, &rays, paths);
    }

    /// The share of the sky's light along these rays that is left to them by the rays aimed at it.
    #[inline(always)]
    fn sky_share<S: Simd>(
        &self,
        direction: Wide3<S>,
        paths: &Paths<S>,
        lanes: LaneMask,
    ) -> f32x16<S> {
        let aimed = lanes & LaneMask::of(paths.density.simd_gt(0.0));
        let Some(sky) = self.lights.sky.as_ref().filter(|_| aimed.any()) else {
            return paths.sky_share;
        };
        let share = mis_weight(paths.density, sky.density(direction, aimed));
        aimed.load(share.token()).select(share, paths.sky_share)
    }

    /// Adds the light of paths that hit nothing.
    #[inline(always)]
    fn escape<S: Simd>(
        &self,
        ray: &RayPacket,
        lanes: LaneMask,
        paths: &Paths<S>,
        film: &mut Film<'_>,
    ) {
        let (simd, history) = (paths.density.token(), paths.history);
        let (direction, mut light) =
            (ray.direction.load(simd), grey(f32x16::splat(simd, self.ambient)));
        let mut sees_backdrop = history.simd_eq(history::UNBENT);
        if let Some(sky) = &self.sky {
            let lit = lanes & !LaneMask::of(sees_backdrop);
            let radiance = sky.radiance(direction, -paths.density, lit);
            light = light + radiance * self.sky_share(direction, paths, lit);
        } else if (lanes & LaneMask::of(history.simd_lt(history::DIFFUSED))).any() {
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
    fn show_backdrop<S: Simd>(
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
}

/// The blurs for a sky that paths see in these `mirrors` or in glass, and that they see through it.
/// Facets whose roughness would be lost in them become smooth.
#[inline(always)]
fn sky_blurs<S: Simd>(
    facets: &mut Microfacets<S>,
    glass: Option<&Glass<S>>,
    mirrors: LaneMask,
    paths: &Paths<S>,
) -> Option<[f32x16<S>; 2]> {
    /// No pixel's rays fan out enough to hide a wider lobe.
    const WIDEST: f32 = 0.05;

    // After a matte bounce, they fan out over things that the pixel does not show.
    let may_blur =
        LaneMask::of(paths.history.simd_lt(history::DIFFUSED) & facets.ggx_alpha.simd_lt(WIDEST));
    let clear = glass.map_or(LaneMask::NONE, |glass| LaneMask::of(glass.lanes));
    if ((mirrors | clear) & may_blur).is_empty() {
        return None;
    }
    let (simd, facet) = (paths.key.token(), facets.smooth());
    let way = paths.key + paths.bounces * 4 + paths.history;
    let reflected = reflect(facets.direction, facet.normal, facet.cosine);
    let mut blurs = [sky_blur(simd, &reflected, &way, (mirrors | clear) & may_blur); 2];
    if let Some(glass) = glass {
        blurs[1] =
            sky_blur(simd, &glass.divide(facets.direction, &facet).1, &way, clear & may_blur);
    }
    let is_lost = (facets.ggx_alpha * LOST_LOBE).simd_lt(blurs[0]);
    facets.ggx_alpha = is_lost.select(f32x16::splat(simd, 0.0), facets.ggx_alpha);
    Some(blurs)
}

#[inline(always)]
fn count_hits(hits: &[HitPacket]) -> f32 {
    hits.iter().map(|hit| hit.found.count()).sum::<u32>() as f32
}

/// The paths of a packet of camera rays.
#[inline(always)]
fn start<S: Simd>(simd: S, samples: &SamplePacket, packet: usize) -> Paths<S> {
    let (zero, none) = (u32x16::splat(simd, 0), Wide3::splat(simd, [0.0; 3]));
    Paths {
        throughput: Wide3::splat(simd, [1.0; 3]),
        slot: Lanes(std::array::from_fn(|lane| (packet * LANES + lane) as u32)).load(simd),
        key: samples.key.load(simd),
        index: samples.index.load(simd),
        bounces: zero,
        history: zero + history::UNBENT,
        density: none.x,
        sky_share: none.x + 1.0,
        vertex: Receiver { position: none, normal: none, time: none.x },
        media: Media::default(),
    }
}

impl Lighting for PathTracer {
    fn shade(
        &self,
        batch: Batch<'_>,
        tracer: &mut dyn Tracer,
        scratch: &mut Scratch,
        colors: &mut [ColorPacket],
    ) {
        dispatch!(batch.level, simd => self.trace(simd, batch, tracer, &mut scratch.paths, colors));
    }

    fn stays_outside_solids(&self) -> bool {
        // A catcher follows its rays to emitters through whatever is in the way.
        !(self.table.has_clear_surfaces() || self.glows && self.catchers.is_some())
    }

    fn leaves_grain(&self, _: &Environment) -> bool {
        true
    }

    fn brightest_sparkle(&self) -> f32 {
        self.brightest_sparkle
    }

    fn takes_long_batches(&self) -> bool {
        true
    }
}
