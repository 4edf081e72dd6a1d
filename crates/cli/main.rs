//! The `raytile` executable.

use std::{env, process::ExitCode};

fn main() -> ExitCode {
    raytile_cli::main(env::args_os(), None).into()
}
