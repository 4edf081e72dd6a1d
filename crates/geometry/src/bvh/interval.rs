//! Tests a beam against sixteen boxes at once, by interval arithmetic: Boulos, Wald and Shirley,
//! "Geometric and Arithmetic Culling Methods for Entire Ray Packets" (2006).

use raytile_math::{Beam, LaneMask, Vec3, Wide3, simd::*};

use super::{Bvh, Child};
use crate::rays::{BareRays, TINY, greater, lesser};

/// Gathers the beam that holds the rays of one or more packets.
pub struct BeamBuilder<S: Simd> {
    start: [Wide3<S>; 2],
    direction: [Wide3<S>; 2],
    length: f32x16<S>,
}

impl<S: Simd> BeamBuilder<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let empty = [Vec3::splat(simd, [f32::MAX; 3]), Vec3::splat(simd, [f32::MIN; 3])];
        Self { start: empty, direction: empty, length: f32x16::splat(simd, 0.0) }
    }

    /// Adds the `live` rays, which go `length` from somewhere between two `corners`.
    #[inline(always)]
    pub fn add(
        &mut self,
        mut corners: [Wide3<S>; 2],
        direction: Wide3<S>,
        mut length: f32x16<S>,
        live: LaneMask,
    ) {
        let mut directions = [direction; 2];
        if live != LaneMask::ALL {
            let (live, empty) = (live.load(length.token()), Self::new(length.token()));
            for side in 0..2 {
                corners[side] = Vec3::select(live, corners[side], empty.start[side]);
                directions[side] = Vec3::select(live, direction, empty.direction[side]);
            }
            length = live.select(length, empty.length);
        }
        self.start = widened(self.start, corners);
        self.direction = widened(self.direction, directions);
        self.length = self.length.max(length);
    }

    #[inline(always)]
    pub fn finish(&self) -> Beam {
        let (start, direction) = (extremes(self.start), extremes(self.direction));
        Beam { start, direction, length: self.length.reduce_max() }
    }
}

#[inline(always)]
fn widened<S: Simd>([a, b]: [Wide3<S>; 2], [low, high]: [Wide3<S>; 2]) -> [Wide3<S>; 2] {
    [a.inf(low), b.sup(high)]
}

#[inline(always)]
fn extremes<S: Simd>([low, high]: [Wide3<S>; 2]) -> [[f32; 3]; 2] {
    [
        [low.x.reduce_min(), low.y.reduce_min(), low.z.reduce_min()],
        [high.x.reduce_max(), high.y.reduce_max(), high.z.reduce_max()],
    ]
}

/// A beam, prepared for box tests.
///
/// Along each axis the beam lies between two lines. It overlaps a box where the upper line is
/// above the low side and the lower line below the high side, so each of the six sides bounds the
/// distance either from below or from above.
pub struct IntervalRay {
    /// For each side `x`, its line meets it at `x × scale + bias`.
    scale: [f32; 6],
    bias: [f32; 6],
    /// For each side, +∞ if that distance is where the overlap starts, and −∞ if where it ends.
    role: [f32; 6],
    /// The first and last moment of the beam's rays.
    times: [f32; 2],
    pub length: f32,
}

impl IntervalRay {
    #[inline(always)]
    pub fn new(beam: &Beam, times: [f32; 2]) -> Self {
        let (mut scale, mut bias, mut role) = ([0.0; 6], [0.0; 6], [0.0; 6]);
        for row in 0..6 {
            let (axis, line) = (row / 2, 1 - row % 2);
            let outwards = if line == 1 { 1.0 } else { -1.0 };
            let slope = beam.direction[line][axis];
            scale[row] = if slope.abs() < TINY { outwards / TINY } else { 1.0 / slope };
            bias[row] = -beam.start[line][axis] * scale[row];
            role[row] = f32::INFINITY.copysign(scale[row] * outwards);
        }
        Self { scale, bias, role, times, length: beam.length }
    }

    /// Holds the `live` rays over a finite range, from whose start its distances count.
    #[inline(always)]
    pub(super) fn around<S: Simd>(
        bvh: &Bvh,
        rays: &BareRays<S>,
        [from, to]: [f32x16<S>; 2],
        live: LaneMask,
    ) -> Self {
        let (mut builder, margin) = (BeamBuilder::new(rays.simd), rays.position_error(from, 0.0));
        builder.add(rays.at(from).padded(margin), rays.direction, to - from, live);
        Self::new(&builder.finish(), bvh.times(rays.time, live))
    }

    /// Where the beam's overlap with each of sixteen boxes starts and ends, and which it has one with.
    #[inline(always)]
    fn overlaps<S: Simd>(&self, sides: &[f32x16<S>; 6]) -> ([f32x16<S>; 2], LaneMask) {
        let simd = sides[0].token();
        let (mut start, mut end) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, self.length));
        for (row, side) in sides.iter().enumerate() {
            let distance = side.mul_add(self.scale[row], self.bias[row]);
            start = start.max(distance.min(self.role[row]));
            end = end.min(distance.max(self.role[row]));
        }
        ([start, end], LaneMask::of(start.simd_le(end)))
    }

    /// As [`Self::overlaps`], for one box.
    #[inline(always)]
    pub fn overlap(&self, corners: [[f32; 3]; 2]) -> Option<[f32; 2]> {
        let (mut start, mut end) = (0.0_f32, self.length);
        for row in 0..6 {
            let distance = corners[row % 2][row / 2] * self.scale[row] + self.bias[row];
            if self.role[row] > 0.0 {
                start = greater(distance, start);
            } else {
                end = lesser(distance, end);
            }
        }
        (start <= end).then_some([start, end])
    }

    /// As [`Self::overlaps`], for the children of a node throughout the beam's time.
    #[inline(always)]
    pub(super) fn children<S: Simd>(
        &self,
        simd: S,
        bvh: &Bvh,
        index: usize,
    ) -> ([f32x16<S>; 2], LaneMask) {
        let (overlap, touched) = self.overlaps(&bvh.sides_during(simd, index, self.times));
        (overlap, touched & bvh.nodes[index].occupied(simd))
    }

    /// Calls `visit` with each leaf that the beam touches and the distances between which it does,
    /// for as long as that returns true. Returns whether it always did.
    #[inline(always)]
    pub fn visit_leaves<S: Simd>(
        &self,
        simd: S,
        bvh: &Bvh,
        visit: &mut dyn FnMut(usize, [f32; 2]) -> bool,
    ) -> bool {
        bvh.slices().all(|(root, times)| Self { times, ..*self }.visit(simd, bvh, root, visit))
    }

    #[simd]
    fn visit<S: Simd>(
        &self,
        simd: S,
        bvh: &Bvh,
        node: Child,
        visit: &mut dyn FnMut(usize, [f32; 2]) -> bool,
    ) -> bool {
        let ([start, end], touched) = self.children(simd, bvh, node.index());
        touched.lanes().all(|slot| {
            let child = bvh.nodes[node.index()].child(slot);
            if child.is_leaf() {
                visit(child.index(), [start[slot], end[slot]])
            } else {
                self.visit(simd, bvh, child, visit)
            }
        })
    }
}
