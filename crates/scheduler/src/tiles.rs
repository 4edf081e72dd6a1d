//! Cutting blocks into tiles.

use std::{
    collections::{HashSet, VecDeque},
    num::NonZeroU32,
};

use raytile_math::{CELL, Rect};

use crate::cell::{Cell, cells_touching, clip_to_cells};

/// The most cells that are passed on together. Their 64 KiB of pixels stay in cache.
pub(crate) const LONGEST_RUN: u32 = 16;

/// A tile is at most this fraction of each worker's share of what is left. Cost can vary a
/// hundredfold between cells, and a worker must not be left alone with a costly tile at the end.
const TILES_IN_A_SHARE: u64 = 64;

/// Chooses tiles: squares of a given side, or else runs of cells that shorten towards the end
/// (Polychronopoulos and Kuck's guided self-scheduling).
#[derive(Debug)]
pub(crate) struct Tiler {
    pub side: Option<NonZeroU32>,
    pub workers: u64,
    pub pixels_left: u64,
}

impl Tiler {
    /// The tiles that cover `block`, apart from the cells of `finished` tiles.
    pub fn cut(&mut self, block: Rect, finished: &[Rect]) -> VecDeque<Rect> {
        let finished: HashSet<Cell> = finished.iter().copied().flat_map(cells).collect();
        // Squares would not fit around the finished cells.
        let side = self.side.filter(|_| finished.is_empty()).map(|side| side.get().div_ceil(CELL));
        let height = side.unwrap_or(1);

        let [columns, rows] = cells_touching(block);
        let mut tiles = VecDeque::new();
        for row in rows.clone().step_by(height as usize) {
            let mut start = columns.start;
            while start < columns.end {
                let limit = columns.end.min(start + side.unwrap_or_else(|| self.run_length()));
                let is_finished = |&column: &u32| finished.contains(&Cell::at(column, row));
                let end = (start..limit).find(is_finished).unwrap_or(limit);
                if let Some(tile) =
                    clip_to_cells(block, start..end, row..rows.end.min(row + height))
                {
                    self.pixels_left -= tile.area();
                    tiles.push_back(tile);
                }
                start = end.max(start + 1);
            }
        }
        tiles
    }

    fn run_length(&self) -> u32 {
        let cells_left = self.pixels_left / u64::from(CELL * CELL);
        (cells_left / (self.workers * TILES_IN_A_SHARE)).clamp(1, LONGEST_RUN.into()) as u32
    }
}

fn cells(rect: Rect) -> impl Iterator<Item = Cell> {
    let [columns, rows] = cells_touching(rect);
    rows.flat_map(move |row| columns.clone().map(move |column| Cell::at(column, row)))
}
