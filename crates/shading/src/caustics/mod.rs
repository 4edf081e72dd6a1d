//! The light of a sun that mirrors and glass send on, from a photon map: Jensen, "Global
//! Illumination using Photon Maps" (1996).
//!
//! A path from the camera cannot aim at that light, and meets it too rarely for any count of
//! samples. So it is traced from the other end, once for the whole picture:
//!
//! - `targets` finds the mirrors and glass that visible surfaces see.
//! - `photons` sends the sun's light at them, and notes where it lands.
//! - `splats` gathers photons into soft discs, and `map` adds up those at a point.
//!
//! A BSDF's lobes are *broad* or *narrow*. Photons pass one or more narrow ones and end at a broad
//! one, and the camera's paths leave out just that light.

mod map;
mod photons;
mod splats;
mod sun;
mod targets;
mod walk;

use raytile_math::{HitPacket, LaneMask, RayPacket, Wide3, dispatch, simd::*};

pub(crate) use self::map::Irradiance;
use self::{
    map::Map,
    photons::Emission,
    splats::{Splat, Widths},
    sun::Sun,
    targets::Targets,
    walk::Stage,
};
use crate::{Overview, Sky, materials::MaterialTable, warp::mean};

/// One photon is sent for so many samples of the picture, within some limits.
const SAMPLES_PER_PHOTON: u64 = 8;
const PHOTONS: [u64; 2] = [1 << 15, 1 << 22];

/// One photon in so many makes the coarse map.
const COARSE_SHARE: u32 = 16;

/// A ray that is aimed at the sky brings up to this many times the light that it was aimed at.
const AIMED_RANGE: f32 = 2.0;

#[derive(Debug)]
pub(crate) struct Caustics {
    /// Photons carry the sky's light above this.
    floor: f32,
    targets: Targets,
    fine: Map,
    /// For surfaces that are seen only by their glow on others, where a sharp focus would sparkle.
    coarse: Map,
}

impl Caustics {
    /// Traces the photons on the current rayon pool. `None` if the picture needs none.
    pub fn new(
        overview: &dyn Overview,
        table: &MaterialTable,
        sky: &Sky,
        depth: u32,
    ) -> Option<Self> {
        let floor = sky.sun_floor().filter(|_| table.has_narrow_lobes())?;
        let sun = dispatch!(overview.level(), simd => Sun::new(simd, sky, floor))?;
        let stage = &Stage { overview, table, depth };
        let targets = Targets::find(stage)?;
        let count = (overview.samples() / SAMPLES_PER_PHOTON).clamp(PHOTONS[0], PHOTONS[1]) as u32;
        let map = |count: u32, widths: Widths| {
            let photons = Emission::new(stage, &targets, &sun, count).trace();
            Map::new(Splat::gather(photons, widths, stage))
        };
        let (fine, coarse) = (map(count, Widths::FINE), map(count / COARSE_SHARE, Widths::COARSE));
        Some(Self { floor, targets, fine, coarse })
    }

    /// The light that photons bring to some `lanes`, of which some are `unseen` by the camera.
    #[inline(always)]
    pub fn irradiance<S: Simd>(
        &self,
        simd: S,
        hit: &HitPacket,
        lanes: LaneMask,
        unseen: LaneMask,
    ) -> Irradiance<S> {
        let mut sum = Irradiance::none(simd);
        for (map, lanes) in [(&self.fine, lanes & !unseen), (&self.coarse, lanes & unseen)] {
            if lanes.any() {
                map.add(simd, hit, lanes, &mut sum);
            }
        }
        sum
    }

    /// How much of the sky a ray brings that was aimed at some `radiance`.
    #[inline(always)]
    pub fn aimed_ceiling<S: Simd>(&self, radiance: Wide3<S>) -> f32x16<S> {
        aimed_ceiling(self.floor, radiance)
    }

    /// The share of the sky's `radiance` that photons bring back along some `lanes` of rays: what
    /// is above a `ceiling`, or without one all that they carry.
    #[inline(always)]
    pub fn share<S: Simd>(
        &self,
        rays: &RayPacket,
        radiance: Wide3<S>,
        ceiling: Option<f32x16<S>>,
        lanes: LaneMask,
    ) -> f32x16<S> {
        let simd = radiance.x.token();
        let zero = f32x16::splat(simd, 0.0);
        let share = share_above(radiance, ceiling.unwrap_or(zero + self.floor));
        let bright = lanes & LaneMask::of(share.simd_gt(0.0));
        if bright.is_empty() {
            return zero;
        }
        let density = self.targets.density(simd, rays);
        (bright.load(simd) & density.simd_gt(0.0)).select(share, zero)
    }
}

#[inline(always)]
fn aimed_ceiling<S: Simd>(floor: f32, radiance: Wide3<S>) -> f32x16<S> {
    (mean(radiance) * AIMED_RANGE).max(floor)
}

#[inline(always)]
fn share_above<S: Simd>(radiance: Wide3<S>, level: f32x16<S>) -> f32x16<S> {
    -(level / mean(radiance)).min(1.0) + 1.0
}
