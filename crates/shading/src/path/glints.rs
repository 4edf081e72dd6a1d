//! The glints of small lamps in curved mirrors and glass.
//!
//! Such an image may fill a hundredth of its pixel, and every sample would miss it. So rays are
//! aimed at emitters from smooth surfaces too, as if they scattered into a cone that is narrower
//! than what the pixel sees in them. The glint keeps its light, and stays in place.

use std::f32::consts::PI;

use raytile_math::{LaneMask, Wide3, simd::*};

use super::queue::{Paths, history};
use crate::{
    bsdf::{Bsdf, BsdfSample, Scattered},
    spread::ray_spread,
};

/// The radius of a cone, as a share of the spread of its pixel's rays, and in radians at most.
const RADIUS: f32 = 0.7;
const WIDEST: f32 = 0.2;

/// The cones of sixteen surfaces.
pub(super) struct Glints<S: Simd> {
    pub lanes: LaneMask,
    /// Where the cone is that of the refracted ray.
    leaving: mask32x16<S>,
    /// One over their solid angle, or 0 in other lanes.
    density: f32x16<S>,
    axis: Wide3<S>,
    color: Wide3<S>,
}

/// The cones of those `lanes` in which the camera sees a smooth surface, unless all are flat.
#[simd]
pub(super) fn glints<S: Simd>(
    simd: S,
    bsdf: &Bsdf<S>,
    paths: &Paths<S>,
    [lanes, leaving]: [LaneMask; 2],
) -> Option<Glints<S>> {
    let seen = lanes & LaneMask::of(paths.history.simd_lt(history::SCATTERED));
    let (axis, color, perfect) = bsdf.perfect_lobe(leaving.load(simd));
    let radius =
        (ray_spread(simd, &axis, &paths.way(leaving), seen & perfect) * RADIUS).min(WIDEST);
    let is_curved = radius.simd_gt(0.0);
    let density = is_curved.select((radius * radius * PI).recip(), radius);
    is_curved.any_true().then(|| Glints {
        lanes: LaneMask::of(is_curved),
        leaving: leaving.load(simd),
        density,
        axis,
        color,
    })
}

impl<S: Simd> Glints<S> {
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
