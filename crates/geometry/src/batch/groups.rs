//! Takes a batch to the members of a group, each by itself.

use arrayvec::ArrayVec;
use raytile_math::{LANES, LaneMask, Lanes, simd::*};

use super::{Search, Task, Visit};
use crate::{
    body::{Group, Member},
    bvh::{
        AtLeaves, Contents, Frustums, OneTree, Order, PACKETS, Payload, Visitor, Walk, traverse,
    },
    lines::Lines,
    rays::BareRays,
    trace::HitKind,
};

impl Search<'_> {
    #[simd]
    pub fn group<S: Simd>(&self, simd: S, group: &Group, tasks: &mut [Task<S>]) {
        for node in &group.unbounded {
            self.visit_node(simd, tasks, node, |_| LaneMask::ALL);
        }
        if let Some(bvh) = &group.bvh {
            let mut members = Members { search: self, members: &group.bounded, tasks };
            let order = if self.wanted == HitKind::Closest { Order::Nearest } else { Order::Any };
            return traverse(simd, OneTree::new(bvh, Payload::default()), order, &mut members);
        }
        for member in &group.bounded {
            self.visit_member(simd, tasks, member);
        }
    }

    /// Takes the rays that meet a member's box to it.
    #[inline(always)]
    pub fn visit_member<S: Simd>(&self, simd: S, tasks: &mut [Task<S>], member: &Member) {
        self.visit_node(
            simd,
            tasks,
            &member.node,
            #[inline(always)]
            |task| member.is_met(&task.query.rays.prepare(), task.range()),
        );
    }
}

struct Members<'a, S: Simd> {
    search: &'a Search<'a>,
    members: &'a [Member],
    tasks: &'a mut [Task<S>],
}

impl<S: Simd> Visitor<S> for Members<'_, S> {
    const CONTENTS: Contents = Contents::Objects;
    const WIDEST: [f32; 2] = [3.0; 2];
    const TEST_BUDGET: u32 = 64;

    #[inline(always)]
    fn packets(&self) -> usize {
        self.tasks.len()
    }

    #[inline(always)]
    fn rays(&self, packet: usize) -> &BareRays<S> {
        &self.tasks[packet].query.rays
    }

    #[inline(always)]
    fn open(&self, packet: usize) -> (LaneMask, [f32x16<S>; 2]) {
        (self.tasks[packet].progress.live, self.tasks[packet].range())
    }

    #[inline(never)]
    #[simd]
    fn visit_packets(
        &mut self,
        simd: S,
        AtLeaves { steps, .. }: AtLeaves<'_>,
        _: &[Lines; PACKETS],
        frustums: &mut Frustums,
    ) -> LaneMask {
        let (mut visits, mut visitors) = (ArrayVec::<Visit, PACKETS>::new(), LaneMask::NONE);
        for step in steps.iter() {
            let (packet, member) = (step.walker % PACKETS, &self.members[step.place]);
            let task = &self.tasks[packet];
            let lanes = task.progress.live
                & frustums.lanes[packet]
                & member.is_met(&task.query.rays.prepare(), task.range());
            frustums.tests[packet] += 1;
            if lanes.any() {
                visits.push(Visit { node: &member.node, packet: packet as u8, lanes });
                visitors |= LaneMask::only(packet);
            }
        }
        self.search.visit(simd, self.tasks, &mut visits);
        visitors
    }

    #[inline(never)]
    #[simd]
    fn visit_rays(
        &mut self,
        simd: S,
        AtLeaves { steps, far, .. }: AtLeaves<'_>,
        _: &[Lines; PACKETS],
    ) {
        // The rays of a packet that are at the same member visit it together.
        let (mut members, mut arrived) = ([Lanes::splat(0); PACKETS], [LaneMask::NONE; PACKETS]);
        for step in steps.iter() {
            let (packet, lane) = (step.walker / LANES, step.walker % LANES);
            members[packet][lane] = step.place as u32;
            arrived[packet] |= LaneMask::only(lane);
        }
        let mut visits: ArrayVec<Visit, { PACKETS * LANES }> = ArrayVec::new();
        for (packet, mut lanes) in arrived.into_iter().enumerate() {
            let members = members[packet].load(simd);
            while let Some((member, lanes)) = lanes.take_alike(&members) {
                let member = &self.members[member as usize];
                let lanes = lanes & member.is_passed_closely(&self.tasks[packet].query.rays);
                if lanes.any() {
                    visits.push(Visit { node: &member.node, packet: packet as u8, lanes });
                }
            }
        }
        self.search.visit(simd, self.tasks, &mut visits);
        let done = f32x16::splat(simd, Walk::DONE);
        for (task, far) in self.tasks.iter().zip(far.as_chunks_mut().0) {
            task.progress
                .live
                .load(simd)
                .select(task.progress.nearest.limit, done)
                .store_array(far);
        }
    }
}
