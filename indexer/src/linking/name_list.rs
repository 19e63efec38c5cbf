//! Every name that other languages can use, as lines that do not depend on the symbols' ids.
//!
//! The tables that resolve names are made from these lines alone. So a name means what it did in the
//! last index unless one of its lines has come or gone, and only files with such names are read again.

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use tdgrok_store::{FileId, Graph, SymbolId, SymbolKind};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::spelled::Spellings;
use super::table::{Entry, Scope, SymbolTable};
use crate::cpp::{parts, qualify, without_llvm};
use crate::exports::Spelling;
use crate::packed::Packed;

const USUAL_LINE_BYTES: usize = 40;

/// The groups of lines of one index, by their hashes.
pub(super) type StoredGroups = BTreeMap<u64, Packed>;

/// What finds a symbol again in another index: a hash of its name, kind, scope and file, plus the
/// number of listed symbols before it that have those too.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Key(#[serde(with = "postcard::fixint::le")] u64);

#[derive(Default)]
pub(super) struct NameList {
    /// The lines, end to end. A group is what one root or one file gives, so most stay as they are.
    groups: Vec<Vec<u8>>,
    /// The symbol of each [`Naming`] in the lines, in order.
    named: Vec<SymbolId>,
    symbols: FxHashMap<Key, SymbolId>,
    /// The scopes that the last group has a line for.
    scopes: FxHashSet<String>,
    accessors: FxHashMap<(SymbolId, u64), SymbolId>,
    /// The names of the classes that records give.
    classes: FxHashSet<String>,
}

#[derive(Serialize, Deserialize)]
struct Line<'a> {
    text: &'a str,
    #[serde(borrow)]
    meaning: Meaning<'a>,
}

#[derive(Serialize, Deserialize)]
enum Meaning<'a> {
    Scope,
    /// The scope is `None` for a name that is the same in all.
    Entry {
        scope: Option<&'a str>,
        symbol: Naming<'a>,
        giver: Option<Naming<'a>>,
        kind: SymbolKind,
        home: FileId,
        is_stand_in: bool,
        root: Option<usize>,
    },
    Spelled(Spelling, Naming<'a>),
    /// It has the record, and then the accessor.
    Accessor(Naming<'a>, Naming<'a>),
}

/// All that a [`Key`] is made of.
#[derive(Serialize, Deserialize)]
struct Naming<'a> {
    /// It is left out if it is the line's text.
    name: Option<&'a str>,
    scope: Option<&'a str>,
    kind: SymbolKind,
    file: FileId,
    earlier_namesakes: u64,
}

impl NameList {
    pub(super) fn with_capacity(names: usize) -> NameList {
        let symbols = FxHashMap::with_capacity_and_hasher(names, Default::default());
        NameList { symbols, named: Vec::with_capacity(names), ..NameList::default() }
    }

    pub(super) fn add_class(&mut self, scope: &str, name: &str) {
        self.classes.insert(name.to_owned());
        self.add_scope(&qualify(scope, name));
    }

    pub(super) fn has_classes(&self) -> bool {
        !self.classes.is_empty()
    }

    pub(super) fn is_class(&self, name: &str) -> bool {
        self.classes.contains(name)
    }

    pub(super) fn start_group(&mut self) {
        self.groups.push(Vec::new());
        self.scopes.clear();
    }

    pub(super) fn add_scope(&mut self, name: &str) {
        if !self.scopes.contains(name) {
            self.scopes.insert(name.to_owned());
            self.push(name, Meaning::Scope);
        }
    }

    /// `scope` is `None` for [`Scope::ANY`]. The entry must have a symbol.
    pub(super) fn add(&mut self, graph: &Graph, scope: Option<&str>, name: &str, entry: Entry) {
        let Entry { symbol, kind, home, is_stand_in, root, giver, .. } = entry;
        scope.into_iter().for_each(|scope| self.add_scope(scope));
        let symbol = self.naming(graph, symbol.expect("only a header's class has none"), name);
        let giver = giver.map(|giver| self.naming(graph, giver, name));
        self.push(name, Meaning::Entry { scope, symbol, giver, kind, home, is_stand_in, root });
    }

    pub(super) fn add_spelling(
        &mut self,
        graph: &Graph,
        spelling: Spelling,
        text: &str,
        record: SymbolId,
    ) {
        let record = self.naming(graph, record, text);
        self.push(text, Meaning::Spelled(spelling, record));
    }

    /// Of several symbols for one accessor, the first is kept.
    pub(super) fn add_accessor(
        &mut self,
        graph: &Graph,
        record: SymbolId,
        name: &str,
        accessor: SymbolId,
    ) {
        if self.accessor(record, name).is_none() {
            self.accessors.insert((record, xxh3_64(name.as_bytes())), accessor);
            let [record, accessor] = [record, accessor].map(|it| self.naming(graph, it, name));
            self.push(name, Meaning::Accessor(record, accessor));
        }
    }

    pub(super) fn accessor(&self, record: SymbolId, name: &str) -> Option<SymbolId> {
        self.accessors.get(&(record, xxh3_64(name.as_bytes()))).copied()
    }

    pub(super) fn symbol(&self, key: Key) -> Option<SymbolId> {
        self.symbols.get(&key).copied()
    }

    /// The key of a symbol that some line names.
    pub(super) fn key(&self, graph: &Graph, symbol: SymbolId) -> Key {
        keys(graph, symbol).find(|key| self.symbols[key] == symbol).expect("the keys never end")
    }

