//! Walks all the rays of a batch down a tree at once, in sweeps.
//!
//! A ray alone spends its time on mispredicted branches and on waiting for memory. Here each
//! *walker* has its own stack. One loop takes every walker that is at a node, tests sixteen boxes
//! and notes those that it touches. The next pops a child for each, and a third sorts them into
//! those at nodes and those at leaves. No branch depends on a ray and no step on another, so the
//! processor overlaps many.

use std::hint::select_unpredictable;

use raytile_math::{LANES, LaneMask, Lanes, simd::*};

use super::{
    Bvh, Child, Frustums, PACKETS, Sides, Step, Steps, WALKERS,
    descent::{Descent, MOST_OF_A_PACKET},
    queue::Queue,
    slabs::{PerWalker, Slabs},
    stacks::{OpenStacks, Stacks, lane_numbers},
};
use crate::{
    memory::{CACHED_BYTES, prefetch},
    rays::Rays,
};

/// How a walker comes to its leaves.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    /// One at a time, the near ones first.
    Nearest,
    /// One at a time, since the first may end its walk.
    Any,
    /// Many at a time, since it needs them all.
    All,
}

/// Walkers on their way through one tree: all rays, or all frustums.
#[derive(Default)]
pub struct Walk {
    slabs: Slabs,
    far: PerWalker<f32>,
    stacks: Stacks,
    queue: Queue,
    at_node: Steps,
    at_leaf: Steps,
    scratch: [Steps; 3],
}

/// What leaves hold, if that is worth fetching while other walkers are still at nodes.
#[derive(Clone, Copy, Default)]
pub struct Payload<'a> {
    rows: &'a [Lanes<f32>],
    /// How many rows each leaf has.
    lines: usize,
}

impl<'a> Payload<'a> {
    #[inline(always)]
    pub fn of<const VECTORS: usize, const LENGTH: usize>(
        leaves: &'a [[[Lanes<f32>; LENGTH]; VECTORS]],
    ) -> Self {
        let lines = if size_of_val(leaves) > CACHED_BYTES { VECTORS * LENGTH } else { 0 };
        Self { rows: leaves.as_flattened().as_flattened(), lines }
    }

    #[inline(always)]
    fn prefetch(&self, leaves: impl Iterator<Item = usize>) {
        if self.lines == 0 {
            return;
        }
        for leaf in leaves {
            for line in 0..self.lines {
                prefetch::<1>(self.rows.as_ptr().wrapping_add(leaf * self.lines + line));
            }
        }
    }
}

/// The walkers that are at leaves.
pub struct AtLeaves<'a> {
    pub steps: &'a Steps,
    /// Where each walker ends. Lower it to what is found, or to [`Walk::DONE`].
    pub far: &'a mut [f32; WALKERS],
    /// Lists to use freely.
    pub scratch: &'a mut [Steps; 3],
}

impl Walk {
    /// The end of a walker that has no more to find.
    pub const DONE: f32 = f32::NEG_INFINITY;

    /// Readies a walk of frustums or rays through a tree. Any earlier walk must have ended.
    #[inline(always)]
    pub fn prepare(&mut self, bvh: &Bvh) {
        self.stacks.reserve(bvh.depth);
    }

    /// Adds some lanes of a packet as rays.
    #[inline(always)]
    pub fn add_rays<S: Simd>(
        &mut self,
        bvh: &Bvh,
        packet: usize,
        rays: &Rays<S>,
        [near, far]: [f32x16<S>; 2],
        mut lanes: LaneMask,
        order: Order,
    ) {
        let simd = rays.simd;
        self.slabs.set_rays(packet, rays, near);
        self.far.set_packet(packet, far);
        self.stacks.clear_packet(simd, packet);
        let walkers = lane_numbers(simd) + (packet * LANES) as u32;
        while let Some((root, lanes)) = bvh.take_slice(rays.time, &mut lanes) {
            let root = u32x16::splat(simd, root.0);
            if order == Order::All || lanes.count() < MOST_OF_A_PACKET {
                self.at_node.extend(walkers, root, lanes.load(simd));
                continue;
            }
            let descent = Descent { bvh, packet, rays, range: &[near, far] };
            let (stacks, place) = (&mut self.stacks, Child(root[0]));
            if order == Order::Nearest {
                descent.run::<true>(simd, stacks, place, lanes);
            } else {
                descent.run::<false>(simd, stacks, place, lanes);
            }
            // Like those that come from a leaf, they go on with what is on their stacks.
            self.at_leaf.extend(walkers, root, lanes.load(simd));
        }
    }

    /// Adds some packets as frustums, whose distances are depths.
    #[inline(always)]
    pub fn add_frustums<S: Simd>(
        &mut self,
        simd: S,
        frustums: &Frustums,
        roots: &Lanes<u32>,
        packets: LaneMask,
    ) {
        self.slabs.set_frustums(simd, frustums);
        self.far.set_packet(0, frustums.length);
        self.stacks.clear_packet(simd, 0);
        self.at_node.extend(lane_numbers(simd), roots.load(simd), packets.load(simd));
    }

