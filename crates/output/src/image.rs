//! An image in memory.

use std::sync::{Mutex, MutexGuard, PoisonError};

use raytile_math::{CELL, Rect, Rgba};
use raytile_scheduler::{Blocks, Sink, SinkError, Tile};

use crate::{BitDepth, Encoding, PixelFormat};

/// Premultiplied linear pixels in memory, 16 bytes each. It can be read while it is rendered.
#[derive(Debug)]
pub struct Image {
    region: Rect,
    pixels: Mutex<Vec<Rgba>>,
}

impl Image {
    /// A transparent image of `region`: the whole picture, or a crop.
    pub fn new(region: Rect) -> Self {
        Self { region, pixels: Mutex::new(vec![[0.0; 4]; region.area() as usize]) }
    }

    /// Where the image lies in the whole picture.
    pub fn region(&self) -> Rect {
        self.region
    }

    /// The pixels so far, row by row. Workers wait while the guard is held.
    pub fn pixels(&self) -> MutexGuard<'_, Vec<Rgba>> {
        self.pixels.lock().unwrap_or_else(PoisonError::into_inner)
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

    fn put(&self, _block: u64, tile: Tile<'_>) -> Result<(), SinkError> {
        let (width, left) = (self.region.width as usize, (tile.rect.x - self.region.x) as usize);
        let mut pixels = self.pixels();
        let rows = pixels.chunks_exact_mut(width).skip((tile.rect.y - self.region.y) as usize);
        for (source, target) in tile.rows().zip(rows) {
            target[left..left + source.len()].copy_from_slice(source);
        }
        Ok(())
    }
}
