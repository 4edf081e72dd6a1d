//! Tells narrow lobes, which photons go on from, from broad ones, which gather them.

use raytile_math::{LaneMask, Wide3, simd::*};

use super::{Bsdf, BsdfSample};
use crate::warp::peak;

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

    /// The lanes with such a lobe that rays can be aimed from.
    #[inline(always)]
    pub fn is_narrow_and_rough(&self) -> LaneMask {
        let is_rough = self.facets.ggx_alpha.simd_gt(0.0);
        self.is_diffusing() & LaneMask::of(is_rough & self.narrow_share().simd_gt(0.0))
    }

    /// The opaque lanes that have some other lobe.
    #[inline(always)]
    pub fn has_broad_lobe(&self) -> LaneMask {
        let is_broad = self.facets.ggx_alpha.simd_ge(NARROW) | peak(self.albedo).simd_gt(0.0);
        LaneMask::of(is_broad & !self.in_glass())
    }

    /// Those in which a broad lobe is a mirror's.
    #[inline(always)]
    pub fn has_broad_mirror(&self) -> LaneMask {
        let Some(mirror) = &self.mirror else { return LaneMask::NONE };
        LaneMask::of(mirror.share.simd_gt(0.0) & self.facets.ggx_alpha.simd_ge(NARROW))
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

    #[inline(always)]
    fn in_glass(&self) -> mask32x16<S> {
        self.glass
            .as_ref()
            .map_or(mask32x16::splat(self.albedo.x.token(), false), |glass| glass.lanes)
    }
}
