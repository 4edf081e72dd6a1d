//! What an image file says about its render.

use crate::Settings;

/// The program that wrote the file.
pub(crate) const SOFTWARE: &str = concat!("raytile ", env!("CARGO_PKG_VERSION"));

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

pub(crate) fn key_field(settings: &Settings) -> Option<String> {
    settings.key.is_some().then(|| format!("key {:032x}", settings.file_key().digest()))
}
