//! A stack of children for each walker, pushed sixteen at a time.

use raytile_math::{LaneMask, compress, simd::*};

use super::{Child, WALKERS, WIDTH, slabs::PerWalker};

/// Each stack has [`Child::NONE`] at the bottom, and room for a whole node above its top.
#[derive(Default)]
pub(super) struct Stacks {
    children: Vec<u32>,
    /// In a sorted walk, the bits of the distance at which the walker enters each child.
    distances: Vec<u32>,
    /// The place above each walker's last child.
    top: PerWalker<u32>,
    stride: usize,
}

/// The stacks during a sweep, in a form that stays in registers.
pub(super) struct OpenStacks<'a> {
    children: &'a mut [u32],
    distances: &'a mut [u32],
    top: &'a mut [u32; WALKERS],
    stride: usize,
}

impl Stacks {
    /// Makes room for `height` children on each stack.
    #[inline(always)]
    pub fn reserve(&mut self, height: usize) {
        // A sort may bring a child up past fifteen deeper ones, once for each level.
        let height = 2 * height;
        // An odd number of cache lines apart, the stacks do not compete for the same few sets.
        let stride = (((height + 1).div_ceil(WIDTH) + 1) | 1) * WIDTH;
        if stride > self.stride {
            let blank = vec![Child::NONE.0; stride * WALKERS];
            (self.children, self.distances, self.stride) = (blank.clone(), blank, stride);
        }
    }

    /// Empties the stacks of a packet's sixteen walkers.
    #[inline(always)]
    pub fn clear_packet<S: Simd>(&mut self, simd: S, packet: usize) {
        let walkers = lane_numbers(simd) + (packet * WIDTH) as u32;
        self.top.set_packet(packet, walkers * self.stride as u32 + 1);
    }

    #[inline(always)]
    pub fn open(&mut self) -> OpenStacks<'_> {
        let distances = &mut self.distances[..self.children.len()];
        OpenStacks {
            children: &mut self.children,
            distances,
            top: &mut self.top.0,
            stride: self.stride,
        }
    }
}

/// The free places above a stack's top.
pub(super) struct Room<'a> {
    children: &'a mut [u32],
    distances: &'a mut [u32],
    top: &'a mut u32,
}

impl OpenStacks<'_> {
    #[inline(always)]
    pub fn room(&mut self, walker: usize) -> Room<'_> {
        let places = self.top[walker] as usize..self.top[walker] as usize + WIDTH;
        let (children, distances) =
            (&mut self.children[places.clone()], &mut self.distances[places]);
        Room { children, distances, top: &mut self.top[walker] }
    }

    #[inline(always)]
    pub fn pop(&mut self, walker: usize) -> Child {
        self.top[walker] -= 1;
        Child(self.children[self.top[walker] as usize])
    }

    /// Of the last sixteen children, drops those beyond `far` and brings the nearest to the top.
    #[inline(always)]
    pub fn sort<S: Simd>(&mut self, simd: S, walker: usize, [near, far]: [f32; 2]) {
        let count = (self.top[walker] as usize - (walker * self.stride + 1)).min(WIDTH) as u32;
        self.top[walker] -= count;
        let room = self.room(walker);
        let children = u32x16::from_slice(simd, room.children);
        let distances: f32x16<S> = u32x16::from_slice(simd, room.distances).bitcast();
        let wanted = distances.simd_le(far) & lane_numbers(simd).simd_lt(count);
        room.push_sorted(children, distances, wanted, near);
    }
}

impl Room<'_> {
    #[inline(always)]
    pub fn push<S: Simd>(self, children: u32x16<S>, wanted: mask32x16<S>) {
        *self.top += compress(children, wanted, self.children) as u32;
    }

    /// As [`Self::push`], for a later [`OpenStacks::sort`].
    #[inline(always)]
    pub fn push_unsorted<S: Simd>(
        self,
        children: u32x16<S>,
        distances: f32x16<S>,
        wanted: mask32x16<S>,
    ) {
        compress(distances.to_bits(), wanted, self.distances);
        self.push(children, wanted);
    }

    /// As [`Self::push`], with the nearest last. No distance is below `near`.
    #[inline(always)]
    pub fn push_sorted<S: Simd>(
        self,
        children: u32x16<S>,
        distances: f32x16<S>,
        wanted: mask32x16<S>,
        near: f32,
    ) {
        let (lane, others) = nearest(distances, wanted, near);
        compress(distances.to_bits(), others, self.distances);
        let count = compress(children, others, self.children);
        // The nearest is popped before any distance is read again.
        self.children[count % WIDTH] = children[lane];
        *self.top += LaneMask::of(wanted).count();
    }
}

/// The lane of the least `wanted` distance, and the other wanted lanes. None is below `near`.
#[inline(always)]
pub(super) fn nearest<S: Simd>(
    distances: f32x16<S>,
    wanted: mask32x16<S>,
    near: f32,
) -> (usize, mask32x16<S>) {
    let (simd, last_lane) = (distances.token(), WIDTH as u32 - 1);
    // With its lane in the lowest bits, each key is unique and names its child.
    let keys = (distances - near).to_bits() & !last_lane | lane_numbers(simd);
    let least = wanted.select(keys, u32x16::splat(simd, u32::MAX)).reduce_min();
    ((least & last_lane) as usize, wanted & keys.simd_ne(least))
}

#[inline(always)]
pub(super) fn lane_numbers<S: Simd>(simd: S) -> u32x16<S> {
    u32x16::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15])
}
