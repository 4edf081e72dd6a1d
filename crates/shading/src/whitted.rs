//! The default model: matte light, highlights, mirrors and glass.
//!
//! A batch is shaded in waves. Each wave's hits are lit like those of camera rays, and give the
//! rays of the next, so every query stays a batch of packets.

use raytile_math::{ColorPacket, Lanes, dispatch, simd::*};

use crate::{
    Batch, Diffuse, Environment, Lighting, Scratch, Tracer,
    coat::Coats,
    direct::{add_light, probe_lamp},
    glass::Passage,
    lighting::Waves,
    matte::{LAMP_PAIRS, OCCLUSION_PAIR},
    occlusion::probe_ambient,
    packer::Packer,
    palette::Palette,
    path::Path,
    probes::Probes,
    scatter::{Arrival, Scatterer},
};

/// As [`Diffuse`] for plain colours; [materials](crate::Material) add highlights, emission,
/// reflection and refraction.
#[derive(Clone, Debug)]
pub struct Whitted {
    matte: Diffuse,
    /// Absent if every material is plain.
    palette: Option<Palette>,
    depth: u32,
}

impl Whitted {
    /// The model for an environment.
    pub fn new(environment: &Environment) -> Self {
        let (matte, palette) = (Diffuse::new(environment), Palette::new(environment));
        Self { matte, palette, depth: environment.depth }
    }

    /// How many pairs of the samples' dimensions a wave uses: occlusion, lamps, then scattering.
    fn pairs_per_wave(&self) -> u32 {
        1 + self.matte.lamps.len() as u32 + 2
    }

    #[simd]
    fn shade_waves<S: Simd>(
        &self,
        simd: S,
        palette: &Palette,
        camera: Batch<'_>,
        tracer: &mut dyn Tracer,
        Scratch { probes, waves, packed }: &mut Scratch,
        colors: &mut [ColorPacket],
    ) {
        let Waves { current, next, hits, coats, passage } = waves;
        let tracer = &mut Packer { tracer, packed };
        current.clear();
        for (source, color) in colors[..camera.hits.len()].iter_mut().enumerate() {
            *color = ColorPacket { alpha: Lanes::splat(1.0), ..ColorPacket::default() };
            *current.paths.push() = Path::start(source);
        }
        for bounce in 0..=self.depth {
            let batch = if bounce == 0 {
                // Light through glass is more than seen or hidden, which is all that a ledger knows.
                if palette.has_glass {
                    probes.ledger.close();
                } else {
                    self.matte.open_ledger(simd, &camera, probes);
                }
                camera
            } else {
                probes.ledger.close();
                tracer.closest(&current.rays, hits.resize(current.rays.len()));
                Batch { rays: &current.rays, hits, ..camera }
            };
            let skipped_pairs = bounce.wrapping_mul(self.pairs_per_wave());
            let scatterer = Scatterer {
                palette,
                background: &self.matte.background,
                sure_ambient: self.matte.sure_ambient(),
                pairs: skipped_pairs + LAMP_PAIRS + self.matte.lamps.len() as u32,
                goes_on: bounce < self.depth,
            };
            next.clear();
            let paths = &*current.paths;
            for (packet, coat) in coats.resize(paths.len()).iter_mut().enumerate() {
                let (ray, hit, path) = (&batch.rays[packet], &batch.hits[packet], &paths[packet]);
                let arrival = Arrival { samples: &batch.samples[path.source], ray, hit, path };
                scatterer.scatter(simd, &arrival, &mut colors[path.source], coat, next);
            }

            let coats = Coats { coats, paths };
            let mut gatherer = Gatherer { palette, paths, passage, tracer, colors };
            if let Some(reach) = self.matte.reach {
                let pair = skipped_pairs + OCCLUSION_PAIR;
                probe_ambient(simd, &batch, &coats, self.matte.ambient, reach, pair, probes);
                gatherer.gather(simd, probes);
            }
            for lamp in self.matte.lamps.iter().enumerate() {
                probe_lamp(simd, &batch, &coats, lamp, skipped_pairs + LAMP_PAIRS, probes);
                gatherer.gather(simd, probes);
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
        !self.palette.as_ref().is_some_and(|palette| palette.has_glass)
    }

    fn shade(
        &self,
        batch: Batch<'_>,
        tracer: &mut dyn Tracer,
        scratch: &mut Scratch,
        colors: &mut [ColorPacket],
    ) {
        match &self.palette {
            None => self.matte.shade(batch, tracer, scratch, colors),
            Some(palette) => dispatch!(batch.level, simd => {
                self.shade_waves(simd, palette, batch, tracer, scratch, colors);
            }),
        }
    }
}

/// Casts a wave's probes, and adds the light that gets through to the samples.
struct Gatherer<'a> {
    palette: &'a Palette,
    paths: &'a [Path],
    passage: &'a mut Passage,
    tracer: &'a mut dyn Tracer,
    colors: &'a mut [ColorPacket],
}

impl Gatherer<'_> {
    #[simd]
    fn gather<S: Simd>(&mut self, simd: S, probes: &mut Probes) {
        probes.cast(self.tracer);
        if self.palette.has_glass {
            let media = |packet: usize| &self.paths[packet].media;
            self.passage.filter(simd, self.palette, media, probes, self.tracer);
        }
        for (packet, lanes, light) in probes.arrivals() {
            let color = &mut self.colors[self.paths[packet].source];
            add_light(simd, &mut color.rgb, lanes, light.load(simd));
        }
    }
}
