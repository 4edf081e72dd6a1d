//! What an image file is to hold.

use std::{num::NonZeroU16, time::Duration};

use raytile_math::Rect;
use raytile_scheduler::Shard;
use raytile_settings::{BitDepth, Encoding, Passes};
use serde::{Deserialize, Serialize};

use crate::Key;

/// What an image file is to hold. Start from [`Settings::new`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Settings {
    /// The pixels to write: the whole image, or a crop.
    pub region: Rect,
    /// The whole picture, for a format that records where in it a crop lies.
    pub picture: Option<Rect>,
    /// The curve of integer samples.
    pub encoding: Encoding,
    /// The type of a sample, if not the format's usual one. A format takes the nearest it has.
    pub depth: Option<BitDepth>,
    /// Whether to write coverage, in a format that has it.
    pub alpha: bool,
    /// Pixels to the inch in print, for a format that records it.
    pub dpi: Option<NonZeroU16>,
    /// What to write beside the colour. Only OpenEXR and part files can.
    pub passes: Passes,
    /// Whether the image is denoised. A part then holds the noisy colour and its guides.
    pub denoise: Option<Denoising>,
    /// Write this share of the pixels as a part file, whatever the file's name.
    pub shard: Option<Shard>,
    /// One line on how the image was rendered, for the file's metadata.
    pub description: String,
    /// Everything that decides the pixels. Without it, an unfinished render is not kept.
    pub key: Option<Key>,
    /// How often progress is saved.
    pub save_interval: Duration,
}

/// How noisy pixels become those of the image.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Denoising {
    /// Whether highlights are rolled off afterwards. Done before, it would darken noisy light.
    pub rolloff: bool,
}

impl Settings {
    /// An opaque sRGB image of `region`.
    pub fn new(region: Rect) -> Self {
        Self {
            region,
            picture: None,
            encoding: Encoding::default(),
            depth: None,
            alpha: false,
            dpi: None,
            passes: Passes::NONE,
            denoise: None,
            shard: None,
            description: String::new(),
            key: None,
            save_interval: Duration::from_millis(500),
        }
    }

    /// The passes that a part holds.
    pub(crate) fn passes_of_part(&self) -> Passes {
        self.passes.union(if self.denoise.is_some() { Passes::GUIDES } else { Passes::NONE })
    }

    /// The key, with the settings that all shards of an image must share.
    pub(crate) fn image_key(&self) -> Key {
        let Rect { x, y, width, height } = self.region;
        let samples = format!("{:?} {:?} {}", self.encoding, self.depth, self.alpha);
        let mut key = (self.key.clone().unwrap_or_default())
            .with("the size or crop", format!("{x} {y} {width} {height}"))
            .with("the depth, encoding or transparency", samples);
        if !self.passes.is_empty() {
            key = key.with("the list of passes", self.passes.to_string());
        }
        if let Some(Denoising { rolloff }) = self.denoise {
            key = key.with("the use of the denoiser", [u8::from(rolloff)]);
        }
        key
    }

    /// The key of this one file.
    pub(crate) fn file_key(&self) -> Key {
        let shard = self.shard.map(|shard| shard.to_string());
        self.image_key().with("the shard", shard.unwrap_or_default())
    }
}
