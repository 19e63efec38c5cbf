//! What the parts that work on several threads agree on.

use std::thread::ScopedJoinHandle;

/// So many roots are evaluated at once. LLVM's largest takes over half a GiB, so an index stays under 3 GiB.
pub(crate) const MOST_ROOTS_AT_ONCE: usize = 4;

/// Waits for a thread's result. Its panic goes on in the thread that waits.
pub(crate) fn joined<T>(thread: ScopedJoinHandle<'_, T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
