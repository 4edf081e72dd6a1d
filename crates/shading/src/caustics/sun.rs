//! The light of a sky above some floor, as rays of equal power.

use raytile_math::{LANES, LaneMask, Lanes, Wide3, gather, simd::*, sobol_pair};

use super::share_above;
use crate::{Sky, warp::mean};

/// How many directions are drawn from the whole sky, and how many stand for its sun.
const CANDIDATES: usize = 1 << 15;
const RAYS: usize = 1 << 12;

pub(super) struct Sun<'a> {
    pub sky: &'a Sky,
    pub floor: f32,
    /// The direction and the radiance of each.
    rays: Vec<[f32; 6]>,
    /// The integral of the light above the floor, as the mean of the channels.
    power: f32,
}

/// Directions toward the sun.
pub(super) struct SunSample<S: Simd> {
    pub toward: Wide3<S>,
    pub radiance: Wide3<S>,
    pub density: f32x16<S>,
}

impl<'a> Sun<'a> {
    /// Resamples directions that the sky draws. `None` if none is above the floor.
    #[simd]
    pub fn new<S: Simd>(simd: S, sky: &'a Sky, floor: f32) -> Option<Self> {
        let (mut candidates, mut total, zero) = (Vec::new(), 0.0, f32x16::splat(simd, 0.0));
        for first in (0..CANDIDATES).step_by(LANES) {
            let index = Lanes::<u32>(std::array::from_fn(|lane| (first + lane) as u32)).load(simd);
            let sample = sky.sample(sobol_pair(index * 0, index, 0), LaneMask::ALL);
            let radiance = sky.radiance(sample.direction, zero, LaneMask::ALL);
            let weight = mean(radiance) * share_above(radiance, zero + floor) / sample.density;
            for lane in LaneMask::of(weight.simd_gt(0.0) & sample.density.simd_gt(0.0)).lanes() {
                total += f64::from(weight[lane]);
                let ([x, y, z], [r, g, b]) = (sample.direction.lane(lane), radiance.lane(lane));
                candidates.push((total, [x, y, z, r, g, b]));
            }
        }
        let ray = |number: usize| {
            let share = (number as f64 + 0.5) / RAYS as f64;
            Some(candidates.get(candidates.partition_point(|each| each.0 < share * total))?.1)
        };
        let rays = (0..RAYS).map(ray).collect::<Option<_>>()?;
        Some(Self { sky, floor, rays, power: (total / CANDIDATES as f64) as f32 })
    }

    #[inline(always)]
    pub fn sample<S: Simd>(&self, random: f32x16<S>) -> SunSample<S> {
        let [x, y, z, r, g, b] =
            gather(&(random * RAYS as f32).to_int(), LaneMask::ALL, |ray| self.rays[ray]);
        let (toward, radiance) = (Wide3 { x, y, z }, Wide3 { x: r, y: g, z: b });
        SunSample { toward, radiance, density: (mean(radiance) - self.floor) / self.power }
    }
}
