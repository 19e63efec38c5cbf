//! What a watch keeps in memory, so that a root that is edited again starts at the edited file.

use std::sync::Arc;

use parking_lot::Mutex;
use tdgrok_tablegen::Checkpoint;

use crate::beginnings::Beginning;

/// One of LLVM's largest roots takes about 100 MiB here, and people edit one or two at a time.
const MOST_KEPT: usize = 2;

/// The newest of each come last.
#[derive(Default)]
pub(crate) struct Restarts {
    checkpoints: Mutex<Vec<(String, Arc<Checkpoint>)>>,
    beginnings: Mutex<Vec<Arc<Beginning>>>,
}

impl Restarts {
    pub(crate) fn checkpoint(&self, root: &str) -> Option<Arc<Checkpoint>> {
        self.checkpoints.lock().iter().find(|it| it.0 == root).map(|it| Arc::clone(&it.1))
    }

    pub(crate) fn beginnings(&self) -> Vec<Arc<Beginning>> {
        self.beginnings.lock().clone()
    }

    pub(crate) fn keep_checkpoint(&self, root: &str, checkpoint: Checkpoint) {
        keep(&mut self.checkpoints.lock(), (root.to_owned(), checkpoint.into()), |it| it.0 == root);
    }

    pub(crate) fn keep_beginning(&self, beginning: &Arc<Beginning>) {
        keep(&mut self.beginnings.lock(), Arc::clone(beginning), |it| Arc::ptr_eq(it, beginning));
    }
}

fn keep<T>(kept: &mut Vec<T>, new: T, is_replaced: impl Fn(&T) -> bool) {
    kept.retain(|it| !is_replaced(it));
    kept.push(new);
    kept.drain(..kept.len().saturating_sub(MOST_KEPT));
}
