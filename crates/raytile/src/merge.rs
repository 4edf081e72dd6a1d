//! Joining the parts of a sharded render.

use std::path::Path;

use raytile_output::{Output, Parts, holds_passes};
use raytile_scheduler::{CancelToken, Progress, Schedule, Sink, Tile};

use crate::{
    Denoiser, Error, Event, Monitor, Passes, Renderer, file_names::protect_inputs, monitor::fill,
};

const UNGUIDED: &str = "the parts lack the normal and albedo passes, so denoising blurs more \
                        detail; render the shards with --denoise to keep it";
const GUIDES_LEFT_OUT: &str = "the format has no passes; normal and albedo only guide the denoiser";

impl Renderer {
    /// Joins the parts into the image file `path`.
    ///
    /// # Errors
    /// If `path` is one of the parts or cannot be written, and as [`merge`](Self::merge).
    pub fn merge_to_file(
        &self,
        parts: &Parts,
        path: &Path,
        cancel: CancelToken,
        observer: impl Fn(Tile<'_>, Progress) + Sync,
        monitor: &dyn Monitor,
    ) -> Result<(), Error> {
        protect_inputs(path, parts.paths())?;
        let mut settings = parts.settings().clone();
        if settings.denoise.is_some() {
            Denoiser::new(self)?;
            if !parts.passes().includes(Passes::GUIDES) {
                monitor.report(path, Event::Warning(UNGUIDED));
            }
            // Passes that were rendered as guides need no place in the image.
            if settings.passes == Passes::GUIDES && !holds_passes(path) {
                monitor.report(path, Event::Warning(GUIDES_LEFT_OUT));
                settings.passes = Passes::NONE;
            }
        }
        let merge = |output: &Output| self.merge(parts, output, cancel, observer);
        let (output, ()) = fill(path, &settings, monitor, merge)?;
        Ok(output.finish()?)
    }

    /// Fills `sink`, which was made from [`Parts::settings`], on the renderer's threads. It denoises
    /// if those say so.
    ///
    /// # Errors
    /// If a part is damaged, the sink or the denoiser fails, or `cancel` is cancelled.
    pub fn merge(
        &self,
        parts: &Parts,
        sink: &dyn Sink,
        cancel: CancelToken,
        observer: impl Fn(Tile<'_>, Progress) + Sync,
    ) -> Result<(), Error> {
        let schedule = Schedule { cancel, observer: Some(&observer), ..Schedule::default() };
        match parts.settings().denoise {
            Some(denoising) => Denoiser::new(self)?.run(parts, denoising, sink, &schedule),
            None => Ok(self.install(|| parts.copy_to(sink, &schedule))?),
        }
    }
}
