//! Finds the crossings of a batch of rays with a set.

use std::{hint::select_unpredictable, ops::BitOr};

use raytile_math::{LANES, LaneMask, simd::*};

use super::{
    Choice, Kernel, SetQuery, Tree,
    crossings::Crossings,
    few::FewTriangles,
    query::{NO_SLOT, choose},
};
use crate::{
    bvh::{
        AtLeaves, Child, Contents, Frustums, Order, PACKETS, Step, Steps, Trees, Visitor, WIDTH,
        Walk, traverse,
    },
    lines::{Line, Lines, Pick},
    rays::BareRays,
};

pub enum Goal<'a> {
    /// The nearest crossing. The earlier primitive wins a tie, so the order of tests is free.
    Closest,
    Any,
    /// Every crossing, in a list for each packet.
    All(&'a mut [Crossings; PACKETS]),
}

/// Answers up to [`PACKETS`] queries.
#[simd]
pub fn search<'a, S: Simd, C: Choice<'a>>(
    simd: S,
    choice: C,
    mut goal: Goal,
    queries: &mut [SetQuery<S>],
) {
    let order = match &mut goal {
        Goal::Closest => Order::Nearest,
        Goal::Any => Order::Any,
        Goal::All(lists) => {
            for (packet, list) in lists[..queries.len()].iter_mut().enumerate() {
                list.clear(choice.of_packet(packet).tree().has_pieces);
            }
            Order::All
        }
    };
    let tests = &mut LeafTests { choice, goal, queries };
    match choice.only().and_then(Kernel::few).filter(|few| tests.are_enough_for(few)) {
        Some(few) => tests.cross_few_at_once(simd, few),
        None => traverse(simd, choice.trees(), order, tests),
    }
}

struct LeafTests<'a, 'b, S: Simd, C> {
    choice: C,
    goal: Goal<'b>,
    queries: &'a mut [SetQuery<S>],
}

impl<'a, S: Simd, C: Choice<'a>> Visitor<S> for LeafTests<'_, '_, S, C> {
    const CONTENTS: Contents = Contents::Primitives;
    const WIDEST: [f32; 2] = [C::Set::WIDEST, 1.0];
    const TEST_BUDGET: u32 = 48;

    #[inline(always)]
    fn packets(&self) -> usize {
        self.queries.len()
    }

    #[inline(always)]
    fn rays(&self, packet: usize) -> &BareRays<S> {
        &self.queries[packet].rays
    }

    #[inline(always)]
    fn open(&self, packet: usize) -> (LaneMask, [f32x16<S>; 2]) {
        let SetQuery { near, live, hits, .. } = &self.queries[packet];
        let done = if matches!(self.goal, Goal::Any) { hits.found() } else { LaneMask::NONE };
        (*live & !done, [*near, hits.distance])
    }

    #[inline(always)]
    fn start_again(&mut self, packet: usize) {
        if let Goal::All(all) = &mut self.goal {
            all[packet].clear(self.choice.of_packet(packet).tree().has_pieces);
        }
    }

