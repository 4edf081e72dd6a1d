//! Seeking through unions and intersections.

use raytile_math::{LaneMask, simd::*};

use super::{Cursor, EXIT, GroupWalk, Nearest, Seek, Side};
use crate::{
    body::{Group, Intersection, Kind, Node},
    bvh::{Met, PacketStack, SpotStack, SpotWalk},
    prefetch::prefetch,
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
    fn leave_union(
        &self,
        _: S,
        group: &Group,
        cursor: &mut Cursor<S>,
        limit: &f32x16<S>,
        live: LaneMask,
    ) -> LaneMask {
        let (mut found, mut unsettled) = (live, live);
        let (mut stack, mut met) = (SpotStack::new(), Met::new());
        while unsettled.any() {
            let spot @ [_, reach] = [cursor.behind(), cursor.reach];
            for operand in &group.unbounded {
                self.leave_operand(operand, cursor, limit, unsettled, &mut found);
            }
            if let Some(bvh) = &group.bvh {
                let mut walk = SpotWalk::new(bvh, self.rays, &mut stack, spot, unsettled);
                while walk.gather(&mut met) {
                    for &(slot, _) in &met {
                        if let Node::Leaf(index) = group.bounded[slot].node {
                            prefetch::<2>(&self.leaves[index as usize]);
                        }
                    }
                    for &(slot, lanes) in &met {
                        self.leave_operand(
                            &group.bounded[slot].node,
                            cursor,
                            limit,
                            lanes,
                            &mut found,
                        );
                    }
                }
            } else {
                for member in &group.bounded {
                    let lanes = unsettled & member.is_met(self.rays, spot);
                    self.leave_operand(&member.node, cursor, limit, lanes, &mut found);
                }
            }
            unsettled &= found & cursor.has_passed(reach);
        }
        found
    }

    /// Moves `lanes` out of one operand, and takes those that stay in it from `found`.
    #[inline(always)]
    fn leave_operand(
        &self,
        operand: &Node,
        cursor: &mut Cursor<S>,
        limit: &f32x16<S>,
        mut lanes: LaneMask,
        found: &mut LaneMask,
    ) {
        lanes &= *found;
        // A ray that stands on a convex solid's exit is out of it for good.
        if let Node::Leaf(index) = operand
            && let leaf = &self.leaves[*index as usize]
            && let Kind::Convex(_) = leaf.kind
        {
            lanes &= !LaneMask::of(
                cursor.id.simd_eq(self.first_id + leaf.id) & cursor.part.simd_eq(EXIT),
            );
        }
        if lanes.any() {
            *found &= self.node(operand, cursor, limit, lanes) | !lanes;
        }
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
            let mut answer = cursor.clone();
            let found = self.node(operand, &mut answer, &nearest.limit, live);
            nearest.offer(&answer, found);
        }
        if let Some(cutters) = cutters {
            let mut answer = cursor.clone();
            let found = self.of_cutters().union(cutters, &mut answer, &nearest.limit, live);
            nearest.offer(&answer, found);
        }
        cursor.move_to(&nearest.cursor, nearest.found);
        nearest.found
    }
}
