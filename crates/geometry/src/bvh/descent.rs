//! Takes a packet's rays down a tree together while most go the same way, as rays that leave one
//! spot do all the way to that spot, and stacks what each touches besides.
//!
//! Sixteen rays against one box cost less than half as much as each of them against sixteen.

use raytile_math::{LANES, LaneMask, simd::*, transpose};

use super::{
    Bvh, Child, IntervalRay, WALKERS, WIDTH,
    stacks::{Stacks, nearest},
};
use crate::rays::Rays;

/// Fewer rays of a packet than this are better off each by itself.
pub(super) const MOST_OF_A_PACKET: u32 = 9;

pub(super) struct Descent<'a, S: Simd> {
    pub bvh: &'a Bvh,
    pub packet: usize,
    pub rays: &'a Rays<S>,
    pub range: &'a [f32x16<S>; 2],
}

impl<S: Simd> Descent<'_, S> {
    /// Takes some `lanes` down from a node, for a walk that is `SORTED` or not.
    #[simd]
    pub fn run<const SORTED: bool>(
        &self,
        simd: S,
        stacks: &mut Stacks,
        mut place: Child,
        mut lanes: LaneMask,
    ) {
        let Self { bvh, packet, rays, range } = *self;
        let (stacks, none) = (&mut stacks.open(), u32x16::splat(simd, 0));
        // Rays that ask for any hit are mostly short, so that few boxes are in their reach.
        let beam = if SORTED { None } else { Some(IntervalRay::around(bvh, rays, *range, lanes)) };
        let mut distances = [range[0]; WIDTH];
        while lanes.any() {
            let (index, node) = (place.index(), &bvh.nodes[place.index()]);
            let in_reach = match &beam {
                Some(beam) => beam.children(simd, bvh, index).1,
                None => node.occupied(simd),
            };
            // For each ray, a bit for each child that it touches.
            let mut touched = none;
            for slot in in_reach.lanes() {
                let [start, end] = rays.clip(bvh.child_corners(index, slot, rays), *range);
                touched |= start.simd_le(end).select(none + (1 << slot), none);
                distances[slot] = start;
            }
            touched = lanes.load(simd).select(touched, none);
            // A child that three rays touch is likely one that most do.
            let (touched_by, bits) = (touched.to_array(), u32::from(lanes.0));
            let three = [bits.trailing_zeros(), (bits & 0xffc0).trailing_zeros(), bits.ilog2()]
                .map(|lane| lane as usize % LANES);
            let common = three.into_iter().fold(u32::MAX, |all, lane| all & touched_by[lane]);
            let mut slot = common.trailing_zeros() as usize % WIDTH;
            if SORTED {
                transpose(&mut distances);
                slot = nearest(distances[three[0]], LaneMask(common as u16), range[0][three[0]]);
            }
            let met = LaneMask::of((touched & 1 << slot).simd_ne(0));
            place = node.child(slot);
            lanes = LaneMask::NONE;
            if met.count() >= MOST_OF_A_PACKET && !place.is_leaf() {
                (lanes, touched) = (met, touched & !(1 << slot));
            }
            for (lane, slots) in touched.to_array().into_iter().enumerate() {
                let (walker, slots) = ((packet * LANES + lane) % WALKERS, LaneMask(slots as u16));
                stacks.push(walker, index, slots, SORTED.then_some(distances[lane]));
            }
        }
    }
}
