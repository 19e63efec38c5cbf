//! Remembers that a snapshot failed a read, until it proves whole again.

use std::time::Instant;

use parking_lot::Mutex;

use crate::error::{Error, Result};

/// Verifying a snapshot reads all of it, so it may take only this share of the time.
const PAUSE_FOR_EACH_CHECK: u32 = 100;

#[derive(Default)]
pub(crate) struct Health(Mutex<Option<Fault>>);

struct Fault {
    message: String,
    next_check: Instant,
}

impl Health {
    /// Notes a failed read, and hands its error on.
    pub(crate) fn failed(&self, error: Error) -> Error {
        let fault = || Fault { message: error.to_string(), next_check: Instant::now() };
        self.0.lock().get_or_insert_with(fault);
        error
    }

    pub(crate) fn fault(&self) -> Option<String> {
        self.0.lock().as_ref().map(|fault| fault.message.clone())
    }

    /// Forgets the fault if it is time to check again, and `verify` passes.
    pub(crate) fn review(&self, verify: impl FnOnce() -> Result<()>) {
        let start = Instant::now();
        if self.0.lock().as_ref().is_some_and(|fault| fault.next_check <= start) {
            let fault = verify().err().map(|error| Fault {
                message: error.to_string(),
                next_check: start + start.elapsed() * PAUSE_FOR_EACH_CHECK,
            });
            *self.0.lock() = fault;
        }
    }
}
