//! Brings the light of photons to the points near them: Jensen, "Global Illumination using Photon
//! Maps" (1996).
//!
//! `clusters` gathers photons into splats, `fitting` fits those to surfaces, and `map` adds up those
//! at a point.

mod clusters;
mod fitting;
mod map;
mod splat;

use raytile_math::{LaneMask, Lanes3, Wide3, simd::*};

use self::{clusters::Widths, map::Map};
use super::{Points, photon::Photon, walk::Stage};
use crate::bsdf::BroadLobes;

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

    /// The light of photons that some `lanes` reflect. Some are `unseen` by the camera.
    #[inline(always)]
    pub fn reflected<S: Simd>(
        &self,
        simd: S,
        points: &Points,
        lobes: &BroadLobes<S>,
        lanes: LaneMask,
        unseen: LaneMask,
    ) -> Wide3<S> {
        let mut sum = Lanes3::default();
        for (map, lanes) in [(&self.fine, lanes & !unseen), (&self.coarse, lanes & unseen)] {
            if lanes.any() {
                map.look_up(simd, points, lobes, lanes, &mut sum);
            }
        }
        sum.load(simd)
    }
}
