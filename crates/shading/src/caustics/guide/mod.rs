//! Draws the directions that photons have come from, so that paths find that light without bias.
//! The idea is Jensen's, "Importance Driven Path Tracing using the Photon Map" (1995).
//!
//! A small lamp seen through a lens is a speck, which moves with the point that sees it. So the
//! guide is made of [beams](beam::Beam), whose lobes move too. `bundles` finds the photons for each,
//! `fit` fits it to them, and `cells` finds the `mixture` at a point.

mod beam;
mod bundles;
mod cells;
mod fit;
mod mixture;

use raytile_math::{LaneMask, SimdLevel, simd::*};

use self::cells::{Cells, Probe};
pub(crate) use self::mixture::{Foresight, Mixture};
use super::photon::Photon;
use crate::emitters::Receiver;

/// One of so many photons helps to place the cells.
const PHOTONS_PER_PROBE: usize = 5;

#[derive(Debug)]
pub(crate) struct Guide(Cells);

impl Guide {
    /// Builds it on the current rayon pool.
    pub(super) fn new(level: SimdLevel, photons: Vec<Photon>) -> Self {
        let probe =
            |&Photon { position, normal, time, .. }: &Photon| Probe { position, normal, time };
        let mut probes = Vec::from_iter(photons.iter().step_by(PHOTONS_PER_PROBE).map(probe));
        Self(Cells::new(level, &Vec::from_iter(&bundles::beams(photons)), &mut probes))
    }

    /// Points and directions are as they are at mid-shutter.
    #[inline(always)]
    pub fn look_up<'a, S: Simd>(&'a self, at: &'a Receiver<S>, lanes: LaneMask) -> Mixture<'a, S> {
        Mixture::new(&self.0, at, lanes)
    }
}
