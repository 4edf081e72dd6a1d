//! Sends a file to the disk while it grows, so that the sync at its end has little to wait for.

use std::{
    fs::File,
    io, panic,
    path::{Path, PathBuf},
    sync::mpsc::{self, SyncSender},
    thread::{self, JoinHandle},
};

/// The bytes that gather between syncs. A smaller file starts no thread.
const STRIDE: usize = 1 << 22;

pub(crate) struct WriteBack {
    /// The file that this one is to replace.
    old: PathBuf,
    unsent: usize,
    /// The thread that waits for the disk, which no worker should, and the way to wake it.
    syncer: Option<(SyncSender<()>, JoinHandle<io::Result<()>>)>,
}

impl WriteBack {
    pub fn replacing(old: &Path) -> Self {
        Self { old: old.to_owned(), unsent: 0, syncer: None }
    }

    /// Notes that `file` has grown by `bytes`. Never waits for the disk.
    pub fn grew(&mut self, file: &File, bytes: usize) -> io::Result<()> {
        self.unsent += bytes;
        if self.unsent < STRIDE {
            return Ok(());
        }
        self.unsent = 0;
        let (wake, _) = match &mut self.syncer {
            Some(syncer) => syncer,
            None => {
                let (file, (wake, calls)) = (file.try_clone()?, mpsc::sync_channel(1));
                let old = self.old.clone();
                let sync = move || {
                    uncache(&old);
                    calls.iter().try_for_each(|()| file.sync_data())
                };
                self.syncer.insert((wake, thread::Builder::new().spawn(sync)?))
            }
        };
        // A call that is already waiting covers these bytes, and `finish` reports a failure.
        _ = wake.try_send(());
        Ok(())
    }

    /// Returns when all of `file` is on the disk.
    pub fn finish(&mut self, file: &File) -> io::Result<()> {
        if let Some((wake, thread)) = self.syncer.take() {
            drop(wake);
            // The system reports a failed write to one sync only, so the last cannot vouch for it.
            thread.join().unwrap_or_else(|payload| panic::resume_unwind(payload))?;
        }
        file.sync_all()
    }
}

/// Frees a file's pages in memory, which replacing it would do while every core waits. The file
/// stays as it is, so a failure does no harm.
#[cfg(target_os = "linux")]
fn uncache(path: &Path) {
    if let Ok(file) = File::open(path) {
        _ = rustix::fs::fadvise(file, 0, None, rustix::fs::Advice::DontNeed);
    }
}

#[cfg(not(target_os = "linux"))]
fn uncache(_: &Path) {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[cfg(target_os = "linux")]
    fn a_sync_that_failed_early_fails_the_file() {
        let sound = tempfile::tempfile().unwrap();
        let unsyncable = File::from(std::os::fd::OwnedFd::from(io::pipe().unwrap().1));
        for (early, succeeds) in [(&sound, true), (&unsyncable, false)] {
            let mut write_back = WriteBack::replacing(Path::new(""));
            (0..3).for_each(|_| write_back.grew(early, STRIDE).unwrap());
            assert_eq!(write_back.finish(&sound).is_ok(), succeeds);
        }
        assert!(WriteBack::replacing(Path::new("")).finish(&unsyncable).is_err());
    }
}
