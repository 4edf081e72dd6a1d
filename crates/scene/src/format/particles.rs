//! The keys that make a figure of a `particles` object.

use std::collections::BTreeMap;

use raytile_settings::{ColorMap, Motion, is_default};
use serde::{Deserialize, Serialize};

use super::Color;

/// Which particles show, how they look, and what is drawn with them.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct ParticleStyle {
    /// Which particles are joined by sticks.
    #[serde(skip_serializing_if = "is_default")]
    pub bonds: Bonds,
    /// The radius of the sticks; by default it suits the particles.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bond_radius: Option<f64>,
    /// Whether to draw the edges of the file's box.
    #[serde(skip_serializing_if = "is_default")]
    pub cell: bool,
    /// A condition for the particles to keep, such as `"z < 40 and element != 'H'"`.
    #[serde(rename = "where", skip_serializing_if = "Option::is_none")]
    pub selection: Option<String>,
    /// A factor for every particle's radius; 1 by default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub radius_scale: Option<f64>,
    /// The colours for `color_by`.
    #[serde(skip_serializing_if = "is_default")]
    pub color_map: ColorMap,
    /// Whether the picture says what the colours mean.
    #[serde(skip_serializing_if = "is_default")]
    pub legend: bool,
    /// What moves the particles while the shutter is open.
    #[serde(skip_serializing_if = "is_default")]
    pub motion: Motion,
    /// Looks by element, name or type number.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub kinds: BTreeMap<String, KindStyle>,
}

/// `true`, `false` or a length.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(untagged)]
pub enum Bonds {
    /// Whether to draw the file's bonds, or else those that covalent radii imply.
    Shown(bool),
    /// Joins all pairs that are closer than this.
    Within(f64),
}

impl Default for Bonds {
    fn default() -> Self {
        Self::Shown(false)
    }
}

/// The look of one kind of particle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct KindStyle {
    /// Its colour, unless `color_by` gives one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub color: Option<Color>,
    /// Its radius.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub radius: Option<f64>,
}
