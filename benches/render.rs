//! Criterion benches of the library. Throughput is in samples, culled ones included; for a build,
//! it is in primitives.

#[path = "../crates/cli/commands/bench/workloads.rs"]
mod workloads;

use std::{
    f64::consts::TAU,
    fs, io,
    num::NonZeroUsize,
    path::{Path, PathBuf},
    time::Duration,
};

use criterion::{BenchmarkGroup, Criterion, SamplingMode, Throughput, measurement::WallTime};
use raytile::{Document, Image, Renderer, SimdLevel, math::Vector};
use serde_json::{Value, json};
use tempfile::TempDir;
use workloads::Random;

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

fn path(criterion: &mut Criterion) {
    let (mut group, renderer) = (group(criterion, "path"), renderer());
    for name in ["room", "product", "caustics"] {
        let mut document = example(&renderer, name);
        document.scene.resize([256, 192]);
        document.scene.sampling.aa = Some("sobol".into());
        trace(&mut group, name, &renderer, &document);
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

/// Writes the `mesh` workload with a knot of about `triangles` triangles, as `edit` changes it.
fn restaged(folder: &Path, triangles: usize, edit: impl FnOnce(&mut Value)) -> io::Result<PathBuf> {
    let path = workloads::mesh(folder, triangles)?;
    let mut scene: Value = serde_json::from_slice(&fs::read(&path)?)?;
    scene["image"]["size"] = json!([80, 60]);
    edit(&mut scene);
    fs::write(&path, scene.to_string())?;
    Ok(path)
}

/// Slanted rods of about `triangles` long, thin triangles in all, as CAD programs export them.
fn slivers(folder: &Path, triangles: usize) -> io::Result<PathBuf> {
    const SIDES: usize = 48;
    let (mut random, mut lines) = (Random::new(0), Vec::new());
    for rod in 0..triangles / (2 * SIDES) {
        let [x, y, z] = [4.0, 1.5, 2.5].map(|reach: f64| random.between(-reach, reach));
        let along = Vector::new(random.normal(), random.normal(), random.normal()).normalize();
        let across = along.cross(&Vector::y()).normalize();
        for end in [-1.2_f64, 1.2] {
            let center: Vector = Vector::new(x, y, z) + along * end;
            for side in 0..SIDES {
                let (sin, cos) = (TAU * side as f64 / SIDES as f64).sin_cos();
                let point: Vector = center + (across * cos + along.cross(&across) * sin) * 0.06;
                lines.push(format!("v {} {} {}\n", point.x, point.y, point.z));
            }
        }
        for side in 0..SIDES {
            let [a, b] = [side, (side + 1) % SIDES].map(|corner| 1 + 2 * SIDES * rod + corner);
            let [c, d] = [b + SIDES, a + SIDES];
            lines.push(format!("f {a} {b} {c}\nf {a} {c} {d}\n"));
        }
    }
    fs::write(folder.join("slivers.obj"), lines.concat())?;
    restaged(folder, 0, |scene| {
        scene["lighting"]["occlusion_distance"] = json!(1.0);
        scene["objects"] = json!([{ "type": "mesh", "file": "slivers.obj", "smooth": false }]);
    })
}

/// A field of `count` small copies of one knot, each with its own place, turn and size.
fn instances(folder: &Path, count: usize) -> io::Result<PathBuf> {
    let mut random = Random::new(0);
    let copies = (0..count).map(|_| {
        let place = [7.0, 0.15, 5.5].map(|reach: f64| random.between(-reach, reach));
        json!({
            "type": "instance",
            "shape": "knot",
            "scale": random.between(0.015, 0.04),
            "rotate": [0, random.between(0.0, 360.0), 0],
            "translate": place,
        })
    });
    restaged(folder, 20_000, |scene| {
        let knot = scene["objects"][0].take();
        scene["lighting"]["occlusion_distance"] = json!(0.5);
        scene["shapes"] = json!({ "knot": knot });
        scene["objects"] = Value::Array(copies.collect());
    })
}

/// Large generated scenes, with building and tracing apart, and the reading of files in neither.
fn generated(criterion: &mut Criterion) {
    type Generate = fn(&Path, usize) -> io::Result<PathBuf>;
    let scenes: [(&str, Generate, usize); 5] = [
        ("drilled", workloads::drilled, 1000),
        ("particles", workloads::particles, 200_000),
        ("mesh", workloads::mesh, 200_000),
        ("slivers", slivers, 38_400),
        ("instances", instances, 10_000),
    ];
    let renderer = renderer();
    for (name, generate, count) in scenes {
        let (mut group, folder) = (group(criterion, name), TempDir::new().unwrap());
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
    for benches in [strategies, path, threads, levels, generated] {
        benches(&mut criterion);
    }
    criterion.final_summary();
}
