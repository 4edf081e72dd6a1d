//! One pixel's run of samples, and the mean and variance of what they saw.

use std::ops::Range;

use rand_xoshiro::{Xoshiro256PlusPlus, rand_core::Rng};
use raytile_math::{ColorPacket, LANES, LaneMask, Lanes, Rgba, SamplePacket, simd::*};

use crate::{block::NUMBERS, color, encoding, table::Table};

/// The samples that every pixel takes: half a packet.
pub(super) const PILOT: u32 = LANES as u32 / 2;

/// The four channels, then their squares.
type Moments = [f32; 8];

/// Above white, the error is relative, since a float file or a darker exposure shows it. But an edge
/// there makes no jag on a screen, so its relative variance counts only this much as contrast.
const SATURATED_CONTRAST: f32 = 0.01;

/// The weight of a relative variance rises to this, far above white.
const SATURATED_WEIGHT: f32 = 4.0;

/// The state of a pixel's noisiest channel, in units of the encoded range.
#[derive(Clone, Copy)]
pub(super) struct Reading {
    /// The variance of one sample.
    pub variance: f32,
    /// As much of that as shows on a screen.
    pub contrast: f32,
    /// The square of how far the mean has moved since the last reading.
    pub squared_move: f32,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Pixel {
    /// The mean over the pilot samples.
    pilot: Moments,
    /// The sum of the later samples' differences from `pilot`, which keeps a flat colour exact.
    excess: Moments,
    /// The mean at the last [`Reading`].
    pub mean: Rgba,
    /// The centre in the cell.
    center: [f32; 2],
    /// Three bits that mirror the pattern, below its number.
    choice: u32,
    key: u32,
    /// The samples taken so far.
    pub count: u32,
}

impl Pixel {
    #[inline(always)]
    pub fn start(&mut self, center: [f32; 2], rng: &mut Xoshiro256PlusPlus) {
        let bits = rng.next_u64();
        (self.center, self.choice, self.key) = (center, (bits >> 32) as u32, bits as u32);
    }

    /// Puts the eight samples after those `taken` in one half of a packet, which ends with them.
    #[inline(always)]
    pub fn fill_half<S: Simd>(
        &self,
        simd: S,
        table: &Table,
        taken: u32,
        packet: &mut SamplePacket,
        half: usize,
    ) {
        let row = table.row(self.choice as usize >> 3, 0);
        let source = (taken / PILOT) as usize;
        for (axis, lanes) in
            [&mut packet.x, &mut packet.y, &mut packet.time].into_iter().enumerate()
        {
            let offsets = f32x8::load_array_ref(simd, &row[axis].as_chunks().0[source]);
            self.place(axis, offsets).store_array(&mut lanes.as_chunks_mut().0[half]);
        }
        packet.key.as_chunks_mut().0[half] = [self.key; PILOT as usize];
        packet.index.as_chunks_mut::<{ PILOT as usize }>().0[half] = NUMBERS.as_chunks().0[source];
        packet.live = LaneMask::first((half + 1) * PILOT as usize);
    }

    /// Fills a packet with the first sixteen of some samples, or all if they are fewer.
    #[inline(always)]
    pub fn fill_whole<S: Simd>(
        &self,
        simd: S,
        table: &Table,
        samples: Range<u32>,
        packet: &mut SamplePacket,
    ) {
        let (mut pattern, mut start) = (self.choice as usize >> 3, samples.start as usize);
        // Past the end of its pattern, a pixel goes on with the next.
        while start >= table.length() {
            (pattern, start) = (pattern + 1, start - table.length());
        }
        let [x, y, time] = table.row(pattern, start);
        packet.x = self.place(0, x.load(simd)).into();
        packet.y = self.place(1, y.load(simd)).into();
        packet.time = self.place(2, time.load(simd)).into();
        packet.key = Lanes::splat(self.key);
        packet.index = (NUMBERS.load(simd) + samples.start).into();
        packet.live = LaneMask::first(samples.len());
    }

    #[inline(always)]
    fn place<S: Simd, V: SimdFloat<S, Element = f32>>(&self, axis: usize, offsets: V) -> V {
        let mirror = [1.0, -1.0][self.choice as usize >> axis & 1];
        offsets.mul_add(mirror, [self.center[0], self.center[1], 0.5][axis])
    }

