//! The verdict on one scene, from pairs of runs of two builds.
//!
//! Processor time decides, since waiting for a busy machine adds nothing to it. Three other
//! measures catch what it cannot see. They have a wider margin, and need not be proved harmless.

use serde::Serialize;

use super::statistics::{MOST_PAIRS, Ratio, Verdict, is_look, median};

/// The least threshold of wall time, span and memory.
const MARGIN: f64 = 0.25;

/// This many more bytes are no regression. A small render's memory is mostly the program's code.
const MEMORY_SLACK: f64 = 5e6;

/// What one process used.
#[derive(Clone, Copy, Debug)]
pub struct Usage {
    /// Seconds of processor time.
    pub cpu: f64,
    /// Seconds from start to end.
    pub wall: f64,
    /// The peak, in bytes.
    pub memory: f64,
    pub threads: usize,
    /// As in `--stats`, where raytile 0.1.0 has none.
    pub parallelism: Option<f64>,
}

/// What a scene shows of this build.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Finding {
    Faster,
    NoSlower,
    Unclear,
    /// More processor time.
    Slower,
    /// The same work is spread over fewer threads, or waits for longer.
    LessParallel,
    MoreMemory,
}

/// This build over the other, in each measure.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Comparison {
    #[serde(rename = "ratio")]
    pub cpu: Ratio,
    #[serde(rename = "wall_ratio")]
    pub wall: Ratio,
    /// Processor time over parallelism: the least wall time that an idle machine would need.
    #[serde(rename = "span_ratio")]
    pub span: Ratio,
    #[serde(rename = "memory_ratio")]
    pub memory: Ratio,
    #[serde(skip)]
    margin: f64,
    #[serde(skip)]
    memory_margin: f64,
}

impl Comparison {
    /// Compares one or more pairs, each with this build's run first.
    pub fn new(pairs: &[[Usage; 2]], threshold: f64) -> Self {
        let margin = margin(threshold);
        let memory_margin =
            margin.max(MEMORY_SLACK / median(pairs.iter().map(|pair| pair[1].memory)));
        let ratio = |measure: fn(Usage) -> f64, threshold| {
            Ratio::of(pairs.iter().map(|pair| pair.map(measure)), threshold)
        };
        let span = match pairs.as_flattened().iter().all(|run| run.parallelism.is_some()) {
            true => |run: Usage| run.cpu / run.parallelism.unwrap_or(1.0),
            false => |run: Usage| run.cpu / run.threads as f64,
        };
        Self {
            cpu: ratio(|run| run.cpu, threshold),
            wall: ratio(|run| run.wall, margin),
            span: ratio(span, margin),
            memory: ratio(|run| run.memory, memory_margin),
            margin,
            memory_margin,
        }
    }

    /// Every way in which this build is worse, or else one other finding.
    pub fn findings(&self) -> Vec<Finding> {
        let is_worse = |ratio: Ratio| ratio.verdict == Verdict::Slower;
        // More work lengthens the span too, which says nothing of parallelism.
        let excused =
            if is_worse(self.cpu) { self.cpu.estimate * (1.0 + self.margin) } else { 0.0 };
        let is_less_parallel =
            |ratio: Ratio| is_worse(ratio) && ratio.interval.is_some_and(|[low, _]| low > excused);
        let regressions: Vec<Finding> = [
            (is_worse(self.cpu), Finding::Slower),
            (is_less_parallel(self.span) || is_less_parallel(self.wall), Finding::LessParallel),
            (is_worse(self.memory), Finding::MoreMemory),
        ]
        .into_iter()
        .filter_map(|(holds, finding)| holds.then_some(finding))
        .collect();
        if !regressions.is_empty() {
            return regressions;
        }
        let is_suspect = self.wall.estimate.max(self.span.estimate) > 1.0 + self.margin
            || self.memory.estimate > 1.0 + self.memory_margin;
        vec![match self.cpu.verdict {
            _ if is_suspect => Finding::Unclear,
            Verdict::Faster => Finding::Faster,
            Verdict::NoSlower => Finding::NoSlower,
            Verdict::Slower | Verdict::Unclear => Finding::Unclear,
        }]
    }
}

/// The threshold of wall time, span and memory, given that of processor time.
pub fn margin(threshold: f64) -> f64 {
    MARGIN.max(threshold)
}

/// Whether to stop after the latest pair.
pub fn is_settled(pairs: &[[Usage; 2]], threshold: f64) -> bool {
    pairs.len() == MOST_PAIRS
        || is_look(pairs.len())
            && Comparison::new(pairs, threshold).findings() != [Finding::Unclear]
}

#[cfg(test)]
mod tests {
    use super::{
        super::{statistics::FEWEST_PAIRS, workloads::Random},
        *,
    };

    const THRESHOLD: f64 = 0.05;
    const BUILD: Usage =
        Usage { cpu: 1.0, wall: 0.55, memory: 1e7, threads: 2, parallelism: Some(1.8) };

    /// A busy machine whose speed wanders by a third, with jitter and an occasional long stall. It
    /// gives a process one core's worth of time on average, however many threads it has.
    struct BusyMachine {
        random: Random,
        jitter: f64,
        clock: f64,
    }

