//! `raytile render`.

use std::{mem, ops::RangeInclusive, path::PathBuf, time::Instant};

use raytile::{Export, Shard};

use crate::{
    costs::{CostOptions, Costs},
    failure::Result,
    load::Input,
    messages::Messages,
    options::RenderOptions,
    terminal::{self, JsonSink},
    values,
};

const EXAMPLES: &str = "\
Examples:
  raytile render scene.toml                              Write scene.png
  raytile render scene.toml -o big.png --size 3840x2160  Choose the file and its size
  raytile render scene.toml --aa none --size 320x240     Take a quick look
  raytile render scene.toml --crop 100,50,64,64          Render one detail
  raytile render scene.toml --frames 0..99 -o f####.png  Render an animation
  raytile render part.stl --view top --orthographic      Draw a plan of a model
  raytile render melt.dump.gz --frame 40 --color-by vx   Show one frame of a simulation";

/// For a heat map that is too small to hold its scale, or is cropped.
const HEAT_SCALE: &str =
    "Samples a pixel: black 1, blue 4, purple 16, red 64, yellow 256, white 1024 or more";

/// Render a scene or a bare model file
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A scene (.toml, .json) or a model file
    input: PathBuf,

    /// The image to write; its extension picks the format [default: INPUT's stem, with .png]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Render these frames, both ends included; #### in the output's name stands for the number
    #[arg(long, value_name = "A..B", value_parser = values::frames, conflicts_with = "frame")]
    frames: Option<RangeInclusive<u32>>,

    /// Render one of N equal shares into a part file, for `raytile merge` [default name: INPUT's
    /// stem, with .I-of-N.part]
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,

    /// Write counts and times as JSON (- is standard output)
    #[arg(long, value_name = "FILE")]
    stats: Option<PathBuf>,

    #[command(flatten)]
    costs: CostOptions,

    /// Say nothing but warnings and errors
    #[arg(short, long)]
    quiet: bool,

    #[command(flatten)]
    options: RenderOptions,
}

pub fn run(Args { input, output, frames, shard, stats, costs, quiet, options }: Args) -> Result {
    let start = Instant::now();
    let export = Export { input, output, frames, crop: options.crop, shard };
    // Wrong usage is told before a large input is read.
    export.path(0)?;
    let json = stats.as_deref().map(JsonSink::open).transpose()?;

    let renderer = options.machine.renderer()?;
    let mut input =
        Input::open_for(&renderer, &export.input, &options.scene, export.frames.is_some(), quiet)?;
    let costs = Costs::new(costs, Messages { quiet });
    let compile = |frame: Option<u32>| -> Result<_> {
        let scene = input.compile(frame)?;
        let path = export.path(frame.unwrap_or(0))?;
        let files = || scene.files().iter().chain([&export.input, &path]);
        if let Some(json) = &json {
            json.spare(files().chain(costs.map()))?;
        }
        costs.spare(files())?;
        Ok(scene)
    };
    let mut stats = export.run(&renderer, compile, &costs)?;
    if input.document.scene.sampling.heat_map && !quiet {
        terminal::tell(HEAT_SCALE);
    }
    match costs.finish(&renderer, &input.document.scene)? {
        Some(tables) if json.as_ref().is_some_and(JsonSink::is_standard_output) => {
            terminal::tell(tables.trim_end())
        }
        tables => terminal::print(tables.unwrap_or_default())?,
    }

    stats.seconds.load += input.reading_time.as_secs_f64();
    stats.seconds.total = start.elapsed().as_secs_f64();
    if json.is_some() {
        renderer.add_usage(&mut stats);
    }
    // The process is about to end, which frees a large scene faster.
    mem::forget((renderer, input));
    json.map_or(Ok(()), |json| json.write(&stats))
}
