//! Owen-scrambled Sobol points, after Burley, "Practical Hash-based Owen Scrambling" (2020).

use crate::simd::*;

/// Mixes the bits of each lane. One to one.
#[inline(always)]
pub fn hash<S: Simd>(mut bits: u32x16<S>) -> u32x16<S> {
    bits = (bits ^ (bits >> 16)) * 0x21f0_aaad;
    bits = (bits ^ (bits >> 15)) * 0x735a_2d97;
    bits ^ (bits >> 15)
}

/// Point `index` of a two-dimensional Sobol sequence, in [0, 1)².
///
/// `key` and `number` pick the scrambling and the order. Any aligned run of 2ᵏ indices has one
/// point in each rectangle of every binary grid of 2ᵏ rectangles.
#[inline(always)]
pub fn sobol_pair<S: Simd>(key: u32x16<S>, index: u32x16<S>, number: u32) -> [f32x16<S>; 2] {
    let order_seed = hash(key + number.wrapping_mul(0x9e37_79b9));
    let first_seed = hash(order_seed + 1);
    let second_seed = hash(first_seed + 1);
    let shuffled = scramble(index.reverse_bits(), order_seed).reverse_bits();
    [fraction(scramble(shuffled, first_seed)), fraction(scramble(pascal(shuffled), second_seed))]
}

/// Flips each bit by a hash of the bits below it (Laine and Karras, with Vegdahl's constants).
#[inline(always)]
fn scramble<S: Simd>(mut bits: u32x16<S>, seed: u32x16<S>) -> u32x16<S> {
    bits ^= bits * 0x3d20_adea;
    bits = (bits + seed) * ((seed >> 16) | 1);
    bits ^= bits * 0x0552_6c56;
    bits ^ (bits * 0x53a2_2864)
}

/// Multiplies by Pascal's triangle modulo 2, which generates Sobol's second dimension.
#[inline(always)]
fn pascal<S: Simd>(mut bits: u32x16<S>) -> u32x16<S> {
    for (shift, low_halves) in HALVES {
        bits ^= (bits >> shift) & low_halves;
    }
    bits
}

/// For blocks of 2, 4, … 32 bits: the width of half a block, and the low half of every block.
const HALVES: [(u32, u32); 5] =
    [(1, 0x5555_5555), (2, 0x3333_3333), (4, 0x0f0f_0f0f), (8, 0x00ff_00ff), (16, 0x0000_ffff)];

/// The binary fraction whose first digit is the lowest bit.
#[inline(always)]
fn fraction<S: Simd>(bits: u32x16<S>) -> f32x16<S> {
    let digits: i32x16<S> = (bits.reverse_bits() >> 8).bitcast();
    digits.to_float::<f32x16<S>>() * (1.0 / (1 << 24) as f32)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::{SimdLevel, dispatch};

    #[test]
    fn sixteen_points_fill_every_binary_grid() {
        for level in SimdLevel::available() {
            for (key, start, number) in [(0, 0, 0), (7, 16, 2), (0xdead_beef, 1 << 20, 9)] {
                let [x, y] = dispatch!(level, simd => {
                    let index = u32x16::from_fn(simd, |lane| start + lane as u32);
                    sobol_pair(u32x16::splat(simd, key), index, number).map(|v| v.to_array())
                });
                for columns in [1.0, 2.0, 4.0, 8.0, 16.0] {
                    let cell = |i: usize| ((x[i] * columns) as u32, (y[i] * 16.0 / columns) as u32);
                    assert_eq!((0..16).map(cell).collect::<HashSet<_>>().len(), 16);
                }
            }
        }
    }
}
