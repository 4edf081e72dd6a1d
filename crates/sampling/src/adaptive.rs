//! Recursive subdivision (Whitted, "An Improved Illumination Model for Shaded Display", 1980).
//!
//! ```text
//! a ──── + ──── ·     A square has a sample at each corner and one at its centre, m.
//! │  +   │      │     The quadrant between a and m takes their mean if they are alike.
//! + ──── m      │     If not it becomes a square itself, which needs the three points +.
//! │             │
//! · ─────────── ·
//! ```
//!
//! A cell's squares are split a level at a time, so that the new points fill packets.

use std::{array, cell::RefCell};

use rand_xoshiro::Xoshiro256PlusPlus;
use raytile_math::{CELL, Rgba};

use crate::{
    Cancelled, Cell, CellPixels, Settings, Strategy, Trace, encoding,
    lattice::{self, Lattice, Point, STEPS},
};

pub(crate) struct Adaptive {
    lattice: Lattice,
    threshold: f32,
    depth: u32,
    srgb: bool,
}

/// A thread's working memory, which grows to fit and serves cell after cell.
#[derive(Default)]
struct Workspace {
    points: Points,
    squares: Vec<Square>,
    quadrants: Vec<Square>,
}

thread_local! {
    static WORKSPACE: RefCell<Workspace> = RefCell::default();
}

#[derive(Clone, Copy)]
struct Square {
    top_left: Point,
    /// The numbers of its corners among the [`Points`], in reading order.
    corners: [u32; 4],
    center: u32,
}

/// The points of a cell, numbered in the order in which they were asked for.
#[derive(Default)]
struct Points {
    places: Vec<Point>,
    /// What the points traced so far have seen: the linear colour and the encoded one.
    seen: Vec<[Rgba; 2]>,
    /// The number of the point at each possible corner. It is never cleared: an entry counts
    /// only if `places` agrees.
    numbers: Vec<u32>,
    /// Corners lie 2^`spacing` steps apart.
    spacing: u32,
}

impl Points {
    fn reset(&mut self, depth: u32) {
        self.places.clear();
        self.seen.clear();
        self.spacing = STEPS.ilog2() - depth;
        self.numbers.resize(self.corners_across().pow(2), 0);
    }

    fn corners_across(&self) -> usize {
        ((CELL as usize * usize::from(STEPS)) >> self.spacing) + 1
    }

    /// The number of a point that no other square can have asked for.
    fn center(&mut self, [x, y]: Point, side: u16) -> u32 {
        self.places.push([x + side / 2, y + side / 2]);
        self.places.len() as u32 - 1
    }

    /// The number of a point that neighbouring squares share.
    fn corner(&mut self, place: Point) -> u32 {
        let [x, y] = place.map(|steps| usize::from(steps >> self.spacing));
        let slot = y * self.corners_across() + x;
        let number = &mut self.numbers[slot];
        if self.places.get(*number as usize) != Some(&place) {
            *number = self.places.len() as u32;
            self.places.push(place);
        }
        *number
    }

    /// The square that fills a pixel.
    fn pixel(&mut self, [x, y]: Point) -> Square {
        let corners = [[x, y], [x + STEPS, y], [x, y + STEPS], [x + STEPS, y + STEPS]];
        let corners = corners.map(|place| self.corner(place));
        Square { top_left: [x, y], corners, center: self.center([x, y], STEPS) }
    }

    /// The square, `side` steps wide, that fills the quadrant at one corner of `parent`.
    fn quadrant(&mut self, parent: &Square, corner: usize, side: u16) -> Square {
        let step = |[x, y]: Point, corner: usize| {
            [x + side * (corner as u16 % 2), y + side * (corner as u16 / 2)]
        };
        let top_left = step(parent.top_left, corner);
        let mut corners = [parent.center; 4];
        corners[corner] = parent.corners[corner];
        for beside in [corner ^ 1, corner ^ 2] {
            corners[beside] = self.corner(step(top_left, beside));
        }
        Square { top_left, corners, center: self.center(top_left, side) }
    }
}

impl Adaptive {
    pub fn new(settings: &Settings) -> Self {
        let Settings { threshold, depth, srgb, .. } = *settings;
        Self { lattice: Lattice::new(settings), threshold, depth, srgb }
    }

    fn subdivide(
        &self,
        cell: &Cell,
        Workspace { points, squares, quadrants }: &mut Workspace,
        trace: &mut Trace<'_>,
        pixels: &mut CellPixels,
    ) -> Result<(), Cancelled> {
        points.reset(self.depth);
        squares.clear();
        lattice::grid(cell.rect.width, cell.rect.height)
            .for_each(|top_left| squares.push(points.pixel(top_left)));

        // Pixels start as the colour of their centre, and gather here how their quadrants differ
        // from it, which keeps a flat colour exact.
        let mut excess = CellPixels::default();
        for level in 0..=self.depth {
            let Points { places, seen, .. } = points;
            self.lattice.trace(cell, &places[seen.len()..], trace, |_, color| {
                seen.push([color, encoding::encode(color, self.srgb)]);
            })?;
            let quadrant_side = STEPS >> (level + 1);
            let quadrant_area = 0.25 / (1 << (2 * level)) as f32;
            quadrants.clear();
            for square in squares.iter() {
                let [x, y] = square.top_left.map(|steps| usize::from(steps / STEPS));
                let [center, encoded_center] = points.seen[square.center as usize];
                if level == 0 {
                    pixels[y][x] = center;
                }
                let (base, mut sum) = (pixels[y][x], excess[y][x]);
                for (corner, &number) in square.corners.iter().enumerate() {
                    let [color, encoded] = points.seen[number as usize];
                    if level < self.depth && self.differ(encoded, encoded_center) {
                        quadrants.push(points.quadrant(square, corner, quadrant_side));
                    } else {
                        let mean = |c: usize| 0.5 * (color[c] + center[c]);
                        sum = array::from_fn(|c| sum[c] + quadrant_area * (mean(c) - base[c]));
                    }
                }
                excess[y][x] = sum;
            }
            if quadrants.is_empty() {
                break;
            }
            std::mem::swap(squares, quadrants);
        }
        let channels = pixels.as_flattened_mut().as_flattened_mut();
        for (channel, excess) in channels.iter_mut().zip(excess.as_flattened().as_flattened()) {
            *channel += excess;
        }
        Ok(())
    }

    fn differ(&self, first: Rgba, second: Rgba) -> bool {
        (0..4).fold(false, |any, c| any | ((first[c] - second[c]).abs() > self.threshold))
    }
}

impl Strategy for Adaptive {
    fn reach(&self) -> f32 {
        0.0
    }

    fn flat_samples(&self, cell: &Cell) -> u64 {
        cell.rect.area() + lattice::corner_count(cell.rect)
    }

    fn render(
        &self,
        cell: &Cell,
        _: &mut Xoshiro256PlusPlus,
        trace: &mut Trace<'_>,
        pixels: &mut CellPixels,
    ) -> Result<(), Cancelled> {
        // Taken out, not borrowed: a `trace` that waits on a thread pool may start another cell.
        let mut workspace = WORKSPACE.take();
        let outcome = self.subdivide(cell, &mut workspace, trace, pixels);
        WORKSPACE.set(workspace);
        outcome
    }
}
