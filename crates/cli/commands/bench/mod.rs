//! `raytile bench`: times whole `render` processes, alone or against another build.

mod forward;
mod report;
mod runner;
mod statistics;
mod suite;
mod workloads;

use std::{
    env,
    hash::{BuildHasher, RandomState},
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use self::{
    forward::Forwarded,
    report::Report,
    runner::{Runner, Trial},
};
use crate::{
    failure::{Failure, Result},
    options::RenderOptions,
    progress::Spinner,
    terminal::{self, JsonSink},
};

const EXAMPLES: &str = "\
Examples:
  raytile bench                              Time the built-in suite
  raytile bench part.stl --spp 64            Time your own scene
  raytile bench --against old/raytile        Exit 1 if this build is slower than that one";

/// Time renders, or detect a slowdown against another build
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Scenes or model files [default: the built-in suite]
    #[arg(value_name = "INPUT")]
    inputs: Vec<PathBuf>,

    /// Another raytile to compare this one with
    #[arg(long, value_name = "BINARY")]
    against: Option<PathBuf>,

    /// The slowdown that fails a comparison
    #[arg(long, value_name = "PERCENT", default_value_t = 5.0, value_parser = percentage)]
    threshold: f64,

    /// Start no more renders after this long
    #[arg(long, value_name = "SECONDS", default_value = "50", value_parser = duration)]
    budget: Duration,

    /// Write the results and a description of the machine as JSON (- is standard output)
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,

    /// Print the table as Markdown
    #[arg(long)]
    markdown: bool,

    #[command(flatten)]
    options: Forwarded<RenderOptions>,
}

pub fn run(args: Args) -> Result {
    let deadline = Instant::now() + args.budget;
    let threshold = args.threshold / 100.0;
    let json = args.json.as_deref().map(JsonSink::open).transpose()?;
    if let Some(json) = &json {
        json.spare(args.inputs.iter().chain(&args.against))?;
    }
    // A bare name would be sought on the PATH alone, and might find another build there.
    let against = args.against.map(|other| {
        if other.is_file() && other.parent() == Some("".as_ref()) {
            Path::new(".").join(other)
        } else {
            other
        }
    });
    let runner = Runner::new(env::current_exe()?, against, args.options.words)?;
    let cases = if args.inputs.is_empty() {
        suite::built_in(runner.folder())?
    } else {
        args.inputs.into_iter().map(suite::Case::of_file).collect()
    };

    let spinner = Spinner::new(false);
    let shown = spinner.show("Warming up".into());
    let mut trials: Vec<Trial> =
        cases.into_iter().map(|case| runner.warm_up(case)).collect::<Result<_>>()?;
    // Scenes take turns, so a bad spell on the machine costs each a few runs and none them all.
    for round in 1.. {
        let mut open: Vec<&mut Trial> = trials
            .iter_mut()
            .filter(|trial| round == 1 || !trial.is_settled(threshold) && Instant::now() < deadline)
            .collect();
        if open.is_empty() {
            break;
        }
        spinner.say(format!("Round {round}, {} still being timed", open.len()));
        shuffle(&mut open);
        open.into_iter().try_for_each(|trial| runner.extend(trial))?;
    }
    drop(shown);

    let report = Report::new(&trials, threshold);
    let text = report.text(args.markdown);
    match &json {
        Some(sink) if sink.is_standard_output() => terminal::tell(text.trim_end()),
        _ => terminal::print(&text)?,
    }
    json.map(|sink| sink.write(&report)).transpose()?;
    report.objection().map_or(Ok(()), |objection| Err(Failure::Failed(objection)))
}

/// Puts the items in an order that differs from call to call.
fn shuffle<T>(items: &mut [T]) {
    let random = RandomState::new();
    for last in 1..items.len() {
        items.swap(last, random.hash_one(last) as usize % (last + 1));
    }
}

fn percentage(text: &str) -> Result<f64, &'static str> {
    let number = text.trim_end_matches('%').parse().ok();
    number.filter(|n: &f64| n.is_finite() && *n > 0.0).ok_or("expected a positive percentage")
}

fn duration(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.0..1e9).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("expected a number of seconds")
}
