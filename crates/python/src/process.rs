//! What belongs to one process. A forked child has its parent's memory, but none of its threads.

use std::{
    mem, process,
    sync::{Mutex, PoisonError},
};

use pyo3::Python;
use raytile::Renderer;
use raytile_cli::options::MachineOptions;

use crate::failure::Result;

/// Starting threads would take longer than a small picture does.
static LATEST: PerProcess<Option<(MachineOptions, Renderer)>> = PerProcess::new();

pub fn renderer(py: Python<'_>, options: &MachineOptions) -> Result<Renderer> {
    LATEST.with(py, |latest| {
        let known = latest.take().filter(|(known, _)| known == options).map(|it| it.1);
        let renderer = known.map_or_else(|| options.renderer(), Ok)?;
        Ok(latest.insert((options.clone(), renderer)).1.clone())
    })
}

/// The one that rendered last, so that saving keeps to the number of threads that was chosen.
pub fn latest_renderer(py: Python<'_>) -> Result<Renderer> {
    let options = LATEST.with(py, |latest| latest.as_ref().map(|it| it.0.clone()));
    renderer(py, &options.unwrap_or_default())
}

/// A value that starts afresh in a child. The parent's is leaked there, since to use or drop it
/// might wait for a thread that is gone.
pub struct PerProcess<T>(Mutex<Option<(u32, T)>>);

impl<T> PerProcess<T> {
    pub const fn new() -> Self {
        Self(Mutex::new(None))
    }

    /// The interpreter is held meanwhile, so Python cannot fork while this is locked.
    pub fn with<R>(&self, _: Python<'_>, work: impl FnOnce(&mut T) -> R) -> R
    where
        T: Default,
    {
        let mut slot = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        disown(&mut slot);
        work(&mut slot.get_or_insert_with(|| (process::id(), T::default())).1)
    }
}

impl<T> Drop for PerProcess<T> {
    fn drop(&mut self) {
        disown(self.0.get_mut().unwrap_or_else(PoisonError::into_inner));
    }
}

fn disown<T>(slot: &mut Option<(u32, T)>) {
    mem::forget(slot.take_if(|(owner, _)| *owner != process::id()));
}
