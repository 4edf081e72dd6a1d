//! Error against cost, on logarithmic axes, as SVG.

use super::{page::escape, trial::Outcome};

/// The plotting area's edges in the view box of 520 × 380.
const LEFT: f64 = 52.0;
const RIGHT: f64 = 508.0;
const TOP: f64 = 10.0;
const BOTTOM: f64 = 334.0;

/// One colour for each strategy, in the order of the table.
const COLORS: [&str; 9] = [
    "#8a8f98", "#a0714a", "#c9a400", "#17a5b5", "#d878c0", "#3d9e4c", "#3274d9", "#8b5cd6",
    "#e5412d",
];

pub fn color(series: usize) -> &'static str {
    COLORS[series % COLORS.len()]
}

/// The outcomes of each strategy.
pub fn series(outcomes: &[Outcome]) -> impl Iterator<Item = &[Outcome]> {
    outcomes.chunk_by(|a, b| a.trial.aa == b.trial.aa)
}

pub fn svg(outcomes: &[Outcome], cost_name: &str, cost: fn(&Outcome) -> f64) -> String {
    let can_be_shown = |outcome: &&Outcome| cost(outcome) > 0.0 && outcome.rms_error > 0.0;
    let shown = || outcomes.iter().filter(can_be_shown);
    let across = Axis::around(shown().map(cost), LEFT, RIGHT);
    let down = Axis::around(shown().map(|outcome| outcome.rms_error), BOTTOM, TOP);
    let (Some(across), Some(down)) = (across, down) else {
        return "<p>No strategy makes any error on this scene.</p>".into();
    };

    let mut svg = String::from(r#"<svg class="plot" viewBox="0 0 520 380">"#);
    for (value, x) in across.ticks() {
        svg += &format!(r#"<path class="grid" d="M{x:.1} {TOP}V{BOTTOM}"/>"#);
        svg += &format!(r#"<text x="{x:.1}" y="{}">{value}</text>"#, BOTTOM + 17.0);
    }
    for (value, y) in down.ticks() {
        svg += &format!(r#"<path class="grid" d="M{LEFT} {y:.1}H{RIGHT}"/>"#);
        svg += &format!(r#"<text class="left" x="{}" y="{y:.1}">{value}</text>"#, LEFT - 6.0);
    }
    let (middle_x, middle_y) = ((LEFT + RIGHT) / 2.0, (TOP + BOTTOM) / 2.0);
    svg += &format!(r#"<text x="{middle_x}" y="373">{cost_name}</text>"#);
    svg += &format!(
        r#"<text transform="translate(12 {middle_y}) rotate(-90)">RMS error (8-bit levels)</text>"#
    );

    for (number, outcomes) in series(outcomes).enumerate() {
        let (mut line, mut dots) = (String::new(), String::new());
        for outcome in outcomes.iter().filter(can_be_shown) {
            let (x, y) = (across.place(cost(outcome)), down.place(outcome.rms_error));
            let name = escape(&outcome.trial.to_string());
            line += &format!("{x:.1},{y:.1} ");
            dots += &format!(
                r#"<circle cx="{x:.1}" cy="{y:.1}" r="3.5"><title>{name}</title></circle>"#
            );
        }
        svg += &format!(r#"<g color="{}"><polyline points="{line}"/>{dots}</g>"#, color(number));
    }
    svg + "</svg>"
}

/// Maps a range of powers of ten to a range of the view box.
struct Axis {
    powers: [f64; 2],
    places: [f64; 2],
}

impl Axis {
    /// An axis that holds the values with a margin, if there are any.
    fn around(values: impl Iterator<Item = f64>, start: f64, end: f64) -> Option<Self> {
        let [least, most] = values
            .map(|value| [value.log10(); 2])
            .reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])?;
        // Wide enough to hold a tick, however close the values.
        let margin = (0.25 - (most - least) / 2.0).max(0.08);
        Some(Self { powers: [least - margin, most + margin], places: [start, end] })
    }

    fn place(&self, value: f64) -> f64 {
        let ([least, most], [start, end]) = (self.powers, self.places);
        start + (end - start) * (value.log10() - least) / (most - least)
    }

    /// The labels and places of round values.
    fn ticks(&self) -> impl Iterator<Item = (String, f64)> {
        let [least, most] = self.powers;
        let digits: &[f64] = if most - least > 4.0 { &[1.0] } else { &[1.0, 2.0, 5.0] };
        (least.floor() as i32..=most.floor() as i32)
            .flat_map(move |power| {
                digits.iter().map(move |digit| (digit * 10f64.powi(power), power))
            })
            .filter(move |(value, _)| (least..=most).contains(&value.log10()))
            .map(|(value, power)| {
                (format!("{value:.*}", (-power).max(0) as usize), self.place(value))
            })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_are_round_and_equal_ratios_are_equal_steps() {
        let axis = Axis::around([0.19, 3.0, 21.0].into_iter(), 0.0, 100.0).unwrap();
        let (labels, places): (Vec<String>, Vec<f64>) = axis.ticks().unzip();
        assert_eq!(labels, ["0.2", "0.5", "1", "2", "5", "10", "20"]);
        assert!((places[3] - places[0] - (places[6] - places[3])).abs() < 1e-9);
    }
}
