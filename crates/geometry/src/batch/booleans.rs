//! Booleans with a bulky operand. For most rays their first surface is simply that of an operand,
//! which a whole batch finds at full speed. The rest go through `csg`.

use arrayvec::ArrayVec;
use raytile_math::{LaneMask, simd::*};

use super::{
    Progress, Query, Search, Start, Task, Tasks, Visit,
    solids::{Seeker, Seekers},
};
use crate::{
    body::{Group, Intersection, Merge, Node},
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

    #[simd]
    pub(super) fn merge<S: Simd>(
        &self,
        simd: S,
        merge: &Merge,
        tasks: &mut [Task<S>],
        visits: &[Visit],
    ) {
        let mut seekers = Seekers::new();
        for &Visit { packet, lanes, .. } in visits {
            let (packet, near) = (packet.into(), tasks[usize::from(packet)].query.near);
            seekers.push(Seeker { packet, lanes, near, cursor: Cursor::start(near) });
        }
        self.seek_solid(
            simd,
            &merge.solid,
            tasks,
            &mut seekers,
            #[inline(always)]
            |seek, Task { query, progress }, seeker| {
                self.visit_with(seek, query, progress, visits[0].node, seeker.lanes)
            },
        );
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
        // The searches within the trim, and the visit that each is for.
        let (mut inner, mut owners) = (Tasks::new(), ArrayVec::<usize, PACKETS>::new());
        // For each visit, the lanes that get out of the trim, and where to go on from.
        let mut exits: ArrayVec<(LaneMask, f32x16<S>), PACKETS> = ArrayVec::new();
        for (index, visit) in visits.iter().enumerate() {
            let task = &mut tasks[usize::from(visit.packet)];
            let (rays, [near, limit]) = (&task.query.rays.prepare(), task.range());
            let outwards = Seek { goal: Side::Outside, ..Seek::new(rays, self.leaves) };
            let mut edge = Cursor::start(near);
            let ask = &mut Ask { cursor: &mut edge, limit: &limit, live: visit.lanes };
            let leaving = outwards.leave_intersection(simd, trim, ask);
            let within = visit.lanes & (!leaving | edge.is_beyond(near));
            let clear = self.settle_inside(simd, task, [visit.node, bulk], within);
            if clear.any() {
                let end =
                    leaving.load(simd).select(edge.lower().min(task.query.end), task.query.end);
                let query = Query { rays: task.query.rays.clone(), near, end };
                let nearest = Nearest::new(&Cursor::start(near), limit.min(end));
                inner.push(Task { query, progress: Progress { live: clear, nearest } });
                owners.push(index);
            }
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
        for (index, own) in owners.into_iter().zip(&inner) {
            let Nearest { cursor, found, .. } = &own.progress.nearest;
            tasks[usize::from(visits[index].packet)].progress.offer(self.wanted, cursor, *found);
            exits[index].0 &= !*found;
        }
        let mut seekers = Seekers::new();
        for (visit, &(live, near)) in visits.iter().zip(&exits).filter(|(_, exit)| exit.0.any()) {
            let (packet, mut cursor) = (usize::from(visit.packet), Cursor::start(near));
            let Task { query, progress } = &mut tasks[packet];
            if intersection.has_sheets {
                self.visit_packet(&query.starting_at(near), progress, visit.node, live);
                continue;
            }
            let ask = &mut Ask { cursor: &mut cursor, limit: &progress.nearest.limit, live };
            let lanes =
                Seek::new(&query.rays.prepare(), self.leaves).enter_intersection(simd, trim, ask);
            if lanes.any() {
                seekers.push(Seeker { packet, lanes, near, cursor });
            }
        }
        self.back_in_trim(simd, intersection, visits[0].node, tasks, &mut seekers);
    }

    /// A ray that has come into the trim has its surface where it is first in the bulky operand,
    /// unless it has left the trim again by then.
    #[inline(never)]
    #[simd]
    fn back_in_trim<S: Simd>(
        &self,
        simd: S,
        intersection: &Intersection,
        node: &Node,
        tasks: &mut [Task<S>],
        seekers: &mut [Seeker<S>],
    ) {
        let (bulk, trim) = (&intersection.operands[0], &intersection.terms(1));
        self.seek_solid(
            simd,
            bulk,
            tasks,
            seekers,
            #[inline(always)]
            |seek, Task { query, progress }, Seeker { lanes, near, cursor, .. }| {
                let (limit, in_trim) = (&progress.nearest.limit, cursor.upper);
                let mut found = seek.node(bulk, cursor, limit, *lanes);
                let (live, in_bulk) = (found & cursor.has_passed(in_trim), cursor.upper);
                if live.any() {
                    let ask = &mut Ask { cursor, limit, live };
                    found &= !live
                        | Seek::new(seek.rays, self.leaves).enter_intersection(simd, trim, ask);
                }
                let unsettled = found
                    & (cursor.has_passed(in_bulk) | LaneMask::of(cursor.distance.simd_le(*near)));
                cursor.leaving = LaneMask::NONE;
                let query = &query.starting_at(*near);
                self.accept(query, progress, node, cursor, found & !unsettled);
                if unsettled.any() {
                    self.visit_packet(query, progress, node, unsettled);
                }
            },
        );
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
        // As in a cutter, sheets count for nothing, so an open mesh is not searched.
        Seek { is_cutting: true, ..Seek::new(starts, self.leaves) }.node(
            node,
            &mut Cursor::start(zero),
            &zero,
            lanes,
        )
    }
}
