//! One lane of a cursor, for searches that each ray makes alone.

use raytile_math::{LaneMask, simd::*};

use super::Hit;
use crate::{body::Leaf, csg::Cursor, rays::Rays};

/// See [`Cursor`].
#[derive(Clone, Copy)]
pub struct LaneCursor {
    pub distance: f32,
    pub reach: f32,
    id: u32,
    pub part: u32,
}

impl LaneCursor {
    #[inline(always)]
    pub fn of<S: Simd>(cursor: &Cursor<S>, lane: usize) -> Self {
        let Cursor { distance, reach, id, part, .. } = cursor;
        Self { distance: distance[lane], reach: reach[lane], id: id[lane], part: part[lane] }
    }

    #[inline(always)]
    pub fn store<S: Simd>(self, cursor: &mut Cursor<S>, lane: usize) {
        if self.reach > cursor.reach[lane] {
            cursor.on_sheet &= !LaneMask::only(lane);
        }
        (cursor.distance[lane], cursor.reach[lane]) = (self.distance, self.reach);
        (cursor.id[lane], cursor.part[lane]) = (self.id, self.part);
    }

    #[inline(always)]
    pub fn behind(&self) -> f32 {
        self.distance - (self.reach - self.distance)
    }

    #[inline(always)]
    pub fn share_with(&mut self, passed: &Self) {
        if passed.reach >= self.behind() && passed.id < self.id {
            (self.id, self.part) = (passed.id, passed.part);
        }
    }
}

/// See [`Rays::distance_error`].
#[derive(Clone, Copy)]
pub struct LaneError {
    slack: f32,
    drift: f32,
    least_slope: f32,
}

impl LaneError {
    #[inline(always)]
    pub fn new<S: Simd>(rays: &Rays<S>, leaf: &Leaf, lane: usize) -> Self {
        Self {
            slack: rays.slack[lane] + leaf.error,
            drift: rays.drift[lane],
            least_slope: rays.least_slope[lane],
        }
    }

    #[inline(always)]
    pub fn cursor_on(&self, Hit { distance, slope, slot }: Hit, id: u32) -> LaneCursor {
        let error = (self.slack + self.drift * distance.abs()) / slope.abs().max(self.least_slope);
        LaneCursor { distance, reach: distance + error, id, part: slot }
    }
}
