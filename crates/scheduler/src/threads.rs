//! The pool that a render runs on.

use std::{num::NonZeroUsize, thread};

use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

/// The number of processors that CPU affinity and any cgroup quota leave to this process.
pub fn default_threads() -> NonZeroUsize {
    thread::available_parallelism().unwrap_or(NonZeroUsize::MIN)
}

/// A pool of `threads` workers, or of [`default_threads`].
pub fn thread_pool(threads: Option<NonZeroUsize>) -> Result<ThreadPool, ThreadPoolBuildError> {
    ThreadPoolBuilder::new()
        .num_threads(threads.unwrap_or_else(default_threads).get())
        .thread_name(|index| format!("raytile-{index}"))
        .stack_size(STACK_BYTES)
        .build()
}

/// Deeply nested solids and reflections recurse with whole packets on the stack.
const STACK_BYTES: usize = 64 << 20;
