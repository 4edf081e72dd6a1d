//! Finding the libraries, buffers and images that a model file names.

use std::{
    fs,
    path::{Path, PathBuf},
};

/// No more of a name's last folders than this are looked for.
const MOST_FOLDERS: usize = 8;

/// A file that was named on another machine: perhaps with backslashes, in a folder that is not
/// here, or in another case.
pub(crate) fn find_file(folder: &Path, name: &[u8]) -> Option<PathBuf> {
    Some(locate(folder, name)).filter(|path| path.is_file())
}

/// As [`find_file`], or else where the file would be.
pub(crate) fn locate(folder: &Path, name: &[u8]) -> PathBuf {
    let name = String::from_utf8_lossy(name).trim_matches('"').replace('\\', "/");
    // Windows would ask another computer for `//host/share`.
    let written =
        folder.join(if name.starts_with("//") { name.trim_start_matches('/') } else { &name });
    if written.is_file() {
        return written;
    }
    let steps: Vec<&str> = name.split('/').filter(|step| !matches!(*step, "" | ".")).collect();
    let follow = |first: usize| {
        let path =
            steps[first..].iter().try_fold(folder.into(), |path: PathBuf, step| entry(&path, step));
        path.filter(|path| path.is_file())
    };
    (steps.len().saturating_sub(MOST_FOLDERS + 1)..steps.len()).find_map(follow).unwrap_or(written)
}

fn entry(folder: &Path, name: &str) -> Option<PathBuf> {
    Some(folder.join(name)).filter(|path| path.exists()).or_else(|| {
        let entries = fs::read_dir(folder.join(".")).ok()?.flatten().map(|entry| entry.file_name());
        Some(folder.join(entries.filter(|entry| entry.eq_ignore_ascii_case(name)).min()?))
    })
}
