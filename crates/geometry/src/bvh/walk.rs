//! Walks all the rays of a batch down a tree at once, in sweeps.
//!
//! A ray alone spends its time on mispredicted branches and on waiting for memory. Here each
//! *walker* has its own stack. One loop takes every walker that is at a node, tests sixteen boxes
//! and pushes those that it touches. The next pops a child for each, and a third sorts them into
//! those at nodes and those at leaves. No branch depends on a ray and no step on another, so the
//! processor overlaps many.

use std::hint::select_unpredictable;

use raytile_math::{LANES, LaneMask, Lanes, simd::*};

use super::{
    Bvh, Child, Frustums, Sides, WIDTH,
    slabs::{Each, Slabs},
    stacks::{OpenStacks, Stacks, compress, lane_numbers},
};
use crate::{memory::prefetch, rays::Rays};

/// How many packets are walked at once.
pub const PACKETS: usize = 16;

pub(super) const WALKERS: usize = PACKETS * LANES;

/// Fewer rays of a packet than this are better off each by itself.
const MOST_OF_A_PACKET: u32 = 9;

/// A walker at a node or a leaf.
#[derive(Clone, Copy)]
pub struct Step {
    /// A frustum has its packet's number, and a ray that of its lane in the whole batch.
    pub walker: usize,
    /// The number of the node or leaf.
    pub place: usize,
}

/// A list of steps, with room to write a whole vector past its end.
#[repr(align(64))]
pub struct Steps {
    walkers: [u32; WALKERS + LANES],
    children: [u32; WALKERS + LANES],
    /// Room for [`Self::filter`].
    marks: [u32; WALKERS],
    len: usize,
}

impl Default for Steps {
    fn default() -> Self {
        Self { walkers: [0; _], children: [0; _], marks: [0; _], len: 0 }
    }
}

impl Steps {
    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = Step> {
        let steps = self.walkers[..self.len].iter().zip(&self.children[..self.len]);
        steps.map(|(&walker, &child)| Step {
            walker: walker as usize % WALKERS,
            place: Child(child).index(),
        })
    }

    #[inline(always)]
    fn extend<S: Simd>(&mut self, walkers: u32x16<S>, children: u32x16<S>, wanted: mask32x16<S>) {
        compress(walkers, wanted, &mut self.walkers[self.len..]);
        self.len += compress(children, wanted, &mut self.children[self.len..]);
    }

    /// Appends those of sixteen steps of `other`, from the `first` on, whose marks are not zero.
    #[inline(always)]
    fn extend_marked<S: Simd>(&mut self, other: &Self, first: usize, marks: u32x16<S>) {
        let simd = marks.token();
        let wanted = marks.simd_ne(0) & lane_numbers(simd).simd_lt((other.len - first) as u32);
        self.extend(row(simd, &other.walkers, first), row(simd, &other.children, first), wanted);
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.len = 0;
    }

    /// Appends some rays of a packet, at one leaf.
    #[inline(always)]
    pub fn add_rays<S: Simd>(&mut self, simd: S, packet: usize, leaf: usize, lanes: LaneMask) {
        let walkers = lane_numbers(simd) + (packet * LANES) as u32;
        self.extend(walkers, u32x16::splat(simd, Child::leaf(leaf).0), lanes.load(simd));
    }

    /// Becomes the `chosen` of the first sixteen steps of `other`.
    #[inline(always)]
    pub fn choose<S: Simd>(&mut self, simd: S, other: &Self, chosen: LaneMask) {
        self.len = 0;
        self.extend(row(simd, &other.walkers, 0), row(simd, &other.children, 0), chosen.load(simd));
    }

    /// Becomes the steps of `other` for which `test` gives any lane.
    #[inline(always)]
    pub fn filter<S: Simd>(&mut self, simd: S, other: &Self, test: impl Fn(Step) -> LaneMask) {
        for (mark, step) in self.marks.iter_mut().zip(other.iter()) {
            *mark = test(step).0.into();
        }
        self.len = 0;
        for first in (0..other.len).step_by(LANES) {
            self.extend_marked(other, first, row(simd, &self.marks, first));
        }
    }
}

#[inline(always)]
fn row<S: Simd>(simd: S, values: &[u32], first: usize) -> u32x16<S> {
    u32x16::from_slice(simd, &values[first..first + LANES])
}

