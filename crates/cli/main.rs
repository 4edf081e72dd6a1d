//! The `raytile` command: arguments and terminal output around the `raytile` library.
//!
//! Each subcommand has a file in `commands`. What they share lies beside it: the options that
//! shape a render, the reading of an input, progress, and the ways to fail.

mod commands;
mod failure;
mod interrupt;
mod load;
mod messages;
mod model_options;
mod options;
mod page;
mod progress;
mod table;
mod terminal;
mod values;

use std::process::ExitCode;

use clap::Parser;

use crate::commands::Cli;

fn main() -> ExitCode {
    let cli = Cli::parse();
    match interrupt::listen().and_then(|()| cli.run()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => {
            terminal::tell(&failure);
            failure.status()
        }
    }
}
