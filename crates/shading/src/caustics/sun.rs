//! Launches photons of equal power from the light of a sky that is above some floor.

use raytile_math::{LANES, LaneMask, Lanes, Wide3, gather, simd::*, sobol_pair};

use super::{
    launch::Launch,
    survey::Sighting,
    targets::Targets,
    walk::{FREE, Stage, Walks},
};
use crate::{Sky, warp::mean};

/// How many directions are drawn from the whole sky, and how many stand for its sun.
const CANDIDATES: usize = 1 << 15;
const RAYS: usize = 1 << 12;

/// How many endless surfaces may lie between the rest and the sky.
const MOST_PLANES: usize = 4;

/// A ray that is aimed at the sky through glass brings up to this many times the light that it was
/// aimed at.
const AIMED_RANGE: f32 = 2.0;

#[derive(Debug)]
pub(crate) struct Sun {
    pub(super) sky: Sky,
    pub floor: f32,
    /// The direction and the radiance of each.
    rays: Vec<[f32; 6]>,
    /// The integral of the light above the floor, as the mean of the channels.
    power: f32,
    pub targets: Targets,
}

/// The share of some `radiance` that lies below a `level`.
#[inline(always)]
pub(crate) fn share_below<S: Simd>(level: f32x16<S>, radiance: f32x16<S>) -> f32x16<S> {
    (level / radiance.max(f32::MIN_POSITIVE)).min(1.0)
}

impl Sun {
    /// Resamples directions that the sky draws. `None` if it has no sun that needs photons.
    #[simd]
    pub(super) fn new<S: Simd>(simd: S, sky: &Sky, sightings: &[Sighting]) -> Option<Self> {
        let floor = sky.sun_floor()?;
        let (mut candidates, mut total, zero) = (Vec::new(), 0.0, f32x16::splat(simd, 0.0));
        for first in (0..CANDIDATES).step_by(LANES) {
            let index = Lanes::<u32>(std::array::from_fn(|lane| (first + lane) as u32)).load(simd);
            let sample = sky.sample(sobol_pair(u32x16::splat(simd, 0), index, 0), LaneMask::ALL);
            let radiance = sky.radiance(sample.direction, zero, LaneMask::ALL);
            let weight = (mean(radiance) - floor) / sample.density;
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
        let rays: Vec<[f32; 6]> = (0..RAYS).map(ray).collect::<Option<_>>()?;
        let targets = Targets::new(sightings, |number, _| {
            let [x, y, z, ..] = rays[number.reverse_bits() >> (usize::BITS - RAYS.ilog2())];
            [x, y, z].into()
        })?;
        Some(Self {
            sky: sky.clone(),
            floor,
            rays,
            targets,
            power: (total / CANDIDATES as f64) as f32,
        })
    }

    /// The most light that rays bring which are aimed `toward` the sky. Behind a flat slab, that is
    /// all that they find.
    #[inline(always)]
    pub fn ceiling<S: Simd>(&self, toward: Wide3<S>, lanes: LaneMask) -> f32x16<S> {
        let radiance = self.sky.radiance(toward, toward.x * 0.0, lanes);
        (mean(radiance) * AIMED_RANGE).max(self.floor)
    }

    /// Gives the walks the rays of photons that come from beyond every surface.
    #[simd]
    pub(super) fn launch<S: Simd>(
        &self,
        simd: S,
        stage: &Stage<'_>,
        walks: &mut Walks,
    ) -> Vec<Launch<S>> {
        let (mut launches, endless) = (Vec::new(), f32x16::splat(simd, f32::INFINITY));
        let bounds = stage.overview.bounds().union(self.targets.bounds());
        let (center, radius) = (bounds.center().cast().into(), bounds.size().norm() as f32 / 2.0);
        for (samples, ray) in walks.samples.iter().zip(&mut walks.rays) {
            let drawn = (samples.pair(simd, FREE)[0] * RAYS as f32).to_int();
            let [x, y, z, r, g, b] = gather(&drawn, LaneMask::ALL, |ray| self.rays[ray]);
            let (toward, radiance) = (Wide3 { x, y, z }, Wide3 { x: r, y: g, z: b });
            let point =
                self.targets.line_along(toward, [samples.x.load(simd), samples.y.load(simd)]);
            let outside = (Wide3::splat(simd, center) - point).dot(toward) + radius;
            (ray.origin, ray.direction) = (point.into(), toward.into());
            (ray.near, ray.far) = (outside.into(), endless.into());
            let per_area = self.targets.density_along(simd, ray);
            ray.live = LaneMask::of(per_area.simd_gt(0.0));
            let per_angle = (mean(radiance) - self.floor) / self.power;
            let (scale, spacing) = ((per_area * per_angle).recip(), per_area.sqrt().recip());
            let (emitter, spread) = (u32x16::splat(simd, 0), f32x16::splat(simd, 0.0));
            launches.push(Launch { emitter, radiance, scale, spacing, spread });
        }
        for _ in 0..MOST_PLANES {
            if !stage.trace(walks) || walks.hits.iter().all(|hit| hit.found.is_empty()) {
                break;
            }
            for (ray, hit) in walks.rays.iter_mut().zip(&walks.hits) {
                let beyond = hit.distance.load(simd) * 1.5;
                ray.near = hit.found.load(simd).select(beyond, ray.near.load(simd)).into();
            }
        }
        for ray in &mut walks.rays {
            (ray.direction, ray.near) =
                ((-ray.direction.load(simd)).into(), (-ray.near.load(simd)).into());
        }
        launches
    }
}
