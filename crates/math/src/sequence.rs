//! Evenly spread points: Owen-scrambled Sobol points, after Burley, "Practical Hash-based Owen
//! Scrambling" (2020), and a lattice that is shuffled in the same way.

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
    let (shuffled, order_seed) = shuffle(key, index, number);
    let (shuffled, first_seed) = (shuffled.reverse_bits(), hash(order_seed + 1));
    let second_seed = hash(first_seed + 1);
    [
        fraction(scramble(shuffled, first_seed).reverse_bits()),
        fraction(scramble(pascal(shuffled), second_seed).reverse_bits()),
    ]
}

/// As [`sobol_pair`], but any aligned run of 2ᵏ indices is a shifted rank-1 lattice: Hickernell et
/// al., "Extensible Lattice Sequences for Quasi-Monte Carlo Quadrature" (2000).
///
/// It is quicker, and leaves up to a third less variance at the edges of shadows. Sobol's points
/// do better on what is smooth.
#[inline(always)]
pub fn lattice_pair<S: Simd>(key: u32x16<S>, index: u32x16<S>, number: u32) -> [f32x16<S>; 2] {
    /// Over each power of two up to 2²⁰, it has a continued fraction of small terms.
    const GENERATOR: u32 = 676_243;

    let (first, seed) = shuffle(key, index, number);
    [fraction(first), fraction(first * GENERATOR + hash(seed + 1))]
}

/// Another index, with its bits reversed, and the seed that chose it. Aligned runs stay together.
#[inline(always)]
fn shuffle<S: Simd>(key: u32x16<S>, index: u32x16<S>, number: u32) -> (u32x16<S>, u32x16<S>) {
    let seed = hash(key + number.wrapping_mul(0x9e37_79b9));
    (scramble(index.reverse_bits(), seed), seed)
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

/// The binary fraction whose first digit is the highest bit.
#[inline(always)]
fn fraction<S: Simd>(bits: u32x16<S>) -> f32x16<S> {
    let digits: i32x16<S> = (bits >> 8).bitcast();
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

    #[test]
    fn a_lattice_finds_the_area_of_a_disc_more_closely() {
        let simd = crate::baseline();
        let squared_error = |pair: &dyn Fn(u32x16<_>, u32x16<_>, u32) -> [f32x16<_>; 2]| {
            let errors = (0..2000).map(|key| {
                let inside = (0..4).map(|packet| {
                    let index = u32x16::from_fn(simd, |lane| 16 * packet + lane as u32);
                    let [x, y] = pair(u32x16::splat(simd, key), index, 5).map(|v| v - 0.5);
                    crate::LaneMask::of((x * x + y * y).simd_lt(0.16)).count()
                });
                inside.sum::<u32>() as f32 / 64.0 - 0.16 * std::f32::consts::PI
            });
            let (sum, squares) = errors.fold((0.0, 0.0), |(a, b), e| (a + e, b + e * e));
            assert!(f32::abs(sum) / 2000.0 < 0.002);
            squares
        };
        assert!(squared_error(&lattice_pair) < 0.85 * squared_error(&sobol_pair));
    }
}
