//! Scratch space that threads keep, and asking for memory ahead of its use.

use std::{cell::RefCell, thread::LocalKey};

/// Less than this stays in the caches, and is not worth prefetching.
pub const CACHED_BYTES: usize = 1 << 22;

/// A thread's spare scratch spaces, which are too large to make for each query. Queries nest.
pub struct Pool<T>(RefCell<Vec<Box<T>>>);

impl<T: Default> Pool<T> {
    pub const fn new() -> Self {
        Self(RefCell::new(Vec::new()))
    }

    #[inline(never)]
    pub fn take(pool: &'static LocalKey<Self>) -> Box<T> {
        pool.with(|pool| pool.0.borrow_mut().pop()).unwrap_or_else(Self::make)
    }

    #[inline(never)]
    pub fn put_back(pool: &'static LocalKey<Self>, scratch: Box<T>) {
        pool.with(|pool| pool.0.borrow_mut().push(scratch));
    }

    #[cold]
    #[inline(never)]
    fn make() -> Box<T> {
        Box::default()
    }
}

/// Starts to load `LINES` cache lines into the second-level cache. Any address will do.
#[inline(always)]
pub fn prefetch<const LINES: usize>(start: *const impl Sized) {
    for line in 0..LINES {
        fetch(raytile_math::baseline(), start.cast::<i8>().wrapping_add(64 * line));
    }
}

#[cfg(target_arch = "x86_64")]
raytile_math::simd::fearless_simd::kernel!(
    #[inline(always)]
    fn fetch(_sse2: Sse2, line: *const i8) {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(line);
    }
);

#[cfg(not(target_arch = "x86_64"))]
fn fetch(_: raytile_math::Baseline, _: *const i8) {}
