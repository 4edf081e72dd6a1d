//! Shapes behind the [`Shape`] seam.

use std::sync::Arc;

use raytile_math::{LaneMask, SimdLevel, Wide3, simd::*};
use raytile_model::{Shape, ShapeRays};

use super::span::ENDLESS;
use crate::rays::{Rays, TINY};

#[derive(Debug)]
pub struct Custom {
    pub shape: Arc<dyn Shape>,
    /// The scene time at mid-shutter.
    pub epoch: f32,
    pub is_solid: bool,
    /// Roughly the mean curvature. NaN if it is not known.
    pub curvature: f32,
}

pub struct CustomCrossing<S: Simd> {
    pub distance: f32x16<S>,
    /// The error in `distance`.
    pub error: f32x16<S>,
    pub normal: Wide3<S>,
    pub found: LaneMask,
    pub leaving: LaneMask,
}

impl Custom {
    #[inline(always)]
    pub fn next_crossing<S: Simd>(
        &self,
        rays: &Rays<S>,
        after: f32x16<S>,
        surface_error: f32,
        live: LaneMask,
    ) -> CustomCrossing<S> {
        let question = ShapeRays {
            origin: rays.origin.into(),
            direction: rays.direction.into(),
            after: after.into(),
            time: (rays.time + self.epoch).into(),
            live,
        };
        let answer = self.shape.next_crossing(SimdLevel::of(rays.simd), &question);
        let (distance, normal) = (answer.distance.load(rays.simd), answer.normal.load(rays.simd));
        // Loops over crossings end even if a shape breaks its promise to move on.
        let found = answer.found & live & LaneMask::of(distance.simd_gt(after));
        let is_endless = distance.simd_ge(ENDLESS);
        let distance = distance.min(ENDLESS);
        let n_dot_d = normal.dot(rays.direction) / normal.length().max(TINY);
        let widening = answer.error.load(rays.simd) / rays.position_error(distance, surface_error);
        let error = rays.distance_error(distance, n_dot_d, surface_error) * (widening + 1.0);
        let error = is_endless.select(rays.splat(0.0), error);
        CustomCrossing { distance, error, normal, found, leaving: answer.leaving }
    }
}
