//! TOML and JSON text: parsing it into plain values, and finding a key's line again.
//!
//! Values carry no spans. A [`Problem`] has the keys that lead to it, and only then is the text
//! parsed once more to find them, so a good scene pays nothing for good errors.

mod json;
mod slips;
mod toml;

use std::{
    fs::File,
    io::Read,
    path::{Path, PathBuf},
    sync::Arc,
};

use serde_json::Value;

pub(crate) use self::toml::toml_value;
use crate::{Error, Problem};

/// The most bytes that a scene file or an OpenSCAD file may have.
pub const MAX_TEXT_SIZE: usize = 64 << 20;

/// The language of a scene's text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    /// TOML.
    Toml,
    /// JSON.
    Json,
}

impl Syntax {
    /// The language that a file's extension stands for, if it is a scene's.
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "toml" => Some(Self::Toml),
            "json" => Some(Self::Json),
            _ => None,
        }
    }
}

/// A scene's text.
#[derive(Clone, Debug)]
pub(crate) struct Source {
    text: Arc<str>,
    syntax: Syntax,
    path: PathBuf,
}

impl Source {
    pub fn open(path: &Path) -> Result<Self, Error> {
        let syntax = Syntax::of(path)
            .ok_or_else(|| Error::of_file(path, "a scene file's name ends in .toml or .json"))?;
        Self::new(&read_text(path)?, syntax, path)
    }

    pub fn new(text: &str, syntax: Syntax, path: &Path) -> Result<Self, Error> {
        check_size(path, text.len() as u64)?;
        Ok(Self { text: text.trim_start_matches('\u{feff}').into(), syntax, path: path.into() })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn parse(&self) -> Result<Value, Error> {
        match self.syntax {
            Syntax::Toml => toml::parse(&self.path, &self.text),
            Syntax::Json => json::parse(&self.path, &self.text),
        }
    }

    /// Points at the problem's key, or at the nearest table around it that the text has.
    pub fn explain(&self, problem: &Problem) -> Error {
        let span = match self.syntax {
            Syntax::Toml => toml::locate(&self.text, problem),
            Syntax::Json => json::locate(&self.text, problem),
        };
        Error::located(&self.path, &self.text, span, problem)
    }
}

/// The text of a file of at most [`MAX_TEXT_SIZE`] bytes.
pub(crate) fn read_text(path: &Path) -> Result<String, Error> {
    let unreadable = |error| Error::of_file(path, error);
    let file = File::open(path).map_err(unreadable)?;
    check_size(path, file.metadata().map_err(unreadable)?.len())?;
    let mut bytes = Vec::new();
    // A pipe has no length to check beforehand.
    file.take(MAX_TEXT_SIZE as u64 + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    check_size(path, bytes.len() as u64)?;
    if bytes.is_empty() {
        return Err(Error::of_file(path, "the file is empty"));
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

pub(crate) fn check_size(path: &Path, size: u64) -> Result<(), Error> {
    if size <= MAX_TEXT_SIZE as u64 {
        return Ok(());
    }
    let limit = MAX_TEXT_SIZE >> 20;
    let advice = "keep bulk geometry in mesh or particle files";
    Err(Error::of_file(path, format_args!("larger than the limit of {limit} MiB; {advice}")))
}
