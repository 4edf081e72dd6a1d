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

#[derive(Debug)]
pub(crate) struct Maps {
    /// Of the light that the guide does not foresee.
    fine: Map,
    /// Of all, for surfaces that are seen only by their glow, where a sharp focus would sparkle.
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
        let mut sum = Irradiance::default();
        for (map, lanes) in [(&self.fine, lanes & !unseen), (&self.coarse, lanes & unseen)] {
            if lanes.any() {
                map.look_up(simd, points, lanes, &mut sum);
            }
        }
        sum
    }
}
