//! Colours, and the paints and backgrounds made of them.

use std::path::PathBuf;

use raytile_math::{Rgb, srgb_decode};
use serde::{Serialize, Serializer};

use super::path::path_as_text;

/// Linear `[r, g, b]`, one number for grey, or sRGB `"#rrggbb"`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Color {
    /// The same linear value in each channel.
    Grey(f64),
    /// Linear red, green and blue.
    Linear([f64; 3]),
    /// The sRGB codes of red, green and blue.
    Srgb([u8; 3]),
}

impl Color {
    /// No light.
    pub const BLACK: Self = Self::Grey(0.0);
    /// One in each channel.
    pub const WHITE: Self = Self::Grey(1.0);

    /// Linear red, green and blue.
    pub fn linear(self) -> Rgb {
        match self {
            Self::Grey(value) => [value as f32; 3],
            Self::Linear(values) => values.map(|value| value as f32),
            Self::Srgb(codes) => codes.map(|code| srgb_decode(f64::from(code) / 255.0) as f32),
        }
    }
}

impl Serialize for Color {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Grey(value) => value.serialize(serializer),
            Self::Linear(values) => values.serialize(serializer),
            Self::Srgb([r, g, b]) => serializer.serialize_str(&format!("#{r:02x}{g:02x}{b:02x}")),
        }
    }
}

/// A colour that may vary over a surface.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(untagged, deny_unknown_fields)]
pub enum Paint {
    /// One colour.
    Plain(Color),
    /// Alternating cubes, fixed in the painted object's own space.
    Checker {
        /// The two colours.
        checker: [Color; 2],
        /// The side of a cube.
        #[cfg_attr(test, schemars(default, extend("default" = 1)))]
        size: f64,
    },
    /// An image, through a mesh's texture coordinates.
    Texture {
        /// The image's file, relative to the scene file.
        #[serde(serialize_with = "path_as_text")]
        texture: PathBuf,
    },
}

impl Paint {
    /// The image that it is read from.
    pub fn file_mut(&mut self) -> Option<&mut PathBuf> {
        if let Self::Texture { texture } = self { Some(texture) } else { None }
    }
}

impl From<Color> for Paint {
    fn from(color: Color) -> Self {
        Self::Plain(color)
    }
}

/// What shows where rays hit nothing.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub enum Background {
    /// Nothing: alpha is 0 there.
    Transparent,
    /// What `lighting.environment` shows; the default where there is one.
    Environment,
    /// One colour.
    #[serde(untagged)]
    Color(Color),
    /// A gradient sky.
    #[serde(untagged)]
    Sky {
        /// The colour all around.
        horizon: Color,
        /// The colour straight up.
        zenith: Color,
        /// The colour below the horizon.
        #[serde(skip_serializing_if = "Option::is_none")]
        ground: Option<Color>,
    },
}
