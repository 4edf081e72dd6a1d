//! The first three dimensions of Sobol's sequence, with Owen's scrambling.
//!
//! Place and time are stratified together, not only each by itself, which is what resolves a
//! moving edge. Lens and light take their own pairs of the sequence from `SamplePacket::pair`.

use rand_xoshiro::{Xoshiro256PlusPlus as Generator, rand_core::Rng};
use raytile_math::LANES;

use crate::pattern::{Point, sort_by_time, uniform};

/// The start of a freshly scrambled sequence.
pub(crate) fn sobol(points: &mut [Point], rng: &mut Generator) {
    sequence(points, rng);
    sort_by_time(points);
}

/// The same, ordered so that the first 2ᵏ points are a well spread pattern too, for any k.
pub(crate) fn progressive(points: &mut [Point], rng: &mut Generator) {
    sequence(points, rng);
    let mut start = 2 * LANES;
    while start < points.len() {
        let end = points.len().min(2 * start);
        sort_by_time(&mut points[start..end]);
        start = end;
    }
}

fn sequence(points: &mut [Point], rng: &mut Generator) {
    let digits = points.len().next_power_of_two().ilog2() as usize;
    let width = 1.0 / f64::from(1u32 << digits);
    for axis in 0..3 {
        let directions = directions(axis);
        let scrambled = nested_shuffle(digits, rng);
        // Gray code order takes one step a point, and keeps aligned runs of 2ᵏ points together.
        let mut fraction = 0;
        for (index, point) in points.iter_mut().enumerate() {
            let slice = scrambled[(u64::from(fraction) >> (32 - digits)) as usize];
            point[axis] = (f64::from(slice) + uniform(rng)) * width;
            fraction ^= directions[index.trailing_ones() as usize];
        }
    }
}

/// The columns of an axis's generator matrix, as binary fractions.
fn directions(axis: usize) -> [u32; 32] {
    let mut columns = [1 << 31; 32];
    for bit in 1..32 {
        let last = columns[bit - 1];
        columns[bit] = match axis {
            0 => last >> 1,
            // The primitive polynomials x + 1 and x² + x + 1.
            2 if bit > 1 => last ^ columns[bit - 2] ^ (columns[bit - 2] >> 2),
            _ => last ^ (last >> 1),
        };
    }
    columns
}

/// A permutation of 2^`digits` slices that swaps at random the halves of the whole, the halves
/// of each half, and so on (Owen, "Randomly Permuted (t,m,s)-Nets and (t,s)-Sequences", 1995).
fn nested_shuffle(digits: usize, rng: &mut Generator) -> Vec<u32> {
    let mut slices = vec![0; 1 << digits];
    for level in 0..digits {
        for parent in (0..1 << level).rev() {
            let first = 2 * slices[parent] + (rng.next_u32() & 1);
            slices[2 * parent] = first;
            slices[2 * parent + 1] = first ^ 1;
        }
    }
    slices
}
