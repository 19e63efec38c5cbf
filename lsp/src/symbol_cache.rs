//! The names that each root defines, kept without its records for searches of the workspace.

use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};
use tdgrok_tablegen::SymbolKind;

use crate::analysis::{Analysis, bytes};
use crate::files::{Inputs, Reader};
use crate::root::Root;
use crate::source::Source;

#[derive(Default)]
pub(crate) struct SymbolCache {
    roots: Mutex<FxHashMap<Arc<Root>, (Inputs, Lists)>>,
    /// Most files give every root the same names, and the roots share those lists.
    lists: Mutex<FxHashSet<Arc<FileSymbols>>>,
}

pub(crate) type Lists = Vec<Arc<FileSymbols>>;

/// The global names that one root has from one file.
pub(crate) struct FileSymbols {
    pub(crate) source: Arc<Source>,
    pub(crate) symbols: Vec<(Box<str>, SymbolKind, Range<usize>)>,
}

impl SymbolCache {
    pub(crate) fn get(&self, root: &Root, reader: &Reader) -> Option<Lists> {
        self.roots.lock().get(root).filter(|it| it.0.hold(reader)).map(|it| it.1.clone())
    }

    pub(crate) fn add(&self, analysis: &Analysis) -> Lists {
        let list = |source| FileSymbols { source: Arc::clone(source), symbols: Vec::new() };
        let mut lists: Vec<FileSymbols> = analysis.sources.iter().map(list).collect();
        for symbol in analysis.names.symbols.iter().filter(|it| analysis.is_global(it)) {
            let span = analysis.outermost_span(symbol);
            lists[span.file.index()].symbols.push((
                analysis.name(symbol).into(),
                symbol.kind,
                bytes(span),
            ));
        }
        let mut shared = self.lists.lock();
        let share = |list: FileSymbols| {
            shared.get(&list).cloned().unwrap_or_else(|| {
                let list = Arc::new(list);
                shared.insert(Arc::clone(&list));
                list
            })
        };
        let lists: Lists = lists.into_iter().map(share).collect();
        self.roots
            .lock()
            .insert(Arc::clone(&analysis.root), (analysis.inputs.clone(), lists.clone()));
        lists
    }

    pub(crate) fn keep_only(&self, roots: &FxHashSet<Arc<Root>>) {
        self.roots.lock().retain(|root, _| roots.contains(root));
        self.lists.lock().retain(|list| Arc::strong_count(list) > 1);
    }
}

impl PartialEq for FileSymbols {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.source, &other.source) && self.symbols == other.symbols
    }
}

impl Eq for FileSymbols {}

impl Hash for FileSymbols {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (Arc::as_ptr(&self.source), self.symbols.len()).hash(state);
    }
}
