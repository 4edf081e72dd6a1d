//! The fixed grid of cells, and their random numbers.

use std::ops::Range;

use rand_xoshiro::{
    SplitMix64, Xoshiro256PlusPlus,
    rand_core::{Rng, SeedableRng},
};
use raytile_math::{CELL, Rect, Rgba};

/// The pixels of a cell, row by row.
pub type CellPixels = [Rgba; (CELL * CELL) as usize];

/// The generator that a worker reseeds for each cell.
pub type CellRng = Xoshiro256PlusPlus;

/// A square of [`CELL`] pixels a side. It may reach past the crop and the image's edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cell {
    /// The first column of pixels, a multiple of [`CELL`].
    pub x: u32,
    /// The first row of pixels, a multiple of [`CELL`].
    pub y: u32,
}

impl Cell {
    /// The pixels that the cell covers.
    pub fn rect(self) -> Rect {
        Rect { x: self.x, y: self.y, width: CELL, height: CELL }
    }

    /// The cell's generator, which depends on nothing but the arguments.
    pub fn rng(self, seed: u64, frame: u64) -> CellRng {
        let position = u64::from(self.y) << 32 | u64::from(self.x);
        // Each step is one to one, so no two cells of a frame share a stream.
        let mix = |state: u64, word: u64| SplitMix64::seed_from_u64(state ^ word).next_u64();
        CellRng::seed_from_u64([seed, frame, position].into_iter().fold(0, mix))
    }

    pub(crate) fn at(column: u32, row: u32) -> Self {
        Self { x: column * CELL, y: row * CELL }
    }
}

/// The columns and rows of the cells that touch `rect`.
pub(crate) fn cells_touching(rect: Rect) -> [Range<u32>; 2] {
    [rect.x / CELL..rect.right().div_ceil(CELL), rect.y / CELL..rect.bottom().div_ceil(CELL)]
}

/// The part of `rect` that lies in the given columns and rows of cells.
pub(crate) fn clip_to_cells(rect: Rect, columns: Range<u32>, rows: Range<u32>) -> Option<Rect> {
    let Cell { x, y } = Cell::at(columns.start, rows.start);
    let (width, height) = (columns.len() as u32 * CELL, rows.len() as u32 * CELL);
    rect.intersection(Rect { x, y, width, height })
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn every_seed_frame_and_position_has_its_own_stream() {
        // In a 65,536-wide image the last two rows hold pixels whose indices are 2³² apart.
        let cells = [(0, 0), (16, 0), (0, 16), (69_984, 69_984), (32, 16), (32, 65_552)];
        let mut first_draws = HashSet::new();
        for (x, y) in cells {
            for (seed, frame) in [(0, 0), (0, 1), (1, 0), (1, 1), (16, 0), (1 << 32, 0)] {
                assert!(first_draws.insert(Cell { x, y }.rng(seed, frame).next_u64()));
            }
        }
    }
}
