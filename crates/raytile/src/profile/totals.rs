//! What all workers have measured.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::{cost::Cost, grid::Grid};

/// Where the processor time of one or more renders of a scene went. Clones share it.
///
/// Give it to [`Job::profile`](crate::Job::profile). Work counts for the pixel that it was done
/// for, and for the top-level object that the camera sees there.
#[derive(Clone, Default)]
pub struct Profile(Arc<Mutex<Totals>>);

#[derive(Default)]
pub(super) struct Totals {
    /// The background's cost, and then each object's.
    pub subjects: Vec<Cost>,
    /// It covers the region of the first render.
    pub grid: Option<Grid>,
}

impl Profile {
    pub(super) fn lock(&self) -> MutexGuard<'_, Totals> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The cost of everything.
    pub fn total(&self) -> Cost {
        self.lock().subjects.iter().sum()
    }

    /// The cost of each object that was seen, by its index, with `None` for the background. The
    /// slowest is first.
    pub fn by_object(&self) -> Vec<(Option<usize>, Cost)> {
        let mut costs: Vec<(Option<usize>, Cost)> = (self.lock().subjects.iter().enumerate())
            .filter(|(_, cost)| **cost != Cost::default())
            .map(|(subject, cost)| (subject.checked_sub(1), *cost))
            .collect();
        costs.sort_by(|a, b| b.1.total_seconds().total_cmp(&a.1.total_seconds()));
        costs
    }
}
