//! The `materials` table.

use serde::{Deserialize, Serialize};

use super::{Color, Paint};

/// How a surface answers to light under `whitted` and `path`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Material {
    /// The colour of objects that name this material and have no `color` of their own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub color: Option<Paint>,
    /// The colour of highlights.
    pub specular: Color,
    /// From 0 to 1: how much highlights and reflections spread.
    pub roughness: f64,
    /// Whether the surface is a mirror tinted by its colour.
    pub metallic: bool,
    /// From 0 to 1: the mirror share of a non-metal.
    pub reflectance: f64,
    /// Whether light passes through.
    pub glass: bool,
    /// The index of refraction of glass.
    pub ior: f64,
    /// How fast glass absorbs each channel, for each scene unit.
    pub absorption: Color,
    /// The light that the surface gives off.
    pub emission: Color,
    /// From 0 to 1: the share of light that meets the surface. The rest passes unbent.
    pub opacity: f64,
    /// Whether the camera sees only the shadows on the surface.
    #[serde(skip_serializing_if = "raytile_settings::is_default")]
    pub shadow_catcher: bool,
}

impl Material {
    /// The colour that the material gives to objects. Glass is clear unless it has one.
    pub(crate) fn paint(&self) -> Option<Paint> {
        self.color.clone().or(self.glass.then_some(Color::WHITE.into()))
    }
}

impl Default for Material {
    fn default() -> Self {
        Self {
            color: None,
            specular: Color::BLACK,
            roughness: 0.0,
            metallic: false,
            reflectance: 0.0,
            glass: false,
            ior: 1.5,
            absorption: Color::BLACK,
            emission: Color::BLACK,
            opacity: 1.0,
            shadow_catcher: false,
        }
    }
}
