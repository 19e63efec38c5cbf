//! The tables that are small, and so are written anew in every snapshot.

use rustc_hash::FxHashMap;
use sqlx::Result;

use crate::database::json_list;
use crate::model::RootId;
use crate::packed::{PackedEntry, compress, pack};
use crate::root_names::{Candidate, shortest_names};
use crate::write::graph::{Graph, NewDiagnostic};
use crate::write::loader::Loader;
use crate::write::numbering::Numbering;

const TABLES: [&str; 8] = [
    "file_list",
    "hierarchy",
    "dialects",
    "omissions",
    "diagnostics",
    "roots",
    "root_sets",
    "analyses",
];

pub(super) fn write(
    loader: &mut Loader,
    graph: &Graph,
    numbering: &Numbering,
    entries: &[PackedEntry],
    hierarchy: &[u8],
) -> Result<()> {
    TABLES.into_iter().try_for_each(|table| loader.clear(table))?;
    loader.insert("file_list (packed)", [(compress(&pack(&entries)),)])?;
    loader.insert("hierarchy (packed)", [(hierarchy,)])?;
    write_dialects(loader, graph)?;
    write_diagnostics(loader, graph)?;
    write_roots(loader, graph, numbering)
}

fn write_dialects(loader: &mut Loader, graph: &Graph) -> Result<()> {
    let mut namesakes = FxHashMap::<&str, usize>::default();
    loader.insert(
        "dialects (page, record, summary, members, ops, packed)",
        graph.dialects.iter().map(|dialect| {
            let name = if dialect.name.is_empty() { "unnamed" } else { &dialect.name };
            let page = match *namesakes.entry(name).and_modify(|count| *count += 1).or_insert(1) {
                1 => name.to_owned(),
                // No dialect has a dot in its name.
                number => format!("{name}.{number}"),
            };
            let members = json_list(&dialect.members().map(|it| it.record).collect::<Vec<_>>());
            let (ops, packed) = (dialect.ops.len() as i64, compress(&pack(dialect)));
            (page, dialect.record, &dialect.summary, members, ops, packed)
        }),
    )
}

fn write_diagnostics(loader: &mut Loader, graph: &Graph) -> Result<()> {
    loader.insert(
        "omissions (what, cause)",
        graph.omissions.iter().map(|it| (&it.what, &it.cause)),
    )?;
    loader.insert(
        "diagnostics (file, line, column, length, severity, message, hint, stack)",
        graph.diagnostics.iter().map(|diagnostic| {
            let NewDiagnostic { severity, message, file, range, hint, stack } = diagnostic;
            let stack: Vec<_> = (stack.iter())
                .map(|(file, offset, text)| {
                    let (line, column) = graph.files[file.index()].position(*offset);
                    (file, line, column, text)
                })
                .collect();
            let source = &graph.files[file.index()];
            let (line, column) = source.position(range.start);
            let length = source.characters(range.clone());
            (file, line, column, length, severity, message, hint, json_list(&stack))
        }),
    )
}

fn write_roots(loader: &mut Loader, graph: &Graph, numbering: &Numbering) -> Result<()> {
    let candidates: Vec<_> = ((0..).map(RootId).zip(&graph.roots))
        .map(|(id, root)| Candidate {
            id,
            path: &graph.files[root.file.index()].path,
            target_record: root.target.as_deref(),
            records: root.records,
        })
        .collect();
    loader.insert(
        "roots (id, name, file, target, files, records, classes, records_blob, isa_blob, isa_summary, \
                beginning_blob)",
        (0..).map(RootId).zip(shortest_names(&candidates)).zip(&graph.roots).map(|((id, name), root)| {
            let (isa, summary) = root.isa.as_ref().map(|(blob, summary)| (blob, summary)).unzip();
            let summary = summary.map(|it| serde_json::to_string(it).expect("it is plain data"));
            let (records, classes) = (root.records as i64, root.classes as i64);
            let (files, blob) = (json_list(&root.files), &root.records_blob);
            (id, name, root.file, &root.target, files, records, classes, blob, isa, summary, graph.beginnings.get(&id))
        }),
    )?;
    let sets = numbering.root_sets.iter().zip(&graph.root_sets);
    let mut sets: Vec<_> = sets.filter_map(|(id, roots)| Some(((*id)?, roots))).collect();
    sets.sort();
    loader.insert(
        "root_sets (id, root)",
        sets.into_iter().flat_map(|(id, roots)| roots.iter().map(move |root| (id, root))),
    )?;
    loader.insert("analyses (path, blob)", graph.analyses.iter().map(|(path, blob)| (path, blob)))
}
