//! Booleans with a bulky operand. For most rays their first surface is simply that of an operand,
//! which a whole batch finds at full speed. The rest go through `csg`.

use raytile_math::{LaneMask, simd::*};

use super::{Progress, Search, Task, Tasks, Visit};
use crate::{
    body::{Group, Intersection, Node},
    bvh::PACKETS,
    csg::{Cursor, Nearest, Seek, Side},
    rays::Spare,
};

impl Search<'_> {
    /// A ray that starts outside a union enters it with the first operand that it meets.
    #[simd]
    pub(super) fn union<S: Simd>(&self, simd: S, group: &Group, tasks: &mut [Task<S>], visits: &[Visit]) {
        let mut inner = Tasks::new();
        for visit in visits {
            let task = &tasks[usize::from(visit.packet)];
            inner.push(task.branch(&task.query.rays, visit.lanes));
        }
        self.group(simd, group, &mut inner);
        for (visit, Task { progress: Progress { nearest, .. }, .. }) in visits.iter().zip(&mut inner) {
            let task = &mut tasks[usize::from(visit.packet)];
            let inside = self.start_inside(simd, task, visit.node, nearest.found);
            nearest.cursor.leaving = LaneMask::NONE;
            self.settle(task, visit.node, nearest, inside);
        }
    }

    /// Until a ray leaves the *stencil*, which is all but the bulky operand, that one decides.
    #[simd]
    pub(super) fn trimmed<S: Simd>(
        &self,
        simd: S,
        intersection: &Intersection,
        tasks: &mut [Task<S>],
        visits: &[Visit],
    ) {
        let (bulk, stencil) = (&intersection.operands[0], intersection.terms(1));
        let (mut inner, mut leaving) = (Tasks::new(), [LaneMask::NONE; PACKETS]);
        for (visit, leaving) in visits.iter().zip(&mut leaving) {
            let task = &tasks[usize::from(visit.packet)];
            let (rays, [near, limit]) = (&task.query.rays.prepare(), task.range());
            let (inwards, mut edge) = (Seek::new(rays, self.leaves), Cursor::start(near));
            let outwards = Seek { goal: Side::Outside, ..inwards };
            *leaving = outwards.leave_intersection(simd, stencil, &mut edge, &limit, visit.lanes);
            let outside = *leaving & !edge.is_beyond(near);
            if outside.any() {
                let start = &mut Cursor::start(near);
                *leaving &= !outside | inwards.enter_intersection(simd, stencil, start, &limit, outside);
            }
            let (mut branch, leaves) = (task.branch(&task.query.rays, visit.lanes & !outside), leaving.load(simd));
            branch.query.end = leaves.select(edge.behind().min(task.query.end), task.query.end);
            branch.progress.nearest.limit = limit.min(branch.query.end);
            inner.push(branch);
        }
        self.visit_node(simd, &mut inner, bulk, |_| LaneMask::ALL);
        for ((visit, Task { progress: Progress { nearest, .. }, .. }), leaving) in visits.iter().zip(&inner).zip(leaving) {
            let task = &mut tasks[usize::from(visit.packet)];
            // From within, what was found may be an inner wall.
            let inside = self.start_inside(simd, task, bulk, nearest.found);
            self.settle(task, visit.node, nearest, inside | (leaving & !nearest.found));
        }
    }

    /// Offers a packet what it has found, but takes its `undecided` lanes to the node again.
    #[inline(always)]
    fn settle<S: Simd>(&self, task: &mut Task<S>, node: &Node, nearest: &Nearest<S>, undecided: LaneMask) {
        task.progress.offer(self.wanted, &nearest.cursor, nearest.found & !undecided);
        if undecided.any() {
            self.visit_packet(&task.query, &mut task.progress, node, undecided);
        }
    }

    /// Those of `lanes` whose rays start inside a node.
    #[simd]
    fn start_inside<S: Simd>(&self, simd: S, task: &Task<S>, node: &Node, lanes: LaneMask) -> LaneMask {
        let Some(first) = lanes.lanes().next() else { return lanes };
        // Any direction will tell, and a common one is the quickest.
        let (own, zero) = (&task.query.rays, f32x16::splat(simd, 0.0));
        let direction = own.splat3(own.direction.lane(first));
        let (origin, slack) = (own.at(task.query.near), own.position_error(task.query.near, 0.0));
        let starts = &Spare { origin, direction, slack, ..*own }.prepare();
        Seek::new(starts, self.leaves).node(node, &mut Cursor::start(zero), &zero, lanes)
    }
}
