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
