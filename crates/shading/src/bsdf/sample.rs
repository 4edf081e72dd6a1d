//! What a BSDF answers.

use raytile_math::{LaneMask, Wide3, simd::*};

use crate::{direct::masked, warp::mis_weight};

/// What a surface does with light from one direction.
pub(crate) struct Scattered<S: Simd> {
    /// The BSDF times the cosine.
    pub value: Wide3<S>,
    /// With which sampling draws that direction.
    pub density: f32x16<S>,
}

impl<S: Simd> Scattered<S> {
    /// The share of its light that a ray brings to some `lanes`, if it was aimed with this `density`.
    #[inline(always)]
    pub fn weighed(&self, density: f32x16<S>, lanes: LaneMask) -> Wide3<S> {
        let weight = self.value * (mis_weight(density, self.density) / density);
        masked(density.token(), lanes & LaneMask::of(density.simd_gt(0.0)), weight)
    }
}

pub(crate) struct BsdfSample<S: Simd> {
    pub direction: Wide3<S>,
    /// The value over the density. Black where nothing is drawn.
    pub weight: Wide3<S>,
    /// Zero for a perfect mirror or refraction.
    pub density: f32x16<S>,
    /// With which a mirror, or one side of glass, was picked.
    pub chance: f32x16<S>,
    pub is_diffuse: mask32x16<S>,
    pub is_transmitted: mask32x16<S>,
    /// Transmitted, or totally reflected within glass, which is no bounce.
    pub is_passing: mask32x16<S>,
}
