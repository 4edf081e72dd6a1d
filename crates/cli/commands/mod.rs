//! The subcommands. Each has `Args` and `run`.

mod bench;
mod check;
mod compare;
mod completions;
mod example;
mod merge;
mod render;
mod scene;
mod view;

use clap::CommandFactory;

use crate::{Launcher, failure::Result};

const EXAMPLES: &str = "\
Examples:
  raytile example still-life > scene.toml    Start from a built-in scene
  raytile render scene.toml                  Write scene.png
  raytile render part.stl                    Frame, light and render a model
  raytile view scene.toml                    Watch and edit it in a browser

Exit status: 0 done, 1 failed, 2 wrong usage, 3 no verdict from bench, 130 interrupted.";

/// A parallel ray tracer with exact CSG, motion blur and a choice of antialiasing strategies
#[derive(clap::Parser)]
#[command(name = "raytile", version, after_help = EXAMPLES, args_override_self = true)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Render(render::Args),
    View(view::Args),
    Merge(merge::Args),
    Check(check::Args),
    Scene(scene::Args),
    Example(example::Args),
    Compare(compare::Args),
    Bench(bench::Args),
    Completions(completions::Args),
}

impl Cli {
    pub fn run(self, itself: Option<Launcher>) -> Result {
        match self.command {
            Command::Render(args) => render::run(args),
            Command::View(args) => view::run(args),
            Command::Merge(args) => merge::run(args),
            Command::Check(args) => check::run(args),
            Command::Scene(args) => scene::run(args),
            Command::Example(args) => example::run(args),
            Command::Compare(args) => compare::run(args),
            Command::Bench(args) => bench::run(args, itself),
            Command::Completions(args) => completions::run(args, Self::command()),
        }
    }
}
