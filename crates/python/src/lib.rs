//! `raytile._native`: what the Python package in `../raytile` asks of the library and the command.
//!
//! Python's values are copied while the interpreter is held. The work then runs on a thread that
//! never touches Python, while the caller waits, shows progress and looks for Ctrl-C.

#![cfg(feature = "extension")]

mod arrays;
mod failure;
mod input;
mod kept;
mod options;
mod pixels;
mod process;
mod session;
mod task;
mod values;
mod watch;
mod work;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    use std::{ffi::OsString, panic, path::PathBuf};

    use pyo3::prelude::*;
    use raytile_cli::Launcher;

    #[pymodule_export]
    use crate::{
        failure::{InputError, RenderWarning},
        input::Scene,
        options::keywords,
        pixels::{Floats, save, to_rgba8},
        session::Session,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs the command, which takes over the process. `program` with `prefix` starts it again.
    #[pyfunction]
    fn main(
        py: Python<'_>,
        arguments: Vec<OsString>,
        program: PathBuf,
        prefix: Vec<OsString>,
    ) -> u8 {
        /// As that of any Rust program.
        const PANICKED: u8 = 101;
        let itself = Some(Launcher { program, arguments: prefix });
        py.detach(|| {
            panic::catch_unwind(|| raytile_cli::main(arguments, itself)).unwrap_or(PANICKED)
        })
    }
}
