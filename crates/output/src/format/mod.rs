//! File formats, each as a header, independent blocks and an ending.

mod deflate;
mod exr;
mod jpeg;
pub(crate) mod part;
mod png;
mod ppm;
mod predictor;
mod tiff;

use std::{fs::File, io, path::Path};

use raytile_scheduler::Blocks;

use crate::{Depth, Error, MAX_SIDE, PixelFormat, Settings, metadata};

/// A band holds about this many bytes, or else one row of cells: enough to compress well, and few
/// enough to stay in cache.
const BAND_BYTES: usize = 128 << 10;

/// The side of a tile in TIFF and OpenEXR files.
const TILE_SIDE: u32 = 256;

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
}

/// How one image is stored.
pub(crate) struct Layout {
    pub blocks: Blocks,
    pub pixel: PixelFormat,
    pub comment: String,
}

impl Layout {
    fn size(&self) -> [u32; 2] {
        [self.blocks.region().width, self.blocks.region().height]
    }

    /// The length of one row of a block.
    pub fn row_bytes(&self, block: u64) -> usize {
        self.blocks.rect(block).width as usize * self.pixel.bytes()
    }
}

/// Where each block begins, if the first begins at `start`.
fn offsets(start: usize, entries: &[Entry]) -> impl Iterator<Item = u64> {
    entries.iter().scan(start as u64, |next, entry| {
        Some(std::mem::replace(next, *next + u64::from(entry.length)))
    })
}

/// The codec and layout for a file, or why it cannot hold the image.
pub(crate) fn choose(path: &Path, settings: &Settings) -> Result<(Box<dyn Codec>, Layout), Error> {
    use Depth::{Eight, Float, Half, Sixteen};

    let Settings { region, encoding, alpha, .. } = *settings;
    let (width, height) = (region.width, region.height);
    let refuse = |limit| Err(Error::Size { path: path.to_owned(), width, height, limit });
    if ![width, height].iter().all(|side| (1..=MAX_SIDE).contains(side)) {
        return refuse(format!("each side must be from 1 to {MAX_SIDE} pixels"));
    }

    let comment = metadata::comment(settings);
    if let Some(shard) = settings.shard {
        let layout = Layout { blocks: part::blocks(region, shard), pixel: part::PIXEL, comment };
        return Ok((Box::new(part::Header::new(shard, settings)), layout));
    }

    let banded = |depth, alpha| {
        let pixel = PixelFormat { depth, encoding, alpha };
        let rows = BAND_BYTES / (width as usize * pixel.bytes());
        (Blocks::bands(region, rows as u32), pixel)
    };
    let tiled = |depth| {
        (Blocks::from_corner(region, [TILE_SIDE; 2]), PixelFormat { depth, encoding, alpha })
    };
    let wanted = settings.depth.unwrap_or(Eight);
    let integer = if wanted == Eight { Eight } else { Sixteen };
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    let (codec, (blocks, pixel)): (Box<dyn Codec>, _) = match extension.to_str() {
        Some("png") => (Box::new(png::Png), banded(integer, alpha)),
        Some("ppm") => (Box::new(ppm::Ppm), banded(integer, false)),
        Some("tif" | "tiff") => (Box::new(tiff::Tiff), tiled(wanted)),
        Some("exr") => (Box::new(exr::Exr), tiled(if wanted == Float { Float } else { Half })),
        Some("jpg" | "jpeg") => match jpeg::exceeded_limit(region) {
            Some(limit) => return refuse(limit),
            None => (Box::new(jpeg::Jpeg), banded(Eight, false)),
        },
        _ => return Err(Error::UnknownFormat { path: path.to_owned() }),
    };
    Ok((codec, Layout { blocks, pixel, comment }))
}
