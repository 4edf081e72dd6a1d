//! `raytile render`.

use std::{mem, path::PathBuf, time::Instant};

use raytile::{Export, Renderer, Stats};
use serde::Serialize;

use crate::{
    costs::Costs,
    failure::{Failure, Result},
    interrupt,
    load::Input,
    messages::Messages,
    options::RenderOptions,
    output_options::OutputOptions,
    terminal::{self, JsonSink},
};

const EXAMPLES: &str = "\
Examples:
  raytile render scene.toml                              Write scene.png
  raytile render scene.toml -o big.png --size 3840x2160  Choose the file and its size
  raytile render scene.toml --aa none --size 320x240     Take a quick look
  raytile render scene.toml --crop 100,50,64,64          Render one detail
  raytile render scene.toml --frames 0..99 -o f####.png  Render an animation
  raytile render part.stl --view top --orthographic      Draw a plan of a model
  raytile render part.scad --turntable 60 -o part.gif    Make a movie of a model
  raytile render *.stl -o pictures/ --set image.background=1
  raytile render melt.dump.gz --frame 40 --color-by vx   Show one frame of a simulation";

/// For a heat map that is too small to hold its scale, or is cropped.
const HEAT_SCALE: &str =
    "Samples a pixel: black 1, blue 4, purple 16, red 64, yellow 256, white 1024 or more";

/// Render a scene or a bare model file
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Scenes (.toml, .json) or model files
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,

    #[command(flatten)]
    output: OutputOptions,

    #[command(flatten)]
    options: RenderOptions,
}

/// What `--stats` lists for each of several inputs.
#[derive(Serialize)]
struct Entry {
    input: String,
    #[serde(flatten)]
    stats: Option<Stats>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

pub fn run(args: Args) -> Result {
    let start = Instant::now();
    // Wrong usage is told before a large input is read.
    args.options.scene.model.figure.check_length(&args.inputs)?;
    let exports = args.output.export(args.options.crop).of_each(&args.inputs)?;
    exports[0].path(0)?;
    if exports.len() > 1 && args.output.costs.cost_map.is_some() {
        return Err(Failure::Usage("--cost-map is one picture, so it takes one input".into()));
    }
    let json = args.output.prepare()?;
    json.iter().try_for_each(|json| json.spare(&args.inputs))?;

    let renderer = args.options.machine.renderer()?;
    let [export] = &exports[..] else { return render_each(&args, &exports, &renderer, json) };
    let (mut stats, input) = render(&args, export, &renderer, json.as_ref(), start)?;
    if json.is_some() {
        renderer.add_usage(&mut stats);
    }
    // The process is about to end, which frees a large scene faster.
    mem::forget((renderer, input));
    json.map_or(Ok(()), |json| json.write(&stats))
}

/// Goes on past a bad input.
fn render_each(
    args: &Args,
    exports: &[Export],
    renderer: &Renderer,
    json: Option<JsonSink>,
) -> Result {
    let (mut entries, mut cpu_before) = (Vec::new(), 0.0);
    for export in exports {
        interrupt::heed()?;
        let input = export.input.display().to_string();
        let outcome = render(args, export, renderer, json.as_ref(), Instant::now());
        entries.push(match outcome {
            Ok((mut stats, _)) => {
                renderer.add_usage(&mut stats);
                let cpu = stats.seconds.cpu;
                stats.seconds.cpu -= mem::replace(&mut cpu_before, cpu);
                Entry { input, stats: Some(stats), error: None }
            }
            Err(_) if interrupt::has_come() => return Err(Failure::Interrupted),
            Err(failure) => {
                terminal::tell(&failure);
                Entry { input, stats: None, error: Some(failure.to_string()) }
            }
        });
    }
    json.map_or(Ok(()), |json| json.write(&entries))?;
    let failed = entries.iter().filter(|entry| entry.error.is_some());
    match &failed.map(|entry| entry.input.as_str()).collect::<Vec<_>>()[..] {
        [] => Ok(()),
        failed => Err(Failure::Failed(format!(
            "{} of {} inputs failed: {}",
            failed.len(),
            entries.len(),
            failed.join(", ")
        ))),
    }
}

fn render(
    args: &Args,
    export: &Export,
    renderer: &Renderer,
    json: Option<&JsonSink>,
    start: Instant,
) -> Result<(Stats, Input)> {
    let Args { options, output: output @ OutputOptions { film, quiet, .. }, .. } = args;
    let mut input = Input::open_for(renderer, &export.input, &options.scene, film, *quiet)?;
    let costs = Costs::new(output.costs.clone(), Messages { quiet: *quiet });
    let compile = |frame: Option<u32>| -> Result<_> {
        let scene = input.compile(frame)?;
        output.spare(json, export, frame, &scene)?;
        Ok(scene)
    };
    let mut stats = export.run(renderer, compile, &costs)?;
    if input.document.scene.sampling.heat_map && !quiet {
        terminal::tell(HEAT_SCALE);
    }
    if let Some(mut tables) = costs.finish(renderer, &input.document.scene)? {
        if args.inputs.len() > 1 {
            tables = format!("{}\n{tables}\n", export.input.display());
        }
        match json.is_some_and(JsonSink::is_standard_output) {
            true => terminal::tell(tables.trim_end()),
            false => terminal::print(tables)?,
        }
    }
    stats.seconds.load += input.reading_time.as_secs_f64();
    stats.seconds.total = start.elapsed().as_secs_f64();
    Ok((stats, input))
}
