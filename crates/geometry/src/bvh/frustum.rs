//! Four planes around the rays of a coherent packet, which walk a tree for the price of one ray.
//!
//! A frustum is measured in *depth*: distance along its rays' major axis from the plane where they
//! start. Pairs of numbers are for the other two axes.

use raytile_math::{LaneMask, Lanes, Vec3, Wide3, simd::*};

use super::PACKETS;
use crate::{
    lines::{Axis, Line, axes},
    rays::{BareRays, TINY},
};

/// Rays whose slopes differ by more than this have too little in common.
const MOST_SPREAD: f32 = 0.25;

/// How many quantities bound a packet; the last two only if time matters.
const EXTENTS: usize = 12;

/// The frustum of each packet of a batch, one to a lane.
#[derive(Default)]
pub struct Frustums {
    /// The rays that each holds.
    pub lanes: [LaneMask; PACKETS],
    /// How many primitives they have been tested against.
    pub tests: Lanes<u32>,
    major: Lanes<u32>,
    /// 1 or −1: how the major coordinate changes with depth.
    forward: Lanes<f32>,
    /// The major coordinate at depth 0, times `forward`.
    start: Lanes<f32>,
    /// The middle at depth 0, and its change with depth.
    center: [Lanes<f32>; 2],
    slope: [Lanes<f32>; 2],
    /// Half the width at depth 0, and its change with depth.
    half_width: [Lanes<f32>; 2],
    spread: [Lanes<f32>; 2],
    /// The depth at which the last ray ends.
    pub(super) length: Lanes<f32>,
    /// The first and last moment of the rays.
    pub(super) times: [Lanes<f32>; 2],
    /// Until [`Self::fit`], each quantity for each ray of each packet. Lower bounds are negated.
    extents: [[Lanes<f32>; PACKETS]; EXTENTS],
}

/// Along one axis, a box's side `x` is first met at the depth `x × scale[0] + bias[0]`, and its
/// opposite side last met likewise with index 1.
#[derive(Clone, Copy)]
pub(super) struct Slab<S: Simd> {
    pub scale: [f32x16<S>; 2],
    pub bias: [f32x16<S>; 2],
}

impl Frustums {
    /// Notes the `live` rays of a packet over a finite range, unless they head different ways.
    #[inline(always)]
    pub(super) fn add<S: Simd>(
        &mut self,
        packet: usize,
        rays: &BareRays<S>,
        line: &Line<S>,
        [from, to]: [f32x16<S>; 2],
        live: LaneMask,
    ) -> bool {
        let (simd, packet, major) = (rays.simd, packet % PACKETS, line.axes[2] as usize);
        let backwards = live & LaneMask::of(line.inverse_major.simd_lt(0.0));
        if backwards.any() && backwards != live {
            return false;
        }
        let forward = if backwards.any() { -1.0 } else { 1.0 };
        let (origin, rate) = (line.origin.z * forward, rays.direction[major] * forward);
        let margin = rays.position_error(from.abs().max(to.abs()), 0.0);
        let [first, last] = [rate.mul_add(from, origin), rate.mul_add(to, origin)];
        // The rays are compared where the first one starts, and `fit` moves that plane back.
        let plane = first[live.0.trailing_zeros() as usize % PACKETS];
        let (lead, slope) = (plane - origin, [line.shear[0] * forward, line.shear[1] * forward]);
        let [x, y] = [slope[0].mul_add(lead, line.origin.x), slope[1].mul_add(lead, line.origin.y)];
        let extents = [
            [x + margin, margin - x],
            [y + margin, margin - y],
            [slope[0], -slope[0]],
            [slope[1], -slope[1]],
            [last + margin, margin - first],
            [rays.time, -rays.time],
        ];
        let (mask, least) = (live.load(simd), f32x16::splat(simd, f32::MIN));
        for (all, &own) in self.extents.iter_mut().zip(extents.as_flattened()) {
            all[packet] = mask.select(own, least).into();
        }
        (self.major[packet], self.forward[packet], self.start[packet]) =
            (major as u32, forward, plane);
        (self.lanes[packet], self.tests[packet]) = (live, 0);
        true
    }

    /// Fits frustums around what was added of the first `count` packets, and returns those that
    /// are at most `widest` across halfway along.
    #[inline(always)]
    pub(super) fn fit<S: Simd>(
        &mut self,
        count: usize,
        is_moving: bool,
        widest: f32x16<S>,
    ) -> LaneMask {
        let simd = widest.token();
        let mut most = [f32x16::splat(simd, 0.0); EXTENTS];
        let needed = if is_moving { EXTENTS } else { EXTENTS - 2 };
        for (most, extents) in most.iter_mut().zip(&self.extents).take(needed) {
            *most = maxima(simd, extents, count);
        }
        let (start, length) = (-most[9], most[8] + most[9]);
        let (shift, mut is_narrow) = (self.start.load(simd) - start, LaneMask::ALL);
        for side in 0..2 {
            let (places, n_dot_d) = (&most[2 * side..], &most[4 + 2 * side..]);
            let (slope, spread) =
                ((n_dot_d[0] - n_dot_d[1]) * 0.5, (n_dot_d[0] + n_dot_d[1]) * 0.5);
            let half_width = spread.mul_add(shift, (places[0] + places[1]) * 0.5);
            self.center[side] = (-slope).mul_add(shift, (places[0] - places[1]) * 0.5).into();
            (self.slope[side], self.spread[side]) = (slope.into(), spread.into());
            self.half_width[side] = half_width.into();
            let halfway = spread.mul_add(length, half_width * 2.0);
            is_narrow &= LaneMask::of(halfway.simd_lt(widest) & spread.simd_lt(0.5 * MOST_SPREAD));
        }
        (self.start, self.length) = (start.into(), length.into());
        self.times = [(-most[11]).into(), most[10].into()];
        is_narrow
    }

