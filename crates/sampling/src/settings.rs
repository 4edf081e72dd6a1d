//! What users may choose about sampling.

use raytile_settings::{DEFAULT_ADAPTIVE_DEPTH, DEFAULT_ADAPTIVE_THRESHOLD, Filter, ShutterCurve};

use crate::{BATCH, LONG_BATCH};

/// The choices that strategies are built from. Each strategy reads those that apply to it, and
/// takes them to be within the limits that the scene format checks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// Samples a pixel. `None` is the strategy's own default.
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
    /// For `adaptive`: how many times a pixel may be split.
    pub depth: u32,
    /// For `auto`: the standard error to stop at, as a share of the encoded range. `None` is the
    /// default.
    pub noise: Option<f32>,
    /// The largest linear value of one sample.
    pub clamp: Option<f32>,
    /// Whether the lighting model gains from batches of [`LONG_BATCH`] packets.
    pub has_long_batches: bool,
    /// How bright a sample may be that finds light only by chance, or 0 if none does.
    pub brightest_sparkle: f32,
}

impl Settings {
    /// How many packets are best traced at once.
    pub fn batch(&self) -> usize {
        if self.has_long_batches { LONG_BATCH } else { BATCH }
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            spp: None,
            filter: Filter::default(),
            curve: ShutterCurve::default(),
            seed: 0,
            srgb: true,
            threshold: DEFAULT_ADAPTIVE_THRESHOLD as f32,
            depth: DEFAULT_ADAPTIVE_DEPTH,
            noise: None,
            clamp: None,
            has_long_batches: false,
            brightest_sparkle: 0.0,
        }
    }
}
