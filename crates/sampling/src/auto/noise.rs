//! Which pixels need more samples.
//!
//! Variance alone says little about the error of n well spread samples: the square of that error
//! falls as 1/n for pure noise, as 1/n^1.5 across an edge, and as 1/n² where only the time matters.
//! So the error is measured, by how far the mean moves when the samples double. One such move is
//! a poor measurement; it is averaged with earlier ones and with those of the eight neighbours.

use raytile_math::{CELL, LANES, LaneMask, Rect, simd::*};

use super::pixel::{PILOT, Reading};

/// The side of a cell with its halo. The cell's first pixel is at [1, 1].
pub(super) const SIDE: usize = CELL as usize + 2;

/// The difficulty of an edge for each unit of variance, assumed until one has been measured.
const EDGE_DIFFICULTY: f32 = 0.7;
/// The weight of the latest measurement against all earlier ones.
const LATEST_WEIGHT: f32 = 0.8;

/// A pixel is beside a wire or an edge if a variance around it stands out above this multiple of
/// their mean. Such pixels are few, their errors line up as jags and gaps, and their own samples
/// may all have missed. So the excess counts [`FEATURE_WEIGHT`] times, but only in a pixel with
/// fewer samples than [`FEATURE_SAMPLES`].
const FEATURE_CONTRAST: f32 = 1.7;
const FEATURE_WEIGHT: f32 = 400.0;
const FEATURE_SAMPLES: f32 = 64.0;

/// Doubling a pixel costs in proportion to its samples. Below this many, the squared error that
/// it may keep shrinks likewise, so that cheap grain goes before dear edges are polished.
const FULL_ALLOWANCE: f32 = 64.0;

type Map = [f32; SIDE * SIDE];

/// What is known of the error in a cell and its halo, in units of the encoded range.
pub(super) struct NoiseMap {
    /// The samples taken.
    count: Map,
    /// The variance of one sample, as far as a screen shows it.
    variance: Map,
    /// The squared error times n^1.5, which pixels at different counts can share.
    difficulty: Map,
    /// The samples to take whatever they show.
    pub least: Map,
}

impl NoiseMap {
    #[inline(always)]
    pub fn new() -> Self {
        let blank = [0.0; SIDE * SIDE];
        Self { count: blank, variance: blank, difficulty: blank, least: blank }
    }

    /// Takes in a pixel whose samples have just grown to `count`.
    #[inline(always)]
    pub fn record(&mut self, place: usize, count: u32, reading: Reading) {
        let (samples, earlier) = (count as f32, self.difficulty[place]);
        self.count[place] = samples;
        self.variance[place] = reading.contrast;
        self.difficulty[place] = if count == PILOT {
            EDGE_DIFFICULTY * reading.variance
        } else {
            earlier + LATEST_WEIGHT * (reading.squared_move * samples * samples.sqrt() - earlier)
        };
    }

    /// The square of a pixel's error, by its own measurements alone.
    pub fn squared_error(&self, place: usize) -> f32 {
        self.difficulty[place] / (self.count[place] * self.count[place].sqrt())
    }

    /// Makes the pixels within `reach` of a place take at least `count` samples.
    pub fn demand_around(&mut self, place: usize, reach: usize, count: u32) {
        let around = |middle: usize| middle.saturating_sub(reach)..SIDE.min(middle + reach + 1);
        for row in around(place / SIDE) {
            for least in &mut self.least[row * SIDE..][around(place % SIDE)] {
                *least = least.max(count as f32);
            }
        }
    }

    /// For each row of the cell, the pixels with an error above `noise` and samples below `cap`.
    #[inline(always)]
    pub fn noisy<S: Simd>(
        &self,
        simd: S,
        rect: Rect,
        noise: f32,
        cap: u32,
    ) -> [LaneMask; CELL as usize] {
        let mut noisy = [LaneMask::NONE; CELL as usize];
        for (row, noisy) in noisy.iter_mut().enumerate().take(rect.height as usize) {
            let count = shifted(simd, &self.count, [1, row + 1]);
            let variance = shifted(simd, &self.variance, [1, row + 1]);
            let (difficulty, _) = mean_and_most(simd, &self.difficulty, row);
            let (mean, most) = mean_and_most(simd, &self.variance, row);
            let feature = mean.mul_add(-FEATURE_CONTRAST, most) * FEATURE_WEIGHT;

            // Whatever was measured, no error is taken to fall faster than the fastest rate.
            let error_by_count_squared = (difficulty * count.sqrt()).max(variance);
            let allowed = count * noise * (count * noise);
            let is_noisy =
                error_by_count_squared.simd_gt(allowed * (count / FULL_ALLOWANCE).min(1.0));
            let is_at_feature = feature.simd_gt(allowed) & count.simd_lt(FEATURE_SAMPLES);
            let wanted = (is_noisy | is_at_feature) & count.simd_lt(cap as f32)
                | count.simd_lt(shifted(simd, &self.least, [1, row + 1]));
            *noisy = LaneMask::of(wanted) & LaneMask::first(rect.width as usize);
        }
        noisy
    }
}

/// The mean and the largest of the 3 × 3 values around each pixel in a row of the cell.
#[inline(always)]
fn mean_and_most<S: Simd>(simd: S, map: &Map, row: usize) -> (f32x16<S>, f32x16<S>) {
    let (mut sum, mut most) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 0.0));
    for y in row..row + 3 {
        for x in 0..3 {
            let values = shifted(simd, map, [x, y]);
            (sum, most) = (sum + values, most.max(values));
        }
    }
    (sum * (1.0 / 9.0), most)
}

#[inline(always)]
fn shifted<S: Simd>(simd: S, map: &Map, [x, y]: [usize; 2]) -> f32x16<S> {
    f32x16::from_slice(simd, &map[y * SIDE + x..][..LANES])
}
