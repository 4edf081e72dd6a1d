//! `raytile render`.

use std::{
    mem,
    ops::RangeInclusive,
    panic,
    path::PathBuf,
    thread::{self, ScopedJoinHandle},
    time::Instant,
};

use raytile::{CompiledScene, Output, Renderer, Shard, Stats, output};

use crate::{
    failure::Result,
    interrupt,
    load::Input,
    names::OutputNames,
    options::RenderOptions,
    progress,
    terminal::{self, JsonSink, metric, time},
    values, writing,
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

    /// Say nothing but warnings and errors
    #[arg(short, long)]
    quiet: bool,

    #[command(flatten)]
    options: RenderOptions,
}

pub fn run(args: Args) -> Result {
    let start = Instant::now();
    let names =
        OutputNames::new(&args.input, args.output.as_deref(), args.frames.as_ref(), args.shard)?;
    let frames = args.frames.clone().unwrap_or(0..=0);
    let json = args.stats.as_deref().map(JsonSink::open).transpose()?;

    let renderer = args.options.machine.renderer()?;
    let mut input = Input::open(&renderer, &args.input, &args.options.scene, args.quiet)?;
    let mut stats = Stats::default();
    stats.seconds.load = input.reading_time.as_secs_f64();

    thread::scope(|scope| {
        // Each frame's file is completed while the next frame renders.
        let mut completing = None;
        for frame in frames {
            let (scene, path) = (input.compile(frame)?, names.of(frame));
            if let Some(json) = &json {
                json.spare(scene.files().iter().chain([&args.input, &path]))?;
            }
            let (frame_stats, unfinished) = render(&args, &renderer, &scene, path)?;
            stats += frame_stats;
            let next = unfinished.map(|file| scope.spawn(|| file.complete(args.quiet)));
            mem::replace(&mut completing, next).map(join).transpose()?;
        }
        completing.map(join).transpose()
    })?;

    stats.seconds.total = start.elapsed().as_secs_f64();
    // The process is about to end, which frees a large scene faster.
    mem::forget((renderer, input));
    json.map_or(Ok(()), |json| json.write(&stats))
}

/// Renders one frame, unless an earlier run of an animation has.
fn render(
    args: &Args,
    renderer: &Renderer,
    scene: &CompiledScene,
    path: PathBuf,
) -> Result<(Stats, Option<RenderedFile>)> {
    let mut settings = renderer.output_settings(scene, args.options.crop)?;
    settings.shard = args.shard;
    writing::protect_inputs(&path, scene.files().iter().chain([&args.input]))?;
    let job = renderer.job(scene).cancel_with(interrupt::defer());
    if args.frames.is_some() && output::is_finished(&path, &settings) {
        if !args.quiet {
            terminal::tell(format_args!("{}: already rendered", path.display()));
        }
        return Ok((job.skip(settings.region)?, None));
    }
    let (output, stats) = writing::fill(&path, &settings, args.quiet, |output| {
        progress::with_bar(job, path.display().to_string(), args.quiet).run(output)
    })?;
    Ok((stats.clone(), Some(RenderedFile { output, path, stats })))
}

/// A file that has all its pixels, but not yet its ending or its name.
struct RenderedFile {
    output: Output,
    path: PathBuf,
    stats: Stats,
}

impl RenderedFile {
    fn complete(self, quiet: bool) -> Result {
        self.output.finish()?;
        if !quiet {
            let Stats { width, height, camera_rays, seconds, .. } = self.stats;
            let (samples, time) = (metric(camera_rays as f64), time(seconds.render));
            let path = self.path.display();
            terminal::tell(format_args!("{path}: {width} x {height}, {samples} samples in {time}"));
        }
        Ok(())
    }
}

fn join(thread: ScopedJoinHandle<'_, Result>) -> Result {
    thread.join().unwrap_or_else(|payload| panic::resume_unwind(payload))
}
