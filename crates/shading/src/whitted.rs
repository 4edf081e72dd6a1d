//! The default model: matte light, highlights, mirrors and glass.
//!
//! A batch is shaded in waves. Each wave's hits are lit like those of camera rays, and give the
//! rays of the next, so every query stays a batch of packets.

use raytile_math::{ColorPacket, HitPacket, Lanes, SamplePacket, dispatch, simd::*};
use raytile_model::Enclosure;

use crate::{
    Batch, Diffuse, Environment, Lighting, Scratch, Tracer,
    catcher::Catchers,
    compact::Compactor,
    direct::{LitHits, Sources, add_light},
    gloss::Targets,
    lighting::Waves,
    lobes::WaveLobes,
    materials::MaterialTable,
    scatter::{Scatterer, Vertex},
    wave::{MAX_CROSSINGS, Path},
};

/// As [`Diffuse`] for plain colours; [materials](crate::Material) add highlights, emission,
/// reflection and refraction.
#[derive(Clone, Debug)]
pub struct Whitted {
    matte: Diffuse,
    /// Absent if every material is plain.
    table: Option<MaterialTable>,
    catchers: Option<Catchers>,
    targets: Option<Targets>,
    depth: u32,
    brightest_sparkle: f32,
}

impl Whitted {
    /// The model for an environment.
    pub fn new(environment: &Environment) -> Self {
        let table = MaterialTable::unless_plain(environment);
        let mut sources = Sources::new(environment, environment.sky.as_ref());
        sources.is_opaque = !table.as_ref().is_some_and(MaterialTable::has_clear_surfaces);
        let matte = Diffuse { sources, ..Diffuse::new(environment) };
        let catchers = Catchers::new(environment, false);
        Self {
            matte,
            table,
            catchers,
            targets: Targets::new(environment),
            depth: environment.depth,
            brightest_sparkle: sparkle(environment),
        }
    }

    #[simd]
    fn shade_waves<S: Simd>(
        &self,
        simd: S,
        table: &MaterialTable,
        camera: Batch<'_>,
        tracer: &mut dyn Tracer,
        Scratch { shadows, waves, compacted, .. }: &mut Scratch,
        colors: &mut [ColorPacket],
    ) {
        let Waves { current, next, hits, all_lobes, transmission, catchers: buffers, gloss_rays } =
            waves;
        let (tracer, sources) = (&mut Compactor { tracer, compacted }, &self.matte.sources);
        current.clear();
        for (source, color) in colors[..camera.hits.len()].iter_mut().enumerate() {
            *color = ColorPacket { alpha: Lanes::splat(1.0), ..ColorPacket::default() };
            *current.paths.push() = Path::start(source);
        }
        for Enclosure { packet, lanes, interior } in table.glass_around(camera.rays, tracer) {
            current.paths[packet].media.enter(lanes, interior);
        }
        let last_bounce = self.depth.saturating_add(MAX_CROSSINGS);
        for bounce in 0..=last_bounce {
            let batch = if bounce == 0 {
                // Light through glass is more than seen or hidden, which is all that a budget knows.
                if table.has_clear_surfaces() {
                    shadows.budget.close();
                } else {
                    sources.open_budget(simd, &camera, shadows);
                }
                camera
            } else {
                shadows.budget.close();
                tracer.closest(&current.rays, hits.resize(current.rays.len()));
                if bounce == last_bounce {
                    hits.iter_mut().for_each(HitPacket::clear);
                }
                Batch { rays: &current.rays, hits, ..camera }
            };
            // Each wave takes a pair of dimensions for each source, and two for scattering.
            let first_pair = SamplePacket::LIGHTING + bounce * (sources.count() as u32 + 2);
            let scatterer = Scatterer {
                table,
                backdrop: &self.matte.backdrop,
                sky: sources.sky(usize::MAX),
                targets: self.targets.as_ref(),
                unoccluded_ambient: sources.unoccluded_ambient(),
                pairs: first_pair + sources.count() as u32,
                depth: self.depth,
                glass_reflects: bounce < self.depth,
            };
            next.clear();
            gloss_rays.clear();
            let paths = &*current.paths;
            let caught = self.catchers.as_ref().map_or(Vec::new(), |catchers| {
                let own = |path: &Path| SamplePacket {
                    live: path.see_through,
                    ..camera.samples[path.source]
                };
                let wave = &Batch { samples: &paths.iter().map(own).collect::<Vec<_>>(), ..batch };
                catchers.catch(simd, wave, scatterer.pairs + 2, tracer, buffers)
            });
            for (packet, lobes) in all_lobes.resize(paths.len()).iter_mut().enumerate() {
                let (ray, hit, path) = (&batch.rays[packet], &batch.hits[packet], &paths[packet]);
                let vertex = Vertex { samples: &batch.samples[path.source], ray, hit, path };
                scatterer.scatter(
                    simd,
                    &vertex,
                    caught.get(packet),
                    &mut colors[path.source],
                    lobes,
                    (next, gloss_rays),
                );
            }
            if let Some(targets) = &self.targets {
                gloss_rays.cast(simd, (targets, table), transmission, tracer, colors);
            }

            let all_lobes = WaveLobes { all_lobes, paths };
            let lit = &LitHits::new(simd, &batch, &all_lobes, first_pair);
            sources.illuminate(
                simd,
                lit,
                shadows,
                tracer,
                |rays, tracer| {
                    if table.has_clear_surfaces() {
                        transmission.filter(
                            simd,
                            table,
                            |packet| &paths[packet].media,
                            rays,
                            tracer,
                        );
                    }
                },
                #[inline(always)]
                |packet, lanes, light| {
                    add_light(simd, &mut colors[paths[packet].source].rgb, lanes, light)
                },
            );
            if next.rays.is_empty() {
                break;
            }
            std::mem::swap(current, next);
        }
    }
}

/// Mirrors and glass show emitters and a sun only by chance, and a sky may come through a small gap.
fn sparkle(environment: &Environment) -> f32 {
    if environment.has_mirrors() {
        environment.brightest_source()
    } else {
        environment.sky_brightness()
    }
}

impl Lighting for Whitted {
    fn brightest_sparkle(&self) -> f32 {
        self.brightest_sparkle
    }

    fn stays_outside_solids(&self) -> bool {
        // Glass that is flush with an opaque face lets rays in behind it.
        self.matte.sources.is_opaque
    }

    fn shade(
        &self,
        batch: Batch<'_>,
        tracer: &mut dyn Tracer,
        scratch: &mut Scratch,
        colors: &mut [ColorPacket],
    ) {
        match &self.table {
            None => self.matte.shade(batch, tracer, scratch, colors),
            Some(table) => dispatch!(batch.level, simd => {
                self.shade_waves(simd, table, batch, tracer, scratch, colors);
            }),
        }
    }
}
