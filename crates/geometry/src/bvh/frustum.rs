//! Four planes around the rays of a coherent packet, which walk a tree for the price of one ray.

use raytile_math::{LaneMask, Vec3, Wide3, simd::*};

use super::{Bvh, Child};
use crate::{
    lines::{Axis, Lines},
    rays::{Rays, TINY},
};

/// Rays whose slopes differ by more than this have too little in common.
const MOST_SPREAD: f32 = 0.25;

/// Is measured in *depth*: distance along the rays' major axis from the plane where they start.
/// Pairs are for the other two axes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Frustum {
    /// The major axis comes last.
    pub axes: [Axis; 3],
    /// The major coordinate at depth 0.
    pub start: f32,
    /// 1 or −1: how the major coordinate changes with depth.
    pub forward: f32,
    /// The middle at depth 0, and its change with depth.
    pub center: [f32; 2],
    pub slope: [f32; 2],
    /// Half the width at depth 0, and its change with depth.
    pub half_width: [f32; 2],
    pub spread: [f32; 2],
    /// The depth at which the last ray ends.
    pub length: f32,
    /// The first and last moment of the rays.
    pub times: [f32; 2],
    /// The rays that it holds.
    pub lanes: LaneMask,
    /// How many primitives they have been tested against.
    pub tests: u32,
    pub(super) root: Child,
}

impl Frustum {
    /// Holds the `live` rays over a finite range; `None` if that takes more than `widest`.
    #[inline(always)]
    pub fn around<S: Simd>(
        bvh: &Bvh,
        rays: &Rays<S>,
        lines: &Lines,
        [from, to]: [f32x16<S>; 2],
        live: LaneMask,
        widest: f32,
    ) -> Option<Self> {
        let (first, mut at_other_times, mut along_other_axes) = (live.lanes().next()?, live, live);
        let (line, _) = lines.take_alike(rays.simd, &mut along_other_axes)?;
        let (root, _) = bvh.take_slice(rays.time, &mut at_other_times)?;
        let forward = 1_f32.copysign(line.inverse_major[first]);
        let rate = rays.direction[line.axes[2] as usize] * forward;
        if (at_other_times | along_other_axes | (live & LaneMask::of(rate.simd_le(0.0)))).any() {
            return None;
        }

        let margin = rays.position_error(from.abs().max(to.abs()), 0.0);
        let origin = line.origin.z * forward;
        let start = -live.most(margin - rate.mul_add(from, origin));
        let (lead, slopes) = (start - origin, [line.shear[0] * forward, line.shear[1] * forward]);
        let x = slopes[0].mul_add(lead, line.origin.x);
        let y = slopes[1].mul_add(lead, line.origin.y);
        let highs = [x + margin, y + margin, slopes[0], slopes[1]];
        let lows = [x - margin, y - margin, slopes[0], slopes[1]];
        let [high, low] = extremes(highs, lows, live);
        let (middle, half) = ((high + low) * 0.5, (high - low) * 0.5);
        let mut frustum = Self {
            axes: line.axes,
            start: start * forward,
            forward,
            center: [middle[0], middle[1]],
            slope: [middle[2], middle[3]],
            half_width: [half[0], half[1]],
            spread: [half[2], half[3]],
            lanes: live,
            root,
            ..Self::default()
        };
        frustum.length = frustum.depth_at(rays, to, live);
        frustum.times = bvh.times(rays.time, live);
        let is_narrow = |side: usize| {
            let halfway = 2.0 * frustum.half_width[side] + frustum.length * frustum.spread[side];
            halfway < widest && 2.0 * frustum.spread[side] < MOST_SPREAD
        };
        (is_narrow(0) && is_narrow(1)).then_some(frustum)
    }

    /// The depth at which the last of the `live` rays reaches its distance `to`.
    #[inline(always)]
    pub fn depth_at<S: Simd>(&self, rays: &Rays<S>, to: f32x16<S>, live: LaneMask) -> f32 {
        let major = self.axes[2] as usize;
        let end = rays.direction[major].mul_add(to, rays.origin[major]) - self.start;
        live.most(end.mul_add(self.forward, rays.position_error(to, 0.0)))
    }

    /// Points, given in the order of the axes, as offsets from the middle line, and their depth.
    #[inline(always)]
    pub fn project<S: Simd>(&self, Vec3 { x, y, z }: Wide3<S>) -> Wide3<S> {
        let depth = (z - self.start) * self.forward;
        Vec3 {
            x: depth.mul_add(-self.slope[0], x - self.center[0]),
            y: depth.mul_add(-self.slope[1], y - self.center[1]),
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

    /// For the `side`-th of the axes: a box's side `x` is first met at the depth
    /// `x × scale[0] + bias[0]`, and its opposite side last met likewise with index 1.
    #[inline(always)]
    pub(super) fn slab(&self, side: usize) -> Slab {
        if side == 2 {
            return Slab { scale: [self.forward; 2], bias: [-self.start * self.forward; 2] };
        }
        let sign = 1_f32.copysign(self.slope[side]);
        let (center, slope) = (self.center[side] * sign, self.slope[side].abs());
        let slopes = [slope + self.spread[side], slope - self.spread[side]];
        // A trailing plane that leans back is replaced by a straight one, where it ends.
        let trailing = center - self.half_width[side] + slopes[1].min(0.0) * self.length;
        let scale = slopes.map(|slope| slope.max(TINY).recip());
        Slab {
            scale: scale.map(|scale| scale * sign),
            bias: [-(center + self.half_width[side]) * scale[0], -trailing * scale[1]],
        }
    }
}

pub(super) struct Slab {
    pub scale: [f32; 2],
    pub bias: [f32; 2],
}

/// The highest of each of `highs` and the lowest of each of `lows` over the `live` lanes.
/// Transposing as it goes, it reduces all eight at once.
#[inline(always)]
fn extremes<S: Simd>(
    highs: [f32x16<S>; 4],
    lows: [f32x16<S>; 4],
    live: LaneMask,
) -> [f32x4<S>; 2] {
    let simd = highs[0].token();
    let (live, least) = (live.load(simd), f32x16::splat(simd, f32::MIN));
    let mut all = [least; 8];
    for index in 0..4 {
        all[index] = live.select(highs[index], least);
        all[index + 4] = live.select(-lows[index], least);
    }
    for count in [4, 2, 1] {
        for index in 0..count {
            let (even, odd) = all[2 * index].deinterleave(all[2 * index + 1]);
            all[index] = even.max(odd);
        }
    }
    let (first, second) = all[0].split();
    let (even, odd) = first.deinterleave(second);
    let (high, low) = even.max(odd).split();
    [high, -low]
}
