//! The nodes of a tree, and the boxes in them.

use std::{
    collections::VecDeque,
    ops::{ControlFlow, RangeInclusive},
};

use raytile_math::{Aabb, LANES, LaneMask, Lanes, Vec3, Wide3, baseline, simd::*};

use super::Bounds;
use crate::rays::Rays;

/// How many packets are walked at once.
pub const PACKETS: usize = 16;

pub(super) const WALKERS: usize = PACKETS * LANES;

/// How many children a node has at most, and how many primitives a leaf.
pub const WIDTH: usize = LANES;

/// For each child: low x, high x, low y, high y, low z, high z.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub(super) struct Sides(pub [[f32; WIDTH]; 6]);

#[derive(Clone, Copy, Debug)]
pub(super) struct Node {
    /// The children's boxes at mid-shutter. An unused slot has a box turned inside out.
    pub(super) sides: Sides,
    pub(super) children: Lanes<u32>,
}

/// A node, a leaf or nothing. Each kind has a bit, below the number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Child(pub(super) u32);

impl Child {
    pub(super) const NONE: Self = Self(0);
    /// Nothing this time, though the walk goes on.
    pub(super) const AGAIN: Self = Self(4);
    pub(super) const NODE: u32 = 1;
    pub(super) const LEAF: u32 = 2;

    pub(super) fn node(index: usize) -> Self {
        Self((index as u32) << 2 | Self::NODE)
    }

    #[inline(always)]
    pub fn leaf(index: usize) -> Self {
        Self((index as u32) << 2 | Self::LEAF)
    }

    #[inline(always)]
    pub fn is_leaf(self) -> bool {
        self.0 & Self::LEAF != 0
    }

    /// The number of a node or a leaf.
    #[inline(always)]
    pub fn index(self) -> usize {
        (self.0 >> 2) as usize
    }
}

#[derive(Debug, Default)]
pub struct Bvh {
    pub(super) nodes: Vec<Node>,
    /// For each node, how fast its sides move. Empty if nothing moves.
    pub(super) rates: Vec<Sides>,
    /// For each wide leaf, 16 × its parent + its slot there.
    pub(super) parents: Vec<u32>,
    /// A node for each equal slice of the shutter, with a whole tree below it.
    pub(super) roots: Vec<Child>,
    /// Half the time that the shutter is open, or 0 if nothing moves.
    pub half_time: f32,
    /// How many slices there are in a unit of time.
    pub(super) slice_rate: f32,
    /// The most nodes on the way from a root to a leaf.
    pub depth: usize,
    /// The lowest and highest corner of everything, throughout the shutter.
    pub corners: [[f32; 3]; 2],
    /// The median of the longest side of the leaves.
    pub typical_leaf_size: f32,
}

impl Bvh {
    pub fn bytes(&self) -> usize {
        size_of_val(&self.nodes[..]) + size_of_val(&self.rates[..]) + size_of_val(&self.parents[..])
    }

    #[inline(always)]
    pub fn is_moving(&self) -> bool {
        !self.rates.is_empty()
    }

    /// Gives each leaf another number.
    pub fn renumber_leaves(&mut self, mut number: impl FnMut(usize) -> usize) {
        let children = self.nodes.iter_mut().flat_map(|node| node.children.iter_mut());
        for child in children.filter(|child| Child(**child).is_leaf()) {
            *child = Child::leaf(number(Child(*child).index())).0;
        }
    }

    /// Shows `visit` each child of a still tree, with its box. It says whether to go into a node, or
    /// to stop altogether.
    pub fn descend(
        &self,
        mut visit: impl FnMut(Aabb, Child) -> ControlFlow<(), bool>,
    ) -> ControlFlow<()> {
        let children = |parent: Child| {
            let node = &self.nodes[parent.index()];
            node.occupied(baseline()).lanes().map(move |slot| (node, slot))
        };
        // A box is shown only when its turn has come, since what was seen before may rule it out.
        let mut waiting = Vec::from_iter(self.roots.iter().flat_map(|&root| children(root)));
        while let Some((node, slot)) = waiting.pop() {
            let [low, high] =
                [0, 1].map(|side| [0, 2, 4].map(|row| node.sides.0[row + side][slot]));
            let child = node.child(slot);
            if visit(Bounds::new(low, high).into(), child)? && !child.is_leaf() {
                waiting.extend(children(child));
            }
        }
        ControlFlow::Continue(())
    }

    /// The wide leaves below a child, which are numbered depth first.
    pub fn leaves_of(&self, child: Child) -> RangeInclusive<usize> {
        let [mut first, mut last] = [child; 2];
        while !first.is_leaf() {
            first = self.nodes[first.index()].child(0);
        }
        while !last.is_leaf() {
            let node = &self.nodes[last.index()];
            last = node.child(node.occupied(baseline()).count() as usize - 1);
        }
        first.index()..=last.index()
    }

    /// About `count` boxes that together hold everything, throughout the shutter.
    pub fn cover(&self, count: usize) -> Vec<Aabb> {
        let (mut boxes, mut waiting) = (Vec::new(), VecDeque::from_iter(self.slices()));
        while let Some((node, times)) = waiting.pop_front() {
            let sides = self.sides_during(baseline(), node.index(), times);
            let node = &self.nodes[node.index()];
            for slot in node.occupied(baseline()).lanes() {
                let child = node.child(slot);
                if child.is_leaf() || boxes.len() + WIDTH * waiting.len() >= count {
                    let [low, high] =
                        [0, 1].map(|side| [0, 2, 4].map(|row| sides[row + side][slot]));
                    boxes.push(Bounds::new(low, high).into());
                } else {
                    waiting.push_back((child, times));
                }
            }
        }
        boxes
    }

