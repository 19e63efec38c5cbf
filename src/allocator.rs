//! The memory allocators.

/// Evaluating, indexing and exporting allocate heavily, on several threads.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Gives the system back what this thread has freed. Left to itself, mimalloc does that only when
/// the thread next allocates, so an idle worker would keep all that its last request took.
#[expect(unsafe_code, reason = "neither allocator has a safe binding for this")]
pub(crate) fn release_freed() {
    // SAFETY: It takes no pointer, and may be called from any thread at any time.
    unsafe { libmimalloc_sys::mi_collect(true) };
    // SQLite allocates through the C library, and glibc holds on to freed memory too.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: The same holds for this call.
    unsafe {
        libc::malloc_trim(0);
    }
}

/// Asks for huge pages from now on, and holds on to freed memory for a second. A run that fills
/// hundreds of megabytes and then ends would spend a fifth of its time on getting pages. A server
/// does without, since this way it would hold more.
#[expect(unsafe_code, reason = "neither mimalloc nor libc has a safe binding for this")]
pub(crate) fn favour_speed() {
    /// Its place in mimalloc.h's `mi_option_t`. The bindings have no name for it.
    const PURGE_DELAY: libmimalloc_sys::mi_option_t = 15;
    // SAFETY: No other thread has been started yet. Arenas wait ten times this many milliseconds.
    unsafe { libmimalloc_sys::mi_option_set(PURGE_DELAY, 100) };
    #[cfg(target_os = "linux")]
    {
        unsafe extern "C" {
            /// mimalloc.h declares it, and the bindings leave it out.
            fn mi_arena_area(arena: libc::c_int, size: *mut usize) -> *mut libc::c_void;
        }
        let mut size = 0;
        // SAFETY: The first call undoes what mimalloc's `no_thp` did. The second gives the memory
        // that mimalloc has mapped first, or null and 0, and the advice changes none of its bytes.
        unsafe {
            libc::prctl(libc::PR_SET_THP_DISABLE, 0_usize, 0_usize, 0_usize, 0_usize);
            let first_arena = mi_arena_area(1, &raw mut size);
            libc::madvise(first_arena, size, libc::MADV_HUGEPAGE);
        }
    }
}
