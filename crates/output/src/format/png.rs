//! PNG, whose one zlib stream is joined from bands that were compressed apart.

use std::{
    fs::File,
    io::{self, Write},
};

use zlib_rs::adler32::adler32_combine;

use super::{Codec, Entry, Layout, deflate, length_if_ends_with, predictor};
use crate::{Encoding, metadata::SOFTWARE, record::checksum};

const SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";
const TRUECOLOR: u8 = 2;
const TRUECOLOR_WITH_ALPHA: u8 = 6;
const PERCEPTUAL_INTENT: u8 = 0;
const METRE: u8 = 1;
const METRES_PER_INCH: f64 = 0.0254;
const FILTER_SUB: u8 = 1;
const FILTER_UP: u8 = 2;
/// An empty deflate block that is marked as the last.
const END_OF_DEFLATE: [u8; 2] = [0x03, 0x00];
/// The last chunk: no data, its name, and its checksum.
const END: [u8; 12] = *b"\0\0\0\0IEND\xae\x42\x60\x82";

pub(super) struct Png;

impl Codec for Png {
    fn header(&self, layout: &Layout) -> Vec<u8> {
        let Layout { pixel, comment, .. } = layout;
        let mut bytes = SIGNATURE.to_vec();
        chunk(&mut bytes, b"IHDR", |data| {
            data.extend(layout.size().into_iter().flat_map(u32::to_be_bytes));
            let color = if pixel.alpha { TRUECOLOR_WITH_ALPHA } else { TRUECOLOR };
            data.extend([8 * pixel.sample_bytes() as u8, color, 0, 0, 0]);
        });
        if pixel.encoding == Encoding::Srgb {
            chunk(&mut bytes, b"sRGB", |data| data.push(PERCEPTUAL_INTENT));
        }
        if let Some(dpi) = layout.dpi {
            let density = ((f64::from(dpi.get()) / METRES_PER_INCH).round() as u32).to_be_bytes();
            chunk(&mut bytes, b"pHYs", |data| {
                data.extend([&density[..], &density, &[METRE]].concat())
            });
        }
        for text in [format!("Software\0{SOFTWARE}"), format!("Comment\0{comment}")] {
            chunk(&mut bytes, b"tEXt", |data| data.extend(text.bytes()));
        }
        bytes
    }

    fn encode(&self, layout: &Layout, block: u64, pixels: &[u8], stored: &mut Vec<u8>) -> u32 {
        let row_bytes = layout.row_bytes(block);
        let row = |y: usize| &pixels[y * row_bytes..][..row_bytes];
        let filter = |y: usize, out: &mut Vec<u8>| {
            // The row above the first belongs to another band, which may not be rendered yet.
            if y == 0 {
                out.push(FILTER_SUB);
                predictor::byte_differences(row(0), layout.pixel.bytes(), out);
            } else {
                out.push(FILTER_UP);
                predictor::subtract(row(y), row(y - 1), out);
            }
        };
        chunk(stored, b"IDAT", |data| {
            if block == 0 {
                data.extend(deflate::ZLIB_HEADER);
            }
            deflate::piece(data, pixels.len() / row_bytes, filter)
        })
    }

    fn finish(&self, layout: &Layout, entries: &[Entry], file: &mut File) -> io::Result<()> {
        let sum = (0..).zip(entries).fold(deflate::ADLER_START, |sum, (block, entry)| {
            let rows = u64::from(layout.blocks.rect(block).height);
            adler32_combine(sum, entry.note, rows * (1 + layout.row_bytes(block) as u64))
        });
        let mut bytes = Vec::new();
        chunk(&mut bytes, b"IDAT", |data| {
            data.extend(END_OF_DEFLATE);
            data.extend(sum.to_be_bytes());
        });
        bytes.extend(END);
        file.write_all(&bytes)
    }

    fn whole_length(&self, _layout: &Layout, file: &mut File) -> Option<u64> {
        length_if_ends_with(file, END)
    }
}

/// Appends a chunk of the data that `fill` appends.
fn chunk<T>(bytes: &mut Vec<u8>, name: &[u8; 4], fill: impl FnOnce(&mut Vec<u8>) -> T) -> T {
    let start = bytes.len();
    bytes.extend([0; 4]);
    bytes.extend(name);
    let result = fill(bytes);
    let length = (bytes.len() - start - 8) as u32;
    bytes[start..start + 4].copy_from_slice(&length.to_be_bytes());
    bytes.extend(checksum(&bytes[start + 4..]).to_be_bytes());
    result
}