    /// The part of each ray's `range` that lies within the tree's bounds.
    #[inline(always)]
    pub fn clip<S: Simd>(&self, rays: &Rays<S>, range: [f32x16<S>; 2]) -> [f32x16<S>; 2] {
        rays.clip([rays.splat3(self.corners[0]), rays.splat3(self.corners[1])], range)
    }

    /// The rays that are in a wide leaf's box somewhere in `range`.
    #[inline(always)]
    pub fn leaf_is_met<S: Simd>(
        &self,
        leaf: usize,
        rays: &Rays<S>,
        range: [f32x16<S>; 2],
    ) -> LaneMask {
        let place = self.parents[leaf] as usize;
        self.child_is_met(place / WIDTH, place % WIDTH, rays, range)
    }

    #[inline(always)]
    pub(super) fn child_is_met<S: Simd>(
        &self,
        node: usize,
        slot: usize,
        rays: &Rays<S>,
        range: [f32x16<S>; 2],
    ) -> LaneMask {
        let [start, end] = rays.clip(self.child_corners(node, slot, rays), range);
        LaneMask::of(start.simd_le(end))
    }

    /// Each root, with the first and last moment of its slice.
    pub(super) fn slices(&self) -> impl Iterator<Item = (Child, [f32; 2])> {
        let times = |slice: usize| slice_times(slice, self.roots.len(), self.half_time);
        self.roots.iter().copied().zip((0..).map(times))
    }

    /// The slice of the shutter that each time is in.
    #[inline(always)]
    pub(super) fn slice_at<S: Simd>(&self, time: f32x16<S>) -> i32x16<S> {
        let count = self.roots.len();
        if count == 1 {
            return i32x16::splat(time.token(), 0);
        }
        let slice: i32x16<S> = ((time + self.half_time) * self.slice_rate).to_int();
        slice.max(0).min(count as i32 - 1)
    }

    /// Takes from `lanes` the first ray and all in the same slice, and returns their root and them.
    #[inline(always)]
    pub(super) fn take_slice<S: Simd>(
        &self,
        time: f32x16<S>,
        lanes: &mut LaneMask,
    ) -> Option<(Child, LaneMask)> {
        let (slice, alike) = lanes.take_alike(&self.slice_at(time).bitcast())?;
        Some((self.roots[slice as usize], alike))
    }

    /// The first and last time of the `live` rays, if time matters to this tree.
    #[inline(always)]
    pub(super) fn times<S: Simd>(&self, time: f32x16<S>, live: LaneMask) -> [f32; 2] {
        if self.is_moving() { [-live.most(-time), live.most(time)] } else { [0.0; 2] }
    }

    /// The sides of boxes that hold a node's children from one time to another.
    #[inline(always)]
    pub(super) fn sides_during<S: Simd>(
        &self,
        simd: S,
        node: usize,
        [from, to]: [f32; 2],
    ) -> [f32x16<S>; 6] {
        let mut sides = [f32x16::splat(simd, 0.0); 6];
        for (side, row) in sides.iter_mut().zip(&self.nodes[node].sides.0) {
            *side = f32x16::load_array_ref(simd, row);
        }
        if let Some(rates) = self.rates.get(node) {
            for (row, side) in sides.iter_mut().enumerate() {
                let rate = f32x16::load_array_ref(simd, &rates.0[row]);
                let (first, last) = (rate.mul_add(from, *side), rate.mul_add(to, *side));
                *side = if row % 2 == 0 { first.min(last) } else { first.max(last) };
            }
        }
        sides
    }

    /// The box of one child, at each ray's own time.
    #[inline(always)]
    pub(super) fn child_corners<S: Simd>(
        &self,
        node: usize,
        slot: usize,
        rays: &Rays<S>,
    ) -> [Wide3<S>; 2] {
        self.nodes[node].corners(self.rates.get(node), slot, rays)
    }
}

/// The first and last moment of one of `count` equal slices of the shutter.
pub(super) fn slice_times(slice: usize, count: usize, half_time: f32) -> [f32; 2] {
    [slice, slice + 1].map(|end| half_time * (2.0 * end as f32 / count as f32 - 1.0))
}

impl Node {
    #[inline(always)]
    pub(super) fn corners<S: Simd>(
        &self,
        rates: Option<&Sides>,
        slot: usize,
        rays: &Rays<S>,
    ) -> [Wide3<S>; 2] {
        let [low, high] = self.sides.corners(rays.simd, slot);
        let Some(rates) = rates else { return [low, high] };
        let [low_rate, high_rate] = rates.corners(rays.simd, slot);
        [low_rate.mul_add(rays.time, low), high_rate.mul_add(rays.time, high)]
    }

    #[inline(always)]
    pub(super) fn child(&self, slot: usize) -> Child {
        Child(self.children[slot % WIDTH])
    }

    #[inline(always)]
    pub(super) fn leaves<S: Simd>(&self, simd: S) -> LaneMask {
        LaneMask::of((self.children.load(simd) & Child::LEAF).simd_ne(0))
    }

    #[inline(always)]
    pub(super) fn occupied<S: Simd>(&self, simd: S) -> LaneMask {
        LaneMask::of(self.children.load(simd).simd_ne(Child::NONE.0))
    }
}

impl Sides {
    #[inline(always)]
    pub(super) fn corners<S: Simd>(&self, simd: S, slot: usize) -> [Wide3<S>; 2] {
        let side = |row: usize| self.0[row][slot % WIDTH];
        [
            Vec3::splat(simd, [side(0), side(2), side(4)]),
            Vec3::splat(simd, [side(1), side(3), side(5)]),
        ]
    }
}
