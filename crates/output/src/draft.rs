//! The file that an image is written to before it takes its name.

use std::{
    fs::{self, File, TryLockError},
    io::{self, ErrorKind},
    path::{Path, PathBuf},
};

use same_file::Handle;

use crate::{Error, slot::Slot};

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// A locked file beside the output, and the name of its journal.
///
/// The operating system releases the lock however the process ends, so none is ever stale.
/// Dropping a draft deletes it, unless there is a journal to resume it from.
pub(crate) struct Draft {
    pub file: File,
    pub slot: Slot,
    /// The file to replace.
    pub target: PathBuf,
    published: bool,
    /// The draft in the output's first slot, if this is not it. Its lock keeps other renders out.
    first: Option<Box<Self>>,
}

impl Draft {
    /// Locks the draft in the first slot of `output`. It is empty unless an earlier run left one.
    pub fn open(output: &Path) -> Result<Self, Error> {
        let target = follow_links(output);
        check_replaceable(&target).map_err(Error::writing(output))?;
        Self::lock(output, Slot::first(&target), target)
    }

    /// Leaves this draft as it is, and goes on with the one in `slot`.
    pub fn switch(self, output: &Path, slot: Slot) -> Result<Self, Error> {
        slot.make_folder().map_err(Error::writing(output))?;
        let mut draft = Self::lock(output, slot, self.target.clone())?;
        draft.first = Some(Box::new(self));
        Ok(draft)
    }

    fn lock(output: &Path, slot: Slot, target: PathBuf) -> Result<Self, Error> {
        let file = lock(&slot.draft, File::try_lock).map_err(Error::writing(output))?;
        let file = file.ok_or_else(|| Error::Busy { path: output.to_owned() })?;
        Ok(Self { file, slot, target, published: false, first: None })
    }

    /// Makes the draft as private as the image that it is to replace.
    pub fn take_old_permissions(&self) {
        if let Ok(old) = self.target.metadata() {
            // A file system without permissions refuses, and has nothing to protect.
            _ = self.file.set_permissions(old.permissions());
        }
    }

    /// Replaces the output in one step.
    pub fn publish(&mut self) -> io::Result<()> {
        fs::rename(&self.slot.draft, &self.target)?;
        self.published = true;
        remove_if_present(&self.slot.journal)
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        if !self.published && !self.slot.is_taken() {
            _ = fs::remove_file(&self.slot.journal);
            _ = fs::remove_file(&self.slot.draft);
        }
        self.slot.remove_folder_if_empty();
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

/// Refuses what a rename should not replace.
fn check_replaceable(target: &Path) -> io::Result<()> {
    match target.metadata() {
        Ok(old) if old.is_file() => File::options().write(true).open(target).map(drop),
        Ok(old) if old.is_dir() => Err(ErrorKind::IsADirectory.into()),
        Ok(_) => Err(io::Error::other("it is not a regular file")),
        Err(error) if error.kind() != ErrorKind::NotFound => Err(error),
        Err(_) if target.to_string_lossy().ends_with(std::path::is_separator) => {
            Err(io::Error::other("it names a folder"))
        }
        Err(_) => Ok(()),
    }
}

/// Opens and locks a file, unless another render has it.
fn lock(
    path: &Path,
    try_lock: impl Fn(&File) -> Result<(), TryLockError>,
) -> io::Result<Option<File>> {
    let file = open_regular(path, true)?;
    // Any other error means that the file system has no locks. Each kind says so with another code.
    if let Err(TryLockError::WouldBlock) = try_lock(&file) {
        return Ok(None);
    }
    // A render that finished since the file was opened has made it the output.
    let locked = Handle::from_file(file.try_clone()?)?;
    Ok(Handle::from_path(path).is_ok_and(|named| named == locked).then_some(file))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_system_without_locks_is_no_obstacle() {
        let folder = tempfile::tempdir().unwrap();
        // Linux's ENOLCK, ENOSYS, EOPNOTSUPP and ENOTSUPP.
        for code in [37, 38, 95, 524] {
            let refuse = |_: &File| Err(TryLockError::Error(io::Error::from_raw_os_error(code)));
            assert!(lock(&folder.path().join("draft"), refuse).unwrap().is_some(), "{code}");
        }
    }
}
