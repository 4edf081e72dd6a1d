//! The results of `bench`, for people.

use std::{iter, thread};

use raytile::Seconds;

use super::{
    comparison::Finding,
    report::{Against, Report, SceneReport},
    scaling::Scaling,
    statistics::{Ratio, median},
};
use crate::{
    table::table,
    terminal::{megabytes, metric, time},
};

/// If wall times are typically this many spans, the renders were short of processors.
const CROWDED: f64 = 1.3;

/// The tables, with the machine under them.
pub fn text(report: &Report, markdown: bool) -> String {
    let mut tables = Vec::new();
    if report.scenes[0].against.is_some() {
        tables.push(comparisons(report));
    }
    if report.is_sweep() {
        tables.push(sweep(report));
    }
    if tables.is_empty() {
        tables.push(timings(report));
    }
    let mut text: String = tables.iter().map(|rows| table(rows, markdown) + "\n").collect();
    text += &format!("Medians on {}.\n", report.machine);
    let processors = thread::available_parallelism().map_or(1, usize::from);
    if report.machine.threads > processors {
        text += &format!("Threads beyond this machine's {processors} can gain nothing.\n");
    }
    let fitting = report.scenes.iter().filter(|scene| scene.figures.threads <= processors);
    let spans: Vec<f64> = fitting.map(wall_in_spans).collect();
    if !spans.is_empty() && median(spans) > CROWDED {
        text += "The renders had to wait, as on a busy machine. Wall time, and what rests on it, may \
                 mislead.\n";
    }
    text
}

fn wall_in_spans(scene: &SceneReport) -> f64 {
    let Seconds { total, cpu, .. } = scene.figures.seconds;
    total * scene.figures.parallelism.unwrap_or(1.0) / cpu
}

fn rows<const N: usize>(
    headings: [&str; N],
    body: impl Iterator<Item = [String; N]>,
) -> Vec<Vec<String>> {
    iter::once(headings.map(String::from)).chain(body).map(Vec::from).collect()
}

fn parallelism(scene: &SceneReport) -> String {
    scene.figures.parallelism.map_or("-".into(), |threads| format!("{threads:.2}"))
}

fn timings(report: &Report) -> Vec<Vec<String>> {
    let row = |scene: &SceneReport| {
        let Seconds { load, build, render, total, cpu } = scene.figures.seconds;
        [
            scene.name.clone(),
            format!("{}x{}", scene.width, scene.height),
            scene.figures.runs.len().to_string(),
            time(load),
            time(build),
            time(render),
            time(total),
            time(cpu),
            parallelism(scene),
            megabytes(scene.figures.peak_memory_bytes as f64),
            metric(scene.camera_rays as f64 / render),
        ]
    };
    #[rustfmt::skip]
    let headings = [
        "scene", "size", "runs", "load", "build", "render", "wall", "processor", "parallelism",
        "memory", "samples/s",
    ];
    rows(headings, report.scenes.iter().map(row))
}

fn sweep(report: &Report) -> Vec<Vec<String>> {
    let row = |scene: &SceneReport| {
        let gain = |text: fn(Scaling) -> String| scene.scaling.map_or("-".into(), text);
        [
            scene.name.clone(),
            scene.figures.threads.to_string(),
            time(scene.figures.seconds.total),
            gain(|gain| format!("{:.2}", gain.speed_up)),
            gain(|gain| format!("{:.0}%", 100.0 * gain.efficiency)),
            gain(|gain| format!("{:.1}%", 100.0 * gain.serial_share)),
            time(scene.figures.seconds.cpu),
            parallelism(scene),
            megabytes(scene.figures.peak_memory_bytes as f64),
        ]
    };
    #[rustfmt::skip]
    let headings = [
        "scene", "threads", "wall", "speed-up", "efficiency", "serial share", "processor",
        "parallelism", "memory",
    ];
    rows(headings, report.scenes.iter().map(row))
}

fn comparisons(report: &Report) -> Vec<Vec<String>> {
    let row = |scene: &SceneReport| {
        let Against { verdicts, comparison, same_pixels, .. } = scene.against.as_ref()?;
        let (ours, cpu) = (&scene.figures, comparison.cpu);
        let times = |ratio: Ratio| format!("×{:.2}", ratio.estimate);
        Some([
            report.title(scene),
            ours.runs.len().to_string(),
            format!("{} ×{:.3}", time(ours.seconds.cpu), cpu.estimate),
            cpu.interval.map_or("none".into(), |[low, high]| format!("{low:.3} to {high:.3}")),
            format!("{} {}", time(ours.seconds.total), times(comparison.wall)),
            times(comparison.span),
            format!("{} {}", megabytes(ours.peak_memory_bytes as f64), times(comparison.memory)),
            if *same_pixels { "same" } else { "changed" }.into(),
            verdicts.iter().copied().map(verdict).collect::<Vec<_>>().join(", "),
        ])
    };
    #[rustfmt::skip]
    let headings = [
        "scene", "pairs", "processor", "95% interval", "wall", "span", "memory", "pixels", "verdict",
    ];
    rows(headings, report.scenes.iter().filter_map(row))
}

fn verdict(finding: Finding) -> &'static str {
    match finding {
        Finding::Faster => "faster",
        Finding::NoSlower => "no slower",
        Finding::Unclear => "UNCLEAR",
        Finding::Slower => "SLOWER",
        Finding::LessParallel => "LESS PARALLEL",
        Finding::MoreMemory => "MORE MEMORY",
    }
}
