//! Where finished pixels go.

use std::{error::Error, slice::ChunksExact};

use raytile_math::{Rect, Rgba};
use raytile_settings::Passes;

use crate::{Blocks, PassPixel};

/// Why a sink could not go on.
pub type SinkError = Box<dyn Error + Send + Sync>;

/// Finished pixels: one or more cells side by side, less whatever lies outside their block.
#[derive(Clone, Copy, Debug)]
pub struct Tile<'a> {
    /// Where the pixels lie in the whole image, not in the crop.
    pub rect: Rect,
    /// The pixels, row by row.
    pub pixels: &'a [Rgba],
}

impl<'a> Tile<'a> {
    /// The rows, from the top.
    pub fn rows(self) -> ChunksExact<'a, Rgba> {
        self.pixels.chunks_exact(self.rect.width as usize)
    }
}

/// The work that a sink holds from an earlier run.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Resumed {
    /// How many blocks, from the first, are written.
    pub blocks: u64,
    /// The tiles put into later blocks, each with its block.
    pub tiles: Vec<(u64, Rect)>,
}

impl Resumed {
    /// The number of pixels that need no rendering.
    pub fn pixels(&self, blocks: &Blocks) -> u64 {
        let written: u64 = (0..self.blocks).map(|block| blocks.rect(block).area()).sum();
        written + self.tiles.iter().map(|(_, rect)| rect.area()).sum::<u64>()
    }
}

/// A destination for pixels, called from all workers at once.
///
/// Each block is filled by [`put`](Self::put), then encoded, then written. Only a bounded run of
/// blocks is ever between its first `put` and its `write`.
pub trait Sink: Sync {
    /// The pixels wanted, in the order of writing.
    fn blocks(&self) -> Blocks;

    /// What need not be rendered again.
    fn resumed(&self) -> Resumed {
        Resumed::default()
    }

    /// Takes part of a block. Each pixel comes once.
    fn put(&self, block: u64, tile: Tile<'_>) -> Result<(), SinkError>;

    /// The passes wanted beside the colour.
    fn passes(&self) -> Passes {
        Passes::NONE
    }

    /// As [`put`](Self::put), with the passes of each of the tile's pixels. They are empty unless
    /// the sink wants some.
    fn put_with_passes(
        &self,
        block: u64,
        tile: Tile<'_>,
        _passes: &[PassPixel],
    ) -> Result<(), SinkError> {
        self.put(block, tile)
    }

    /// Whether the pixels are kept for a denoiser, as a shard's are for the merge. They then come as
    /// they were sampled, with no roll-off.
    fn is_denoised_later(&self) -> bool {
        false
    }

    /// Prepares a full block for writing. Blocks come in any order, several at a time.
    fn encode(&self, _block: u64) -> Result<(), SinkError> {
        Ok(())
    }

    /// Writes an encoded block. Blocks come in order, one at a time.
    fn write(&self, _block: u64) -> Result<(), SinkError> {
        Ok(())
    }
}
