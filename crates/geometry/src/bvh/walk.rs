//! Walks all the rays of a batch down a tree at once, in sweeps.
//!
//! A ray alone spends its time on mispredicted branches and on waiting for memory. Here each
//! *walker* has its own stack, and one loop steps every walker that is at a node. A step tests
//! sixteen boxes, pushes those that it touches by a compress, and appends the walker to every list
//! while lengthening only one. No branch depends on a ray, so the processor overlaps many steps.

use std::hint::select_unpredictable;

use raytile_math::{LANES, LaneMask, Lanes, simd::*};

use super::{Bvh, Child, Frustum, Sides, WIDTH};
use crate::rays::Rays;

/// How many packets are walked at once.
pub const PACKETS: usize = 16;

const WALKERS: usize = PACKETS * LANES;

/// A walker, and the node or leaf that it is at.
#[derive(Clone, Copy, Default)]
#[repr(align(8))]
pub struct Step {
    pub at: Child,
    walker: u32,
}

impl Step {
    /// A frustum has its packet's number, and a ray that of its lane in the whole batch.
    #[inline(always)]
    pub fn walker(self) -> usize {
        self.walker as usize % WALKERS
    }
}

/// A list that is written past its end, and lengthened only if the step belongs in it.
struct Steps {
    all: [Step; 2 * WALKERS],
    len: usize,
}

impl Default for Steps {
    fn default() -> Self {
        Self { all: [Step::default(); _], len: 0 }
    }
}

impl Steps {
    /// `len` stands in for the length, so that a loop keeps that in a register.
    #[inline(always)]
    fn push_if(&mut self, len: &mut usize, step: Step, belongs: bool) {
        self.all[*len % (2 * WALKERS)] = step;
        *len += usize::from(belongs);
    }

    #[inline(always)]
    fn get(&self, index: usize) -> Step {
        self.all[index % (2 * WALKERS)]
    }
}

/// A value for each walker.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Each<T>(pub [T; WALKERS]);

impl<T: Copy + Default> Default for Each<T> {
    fn default() -> Self {
        Self([T::default(); _])
    }
}

impl<T: Copy> Each<T> {
    #[inline(always)]
    fn set_packet(&mut self, packet: usize, values: impl Into<Lanes<T>>) {
        self.0.as_chunks_mut().0[packet % PACKETS] = values.into().0;
    }
}

/// The walkers, prepared for box tests. Of each pair, the first is for the side of a box that a
/// walker meets first, and the second for the side that it meets last.
#[derive(Default)]
struct Slabs {
    /// Along each axis, a side `x` is met at `x × scale + bias`. A ray has only the first scale.
    scale: [[Each<f32>; 2]; 3],
    bias: [[Each<f32>; 2]; 3],
    /// A bit for each axis along which the high side is met first.
    octant: Each<u32>,
    /// A ray has only the first time.
    times: [Each<f32>; 2],
    near: Each<f32>,
}

/// Walkers on their way through one tree: all rays, or all frustums.
#[derive(Default)]
pub struct Walk {
    slabs: Slabs,
    /// Where each walker ends. The caller lowers it after a leaf, to [`Self::DONE`] at the least.
    far: Each<f32>,
    stacks: Stacks,
    at_node: Steps,
    at_leaf: Steps,
    /// The walkers that have to take their next step from their stacks.
    at_dead_end: Steps,
}

/// The walkers that are at leaves.
pub struct Arrivals<'a> {
    pub steps: &'a [Step],
    /// Where each walker ends. Lower it to what is found, or to [`Walk::DONE`].
    pub far: &'a mut [f32; WALKERS],
}

impl Walk {
    /// The end of a walker that has no more to find.
    pub const DONE: f32 = f32::NEG_INFINITY;

