//! The threads and names that all work on scenes shares.

use std::{
    num::{NonZeroU32, NonZeroUsize},
    path::Path,
    sync::Arc,
};

use rayon::ThreadPool;
use raytile_math::SimdLevel;
use raytile_scene::{Document, FileCache, Loader, ModelView, Syntax};

use crate::{Error, Registry};

/// A pool of threads that loads, compiles and renders. Clones share it.
#[derive(Clone)]
pub struct Renderer {
    pool: Arc<ThreadPool>,
    registry: Arc<Registry>,
    level: SimdLevel,
    tile: Option<NonZeroU32>,
}

/// The choices behind a [`Renderer`]. `None` leaves a choice to raytile.
#[derive(Default)]
#[must_use]
pub struct RendererBuilder {
    registry: Registry,
    threads: Option<NonZeroUsize>,
    level: Option<SimdLevel>,
    tile: Option<NonZeroU32>,
}

impl RendererBuilder {
    /// Resolves the names in scenes through `registry`.
    pub fn registry(self, registry: Registry) -> Self {
        Self { registry, ..self }
    }

    /// Sets the number of workers; by default, one for each processor that the process may use.
    pub fn threads(self, threads: impl Into<Option<NonZeroUsize>>) -> Self {
        Self { threads: threads.into(), ..self }
    }

    /// Sets the instruction set; by default, the fastest that the processor has.
    pub fn level(self, level: impl Into<Option<SimdLevel>>) -> Self {
        Self { level: level.into(), ..self }
    }

    /// Sets the side of a tile in pixels; by default, tiles shrink as a render nears its end.
    pub fn tile(self, tile: impl Into<Option<NonZeroU32>>) -> Self {
        Self { tile: tile.into(), ..self }
    }

    /// Starts the workers.
    ///
    /// # Errors
    /// If the system refuses a thread.
    pub fn build(self) -> Result<Renderer, Error> {
        Ok(Renderer {
            pool: Arc::new(raytile_scheduler::thread_pool(self.threads)?),
            registry: Arc::new(self.registry),
            level: self.level.unwrap_or_else(SimdLevel::best),
            tile: self.tile,
        })
    }
}

impl Renderer {
    /// Begins with every default.
    pub fn builder() -> RendererBuilder {
        RendererBuilder::default()
    }

    /// Reads a `.toml` or `.json` scene file. If it names a model and sets no lighting, that is
    /// read too, to light it for its size; [`Compiler::open`](crate::Compiler::open) keeps what it reads.
    ///
    /// # Errors
    /// If the file cannot be read or is not a valid scene.
    pub fn open(&self, path: impl AsRef<Path>) -> Result<Document, Error> {
        let (path, names, mut cache) = (path.as_ref(), self.registry.names(), FileCache::default());
        let lit = || {
            Document::load(path, &ModelView::default(), &[], &names, &mut Loader::new(&mut cache))
        };
        // The fault of a model waits for compiling, since the caller may yet edit the scene.
        let lit = Syntax::of(path).and_then(|_| self.install(lit).ok());
        Ok(lit.map_or_else(|| self.install(|| Document::open(path, &names)), Ok)?)
    }

    /// Reads a scene's text. `path` names it in errors, and its files are sought beside `path`.
    ///
    /// # Errors
    /// If the text is not a valid scene.
    pub fn parse(
        &self,
        text: &str,
        syntax: Syntax,
        path: impl AsRef<Path>,
    ) -> Result<Document, Error> {
        let (path, names, mut cache) = (path.as_ref(), self.registry.names(), FileCache::default());
        Ok(self.install(|| {
            Document::load_text(text, syntax, path, &names, &mut Loader::new(&mut cache))
                .or_else(|_| Document::parse(text, syntax, path, &names))
        })?)
    }

    /// Runs `work` on the renderer's threads, which any use of rayon within it then shares.
    pub fn install<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        self.pool.install(work)
    }

    /// The names that scenes may use.
    pub fn registry(&self) -> &Registry {
        &self.registry
    }

    /// The number of workers.
    pub fn threads(&self) -> usize {
        self.pool.current_num_threads()
    }

    /// The instruction set that renders use.
    pub fn level(&self) -> SimdLevel {
        self.level
    }

    pub(crate) fn tile(&self) -> Option<NonZeroU32> {
        self.tile
    }
}
