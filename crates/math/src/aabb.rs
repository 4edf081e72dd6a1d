//! Axis-aligned boxes in `f64`.

use crate::{Point, Vector};

/// An axis-aligned box. It may be empty, or infinite on any side.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb {
    /// The lowest corner.
    pub min: Point,
    /// The highest corner.
    pub max: Point,
}

const HIGHEST: Point = Point::new(f64::INFINITY, f64::INFINITY, f64::INFINITY);
const LOWEST: Point = Point::new(f64::NEG_INFINITY, f64::NEG_INFINITY, f64::NEG_INFINITY);

impl Aabb {
    /// The box that holds nothing.
    pub const EMPTY: Self = Self { min: HIGHEST, max: LOWEST };
    /// The box that holds everything.
    pub const EVERYTHING: Self = Self { min: LOWEST, max: HIGHEST };

    /// The box that reaches `half_size` to each side of `center`.
    pub fn around(center: Point, half_size: Vector) -> Self {
        Self { min: center - half_size, max: center + half_size }
    }

    /// The smallest box that holds the points.
    pub fn of_points(points: impl IntoIterator<Item = Point>) -> Self {
        points
            .into_iter()
            .fold(Self::EMPTY, |all, point| all.union(Self { min: point, max: point }))
    }

    /// The smallest box that holds both.
    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.inf(&other.min), max: self.max.sup(&other.max) }
    }

    /// What both boxes hold.
    pub fn intersection(self, other: Self) -> Self {
        let common = Self { min: self.min.sup(&other.min), max: self.max.inf(&other.max) };
        if common.is_empty() { Self::EMPTY } else { common }
    }

    /// Whether the box holds no point.
    pub fn is_empty(&self) -> bool {
        (0..3).any(|axis| self.min[axis] > self.max[axis])
    }

    /// Whether the box holds something and ends on every side.
    pub fn is_finite(&self) -> bool {
        !self.is_empty() && self.size().iter().all(|side| side.is_finite())
    }

    /// The middle of a finite box.
    pub fn center(&self) -> Point {
        nalgebra::center(&self.min, &self.max)
    }

    /// The lengths of the sides.
    pub fn size(&self) -> Vector {
        self.max - self.min
    }

    /// The eight corners.
    pub fn corners(&self) -> [Point; 8] {
        let side = |corner: usize, axis: usize| [self.min, self.max][corner >> axis & 1][axis];
        std::array::from_fn(|corner| Point::new(side(corner, 0), side(corner, 1), side(corner, 2)))
    }
}
