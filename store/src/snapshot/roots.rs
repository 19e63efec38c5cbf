//! The root files that were evaluated.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::blob::BlobId;
use crate::database::Database;
use crate::error::{Error, Result};
use crate::model::{FileId, RootId, Symbol};
use crate::paths::{folder_of, is_below};
use crate::root_names::{self, Candidate};
use crate::snapshot::{Snapshot, Sources};

/// The root files of a snapshot.
#[derive(Clone, Copy)]
pub struct Roots<'s> {
    table: &'s RootTable,
}

/// A root file, and the records that evaluating it gives.
#[derive(Clone, Debug, Serialize)]
pub struct Target {
    pub id: RootId,
    /// Unique in the project; [`Roots::named`] takes it.
    pub name: String,
    pub path: Arc<str>,
    /// The name of its `Target` record.
    pub target_record: Option<String>,
    /// `None` unless it has an instruction set of its own.
    pub isa: Option<tdgrok_isa::Summary>,
    pub records: usize,
    #[serde(skip)]
    pub(super) classes: usize,
    #[serde(skip)]
    files: Vec<FileId>,
    #[serde(skip)]
    pub(super) records_blob: BlobId,
    /// The piece of its records that comes before that one.
    #[serde(skip)]
    pub(super) beginning_blob: Option<BlobId>,
    #[serde(skip)]
    pub(super) isa_blob: Option<BlobId>,
}

#[derive(Default)]
pub(super) struct RootTable {
    targets: Vec<Target>,
    /// The sets that `symbols.root_set` numbers.
    sets: FxHashMap<u32, Vec<RootId>>,
    /// For each file that has a home, its position in `targets`.
    homes: FxHashMap<FileId, usize>,
}

#[derive(sqlx::FromRow)]
struct RootRow {
    id: RootId,
    name: String,
    file: FileId,
    target: Option<String>,
    files: String,
    records: u32,
    classes: u32,
    records_blob: BlobId,
    isa_blob: Option<BlobId>,
    isa_summary: Option<String>,
    beginning_blob: Option<BlobId>,
}

impl Snapshot {
    /// Whether a root has the same files and records here and in `new`, and so nothing to compare.
    pub fn has_same_root(&self, new: &Snapshot, [before, after]: [&Target; 2]) -> bool {
        let hashes = |it: &Snapshot, root: &Target| {
            Vec::from_iter(root.files.iter().map(|&file| it.sources().file_by_id(file).hash))
        };
        (&before.records_blob, &before.beginning_blob, before.records)
            == (&after.records_blob, &after.beginning_blob, after.records)
            && hashes(self, before) == hashes(new, after)
    }

    pub fn roots(&self) -> Roots<'_> {
        Roots { table: &self.roots }
    }
}

impl Target {
    /// The root file and all that it includes, sorted.
    pub fn files(&self) -> &[FileId] {
        &self.files
    }

    /// The path of the root file's folder.
    pub fn folder(&self) -> &str {
        folder_of(&self.path)
    }

    pub(super) fn holds(&self, path: &str) -> bool {
        is_below(path, self.folder())
    }
}

