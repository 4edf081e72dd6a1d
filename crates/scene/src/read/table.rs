//! Taking a table apart key by key.

use std::collections::BTreeMap;

use serde::de::{DeserializeOwned, Error};
use serde_json::{Map, Value};

use super::reader::Reader;
use crate::problem::{Problem, Within, nearest};

/// The entries not yet taken, and the keys asked for, from which to suggest.
pub(super) struct Table {
    entries: Map<String, Value>,
    asked: Vec<&'static str>,
}

impl Table {
    pub fn new(value: Value) -> Result<Self, Problem> {
        match value {
            Value::Object(entries) => Ok(Self { entries, asked: Vec::with_capacity(16) }),
            other => Err(Reader(other).mismatch("a table")),
        }
    }

    /// Reads a key, if it is there. JSON's `null` is as good as no key.
    pub fn with<T>(
        &mut self,
        key: &'static str,
        read: impl FnOnce(Value) -> Result<T, Problem>,
    ) -> Result<Option<T>, Problem> {
        self.asked.push(key);
        self.entries.remove(key).filter(|value| !value.is_null()).map(read).transpose().within(key)
    }

    pub fn optional<T: DeserializeOwned>(
        &mut self,
        key: &'static str,
    ) -> Result<Option<T>, Problem> {
        self.with(key, |value| T::deserialize(Reader(value)))
    }

    pub fn or<T: DeserializeOwned>(&mut self, key: &'static str, default: T) -> Result<T, Problem> {
        Ok(self.optional(key)?.unwrap_or(default))
    }

    pub fn or_default<T: DeserializeOwned + Default>(
        &mut self,
        key: &'static str,
    ) -> Result<T, Problem> {
        self.or(key, T::default())
    }

    pub fn required<T: DeserializeOwned>(&mut self, key: &'static str) -> Result<T, Problem> {
        self.optional(key)?.ok_or_else(|| self.missing(key))
    }

    /// The problem that a key is missing, or more likely misspelt.
    pub fn missing(&self, key: &'static str) -> Problem {
        match nearest(key, self.entries.keys().map(String::as_str)) {
            Some(misspelt) => Problem::unknown_key(misspelt, [key]).within(misspelt),
            None => Problem::missing_field(key),
        }
    }

    /// The entries that were not asked for.
    pub fn rest(&mut self) -> Map<String, Value> {
        std::mem::take(&mut self.entries)
    }

    /// Refuses entries that were not asked for.
    pub fn finish(self) -> Result<(), Problem> {
        match self.entries.keys().next() {
            Some(key) => Err(Problem::unknown_key(key, self.asked).within(key.as_str())),
            None => Ok(()),
        }
    }
}

/// Reads each item of a list of tables.
pub(super) fn list<T>(
    value: Value,
    read: impl Fn(Value) -> Result<T, Problem>,
) -> Result<Vec<T>, Problem> {
    match value {
        Value::Array(items) => {
            items.into_iter().enumerate().map(|(index, item)| read(item).within(index)).collect()
        }
        other => Err(Reader(other)
            .mismatch("a list of tables")
            .with_help("in TOML, head each item with double brackets, as in `[[objects]]`")),
    }
}

/// Reads each entry of a table whose keys are the user's own names.
pub(super) fn named<T>(
    value: Value,
    read: impl Fn(Value) -> Result<T, Problem>,
) -> Result<BTreeMap<String, T>, Problem> {
    let entries = Table::new(value)?.entries.into_iter();
    entries.map(|(name, item)| read(item).within(name.as_str()).map(|item| (name, item))).collect()
}
