//! Takes a packet's rays down a tree together while most go the same way, as rays that leave one
//! spot do all the way to that spot, and stacks what each touches besides.
//!
//! That spares each ray a pop and a sorting at every level. Rays that ask for any hit are mostly
//! short, so a beam around them leaves few boxes, and each of those meets all sixteen at once.

use raytile_math::{LANES, LaneMask, Lanes, simd::*};

use super::{
    Bvh, Child, IntervalRay, WALKERS, WIDTH,
    lane_stacks::LaneStacks,
    slabs::Slabs,
    stacks::{Stacks, nearest},
};
use crate::{lines::Lines, rays::BareRays};

/// Fewer rays of a packet than this are better off each by itself.
pub(super) const MOST_OF_A_PACKET: u32 = 12;

pub(super) struct Descent<'a> {
    pub bvh: &'a Bvh,
    pub packet: usize,
}

/// Three of some lanes, far apart. A child that they all touch is likely one that most do.
#[inline(always)]
fn three(lanes: LaneMask) -> [usize; 3] {
    let bits = u32::from(lanes.0);
    [bits.trailing_zeros(), (bits & 0xffc0).trailing_zeros(), bits.ilog2()]
        .map(|lane| lane as usize % LANES)
}

impl Descent<'_> {
    /// Takes some `lanes` down from a node, for a sorted walk. Returns the node at which they part,
    /// and those that are there. The others go on with what is on their stacks.
    #[simd]
    pub fn nearest<S: Simd>(
        &self,
        simd: S,
        stacks: &mut Stacks,
        slabs: &Slabs,
        far: &[f32; WALKERS],
        mut place: Child,
        mut lanes: LaneMask,
    ) -> (Child, LaneMask) {
        let (bvh, stacks) = (self.bvh, &mut stacks.open());
        let first = self.packet * LANES % WALKERS;
        while lanes.count() >= MOST_OF_A_PACKET {
            let index = place.index();
            let (node, rates) = (&bvh.nodes[index], bvh.rates.get(index));
            let [one, _, other] = three(lanes).map(|lane| first + lane);
            let (distances, touched) =
                slabs.test::<S, false>(simd, &node.sides, rates, one, far[one]);
            let common =
                touched & slabs.test::<S, false>(simd, &node.sides, rates, other, far[other]).1;
            let slot = nearest(distances, LaneMask::of(common), slabs.near.0[one]);
            place = node.child(slot);
            let taken = if place.is_leaf() { LaneMask::NONE } else { LaneMask::only(slot) };
            let mut met = LaneMask::NONE;
            for lane in lanes.lanes().map(|lane| lane % LANES) {
                let walker = first + lane;
                let (distances, touched) =
                    slabs.test::<S, false>(simd, &node.sides, rates, walker, far[walker]);
                let touched = LaneMask::of(touched);
                stacks.push(walker, index, touched & !taken, distances);
                met.0 |= u16::from((touched & taken).any()) << lane;
            }
            lanes = met;
        }
        (place, lanes)
    }

    /// Takes some `lanes` down from a node, for a walk in any order. They all go on with what is on
    /// their stacks.
    #[simd]
    pub fn any<S: Simd>(
        &self,
        simd: S,
        stacks: &mut LaneStacks,
        (bare, lines): (&BareRays<S>, &Lines),
        range: &[f32x16<S>; 2],
        mut place: Child,
        mut lanes: LaneMask,
    ) {
        let (bvh, rays, none) = (self.bvh, &lines.prepare(bare), u32x16::splat(simd, 0));
        let beam = IntervalRay::around(bvh, rays, *range, lanes);
        while lanes.any() {
            let index = place.index();
            let (node, rates) = (&bvh.nodes[index], bvh.rates.get(index));
            // For each ray, a bit for each child that it touches.
            let mut touched = none;
            for slot in beam.children(simd, bvh, index).1.lanes() {
                let [start, end] = rays.clip(node.corners(rates, slot, rays), *range);
                touched |= start.simd_le(end).select(none + (1 << slot), none);
            }
            touched = lanes.load(simd).select(touched, none);
            let touched_by = Lanes::from(touched);
            let common =
                three(lanes).into_iter().fold(u32::MAX, |all, lane| all & touched_by[lane]);
            let slot = common.trailing_zeros() as usize % WIDTH;
            let met = LaneMask::of((touched & 1 << slot).simd_ne(0));
            place = node.child(slot);
            lanes = LaneMask::NONE;
            if met.count() >= MOST_OF_A_PACKET && !place.is_leaf() {
                (lanes, touched) = (met, touched & !(1 << slot));
            }
            stacks.push_packet(self.packet, none + index as u32, touched);
        }
    }
}