    impl BusyMachine {
        fn run(&mut self, build: Usage) -> Usage {
            self.clock += 1.0;
            let drift = 1.0 + (self.clock / 15.0).sin() / 6.0;
            let jitter = (self.jitter * self.random.normal()).exp();
            let stalls = self.random.between(0.0, 1.0) < 0.05;
            let stall = if stalls { self.random.between(1.5, 5.0) } else { 1.0 };
            let cpu = build.cpu * drift * jitter * stall;
            let evenness = self.random.between(0.5, 1.0);
            Usage {
                cpu,
                wall: cpu * self.random.between(0.6, 1.6),
                memory: build.memory * self.random.between(0.95, 1.05),
                parallelism: build.parallelism.map(|most| 1.0 + (most - 1.0) * evenness),
                ..build
            }
        }
    }

    /// The outcome, and the pairs that it took, of each of 100 seeded trials.
    fn trials([ours, theirs]: [Usage; 2], jitter: f64, most: usize) -> Vec<(Comparison, usize)> {
        let trial = |seed| {
            let mut machine = BusyMachine { random: Random::new(seed), jitter, clock: seed as f64 };
            let mut pairs = Vec::new();
            while pairs.len() < most && !is_settled(&pairs, THRESHOLD) {
                if machine.random.between(0.0, 1.0) < 0.5 {
                    pairs.push([machine.run(ours), machine.run(theirs)]);
                } else {
                    let first = machine.run(theirs);
                    pairs.push([machine.run(ours), first]);
                }
            }
            (Comparison::new(&pairs, THRESHOLD), pairs.len())
        };
        (0..100).map(trial).collect()
    }

    fn costing(cpu: f64) -> [Usage; 2] {
        [Usage { cpu, ..BUILD }, BUILD]
    }

    fn count(trials: &[(Comparison, usize)], finding: Finding) -> usize {
        trials.iter().filter(|(comparison, _)| comparison.findings() == [finding]).count()
    }

    #[test]
    fn a_tenth_slower_is_caught_through_drift_and_outliers() {
        assert!(count(&trials(costing(1.1), 0.05, 200), Finding::Slower) >= 98);
    }

    #[test]
    fn identical_builds_pass_however_wild_the_wall_time() {
        let trials = trials(costing(1.0), 0.05, 200);
        let passes = count(&trials, Finding::NoSlower);
        assert!(passes >= 98 && passes + count(&trials, Finding::Unclear) == 100);
    }

    #[test]
    fn a_much_faster_build_is_called_faster() {
        assert!(count(&trials(costing(0.5), 0.05, 200), Finding::Faster) >= 80);
    }

    #[test]
    fn more_work_is_not_called_lost_parallelism() {
        assert!(count(&trials(costing(2.0), 0.05, 200), Finding::Slower) >= 98);
    }

    #[test]
    fn an_idle_worker_shows_though_wall_time_hides_it() {
        let ours = Usage { parallelism: Some(1.0), ..BUILD };
        assert!(count(&trials([ours, BUILD], 0.05, 200), Finding::LessParallel) >= 98);
    }

    #[test]
    fn against_a_build_that_tells_no_parallelism_the_threads_are_counted() {
        let released = Usage { parallelism: None, ..BUILD };
        let one_thread = Usage { threads: 1, parallelism: Some(1.0), ..BUILD };
        assert!(count(&trials([one_thread, released], 0.05, 200), Finding::LessParallel) >= 98);
        assert!(count(&trials([BUILD, released], 0.05, 200), Finding::NoSlower) >= 98);
    }

    #[test]
    fn a_build_that_waits_shows_in_wall_time() {
        let pairs = [[Usage { wall: 1.0, ..BUILD }, BUILD]; FEWEST_PAIRS];
        assert_eq!(Comparison::new(&pairs, THRESHOLD).findings(), [Finding::LessParallel]);
    }

    #[test]
    fn twice_the_memory_is_caught_even_in_a_faster_build() {
        let ours = Usage { cpu: 0.5, memory: 2e7, ..BUILD };
        assert_eq!(count(&trials([ours, BUILD], 0.05, 200), Finding::MoreMemory), 100);
    }

    #[test]
    fn a_few_megabytes_more_are_no_regression() {
        let pairs = [[Usage { memory: 1.4e7, ..BUILD }, BUILD]; FEWEST_PAIRS];
        assert_eq!(Comparison::new(&pairs, THRESHOLD).findings(), [Finding::NoSlower]);
    }

    #[test]
    fn heavy_noise_is_no_pass() {
        let trials = trials(costing(1.1), 0.5, 30);
        assert_eq!(count(&trials, Finding::NoSlower), 0);
        assert!(count(&trials, Finding::Unclear) >= 95);
    }

    #[test]
    fn intervals_hold_the_truth_despite_early_stopping() {
        for truth in [1.0, 1.05, 1.1] {
            let holds = |(comparison, _): &&(Comparison, usize)| {
                comparison.cpu.interval.is_some_and(|[low, high]| low <= truth && truth <= high)
            };
            let trials = trials(costing(truth), 0.05, 100);
            assert!(trials.iter().filter(holds).count() >= 95, "{truth}");
        }
    }

    #[test]
    fn less_noise_stops_sooner() {
        let pairs =
            |jitter| median(trials(costing(1.0), jitter, 200).iter().map(|trial| trial.1 as f64));
        assert!(pairs(0.01) <= 26.0 && pairs(0.01) < pairs(0.08));
    }

    #[test]
    fn too_few_pairs_decide_nothing() {
        let compare = |count| Comparison::new(&vec![costing(2.0); count], THRESHOLD);
        assert!((1..FEWEST_PAIRS).all(|count| compare(count).findings() == [Finding::Unclear]));
        assert_eq!(compare(FEWEST_PAIRS).findings(), [Finding::Slower]);
        assert!((compare(FEWEST_PAIRS).cpu.estimate - 2.0).abs() < 1e-12);
    }
}
