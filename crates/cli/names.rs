//! The names of the files that `render` writes.

use std::{
    ops::RangeInclusive,
    path::{Path, PathBuf},
};

use raytile::Shard;

use crate::failure::{Failure, Result};

/// The path of each frame's file.
pub enum OutputNames {
    Fixed(PathBuf),
    /// The number, padded with zeros to `digits`, goes between `before` and `after`.
    Numbered {
        before: PathBuf,
        digits: usize,
        after: String,
    },
}

impl OutputNames {
    /// Without `output`, files are named after the input and lie in the working directory.
    pub fn new(
        input: &Path,
        output: Option<&Path>,
        frames: Option<&RangeInclusive<u32>>,
        shard: Option<Shard>,
    ) -> Result<Self> {
        let ending = shard.map_or(".png".into(), |shard| {
            format!(".{}-of-{}.part", shard.number(), shard.count())
        });
        let default = |ending: &str| {
            let mut name = stem(input).into_os_string();
            name.push(ending);
            PathBuf::from(name)
        };
        match (output, frames) {
            (None, None) => Ok(Self::Fixed(default(&ending))),
            (None, Some(_)) => {
                Ok(Self::Numbered { before: default("-"), digits: 4, after: ending })
            }
            (Some(output), None) => Ok(Self::Fixed(output.into())),
            (Some(output), Some(frames)) => match Self::numbered(output) {
                Some(names) => Ok(names),
                None if frames.start() == frames.end() => Ok(Self::Fixed(output.into())),
                None => Err(Failure::Usage(format!(
                    "every frame would overwrite {}; put #### in the name for the frame's number",
                    output.display()
                ))),
            },
        }
    }

    /// Splits a path at the last run of `#` in its file name.
    fn numbered(path: &Path) -> Option<Self> {
        let (start, after) = path.file_name()?.to_str()?.rsplit_once('#')?;
        let before = start.trim_end_matches('#');
        let digits = 1 + start.len() - before.len();
        Some(Self::Numbered { before: path.with_file_name(before), digits, after: after.into() })
    }

    pub fn of(&self, frame: u32) -> PathBuf {
        match self {
            Self::Fixed(path) => path.clone(),
            Self::Numbered { before, digits, after } => {
                let mut path = before.clone().into_os_string();
                path.push(format!("{frame:0digits$}{after}"));
                path.into()
            }
        }
    }
}

/// Whether one of `files` is `path`, however they are spelt, and even if neither exists yet.
pub fn is_among(path: &Path, files: impl IntoIterator<Item = impl AsRef<Path>>) -> bool {
    let place = place(path);
    place.is_some() && files.into_iter().any(|file| self::place(file.as_ref()) == place)
}

/// Where writing to `path` would put a file.
fn place(path: &Path) -> Option<PathBuf> {
    path.canonicalize().ok().or_else(|| {
        let path = std::path::absolute(path).ok()?;
        Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
    })
}

/// A file's name without its extension: `melt` for `runs/melt.dump.gz`.
fn stem(path: &Path) -> PathBuf {
    let is_gzip = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"));
    let plain = if is_gzip { path.with_extension("") } else { path.into() };
    plain.file_stem().unwrap_or_default().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_follow_the_input_or_the_pattern() {
        for (input, output, frames, expected) in [
            ("runs/melt.dump.gz", None, None, "melt.png"),
            ("part.v2.stl", None, None, "part.v2.png"),
            ("a#b.toml", None, Some(0..=9), "a#b-0012.png"),
            ("a.toml", Some("f##.png"), None, "f##.png"),
            ("a.toml", Some("take#1/#2-###.exr"), Some(0..=20), "take#1/#2-012.exr"),
            ("a.toml", Some("out/#.png"), Some(0..=20), "out/12.png"),
            ("a.toml", Some("still.png"), Some(12..=12), "still.png"),
        ] {
            let names =
                OutputNames::new(input.as_ref(), output.map(Path::new), frames.as_ref(), None);
            assert_eq!(names.unwrap().of(12), Path::new(expected));
        }
    }
}
