//! Images for textures, with their halvings: Williams, "Pyramidal Parametrics" (1983).

use std::{array, fmt, iter, sync::LazyLock};

use rayon::prelude::*;
use raytile_math::{Rgba, srgb_decode, srgb_encode};

/// Four bytes a texel, row by row from the top. Each level is half as large as the one before,
/// down to one texel.
#[derive(PartialEq)]
pub struct MipMap {
    bytes: Vec<u8>,
    levels: Vec<MipLevel>,
    /// Whether red, green and blue are sRGB codes. Alpha never is.
    pub is_srgb: bool,
    /// Whether any texel's alpha is less than full.
    pub has_alpha: bool,
}

/// One image of a [`MipMap`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MipLevel {
    /// The index of its first texel.
    pub start: usize,
    /// Its width and height.
    pub size: [usize; 2],
}

impl MipMap {
    /// Builds the levels over `bytes` of RGBA, on the current rayon pool. No side may be zero.
    pub fn new(size: [usize; 2], mut bytes: Vec<u8>, is_srgb: bool) -> Self {
        let has_alpha = bytes.as_chunks::<4>().0.iter().fold(255, |all, it| all & it[3]) != 255;
        let next = |level: &MipLevel| {
            let size = level.size.map(|side| (side / 2).max(1));
            (size != level.size).then(|| MipLevel { start: level.end(), size })
        };
        let levels: Vec<_> = iter::successors(Some(MipLevel { start: 0, size }), next).collect();
        let length = 4 * levels[levels.len() - 1].end();
        bytes.reserve_exact(length - bytes.len());
        bytes.resize(length, 0);
        for &[from, to] in levels.array_windows() {
            let (source, target) =
                bytes.as_chunks_mut().0[from.start..to.end()].split_at_mut(to.start - from.start);
            shrink(source, from.size, target, to.size, Curve::of_channels(is_srgb));
        }
        Self { bytes, levels, is_srgb, has_alpha }
    }

    /// Those of all levels.
    #[inline(always)]
    pub fn texels(&self) -> &[[u8; 4]] {
        self.bytes.as_chunks().0
    }

    /// From the finest.
    #[inline(always)]
    pub fn levels(&self) -> &[MipLevel] {
        &self.levels
    }

    /// The linear mean of the whole image.
    pub fn mean(&self) -> Rgba {
        let (last, curves) =
            (&self.bytes[self.bytes.len() - 4..], Curve::of_channels(self.is_srgb));
        array::from_fn(|channel| curves[channel].values[usize::from(last[channel])])
    }
}

impl fmt::Debug for MipMap {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("MipMap").field("size", &self.levels[0].size).finish_non_exhaustive()
    }
}

impl MipLevel {
    fn end(&self) -> usize {
        self.start + self.size[0] * self.size[1]
    }
}

/// Between the bytes of a channel and linear values.
struct Curve {
    values: [f32; 256],
    /// For even steps from 0 to 1, which are finer than those of the darkest codes.
    codes: Vec<u8>,
}

impl Curve {
    const STEPS: usize = 255 * 64;

    fn new(decode: fn(f64) -> f64, encode: fn(f64) -> f64) -> Self {
        let code =
            |step| (encode(step as f64 / Self::STEPS as f64) * 255.0).round_ties_even() as u8;
        let values = array::from_fn(|code| decode(code as f64 / 255.0) as f32);
        Self { values, codes: (0..=Self::STEPS).map(code).collect() }
    }

    fn of_channels(is_srgb: bool) -> [&'static Self; 4] {
        static SRGB: LazyLock<Curve> = LazyLock::new(|| Curve::new(srgb_decode, srgb_encode));
        static LINEAR: LazyLock<Curve> = LazyLock::new(|| Curve::new(|it| it, |it| it));
        let color = if is_srgb { &*SRGB } else { &*LINEAR };
        [color, color, color, &LINEAR]
    }

    #[inline(always)]
    fn code(&self, value: f32) -> u8 {
        self.codes[((value * Self::STEPS as f32 + 0.5) as i32 as usize).min(Self::STEPS)]
    }
}

/// Gives each texel of `target` the mean, in linear values, of the area of `source` that it covers.
fn shrink(
    source: &[[u8; 4]],
    from: [usize; 2],
    target: &mut [[u8; 4]],
    to: [usize; 2],
    [color, _, _, alpha]: [&Curve; 4],
) {
    let columns: Vec<_> = (0..to[0]).map(|column| covered(column, from[0], to[0])).collect();
    let rows = target.par_chunks_mut(to[0]).enumerate().with_min_len(16);
    rows.for_each_init(Vec::<Rgba>::new, |sums, (row, texels)| {
        sums.clear();
        sums.resize(from[0], [0.0; 4]);
        for (row, weight) in covered(row, from[1], to[1]).into_iter().filter(|it| it.1 > 0.0) {
            for (sum, &[r, g, b, a]) in sums.iter_mut().zip(&source[row * from[0]..]) {
                let value = |code: u8| color.values[usize::from(code)];
                add(sum, [value(r), value(g), value(b), alpha.values[usize::from(a)]], weight);
            }
        }
        for (texel, &[first, second, third]) in texels.iter_mut().zip(&columns) {
            let mut sum = [0.0; 4];
            add(&mut sum, sums[first.0], first.1);
            add(&mut sum, sums[second.0], second.1);
            add(&mut sum, sums[third.0], third.1);
            let [r, g, b, a] = sum;
            *texel = [color.code(r), color.code(g), color.code(b), alpha.code(a)];
        }
    });
}

#[inline(always)]
fn add(sum: &mut Rgba, [r, g, b, a]: Rgba, weight: f32) {
    *sum = [sum[0] + r * weight, sum[1] + g * weight, sum[2] + b * weight, sum[3] + a * weight];
}

/// The texels, with their weights, that one covers when a side shrinks `from` so many `to` half.
fn covered(texel: usize, from: usize, to: usize) -> [(usize, f32); 3] {
    let (start, end) = (texel * from, (texel + 1) * from);
    array::from_fn(|step| {
        let place = start / to + step;
        let overlap = end.min((place + 1) * to).saturating_sub(start.max(place * to));
        (place.min(from - 1), overlap as f32 / from as f32)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_level_is_the_mean_of_the_light_at_any_size() {
        for size @ [width, height] in [[1, 1], [2, 1], [3, 3], [7, 1], [16, 16], [5, 23]] {
            let codes = (0..width * height).map(|index| (index * 97 % 256) as u8);
            let mean = |decode: fn(f64) -> f64| {
                let values = codes.clone().map(|code| decode(f64::from(code) / 255.0));
                (values.sum::<f64>() / (width * height) as f64) as f32
            };
            let bytes = codes.clone().flat_map(|code| [code; 4]).collect();
            let [red, _, _, alpha] = MipMap::new(size, bytes, true).mean();
            assert!((red - mean(srgb_decode)).abs() < 0.008, "{size:?}");
            assert!((alpha - mean(|it| it)).abs() < 0.008, "{size:?}");
        }
    }
}
