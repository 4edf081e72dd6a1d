//! The `raytile` command: arguments and terminal output around the `raytile` library.
//!
//! Each subcommand has a file in `commands`. What they share lies beside it: the options that
//! shape a render, the reading of an input, progress, and the ways to fail.

mod commands;
mod failure;
mod interrupt;
mod load;
mod model_options;
mod names;
mod options;
mod progress;
mod table;
mod terminal;
mod values;
mod writing;

use std::process::ExitCode;

use clap::Parser;

use crate::commands::Command;

const EXAMPLES: &str = "\
Examples:
  raytile example still-life > scene.toml    Start from a built-in scene
  raytile render scene.toml                  Write scene.png
  raytile render part.stl                    Frame, light and render a model
  raytile view scene.toml                    Watch and edit it in a browser

Exit status: 0 done, 1 failed, 2 wrong usage, 130 interrupted.";

/// A parallel ray tracer with exact CSG, motion blur and a choice of antialiasing strategies
#[derive(Parser)]
#[command(name = "raytile", version, after_help = EXAMPLES, args_override_self = true)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

fn main() -> ExitCode {
    let command = Cli::parse().command;
    match interrupt::listen().and_then(|()| command.run()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => failure.report(),
    }
}
