//! From a tree of plain values to the editable scene.
//!
//! Serde's tagged and flattened types buffer their input and forget where each value was, so
//! tables with a `type` are taken apart key by key here. Whether names and values make sense is
//! left to validation.

mod loose;
mod object;
mod reader;
mod table;

use serde::{Deserialize, Deserializer, de::DeserializeOwned};
use serde_json::Value;

use self::{
    reader::Reader,
    table::{Table, list, named},
};
use crate::{
    Background, Camera, Light, LightKind, Lighting, Names, Options, Problem, Sampling, Scene,
    VERSION, keys::keys_of, problem::Within,
};

impl Scene {
    /// Reads and validates a scene that has been parsed as JSON.
    pub fn from_value(value: Value, names: &Names) -> Result<Self, Problem> {
        let scene = scene(value)?;
        scene.validate(names)?;
        Ok(scene)
    }
}

impl Options {
    /// The keys as the plug-in's own type. A struct refuses keys that it does not have.
    ///
    /// The problem's place is relative to the table; see [`Problem::within`].
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, Problem> {
        T::deserialize(Reader(Value::Object(self.0.clone())))
    }
}

/// Admits any name; follow it with [`Scene::validate`].
impl<'de> Deserialize<'de> for Scene {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        scene(Value::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}

fn scene(value: Value) -> Result<Scene, Problem> {
    let is_open = |table: &str, key: &str| value[table][key].is_null();
    let open = [is_open("image", "background"), is_open("lighting", "ambient")];
    let mut table = Table::new(value)?;
    // A later version may have keys that would otherwise be the first complaint.
    let version = table.or("version", VERSION)?;
    crate::validate::version(version).within("version")?;
    // Editors find the JSON Schema through this key.
    table.optional::<String>("$schema")?;
    let mut scene = Scene {
        version,
        image: table.or_default("image")?,
        camera: table.open("camera", |camera: &mut Camera| &mut camera.options)?,
        shutter: table.or_default("shutter")?,
        sampling: table.open("sampling", |sampling: &mut Sampling| &mut sampling.options)?,
        lighting: table.open("lighting", |lighting: &mut Lighting| &mut lighting.options)?,
        lights: table.with("lights", |lights| list(lights, light))?,
        materials: table.or_default("materials")?,
        shapes: table
            .with("shapes", |shapes| named(shapes, |shape| object::object(shape, 1)))?
            .unwrap_or_default(),
        objects: table.with("objects", |objects| object::objects(objects, 1))?.unwrap_or_default(),
    };
    if scene.lighting.environment.is_some() {
        let [background, ambient] = open;
        if background {
            scene.image.background = Background::Environment;
        }
        if ambient {
            scene.lighting.ambient = 0.0;
        }
    }
    table.finish().map(|()| scene)
}

impl Table {
    /// A table that may name a plug-in, which gets the keys that `T` does not have.
    fn open<T: DeserializeOwned + Default>(
        &mut self,
        key: &'static str,
        options: fn(&mut T) -> &mut Options,
    ) -> Result<T, Problem> {
        let read = |value| {
            let keys = keys_of::<T>();
            let entries = Table::new(value)?.rest().into_iter();
            let (own, others) = entries.partition(|(key, _)| keys.contains(&key.as_str()));
            let mut table = T::deserialize(Reader(Value::Object(own)))?;
            *options(&mut table) = Options(others);
            Ok(table)
        };
        Ok(self.with(key, read)?.unwrap_or_default())
    }
}

fn light(value: Value) -> Result<Light, Problem> {
    let mut table = Table::new(value)?;
    let kind = match table.required::<String>("type")?.as_str() {
        "point" => LightKind::Point {
            position: table.required("position")?,
            falloff: table.or_default("falloff")?,
            radius: table.or_default("radius")?,
        },
        "directional" => LightKind::Directional {
            direction: table.required("direction")?,
            angle: table.or_default("angle")?,
        },
        other => {
            return Err(Problem::unknown("light", other, ["point", "directional"]).within("type"));
        }
    };
    let plain = Light::from(kind);
    let light = Light {
        kind,
        color: table.or("color", plain.color)?,
        intensity: table.or("intensity", plain.intensity)?,
        specular: table.optional("specular")?,
        spot: table.optional("spot")?,
    };
    table.finish().map(|()| light)
}