/// Walkers on their way through one tree: all rays, or all frustums.
#[derive(Default)]
pub struct Walk {
    slabs: Slabs,
    far: Each<f32>,
    stacks: Stacks,
    at_node: Steps,
    at_leaf: Steps,
    spare: [Steps; 3],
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
        /// Less than this stays in the second-level cache anyway.
        const CACHED_BYTES: usize = 1 << 20;
        let lines = if size_of_val(leaves) > CACHED_BYTES { VECTORS * LENGTH } else { 0 };
        Self { rows: leaves.as_flattened().as_flattened(), lines }
    }

    #[inline(always)]
    fn prefetch(&self, leaf: usize) {
        for line in 0..self.lines {
            prefetch::<1>(self.rows.as_ptr().wrapping_add(leaf * self.lines + line));
        }
    }
}

/// The walkers that are at leaves.
pub struct Arrivals<'a> {
    pub steps: &'a Steps,
    /// Where each walker ends. Lower it to what is found, or to [`Walk::DONE`].
    pub far: &'a mut [f32; WALKERS],
    /// Lists to use freely.
    pub spare: &'a mut [Steps; 3],
}

impl Walk {
    /// The end of a walker that has no more to find.
    pub const DONE: f32 = f32::NEG_INFINITY;

    /// Readies a walk of frustums or rays through a tree. Any earlier walk must have ended.
    #[inline(always)]
    pub fn prepare(&mut self, bvh: &Bvh) {
        self.stacks.reserve(bvh.most_waiting);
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
        is_sorted: bool,
    ) {
        let simd = rays.simd;
        self.slabs.set_rays(packet, rays, near);
        self.far.set_packet(packet, far);
        self.stacks.clear_packet(simd, packet);
        let walkers = lane_numbers(simd) + (packet * LANES) as u32;
        while let Some((root, lanes)) = bvh.take_slice(rays.time, &mut lanes) {
            let root = u32x16::splat(simd, root.0);
            if is_sorted || lanes.count() < MOST_OF_A_PACKET {
                self.at_node.extend(walkers, root, lanes.load(simd));
            } else {
                self.descend(simd, bvh, (packet, rays), &[near, far], (Child(root[0]), lanes));
                // Like those that come from a leaf, they go on with what is on their stacks.
                self.at_leaf.extend(walkers, root, lanes.load(simd));
            }
        }
    }

