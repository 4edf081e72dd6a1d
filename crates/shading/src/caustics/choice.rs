//! Draws the lamp that a photon leaves: half of the time by power, and else by the light that it
//! gives to what the camera sees. So the nearest of a town's lamps get enough photons.

use raytile_math::nalgebra::Vector3;

use super::survey::Sighting;
use crate::{Emitters, emitters::cluster};

/// How many visible points stand for all.
const POINTS: usize = 16;

/// Each stands for what is within this share of its distance from the camera.
const REACH: f32 = 0.25;

/// Each bright emitter, and the sum of the weights up to its own.
#[derive(Debug)]
pub(super) struct Choice(Vec<(u32, f64)>);

impl Choice {
    /// `None` if no lamp is bright, or nothing was sighted.
    pub fn new(emitters: &Emitters, sightings: &[Sighting]) -> Option<Self> {
        let points = Vec::from_iter(sightings.iter().step_by(sightings.len() / POINTS + 1));
        let weights = Vec::from_iter(emitters.bright().map(|(index, glow)| {
            let lamp = cluster(emitters.get(index), 0.0);
            let falloff = |point: &&Sighting| {
                let squared = (Vector3::from(lamp.center) - point.seen).norm_squared();
                let reach = REACH * point.depth + lamp.radius;
                f64::from(squared + reach * reach).recip()
            };
            let power = f64::from(glow) * f64::from(lamp.power);
            (index, power, power * points.iter().map(falloff).sum::<f64>())
        }));
        let all_power: f64 = weights.iter().map(|weight| weight.1).sum();
        let all_light: f64 = weights.iter().map(|weight| weight.2).sum();
        let mut total = 0.0;
        let list = Vec::from_iter(weights.into_iter().map(|(index, power, light)| {
            total += power / all_power + light / all_light;
            (index, total)
        }));
        total.is_normal().then_some(Self(list))
    }

    /// An emitter, and its probability.
    pub fn draw(&self, random: f32) -> (u32, f32) {
        let total = self.0[self.0.len() - 1].1;
        let place = self.0.partition_point(|each| each.1 <= f64::from(random) * total);
        let ((emitter, end), start) =
            (self.0[place], place.checked_sub(1).map_or(0.0, |before| self.0[before].1));
        (emitter, ((end - start) / total) as f32)
    }
}
