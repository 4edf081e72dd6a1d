//! Splits a run of primitives in two by the surface area heuristic, with bins: Wald, "On fast
//! Construction of SAH-based Bounding Volume Hierarchies" (2007).
//!
//! All of it runs at the baseline level, so a tree is the same on every machine.

use rayon::prelude::*;
use raytile_math::{
    Aabb, Baseline, Point,
    simd::{fearless_simd::i32x4, *},
};

type Quad = f32x4<Baseline>;

/// More bins find better planes, but each is swept for every split.
const MAX_BINS: usize = 16;

/// A run longer than this is binned by several threads.
const CHUNK: usize = 1 << 15;

/// A box in `f32`.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    low: Quad,
    high: Quad,
}

#[inline(always)]
fn quad([x, y, z]: [f32; 3], spare: f32) -> Quad {
    Quad::load_array(raytile_math::baseline(), [x, y, z, spare])
}

impl Bounds {
    #[inline(always)]
    pub fn new(low: [f32; 3], high: [f32; 3]) -> Self {
        Self { low: quad(low, 0.0), high: quad(high, 0.0) }
    }

    #[inline(always)]
    pub fn empty() -> Self {
        Self::new([f32::INFINITY; 3], [f32::NEG_INFINITY; 3])
    }

    #[inline(always)]
    pub fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    #[inline(always)]
    pub fn corners(self) -> [[f32; 3]; 2] {
        [self.low, self.high].map(|corner| [corner[0], corner[1], corner[2]])
    }

    #[inline(always)]
    pub(super) fn halfway_to(self, other: Self) -> Self {
        Self { low: (self.low + other.low) * 0.5, high: (self.high + other.high) * 0.5 }
    }

    #[inline(always)]
    pub(super) fn half_area(self) -> f32 {
        let size = self.high - self.low;
        size[0] * (size[1] + size[2]) + size[1] * size[2]
    }

    /// Twice the centre, which orders boxes just as well.
    #[inline(always)]
    fn centroid(self) -> Quad {
        self.low + self.high
    }
}

impl From<Aabb> for Bounds {
    fn from(bounds: Aabb) -> Self {
        Self::new(bounds.min.cast::<f32>().into(), bounds.max.cast::<f32>().into())
    }
}

impl From<Bounds> for Aabb {
    fn from(bounds: Bounds) -> Self {
        let [min, max] = bounds.corners().map(|corner| Point::from(corner.map(f64::from)));
        Self { min, max }
    }
}

/// A primitive's box, with its index in the spare lanes as two exact small numbers. Raw bits there
/// would be subnormal, which some processors are slow at.
#[derive(Clone, Copy)]
pub(super) struct Reference(pub Bounds);

impl Reference {
    #[inline(always)]
    pub fn new(mut bounds: Bounds, index: u32) -> Self {
        (bounds.low[3], bounds.high[3]) = ((index & 0xffff) as f32, (index >> 16) as f32);
        Self(bounds)
    }

    #[inline(always)]
    pub fn index(self) -> u32 {
        self.0.low[3] as u32 | (self.0.high[3] as u32) << 16
    }
}

pub(super) fn bounds_of(references: &[Reference]) -> Bounds {
    references.iter().fold(Bounds::empty(), |all, reference| all.union(reference.0))
}

/// Folds each chunk of a long run on its own thread.
fn fold_chunks<T: Send>(
    references: &[Reference],
    fold: impl Fn(&[Reference]) -> T + Sync + Send,
    merge: impl Fn(T, T) -> T + Sync + Send,
) -> T {
    if references.len() <= CHUNK {
        return fold(references);
    }
    references.par_chunks(CHUNK).map(fold).reduce_with(merge).expect("the run is not empty")
}

/// Maps a centroid to its bin along each axis.
#[derive(Clone, Copy)]
struct Grid {
    low: Quad,
    scale: Quad,
    bins: usize,
}

