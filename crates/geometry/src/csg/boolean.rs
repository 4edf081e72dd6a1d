//! Seeking through unions and intersections.

use raytile_math::{LaneMask, simd::*};

use super::{Ask, Cursor, GroupWalk, Nearest, Seek, Side};
use crate::{
    body::{Group, Kind, Node, Operands},
    bvh::{Met, PacketStack, Spot, SpotStack, SpotWalk},
};

impl<S: Simd> Seek<'_, S> {
    #[inline(always)]
    pub(super) fn union(&self, group: &Group, ask: &mut Ask<S>) -> LaneMask {
        // A lone cutter that is one shape is about as quick to test as its box.
        if let Some(leaf) = group.only().and_then(|node| node.leaf(self.leaves))
            && let Kind::Convex(_) = leaf.kind
        {
            return self.leaf(self.rays.simd, leaf, ask);
        }
        match self.goal {
            Side::Inside => self.enter_union(self.rays.simd, group, ask),
            Side::Outside => self.leave_union(self.rays.simd, group, ask),
        }
    }

    #[simd]
    fn enter_union(&self, _: S, group: &Group, ask: &mut Ask<S>) -> LaneMask {
        let Ask { cursor, limit, live } = ask.reborrow();
        let mut nearest = Nearest::new(cursor, *limit);
        let mut stack = PacketStack::new();
        let mut walk = GroupWalk::new(group, self.rays, &mut stack, [cursor.lower(), *limit], live);
        while let Some((operand, lanes)) = walk.next(nearest.limit, live) {
            let mut answer = cursor.clone();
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
    fn leave_union(&self, _: S, group: &Group, ask: &mut Ask<S>) -> LaneMask {
        let Ask { cursor, limit, live } = ask.reborrow();
        let simd = self.rays.simd;
        let mut escape =
            Escape { cursor, limit, found: live, last_left: u32x16::splat(simd, u32::MAX) };
        let (mut unsettled, mut stack, mut met) = (live, SpotStack::new(), Met::new());
        while unsettled.any() {
            let range @ [_, upper] = [escape.cursor.lower(), escape.cursor.upper];
            for (index, operand) in group.unbounded.iter().enumerate() {
                escape.leave(self, operand, group.bounded.len() + index, unsettled);
            }
            if let Some(bvh) = &group.bvh {
                let spot = &Spot::new(self.rays, range);
                let mut walk = SpotWalk::new(bvh, self.rays, &mut stack, spot, unsettled);
                while walk.gather(&mut met) {
                    // With no branch on a result, this loop waits for all the leaves at once.
                    for (slot, lanes) in &mut met {
                        if let Some(leaf) = group.bounded[*slot].node.leaf(self.leaves) {
                            *lanes &= leaf.may_be_near(self.rays, spot);
                        }
                    }
                    for &(slot, lanes) in &met {
                        escape.leave(self, &group.bounded[slot].node, slot, lanes);
                    }
                }
            } else {
                for (slot, member) in group.bounded.iter().enumerate() {
                    let lanes = unsettled & member.is_met(self.rays, range);
                    escape.leave(self, &member.node, slot, lanes);
                }
            }
            unsettled &= escape.found & escape.cursor.has_passed(upper);
        }
        escape.found
    }

    #[simd]
    pub fn enter_intersection(&self, _: S, terms: &Operands, ask: &mut Ask<S>) -> LaneMask {
        let Operands { operands, cutters, first_turn, .. } = *terms;
        let Ask { cursor, limit, live } = ask.reborrow();
        // A lane is done once every other operand has agreed with the last that moved it.
        let count = operands.len() + usize::from(cutters.is_some());
        let simd = self.rays.simd;
        let mut agreed = i32x16::splat(simd, 0);
        let (mut found, mut unsettled) = (live, live);
        for turn in (0..count).cycle().skip(first_turn) {
            let upper = cursor.upper;
            let arrived = match (operands.get(turn), cutters) {
                (Some(operand), _) => self.node(operand, cursor, limit, unsettled),
                (None, Some(cutters)) => {
                    self.of_cutters().union(cutters, &mut Ask { cursor, limit, live: unsettled })
                }
                (None, None) => unreachable!("only operands and cutters have a turn"),
            };
            found &= arrived | !unsettled;
            agreed = cursor.upper.simd_gt(upper).select(i32x16::splat(simd, 0), agreed) + 1;
            unsettled &= arrived & LaneMask::of(agreed.simd_lt(count as i32));
            if unsettled.is_empty() {
                break;
            }
        }
        found
    }

    #[simd]
    pub fn leave_intersection(&self, _: S, terms: &Operands, ask: &mut Ask<S>) -> LaneMask {
        let Operands { operands, cutters, has_fewer_cutters, .. } = *terms;
        let Ask { cursor, limit, live } = ask.reborrow();
        let mut nearest = Nearest::new(cursor, *limit);
        // Whichever is smaller goes first, and limits how far the other has to look.
        for is_cutters_turn in [has_fewer_cutters, !has_fewer_cutters] {
            if !is_cutters_turn {
                for operand in operands {
                    let mut answer = cursor.clone();
                    let found = self.node(operand, &mut answer, &nearest.limit, live);
                    nearest.offer(&answer, found);
                }
            } else if let Some(cutters) = cutters {
                let mut answer = cursor.clone();
                let ask = &mut Ask { cursor: &mut answer, limit: &nearest.limit, live };
                let found = self.of_cutters().union(cutters, ask);
                nearest.offer(&answer, found);
            }
        }
        cursor.move_to(&nearest.cursor, nearest.found);
        nearest.found
    }
}

/// A packet on its way out of a union.
struct Escape<'a, S: Simd> {
    cursor: &'a mut Cursor<S>,
    limit: &'a f32x16<S>,
    /// The lanes that may yet get out by `limit`.
    found: LaneMask,
    /// The number of the operand whose exit each lane stands on. Asking that one again would cost
    /// a pass over its whole subtree, at every level of nesting.
    last_left: u32x16<S>,
}

impl<S: Simd> Escape<'_, S> {
    /// Moves `lanes` out of one operand.
    #[inline(always)]
    fn leave(&mut self, seek: &Seek<S>, operand: &Node, number: usize, mut lanes: LaneMask) {
        let (number, upper) = (u32x16::splat(seek.rays.simd, number as u32), self.cursor.upper);
        lanes &= self.found & !LaneMask::of(self.last_left.simd_eq(number));
        if lanes.any() {
            self.found &= seek.node(operand, self.cursor, self.limit, lanes) | !lanes;
            self.last_left = self.cursor.upper.simd_gt(upper).select(number, self.last_left);
        }
    }
}
