//! A scene together with the text that it came from.

use std::path::{Path, PathBuf};

use crate::{Error, Names, Problem, Scene, Syntax, text::Source};

/// A scene, the folder that its paths start from, and the text that errors point into.
#[derive(Clone, Debug, Default)]
pub struct Document {
    /// The scene, free to edit.
    pub scene: Scene,
    /// The folder that the scene's `file` keys are relative to.
    pub directory: PathBuf,
    source: Option<Source>,
}

impl Document {
    /// A scene that was built in code.
    pub fn new(scene: Scene, directory: impl Into<PathBuf>) -> Self {
        Self { scene, directory: directory.into(), source: None }
    }

    /// Reads and validates a `.toml` or `.json` scene file.
    pub fn open(path: &Path, names: &Names) -> Result<Self, Error> {
        Self::from_source(Source::open(path)?, names)
    }

    /// Parses and validates a scene's text.
    ///
    /// `path` names the text in errors, and the scene's paths start from its folder.
    pub fn parse(text: &str, syntax: Syntax, path: &Path, names: &Names) -> Result<Self, Error> {
        Self::from_source(Source::new(text, syntax, path)?, names)
    }

    fn from_source(source: Source, names: &Names) -> Result<Self, Error> {
        let scene = Scene::from_value(source.parse()?, names);
        Ok(Self {
            scene: scene.map_err(|problem| source.explain(&problem))?,
            directory: source.path().parent().unwrap_or(Path::new("")).into(),
            source: Some(source),
        })
    }

    /// The problem with its file and line, if the scene came from a text.
    pub fn explain(&self, problem: &Problem) -> Error {
        match &self.source {
            Some(source) => source.explain(problem),
            None => Error::from(problem.clone()),
        }
    }
}
