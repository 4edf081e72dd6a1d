//! The boundary of glass, smooth or rough.
//!
//! A facet may send a ray to the wrong side of the surface, where it would meet more facets. It is
//! mirrored back to its own side instead, so that no light is lost.

use raytile_math::{Wide3, simd::*};

use super::{
    ggx::{Facet, Microfacets},
    sample::{BsdfSample, Scattered},
};
use crate::{
    optics::{fresnel, pane, reflect, refract},
    warp::{grey, keep_above},
};

#[derive(Clone, Copy)]
pub(crate) struct Glass<S: Simd> {
    pub lanes: mask32x16<S>,
    /// The index of refraction before the surface over that beyond it.
    pub ratio: f32x16<S>,
    /// What the glass's colour leaves of light that passes.
    pub filter: Wide3<S>,
    /// Thin panes, which do not bend light.
    pub sheet: mask32x16<S>,
}

impl<S: Simd> Glass<S> {
    /// The share of light that a facet reflects, and where the rest goes.
    #[inline(always)]
    pub fn divide(
        &self,
        direction: Wide3<S>,
        &Facet { normal, cosine }: &Facet<S>,
    ) -> (f32x16<S>, Wide3<S>) {
        let (face, refracted) =
            (fresnel(cosine, self.ratio), refract(direction, normal, cosine, self.ratio));
        let reflectance = self.sheet.select(pane(face), face);
        (reflectance, Wide3::select(self.sheet | face.simd_ge(1.0), direction, refracted))
    }

    /// The light that a facet lets through, and where that goes.
    #[inline(always)]
    pub fn transmit(&self, direction: Wide3<S>, facet: &Facet<S>) -> (Wide3<S>, Wide3<S>) {
        let (reflectance, refracted) = self.divide(direction, facet);
        (self.filter * (-reflectance + 1.0), refracted)
    }

    /// Whether both of its lobes have a width.
    #[inline(always)]
    pub(super) fn is_rough(&self, facets: &Microfacets<S>) -> mask32x16<S> {
        facets.ggx_alpha.simd_gt(0.0) & !self.sheet & (self.ratio - 1.0).abs().simd_gt(0.01)
    }

    #[inline(always)]
    pub(super) fn sample(
        &self,
        facets: &Microfacets<S>,
        facet: &Facet<S>,
        lobe: f32x16<S>,
    ) -> BsdfSample<S> {
        let (reflectance, refracted) = self.divide(facets.direction, facet);
        let (is_transmitted, simd) = (lobe.simd_ge(reflectance), lobe.token());
        let reflected =
            keep_above(reflect(facets.direction, facet.normal, facet.cosine), facets.normal);
        let direction =
            Wide3::select(is_transmitted, keep_above(refracted, -facets.normal), reflected);
        let weight = Wide3::select(is_transmitted, self.filter, Wide3::splat(simd, [1.0; 3]));
        let density = self.evaluate(facets, direction).density;
        BsdfSample {
            direction,
            weight,
            density,
            chance: is_transmitted.select(-reflectance + 1.0, reflectance),
            is_diffuse: mask32x16::splat(simd, false),
            is_transmitted,
            is_passing: is_transmitted | reflectance.simd_ge(1.0),
        }
    }

    #[inline(always)]
    pub(super) fn evaluate(&self, facets: &Microfacets<S>, toward: Wide3<S>) -> Scattered<S> {
        let (simd, is_rough) = (self.ratio.token(), self.is_rough(facets) & self.lanes);
        let (cosine, mut density) = (facets.normal.dot(toward), f32x16::splat(simd, 0.0));
        let is_transmitted = cosine.simd_lt(0.0);
        if is_rough.any_true() {
            for toward in [toward, facets.normal.mul_add(cosine * -2.0, toward)] {
                let own = is_transmitted.select(
                    self.refraction(facets, toward),
                    self.reflection(facets, toward, facets.ggx_alpha),
                );
                density = is_rough.select(density + own, density);
            }
        }
        Scattered {
            value: Wide3::select(is_transmitted, self.filter * density, grey(density)),
            density,
        }
    }

    /// The density of being reflected toward a direction.
    #[inline(always)]
    pub(super) fn reflection(
        &self,
        facets: &Microfacets<S>,
        toward: Wide3<S>,
        ggx_alpha: f32x16<S>,
    ) -> f32x16<S> {
        let (facet, density) = Microfacets { ggx_alpha, ..*facets }.mirroring(toward);
        fresnel(facet.cosine, self.ratio) * density
    }

    /// Likewise of being refracted.
    #[inline(always)]
    pub fn refraction(&self, facets: &Microfacets<S>, toward: Wide3<S>) -> f32x16<S> {
        let sum = facets.direction * self.ratio - toward;
        let facet = sum * sum.length().recip().copysign(sum.dot(facets.normal));
        let (before, beyond) = (-facets.direction.dot(facet), -toward.dot(facet));
        let passing = -fresnel(before.max(f32::EPSILON).min(1.0), self.ratio) + 1.0;
        let density =
            passing * facets.visible(facet, facets.ggx_alpha) * before * beyond / sum.dot(sum);
        (before.simd_gt(0.0) & beyond.simd_gt(0.0))
            .select(density, f32x16::splat(before.token(), 0.0))
    }
}