    /// Takes the walkers on to their next leaves; `None` once all are done. `FRUSTUMS` says what
    /// was added.
    #[inline(always)]
    pub fn advance<S: Simd, const FRUSTUMS: bool>(
        &mut self,
        simd: S,
        bvh: &Bvh,
        order: Order,
        payload: Payload,
    ) -> Option<AtLeaves<'_>> {
        match order {
            Order::Nearest => self.sweep::<S, true, FRUSTUMS>(simd, bvh, payload),
            Order::Any => self.sweep::<S, false, FRUSTUMS>(simd, bvh, payload),
            Order::All => self.flood::<S, FRUSTUMS>(simd, bvh, payload),
        }
        let Self { at_leaf: steps, far, scratch, .. } = self;
        (steps.len() > 0).then_some(AtLeaves { steps, far: &mut far.0, scratch })
    }

    #[simd]
    fn sweep<S: Simd, const SORTED: bool, const FRUSTUMS: bool>(
        &mut self,
        simd: S,
        bvh: &Bvh,
        payload: Payload,
    ) {
        let Self {
            slabs,
            far: PerWalker(far),
            stacks,
            at_node,
            at_leaf,
            scratch: [popped, ..],
            ..
        } = self;
        let mut stepper = Stepper::<SORTED, FRUSTUMS> { bvh, slabs, far, stacks: stacks.open() };
        popped.pop_for(
            at_leaf,
            #[inline(always)]
            |walker| {
                let next = stepper.pop(simd, walker);
                select_unpredictable(far[walker] == Self::DONE, Child::NONE, next)
            },
        );
        at_leaf.clear();
        loop {
            let waiting = at_leaf.len();
            popped.partition(simd, at_node, at_leaf);
            payload.prefetch(at_leaf.places(waiting));
            if bvh.is_moving() {
                for step in at_node.iter() {
                    stepper.push(simd, step, Some(&bvh.rates[step.place]));
                }
            } else {
                for step in at_node.iter() {
                    stepper.push(simd, step, None);
                }
            }
            if SORTED {
                at_node.extend_again(simd, popped);
            }
            if at_node.len() == 0 {
                return;
            }
            popped.pop_for(
                at_node,
                #[inline(always)]
                |walker| stepper.pop(simd, walker),
            );
            at_node.clear();
        }
    }

    /// As [`Self::sweep`], with one queue in place of the stacks, so that even a lone walker has
    /// many steps under way.
    #[simd]
    fn flood<S: Simd, const FRUSTUMS: bool>(&mut self, simd: S, bvh: &Bvh, payload: Payload) {
        let Self {
            slabs, far: PerWalker(far), queue, at_node, at_leaf, scratch: [popped, ..], ..
        } = self;
        let most = if FRUSTUMS { PACKETS } else { WALKERS };
        at_leaf.clear();
        loop {
            for Step { walker, place } in at_node.iter() {
                let (node, rates) = (&bvh.nodes[place], bvh.rates.get(place));
                let (_, touched) =
                    slabs.test::<S, FRUSTUMS>(simd, &node.sides, rates, walker, far[walker]);
                queue.push(walker, node.children.load(simd), touched);
            }
            at_node.clear();
            let waiting = at_leaf.len();
            popped.set(queue.take(most - waiting).map(|(walker, child)| {
                let is_done = far[walker as usize % WALKERS] == Self::DONE;
                (walker, select_unpredictable(is_done, Child::NONE, child))
            }));
            if popped.len() == 0 {
                return;
            }
            popped.partition(simd, at_node, at_leaf);
            payload.prefetch(at_leaf.places(waiting));
        }
    }
}

struct Stepper<'a, const SORTED: bool, const FRUSTUMS: bool> {
    bvh: &'a Bvh,
    slabs: &'a Slabs,
    far: &'a [f32; WALKERS],
    stacks: OpenStacks<'a>,
}

impl<const SORTED: bool, const FRUSTUMS: bool> Stepper<'_, SORTED, FRUSTUMS> {
    /// Pushes the children of a node that a walker touches.
    #[inline(always)]
    fn push<S: Simd>(&mut self, simd: S, Step { walker, place }: Step, rates: Option<&Sides>) {
        let sides = &self.bvh.nodes[place].sides;
        let (distances, touched) =
            self.slabs.test::<S, FRUSTUMS>(simd, sides, rates, walker, self.far[walker]);
        self.stacks.push(walker, place, LaneMask::of(touched), SORTED.then_some(distances));
    }

    #[inline(always)]
    fn pop<S: Simd>(&mut self, simd: S, walker: usize) -> Child {
        if SORTED {
            let range = [self.slabs.near.0[walker], self.far[walker]];
            self.stacks.pop_nearest(simd, &self.bvh.nodes, walker, range)
        } else {
            self.stacks.pop(&self.bvh.nodes, walker)
        }
    }
}
