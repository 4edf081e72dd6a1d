//! The `raytile` command: arguments and terminal output around the `raytile` library.
//!
//! Each subcommand has a file in `commands`. What they share lies beside it: the options that
//! shape a render, the reading of an input, progress, and the ways to fail.

mod commands;
mod costs;
mod failure;
mod figure_options;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod heap;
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

use crate::{commands::Cli, failure::Failure};

fn main() -> ExitCode {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    heap::tune();
    let cli = Cli::parse();
    match interrupt::listen().and_then(|()| cli.run()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => {
            let failure = if interrupt::has_come() { Failure::Interrupted } else { failure };
            terminal::tell(&failure);
            failure.status()
        }
    }
}
