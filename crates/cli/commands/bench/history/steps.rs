//! Finds where a series of timings moves to a new level and stays there.

use super::super::statistics::median;

/// A level is the median of this many runs, so two stray ones in a row make no step.
const WINDOW: usize = 5;

/// How many standard errors a step must be.
const DEVIATIONS: f64 = 4.0;

/// The change from run to run that a history is taken to have, until it is long enough to tell.
const USUAL_CHANGE: f64 = 0.03;

/// The median size of the difference of two standard normal values.
const MEDIAN_DIFFERENCE: f64 = 0.954;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Step {
    /// The index of the first value at the new level.
    pub at: usize,
    pub before: f64,
    pub after: f64,
}

/// The steps of more than `threshold` that stand out from the noise of positive `values`.
pub fn find(values: &[f64], threshold: f64) -> Vec<Step> {
    let logs: Vec<f64> = values.iter().map(|value| value.ln()).collect();
    // Steps are few, so they do not move the median change.
    let changes = logs.windows(2).map(|pair| (pair[1] - pair[0]).abs());
    let noise = median(changes.chain([USUAL_CHANGE; 2])) / MEDIAN_DIFFERENCE;

    let mut steps: Vec<Step> = Vec::new();
    for at in 1..logs.len() {
        let start = steps.last().map_or(0, |step| step.at).max(at.saturating_sub(WINDOW));
        let (past, future) = (&logs[start..at], &logs[at..logs.len().min(at + WINDOW)]);
        let before = median(past.iter().copied());
        // The old level has the casting vote.
        let vote = future.len().is_multiple_of(2).then_some(before);
        let after = median(future.iter().copied().chain(vote));
        let error = noise * (1.0 / past.len() as f64 + 1.0 / future.len() as f64).sqrt();
        let stands_out = (after - before).abs() > threshold.ln_1p().max(DEVIATIONS * error);
        if stands_out && (logs[at] - after).abs() < (logs[at] - before).abs() {
            steps.push(Step { at, before: before.exp(), after: after.exp() });
        }
    }
    steps
}

#[cfg(test)]
mod tests {
    use super::{super::super::workloads::Random, *};

    fn places(values: &[f64]) -> Vec<usize> {
        find(values, 0.05).iter().map(|step| step.at).collect()
    }

    /// In how many of 100 seeded histories of 60 runs the steps are found at `expected`.
    fn successes(level: fn(usize) -> f64, noise: f64, expected: &[usize]) -> usize {
        let history = |seed| {
            let mut random = Random::new(seed);
            (0..60).map(|run| level(run) * (noise * random.normal()).exp()).collect::<Vec<_>>()
        };
        (0..100).filter(|&seed| places(&history(seed)) == expected).count()
    }

    #[test]
    fn steps_either_way_are_found_where_they_are() {
        let level = |run| [1.0, 1.12, 0.8][run / 20];
        assert!(successes(level, 0.015, &[20, 40]) >= 95);
    }

    #[test]
    fn noise_makes_no_step() {
        assert_eq!(successes(|_| 1.0, 0.01, &[]), 100);
        assert!(successes(|_| 1.0, 0.15, &[]) >= 85);
    }

    #[test]
    fn a_stray_run_is_no_step_unless_it_is_the_latest() {
        assert_eq!(places(&[1.0, 1.0, 1.0, 2.0, 1.0, 1.0, 1.0, 2.0, 1.0]), [0; 0]);
        assert_eq!(places(&[1.0, 1.0, 1.0, 1.0, 2.0]), [4]);
    }

    #[test]
    fn short_histories_show_large_steps_alone() {
        assert_eq!(find(&[1.0, 2.0], 0.05), [Step { at: 1, before: 1.0, after: 2.0 }]);
        assert!(places(&[1.0, 1.08]).is_empty() && places(&[1.0]).is_empty());
    }
}
