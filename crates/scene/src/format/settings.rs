//! The `image`, `shutter`, `sampling` and `lighting` tables.

use raytile_settings::{
    BitDepth, DEFAULT_ADAPTIVE_DEPTH, DEFAULT_ADAPTIVE_THRESHOLD, Encoding, Filter, LightingKind,
    Passes, ShutterCurve, StrategyKind, is_default,
};
use serde::{Deserialize, Serialize};

use super::{Background, Color, Environment, Options};

/// The size of the picture, and how its values are stored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Image {
    /// The width and height in pixels.
    pub size: [u32; 2],
    /// What shows where rays hit nothing.
    pub background: Background,
    /// How integer formats store light.
    pub encoding: Encoding,
    /// Stops by which to brighten the picture.
    #[serde(skip_serializing_if = "is_default")]
    pub exposure: f64,
    /// Whether highlights fade into white rather than clip.
    #[serde(skip_serializing_if = "is_default")]
    pub rolloff: bool,
    /// The type of a stored value. The default depends on the file format.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub depth: Option<BitDepth>,
    /// Pixels to the inch in print, which PNG, TIFF and JPEG files record.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dpi: Option<u32>,
    /// What to store beside the colour. They need OpenEXR or a part file.
    #[serde(skip_serializing_if = "is_default")]
    pub passes: Passes,
    /// Whether to remove noise with Intel Open Image Denoise, which must be installed.
    #[serde(skip_serializing_if = "is_default")]
    pub denoise: bool,
}

impl Default for Image {
    fn default() -> Self {
        Self {
            size: [1280, 960],
            background: Background::Color(Color::Grey(0.0)),
            encoding: Encoding::default(),
            exposure: 0.0,
            rolloff: false,
            depth: None,
            dpi: None,
            passes: Passes::NONE,
            denoise: false,
        }
    }
}

/// When the picture is taken.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Shutter {
    /// The times at which the shutter opens and closes.
    pub interval: [f64; 2],
    /// How time is weighted across the interval.
    pub curve: ShutterCurve,
    /// Frame k shifts the interval by k of these.
    pub frame_step: f64,
    /// The frame of the animation that a single picture shows. Without it, that is a still picture.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frame: Option<u32>,
}

impl Default for Shutter {
    fn default() -> Self {
        Self { interval: [0.0, 1.0], curve: ShutterCurve::default(), frame_step: 1.0, frame: None }
    }
}

/// Where rays go within each pixel.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Sampling {
    /// The antialiasing strategy, built in or registered; `"auto"` by default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub aa: Option<String>,
    /// Samples for each pixel, 16 by default. For `auto` it is the cap, by default 256 for most pixels.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spp: Option<u32>,
    /// How samples are spread around a pixel's centre.
    pub filter: Filter,
    /// Picks the random numbers.
    pub seed: u64,
    /// For `adaptive`: the difference, as a share of the encoded range, that splits a quadrant.
    pub threshold: f64,
    /// For `adaptive`: how often a quadrant may be split.
    pub depth: u32,
    /// For `auto`: the standard error to reach, as a share of the encoded range. By default 0.04,
    /// or 0.019 with soft light, rough reflections or a lens, and 0.016 with the default lights.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub noise: Option<f64>,
    /// The largest linear value of one sample; off by default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clamp: Option<f64>,
    /// Whether to show the rays that each pixel takes, in place of the picture.
    #[serde(skip_serializing_if = "is_default")]
    pub heat_map: bool,
    /// The keys of a registered strategy.
    #[serde(flatten, skip_deserializing)]
    #[cfg_attr(test, schemars(skip))]
    pub options: Options,
}

impl Sampling {
    /// The built-in values of `aa`.
    pub const STRATEGIES: [&str; StrategyKind::NAMES.len()] = StrategyKind::NAMES;
}

impl Default for Sampling {
    fn default() -> Self {
        Self {
            aa: None,
            spp: None,
            filter: Filter::default(),
            seed: 0,
            threshold: DEFAULT_ADAPTIVE_THRESHOLD,
            depth: DEFAULT_ADAPTIVE_DEPTH,
            noise: None,
            clamp: None,
            heat_map: false,
            options: Options::default(),
        }
    }
}

/// How surfaces answer to light.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Lighting {
    /// The lighting model, built in or registered; `"whitted"` by default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// The light that comes from all around.
    pub ambient: f64,
    /// How far surfaces shield each other from ambient light. 0 is off.
    pub occlusion_distance: f64,
    /// Light from far away, for `whitted` and `path`. With it, `ambient` is 0 by default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub environment: Option<Environment>,
    /// How often a ray may be reflected or refracted.
    pub depth: u32,
    /// Whether `path` blurs the part of caustics that would sparkle. That is a bias,
    /// so by default it does only under `auto` or with `denoise`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub regularize: Option<bool>,
    /// The keys of a registered model.
    #[serde(flatten, skip_deserializing)]
    #[cfg_attr(test, schemars(skip))]
    pub options: Options,
}

impl Lighting {
    /// The built-in values of `model`.
    pub const MODELS: [&str; LightingKind::NAMES.len()] = LightingKind::NAMES;
}

impl Default for Lighting {
    fn default() -> Self {
        Self {
            model: None,
            ambient: 0.1,
            occlusion_distance: 0.0,
            environment: None,
            depth: 16,
            regularize: None,
            options: Options::default(),
        }
    }
}
