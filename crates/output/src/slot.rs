//! Where unfinished renders of one output keep their work.
//!
//! The first has the two files beside the output. While it is unfinished, a render with other
//! settings keeps its own in a folder, under the digest of its key:
//!
//! ```text
//! a.png.raytile-draft    a.png.raytile-saved/6f0c….raytile-draft
//! a.png.raytile-resume   a.png.raytile-saved/6f0c….raytile-resume
//! ```

use std::{
    ffi::OsString,
    fs,
    io::{self, ErrorKind},
    path::{Path, PathBuf},
};

use crate::{Key, record};

const DRAFT: &str = ".raytile-draft";
const JOURNAL: &str = ".raytile-resume";
const FOLDER: &str = ".raytile-saved";

/// Leaves room for a suffix within the usual limit of 255 bytes.
const LONGEST_NAME: usize = 230;

/// The names of one draft and its journal.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Slot {
    pub draft: PathBuf,
    pub journal: PathBuf,
    folder: Option<PathBuf>,
}

impl Slot {
    pub fn first(target: &Path) -> Self {
        Self { draft: beside(target, DRAFT), journal: beside(target, JOURNAL), folder: None }
    }

    /// The slot of one key alone.
    pub fn own(target: &Path, key: &Key) -> Self {
        Self::in_folder(saved_folder(target), &format!("{:032x}", key.digest()))
    }

    fn in_folder(folder: PathBuf, name: &str) -> Self {
        let first = Self::first(&folder.join(name));
        Self { folder: Some(folder), ..first }
    }

    /// The slots that hold saved work.
    pub fn taken(target: &Path) -> impl Iterator<Item = Self> {
        let folder = saved_folder(target);
        let entries = fs::read_dir(&folder).into_iter().flatten().flatten();
        let mut names: Vec<String> = entries
            .filter_map(|entry| Some(entry.file_name().to_str()?.strip_suffix(JOURNAL)?.into()))
            .collect();
        names.sort();
        let further = names.into_iter().map(move |name| Self::in_folder(folder.clone(), &name));
        [Self::first(target)].into_iter().chain(further).filter(Self::is_taken)
    }

    pub fn is_taken(&self) -> bool {
        length(&self.journal) > 0
    }

    pub fn bytes(&self) -> u64 {
        length(&self.draft) + length(&self.journal)
    }

    pub fn make_folder(&self) -> io::Result<()> {
        let Some(folder) = &self.folder else { return Ok(()) };
        match fs::create_dir(folder) {
            Err(error) if error.kind() != ErrorKind::AlreadyExists => Err(error),
            _ if folder.symlink_metadata()?.is_dir() => Ok(()),
            _ => Err(io::Error::other(format!("{} is in the way", folder.display()))),
        }
    }

    pub fn remove_folder_if_empty(&self) {
        _ = self.folder.as_ref().map(fs::remove_dir);
    }
}

/// The folder of all but the first slot.
pub(crate) fn saved_folder(target: &Path) -> PathBuf {
    beside(target, FOLDER)
}

pub(crate) fn length(path: &Path) -> u64 {
    path.metadata().map_or(0, |file| file.len())
}

pub(crate) fn beside(target: &Path, suffix: &str) -> PathBuf {
    let mut name = target.file_name().unwrap_or_default().to_owned();
    if name.len() > LONGEST_NAME {
        name = OsString::from(format!("{:08x}", record::checksum(name.as_encoded_bytes())));
    }
    name.push(suffix);
    target.with_file_name(name)
}
