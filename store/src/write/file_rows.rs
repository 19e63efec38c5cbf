//! The rows that come from files: each file's own, and its share of each symbol's places.

use rustc_hash::FxHashSet;
use sqlx::Result;

use crate::model::{FileId, RunId, SymbolId};
use crate::packed::{PackedEntry, PlacesInFile, compress, pack};
use crate::write::graph::Graph;
use crate::write::loader::Loader;
use crate::write::pack::{Groups, PackedFile};
use crate::write::parts::{Contents, FilePart};

pub(super) struct FileRows<'a> {
    pub(super) graph: &'a Graph,
    pub(super) entries: &'a [PackedEntry<'a>],
    /// The files to write, in order.
    pub(super) packed: &'a [(FileId, PackedFile)],
    /// The files whose rows are in the database, and are out of date.
    pub(super) outdated: &'a [(FileId, &'a FilePart)],
}

impl FileRows<'_> {
    pub(super) fn write(&self, loader: &mut Loader) -> Result<()> {
        self.delete_outdated(loader)?;
        self.write_files(loader)?;
        self.write_pointers(loader)?;
        let old: Vec<Contents> = self.outdated.iter().map(|(_, part)| part.contents()).collect();
        let mentioned = old.iter().flat_map(|it| it.mentioned().map(|it| it.symbol)).collect();
        self.write_places(loader, "occurrences", mentioned, |file| &file.occurrences)?;
        let arguments = old.iter().flat_map(Contents::arguments).collect();
        self.write_places(loader, "passes", arguments, |file| &file.passes)
    }

    fn delete_outdated(&self, loader: &mut Loader) -> Result<()> {
        let files: Vec<FileId> = self.outdated.iter().map(|&(file, _)| file).collect();
        for table in
            [("files", "id"), ("originals", "file"), ("includes", "file"), ("citations", "file")]
        {
            loader.delete_each(table, &files)?;
        }
        let first_run = |file: u32| RunId::new(FileId(file), 0).0;
        loader.delete_ranges(
            ("links", "run"),
            files.iter().map(|it| first_run(it.0)..first_run(it.0 + 1)),
        )
    }

    fn write_files(&self, loader: &mut Loader) -> Result<()> {
        let ids = || self.packed.iter().map(|&(id, _)| id);
        loader.insert(
            "files (id, path, kind, size, lines, errors, hash, run_starts)",
            ids().map(|id| {
                let PackedEntry { path, file_type, size, errors, hash, runs, .. } =
                    &self.entries[id.index()];
                (
                    id,
                    *path,
                    file_type,
                    *size as i64,
                    runs.lines,
                    errors,
                    *hash as i64,
                    pack(&runs.starts),
                )
            }),
        )?;
        loader.insert(
            "originals (file, bytes)",
            ids().filter_map(|id| {
                Some((id, compress(self.graph.files[id.index()].original.as_ref()?)))
            }),
        )?;
        loader.insert(
            "links (run, packed)",
            self.packed.iter().flat_map(|(file, packed)| {
                packed
                    .links
                    .iter()
                    .map(|(number, links)| (RunId::new(*file, *number).0 as i64, links))
            }),
        )
    }

    fn write_pointers(&self, loader: &mut Loader) -> Result<()> {
        let (mut includes, mut citations) = (Vec::new(), Vec::new());
        for &(file, ref packed) in self.packed {
            let pointers = self.graph.links[file.index()].pointers.iter();
            for (pointer, &(line, column)) in pointers.zip(&packed.pointer_positions) {
                match pointer.line {
                    None => includes.push((file, line, column, pointer.target)),
                    Some(cited) => citations.push((pointer.target, cited, file, line, column)),
                }
            }
        }
        citations.sort_unstable();
        loader.insert("includes (file, line, column, target)", includes)?;
        loader.insert("citations (target, target_line, file, line, column)", citations)
    }

    /// A row has a symbol's places in all files, so those of the other files are read back first.
    /// `touched` starts as the symbols that the outdated files had.
    fn write_places(
        &self,
        loader: &mut Loader,
        table: &'static str,
        mut touched: Vec<SymbolId>,
        groups: fn(&PackedFile) -> &Groups,
    ) -> Result<()> {
        let mut places: Vec<(SymbolId, PlacesInFile)> = Vec::new();
        for &(file, ref packed) in self.packed {
            let own = groups(packed).iter();
            places.extend(
                own.map(|(symbol, count, places)| (symbol, PlacesInFile { file, count, places })),
            );
        }
        touched.extend(places.iter().map(|&(symbol, _)| symbol).filter(|_| loader.is_update()));
        touched.sort_unstable();
        touched.dedup();
        let old_rows = loader.places(table, &touched)?;
        let outdated: FxHashSet<FileId> = self.outdated.iter().map(|&(file, _)| file).collect();
        for (symbol, bytes) in &old_rows {
            let old: Vec<PlacesInFile> =
                postcard::from_bytes(bytes).map_err(|it| sqlx::Error::Decode(it.into()))?;
            places.extend(
                old.into_iter().filter(|it| !outdated.contains(&it.file)).map(|it| (*symbol, it)),
            );
        }
        places.sort_by_key(|(symbol, places)| u64::from(symbol.0) << 32 | u64::from(places.file.0));
        touched.retain(|symbol| places.binary_search_by_key(symbol, |it| it.0).is_err());
        loader.delete_each((table, "symbol"), &touched)?;
        let rows = places.chunk_by(|left, right| left.0 == right.0).filter_map(|own| {
            let (symbol, bytes) = (own[0].0, pack(&Vec::from_iter(own.iter().map(|it| &it.1))));
            let old = old_rows.binary_search_by_key(&symbol, |it| it.0).ok();
            old.is_none_or(|old| old_rows[old].1 != bytes).then_some((symbol, bytes))
        });
        loader.insert(table, rows)
    }
}
