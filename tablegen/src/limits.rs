//! How much an input may ask for. Past a limit there is a located error. `RECORDS`, `MEMORY` and
//! `STEPS` end the evaluation; after the others it goes on.

use crate::diagnostic::{Failure, Result};

/// Brackets, operators and blocks inside each other, as written and as evaluated.
pub(crate) const NESTING: Limit = Limit(2_048, "levels of nesting");
pub(crate) const RECURSION: Limit = Limit(10_000, "class values made inside each other");
pub(crate) const EVALUATION_DEPTH: Limit = Limit(100_000, "values that wait for each other");
pub(crate) const SUPERCLASSES: Limit = Limit(2_048, "superclasses");
pub(crate) const BITS: Limit = Limit(1 << 20, "bits");
pub(crate) const ELEMENTS: Limit = Limit(1 << 22, "elements");
pub(crate) const STRING: Limit = Limit(1 << 24, "bytes in a string");
/// Roughly the printed size, in which shared parts count each time they occur.
pub(crate) const VALUE_SIZE: Limit = Limit(1 << 25, "parts in one value");
pub(crate) const INCLUDE_DEPTH: Limit = Limit(200, "includes inside each other");
pub(crate) const INCLUDES: Limit = Limit(20_000, "includes");
pub(crate) const SOURCE: Limit = Limit(256 << 20, "bytes of source text");
pub(crate) const RECORDS: Limit = Limit(2_000_000, "records");
pub(crate) const MEMORY: Limit = Limit(480, "MiB of records and values");
pub(crate) const STEPS: Limit = Limit(60_000_000, "evaluation steps for one statement");
/// Further errors are dropped.
pub(crate) const ERRORS: usize = 1_000;
/// This is room for the deepest evaluation. Only the pages that it touches take memory.
const STACK_BYTES: usize = 192 << 20;

#[derive(Clone, Copy)]
pub(crate) struct Limit(usize, &'static str);

/// Does `work` on a thread whose stack holds the deepest input that is allowed.
pub(crate) fn on_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        let thread = thread.expect("the system has no room for another thread");
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

impl Limit {
    #[inline]
    pub(crate) fn check(self, amount: usize) -> Result<()> {
        if amount <= self.0 { Ok(()) } else { Err(self.exceeded()) }
    }

    #[cold]
    fn exceeded(self) -> Failure {
        Failure::new(format!("this needs more than the limit of {} {}", self.0, self.1))
    }
}
