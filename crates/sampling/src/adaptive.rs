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

use std::cell::RefCell;

use rand_xoshiro::Xoshiro256PlusPlus;
use raytile_math::{CELL, Rgba, dispatch, simd::*};

use crate::{
    Cancelled, Cell, CellPixels, Settings, Strategy, Trace, color, encoding,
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
    /// What the points traced so far have seen.
    colors: Vec<Rgba>,
    /// The same, as the image would hold it.
    encoded: Vec<Rgba>,
    /// The number of the point at each possible corner. It is never cleared: an entry counts
    /// only if `places` agrees.
    numbers: Vec<u32>,
    /// Corners lie 2^`spacing` steps apart.
    spacing: u32,
}

impl Points {
    fn reset(&mut self, depth: u32) {
        self.places.clear();
        self.colors.clear();
        self.encoded.clear();
        self.spacing = STEPS.ilog2() - depth;
        self.numbers.resize(self.corners_across().pow(2), 0);
    }

    fn corners_across(&self) -> usize {
        ((CELL as usize * usize::from(STEPS)) >> self.spacing) + 1
    }

    /// The number of a point that no other square can have asked for.
    #[inline(always)]
    fn center(&mut self, [x, y]: Point, side: u16) -> u32 {
        self.places.push([x + side / 2, y + side / 2]);
        self.places.len() as u32 - 1
    }

    /// The number of a point that neighbouring squares share.
    #[inline(always)]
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
    #[inline(always)]
    fn pixel(&mut self, top_left: Point) -> Square {
        let mut corners = [0; 4];
        for (corner, number) in corners.iter_mut().enumerate() {
            *number = self.corner(corner_of(top_left, STEPS, corner));
        }
        Square { top_left, corners, center: self.center(top_left, STEPS) }
    }

    /// The square, `side` steps wide, that fills the quadrant at one corner of `parent`.
    #[inline(always)]
    fn quadrant(&mut self, parent: &Square, corner: usize, side: u16) -> Square {
        let top_left = corner_of(parent.top_left, side, corner);
        let mut corners = [parent.center; 4];
        corners[corner] = parent.corners[corner];
        for beside in [corner ^ 1, corner ^ 2] {
            corners[beside] = self.corner(corner_of(top_left, side, beside));
        }
        Square { top_left, corners, center: self.center(top_left, side) }
    }
}

/// A corner of a square, numbered in reading order.
#[inline(always)]
fn corner_of([x, y]: Point, side: u16, corner: usize) -> Point {
    [x + side * (corner as u16 % 2), y + side * (corner as u16 / 2)]
}

impl Adaptive {
    pub fn new(settings: &Settings) -> Self {
        let Settings { threshold, depth, srgb, .. } = *settings;
        Self { lattice: Lattice::new(settings), threshold, depth, srgb }
    }

    #[inline(always)]
    fn subdivide<S: Simd>(
        &self,
        simd: S,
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
            self.trace_new_points(simd, cell, points, trace)?;
            let quadrant_side = STEPS >> (level + 1);
            let quadrant_area = 0.25 / (1 << (2 * level)) as f32;
            quadrants.clear();
            for square in squares.iter() {
                let [x, y] = square.top_left.map(|steps| usize::from(steps / STEPS));
                let center = f32x4::load_array(simd, points.colors[square.center as usize]);
                let encoded_center =
                    f32x4::load_array(simd, points.encoded[square.center as usize]);
                if level == 0 {
                    center.store_array(&mut pixels[y][x]);
                }
                let base = f32x4::load_array(simd, pixels[y][x]);
                let mut sum = f32x4::load_array(simd, excess[y][x]);
                for (corner, &number) in square.corners.iter().enumerate() {
                    let encoded = f32x4::load_array(simd, points.encoded[number as usize]);
                    let differs = (encoded - encoded_center).abs().simd_gt(self.threshold);
                    if level < self.depth && differs.any_true() {
                        quadrants.push(points.quadrant(square, corner, quadrant_side));
                    } else {
                        let color = f32x4::load_array(simd, points.colors[number as usize]);
                        sum += ((color + center) * 0.5 - base) * quadrant_area;
                    }
                }
                sum.store_array(&mut excess[y][x]);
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

    #[inline(always)]
    fn trace_new_points<S: Simd>(
        &self,
        simd: S,
        cell: &Cell,
        Points { places, colors, encoded, .. }: &mut Points,
        trace: &mut Trace<'_>,
    ) -> Result<(), Cancelled> {
        self.lattice.trace(
            simd,
            cell,
            &places[colors.len()..],
            trace,
            #[inline(always)]
            |_, channels| {
                colors.extend(color::transpose(channels));
                encoded.extend(color::transpose(encoding::encode(channels, self.srgb)));
            },
        )?;
        colors.truncate(places.len());
        encoded.truncate(places.len());
        Ok(())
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
        let outcome = dispatch!(cell.level, simd => self.subdivide(simd, cell, &mut workspace, trace, pixels));
        WORKSPACE.set(workspace);
        outcome
    }
}