    /// The groups to store, and the names in the lines that only they or only `earlier` have.
    pub(super) fn compare(&self, earlier: &StoredGroups) -> (StoredGroups, FxHashSet<String>) {
        let groups: FxHashMap<u64, &Vec<u8>> =
            self.groups.iter().map(|it| (xxh3_64(it), it)).collect();
        let store = |(&hash, &bytes): (&u64, &&Vec<u8>)| {
            (hash, earlier.get(&hash).cloned().unwrap_or_else(|| Packed::new(bytes)))
        };
        let stored = groups.par_iter().map(store).collect();
        if earlier.is_empty() {
            return (stored, FxHashSet::default());
        }
        let gone = earlier.iter().filter(|(hash, _)| !groups.contains_key(hash));
        let gone: Vec<Vec<u8>> = gone.map(|(_, packed)| packed.unpack()).collect();
        // Each line counts one up if it was there, and one down if it is.
        let mut counts = FxHashMap::<&[u8], i32>::default();
        let new = groups.iter().filter(|(hash, _)| !earlier.contains_key(hash));
        counts.reserve(gone.iter().map(Vec::len).sum::<usize>() / USUAL_LINE_BYTES);
        for (bytes, step) in gone.iter().map(|it| (it, 1)).chain(new.map(|(_, &it)| (it, -1))) {
            lines(bytes).for_each(|(_, line)| *counts.entry(line).or_default() += step);
        }
        let changed =
            counts.into_iter().filter(|&(_, count)| count != 0).flat_map(|(it, _)| lines(it));
        (stored, changed.flat_map(|(line, _)| line.spellings()).collect())
    }

    /// If only some `words` will be looked up, it leaves out the entries of all others.
    pub(super) fn fill(
        &self,
        table: &mut SymbolTable,
        spellings: &mut Spellings,
        words: Option<&FxHashSet<&str>>,
    ) {
        table.reserve(words.map_or(self.named.len() / 2, FxHashSet::len));
        spellings.has_classes = self.has_classes();
        let (mut named, mut last_scope) = (self.named.iter().copied(), (None, Scope::ANY));
        let mut next = || named.next().expect("each naming has its symbol");
        for (Line { text, meaning }, _) in self.groups.iter().flat_map(|it| lines(it)) {
            match meaning {
                Meaning::Scope => _ = table.make_scope(text),
                Meaning::Entry { scope, giver, kind, home, is_stand_in, root, .. } => {
                    let (symbol, giver, is_unscoped) =
                        (Some(next()), giver.map(|_| next()), scope.is_none());
                    if words.is_some_and(|words| !words.contains(text)) {
                        continue;
                    }
                    if last_scope.0 != scope {
                        last_scope = (scope, scope.map_or(Scope::ANY, |it| table.make_scope(it)));
                    }
                    table.add(
                        last_scope.1,
                        text,
                        Entry { symbol, kind, home, is_stand_in, is_unscoped, root, giver },
                    );
                }
                Meaning::Spelled(spelling, record) => {
                    spellings.add(spelling, text.to_owned(), next(), record.file)
                }
                Meaning::Accessor(..) => table.add_accessor(next(), text, next()),
            }
        }
    }

    fn naming<'g>(&mut self, graph: &'g Graph, symbol: SymbolId, text: &str) -> Naming<'g> {
        let is_own = |key| *self.symbols.entry(key).or_insert(symbol) == symbol;
        let earlier_namesakes = keys(graph, symbol).position(is_own).unwrap_or_default() as u64;
        self.named.push(symbol);
        let (name, scope) =
            (Some(graph.name(symbol)).filter(|&it| it != text), graph.scope(symbol));
        Naming {
            name,
            scope,
            kind: graph.kind(symbol),
            file: graph.place(symbol).0,
            earlier_namesakes,
        }
    }

    fn push(&mut self, text: &str, meaning: Meaning) {
        let group = self.groups.last_mut().expect("a group has been started");
        *group = postcard::to_extend(&Line { text, meaning }, std::mem::take(group))
            .expect("it is plain data");
    }
}

impl Line<'_> {
    /// A file that the line bears on holds one of these.
    fn spellings(&self) -> Vec<String> {
        match self.meaning {
            Meaning::Scope => {
                parts(without_llvm(self.text)).map(|(_, part)| part.to_owned()).collect()
            }
            Meaning::Spelled(Spelling::Attribute, _) => {
                let name = self.text.rsplit("::").next().unwrap_or_default();
                vec![name.to_owned(), format!("__{name}__")]
            }
            _ => vec![self.text.to_owned()],
        }
    }
}

/// The keys that a symbol may have, in the order that they are given out.
fn keys(graph: &Graph, symbol: SymbolId) -> impl Iterator<Item = Key> + use<> {
    let place = u64::from(graph.place(symbol).0.0) << 8 | graph.kind(symbol) as u64;
    let seed = graph.scope(symbol).map_or(place, |it| xxh3_64_with_seed(it.as_bytes(), place));
    let hash = xxh3_64_with_seed(graph.name(symbol).as_bytes(), seed);
    (0..).map(move |earlier| Key(hash.wrapping_add(earlier)))
}

/// Each comes with its bytes.
fn lines(mut bytes: &[u8]) -> impl Iterator<Item = (Line<'_>, &[u8])> {
    std::iter::from_fn(move || {
        let (line, rest) = postcard::take_from_bytes(bytes).ok()?;
        Some((line, bytes.split_off(..bytes.len() - rest.len())?))
    })
}
