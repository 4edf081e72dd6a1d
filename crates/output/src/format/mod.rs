//! File formats, each as a header, independent blocks and an ending.

mod codec;
mod deflate;
mod exr;
mod jpeg;
pub(crate) mod part;
mod png;
mod ppm;
mod predictor;
mod tiff;

use std::path::Path;

use raytile_scheduler::Blocks;

pub(crate) use self::codec::{Codec, Entry, Layout};
use self::codec::{TILE_SIDE, length_if_ends_with, offsets, read_at};
use crate::{BitDepth, Error, MAX_SIDE, PixelFormat, Settings, metadata};

/// A band holds about this many bytes, or else one row of cells: enough to compress well, and few
/// enough to stay in cache.
const BAND_BYTES: usize = 128 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Format {
    Png,
    Ppm,
    Tiff,
    Exr,
    Jpeg,
}

impl Format {
    /// `None` unless it is the name of an image.
    fn of(path: &Path) -> Option<Self> {
        Some(match path.extension()?.to_ascii_lowercase().to_str()? {
            "png" => Self::Png,
            "ppm" => Self::Ppm,
            "tif" | "tiff" => Self::Tiff,
            "exr" => Self::Exr,
            "jpg" | "jpeg" => Self::Jpeg,
            _ => return None,
        })
    }
}

/// The codec and layout for a file, or why it cannot hold the image.
pub(crate) fn choose(path: &Path, settings: &Settings) -> Result<(Box<dyn Codec>, Layout), Error> {
    use BitDepth::{Eight, Float, Half, Sixteen};

    let Settings { region, picture, encoding, alpha, dpi, passes, .. } = *settings;
    let (width, height) = (region.width, region.height);
    let refuse = |limit| Err(Error::Size { path: path.to_owned(), width, height, limit });
    if ![width, height].iter().all(|side| (1..=MAX_SIDE).contains(side)) {
        return refuse(format!("each side must be from 1 to {MAX_SIDE} pixels"));
    }

    let comment = metadata::comment(settings);
    if let Some(shard) = settings.shard {
        if Format::of(path).is_some() && part::is_other_file(path) {
            return Err(Error::PartOverImage { path: path.to_owned() });
        }
        let (blocks, pixel) = (part::blocks(region, shard), part::PIXEL);
        let layout =
            Layout { blocks, pixel, passes: settings.passes_of_part(), comment, picture, dpi };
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
    let format = Format::of(path).ok_or_else(|| Error::UnknownFormat { path: path.to_owned() })?;
    let (codec, (blocks, pixel)): (Box<dyn Codec>, _) = match format {
        Format::Png => (Box::new(png::Png), banded(integer, alpha)),
        Format::Ppm => (Box::new(ppm::Ppm), banded(integer, false)),
        Format::Tiff => (Box::new(tiff::Tiff), tiled(wanted)),
        Format::Exr => (Box::new(exr::Exr), tiled(if wanted == Float { Float } else { Half })),
        Format::Jpeg => match jpeg::exceeded_limit(region) {
            Some(limit) => return refuse(limit),
            None => {
                // Every band but the last must be of one height, wherever a crop starts.
                let (bands, pixel) = banded(Eight, false);
                (Box::new(jpeg::Jpeg), (Blocks::from_corner(region, bands.size()), pixel))
            }
        },
    };
    if !passes.is_empty() && !holds_passes(path) {
        return Err(Error::Passes { path: path.to_owned(), passes });
    }
    Ok((codec, Layout { blocks, pixel, passes, comment, picture, dpi }))
}

/// Whether an image of this name can hold passes.
pub fn holds_passes(path: &Path) -> bool {
    Format::of(path) == Some(Format::Exr)
}
