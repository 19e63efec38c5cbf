//! What a mirror holds: some targets, their files, and the symbols that those define.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use tdgrok_store::paths::file_name;
use tdgrok_store::{Alias, File, FileId, FileKind, Snapshot, Symbol, SymbolId, SymbolKind, Target};

use super::options::Options;
use crate::error::Result;

/// How many symbols one query reads.
pub(super) const SYMBOLS_AT_ONCE: usize = 10_000;

pub(super) struct Scope<'a> {
    pub(super) snapshot: &'a Arc<Snapshot>,
    /// They are in the snapshot's order.
    pub(super) targets: Vec<&'a Target>,
    /// They are sorted by id.
    pub(super) files: Vec<&'a File>,
    /// They are sorted by id.
    pub(super) members: Vec<ExportedSymbol<'a>>,
    by_id: FxHashMap<SymbolId, usize>,
    by_name: FxHashMap<String, Vec<usize>>,
}

/// A symbol that is in the mirror.
pub(super) struct ExportedSymbol<'a> {
    pub(super) symbol: Symbol,
    /// The exported targets that reach it, best first.
    pub(super) targets: Vec<&'a Target>,
    pub(super) aliases: Vec<Alias>,
    /// A link to a record names the best of all the project's targets, whether exported or not.
    best_target: Option<&'a Target>,
}

/// The targets that `only` names, or all.
pub(super) fn targets<'a>(snapshot: &'a Snapshot, only: &[String]) -> Result<Vec<&'a Target>> {
    let named =
        only.iter().map(|name| Ok(snapshot.roots().named(name)?.id)).collect::<Result<Vec<_>>>()?;
    let all = snapshot.roots().all().iter();
    Ok(all.filter(|target| only.is_empty() || named.contains(&target.id)).collect())
}

impl<'a> Scope<'a> {
    pub(super) fn new(
        snapshot: &'a Arc<Snapshot>,
        targets: Vec<&'a Target>,
        options: &Options,
    ) -> Result<Scope<'a>> {
        let is_wanted = |file: &&File| {
            let is_of_kind = match file.kind {
                FileKind::TableGen => true,
                FileKind::Cpp => options.cpp,
                FileKind::Generated => options.generated,
            };
            is_of_kind && (options.only.is_empty() || targets.iter().any(|it| belongs(file, it)))
        };
        let files: Vec<&File> = snapshot.sources().files().iter().filter(is_wanted).collect();
        let members = members(snapshot, &targets, &files)?;
        let mut by_name = FxHashMap::<String, Vec<usize>>::default();
        for (index, member) in members.iter().enumerate() {
            by_name.entry(member.symbol.name.clone()).or_default().push(index);
        }
        let by_id = members.iter().enumerate().map(|(index, it)| (it.symbol.id, index)).collect();
        Ok(Scope { snapshot, targets, files, members, by_id, by_name })
    }

    pub(super) fn has_file(&self, id: FileId) -> bool {
        self.files.binary_search_by_key(&id, |file| file.id).is_ok()
    }

    pub(super) fn has_kind(&self, kind: FileKind) -> bool {
        self.files.binary_search_by_key(&kind, |file| file.kind).is_ok()
    }

    pub(super) fn member(&self, id: SymbolId) -> Option<&ExportedSymbol<'a>> {
        self.by_id.get(&id).map(|&index| &self.members[index])
    }

    pub(super) fn named(&self, name: &str) -> impl Iterator<Item = &ExportedSymbol<'a>> + Clone {
        self.by_name.get(name).into_iter().flatten().map(|&index| &self.members[index])
    }

    /// Finds the record that a link means.
    pub(super) fn record(&self, name: &str, target: Option<&str>) -> Option<&ExportedSymbol<'a>> {
        self.named(name).filter(|member| member.is_record()).find(|member| {
            let mut reaching = member.targets.iter().chain(&member.best_target);
            target.is_none_or(|target| reaching.any(|root| root.name == target))
        })
    }
}

impl<'a> ExportedSymbol<'a> {
    pub(super) fn is_record(&self) -> bool {
        self.symbol.kind == SymbolKind::Def && !self.targets.is_empty()
    }

    /// The targets in which a record has a page. Each instruction set has its own view of a shared
    /// record. Other roots mostly repeat those, so they have only the records that are theirs first.
    pub(super) fn page_targets(&self) -> impl Iterator<Item = &'a Target> {
        let reaching = self.targets.iter().enumerate();
        reaching.filter(|(rank, root)| *rank == 0 || root.isa.is_some()).map(|(_, &root)| root)
    }
}

/// A target has the `.td` files that it includes, and the other files in a folder that is named
/// as its own is: a build repeats the layout of its tree.
fn belongs(file: &File, target: &Target) -> bool {
    if file.kind == FileKind::TableGen {
        return target.files().binary_search(&file.id).is_ok();
    }
    let folder = file_name(target.folder());
    folder.is_empty() || file.path.split('/').any(|name| name == folder)
}

fn members<'a>(
    snapshot: &'a Snapshot,
    targets: &[&Target],
    files: &[&File],
) -> Result<Vec<ExportedSymbol<'a>>> {
    let member = |symbol: Symbol| {
        let mut reaching = snapshot.roots().of(&symbol);
        let best_target = reaching.first().copied();
        reaching.retain(|root| targets.iter().any(|target| target.id == root.id));
        // A shared file also defines records that only other targets make.
        let is_elsewhere = best_target.is_some() && reaching.is_empty();
        (!is_elsewhere).then_some(ExportedSymbol {
            symbol,
            targets: reaching,
            aliases: Vec::new(),
            best_target,
        })
    };
    let ids =
        snapshot.symbol_table().in_files(&files.iter().map(|file| file.id).collect::<Vec<_>>())?;
    let read = |ids| {
        let table = snapshot.symbol_table();
        let mut members: Vec<_> = table.get_all(ids)?.into_iter().filter_map(member).collect();
        for alias in table.aliases(ids)? {
            if let Ok(index) = members.binary_search_by_key(&alias.record, |it| it.symbol.id) {
                members[index].aliases.push(alias);
            }
        }
        Ok(members)
    };
    let batches: Vec<Vec<ExportedSymbol<'a>>> =
        ids.par_chunks(SYMBOLS_AT_ONCE).map(read).collect::<Result<_>>()?;
    Ok(batches.into_iter().flatten().collect())
}
