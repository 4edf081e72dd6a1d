//! The light that rays can be aimed at after all: that of lamps through a window or a globe.
//!
//! Each vertex aims one more ray at a lamp, and follows it through polished glass. Photons and paths
//! leave out the light that this *detour* brings.

use raytile_math::{LaneMask, Wide3, simd::*};

use super::photon::Photon;
use crate::{Emitters, emitters::Receiver};

/// A narrower aim has less noise, and is taken if it brings this share of what the widest does.
const ENOUGH: f32 = 0.9;

/// A detour is worth its rays if it brings this share of the power of the lamps' photons, and that
/// of the power that has only gone through glass.
const WORTHWHILE: [f32; 2] = [0.02, 0.5];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Detour {
    /// Glass shifts and magnifies a lamp, so rays are aimed at it as if it were so many times larger.
    pub widening: f32,
}

impl Detour {
    /// From the narrowest on.
    pub(super) const ALL: [Self; 4] = [
        Self { widening: 1.0 },
        Self { widening: 1.25 },
        Self { widening: 1.6 },
        Self { widening: 2.5 },
    ];

    /// The place among all of the one to take, by what some `photons` have found.
    pub(super) fn choose(photons: &[Photon]) -> Option<usize> {
        let power = |photon: &Photon| photon.power.sum();
        let brought = |bit: usize| -> f32 {
            photons.iter().filter(|photon| photon.detours >> bit & 1 != 0).map(power).sum()
        };
        let [powers @ .., through]: [f32; Self::ALL.len() + 1] = std::array::from_fn(brought);
        let (most, whole) = (powers.into_iter().fold(0.0, f32::max), photons.iter().map(power));
        let least = (WORTHWHILE[0] * whole.sum::<f32>()).max(WORTHWHILE[1] * through);
        powers.into_iter().position(|own| own >= ENOUGH * most && own > least)
    }

    /// Of some `lanes` of light from an `emitter` that has only gone through glass, those that it
    /// brings. That light comes `toward` vertices.
    #[inline(always)]
    pub fn brings<S: Simd>(
        self,
        emitters: &Emitters,
        emitter: u32x16<S>,
        (at, toward): (&Receiver<S>, &Wide3<S>),
        lanes: LaneMask,
    ) -> LaneMask {
        if lanes.is_empty() {
            return lanes;
        }
        let density =
            emitters.density_of(emitter.token(), at, emitter, toward, self.widening, lanes);
        LaneMask::of(density.simd_gt(0.0))
    }
}
