//! Telling a file that a simulation has appended to from one that was written anew.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom},
    path::Path,
};

/// How much of each end of the old content is compared. No two runs agree in that many digits.
const COMPARED: u64 = 64 << 10;

/// The length of a file, and its first and last bytes.
#[derive(Debug, PartialEq)]
pub(super) struct Ends {
    length: u64,
    bytes: Vec<u8>,
}

impl Ends {
    pub fn of(path: &Path) -> io::Result<Self> {
        Self::up_to(path, path.metadata()?.len())
    }

    fn up_to(path: &Path, length: u64) -> io::Result<Self> {
        let (mut file, mut bytes, size) = (File::open(path)?, Vec::new(), COMPARED.min(length));
        for start in [0, length - size] {
            file.seek(SeekFrom::Start(start))?;
            (&file).take(size).read_to_end(&mut bytes)?;
        }
        Ok(Self { length, bytes })
    }

    /// The file's new ends, if it has grown and still holds these.
    pub fn after_growth(&self, path: &Path) -> Option<Self> {
        let new = Self::of(path).ok().filter(|new| new.length > self.length)?;
        (Self::up_to(path, self.length).ok()? == *self).then_some(new)
    }
}
