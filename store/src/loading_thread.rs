//! The one thread on which large values are made.
//!
//! An allocator keeps freed memory for the thread that took it. If each request's thread loaded
//! records itself, every one of them would keep as much as the largest root needs.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::LazyLock;
use std::sync::mpsc::{self, Sender};

type Job = Box<dyn FnOnce() + Send>;

static JOBS: LazyLock<Sender<Job>> = LazyLock::new(|| {
    let (sender, jobs) = mpsc::channel::<Job>();
    std::thread::spawn(move || jobs.into_iter().for_each(|job| job()));
    sender
});

/// Waits for the result. A panic is the caller's.
pub(crate) fn run<T: Send + 'static>(load: impl FnOnce() -> T + Send + 'static) -> T {
    let (sender, result) = mpsc::channel();
    let job = move || _ = sender.send(catch_unwind(AssertUnwindSafe(load)));
    JOBS.send(Box::new(job)).expect("the thread never ends");
    result.recv().expect("every job is run").unwrap_or_else(|panic| resume_unwind(panic))
}
