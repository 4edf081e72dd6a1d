//! Spheres that are vast beside the objects near them, such as the ground.

use raytile_math::{Point, Wide3, simd::*};

use super::{End, Span};
use crate::rays::{Rays, nonzero};

/// The points at which `bend × |point|² + normal · point + height` is negative.
///
/// This is a plane with a small correction, so near the origin it is as precise as one, where a
/// centre and a radius would each be rounded by more than the objects' size.
#[derive(Debug)]
pub struct VastSphere {
    pub bend: f32,
    normal: [f32; 3],
    height: f32,
}

impl VastSphere {
    pub fn new(center: Point, radius: f64) -> Self {
        let distance = center.coords.norm();
        Self {
            bend: (0.5 / radius) as f32,
            normal: (-center.coords / radius).cast::<f32>().into(),
            height: ((distance - radius) * (distance + radius) * 0.5 / radius) as f32,
        }
    }

    #[inline(always)]
    pub fn span<S: Simd>(&self, rays: &Rays<S>, origin: Wide3<S>) -> Span<S> {
        // Solving from the point nearest the origin keeps the coefficients small.
        let shift = -origin.dot(rays.direction) * rays.inverse_length_squared;
        let start = rays.direction.mul_add(shift, origin);
        let (normal, bend) = (rays.splat3(self.normal), rays.splat(self.bend));
        let gradient = start.mul_add(bend * 2.0, normal);

        // a t² + 2 b t + c = 0.
        let a = nonzero(rays.direction.dot(rays.direction) * bend);
        let b = gradient.dot(rays.direction) * 0.5;
        let c = start.mul_add(bend, normal).dot(start) + self.height;
        let discriminant = b * b - a * c;
        let root = discriminant.max(0.0).sqrt();
        let q = nonzero(-b - root.copysign(b));
        let (first, second) = ((q / a).min(c / q), (q / a).max(c / q));
        let (n_dot_d, turn) = (root * 2.0, rays.direction * (bend * 2.0));
        let span = Span {
            entry: End { distance: first + shift, n_dot_d, normal: turn.mul_add(first, gradient) },
            exit: End { distance: second + shift, n_dot_d, normal: turn.mul_add(second, gradient) },
        };
        span.only_where(discriminant.simd_gt(0.0))
    }
}
