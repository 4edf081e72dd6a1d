//! Tests one walker against the sixteen boxes of a node.

use raytile_math::{Lanes, simd::*};

use super::{Frustums, PACKETS, Sides, WALKERS, WIDTH};
use crate::rays::Rays;

/// A value for each walker.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct PerWalker<T>(pub [T; WALKERS]);

impl<T: Copy + Default> Default for PerWalker<T> {
    fn default() -> Self {
        Self([T::default(); _])
    }
}

impl<T: Copy> PerWalker<T> {
    #[inline(always)]
    pub fn packet(&self, packet: usize) -> Lanes<T> {
        Lanes(self.0.as_chunks().0[packet % PACKETS])
    }

    #[inline(always)]
    pub fn set_packet(&mut self, packet: usize, values: impl Into<Lanes<T>>) {
        self.0.as_chunks_mut().0[packet % PACKETS] = values.into().0;
    }
}

/// The walkers, prepared for box tests. Of each pair, the first is for the side of a box that a
/// walker meets first, and the second for the side that it meets last.
#[derive(Default)]
pub(super) struct Slabs {
    /// Along each axis, a side `x` is met at `x × scale + bias`. A ray has only the first scale.
    scale: [[PerWalker<f32>; 2]; 3],
    bias: [[PerWalker<f32>; 2]; 3],
    /// For each axis, how far into its two rows of sides the first is: 0 or [`WIDTH`].
    first_row: [PerWalker<u32>; 3],
    /// A ray has only the first time.
    times: [PerWalker<f32>; 2],
    pub near: PerWalker<f32>,
}

impl Slabs {
    #[inline(always)]
    pub fn set_rays<S: Simd>(&mut self, packet: usize, rays: &Rays<S>, near: f32x16<S>) {
        for axis in 0..3 {
            let scale = rays.inverse_direction[axis];
            let is_reversed = scale.simd_lt(0.0);
            let [low, high] = [rays.slab_bias[0][axis], rays.slab_bias[1][axis]];
            self.scale[axis][0].set_packet(packet, scale);
            self.bias[axis][0].set_packet(packet, is_reversed.select(high, low));
            self.bias[axis][1].set_packet(packet, is_reversed.select(low, high));
            self.first_row[axis].set_packet(packet, first_row(scale));
        }
        self.times[0].set_packet(packet, rays.time);
        self.near.set_packet(packet, near);
    }

    #[inline(always)]
    pub fn set_frustums<S: Simd>(&mut self, simd: S, frustums: &Frustums) {
        for (axis, slab) in frustums.slabs(simd).into_iter().enumerate() {
            for end in 0..2 {
                self.scale[axis][end].set_packet(0, slab.scale[end]);
                self.bias[axis][end].set_packet(0, slab.bias[end]);
            }
            self.first_row[axis].set_packet(0, first_row(slab.scale[0]));
        }
        for end in 0..2 {
            self.times[end].set_packet(0, frustums.times[end]);
        }
        self.near.set_packet(0, Lanes::splat(0.0));
    }

    /// Where a walker enters each box, and which it enters before `far`.
    #[inline(always)]
    pub fn test<S: Simd, const FRUSTUM: bool>(
        &self,
        simd: S,
        sides: &Sides,
        rates: Option<&Sides>,
        walker: usize,
        far: f32,
    ) -> (f32x16<S>, mask32x16<S>) {
        let mut distances = [[f32x16::splat(simd, 0.0); 3]; 2];
        for (axis, first_row) in self.first_row.iter().enumerate() {
            let first_row = first_row.0[walker] as usize & WIDTH;
            for (end, row) in [first_row, first_row ^ WIDTH].into_iter().enumerate() {
                let scale = self.scale[axis][if FRUSTUM { end } else { 0 }].0[walker];
                let (side, bias) = (sides.load(simd, axis, row), self.bias[axis][end].0[walker]);
                let Some(rates) = rates else {
                    distances[end][axis] = side.mul_add(scale, bias);
                    continue;
                };
                let rate = rates.load(simd, axis, row);
                let mut distance = rate.mul_add(self.times[0].0[walker], side).mul_add(scale, bias);
                if FRUSTUM {
                    let later = rate.mul_add(self.times[1].0[walker], side).mul_add(scale, bias);
                    distance = if end == 0 { distance.min(later) } else { distance.max(later) };
                }
                distances[end][axis] = distance;
            }
        }
        let [first, last] = distances;
        let start = first[0].max(self.near.0[walker]).max(first[1].max(first[2]));
        (start, start.simd_le(last[0].min(far).min(last[1].min(last[2]))))
    }
}

#[inline(always)]
fn first_row<S: Simd>(scale: f32x16<S>) -> u32x16<S> {
    (scale.to_bits() >> 31) * WIDTH as u32
}

impl Sides {
    /// The low sides along an axis if `row` is 0, and the high sides if it is [`WIDTH`].
    #[inline(always)]
    fn load<S: Simd>(&self, simd: S, axis: usize, row: usize) -> f32x16<S> {
        f32x16::from_slice(simd, &self.0.as_flattened()[2 * WIDTH * axis + row..][..WIDTH])
    }
}
