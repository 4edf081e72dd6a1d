//! Joining the parts of a sharded render.

use raytile_output::Parts;
use raytile_scheduler::{CancelToken, Progress, Schedule, Sink, Tile};

use crate::{Error, Renderer};

impl Renderer {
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