    #[inline(never)]
    #[simd]
    fn visit_packets(
        &mut self,
        simd: S,
        AtLeaves { steps, scratch, .. }: AtLeaves<'_>,
        lines: &[Lines; PACKETS],
        frustums: &mut Frustums,
    ) -> LaneMask {
        let (choice, [few, many, kept]) = (self.choice, scratch);
        let mut have_found = LaneMask::NONE;
        few.clear();
        many.clear();
        for (step, number) in steps.iter().zip(1..) {
            let packet = step.walker % PACKETS;
            let (live, range) = self.open(packet);
            let rays = &lines[packet].prepare(&self.queries[packet].rays);
            let lanes = live
                & frustums.lanes[packet]
                & choice.of_packet(packet).tree().bvh.leaf_is_met(step.place, rays, range);
            let is_few = lanes.count() as usize <= C::Set::FEW_RAYS;
            let singles = select_unpredictable(is_few, lanes, LaneMask::NONE);
            few.add_rays(simd, packet, step.place, singles);
            many.push_if(!is_few, packet, Child::leaf(step.place));
            frustums.tests[packet] += 1;
            if few.is_nearly_full() || number == steps.len() {
                self.cross_leaves(simd, few, kept, lines, &mut [0.0; _]);
                let packet_of = |step: Step| LaneMask::only(step.walker / LANES);
                have_found = kept.iter().map(packet_of).fold(have_found, BitOr::bitor);
                few.clear();
            }
        }
        let steps = &*many;
        // With no branch in it, this loop waits for all the leaves' memory at once.
        let mut touched = [LaneMask::NONE; PACKETS * WIDTH];
        for (columns, step) in touched.iter_mut().zip(steps.iter()) {
            let packet = step.walker % PACKETS;
            *columns = choice.of_packet(packet).touched(simd, &frustums.get(packet), step.place);
        }
        for (columns, step) in touched.iter().zip(steps.iter()).filter(|(columns, _)| columns.any())
        {
            let (packet, leaf) = (step.walker % PACKETS, step.place);
            let kernel = choice.of_packet(packet);
            let line = lines[packet].packet(simd, frustums.get(packet).axes);
            let lanes = frustums.lanes[packet].load(simd);
            frustums.tests[packet] += columns.count();
            if let Goal::All(all) = &mut self.goal {
                let primitives = &kernel.tree().primitives[leaf];
                for column in columns.lanes() {
                    let mut crossing = kernel.cross(&line, leaf, Pick::One(column));
                    crossing.is_found &= lanes;
                    all[packet].add_packet(
                        &crossing,
                        (leaf * WIDTH + column) as u32,
                        primitives[column],
                    );
                }
                continue;
            }
            // A leaf's primitives ascend, so within it the first of a tie stays.
            let never = f32x16::splat(simd, f32::INFINITY);
            let (mut distance, mut slot) = (never, u32x16::splat(simd, 0));
            for column in columns.lanes() {
                let crossing = kernel.cross(&line, leaf, Pick::One(column));
                let own = crossing.is_found.select(crossing.distance, never);
                slot = own.simd_lt(distance).select(u32x16::splat(simd, column as u32), slot);
                distance = distance.min(own);
            }
            let hits = &mut self.queries[packet].hits;
            slot += (leaf * WIDTH) as u32;
            let mut wins = lanes & distance.simd_lt(hits.distance);
            let ties = lanes & distance.simd_eq(hits.distance);
            if ties.any_true() {
                wins |= win_ties(kernel.tree(), [slot, hits.slot], LaneMask::of(ties)).load(simd);
            }
            hits.distance = wins.select(distance, hits.distance);
            hits.slot = wins.select(slot, hits.slot);
            have_found.0 |= u16::from(wins.any_true()) << packet;
        }
        have_found
    }

    #[inline(always)]
    fn skips_the_walk(&mut self, simd: S, packet: usize, lanes: LaneMask, lines: &Lines) -> bool {
        let few = self.choice.of_packet(packet).few().filter(|few| {
            self.choice.trees().is_shared(packet) && few.suit(lanes.count() as usize, 1)
        });
        few.map(|few| self.cross_few(simd, few, packet, lanes, lines)).is_some()
    }

    #[inline(always)]
    fn visit_rays(
        &mut self,
        simd: S,
        AtLeaves { steps, far, scratch }: AtLeaves<'_>,
        lines: &[Lines; PACKETS],
    ) {
        self.cross_leaves(simd, steps, &mut scratch[0], lines, far);
    }
}

impl<'a, S: Simd, C: Choice<'a>> LeafTests<'_, '_, S, C> {
    #[inline(always)]
    fn are_enough_for(&self, few: &FewTriangles) -> bool {
        let rays = self.queries.iter().map(|query| query.live.count() as usize);
        let packets = rays.clone().filter(|&rays| rays > 0).count();
        few.beat_frustums(packets) && few.suit(rays.sum(), packets)
    }

    #[inline(always)]
    fn cross_few_at_once(&mut self, simd: S, few: &FewTriangles) {
        let mut lines = Lines::default();
        for packet in 0..self.queries.len() {
            let ((mut live, range), rays) = (self.open(packet), &self.queries[packet].rays);
            if matches!(self.goal, Goal::Any) {
                live &= few.may_block(rays, range);
            }
            if live.is_empty() {
                continue;
            }
            let rays = &rays.prepare();
            let [start, end] = self.choice.of_packet(packet).tree().bvh.clip(rays, range);
            let lanes = live & LaneMask::of(start.simd_le(end));
            if lanes.any() {
                lines.set(rays, range[0]);
                self.cross_few(simd, few, packet, lanes, &lines);
            }
        }
    }

