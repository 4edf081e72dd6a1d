//! Joining the parts of a sharded render.

use std::path::Path;

use raytile_output::{Output, Parts};
use raytile_scheduler::{CancelToken, Progress, Schedule, Sink, Tile};

use crate::{Error, Monitor, Renderer, file_names::protect_inputs, monitor::fill};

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
        let merge = |output: &Output| self.merge(parts, output, cancel, observer);
        let (output, ()) = fill(path, parts.settings(), monitor, merge)?;
        Ok(output.finish()?)
    }

    /// Fills `sink`, which was made from [`Parts::settings`], on the renderer's threads.
    ///
    /// # Errors
    /// If a part is damaged, the sink fails, or `cancel` is cancelled.
    pub fn merge(
        &self,
        parts: &Parts,
        sink: &dyn Sink,
        cancel: CancelToken,
        observer: impl Fn(Tile<'_>, Progress) + Sync,
    ) -> Result<(), Error> {
        let schedule = Schedule { cancel, observer: Some(&observer), ..Schedule::default() };
        Ok(self.install(|| parts.copy_to(sink, &schedule))?)
    }
}
