//! Cones and cylinders with flat ends.

use raytile_math::{LaneMask, Wide3, simd::*};

use super::{Chord, End, Span};
use crate::rays::{BareRays, Rays, TINY, nonzero};

#[derive(Debug)]
pub struct Cone {
    /// A point of the axis, between the ends.
    pub center: [f32; 3],
    /// Of length one.
    pub axis: [f32; 3],
    /// How far along the axis each end is from `center`.
    pub ends: [f32; 2],
    /// The radius at `center`.
    pub radius: f32,
    /// How much the radius grows with each unit along the axis; 0 for a cylinder.
    pub flare: f32,
}

impl Cone {
    #[inline(always)]
    pub fn span<S: Simd>(&self, rays: &Rays<S>, origin: Wide3<S>) -> Span<S> {
        let (axis, origin) = (rays.splat3(self.axis), origin - rays.splat3(self.center));
        let (height, climb) = (origin.dot(axis), nonzero(rays.direction.dot(axis)));
        let inverse_climb = climb.recip();
        let ends = [self.ends[0] - height, self.ends[1] - height];
        let between_ends =
            Span::slab([ends[0] * inverse_climb, ends[1] * inverse_climb], climb, axis);

        let outwards = axis.mul_add(-climb, rays.direction);
        let wall = if self.flare == 0.0 {
            // Seen along its axis, a cylinder is a sphere.
            let inverse_square = outwards.dot(outwards).max(TINY).recip();
            Chord::new(
                axis.mul_add(-height, origin),
                outwards,
                inverse_square,
                rays.splat(self.radius),
            )
            .span(outwards, self.radius.recip())
        } else {
            self.flared_wall(rays, origin, outwards, climb)
        };
        between_ends.intersection(wall)
    }

    /// The way from the axis straight out to a `point`, and the endless cone's radius there.
    #[inline(always)]
    pub fn section<S: Simd>(&self, point: Wide3<S>) -> (Wide3<S>, f32x16<S>) {
        let simd = point.x.token();
        let (axis, offset) =
            (Wide3::splat(simd, self.axis), point - Wide3::splat(simd, self.center));
        let height = offset.dot(axis);
        (axis.mul_add(-height, offset), height.mul_add(self.flare, self.radius))
    }

    /// The lanes whose `point` is well within the endless cone, though the distance to it has this
    /// `error`.
    #[inline(always)]
    pub fn is_clear_of_wall<S: Simd>(
        &self,
        point: Wide3<S>,
        error: f32x16<S>,
        rays: &BareRays<S>,
    ) -> LaneMask {
        let ((outwards, radius), blur) = (self.section(point), error * rays.direction.magnitude());
        let radius = blur.mul_add(-4.0 * (1.0 + self.flare.abs()), radius);
        LaneMask::of(outwards.dot(outwards).simd_lt(radius * radius.abs()))
    }

    /// The span within the endless cone, on the side of its apex where the radius is positive.
    #[inline(always)]
    fn flared_wall<S: Simd>(
        &self,
        rays: &Rays<S>,
        origin: Wide3<S>,
        outwards: Wide3<S>,
        climb: f32x16<S>,
    ) -> Span<S> {
        // Solving from the point nearest the centre keeps the coefficients small.
        let axis = rays.splat3(self.axis);
        let shift = -origin.dot(rays.direction) * rays.inverse_length_squared;
        let start = rays.direction.mul_add(shift, origin);
        let height = start.dot(axis);
        let offset = axis.mul_add(-height, start);
        let (radius, growth) = (height.mul_add(self.flare, self.radius), climb * self.flare);

        // |offset + t outwards|² = (radius + t growth)² is a t² + 2 b t + c = 0.
        let a = nonzero(outwards.dot(outwards) - growth * growth);
        let b = offset.dot(outwards) - radius * growth;
        let c = offset.dot(offset) - radius * radius;
        let (spread, twist) = (outwards * radius - offset * growth, offset.cross(outwards));
        let discriminant = spread.dot(spread) - twist.dot(twist);
        let q = nonzero(-b - discriminant.max(0.0).sqrt().copysign(b));
        let (first, second) = ((q / a).min(c / q), (q / a).max(c / q));

        // A line steeper than the wall crosses each nappe once, and stays in ours at its wide end.
        let is_steep = a.simd_lt(0.0);
        let mut ends = [is_steep.select(second, first), is_steep.select(first, second)];
        let mut crossings = [Span::endless(rays).entry; 2];
        for (crossing, distance) in crossings.iter_mut().zip(&mut ends) {
            *distance = distance.max(-1.0 / TINY).min(1.0 / TINY);
            let radial = outwards.mul_add(*distance, offset);
            let normal = radial * radial.length().max(TINY).recip() - axis * self.flare;
            let n_dot_d =
                normal.dot(rays.direction) * (1.0 + self.flare * self.flare).sqrt().recip();
            *crossing = End { distance: *distance + shift, n_dot_d, normal };
        }
        let (endless, widens) = (Span::endless(rays), growth.simd_gt(0.0));
        let span = Span {
            entry: End::select(is_steep & !widens, endless.entry, crossings[0]),
            exit: End::select(is_steep & widens, endless.exit, crossings[1]),
        };
        span.only_where(is_steep | discriminant.simd_gt(0.0))
    }
}
