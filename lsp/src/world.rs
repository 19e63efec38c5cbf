//! What the threads share.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use lsp_types::Url;
use parking_lot::{Condvar, Mutex, MutexGuard};
use rustc_hash::FxHashMap;
use tdgrok_tablegen::Cancellation;
use tempfile::TempDir;

use crate::analysis::Analysis;
use crate::client::Client;
use crate::documents::Documents;
use crate::files::{Disk, Reader};
use crate::options::Options;
use crate::problem::Problem;
use crate::root::Root;
use crate::symbol_cache::SymbolCache;
use crate::trees::{Home, Surveyor, Trees};

pub(crate) struct World {
    pub(crate) options: Options,
    pub(crate) client: Client,
    pub(crate) disk: Disk,
    pub(crate) trees: Trees,
    pub(crate) symbols: SymbolCache,
    /// Where records are written for the editor to show.
    pub(crate) scratch: OnceLock<std::io::Result<TempDir>>,
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
pub(crate) struct State {
    pub(crate) documents: Arc<Documents>,
    /// The evaluator works under this, and any change of the documents raises it.
    pub(crate) round: Cancellation,
    /// The paths that were opened since the evaluator last looked.
    pub(crate) opened: Vec<String>,
    /// These are by the documents' paths.
    pub(crate) homes: FxHashMap<String, Home>,
    /// The last analysis of each loaded root. One whose only evaluation panicked has none.
    pub(crate) analyses: FxHashMap<Arc<Root>, Option<Arc<Analysis>>>,
    /// The problems that are shown and have a fix.
    pub(crate) fixable: Vec<Problem>,
    pub(crate) is_closed: bool,
}

impl World {
    pub(crate) fn new(options: Options, client: Client) -> World {
        let (disk, trees, symbols, scratch, state, changed) = Default::default();
        World { options, client, disk, trees, symbols, scratch, state, changed }
    }

    pub(crate) fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock()
    }

    /// Changes the state, and wakes whoever waits for that.
    pub(crate) fn update<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let result = change(&mut self.state());
        self.changed.notify_all();
        result
    }

    /// Changes the documents, and has the evaluator start over.
    pub(crate) fn edit(&self, change: impl FnOnce(&mut Documents)) {
        self.update(|state| {
            change(Arc::make_mut(&mut state.documents));
            state.round.cancel();
        });
    }

    pub(crate) fn open(&self, uri: Url, version: i32, text: &str) {
        self.update(|state| {
            let source = Arc::make_mut(&mut state.documents).open(uri, version, text);
            state.opened.push(source.path.clone());
            state.round.cancel();
        });
    }

    /// Waits until `holds` does, the time is up, or the thread's work is cancelled.
    pub(crate) fn wait(
        &self,
        longest: Duration,
        holds: impl Fn(&State) -> bool,
    ) -> MutexGuard<'_, State> {
        let (deadline, cancellation) = (Instant::now() + longest, Cancellation::current());
        let mut state = self.state();
        let must_wait = |state: &mut State| !holds(state) && !cancellation.is_cancelled();
        self.changed.wait_while_until(&mut state, must_wait, deadline);
        state
    }

    pub(crate) fn reader(&self, documents: &Documents) -> Reader<'_> {
        Reader::new(&self.disk, documents.sources().rev())
    }

    pub(crate) fn surveyor<'a>(&'a self, reader: &'a Reader) -> Surveyor<'a> {
        Surveyor { options: &self.options, client: &self.client, reader }
    }

    pub(crate) fn loaded(&self, root: &Root) -> Option<Arc<Analysis>> {
        self.state().analyses.get(root)?.clone()
    }

    /// The loaded analysis of a root if it is up to date, and otherwise a new one.
    pub(crate) fn current(
        &self,
        root: &Arc<Root>,
        reader: &Reader,
    ) -> crate::error::Result<Arc<Analysis>> {
        let loaded = self.loaded(root).filter(|analysis| analysis.inputs.hold(reader));
        loaded.map_or_else(|| Analysis::of(root, reader).map(Arc::new), Ok)
    }
}
