//! Settings of glibc's allocator. `main` applies them before any other thread exists.

/// glibc reserves this much for the heap of each thread, up to eight heaps for each processor.
const ARENA_BYTES: libc::rlim_t = 64 << 20;

/// A thread's heap starts with this much room. Beyond it, each page costs a system call.
const HEADROOM_BYTES: libc::c_int = 8 << 20;

/// Smaller blocks come from the heaps. glibc works up to this by itself, unless it is given room.
const MAPPED_BYTES: libc::c_int = 32 << 20;

#[expect(unsafe_code, reason = "a render of 20 ms is 4% sooner; 128 threads can start in 8 GB")]
pub fn tune() {
    // SAFETY: It takes plain numbers, and no other thread is allocating.
    let set = |option: libc::c_int, value: libc::c_int| unsafe { libc::mallopt(option, value) };
    set(libc::M_TOP_PAD, HEADROOM_BYTES);
    set(libc::M_MMAP_THRESHOLD, MAPPED_BYTES);

    let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: 0 };
    // SAFETY: `limit` is a valid place for the answer.
    unsafe { libc::getrlimit(libc::RLIMIT_AS, &raw mut limit) };
    if limit.rlim_cur != libc::RLIM_INFINITY {
        // Under `ulimit -v`, threads share heaps rather than reserve over a quarter of the space.
        let arenas = (limit.rlim_cur / 4 / ARENA_BYTES).clamp(1, i32::MAX as _);
        set(libc::M_ARENA_MAX, arenas as i32);
    }
}
