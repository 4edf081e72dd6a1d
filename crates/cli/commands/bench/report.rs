//! The results of `bench`, as JSON and as text.

use std::{env::consts, fs};

use raytile::Seconds;
use serde::Serialize;

use super::{
    runner::{Run, Trial},
    statistics::{FEWEST_PAIRS, Ratio, Verdict, median},
};
use crate::{
    table::table,
    terminal::{metric, time},
};

#[derive(Serialize)]
pub struct Report {
    version: &'static str,
    machine: Machine,
    threshold: f64,
    scenes: Vec<SceneReport>,
}

#[derive(Serialize)]
struct Machine {
    processor: Option<String>,
    os: &'static str,
    architecture: &'static str,
    threads: usize,
    simd: String,
}

#[derive(Serialize)]
struct SceneReport {
    name: String,
    width: u32,
    height: u32,
    camera_rays: u64,
    /// Medians, with the whole process as `total`.
    seconds: Seconds,
    /// The seconds of each process.
    runs: Vec<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    against: Option<Against>,
}

#[derive(Serialize)]
struct Against {
    ratio: Ratio,
    same_pixels: bool,
    runs: Vec<f64>,
}

impl Report {
    /// Sums up one or more trials, each of one or more runs.
    pub fn new(trials: &[Trial], threshold: f64) -> Self {
        let stats = &trials[0].runs[0].stats;
        let machine = Machine {
            processor: processor(),
            os: consts::OS,
            architecture: consts::ARCH,
            threads: stats.threads,
            simd: stats.simd.clone(),
        };
        let scenes = trials.iter().map(|trial| SceneReport::new(trial, threshold)).collect();
        Self { version: env!("CARGO_PKG_VERSION"), machine, threshold, scenes }
    }

    /// The table, with the machine under it.
    pub fn text(&self, markdown: bool) -> String {
        let header = match self.scenes[0].against {
            None => ["scene", "size", "runs", "load", "build", "render", "process", "samples/s"],
            _ => ["scene", "pairs", "this", "other", "ratio", "95% interval", "pixels", "verdict"],
        };
        let mut rows = vec![header.map(String::from).to_vec()];
        rows.extend(self.scenes.iter().map(SceneReport::row));
        let Machine { processor, os, architecture, threads, simd } = &self.machine;
        let processor = processor.as_deref().unwrap_or(architecture);
        format!(
            "{}\nMedians on {processor}, {os}, threads: {threads}, {simd}.\n",
            table(&rows, markdown)
        )
    }

    /// Why the comparison is no pass, if it is none.
    pub fn objection(&self) -> Option<String> {
        let with = |verdict| -> Vec<&SceneReport> {
            let has = |against: &Against| against.ratio.verdict == verdict;
            self.scenes.iter().filter(|scene| scene.against.as_ref().is_some_and(has)).collect()
        };
        let names = |scenes: &[&SceneReport]| {
            scenes.iter().map(|scene| scene.name.as_str()).collect::<Vec<_>>().join(", ")
        };
        let (slower, unclear) = (with(Verdict::Slower), with(Verdict::Unclear));
        if !slower.is_empty() {
            let percent = (100.0 * self.threshold) as f32;
            return Some(format!("more than {percent}% slower on {}", names(&slower)));
        }
        let cause = if unclear.first()?.runs.len() < FEWEST_PAIRS {
            format!("time ran out before the {FEWEST_PAIRS} pairs that a verdict needs")
        } else {
            "the timings are too noisy, or too near the threshold, to tell".into()
        };
        Some(format!("no verdict on {}: {cause}; try a larger --budget", names(&unclear)))
    }
}

impl SceneReport {
    fn new(trial: &Trial, threshold: f64) -> Self {
        let typical = |part: fn(&Run) -> f64| median(trial.runs.iter().map(part));
        let stats = &trial.runs[0].stats;
        Self {
            name: trial.case.name.clone(),
            width: stats.width,
            height: stats.height,
            camera_rays: stats.camera_rays,
            seconds: Seconds {
                load: typical(|run| run.stats.seconds.load),
                build: typical(|run| run.stats.seconds.build),
                render: typical(|run| run.stats.seconds.render),
                total: typical(|run| run.seconds),
            },
            runs: trial.runs.iter().map(|run| run.seconds).collect(),
            against: trial.comparison.as_ref().map(|comparison| Against {
                ratio: comparison.pairs.ratio(threshold),
                same_pixels: comparison.same_pixels,
                runs: comparison.their_seconds.clone(),
            }),
        }
    }

    fn row(&self) -> Vec<String> {
        let (name, runs) = (self.name.clone(), self.runs.len().to_string());
        let Seconds { load, build, render, total } = self.seconds;
        let Some(Against { ratio, same_pixels, runs: their_runs }) = &self.against else {
            let size = format!("{}x{}", self.width, self.height);
            let rate = metric(self.camera_rays as f64 / render);
            return vec![
                name,
                size,
                runs,
                time(load),
                time(build),
                time(render),
                time(total),
                rate,
            ];
        };
        let verdict = match ratio.verdict {
            Verdict::Faster => "faster",
            Verdict::NoSlower => "no slower",
            Verdict::Slower => "SLOWER",
            Verdict::Unclear => "UNCLEAR",
        };
        vec![
            name,
            runs,
            time(total),
            time(median(their_runs.iter().copied())),
            format!("{:.3}", ratio.estimate),
            ratio.interval.map_or("none".into(), |[low, high]| format!("{low:.3} to {high:.3}")),
            if *same_pixels { "same" } else { "changed" }.into(),
            verdict.into(),
        ]
    }
}

/// The processor's name, where the system tells it.
fn processor() -> Option<String> {
    let description = fs::read_to_string("/proc/cpuinfo").ok()?;
    let line = description.lines().find(|line| line.starts_with("model name"))?;
    Some(line.split_once(':')?.1.trim().into())
}
