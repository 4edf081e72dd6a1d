//! Brings the light of photons to the points near them: Jensen, "Global Illumination using Photon
//! Maps" (1996).
//!
//! `clusters` gathers photons into splats, `fitting` fits those to surfaces, and `map` adds up those
//! at a point.

mod clusters;
mod fitting;
mod map;
mod splat;

use raytile_math::{LaneMask, simd::*};

pub(crate) use self::map::Irradiance;
use self::{clusters::Widths, map::Map};
use super::{Points, photons::Photon, walk::Stage};

/// The coarse map's blur is not seen from this many times its splats' radius.
const FAR: f32 = 3.0;

#[derive(Debug)]
pub(crate) struct Maps {
    fine: Map,
    /// For surfaces that are seen only by their glow on far ones, where a sharp focus would sparkle.
    coarse: Map,
}

impl Maps {
    /// Builds them from `many` photons and from a `few`, on the current rayon pool.
    pub(super) fn new(many: Vec<Photon>, few: Vec<Photon>, stage: &Stage<'_>) -> Self {
        let [fine, coarse] = [(many, Widths::FINE), (few, Widths::COARSE)]
            .map(|(photons, widths)| Map::new(widths.splats(photons, stage)));
        Self { fine, coarse }
    }

    /// The light that photons bring to some `lanes`, of which some are `unseen` by the camera.
    #[inline(always)]
    pub fn irradiance<S: Simd>(
        &self,
        simd: S,
        points: &Points,
        lanes: LaneMask,
        unseen: LaneMask,
    ) -> Irradiance {
        let is_far = points.distance.load(simd).simd_gt(FAR * self.coarse.typical_radius);
        let (mut sum, unseen) = (Irradiance::default(), unseen & LaneMask::of(is_far));
        for (map, lanes) in [(&self.fine, lanes & !unseen), (&self.coarse, lanes & unseen)] {
            if lanes.any() {
                map.look_up(simd, points, lanes, &mut sum);
            }
        }
        sum
    }
}
