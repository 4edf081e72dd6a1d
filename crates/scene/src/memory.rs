//! Scenes and models that are in memory, and in no file.

use std::{collections::BTreeMap, ops::Deref, path::PathBuf, sync::Arc};

use serde_json::Value;
use twox_hash::XxHash3_128;

use crate::models::{Arrays, Items};

/// A scene as plain values, whose models may be arrays.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MemoryScene {
    /// The tables of a scene. Or else one object whose model is among the `models`, which is then
    /// shown as a bare model is.
    pub values: Value,
    /// The folder that paths start from.
    pub directory: PathBuf,
    /// What a `file` key stands for, if it is one of these names.
    pub models: MemoryModels,
}

/// Models by name. Messages call each by its name, as they would a file.
pub type MemoryModels = BTreeMap<PathBuf, MemoryModel>;

/// Arrays that no longer change, known by a digest of all that is in them. Clones share them.
#[derive(Clone, Debug)]
pub struct MemoryModel {
    arrays: Arc<Arrays>,
    digest: u128,
}

impl MemoryScene {
    /// The name and the model of the one object, if the values are no whole scene.
    pub fn bare_model(&self) -> Option<(&PathBuf, &MemoryModel)> {
        self.models.get_key_value(&PathBuf::from(self.values["file"].as_str()?))
    }
}

impl MemoryModel {
    /// Changes whenever the arrays do.
    pub fn digest(&self) -> u128 {
        self.digest
    }
}

impl From<Arrays> for MemoryModel {
    fn from(arrays: Arrays) -> Self {
        // No `..`, so that a new field cannot be forgotten.
        let Arrays { contents, keyed, columns } = &arrays;
        let mut hasher = XxHash3_128::new();
        hasher.write(format!("{contents:?} {}", keyed.len()).as_bytes());
        let columns = columns.iter().map(|(name, array)| (name.as_str(), array));
        for (name, array) in keyed.iter().map(|(&key, array)| (key, array)).chain(columns) {
            let (kind, bytes): (_, &[u8]) = match array.items() {
                Items::Single(list) => ("single", bytemuck::cast_slice(list)),
                Items::Double(list) => ("double", bytemuck::cast_slice(list)),
                Items::Whole(list) => ("whole", bytemuck::cast_slice(list)),
                Items::Bytes(list) => ("bytes", list),
                Items::Words(list) => ("words", list),
            };
            hasher.write(format!("{:?}", (name, array.shape(), kind, bytes.len())).as_bytes());
            hasher.write(bytes);
        }
        Self { digest: hasher.finish_128(), arrays: arrays.into() }
    }
}

impl Deref for MemoryModel {
    type Target = Arrays;

    fn deref(&self) -> &Arrays {
        &self.arrays
    }
}

impl PartialEq for MemoryModel {
    fn eq(&self, other: &Self) -> bool {
        self.digest == other.digest
    }
}
