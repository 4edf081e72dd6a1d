//! The default model: matte light, highlights, mirrors and glass.
//!
//! A batch is shaded in waves. Each wave's hits are lit like those of camera rays, and give the
//! rays of the next, so every query stays a batch of packets.

use raytile_math::{ColorPacket, Lanes, dispatch, simd::*};

use crate::{
    Batch, Diffuse, Environment, Lighting, Scratch, Tracer,
    compact::Compactor,
    direct::{add_light, sample_lamp},
    glass::GlassShadows,
    lighting::Waves,
    lobes::WaveLobes,
    materials::MaterialTable,
    matte::{LAMP_PAIRS, OCCLUSION_PAIR},
    occlusion::sample_ambient,
    path::Path,
    scatter::{Interaction, Scatterer},
    shadow::ShadowRays,
};

/// As [`Diffuse`] for plain colours; [materials](crate::Material) add highlights, emission,
/// reflection and refraction.
#[derive(Clone, Debug)]
pub struct Whitted {
    matte: Diffuse,
    /// Absent if every material is plain.
    table: Option<MaterialTable>,
    depth: u32,
}

impl Whitted {
    /// The model for an environment.
    pub fn new(environment: &Environment) -> Self {
        let (matte, table) = (Diffuse::new(environment), MaterialTable::new(environment));
        Self { matte, table, depth: environment.depth }
    }

    /// How many pairs of the samples' dimensions a wave uses: occlusion, lamps, then scattering.
    fn pairs_per_wave(&self) -> u32 {
        1 + self.matte.lamps.len() as u32 + 2
    }

    #[simd]
    fn shade_waves<S: Simd>(
        &self,
        simd: S,
        table: &MaterialTable,
        camera: Batch<'_>,
        tracer: &mut dyn Tracer,
        Scratch { shadows, waves, compacted }: &mut Scratch,
        colors: &mut [ColorPacket],
    ) {
        let Waves { current, next, hits, all_lobes, glass_shadows } = waves;
        let tracer = &mut Compactor { tracer, compacted };
        current.clear();
        for (source, color) in colors[..camera.hits.len()].iter_mut().enumerate() {
            *color = ColorPacket { alpha: Lanes::splat(1.0), ..ColorPacket::default() };
            *current.paths.push() = Path::start(source);
        }
        for bounce in 0..=self.depth {
            let batch = if bounce == 0 {
                // Light through glass is more than seen or hidden, which is all that a budget knows.
                if table.has_glass {
                    shadows.budget.close();
                } else {
                    self.matte.open_budget(simd, &camera, shadows);
                }
                camera
            } else {
                shadows.budget.close();
                tracer.closest(&current.rays, hits.resize(current.rays.len()));
                Batch { rays: &current.rays, hits, ..camera }
            };
            let skipped_pairs = bounce.wrapping_mul(self.pairs_per_wave());
            let scatterer = Scatterer {
                table,
                background: &self.matte.background,
                unoccluded_ambient: self.matte.unoccluded_ambient(),
                pairs: skipped_pairs + LAMP_PAIRS + self.matte.lamps.len() as u32,
                goes_on: bounce < self.depth,
            };
            next.clear();
            let paths = &*current.paths;
            for (packet, lobes) in all_lobes.resize(paths.len()).iter_mut().enumerate() {
                let (ray, hit, path) = (&batch.rays[packet], &batch.hits[packet], &paths[packet]);
                let interaction =
                    Interaction { samples: &batch.samples[path.source], ray, hit, path };
                scatterer.scatter(simd, &interaction, &mut colors[path.source], lobes, next);
            }

            let all_lobes = WaveLobes { all_lobes, paths };
            let mut gatherer = LightGatherer { table, paths, glass_shadows, tracer, colors };
            if let Some(occlusion_range) = self.matte.occlusion_range {
                let pair = skipped_pairs + OCCLUSION_PAIR;
                sample_ambient(
                    simd,
                    &batch,
                    &all_lobes,
                    self.matte.ambient,
                    occlusion_range,
                    pair,
                    shadows,
                );
                gatherer.gather(simd, shadows);
            }
            for (number, lamp) in self.matte.lamps.iter().enumerate() {
                sample_lamp(
                    simd,
                    &batch,
                    &all_lobes,
                    number,
                    lamp,
                    skipped_pairs + LAMP_PAIRS,
                    shadows,
                );
                gatherer.gather(simd, shadows);
            }

            if next.rays.is_empty() {
                break;
            }
            std::mem::swap(current, next);
        }
    }
}

impl Lighting for Whitted {
    fn stays_outside_solids(&self) -> bool {
        // Glass that is flush with an opaque face lets rays in behind it.
        !self.table.as_ref().is_some_and(|table| table.has_glass)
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

/// Casts a wave's shadow rays, and adds the light that gets through to the samples.
struct LightGatherer<'a> {
    table: &'a MaterialTable,
    paths: &'a [Path],
    glass_shadows: &'a mut GlassShadows,
    tracer: &'a mut dyn Tracer,
    colors: &'a mut [ColorPacket],
}

impl LightGatherer<'_> {
    #[simd]
    fn gather<S: Simd>(&mut self, simd: S, shadows: &mut ShadowRays) {
        shadows.cast(self.tracer);
        if self.table.has_glass {
            let media = |packet: usize| &self.paths[packet].media;
            self.glass_shadows.filter(simd, self.table, media, shadows, self.tracer);
        }
        for (packet, lanes, light) in shadows.arrivals() {
            let color = &mut self.colors[self.paths[packet].source];
            add_light(simd, &mut color.rgb, lanes, light.load(simd));
        }
    }
}
