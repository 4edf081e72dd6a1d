//! Tells narrow lobes, which photons go on from, from broad ones, which gather them.

use std::f32::consts::FRAC_1_PI;

use raytile_math::{LaneMask, Wide3, simd::*};

use super::{Bsdf, BsdfSample, Scattered, ggx};
use crate::{spread::WIDEST_LOST, warp::peak};

/// Below this width, a GGX lobe makes too bright a spot of a sun for other paths to find by chance.
pub(crate) const NARROW: f32 = 0.125;

impl<S: Simd> Bsdf<S> {
    /// The probability of drawing from a [narrow](NARROW) lobe.
    #[inline(always)]
    pub fn narrow_share(&self) -> f32x16<S> {
        let zero = self.facets.ggx_alpha * 0.0;
        let share = self.mirror.as_ref().map_or(zero, |mirror| mirror.share);
        let share = self.in_glass().select(zero + 1.0, share);
        self.facets.ggx_alpha.simd_lt(NARROW).select(share, zero)
    }

    /// The opaque lanes that have some other lobe.
    #[inline(always)]
    pub fn has_broad_lobe(&self) -> LaneMask {
        let is_broad = self.facets.ggx_alpha.simd_ge(NARROW) | peak(self.albedo).simd_gt(0.0);
        LaneMask::of(is_broad & !self.in_glass())
    }

    /// Whether there is a mirror whose lobe is wide enough to show caustics. None so wide is ever
    /// taken as smooth, so photons and paths agree on it.
    #[inline(always)]
    pub fn is_glossy(&self) -> mask32x16<S> {
        let share = self.mirror.as_ref().map_or(self.facets.ggx_alpha * 0.0, |mirror| mirror.share);
        share.simd_gt(0.0) & self.facets.ggx_alpha.simd_ge(WIDEST_LOST)
    }

    /// The lanes of a sample that were drawn from such a broad lobe, and those from a narrow one.
    #[inline(always)]
    pub fn lobes_of(&self, sample: &BsdfSample<S>) -> (LaneMask, LaneMask) {
        let is_narrow = self.facets.ggx_alpha.simd_lt(NARROW) & !sample.is_diffuse;
        (LaneMask::of(!is_narrow & !self.in_glass()), LaneMask::of(is_narrow))
    }

    /// The share of the rays drawn `toward` a direction that come from narrow lobes.
    #[inline(always)]
    pub fn narrow_part(&self, toward: Wide3<S>) -> f32x16<S> {
        let density = self.opaque(toward, self.facets.ggx_alpha).density;
        let part = -self.in_glass().select(density * 0.0, self.matte_part(toward, density)) + 1.0;
        self.facets.ggx_alpha.simd_lt(NARROW).select(part, density * 0.0)
    }

    /// The directions that go through the surface.
    #[inline(always)]
    pub fn transmits(&self, toward: Wide3<S>) -> LaneMask {
        LaneMask::of(self.facets.normal.dot(toward).simd_lt(0.0))
    }

    /// What the broad lobes make of a unit of irradiance. `toward` is the mean of its directions,
    /// which is short if they disagree.
    #[inline(always)]
    pub fn broad(&self, toward: Wide3<S>) -> Wide3<S> {
        let (matte, is_rough) = (self.albedo * FRAC_1_PI, self.facets.ggx_alpha.simd_gt(0.0));
        if self.mirror.is_none() || !is_rough.any_true() {
            return matte;
        }
        let spread = (-toward.dot(toward) + 1.0).max(0.0).sqrt();
        let (toward, ggx_alpha) =
            (toward.normalize(), ggx::widened(self.facets.ggx_alpha, spread).sqrt());
        let cosine = self.facets.normal.dot(toward);
        // Under a narrow coat, that is as much as the paths drawn from the base would bring.
        let Scattered { value, density } = self.opaque(toward, ggx_alpha);
        let part = self
            .facets
            .ggx_alpha
            .simd_ge(NARROW)
            .select(cosine * 0.0 + 1.0, self.matte_part(toward, density));
        Wide3::select(is_rough & cosine.simd_gt(0.0), value * (part / cosine), matte)
    }

    #[inline(always)]
    fn in_glass(&self) -> mask32x16<S> {
        self.glass
            .as_ref()
            .map_or(mask32x16::splat(self.albedo.x.token(), false), |glass| glass.lanes)
    }
}
