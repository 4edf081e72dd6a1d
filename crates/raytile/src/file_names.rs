//! The names of the files that a render writes, and keeping them off its inputs.

use std::path::{Path, PathBuf};

use crate::{Error, Shard};

/// A name after the input's, in the working directory: `melt-0012.png` for `runs/melt.dump.gz`.
pub(crate) fn default_name(input: &Path, frame: Option<u32>, shard: Option<Shard>) -> PathBuf {
    let is_gzip = input.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"));
    let plain = if is_gzip { input.with_extension("") } else { input.into() };
    let mut name = plain.file_stem().unwrap_or_default().to_owned();
    name.push(frame.map(|frame| format!("-{frame:04}")).unwrap_or_default());
    name.push(shard.map_or(".png".into(), |it| format!(".{}-of-{}.part", it.number(), it.count())));
    name.into()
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
