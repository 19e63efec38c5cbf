//! Every use of a symbol, in every root of its tree.
//!
//! Only evaluating a root tells what its names mean. So a root is evaluated if it reads the
//! symbol's file, and spells the name in a place that no root before it has explained.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use tdgrok_tablegen::{EdgeKind, Role, Symbol, SymbolKind, TokenClass, tokens};

use crate::analysis::Analysis;
use crate::error::Result;
use crate::files::Reader;
use crate::root::Root;
use crate::source::{Place, Source};
use crate::trees::Home;
use crate::world::World;

pub(super) struct Search<'a> {
    pub(super) world: &'a World,
    pub(super) home: &'a Home,
    pub(super) reader: &'a Reader<'a>,
    pub(super) purpose: Purpose,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    References,
    /// A new global name could clash in any root, and fields that one `let` writes must keep one name.
    Rename,
}

#[derive(Default)]
pub(super) struct Usages {
    /// These are by path and offset.
    pub(super) found: BTreeMap<(String, usize), (Place, Role)>,
    /// For each file of the roots, the identifiers of that spelling which mean nothing.
    pub(super) unexplained: BTreeMap<String, Vec<Place>>,
}

/// What makes a symbol the same in every root: its file, its offset there, its kind and its name.
type Identity = (String, u32, SymbolKind, String);

impl Search<'_> {
    /// `symbols` are of the `own` analysis. `visit` sees each analysis that is used, maybe twice.
    pub(super) fn run(
        &self,
        own: &Arc<Analysis>,
        symbols: &[&Symbol],
        visit: &mut dyn FnMut(&Analysis),
    ) -> Result<Usages> {
        let mut identities: BTreeSet<Identity> =
            symbols.iter().map(|it| identity(own, it)).collect();
        self.members(own, &mut identities);
        loop {
            let count = identities.len();
            let usages = self.pass(own, symbols[0], &mut identities, visit)?;
            // A root that links another field to this one may add uses in the roots before it.
            if identities.len() == count {
                return Ok(usages);
            }
        }
    }

    fn pass(
        &self,
        own: &Arc<Analysis>,
        symbol: &Symbol,
        identities: &mut BTreeSet<Identity>,
        visit: &mut dyn FnMut(&Analysis),
    ) -> Result<Usages> {
        let defining: BTreeSet<String> = identities.iter().map(|it| it.0.clone()).collect();
        let others = self.home.tree.roots().filter(|(surveyed, root)| {
            **root != own.root
                && defining.iter().any(|path| surveyed.files.contains(Path::new(path)))
        });
        let others = others.map(|(surveyed, root)| {
            (Vec::from_iter(surveyed.files.iter().filter_map(|it| it.to_str())), root)
        });
        let own_files = own.sources.iter().map(|source| source.path.as_str()).collect();
        let roots: Vec<(Vec<&str>, &Arc<Root>)> =
            [(own_files, &own.root)].into_iter().chain(others).collect();

        let (mut usages, mut read) = (Usages::default(), FxHashSet::default());
        let (name, is_local) = (own.name(symbol), is_local(own, symbol));
        for (files, root) in roots {
            let mut is_needed = *root == own.root || self.purpose == Purpose::Rename && !is_local;
            for source in files.iter().filter_map(|path| self.reader.get(path)) {
                let is_anywhere = !is_local || defining.contains(&source.path);
                let spelled = || spellings(&source, name, is_anywhere);
                is_needed |= !usages
                    .unexplained
                    .entry(source.path.clone())
                    .or_insert_with(spelled)
                    .is_empty();
                let may_cast = symbol.kind == SymbolKind::Def && !read.contains(&source.path);
                is_needed |= may_cast && source.text.contains("!cast");
            }
            if is_needed {
                let analysis = if *root == own.root {
                    Arc::clone(own)
                } else {
                    self.world.current(root, self.reader)?
                };
                usages.add(&analysis, &self.members(&analysis, identities));
                read.extend(analysis.sources.iter().map(|source| source.path.clone()));
                visit(&analysis);
            }
        }
        Ok(usages)
    }

    /// The positions of the symbols that have these identities, or are the same field as one that has.
    fn members(
        &self,
        analysis: &Analysis,
        identities: &mut BTreeSet<Identity>,
    ) -> FxHashSet<usize> {
        let symbols = &analysis.names.symbols;
        let starts: FxHashSet<u32> = identities.iter().map(|it| it.1).collect();
        let is_member = |it: &Symbol| {
            starts.contains(&it.span.start) && identities.contains(&identity(analysis, it))
        };
        let mut pending: Vec<usize> =
            (0..symbols.len()).filter(|&it| is_member(&symbols[it])).collect();

        let overrides = analysis.names.edges.iter().filter(|edge| edge.kind == EdgeKind::Overrides);
        let neighbours = analysis.names.occurrences.windows(2).filter(|pair| {
            self.purpose == Purpose::Rename
                && pair[0].span == pair[1].span
                && pair[0].role == Role::Write
        });
        let mut links = FxHashMap::<usize, Vec<usize>>::default();
        for (left, right) in overrides
            .map(|it| (it.from, it.to))
            .chain(neighbours.map(|it| (it[0].symbol, it[1].symbol)))
        {
            links.entry(left.index()).or_default().push(right.index());
            links.entry(right.index()).or_default().push(left.index());
        }
        let mut members = FxHashSet::default();
        while let Some(member) = pending.pop() {
            if members.insert(member) {
                identities.insert(identity(analysis, &symbols[member]));
                pending.extend(links.get(&member).into_iter().flatten());
            }
        }
        members
    }
}

