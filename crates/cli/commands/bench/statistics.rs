//! Decides from noisy timings whether one build is slower than another.
//!
//! The builds run in pairs, back to back and in random order. Whatever the machine does meanwhile
//! is as likely to hit either, so the logarithm of a pair's ratio is symmetric about the true
//! one. Symmetry is all that Wilcoxon's signed-rank interval and its centre, the estimate of
//! Hodges and Lehmann (1963), assume: drift cancels and an outlier counts for one rank.
//!
//! Processor time needs this as wall time does: it swells when a neighbour shares the core's
//! caches or its other hardware thread.

use std::iter;

use serde::Serialize;

/// The numbers of pairs after which the evidence is weighed. Each look is a chance to be misled,
/// so there are few, ever further apart.
const LOOKS: [usize; 17] =
    [12, 16, 20, 26, 34, 44, 57, 74, 96, 125, 160, 210, 270, 350, 460, 600, 780];

/// The half-width of an interval in standard deviations of the rank sum. It is wrong in 0.27% of
/// looks, so all of [`LOOKS`] and one more, as time runs out, are right 95% of the time.
const DEVIATIONS: f64 = 3.0;

/// Fewer pairs than this give no interval.
pub const FEWEST_PAIRS: usize = LOOKS[0];

/// More pairs than this are never run.
pub const MOST_PAIRS: usize = LOOKS[LOOKS.len() - 1];

/// Whether the evidence is weighed after this many pairs.
pub fn is_look(pairs: usize) -> bool {
    LOOKS.contains(&pairs)
}

/// What the pairs show of one measure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// Less by more than the threshold.
    Faster,
    /// Not greater by more than the threshold.
    NoSlower,
    /// Greater by more than the threshold.
    Slower,
    /// The interval still holds the threshold.
    Unclear,
}

/// This build's figure over the other's.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Ratio {
    pub estimate: f64,
    /// The 95% confidence interval, once there are [`FEWEST_PAIRS`].
    pub interval: Option<[f64; 2]>,
    pub verdict: Verdict,
}

impl Ratio {
    /// What one or more pairs show, each with this build's figure first. `threshold` is 0.05 for 5%.
    pub fn of(pairs: impl IntoIterator<Item = [f64; 2]>, threshold: f64) -> Self {
        // A coarse clock may read zero.
        let log = |figure: f64| figure.max(1e-30).ln();
        let logs: Vec<f64> =
            pairs.into_iter().map(|[ours, theirs]| log(ours) - log(theirs)).collect();
        let mut midpoints: Vec<f64> = (0..logs.len())
            .flat_map(|i| logs[i..].iter().zip(iter::repeat(logs[i])).map(|(a, b)| a.midpoint(b)))
            .collect();
        midpoints.sort_by(f64::total_cmp);

        let count = logs.len() as f64;
        let deviation = (count * (count + 1.0) * (2.0 * count + 1.0) / 24.0).sqrt();
        let outside = midpoints.len() as f64 / 2.0 - DEVIATIONS * deviation;
        let interval = (outside >= 0.0).then(|| {
            let outside = outside as usize;
            [midpoints[outside].exp(), midpoints[midpoints.len() - 1 - outside].exp()]
        });

        let limit = 1.0 + threshold;
        let verdict = match interval {
            Some([low, _]) if low > limit => Verdict::Slower,
            Some([_, high]) if high < limit.recip() => Verdict::Faster,
            Some([_, high]) if high < limit => Verdict::NoSlower,
            _ => Verdict::Unclear,
        };
        Self { estimate: median(midpoints).exp(), interval, verdict }
    }
}

/// The middle of one or more values.
pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])
}
