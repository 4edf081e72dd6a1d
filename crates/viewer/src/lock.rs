//! Locks that survive a panic.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// A request that panics must not take the viewer, and with it the user's edits, along.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
