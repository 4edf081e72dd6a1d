//! Asks for memory ahead of its use.

/// Starts to load `LINES` cache lines from `start` on, which need not be a valid address.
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
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(line);
    }
);

#[cfg(not(target_arch = "x86_64"))]
fn fetch(_: raytile_math::Baseline, _: *const i8) {}
