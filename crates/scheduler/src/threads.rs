//! The pool that a render runs on.

use std::{num::NonZeroUsize, thread};

use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

/// A pool of `threads` workers; by default, as many as CPU affinity and any cgroup quota allow.
pub fn thread_pool(threads: Option<NonZeroUsize>) -> Result<ThreadPool, ThreadPoolBuildError> {
    ThreadPoolBuilder::new()
        .num_threads(
            threads.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get),
        )
        .thread_name(|index| format!("raytile-{index}"))
        .stack_size(STACK_BYTES)
        .build()
}

/// The deepest nesting of solids takes under 2 MiB. Clusters often limit address space, and every
/// stack counts against that in full.
const STACK_BYTES: usize = 16 << 20;
