//! A place along each ray, with its error.

use raytile_math::{LaneMask, simd::*, update};

pub struct Cursor<S: Simd> {
    pub distance: f32x16<S>,
    /// `distance` plus its error. Every move raises it, which is why searches end.
    pub upper: f32x16<S>,
    /// The surface that the cursor stands on.
    pub id: u32x16<S>,
    /// Which part of that surface, in the leaf's own terms.
    pub part: u32x16<S>,
    /// The lanes that stand on a sheet.
    pub on_sheet: LaneMask,
    /// The lanes that leave a solid here; known only once a search is over.
    pub leaving: LaneMask,
}

/// Field by field: as one block a cursor is just large enough to be copied by a library call.
impl<S: Simd> Clone for Cursor<S> {
    #[inline(always)]
    fn clone(&self) -> Self {
        Self { ..*self }
    }
}

impl<S: Simd> Cursor<S> {
    /// Exactly at `distance`, on no surface.
    #[inline(always)]
    pub fn start(distance: f32x16<S>) -> Self {
        let id = u32x16::splat(distance.token(), u32::MAX);
        Self::on(distance, f32x16::splat(distance.token(), 0.0), u32::MAX, id)
    }

    #[inline(always)]
    pub fn on(distance: f32x16<S>, error: f32x16<S>, id: u32, part: u32x16<S>) -> Self {
        let (upper, id) = (distance + error, u32x16::splat(distance.token(), id));
        Self { distance, upper, id, part, on_sheet: LaneMask::NONE, leaving: LaneMask::NONE }
    }

    /// `distance` less its error.
    #[inline(always)]
    pub fn lower(&self) -> f32x16<S> {
        self.distance - (self.upper - self.distance)
    }

    /// The lanes in which this whole stretch lies beyond `distance`.
    #[inline(always)]
    pub fn is_beyond(&self, distance: f32x16<S>) -> LaneMask {
        LaneMask::of(self.lower().simd_gt(distance))
    }

    /// The lanes in which two stretches have a point in common.
    #[inline(always)]
    pub fn overlaps(&self, other: &Self) -> mask32x16<S> {
        self.lower().max(other.lower()).simd_le(self.upper.min(other.upper))
    }

    /// The lanes in which the cursor has moved since its upper bound was `upper`.
    #[inline(always)]
    pub fn has_passed(&self, upper: f32x16<S>) -> LaneMask {
        LaneMask::of(self.upper.simd_gt(upper))
    }

    #[inline(always)]
    pub fn move_to(&mut self, other: &Self, lanes: LaneMask) {
        if lanes.is_empty() {
            return;
        } else if lanes == LaneMask::ALL {
            return *self = other.clone();
        }
        let mask = lanes.load(self.distance.token());
        update(&mut self.distance, mask, other.distance);
        update(&mut self.upper, mask, other.upper);
        self.id = mask.select(other.id, self.id);
        self.part = mask.select(other.part, self.part);
        self.on_sheet = (self.on_sheet & !lanes) | (other.on_sheet & lanes);
        self.leaving = (self.leaving & !lanes) | (other.leaving & lanes);
    }

    /// Lets a crossing that has been passed name the surface, where it coincides with the cursor
    /// and was written earlier.
    #[inline(always)]
    pub fn share_with(&mut self, passed: &Self, lanes: LaneMask) {
        let lanes = lanes & !self.is_beyond(passed.upper);
        if lanes.any() {
            let mask = lanes.load(self.distance.token()) & passed.id.simd_lt(self.id);
            self.id = mask.select(passed.id, self.id);
            self.part = mask.select(passed.part, self.part);
        }
    }
}

/// The nearest of several answers; where they coincide, the one written earliest.
pub struct Nearest<S: Simd> {
    pub cursor: Cursor<S>,
    /// No answer beyond this can win any more.
    pub limit: f32x16<S>,
    pub found: LaneMask,
    /// The lanes in which the winner coincides with the exit from another object.
    pub touching: LaneMask,
}

impl<S: Simd> Nearest<S> {
    #[inline(always)]
    pub fn new(start: &Cursor<S>, limit: f32x16<S>) -> Self {
        Self { cursor: start.clone(), limit, found: LaneMask::NONE, touching: LaneMask::NONE }
    }

    /// As [`Self::offer`], between separate objects. There an exit loses a tie, or else what
    /// a glass stands on would never be seen through it.
    #[inline(always)]
    pub fn offer_object(&mut self, surface: &Cursor<S>, mut lanes: LaneMask) {
        if (lanes & self.found).any() {
            // An object that a tree holds in pieces may be met twice.
            let is_same =
                surface.id.simd_eq(self.cursor.id) & surface.distance.simd_eq(self.cursor.distance);
            lanes &= !(self.found & LaneMask::of(is_same));
            let tied = lanes & self.found & !self.cursor.is_beyond(surface.upper);
            let (ours, theirs) = (tied & self.cursor.leaving, tied & surface.leaving);
            self.touching = (self.touching & (tied | !lanes)) | ours | theirs;
            self.found &= !ours | theirs;
            lanes &= !theirs | ours;
        }
        self.offer(surface, lanes);
    }

    /// Weighs an answer that lies within `limit` in the given lanes.
    #[inline(always)]
    pub fn offer(&mut self, answer: &Cursor<S>, lanes: LaneMask) {
        if lanes.is_empty() {
            return;
        }
        let mut wins = lanes;
        if (lanes & self.found).any() {
            let is_earlier = LaneMask::of(answer.id.simd_lt(self.cursor.id));
            wins &= !self.found | self.cursor.is_beyond(answer.upper) | is_earlier;
        }
        self.cursor.move_to(answer, wins);
        let limit = self.limit.min(answer.upper);
        if wins == LaneMask::ALL {
            self.limit = limit;
        } else {
            update(&mut self.limit, wins.load(limit.token()), limit);
        }
        self.found |= lanes;
    }
}
