//! The renders behind a comparison: a reference, then every trial, again and again.

use image::RgbImage;
use raytile::{
    CompiledScene, Image, Rect, Renderer, Stats,
    scene::{Filter, Sampling},
};
use serde::Serialize;

use super::{
    advice::Advice,
    pattern,
    picture::Picture,
    trial::{Outcome, Timing, Trial, by_strategy},
};
use crate::{failure::Result, load::Input, progress};

/// A short render is repeated until it has used this many seconds of processor time. Some systems
/// count that in ticks, and a thread that has waited for its turn comes back to cold caches.
const SHORTEST_TIMING: f64 = 0.02;

/// What to compare, and how thoroughly.
pub struct Plan<'a> {
    pub name: String,
    pub strategies: Vec<&'a str>,
    pub highest_spp: u32,
    pub reference_spp: u32,
    pub noise: f64,
    pub runs: u32,
    /// The RMS errors of a draft and of a final picture.
    pub targets: [f64; 2],
    pub region: Rect,
    /// What a render needs, beside a trial's own options, to give that trial's picture.
    pub options: Option<&'a str>,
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
    pub draft: Advice,
    #[serde(rename = "final")]
    pub final_picture: Advice,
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
    /// Every strategy in the time of the draft, and in that of the final picture.
    pub line_ups: [Vec<Rival>; 2],
}

/// One strategy, as near to a given time as it comes.
pub struct Rival {
    pub outcome: Outcome,
    /// One for each of the hardest regions.
    pub crops: Vec<RgbImage>,
}

/// The pictures of one strategy.
pub struct Exhibit {
    /// The place of its trial among the results.
    pub result: usize,
    pub error_map: RgbImage,
    /// An SVG element.
    pub pattern: String,
}

/// Renders one scene under changing `[sampling]` tables. Its geometry is built once.
struct Studio<'a> {
    renderer: &'a Renderer,
    input: &'a mut Input,
    plan: &'a Plan<'a>,
    /// The scene's own table.
    own: Sampling,
    image: Image,
}

impl Studio<'_> {
    fn compile(&mut self, sampling: Sampling) -> Result<CompiledScene> {
        self.input.document.scene.sampling = sampling;
        self.input.compile(None)
    }

    fn render(&mut self, sampling: Sampling, label: String) -> Result {
        let scene = self.compile(sampling)?;
        let job = progress::with_bar(self.renderer.job(&scene), label, self.plan.quiet);
        job.run(&self.image)?;
        Ok(())
    }

    /// Renders a trial, and returns its time and its rays a pixel.
    fn time(&mut self, trial: &Trial, stage: &str) -> Result<(Timing, f64)> {
        let scene = self.compile(trial.sampling(&self.own))?;
        let (mut sum, mut count) = (Timing { cpu: 0.0, wall: 0.0 }, 0.0);
        loop {
            let is_quiet = self.plan.quiet || count > 0.0;
            let job = progress::with_bar(
                self.renderer.job(&scene),
                format!("{stage}: {trial}"),
                is_quiet,
            );
            let Stats { seconds, camera_rays, .. } = job.run(&self.image)?;
            sum.cpu += seconds.cpu - scene.seconds().cpu;
            sum.wall += seconds.render;
            count += 1.0;
            if sum.cpu >= SHORTEST_TIMING {
                let timing = Timing { cpu: sum.cpu / count, wall: sum.wall / count };
                return Ok((timing, camera_rays as f64 / self.plan.region.area() as f64));
            }
        }
    }

    /// Times a trial once, and measures its error.
    fn judge(&mut self, trial: Trial, stage: &str, truth: &Picture) -> Result<(Outcome, Picture)> {
        let (timing, rays) = self.time(&trial, stage)?;
        let picture = self.picture();
        let errors = [picture.rms_error(truth), picture.region_error(truth)];
        Ok((Outcome::new(trial, timing, rays, errors), picture))
    }

    /// Gives each strategy the time of the `chosen` outcome.
    fn line_up(
        &mut self,
        chosen: &Outcome,
        results: &[Outcome],
        truth: &Picture,
        regions: &[Rect],
    ) -> Result<Vec<Rival>> {
        let rival = |series: &[Outcome]| {
            let trial = match series[0].trial.aa == chosen.trial.aa {
                true => chosen.trial.clone(),
                false => Trial::lasting(chosen.cpu_seconds, series),
            };
            let (outcome, picture) = self.judge(trial, "equal time", truth)?;
            Ok(Rival {
                outcome,
                crops: regions.iter().map(|&region| picture.crop(region)).collect(),
            })
        };
        by_strategy(results).map(rival).collect()
    }

    /// The latest render.
    fn picture(&self) -> Picture {
        Picture::new(&self.image, self.input.document.scene.image.encoding)
    }
}

impl Study {
    pub fn conduct(renderer: &Renderer, input: &mut Input, plan: &Plan<'_>) -> Result<Self> {
        let own = input.document.scene.sampling.clone();
        let mut studio =
            Studio { renderer, input, plan, own: own.clone(), image: Image::new(plan.region) };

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
        let heat_map = studio.picture().overview();

        let stage = |run: u32| format!("run {run} of {}", plan.runs);
        let (mut results, mut exhibits) = (Vec::new(), Vec::new());
        for trial in
            plan.strategies.iter().flat_map(|aa| Trial::series(aa, plan.highest_spp, plan.noise))
        {
            let (outcome, picture) = studio.judge(trial, &stage(1), &truth)?;
            if outcome.trial.featured {
                let boxed = Sampling { filter: Filter::Box, ..outcome.trial.sampling(&own) };
                exhibits.push(Exhibit {
                    result: results.len(),
                    error_map: picture.error_map(&truth),
                    pattern: pattern::svg(studio.compile(boxed)?.strategy(), renderer.level()),
                });
            }
            results.push(outcome);
        }
        // Taking the trials in turn spreads a spell of load on the machine over all of them.
        for run in 2..=plan.runs {
            for outcome in &mut results {
                outcome.add_timing(studio.time(&outcome.trial, &stage(run))?.0);
            }
        }

        let [draft, final_picture] = plan.targets.map(|target| {
            let mut advice = Advice::new(&results, target);
            advice.options.extend(plan.options);
            advice
        });
        let mut line_up =
            |advice: &Advice| studio.line_up(&results[advice.result], &results, &truth, &regions);
        let gallery = Gallery {
            reference: truth.overview(),
            heat_map,
            regions: regions.iter().map(|&region| (region, truth.crop(region))).collect(),
            exhibits,
            line_ups: [line_up(&draft)?, line_up(&final_picture)?],
        };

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
            draft,
            final_picture,
            results,
            gallery,
        })
    }

    /// Each purpose, with the advice for it.
    pub fn advice(&self) -> [(&'static str, &Advice); 2] {
        [("draft", &self.draft), ("final picture", &self.final_picture)]
    }
}
