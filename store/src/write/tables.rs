//! Turns a [`Graph`] into the rows of migrations/.

use std::mem::take;
use std::path::Path;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use sqlx::Result;

use crate::database::json_list;
use crate::model::{FileId, RootId, RunId, Severity, Summary, SymbolId};
use crate::packed::{PackedEntry, PackedPass, PlacesInFile, compress, pack};
use crate::root_names::{Candidate, shortest_names};
use crate::write::derived::{Tally, hierarchy, normalize, summarize, tally};
use crate::write::graph::{Graph, NewDiagnostic};
use crate::write::loader::Loader;
use crate::write::pack::{PackedFile, pack_file};

/// A passed value is kept to this many bytes; its place leads to the rest.
const LONGEST_PASS: usize = 160;

pub(super) fn write(snapshot: &Path, mut graph: Graph) -> Result<Summary> {
    normalize(&mut graph);
    let mentions = take(&mut graph.mentions);
    let pack_files = || -> Vec<PackedFile> {
        let files = (mentions, &*graph.files, &graph.pointers).into_par_iter();
        files.map(|(mentions, file, pointers)| pack_file(file, mentions, pointers)).collect()
    };
    // SQLite works on one thread, so it starts on the tables that need nothing packed.
    let start_loading = || {
        let mut loader = Loader::create(snapshot)?;
        write_names(&mut loader, &graph)?;
        write_diagnostics(&mut loader, &graph)?;
        write_roots(&mut loader, &graph)?;
        write_relations(&mut loader, &graph)?;
        write_passes(&mut loader, &graph)?;
        Result::<_>::Ok(loader)
    };
    let (loader, packed) = rayon::join(start_loading, pack_files);
    let mut loader = loader?;

    let (written, tallies) =
        rayon::join(|| write_files(&mut loader, &graph, &packed), || tally(&graph, &packed));
    written?;
    write_pointers(&mut loader, &graph, &packed)?;
    write_symbols(&mut loader, &graph, &tallies)?;
    write_occurrences(&mut loader, &packed)?;
    loader.finish()?;
    drop(packed);
    Ok(summarize(graph))
}

fn write_files(loader: &mut Loader, graph: &Graph, packed: &[PackedFile]) -> Result<()> {
    let mut errors = vec![0_u32; graph.files.len()];
    for diagnostic in &graph.diagnostics {
        errors[diagnostic.file.index()] += u32::from(diagnostic.severity == Severity::Error);
    }
    let files = || (0..).map(FileId).zip(graph.files.iter());
    let entries: Vec<PackedEntry> = files()
        .map(|(id, file)| PackedEntry {
            path: &file.path,
            file_type: file.file_type(),
            size: file.size() as u64,
            lines: file.line_count(),
            errors: errors[id.index()],
            hash: file.hash,
            run_starts: file.runs().iter().map(|run| run.first_line).collect(),
        })
        .collect();
    loader.insert(
        "files (id, path, kind, size, lines, errors, hash, run_starts)",
        (0..).map(FileId).zip(&entries).map(|(id, it)| {
            (
                id,
                it.path,
                it.file_type,
                it.size as i64,
                it.lines,
                it.errors,
                it.hash as i64,
                pack(&it.run_starts),
            )
        }),
    )?;
    loader.insert("file_list (packed)", [(compress(&pack(&entries)),)])?;
    loader.insert(
        "originals (file, bytes)",
        files().filter_map(|(id, file)| Some((id, compress(file.original.as_ref()?)))),
    )?;
    loader.insert(
        "runs (id, text, links)",
        (0..).map(FileId).zip(packed).flat_map(|(file, packed)| {
            let runs = packed.runs.iter().enumerate();
            runs.map(move |(number, run)| {
                (RunId::new(file, number).0 as i64, &*run.text, &run.links)
            })
        }),
    )
}

