//! Booleans with a bulky operand. For most rays their first surface is simply that of an operand,
//! which a whole batch finds at full speed. The rest go through `csg`.

use arrayvec::ArrayVec;
use raytile_math::{LaneMask, simd::*};

use super::{Query, Search, Start, Task, Tasks, Visit};
use crate::{
    body::{Group, Intersection, Node},
    bvh::PACKETS,
    csg::{Ask, Cursor, Nearest, Seek, Side},
    rays::BareRays,
};

impl Search<'_> {
    /// A ray that starts outside a union enters it with the first operand that it meets.
    #[simd]
    pub(super) fn union<S: Simd>(
        &self,
        simd: S,
        group: &Group,
        tasks: &mut [Task<S>],
        visits: &[Visit],
    ) {
        let mut inner = Tasks::new();
        for visit in visits {
            let task = &mut tasks[usize::from(visit.packet)];
            let outside = self.settle_inside(simd, task, [visit.node; 2], visit.lanes);
            inner.push(task.branch(&task.query.rays, outside));
        }
        Self { is_entering: true, ..*self }.group(simd, group, &mut inner);
        for (visit, own) in visits.iter().zip(&inner) {
            let Nearest { cursor, found, .. } = &own.progress.nearest;
            tasks[usize::from(visit.packet)].progress.offer(self.wanted, cursor, *found);
        }
    }

    /// Until a ray leaves the *trim*, which is all but the bulky operand, that one decides.
    #[simd]
    pub(super) fn trimmed<S: Simd>(
        &self,
        simd: S,
        intersection: &Intersection,
        tasks: &mut [Task<S>],
        visits: &[Visit],
    ) {
        let (bulk, trim) = (&intersection.operands[0], &intersection.terms(1));
        let mut inner = Tasks::new();
        // For each visit, the lanes that get out of the trim, and where to go on from.
        let mut exits: ArrayVec<(LaneMask, f32x16<S>), PACKETS> = ArrayVec::new();
        for visit in visits {
            let task = &mut tasks[usize::from(visit.packet)];
            let (rays, [near, limit]) = (&task.query.rays.prepare(), task.range());
            let outwards = Seek { goal: Side::Outside, ..Seek::new(rays, self.leaves) };
            let mut edge = Cursor::start(near);
            let ask = &mut Ask { cursor: &mut edge, limit: &limit, live: visit.lanes };
            let leaving = outwards.leave_intersection(simd, trim, ask);
            let within = visit.lanes & (!leaving | edge.is_beyond(near));
            let clear = self.settle_inside(simd, task, [visit.node, bulk], within);
            let mut own = task.branch(&task.query.rays, clear);
            own.query.end =
                leaving.load(simd).select(edge.lower().min(own.query.end), own.query.end);
            own.progress.nearest.limit = limit.min(own.query.end);
            inner.push(own);
            // A sheet may lie in the very face where the ray leaves, and any face may touch it if
            // it is curved. Neither stretch holds those.
            let mut passed = if intersection.has_sheets { LaneMask::NONE } else { within };
            let mut unknown = leaving & passed;
            while let Some((id, lanes)) = unknown.take_alike(&edge.id) {
                passed &= if self.leaves.with(id).kind.has_curves() { !lanes } else { passed };
            }
            exits.push((leaving & (clear | !within), passed.load(simd).select(edge.upper, near)));
        }
        Self { is_entering: true, ..*self }.visit_node(simd, &mut inner, bulk, |_| LaneMask::ALL);
        for ((visit, own), (leaving, near)) in visits.iter().zip(&inner).zip(exits) {
            let Task { query, progress } = &mut tasks[usize::from(visit.packet)];
            let Nearest { cursor, found, .. } = &own.progress.nearest;
            progress.offer(self.wanted, cursor, *found);
            if (leaving & !*found).any() {
                let rest = &Query { rays: query.rays.clone(), near, end: query.end };
                self.visit_packet(rest, progress, visit.node, leaving & !*found);
            }
        }
    }

    /// Takes the rays that start inside `solid` to `node` in the general way, since the first
    /// surface of an operand may be an inner wall. Returns the rest of `lanes`.
    #[inline(always)]
    fn settle_inside<S: Simd>(
        &self,
        simd: S,
        task: &mut Task<S>,
        [node, solid]: [&Node; 2],
        lanes: LaneMask,
    ) -> LaneMask {
        if self.start.get() == Start::Outside {
            return lanes;
        }
        let inside = self.start_inside(simd, task, solid, lanes);
        if inside.any() {
            self.start.set(Start::Inside);
            self.visit_packet(&task.query, &mut task.progress, node, inside);
        }
        lanes & !inside
    }

    /// Those of `lanes` whose rays start inside a node.
    #[simd]
    fn start_inside<S: Simd>(
        &self,
        simd: S,
        task: &Task<S>,
        node: &Node,
        lanes: LaneMask,
    ) -> LaneMask {
        let Some(first) = lanes.lanes().next() else { return lanes };
        // Any direction will tell, and a common one is the quickest.
        let (own, zero) = (&task.query.rays, f32x16::splat(simd, 0.0));
        let direction = own.splat3(own.direction.lane(first));
        let (origin, slack) = (own.at(task.query.near), own.position_error(task.query.near, 0.0));
        let starts = &BareRays { origin, direction, slack, ..*own }.prepare();
        Seek::new(starts, self.leaves).node(node, &mut Cursor::start(zero), &zero, lanes)
    }
}
