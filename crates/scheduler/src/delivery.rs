//! Filling a sink from large patches, for work that cannot go cell by cell.

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;
use raytile_math::{CELL, Rect};

use crate::{Blocks, Observer, Patch, Progress, Sink, SinkError, Tile, tiles::LONGEST_RUN};

/// Cuts patches into tiles for a sink, and has it write each block that they complete.
///
/// The patches must cover the sink's region once, from the top, and be the same as in any run that
/// the sink resumes.
pub struct Delivery<'a> {
    sink: &'a dyn Sink,
    blocks: Blocks,
    observer: Option<Observer<'a>>,
    progress: Progress,
    resumed_tiles: HashSet<Rect>,
    /// How many blocks are written.
    written: u64,
    /// How many pixels each later block has.
    filled: HashMap<u64, u64>,
}

impl<'a> Delivery<'a> {
    /// Goes on from what `sink` already holds.
    pub fn new(sink: &'a dyn Sink, observer: Option<Observer<'a>>) -> Self {
        let (blocks, resumed) = (sink.blocks(), sink.resumed());
        let done = resumed.pixels(&blocks);
        let mut filled = HashMap::new();
        for &(block, rect) in &resumed.tiles {
            *filled.entry(block).or_default() += rect.area();
        }
        Self {
            sink,
            blocks,
            observer,
            progress: Progress { done, resumed: done, total: blocks.pixels() },
            resumed_tiles: resumed.tiles.iter().map(|&(_, rect)| rect).collect(),
            written: resumed.blocks,
            filled,
        }
    }

    /// Whether the sink lacks any pixel of `rect`.
    pub fn wants(&self, rect: Rect) -> bool {
        !self.missing(rect).is_empty()
    }

    /// Gives the sink what it lacks of `patch`.
    pub fn put(&mut self, patch: &Patch) -> Result<(), SinkError> {
        for (block, rect) in self.missing(patch.rect) {
            let mut piece = Patch::new(rect, !self.sink.passes().is_empty());
            piece.copy_from(patch);
            let tile = Tile { rect, pixels: &piece.pixels };
            self.sink.put_with_passes(block, tile, &piece.passes)?;
            *self.filled.entry(block).or_default() += rect.area();
            self.progress.done += rect.area();
            if let Some(observer) = self.observer {
                observer(tile, self.progress);
            }
        }
        Ok(())
    }

    /// Encodes the next full blocks on the current rayon pool, and writes them.
    pub fn write_full_blocks(&mut self) -> Result<(), SinkError> {
        let is_full = |block| self.filled.get(&block) == Some(&self.blocks.rect(block).area());
        let count = self.blocks.count();
        let end = (self.written..count).find(|&block| !is_full(block)).unwrap_or(count);
        (self.written..end).into_par_iter().try_for_each(|block| self.sink.encode(block))?;
        for block in self.written..end {
            self.sink.write(block)?;
            self.filled.remove(&block);
            self.written += 1;
        }
        Ok(())
    }

    /// The tiles of `rect` that are still to come, each with its block.
    fn missing(&self, rect: Rect) -> Vec<(u64, Rect)> {
        let unwritten = self.blocks.overlapping(rect).filter(|&(block, _)| block >= self.written);
        let tiles = unwritten.flat_map(|(block, shared)| {
            let runs = Blocks::on_cells(shared, [LONGEST_RUN * CELL, CELL]);
            (0..runs.count()).map(move |run| (block, runs.rect(run)))
        });
        tiles.filter(|(_, tile)| !self.resumed_tiles.contains(tile)).collect()
    }
}
