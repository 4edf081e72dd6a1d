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
    Child, Frustums, PACKETS, Sides, Step, Steps, Trees, WALKERS, WIDTH,
    descent::{Descent, MOST_OF_A_PACKET},
    lane_stacks::LaneStacks,
    queue::Queue,
    slabs::{PerWalker, Slabs},
    stacks::{Stacks, lane_numbers},
};
use crate::rays::Rays;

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

/// Walkers on their way through [`Trees`]: all rays, or all frustums.
#[derive(Default)]
pub struct Walk {
    slabs: Slabs,
    far: PerWalker<f32>,
    /// What waits, in each [`Order`].
    stacks: Stacks,
    lane_stacks: LaneStacks,
    queue: Queue,
    at_node: Steps,
    at_leaf: Steps,
    /// Whether the last sweep left walkers at nodes, with their children pushed.
    has_stragglers: bool,
    scratch: [Steps; 3],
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

    /// Readies a walk of frustums or rays through some trees. Any earlier walk must have ended.
    #[inline(always)]
    pub fn prepare<'a>(&mut self, trees: impl Trees<'a>) {
        self.stacks.reserve(trees.depth());
        self.lane_stacks.reserve(trees.depth());
    }

    #[inline(always)]
    fn add_stacks<S: Simd>(&mut self, simd: S, packet: usize, order: Order) {
        match order {
            Order::Nearest => self.stacks.clear_packet(simd, packet),
            Order::Any => self.lane_stacks.add_packet(packet),
            Order::All => {}
        }
    }

    /// Adds some lanes of a packet as rays.
    #[inline(always)]
    pub fn add_rays<'a, S: Simd>(
        &mut self,
        trees: impl Trees<'a>,
        packet: usize,
        rays: &Rays<S>,
        [near, far]: [f32x16<S>; 2],
        mut lanes: LaneMask,
        order: Order,
    ) {
        // Still trees all have their root in the same place.
        let (simd, bvh) = (rays.simd, trees.bvh(packet * LANES));
        self.slabs.set_rays(packet, rays, near);
        self.far.set_packet(packet, far);
        self.add_stacks(simd, packet, order);
        let walkers = lane_numbers(simd) + (packet * LANES) as u32;
        while let Some((root, lanes)) = bvh.take_slice(rays.time, &mut lanes) {
            let (mut place, mut at_node) = (root, lanes);
            if order != Order::All && lanes.count() >= MOST_OF_A_PACKET && trees.is_shared(packet) {
                let descent = Descent { bvh, packet };
                if order == Order::Nearest {
                    let Self { stacks, slabs, far, .. } = self;
                    (place, at_node) = descent.nearest(simd, stacks, slabs, &far.0, root, lanes);
                    // Like those that come from a leaf, they go on with what is on their stacks.
                    self.at_leaf.extend(walkers, walkers, (lanes & !at_node).load(simd));
                } else {
                    descent.any(simd, &mut self.lane_stacks, rays, &[near, far], root, lanes);
                    at_node = LaneMask::NONE;
                }
            }
            if at_node.any() {
                self.at_node.extend(walkers, u32x16::splat(simd, place.0), at_node.load(simd));
            }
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
        order: Order,
    ) {
        self.slabs.set_frustums(simd, frustums);
        self.far.set_packet(0, frustums.length);
        self.add_stacks(simd, 0, order);
        self.at_node.extend(lane_numbers(simd), roots.load(simd), packets.load(simd));
    }

    /// Takes the walkers on until most are at leaves; `None` once all are done. `FRUSTUMS` says what
    /// was added.
    #[inline(always)]
    pub fn advance<'a, S: Simd, const FRUSTUMS: bool>(
        &mut self,
        simd: S,
        trees: impl Trees<'a>,
        order: Order,
    ) -> Option<AtLeaves<'_>> {
        match order {
            Order::Nearest => self.sweep_nearest::<S, _, FRUSTUMS>(simd, trees),
            Order::Any => self.sweep_any::<S, _, FRUSTUMS>(simd, trees),
            Order::All => self.flood::<S, _, FRUSTUMS>(simd, trees),
        }
        let Self { at_leaf: steps, far, scratch, .. } = self;
        (steps.len() > 0).then_some(AtLeaves { steps, far: &mut far.0, scratch })
    }

    #[simd]
    fn sweep_nearest<'a, S: Simd, T: Trees<'a>, const FRUSTUMS: bool>(
        &mut self,
        simd: S,
        trees: T,
    ) {
        let Self {
            slabs,
            far: PerWalker(far),
            stacks,
            at_node,
            at_leaf,
            has_stragglers,
            scratch: [popped, ..],
            ..
        } = self;
        if *has_stragglers {
            at_leaf.take_walkers(simd, at_node);
        }
        let stacks = &mut stacks.open();
        let nodes = |walker: usize| &trees.bvh(ray::<FRUSTUMS>(walker)).nodes;
        let range = |walker: usize| [slabs.near.0[walker], far[walker]];
        popped.pop_for(
            at_leaf,
            #[inline(always)]
            |walker| {
                let next = stacks.pop_nearest(simd, nodes(walker), walker, range(walker));
                select_unpredictable(far[walker] == Self::DONE, Child::NONE, next)
            },
        );
        at_leaf.clear();
        loop {
            let waiting = at_leaf.len();
            popped.partition(simd, at_node, at_leaf);
            prefetch::<FRUSTUMS>(trees, at_leaf.since(waiting));
            test_nodes::<S, FRUSTUMS>(
                simd,
                trees,
                slabs,
                far,
                at_node,
                #[inline(always)]
                |step, slots, distances| stacks.push(step.walker, step.place, slots, distances),
            );
            at_node.extend_again(simd, popped);
            if is_over(trees, at_node, at_leaf) {
                *has_stragglers = at_node.len() > 0;
                return;
            }
            popped.pop_for(
                at_node,
                #[inline(always)]
                |walker| stacks.pop_nearest(simd, nodes(walker), walker, range(walker)),
            );
            at_node.clear();
        }
    }

    #[simd]
    fn sweep_any<'a, S: Simd, T: Trees<'a>, const FRUSTUMS: bool>(&mut self, simd: S, trees: T) {
        let Self {
            slabs,
            far: PerWalker(far),
            lane_stacks: stacks,
            at_node,
            at_leaf,
            scratch: [popped, ..],
            ..
        } = self;
        at_leaf.clear();
        let mut is_first = true;
        loop {
            test_nodes::<S, FRUSTUMS>(
                simd,
                trees,
                slabs,
                far,
                at_node,
                #[inline(always)]
                |step, slots, _| stacks.push(step.walker, step.place, slots),
            );
            let is_over = !is_first
                && (is_over(trees, at_node, at_leaf)
                    || (trees.bvh(0).has_wide_leaves() && at_leaf.len() > 0));
            at_node.clear();
            if is_over {
                if at_leaf.len() == 0 {
                    stacks.clear();
                }
                return;
            }
            stacks.pop(simd, far, is_first, popped);
            popped.look_up(|walker, place| {
                trees.bvh(ray::<FRUSTUMS>(walker)).nodes[place / WIDTH].child(place)
            });
            let waiting = at_leaf.len();
            popped.partition(simd, at_node, at_leaf);
            if FRUSTUMS || trees.payload(0).is_long() {
                prefetch::<FRUSTUMS>(trees, at_leaf.since(waiting));
            }
            is_first = false;
        }
    }

    /// As a sweep, with one queue in place of the stacks, so that even a lone walker has
    /// many steps under way.
    #[simd]
    fn flood<'a, S: Simd, T: Trees<'a>, const FRUSTUMS: bool>(&mut self, simd: S, trees: T) {
        let Self {
            slabs, far: PerWalker(far), queue, at_node, at_leaf, scratch: [popped, ..], ..
        } = self;
        let most = if FRUSTUMS { PACKETS } else { WALKERS };
        at_leaf.clear();
        loop {
            for Step { walker, place } in at_node.iter() {
                let bvh = trees.bvh(ray::<FRUSTUMS>(walker));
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
            prefetch::<FRUSTUMS>(trees, at_leaf.since(waiting));
        }
    }
}

