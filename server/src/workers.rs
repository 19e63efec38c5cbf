//! The threads on which handlers run. Their number bounds the memory that requests take.

use std::num::NonZero;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::response::Response;
use tdgrok_tablegen::Cancellation;
use tokio::sync::Semaphore;

use crate::error::{Error, Result};
use crate::memory::Memory;

/// Shorter work cannot have taken much memory, and the next request will want it again.
const LONG_WORK: Duration = Duration::from_millis(30);

/// Each lane has workers of its own, so that a crowd of costly requests holds up no other page.
#[derive(Clone, Copy)]
pub(crate) enum Lane {
    Quick,
    /// Searches, comparisons, opcode maps, and whatever comes in a body.
    Costly,
}

pub(crate) struct Workers {
    quick: Arc<Semaphore>,
    costly: Arc<Semaphore>,
    memory: Memory,
}

/// A request's future is dropped when its client leaves or its time is up.
#[derive(Default)]
struct CancelOnDrop(Cancellation);

impl Workers {
    pub(crate) fn new(memory: Memory) -> Workers {
        let cores = std::thread::available_parallelism().map_or(2, NonZero::get);
        Workers {
            quick: Arc::new(Semaphore::new(memory.quick_workers().min(4 * cores))),
            costly: Arc::new(Semaphore::new(memory.costly_workers().min(2 * cores))),
            memory,
        }
    }

    /// Runs blocking work once its lane has a free worker.
    pub(crate) async fn run(
        &self,
        lane: Lane,
        work: Box<dyn FnOnce() -> Result<Response> + Send>,
    ) -> Result<Response> {
        let worker = Arc::clone(self.of(lane)).acquire_owned().await.map_err(Error::internal)?;
        let awaited = CancelOnDrop::default();
        let (cancellation, release) = (awaited.0.clone(), self.memory.release);
        let task = tokio::task::spawn_blocking(move || {
            // The task holds the worker, since even cancelled work takes a moment to end.
            let _worker = worker;
            let start = Instant::now();
            let reply = cancellation.govern(work);
            if start.elapsed() > LONG_WORK {
                release();
            }
            reply
        });
        task.await.map_err(Error::internal)?
    }

    pub(crate) fn of(&self, lane: Lane) -> &Arc<Semaphore> {
        match lane {
            Lane::Quick => &self.quick,
            Lane::Costly => &self.costly,
        }
    }
}

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}
