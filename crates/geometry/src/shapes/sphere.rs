//! Spheres.

use raytile_math::{Vec3, Wide3, simd::*};

use super::{End, Span};
use crate::{
    lines::Line,
    rays::{ROUNDING, Rays},
};

/// How a line passes a sphere, for sixteen rays and one sphere or for one ray and eight.
///
/// The discriminant comes from the line's distance to the centre, which stays precise far from a
/// small sphere: Haines et al., "Precision Improvements for Ray/Sphere Intersection" (2019).
#[derive(Clone, Copy)]
pub struct Chord<V> {
    /// The distance at which the line is nearest the centre.
    pub middle: V,
    /// From the centre to that point.
    pub nearest: Vec3<V>,
    /// The square of the distance from `middle` to either end; not positive for a miss.
    pub half_squared: V,
}

impl<S: Simd, V: SimdFloat<S, Element = f32> + ExtractToken<S = S>> Chord<V> {
    /// `origin` is relative to the centre.
    #[inline(always)]
    pub fn new(origin: Vec3<V>, direction: Vec3<V>, inverse_length_squared: V, radius: V) -> Self {
        let middle = -origin.dot(direction) * inverse_length_squared;
        let nearest = direction.mul_add(middle, origin);
        let half_squared = radius.mul_sub(radius, nearest.dot(nearest)) * inverse_length_squared;
        Self { middle, nearest, half_squared }
    }
}

impl<S: Simd> Chord<f32x16<S>> {
    /// Where it starts and ends; for a miss, both at its middle.
    #[inline(always)]
    pub fn ends(&self) -> [f32x16<S>; 2] {
        let half = self.half_squared.max(0.0).sqrt();
        [self.middle - half, self.middle + half]
    }

    /// Whether a chord along the major axis of a line may end beyond its start.
    #[inline(always)]
    pub fn may_lie_ahead(&self, line: &Line<S>) -> mask32x16<S> {
        // Compared as squares, with room for rounding, since the root takes long.
        let behind = self.middle.mul_add(-line.inverse_major, line.near).max(0.0);
        let reach = line.inverse_major * line.inverse_major * (1.0 + 4.0 * ROUNDING);
        (self.half_squared * reach).simd_gt(behind * behind)
    }

    /// The ends of such a chord as distances along the line, and the lanes that have them.
    #[inline(always)]
    pub fn along(&self, line: &Line<S>) -> ([f32x16<S>; 2], mask32x16<S>) {
        let middle = self.middle * line.inverse_major;
        let half = self.half_squared.abs().sqrt() * line.inverse_major.abs();
        ([middle - half, middle + half], self.half_squared.simd_gt(0.0))
    }

    /// The chord as a span, given the `direction` and its square that it was made from.
    #[inline(always)]
    pub fn span(&self, direction: Wide3<S>, inverse_radius: f32) -> Span<S> {
        let half = self.half_squared.max(0.0).sqrt();
        let n_dot_d = half * direction.dot(direction) * inverse_radius;
        let (entry, exit) =
            (direction.mul_add(-half, self.nearest), direction.mul_add(half, self.nearest));
        let span = Span {
            entry: End { distance: self.middle - half, n_dot_d, normal: entry },
            exit: End { distance: self.middle + half, n_dot_d, normal: exit },
        };
        span.only_where(self.half_squared.simd_gt(0.0))
    }
}

#[derive(Debug)]
pub struct Sphere {
    pub center: [f32; 3],
    pub radius: f32,
}

impl Sphere {
    #[inline(always)]
    pub fn span<S: Simd>(&self, rays: &Rays<S>, origin: Wide3<S>) -> Span<S> {
        let (origin, radius) = (origin - rays.splat3(self.center), rays.splat(self.radius));
        Chord::new(origin, rays.direction, rays.inverse_length_squared, radius)
            .span(rays.direction, self.radius.recip())
    }
}
