//! From Python's values to those of a scene. The arrays of models are set aside on the way.

use std::{collections::HashMap, path::PathBuf};

use pyo3::{
    exceptions::{PyOverflowError, PyTypeError, PyValueError},
    intern,
    prelude::*,
    types::{PyBool, PyFloat, PyInt, PyList, PyMapping, PyRange, PyString, PyTuple},
};
use raytile::scene::{
    MemoryModel, MemoryModels, Problem, Step,
    models::{Arrays, Contents},
};
use serde_json::{Map, Number, Value};

use crate::{arrays, failure::Failure};

/// More than the deepest scene has. Only a value that holds itself comes this far.
const MAX_DEPTH: usize = 600;
/// The column that an array under `color_by` becomes.
const COLOR_COLUMN: &str = "value";

type Any<'py> = Bound<'py, PyAny>;

pub struct Reader<'py> {
    /// Gives the dict for an object of another package, or `None`.
    adapt: Option<Any<'py>>,
    pub models: MemoryModels,
    /// The name of the model with each digest, so that equal ones are built once.
    names: HashMap<u128, String>,
    path: Vec<Step>,
}

impl<'py> Reader<'py> {
    /// Without `adapt`, it reads plain values alone. Errors put `root` before their keys.
    pub fn new(adapt: Option<Any<'py>>, root: &[&str]) -> Self {
        let path = root.iter().map(|&key| key.into()).collect();
        Self { adapt, models: MemoryModels::new(), names: HashMap::new(), path }
    }

    pub fn value(&mut self, value: &Any<'py>) -> PyResult<Value> {
        let py = value.py();
        if self.path.len() > MAX_DEPTH {
            self.path.truncate(4);
            return Err(self.error("nests too deeply, or holds itself"));
        }
        Ok(if value.is_none() {
            Value::Null
        } else if let Ok(float) = value.cast::<PyFloat>() {
            let number = Number::from_f64(float.value());
            number
                .ok_or_else(|| self.error(format!("expected a finite number, found {value}")))?
                .into()
        } else if let Ok(flag) = value.cast::<PyBool>() {
            flag.is_true().into()
        } else if value.is_instance_of::<PyInt>() {
            let whole = value
                .extract::<i64>()
                .map(Value::from)
                .or_else(|_| value.extract::<u64>().map(Value::from));
            self.blame(py, whole.or_else(|_| value.extract::<f64>().map(Value::from)))?
        } else if let Ok(text) = value.cast::<PyString>() {
            self.blame(py, text.to_str())?.into()
        } else if value.is_instance_of::<PyList>()
            || value.is_instance_of::<PyTuple>()
            || value.is_instance_of::<PyRange>()
        {
            let items = value.try_iter()?.enumerate();
            items
                .map(|(index, item)| self.within(index, |it| it.value(&item?)))
                .collect::<PyResult<_>>()?
        } else if let Ok(table) = value.cast::<PyMapping>() {
            self.table(table)?.into()
        } else if value.hasattr(intern!(py, "__fspath__"))? {
            self.value(&value.call_method0("__fspath__")?)?
        } else if value.hasattr(intern!(py, "__array__"))? {
            let plain = self.blame(py, arrays::to_lists(value))?;
            self.value(&plain)?
        } else {
            let adapted = self.adapt.as_ref().map(|adapt| adapt.call1((value,))).transpose()?;
            let kind = value.get_type().name()?;
            let unknown =
                || self.error(format!("a scene cannot hold a value of the type `{kind}`"));
            let adapted = adapted.filter(|it| !it.is_none()).ok_or_else(unknown)?;
            self.value(&adapted)?
        })
    }

    fn table(&mut self, table: &Bound<'py, PyMapping>) -> PyResult<Map<String, Value>> {
        let mut entries = self.entries(table)?;
        let given =
            |key: &str| entries.iter().find(|it| it.0 == key && !it.1.is_none()).map(|it| &it.1);
        let kind = given("type").filter(|_| self.adapt.is_some() && given("file").is_none());
        let mut values = match kind.and_then(|kind| kind.extract::<&str>().ok()) {
            Some("mesh") => self.model(Contents::Mesh, &mut entries)?,
            Some("particles") => self.model(Contents::Particles, &mut entries)?,
            _ => Map::new(),
        };
        for (key, value) in entries {
            let value = self.within(key.as_str(), |it| it.value(&value))?;
            values.entry(key).or_insert(value);
        }
        Ok(values)
    }

