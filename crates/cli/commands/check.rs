//! `raytile check`.

use std::{mem, path::PathBuf};

use indicatif::{HumanBytes, HumanCount};
use raytile::{CompiledScene, Scene, Summary, math::Aabb};

use crate::{
    failure::Result,
    load::Input,
    options::{MachineOptions, SceneOptions},
    terminal::{self, time},
};

const EXAMPLES: &str = "\
Examples:
  raytile check scene.toml                   Find mistakes before a long render
  raytile check part.stl                     See a model's size, and whether it is closed";

/// Load, validate and summarise, without rendering
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A scene (.toml, .json) or a model file
    input: PathBuf,

    #[command(flatten)]
    scene: SceneOptions,

    #[command(flatten)]
    machine: MachineOptions,
}

pub fn run(args: Args) -> Result {
    let mut input = Input::open(&args.machine.renderer()?, &args.input, &args.scene, false)?;
    let compiled = input.compile(None)?;

    let mut rows = settings(&input.document.scene, &compiled);
    rows.extend(contents(&input.document.scene, &compiled));
    let seconds = compiled.seconds();
    let load = time(input.reading_time.as_secs_f64() + seconds.load);
    rows.push(("time", format!("{load} to load, {} to build", time(seconds.build))));

    // The process is about to end, which frees a large scene faster.
    mem::forget((input, compiled));
    terminal::print(
        rows.iter().map(|(label, value)| format!("{label:12} {value}\n")).collect::<String>(),
    )
}

type Rows = Vec<(&'static str, String)>;

fn settings(scene: &Scene, compiled: &CompiledScene) -> Rows {
    let ([width, height], [opens, closes]) = (scene.image.size, scene.shutter.interval);
    let spp = scene.sampling.spp.map(|spp| format!(", spp {spp}")).unwrap_or_default();
    let lights = compiled.lights().len();
    let has_rig = scene.lights.is_none() && lights > 0;
    vec![
        ("image", format!("{width} x {height}")),
        ("camera", scene.camera.kind.clone()),
        ("shutter", format!("{opens} to {closes}")),
        ("sampling", format!("{}{spp}", raytile::strategy_name(scene))),
        ("lighting", raytile::lighting_name(scene).into()),
        ("lights", if has_rig { "the default rig".into() } else { lights.to_string() }),
    ]
}

fn contents(scene: &Scene, compiled: &CompiledScene) -> Rows {
    let Summary { primitives, triangles, particles, bonds, open_meshes, bytes } =
        compiled.summary();
    let mut rows = vec![("objects", count(scene.objects.len() as u64))];
    let counts = [
        ("primitives", primitives),
        ("triangles", triangles),
        ("particles", particles),
        ("bonds", bonds),
    ];
    rows.extend(counts.into_iter().filter(|row| row.1 > 0).map(|(label, n)| (label, count(n))));
    if open_meshes > 0 {
        let meaning = "sheets with no inside; a boolean or glass closes seams, but not holes";
        rows.push(("open meshes", format!("{} ({meaning})", count(open_meshes))));
    }
    rows.push(("bounds", bounds(compiled.bounds())));
    rows.push(("memory", HumanBytes(bytes).to_string()));
    rows
}

fn count(count: u64) -> String {
    HumanCount(count).to_string()
}

/// The corners, to a ten-thousandth of the box's size.
fn bounds(bounds: Aabb) -> String {
    if !bounds.is_finite() {
        return "no finite object".into();
    }
    let decimals = (4.0 - bounds.size().max().log10().floor()).clamp(0.0, 17.0) as usize;
    let round = |value: f64| format!("{value:.decimals$}").parse().unwrap_or(value) + 0.0;
    let [min, max] = [bounds.min, bounds.max].map(|corner| <[f64; 3]>::from(corner).map(round));
    format!("{min:?} to {max:?}")
}
