//! `raytile view`.

use std::path::PathBuf;

use raytile_viewer::Viewer;

use super::example::SCENES;
use crate::{
    failure::{Failure, Result},
    load::Input,
    options::{MachineOptions, SceneOptions},
    terminal,
};

const EXAMPLES: &str = "\
Examples:
  raytile view scene.toml                Print an address to open in a browser
  raytile view part.stl                  Look around a model
  raytile view scene.toml --port 8700    Serve the far end of `ssh -L 8700:127.0.0.1:8700 HOST`";

/// Watch a scene render in the browser, and edit it
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A scene (.toml, .json) or a model file
    input: PathBuf,

    /// The port of 127.0.0.1 to listen on [default: any that is free]
    #[arg(long, value_name = "N")]
    port: Option<u16>,

    #[command(flatten)]
    scene: SceneOptions,

    #[command(flatten)]
    machine: MachineOptions,
}

pub fn run(Args { input: path, port, scene: options, machine }: Args) -> Result {
    let (renderer, port) = (machine.renderer()?, port.unwrap_or(0));
    let mut input = Input::open(&renderer, &path, &options, false)?;
    // Compiled here, a wrong file is told in the terminal, and a large one shows its progress.
    input.compile(None)?;
    let server = Viewer::new(renderer, &path, input.document)
        .compiler(input.compiler)
        .overrides(options.overrides.clone())
        .on_reload(move |scene| options.apply(scene))
        .examples(SCENES)
        .listen(port)
        .map_err(|error| Failure::Failed(format!("cannot listen on 127.0.0.1:{port}: {error}")))?;
    terminal::tell(format_args!("Open this address to see {}. Ctrl-C quits.", path.display()));
    terminal::print(format!("{}\n", server.url()))?;
    server.run()
}
