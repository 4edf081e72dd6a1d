//! Walks one ray down a tree, testing eight boxes at once.

use raytile_math::simd::*;

use super::{Bvh, Child, Stack, push_sorted, slots};
use crate::rays::Rays;

/// One lane of a packet.
#[derive(Clone, Copy)]
pub struct Ray<'a, S: Simd> {
    pub rays: &'a Rays<S>,
    pub lane: usize,
}

impl<S: Simd> Ray<'_, S> {
    /// The ray's own value, eight times.
    #[inline(always)]
    pub fn spread(&self, values: &f32x16<S>) -> f32x8<S> {
        f32x8::splat(self.rays.simd, values[self.lane])
    }
}

/// Kept outside the walk so that it is never copied.
pub type RayStack = Stack<(f32, Child)>;

pub struct RayWalk<'a, S: Simd> {
    bvh: &'a Bvh,
    stack: &'a mut RayStack,
    /// For each axis, whether the ray meets the high side first.
    backwards: [bool; 3],
    inverse: [f32x8<S>; 3],
    /// For each axis, the bias of the side met first and of the side met last.
    bias: [[f32x8<S>; 2]; 3],
    time: f32x8<S>,
    from: f32x8<S>,
}

impl<'a, S: Simd> RayWalk<'a, S> {
    /// Prepares a walk below `root` that starts at distance `from`.
    #[inline(always)]
    pub fn new(bvh: &'a Bvh, ray: Ray<S>, stack: &'a mut RayStack, root: Child, from: f32) -> Self {
        let Ray { rays, lane } = ray;
        let time = ray.spread(&rays.time);
        let (mut backwards, mut inverse, mut bias) = ([false; 3], [time; 3], [[time; 2]; 3]);
        for axis in 0..3 {
            backwards[axis] = rays.inverse_direction[axis][lane] < 0.0;
            inverse[axis] = ray.spread(&rays.inverse_direction[axis]);
            let first = usize::from(backwards[axis]);
            bias[axis][0] = ray.spread(&rays.slab_bias[first][axis]);
            bias[axis][1] = ray.spread(&rays.slab_bias[1 - first][axis]);
        }
        stack.clear();
        stack.push((from, root));
        Self { bvh, stack, backwards, inverse, bias, time, from: f32x8::splat(rays.simd, from) }
    }

    /// The next leaf that the ray reaches before `limit`; the nearest first if `SORTED`.
    #[inline(always)]
    pub fn next_leaf<const SORTED: bool>(&mut self, limit: f32) -> Option<Child> {
        loop {
            let (distance, mut child) = self.stack.pop()?;
            if SORTED && distance > limit {
                continue;
            }
            loop {
                if child.is_leaf() {
                    return Some(child);
                }
                let (start, touched) = self.children(child.index(), limit);
                if touched == 0 {
                    break;
                }
                let children = &self.bvh.nodes[child.index()].children;
                let first = touched.trailing_zeros() as usize % super::WIDTH;
                let (mut nearest, base) = ((start[first], children[first]), self.stack.len());
                for slot in slots(touched & (touched - 1)) {
                    let mut entry = (start[slot], children[slot]);
                    if SORTED {
                        if entry.0 < nearest.0 {
                            std::mem::swap(&mut entry, &mut nearest);
                        }
                        push_sorted(self.stack, base, entry);
                    } else {
                        self.stack.push(entry);
                    }
                }
                child = nearest.1;
            }
        }
    }

    /// Where the ray enters each child of a node, and which it enters before `limit`.
    #[inline(always)]
    fn children(&self, index: usize, limit: f32) -> (f32x8<S>, u8) {
        let simd = self.time.token();
        let (node, rates) = (&self.bvh.nodes[index], self.bvh.rates.get(index));
        let (mut start, mut end) = (self.from, f32x8::splat(simd, limit));
        for axis in 0..3 {
            let first_row = 2 * axis + usize::from(self.backwards[axis]);
            let (mut first, mut last) =
                (node.sides.row(simd, first_row), node.sides.row(simd, first_row ^ 1));
            if let Some(rates) = rates {
                first = rates.row(simd, first_row).mul_add(self.time, first);
                last = rates.row(simd, first_row ^ 1).mul_add(self.time, last);
            }
            start = start.max(first.mul_add(self.inverse[axis], self.bias[axis][0]));
            end = end.min(last.mul_add(self.inverse[axis], self.bias[axis][1]));
        }
        (start, start.simd_le(end).to_bitmask() as u8)
    }
}