    /// Takes a packet's rays down together while most go the same way, as rays that leave one spot
    /// do all the way to that spot, and stacks what each touches besides. Sixteen rays against one
    /// box cost less than half as much as each of them against sixteen.
    #[simd]
    fn descend<S: Simd>(
        &mut self,
        simd: S,
        bvh: &Bvh,
        (packet, rays): (usize, &Rays<S>),
        range: &[f32x16<S>; 2],
        (mut place, mut lanes): (Child, LaneMask),
    ) {
        let (stacks, one) = (&mut self.stacks.open(), u32x16::splat(simd, 1));
        while lanes.any() {
            let node = &bvh.nodes[place.index()];
            // For each ray, a bit for each child that it touches.
            let (mut touched, mut bit) =
                (u32x16::splat(simd, 0), lanes.load(simd).select(one, one - 1));
            for slot in 0..node.occupied(simd).count() as usize {
                let [start, end] = rays.clip(bvh.child_corners(place.index(), slot, rays), *range);
                (touched, bit) = (start.simd_le(end).select(touched | bit, touched), bit + bit);
            }
            // A child that three rays touch is likely one that most do.
            let (touched_by, bits) = (touched.to_array(), u32::from(lanes.0));
            let three = [bits.trailing_zeros(), (bits & 0xffc0).trailing_zeros(), bits.ilog2()];
            let common = three
                .into_iter()
                .fold(u32::MAX, |all, lane| all & touched_by[lane as usize % LANES]);
            let slot = common.trailing_zeros() as usize % WIDTH;
            let met = LaneMask::of((touched & 1 << slot).simd_ne(0));
            place = node.child(slot);
            lanes = LaneMask::NONE;
            if met.count() >= MOST_OF_A_PACKET && !place.is_leaf() {
                (lanes, touched) = (met, touched & !(1 << slot));
            }
            let children = node.children.load(simd);
            for (lane, slots) in touched.to_array().into_iter().enumerate() {
                stacks
                    .room((packet * LANES + lane) % WALKERS)
                    .push(children, LaneMask(slots as u16).load(simd));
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
    ) {
        self.slabs.set_frustums(simd, frustums);
        self.far.set_packet(0, frustums.length);
        self.stacks.clear_packet(simd, 0);
        self.at_node.extend(lane_numbers(simd), roots.load(simd), packets.load(simd));
    }

    /// Takes every walker on to its next leaf; `None` once all are done. If `is_sorted`, near leaves
    /// come first. `FRUSTUMS` says what was added.
    #[inline(always)]
    pub fn advance<S: Simd, const FRUSTUMS: bool>(
        &mut self,
        simd: S,
        bvh: &Bvh,
        is_sorted: bool,
        payload: Payload,
    ) -> Option<Arrivals<'_>> {
        if is_sorted {
            self.sweep::<S, true, FRUSTUMS>(simd, bvh, payload);
        } else {
            self.sweep::<S, false, FRUSTUMS>(simd, bvh, payload);
        }
        let Self { at_leaf: steps, far, spare, .. } = self;
        (steps.len > 0).then_some(Arrivals { steps, far: &mut far.0, spare })
    }

    #[simd]
    fn sweep<S: Simd, const SORTED: bool, const FRUSTUMS: bool>(
        &mut self,
        simd: S,
        bvh: &Bvh,
        payload: Payload,
    ) {
        let Self { slabs, far: Each(far), stacks, at_node, at_leaf, spare: [popped, ..] } = self;
        let stacks = &mut stacks.open();
        if SORTED {
            for Step { walker, .. } in at_leaf.iter() {
                stacks.sort(simd, walker, [slabs.near.0[walker], far[walker]]);
            }
        }
        popped.pop_for(at_leaf, |walker| {
            select_unpredictable(far[walker] == Self::DONE, Child::NONE, stacks.pop(walker))
        });
        at_leaf.len = 0;
        loop {
            let waiting = at_leaf.len;
            for first in (0..popped.len).step_by(LANES) {
                let children = row(simd, &popped.children, first);
                at_node.extend_marked(popped, first, children & Child::NODE);
                at_leaf.extend_marked(popped, first, children & Child::LEAF);
            }
            if payload.lines > 0 {
                for &leaf in &at_leaf.children[waiting..at_leaf.len] {
                    payload.prefetch(Child(leaf).index());
                }
            }
            if at_node.len == 0 {
                return;
            }
            let pusher = Pusher::<SORTED, FRUSTUMS> { bvh, slabs, far };
            if bvh.is_moving() {
                for step in at_node.iter() {
                    pusher.push(simd, stacks, step, Some(&bvh.rates[step.place]));
                }
            } else {
                for step in at_node.iter() {
                    pusher.push(simd, stacks, step, None);
                }
            }
            popped.pop_for(at_node, |walker| stacks.pop(walker));
            at_node.len = 0;
        }
    }
}

impl Steps {
    /// Becomes the walkers of `other`, each at its `next` child.
    #[inline(always)]
    fn pop_for(&mut self, other: &Self, mut next: impl FnMut(usize) -> Child) {
        let steps = self.walkers.iter_mut().zip(&mut self.children);
        for ((walker, child), step) in steps.zip(other.iter()) {
            (*walker, *child) = (step.walker as u32, next(step.walker).0);
        }
        self.len = other.len;
    }
}

struct Pusher<'a, const SORTED: bool, const FRUSTUMS: bool> {
    bvh: &'a Bvh,
    slabs: &'a Slabs,
    far: &'a [f32; WALKERS],
}

impl<const SORTED: bool, const FRUSTUMS: bool> Pusher<'_, SORTED, FRUSTUMS> {
    /// Pushes the children of a node that a walker touches.
    #[inline(always)]
    fn push<S: Simd>(
        &self,
        simd: S,
        stacks: &mut OpenStacks,
        Step { walker, place }: Step,
        rates: Option<&Sides>,
    ) {
        let (node, room) = (&self.bvh.nodes[place], stacks.room(walker));
        let (distances, touched) =
            self.slabs.test::<S, FRUSTUMS>(simd, (&node.sides, rates), walker, self.far[walker]);
        if SORTED {
            room.push_sorted(
                node.children.load(simd),
                distances,
                touched,
                self.slabs.near.0[walker],
            );
        } else {
            room.push(node.children.load(simd), touched);
        }
    }
}
