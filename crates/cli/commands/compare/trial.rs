//! One strategy at one level of effort, and how it fared.

use std::{fmt, iter};

use raytile::scene::Sampling;
use serde::Serialize;

use crate::terminal::{three_digits, time};

/// The count at which the report shows the error map and pattern of a strategy.
const FEATURED_SPP: u32 = 16;

/// The keys of `[sampling]` that a trial sets.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Trial {
    pub aa: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    spp: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    depth: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    noise: Option<f64>,
    /// Whether the report shows the error map and pattern of this trial. One of each series is.
    #[serde(skip)]
    pub featured: bool,
}

impl Trial {
    pub fn new(aa: &str, spp: Option<u32>) -> Self {
        Self { aa: aa.into(), spp, depth: None, noise: None, featured: true }
    }

    /// A strategy at rising levels of effort, set by whichever key decides its rays.
    pub fn series(aa: &str, highest_spp: u32, noise: f64) -> Vec<Self> {
        let plain = Self::new(aa, None);
        match aa {
            "none" | "supersample" => vec![plain],
            "adaptive" => (1..=4)
                .map(|depth| Self { depth: Some(depth), featured: depth == 3, ..plain.clone() })
                .collect(),
            "auto" => [2.0, 1.0, 0.5, 0.25]
                .map(|factor| Self {
                    noise: Some(f64::min(factor * noise, 1.0)),
                    featured: factor == 1.0,
                    ..Self::new(aa, Some(highest_spp))
                })
                .into(),
            _ => iter::successors(Some(4), |spp| Some(4 * spp))
                .take_while(|&spp| spp < highest_spp)
                .chain([highest_spp])
                .map(|spp| Self {
                    featured: spp == FEATURED_SPP.min(highest_spp),
                    ..Self::new(aa, Some(spp))
                })
                .collect(),
        }
    }

    /// The scene's table with this trial's keys.
    pub fn sampling(&self, scene: &Sampling) -> Sampling {
        Sampling {
            aa: Some(self.aa.clone()),
            spp: self.spp,
            depth: self.depth.unwrap_or(scene.depth),
            noise: self.noise,
            heat_map: false,
            ..scene.clone()
        }
    }

    /// The options of `render` that make this trial.
    pub fn options(&self) -> String {
        let options = [
            Some(format!("--aa {}", self.aa)),
            self.spp.map(|spp| format!("--spp {spp}")),
            self.noise.map(|noise| format!("--noise {noise}")),
            self.depth.map(|depth| format!("--set sampling.depth={depth}")),
        ];
        options.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }

    /// The trial of one strategy that should take `cpu_seconds`, judging by its outcomes. It stays
    /// within the efforts that were tried.
    pub fn lasting(cpu_seconds: f64, series: &[Outcome]) -> Self {
        let Some(next) = series.iter().position(|outcome| outcome.cpu_seconds >= cpu_seconds)
        else {
            return series[series.len() - 1].trial.clone();
        };
        let (low, high) = (&series[next.saturating_sub(1)], &series[next]);
        let share =
            (cpu_seconds / low.cpu_seconds).ln() / (high.cpu_seconds / low.cpu_seconds).ln();
        if next == 0 || !share.is_finite() {
            return high.trial.clone();
        }
        let (low, high) = (&low.trial, &high.trial);
        let between = |low: f64, high: f64| low * (high / low).powf(share);
        let whole = |(low, high): (u32, u32)| between(low.into(), high.into()).round() as u32;
        let noise = low.noise.zip(high.noise).filter(|&(low, _)| low > 0.0);
        Self {
            spp: low.spp.zip(high.spp).map(whole),
            depth: low.depth.zip(high.depth).map(whole),
            noise: noise.map(|(low, high)| (1e4 * between(low, high)).round() / 1e4).or(low.noise),
            ..low.clone()
        }
    }

    pub fn effort(&self) -> Option<String> {
        let noise = self.noise.map(|noise| format!("noise {noise}"));
        let depth = self.depth.map(|depth| format!("depth {depth}"));
        noise.or(depth).or(self.spp.map(|spp| format!("spp {spp}")))
    }
}

impl fmt::Display for Trial {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.effort() {
            Some(effort) => write!(formatter, "{}, {effort}", self.aa),
            None => formatter.write_str(&self.aa),
        }
    }
}

/// The seconds that one render takes.
#[derive(Clone, Copy)]
pub struct Timing {
    pub cpu: f64,
    pub wall: f64,
}

