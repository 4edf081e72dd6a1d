//! Cuts slanted slivers and rods into pieces before a build, since one box holds them badly.
//!
//! Cuts lie on a grid of powers of two, so that neighbours are cut alike and the tree can part
//! their pieces: Karras and Aila, "Fast Parallel Construction of High-Quality Bounding Volume
//! Hierarchies" (2013).

use rayon::prelude::*;

use super::{
    Bounds,
    bounds::{Quad, quad},
};
use crate::rays::ROUNDING;

/// A piece's box may have about this many times the piece's own area.
const LOOSENESS: f32 = 32.0;

/// The most cells that one primitive is cut across.
const MOST_CELLS: f32 = 128.0;

/// Pieces may add this many to twice the number of primitives.
const SPARE_PIECES: usize = 1 << 19;

const PRIMITIVES_PER_TASK: usize = 1 << 10;

/// Holds a primitive: what is within `radius` of the triangles `a b c` and `c d a`. For a lone
/// triangle `d` is `a`, and for a rod `c` is `b` too.
#[derive(Clone, Copy, Debug)]
pub struct Outline {
    pub corners: [[f32; 3]; 4],
    pub radius: f32,
}

/// The pieces of the primitives that were cut.
///
/// Each such primitive's first piece keeps its number, and the others follow the last primitive.
#[derive(Default)]
pub struct Pieces {
    primitives: usize,
    /// By ascending primitive.
    first: Vec<(u32, Bounds)>,
    others: Vec<(u32, Bounds)>,
}

impl Pieces {
    pub fn whole(primitives: usize) -> Self {
        Self { primitives, ..Self::default() }
    }

    /// `outline` is `None` for a primitive that must stay whole.
    pub fn cut(primitives: usize, outline: impl Fn(usize) -> Option<Outline> + Sync) -> Self {
        let all = (0..primitives).into_par_iter().with_min_len(PRIMITIVES_PER_TASK);
        let loose = all.filter_map(|index| {
            let cells = outline(index)?.cells();
            (cells >= 2.0).then_some((index as u32, cells))
        });
        let loose: Vec<(u32, f32)> = loose.collect();
        // A slanted line meets about three cells for each that it is long.
        let wanted: f64 = loose.iter().map(|&(_, cells)| 3.0 * f64::from(cells)).sum();
        let share = ((primitives + SPARE_PIECES) as f64 / wanted).min(1.0) as f32;

        let tasks = loose.par_chunks(PRIMITIVES_PER_TASK).map(|loose| {
            let mut pieces = Self::default();
            for &(index, cells) in loose {
                let Some(outline) = outline(index as usize) else { continue };
                let (whole, start) = (Bounds::of_points(&outline.corners), pieces.others.len());
                let margin = outline.radius + ROUNDING * whole.magnitude();
                let cell = (whole.longest_side() / (cells * share)).max(margin);
                outline.boundary(whole, power_of_two_above(cell), &mut |piece| {
                    pieces.others.push((index, piece.padded(margin)));
                });
                pieces.first.push(pieces.others.swap_remove(start));
            }
            pieces
        });
        let tasks: Vec<Self> = tasks.collect();
        Self {
            primitives,
            first: tasks.iter().flat_map(|task| &task.first).copied().collect(),
            others: tasks.iter().flat_map(|task| &task.others).copied().collect(),
        }
    }

    /// How many pieces there are, with each whole primitive as one.
    pub fn count(&self) -> usize {
        self.primitives + self.others.len()
    }

    pub fn any_is_cut(&self) -> bool {
        !self.others.is_empty()
    }

    /// The primitive that a piece is of.
    #[inline(always)]
    pub fn primitive(&self, piece: usize) -> usize {
        piece.checked_sub(self.primitives).map_or(piece, |other| self.others[other].0 as usize)
    }

    /// The bounds of a piece, unless it is a whole primitive.
    #[inline(always)]
    pub fn bounds(&self, piece: usize) -> Option<Bounds> {
        if let Some(other) = piece.checked_sub(self.primitives) {
            return Some(self.others[other].1);
        }
        let place = self.first.binary_search_by_key(&piece, |&(index, _)| index as usize).ok()?;
        Some(self.first[place].1)
    }
}

impl Outline {
    /// How many cells long the primitive should be.
    #[inline(always)]
    fn cells(&self) -> f32 {
        let (bounds, [a, b, c, d]) = (Bounds::of_points(&self.corners), self.corners.map(quad));
        let shadows = |u: Quad, v: Quad| {
            let shadow = |i: usize, j: usize| (u[i] * v[j] - u[j] * v[i]).abs();
            shadow(0, 1) + shadow(1, 2) + shadow(2, 0)
        };
        // Neighbouring quads are as far apart as neighbouring triangles, so the halves do not add up.
        let area = 0.5 * shadows(b - a, c - a).max(shadows(d - a, c - a))
            + 4.0 * self.radius * bounds.longest_side();
        if area > 0.0 { (bounds.half_area() / (LOOSENESS * area)).min(MOST_CELLS) } else { 0.0 }
    }

    /// Cuts the part within `bounds` until no side is longer than `cell`.
    fn boundary(&self, bounds: Bounds, cell: f32, keep: &mut impl FnMut(Bounds)) {
        let ([x, y, z], [low, high]) = (bounds.size(), bounds.corners());
        let axis = if x >= y.max(z) { 0 } else { 1 + usize::from(z > y) };
        let (low, high) = (low[axis], high[axis]);
        // Of the grid's planes between the sides, the one that coarser grids have too.
        let step = power_of_two_above(high - low);
        let planes = [step, step * 0.5].map(|step| ((low / step).floor() + 1.0) * step);
        let plane = planes.into_iter().find(|&plane| low < plane && plane < high);
        let Some(plane) = plane.filter(|_| high - low > cell) else { return keep(bounds) };

        let mut halves = [Bounds::empty(); 2];
        for edge in [[0, 1], [1, 2], [2, 3], [3, 0], [2, 0]] {
            let [from, to] = edge.map(|corner| self.corners[corner]);
            let side = usize::from(from[axis] >= plane);
            halves[side] = halves[side].with(quad(from));
            if (to[axis] >= plane) != (from[axis] >= plane) {
                let share = (plane - from[axis]) / (to[axis] - from[axis]);
                let mut crossing = quad(from) + (quad(to) - quad(from)) * share;
                crossing[axis] = plane;
                halves = halves.map(|half| half.with(crossing));
            }
        }
        for half in halves {
            self.boundary(half.intersection(bounds), cell, keep);
        }
    }
}

/// The least power of two that is not below a positive value.
fn power_of_two_above(value: f32) -> f32 {
    const FRACTION: u32 = (1 << (f32::MANTISSA_DIGITS - 1)) - 1;
    f32::from_bits(value.to_bits().wrapping_add(FRACTION) & !FRACTION)
}
