//! A logarithmic axis, on which equal ratios are equal steps.

/// An axis has at least this many ticks.
const FEWEST_TICKS: usize = 3;

/// The round values of one power of ten, from few to many.
const ROUND: [&[f64]; 4] = [
    &[1.0],
    &[1.0, 2.0, 5.0],
    &[1.0, 1.5, 2.0, 3.0, 4.0, 6.0, 8.0],
    &[
        1.0, 1.1, 1.2, 1.3, 1.4, 1.6, 1.8, 2.0, 2.2, 2.5, 2.8, 3.0, 3.3, 3.6, 4.0, 4.5, 5.0, 5.5,
        6.0, 6.5, 7.0, 7.5, 8.0, 9.0,
    ],
];

/// Maps a range of powers of ten to a range of the view box.
pub struct Axis {
    powers: [f64; 2],
    places: [f64; 2],
}

impl Axis {
    /// An axis that holds the positive values with a margin, if there are any. However close they
    /// are, it spans `least_span` powers of ten.
    pub fn around(
        values: impl Iterator<Item = f64>,
        least_span: f64,
        places: [f64; 2],
    ) -> Option<Self> {
        let [least, most] = values
            .map(|value| [value.log10(); 2])
            .reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])?;
        let margin = ((least_span - (most - least)) / 2.0).max((most - least) / 20.0);
        Some(Self { powers: [least - margin, most + margin], places })
    }

    pub fn place(&self, value: f64) -> f64 {
        let ([least, most], [start, end]) = (self.powers, self.places);
        start + (end - start) * (value.log10() - least) / (most - least)
    }

    /// Round values along the axis.
    pub fn ticks(&self) -> Vec<f64> {
        let [least, most] = self.powers;
        let mut ticks = Vec::new();
        for digits in ROUND {
            ticks = (least.floor() as i32..=most.floor() as i32)
                .flat_map(|power| digits.iter().map(move |digit| digit * 10f64.powi(power)))
                .filter(|value| (least..=most).contains(&value.log10()))
                .collect();
            if ticks.len() >= FEWEST_TICKS {
                break;
            }
        }
        ticks
    }

    /// For a vertical axis, a rule across the plot at each tick, with a label to its left.
    pub fn rules(&self, [left, right]: [f64; 2], label: impl Fn(f64) -> String) -> String {
        let rule = |value| {
            let (x, y, label) = (left - 6.0, self.place(value), label(value));
            format!(
                r#"<path class="grid" d="M{left} {y:.1}H{right}"/><text class="left" x="{x}" y="{y:.1}">{label}</text>"#
            )
        };
        self.ticks().into_iter().map(rule).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_are_round_and_equal_ratios_are_equal_steps() {
        let axis = Axis::around([0.19, 3.0, 21.0].into_iter(), 0.5, [0.0, 100.0]).unwrap();
        assert_eq!(axis.ticks(), [0.2, 0.5, 1.0, 2.0, 5.0, 10.0, 20.0]);
        let [a, b, c] = [0.2, 2.0, 20.0].map(|value| axis.place(value));
        assert!((b - a - (c - b)).abs() < 1e-9);
    }

    #[test]
    fn a_single_value_has_ticks_around_it() {
        for value in (1..100).map(|step| 1.03_f64.powi(step)) {
            let axis = Axis::around([value].into_iter(), 0.15, [0.0, 1.0]).unwrap();
            assert!(axis.ticks().len() >= FEWEST_TICKS, "{value}");
        }
    }
}
