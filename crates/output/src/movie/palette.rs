//! The colours of a GIF, and the dithering between them.

use std::{
    collections::BTreeMap,
    sync::atomic::{AtomicU64, Ordering},
};

use color_quant::NeuQuant;

/// One of a GIF's 256 is kept for transparency.
const COLORS: usize = 255;
/// A colour that fills one pixel in this many, such as a background, is kept exactly.
const COMMON: usize = 50;
/// The network leaves most entries unused unless it sees this many pixels.
const FEWEST_LESSONS: usize = 1 << 17;
/// An entry that is further than this many levels from a colour would show as a speck.
const FURTHEST_MIX: i32 = 16;
/// The order in which the pixels of a tile change colour. It is fixed, so it does not crawl.
const BAYER: [[u8; 4]; 4] = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]];

/// The mixes of two to this power colours are remembered.
const MEMORY_BITS: u32 = 19;

type Color = [u8; 3];

pub(super) struct Palette {
    colors: Vec<Color>,
    /// By a hash of a colour: that colour, a one, and its [`mix`]. All threads fill it.
    mixes: Vec<AtomicU64>,
}

impl Palette {
    pub fn of(samples: &[Color]) -> Self {
        let mut counts = BTreeMap::<Color, usize>::new();
        samples.iter().for_each(|color| *counts.entry(*color).or_default() += 1);
        let is_exact =
            |color: &Color| counts.len() <= COLORS || counts[color] * COMMON > samples.len();
        let mut colors = Vec::from_iter(counts.keys().copied().filter(is_exact));
        let rest = samples.iter().filter(|color| !is_exact(color));
        let rest = Vec::from_iter(rest.flat_map(|&[r, g, b]| [r, g, b, u8::MAX]));
        if !rest.is_empty() {
            let lessons = rest.repeat((4 * FEWEST_LESSONS).div_ceil(rest.len()));
            let learnt = NeuQuant::new(1, COLORS - colors.len(), &lessons).color_map_rgb();
            colors.extend(learnt.as_chunks::<3>().0);
        }
        Self { colors, mixes: (0..1 << MEMORY_BITS).map(|_| AtomicU64::new(0)).collect() }
    }

    pub fn colors(&self) -> &[Color] {
        &self.colors
    }

    /// The entry for a pixel.
    pub fn dithered(&self, color @ [r, g, b]: Color, x: u32, y: u32) -> u8 {
        let key = u32::from_le_bytes([r, g, b, 1]);
        let place = &self.mixes[(key.wrapping_mul(0x9e37_79b1) >> (32 - MEMORY_BITS)) as usize];
        let mut known = place.load(Ordering::Relaxed);
        if known as u32 != key {
            let [first, second, share] = mix(&self.colors, color);
            known = u64::from_le_bytes([r, g, b, 1, first, second, share, 0]);
            place.store(known, Ordering::Relaxed);
        }
        let [.., first, second, share, _] = known.to_le_bytes();
        if BAYER[y as usize % 4][x as usize % 4] < share { second } else { first }
    }
}

/// The nearest entry, one on the colour's other side, and the sixteenths that are to have that.
fn mix(colors: &[Color], color: Color) -> [u8; 3] {
    let way = |to: Color| [0, 1, 2].map(|i| i32::from(to[i]) - i32::from(color[i]));
    let dot = |a: [i32; 3], b: [i32; 3]| a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
    let entries = || (0..u8::MAX).zip(colors.iter().copied().map(way));
    let Some((first, near)) = entries().min_by_key(|&(_, way)| dot(way, way)) else {
        return [0; 3];
    };
    let opposite =
        entries().filter(|&(_, way)| dot(way, near) < 0 && dot(way, way) <= FURTHEST_MIX.pow(2));
    let Some((second, far)) = opposite.min_by_key(|&(_, way)| dot(way, way)) else {
        return [first, first, 0];
    };
    let span = [0, 1, 2].map(|i| far[i] - near[i]);
    let length = dot(span, span);
    [first, second, ((length / 2 - 16 * dot(near, span)) / length) as u8]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_background_is_exact_and_other_colours_are_right_on_average() {
        let shades = Vec::from_iter(
            (0..40_000_u32).map(|i| [i % 200 + 20, i / 200 + 20, 90].map(|it| it as u8)),
        );
        let palette = Palette::of(&[&shades[..], &[[43, 48, 56]; 9000]].concat());
        let error = |color: Color| {
            let entries = Vec::from_iter((0..16).map(|i| palette.dithered(color, i % 4, i / 4)));
            let mean = |i: usize| {
                entries.iter().map(|it| f64::from(palette.colors[usize::from(*it)][i])).sum::<f64>()
                    / 16.0
            };
            (0..3).map(|i| (mean(i) - f64::from(color[i])).abs()).fold(0.0, f64::max)
        };
        assert_eq!(error([43, 48, 56]), 0.0);
        let mean = shades.iter().step_by(37).map(|it| error(*it)).sum::<f64>() / (40_000.0 / 37.0);
        assert!(mean < 3.0, "{mean}");
    }
}
