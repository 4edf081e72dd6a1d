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
        let passage = self.passage(line.origin, line.direction(), line.inverse_length_squared);
        let nearest = passage.slant.mul_add(between_ends(passage.nearest), passage.middle);
        let is_ahead = (nearest * line.inverse_major).simd_gt(line.near);
        // The endless cylinder stands in for the capsule, since it takes no division.
        let start =
            line.direction().mul_add(line.near / line.inverse_major, line.origin - self.middle);
        let along = start.dot(self.half);
        let beyond = start.dot(start).mul_sub(1.0 - 4.0 * ROUNDING, passage.radius_squared);
        let is_within = (beyond * self.half.dot(self.half).max(TINY)).simd_le(along * along);
        passage.is_through() & (is_ahead | is_within)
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
