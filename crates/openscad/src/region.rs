//! Areas of the plane, and their booleans and hulls.

use i_overlay::{
    core::{fill_rule::FillRule, overlay_rule::OverlayRule},
    float::{simplify::SimplifyShape, single::SingleFloatOverlay},
};
use raytile_math::{Aabb, Point, nalgebra::Vector2, sin_cos_degrees};

use crate::placement::Placement;

/// The booleans work on a grid; this is its step as a share of the operands' reach, with margin.
const GRID: f64 = 1.0 / (1 << 26) as f64;

pub(crate) type Corner = [f64; 2];

/// An area bounded by straight edges.
#[derive(Clone, Default)]
pub(crate) struct Region {
    /// Each is an anticlockwise outline, followed by its clockwise holes.
    pub islands: Vec<Vec<Vec<Corner>>>,
    /// How far an edge may be from where its author meant it.
    pub error: f64,
}

impl Region {
    /// What a simple anticlockwise outline encloses.
    pub fn simple(outline: Vec<Corner>, error: f64) -> Self {
        Self { islands: vec![vec![outline]], error }
    }

    /// A regular polygon with a corner on the x axis.
    pub fn circle(radius: f64, sides: u32, error: f64) -> Self {
        let corner = |side: u32| {
            let (sine, cosine) = sin_cos_degrees(360.0 * f64::from(side) / f64::from(sides));
            [radius * cosine, radius * sine]
        };
        Self::simple((0..sides).map(corner).collect(), error)
    }

    /// What an odd number of the outlines enclose.
    pub fn even_odd(outlines: &[Vec<Corner>], error: f64) -> Self {
        Self::from_grid(outlines.simplify_shape(FillRule::EvenOdd), error)
    }

    /// What the outlines wind around anticlockwise.
    pub fn wound(outlines: &[Vec<Corner>], error: f64) -> Self {
        Self::from_grid(outlines.simplify_shape(FillRule::Positive), error)
    }

    /// The region grown by its error, which closes the cracks between parts that were meant to touch.
    /// Also returns by how much.
    pub fn sealed(&self) -> (Self, f64) {
        let margin = self.error + GRID * self.reach();
        let outlines = Vec::from_iter(self.outlines().map(|outline| offset(outline, margin)));
        (Self::wound(&outlines, self.error), margin)
    }

    pub fn bounds(&self) -> Aabb {
        Aabb::of_points(self.corners().map(|[x, y]| Point::new(x, y, 0.0)))
    }

    pub fn area(&self) -> f64 {
        let corners = self.outlines().flat_map(|outline| neighbours(outline));
        corners.map(|[_, from, to]| from.perp(&to) / 2.0).sum()
    }

    fn from_grid(islands: Vec<Vec<Vec<Corner>>>, error: f64) -> Self {
        let region = Self { islands, error };
        Self { error: error + GRID * region.reach(), ..region }
    }

    pub fn outlines(&self) -> impl Iterator<Item = &Vec<Corner>> {
        self.islands.iter().flatten()
    }

    pub fn corners(&self) -> impl Iterator<Item = Corner> {
        self.outlines().flatten().copied()
    }

    pub fn corner_count(&self) -> f64 {
        self.outlines().map(Vec::len).sum::<usize>() as f64
    }

    /// The distance from the origin to the farthest corner.
    pub fn reach(&self) -> f64 {
        self.corners().map(|corner| Vector2::from(corner).norm()).fold(0.0, f64::max)
    }

    /// The region with each outline replaced.
    pub fn map(&self, change: impl Fn(&[Corner]) -> Vec<Corner>) -> Self {
        let island = |island: &Vec<Vec<Corner>>| island.iter().map(|line| change(line)).collect();
        Self { islands: self.islands.iter().map(island).collect(), error: self.error }
    }

    pub fn placed(&self, placement: &Placement) -> Self {
        let place = |&[x, y]: &Corner| placement.point(Point::new(x, y, 0.0)).xy().into();
        let mirrored = placement.determinant() < 0.0;
        let placed = self.map(|outline| match mirrored {
            true => outline.iter().rev().map(place).collect(),
            false => outline.iter().map(place).collect(),
        });
        Self { error: placement.error(self.reach(), self.error), ..placed }
    }

