//! Walks one packet down a tree, front to back, and keeps its rays together.
//!
//! The packet's beam picks among a node's children at the price of one ray. Only the children that
//! it touches are tested against the sixteen rays.

use raytile_math::{LaneMask, simd::*};
use smallvec::SmallVec;

use super::{Bvh, Child, IntervalRay, WIDTH};
use crate::rays::{ROUNDING, Rays};

/// A child that waits to be visited, by its parent and its slot there.
#[derive(Clone, Copy)]
pub struct Pending {
    /// Where the beam enters it.
    distance: f32,
    parent: u32,
    slot: u8,
    lanes: LaneMask,
}

/// Kept outside the walk so that it is never copied.
pub type PacketStack = SmallVec<[Pending; 4 * WIDTH]>;

pub struct PacketWalk<'a, S: Simd> {
    bvh: &'a Bvh,
    rays: &'a Rays<S>,
    stack: &'a mut PacketStack,
    /// Where each ray starts; the beam's distances count from there.
    from: f32x16<S>,
    beam: IntervalRay,
    /// The rays whose slice of the shutter has yet to be walked.
    waiting: LaneMask,
    /// Whether some ray has found something since the walk began.
    is_shortened: bool,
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
        let beam = IntervalRay::around(bvh, rays, [from, to], live);
        Self { bvh, rays, stack, from, beam, waiting: live, is_shortened: false }
    }

    /// The next leaf that some `live` ray reaches before `limit`, and the rays that may.
    #[inline(always)]
    pub fn next_leaf(&mut self, limit: f32x16<S>, live: LaneMask) -> Option<(Child, LaneMask)> {
        loop {
            let (child, mut lanes) = match self.stack.pop() {
                None => self.bvh.take_slice(self.rays.time, &mut self.waiting)?,
                Some(pending) if pending.distance > self.beam.length => continue,
                Some(Pending { parent, slot, mut lanes, .. }) => {
                    let (parent, slot) = (parent as usize, usize::from(slot));
                    if self.is_shortened {
                        lanes &= self.bvh.child_is_met(parent, slot, self.rays, [self.from, limit]);
                    }
                    (self.bvh.nodes[parent].child(slot), lanes)
                }
            };
            lanes &= live;
            if lanes.any() && child.is_leaf() {
                return Some((child, lanes));
            } else if lanes.any() {
                self.enter(child.index(), limit, lanes);
            }
        }
    }

    /// Ends the beam where the last of the `live` rays now ends.
    #[inline(always)]
    pub fn shorten(&mut self, limit: f32x16<S>, live: LaneMask) {
        let length = live.most(limit - self.from).max(0.0);
        self.beam.length = self.beam.length.min(length * (1.0 + ROUNDING));
        self.is_shortened = true;
    }

    /// Stacks the children of a node that some of `lanes` meet, so that the nearest is on top.
    #[inline(always)]
    fn enter(&mut self, node: usize, limit: f32x16<S>, lanes: LaneMask) {
        let ([start, _], touched) = self.beam.children(self.rays.simd, self.bvh, node);
        let base = self.stack.len();
        for slot in touched.lanes() {
            let lanes = lanes & self.bvh.child_is_met(node, slot, self.rays, [self.from, limit]);
            if lanes.is_empty() {
                continue;
            }
            let distance = start[slot];
            let pending = Pending { distance, parent: node as u32, slot: slot as u8, lanes };
            self.stack.push(pending);
            let siblings = &mut self.stack[base..];
            let mut place = siblings.len() - 1;
            while place > 0 && siblings[place - 1].distance < distance {
                siblings[place] = siblings[place - 1];
                place -= 1;
            }
            siblings[place] = pending;
        }
    }
}
