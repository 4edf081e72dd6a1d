//! Which trial to use for a purpose: the cheapest that is clean enough.

use serde::Serialize;

use super::trial::Outcome;
use crate::terminal::time;

/// The worst region may have this many times the error of the whole picture. Without a limit of
/// its own, a small subject could stay jagged on a wide, plain background.
const REGION_FACTOR: f64 = 6.0;

/// Times within this factor are taken to be equal, so that noise in them decides nothing.
const TIE: f64 = 1.15;

/// The options for a draft or a final picture.
#[derive(Serialize)]
pub struct Advice {
    /// The RMS error to reach, in 8-bit levels.
    target: f64,
    /// If no trial does, the advice is the one that comes nearest.
    pub reached: bool,
    pub options: String,
    /// The place of the trial among the results.
    pub result: usize,
}

impl Advice {
    /// Chooses among one or more outcomes.
    pub fn new(outcomes: &[Outcome], target: f64) -> Self {
        let error = |&index: &usize| {
            outcomes[index].rms_error.max(outcomes[index].region_error / REGION_FACTOR)
        };
        let by_error = |a: &usize, b: &usize| error(a).total_cmp(&error(b));
        let all = || 0..outcomes.len();
        // Equal numbers of rays take much the same time, and the count has no noise.
        let is_outdone = |index: &usize| {
            let rays = outcomes[*index].rays_per_pixel;
            all()
                .any(|other| outcomes[other].rays_per_pixel == rays && error(&other) < error(index))
        };
        let enough = || all().filter(|index| error(index) <= target && !is_outdone(index));
        let least = enough().map(|index| outcomes[index].cpu_seconds).reduce(f64::min);
        let choice = match least {
            Some(least) => enough()
                .filter(|&index| outcomes[index].cpu_seconds <= TIE * least)
                .min_by(by_error),
            None => all().min_by(by_error),
        };
        let result = choice.expect("there is an outcome");
        Self { target, reached: least.is_some(), options: outcomes[result].trial.options(), result }
    }

    /// What the options give, for people.
    pub fn reason(&self, outcomes: &[Outcome]) -> String {
        let Outcome { rms_error, cpu_seconds, .. } = outcomes[self.result];
        let (target, figures) = (self.target, format!("{rms_error:.2} in {}", time(cpu_seconds)));
        if self.reached {
            format!("the cheapest with an error of {target} or less: {figures}")
        } else {
            format!(
                "nothing tried reaches an error of {target}; this comes nearest: {figures}. Try a higher --spp"
            )
        }
    }
}

/// What the error of a piece of advice means.
pub fn footnote() -> String {
    format!(
        "Errors are RMS, in 8-bit levels; the worst region may have {REGION_FACTOR} times the limit. \
         Times are processor time."
    )
}

#[cfg(test)]
mod tests {
    use super::{
        super::trial::{Timing, Trial},
        *,
    };

    /// An outcome whose worst region is no worse than the rest.
    fn outcome(aa: &str, spp: u32, cpu: f64, error: f64) -> Outcome {
        let timing = Timing { cpu, wall: 1.0 / cpu };
        Outcome::new(Trial::new(aa, Some(spp)), timing, spp.into(), [error; 2])
    }

    #[test]
    fn the_cheapest_that_is_clean_enough_is_chosen() {
        let outcomes = [(1, 9.0), (4, 3.0), (16, 0.9), (64, 0.2)]
            .map(|(n, error)| outcome("sobol", n, n.into(), error));
        assert_eq!(Advice::new(&outcomes, 4.0).options, "--aa sobol --spp 4");
        assert_eq!(Advice::new(&outcomes, 1.0).options, "--aa sobol --spp 16");
        let nearest = Advice::new(&outcomes, 0.1);
        assert!(!nearest.reached && nearest.result == 3);
    }

    #[test]
    fn noise_in_the_times_of_equal_work_changes_nothing() {
        for cpu in [0.5, 0.9, 1.0, 1.1, 2.0] {
            let outcomes = [outcome("grid", 16, cpu, 3.8), outcome("sobol", 16, 1.0, 3.7)];
            assert_eq!(Advice::new(&outcomes, 4.0).result, 1);
        }
        for cpu in [0.9, 1.0, 1.1] {
            let outcomes = [outcome("grid", 16, cpu, 3.8), outcome("auto", 12, 1.0, 3.7)];
            assert_eq!(Advice::new(&outcomes, 4.0).result, 1);
        }
    }

    #[test]
    fn a_plain_background_does_not_excuse_a_jagged_subject() {
        let mut outcomes = [outcome("none", 1, 1.0, 0.5), outcome("sobol", 16, 16.0, 0.1)];
        outcomes[0].region_error = 15.0;
        assert_eq!(Advice::new(&outcomes, 1.0).result, 1);
    }
}
