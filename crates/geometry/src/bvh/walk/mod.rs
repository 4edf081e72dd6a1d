//! Walks all the rays of a batch down a tree at once, in sweeps.
//!
//! A ray alone spends its time on mispredicted branches and on waiting for memory. Here each
//! *walker* has its own stack. One loop takes every walker that is at a node, tests sixteen boxes
//! and notes those that it touches. The next pops a child for each, and a third sorts them into
//! those at nodes and those at leaves. No branch depends on a ray and no step on another, so the
//! processor overlaps many.

mod sweeps;

use raytile_math::{LANES, LaneMask, Lanes, simd::*};

use super::{
    Frustums, PACKETS, Steps, Trees, WALKERS,
    descent::{Descent, MOST_OF_A_PACKET},
    lane_stacks::LaneStacks,
    queue::Queue,
    slabs::{PerWalker, Slabs},
    stacks::{Stacks, lane_numbers},
};
use crate::{lines::Lines, rays::BareRays};

/// So few walkers cannot keep the processor busy, and a needless test of a leaf costs them less than
/// another sweep would. Frustums are never more.
const FEW: usize = PACKETS;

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

/// What the leaves of a tree hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Contents {
    /// An object each. Walkers wait for the last, since the rays that enter objects go on together.
    Objects,
    /// Primitives. A few walkers come to all the leaves of a node at once.
    Primitives,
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
    /// Once a sorted walk has few walkers: those that go on with what is on their stacks.
    resting: Steps,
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
        (bare, lines): (&BareRays<S>, &Lines),
        [near, far]: [f32x16<S>; 2],
        mut lanes: LaneMask,
        order: Order,
    ) {
        // Still trees all have their root in the same place.
        let (simd, bvh) = (bare.simd, trees.bvh(packet * LANES));
        self.slabs.set_rays(packet, &lines.prepare(bare), near);
        self.far.set_packet(packet, far);
        self.add_stacks(simd, packet, order);
        let walkers = lane_numbers(simd) + (packet * LANES) as u32;
        while let Some((root, lanes)) = bvh.take_slice(bare.time, &mut lanes) {
            let (mut place, mut at_node) = (root, lanes);
            if order != Order::All && lanes.count() >= MOST_OF_A_PACKET && trees.is_shared(packet) {
                let descent = Descent { bvh, packet };
                if order == Order::Nearest {
                    let Self { stacks, slabs, far, .. } = self;
                    (place, at_node) = descent.nearest(simd, stacks, slabs, &far.0, root, lanes);
                    // Like those that come from a leaf, they go on with what is on their stacks.
                    self.at_leaf.extend(walkers, walkers, (lanes & !at_node).load(simd));
                } else {
                    descent.any(
                        simd,
                        &mut self.lane_stacks,
                        (bare, lines),
                        &[near, far],
                        root,
                        lanes,
                    );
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

    #[inline(always)]
    fn has_few(&self) -> bool {
        self.resting.len() > 0 || self.at_node.len() + self.at_leaf.len() <= FEW
    }

    /// Takes the walkers on until most are at leaves; `None` once all are done. `FRUSTUMS` says what
    /// was added.
    #[inline(always)]
    pub fn advance<'a, S: Simd, const FRUSTUMS: bool>(
        &mut self,
        simd: S,
        trees: impl Trees<'a>,
        contents: Contents,
        order: Order,
    ) -> Option<AtLeaves<'_>> {
        match order {
            Order::All => self.flood::<S, _, FRUSTUMS>(simd, trees),
            Order::Nearest if contents == Contents::Primitives && (FRUSTUMS || self.has_few()) => {
                self.sweep_few::<S, _, FRUSTUMS>(simd, trees)
            }
            Order::Nearest => self.sweep_nearest::<S, _, FRUSTUMS>(simd, trees, contents),
            Order::Any => self.sweep_any::<S, _, FRUSTUMS>(simd, trees, contents),
        }
        let Self { at_leaf: steps, far, scratch, .. } = self;
        (steps.len() > 0).then_some(AtLeaves { steps, far: &mut far.0, scratch })
    }
}