    /// The same area, with no edge longer than `longest`.
    pub fn split(&self, longest: f64) -> Self {
        self.map(|outline| {
            let pieces = |[_, from, to]: [Vector2<f64>; 3]| {
                let count = ((to - from).norm() / longest).ceil().max(1.0);
                (0..count as u32).map(move |piece| from.lerp(&to, f64::from(piece) / count).into())
            };
            neighbours(outline).flat_map(pieces).collect()
        })
    }

    pub fn perimeter(&self) -> f64 {
        let corners = self.outlines().flat_map(|outline| neighbours(outline));
        corners.map(|[_, from, to]| (to - from).norm()).sum()
    }

    pub fn union(mut regions: Vec<Self>) -> Self {
        if regions.len() <= 1 {
            return regions.pop().unwrap_or_default();
        }
        let error = regions.iter().map(|region| region.error).fold(0.0, f64::max);
        let islands: Vec<_> = regions.into_iter().flat_map(|region| region.islands).collect();
        Self::from_grid(islands.simplify_shape(FillRule::NonZero), error)
    }

    pub fn intersection(&self, other: &Self) -> Self {
        self.clip(other, OverlayRule::Intersect, -1.0)
    }

    pub fn difference(&self, cutter: &Self) -> Self {
        self.clip(cutter, OverlayRule::Difference, 1.0)
    }

    /// Edges that were meant to coincide would leave a sliver, which extrudes into a wall. So the
    /// second operand's edges first move by the error of both, the way that removes more.
    fn clip(&self, other: &Self, rule: OverlayRule, outward: f64) -> Self {
        let margin = self.error + other.error + GRID * self.reach().max(other.reach());
        let moved = other.map(|outline| offset(outline, outward * margin));
        let islands = self.islands.overlay(&moved.islands, rule, FillRule::Positive);
        // The margin is not added: it would double with each boolean, and it only removes more.
        Self::from_grid(islands, self.error.max(other.error))
    }

    /// The convex hull, by Andrew's monotone chain.
    pub fn hull(regions: &[Self]) -> Self {
        let mut corners: Vec<Corner> = regions.iter().flat_map(Self::corners).collect();
        corners.sort_by(|a, b| a.partial_cmp(b).expect("corners are finite"));
        let mut outline = Vec::new();
        for _ in ["lower", "upper"] {
            let start = outline.len();
            for &corner in &corners {
                while let [.., a, b] = outline[start..]
                    && (Vector2::from(b) - Vector2::from(a))
                        .perp(&(Vector2::from(corner) - Vector2::from(a)))
                        <= 0.0
                {
                    outline.pop();
                }
                outline.push(corner);
            }
            outline.pop();
            corners.reverse();
        }
        let error = regions.iter().map(|region| region.error).fold(0.0, f64::max);
        if outline.len() < 3 { Self::default() } else { Self::simple(outline, error) }
    }
}

/// Each corner, between the one before and the one after.
pub(crate) fn neighbours(outline: &[Corner]) -> impl Iterator<Item = [Vector2<f64>; 3]> {
    let count = outline.len();
    (0..count).map(move |at| [count - 1, 0, 1].map(|step| outline[(at + step) % count].into()))
}

/// Moves each edge to its right by a distance that is tiny beside the edges.
fn offset(outline: &[Corner], distance: f64) -> Vec<Corner> {
    let right = |edge: Vector2<f64>| {
        Vector2::new(edge.y, -edge.x).try_normalize(0.0).unwrap_or_else(Vector2::zeros)
    };
    let mitre = |[before, corner, after]: [Vector2<f64>; 3]| {
        let (first, second) = (right(corner - before), right(after - corner));
        // The floor keeps the tip of a spike within twenty distances.
        (corner + (first + second) * (distance / (1.0 + first.dot(&second)).max(0.005))).into()
    };
    neighbours(outline).map(mitre).collect()
}
