//! Where a render waits for the denoiser: a part file among the output's saved work.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use crate::{
    Key,
    draft::{open_regular, remove_if_present},
    slot::{Slot, length, saved_folder},
};

const EXTENSION: &str = "raytile-noisy";

/// The name of one render's noisy picture. Dropping it leaves nothing that holds no work.
pub(crate) struct Noisy {
    pub path: PathBuf,
    slot: Slot,
}

impl Noisy {
    pub fn new(target: &Path, key: &Key) -> Self {
        let slot = Slot::own(target, key);
        Self { path: slot.draft.with_extension(EXTENSION), slot }
    }

    /// The finished noisy pictures of all renders to `target`.
    pub fn all(target: &Path) -> impl Iterator<Item = PathBuf> + use<> {
        let entries = fs::read_dir(saved_folder(target)).into_iter().flatten().flatten();
        let is_noisy = |path: &PathBuf| path.extension().is_some_and(|it| it == EXTENSION);
        entries.map(|entry| entry.path()).filter(is_noisy).filter(|path| length(path) > 0)
    }

    /// Makes room for the picture, which will be as private as `draft`.
    pub fn prepare(&self, draft: &File) -> io::Result<()> {
        self.slot.make_folder()?;
        _ = open_regular(&self.path, true)?.set_permissions(draft.metadata()?.permissions());
        Ok(())
    }

    pub fn is_finished(&self) -> bool {
        length(&self.path) > 0
    }

    pub fn remove(&self) -> io::Result<()> {
        remove_if_present(&self.path)
    }
}

impl Drop for Noisy {
    fn drop(&mut self) {
        if !self.is_finished() {
            _ = self.remove();
        }
        self.slot.remove_folder_if_empty();
    }
}
