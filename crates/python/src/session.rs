//! A series of renders that share what they build.

use std::{
    ffi::OsString,
    path::PathBuf,
    sync::{Arc, Mutex},
};

use pyo3::{exceptions::PyRuntimeError, prelude::*, types::PyDict};
use raytile::scene::Override;
use serde_json::{Map, Value};

use crate::{
    failure::Failure,
    input::Scene,
    kept::{Kept, Request},
    options::Options,
    pixels::{Floats, planes},
    process::{self, PerProcess},
    task,
    values::Reader,
    work::{self, Rendered},
};

/// The report as JSON, the files that were written, and the pixels and their passes if there are any.
type Answer = (String, Vec<PathBuf>, Vec<Floats>);

/// Keeps geometry from one render to the next. Calls from several threads take turns.
#[pyclass(frozen, module = "raytile._native")]
pub struct Session {
    kept: PerProcess<Arc<Mutex<Option<Kept>>>>,
    /// The latest words, and what they came to.
    parsed: PerProcess<Option<(Vec<OsString>, Arc<Options>)>>,
}

impl Session {
    fn options(&self, py: Python<'_>, words: Vec<OsString>) -> Result<Arc<Options>, Failure> {
        self.parsed.with(py, |latest| {
            let options = match latest.take().filter(|(known, _)| *known == words) {
                Some((_, options)) => options,
                None => Options::read(&words).map_err(Failure::Usage)?.into(),
            };
            Ok(latest.insert((words, options)).1.clone())
        })
    }
}

#[pymethods]
impl Session {
    #[new]
    fn new() -> Self {
        Self { kept: PerProcess::new(), parsed: PerProcess::new() }
    }

    /// `words` are the command's options. `overrides` are further values for `--set`, and `camera`
    /// has changes to the camera of the scene that all those give.
    fn render<'py>(
        &self,
        scene: &Scene,
        words: Vec<OsString>,
        overrides: &Bound<'py, PyDict>,
        camera: &Bound<'py, PyDict>,
        progress: Option<&Bound<'py, PyAny>>,
    ) -> PyResult<Answer> {
        let py = camera.py();
        let options = self.options(py, words)?;
        let mut all = options.render.scene.overrides.clone();
        for (key, value) in overrides {
            let key = key.str()?.to_string();
            let value = Reader::new(None, &[&key]).value(&value)?;
            all.push(Override::new(&key, value).map_err(|it| Failure::from(it.within("set")))?);
        }
        let camera = match Reader::new(None, &["camera"]).value(camera)? {
            Value::Object(keys) => keys,
            _ => Map::new(),
        };
        let renderer = process::renderer(py, &options.render.machine)?;
        let request = Request { input: scene.0.clone(), options, overrides: all, camera };
        let kept = self.kept.with(py, |kept| kept.clone());

        let (report, files, planes) = task::run(py, progress, move |watch| {
            let Rendered { report, image, files } =
                work::render(&renderer, &kept, &request, watch)?;
            Ok((serde_json::to_string(&report), files, image.map(planes).unwrap_or_default()))
        })?;
        Ok((report.map_err(|error| PyRuntimeError::new_err(error.to_string()))?, files, planes))
    }
}
