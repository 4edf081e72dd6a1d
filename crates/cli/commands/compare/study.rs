//! The renders behind a comparison: a reference, then every trial, again and again.

use image::RgbImage;
use raytile::{
    CompiledScene, Image, Rect, Renderer, Stats,
    scene::{Filter, Sampling},
};
use serde::Serialize;

use super::{
    pattern,
    picture::Picture,
    trial::{Outcome, Trial},
};
use crate::{failure::Result, load::Input, progress};

/// What to compare, and how thoroughly.
pub struct Plan<'a> {
    pub name: String,
    pub strategies: Vec<&'a str>,
    pub highest_spp: u32,
    pub reference_spp: u32,
    pub noise: f64,
    pub runs: u32,
    pub region: Rect,
    pub quiet: bool,
}

/// Everything that a comparison found. The figures are `report.json`.
#[derive(Serialize)]
pub struct Study {
    pub scene: String,
    pub width: u32,
    pub height: u32,
    pub threads: usize,
    pub simd: &'static str,
    pub runs: u32,
    seed: u64,
    pub reference: Trial,
    reference_seed: u64,
    pub results: Vec<Outcome>,
    #[serde(skip)]
    pub gallery: Gallery,
}

/// The pictures of the report.
pub struct Gallery {
    pub reference: RgbImage,
    /// Where `auto` spends its rays.
    pub heat_map: RgbImage,
    /// The regions that are hardest to antialias, with the reference's view of each.
    pub regions: Vec<(Rect, RgbImage)>,
    pub exhibits: Vec<Exhibit>,
}

/// The pictures of one strategy.
pub struct Exhibit {
    /// The place of its trial among the results.
    pub result: usize,
    /// One for each of the hardest regions.
    pub crops: Vec<RgbImage>,
    pub error_map: RgbImage,
    /// An SVG element.
    pub pattern: String,
}

/// Renders one scene under changing `[sampling]` tables. Its geometry is built once.
struct Studio<'a> {
    renderer: &'a Renderer,
    input: &'a mut Input,
    plan: &'a Plan<'a>,
    image: Image,
}

impl Studio<'_> {
    fn compile(&mut self, sampling: Sampling) -> Result<CompiledScene> {
        self.input.document.scene.sampling = sampling;
        self.input.compile(0)
    }

    fn render(&mut self, sampling: Sampling, label: String) -> Result<Stats> {
        let scene = self.compile(sampling)?;
        let job = progress::with_bar(self.renderer.job(&scene), label, self.plan.quiet);
        Ok(job.run(&self.image)?)
    }

    /// The latest render.
    fn picture(&self) -> Picture {
        Picture::new(&self.image, self.input.document.scene.image.encoding)
    }
}

impl Study {
    pub fn conduct(renderer: &Renderer, input: &mut Input, plan: &Plan<'_>) -> Result<Self> {
        let own = input.document.scene.sampling.clone();
        let mut studio = Studio { renderer, input, plan, image: Image::new(plan.region) };

        // With a trial's seed the reference would share its samples, and flatter it.
        let (reference, reference_seed) =
            (Trial::new("sobol", Some(plan.reference_spp)), own.seed ^ 1);
        studio.render(
            Sampling { seed: reference_seed, ..reference.sampling(&own) },
            "reference".into(),
        )?;
        let truth = studio.picture();

        studio
            .render(Trial::new("multi-jitter", Some(16)).sampling(&own), "hard regions".into())?;
        let regions = studio.picture().hardest_regions(&truth);
        let auto = Trial::new("auto", Some(plan.highest_spp)).sampling(&own);
        studio.render(Sampling { heat_map: true, noise: own.noise, ..auto }, "heat map".into())?;
        let mut gallery = Gallery {
            reference: truth.overview(),
            heat_map: studio.picture().overview(),
            regions: regions.iter().map(|&region| (region, truth.crop(region))).collect(),
            exhibits: Vec::new(),
        };

        let label = |run: u32, trial: &Trial| format!("run {run} of {}: {trial}", plan.runs);
        let mut results = Vec::new();
        for trial in
            plan.strategies.iter().flat_map(|aa| Trial::series(aa, plan.highest_spp, plan.noise))
        {
            let stats = studio.render(trial.sampling(&own), label(1, &trial))?;
            let picture = studio.picture();
            if trial.featured {
                let boxed =
                    studio.compile(Sampling { filter: Filter::Box, ..trial.sampling(&own) })?;
                gallery.exhibits.push(Exhibit {
                    result: results.len(),
                    crops: regions.iter().map(|&region| picture.crop(region)).collect(),
                    error_map: picture.error_map(&truth),
                    pattern: pattern::svg(boxed.strategy(), renderer.level()),
                });
            }
            let rays = stats.camera_rays as f64 / plan.region.area() as f64;
            results.push(Outcome::new(
                trial,
                stats.seconds.render,
                rays,
                picture.rms_error(&truth),
            ));
        }
        // Taking the trials in turn spreads a spell of load on the machine over all of them.
        for run in 2..=plan.runs {
            for outcome in &mut results {
                let stats =
                    studio.render(outcome.trial.sampling(&own), label(run, &outcome.trial))?;
                outcome.add_time(stats.seconds.render);
            }
        }

        Ok(Self {
            scene: plan.name.clone(),
            width: plan.region.width,
            height: plan.region.height,
            threads: renderer.threads(),
            simd: renderer.level().name(),
            runs: plan.runs,
            seed: own.seed,
            reference,
            reference_seed,
            results,
            gallery,
        })
    }
}
