//! Which symbol a name in C++ means, by C++'s rules of scope as far as an outline can follow them.
//!
//! Where two symbols fit equally well, neither is chosen.

use std::cmp::Reverse;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use tdgrok_store::{FileId, Mention, Role, SourceText, SymbolKind};

use super::survey::Survey;
use super::table::{Entry, Scope, SymbolTable, Word};
use super::view::View;
use crate::choice::sole_best;
use crate::cpp::{self, Definition, MemberUse, Name, Outline, ScopeId, Use, Using, UsingKind};
use crate::tree::{defines_symbols, nearness};

/// A file whose names are to be resolved, and what is near it.
pub(super) struct Surroundings<'a> {
    pub(super) files: &'a [SourceText],
    pub(super) file: FileId,
    pub(super) included: Vec<FileId>,
    pub(super) nearby_roots: Vec<usize>,
}

struct Reader<'a> {
    table: &'a SymbolTable,
    outline: &'a Outline<'a>,
    around: &'a Surroundings<'a>,
    /// For each name, the scopes in which something of the file's own hides the table's.
    hidden: FxHashMap<&'a str, Vec<ScopeId>>,
    /// The file's `using` statements, by the name of their scope.
    usings: FxHashMap<&'a str, Vec<Using<'a>>>,
    views: FxHashMap<&'a str, Rc<View<'a>>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Nearness {
    SameFile,
    Included,
    SameRoot,
    Elsewhere,
}

/// The uses of known symbols in a file, and its declarations of them.
pub(super) fn mentions(
    table: &SymbolTable,
    survey: &Survey,
    outline: &Outline,
    around: &Surroundings,
) -> Vec<Mention> {
    let inherited = survey.inherited(&around.included);
    let mut top = View::at_top(table, &inherited);
    for site in survey.sites(around.file) {
        top =
            cpp::parts(&site.scope).fold(top, |view, (_, part)| view.within(part).unwrap_or(view));
    }
    let mut reader = Reader::new(table, outline, around, top);
    let mut mentions = reader.uses();
    let declarations = outline.definitions.iter().filter(|it| it.is_declaration);
    mentions.extend(declarations.filter_map(|declaration| reader.declared(declaration)));
    mentions.extend(outline.members.iter().filter_map(|member| reader.accessor(member)));
    mentions
}

impl<'a> Reader<'a> {
    fn new(
        table: &'a SymbolTable,
        outline: &'a Outline<'a>,
        around: &'a Surroundings<'a>,
        top: View<'a>,
    ) -> Self {
        let (hidden, usings, views) = Default::default();
        let mut reader = Reader { table, outline, around, hidden, usings, views };
        let unlisted =
            outline.bodies().filter(|_| !defines_symbols(&around.files[around.file.index()]));
        let own_names = unlisted.map(|it| Name { text: it.name, scope: it.scope });
        own_names.chain(outline.locals.iter().copied()).for_each(|name| reader.hide(name));
        for &using in &outline.usings {
            reader.usings.entry(&outline.scopes[using.name.scope]).or_default().push(using);
        }
        reader.add_view("", Rc::new(top));
        reader
    }

    fn hide(&mut self, name: Name<'a>) {
        if self.table.word(name.text).is_some() {
            self.hidden.entry(name.text).or_default().push(name.scope);
        }
    }

    fn view(&mut self, scope: &'a str) -> Rc<View<'a>> {
        if let Some(view) = self.views.get(scope) {
            return Rc::clone(view);
        }
        let (outer, name) = scope.rsplit_once("::").unwrap_or(("", scope));
        let outer = self.view(outer);
        self.add_view(scope, outer.within(name).map_or(outer, Rc::new))
    }

    /// Applies the scope's own `using` statements to `view`, and keeps the result.
    fn add_view(&mut self, scope: &'a str, mut view: Rc<View<'a>>) -> Rc<View<'a>> {
        for Using { kind, name, .. } in self.usings.remove(scope).unwrap_or_default() {
            let effects = view.effects(kind, name.text);
            // A class of a library that is not indexed still hides its namesakes.
            if kind == UsingKind::Declaration && effects.is_empty() {
                cpp::parts(name.text)
                    .last()
                    .into_iter()
                    .for_each(|(_, text)| self.hide(Name { text, ..name }));
            }
            effects.into_iter().for_each(|effect| Rc::make_mut(&mut view).add(effect));
        }
        self.views.insert(scope, Rc::clone(&view));
        view
    }

    /// Each distinct name is resolved once, however often it is used.
    fn uses(&mut self) -> Vec<Mention> {
        let outline = self.outline;
        let by_name: Vec<Vec<Mention>> =
            outline.names.iter().map(|&name| self.mentions_in(name)).collect();
        let mut mentions = Vec::new();
        for &Use { start, name } in &outline.uses {
            let placed =
                |it: &Mention| Mention { start: start + it.start, end: start + it.end, ..*it };
            mentions.extend(by_name[name as usize].iter().map(placed));
        }
        mentions
    }

