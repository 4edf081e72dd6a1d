//! Draws one of up to 1,024 weights, with two comparisons of 32 numbers at once.

use raytile_math::{LaneMask, Lanes, simd::*};

const BLOCK: usize = 32;

/// How many weights there may be.
pub(crate) const MOST_WEIGHTS: usize = BLOCK * BLOCK;

/// For each weight, the share of the total up to its end.
#[derive(Debug, PartialEq)]
pub(crate) struct Shares {
    /// The last of each block.
    pivots: [f32; BLOCK],
    /// Ones follow the last, to fill a block.
    ends: Vec<f32>,
    count: usize,
}

impl Shares {
    /// Also gives the total.
    pub fn new(weights: impl Iterator<Item = f64>) -> (Self, f64) {
        let mut total = 0.0;
        let sums: Vec<f64> = weights
            .map(|weight| {
                total += weight + f64::MIN_POSITIVE;
                total
            })
            .collect();
        let mut ends: Vec<f32> = sums.iter().map(|sum| (sum / total) as f32).collect();
        ends.resize(sums.len().next_multiple_of(BLOCK), 1.0);
        let pivot = |block: usize| ends.get((block + 1) * BLOCK - 1).copied().unwrap_or(1.0);
        (Self { pivots: std::array::from_fn(pivot), ends, count: sums.len() }, total)
    }

    /// Where a weight's share starts and ends.
    #[inline(always)]
    pub fn step(&self, index: usize) -> [f32; 2] {
        [self.ends.get(index.wrapping_sub(1)).copied().unwrap_or(0.0), self.ends[index]]
    }

    /// The weight whose share holds a number below one.
    #[inline(always)]
    fn find<S: Simd>(&self, simd: S, random: f32) -> usize {
        let block = count_up_to(simd, &self.pivots, random).min((self.count - 1) / BLOCK);
        let within = count_up_to(simd, &self.ends[block * BLOCK..][..BLOCK], random);
        (block * BLOCK + within).min(self.count - 1)
    }
}

/// A weight for each lane.
pub(crate) struct Drawn<S: Simd> {
    pub index: Lanes<u32>,
    /// That and the place within the weight's share, as a real number.
    pub place: f32x16<S>,
    pub share: f32x16<S>,
}

impl<S: Simd> Drawn<S> {
    /// Draws from each lane's own `shares`.
    #[inline(always)]
    pub fn new<'a>(
        random: f32x16<S>,
        lanes: LaneMask,
        shares: impl Fn(usize) -> &'a Shares,
    ) -> Self {
        let (simd, numbers) = (random.token(), random.to_array());
        let (mut index, mut starts, mut ends) =
            (Lanes::splat(0), Lanes::splat(0.0), Lanes::splat(1.0));
        for lane in lanes.lanes() {
            let found = shares(lane).find(simd, numbers[lane]);
            (index[lane], [starts[lane], ends[lane]]) = (found as u32, shares(lane).step(found));
        }
        let (start, share) = (starts.load(simd), ends.load(simd) - starts.load(simd));
        let whole: i32x16<S> = index.load(simd).bitcast();
        Self { index, place: whole.to_float::<f32x16<S>>() + (random - start) / share, share }
    }
}

#[inline(always)]
fn count_up_to<S: Simd>(simd: S, block: &[f32], most: f32) -> usize {
    let low = LaneMask::of(f32x16::from_slice(simd, &block[..BLOCK / 2]).simd_le(most));
    let high = LaneMask::of(f32x16::from_slice(simd, &block[BLOCK / 2..]).simd_le(most));
    (low.count() + high.count()) as usize
}

#[cfg(test)]
mod tests {
    use raytile_math::baseline;

    use super::*;

    #[test]
    fn the_middle_of_each_share_finds_its_weight() {
        for count in [1, 31, 32, 33, 500, MOST_WEIGHTS] {
            let weight = |index: usize| if index % 7 == 3 { 0.0 } else { (1 + index % 5) as f64 };
            let (shares, total) = Shares::new((0..count).map(weight));
            let mut before = 0.0;
            for index in (0..count).filter(|&index| weight(index) > 0.0) {
                let middle = (before + weight(index) / 2.0) / total;
                assert_eq!(shares.find(baseline(), middle as f32), index);
                before += weight(index);
            }
        }
    }
}
