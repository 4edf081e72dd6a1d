//! The surfaces that take photons.
//!
//! A photon has no time. It is kept where its surface is at mid-shutter, which is known for an object
//! that moves as a whole and does not turn. On the others, paths find the light for themselves.

use raytile_math::{LaneMask, Lanes3, Wide3, gather, simd::*};
use raytile_model::Motion;

use crate::interaction::Interaction;

#[derive(Debug)]
pub(crate) struct Receivers {
    /// For each top-level object up to the last that moves, its velocity, and 1 if that is unknown.
    motions: Vec<[f32; 4]>,
}

impl Receivers {
    pub(super) fn new(all: &[Motion]) -> Self {
        let mut motions = vec![[0.0; 4]; all.last().map_or(0, |last| last.object + 1)];
        for &Motion { object, velocity } in all {
            motions[object] = velocity.map_or([0.0, 0.0, 0.0, 1.0], |[x, y, z]| [x, y, z, 0.0]);
        }
        Self { motions }
    }

    /// The lanes that have hit such a surface, and where their points are at mid-shutter.
    #[inline(always)]
    pub fn locate<S: Simd>(
        &self,
        simd: S,
        Interaction { ray, hit }: Interaction<'_>,
    ) -> (LaneMask, Lanes3) {
        let asked = if self.motions.is_empty() { LaneMask::NONE } else { hit.found };
        let [x, y, z, is_unknown] = gather(&hit.object.load(simd), asked, |object| {
            self.motions.get(object).copied().unwrap_or_default()
        });
        let position = Wide3 { x, y, z }.mul_add(-ray.time.load(simd), hit.position.load(simd));
        (hit.found & LaneMask::of(is_unknown.simd_eq(0.0)), position.into())
    }
}
