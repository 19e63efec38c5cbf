//! Roots, and the names by which users choose one.

use std::sync::Arc;

use serde::Serialize;

use crate::blob::BlobId;
use crate::database::json_list;
use crate::error::{Error, Result};
use crate::model::{FileId, RootId, Symbol};
use crate::paging::{Page, Paging};
use crate::paths::{file_name, folder_of, is_below, stem};
use crate::snapshot::Snapshot;

/// A root file, and the records that evaluating it gives.
#[derive(Clone, Debug, Serialize)]
pub struct Target {
    pub id: RootId,
    /// Unique in the project, whatever the letter case; [`Snapshot::target`] takes it.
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
    #[serde(skip)]
    pub(super) isa_blob: Option<BlobId>,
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

    fn holds(&self, path: &str) -> bool {
        is_below(path, self.folder())
    }
}

impl Snapshot {
    /// Every root: first those with an instruction set, and each group by name.
    pub fn targets(&self) -> &[Target] {
        &self.targets
    }

    /// Finds a root, in any letter case, by the first of these that fits: its `Target` record,
    /// the folder of one that has such a record, its file's stem, its path.
    pub fn target(&self, name: &str) -> Result<&Target> {
        let name = name.trim();
        let is_name = |text: &str| text.eq_ignore_ascii_case(name);
        let smallest = |fits: &dyn Fn(&Target) -> bool| {
            self.targets.iter().filter(|it| fits(it)).min_by_key(|it| (it.records, it.id))
        };
        let folder_name = |it: &Target| is_name(file_name(it.folder()));
        let by_record = smallest(&|it| it.target_record.as_deref().is_some_and(is_name))
            .or_else(|| smallest(&|it| it.target_record.is_some() && folder_name(it)));
        if let Some(target) = by_record {
            return Ok(target);
        }
        let by_file = self.targets.iter().filter(|it| is_name(stem(&it.path)) || is_name(&it.path));
        match by_file.collect::<Vec<_>>().as_slice() {
            [] => Err(Error::unknown("target", name, self.targets.iter().map(|it| &*it.name))),
            [only] => Ok(only),
            several => {
                let paths: Vec<&str> = several.iter().map(|target| &*target.path).collect();
                let paths = paths.join(", ");
                Err(Error::Invalid(format!(
                    "several roots are named `{name}`; give one of {paths}"
                )))
            }
        }
    }

    /// The roots that reach a symbol. First are those in whose folder it is, then the smallest.
    pub fn targets_of(&self, symbol: &Symbol) -> Vec<&Target> {
        let roots = self.root_sets.get(symbol.root_set as usize).map_or(&[][..], Vec::as_slice);
        let mut targets: Vec<_> = self.targets.iter().filter(|it| roots.contains(&it.id)).collect();
        targets.sort_by_key(|it| (!it.holds(&symbol.definition.path), it.records, it.id));
        targets
    }

    /// The classes, multiclasses and template arguments in a target's own files, those in and
    /// below its folder, that nothing in the project refers to.
    pub fn unreferenced(&self, target: &Target, paging: Paging) -> Result<Page<Symbol>> {
        let own = target.files.iter().filter(|&&id| target.holds(&self.file_by_id(id).path));
        let sql = "
            SELECT json_group_array(id ORDER BY file, line, column) FROM symbols
            WHERE file IN (SELECT value FROM json_each(?)) AND definitions > 0 AND uses = 0
              AND kind IN ('class', 'multiclass', 'template_argument')";
        let ids = self.ids(sqlx::query(sql).bind(json_list(&own.collect::<Vec<_>>())))?;
        self.symbol_page(ids, paging)
    }

    pub(super) fn load_targets(&self) -> Result<Vec<Target>> {
        let sql = "SELECT * FROM roots ORDER BY isa_blob IS NULL, name COLLATE NOCASE";
        let targets = self.rows::<RootRow>(sqlx::query(sql))?.into_iter().map(|row| {
            let files: Vec<FileId> = self.parse_json(&row.files)?;
            files.iter().try_for_each(|&file| self.stored_file(file).map(drop))?;
            Ok(Target {
                id: row.id,
                name: row.name,
                path: Arc::clone(&self.stored_file(row.file)?.path),
                target_record: row.target,

                isa: row.isa_summary.map(|json| self.parse_json(&json)).transpose()?,
                records: row.records as usize,
                classes: row.classes as usize,
                files,
                records_blob: row.records_blob,
                isa_blob: row.isa_blob,
            })
        });
        targets.collect()
    }

    pub(super) fn load_root_sets(&self) -> Result<Vec<Vec<RootId>>> {
        let sql = "SELECT json_group_array(root) FROM root_sets GROUP BY id ORDER BY id";
        let rows: Vec<(String,)> = self.rows(sqlx::query(sql))?;
        let empty = std::iter::once(Ok(Vec::new()));
        empty.chain(rows.iter().map(|(roots,)| self.parse_json(roots))).collect()
    }
}

/// For each root, given as its path, `Target` record and number of records, the shortest name
/// that [`Snapshot::target`] resolves to it.
pub(crate) fn target_names(roots: &[(&str, Option<&str>, usize)]) -> Vec<String> {
    let same = |left: &str, right: &str| left.eq_ignore_ascii_case(right);
    let name = |(index, &(path, record, _)): (usize, &(&str, Option<&str>, usize))| {
        let smallest_with = |name: &str| {
            let defines = |&other: &usize| roots[other].1.is_some_and(|it| same(it, name));
            (0..roots.len()).filter(defines).min_by_key(|&other| roots[other].2)
        };
        if let Some(record) = record.filter(|record| smallest_with(record) == Some(index)) {
            return record.to_owned();
        }
        let is_taken = roots.iter().enumerate().any(|(other, &(other_path, record, _))| {
            let folder = record.map(|_| file_name(folder_of(other_path)));
            let names = [record, folder, Some(stem(other_path))];
            other != index && names.into_iter().flatten().any(|name| same(name, stem(path)))
        });
        if is_taken { path } else { stem(path) }.to_owned()
    };
    roots.iter().enumerate().map(name).collect()
}
