//! The file that an image is written to before it takes its name.

use std::{
    ffi::OsString,
    fs::{self, File, TryLockError},
    io::{self, ErrorKind},
    path::{Path, PathBuf},
};

use same_file::Handle;

use crate::{Error, record};

/// Leaves room for a suffix within the usual limit of 255 bytes.
const LONGEST_NAME: usize = 230;

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// A locked file beside the output, and the name of its journal.
///
/// The operating system releases the lock however the process ends, so none is ever stale.
/// Dropping a draft deletes it, unless there is a journal to resume it from.
pub(crate) struct Draft {
    pub file: File,
    pub journal_path: PathBuf,
    path: PathBuf,
    target: PathBuf,
    published: bool,
}

impl Draft {
    /// Locks the draft for `output`, which is empty unless an earlier run left one.
    pub fn open(output: &Path) -> Result<Self, Error> {
        let failed = Error::writing(output);
        let target = follow_links(output);
        let old_permissions = check_replaceable(&target).map_err(&failed)?;
        let path = beside(&target, ".raytile-draft");
        let file = lock(&path).map_err(|error| match error {
            TryLockError::WouldBlock => Error::Busy { path: output.to_owned() },
            TryLockError::Error(error) => failed(error),
        })?;
        if let Some(permissions) = old_permissions {
            // A file system without permissions refuses, and has nothing to protect.
            _ = file.set_permissions(permissions);
        }
        let journal_path = beside(&target, ".raytile-resume");
        Ok(Self { file, journal_path, path, target, published: false })
    }

    /// Replaces the output in one step.
    pub fn publish(&mut self) -> io::Result<()> {
        fs::rename(&self.path, &self.target)?;
        self.published = true;
        remove_if_present(&self.journal_path)
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        let resumable = self.journal_path.metadata().is_ok_and(|journal| journal.len() > 0);
        if !self.published && !resumable {
            _ = fs::remove_file(&self.journal_path);
            _ = fs::remove_file(&self.path);
        }
        // Closing would not unlock while a child process that is starting shares the file.
        _ = self.file.unlock();
    }
}

pub(crate) fn remove_if_present(path: &Path) -> io::Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        result => result,
    }
}

/// Opens a file of ours to read and write, but not through a link that someone put in its place.
pub(crate) fn open_regular(path: &Path, create: bool) -> io::Result<File> {
    if path.symlink_metadata().is_ok_and(|metadata| !metadata.is_file()) {
        return Err(io::Error::other(format!("{} is in the way", path.display())));
    }
    File::options().read(true).write(true).create(create).truncate(false).open(path)
}

/// The file that `path` leads to, existing or not, so that a link to the output stays a link.
fn follow_links(path: &Path) -> PathBuf {
    let step = |path: &PathBuf| Some(path.parent()?.join(fs::read_link(path).ok()?));
    let steps = std::iter::successors(Some(path.to_owned()), step);
    steps.take(MAX_LINKS).last().expect("the path itself")
}

/// Refuses what a rename should not replace. Returns the permissions of an old image.
fn check_replaceable(target: &Path) -> io::Result<Option<fs::Permissions>> {
    match target.metadata() {
        Ok(old) if old.is_file() => {
            File::options().write(true).open(target)?;
            Ok(Some(old.permissions()))
        }
        Ok(old) if old.is_dir() => Err(ErrorKind::IsADirectory.into()),
        Ok(_) => Err(io::Error::other("it is not a regular file")),
        Err(error) if error.kind() != ErrorKind::NotFound => Err(error),
        Err(_) if target.to_string_lossy().ends_with(std::path::is_separator) => {
            Err(io::Error::other("it names a folder"))
        }
        Err(_) => Ok(None),
    }
}

fn beside(target: &Path, suffix: &str) -> PathBuf {
    let mut name = target.file_name().unwrap_or_default().to_owned();
    if name.len() > LONGEST_NAME {
        name = OsString::from(format!("{:08x}", record::checksum(name.as_encoded_bytes())));
    }
    name.push(suffix);
    target.with_file_name(name)
}

fn lock(path: &Path) -> Result<File, TryLockError> {
    let file = open_regular(path, true).map_err(TryLockError::Error)?;
    match file.try_lock() {
        // Some cluster file systems are mounted without locks.
        Err(TryLockError::Error(error)) if error.kind() == ErrorKind::Unsupported => {}
        result => result?,
    }
    // A render that finished since the file was opened has made it the output.
    let locked = file.try_clone().and_then(Handle::from_file).map_err(TryLockError::Error)?;
    match Handle::from_path(path) {
        Ok(named) if named == locked => Ok(file),
        _ => Err(TryLockError::WouldBlock),
    }
}
