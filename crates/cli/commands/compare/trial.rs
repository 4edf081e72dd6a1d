//! One strategy at one level of effort, and how it fared.

use std::{fmt, iter};

use raytile::scene::Sampling;
use serde::Serialize;

use crate::terminal::{three_digits, time};

/// The count of a strategy that the report shows pictures of.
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
    /// Whether the report shows pictures of this trial. One of each series is.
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
                    noise: Some(factor * noise),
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

    fn effort(&self) -> Option<String> {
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

/// A trial's row of the table. An infinite figure, of a picture with no error, is `null` in JSON.
#[derive(Serialize)]
pub struct Outcome {
    #[serde(flatten)]
    pub trial: Trial,
    /// The fastest of `times`.
    pub seconds: f64,
    times: Vec<f64>,
    /// Camera rays, culled ones included.
    pub rays_per_pixel: f64,
    /// In 8-bit levels.
    pub rms_error: f64,
    psnr: f64,
    /// 1 / (`rms_error`² × `seconds`).
    pub efficiency: f64,
}

impl Outcome {
    pub fn new(trial: Trial, seconds: f64, rays_per_pixel: f64, rms_error: f64) -> Self {
        let mut outcome = Self {
            trial,
            seconds: f64::INFINITY,
            times: Vec::new(),
            rays_per_pixel,
            rms_error,
            psnr: 20.0 * (255.0 / rms_error).log10(),
            efficiency: 0.0,
        };
        outcome.add_time(seconds);
        outcome
    }

    pub fn add_time(&mut self, seconds: f64) {
        self.times.push(seconds);
        self.seconds = self.seconds.min(seconds);
        self.efficiency = (self.rms_error * self.rms_error * self.seconds).recip();
    }
}

/// The table's text, headings first.
pub fn rows(outcomes: &[Outcome]) -> Vec<Vec<String>> {
    let headings = ["strategy", "time", "rays/pixel", "RMS error", "PSNR (dB)", "efficiency"];
    let row = |outcome: &Outcome| {
        vec![
            outcome.trial.to_string(),
            time(outcome.seconds),
            format!("{:.1}", outcome.rays_per_pixel),
            format!("{:.2}", outcome.rms_error),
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
    fn figures_follow_the_fastest_time() {
        let mut outcome = Outcome::new(Trial::new("grid", Some(4)), 0.5, 4.0, 2.55);
        outcome.add_time(0.1);
        outcome.add_time(0.3);
        assert_eq!(rows(&[outcome])[1], ["grid, spp 4", "100 ms", "4.0", "2.55", "40.0", "1.54"]);
    }
}
