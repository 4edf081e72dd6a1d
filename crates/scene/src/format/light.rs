//! The `lights` list.

use raytile_settings::is_default;
use serde::{Deserialize, Serialize};

use super::Color;

/// A source of light.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Light {
    /// Where the light comes from.
    #[serde(flatten)]
    pub kind: LightKind,
    /// Its colour; 1 by default.
    #[cfg_attr(test, schemars(default = "white"))]
    pub color: Color,
    /// Multiplies `color` and `specular`; 1 by default.
    #[cfg_attr(test, schemars(default, extend("default" = 1)))]
    pub intensity: f64,
    /// Its colour in highlights; `color` by default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub specular: Option<Color>,
    /// Makes a point light a spotlight.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spot: Option<Spot>,
}

/// The cone of a spotlight.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Spot {
    /// The way that it points.
    pub direction: [f64; 3],
    /// In degrees across: the cone of full light, and that beyond which there is none.
    pub angles: [f64; 2],
}

#[cfg(test)]
fn white() -> Color {
    Color::WHITE
}

impl From<LightKind> for Light {
    fn from(kind: LightKind) -> Self {
        Self { kind, color: Color::WHITE, intensity: 1.0, specular: None, spot: None }
    }
}

/// Where a light comes from.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum LightKind {
    /// A lamp.
    Point {
        /// Where it is.
        position: [f64; 3],
        /// Light is divided by distance to this power.
        #[serde(default, skip_serializing_if = "is_default")]
        falloff: f64,
        /// Its size, which softens shadows.
        #[serde(default, skip_serializing_if = "is_default")]
        radius: f64,
    },
    /// A sun.
    Directional {
        /// The way that its light travels.
        direction: [f64; 3],
        /// Its apparent diameter in degrees, which softens shadows.
        #[serde(default, skip_serializing_if = "is_default")]
        angle: f64,
    },
}
