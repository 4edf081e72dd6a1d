//! For each walker of a sorted walk, a stack of the nodes whose children it has yet to visit.
//!
//! Where a push or a pop stores to is known before any box is tested. On some machines a load waits
//! for the address of every earlier store, and walkers would otherwise go one at a time.

use std::hint::select_unpredictable;

use raytile_math::{LaneMask, Lanes, simd::*};

use super::{Child, Node, WALKERS, WIDTH, slabs::PerWalker};

/// An entry has the same place in each list. Those at one depth lie side by side, and those at the
/// bottom have no slots.
#[derive(Default)]
pub(super) struct Stacks {
    nodes: Vec<u32>,
    /// A bit for each child that waits.
    slots: Vec<u32>,
    /// Where the walker enters each child.
    distances: Vec<Lanes<f32>>,
    /// The place of each walker's last entry.
    top: PerWalker<u32>,
}

/// The stacks during a sweep, in a form that stays in registers.
pub(super) struct OpenStacks<'a> {
    nodes: &'a mut [u32],
    slots: &'a mut [u32],
    distances: &'a mut [Lanes<f32>],
    top: &'a mut [u32; WALKERS],
}

impl Stacks {
    /// Makes room for a tree with so many levels of nodes.
    #[inline(always)]
    pub fn reserve(&mut self, depth: usize) {
        let places = (depth + 1) * WALKERS;
        if places > self.nodes.len() {
            (self.nodes, self.slots) = (vec![0; places], vec![0; places]);
            self.distances = vec![Lanes::default(); places];
        }
    }

    /// Empties the stacks of a packet's sixteen walkers.
    #[inline(always)]
    pub fn clear_packet<S: Simd>(&mut self, simd: S, packet: usize) {
        self.top.set_packet(packet, lane_numbers(simd) + (packet * WIDTH) as u32);
    }

    #[inline(always)]
    pub fn open(&mut self) -> OpenStacks<'_> {
        // Of one length, the lists share one check of bounds.
        let places = self.nodes.len();
        let (slots, distances) = (&mut self.slots[..places], &mut self.distances[..places]);
        OpenStacks { nodes: &mut self.nodes, slots, distances, top: &mut self.top.0 }
    }
}

impl OpenStacks<'_> {
    /// Lets some children of a node wait.
    #[inline(always)]
    pub fn push<S: Simd>(
        &mut self,
        walker: usize,
        node: usize,
        slots: LaneMask,
        distances: f32x16<S>,
    ) {
        let top = self.top[walker];
        let above = top + WALKERS as u32;
        (self.nodes[above as usize], self.slots[above as usize]) = (node as u32, slots.0.into());
        self.distances[above as usize] = distances.into();
        self.top[walker] = select_unpredictable(slots.any(), above, top);
    }

    /// Takes the nearest child of the last node, and drops those beyond `far`. If that is all of
    /// them, it gives [`Child::AGAIN`].
    #[inline(always)]
    pub fn pop_nearest<S: Simd>(
        &mut self,
        simd: S,
        nodes: &[Node],
        walker: usize,
        [near, far]: [f32; 2],
    ) -> Child {
        let top = self.top[walker] as usize;
        let (waiting, distances) =
            (LaneMask(self.slots[top] as u16), self.distances[top].load(simd));
        let (slots, slot) =
            (waiting & LaneMask::of(distances.simd_le(far)), nearest(distances, waiting, near));
        let rest = u32::from(slots.0) & !(1 << slot);
        self.slots[top] = rest;
        self.top[walker] = select_unpredictable(rest != 0, top, top.wrapping_sub(WALKERS)) as u32;
        let child = nodes[self.nodes[top] as usize].child(slot);
        let none = select_unpredictable(waiting.any(), Child::AGAIN, Child::NONE);
        select_unpredictable(slots.any(), child, none)
    }
}

/// Which of some `slots` has the least distance, or nearly. None is below `near`.
#[inline(always)]
pub(super) fn nearest<S: Simd>(distances: f32x16<S>, slots: LaneMask, near: f32) -> usize {
    let (simd, last) = (distances.token(), WIDTH as u32 - 1);
    // With its slot in the lowest bits, the least key names its child.
    let keys = (distances - near).to_bits() & !last | lane_numbers(simd);
    (slots.load(simd).select(keys, u32x16::splat(simd, u32::MAX)).reduce_min() & last) as usize
}

#[inline(always)]
pub(super) fn lane_numbers<S: Simd>(simd: S) -> u32x16<S> {
    u32x16::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15])
}
