//! JPEG, whose one scan is joined from bands that were encoded apart.
//!
//! A decoder forgets its predictions at a restart marker, so what follows one is the same as the
//! scan of a picture that starts there.

use std::{
    fs::File,
    io::{self, Write},
};

use image::{
    ExtendedColorType,
    codecs::jpeg::{JpegEncoder, PixelDensity},
};
use raytile_math::Rect;

use super::{Codec, Entry, Layout, length_if_ends_with};

const QUALITY: u8 = 95;
/// The most that libjpeg reads.
const MAX_SIDE: u32 = 65_500;
/// The side of the squares that are coded, with no colour subsampled.
const UNIT: u32 = 8;

const FRAME: u8 = 0xc0;
const FIRST_RESTART: u8 = 0xd0;
const END: [u8; 2] = [0xff, 0xd9];
const SCAN: u8 = 0xda;
const RESTART_INTERVAL: u8 = 0xdd;
const JFIF: u8 = 0xe0;
const COMMENT: u8 = 0xfe;

pub(super) fn exceeded_limit(region: Rect) -> Option<String> {
    (region.width.max(region.height) > MAX_SIDE)
        .then(|| format!("a JPEG holds at most {MAX_SIDE} pixels a side; use .png or .tif"))
}

pub(super) struct Jpeg;

impl Codec for Jpeg {
    /// That of a picture of one pixel, given the true size and the length of a band.
    fn header(&self, layout: &Layout) -> Vec<u8> {
        let ([width, height], [_, rows]) = (layout.size(), layout.blocks.size());
        let mut bytes = picture(layout, &[0; 3], 1);
        let size = [height, width].map(|side| (side as u16).to_be_bytes());
        let frame = find(&bytes, FRAME).start;
        bytes[frame + 5..frame + 9].copy_from_slice(size.as_flattened());
        let (scan, units) = (find(&bytes, SCAN), width.div_ceil(UNIT) * (rows / UNIT));
        let interval = segment(RESTART_INTERVAL, &(units as u16).to_be_bytes());
        let comment = segment(COMMENT, layout.comment.as_bytes());
        // The comment comes as early as it may, where a later run looks for it.
        let early = find(&bytes, JFIF).end;
        [&bytes[..early], &comment, &bytes[early..scan.start], &interval, &bytes[scan]].concat()
    }

    fn encode(&self, layout: &Layout, block: u64, pixels: &[u8], stored: &mut Vec<u8>) -> u32 {
        if let Some(earlier) = block.checked_sub(1) {
            stored.extend([0xff, FIRST_RESTART + (earlier % 8) as u8]);
        }
        let band = picture(layout, pixels, layout.size()[0]);
        stored.extend(&band[find(&band, SCAN).end..band.len() - END.len()]);
        0
    }

    fn finish(&self, _layout: &Layout, _entries: &[Entry], file: &mut File) -> io::Result<()> {
        file.write_all(&END)
    }

    fn whole_length(&self, _layout: &Layout, file: &mut File) -> Option<u64> {
        length_if_ends_with(file, END)
    }
}

/// A whole JPEG of these rows.
fn picture(layout: &Layout, pixels: &[u8], width: u32) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = JpegEncoder::new_with_quality(&mut bytes, QUALITY);
    if let Some(dpi) = layout.dpi {
        encoder.set_pixel_density(PixelDensity::dpi(dpi.get()));
    }
    let height = pixels.len() as u32 / 3 / width;
    encoder.encode(pixels, width, height, ExtendedColorType::Rgb8).expect("the size is checked");
    bytes
}

/// Where the first segment with a marker is.
fn find(jpeg: &[u8], marker: u8) -> std::ops::Range<usize> {
    let mut segment = 0..2;
    while jpeg[segment.start + 1] != marker {
        let length = u16::from_be_bytes([jpeg[segment.end + 2], jpeg[segment.end + 3]]);
        segment = segment.end..segment.end + 2 + usize::from(length);
    }
    segment
}

fn segment(marker: u8, data: &[u8]) -> Vec<u8> {
    [&[0xff, marker], &(2 + data.len() as u16).to_be_bytes(), data].concat()
}