    /// Makes room for walkers in a tree. Any earlier walk must have ended.
    #[inline(always)]
    pub fn prepare(&mut self, bvh: &Bvh) {
        // An odd number of cache lines apart, the stacks do not compete for the same few sets.
        let stride = ((bvh.most_waiting + 1).div_ceil(WIDTH) + 1 | 1) * WIDTH;
        if stride > self.stacks.stride {
            self.stacks.allocate(stride);
        }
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
    ) {
        let mut octant = u32x16::splat(rays.simd, 0);
        for axis in 0..3 {
            let scale = rays.inverse_direction[axis];
            let is_reversed = scale.simd_lt(0.0);
            let [low, high] = [rays.slab_bias[0][axis], rays.slab_bias[1][axis]];
            self.slabs.scale[axis][0].set_packet(packet, scale);
            self.slabs.bias[axis][0].set_packet(packet, is_reversed.select(high, low));
            self.slabs.bias[axis][1].set_packet(packet, is_reversed.select(low, high));
            octant = is_reversed.select(octant | 1 << axis, octant);
        }
        self.slabs.octant.set_packet(packet, octant);
        self.slabs.times[0].set_packet(packet, rays.time);
        self.slabs.near.set_packet(packet, near);
        self.far.set_packet(packet, far);
        let walkers = u32x16::from_fn(rays.simd, |lane| lane as u32) + (packet * LANES) as u32;
        self.stacks.top.set_packet(packet, walkers * self.stacks.stride as u32 + 1);

        let mut len = self.at_node.len;
        while let Some((at, lanes)) = bvh.take_slice(rays.time, &mut lanes) {
            for lane in 0..LANES {
                let step = Step { at, walker: (packet * LANES + lane) as u32 };
                self.at_node.push_if(&mut len, step, lanes.contains(lane));
            }
        }
        self.at_node.len = len;
    }

    /// Adds a packet as a frustum, whose distances are depths.
    #[inline(always)]
    pub fn add_frustum(&mut self, packet: usize, frustum: &Frustum) {
        let (walker, mut octant) = (packet % PACKETS, 0);
        for (side, axis) in frustum.axes.into_iter().enumerate() {
            let slab = frustum.slab(side);
            for end in 0..2 {
                self.slabs.scale[axis as usize][end].0[walker] = slab.scale[end];
                self.slabs.bias[axis as usize][end].0[walker] = slab.bias[end];
            }
            octant |= u32::from(slab.scale[0] < 0.0) << axis as u32;
        }
        self.slabs.octant.0[walker] = octant;
        [self.slabs.times[0].0[walker], self.slabs.times[1].0[walker]] = frustum.times;
        (self.slabs.near.0[walker], self.far.0[walker]) = (0.0, frustum.length);
        self.stacks.top.0[walker] = (walker * self.stacks.stride + 1) as u32;
        let mut len = self.at_node.len;
        self.at_node.push_if(&mut len, Step { at: frustum.root, walker: walker as u32 }, true);
        self.at_node.len = len;
    }

    /// Takes every walker on to its next leaf; `None` once all are done. If `is_sorted`, near leaves
    /// come first. `FRUSTUMS` says what was added.
    #[inline(always)]
    pub fn advance<S: Simd, const FRUSTUMS: bool>(
        &mut self,
        simd: S,
        bvh: &Bvh,
        is_sorted: bool,
    ) -> Option<Arrivals<'_>> {
        if is_sorted {
            self.sweep::<S, true, FRUSTUMS>(simd, bvh);
        } else {
            self.sweep::<S, false, FRUSTUMS>(simd, bvh);
        }
        let steps = &self.at_leaf.all[..self.at_leaf.len];
        (!steps.is_empty()).then_some(Arrivals { steps, far: &mut self.far.0 })
    }

    #[simd]
    fn sweep<S: Simd, const SORTED: bool, const FRUSTUMS: bool>(&mut self, simd: S, bvh: &Bvh) {
        let Self { slabs, far, stacks, at_node, at_leaf, at_dead_end } = self;
        let mut lists = Lists { nodes: at_node.len, leaves: 0, dead_ends: 0 };
        let mut lists_of = (&mut *at_node, &mut *at_leaf, &mut *at_dead_end);
        for index in 0..lists_of.1.len {
            let walker = lists_of.1.get(index).walker();
            let next = stacks.pop::<S, SORTED>(simd, walker, far.0[walker]);
            lists.route::<SORTED>(&mut lists_of, walker, next);
        }
        while lists.nodes + lists.dead_ends > 0 {
            for index in 0..std::mem::take(&mut lists.nodes) {
                let step = lists_of.0.get(index);
                let (walker, node) = (step.walker(), step.at.index());
                let (distance, touched) =
                    slabs.test::<S, FRUSTUMS>(simd, bvh, node, walker, far.0[walker]);
                let children = bvh.nodes[node].children.load(simd);
                let next = stacks.push::<S, SORTED>(walker, children, distance, touched);
                lists.route::<SORTED>(&mut lists_of, walker, next);
            }
            if SORTED {
                for index in 0..std::mem::take(&mut lists.dead_ends) {
                    let walker = lists_of.2.get(index).walker();
                    let next = stacks.pop::<S, SORTED>(simd, walker, far.0[walker]);
                    lists.route::<SORTED>(&mut lists_of, walker, next);
                }
            }
        }
        (at_node.len, at_leaf.len) = (0, lists.leaves);
    }
}

