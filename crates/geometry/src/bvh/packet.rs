//! Walks a packet down a tree, front to back.
//!
//! The packet's beam picks among a node's eight children at the price of one ray. Only the
//! children that it touches are tested against the sixteen rays, and not even those while the beam
//! is so thin that all its rays go the same way.

use raytile_math::{Beam, LaneMask, simd::*};

use super::{BeamBuilder, Bvh, Child, Stack, Sweep, push_sorted, slots};
use crate::rays::{ROUNDING, Rays};

/// A child that waits to be visited, by its parent and its slot there.
#[derive(Clone, Copy)]
pub struct Pending {
    parent: u32,
    slot: u8,
    lanes: LaneMask,
}

/// Kept outside the walk so that it is never copied.
pub type PacketStack = Stack<(f32, Pending)>;

pub struct PacketWalk<'a, S: Simd> {
    bvh: &'a Bvh,
    rays: &'a Rays<S>,
    stack: &'a mut PacketStack,
    /// Where each ray starts; the beam's distances count from there.
    from: f32x16<S>,
    pub beam: Beam,
    pub sweep: Sweep,
    /// Whether each ray is tested against the boxes that the beam touches.
    pub tests_lanes: bool,
}

impl<'a, S: Simd> PacketWalk<'a, S> {
    /// Prepares a walk of the `live` rays over `range`, which must be finite and not empty.
    #[inline(always)]
    pub fn new(
        bvh: &'a Bvh,
        rays: &'a Rays<S>,
        stack: &'a mut PacketStack,
        [from, to]: [f32x16<S>; 2],
        live: LaneMask,
    ) -> Self {
        let mut builder = BeamBuilder::new(rays.simd);
        let margin = rays.position_error(from, 0.0);
        builder.add([rays.at(from), rays.direction], [margin, to - from], live);
        let beam = builder.finish();
        let sweep = Sweep::new(&beam, bvh.times(rays, live));
        Self { bvh, rays, stack, from, beam, sweep, tests_lanes: true }
    }

    /// Goes into a node, or the root, with the given lanes.
    #[inline(always)]
    pub fn enter(&mut self, node: Child, lanes: LaneMask) {
        let ([start, _], touched) = self.sweep.children(self.rays.simd, self.bvh, node.index());
        let base = self.stack.len();
        for slot in slots(touched) {
            let pending = Pending { parent: node.index() as u32, slot: slot as u8, lanes };
            push_sorted(self.stack, base, (start[slot], pending));
        }
    }

    /// The next node or leaf that some `live` ray reaches before `limit`, and the rays that may.
    #[inline(always)]
    pub fn next(&mut self, limit: f32x16<S>, live: LaneMask) -> Option<(Child, LaneMask)> {
        loop {
            let (distance, Pending { parent, slot, lanes }) = self.stack.pop()?;
            let mut lanes = lanes & live;
            if distance > self.sweep.length || lanes.is_empty() {
                continue;
            }
            let (parent, slot) = (parent as usize, usize::from(slot) % super::WIDTH);
            let child = self.bvh.nodes[parent].children[slot];
            if self.tests_lanes {
                let corners = self.bvh.child_corners(parent, slot, self.rays);
                let [start, end] = self.rays.clip(corners, [self.from, limit]);
                lanes &= LaneMask::of(start.simd_le(end));
            }
            if lanes.any() {
                return Some((child, lanes));
            }
        }
    }

    /// As [`Self::next`], entering every node on the way.
    #[inline(always)]
    pub fn next_leaf(&mut self, limit: f32x16<S>, live: LaneMask) -> Option<(Child, LaneMask)> {
        loop {
            let (child, lanes) = self.next(limit, live)?;
            if child.is_leaf() {
                return Some((child, lanes));
            }
            self.enter(child, lanes);
        }
    }

    /// Ends the beam where the last of the `live` rays now ends.
    #[inline(always)]
    pub fn shorten(&mut self, limit: f32x16<S>, live: LaneMask) {
        let lengths = live.load(self.rays.simd).select(limit - self.from, self.rays.splat(0.0));
        self.sweep.length = self.sweep.length.min(lengths.reduce_max() * (1.0 + ROUNDING));
    }
}
