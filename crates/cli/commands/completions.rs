//! `raytile completions`.

use clap_complete::Shell;

use crate::{failure::Result, terminal};

const EXAMPLES: &str = "\
Examples:
  source <(raytile completions bash)
  raytile completions fish > ~/.config/fish/completions/raytile.fish";

/// Print a script that completes raytile's arguments in a shell
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The shell
    shell: Shell,
}

pub fn run(args: Args, mut command: clap::Command) -> Result {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "raytile", &mut script);
    terminal::print(script)
}
