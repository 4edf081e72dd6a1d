//! A history as one page: its steps, then plots of each scene.

use std::collections::BTreeMap;

use super::{
    super::machine::Machine,
    file::{Record, Stamp, Timing},
    steps::{self, Step},
};
use crate::{
    page::{self, Axis, escape},
    terminal::{megabytes, time},
};

/// The plotting area's edges in the view box of 420 × 230.
const LEFT: f64 = 62.0;
const RIGHT: f64 = 408.0;
const TOP: f64 = 20.0;
const BOTTOM: f64 = 204.0;

/// The most dates along a plot.
const DATES: usize = 4;

struct Measure {
    name: &'static str,
    of: fn(&Timing) -> f64,
    text: fn(f64) -> String,
}

const MEASURES: [Measure; 3] = [
    Measure { name: "processor time", of: |timing| timing.seconds.cpu, text: time },
    Measure { name: "wall time", of: |timing| timing.seconds.total, text: time },
    Measure { name: "peak memory", of: |timing| timing.peak_memory_bytes, text: megabytes },
];

/// The runs of each setup of one scene, with their places in the history. Only runs with the same
/// setup are compared.
type Lines<'a> = BTreeMap<String, Vec<(usize, &'a Timing)>>;

/// One measure of one setup.
struct Series<'a> {
    setup: &'a str,
    runs: Vec<usize>,
    values: Vec<f64>,
    steps: Vec<Step>,
}

/// The page of one or more records, oldest first.
pub fn html(name: &str, records: &[Record], threshold: f64) -> String {
    let mut scenes: BTreeMap<&str, Lines<'_>> = BTreeMap::new();
    for (run, record) in records.iter().enumerate() {
        for timing in &record.scenes {
            let lines = scenes.entry(&timing.name).or_default();
            lines.entry(setup(record, timing)).or_default().push((run, timing));
        }
    }

    let (mut sections, mut rows) = (String::new(), Vec::new());
    for (&scene, lines) in &scenes {
        let legend = page::legend(lines.keys().map(String::as_str));
        sections += &format!("<h2>{}</h2>\n{legend}\n<div class=\"plots\">", escape(scene));
        for measure in &MEASURES {
            let series: Vec<Series<'_>> = lines
                .iter()
                .map(|(setup, runs)| Series::new(setup, runs, measure, threshold))
                .collect();
            let (plot, name) = (svg(records, &series, measure), measure.name);
            sections += &format!("<figure>{plot}<figcaption>{name}</figcaption></figure>\n");
            for series in &series {
                let scene = match lines.len() {
                    1 => escape(scene),
                    _ => format!("{}<small>{}</small>", escape(scene), escape(series.setup)),
                };
                rows.extend(series.steps.iter().map(|step| {
                    let run = series.runs[step.at];
                    (run, row(&records[run].stamp, &scene, measure, step))
                }));
            }
        }
        sections += "</div>\n";
    }

    rows.sort_by_key(|&(run, _)| records.len() - run);
    let steps = if rows.is_empty() {
        "<p>There are none.</p>".into()
    } else {
        let rows: String = rows.into_iter().map(|(_, row)| row).collect();
        let headings = "<tr><th>first run<th>scene<th>measure<th>before<th>after<th>change";
        format!(r#"<div class="wide"><table class="figures steps">{headings}{rows}</table></div>"#)
    };
    let (count, percent) = (records.len(), (100.0 * threshold) as f32);
    let [first, last] = [0, count - 1].map(|run| escape(day(&records[run].stamp)));
    let body = format!(
        "<p>Runs: {count}, from {first} to {last}, evenly spaced. Point at one for its figure, label
and commit.</p>
<h2>Steps</h2>
<p>Changes of more than {percent}% that stand out from the noise and last, newest first.</p>
{steps}
{sections}"
    );
    page::document(&format!("Timings in {name}"), include_str!("page.css"), &body)
}

fn setup(record: &Record, timing: &Timing) -> String {
    let mut machine: Machine = record.machine.clone();
    machine.threads = timing.threads;
    format!("{machine} {}", record.options.join(" ")).trim_end().into()
}

impl<'a> Series<'a> {
    fn new(setup: &'a str, runs: &[(usize, &Timing)], measure: &Measure, threshold: f64) -> Self {
        let points = runs.iter().map(|&(run, timing)| (run, (measure.of)(timing)));
        // A system that does not tell a figure gives zero.
        let (runs, values): (_, Vec<f64>) = points.filter(|&(_, value)| value > 0.0).unzip();
        Self { setup, runs, steps: steps::find(&values, threshold), values }
    }
}

fn day(stamp: &Stamp) -> &str {
    stamp.date.split_once('T').map_or(&stamp.date, |(day, _)| day)
}

/// A run's date, label and commit, as markup.
fn describe(Stamp { date, label, commit }: &Stamp) -> String {
    let parts: Vec<&str> = [Some(date), label.as_ref(), commit.as_ref()]
        .into_iter()
        .flatten()
        .map(|part| &**part)
        .collect();
    escape(&parts.join(" · "))
}

/// A step's class and its size.
fn change(step: &Step) -> (&'static str, String) {
    let class = if step.after > step.before { "worse" } else { "better" };
    (class, format!("{:+.0}%", 100.0 * (step.after / step.before - 1.0)))
}

fn row(stamp: &Stamp, scene: &str, measure: &Measure, step: &Step) -> String {
    let (run, name, (class, change)) = (describe(stamp), measure.name, change(step));
    let [before, after] = [step.before, step.after].map(measure.text);
    format!(
        "\n<tr><td>{run}<td>{scene}<td>{name}<td>{before}<td>{after}<td class=\"{class}\">{change}"
    )
}

fn svg(records: &[Record], series: &[Series<'_>], measure: &Measure) -> String {
    let values = series.iter().flat_map(|series| &series.values).copied();
    let Some(down) = Axis::around(values, 0.15, [BOTTOM, TOP]) else {
        return "<p>Not measured.</p>".into();
    };
    let width = (RIGHT - LEFT) / records.len() as f64;
    let across = |run: usize| LEFT + width * (run as f64 + 0.5);

    let mut svg = String::from(r#"<svg class="plot" viewBox="0 0 420 230">"#);
    svg += &down.rules([LEFT, RIGHT], measure.text);
    let stride = records.len().div_ceil(DATES);
    for (run, record) in records.iter().enumerate().skip(stride / 2).step_by(stride) {
        let (x, day) = (across(run), escape(day(&record.stamp)));
        svg += &format!(r#"<path class="grid" d="M{x:.1} {TOP}V{BOTTOM}"/>"#);
        // Inside the view box, even for the last run of all.
        svg +=
            &format!(r#"<text x="{:.1}" y="{}">{day}</text>"#, x.min(RIGHT - 25.0), BOTTOM + 18.0);
    }
    for (number, Series { runs, values, steps, .. }) in series.iter().enumerate() {
        for step in steps {
            let (x, (class, change)) = (across(runs[step.at]), change(step));
            let run = describe(&records[runs[step.at]].stamp);
            svg += &format!(
                r#"<g class="step {class}"><title>{run}</title><path d="M{x:.1} {TOP}V{BOTTOM}"/><text x="{x:.1}" y="{}">{change}</text></g>"#,
                TOP - 6.0
            );
        }
        let points = runs.iter().zip(values).map(|(&run, &value)| {
            let title = format!("{} · {}", (measure.text)(value), describe(&records[run].stamp));
            ([across(run), down.place(value)], title)
        });
        svg += &page::line(number, (width / 2.0).clamp(1.0, 3.0), points);
    }
    svg + "</svg>"
}
