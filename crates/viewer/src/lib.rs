//! The interactive viewer of raytile: a page, and the loopback server that renders for it.
//!
//! The page owns the scene that is being edited, with its history, and sends it whole with each
//! change. The server keeps only what is costly to make again, and one render at a time.
//!
//! ```text
//! page ── preview ──▶ studio: cancels the render, compiles, answers with a small picture
//!      ── render ───▶ starts the passes, which put their tiles into a feed
//!      ── tiles ────▶ empties the feed; a render that nobody asks after pauses, then ends
//!      ── pick ─────▶ looks into the scene of that tab's latest preview
//!      ── source ───▶ reads the scene file again, if it has changed
//! ```
//!
//! Every request passes `guard` before its body is read, and every scene from the page passes
//! `source` before it is compiled. Only the public API of [`raytile`] is used.

mod api;
mod assets;
mod fault;
mod feed;
mod guard;
mod http;
mod inspect;
mod inventories;
mod lock;
mod passes;
mod render;
mod server;
mod source;
mod studio;
mod wire;

use std::{io, path::PathBuf};

use raytile::{Compiler, Document, Renderer, Scene, scene::Override};

use crate::{
    api::Api,
    source::{Adjust, Source},
    studio::Studio,
};
pub use crate::{api::Examples, server::Server};

/// A viewer that has yet to listen.
#[must_use]
pub struct Viewer {
    renderer: Renderer,
    compiler: Compiler,
    path: PathBuf,
    document: Document,
    overrides: Vec<Override>,
    adjust: Box<Adjust>,
    examples: Examples,
}

impl Viewer {
    /// Shows `document`, which came from the scene file or bare model file at `path`.
    pub fn new(renderer: Renderer, path: impl Into<PathBuf>, document: Document) -> Self {
        let (compiler, adjust) = (renderer.compiler(), Box::new(|_: &mut Scene| {}));
        let (path, overrides) = (path.into(), Vec::new());
        Self { renderer, compiler, path, document, overrides, adjust, examples: &[] }
    }

    /// Goes on with a compiler of the same renderer that has read the document's files already.
    pub fn compiler(self, compiler: Compiler) -> Self {
        Self { compiler, ..self }
    }

    /// Applies `overrides` each time that the scene is read again from its file.
    pub fn overrides(self, overrides: Vec<Override>) -> Self {
        Self { overrides, ..self }
    }

    /// Lets `adjust` change the scene each time that it is read again from its file.
    pub fn on_reload(self, adjust: impl Fn(&mut Scene) + Send + 'static) -> Self {
        Self { adjust: Box::new(adjust), ..self }
    }

    /// Offers `examples` in the page.
    pub fn examples(self, examples: Examples) -> Self {
        Self { examples, ..self }
    }

    /// Binds to `port` of 127.0.0.1; with 0, to any that is free.
    ///
    /// # Errors
    /// If the port is taken, or the system has no random numbers for the token.
    pub fn listen(self, port: u16) -> io::Result<Server> {
        let names = self.renderer.registry().names();
        let source =
            Source::new(self.path, self.document, names, self.adjust).overriding(self.overrides);
        let studio = Studio::new(self.renderer.clone(), self.compiler);
        Server::bind(port, Api::new(self.renderer, source, studio, self.examples))
    }
}
