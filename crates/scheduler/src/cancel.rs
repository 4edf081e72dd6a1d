//! Ending a render early.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use crate::SinkError;

/// Why a render ended early.
#[derive(Debug, thiserror::Error)]
pub enum Stopped {
    /// Its [`CancelToken`] was cancelled.
    #[error("the render was cancelled")]
    Cancelled,
    /// Its [`Sink`](crate::Sink) or its source of pixels failed.
    #[error(transparent)]
    Failed(#[from] SinkError),
}

/// Stops a render. Clones share one flag.
#[derive(Clone, Debug, Default)]
pub struct CancelToken(Arc<AtomicBool>);

impl CancelToken {
    /// Asks the render to stop, and returns at once.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether any clone has been cancelled.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// A token that is cancelled by setting the flag, as a signal handler can.
impl From<Arc<AtomicBool>> for CancelToken {
    fn from(flag: Arc<AtomicBool>) -> Self {
        Self(flag)
    }
}
