//! An eight-wide bounding volume hierarchy whose boxes move linearly in time.
//!
//! One tree type serves the scene's objects, a union's operands, triangles and particles. A
//! [`PacketWalk`] takes coherent rays down it together, a [`RayWalk`] takes one ray alone, and a
//! [`Relay`] takes turns between rays that only ask whether anything is in their way. A
//! [`SpotWalk`] finds what lies at points.

mod build;
mod packet;
mod relay;
mod single;
mod split;
mod spots;
mod sweep;

use std::{collections::VecDeque, ops::Range};

use arrayvec::ArrayVec;
pub use build::{Built, build};
pub use packet::{PacketStack, PacketWalk};
use raytile_math::{Aabb, LaneMask, Vec3, Wide3, baseline, simd::*};
pub use relay::Relay;
pub use single::{Ray, RayStack, RayWalk};
pub use split::Bounds;
pub use spots::{Met, SpotStack, SpotWalk};
pub use sweep::{BeamBuilder, Sweep};

use crate::rays::Rays;

/// How many children a node has at most.
pub const WIDTH: usize = 8;

/// The builder makes no deeper tree, so a walk's stack has a fixed size.
const MAX_DEPTH: usize = 32;

type Stack<T> = ArrayVec<T, { MAX_DEPTH * WIDTH }>;

/// For each child: low x, high x, low y, high y, low z, high z.
#[derive(Clone, Copy, Debug)]
#[repr(align(32))]
struct Sides([[f32; WIDTH]; 6]);

#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
struct Node {
    /// The children's boxes at mid-shutter. An unused slot has a box turned inside out.
    sides: Sides,
    children: [Child; WIDTH],
    /// A bit for each slot in use.
    occupied: u8,
}

/// A node's index, or a leaf's run of primitives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Child(u32);

impl Child {
    pub const ROOT: Self = Self::node(0);
    const COUNT_BITS: u32 = 4;

    const fn node(index: usize) -> Self {
        Self((index as u32) << Self::COUNT_BITS)
    }

    fn leaf(slots: Range<usize>) -> Self {
        Self(Self::node(slots.start).0 | slots.len() as u32)
    }

    #[inline(always)]
    pub fn is_leaf(self) -> bool {
        self.count() != 0
    }

    /// A node's index, or the first slot of a leaf in the tree's order of primitives.
    #[inline(always)]
    pub fn index(self) -> usize {
        (self.0 >> Self::COUNT_BITS) as usize
    }

    /// How many primitives a leaf has.
    #[inline(always)]
    pub fn count(self) -> usize {
        (self.0 & ((1 << Self::COUNT_BITS) - 1)) as usize
    }
}

#[derive(Debug)]
pub struct Bvh {
    /// The root comes first, and is a node even if there is no primitive.
    nodes: Vec<Node>,
    /// For each node, how fast its sides move. Empty if nothing moves.
    rates: Vec<Sides>,
    /// The lowest and highest corner of everything, throughout the shutter.
    pub corners: [[f32; 3]; 2],
}

impl Bvh {
    pub fn bytes(&self) -> usize {
        size_of_val(&self.nodes[..]) + size_of_val(&self.rates[..])
    }

    #[inline(always)]
    pub fn is_moving(&self) -> bool {
        !self.rates.is_empty()
    }

    /// About `count` boxes that together hold everything from `-half_time` to `half_time`.
    pub fn cover(&self, count: usize, half_time: f32) -> Vec<Aabb> {
        let (mut boxes, mut waiting) = (Vec::new(), VecDeque::from([0]));
        while let Some(index) = waiting.pop_front() {
            let sides = self.sides_during(baseline(), index, [-half_time, half_time]);
            for slot in slots(self.nodes[index].occupied) {
                let child = self.nodes[index].children[slot];
                if child.is_leaf() || boxes.len() + WIDTH * waiting.len() >= count {
                    let [low, high] =
                        [0, 1].map(|side| [0, 2, 4].map(|row| sides[row + side][slot]));
                    boxes.push(Bounds::new(low, high).into());
                } else {
                    waiting.push_back(child.index());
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

    /// The first and last time of the `live` rays, if time matters to this tree.
    #[inline(always)]
    fn times<S: Simd>(&self, rays: &Rays<S>, live: LaneMask) -> [f32; 2] {
        if !self.is_moving() {
            return [0.0; 2];
        }
        let live = live.load(rays.simd);
        [
            live.select(rays.time, rays.splat(f32::MAX)).reduce_min(),
            live.select(rays.time, rays.splat(f32::MIN)).reduce_max(),
        ]
    }

    /// The sides of boxes that hold a node's children from one time to another.
    #[inline(always)]
    fn sides_during<S: Simd>(&self, simd: S, node: usize, [from, to]: [f32; 2]) -> [f32x8<S>; 6] {
        let mut sides = [f32x8::splat(simd, 0.0); 6];
        for (row, side) in sides.iter_mut().enumerate() {
            *side = self.nodes[node].sides.row(simd, row);
        }
        if let Some(rates) = self.rates.get(node) {
            for (row, side) in sides.iter_mut().enumerate() {
                let rate = rates.row(simd, row);
                let (first, last) = (rate.mul_add(from, *side), rate.mul_add(to, *side));
                *side = if row % 2 == 0 { first.min(last) } else { first.max(last) };
            }
        }
        sides
    }

    /// The box of one child, at each ray's own time.
    #[inline(always)]
    fn child_corners<S: Simd>(&self, node: usize, slot: usize, rays: &Rays<S>) -> [Wide3<S>; 2] {
        let [low, high] = self.nodes[node].sides.corners(rays.simd, slot);
        let Some(rates) = self.rates.get(node) else { return [low, high] };
        let [low_rate, high_rate] = rates.corners(rays.simd, slot);
        [low_rate.mul_add(rays.time, low), high_rate.mul_add(rays.time, high)]
    }
}

impl Sides {
    #[inline(always)]
    fn row<S: Simd>(&self, simd: S, row: usize) -> f32x8<S> {
        f32x8::load_array_ref(simd, &self.0[row])
    }

    #[inline(always)]
    fn corners<S: Simd>(&self, simd: S, slot: usize) -> [Wide3<S>; 2] {
        let side = |row: usize| self.0[row][slot];
        [
            Vec3::splat(simd, [side(0), side(2), side(4)]),
            Vec3::splat(simd, [side(1), side(3), side(5)]),
        ]
    }
}

/// The slots whose bits are set, in ascending order.
#[inline(always)]
pub fn slots(mut bits: u8) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let slot = (bits != 0).then_some(bits.trailing_zeros() as usize % WIDTH)?;
        bits &= bits - 1;
        Some(slot)
    })
}

/// Pushes an entry, keeping those from `base` on sorted so that the nearest is popped first.
#[inline(always)]
fn push_sorted<T: Copy>(stack: &mut Stack<(f32, T)>, base: usize, entry: (f32, T)) {
    stack.push(entry);
    let mut place = stack.len() - 1;
    while place > base && stack[place - 1].0 < entry.0 {
        stack[place] = stack[place - 1];
        place -= 1;
    }
    stack[place] = entry;
}
