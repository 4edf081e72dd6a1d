//! Changing one key of a scene as if its file said so.

use std::{fmt, str::FromStr};

use serde_json::{Map, Value};

use crate::{Error, Problem, Step, problem::excerpt, text};

/// The keys whose values are lists of tables. Under any other new key, a number is a name.
const LISTS: [&str; 3] = ["objects", "of", "lights"];
/// Far more than a scene nests, and few enough for recursion.
const MAX_STEPS: usize = 256;

/// A new value for one key. It parses from `KEY=VALUE`, such as `objects.0.color=#d08030`.
///
/// The value is TOML, or else a bare word. No value at all removes the key.
#[derive(Clone, Debug, PartialEq)]
pub struct Override {
    /// As it was typed, if it was.
    text: Option<String>,
    keys: Vec<String>,
    value: Option<Value>,
}

impl Override {
    /// Gives a key, such as `objects.0.color`, a value. Null removes the key.
    pub fn new(key: &str, value: Value) -> Result<Self, Problem> {
        let malformed = || Problem::new("expected a key such as image.background");
        let keys = steps(key).ok_or_else(malformed)?;
        Ok(Self { text: None, keys, value: Some(value).filter(|value| !value.is_null()) })
    }
}

fn steps(key: &str) -> Option<Vec<String>> {
    // Errors write a place in a list as `objects[0]`.
    let key = key.replace('[', ".").replace(']', "");
    let keys: Vec<String> = key.split('.').map(|key| key.trim().into()).collect();
    (!keys.iter().any(String::is_empty) && keys.len() <= MAX_STEPS).then_some(keys)
}

impl FromStr for Override {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Self, Problem> {
        let malformed = || Problem::new("expected KEY=VALUE, such as image.background=1");
        let (key, value) = text.split_once('=').ok_or_else(malformed)?;
        let keys = steps(key).ok_or_else(malformed)?;
        let value = match value.trim() {
            "" => None,
            toml if toml.starts_with(['[', '{', '"', '\'']) => Some(text::toml_value(toml)?),
            word => Some(text::toml_value(word).unwrap_or_else(|_| word.into())),
        };
        Ok(Self { text: Some(text.into()), keys, value })
    }
}

impl fmt::Display for Override {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.text {
            Some(text) => write!(formatter, "--set {}", excerpt(text)),
            None => write!(formatter, "setting {}", excerpt(&self.keys.join("."))),
        }
    }
}

/// An override that has been made, and so answers for the problems in what it wrote.
#[derive(Clone, Debug)]
pub(crate) struct Applied {
    name: String,
    path: Vec<Step>,
    /// How many steps of the path lead to the outermost value that it wrote.
    root: usize,
}

impl Override {
    /// Changes a scene's values as they are written, before any default is filled in.
    pub(crate) fn apply(&self, scene: &mut Value) -> Result<Applied, Error> {
        let mut applied =
            Applied { name: self.to_string(), path: Vec::new(), root: self.keys.len() };
        match self.write(scene, &mut applied) {
            Ok(()) => Ok(applied),
            Err(problem) => Err(applied.blame(&Problem { path: applied.path.clone(), ..problem })),
        }
    }

    fn write(&self, mut here: &mut Value, applied: &mut Applied) -> Result<(), Problem> {
        for (depth, key) in self.keys.iter().enumerate() {
            let removes = self.value.is_none() && depth + 1 == self.keys.len();
            if here.is_null() {
                if self.value.is_none() {
                    return Ok(());
                }
                applied.root = applied.root.min(depth);
                let is_list = depth > 0 && LISTS.contains(&self.keys[depth - 1].as_str());
                *here = if is_list { Value::Array(Vec::new()) } else { Map::new().into() };
            }
            here = match here {
                Value::Object(table) => {
                    applied.path.push(key.as_str().into());
                    if removes || (self.value.is_none() && !table.contains_key(key)) {
                        table.remove(key);
                        return Ok(());
                    }
                    table.entry(key).or_insert(Value::Null)
                }
                Value::Array(items) => {
                    let index = place_in(items, key)?;
                    applied.path.push(index.into());
                    if index == items.len() {
                        items.push(Value::Null);
                    }
                    if removes {
                        items.remove(index);
                        return Ok(());
                    }
                    &mut items[index]
                }
                single => {
                    let found = excerpt(&single.to_string());
                    return Err(Problem::new(format_args!("is {found}, which has no `{key}`"))
                        .with_help("give its whole value"));
                }
            };
        }
        *here = self.value.clone().unwrap_or_default();
        Ok(())
    }
}

/// The place that `key` names in a list, or just past its end.
fn place_in(items: &[Value], key: &str) -> Result<usize, Problem> {
    let count = items.len();
    key.parse().ok().filter(|index| *index <= count).ok_or_else(|| {
        Problem::new(format_args!("is a list of {count}, which has no `{}`", excerpt(key)))
            .with_help(format_args!("items count from 0, and {count} adds one"))
    })
}

impl Applied {
    /// Whether the problem lies in the very value that was given.
    pub fn gave(&self, problem: &Problem) -> bool {
        problem.path.starts_with(&self.path)
    }

    /// Whether it lies in a table that was made to hold that value.
    pub fn made(&self, problem: &Problem) -> bool {
        self.path.get(..self.root).is_some_and(|root| problem.path.starts_with(root))
    }

    pub fn blame(&self, problem: &Problem) -> Error {
        Problem::new(format_args!("{}: {problem}", self.name)).into()
    }
}
