//! Reads sixteen places of an image at once.
//!
//! A long footprint is covered by a row of probes, each as wide as it is: McCormack et al.,
//! "Feline: Fast Elliptical Lines for Anisotropic Texture Mapping" (1999).

use raytile_math::{LANES, LaneMask, Lanes, Wide3, gather, log2, simd::*};
use raytile_model::{MipLevel, Texture, Wrap};

/// Beyond this many, probes grow wider instead.
const MOST_PROBES: f32 = 16.0;

/// Linear values.
#[derive(Clone, Copy)]
pub(super) struct Texel<S: Simd> {
    pub color: Wide3<S>,
    alpha: f32x16<S>,
}

impl<S: Simd> Texel<S> {
    #[inline(always)]
    fn zero(simd: S) -> Self {
        Self { color: Wide3::splat(simd, [0.0; 3]), alpha: f32x16::splat(simd, 0.0) }
    }

    #[inline(always)]
    pub fn channel(&self, channel: usize) -> f32x16<S> {
        if channel < 3 { self.color[channel] } else { self.alpha }
    }
}

pub(super) struct Lookup<'a, S: Simd> {
    pub texture: &'a Texture,
    /// Across and down, as shares of the image.
    pub place: [f32x16<S>; 2],
    pub lanes: LaneMask,
}

/// For each lane, a level of the image.
struct Level<S: Simd> {
    start: u32x16<S>,
    size: [f32x16<S>; 2],
    is_blocky: mask32x16<S>,
}

impl<S: Simd> Lookup<'_, S> {
    /// From the full image.
    #[inline(never)]
    #[simd]
    pub fn finest(&self, simd: S) -> Texel<S> {
        let (mut sum, zero) = (Texel::zero(simd), f32x16::splat(simd, 0.0));
        self.probe(&self.level(zero, zero, self.lanes), self.place, zero + 1.0, &mut sum);
        sum
    }

    /// The mean over ellipses with these axes. Unless it `is_thorough`, only over their middles.
    #[inline(never)]
    #[simd]
    pub fn filtered(&self, simd: S, axes: &[[f32x16<S>; 2]; 2], is_thorough: bool) -> Texel<S> {
        let (levels, zero) = (self.texture.image.levels(), f32x16::splat(simd, 0.0));
        let (width, height) = (levels[0].size[0] as f32, levels[0].size[1] as f32);
        let [[ax, ay], [bx, by]] = *axes;
        let (a, b) = ([ax * width, ay * height], [bx * width, by * height]);
        let squares = [a[0].mul_add(a[0], a[1] * a[1]), b[0].mul_add(b[0], b[1] * b[1])];
        let is_first = squares[0].simd_gt(squares[1]);
        let major = [is_first.select(ax, bx), is_first.select(ay, by)];
        let length = squares[0].max(squares[1]).sqrt().max(1e-6);
        let mut breadth = (a[0].mul_sub(b[1], a[1] * b[0]).abs() / length).max(1e-6);
        let mut probes = zero + 1.0;
        if is_thorough {
            probes = (length / breadth.max(1.0)).round_ties_even().max(1.0).min(MOST_PROBES);
            breadth = breadth.max(length / probes);
        }

        let depth = log2(breadth).min((levels.len() - 1) as f32);
        let finer = depth.max(0.0).floor();
        // Levels blend only over the middle half of the way between them, which saves half the reads.
        let blend = (depth - finer).mul_add(2.0, -0.5).max(0.0).min(1.0);
        let (mut sum, step) = (Texel::zero(simd), probes.recip());
        for (number, share) in [(finer, -blend + 1.0), (finer + 1.0, blend)] {
            let lanes = self.lanes & LaneMask::of(share.simd_gt(0.0));
            if lanes.is_empty() {
                continue;
            }
            let (level, weight) = (self.level(number, depth, lanes), share * step);
            for probe in 0..lanes.most(probes) as u32 {
                let along = step.mul_add(probe as f32 + 0.5, -0.5);
                let place = [
                    major[0].mul_add(along, self.place[0]),
                    major[1].mul_add(along, self.place[1]),
                ];
                let weight = probes.simd_gt(probe as f32).select(weight, zero);
                self.probe(&level, place, weight, &mut sum);
            }
        }
        sum
    }

    /// Other lanes get the first texel. The image is enlarged where `depth` is not above zero.
    #[inline(always)]
    fn level(&self, number: f32x16<S>, depth: f32x16<S>, lanes: LaneMask) -> Level<S> {
        let levels = self.texture.image.levels();
        let [start, width, height] = gather(
            &number.to_int(),
            lanes,
            #[inline(always)]
            |number| {
                let MipLevel { start, size: [width, height] } = levels[number];
                [f32::from_bits(start as u32), width as f32, height as f32]
            },
        );
        let is_blocky =
            depth.simd_le(0.0) & mask32x16::splat(depth.token(), self.texture.is_blocky);
        Level { start: start.to_bits(), size: [width.max(1.0), height.max(1.0)], is_blocky }
    }

    /// Adds the bilinear blend of four texels.
    #[inline(always)]
    fn probe(
        &self,
        level: &Level<S>,
        place: [f32x16<S>; 2],
        weight: f32x16<S>,
        sum: &mut Texel<S>,
    ) {
        let (image, [across, down]) = (&*self.texture.image, self.texture.wrap);
        let (columns, right) = neighbors(place[0], level.size[0], across, level.is_blocky);
        let (rows, below) = neighbors(place[1], level.size[1], down, level.is_blocky);
        let (width, texels): (u32x16<S>, _) = (level.size[0].to_int(), image.texels());
        let Some(last) = texels.len().checked_sub(1) else { return };
        // All reads come first, so that their waits overlap.
        let mut words = [Lanes::splat(0); 4];
        for (corner, words) in words.iter_mut().enumerate() {
            let indices = (rows[corner / 2] * width + columns[corner % 2] + level.start).to_array();
            for lane in 0..LANES {
                words[lane] = u32::from_le_bytes(texels[(indices[lane] as usize).min(last)]);
            }
        }
        let (lower, upper) = (weight * below, weight - weight * below);
        let weights = [upper - upper * right, upper * right, lower - lower * right, lower * right];
        for (words, weight) in words.iter().zip(weights) {
            let words = words.load(weight.token());
            let mut color = Wide3 { x: byte(words), y: byte(words >> 8), z: byte(words >> 16) };
            if image.is_srgb {
                color = Wide3 { x: decode(color.x), y: decode(color.y), z: decode(color.z) };
            }
            sum.color = color.mul_add(weight, sum.color);
            sum.alpha = byte(words >> 24).mul_add(weight, sum.alpha);
        }
    }
}

