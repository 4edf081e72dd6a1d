//! The editable scene: one plain type for each table of the format.
//!
//! The comments on fields double as the descriptions in the JSON Schema.

mod camera;
mod color;
mod environment;
mod files;
mod light;
mod material;
mod object;
mod options;
mod particles;
mod path;
#[cfg(test)]
mod schema;
mod settings;

use std::collections::BTreeMap;

pub use raytile_settings::{
    BitDepth, ColorMap, Encoding, Filter, Motion, Pass, Passes, ShutterCurve,
};
use serde::Serialize;

pub use self::{
    camera::Camera,
    color::{Background, Color, Paint},
    environment::Environment,
    light::{Light, LightKind, Spot},
    material::Material,
    object::{Form, Object, Scale, Spin},
    options::{Names, Options},
    particles::{Bonds, KindStyle, ParticleStyle},
    settings::{Image, Lighting, Sampling, Shutter},
};

/// The version of the scene format.
pub const VERSION: u32 = 1;

/// A scene for raytile. Space is right-handed with y up, and angles are in degrees.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Scene {
    /// The version of the format.
    pub version: u32,
    /// The size of the picture, and how its values are stored.
    pub image: Image,
    /// Where the picture is taken from.
    pub camera: Camera,
    /// When the picture is taken.
    pub shutter: Shutter,
    /// Where rays go within each pixel.
    pub sampling: Sampling,
    /// How surfaces answer to light.
    pub lighting: Lighting,
    /// The lights. Without this key, the scene gets a default rig.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lights: Option<Vec<Light>>,
    /// Named materials, for the `material` key of objects.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub materials: BTreeMap<String, Material>,
    /// Named shapes, for `instance` objects.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub shapes: BTreeMap<String, Object>,
    /// What there is to see.
    pub objects: Vec<Object>,
}

impl Default for Scene {
    fn default() -> Self {
        Self {
            version: VERSION,
            image: Image::default(),
            camera: Camera::default(),
            shutter: Shutter::default(),
            sampling: Sampling::default(),
            lighting: Lighting::default(),
            lights: None,
            materials: BTreeMap::new(),
            shapes: BTreeMap::new(),
            objects: Vec::new(),
        }
    }
}

impl Scene {
    /// Changes the image's size, keeping the view's height and the pixel's shape.
    pub fn resize(&mut self, size: [u32; 2]) {
        let aspect = |[width, height]: [u32; 2]| f64::from(width) / f64::from(height);
        if let Some([width, _]) = &mut self.camera.viewplane {
            *width *= aspect(size) / aspect(self.image.size);
        }
        self.image.size = size;
    }

    /// The scene as TOML, which reads back equal.
    pub fn to_toml(&self) -> Result<String, toml::ser::Error> {
        toml::to_string(self)
    }

    /// The scene as JSON, which reads back equal.
    pub fn to_json(&self) -> serde_json::Result<String> {
        serde_json::to_string_pretty(self)
    }

    /// Its objects and shapes, and all their operands.
    pub fn all_objects(&self) -> impl Iterator<Item = &Object> {
        let mut pending: Vec<&Object> = self.objects.iter().chain(self.shapes.values()).collect();
        std::iter::from_fn(move || {
            pending.pop().inspect(|object| pending.extend(object.form.operands()))
        })
    }
}
