//! Ways to spread a pixel's samples evenly over the unit cube of x, y and time.

use rand_xoshiro::{Xoshiro256PlusPlus as Generator, rand_core::Rng};

/// A place across the pixel, a place down it and a moment, each from 0 to 1 and not yet warped.
pub(crate) type Point = [f64; 3];

/// Overwrites points with a fresh pattern.
///
/// Points come in order of time, so that any sixteen in a row make a packet whose rays see
/// moving objects in nearly one place.
pub(crate) type Pattern = fn(&mut [Point], &mut Generator);

/// The middle of the pixel at mid-shutter.
pub(crate) fn center(points: &mut [Point], _: &mut Generator) {
    points.fill([0.5; 3]);
}

/// The middle and the four quarter points.
pub(crate) fn quincunx(points: &mut [Point], rng: &mut Generator) {
    let places = [[0.5, 0.5], [0.25, 0.25], [0.75, 0.25], [0.25, 0.75], [0.75, 0.75]];
    points.copy_from_slice(&places.map(|[x, y]| [x, y, 0.0]));
    jitter_time(points, rng);
}

/// The middle of each stratum.
pub(crate) fn grid(points: &mut [Point], rng: &mut Generator) {
    stratify(points, || 0.5);
    jitter_time(points, rng);
}

/// Independent points.
pub(crate) fn random(points: &mut [Point], rng: &mut Generator) {
    points.fill_with(|| [uniform(rng), uniform(rng), uniform(rng)]);
    sort_by_time(points);
}

/// A random point of each stratum.
pub(crate) fn jitter(points: &mut [Point], rng: &mut Generator) {
    stratify(points, || uniform(rng));
    jitter_time(points, rng);
}

/// Jittered points, of which each of n slices of either axis holds one (Chiu, Shirley and Wang,
/// "Multi-Jittered Sampling", 1994).
pub(crate) fn multi_jitter(points: &mut [Point], rng: &mut Generator) {
    stratify(points, || uniform(rng));
    // Where rows differ in length their columns do not line up, and ranking across them would
    // favour some places in a row. Rotating the ranks at random makes all equally likely again.
    let count = points.len();
    let rotation = if count.is_multiple_of(row_count(count)) { 0 } else { below(count, rng) };
    for (axis, rotation) in [(1, 0), (0, rotation)] {
        points.sort_unstable_by_key(|point| point[axis].to_bits());
        points.rotate_left(rotation);
        slice_axis(points, axis, rng);
    }
    jitter_time(points, rng);
}

/// Puts a point in each of n strata of equal area; `within` says where, on each axis in turn.
///
/// If n makes no good grid, rows differ in length by one, and a longer row is taller to match.
fn stratify(points: &mut [Point], mut within: impl FnMut() -> f64) {
    let (count, rows) = (points.len(), row_count(points.len()));
    for row in 0..rows {
        let (first, end) = (row * count / rows, (row + 1) * count / rows);
        let length = (end - first) as f64;
        for (column, point) in points[first..end].iter_mut().enumerate() {
            point[0] = (column as f64 + within()) / length;
            point[1] = (first as f64 + within() * length) / count as f64;
        }
    }
}

/// The rows of a full grid at most twice as wide as tall, or else of nearly square strata.
fn row_count(count: usize) -> usize {
    let mut squarish = (1..=count.isqrt()).rev().take_while(|rows| 2 * rows * rows >= count);
    squarish.find(|&rows| count.is_multiple_of(rows)).unwrap_or(count.isqrt())
}

/// Gives each point its own slice of the shutter, unrelated to its place.
fn jitter_time(points: &mut [Point], rng: &mut Generator) {
    for last in 1..points.len() {
        points.swap(last, below(last + 1, rng));
    }
    slice_axis(points, 2, rng);
}

/// Moves the i-th of n points to a random place in the i-th of n slices of an axis.
fn slice_axis(points: &mut [Point], axis: usize, rng: &mut Generator) {
    let count = points.len() as f64;
    for (slice, point) in points.iter_mut().enumerate() {
        point[axis] = (slice as f64 + uniform(rng)) / count;
    }
}

pub(crate) fn sort_by_time(points: &mut [Point]) {
    points.sort_unstable_by_key(|point| point[2].to_bits());
}

/// A random number in [0, 1).
pub(crate) fn uniform(rng: &mut Generator) -> f64 {
    (rng.next_u64() >> 11) as f64 / (1u64 << 53) as f64
}

fn below(limit: usize, rng: &mut Generator) -> usize {
    ((u128::from(rng.next_u64()) * limit as u128) >> 64) as usize
}
