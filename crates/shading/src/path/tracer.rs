//! The loop over waves.

use std::sync::OnceLock;

use raytile_math::{ColorPacket, HitPacket, Lanes, SamplePacket, dispatch, simd::*};
use raytile_model::Enclosure;

use super::{
    buffers::PathBuffers,
    direct::Lights,
    film::Film,
    queue::{Columns, Paths},
    scatter::Wave,
};
use crate::{
    Batch, Environment, Lighting, Material, Overview, Scratch, Sky, Tracer, backdrop::Backdrop,
    catcher::Catchers, caustics::Caustics, interaction::Interaction, materials::MaterialTable,
    wave::MAX_CROSSINGS,
};

/// The RMS throughput below which paths risk Russian roulette. It is scaled by the root of the share
/// of a batch that hits a second surface, since a few paths cost little and carry much of the noise.
const ROULETTE: f32 = 0.3;

/// A `specular` of one stands for a coat that mirrors this much head-on, as plastic does.
const COAT: f32 = 0.04;

/// Light that bounces between all surfaces.
#[derive(Debug)]
pub struct PathTracer {
    pub(super) backdrop: Backdrop,
    pub(super) sky: Option<Sky>,
    pub(super) ambient: f32,
    pub(super) lights: Lights,
    pub(super) table: MaterialTable,
    catchers: Option<Catchers>,
    /// Traced before the first render.
    caustics: OnceLock<Option<Caustics>>,
    /// Whether there is a sun or a bright lamp, and a mirror or glass to show it.
    pub(super) has_sharp_caustics: bool,
    /// Whether there is such a lamp.
    pub(super) has_glints: bool,
    pub(super) regularize: bool,
    /// Whether any material does, even on a surface that has no emitter.
    pub(super) glows: bool,
    /// Whether there is glass, or a mirror that may show a sun or a glint.
    has_optics: bool,
    brightest_sparkle: f32,
    pub(super) depth: u32,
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
        let lights = Lights::new(environment, &table);
        let has_glints = table.has_narrow_lobes()
            && lights.emitters.iter().any(|emitters| emitters.bright().next().is_some());
        let has_sharp_caustics = has_glints
            || table.has_narrow_lobes() && lights.sky.iter().any(|sky| sky.sun_floor().is_some());
        let sky = environment.sky.clone();
        Self {
            backdrop: Backdrop::new(environment),
            ambient: environment.ambient,
            lights,
            has_optics: table.has_glass
                || has_glints
                || table.has_narrow_lobes() && sky.as_ref().is_some_and(|sky| sky.most_blur > 0.0),
            sky,
            table,
            catchers: Catchers::new(environment, true),
            caustics: if has_sharp_caustics { OnceLock::new() } else { None.into() },
            has_sharp_caustics,
            has_glints,
            regularize: environment.regularize,
            glows: materials.iter().any(|material| material.emission != [0.0; 3]),
            brightest_sparkle: environment.brightest_source().max(1.0),
            depth: environment.depth,
        }
    }

    #[inline(always)]
    pub(super) fn caustics(&self) -> Option<&Caustics> {
        self.caustics.get()?.as_ref()
    }

    fn columns(&self) -> Columns {
        match (self.caustics(), self.has_optics, &self.lights.emitters) {
            (Some(_), ..) => Columns::Caustics,
            (_, true, _) => Columns::Optics,
            (.., Some(_)) => Columns::Emitters,
            _ => Columns::Plain,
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
        let PathBuffers {
            queues: [current, next],
            scouts: [scouts, more_scouts],
            rays,
            hits,
            ranks,
            light_rays,
            departures,
            catchers: spare,
        } = buffers;
        let (count, columns) = (camera.hits.len(), self.columns());
        colors[..count].fill(ColorPacket { alpha: Lanes::splat(1.0), ..ColorPacket::default() });
        if let Some(caustics) = self.caustics() {
            departures.reset(caustics, count);
            scouts.reset(count, Columns::Scouts);
        }
        next.reset(count, columns);
        ranks.start(camera.samples);
        let film = Film { colors: &mut colors[..count], is_aligned: true };
        let wave = &mut Wave {
            film,
            next,
            scouts: self.caustics().and(Some(scouts)),
            light_rays,
            departures,
            pair: SamplePacket::LIGHTING,
            least_throughput: ROULETTE,
        };
        let enclosures = self.table.glass_around(camera.rays, tracer);
        let caught = self.catchers.as_ref().map_or(Vec::new(), |catchers| {
            catchers.catch(simd, &camera, wave.pair + 2, tracer, spare)
        });
        for (packet, samples) in camera.samples.iter().enumerate() {
            let mut paths = Paths::start(simd, samples, packet);
            for &Enclosure { lanes, interior, .. } in
                enclosures.iter().filter(|each| each.packet == packet)
            {
                paths.media.enter(lanes, interior);
            }
            self.scatter(simd, camera.interaction(packet), caught.get(packet), &mut paths, wave);
        }
        let most_waves = self.depth + MAX_CROSSINGS;
        for left in (0..=most_waves).rev() {
            wave.light_rays.cast(simd, self, tracer, &mut wave.film);
            if wave.scouts.as_ref().is_some_and(|scouts| scouts.packets() > 0) {
                self.follow_scouts(simd, wave, more_scouts, (rays, hits), tracer);
            }
            std::mem::swap(current, wave.next);
            if current.packets() == 0 {
                break;
            }
            wave.next.reset(count, columns);
            (wave.film.is_aligned, wave.pair) = (false, wave.pair + 2 + self.lights.pairs());
            current.copy_rays(simd, rays);
            tracer.closest(rays, hits.resize(rays.len()));
            if left == 0 {
                hits.iter_mut().for_each(HitPacket::clear);
            }
            ranks.renumber(simd, &camera, hits, current);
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
}

#[inline(always)]
fn count_hits(hits: &[HitPacket]) -> f32 {
    hits.iter().map(|hit| hit.found.count()).sum::<u32>() as f32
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

    fn prepare(&self, overview: &dyn Overview) {
        // Not `get_or_init`: a thread that waits for the pool may be handed another render.
        if self.caustics.get().is_none() {
            let Lights { sky, emitters, .. } = &self.lights;
            let caustics = Caustics::new(
                overview,
                &self.table,
                sky.as_ref(),
                emitters.as_ref(),
                self.depth,
                self.regularize,
            );
            if !overview.is_cancelled() {
                self.caustics.get_or_init(|| caustics);
            }
        }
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

    fn has_sharp_caustics(&self) -> bool {
        self.has_sharp_caustics
    }

    fn takes_long_batches(&self) -> bool {
        true
    }
}