    #[inline(never)]
    #[simd]
    fn cross_few(
        &mut self,
        simd: S,
        few: &FewTriangles,
        packet: usize,
        lanes: LaneMask,
        lines: &Lines,
    ) {
        match &mut self.goal {
            Goal::All(all) => few.list(simd, lines, lanes, &mut all[packet]),
            Goal::Closest | Goal::Any => {
                few.closest(simd, lines, lanes, &mut self.queries[packet].hits)
            }
        }
    }

    /// Tests single rays against whole leaves, and lowers `far` for those that find something.
    /// Leaves the steps that may have in `kept`.
    #[inline(never)]
    #[simd]
    fn cross_leaves(
        &mut self,
        simd: S,
        steps: &Steps,
        kept: &mut Steps,
        lines: &[Lines; PACKETS],
        far: &mut [f32; PACKETS * LANES],
    ) {
        let choice = self.choice;
        // Most rays miss a leaf. A short loop that finds which overlaps their waits for memory.
        kept.filter(
            simd,
            steps,
            #[inline(always)]
            |step| {
                choice
                    .of_ray(step.walker)
                    .may_cross(&line(simd, lines, step), step.place)
                    .any_true()
            },
        );
        let steps = &*kept;
        match &mut self.goal {
            Goal::Any => {
                for step in steps.iter() {
                    let (ray, kernel) = (step.walker, choice.of_ray(step.walker));
                    let crossing = kernel.cross(&line(simd, lines, step), step.place, Pick::All);
                    let (hits, lane) = (&mut self.queries[ray / LANES].hits, ray % LANES);
                    let found = LaneMask::of(
                        crossing.is_found & crossing.distance.simd_le(hits.distance[lane]),
                    );
                    let column = found.0.trailing_zeros() as usize % WIDTH;
                    let new = (crossing.distance[column], step.place * WIDTH + column);
                    hits.replace_if(found.any(), lane, new);
                    far[ray] = choose(found.any(), Walk::DONE, far[ray]);
                }
            }
            Goal::Closest => {
                for step in steps.iter() {
                    let (ray, kernel) = (step.walker, choice.of_ray(step.walker));
                    let crossing = kernel.cross(&line(simd, lines, step), step.place, Pick::All);
                    let never = f32x16::splat(simd, f32::INFINITY);
                    let distances = crossing.is_found.select(crossing.distance, never);
                    let distance = distances.reduce_min();
                    let column = LaneMask::of(distances.simd_eq(distance)).0.trailing_zeros();
                    let slot = step.place * WIDTH + column as usize % WIDTH;
                    let (hits, lane) = (&mut self.queries[ray / LANES].hits, ray % LANES);
                    let best = hits.distance[lane];
                    let mut wins = distance < best;
                    if distance == best {
                        wins = wins_tie(kernel.tree(), slot as u32, hits.slot[lane]);
                    }
                    hits.replace_if(wins, lane, (distance, slot));
                    far[ray] = hits.distance[lane];
                }
            }
            Goal::All(all) => {
                for step in steps.iter() {
                    let (leaf, kernel) = (step.place, choice.of_ray(step.walker));
                    let crossing = kernel.cross(&line(simd, lines, step), step.place, Pick::All);
                    let primitives = &kernel.tree().primitives[leaf];
                    all[step.walker / LANES].add_leaf(
                        step.walker % LANES,
                        &crossing,
                        leaf,
                        primitives,
                    );
                }
            }
        }
    }
}

/// Whether a crossing in slot `new` beats one in `old` at the same distance.
#[inline(always)]
fn wins_tie(tree: &Tree, new: u32, old: u32) -> bool {
    old == NO_SLOT || tree.primitive(new as usize) < tree.primitive(old as usize)
}

#[inline(always)]
fn win_ties<S: Simd>(tree: &Tree, [new, old]: [u32x16<S>; 2], mut ties: LaneMask) -> LaneMask {
    let mut wins = LaneMask::NONE;
    while let Some((new, mut lanes)) = ties.take_alike(&new) {
        while let Some((old, lanes)) = lanes.take_alike(&old) {
            wins |= if wins_tie(tree, new, old) { lanes } else { LaneMask::NONE };
        }
    }
    wins
}

#[inline(always)]
fn line<S: Simd>(simd: S, lines: &[Lines; PACKETS], step: Step) -> Line<S> {
    lines[step.walker / LANES].single(simd, step.walker % LANES)
}
