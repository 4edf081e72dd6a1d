//! What OpenSCAD has made before, kept in the user's own cache folder.
//!
//! It only saves time, so a cache that cannot be read or written is passed over.

use std::{
    env,
    fs::{self, DirBuilder, File},
    io::{self, Write},
    path::PathBuf,
    time::SystemTime,
};

use tempfile::NamedTempFile;
use twox_hash::XxHash3_128;

/// The most bytes that are kept.
const CAPACITY: u64 = 256 << 20;
/// What even the smallest file takes on a disk.
const BLOCK: u64 = 4096;

pub(crate) struct Cache {
    folder: PathBuf,
    capacity: u64,
}

impl Cache {
    pub fn open() -> Option<Self> {
        let named =
            |variable| env::var_os(variable).map(PathBuf::from).filter(|it| it.is_absolute());
        let root = named("XDG_CACHE_HOME").or_else(|| named("LOCALAPPDATA"));
        let folder =
            root.or_else(|| Some(env::home_dir()?.join(".cache")))?.join("raytile/openscad");
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&folder).ok()?;
        Some(Self { folder, capacity: CAPACITY })
    }

    fn path(&self, key: u128) -> PathBuf {
        self.folder.join(format!("{key:032x}"))
    }

    pub fn get(&self, key: u128) -> Option<String> {
        let entry = fs::read_to_string(self.path(key)).ok()?;
        let (digest, text) = entry.split_once('\n')?;
        _ = File::open(self.path(key)).and_then(|file| file.set_modified(SystemTime::now()));
        (digest == checksum(text)).then(|| text.into())
    }

    pub fn put(&self, key: u128, text: &str) {
        let write = || -> io::Result<File> {
            let mut file = NamedTempFile::new_in(&self.folder)?;
            write!(file, "{}\n{text}", checksum(text))?;
            Ok(file.persist(self.path(key))?)
        };
        _ = write();
    }

    /// Deletes the entries that have been unused for longest, until the rest fit.
    pub fn trim(&self) {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let mut entries = Vec::from_iter(entries.filter_map(|entry| {
            let metadata = entry.metadata().ok()?;
            Some((metadata.modified().ok()?, metadata.len().max(BLOCK), entry.path()))
        }));
        entries.sort();
        let mut total = 0;
        for (_, size, path) in entries.iter().rev() {
            total += size;
            if total > self.capacity {
                _ = fs::remove_file(path);
            }
        }
    }
}

fn checksum(text: &str) -> String {
    format!("{:032x}", XxHash3_128::oneshot(text.as_bytes()))
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn damaged_entries_are_passed_over_and_the_least_used_go() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache { folder: folder.path().into(), capacity: 2 * BLOCK };
        for key in 0..3 {
            cache.put(key, "text");
            let time = SystemTime::UNIX_EPOCH + Duration::from_secs(key as u64);
            File::open(cache.path(key)).unwrap().set_modified(time).unwrap();
        }
        cache.get(0);
        cache.trim();
        assert_eq!([0, 1, 2].map(|key| cache.get(key).is_some()), [true, false, true]);

        fs::write(cache.path(0), checksum("text") + "\nte").unwrap();
        assert_eq!(cache.get(0), None);
    }
}
