//! The threads on which handlers run. Their number bounds the memory that requests take.

use std::num::NonZero;
use std::sync::Arc;

use axum::response::Response;
use tokio::sync::Semaphore;

use crate::error::{Error, Result};

/// Each lane has workers of its own, so that a crowd of costly requests holds up no other page.
#[derive(Clone, Copy)]
pub(crate) enum Lane {
    Quick,
    /// Searches, comparisons of projects, and whatever comes in a body.
    Costly,
}

pub(crate) struct Workers {
    quick: Arc<Semaphore>,
    costly: Arc<Semaphore>,
}

impl Workers {
    pub(crate) fn new() -> Workers {
        let cores = std::thread::available_parallelism().map_or(2, NonZero::get);
        Workers {
            quick: Arc::new(Semaphore::new(4 * cores)),
            costly: Arc::new(Semaphore::new(2 * cores)),
        }
    }

    /// Runs blocking work once its lane has a free worker.
    pub(crate) async fn run(
        &self,
        lane: Lane,
        work: Box<dyn FnOnce() -> Result<Response> + Send>,
    ) -> Result<Response> {
        let worker = Arc::clone(self.of(lane)).acquire_owned().await.map_err(Error::internal)?;
        let task = tokio::task::spawn_blocking(move || {
            // The task holds the worker, since the work goes on even if the client leaves.
            let _worker = worker;
            work()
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