/// The texels on either side of a place along one axis, and the weight of the second.
#[inline(always)]
fn neighbors<S: Simd>(
    place: f32x16<S>,
    size: f32x16<S>,
    wrap: Wrap,
    is_blocky: mask32x16<S>,
) -> ([u32x16<S>; 2], f32x16<S>) {
    let (zero, last) = (f32x16::splat(size.token(), 0.0), size - 1.0);
    let place = place.abs().simd_lt(1e9).select(place, zero);
    let (within, beyond) = match wrap {
        Wrap::Repeat => (place - place.floor(), [last, zero]),
        Wrap::Mirror => ((place - (place * 0.5).round_ties_even() * 2.0).abs(), [zero, last]),
        Wrap::Clamp => (place.max(0.0).min(1.0), [zero, last]),
    };
    let texel = within.mul_add(size, -0.5);
    let (before, share) = (texel.floor(), texel - texel.floor());
    let first: i32x16<S> = before.simd_lt(0.0).select(beyond[0], before).to_int();
    let second: i32x16<S> = before.simd_lt(last).select(before + 1.0, beyond[1]).to_int();
    ([first.bitcast(), second.bitcast()], is_blocky.select(share.round_ties_even(), share))
}

/// The low byte, from 0 to 1.
#[inline(always)]
fn byte<S: Simd>(words: u32x16<S>) -> f32x16<S> {
    let code: i32x16<S> = (words & 0xff).bitcast();
    code.to_float::<f32x16<S>>() * (1.0 / 255.0)
}

/// The sRGB curve as a polynomial, which is quicker than sixteen reads of a table.
#[inline(always)]
fn decode<S: Simd>(code: f32x16<S>) -> f32x16<S> {
    /// A least-squares fit of (1 − value) / (1 − code), from the highest power.
    const FIT: [f32; 6] = [-0.0968348, 0.25068462, -0.3131109, 0.46797985, 0.9645358, 0.9991295];
    let mut sum = f32x16::splat(code.token(), FIT[0]);
    for &term in &FIT[1..] {
        sum = sum.mul_add(code, term);
    }
    code.simd_le(0.04045).select(code * (1.0 / 12.92), sum.mul_add(code - 1.0, 1.0))
}

#[cfg(test)]
mod tests {
    use raytile_math::{baseline, srgb_encode};

    use super::*;

    #[test]
    fn every_code_comes_back_from_its_linear_value() {
        for code in 0..=255 {
            let value = decode(byte(u32x16::splat(baseline(), code)))[0];
            assert!((srgb_encode(value.into()) * 255.0 - f64::from(code)).abs() < 0.1, "{code}");
        }
    }
}
