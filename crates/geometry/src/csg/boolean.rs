//! Seeking through unions and intersections.

use raytile_math::{LaneMask, simd::*};

use super::{Cursor, GroupWalk, Nearest, Seek, Side};
use crate::{
    body::{Group, Intersection},
    bvh::PacketStack,
};

impl<S: Simd> Seek<'_, S> {
    #[inline(always)]
    pub(super) fn union(
        &self,
        group: &Group,
        cursor: &mut Cursor<S>,
        limit: &f32x16<S>,
        live: LaneMask,
    ) -> LaneMask {
        match self.goal {
            Side::Inside => self.enter_union(self.rays.simd, group, cursor, limit, live),
            Side::Outside => self.leave_union(self.rays.simd, group, cursor, limit, live),
        }
    }

    #[simd]
    fn enter_union(
        &self,
        _: S,
        group: &Group,
        cursor: &mut Cursor<S>,
        limit: &f32x16<S>,
        live: LaneMask,
    ) -> LaneMask {
        let mut nearest = Nearest::new(cursor, *limit);
        let mut stack = PacketStack::new();
        let mut walk =
            GroupWalk::new(group, self.rays, &mut stack, [cursor.behind(), *limit], live);
        while let Some((operand, lanes)) = walk.next(nearest.limit, live) {
            let mut answer = *cursor;
            let found = self.node(operand, &mut answer, &nearest.limit, lanes);
            if found.any() {
                nearest.offer(&answer, found);
                walk.shorten(nearest.limit, live);
            }
        }
        cursor.move_to(&nearest.cursor, nearest.found);
        nearest.found
    }

    /// Only operands whose boxes hold the cursor can move it, so each round is a point query.
    #[simd]
    fn leave_union(
        &self,
        _: S,
        group: &Group,
        cursor: &mut Cursor<S>,
        limit: &f32x16<S>,
        live: LaneMask,
    ) -> LaneMask {
        let (mut found, mut unsettled) = (live, live);
        let mut stack = PacketStack::new();
        while unsettled.any() {
            let reach = cursor.reach;
            stack.clear();
            let mut walk =
                GroupWalk::new(group, self.rays, &mut stack, [cursor.behind(), reach], unsettled);
            while let Some((operand, lanes)) = walk.next(reach, unsettled & found) {
                found &= self.node(operand, cursor, limit, lanes) | !lanes;
            }
            unsettled &= found & cursor.has_passed(reach);
        }
        found
    }

    #[simd]
    pub(super) fn enter_intersection(
        &self,
        _: S,
        Intersection { operands, cutters }: &Intersection,
        cursor: &mut Cursor<S>,
        limit: &f32x16<S>,
        live: LaneMask,
    ) -> LaneMask {
        // A lane is done once every other operand has agreed with the last that moved it.
        let count = operands.len() + usize::from(cutters.is_some());
        let simd = self.rays.simd;
        let mut agreed = i32x16::splat(simd, 0);
        let (mut found, mut unsettled) = (live, live);
        for turn in (0..count).cycle() {
            let reach = cursor.reach;
            let arrived = match (operands.get(turn), cutters) {
                (Some(operand), _) => self.node(operand, cursor, limit, unsettled),
                (None, Some(cutters)) => self.of_cutters().union(cutters, cursor, limit, unsettled),
                (None, None) => unreachable!("only operands and cutters have a turn"),
            };
            found &= arrived | !unsettled;
            agreed = cursor.reach.simd_gt(reach).select(i32x16::splat(simd, 0), agreed) + 1;
            unsettled &= arrived & LaneMask::of(agreed.simd_lt(count as i32));
            if unsettled.is_empty() {
                break;
            }
        }
        found
    }

    #[simd]
    pub(super) fn leave_intersection(
        &self,
        _: S,
        Intersection { operands, cutters }: &Intersection,
        cursor: &mut Cursor<S>,
        limit: &f32x16<S>,
        live: LaneMask,
    ) -> LaneMask {
        let mut nearest = Nearest::new(cursor, *limit);
        for operand in operands {
            let mut answer = *cursor;
            let found = self.node(operand, &mut answer, &nearest.limit, live);
            nearest.offer(&answer, found);
        }
        if let Some(cutters) = cutters {
            let mut answer = *cursor;
            let found = self.of_cutters().union(cutters, &mut answer, &nearest.limit, live);
            nearest.offer(&answer, found);
        }
        cursor.move_to(&nearest.cursor, nearest.found);
        nearest.found
    }
}