fn write_pointers(loader: &mut Loader, graph: &Graph, packed: &[PackedFile]) -> Result<()> {
    let (mut includes, mut citations) = (Vec::new(), Vec::new());
    for (file, pointers) in (0..).map(FileId).zip(&graph.pointers) {
        for (pointer, &(line, column)) in
            pointers.iter().zip(&packed[file.index()].pointer_positions)
        {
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

fn write_names(loader: &mut Loader, graph: &Graph) -> Result<()> {
    loader.insert(
        "aliases (name, scope, kind, record)",
        graph.aliases.iter().map(|it| (&*it.name, it.scope.as_deref(), it.kind, it.record)),
    )?;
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

fn write_roots(loader: &mut Loader, graph: &Graph) -> Result<()> {
    let candidates: Vec<_> = ((0..).map(RootId).zip(&graph.roots))
        .map(|(id, root)| Candidate {
            id,
            path: &graph.files[root.file.index()].path,
            target_record: root.target.as_deref(),
            records: root.records,
        })
        .collect();
    loader.insert(
        "roots (id, name, file, target, files, records, classes, records_blob, isa_blob, isa_summary)",
        (0..).map(RootId).zip(shortest_names(&candidates)).zip(&graph.roots).map(|((id, name), root)| {
            let (isa, summary) = root.isa.as_ref().map(|(blob, summary)| (blob, summary)).unzip();
            let summary = summary.map(|it| serde_json::to_string(it).expect("it is plain data"));
            let (records, classes) = (root.records as i64, root.classes as i64);
            let (files, blob) = (json_list(&root.files), &root.records_blob);
            (id, name, root.file, &root.target, files, records, classes, blob, isa, summary)
        }),
    )?;
    let sets = (0_u32..).zip(&graph.root_sets);
    loader.insert(
        "root_sets (id, root)",
        sets.flat_map(|(id, roots)| roots.iter().map(move |root| (id, root))),
    )?;
    loader
        .insert("analyses (path, blob)", graph.analyses.iter().map(|(path, blob)| (path, blob)))?;
    loader.insert(
        "instructions (root, symbol, opcode, mnemonic)",
        graph
            .instructions
            .iter()
            .map(|it| (it.root, it.symbol, it.opcode, it.mnemonic.to_lowercase())),
    )
}

fn write_symbols(loader: &mut Loader, graph: &Graph, tallies: &[Tally]) -> Result<()> {
    loader.insert(
        "symbols (id, name, kind, scope, parent, file, line, column, end_line, root_set, \
         ordinal, uses, definitions, family, demangled)",
        (0..).map(SymbolId).zip(graph.symbols.iter().zip(tallies)).map(|(id, (symbol, tally))| {
            let source = &graph.files[symbol.file.index()];
            let (line, column) = source.position(symbol.start);
            let (end_line, _) = source.position(symbol.end.saturating_sub(1).max(symbol.start));
            let description = graph.descriptions.get(&id);
            (
                id,
                graph.name(id),
                symbol.kind,
                symbol.scope.map(|scope| graph.scopes[scope as usize].clone()),
                symbol.parent,
                symbol.file,
                line,
                column,
                end_line,
                symbol.root_set,
                tally.ordinal,
                tally.uses,
                tally.definitions,
                description.map(|(family, _)| *family),
                description.and_then(|(_, demangled)| demangled.as_deref()),
            )
        }),
    )
}

fn write_occurrences(loader: &mut Loader, packed: &[PackedFile]) -> Result<()> {
    let mut groups: Vec<(SymbolId, PlacesInFile<'_>)> = Vec::new();
    for (file, packed) in (0..).map(FileId).zip(packed) {
        groups.extend(packed.groups.iter().map(|group| {
            let places = &packed.places[group.places.clone()];
            (group.symbol, PlacesInFile { file, count: group.count, places })
        }));
    }
    groups.sort_by_key(|&(symbol, _)| symbol);
    loader.insert(
        "occurrences (symbol, places)",
        groups.chunk_by(|left, right| left.0 == right.0).map(|groups| {
            let files: Vec<_> = groups.iter().map(|(_, places)| places).collect();
            (groups[0].0, pack(&files))
        }),
    )
}

fn write_relations(loader: &mut Loader, graph: &Graph) -> Result<()> {
    loader.insert("edges (source, kind, target)", graph.edges.iter().copied())?;
    loader.insert("hierarchy (packed)", [(compress(&pack(&hierarchy(graph))),)])?;
    loader.insert(
        "generated_from (symbol, position, record, relation)",
        graph.sources.chunk_by(|left, right| left.0 == right.0).flat_map(|sources| {
            let numbered = sources.iter().zip(0_u32..);
            numbered.map(|(&(symbol, record, relation), at)| (symbol, at, record, relation))
        }),
    )
}

fn write_passes(loader: &mut Loader, graph: &Graph) -> Result<()> {
    loader.insert(
        "passes (argument, packed)",
        graph.passes.chunk_by(|left, right| left.argument == right.argument).map(|passes| {
            let packed: Vec<_> = (passes.iter())
                .map(|pass| {
                    let source = &graph.files[pass.file.index()];
                    let (line, column) = source.position(pass.start);
                    let whole = &source.text[pass.start as usize..pass.end as usize];
                    let text = &whole[..whole.floor_char_boundary(LONGEST_PASS)];
                    let (file, forwards, is_cut) = (pass.file, pass.forwards, text != whole);
                    PackedPass { file, line, column, text, is_cut, forwards }
                })
                .collect();
            (passes[0].argument, pack(&packed))
        }),
    )
}
