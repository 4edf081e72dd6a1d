//! What can go wrong.

use std::{
    io,
    path::{Path, PathBuf},
};

use raytile_settings::Passes;

/// Why an image could not be written, or parts could not be merged.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages explain the fields")]
pub enum Error {
    /// The file's name has no known extension.
    #[error(
        "cannot tell the format of {}: end its name with .png, .jpg, .tif, .exr or .ppm",
        path.display()
    )]
    UnknownFormat { path: PathBuf },
    /// The image is empty, or too large for the format.
    #[error("cannot write {width} × {height} pixels to {}: {limit}", path.display())]
    Size { path: PathBuf, width: u32, height: u32, limit: String },
    /// The format has no place for passes.
    #[error("{} cannot hold passes ({passes}): end its name with .exr", path.display())]
    Passes { path: PathBuf, passes: Passes },
    /// A part would take the place of an image.
    #[error("{} is an image, which a shard would replace with a part: choose another name", path.display())]
    PartOverImage { path: PathBuf },
    /// Another render holds the lock.
    #[error("another render is writing {}", path.display())]
    Busy { path: PathBuf },
    /// Creating or writing a file failed.
    #[error("cannot write {}: {cause}", path.display())]
    Write { path: PathBuf, cause: io::Error },
    /// [`Output::finish`](crate::Output::finish) was called before every pixel was rendered.
    #[error("cannot finish {}: the render is incomplete", path.display())]
    Incomplete { path: PathBuf },
    /// Reading a part failed.
    #[error("cannot read {}: {cause}", path.display())]
    Read { path: PathBuf, cause: io::Error },
    /// A file is no part, is damaged, or does not belong with the others.
    #[error("{} {problem}", path.display())]
    BadPart { path: PathBuf, problem: String },
    /// Some parts of an image were not given.
    #[error("{0}")]
    MissingParts(String),
}

impl Error {
    pub(crate) fn writing(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Write { path: path.to_owned(), cause }
    }

    pub(crate) fn reading(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Read { path: path.to_owned(), cause }
    }
}