    /// Whole numbers serve as keys too, as `kinds` has them.
    fn entries(&self, table: &Any<'py>) -> PyResult<Vec<(String, Any<'py>)>> {
        let entry = |item: PyResult<Any<'py>>| {
            let (key, value): (Any<'py>, _) = item?.extract()?;
            let name = key.extract().or_else(|_| key.extract::<i64>().map(|it| it.to_string()));
            Ok((
                name.map_err(|_| self.error(format!("expected a string as a key, found {key:?}")))?,
                value,
            ))
        };
        table.call_method0(intern!(table.py(), "items"))?.try_iter()?.map(entry).collect()
    }

    /// Takes a model's arrays out of its `entries`, and gives the keys that stand for them.
    fn model(
        &mut self,
        contents: Contents,
        entries: &mut Vec<(String, Any<'py>)>,
    ) -> PyResult<Map<String, Value>> {
        let mut arrays =
            Arrays { contents, keyed: Default::default(), columns: Default::default() };
        let (mut keys, is_particles) = (Map::new(), contents == Contents::Particles);
        for (key, value) in std::mem::take(entries) {
            let known = Arrays::keys(contents).iter().find(|known| **known == key);
            let copy = |it: &mut Self, key: &str, value: &Any<'py>| {
                it.within(key, |it| it.blame(value.py(), arrays::copy(key, value)))
            };
            match (key.as_str(), known) {
                (_, Some(_)) | ("columns", _) if value.is_none() => {}
                ("bonds" | "color_by", _) if !arrays::is_list(&value) => entries.push((key, value)),
                ("color_by", _) if is_particles => {
                    arrays.columns.insert(COLOR_COLUMN.into(), copy(self, &key, &value)?);
                    keys.insert(key, COLOR_COLUMN.into());
                }
                ("columns", _) if is_particles => self.within("columns", |it| {
                    if !value.hasattr("items")? {
                        return Err(it.error("expected a dict of arrays, or a data frame"));
                    }
                    for (name, value) in it.entries(&value)? {
                        let array = copy(it, &name, &value)?;
                        arrays.columns.insert(name, array);
                    }
                    Ok(())
                })?,
                (_, Some(known)) => {
                    let array = copy(self, known, &value)?;
                    if key == "bonds" {
                        keys.insert(key, (!array.shape().contains(&0)).into());
                    }
                    arrays.keyed.insert(known, array);
                }
                (_, None) => entries.push((key, value)),
            }
        }
        if !arrays.keyed.contains_key(Arrays::keys(contents)[0]) {
            // Told now, since a misspelling of it would be judged against the keys of a file.
            return Err(
                self.error(format!("missing key `{}`, or else `file`", Arrays::keys(contents)[0]))
            );
        }
        let model = MemoryModel::from(arrays);
        let place = match self.problem("").key() {
            place if place.is_empty() => format!("{contents:?}").to_lowercase(),
            place => place,
        };
        // Long keys are cut short, and so may be equal.
        let is_taken = self.models.contains_key(&PathBuf::from(&place));
        let free = if is_taken { format!("{place} ({})", self.models.len()) } else { place };
        let name = self.names.entry(model.digest()).or_insert(free);
        self.models.entry(PathBuf::from(&name)).or_insert(model);
        keys.insert("file".into(), name.as_str().into());
        Ok(keys)
    }

    fn within<T>(
        &mut self,
        step: impl Into<Step>,
        read: impl FnOnce(&mut Self) -> PyResult<T>,
    ) -> PyResult<T> {
        self.path.push(step.into());
        let value = read(self)?;
        self.path.pop();
        Ok(value)
    }

    fn problem(&self, message: impl ToString) -> Problem {
        let mut problem = Problem::new(message.to_string());
        problem.path.clone_from(&self.path);
        problem
    }

    fn error(&self, message: impl ToString) -> PyErr {
        Failure::from(self.problem(message)).into()
    }

    /// Names the key in what Python or NumPy says of a value.
    fn blame<T>(&self, py: Python<'_>, outcome: PyResult<T>) -> PyResult<T> {
        outcome.map_err(|error| {
            let is_about_value = error.is_instance_of::<PyValueError>(py)
                || error.is_instance_of::<PyTypeError>(py)
                || error.is_instance_of::<PyOverflowError>(py);
            if is_about_value { self.error(error.value(py)) } else { error }
        })
    }
}
