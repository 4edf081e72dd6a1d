//! Splits a run of primitives in two by the surface area heuristic, with bins: Wald, "On fast
//! Construction of SAH-based Bounding Volume Hierarchies" (2007).
//!
//! A long run is judged by a sample, so most levels of a tree cost only the partition.

use raytile_math::{
    Baseline,
    simd::{fearless_simd::i32x4, *},
};

use super::{Bounds, bounds::Quad};

/// More bins find better planes, but each is swept for every split.
const MAX_BINS: usize = 16;

/// A run is binned whole up to this length, where it matters how full the leaves come out.
const MOST_UNSAMPLED: usize = 80;

/// A primitive's box, with its index in the spare lanes as two exact small numbers. Raw bits there
/// would be subnormal, which some processors are slow at.
#[derive(Clone, Copy)]
pub(super) struct Reference(pub Bounds);

impl Reference {
    #[inline(always)]
    pub fn new(mut bounds: Bounds, index: usize) -> Self {
        (bounds.low[3], bounds.high[3]) = (f32::from(index as u16), (index >> 16) as u32 as f32);
        Self(bounds)
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        (self.0.low[3] as i32 | (self.0.high[3] as i32) << 16) as usize
    }

    /// Twice the centre, which orders boxes just as well.
    #[inline(always)]
    fn centroid(self) -> Quad {
        self.0.low + self.0.high
    }
}

/// How hard a split looks for its plane.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Effort {
    Quick,
    /// Takes twice as long, and saves rays about 3%.
    Thorough,
}

#[derive(Clone, Copy)]
pub(super) struct Rules {
    pub effort: Effort,
    /// The longest run that is a leaf: a power of two.
    pub run: usize,
}

/// Reorders the run into two, and returns the length of the first. Neither is empty.
pub(super) fn split(run: &mut [Reference], rules: Rules) -> usize {
    let (bins, sparseness) = match rules.effort {
        Effort::Quick => ((6 + run.len() / 32).min(MAX_BINS), run.len().isqrt() / 4),
        Effort::Thorough => (MAX_BINS, run.len().isqrt() / 16),
    };
    // An odd stride does not fall in step with the rows of a grid.
    let stride = if run.len() <= MOST_UNSAMPLED { 1 } else { sparseness | 1 };
    let best_plane = |stride: usize| Bins::of(run, bins, stride).best_plane(rules.run as u32);
    let plane = best_plane(stride).or_else(|| best_plane(1));
    let length = plane.map_or(0, |plane| plane.partition(run));
    if (1..run.len()).contains(&length) { length } else { middle(run, rules) }
}

/// A place to split a run whatever its shape, which leaves the leaves full.
pub(super) fn middle(run: &[Reference], rules: Rules) -> usize {
    (run.len() / 2).next_multiple_of(rules.run)
}

struct Bins {
    /// The lowest centroid.
    low: Quad,
    /// Bins for each unit of centroid.
    scale: Quad,
    used: usize,
    bounds: [[Bounds; MAX_BINS]; 3],
    counts: [[u32; MAX_BINS]; 3],
}

impl Bins {
    /// Bins every `stride`-th reference, to stand for as many.
    #[inline(always)]
    fn of(run: &[Reference], used: usize, stride: usize) -> Self {
        let sample = || run.iter().step_by(stride);
        let Bounds { low, high } =
            sample().fold(Bounds::empty(), |all, reference| all.with(reference.centroid()));
        let scale = (high - low).max(1e-30).recip() * (used as f32 * 0.999);
        let (mut bounds, mut counts) = ([[Bounds::empty(); MAX_BINS]; 3], [[0; MAX_BINS]; 3]);
        for reference in sample() {
            let bins: i32x4<Baseline> = ((reference.centroid() - low) * scale).to_int();
            for axis in 0..3 {
                let bin = bins[axis] as usize % MAX_BINS;
                bounds[axis][bin] = bounds[axis][bin].union(reference.0);
                counts[axis][bin] += stride as u32;
            }
        }
        Self { low, scale, used, bounds, counts }
    }

    /// The cheapest plane between bins. A leaf is tested all at once, so cost counts leaves.
    #[inline(always)]
    fn best_plane(&self, leaf: u32) -> Option<Plane> {
        // An empty side has infinite area and no leaves, so its cost is NaN and never least.
        let leaves = |count: u32| (count + leaf - 1) >> leaf.trailing_zeros();
        let cost = |bounds: Bounds, count: u32| bounds.half_area() * leaves(count) as f32;
        let (mut best, mut least) = (None, f32::INFINITY);
        for (axis, (bounds, counts)) in self.bounds.iter().zip(&self.counts).enumerate() {
            let (mut above, mut high, mut count) = ([0.0; MAX_BINS], Bounds::empty(), 0);
            for bin in (1..self.used).rev() {
                (high, count) = (high.union(bounds[bin]), count + counts[bin]);
                above[bin] = cost(high, count);
            }
            let (mut low, mut count) = (Bounds::empty(), 0);
            for bin in 1..self.used {
                (low, count) = (low.union(bounds[bin - 1]), count + counts[bin - 1]);
                let total = cost(low, count) + above[bin];
                (best, least) = std::hint::select_unpredictable(
                    total < least,
                    (Some((axis, bin)), total),
                    (best, least),
                );
            }
        }
        best.map(|(axis, bin)| Plane { axis, at: self.low[axis] + bin as f32 / self.scale[axis] })
    }
}

struct Plane {
    axis: usize,
    /// The least centroid of the second half.
    at: f32,
}

impl Plane {
    fn partition(&self, run: &mut [Reference]) -> usize {
        let (axis, mut length) = (self.axis % 4, 0);
        // Swapping every time costs less than a branch that goes either way at random.
        for index in 0..run.len() {
            let Bounds { low, high } = &run[index].0;
            let is_low = low[axis] + high[axis] < self.at;
            run.swap(index, length);
            length += usize::from(is_low);
        }
        length
    }
}
