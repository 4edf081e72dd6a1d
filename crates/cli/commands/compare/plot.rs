//! Error against cost, on logarithmic axes, as SVG.

use super::trial::{Outcome, by_strategy};
use crate::page::{self, Axis, escape};

/// The plotting area's edges in the view box of 520 × 380.
const LEFT: f64 = 52.0;
const RIGHT: f64 = 508.0;
const TOP: f64 = 10.0;
const BOTTOM: f64 = 334.0;

pub fn svg(outcomes: &[Outcome], cost_name: &str, cost: fn(&Outcome) -> f64) -> String {
    let can_be_shown = |outcome: &&Outcome| cost(outcome) > 0.0 && outcome.rms_error > 0.0;
    let shown = || outcomes.iter().filter(can_be_shown);
    let across = Axis::around(shown().map(cost), 0.5, [LEFT, RIGHT]);
    let down = Axis::around(shown().map(|outcome| outcome.rms_error), 0.5, [BOTTOM, TOP]);
    let (Some(across), Some(down)) = (across, down) else {
        return "<p>No strategy makes any error on this scene.</p>".into();
    };

    let mut svg = String::from(r#"<svg class="plot" viewBox="0 0 520 380">"#);
    for value in across.ticks() {
        let (x, value) = (across.place(value), value as f32);
        svg += &format!(r#"<path class="grid" d="M{x:.1} {TOP}V{BOTTOM}"/>"#);
        svg += &format!(r#"<text x="{x:.1}" y="{}">{value}</text>"#, BOTTOM + 17.0);
    }
    svg += &down.rules([LEFT, RIGHT], |value| (value as f32).to_string());
    let (middle_x, middle_y) = ((LEFT + RIGHT) / 2.0, (TOP + BOTTOM) / 2.0);
    svg += &format!(r#"<text x="{middle_x}" y="373">{cost_name}</text>"#);
    svg += &format!(
        r#"<text transform="translate(12 {middle_y}) rotate(-90)">RMS error (8-bit levels)</text>"#
    );

    for (number, outcomes) in by_strategy(outcomes).enumerate() {
        let points = outcomes.iter().filter(can_be_shown).map(|outcome| {
            let place = [across.place(cost(outcome)), down.place(outcome.rms_error)];
            (place, escape(&outcome.trial.to_string()))
        });
        svg += &page::line(number, 3.5, points);
    }
    svg + "</svg>"
}