impl Grid {
    fn new(references: &[Reference]) -> Self {
        let centroids = |chunk: &[Reference]| {
            let points = chunk.iter().map(|reference| reference.0.centroid());
            points.fold(Bounds::empty(), |all, point| all.union(Bounds { low: point, high: point }))
        };
        let Bounds { low, high } = fold_chunks(references, centroids, Bounds::union);
        let bins = (4 + references.len() / 8).min(MAX_BINS);
        let scale = (high - low).max(1e-30).recip() * (bins as f32 * 0.999);
        Self { low, scale, bins }
    }

    #[inline(always)]
    fn bins_of(&self, reference: Reference) -> i32x4<Baseline> {
        ((reference.0.centroid() - self.low) * self.scale).to_int()
    }
}

#[derive(Clone, Copy)]
struct Bins {
    bounds: [[Bounds; MAX_BINS]; 3],
    counts: [[u32; MAX_BINS]; 3],
}

impl Bins {
    fn fill(grid: &Grid, references: &[Reference]) -> Self {
        let mut all = Self { bounds: [[Bounds::empty(); MAX_BINS]; 3], counts: [[0; MAX_BINS]; 3] };
        for &reference in references {
            let bins = grid.bins_of(reference);
            for axis in 0..3 {
                let bin = bins[axis] as usize % MAX_BINS;
                all.bounds[axis][bin] = all.bounds[axis][bin].union(reference.0);
                all.counts[axis][bin] += 1;
            }
        }
        all
    }

    fn merge(mut self, other: Self) -> Self {
        for axis in 0..3 {
            for bin in 0..MAX_BINS {
                self.bounds[axis][bin] = self.bounds[axis][bin].union(other.bounds[axis][bin]);
                self.counts[axis][bin] += other.counts[axis][bin];
            }
        }
        self
    }

    /// The cheapest plane between bins. A leaf is tested all at once, so cost counts leaves.
    fn best_plane(&self, bins: usize, leaf_size: usize) -> Option<Plane> {
        let leaves = |count: u32| ((count + leaf_size as u32 - 1) >> leaf_size.ilog2()) as f32;
        let (mut best, mut least) = (None, f32::INFINITY);
        for axis in 0..3 {
            let mut above = [(Bounds::empty(), 0); MAX_BINS + 1];
            for bin in (1..bins).rev() {
                let (bounds, count) = above[bin + 1];
                above[bin] = (bounds.union(self.bounds[axis][bin]), count + self.counts[axis][bin]);
            }
            let (mut low, mut low_count) = (Bounds::empty(), 0);
            for (bin, &(high, high_count)) in above.iter().enumerate().take(bins).skip(1) {
                low = low.union(self.bounds[axis][bin - 1]);
                low_count += self.counts[axis][bin - 1];
                let cost =
                    low.half_area() * leaves(low_count) + high.half_area() * leaves(high_count);
                if cost < least && low_count > 0 && high_count > 0 {
                    (best, least) = (Some(Plane { axis, bin, halves: [low, high] }), cost);
                }
            }
        }
        best
    }
}

struct Plane {
    axis: usize,
    /// The first bin of the second half.
    bin: usize,
    halves: [Bounds; 2],
}

/// Reorders the run into two, and returns the length of the first and the bounds of both.
/// `leaf_size` is a power of two.
pub(super) fn split(references: &mut [Reference], leaf_size: usize) -> (usize, [Bounds; 2]) {
    let grid = Grid::new(references);
    let bins = fold_chunks(references, |chunk| Bins::fill(&grid, chunk), Bins::merge);
    let Some(plane) = bins.best_plane(grid.bins, leaf_size) else { return halve(references) };
    // Swapping every time costs less than a branch that goes either way at random.
    let mut length = 0;
    for index in 0..references.len() {
        let is_low = (grid.bins_of(references[index])[plane.axis] as usize) < plane.bin;
        references.swap(index, length);
        length += usize::from(is_low);
    }
    (length, plane.halves)
}

/// Splits the run in the middle, whatever its shape.
pub(super) fn halve(references: &[Reference]) -> (usize, [Bounds; 2]) {
    let (low, high) = references.split_at(references.len() / 2);
    (low.len(), [bounds_of(low), bounds_of(high)])
}
