//! Criterion benches of the library. Throughput is in samples, culled ones included; for a build,
//! it is in primitives.

#[path = "../crates/cli/commands/bench/workloads.rs"]
mod workloads;

use std::{
    io,
    num::NonZeroUsize,
    path::{Path, PathBuf},
    time::Duration,
};

use criterion::{BenchmarkGroup, Criterion, SamplingMode, Throughput, measurement::WallTime};
use raytile::{Document, Image, Renderer, SimdLevel};
use tempfile::TempDir;

type Group<'a> = BenchmarkGroup<'a, WallTime>;

fn group<'a>(criterion: &'a mut Criterion, name: &str) -> Group<'a> {
    let mut group = criterion.benchmark_group(name);
    group.sampling_mode(SamplingMode::Flat);
    group
}

fn renderer() -> Renderer {
    Renderer::builder().build().unwrap()
}

/// A scene of `scenes/` at 512 × 384 and 16 samples.
fn example(renderer: &Renderer, name: &str) -> Document {
    let mut document =
        renderer.open(format!("{}/scenes/{name}.toml", env!("CARGO_MANIFEST_DIR"))).unwrap();
    document.scene.resize([512, 384]);
    document.scene.sampling.spp = Some(16);
    document
}

/// Times the tracing of a compiled scene into memory.
fn trace(group: &mut Group<'_>, name: &str, renderer: &Renderer, document: &Document) {
    let scene = renderer.compile(document).unwrap();
    let image = Image::new(scene.rect());
    let render = || renderer.job(&scene).run(&image).unwrap();
    group.throughput(Throughput::Elements(render().camera_rays));
    group.bench_function(name, |bencher| bencher.iter(render));
}

fn strategies(criterion: &mut Criterion) {
    let renderer = renderer();
    for name in ["motion-blur", "still-life"] {
        let (mut group, mut document) = (group(criterion, name), example(&renderer, name));
        for strategy in renderer.registry().strategy_names() {
            document.scene.sampling.aa = Some(strategy.into());
            // For `auto` the count is a cap, and its default is the one that users get.
            document.scene.sampling.spp = (strategy != "auto").then_some(16);
            trace(&mut group, strategy, &renderer, &document);
        }
    }
}

fn threads(criterion: &mut Criterion) {
    let mut group = group(criterion, "threads");
    for (name, threads) in [("one", Some(NonZeroUsize::MIN)), ("all", None)] {
        let renderer = Renderer::builder().threads(threads).build().unwrap();
        trace(&mut group, name, &renderer, &example(&renderer, "motion-blur"));
    }
}

fn levels(criterion: &mut Criterion) {
    let mut group = group(criterion, "simd");
    for level in SimdLevel::available() {
        let renderer = Renderer::builder().level(level).build().unwrap();
        trace(&mut group, level.name(), &renderer, &example(&renderer, "motion-blur"));
    }
}

/// Large generated scenes, with building and tracing apart, and the reading of files in neither.
fn generated(criterion: &mut Criterion) {
    type Generate = fn(&Path, usize) -> io::Result<PathBuf>;
    let scenes: [(&str, Generate, usize); 3] = [
        ("drilled", workloads::drilled, 1000),
        ("particles", workloads::particles, 200_000),
        ("mesh", workloads::mesh, 200_000),
    ];
    let (renderer, folder) = (renderer(), TempDir::new().unwrap());
    for (name, generate, count) in scenes {
        let mut group = group(criterion, name);
        let document = renderer.open(generate(folder.path(), count).unwrap()).unwrap();
        let build = |_| renderer.compile(&document).unwrap().seconds().build;
        group.throughput(Throughput::Elements(count as u64)).bench_function("build", |bencher| {
            bencher.iter_custom(|runs| Duration::from_secs_f64((0..runs).map(build).sum()));
        });
        trace(&mut group, "trace", &renderer, &document);
    }
}

fn main() {
    let mut criterion = Criterion::default()
        .sample_size(20)
        .warm_up_time(Duration::from_secs(1))
        .measurement_time(Duration::from_secs(3))
        .configure_from_args();
    for benches in [strategies, threads, levels, generated] {
        benches(&mut criterion);
    }
    criterion.final_summary();
}
