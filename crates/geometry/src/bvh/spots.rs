//! Finds the leaves whose boxes hold sixteen very short stretches of ray, in no order.

use arrayvec::ArrayVec;
use raytile_math::{LaneMask, Wide3, simd::*};
use smallvec::SmallVec;

use super::{BeamBuilder, Bvh, Child, WIDTH};
use crate::{
    memory::{CACHED_BYTES, prefetch},
    rays::Rays,
};

/// The spots' common box stands in for them at a node where it touches no more children than this.
const FEW_CHILDREN: u32 = 3;

/// Kept outside the walk so that it is never copied.
pub type SpotStack = SmallVec<[(Child, LaneMask); 4 * WIDTH]>;

/// Leaves by their slots, each with some rays.
pub type Met = ArrayVec<(usize, LaneMask), { 3 * WIDTH }>;

/// A very short stretch of each ray: all within `reach` of the point at `distance`.
pub struct Spot<S: Simd> {
    pub distance: f32x16<S>,
    pub reach: f32x16<S>,
}

impl<S: Simd> Spot<S> {
    #[inline(always)]
    pub fn new(rays: &Rays<S>, [from, to]: [f32x16<S>; 2]) -> Self {
        let reach = (to - from).mul_add(rays.direction.magnitude(), rays.position_error(from, 0.0));
        Self { distance: from, reach }
    }
}

pub struct SpotWalk<'a, S: Simd> {
    bvh: &'a Bvh,
    rays: &'a Rays<S>,
    stack: &'a mut SpotStack,
    /// The lowest and highest corner of each spot.
    spots: [Wide3<S>; 2],
    /// The same for all spots together.
    corners: [[f32; 3]; 2],
    times: [f32; 2],
}

impl<'a, S: Simd> SpotWalk<'a, S> {
    #[inline(always)]
    pub fn new(
        bvh: &'a Bvh,
        rays: &'a Rays<S>,
        stack: &'a mut SpotStack,
        Spot { distance, reach }: &Spot<S>,
        live: LaneMask,
    ) -> Self {
        let (spots, mut all) = (rays.at(*distance).padded(*reach), BeamBuilder::new(rays.simd));
        all.add(spots, rays.direction, *reach, live);
        stack.clear();
        let (corners, times, mut waiting) = (all.finish().start, bvh.times(rays.time, live), live);
        while let Some(slice) = bvh.take_slice(rays.time, &mut waiting) {
            stack.push(slice);
        }
        Self { bvh, rays, stack, spots, corners, times }
    }

    /// Lists more leaves whose boxes hold spots, with the rays whose spots they are. Returns false
    /// once there are no more.
    #[inline(always)]
    pub fn gather(&mut self, leaves: &mut Met) -> bool {
        leaves.clear();
        while leaves.remaining_capacity() >= WIDTH
            && let Some((node, lanes)) = self.stack.pop()
        {
            let (index, [low, high]) = (node.index(), self.corners);
            let sides = self.bvh.sides_during(self.rays.simd, index, self.times);
            let mut touched = self.bvh.nodes[index].occupied(self.rays.simd);
            for axis in 0..3 {
                let overlaps =
                    sides[2 * axis].simd_le(high[axis]) & sides[2 * axis + 1].simd_ge(low[axis]);
                touched &= LaneMask::of(overlaps);
            }
            for slot in touched.lanes() {
                let child = self.bvh.nodes[index].child(slot);
                if child.is_leaf() {
                    let lanes = lanes & self.within(index, slot);
                    if lanes.any() {
                        leaves.push((child.index(), lanes));
                    }
                } else {
                    if size_of_val(&self.bvh.nodes[..]) > CACHED_BYTES {
                        prefetch::<7>(&self.bvh.nodes[child.index()]);
                    }
                    let is_tested = touched.count() > FEW_CHILDREN;
                    let lanes = if is_tested { lanes & self.within(index, slot) } else { lanes };
                    if lanes.any() {
                        self.stack.push((child, lanes));
                    }
                }
            }
        }
        !leaves.is_empty()
    }

    #[inline(always)]
    fn within(&self, node: usize, slot: usize) -> LaneMask {
        let ([low, high], [spot_low, spot_high]) =
            (self.bvh.child_corners(node, slot, self.rays), self.spots);
        let is_above =
            spot_high.x.simd_ge(low.x) & spot_high.y.simd_ge(low.y) & spot_high.z.simd_ge(low.z);
        LaneMask::of(
            is_above
                & spot_low.x.simd_le(high.x)
                & spot_low.y.simd_le(high.y)
                & spot_low.z.simd_le(high.z),
        )
    }
}
