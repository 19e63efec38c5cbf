//! Tells when generated files were not made from the sources that are indexed with them.

use std::collections::BTreeMap;

use tdgrok_store::{FileId, Graph, NewDiagnostic, Severity};

use super::cpp_file::CppFile;
use crate::merged_root::MergedRoot;

const HINT: &str = "generate it again, or index with --tblgen";

/// Warns on each stale file, and sums them up in one note.
pub(crate) fn report_stale_files(
    graph: &mut Graph,
    cpp_files: &[CppFile],
    roots: &[MergedRoot],
    modified_order: &BTreeMap<String, u32>,
) {
    let files = std::sync::Arc::clone(graph.files());
    let path = |file: FileId| files[file.index()].path.as_str();
    let mut newest_sources = BTreeMap::new();
    let mut stale = Vec::new();
    for cpp_file in cpp_files {
        let Some(root) = cpp_file.root else { continue };
        let mut is_older = || {
            let built = modified_order.get(cpp_file.path)?;
            let sources =
                roots[root].files.iter().map(|&file| Some((modified_order.get(path(file))?, file)));
            let (modified, source) =
                (*newest_sources.entry(root).or_insert_with(|| sources.flatten().max()))?;
            (built < modified).then(|| format!("is older than {}", path(source)))
        };
        let differs = cpp_file
            .findings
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
            file: cpp_file.file,
            range: 0..0,
            hint: Some(HINT.to_owned()),
            stack: Vec::new(),
        });
        stale.push(format!("{} {cause}", cpp_file.path));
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
