//! Why a model file could not be read.

use std::{
    fmt::{self, Display},
    path::{Path, PathBuf},
};

/// A model file that is missing, damaged or too large. It prints with its file and place.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct ReadError {
    /// The file.
    pub file: PathBuf,
    /// Where the fault lies, unless it is with the whole file.
    pub location: Option<Location>,
    /// What is wrong.
    pub message: String,
}

impl Display for ReadError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}: ", self.file.display())?;
        match &self.location {
            Some(Location::Line(line)) => write!(formatter, "line {line}: ")?,
            Some(Location::Byte(byte)) => write!(formatter, "byte {byte}: ")?,
            Some(Location::Record(kind, number)) => write!(formatter, "{kind} {number}: ")?,
            None => {}
        }
        formatter.write_str(&self.message)
    }
}

/// A place in a model file, after any decompression.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Location {
    /// A line of text, from 1.
    Line(u64),
    /// A byte, from 0.
    Byte(u64),
    /// A record of binary data: its kind, such as `face`, and its number, from 1.
    Record(String, u64),
}

pub(crate) type Result<T, E = Fault> = std::result::Result<T, E>;

/// An error or a warning that does not yet know its file.
#[derive(Clone, Debug)]
pub(crate) struct Fault {
    pub location: Option<Location>,
    pub message: String,
}

impl Fault {
    pub fn new(message: impl Display) -> Self {
        Self { location: None, message: message.to_string() }
    }

    pub fn at(location: Location, message: impl Display) -> Self {
        Self { location: Some(location), message: message.to_string() }
    }

    pub fn on_line(line: u64, message: impl Display) -> Self {
        Self::at(Location::Line(line), message)
    }

    pub fn in_file(self, file: &Path) -> ReadError {
        ReadError { file: file.into(), location: self.location, message: self.message }
    }
}

/// A file's text in backquotes, cut short, and with nothing that a terminal would obey.
pub(crate) fn quote(text: impl AsRef<[u8]>) -> String {
    const LONGEST: usize = 60;
    let text = text.as_ref();
    let shown = String::from_utf8_lossy(&text[..text.len().min(LONGEST)]);
    let shown = shown.replace('\t', " ").replace(char::is_control, "\u{fffd}");
    format!("`{shown}{}`", if text.len() > LONGEST { "…" } else { "" })
}

/// Refuses a count of `things` that is past a limit.
pub(crate) fn within_limit(count: u64, limit: usize, things: &str) -> Result<(), String> {
    match count <= limit as u64 {
        true => Ok(()),
        false => Err(format!("{count} {things} are more than the limit of {limit}")),
    }
}