/// The lengths of the lists while a sweep fills them.
struct Lists {
    nodes: usize,
    leaves: usize,
    dead_ends: usize,
}

impl Lists {
    #[inline(always)]
    fn route<const SORTED: bool>(
        &mut self,
        (at_node, at_leaf, at_dead_end): &mut (&mut Steps, &mut Steps, &mut Steps),
        walker: usize,
        next: Next,
    ) {
        let step = Step { at: next.child, walker: walker as u32 };
        at_node.push_if(&mut self.nodes, step, next.child.is_node());
        at_leaf.push_if(&mut self.leaves, step, next.child.is_leaf());
        if SORTED {
            at_dead_end.push_if(&mut self.dead_ends, step, next.is_dead_end);
        }
    }
}

impl Slabs {
    /// Where a walker enters each child of a node, and which it enters before `far`.
    #[inline(always)]
    fn test<S: Simd, const FRUSTUM: bool>(
        &self,
        simd: S,
        bvh: &Bvh,
        node: usize,
        walker: usize,
        far: f32,
    ) -> (f32x16<S>, mask32x16<S>) {
        let octant = self.octant.0[walker] as usize;
        let mut sides = bvh.nodes[node].sides.in_order(simd, octant);
        if let Some(rates) = bvh.rates.get(node) {
            let rates = rates.in_order(simd, octant);
            for axis in 0..3 {
                for end in 0..2 {
                    let (side, rate) = (sides[axis][end], rates[axis][end]);
                    sides[axis][end] = rate.mul_add(self.times[0].0[walker], side);
                    if FRUSTUM {
                        let last = rate.mul_add(self.times[1].0[walker], side);
                        let is_high = (octant >> axis ^ end) & 1 != 0;
                        let (low, high) = (sides[axis][end].min(last), sides[axis][end].max(last));
                        sides[axis][end] = mask32x16::splat(simd, is_high).select(high, low);
                    }
                }
            }
        }
        let mut range = [f32x16::splat(simd, self.near.0[walker]), f32x16::splat(simd, far)];
        for (axis, [first, last]) in sides.into_iter().enumerate() {
            let (scale, bias) = (&self.scale[axis], &self.bias[axis]);
            let first = first.mul_add(scale[0].0[walker], bias[0].0[walker]);
            let last = last.mul_add(scale[usize::from(FRUSTUM)].0[walker], bias[1].0[walker]);
            range = [range[0].max(first), range[1].min(last)];
        }
        (range[0], range[0].simd_le(range[1]))
    }
}

impl Sides {
    /// For each axis, the side that is met first and the one that is met last.
    #[inline(always)]
    fn in_order<S: Simd>(&self, simd: S, octant: usize) -> [[f32x16<S>; 2]; 3] {
        let mut ordered = [[f32x16::splat(simd, 0.0); 2]; 3];
        for (axis, pair) in self.0.as_chunks::<2>().0.iter().enumerate() {
            let first = octant >> axis & 1;
            ordered[axis] = [pair[first].load(simd), pair[first ^ 1].load(simd)];
        }
        ordered
    }
}

/// Where a walker goes next.
#[derive(Clone, Copy)]
struct Next {
    child: Child,
    /// Whether there is no child, but the walker's stack may yet have one.
    is_dead_end: bool,
}

/// A stack for each walker, with [`Child::NONE`] at the bottom and room for a node above the top.
#[derive(Default)]
struct Stacks {
    children: Vec<u32>,
    /// In a sorted walk, where the walker enters each child.
    distances: Vec<u32>,
    /// The place above each walker's last child.
    top: Each<u32>,
    stride: usize,
}

