//! Recognising a file that an earlier run has finished.

use std::{fs::File, io::Read, path::Path};

use crate::{Settings, format, metadata::key_field};

/// Every format has the key of its comment within this many bytes of its start.
const COMMENT_REACH: u64 = 512;

/// Whether `path` holds the finished result of a render with these settings and this key, and has
/// not been cut short since. Only a few bytes of it are read.
pub fn is_finished(path: &Path, settings: &Settings) -> bool {
    let check = || {
        let (mut file, mut start) = (File::open(path).ok()?, Vec::new());
        (&file).take(COMMENT_REACH).read_to_end(&mut start).ok()?;
        String::from_utf8_lossy(&start).find(&key_field(settings)?)?;
        let (codec, layout) = format::choose(path, settings).ok()?;
        Some(codec.whole_length(&layout, &mut file)? == file.metadata().ok()?.len())
    };
    path.is_file() && check() == Some(true)
}