impl Usages {
    fn add(&mut self, analysis: &Analysis, members: &FxHashSet<usize>) {
        for occurrence in
            analysis.names.occurrences.iter().filter(|it| members.contains(&it.symbol.index()))
        {
            let place = analysis.place(occurrence.span);
            self.found
                .insert((place.path().to_owned(), place.range.start), (place, occurrence.role));
        }
        for (file, source) in analysis.sources.iter().enumerate() {
            let occurrences = analysis.occurrences_in(file);
            let is_explained = |it: &Place| {
                occurrences
                    .binary_search_by_key(&it.range.start, |it| it.span.start as usize)
                    .is_ok()
            };
            self.unexplained
                .get_mut(&source.path)
                .into_iter()
                .for_each(|places| places.retain(|it| !is_explained(it)));
        }
    }
}

/// Whether only the statement that declares a symbol can use it, or a named argument.
pub(super) fn is_local(analysis: &Analysis, symbol: &Symbol) -> bool {
    symbol.kind == SymbolKind::TemplateArgument
        || symbol.kind == SymbolKind::Variable
            && !analysis.is_global(symbol)
            && symbol.scope.is_some()
}

fn identity(analysis: &Analysis, symbol: &Symbol) -> Identity {
    let path = analysis.sources[symbol.span.file.index()].path.clone();
    (path, symbol.span.start, symbol.kind, analysis.name(symbol).to_owned())
}

/// The identifiers that spell a name: all of them, or only those that name an argument.
pub(super) fn spellings(source: &Arc<Source>, name: &str, is_anywhere: bool) -> Vec<Place> {
    let text = &*source.text;
    if memchr::memmem::find(text.as_bytes(), name.as_bytes()).is_none() {
        return Vec::new();
    }
    let named = tokens(text)
        .filter(|(class, range)| *class == TokenClass::Identifier && text[range.clone()] == *name);
    let places = named.map(|(_, range)| source.place(range));
    let is_argument = |it: &Place| {
        text[..it.range.start].trim_end().ends_with(['<', ','])
            && text[it.range.end..].trim_start().starts_with('=')
    };
    places.filter(|place| is_anywhere || is_argument(place)).collect()
}
