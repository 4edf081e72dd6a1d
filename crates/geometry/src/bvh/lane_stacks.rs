//! The stacks of a walk in any order, which the sixteen walkers of a packet pop at once.

use raytile_math::{LANES, LaneMask, Lanes, simd::*};

use super::{PACKETS, Steps, WALKERS, WIDTH, Walk, slabs::PerWalker, stacks::lane_numbers};

/// Beside the slots that a walker has touched, says that it has been to a node at all.
const HAS_STEPPED: u32 = 1 << WIDTH;

/// For each walker of a packet, a node and a bit for each of its children that waits.
#[derive(Clone, Copy, Default)]
struct Entries {
    nodes: Lanes<u32>,
    slots: Lanes<u32>,
}

#[derive(Default)]
pub(super) struct LaneStacks {
    /// The node that each walker has been to since its last pop, and what it touched there.
    new_nodes: PerWalker<u32>,
    new_slots: PerWalker<u32>,
    tops: [Entries; PACKETS],
    /// The other entries, from the bottom up, and how many each walker has.
    rows: Vec<[Entries; PACKETS]>,
    heights: [Lanes<u32>; PACKETS],
    /// No walker has been higher than this.
    highest: usize,
    /// The packets in which some walker may have an entry.
    busy: LaneMask,
}

impl LaneStacks {
    /// Makes room for a tree with so many levels of nodes.
    #[inline(always)]
    pub fn reserve(&mut self, depth: usize) {
        if depth >= self.rows.len() {
            self.rows.resize(depth + 1, Default::default());
        }
    }

    /// Forgets what the walkers have left, once all are done.
    #[inline(always)]
    pub fn clear(&mut self) {
        (self.highest, self.busy) = (0, LaneMask::NONE);
    }

    /// Gives a packet's sixteen walkers empty stacks.
    #[inline(always)]
    pub fn add_packet(&mut self, packet: usize) {
        let packet = packet % PACKETS;
        (self.tops[packet].slots, self.heights[packet]) = Default::default();
        self.busy |= LaneMask::only(packet);
    }

    /// Lets some children of a node wait. A pop must come before the walker's next push.
    #[inline(always)]
    pub fn push(&mut self, walker: usize, node: usize, slots: LaneMask) {
        self.new_nodes.0[walker] = node as u32;
        self.new_slots.0[walker] = u32::from(slots.0) | HAS_STEPPED;
    }

    /// Lets each walker of a packet have its `slots` of its node wait. A walker with none goes back
    /// to an earlier node if it is done with its last.
    #[inline(always)]
    pub fn push_packet<S: Simd>(&mut self, packet: usize, nodes: u32x16<S>, slots: u32x16<S>) {
        let (simd, packet) = (slots.token(), packet % PACKETS);
        let (top, mut heights) = (&mut self.tops[packet], self.heights[packet].load(simd));
        let old = [top.nodes.load(simd), top.slots.load(simd)];
        let (is_new, is_spent) = (slots.simd_ne(0), old[1].simd_eq(0));
        let (rises, sinks) = (is_new & !is_spent, !is_new & is_spent & heights.simd_ne(0));
        heights = sinks.select(heights - 1, heights);
        // The row at that height is either free or being left, so all may trade their tops for it.
        let mut below = old;
        for (row, height) in self.rows[..=self.highest].iter_mut().zip(0..) {
            let (Entries { nodes, slots }, is_here) = (&mut row[packet], heights.simd_eq(height));
            for (list, (below, old)) in [nodes, slots].into_iter().zip(below.iter_mut().zip(old)) {
                *below = is_here.select(list.load(simd), *below);
                *list = is_here.select(old, list.load(simd)).into();
            }
        }
        heights = rises.select(heights + 1, heights);
        self.highest += usize::from(heights.simd_gt(self.highest as u32).any_true());
        self.heights[packet] = heights.into();
        top.nodes = is_new.select(nodes, sinks.select(below[0], old[0])).into();
        top.slots = is_new.select(slots, sinks.select(below[1], old[1])).into();
    }

    /// Lists each walker with 16 × a node + the slot of a child that waited there: all that have one
    /// and are not done, or only those of them that have pushed since the last pop.
    #[inline(always)]
    pub fn pop<S: Simd>(&mut self, simd: S, far: &[f32; WALKERS], all: bool, popped: &mut Steps) {
        let chosen = u32x16::splat(simd, if all { HAS_STEPPED } else { 0 });
        popped.clear();
        for packet in self.busy.lanes() {
            let new = self.new_slots.packet(packet).load(simd);
            self.new_slots.set_packet(packet, Lanes::splat(0));
            self.push_packet(packet, self.new_nodes.packet(packet).load(simd), new & !HAS_STEPPED);

            let top = &mut self.tops[packet];
            let slots = top.slots.load(simd);
            let pops = ((new | chosen) & HAS_STEPPED).simd_ne(0)
                & slots.simd_ne(0)
                & f32x16::load_array_ref(simd, &far.as_chunks().0[packet]).simd_ne(Walk::DONE);
            let rest = slots & (slots - 1);
            top.slots = pops.select(rest, slots).into();
            let places = (top.nodes.load(simd) << WIDTH.ilog2()) + logarithm(slots ^ rest);
            popped.extend(lane_numbers(simd) + (packet * LANES) as u32, places, pops);
            self.busy.0 &= !(u16::from(all & !pops.any_true()) << packet);
        }
    }
}

/// Of powers of two, read from their exponents as floats.
#[inline(always)]
fn logarithm<S: Simd>(powers: u32x16<S>) -> u32x16<S> {
    let floats: f32x16<S> = powers.bitcast::<i32x16<S>>().to_float();
    (floats.to_bits() >> (f32::MANTISSA_DIGITS - 1)) - (f32::MAX_EXP - 1) as u32
}
