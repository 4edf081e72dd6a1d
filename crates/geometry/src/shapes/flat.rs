//! Planes and boxes.

use raytile_math::{Point, Vector, Wide3, simd::*};

use super::{End, Span};
use crate::rays::{Rays, nonzero};

/// The points at which `normal · point = offset`; `normal` has length one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plane {
    pub normal: [f32; 3],
    pub offset: f32,
}

impl From<(Vector, f64)> for Plane {
    fn from((normal, offset): (Vector, f64)) -> Self {
        Self { normal: normal.cast::<f32>().into(), offset: offset as f32 }
    }
}

impl Plane {
    pub fn through(point: Point, normal: Vector) -> Self {
        Self::from((normal, normal.dot(&point.coords)))
    }

    #[inline(always)]
    pub fn crossing<S: Simd>(&self, rays: &Rays<S>, origin: Wide3<S>) -> End<S> {
        let normal = rays.splat3(self.normal);
        let n_dot_d = nonzero(normal.dot(rays.direction));
        End { distance: (self.offset - normal.dot(origin)) / n_dot_d, n_dot_d, normal }
    }

    /// Cuts off the part of a span that lies in front of the plane.
    #[inline(always)]
    pub fn clip<S: Simd>(&self, span: &mut Span<S>, rays: &Rays<S>, origin: Wide3<S>) {
        let crossing = self.crossing(rays, origin);
        let is_exit = crossing.n_dot_d.simd_gt(0.0);
        let enters_later = !is_exit & crossing.distance.simd_gt(span.entry.distance);
        let exits_sooner = is_exit & crossing.distance.simd_lt(span.exit.distance);
        span.entry = End::select(enters_later, crossing, span.entry);
        span.exit = End::select(exits_sooner, crossing, span.exit);
    }
}

/// A box along the axes.
#[derive(Debug)]
pub struct Cuboid {
    pub min: [f32; 3],
    pub max: [f32; 3],
}

impl Cuboid {
    #[inline(always)]
    pub fn span<S: Simd>(&self, rays: &Rays<S>, origin: Wide3<S>) -> Span<S> {
        let low = (rays.splat3(self.min) - origin).component_mul(rays.inverse_direction);
        let high = (rays.splat3(self.max) - origin).component_mul(rays.inverse_direction);
        let x = Span::slab([low.x, high.x], rays.direction.x, rays.splat3([1.0, 0.0, 0.0]));
        let y = Span::slab([low.y, high.y], rays.direction.y, rays.splat3([0.0, 1.0, 0.0]));
        let z = Span::slab([low.z, high.z], rays.direction.z, rays.splat3([0.0, 0.0, 1.0]));
        x.intersection(y).intersection(z)
    }
}
