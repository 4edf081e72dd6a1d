//! Capsules: all the balls of one radius whose centres lie between two ends.
//!
//! A line enters a capsule where it enters one of those balls, and leaves it likewise. Which ball
//! that is has a closed form, so the side and the caps need no cases.

use raytile_math::{Wide3, simd::*};

use crate::{
    lines::Line,
    rays::{BareRays, ROUNDING, TINY},
};

/// A capsule for each lane. A *place* on its axis runs from −1 to 1.
#[derive(Clone, Copy)]
pub struct Capsule<S: Simd> {
    pub middle: Wide3<S>,
    /// From the middle to the second end.
    pub half: Wide3<S>,
    pub radius: f32x16<S>,
}

/// How lines pass capsules. Seen along it, a line is a point.
pub struct Passage<S: Simd> {
    /// The distance at which the line is nearest the middle, and how that changes with the place.
    middle: f32x16<S>,
    slant: f32x16<S>,
    /// The line and the capsule's half, as seen.
    point: Wide3<S>,
    half: Wide3<S>,
    /// The square of the half's true length, and the inverse of that of its length as seen.
    half_squared: f32x16<S>,
    inverse_seen: f32x16<S>,
    /// The place on the endless axis that is nearest the line.
    nearest: f32x16<S>,
    radius_squared: f32x16<S>,
    inverse_length_squared: f32x16<S>,
}

/// A vector as a multiple of a line's direction and a part square to that.
struct Sheared<S: Simd> {
    along: f32x16<S>,
    /// Its first two coordinates, once it is slid along the line until the third is zero.
    flat: [f32x16<S>; 2],
    /// The product of those with the direction, and that over the direction's square.
    lean: [f32x16<S>; 2],
}

impl<S: Simd> Sheared<S> {
    #[inline(always)]
    fn new(vector: Wide3<S>, line: &Line<S>) -> Self {
        let x = (-vector.z).mul_add(line.shear[0], vector.x);
        let y = (-vector.z).mul_add(line.shear[1], vector.y);
        let lean = x.mul_add(line.shear[0], y * line.shear[1]);
        let share = lean * line.inverse_length_squared;
        Self { along: vector.z + share, flat: [x, y], lean: [lean, share] }
    }

    /// The product of the parts that are square to the line.
    #[inline(always)]
    fn across(&self, other: &Self) -> f32x16<S> {
        let flat = self.flat[0].mul_add(other.flat[0], self.flat[1] * other.flat[1]);
        (-self.lean[0]).mul_add(other.lean[1], flat)
    }
}

impl<S: Simd> Capsule<S> {
    /// Moves its middle and its half at some `rates`.
    #[inline(always)]
    pub fn after(self, time: f32x16<S>, rates: [Wide3<S>; 2]) -> Self {
        let (middle, half) =
            (rates[0].mul_add(time, self.middle), rates[1].mul_add(time, self.half));
        Self { middle, half, ..self }
    }

    #[inline(always)]
    pub fn passage(
        &self,
        origin: Wide3<S>,
        direction: Wide3<S>,
        inverse_length_squared: f32x16<S>,
    ) -> Passage<S> {
        let origin = origin - self.middle;
        let middle = -origin.dot(direction) * inverse_length_squared;
        let slant = self.half.dot(direction) * inverse_length_squared;
        let (point, half) =
            (direction.mul_add(middle, origin), direction.mul_add(-slant, self.half));
        let half_squared = self.half.dot(self.half).max(TINY * TINY);
        // Seen from its end, the half is all rounding. Any place is then as near as another.
        let inverse_seen =
            half.dot(half).max(half_squared.mul_add(ROUNDING * ROUNDING, TINY * TINY)).recip();
        Passage {
            middle,
            slant,
            point,
            half,
            half_squared,
            inverse_seen,
            nearest: point.dot(half) * inverse_seen,
            radius_squared: self.radius * self.radius,
            inverse_length_squared,
        }
    }

    /// Whether one ray may meet each capsule. If it starts past its line's nearest point to the
    /// axis, it is in the capsule at its start or never.
    #[inline(always)]
    pub fn may_be_met(&self, line: &Line<S>) -> mask32x16<S> {
        let (middle, half) =
            (Sheared::new(self.middle - line.origin, line), Sheared::new(self.half, line));
        // Seen along the line, the place on the axis that is nearest it is −`toward` / `seen`.
        let (offset, seen) = (middle.across(&middle), half.across(&half).max(TINY));
        let (offset, overlap) = (offset * (1.0 - 8.0 * ROUNDING), middle.across(&half));
        let toward = overlap.min(seen).max(-seen);
        let radius = middle.along.abs().mul_add(4.0 * ROUNDING, self.radius + ROUNDING);
        let is_through =
            (toward * overlap.mul_add(-2.0, toward)).simd_le(radius.mul_sub(radius, offset) * seen);
        let along = middle.along - line.near / line.inverse_major;
        let is_ahead = (along.mul_sub(seen, toward * half.along) * line.inverse_major).simd_gt(0.0);
        // The endless cylinder stands in for the capsule.
        let stretch = line.direction().dot(line.direction());
        let (length, shadow) = (
            (half.along * stretch).mul_add(half.along, seen),
            (along * stretch).mul_add(half.along, overlap),
        );
        let beyond = (along * stretch)
            .mul_add(along * (1.0 - 8.0 * ROUNDING), (-self.radius).mul_add(self.radius, offset));
        is_through & (is_ahead | (beyond * length).simd_le(shadow * shadow))
    }

    /// For the points at a distance along rays: the nearest place, and the way from there.
    #[inline(always)]
    pub fn locate(&self, rays: &BareRays<S>, distance: f32x16<S>) -> (f32x16<S>, Wide3<S>) {
        let point = rays.direction.mul_add(distance, rays.origin - self.middle);
        let place = between_ends(point.dot(self.half) / self.half.dot(self.half).max(TINY * TINY));
        (place, self.half.mul_add(-place, point))
    }
}

impl<S: Simd> Passage<S> {
    /// The square of half the length of the chord through the ball at a place; negative for a miss.
    #[inline(always)]
    fn room(&self, place: f32x16<S>) -> f32x16<S> {
        let offset = self.half.mul_add(-place, self.point);
        self.radius_squared - offset.dot(offset)
    }

    #[inline(always)]
    pub fn is_through(&self) -> mask32x16<S> {
        self.room(between_ends(self.nearest)).simd_gt(0.0)
    }

    /// Where the line enters and leaves, if it [passes through](Self::is_through).
    #[inline(always)]
    pub fn ends(&self) -> [f32x16<S>; 2] {
        // The endless cylinder is entered and left this far along its axis from the nearest place.
        let cosine_squared =
            self.slant * self.slant / (self.half_squared * self.inverse_length_squared);
        let room = self.room(self.nearest).max(0.0);
        let shift = (cosine_squared * room * self.inverse_seen).sqrt().copysign(self.slant);
        [self.end(self.nearest - shift, -1.0), self.end(self.nearest + shift, 1.0)]
    }

    #[inline(always)]
    fn end(&self, place: f32x16<S>, side: f32) -> f32x16<S> {
        let place = between_ends(place);
        let half = (self.room(place).max(0.0) * self.inverse_length_squared).sqrt();
        half.mul_add(side, self.slant.mul_add(place, self.middle))
    }
}

#[inline(always)]
fn between_ends<S: Simd>(place: f32x16<S>) -> f32x16<S> {
    place.max(-1.0).min(1.0)
}