    /// The slabs along x, y and z.
    #[inline(always)]
    pub(super) fn slabs<S: Simd>(&self, simd: S) -> [Slab<S>; 3] {
        let along = Slab { scale: [self.forward.load(simd); 2], bias: [-self.start.load(simd); 2] };
        let mut own = [along; 3];
        for (side, slab) in own.iter_mut().enumerate().take(2) {
            let (slope, spread) = (self.slope[side].load(simd), self.spread[side].load(simd));
            let sign = f32x16::splat(simd, 1.0).copysign(slope);
            let (center, half_width) =
                (self.center[side].load(simd) * sign, self.half_width[side].load(simd));
            let n_dot_d = [slope.abs() + spread, slope.abs() - spread];
            // A trailing plane that leans back is replaced by a straight one, where it ends.
            let trailing = n_dot_d[1].min(0.0).mul_add(self.length.load(simd), center - half_width);
            let scale = [n_dot_d[0].max(TINY).recip(), n_dot_d[1].max(TINY).recip()];
            slab.scale = [scale[0] * sign, scale[1] * sign];
            slab.bias = [-(center + half_width) * scale[0], -trailing * scale[1]];
        }
        let (major, mut slabs) = (self.major.load(simd), [along; 3]);
        for (axis, slab) in slabs.iter_mut().enumerate() {
            for (side, own) in own.iter().enumerate().take(2) {
                let is_side = major.simd_eq(((axis + 2 - side) % 3) as u32);
                for end in 0..2 {
                    slab.scale[end] = is_side.select(own.scale[end], slab.scale[end]);
                    slab.bias[end] = is_side.select(own.bias[end], slab.bias[end]);
                }
            }
        }
        slabs
    }

    /// Ends a frustum where the last of its `live` rays reaches its distance `to`, and returns that
    /// depth.
    #[inline(always)]
    pub(super) fn shorten<S: Simd>(
        &mut self,
        packet: usize,
        rays: &BareRays<S>,
        to: f32x16<S>,
        live: LaneMask,
    ) -> f32 {
        let major = self.get(packet).axes[2] as usize;
        let end = rays.direction[major].mul_add(to, rays.origin[major]);
        let last = live.most(end.mul_add(self.forward[packet], rays.position_error(to, 0.0)));
        self.length[packet] = last - self.start[packet];
        self.length[packet]
    }

    #[inline(always)]
    pub fn get(&self, packet: usize) -> Frustum {
        let pair = |pair: &[Lanes<f32>; 2]| [pair[0][packet], pair[1][packet]];
        Frustum {
            axes: axes(self.major[packet]),
            forward: self.forward[packet],
            start: self.start[packet],
            center: pair(&self.center),
            slope: pair(&self.slope),
            half_width: pair(&self.half_width),
            spread: pair(&self.spread),
            length: self.length[packet],
            times: pair(&self.times),
        }
    }
}

/// One of [`Frustums`].
pub struct Frustum {
    /// The major axis comes last.
    pub axes: [Axis; 3],
    forward: f32,
    start: f32,
    center: [f32; 2],
    pub slope: [f32; 2],
    half_width: [f32; 2],
    spread: [f32; 2],
    pub length: f32,
    pub times: [f32; 2],
}

impl Frustum {
    /// Points, given in the order of the axes, as offsets from the middle line, and their depth.
    #[inline(always)]
    pub fn project<S: Simd>(&self, Vec3 { x, y, z }: Wide3<S>) -> Wide3<S> {
        let depth = z.mul_sub(self.forward, self.start);
        Vec3 {
            x: (-depth).mul_add(self.slope[0], x - self.center[0]),
            y: (-depth).mul_add(self.slope[1], y - self.center[1]),
            z: depth,
        }
    }

    #[inline(always)]
    pub fn half_widths_at<S: Simd>(&self, depth: f32x16<S>) -> [f32x16<S>; 2] {
        [
            depth.mul_add(self.spread[0], self.half_width[0]),
            depth.mul_add(self.spread[1], self.half_width[1]),
        ]
    }
}

/// The largest value in each of the first `count` rows, one to a lane. Transposing as it goes, it
/// reduces them all at once.
#[inline(always)]
fn maxima<S: Simd>(simd: S, rows: &[Lanes<f32>; PACKETS], count: usize) -> f32x16<S> {
    if count == 1 {
        return f32x16::splat(simd, rows[0].load(simd).reduce_max());
    }
    let mut all = [f32x16::splat(simd, 0.0); PACKETS];
    for (vector, row) in all.iter_mut().zip(rows) {
        *vector = row.load(simd);
    }
    for pairs in [8, 4, 2, 1] {
        for pair in 0..pairs {
            let (even, odd) = all[2 * pair].deinterleave(all[2 * pair + 1]);
            all[pair] = even.max(odd);
        }
    }
    all[0]
}
