//! An image in memory.

use std::sync::{Mutex, MutexGuard, PoisonError};

use rayon::{iter::repeat_n, prelude::*};
use raytile_math::{CELL, Rect, Rgba};
use raytile_scheduler::{Blocks, PassPixel, Patch, Sink, SinkError, Tile, copy_overlap};

use crate::{BitDepth, Encoding, Passes, PixelFormat, pending::lock};

/// Premultiplied linear pixels in memory, 16 bytes each, and 32 more with any passes. It can be read
/// while it is rendered.
#[derive(Debug)]
pub struct Image {
    region: Rect,
    pixels: Mutex<Vec<Rgba>>,
    passes: Passes,
    pass_pixels: Mutex<Vec<PassPixel>>,
}

impl Image {
    /// A transparent image of `region`: the whole picture, or a crop.
    pub fn new(region: Rect) -> Self {
        Self::with_passes(region, Passes::NONE)
    }

    /// An image that also takes `passes`.
    pub fn with_passes(region: Rect, passes: Passes) -> Self {
        let Patch { pixels, passes: pass_pixels, .. } = Patch::new(region, !passes.is_empty());
        Self { region, pixels: pixels.into(), passes, pass_pixels: pass_pixels.into() }
    }

    /// The same, filled on the current rayon pool. Workers would otherwise fetch its pages one at a
    /// time, as each holds the lock.
    pub fn in_parallel(region: Rect, passes: Passes) -> Self {
        fn plane<T: Clone + Send>(value: T, length: usize) -> Mutex<Vec<T>> {
            Mutex::new(repeat_n(value, length).with_min_len(1 << 14).collect())
        }
        let area = region.area() as usize;
        let pass_pixels = plane(PassPixel::BACKGROUND, if passes.is_empty() { 0 } else { area });
        Self { region, pixels: plane([0.0; 4], area), passes, pass_pixels }
    }

    /// Where the image lies in the whole picture.
    pub fn region(&self) -> Rect {
        self.region
    }

    /// The pixels so far, row by row. Workers wait while the guard is held.
    pub fn pixels(&self) -> MutexGuard<'_, Vec<Rgba>> {
        lock(&self.pixels)
    }

    /// Likewise the passes of each pixel. Empty if the image takes none.
    pub fn pass_pixels(&self) -> MutexGuard<'_, Vec<PassPixel>> {
        lock(&self.pass_pixels)
    }

    /// A copy of a rectangle.
    pub fn read(&self, rect: Rect) -> Patch {
        let mut patch = Patch::new(rect, !self.passes.is_empty());
        copy_overlap(&self.pixels(), self.region, &mut patch.pixels, rect);
        copy_overlap(&self.pass_pixels(), self.region, &mut patch.passes, rect);
        patch
    }

    /// The pixels, row by row.
    pub fn into_pixels(self) -> Vec<Rgba> {
        self.pixels.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    /// Four bytes a pixel with straight alpha, as in a PNG file or on a canvas.
    pub fn to_rgba8(&self, encoding: Encoding) -> Vec<u8> {
        let pixels = self.pixels();
        let mut bytes = vec![0; 4 * pixels.len()];
        PixelFormat { depth: BitDepth::Eight, encoding, alpha: true }.pack(&pixels, &mut bytes);
        bytes
    }
}

impl Sink for Image {
    fn blocks(&self) -> Blocks {
        Blocks::bands(self.region, 4 * CELL)
    }

    fn put(&self, block: u64, tile: Tile<'_>) -> Result<(), SinkError> {
        self.put_with_passes(block, tile, &[])
    }

    fn passes(&self) -> Passes {
        self.passes
    }

    fn put_with_passes(
        &self,
        _block: u64,
        tile: Tile<'_>,
        passes: &[PassPixel],
    ) -> Result<(), SinkError> {
        copy_overlap(tile.pixels, tile.rect, &mut self.pixels(), self.region);
        copy_overlap(passes, tile.rect, &mut self.pass_pixels(), self.region);
        Ok(())
    }
}
