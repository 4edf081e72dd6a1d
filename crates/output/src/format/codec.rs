//! What every format provides, and what it is told.

use std::{
    fs::File,
    io::{self, Seek, SeekFrom},
    num::NonZeroU16,
};

use raytile_math::Rect;
use raytile_scheduler::Blocks;

use crate::{Passes, PixelFormat, pixel::channels::Channels, record};

/// The side of a tile in TIFF and OpenEXR files.
pub(super) const TILE_SIDE: u32 = 256;

/// What is remembered of a block once it is written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Entry {
    /// The number of bytes written.
    pub length: u32,
    /// The checksum of those bytes.
    pub checksum: u32,
    /// What the codec needs to know for the file's ending.
    pub note: u32,
}

/// A file format.
pub(crate) trait Codec: Send + Sync {
    /// The bytes before the first block.
    fn header(&self, layout: &Layout) -> Vec<u8>;

    /// Appends the stored form of a block's rows of `pixels`, and returns its [`Entry::note`].
    fn encode(&self, _layout: &Layout, _block: u64, pixels: &[u8], stored: &mut Vec<u8>) -> u32 {
        stored.extend_from_slice(pixels);
        0
    }

    /// Completes a file that is positioned after its last block.
    fn finish(&self, _layout: &Layout, _entries: &[Entry], _file: &mut File) -> io::Result<()> {
        Ok(())
    }

    /// How long a finished file must be, by its header or its ending. `None` if that is missing.
    fn whole_length(&self, layout: &Layout, file: &mut File) -> Option<u64>;
}

/// How one image is stored.
pub(crate) struct Layout {
    pub blocks: Blocks,
    pub pixel: PixelFormat,
    pub passes: Passes,
    pub comment: String,
    /// The whole picture, of which the blocks may be a crop.
    pub picture: Option<Rect>,
    pub dpi: Option<NonZeroU16>,
}

impl Layout {
    pub fn size(&self) -> [u32; 2] {
        [self.blocks.region().width, self.blocks.region().height]
    }

    pub fn channels(&self) -> Channels {
        Channels { color: self.pixel, passes: self.passes }
    }

    /// The length of one row of a block.
    pub fn row_bytes(&self, block: u64) -> usize {
        self.blocks.rect(block).width as usize * self.channels().bytes()
    }
}

/// Where each block begins, if the first begins at `start`.
pub(super) fn offsets(start: usize, entries: &[Entry]) -> impl Iterator<Item = u64> {
    entries.iter().scan(start as u64, |next, entry| {
        Some(std::mem::replace(next, *next + u64::from(entry.length)))
    })
}

/// The `N` bytes at `offset`.
pub(super) fn read_at<const N: usize>(file: &mut File, offset: u64) -> Option<[u8; N]> {
    file.seek(SeekFrom::Start(offset)).ok()?;
    record::array(file)
}

/// The length of a file that ends with `ending`.
pub(super) fn length_if_ends_with<const N: usize>(file: &mut File, ending: [u8; N]) -> Option<u64> {
    let start = file.seek(SeekFrom::End(-(N as i64))).ok()?;
    (record::array(file)? == ending).then_some(start + N as u64)
}
