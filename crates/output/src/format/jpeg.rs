//! JPEG. The draft holds plain pixels, and the whole image is encoded at the end.

use std::{
    fs::File,
    io::{self, Read, Seek},
};

use image::{
    ExtendedColorType,
    codecs::jpeg::{JpegEncoder, PixelDensity},
};
use raytile_math::Rect;

use super::{Codec, Layout, length_if_ends_with};

const QUALITY: u8 = 95;
/// The most that libjpeg reads.
const MAX_SIDE: u32 = 65_500;
/// The pixels must fit in memory, at three bytes each.
const MAX_MEGAPIXELS: u64 = 100;
const END_MARKER: [u8; 2] = [0xff, 0xd9];
const COMMENT_MARKER: [u8; 2] = [0xff, 0xfe];
/// The length of the start marker and the JFIF segment, which must come first.
const JFIF_END: usize = 20;

pub(super) fn exceeded_limit(region: Rect) -> Option<String> {
    let fits =
        region.width.max(region.height) <= MAX_SIDE && region.area() <= MAX_MEGAPIXELS * 1_000_000;
    (!fits).then(|| {
        format!(
            "a JPEG holds at most {MAX_MEGAPIXELS} million pixels and {MAX_SIDE} a side; \
             use .png or .tif"
        )
    })
}

pub(super) struct Jpeg;

impl Codec for Jpeg {
    fn header(&self, _layout: &Layout) -> Vec<u8> {
        Vec::new()
    }

    fn transcode(&self, layout: &Layout, file: &mut File) -> io::Result<Option<Vec<u8>>> {
        let (mut pixels, mut jpeg) = (Vec::new(), Vec::new());
        file.rewind()?;
        file.read_to_end(&mut pixels)?;

        let [width, height] = layout.size();
        let mut encoder = JpegEncoder::new_with_quality(&mut jpeg, QUALITY);
        if let Some(dpi) = layout.dpi {
            encoder.set_pixel_density(PixelDensity::dpi(dpi.get()));
        }
        encoder
            .encode(&pixels, width, height, ExtendedColorType::Rgb8)
            .map_err(io::Error::other)?;
        let length = (2 + layout.comment.len() as u16).to_be_bytes();
        let segment = [&COMMENT_MARKER, &length, layout.comment.as_bytes()].concat();
        jpeg.splice(JFIF_END..JFIF_END, segment);
        Ok(Some(jpeg))
    }

    fn whole_length(&self, _layout: &Layout, file: &mut File) -> Option<u64> {
        length_if_ends_with(file, END_MARKER)
    }
}
