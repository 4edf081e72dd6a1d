//! Runs the binary in a folder of its own.

use std::{
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use serde_json::Value;
use tempfile::TempDir;

use crate::picture::Picture;

pub const BINARY: &str = env!("CARGO_BIN_EXE_raytile");

/// The text of a file of the repository.
pub fn repository_file(path: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap()
}

/// Renders a scene's text with the given options of `render`.
#[track_caller]
pub fn render(scene: &str, options: &str) -> Picture {
    Sandbox::with_scene(scene).render(&format!("scene.toml {options}"))
}

/// A temporary working directory.
pub struct Sandbox(TempDir);

impl Sandbox {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// A sandbox that holds `scene.toml`.
    pub fn with_scene(scene: &str) -> Self {
        let sandbox = Self::new();
        sandbox.write("scene.toml", scene);
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    /// The names of the files in the sandbox, sorted.
    pub fn files(&self) -> Vec<String> {
        let entries = fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<String> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// The command for `arguments`, which are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(BINARY);
        command.current_dir(self.0.path()).args(arguments.split_whitespace()).stdin(Stdio::null());
        command.env("XDG_CACHE_HOME", self.path("cache"));
        command
    }

    /// Writes a shell script that stands in for another program.
    #[cfg(unix)]
    pub fn stand_in(&self, name: &str, script: &str) -> PathBuf {
        // Written by another process, since a file that a forked child holds open cannot be run.
        self.write("script", format!("#!/bin/sh\n{script}"));
        let mut install = Command::new("install");
        assert!(install.arg(self.path("script")).arg(self.path(name)).status().unwrap().success());
        self.path(name)
    }

    pub fn run(&self, arguments: &str) -> Outcome {
        Outcome::of(&mut self.command(arguments))
    }

    /// The picture that `raytile render ARGUMENTS` makes.
    #[track_caller]
    pub fn render(&self, arguments: &str) -> Picture {
        self.run(&format!("render {arguments} -o picture.png")).expect_success();
        self.picture("picture.png")
    }

    /// The `--stats` of `raytile render ARGUMENTS`.
    #[track_caller]
    pub fn stats(&self, arguments: &str) -> Value {
        let json = self.run(&format!("render {arguments} --stats -")).expect_success();
        serde_json::from_str(&json).unwrap()
    }

    #[track_caller]
    pub fn picture(&self, name: &str) -> Picture {
        Picture::open(&self.path(name))
    }
}

/// How a process ended.
#[derive(Debug)]
pub struct Outcome {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            status: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    /// Standard output.
    #[track_caller]
    pub fn expect_success(self) -> String {
        assert_eq!(self.status, Some(0), "{}", self.stderr);
        self.stdout
    }

    /// Asserts success, and that the messages have each of `phrases`.
    #[track_caller]
    pub fn expect_warning(&self, phrases: &[&str]) {
        self.expect_failure(0, phrases);
    }

    /// Asserts the exit status, and that the message has each of `phrases`.
    #[track_caller]
    pub fn expect_failure(&self, status: i32, phrases: &[&str]) {
        assert_eq!(self.status, Some(status), "{}{}", self.stdout, self.stderr);
        for phrase in phrases {
            assert!(self.stderr.contains(phrase), "no `{phrase}` in:\n{}", self.stderr);
        }
    }
}
