//! What an image file is to hold.

use std::{fmt, time::Duration};

use raytile_math::Rect;
use raytile_scheduler::Shard;
use serde::{Deserialize, Serialize};

use crate::Key;

/// The longest side of an image, in pixels.
pub const MAX_SIDE: u32 = 1_000_000;

/// How integer samples stand for linear light.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Encoding {
    /// The sRGB curve. Files are tagged where they can be.
    #[default]
    Srgb,
    /// The values as they are, untagged.
    Linear,
}

/// The type of a sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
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

impl fmt::Display for Depth {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Eight => "8-bit",
            Self::Sixteen => "16-bit",
            Self::Half => "half-float",
            Self::Float => "float",
        })
    }
}

/// What an image file is to hold. Start from [`Settings::new`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Settings {
    /// The pixels to write: the whole image, or a crop.
    pub region: Rect,
    /// The curve of integer samples.
    pub encoding: Encoding,
    /// The type of a sample, if not the format's usual one. A format takes the nearest it has.
    pub depth: Option<Depth>,
    /// Whether to write coverage, in a format that has it.
    pub alpha: bool,
    /// Write this share of the pixels as a part file, whatever the file's name.
    pub shard: Option<Shard>,
    /// One line on how the image was rendered, for the file's metadata.
    pub description: String,
    /// Everything that decides the pixels. Without it, an unfinished render is not kept.
    pub key: Option<Key>,
    /// How often progress is saved.
    pub save_interval: Duration,
}

impl Settings {
    /// An opaque sRGB image of `region`.
    pub fn new(region: Rect) -> Self {
        Self {
            region,
            encoding: Encoding::Srgb,
            depth: None,
            alpha: false,
            shard: None,
            description: String::new(),
            key: None,
            save_interval: Duration::from_millis(500),
        }
    }

    /// The key, with the settings that all shards of an image must share.
    pub(crate) fn image_key(&self) -> Key {
        let Rect { x, y, width, height } = self.region;
        let samples = format!("{:?} {:?} {}", self.encoding, self.depth, self.alpha);
        (self.key.clone().unwrap_or_default())
            .with("the size or crop", format!("{x} {y} {width} {height}"))
            .with("the depth, encoding or transparency", samples)
    }

    /// The key of this one file.
    pub(crate) fn file_key(&self) -> Key {
        let shard = self.shard.map(|shard| shard.to_string());
        self.image_key().with("the shard", shard.unwrap_or_default())
    }
}
