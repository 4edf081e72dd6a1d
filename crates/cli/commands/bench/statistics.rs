//! Decides from noisy timings whether one build is slower than another.
//!
//! The builds run in pairs, back to back and in random order. Whatever the machine does meanwhile
//! is as likely to hit either, so the logarithm of a pair's ratio is symmetric about the true
//! one. Symmetry is all that Wilcoxon's signed-rank interval and its centre, the estimate of
//! Hodges and Lehmann (1963), assume: drift cancels and an outlier counts for one rank.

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

/// What the timings show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// Faster by more than the threshold.
    Faster,
    /// Not slower by more than the threshold.
    NoSlower,
    /// Slower by more than the threshold.
    Slower,
    /// The interval still holds the threshold.
    Unclear,
}

/// This build's time over the other's.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Ratio {
    pub estimate: f64,
    /// The 95% confidence interval, once there are [`FEWEST_PAIRS`].
    pub interval: Option<[f64; 2]>,
    pub verdict: Verdict,
}

/// The paired timings of one scene.
#[derive(Clone, Debug, Default)]
pub struct Pairs {
    log_ratios: Vec<f64>,
}

impl Pairs {
    pub fn push(&mut self, our_seconds: f64, their_seconds: f64) {
        self.log_ratios.push((our_seconds / their_seconds).ln());
    }

    /// Whether to stop after the latest pair. `threshold` is 0.05 for 5%.
    pub fn is_settled(&self, threshold: f64) -> bool {
        let count = self.log_ratios.len();
        LOOKS.last() == Some(&count)
            || LOOKS.contains(&count) && self.ratio(threshold).verdict != Verdict::Unclear
    }

    /// The ratio that one or more pairs show.
    pub fn ratio(&self, threshold: f64) -> Ratio {
        let logs = &self.log_ratios;
        let mut midpoints: Vec<f64> = (0..logs.len())
            .flat_map(|i| logs[i..].iter().map(move |other| (logs[i] + other) / 2.0))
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
        Ratio { estimate: median(midpoints).exp(), interval, verdict }
    }
}

/// The middle of one or more values.
pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])
}

#[cfg(test)]
mod tests {
    use super::{super::workloads::Random, *};

    const THRESHOLD: f64 = 0.05;

    /// A machine whose speed wanders by a third, with jitter and an occasional long stall.
    struct NoisyMachine {
        random: Random,
        jitter: f64,
        clock: f64,
    }

    impl NoisyMachine {
        fn time(&mut self, seconds: f64) -> f64 {
            self.clock += 1.0;
            let drift = 1.0 + (self.clock / 15.0).sin() / 6.0;
            let jitter = (self.jitter * self.random.normal()).exp();
            let stalls = self.random.between(0.0, 1.0) < 0.05;
            seconds * drift * jitter * if stalls { self.random.between(1.5, 5.0) } else { 1.0 }
        }
    }

    /// The outcome, and the pairs that it took, of each of 100 seeded trials.
    fn trials(true_ratio: f64, jitter: f64, most_pairs: usize) -> Vec<(Ratio, usize)> {
        let trial = |seed| {
            let mut machine =
                NoisyMachine { random: Random::new(seed), jitter, clock: seed as f64 };
            let mut pairs = Pairs::default();
            while pairs.log_ratios.len() < most_pairs && !pairs.is_settled(THRESHOLD) {
                if machine.random.between(0.0, 1.0) < 0.5 {
                    pairs.push(machine.time(true_ratio), machine.time(1.0));
                } else {
                    let theirs = machine.time(1.0);
                    pairs.push(machine.time(true_ratio), theirs);
                }
            }
            (pairs.ratio(THRESHOLD), pairs.log_ratios.len())
        };
        (0..100).map(trial).collect()
    }

    fn count(trials: &[(Ratio, usize)], verdict: Verdict) -> usize {
        trials.iter().filter(|(ratio, _)| ratio.verdict == verdict).count()
    }

    #[test]
    fn a_tenth_slower_is_caught_through_drift_and_outliers() {
        assert!(count(&trials(1.1, 0.05, 200), Verdict::Slower) >= 98);
    }

    #[test]
    fn identical_builds_pass() {
        let trials = trials(1.0, 0.05, 200);
        assert_eq!(count(&trials, Verdict::Slower), 0);
        assert!(count(&trials, Verdict::NoSlower) >= 98);
    }

    #[test]
    fn a_much_faster_build_is_called_faster() {
        assert!(count(&trials(0.5, 0.05, 200), Verdict::Faster) >= 80);
    }

    #[test]
    fn heavy_noise_is_no_pass() {
        let trials = trials(1.1, 0.5, 30);
        assert_eq!(count(&trials, Verdict::NoSlower), 0);
        assert!(count(&trials, Verdict::Unclear) >= 95);
    }

    #[test]
    fn intervals_hold_the_truth_despite_early_stopping() {
        for truth in [1.0, 1.05, 1.1] {
            let holds = |(ratio, _): &&(Ratio, usize)| {
                ratio.interval.is_some_and(|[low, high]| low <= truth && truth <= high)
            };
            assert!(trials(truth, 0.05, 100).iter().filter(holds).count() >= 95, "{truth}");
        }
    }

    #[test]
    fn less_noise_stops_sooner() {
        let pairs = |jitter| median(trials(1.0, jitter, 200).iter().map(|trial| trial.1 as f64));
        assert!(pairs(0.01) <= 26.0 && pairs(0.01) < pairs(0.08));
    }

    #[test]
    fn too_few_pairs_decide_nothing() {
        let mut pairs = Pairs::default();
        for _ in 1..FEWEST_PAIRS {
            pairs.push(2.0, 1.0);
            assert_eq!(pairs.ratio(THRESHOLD).verdict, Verdict::Unclear);
        }
        pairs.push(2.0, 1.0);
        assert_eq!(pairs.ratio(THRESHOLD).verdict, Verdict::Slower);
        assert!((pairs.ratio(THRESHOLD).estimate - 2.0).abs() < 1e-12);
    }
}
