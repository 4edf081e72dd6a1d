//! Finding the libraries and textures that a mesh file names.

use std::{
    fs,
    path::{Path, PathBuf},
};

/// A file that was named on another machine: perhaps with backslashes, in a folder that is not
/// here, or in another case.
pub(super) fn find_file(folder: &Path, name: &[u8]) -> Option<PathBuf> {
    let name = String::from_utf8_lossy(name).trim_matches('"').replace('\\', "/");
    let last = name.rsplit('/').next()?;
    [folder.join(&name), folder.join(last)].into_iter().find(|path| path.is_file()).or_else(|| {
        let entries = fs::read_dir(folder.join(".")).ok()?.flatten().map(|entry| entry.file_name());
        let alike = entries.filter(|entry| entry.eq_ignore_ascii_case(last)).min()?;
        Some(folder.join(alike))
    })
}
