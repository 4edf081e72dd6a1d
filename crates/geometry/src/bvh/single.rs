//! Walks one ray down a tree, testing eight boxes at once.

use raytile_math::simd::{fearless_simd::mask32x8, *};

use super::{Bvh, Child, Sides, Stack, push_sorted, slots};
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

/// A ray, prepared for box tests.
#[derive(Clone, Copy, Default)]
pub(super) struct BoxTest {
    /// For each axis, the row of the side that the ray meets first, and of the side it meets last.
    rows: [[Row; 2]; 3],
    bias: [[f32; 2]; 3],
    inverse: [f32; 3],
    time: f32,
    from: f32,
}

/// An index into a node's sides that needs no bounds check.
#[derive(Clone, Copy, Default)]
enum Row {
    #[default]
    LowX,
    HighX,
    LowY,
    HighY,
    LowZ,
    HighZ,
}

impl BoxTest {
    #[inline(always)]
    pub fn new<S: Simd>(Ray { rays, lane }: Ray<S>, from: f32) -> Self {
        let inverse = rays.inverse_direction.lane(lane);
        let mut test = Self { inverse, time: rays.time[lane], from, ..Self::default() };
        let rows = [[Row::LowX, Row::HighX], [Row::LowY, Row::HighY], [Row::LowZ, Row::HighZ]];
        for (axis, rows) in rows.into_iter().enumerate() {
            let first = usize::from(inverse[axis].is_sign_negative());
            test.rows[axis] = [rows[first], rows[1 - first]];
            test.bias[axis] =
                [rays.slab_bias[first][axis][lane], rays.slab_bias[1 - first][axis][lane]];
        }
        test
    }

    /// Where the ray enters each child of a node, and which it enters before `limit`.
    #[inline(always)]
    pub fn children<S: Simd>(
        &self,
        simd: S,
        bvh: &Bvh,
        index: usize,
        limit: f32,
    ) -> (f32x8<S>, mask32x8<S>) {
        let mut sides = self.in_order(simd, &bvh.nodes[index].sides);
        if let Some(rates) = bvh.rates.get(index) {
            let rates = self.in_order(simd, rates);
            for (side, rate) in sides.as_flattened_mut().iter_mut().zip(rates.as_flattened()) {
                *side = rate.mul_add(self.time, *side);
            }
        }
        let (mut start, mut end) = (f32x8::splat(simd, self.from), f32x8::splat(simd, limit));
        for (axis, [first, last]) in sides.into_iter().enumerate() {
            start = start.max(first.mul_add(self.inverse[axis], self.bias[axis][0]));
            end = end.min(last.mul_add(self.inverse[axis], self.bias[axis][1]));
        }
        (start, start.simd_le(end))
    }

    #[inline(always)]
    fn in_order<S: Simd>(&self, simd: S, sides: &Sides) -> [[f32x8<S>; 2]; 3] {
        let mut ordered = [[f32x8::splat(simd, 0.0); 2]; 3];
        for (side, &row) in ordered.as_flattened_mut().iter_mut().zip(self.rows.as_flattened()) {
            *side = sides.row(simd, row as usize);
        }
        ordered
    }
}

/// Kept outside the walk so that it is never copied.
pub type RayStack = Stack<(f32, Child)>;

pub struct RayWalk<'a, S: Simd> {
    bvh: &'a Bvh,
    stack: &'a mut RayStack,
    simd: S,
    test: BoxTest,
}

impl<'a, S: Simd> RayWalk<'a, S> {
    /// Prepares a walk below `root` that starts at distance `from`.
    #[inline(always)]
    pub fn new(bvh: &'a Bvh, ray: Ray<S>, stack: &'a mut RayStack, root: Child, from: f32) -> Self {
        stack.clear();
        stack.push((from, root));
        Self { bvh, stack, simd: ray.rays.simd, test: BoxTest::new(ray, from) }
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
                let (start, touched) =
                    self.test.children(self.simd, self.bvh, child.index(), limit);
                let touched = touched.to_bitmask() as u8;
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
}
