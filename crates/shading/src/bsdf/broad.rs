//! What broad lobes make of photons, whose light comes from about one direction.

use std::f32::consts::FRAC_1_PI;

use raytile_math::{LaneMask, Wide3, simd::*};

use super::{Bsdf, Fresnel, Microfacets, Mirror, NARROW, Scattered, ggx};
use crate::caustics::Points;

/// Those of opaque surfaces, as they are at mid-shutter.
pub(crate) struct BroadLobes<S: Simd>(Bsdf<S>);

impl<S: Simd> BroadLobes<S> {
    #[inline(always)]
    pub fn new(bsdf: &Bsdf<S>, points: &Points) -> Self {
        let Microfacets { direction, normal, ggx_alpha } = bsdf.facets;
        let (direction, normal) = (points.turned(direction, -1.0), points.turned(normal, -1.0));
        Self(Bsdf { facets: Microfacets { direction, normal, ggx_alpha }, glass: None, ..*bsdf })
    }

    /// Those of one lane, in all.
    #[inline(always)]
    pub fn of_lane(&self, lane: usize) -> Self {
        let Bsdf { facets, albedo, mirror, .. } = &self.0;
        let simd = albedo.x.token();
        let facets = Microfacets {
            direction: Wide3::splat(simd, facets.direction.lane(lane)),
            normal: Wide3::splat(simd, facets.normal.lane(lane)),
            ggx_alpha: f32x16::splat(simd, facets.ggx_alpha[lane]),
        };
        let mirror = mirror.as_ref().map(
            #[inline(always)]
            |Mirror { fresnel, gain, share }| Mirror {
                fresnel: Fresnel {
                    head_on: Wide3::splat(simd, fresnel.head_on.lane(lane)),
                    grazing: Wide3::splat(simd, fresnel.grazing.lane(lane)),
                },
                gain: Wide3::splat(simd, gain.lane(lane)),
                share: f32x16::splat(simd, share[lane]),
            },
        );
        Self(Bsdf { facets, albedo: Wide3::splat(simd, albedo.lane(lane)), mirror, glass: None })
    }

    /// The lanes in which the light's direction matters.
    #[inline(always)]
    pub fn are_rough(&self) -> LaneMask {
        let Some(mirror) = &self.0.mirror else { return LaneMask::NONE };
        LaneMask::of(mirror.share.simd_gt(0.0) & self.0.facets.ggx_alpha.simd_gt(0.0))
    }

    /// What the others make of a unit of irradiance.
    #[inline(always)]
    pub fn matte(&self) -> Wide3<S> {
        self.0.albedo * FRAC_1_PI
    }

    /// What any do. `toward` is the mean of its directions, which is short if they disagree.
    #[inline(always)]
    pub fn value(&self, toward: Wide3<S>) -> Wide3<S> {
        let Self(bsdf @ Bsdf { facets, .. }) = self;
        let spread = (-toward.dot(toward) + 1.0).max(0.0).sqrt();
        let (toward, ggx_alpha) =
            (toward.normalize(), ggx::widened(facets.ggx_alpha, spread).sqrt());
        let cosine = facets.normal.dot(toward);
        // Under a narrow coat, that is as much as the paths drawn from the base would bring.
        let Scattered { value, density } = bsdf.opaque(toward, ggx_alpha);
        let is_broad = facets.ggx_alpha.simd_ge(NARROW);
        let part = is_broad.select(cosine * 0.0 + 1.0, bsdf.matte_part(toward, density));
        let is_lit = facets.ggx_alpha.simd_gt(0.0) & cosine.simd_gt(0.0);
        Wide3::select(is_lit, value * (part / cosine), self.matte())
    }
}
