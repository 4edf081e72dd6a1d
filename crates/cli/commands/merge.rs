//! `raytile merge`.

use std::{num::NonZeroUsize, path::PathBuf, time::Instant};

use raytile::{Rect, Renderer, output::Parts};

use crate::{
    failure::Result,
    interrupt,
    messages::Messages,
    progress,
    terminal::{self, time},
    values,
};

const EXAMPLES: &str = "\
Examples:
  raytile render scene.toml --shard 1/2 -o 1.part    On one machine
  raytile render scene.toml --shard 2/2 -o 2.part    On another
  raytile merge 1.part 2.part -o scene.png";

/// Join the parts that `render --shard` wrote
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Every part of one render, in any order
    #[arg(required = true, value_name = "PART")]
    parts: Vec<PathBuf>,

    /// The image to write; its extension picks the format
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,

    /// Remove noise, even if the shards were rendered without --denoise
    #[arg(long)]
    denoise: bool,

    /// The number of threads [default: every processor]
    #[arg(long, value_name = "N", value_parser = values::threads())]
    threads: Option<NonZeroUsize>,

    /// Say nothing but warnings and errors
    #[arg(short, long)]
    quiet: bool,
}

pub fn run(Args { parts, output, denoise, threads, quiet }: Args) -> Result {
    let (start, name) = (Instant::now(), output.display());
    let parts = Parts::open(&parts)?;
    let parts = if denoise { parts.denoised() } else { parts };
    let renderer = Renderer::builder().threads(threads).build()?;
    let bar = progress::plain_bar(name.to_string(), quiet);
    renderer.merge_to_file(&parts, &output, interrupt::defer(), bar, &Messages { quiet })?;
    if !quiet {
        let Rect { width, height, .. } = parts.settings().region;
        let time = time(start.elapsed().as_secs_f64());
        terminal::tell(format_args!("{name}: {width} x {height}, merged in {time}"));
    }
    Ok(())
}
