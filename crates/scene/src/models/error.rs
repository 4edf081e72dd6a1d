//! Why a model file could not be read.

use std::path::PathBuf;

/// A model file that is missing, damaged or too large. It prints with its file and place.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}: {message}", file.display())]
pub struct ReadError {
    /// The file.
    pub file: PathBuf,
    /// What is wrong.
    pub message: String,
}

impl ReadError {
    pub(super) fn unsupported(file: &std::path::Path) -> Self {
        Self { file: file.into(), message: "this format cannot be read yet".into() }
    }
}
