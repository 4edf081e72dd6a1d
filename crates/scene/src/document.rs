//! A scene together with the text that it came from.

use std::path::{self, Path, PathBuf};

use serde_json::Value;

use crate::{
    Error, MemoryModels, Names, Override, Problem, Scene, Syntax, overrides::Applied, text::Source,
};

/// A scene, the folder that its paths start from, and the text that errors point into.
#[derive(Clone, Debug, Default)]
pub struct Document {
    /// The scene, free to edit.
    pub scene: Scene,
    /// The folder that the scene's `file` keys are relative to.
    pub directory: PathBuf,
    /// The models that are in memory. A `file` key that is one of their names stands for that.
    pub models: MemoryModels,
    source: Option<Source>,
    overrides: Vec<Applied>,
}

impl Document {
    /// A scene that was built in code.
    pub fn new(scene: Scene, directory: impl Into<PathBuf>) -> Self {
        Self { scene, directory: directory.into(), ..Self::default() }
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
        let (mut document, values) = Self::unread(source)?;
        document.read(values, names)?;
        Ok(document)
    }

    /// A document that is still empty, and the values that its text has.
    pub(crate) fn unread(source: Source) -> Result<(Self, Value), Error> {
        let values = source.parse()?;
        let directory = source.path().parent().unwrap_or(Path::new("")).into();
        Ok((Self { directory, source: Some(source), ..Self::default() }, values))
    }

    pub(crate) fn apply(&mut self, overrides: &[Override], to: &mut Value) -> Result<(), Error> {
        self.overrides = overrides.iter().map(|each| each.apply(to)).collect::<Result<_, _>>()?;
        Ok(())
    }

    pub(crate) fn read(&mut self, values: Value, names: &Names) -> Result<(), Error> {
        self.scene = Scene::from_value(values, names).map_err(|problem| self.explain(&problem))?;
        Ok(())
    }

    /// The problem with its file and line, or with the [`Override`] that brought it.
    pub fn explain(&self, problem: &Problem) -> Error {
        let latest = || self.overrides.iter().rev();
        let cause = latest().find(|it| it.gave(problem));
        match (cause.or_else(|| latest().find(|it| it.made(problem))), &self.source) {
            (Some(cause), _) => cause.blame(problem),
            (None, Some(source)) => source.explain(problem),
            (None, None) => Error::from(problem.clone()),
        }
    }

    /// The path of a `file` key, or the name of a model in memory.
    pub(crate) fn path_of(&self, file: &Path) -> PathBuf {
        if self.models.contains_key(file) { file.into() } else { self.directory.join(file) }
    }

    /// The scene with absolute paths, so that it renders from any folder that it is saved in.
    pub fn anchored(mut self) -> Scene {
        for file in self.scene.files_mut() {
            let joined = self.directory.join(&*file);
            *file = path::absolute(&joined).unwrap_or(joined);
        }
        self.scene
    }
}
