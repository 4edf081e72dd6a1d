//! Binary PPM: a line of text, then the pixels as they are.

use std::fs::File;

use super::{Codec, Layout};
use crate::BitDepth;

pub(super) struct Ppm;

impl Codec for Ppm {
    fn header(&self, layout: &Layout) -> Vec<u8> {
        let [width, height] = layout.size();
        let top = if layout.pixel.depth == BitDepth::Eight { 255 } else { 65535 };
        format!("P6\n# {}\n{width} {height}\n{top}\n", layout.comment).into_bytes()
    }

    fn whole_length(&self, layout: &Layout, _file: &mut File) -> Option<u64> {
        Some(
            self.header(layout).len() as u64 + layout.blocks.pixels() * layout.pixel.bytes() as u64,
        )
    }
}
