//! Patterns drawn and warped once, so that a sample costs a load and a multiply-add.

use rand_xoshiro::{Xoshiro256PlusPlus, rand_core::SeedableRng};
use raytile_math::{LANES, Lanes};

use crate::{Settings, pattern::Pattern, warp::Warp};

/// Samples in a table of small patterns: 96 KiB, which stays in the second-level cache.
const USUAL_SAMPLES: usize = 1 << 13;
/// Patterns in a table of large ones. Pixels share the error that a table's patterns have in
/// common; with these, each mirrored eight ways, it is under an eighth of one pixel's noise.
const ENOUGH_PATTERNS: usize = 64;
/// Samples in a table of huge patterns, whose noise is far below what an image can show.
const MOST_SAMPLES: usize = 1 << 21;

/// Sixteen samples, as offsets in x, y and time from a pixel's centre at mid-shutter.
pub(crate) type Row = [Lanes<f32>; 3];

/// Many patterns of one kind and size, for pixels to choose from.
pub(crate) struct Table {
    /// The first sixteen samples of every pattern, then the second sixteen, and so on.
    rows: Vec<Row>,
    /// A power of two.
    patterns: usize,
}

impl Table {
    pub fn new(pattern: Pattern, spp: usize, settings: &Settings) -> Self {
        let size = spp.next_power_of_two().max(LANES / 4);
        let patterns = (USUAL_SAMPLES / size).max(ENOUGH_PATTERNS).min(MOST_SAMPLES / size);
        let (pixel, shutter) = (Warp::pixel(settings.filter), Warp::shutter(settings.curve));
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(settings.seed);
        let mut rows = vec![Row::default(); spp.div_ceil(LANES) * patterns];
        let mut points = vec![[0.0; 3]; spp];
        for number in 0..patterns {
            pattern(&mut points, &mut rng);
            for (sample, &[x, y, time]) in points.iter().enumerate() {
                let (row, lane) = (&mut rows[sample / LANES * patterns + number], sample % LANES);
                row[0][lane] = pixel.offset(x);
                row[1][lane] = pixel.offset(y);
                row[2][lane] = shutter.offset(time);
            }
        }
        Self { rows, patterns }
    }

    /// How many patterns there are.
    pub fn patterns(&self) -> usize {
        self.patterns
    }

    /// How many samples a pattern has, rounded up to whole rows.
    #[inline(always)]
    pub fn length(&self) -> usize {
        (self.rows.len() >> self.patterns.ilog2()) * LANES
    }

    /// The row that holds a sample of a pattern. Patterns are numbered round and round.
    #[inline(always)]
    pub fn row(&self, pattern: usize, sample: usize) -> &Row {
        &self.rows[sample / LANES * self.patterns + (pattern & (self.patterns - 1))]
    }
}
