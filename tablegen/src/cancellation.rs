//! Stops long work that nobody waits for any more.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

thread_local! {
    static CURRENT: RefCell<Cancellation> = RefCell::default();
}

/// A flag that one thread raises, and that work on another looks at now and then. Clones share it.
///
/// Evaluations, searches, comparisons of projects and opcode maps heed the one that governs their thread. They
/// then end early, with an error or with an answer that says it is incomplete.
#[derive(Clone, Debug, Default)]
pub struct Cancellation(Arc<AtomicBool>);

/// Puts a thread's earlier cancellation back, after a panic too.
struct Restore(Cancellation);

impl Cancellation {
    /// The one that governs this thread. Work that spreads over threads takes it along.
    pub fn current() -> Cancellation {
        CURRENT.with_borrow(Cancellation::clone)
    }

    /// Makes this the thread's cancellation while `work` runs.
    pub fn govern<T>(&self, work: impl FnOnce() -> T) -> T {
        let _earlier = Restore(CURRENT.replace(self.clone()));
        work()
    }

    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

impl Drop for Restore {
    fn drop(&mut self) {
        CURRENT.set(self.0.clone());
    }
}
