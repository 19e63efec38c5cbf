//! Which scopes a name is looked for in, from one place in a file.

use xxhash_rust::xxh3::xxh3_64;

use super::table::{Scope, SymbolTable, Word};
use crate::cpp::{UsingKind, parts};

/// What a `using` statement does, with its names resolved.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Effect {
    Opens(Scope),
    /// The word is to be looked up in that scope.
    Imports(Word, Scope),
    /// The name with this hash, which the table need not have, stands for that namespace.
    Renames(u64, Scope),
}

#[derive(Clone)]
pub(super) struct View<'a> {
    table: &'a SymbolTable,
    /// What the file's headers do, each in the namespace where it stands.
    inherited: &'a [(Scope, Effect)],
    /// The known scopes around the place, outermost first, without the top.
    enclosing: Vec<Scope>,
    /// The top, and the namespaces that are opened. Their names rank alike.
    opened: Vec<Scope>,
    /// Each comes with how many scopes enclosed it.
    imports: Vec<(usize, Effect)>,
}

impl<'a> View<'a> {
    pub(super) fn at_top(table: &'a SymbolTable, inherited: &'a [(Scope, Effect)]) -> Self {
        let mut view = View {
            table,
            inherited,
            enclosing: Vec::new(),
            opened: Vec::new(),
            imports: Vec::new(),
        };
        view.apply(Effect::Opens(Scope::TOP), 0);
        view
    }

    /// The view from within the namespace, class or function `name`, if the table knows it. A member
    /// that is defined outside its class sees the class's namespaces too.
    pub(super) fn within(&self, name: &str) -> Option<View<'a>> {
        let [scope] = self.scopes_named(name)[..] else { return None };
        let mut view = self.clone();
        for scope in self.table.outwards(scope).collect::<Vec<_>>().into_iter().rev() {
            if !view.enclosing.contains(&scope) {
                view.enclosing.push(scope);
                view.inherit(scope, view.enclosing.len());
            }
        }
        Some(view)
    }

    /// What a `using` statement here does. It is nothing if the table lacks what it names.
    pub(super) fn effects(&self, kind: UsingKind, name: &str) -> Vec<Effect> {
        let scopes = |name: &str| match self.scopes_named(name) {
            // A header that is not indexed may have opened the namespace around it.
            none if none.is_empty() => self.table.ending_with(name),
            found => found,
        };
        let (qualifier, last) = name.rsplit_once("::").unwrap_or(("", name));
        match kind {
            UsingKind::Namespace => scopes(name).into_iter().map(Effect::Opens).collect(),
            UsingKind::Alias(alias) => scopes(name)
                .into_iter()
                .map(|it| Effect::Renames(xxh3_64(alias.as_bytes()), it))
                .collect(),
            UsingKind::Declaration => scopes(qualifier)
                .into_iter()
                .filter_map(|it| Some(Effect::Imports(self.table.word(last.trim())?, it)))
                .collect(),
        }
    }

    pub(super) fn add(&mut self, effect: Effect) {
        self.apply(effect, self.enclosing.len());
    }

    /// The first answer of `look` for the scopes that may hold `word`, from the innermost outwards.
    /// It is given all the scopes of one rank at once.
    pub(super) fn search<T>(
        &self,
        qualifier: &str,
        word: Word,
        mut look: impl FnMut(&[Scope]) -> Option<T>,
    ) -> Option<T> {
        if qualifier.is_empty() {
            return self.ranks(Some(word)).find_map(|scopes| look(&scopes));
        }
        self.qualified(qualifier).find_map(|mut scopes| {
            // A namespace also has the names that it imports.
            let imported = self.inherited.iter().filter_map(|&(within, effect)| match effect {
                Effect::Imports(name, from) if name == word && scopes.contains(&within) => {
                    Some(from)
                }
                _ => None,
            });
            scopes.extend(imported.collect::<Vec<_>>());
            look(&scopes)
        })
    }

    fn scopes_named(&self, name: &str) -> Vec<Scope> {
        self.qualified(name).find(|scopes| !scopes.is_empty()).unwrap_or_default()
    }

    /// For each rank, the scopes that a qualified name leads to from it.
    fn qualified(&self, name: &str) -> impl Iterator<Item = Vec<Scope>> {
        let names = move || parts(name).map(|(_, part)| part);
        let first = names().next().and_then(|first| self.table.word(first));
        let renamed = self.imports.iter().filter_map(move |&(_, effect)| match effect {
            Effect::Renames(alias, scope)
                if names().next().is_some_and(|it| xxh3_64(it.as_bytes()) == alias) =>
            {
                self.table.descendant(scope, names().skip(1))
            }
            _ => None,
        });
        let ranked = self.ranks(first).map(move |mut scopes| {
            scopes.retain_mut(|scope| {
                self.table.descendant(*scope, names()).map(|it| *scope = it).is_some()
            });
            scopes.dedup();
            scopes
        });
        std::iter::once(renamed.collect()).chain(ranked)
    }

    /// The scopes in which an unqualified word is looked for, by rank, innermost first.
    fn ranks(&self, word: Option<Word>) -> impl Iterator<Item = Vec<Scope>> {
        (0..=self.enclosing.len()).rev().map(move |rank| {
            let imported = self.imports.iter().filter_map(|&(at, effect)| match effect {
                Effect::Imports(name, scope) if at == rank && Some(name) == word => Some(scope),
                _ => None,
            });
            match (imported.collect::<Vec<_>>(), rank) {
                (imported, _) if !imported.is_empty() => imported,
                (_, 0) => self.opened.clone(),
                _ => vec![self.enclosing[rank - 1]],
            }
        })
    }

    fn apply(&mut self, effect: Effect, rank: usize) {
        match effect {
            Effect::Opens(scope) if self.opened.contains(&scope) => {}
            Effect::Opens(scope) => {
                self.opened.push(scope);
                self.inherit(scope, 0);
            }
            _ => self.imports.push((rank, effect)),
        }
    }

    fn inherit(&mut self, scope: Scope, rank: usize) {
        for &(_, effect) in self.inherited.iter().filter(|(within, _)| *within == scope) {
            self.apply(effect, rank);
        }
    }
}
