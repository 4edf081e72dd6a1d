//! The results of `bench`, as `--json` writes them.

use std::ffi::OsString;

use raytile::Seconds;
use serde::Serialize;

use super::{
    comparison::{self, Comparison, Finding},
    machine::Machine,
    runner::{Run, Trial},
    scaling::Scaling,
    statistics::{FEWEST_PAIRS, median},
};
use crate::failure::{Failure, Result};

#[derive(Serialize)]
pub struct Report {
    version: &'static str,
    pub machine: Machine,
    /// The options of `render` that every run was given.
    options: Vec<String>,
    threshold: f64,
    pub scenes: Vec<SceneReport>,
}

/// One scene at one number of threads.
#[derive(Serialize)]
pub struct SceneReport {
    pub name: String,
    pub width: u32,
    pub height: u32,
    pub camera_rays: u64,
    #[serde(flatten)]
    pub figures: Figures,
    /// In a sweep, against the same scene on the fewest threads.
    #[serde(flatten)]
    pub scaling: Option<Scaling>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub against: Option<Against>,
}

/// One build's medians, and the figures of each of its processes.
#[derive(Serialize)]
pub struct Figures {
    pub threads: usize,
    /// `total` and `cpu` are those of the whole process.
    pub seconds: Seconds,
    pub peak_memory_bytes: u64,
    pub parallelism: Option<f64>,
    /// Wall times.
    pub runs: Vec<f64>,
    cpu_runs: Vec<f64>,
}

#[derive(Serialize)]
pub struct Against {
    pub verdicts: Vec<Finding>,
    #[serde(flatten)]
    pub comparison: Comparison,
    pub same_pixels: bool,
    #[serde(flatten)]
    pub figures: Figures,
}

impl Report {
    /// Sums up one or more trials, each of one or more runs. Each scene has `counts` of them in a
    /// row, with rising numbers of threads.
    pub fn new(trials: &[Trial], counts: usize, options: &[OsString], threshold: f64) -> Self {
        let mut scenes: Vec<SceneReport> =
            trials.iter().map(|trial| SceneReport::new(trial, threshold)).collect();
        let timing = |scene: &SceneReport| (scene.figures.threads, scene.figures.seconds.total);
        for sweep in scenes.chunks_mut(counts) {
            let fewest = timing(&sweep[0]);
            for scene in sweep.iter_mut().filter(|scene| scene.figures.threads > fewest.0) {
                scene.scaling = Some(Scaling::new(fewest, timing(scene)));
            }
        }
        Self {
            version: env!("CARGO_PKG_VERSION"),
            machine: Machine::new(&trials[counts - 1].ours[0].stats),
            options: options.iter().map(|word| word.to_string_lossy().into()).collect(),
            threshold,
            scenes,
        }
    }

    pub fn is_sweep(&self) -> bool {
        self.scenes.iter().any(|scene| scene.scaling.is_some())
    }

    /// A scene's name, with its threads if they vary.
    pub fn title(&self, scene: &SceneReport) -> String {
        match self.is_sweep() {
            true => format!("{} (threads: {})", scene.name, scene.figures.threads),
            false => scene.name.clone(),
        }
    }

    /// Fails unless this build passed on every scene, or was compared with none.
    pub fn outcome(&self) -> Result {
        let with = |finding| {
            let has = move |against: &Against| against.verdicts.contains(&finding);
            self.scenes.iter().filter(move |scene| scene.against.as_ref().is_some_and(has))
        };
        let names = |finding| with(finding).map(|scene| self.title(scene)).collect::<Vec<_>>();
        let [threshold, margin] = [self.threshold, comparison::margin(self.threshold)]
            .map(|share| (100.0 * share) as f32);
        let objections: Vec<String> = [
            (Finding::Slower, format!("more than {threshold}% slower")),
            (Finding::LessParallel, format!("less parallel, and so more than {margin}% slower")),
            (Finding::MoreMemory, format!("more than {margin}% more memory")),
        ]
        .into_iter()
        .filter(|(finding, _)| with(*finding).next().is_some())
        .map(|(finding, what)| format!("{what} on {}", names(finding).join(", ")))
        .collect();
        if !objections.is_empty() {
            return Err(Failure::Failed(objections.join("; ")));
        }
        let Some(unclear) = with(Finding::Unclear).next() else { return Ok(()) };
        let cause = if unclear.figures.runs.len() < FEWEST_PAIRS {
            format!("time ran out before the {FEWEST_PAIRS} pairs that a verdict needs")
        } else {
            "the timings are too noisy, or too near the threshold, to tell".into()
        };
        let names = names(Finding::Unclear).join(", ");
        Err(Failure::Unclear(format!("no verdict on {names}: {cause}; try a larger --budget")))
    }
}

impl SceneReport {
    fn new(trial: &Trial, threshold: f64) -> Self {
        let stats = &trial.ours[0].stats;
        let against = trial.same_pixels.map(|same_pixels| {
            let comparison = Comparison::new(&trial.pairs(), threshold);
            let figures = Figures::new(&trial.theirs);
            Against { verdicts: comparison.findings(), comparison, same_pixels, figures }
        });
        Self {
            name: trial.case.name.clone(),
            width: stats.width,
            height: stats.height,
            camera_rays: stats.camera_rays,
            figures: Figures::new(&trial.ours),
            scaling: None,
            against,
        }
    }
}

impl Figures {
    fn new(runs: &[Run]) -> Self {
        let typical = |part: fn(&Run) -> f64| median(runs.iter().map(part));
        let parallelism: Option<Vec<f64>> = runs.iter().map(|run| run.usage.parallelism).collect();
        Self {
            threads: runs[0].usage.threads,
            seconds: Seconds {
                load: typical(|run| run.stats.seconds.load),
                build: typical(|run| run.stats.seconds.build),
                render: typical(|run| run.stats.seconds.render),
                total: typical(|run| run.usage.wall),
                cpu: typical(|run| run.usage.cpu),
            },
            peak_memory_bytes: typical(|run| run.usage.memory) as u64,
            parallelism: parallelism.map(median),
            runs: runs.iter().map(|run| run.usage.wall).collect(),
            cpu_runs: runs.iter().map(|run| run.usage.cpu).collect(),
        }
    }
}
