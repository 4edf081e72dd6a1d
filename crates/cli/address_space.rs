//! Fitting many threads under `ulimit -v`.

/// glibc reserves this much for the heap of each thread, up to eight heaps for each processor.
const ARENA_BYTES: libc::rlim_t = 64 << 20;

/// Where address space is limited, has threads share heaps rather than reserve over a quarter of it.
#[expect(unsafe_code, reason = "without it, 128 threads on 16 processors cannot start in 8 GB")]
pub fn limit_arenas() {
    let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: 0 };
    // SAFETY: `limit` is a valid place for the answer.
    unsafe { libc::getrlimit(libc::RLIMIT_AS, &raw mut limit) };
    if limit.rlim_cur != libc::RLIM_INFINITY {
        let arenas = (limit.rlim_cur / 4 / ARENA_BYTES).clamp(1, i32::MAX as _);
        // SAFETY: It takes plain numbers, and `main` calls this before any other thread exists.
        unsafe { libc::mallopt(libc::M_ARENA_MAX, arenas as i32) };
    }
}