/// A trial's row of the table. An infinite figure, of a picture with no error, is `null` in JSON.
#[derive(Serialize)]
pub struct Outcome {
    #[serde(flatten)]
    pub trial: Trial,
    /// The least of `cpu_times`.
    pub cpu_seconds: f64,
    cpu_times: Vec<f64>,
    /// The least of `times`, which are wall times.
    seconds: f64,
    times: Vec<f64>,
    /// Camera rays, culled ones included.
    pub rays_per_pixel: f64,
    /// In 8-bit levels.
    pub rms_error: f64,
    /// The same in the worst region.
    pub region_error: f64,
    psnr: f64,
    /// 1 / (`rms_error`² × `cpu_seconds`).
    efficiency: f64,
}

impl Outcome {
    pub fn new(
        trial: Trial,
        timing: Timing,
        rays_per_pixel: f64,
        [rms_error, region_error]: [f64; 2],
    ) -> Self {
        let mut outcome = Self {
            trial,
            cpu_seconds: f64::INFINITY,
            cpu_times: Vec::new(),
            seconds: f64::INFINITY,
            times: Vec::new(),
            rays_per_pixel,
            rms_error,
            region_error,
            psnr: 20.0 * (255.0 / rms_error).log10(),
            efficiency: 0.0,
        };
        outcome.add_timing(timing);
        outcome
    }

    pub fn add_timing(&mut self, Timing { cpu, wall }: Timing) {
        self.cpu_times.push(cpu);
        self.times.push(wall);
        self.cpu_seconds = self.cpu_seconds.min(cpu);
        self.seconds = self.seconds.min(wall);
        self.efficiency = (self.rms_error * self.rms_error * self.cpu_seconds).recip();
    }
}

/// The outcomes of each strategy.
pub fn by_strategy(outcomes: &[Outcome]) -> impl Iterator<Item = &[Outcome]> {
    outcomes.chunk_by(|a, b| a.trial.aa == b.trial.aa)
}

/// The table's text, headings first.
pub fn rows(outcomes: &[Outcome]) -> Vec<Vec<String>> {
    #[rustfmt::skip]
    let headings = [
        "strategy", "processor", "wall", "rays/pixel", "RMS error", "worst region", "PSNR (dB)",
        "efficiency",
    ];
    let row = |outcome: &Outcome| {
        vec![
            outcome.trial.to_string(),
            time(outcome.cpu_seconds),
            time(outcome.seconds),
            format!("{:.1}", outcome.rays_per_pixel),
            format!("{:.2}", outcome.rms_error),
            format!("{:.1}", outcome.region_error),
            format!("{:.1}", outcome.psnr),
            three_digits(outcome.efficiency),
        ]
    };
    iter::once(headings.map(String::from).into()).chain(outcomes.iter().map(row)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_series_ends_at_the_highest_count_and_features_one_trial() {
        for (highest, counts) in
            [(1, &[1][..]), (9, &[4, 9]), (16, &[4, 16]), (99, &[4, 16, 64, 99])]
        {
            let series = |aa| Trial::series(aa, highest, 0.04);
            assert_eq!(series("sobol").iter().flat_map(|t| t.spp).collect::<Vec<_>>(), counts);
            for aa in Sampling::STRATEGIES {
                assert_eq!(series(aa).iter().filter(|trial| trial.featured).count(), 1, "{aa}");
            }
        }
    }

    #[test]
    fn figures_follow_the_least_processor_time() {
        let timing = |cpu, wall| Timing { cpu, wall };
        let mut outcome =
            Outcome::new(Trial::new("grid", Some(4)), timing(0.5, 0.3), 4.0, [2.55, 9.0]);
        outcome.add_timing(timing(0.1, 0.9));
        outcome.add_timing(timing(0.3, 0.2));
        let row = ["grid, spp 4", "100 ms", "200 ms", "4.0", "2.55", "9.0", "40.0", "1.54"];
        assert_eq!(rows(&[outcome])[1], row);
    }

    #[test]
    fn effort_is_matched_to_a_time() {
        // Each level takes four times as long as the last, and the first 4 seconds.
        let lasting = |seconds, aa| {
            let outcome = |(level, trial)| {
                let cpu = 4f64.powi(level);
                Outcome::new(trial, Timing { cpu, wall: cpu }, 1.0, [1.0; 2])
            };
            let series: Vec<_> = (1..).zip(Trial::series(aa, 256, 0.04)).map(outcome).collect();
            Trial::lasting(seconds, &series).to_string()
        };
        for (seconds, spp) in [(0.0, 4), (4.0, 4), (37.0, 37), (64.0, 64), (999.0, 256)] {
            assert_eq!(lasting(seconds, "sobol"), format!("sobol, spp {spp}"));
        }
        assert_eq!(lasting(32.0, "auto"), "auto, noise 0.0283");
        assert_eq!(lasting(50.0, "adaptive"), "adaptive, depth 3");
        assert_eq!(lasting(50.0, "none"), "none");
    }
}