impl<'s> Roots<'s> {
    /// Every root: first those with an instruction set, and each group by name.
    pub fn all(self) -> &'s [Target] {
        &self.table.targets
    }

    /// Finds a root by the first of these that fits: its `Target` record, the folder of one that
    /// has such a record, its file's stem, its path. Any letter case will do, but an exact name wins.
    pub fn named(self, name: &str) -> Result<&'s Target> {
        let all = self.all();
        let candidates = all.iter().map(|target| Candidate {
            id: target.id,
            path: &target.path,
            target_record: target.target_record.as_deref(),
            records: target.records,
        });
        match root_names::choose(name, &candidates.collect::<Vec<_>>()).as_slice() {
            [] => Err(Error::unknown("target", name.trim(), all.iter().map(|it| &*it.name))),
            [only] => Ok(all.iter().find(|it| it.id == only.id).expect("it came from this list")),
            several => {
                let paths = several.iter().map(|it| it.path).collect::<Vec<_>>().join(", ");
                Err(Error::Invalid(format!(
                    "several roots are named `{name}`; give one of {paths}"
                )))
            }
        }
    }

    /// The roots that reach a symbol. First are those in whose folder it is, then the smallest.
    pub fn of(self, symbol: &Symbol) -> Vec<&'s Target> {
        let roots = self.table.sets.get(&symbol.root_set).map_or(&[][..], Vec::as_slice);
        let mut targets: Vec<_> = self.all().iter().filter(|it| roots.contains(&it.id)).collect();
        targets.sort_by_key(|it| (!it.holds(&symbol.definition.path), it.records, it.id));
        targets
    }

    /// The one root that a symbol plainly belongs to. One that many targets share has none.
    pub fn home(self, symbol: &Symbol) -> Option<&'s Target> {
        home(self.of(symbol), &symbol.definition.path)
    }

    /// Works like [`Roots::home`], for a whole file.
    pub fn home_of_file(self, file: FileId) -> Option<&'s Target> {
        self.table.homes.get(&file).map(|&position| &self.all()[position])
    }

    /// Each instruction set of either snapshot, by name, as the old one and the new one have it.
    pub fn paired_with(self, new: Roots<'s>) -> Vec<[Option<&'s Target>; 2]> {
        let has_any_isa = self.all().iter().chain(new.all()).any(|it| it.isa.is_some());
        let mut pairs = self.all_paired_with(new);
        pairs.retain(|pair| !has_any_isa || pair.iter().flatten().any(|it| it.isa.is_some()));
        pairs
    }

    /// The same for every root.
    pub fn all_paired_with(self, new: Roots<'s>) -> Vec<[Option<&'s Target>; 2]> {
        let mut pairs = BTreeMap::<(String, &str), [Option<&Target>; 2]>::new();
        let has_twin = |name: &str| {
            let is_twin = |it: &&Target| it.name.eq_ignore_ascii_case(name);
            [self, new].iter().any(|roots| roots.all().iter().filter(is_twin).count() > 1)
        };
        for (side, roots) in [self, new].into_iter().enumerate() {
            for target in roots.all() {
                let spelling = if has_twin(&target.name) { &*target.name } else { "" };
                pairs.entry((target.name.to_lowercase(), spelling)).or_default()[side] =
                    Some(target);
            }
        }
        pairs.into_values().collect()
    }

    pub(crate) fn have_blob(self, blob: &BlobId) -> bool {
        self.all().iter().any(|it| it.records_blob == *blob || it.isa_blob.as_ref() == Some(blob))
    }
}

impl RootTable {
    pub(super) fn load(database: &Database, sources: Sources<'_>) -> Result<RootTable> {
        let sql = "SELECT * FROM roots ORDER BY isa_blob IS NULL, name COLLATE NOCASE, name";
        let targets = database.rows::<RootRow>(sqlx::query(sql))?.into_iter().map(|row| {
            let files: Vec<FileId> = database.parse_json(&row.files)?;
            files.iter().try_for_each(|&file| sources.stored_file(file).map(drop))?;
            Ok(Target {
                id: row.id,
                name: row.name,
                path: Arc::clone(&sources.stored_file(row.file)?.path),
                target_record: row.target,
                isa: row.isa_summary.map(|json| database.parse_json(&json)).transpose()?,
                records: row.records as usize,
                classes: row.classes as usize,
                files,
                records_blob: row.records_blob,
                beginning_blob: row.beginning_blob,
                isa_blob: row.isa_blob,
            })
        });
        let sql = "SELECT id, json_group_array(root) FROM root_sets GROUP BY id";
        let rows: Vec<(u32, String)> = database.rows(sqlx::query(sql))?;
        let sets = rows.iter().map(|(id, roots)| Ok((*id, database.parse_json(roots)?)));
        let targets: Vec<Target> = targets.collect::<Result<_>>()?;
        let mut readers = FxHashMap::<FileId, Vec<&Target>>::default();
        for target in &targets {
            target.files.iter().for_each(|&file| readers.entry(file).or_default().push(target));
        }
        let homes = readers.into_iter().filter_map(|(file, roots)| {
            let home = home(roots, &sources.file_by_id(file).path)?;
            Some((file, targets.iter().position(|target| target.id == home.id)?))
        });
        Ok(RootTable { homes: homes.collect(), sets: sets.collect::<Result<_>>()?, targets })
    }
}

/// Narrows the roots that read a file to those in whose folder it is, and then to instruction sets.
fn home<'t>(mut roots: Vec<&'t Target>, path: &str) -> Option<&'t Target> {
    let tests: [&dyn Fn(&Target) -> bool; 2] = [&|it| it.holds(path), &|it| it.isa.is_some()];
    for fits in tests {
        if roots.iter().any(|root| fits(root)) {
            roots.retain(|root| fits(root));
        }
    }
    let first = *roots.iter().min_by_key(|root| (root.records, root.id))?;
    // Neighbours with no instruction set are parts of one thing, such as one dialect.
    let is_part = first.isa.is_none() && first.holds(path);
    (is_part || roots.iter().all(|root| root.records_blob == first.records_blob)).then_some(first)
}
