//! `raytile bench`: times whole `render` processes, alone or against another build.

mod comparison;
mod forward;
mod history;
mod machine;
mod report;
mod runner;
mod scaling;
mod statistics;
mod suite;
mod tables;
mod workloads;

use std::{
    env,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use raytile::protect_inputs;

use self::{
    forward::Forwarded,
    history::Recorder,
    report::Report,
    runner::{Runner, Trial, shuffle},
    suite::Case,
};
use crate::{
    Launcher,
    failure::Result,
    options::RenderOptions,
    progress::Spinner,
    terminal::{self, JsonSink},
};

const EXAMPLES: &str = "\
Examples:
  raytile bench                                Time the built-in suite
  raytile bench part.stl --spp 64              Time your own scene
  raytile bench --against old/raytile          Exit 1 if this build is worse, 3 if that is unclear
  raytile bench --threads 1,2,4                See what more threads gain
  raytile bench --record times.jsonl           Add this run to a history
  raytile bench --history times.jsonl          Plot that history in times.html";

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

    /// The rise in processor time that fails a comparison, or is a step in a history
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

    /// Append the results to a history, as one line of JSON
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,

    /// A name for the recorded run
    #[arg(long, value_name = "TEXT", requires = "record")]
    label: Option<String>,

    /// The commit of the recorded run [default: that of the working directory]
    #[arg(long, value_name = "TEXT", requires = "record")]
    commit: Option<String>,

    /// Plot a history, and time nothing
    #[arg(long, value_name = "FILE")]
    #[arg(conflicts_with_all = ["inputs", "against", "json", "record"])]
    history: Option<PathBuf>,

    /// The page to plot it in [default: the history's name, with .html]
    #[arg(short, long, value_name = "PAGE", requires = "history")]
    output: Option<PathBuf>,

    #[command(flatten)]
    options: Forwarded<RenderOptions>,
}

pub fn run(args: Args, itself: Option<Launcher>) -> Result {
    let threshold = args.threshold / 100.0;
    if let Some(history) = &args.history {
        let page = args.output.unwrap_or_else(|| history.with_extension("html"));
        protect_inputs(&page, [history])?;
        return history::plot(history, &page, threshold);
    }
    let sources = || args.inputs.iter().chain(&args.against);
    let json = args.json.as_deref().map(JsonSink::open).transpose()?;
    if let Some(json) = &json {
        json.spare(sources().chain(&args.record))?;
    }
    let recorder = args.record.as_deref().map(|path| {
        protect_inputs(path, sources())?;
        Recorder::open(path, args.label.clone(), args.commit.clone())
    });
    let recorder = recorder.transpose()?;

    let itself = itself.map_or_else(|| env::current_exe().map(Launcher::from), Ok)?;
    let trials = measure(&args, itself, threshold)?;
    let counts = args.options.threads.len().max(1);
    let report = Report::new(&trials, counts, &args.options.words, threshold);
    let text = tables::text(&report, args.markdown);
    match &json {
        Some(sink) if sink.is_standard_output() => terminal::tell(text.trim_end()),
        _ => terminal::print(&text)?,
    }
    recorder.map(|recorder| recorder.append(&report)).transpose()?;
    json.map(|sink| sink.write(&report)).transpose()?;
    report.outcome()
}

/// Runs each scene at each number of threads, until it is settled or the budget is spent.
fn measure(args: &Args, itself: Launcher, threshold: f64) -> Result<Vec<Trial>> {
    let deadline = Instant::now() + args.budget;
    // A bare name would be sought on the PATH alone, and might find another build there.
    let against = args.against.clone().map(|other| {
        if other.is_file() && other.parent() == Some("".as_ref()) {
            Path::new(".").join(other)
        } else {
            other
        }
    });
    let Forwarded { words, threads, .. } = &args.options;
    let runner = Runner::new(itself, against.map(Launcher::from), words.clone())?;
    let mut cases = if args.inputs.is_empty() {
        suite::built_in(runner.folder())?
    } else {
        args.inputs.iter().cloned().map(Case::of_file).collect()
    };
    if !threads.is_empty() {
        let sweep = |case: Case| {
            threads.iter().map(move |&count| Case { threads: Some(count), ..case.clone() })
        };
        cases = cases.into_iter().flat_map(sweep).collect();
    }

    let spinner = Spinner::new(false);
    let _shown = spinner.show("Warming up".into());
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
    Ok(trials)
}

fn percentage(text: &str) -> Result<f64, &'static str> {
    let number = text.trim_end_matches('%').parse().ok();
    number.filter(|n: &f64| n.is_finite() && *n > 0.0).ok_or("expected a positive percentage")
}

fn duration(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.0..1e9).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("expected a number of seconds")
}
