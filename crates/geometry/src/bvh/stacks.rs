//! For each walker, a stack of the nodes whose children it has yet to visit.
//!
//! Where a push or a pop stores to is known before any box is tested. On some machines a load waits
//! for the address of every earlier store, and walkers would otherwise go one at a time.

use std::hint::select_unpredictable;

use raytile_math::{LaneMask, Lanes, simd::*};

use super::{Child, Node, WALKERS, WIDTH, slabs::PerWalker};

/// The entries at one depth lie side by side, and those at the bottom have no slots.
#[derive(Default)]
pub(super) struct Stacks {
    entries: Vec<Entry>,
    /// In a sorted walk, where the walker enters each child of each entry.
    distances: Vec<Lanes<f32>>,
    /// The place of each walker's last entry.
    top: PerWalker<u32>,
}

#[derive(Clone, Copy, Default)]
struct Entry {
    node: u32,
    /// The children that wait.
    slots: LaneMask,
}

/// The stacks during a sweep, in a form that stays in registers.
pub(super) struct OpenStacks<'a> {
    entries: &'a mut [Entry],
    distances: &'a mut [Lanes<f32>],
    top: &'a mut [u32; WALKERS],
}

impl Stacks {
    /// Makes room for a tree with so many levels of nodes.
    #[inline(always)]
    pub fn reserve(&mut self, depth: usize) {
        let places = (depth + 1) * WALKERS;
        if places > self.entries.len() {
            self.entries = vec![Entry::default(); places];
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
        let distances = &mut self.distances[..self.entries.len()];
        OpenStacks { entries: &mut self.entries, distances, top: &mut self.top.0 }
    }
}

impl OpenStacks<'_> {
    /// Lets some children of a node wait. A sorted walk gives their distances.
    #[inline(always)]
    pub fn push<S: Simd>(
        &mut self,
        walker: usize,
        node: usize,
        slots: LaneMask,
        distances: Option<f32x16<S>>,
    ) {
        let top = self.top[walker];
        let above = top + WALKERS as u32;
        self.entries[above as usize] = Entry { node: node as u32, slots };
        if let Some(distances) = distances {
            self.distances[above as usize] = distances.into();
        }
        self.top[walker] = select_unpredictable(slots.any(), above, top);
    }

    /// Takes any child of the last node.
    #[inline(always)]
    pub fn pop(&mut self, nodes: &[Node], walker: usize) -> Child {
        let top = self.top[walker] as usize;
        let slots = self.entries[top].slots;
        let child = self.take(nodes, walker, top, slots, slots.0.trailing_zeros() as usize % WIDTH);
        select_unpredictable(slots.any(), child, Child::NONE)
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
        let (waiting, distances) = (self.entries[top].slots, self.distances[top].load(simd));
        let slots = waiting & LaneMask::of(distances.simd_le(far));
        let child = self.take(nodes, walker, top, slots, nearest(distances, waiting, near));
        let none = select_unpredictable(waiting.any(), Child::AGAIN, Child::NONE);
        select_unpredictable(slots.any(), child, none)
    }

    /// Leaves the entry at the `top` with `slots` less one, or drops it if there are no more.
    #[inline(always)]
    fn take(
        &mut self,
        nodes: &[Node],
        walker: usize,
        top: usize,
        slots: LaneMask,
        slot: usize,
    ) -> Child {
        let entry = &mut self.entries[top];
        entry.slots = slots & !LaneMask::only(slot);
        let below = top.wrapping_sub(WALKERS);
        self.top[walker] = select_unpredictable(entry.slots.any(), top, below) as u32;
        nodes[entry.node as usize].child(slot)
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
