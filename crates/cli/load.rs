//! From an input and its options to compiled frames, with progress and warnings on the way.

use std::{
    collections::HashSet,
    path::Path,
    time::{Duration, Instant},
};

use raytile::{CompiledScene, Compiler, Document, Renderer, scene::Syntax};

use crate::{
    failure::Result, film_options::FilmOptions, options::SceneOptions, progress::Spinner, terminal,
};

/// An input that has been read and given its options.
pub struct Input {
    pub document: Document,
    /// How long the reading took. The files that a scene names are read later, as frames are compiled.
    pub reading_time: Duration,
    pub compiler: Compiler,
    spinner: Spinner,
    quiet: bool,
    told: HashSet<String>,
}

impl Input {
    /// For a still picture.
    pub fn open(
        renderer: &Renderer,
        path: &Path,
        options: &SceneOptions,
        quiet: bool,
    ) -> Result<Self> {
        Self::open_for(renderer, path, options, &FilmOptions::default(), quiet)
    }

    pub fn open_for(
        renderer: &Renderer,
        path: &Path,
        options: &SceneOptions,
        film: &FilmOptions,
        quiet: bool,
    ) -> Result<Self> {
        let (start, spinner) = (Instant::now(), Spinner::new(quiet));
        let _shown = spinner.show(format!("Reading {}", path.display()));
        let mut compiler = renderer.compiler().observe(spinner.load_observer());
        let is_bare = Syntax::of(path).is_none();
        let view = options.model.view(film, is_bare)?;
        let mut document = compiler.open_with(path, &view, &options.overrides)?;
        options.model.check_they_apply(path, is_bare.then_some(&document.scene))?;
        options.apply(&mut document.scene);
        let reading_time = start.elapsed();
        Ok(Self { document, reading_time, compiler, spinner, quiet, told: HashSet::new() })
    }

    pub fn compile(&mut self, frame: Option<u32>) -> Result<CompiledScene> {
        let shown = self.spinner.show("Building".into());
        let compiled = self.compiler.compile_frame(&self.document, frame)?;
        drop(shown);
        for warning in compiled.warnings() {
            if self.told.insert(warning.clone()) {
                terminal::tell(format_args!("warning: {warning}"));
            }
        }
        for note in compiled.notes().iter().filter(|_| !self.quiet) {
            if self.told.insert(note.clone()) {
                terminal::tell(format_args!("{note}"));
            }
        }
        Ok(compiled)
    }
}