    /// Takes in the colours of [`fill_half`](Self::fill_half)'s samples.
    #[inline(always)]
    pub fn add_half<S: Simd>(&mut self, simd: S, taken: u32, colors: &ColorPacket, half: usize) {
        let mut values = [f32x8::splat(simd, 0.0); 4];
        let mut squares = values;
        let channels = [&colors.rgb.x, &colors.rgb.y, &colors.rgb.z, &colors.alpha];
        for (channel, lanes) in channels.into_iter().enumerate() {
            values[channel] = f32x8::load_array_ref(simd, &lanes.as_chunks().0[half]);
            squares[channel] = values[channel] * values[channel];
        }
        let sums = color::sums(values).combine(color::sums(squares));
        if taken == 0 {
            (self.pilot, self.count) = ((sums * (1.0 / PILOT as f32)).to_array(), PILOT);
        } else {
            self.add(simd, sums, PILOT);
        }
    }

    /// Takes in the colours of [`fill_whole`](Self::fill_whole)'s samples.
    #[inline(always)]
    pub fn add_whole<S: Simd>(&mut self, simd: S, colors: &ColorPacket, live: LaneMask) {
        let mut values = [f32x8::splat(simd, 0.0); 4];
        let mut squares = values;
        for (channel, mut lanes) in color::channels(simd, colors).into_iter().enumerate() {
            if live != LaneMask::ALL {
                lanes = live.load(simd).select(lanes, f32x16::splat(simd, 0.0));
            }
            values[channel] = color::fold(lanes);
            squares[channel] = color::fold(lanes * lanes);
        }
        self.add(simd, color::sums(values).combine(color::sums(squares)), live.count());
    }

    #[inline(always)]
    fn add<S: Simd>(&mut self, simd: S, sums: f32x8<S>, count: u32) {
        let expected = f32x8::load_array(simd, self.pilot) * count as f32;
        self.excess = (f32x8::load_array(simd, self.excess) + (sums - expected)).to_array();
        self.count += count;
    }

    /// The mean and the variance of each channel. The caller often knows `count` as a constant,
    /// which spares the pilot most of the work.
    #[inline(always)]
    pub fn moments<S: Simd>(&self, simd: S, count: u32) -> [f32x4<S>; 2] {
        let mut means = f32x8::load_array(simd, self.pilot);
        if count > PILOT {
            means = f32x8::load_array(simd, self.excess).mul_add(1.0 / count as f32, means);
        }
        let (mean, mean_square) = means.split();
        // Not fused: the square must round as the samples' did, to cancel for a flat colour.
        [mean, mean_square - mean * mean]
    }

    /// Brings the mean up to date.
    #[inline(always)]
    pub fn read<S: Simd>(&mut self, simd: S, count: u32, srgb: bool) -> Reading {
        let [mean, variance] = self.moments(simd, count);
        let moved = mean - f32x4::load_array(simd, self.mean);
        self.mean = mean.to_array();

        let mut gain = f32x4::splat(simd, 1.0);
        if srgb {
            gain = encoding::srgb_slope_squared(simd, mean);
        }
        let bright = mean.simd_gt(1.0);
        if !bright.any_true() {
            let variance = most(variance * gain);
            return Reading {
                variance,
                contrast: variance,
                squared_move: most(moved * moved * gain),
            };
        }
        let (count, above) = (count as f32, mean - 1.0);
        // A channel is taken to be above white only by more than the error of an edge.
        let is_above = bright & (above * above).simd_gt(variance / (count * count.sqrt()));
        let relative = f32x4::splat(simd, 1.0) / (mean * mean);
        let contrast = most(variance * is_above.select(relative * SATURATED_CONTRAST, gain));
        gain = is_above
            .select(relative * (above * 0.5).min(SATURATED_WEIGHT).max(SATURATED_CONTRAST), gain);
        Reading {
            variance: most(variance * gain),
            contrast,
            squared_move: most(moved * moved * gain),
        }
    }
}

/// The largest channel, leaving out NaN; at least 0.
#[inline(always)]
fn most<S: Simd>(channels: f32x4<S>) -> f32 {
    channels.simd_gt(0.0).select(channels, f32x4::splat(channels.token(), 0.0)).reduce_max()
}