/// A ray that is in a walker's tree.
#[inline(always)]
fn ray<const FRUSTUMS: bool>(walker: usize) -> usize {
    if FRUSTUMS { walker % PACKETS * LANES } else { walker }
}

#[inline(always)]
fn prefetch<'a, const FRUSTUMS: bool>(trees: impl Trees<'a>, leaves: impl Iterator<Item = Step>) {
    for Step { walker, place } in leaves {
        trees.payload(ray::<FRUSTUMS>(walker)).prefetch(place);
    }
}

/// Whether a sweep ends. Objects wait for the last walker, since the rays that enter them go on
/// together.
#[inline(always)]
fn is_over<'a>(trees: impl Trees<'a>, at_node: &Steps, at_leaf: &Steps) -> bool {
    at_node.len() <= if trees.bvh(0).has_wide_leaves() { at_leaf.len() } else { 0 }
}

/// Tells `push` which children of its node each walker touches, and where it enters them.
#[inline(always)]
fn test_nodes<'a, S: Simd, const FRUSTUMS: bool>(
    simd: S,
    trees: impl Trees<'a>,
    slabs: &Slabs,
    far: &[f32; WALKERS],
    at_node: &Steps,
    mut push: impl FnMut(Step, LaneMask, f32x16<S>),
) {
    let mut test = {
        #[inline(always)]
        |step @ Step { walker, place }: Step, rates: Option<&Sides>| {
            let node = &trees.bvh(ray::<FRUSTUMS>(walker)).nodes[place];
            crate::memory::prefetch::<1>(&node.children);
            let (distances, touched) =
                slabs.test::<S, FRUSTUMS>(simd, &node.sides, rates, walker, far[walker]);
            push(step, LaneMask::of(touched), distances);
        }
    };
    if trees.bvh(0).is_moving() {
        for step in at_node.iter() {
            test(step, Some(&trees.bvh(0).rates[step.place]));
        }
    } else {
        for step in at_node.iter() {
            test(step, None);
        }
    }
}
