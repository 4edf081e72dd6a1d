//! What an image file is to hold.

use raytile_math::Rect;

/// The longest side of an image, in pixels.
pub const MAX_SIDE: u32 = 1_000_000;

/// How integer samples stand for linear light.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Encoding {
    /// The sRGB curve. Files are tagged where they can be.
    #[default]
    Srgb,
    /// The values as they are, untagged.
    Linear,
}

/// The type of a sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    /// An 8-bit integer.
    Eight,
    /// A 16-bit integer.
    Sixteen,
    /// A 16-bit float: linear and unclamped.
    Half,
    /// A 32-bit float: linear and unclamped.
    Float,
}

/// What an image file is to hold. Start from [`Settings::new`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Settings {
    /// The pixels to write: the whole image, or a crop.
    pub region: Rect,
    /// The curve of integer samples.
    pub encoding: Encoding,
    /// The type of a sample, if not the format's usual one.
    pub depth: Option<Depth>,
    /// Whether to write coverage, in a format that has it.
    pub alpha: bool,
}

impl Settings {
    /// An opaque sRGB image of `region`.
    pub fn new(region: Rect) -> Self {
        Self { region, encoding: Encoding::Srgb, depth: None, alpha: false }
    }
}
