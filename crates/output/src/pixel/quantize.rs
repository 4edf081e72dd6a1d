//! Correctly rounded integer codes for linear values, without evaluating a power.
//!
//! Positive floats are ordered as their bits are, so the high 16 bits pick a short interval of
//! values, and the low 16 bits are a linear position in it.

use std::sync::LazyLock;

use raytile_math::{srgb_decode, srgb_encode};

use crate::Encoding;

const INTERVAL_OF_ONE: usize = interval(1.0);

const fn interval(value: f32) -> usize {
    (value.to_bits() >> 16) as usize
}

const fn position(value: f32) -> u32 {
    value.to_bits() & 0xffff
}

/// The least value that rounds to `code` or above, when the largest code is `top`.
fn threshold(encoding: Encoding, code: u32, top: u32) -> f32 {
    let halfway = (f64::from(code) - 0.5) / f64::from(top);
    let exact = match encoding {
        Encoding::Srgb => srgb_decode(halfway),
        Encoding::Linear => halfway,
    };
    let nearest = exact as f32;
    if f64::from(nearest) < exact { nearest.next_up() } else { nearest }
}

/// 8-bit codes by one look-up and one addition.
///
/// No interval holds two thresholds. Its entry is its first code, followed by 16 bits that carry
/// when a position at or past its threshold is added. Clamping and NaN are in the table too.
pub(super) struct ByteCodes(Box<[u32; 1 << 16]>);

impl ByteCodes {
    pub fn of(encoding: Encoding) -> &'static Self {
        static SRGB: LazyLock<ByteCodes> = LazyLock::new(|| ByteCodes::new(Encoding::Srgb));
        static LINEAR: LazyLock<ByteCodes> = LazyLock::new(|| ByteCodes::new(Encoding::Linear));
        match encoding {
            Encoding::Srgb => &SRGB,
            Encoding::Linear => &LINEAR,
        }
    }

    fn new(encoding: Encoding) -> Self {
        let mut entries = vec![0; 1 << 16];
        let mut end = interval(f32::INFINITY) + 1;
        for code in (1..=255).rev() {
            let threshold = threshold(encoding, code, 255);
            entries[interval(threshold)..end].fill(code << 16);
            end = interval(threshold);
            entries[end] -= position(threshold);
        }
        Self(entries.try_into().expect("an entry for each interval"))
    }

    #[inline(always)]
    pub fn code(&self, value: f32) -> u8 {
        ((self.0[interval(value)] + position(value)) >> 16) as u8
    }
}

/// 16-bit sRGB codes: interpolation comes within half a code, and one threshold decides.
pub(super) struct SrgbWords {
    /// The unrounded code at the start of each interval.
    curve: Vec<f32>,
    /// The least value that rounds above each code.
    thresholds: Vec<f32>,
}

impl SrgbWords {
    pub fn get() -> &'static Self {
        static WORDS: LazyLock<SrgbWords> = LazyLock::new(|| {
            let start = |interval: usize| f64::from(f32::from_bits((interval as u32) << 16));
            let unrounded = |interval| (65535.0 * srgb_encode(start(interval))) as f32;
            SrgbWords {
                curve: (0..=INTERVAL_OF_ONE).map(unrounded).collect(),
                thresholds: (1..=65536)
                    .map(|code| threshold(Encoding::Srgb, code, 65535))
                    .collect(),
            }
        });
        &WORDS
    }

    #[inline(always)]
    pub fn code(&self, value: f32) -> u16 {
        if interval(value) >= INTERVAL_OF_ONE {
            return if value >= 1.0 { u16::MAX } else { 0 };
        }
        let (start, end) = (self.curve[interval(value)], self.curve[interval(value) + 1]);
        let below = (start + (end - start) * (position(value) as f32 / 65536.0)) as u16;
        below + u16::from(value >= self.thresholds[usize::from(below)])
    }
}

/// The cast saturates, and takes NaN to zero.
#[inline(always)]
pub(super) fn linear_word(value: f32) -> u16 {
    (f64::from(value) * 65535.0 + 0.5) as u16
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rounded(encoding: Encoding, value: f32, top: u32) -> u32 {
        let value = f64::from(value).clamp(0.0, 1.0);
        let encoded = if encoding == Encoding::Srgb { srgb_encode(value) } else { value };
        (encoded * f64::from(top)).round() as u32
    }

    /// Both sides of every threshold, a sweep, and whatever is not between 0 and 1.
    fn hard_values(encoding: Encoding, top: u32) -> impl Iterator<Item = f32> {
        let thresholds = (1..=top).map(move |code| threshold(encoding, code, top));
        let sweep = (1e-7_f32.to_bits()..1.1_f32.to_bits()).step_by(997).map(f32::from_bits);
        let odd = [0.0, 1e-42, 1.0, 1.0_f32.next_down(), 2.0, f32::MAX, f32::INFINITY, f32::NAN];
        thresholds.flat_map(|t| [t.next_down(), t]).chain(sweep).chain(odd).chain(odd.map(|v| -v))
    }

    #[test]
    fn every_code_is_correctly_rounded() {
        for encoding in [Encoding::Srgb, Encoding::Linear] {
            for value in hard_values(encoding, 255) {
                let code = ByteCodes::of(encoding).code(value);
                assert_eq!(u32::from(code), rounded(encoding, value, 255), "{value:e}");
            }
            for value in hard_values(encoding, 65535) {
                let code = match encoding {
                    Encoding::Srgb => SrgbWords::get().code(value),
                    Encoding::Linear => linear_word(value),
                };
                assert_eq!(u32::from(code), rounded(encoding, value, 65535), "{value:e}");
            }
        }
    }
}
