//! The names of the files that a render writes, and keeping them off its inputs.

use std::{
    ffi::OsString,
    path::{self, Path, PathBuf},
};

use crate::{Error, Shard};

/// An input's name without its folder and type: `melt` for `runs/melt.dump.gz`.
pub(crate) fn stem(input: &Path) -> OsString {
    let is_gzip = input.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"));
    let plain = if is_gzip { input.with_extension("") } else { input.into() };
    plain.file_stem().unwrap_or_default().into()
}

/// The name of a picture or a part, such as `melt-0012.png`.
pub(crate) fn default_name(
    mut stem: OsString,
    frame: Option<&str>,
    shard: Option<Shard>,
) -> PathBuf {
    stem.push(frame.map(|frame| format!("-{frame}")).unwrap_or_default());
    stem.push(shard.map_or(".png".into(), |it| format!(".{}-of-{}.part", it.number(), it.count())));
    stem.into()
}

/// Whether the path ends in a separator, or is a folder already.
pub(crate) fn is_folder(path: &Path) -> bool {
    path.to_string_lossy().ends_with(path::is_separator) || path.is_dir()
}

/// Puts the frame's number, padded with zeros, in place of the file name's last run of `#`.
pub(crate) fn numbered(pattern: &Path, frame: u32) -> Option<PathBuf> {
    let (start, after) = pattern.file_name()?.to_str()?.rsplit_once('#')?;
    let before = start.trim_end_matches('#');
    let digits = 1 + start.len() - before.len();
    Some(pattern.with_file_name(format!("{before}{frame:0digits$}{after}")))
}

/// Whether writing `path` would replace one of `files`, however spelt, even one yet to be made.
pub fn would_overwrite(path: &Path, files: impl IntoIterator<Item = impl AsRef<Path>>) -> bool {
    let place = place(path);
    place.is_some() && files.into_iter().any(|file| self::place(file.as_ref()) == place)
}

/// Refuses an output that would replace one of the files that it is made from.
///
/// # Errors
/// If it [would](would_overwrite).
pub fn protect_inputs(
    path: &Path,
    inputs: impl IntoIterator<Item = impl AsRef<Path>>,
) -> Result<(), Error> {
    if would_overwrite(path, inputs) { Err(Error::OverwritesInput(path.into())) } else { Ok(()) }
}

/// Where writing to `path` would put a file.
fn place(path: &Path) -> Option<PathBuf> {
    path.canonicalize().ok().or_else(|| {
        let path = std::path::absolute(path).ok()?;
        Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
    })
}
