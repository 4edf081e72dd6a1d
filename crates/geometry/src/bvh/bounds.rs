//! Boxes in `f32`, for building trees. They use the baseline level, so a tree is the same on every
//! machine.

use raytile_math::{Aabb, Baseline, Point, baseline, simd::*};

pub(super) type Quad = f32x4<Baseline>;

#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    pub(super) low: Quad,
    pub(super) high: Quad,
}

#[inline(always)]
pub(super) fn quad([x, y, z]: [f32; 3]) -> Quad {
    Quad::load_array(baseline(), [x, y, z, 0.0])
}

impl Bounds {
    #[inline(always)]
    pub fn new(low: [f32; 3], high: [f32; 3]) -> Self {
        Self { low: quad(low), high: quad(high) }
    }

    #[inline(always)]
    pub fn around(center: [f32; 3], reach: [f32; 3]) -> Self {
        Self { low: quad(center) - quad(reach), high: quad(center) + quad(reach) }
    }

    #[inline(always)]
    pub fn empty() -> Self {
        Self::new([f32::INFINITY; 3], [f32::NEG_INFINITY; 3])
    }

    #[inline(always)]
    pub fn of_points(points: &[[f32; 3]]) -> Self {
        points.iter().fold(Self::empty(), |all, &point| all.with(quad(point)))
    }

    #[inline(always)]
    pub fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    #[inline(always)]
    pub fn padded(self, margin: f32) -> Self {
        Self { low: self.low - margin, high: self.high + margin }
    }

    #[inline(always)]
    pub fn corners(self) -> [[f32; 3]; 2] {
        [self.low, self.high].map(|corner| [corner[0], corner[1], corner[2]])
    }

    #[inline(always)]
    pub(super) fn with(self, point: Quad) -> Self {
        self.union(Self { low: point, high: point })
    }

    #[inline(always)]
    pub(super) fn intersection(self, other: Self) -> Self {
        Self { low: self.low.max(other.low), high: self.high.min(other.high) }
    }

    #[inline(always)]
    pub(super) fn size(self) -> [f32; 3] {
        let size = self.high - self.low;
        [size[0], size[1], size[2]]
    }

    #[inline(always)]
    pub(super) fn longest_side(self) -> f32 {
        let [x, y, z] = self.size();
        x.max(y).max(z)
    }

    #[inline(always)]
    pub(super) fn half_area(self) -> f32 {
        let [x, y, z] = self.size();
        x * (y + z) + y * z
    }

    /// The largest coordinate, which rounding errors within the box are proportional to.
    #[inline(always)]
    pub(super) fn magnitude(self) -> f32 {
        let most = self.low.abs().max(self.high.abs());
        most[0].max(most[1]).max(most[2])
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
