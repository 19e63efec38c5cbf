//! All that C++ can name, in a tree of scopes.
//!
//! `llvm` is the top scope itself, since all of LLVM's code has it open.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tdgrok_store::{FileId, SymbolId, SymbolKind};

use crate::cpp::parts;

/// A namespace, a class or an enum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Scope(u32);

/// An identifier that the table has.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Word(u32);

#[derive(Default)]
pub(super) struct SymbolTable {
    words: FxHashMap<Box<str>, Word>,
    /// The parent and the name of each scope but the two fixed ones.
    scopes: FxHashMap<Scope, (Scope, Word)>,
    children: FxHashMap<(Scope, Word), Scope>,
    scopes_by_name: FxHashMap<Word, Vec<Scope>>,
    entries: FxHashMap<(Scope, Word), SmallVec<[Entry; 1]>>,
    /// This leads from a record and a name to that accessor.
    accessors: FxHashMap<(SymbolId, Word), SymbolId>,
}

#[derive(Clone, Copy)]
pub(super) struct Entry {
    /// It is `None` for a hand-written class, which is only here to hide its namesakes.
    pub(super) symbol: Option<SymbolId>,
    pub(super) kind: SymbolKind,
    /// The file that defines it.
    pub(super) home: FileId,
    /// Whether it is a record, which stands in for a name that no indexed file defines.
    pub(super) is_stand_in: bool,
    /// Whether it is a stand-in whose name is the same in every scope.
    pub(super) is_unscoped: bool,
    /// An index into the roots.
    pub(super) root: Option<usize>,
    /// The record that is known to give this name. Its uses are looked for in the whole tree.
    pub(super) giver: Option<SymbolId>,
}

impl Entry {
    /// Several records of one file can give one name, as when each makes a builtin for some types.
    pub(super) fn shares_name(&self, other: &Entry) -> bool {
        self.is_unscoped && other.is_unscoped && self.home == other.home
    }
}

impl Scope {
    pub(super) const TOP: Scope = Scope(0);
    /// This holds the names whose scope is chosen by the code that includes them.
    pub(super) const ANY: Scope = Scope(1);
}

impl SymbolTable {
    pub(super) fn reserve(&mut self, names: usize) {
        self.words.reserve(names);
        self.entries.reserve(names);
    }

    pub(super) fn add(&mut self, scope: Scope, name: &str, entry: Entry) {
        let word = self.intern(name);
        self.entries.entry((scope, word)).or_default().push(entry);
    }

    pub(super) fn add_accessor(&mut self, record: SymbolId, name: &str, accessor: SymbolId) {
        let word = self.intern(name);
        self.accessors.insert((record, word), accessor);
    }

    /// The scope with this qualified name, which is made if it is new.
    pub(super) fn make_scope(&mut self, name: &str) -> Scope {
        let mut scope = Scope::TOP;
        for (_, part) in parts(name) {
            scope = self.child(scope, part).unwrap_or_else(|| {
                let (word, new) =
                    (self.intern(part), Scope(Scope::ANY.0 + 1 + self.scopes.len() as u32));
                self.scopes.insert(new, (scope, word));
                self.children.insert((scope, word), new);
                self.scopes_by_name.entry(word).or_default().push(new);
                new
            });
        }
        scope
    }

    pub(super) fn intern(&mut self, name: &str) -> Word {
        self.word(name).unwrap_or_else(|| {
            let word = Word(self.words.len() as u32);
            self.words.insert(name.into(), word);
            word
        })
    }

    pub(super) fn word(&self, name: &str) -> Option<Word> {
        self.words.get(name).copied()
    }

    pub(super) fn entries(&self, scope: Scope, word: Word) -> &[Entry] {
        self.entries.get(&(scope, word)).map_or(&[], SmallVec::as_slice)
    }

    pub(super) fn accessor(&self, record: SymbolId, name: &str) -> Option<SymbolId> {
        self.accessors.get(&(record, self.word(name)?)).copied()
    }

    pub(super) fn child(&self, scope: Scope, name: &str) -> Option<Scope> {
        match (scope, name) {
            (Scope::TOP, "llvm") => Some(scope),
            _ => self.children.get(&(scope, self.word(name)?)).copied(),
        }
    }

    /// The scope that a qualified name leads to from `scope`.
    pub(super) fn descendant<'n>(
        &self,
        scope: Scope,
        mut name: impl Iterator<Item = &'n str>,
    ) -> Option<Scope> {
        name.try_fold(scope, |scope, part| self.child(scope, part))
    }

    /// `scope` and those around it, innermost first, without the top.
    pub(super) fn outwards(&self, scope: Scope) -> impl Iterator<Item = Scope> {
        let all = std::iter::successors(Some(scope), |scope| Some(self.scopes.get(scope)?.0));
        all.filter(|&scope| scope != Scope::TOP)
    }

    /// The scopes whose qualified names end with `name`.
    pub(super) fn ending_with(&self, name: &str) -> Vec<Scope> {
        let words: Option<Vec<Word>> = parts(name).map(|(_, part)| self.word(part)).collect();
        let words = words.unwrap_or_default();
        let fits = |&scope: &Scope| {
            let own = self.outwards(scope).map(|scope| self.scopes[&scope].1);
            own.take(words.len()).eq(words.iter().rev().copied())
        };
        let named = words.last().and_then(|last| self.scopes_by_name.get(last));
        named.into_iter().flatten().copied().filter(fits).collect()
    }

    /// What records are known to give under this name, in any scope that ends with `qualifier`.
    pub(super) fn given_in(&self, qualifier: &str, word: Word) -> impl Iterator<Item = &Entry> {
        let entries =
            self.ending_with(qualifier).into_iter().flat_map(move |it| self.entries(it, word));
        entries.filter(|entry| entry.giver.is_some())
    }
}
