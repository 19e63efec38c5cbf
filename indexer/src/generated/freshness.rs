//! Tells when generated files were not made from the sources that are indexed with them.

use std::collections::BTreeMap;

use tdgrok_store::{FileId, FileKind, Graph, NewDiagnostic, Severity, SourceText};

use super::unit::Unit;
use crate::linked_root::LinkedRoot;
use crate::tree::Tree;

const HINT: &str = "generate it again, or index with --tblgen";

/// Changes whenever [`report`] would say something else about the same text.
pub(crate) fn freshness_stamp(tree: &Tree, files: &[SourceText]) -> Vec<usize> {
    if tree.build_paths().is_empty() {
        return Vec::new();
    }
    let sources = files.iter().filter(|file| file.kind == FileKind::TableGen);
    let times: Vec<_> = sources.map(|file| tree.modified(&file.path)).collect();
    let built = tree.build_paths().iter().map(|path| tree.modified(path));
    built.map(|built| times.iter().filter(|&&time| time > built).count()).collect()
}

/// Warns on each stale file, and sums them up in one note.
pub(super) fn report(graph: &mut Graph, units: &[Unit], roots: &[LinkedRoot], tree: &Tree) {
    let files = std::sync::Arc::clone(graph.files());
    let path = |file: FileId| files[file.index()].path.as_str();
    let mut newest_sources = BTreeMap::new();
    let mut stale = Vec::new();
    for unit in units {
        let Some(root) = unit.root else { continue };
        let mut is_older = || {
            // A checkout writes its files in any order, so only a build's times mean anything.
            tree.build_paths().binary_search(&unit.source.path).ok()?;
            let sources =
                roots[root].files.iter().map(|&file| Some((tree.modified(path(file))?, file)));
            let (modified, source) =
                (*newest_sources.entry(root).or_insert_with(|| sources.flatten().max()))?;
            (tree.modified(&unit.source.path)? < modified)
                .then(|| format!("is older than {}", path(source)))
        };
        let differs = unit
            .mismatch
            .as_ref()
            .map(|cause| format!("does not match {}: {cause}", roots[root].path()));
        let causes: Vec<String> = [is_older(), differs].into_iter().flatten().collect();
        if causes.is_empty() {
            continue;
        }
        let cause = causes.join(", and ");
        graph.add_diagnostic(NewDiagnostic {
            severity: Severity::Warning,
            message: format!("this generated file is stale: it {cause}"),
            file: unit.file,
            range: 0..0,
            hint: Some(HINT.to_owned()),
            stack: Vec::new(),
        });
        stale.push(format!("{} {cause}", unit.source.path));
    }
    if let [first, others @ ..] = &stale[..] {
        let more = if others.is_empty() {
            String::new()
        } else {
            format!(" ({} more files are stale too)", others.len())
        };
        graph.add_note(format!(
            "the build is stale, and its links may be wrong: {first}{more}; {HINT}"
        ));
    }
}
