//! What there is to render.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use pyo3::prelude::*;
use raytile::scene::{MemoryScene, Syntax};
use serde_json::json;

use crate::values::Reader;

#[derive(PartialEq)]
pub enum Input {
    File(PathBuf),
    Memory(MemoryScene),
}

impl Input {
    /// What messages and default outputs are named after.
    pub fn name(&self) -> &Path {
        match self {
            Self::File(path) => path,
            Self::Memory(scene) => scene.bare_model().map_or("scene".as_ref(), |it| it.0),
        }
    }

    pub fn is_bare(&self) -> bool {
        match self {
            Self::File(path) => Syntax::of(path).is_none(),
            Self::Memory(scene) => scene.bare_model().is_some(),
        }
    }
}

/// A file's name, or a copy of a scene's values and arrays.
#[pyclass(frozen, module = "raytile._native")]
pub struct Scene(pub Arc<Input>);

#[pymethods]
impl Scene {
    #[staticmethod]
    fn of_file(path: PathBuf) -> Self {
        Self(Input::File(path).into())
    }

    /// `values` are a scene's tables or one object. `adapt` gives the dict for an object of
    /// another package, or `None`.
    #[staticmethod]
    fn of_values<'py>(
        values: &Bound<'py, PyAny>,
        directory: PathBuf,
        adapt: Bound<'py, PyAny>,
    ) -> PyResult<Self> {
        let mut reader = Reader::new(Some(adapt), &[]);
        let mut scene =
            MemoryScene { values: reader.value(values)?, directory, models: reader.models };
        if !scene.values["type"].is_null() && scene.bare_model().is_none() {
            scene.values = json!({ "objects": [scene.values] });
        }
        Ok(Self(Input::Memory(scene).into()))
    }
}
