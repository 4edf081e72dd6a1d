//! Signs of life on standard error. They show on a terminal only, and leave nothing behind.

use std::{
    fmt::Write,
    io::{self, IsTerminal},
    time::Duration,
};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressState, ProgressStyle};
use raytile::{Job, Progress, Tile, scene::LoadProgress};

use crate::terminal::metric;

const TICK: Duration = Duration::from_millis(100);

fn is_wanted(quiet: bool) -> bool {
    !quiet && io::stderr().is_terminal()
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).expect("the templates are well formed")
}

/// Gives a render a bar, with its rate and the time left.
pub fn with_bar(job: Job<'_>, label: String, quiet: bool) -> Job<'_> {
    if !is_wanted(quiet) {
        return job;
    }
    let meter = job.meter();
    let rate = move |state: &ProgressState, text: &mut dyn Write| {
        let rate = meter.read().camera as f64 / state.elapsed().as_secs_f64();
        write!(text, "{:>6}", metric(rate)).unwrap_or_default();
    };
    let style =
        style("{prefix} {wide_bar:.cyan/dim} {percent:>3}%  {rate} samples/s  {eta:>3} left");
    job.observe(bar(style.with_key("rate", rate), label))
}

/// An observer that shows a bar with the time left.
pub fn plain_bar(label: String, quiet: bool) -> impl Fn(Tile<'_>, Progress) + Sync {
    let template = "{prefix} {wide_bar:.cyan/dim} {percent:>3}%  {eta:>3} left";
    let bar = is_wanted(quiet).then(|| bar(style(template), label));
    move |tile, progress| bar.iter().for_each(|bar| bar(tile, progress))
}

fn bar(style: ProgressStyle, label: String) -> impl Fn(Tile<'_>, Progress) + Send + Sync {
    let bar = ProgressBar::no_length()
        .with_style(style.progress_chars("━╸─"))
        .with_prefix(label)
        .with_finish(ProgressFinish::AndClear);
    bar.enable_steady_tick(TICK);
    let started = std::sync::Once::new();
    move |tile, progress| {
        started.call_once(|| {
            bar.set_length(progress.total);
            bar.set_position(progress.resumed);
            // Resumed pixels took no time, and say nothing of the time left.
            bar.reset_eta();
        });
        bar.inc(tile.rect.area());
    }
}

/// A line that says what is going on, for work of unknown length.
pub struct Spinner(Option<ProgressBar>);

/// Keeps a [`Spinner`] on the screen.
#[must_use]
pub struct Shown(Option<ProgressBar>);

impl Spinner {
    pub fn new(quiet: bool) -> Self {
        let spinner = || ProgressBar::hidden().with_style(style("{spinner:.cyan} {wide_msg}"));
        Self(is_wanted(quiet).then(spinner))
    }

    pub fn show(&self, message: String) -> Shown {
        self.say(message);
        if let Some(spinner) = &self.0 {
            spinner.reset();
            spinner.set_draw_target(ProgressDrawTarget::stderr());
            spinner.enable_steady_tick(TICK);
        }
        Shown(self.0.clone())
    }

    pub fn say(&self, message: String) {
        if let Some(spinner) = &self.0 {
            spinner.set_message(message);
        }
    }

    /// Makes the spinner follow the reading of model files.
    pub fn load_observer(&self) -> impl Fn(LoadProgress<'_>) + Send + Sync + use<> {
        let spinner = Self(self.0.clone());
        move |LoadProgress { file, done, total }| {
            spinner.say(match done < total {
                true => format!("Reading {}: {}%", file.display(), 100 * done / total),
                false => "Building".into(),
            });
        }
    }
}

impl Drop for Shown {
    fn drop(&mut self) {
        if let Some(spinner) = &self.0 {
            spinner.disable_steady_tick();
            spinner.finish_and_clear();
            spinner.set_draw_target(ProgressDrawTarget::hidden());
        }
    }
}