impl Stacks {
    #[cold]
    fn allocate(&mut self, stride: usize) {
        let blank = vec![Child::NONE.0; stride * WALKERS];
        (self.children, self.distances, self.stride) = (blank.clone(), blank, stride);
    }

    /// Stacks the `touched` children, all but the one to go to next.
    #[inline(always)]
    fn push<S: Simd, const SORTED: bool>(
        &mut self,
        walker: usize,
        children: u32x16<S>,
        distances: f32x16<S>,
        touched: mask32x16<S>,
    ) -> Next {
        let top = self.top.0[walker] as usize;
        if SORTED {
            return self.keep_all_but_nearest(walker, top, children, distances, touched);
        }
        let room = &mut self.children[top - 1..][..=WIDTH];
        let count = compress(children, touched, &mut room[1..]);
        self.top.0[walker] = (top + count - 1) as u32;
        Next { child: Child(room[count.min(WIDTH)]), is_dead_end: false }
    }

    /// Unstacks the last child. If `SORTED`, it is the nearest of the last sixteen, and those of
    /// them that lie beyond `far` are dropped.
    #[inline(always)]
    fn pop<S: Simd, const SORTED: bool>(&mut self, simd: S, walker: usize, far: f32) -> Next {
        let top = self.top.0[walker] as usize;
        if !SORTED {
            self.top.0[walker] = top as u32 - 1;
            let child = Child(self.children[top - 1]);
            let child = select_unpredictable(far == Walk::DONE, Child::NONE, child);
            return Next { child, is_dead_end: false };
        }
        let count = (top - self.floor(walker)).min(WIDTH);
        let base = top - count;
        let children = u32x16::from_slice(simd, &self.children[base..][..WIDTH]);
        let distances: f32x16<S> =
            u32x16::from_slice(simd, &self.distances[base..][..WIDTH]).bitcast();
        let wanted = distances.simd_le(far) & LaneMask::first(count).load(simd);
        self.keep_all_but_nearest(walker, base, children, distances, wanted)
    }

    #[inline(always)]
    fn keep_all_but_nearest<S: Simd>(
        &mut self,
        walker: usize,
        base: usize,
        children: u32x16<S>,
        distances: f32x16<S>,
        wanted: mask32x16<S>,
    ) -> Next {
        let simd = children.token();
        let nearest = wanted.select(distances, f32x16::splat(simd, f32::MAX)).reduce_min();
        let nearest = LaneMask::of(wanted & distances.simd_eq(nearest)).0;
        let slot = nearest.trailing_zeros() as usize % WIDTH;
        let child = select_unpredictable(nearest != 0, Child(children[slot]), Child::NONE);
        let others = wanted & !LaneMask::only(slot).load(simd);
        compress(distances.bitcast(), others, &mut self.distances[base..][..WIDTH]);
        let count = compress(children, others, &mut self.children[base..][..WIDTH]);
        self.top.0[walker] = (base + count) as u32;
        Next { child, is_dead_end: (nearest == 0) & (base > self.floor(walker)) }
    }

    #[inline(always)]
    fn floor(&self, walker: usize) -> usize {
        walker * self.stride + 1
    }
}

/// Writes the chosen values to the start of `room`, and anything after them. Returns their number.
#[inline(always)]
fn compress<S: Simd>(values: u32x16<S>, chosen: mask32x16<S>, room: &mut [u32]) -> usize {
    let (lanes, room) = (LaneMask::of(chosen), &mut room[..WIDTH]);
    match S::u32s::LEN {
        WIDTH => values.compress(chosen).store_slice(room),
        // Two stores are quicker than joining the halves.
        8 => {
            let ((low, high), chosen) = (values.split(), values.token().split_mask32x16(chosen));
            low.compress(chosen.0).store_slice(&mut room[..8]);
            let count = (lanes.0 as u8).count_ones() as usize;
            high.compress(chosen.1).store_slice(&mut room[count..][..8]);
        }
        _ => lanes.lanes().zip(room).for_each(|(lane, place)| *place = values[lane]),
    }
    lanes.count() as usize
}
