//! Binary PPM: a line of text, then the pixels as they are.

use super::{Codec, Layout};
use crate::BitDepth;

pub(super) struct Ppm;

impl Codec for Ppm {
    fn header(&self, layout: &Layout) -> Vec<u8> {
        let [width, height] = layout.size();
        let top = if layout.pixel.depth == BitDepth::Eight { 255 } else { 65535 };
        format!("P6\n# {}\n{width} {height}\n{top}\n", layout.comment).into_bytes()
    }
}
