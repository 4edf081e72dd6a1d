//! Draws the directions that photons have come from, so that paths find that light without bias.
//! The idea is Jensen's, "Importance Driven Path Tracing using the Photon Map" (1995).
//!
//! A small lamp seen through a lens is a speck, which moves with the point that sees it. So the
//! guide is made of [beams](beam::Beam), whose lobes move too. `bundles` finds the photons for each,
//! `fit` fits it to them, and `cells` finds those at a point.

mod beam;
mod bundles;
mod cells;
mod fit;

use raytile_math::{LANES, LaneMask, Lanes, SimdLevel, Wide3, simd::*};

use self::{
    beam::{Beams, NUMBERS},
    cells::{Cell, Cells, Probe},
};
use super::{Points, photons::Photon};
use crate::bsdf::Bsdf;

/// One of so many photons helps to place the cells.
const PHOTONS_PER_PROBE: usize = 5;

/// The radiance that it foresees is this many times that of its beams.
const TRUST: f32 = 32.0;

/// It foresees no more than for this irradiance, since few samples meet a focus and many photons do.
/// Glossy surfaces are exempt, as a map knows only the mean of its light's directions.
const FOCUSED: f32 = 8.0;

#[derive(Debug)]
pub(crate) struct Guide(Cells);

/// The beams that reach sixteen points, each weighted by its light.
pub(crate) struct Mixture<'a> {
    points: &'a Points,
    cells: [Option<&'a Cell>; LANES],
    /// For each point, the light of each of its cell's beams.
    lights: [Lanes<f32>; LANES],
    /// The sum of those.
    pub light: Lanes<f32>,
}

impl Guide {
    /// Builds it on the current rayon pool.
    pub(super) fn new(level: SimdLevel, photons: Vec<Photon>) -> Self {
        let probe = |&Photon { position, normal, .. }: &Photon| Probe { position, normal };
        let mut probes = Vec::from_iter(photons.iter().step_by(PHOTONS_PER_PROBE).map(probe));
        Self(Cells::new(level, &Vec::from_iter(&bundles::beams(photons)), &mut probes))
    }

    #[simd]
    pub fn look_up<'a, S: Simd>(
        &'a self,
        simd: S,
        points: &'a Points,
        lanes: LaneMask,
    ) -> Mixture<'a> {
        let (cells, lights, light) = Default::default();
        let mut mixture = Mixture { points, cells, lights, light };
        let (position, mut waiting) = (points.position.load(simd), lanes);
        while waiting.any() {
            let (alike, cell) = self.0.of_first(position, waiting);
            waiting &= !alike;
            let Some(cell) = cell else { continue };
            let beams = load(simd, cell);
            for lane in alike.lanes() {
                let light = beams.light_at(
                    Wide3::splat(simd, points.position.lane(lane)),
                    Wide3::splat(simd, points.shading_normal.lane(lane)),
                );
                (mixture.lights[lane], mixture.light[lane]) = (light.into(), light.reduce_sum());
                mixture.cells[lane] = Some(cell);
            }
        }
        mixture
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, cell: &Cell) -> Beams<S> {
    Beams::new(
        #[inline(always)]
        |row| cell[row].load(simd),
    )
}

impl Mixture<'_> {
    /// Draws a direction for some lit `lanes` from two numbers, and the beam from a third.
    #[inline(always)]
    pub fn sample<S: Simd>(
        &self,
        random: [f32x16<S>; 2],
        choice: f32x16<S>,
        lanes: LaneMask,
    ) -> Wide3<S> {
        let (simd, mut chosen) = (choice.token(), [Lanes::splat(1.0); NUMBERS]);
        for lane in lanes.lanes() {
            let Some(cell) = self.cells[lane] else { continue };
            let (mut left, mut slot) = (choice[lane] * self.light[lane], 0);
            for (each, &light) in self.lights[lane].iter().enumerate() {
                slot = if (left >= 0.0) & (light > 0.0) { each } else { slot };
                left -= light;
            }
            chosen.iter_mut().zip(cell).for_each(|(row, numbers)| row[lane] = numbers[slot]);
        }
        let (position, time) = (self.points.position.load(simd), self.points.time.load(simd));
        self.points.turned(load(simd, &chosen).sample(position, time, random), 1.0)
    }

    /// With which that draws directions.
    #[inline(always)]
    pub fn density<S: Simd>(&self, direction: Wide3<S>, lanes: LaneMask) -> f32x16<S> {
        let (simd, direction) = (direction.x.token(), self.points.turned(direction, -1.0));
        let mut sums = Lanes::splat(0.0);
        for lane in lanes.lanes() {
            let Some(cell) = self.cells[lane] else { continue };
            let densities = load(simd, cell).density(
                Wide3::splat(simd, self.points.position.lane(lane)),
                f32x16::splat(simd, self.points.time[lane]),
                Wide3::splat(simd, direction.lane(lane)),
            );
            sums[lane] = (densities * self.lights[lane].load(simd)).reduce_sum();
        }
        sums.load(simd) / self.light.load(simd).max(f32::MIN_POSITIVE)
    }

    /// The most radiance that paths find without sparkles, in directions of some `density`.
    #[inline(always)]
    pub fn foreseen<S: Simd>(&self, density: f32x16<S>, bsdf: &Bsdf<S>) -> f32x16<S> {
        let light = self.light.load(density.token());
        density * bsdf.is_glossy().select(light, light.min(FOCUSED)) * TRUST
    }
}
