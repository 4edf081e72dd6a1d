//! `raytile scene`.

use std::path::PathBuf;

use crate::{
    failure::{Failure, Result},
    film_options::FilmOptions,
    load::Input,
    options::{MachineOptions, SceneOptions},
    terminal,
};

const EXAMPLES: &str = "\
Examples:
  raytile scene part.stl --cut x > part.toml    Start a scene from a bare model
  raytile scene scene.json                      See it as TOML, with its defaults";

/// Print, as TOML, the scene that `render` would use with the same options
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A scene (.toml, .json) or a model file
    input: PathBuf,

    #[command(flatten)]
    film: FilmOptions,

    /// Say nothing but warnings and errors
    #[arg(short, long)]
    quiet: bool,

    #[command(flatten)]
    scene: SceneOptions,

    #[command(flatten)]
    machine: MachineOptions,
}

pub fn run(Args { input, film, quiet, scene, machine }: Args) -> Result {
    let renderer = machine.renderer()?;
    let document = Input::open_for(&renderer, &input, &scene, &film, quiet)?.document;
    let checked = document.scene.validate(&renderer.registry().names());
    checked.map_err(|problem| raytile::Error::from(document.explain(&problem)))?;
    let toml = document.anchored().to_toml().map_err(|error| Failure::Failed(error.to_string()))?;
    let advice = film
        .frames()
        .map(|frames| format!("# Render with --frames {}..{}\n", frames.start(), frames.end()));
    terminal::print(advice.unwrap_or_default() + &toml)
}
