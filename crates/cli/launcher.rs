//! Starting a raytile as a process of its own.

use std::{ffi::OsString, path::PathBuf, process::Command};

/// The words that start the command.
#[derive(Debug)]
pub struct Launcher {
    /// An executable: raytile itself, or an interpreter.
    pub program: PathBuf,
    /// What comes before the command's own arguments, such as `-m raytile`.
    pub arguments: Vec<OsString>,
}

impl From<PathBuf> for Launcher {
    fn from(program: PathBuf) -> Self {
        Self { program, arguments: Vec::new() }
    }
}

impl Launcher {
    pub(crate) fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.arguments);
        command
    }
}
