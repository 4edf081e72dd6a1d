//! What other crates add to the format: names, and keys of their own.

use serde::Serialize;
use serde_json::{Map, Value};

/// The names that other crates have registered. Built-in names are always known.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Names {
    /// Further values of an object's `type`.
    pub shapes: Vec<String>,
    /// Further values of `sampling.aa`.
    pub strategies: Vec<String>,
    /// Further values of `lighting.model`.
    pub lighting_models: Vec<String>,
    /// Further values of `camera.type`.
    pub cameras: Vec<String>,
}

/// The keys of a table that belong to the plug-in that it names.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(transparent)]
pub struct Options(pub Map<String, Value>);
