//! Writing the names of files.

use std::path::Path;

use serde::Serializer;

/// A bare model's name need not be Unicode, and its scene must still be printable.
pub(super) fn path_as_text<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&path.display())
}
