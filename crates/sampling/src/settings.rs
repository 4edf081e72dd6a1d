//! What users may choose about sampling, and its limits.

use crate::{Filter, ShutterCurve};

/// The most samples a pixel may take.
pub const MAX_SPP: u32 = 1 << 20;

/// The most times that `adaptive` may split a pixel.
pub const MAX_DEPTH: u32 = 6;

/// The choices that strategies are built from. Each strategy reads those that apply to it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// Samples a pixel, from 1 to [`MAX_SPP`]. `None` is the strategy's own default.
    pub spp: Option<u32>,
    /// How samples are spread around the pixel's centre.
    pub filter: Filter,
    /// How samples are spread over the shutter interval.
    pub curve: ShutterCurve,
    /// The render's seed, from which tables of patterns are drawn.
    pub seed: u64,
    /// Whether the image is encoded as sRGB. Differences and noise are judged after encoding.
    pub srgb: bool,
    /// For `adaptive`: the difference, as a share of the encoded range, that splits a quadrant.
    pub threshold: f32,
    /// For `adaptive`: how many times a pixel may be split, up to [`MAX_DEPTH`].
    pub depth: u32,
    /// For `auto`: the standard error to stop at, as a share of the encoded range. `None` is the
    /// default.
    pub noise: Option<f32>,
    /// The largest linear value of one sample.
    pub clamp: Option<f32>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            spp: None,
            filter: Filter::default(),
            curve: ShutterCurve::default(),
            seed: 0,
            srgb: true,
            threshold: 0.05,
            depth: 3,
            noise: None,
            clamp: None,
        }
    }
}

/// A setting is out of range.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{key}` must be {expected}")]
pub struct InvalidSetting {
    /// The setting's name in a scene file.
    pub key: &'static str,
    /// The values that it may have.
    pub expected: String,
}

impl Settings {
    /// Checks every range. Constructors of strategies expect settings that pass.
    ///
    /// # Errors
    /// Names the first setting that is out of range.
    pub fn validate(&self) -> Result<(), InvalidSetting> {
        let require = |holds: bool, key, expected: &str| {
            if holds { Ok(()) } else { Err(InvalidSetting { key, expected: expected.into() }) }
        };
        let spp_fits = self.spp.is_none_or(|spp| (1..=MAX_SPP).contains(&spp));
        require(spp_fits, "spp", &format!("from 1 to {MAX_SPP}"))?;
        require(self.depth <= MAX_DEPTH, "depth", &format!("at most {MAX_DEPTH}"))?;
        require(self.threshold >= 0.0, "threshold", "0 or more")?;
        require(self.noise.is_none_or(|noise| noise >= 0.0), "noise", "0 or more")?;
        require(self.clamp.is_none_or(|clamp| clamp > 0.0), "clamp", "more than 0")
    }
}
