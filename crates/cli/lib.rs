//! The `raytile` command: arguments and terminal output around the `raytile` library.
//!
//! Each subcommand has a file in `commands`. What they share lies beside it: the options that
//! shape a render, the reading of an input, progress, and the ways to fail.
//!
//! It is a library so that the Python package can hold the command too, and take its options as
//! keywords. The hidden modules are public for that package alone.

mod commands;
#[doc(hidden)]
pub mod costs;
#[doc(hidden)]
pub mod failure;
mod figure_options;
mod film_options;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod heap;
mod interrupt;
mod launcher;
mod load;
mod messages;
mod model_options;
#[doc(hidden)]
pub mod options;
#[doc(hidden)]
pub mod output_options;
mod page;
mod progress;
mod table;
#[doc(hidden)]
pub mod terminal;
mod values;

use std::ffi::OsString;

use clap::Parser;

pub use crate::launcher::Launcher;
use crate::{commands::Cli, failure::Failure};

/// Runs the command, and returns its exit status. The first of the `arguments` is its own name.
/// `itself` starts it again, if the running executable is not raytile.
///
/// It takes over the process: it handles signals, tunes the allocator, and may exit. So call it
/// once, before any thread is started.
pub fn main(arguments: impl IntoIterator<Item = OsString>, itself: Option<Launcher>) -> u8 {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    heap::tune();
    let cli = Cli::parse_from(arguments);
    match interrupt::listen().and_then(|()| cli.run(itself)) {
        Ok(()) => 0,
        Err(failure) => {
            let failure = if interrupt::has_come() { Failure::Interrupted } else { failure };
            terminal::tell(&failure);
            failure.status()
        }
    }
}
