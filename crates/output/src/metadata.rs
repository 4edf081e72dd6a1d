//! What an image file says about its render.

use std::{fs::File, io::Read, path::Path};

use crate::Settings;

/// The program that wrote the file.
pub(crate) const SOFTWARE: &str = concat!("raytile ", env!("CARGO_PKG_VERSION"));

/// Every format begins its [`comment`] within this many bytes of its start.
const COMMENT_REACH: u64 = 512;

/// Well within the 65,533 bytes of a JPEG comment.
const LONGEST_COMMENT: usize = 4096;

/// One line of printable ASCII, which every format can hold as it is.
pub(crate) fn comment(settings: &Settings) -> String {
    let mut fields = vec![SOFTWARE.to_owned(), key_field(settings).unwrap_or_default()];
    fields.push(settings.description.clone());
    fields.retain(|field| !field.is_empty());
    let mut line = String::new();
    for letter in fields.join("; ").chars() {
        match letter {
            ' '..='~' => line.push(letter),
            _ => line.extend(letter.escape_default()),
        }
    }
    line.truncate(LONGEST_COMMENT);
    line
}

fn key_field(settings: &Settings) -> Option<String> {
    settings.key.is_some().then(|| format!("key {:032x}", settings.file_key().digest()))
}

/// Whether `path` holds the finished result of a render with these settings and this key.
pub fn is_finished(path: &Path, settings: &Settings) -> bool {
    let mut start = Vec::new();
    path.is_file()
        && File::open(path)
            .and_then(|file| file.take(COMMENT_REACH).read_to_end(&mut start))
            .is_ok()
        && key_field(settings).is_some_and(|field| String::from_utf8_lossy(&start).contains(&field))
}