    /// Each symbol comes with its offset in the name, which can mention a class and its member.
    fn mentions_in(&mut self, name: Name<'a>) -> Vec<Mention> {
        let mut mentions = Vec::new();
        for (start, text) in cpp::parts(name.text) {
            let end = start + text.len();
            let found = self.resolve(&name.text[..start], Name { text, ..name });
            let Some(entry) =
                found.filter(|it| end == name.text.len() || it.kind == SymbolKind::Type)
            else {
                continue;
            };
            let unscoped =
                self.table.word(text).map_or(&[][..], |it| self.table.entries(Scope::ANY, it));
            let sharers =
                unscoped.iter().filter(|it| it.symbol != entry.symbol && it.shares_name(entry));
            let (start, end, role) = (start as u32, end as u32, Role::Reference);
            let symbols = [entry].into_iter().chain(sharers).filter_map(|it| it.symbol);
            mentions.extend(symbols.map(|symbol| Mention { start, end, symbol, role }));
        }
        mentions
    }

    fn declared(&self, declaration: &Definition) -> Option<Mention> {
        let Definition { name, kind, scope, start, .. } = *declaration;
        let path = cpp::parts(&self.outline.scopes[scope]).map(|(_, part)| part);
        let entries =
            self.table.entries(self.table.descendant(Scope::TOP, path)?, self.table.word(name)?);
        let is_reached =
            |entry: &&Entry| self.reaches(entry, self.outline.scopes[scope].is_empty(), true);
        let entry = self.best(entries.iter().filter(|it| it.kind == kind).filter(is_reached))??;
        Some(Mention {
            start,
            end: start + name.len() as u32,
            symbol: entry.symbol?,
            role: Role::Declaration,
        })
    }

    fn accessor(&mut self, &MemberUse { start, member, class }: &MemberUse<'a>) -> Option<Mention> {
        self.table.word(member)?;
        let (qualifier, name) = match cpp::parts(class.text).last() {
            Some((at, text)) => (&class.text[..at], Name { text, ..class }),
            None => ("", Name { text: member, ..class }),
        };
        let symbol = self.table.accessor(self.resolve(qualifier, name)?.giver?, member)?;
        Some(Mention { start, end: start + member.len() as u32, symbol, role: Role::Reference })
    }

    fn resolve(&mut self, qualifier: &str, name: Name) -> Option<&'a Entry> {
        let (table, word) = (self.table, self.table.word(name.text)?);
        let view = self.view(&self.outline.scopes[name.scope]);
        if qualifier.is_empty() && self.is_hidden(name) {
            return None;
        }
        let in_view =
            view.search(qualifier, word, |scopes| self.best(self.reached(scopes, word, qualifier)));
        // Code that compiles must mean something, though a header that opens its scope is not indexed.
        let anywhere = || {
            self.best(table.given_in(qualifier, word))
                .or_else(|| self.best(table.entries(Scope::ANY, word).iter()))
        };
        in_view.or_else(anywhere)?
    }

    fn reached(
        &self,
        scopes: &[Scope],
        word: Word,
        qualifier: &str,
    ) -> impl Iterator<Item = &'a Entry> {
        let (table, is_qualified) = (self.table, !qualifier.is_empty());
        scopes.iter().flat_map(move |&scope| {
            table
                .entries(scope, word)
                .iter()
                .filter(move |it| self.reaches(it, scope == Scope::TOP, is_qualified))
        })
    }

    /// Whether this file is near enough to mean a name that only a generated file defines.
    fn reaches(&self, entry: &Entry, is_at_top: bool, is_qualified: bool) -> bool {
        let farthest = match entry.kind {
            _ if entry.giver.is_some() || entry.symbol.is_none() => Nearness::Elsewhere,
            // Every target has a `MatchTable0`, and nothing but its files tells them apart.
            _ if is_at_top => Nearness::SameRoot,
            // Types such as `Size` and `Mode` are more often a member that a header declares.
            SymbolKind::Type if !is_qualified => Nearness::Included,
            _ => Nearness::Elsewhere,
        };
        farthest == Nearness::Elsewhere || self.nearness(entry) <= farthest
    }

    /// It is `None` if there are no entries, and `Some(None)` if two fit equally well.
    fn best(&self, entries: impl Iterator<Item = &'a Entry>) -> Option<Option<&'a Entry>> {
        let mut entries = entries.peekable();
        entries.peek()?;
        let path = |file: FileId| self.around.files[file.index()].path.as_str();
        let fit = |entry: &Entry| {
            let closeness = nearness(path(entry.home), path(self.around.file));
            // A record is no stand-in for its namesake's generated class, which may be in another folder.
            let is_own_class = entry.giver.map_or(0, |_| closeness);
            (
                entry.symbol.is_some(),
                is_own_class,
                !entry.is_stand_in,
                Reverse(self.nearness(entry)),
                closeness,
            )
        };
        // A class is declared in one generated file, and its members are defined in another.
        Some(sole_best(entries, fit, |left, right| {
            left.symbol == right.symbol
                || left.giver.is_some() && left.giver == right.giver
                || left.shares_name(right)
        }))
    }

    fn nearness(&self, entry: &Entry) -> Nearness {
        let Surroundings { file, included, nearby_roots, .. } = self.around;
        match entry.home {
            home if home == *file => Nearness::SameFile,
            home if included.contains(&home) => Nearness::Included,
            _ if entry.root.is_some_and(|root| nearby_roots.contains(&root)) => Nearness::SameRoot,
            _ => Nearness::Elsewhere,
        }
    }

    fn is_hidden(&self, name: Name) -> bool {
        let inner = &self.outline.scopes[name.scope];
        self.hidden.get(name.text).into_iter().flatten().any(|&outer| {
            let outer = &self.outline.scopes[outer];
            let rest = inner.strip_prefix(outer.as_str());
            outer.is_empty() || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with("::"))
        })
    }
}
