//! From premultiplied linear floats to the bytes of a file.

pub(crate) mod channels;
mod quantize;

use half::f16;
use raytile_math::{CELL, Rgba};

use self::quantize::{ByteCodes, SrgbWords, linear_word};
use crate::{BitDepth, Encoding};

/// The layout of a stored pixel: red, green, blue and perhaps alpha, each big-endian.
///
/// Integer samples are clamped, encoded and have straight alpha. Floats stay linear and
/// premultiplied. Without alpha, colour is as seen over black. NaN becomes zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PixelFormat {
    /// The type of a sample.
    pub depth: BitDepth,
    /// The curve of integer samples.
    pub encoding: Encoding,
    /// Whether there is a fourth sample.
    pub alpha: bool,
}

impl PixelFormat {
    /// The size of a pixel.
    pub fn bytes(self) -> usize {
        self.channels() * self.sample_bytes()
    }

    /// Stores `pixels` in `bytes`.
    ///
    /// # Panics
    /// If `bytes` is not just large enough.
    pub fn pack(self, pixels: &[Rgba], bytes: &mut [u8]) {
        assert_eq!(bytes.len(), pixels.len() * self.bytes());
        let word = |value| linear_word(value).to_be_bytes();
        match (self.depth, self.encoding) {
            (BitDepth::Eight, encoding) => {
                // A small picture would notice the making of a table that it does not use.
                let color = ByteCodes::of(encoding);
                let alpha = if self.alpha { ByteCodes::of(Encoding::Linear) } else { color };
                self.pack_with(pixels, bytes, |v| [color.code(v)], |v| [alpha.code(v)]);
            }
            (BitDepth::Sixteen, Encoding::Srgb) => {
                let color = SrgbWords::get();
                self.pack_with(pixels, bytes, |v| color.code(v).to_be_bytes(), word);
            }
            (BitDepth::Sixteen, Encoding::Linear) => self.pack_with(pixels, bytes, word, word),
            (BitDepth::Half, _) => self.pack_with(pixels, bytes, half, half),
            (BitDepth::Float, _) => self.pack_with(pixels, bytes, float, float),
        }
    }

    pub(crate) fn channels(self) -> usize {
        if self.alpha { 4 } else { 3 }
    }

    pub(crate) fn sample_bytes(self) -> usize {
        match self.depth {
            BitDepth::Eight => 1,
            BitDepth::Sixteen | BitDepth::Half => 2,
            BitDepth::Float => 4,
        }
    }

    pub(crate) fn is_float(self) -> bool {
        matches!(self.depth, BitDepth::Half | BitDepth::Float)
    }

    fn pack_with<const BYTES: usize>(
        self,
        pixels: &[Rgba],
        bytes: &mut [u8],
        color: impl Fn(f32) -> [u8; BYTES],
        alpha: impl Fn(f32) -> [u8; BYTES],
    ) {
        let samples = bytes.as_chunks_mut::<BYTES>().0;
        if self.alpha {
            convert_runs(pixels, samples.as_chunks_mut().0, |pixel| {
                let [r, g, b, a] = if self.is_float() { pixel } else { straight(pixel) };
                [color(r), color(g), color(b), alpha(a)]
            });
        } else {
            convert_runs(pixels, samples.as_chunks_mut().0, |[r, g, b, _]| {
                [color(r), color(g), color(b)]
            });
        }
    }
}

/// Converts each pixel, but a run of equal ones, such as background, only once.
fn convert_runs<T: Copy>(pixels: &[Rgba], packed: &mut [T], convert: impl Fn(Rgba) -> T) {
    const RUN: usize = CELL as usize;
    let each = |pixels: &[Rgba], packed: &mut [T]| {
        for (&pixel, packed) in pixels.iter().zip(packed) {
            *packed = convert(pixel);
        }
    };
    let (runs, rest) = pixels.as_chunks::<RUN>();
    let (packed_runs, packed_rest) = packed.as_chunks_mut::<RUN>();
    for (run, packed) in runs.iter().zip(packed_runs) {
        if is_constant(run) {
            *packed = [convert(run[0]); RUN];
        } else {
            each(run, packed);
        }
    }
    each(rest, packed_rest);
}

/// Has no early exit, so that it compiles to a few vector instructions.
#[inline(always)]
fn is_constant<const N: usize>(run: &[Rgba; N]) -> bool {
    let mut differences = [0; 4];
    for pixel in run {
        for channel in 0..4 {
            differences[channel] |= pixel[channel].to_bits() ^ run[0][channel].to_bits();
        }
    }
    differences == [0; 4]
}

fn straight([r, g, b, a]: Rgba) -> Rgba {
    if a > 0.0 { [r / a, g / a, b / a, a] } else { [0.0; 4] }
}

fn float(value: f32) -> [u8; 4] {
    if value.is_nan() { [0; 4] } else { value.to_be_bytes() }
}

/// Saturates, since an infinity would spread through any later filter.
fn half(value: f32) -> [u8; 2] {
    let limit = f16::MAX.to_f32_const();
    if value.is_nan() { [0; 2] } else { f16::from_f32(value.clamp(-limit, limit)).to_be_bytes() }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn packed(depth: BitDepth, alpha: bool, pixels: &[Rgba]) -> Vec<u8> {
        let format = PixelFormat { depth, encoding: Encoding::Srgb, alpha };
        let mut bytes = vec![7; pixels.len() * format.bytes()];
        format.pack(pixels, &mut bytes);
        bytes
    }

    #[test]
    fn half_white_and_half_black_is_188() {
        assert_eq!(packed(BitDepth::Eight, false, &[[0.5, 0.5, 0.5, 1.0]]), [188; 3]);
    }

    #[test]
    fn integers_have_straight_alpha_and_floats_premultiplied() {
        let half_covered_red = [[0.5, 0.0, 0.0, 0.5]];
        assert_eq!(packed(BitDepth::Eight, true, &half_covered_red), [255, 0, 0, 128]);
        assert_eq!(
            packed(BitDepth::Sixteen, true, &half_covered_red),
            [255, 255, 0, 0, 0, 0, 128, 0]
        );
        assert_eq!(packed(BitDepth::Half, true, &half_covered_red), [0x38, 0, 0, 0, 0, 0, 0x38, 0]);
        assert_eq!(packed(BitDepth::Eight, true, &[[0.0; 4]]), [0; 4]);
    }

    #[test]
    fn nan_is_zero_and_half_saturates() {
        for depth in [BitDepth::Eight, BitDepth::Sixteen, BitDepth::Half, BitDepth::Float] {
            let bytes = packed(depth, true, &[[f32::NAN, -f32::NAN, f32::NAN, f32::NAN]]);
            assert!(bytes.iter().all(|&byte| byte == 0), "{depth}");
        }
        assert_eq!(
            packed(BitDepth::Half, false, &[[1e9, 2.0, 0.0, 1.0]]),
            [0x7b, 0xff, 0x40, 0, 0, 0]
        );
    }

    #[test]
    fn one_odd_sample_in_a_constant_run_survives() {
        for odd in 0..40 * 3 {
            let mut pixels = [[0.0, 0.0, 0.0, 1.0]; 40];
            pixels[odd / 3][odd % 3] = 1.0;
            let expected: Vec<u8> = (0..120).map(|i| if i == odd { 255 } else { 0 }).collect();
            assert_eq!(packed(BitDepth::Eight, false, &pixels), expected);
        }
    }
}
