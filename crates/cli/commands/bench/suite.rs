//! What `bench` times.

use std::{
    fs, io,
    num::NonZeroUsize,
    path::{Path, PathBuf},
};

use super::workloads;
use crate::commands::example;

/// A scene to time.
#[derive(Clone)]
pub struct Case {
    pub name: String,
    pub input: PathBuf,
    /// Options of `render`, which the user's own override.
    pub options: &'static [&'static str],
    pub threads: Option<NonZeroUsize>,
}

impl Case {
    pub fn of_file(input: PathBuf) -> Self {
        Self { name: input.display().to_string(), input, options: &[], threads: None }
    }
}

/// Writes the built-in suite into `folder`. Its renders are short, since many short pairs tell two
/// builds apart sooner than a few long ones.
pub fn built_in(folder: &Path) -> io::Result<Vec<Case>> {
    let example = |name: &str| -> io::Result<PathBuf> {
        let path = folder.join(name).with_extension("toml");
        fs::write(&path, example::text(name).expect("the suite names built-in scenes"))?;
        Ok(path)
    };
    let case =
        |name: &str, input, options| Case { name: name.into(), input, options, threads: None };
    Ok(vec![
        case("motion-blur", example("motion-blur")?, &["--size=768x576"]),
        case("still-life", example("still-life")?, &["--size=320x240", "--spp=16"]),
        case("drilled", workloads::drilled(folder, 1000)?, &["--size=160x120"]),
        case("particles", workloads::particles(folder, 30_000)?, &["--size=160x120"]),
        case("mesh", workloads::mesh(folder, 30_000)?, &["--size=160x120"]),
    ])
}
