//! Sharing a queue among threads.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use crate::{Queue, Stopped, Task};

/// Workers around one queue. When one fails, panics or is cancelled, all stop.
pub(crate) struct Crew {
    shared: Mutex<Shared>,
    wake: Condvar,
}

struct Shared {
    queue: Queue,
    sleepers: usize,
    dismissed: bool,
}

impl Crew {
    pub fn new(queue: Queue) -> Self {
        let shared = Shared { queue, sleepers: 0, dismissed: false };
        Self { shared: Mutex::new(shared), wake: Condvar::new() }
    }

    /// Performs tasks until none is left for anyone, or some worker has stopped.
    pub fn work(
        &self,
        mut perform: impl FnMut(Task) -> Result<(), Stopped>,
    ) -> Result<(), Stopped> {
        let _on_any_exit = Dismissal(self);
        let mut finished = None;
        while let Some(task) = self.exchange(finished) {
            perform(task)?;
            finished = Some(task);
        }
        Ok(())
    }

    /// Hands in a task and waits for another.
    fn exchange(&self, finished: Option<Task>) -> Option<Task> {
        let mut shared = self.lock();
        if let Some(task) = finished {
            shared.queue.finish(task);
        }
        while !shared.dismissed && !shared.queue.is_done() {
            if let Some(task) = shared.queue.take() {
                // There may be more. Each worker that finds a task wakes the next.
                let anyone_asleep = shared.sleepers > 0;
                drop(shared);
                if anyone_asleep {
                    self.wake.notify_one();
                }
                return Some(task);
            }
            shared.sleepers += 1;
            shared = self.wake.wait(shared).unwrap_or_else(PoisonError::into_inner);
            shared.sleepers -= 1;
        }
        None
    }

    fn lock(&self) -> MutexGuard<'_, Shared> {
        self.shared.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Dismisses the crew when dropped, so that nobody waits for a task that will never finish.
struct Dismissal<'a>(&'a Crew);

impl Drop for Dismissal<'_> {
    fn drop(&mut self) {
        self.0.lock().dismissed = true;
        self.0.wake.notify_all();
    }
}
