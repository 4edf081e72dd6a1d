//! Telling that a file has changed, without reading it.

use std::{fs, path::Path, time::SystemTime};

/// The state of a file. Writing to the file changes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FileStamp {
    size: u64,
    /// When the file last changed.
    pub modified: SystemTime,
}

impl FileStamp {
    /// The present state of a file, if it exists.
    pub fn of(file: &Path) -> Option<Self> {
        let metadata = fs::metadata(file).ok()?;
        Some(Self { size: metadata.len(), modified: metadata.modified().ok()? })
    }
}
