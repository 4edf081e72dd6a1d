//! `raytile compare`: the time and error of every antialiasing strategy on one scene.

mod advice;
mod page;
mod pattern;
mod picture;
mod plot;
mod study;
mod trial;

use std::{fs, path::PathBuf};

use raytile::MAX_SPP;

use self::study::{Plan, Study};
use crate::{
    failure::{Failure, Result},
    load::Input,
    options::RenderOptions,
    table::table,
    terminal::{self, JsonSink},
    values,
};

const DEFAULT_HIGHEST_SPP: u32 = 256;

/// The reference takes this many times the highest count, so its own error adds a few percent.
const REFERENCE_FACTOR: u32 = 8;

const EXAMPLES: &str = "\
Here --spp is the highest count to try (256 by default), and --aa tries one strategy alone.

Examples:
  raytile compare scene.toml                          Write scene-compare/report.html
  raytile compare scene.toml --size 320x240 --spp 64  Take less time
  raytile compare scene.toml --crop 100,50,128,128    Study one detail";

/// Find the cheapest antialiasing for a draft and for a final picture
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A scene (.toml, .json) or a model file
    input: PathBuf,

    /// The folder for report.html and report.json [default: INPUT's stem, with -compare]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,

    /// The RMS error that a draft may have, in 8-bit levels
    #[arg(long, value_name = "LEVELS", default_value_t = 4.0, value_parser = values::length)]
    draft_error: f64,

    /// The RMS error that a final picture may have
    #[arg(long, value_name = "LEVELS", default_value_t = 1.0, value_parser = values::length)]
    final_error: f64,

    /// How often to time each render; the fastest counts
    #[arg(long, value_name = "N", default_value_t = 3)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=1000))]
    runs: u32,

    /// Samples for each pixel of the reference [default: 8 times the highest count]
    #[arg(long, value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_SPP)))]
    reference_spp: Option<u32>,

    /// Say nothing but the results, warnings and errors
    #[arg(short, long)]
    quiet: bool,

    #[command(flatten)]
    options: RenderOptions,
}

pub fn run(args: Args) -> Result {
    let RenderOptions { crop, scene: overrides, machine } = &args.options;
    let renderer = machine.renderer()?;
    let mut input = Input::open(&renderer, &args.input, overrides, args.quiet)?;
    // The noise is what is compared.
    input.document.scene.image.denoise = false;
    // Every strategy has to see the same light.
    let regularize = &mut input.document.scene.lighting.regularize;
    let is_implied = regularize.is_none();
    regularize.get_or_insert(true);
    let scene = input.compile(None)?;
    let region = scene.region(*crop)?;

    let folder = args.output.clone().unwrap_or_else(|| {
        let mut name = args.input.file_stem().unwrap_or_default().to_owned();
        name.push("-compare");
        name.into()
    });
    let unwritable =
        |error| Failure::Failed(format!("cannot write in {}: {error}", folder.display()));
    fs::create_dir_all(&folder).map_err(unwritable)?;
    let json = JsonSink::open(&folder.join("report.json"))?;
    json.spare([&args.input])?;

    let highest_spp = overrides.spp.unwrap_or(DEFAULT_HIGHEST_SPP);
    let strategies = renderer.registry().strategy_names();
    let plan = Plan {
        name: args.input.file_name().unwrap_or_default().to_string_lossy().into(),
        strategies: strategies
            .filter(|&name| overrides.aa.as_ref().is_none_or(|only| only == name))
            .collect(),
        highest_spp,
        reference_spp: args.reference_spp.unwrap_or(MAX_SPP.min(REFERENCE_FACTOR * highest_spp)),
        noise: scene.noise(),
        runs: args.runs,
        targets: [args.draft_error, args.final_error],
        region,
        options: (is_implied && scene.has_sharp_caustics())
            .then_some(" --set lighting.regularize=true"),
        quiet: args.quiet,
    };
    let study = Study::conduct(&renderer, &mut input, &plan)?;

    terminal::print(text(&study))?;
    json.write(&study)?;
    let page = folder.join("report.html");
    fs::write(&page, page::html(&study)?).map_err(unwritable)?;
    if !args.quiet {
        terminal::tell(format_args!("Plots, crops and patterns are in {}", page.display()));
    }
    Ok(())
}

/// The advice, then the table.
fn text(study: &Study) -> String {
    let advice = study.advice().map(|(purpose, advice)| {
        format!("For a {purpose}: {}\n  {}\n", advice.options, advice.reason(&study.results))
    });
    let table = table(&trial::rows(&study.results), false);
    format!("{}{}\n\n{table}", advice.concat(), advice::footnote())
}
