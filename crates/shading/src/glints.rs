//! The glints of small lamps in curved mirrors and glass.
//!
//! Such an image may fill a hundredth of its pixel, and every sample would miss it. So rays are
//! aimed at emitters from smooth surfaces too, as if they scattered into a cone that is narrower
//! than what the pixel sees in them. The glint keeps its light, and stays in place.

use std::f32::consts::PI;

use raytile_math::{LaneMask, Wide3, simd::*};

use crate::bsdf::{BsdfSample, Scattered};

/// The radius of a cone, as a share of the spread of its pixel's rays, and in radians at most.
const RADIUS: f32 = 0.7;
const WIDEST: f32 = 0.2;

/// The cones of sixteen surfaces.
pub(crate) struct Glints<S: Simd> {
    pub lanes: LaneMask,
    /// Where the cone is that of the refracted ray.
    leaving: mask32x16<S>,
    /// One over their solid angle, or 0 in other lanes.
    pub density: f32x16<S>,
    axis: Wide3<S>,
    color: Wide3<S>,
}

impl<S: Simd> Glints<S> {
    /// For surfaces that send on this `color` along an `axis`, unless their rays have no `spread`.
    #[inline(always)]
    pub fn new(
        axis: Wide3<S>,
        color: Wide3<S>,
        spread: f32x16<S>,
        leaving: LaneMask,
    ) -> Option<Self> {
        let radius = (spread * RADIUS).min(WIDEST);
        let (is_curved, leaving) = (radius.simd_gt(0.0), leaving.load(spread.token()));
        let density = is_curved.select((radius * radius * PI).recip(), radius);
        let lanes = LaneMask::of(is_curved);
        lanes.any().then_some(Self { lanes, leaving, density, axis, color })
    }

    /// Theirs where a `sample` follows the axis, and else 0.
    #[inline(always)]
    pub fn density_of(&self, sample: &BsdfSample<S>) -> f32x16<S> {
        let strays = sample.is_diffuse | (sample.is_transmitted ^ self.leaving);
        strays.select(f32x16::splat(strays.token(), 0.0), self.density)
    }

    /// For light that comes from `toward`.
    #[inline(always)]
    pub fn evaluate(&self, toward: Wide3<S>) -> Scattered<S> {
        let (&Self { density, axis, color, .. }, simd) = (self, toward.x.token());
        let chord = toward - axis;
        let is_within = (chord.dot(chord) * PI * density).simd_lt(1.0);
        Scattered { value: color * is_within.select(density, f32x16::splat(simd, 0.0)), density }
    }
}
