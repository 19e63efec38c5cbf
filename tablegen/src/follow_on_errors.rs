//! A missing include is one error: those that only follow from it are dropped.
//!
//! Once a file is missing, any undefined global name may be one of its own. A statement that uses
//! such a name is spoiled, and so is each that uses what a spoiled one defines. An error in any
//! other statement is the user's, and stays.

use std::collections::{BTreeMap, BTreeSet};

use crate::diagnostic::{Diagnostic, Lack, Severity};
use crate::names::Names;
use crate::source::{FileId, Span};

/// This leads from the file and start of each spoiled statement to its end.
type Statements = BTreeMap<(FileId, u32), u32>;

pub(crate) fn drop_follow_on_errors(diagnostics: &mut Vec<Diagnostic>, names: &Names) {
    let Some(first) = diagnostics.iter().position(Diagnostic::is_missing_include) else { return };
    let mut later = diagnostics.split_off(first);
    let spoiled = spoiled_statements(&later, names);
    let is_spoiled = |span: Span| {
        let before = spoiled.range(..=(span.file, span.start)).next_back();
        before.is_some_and(|(&(file, _), &end)| file == span.file && span.start < end)
    };
    later.retain(|diagnostic| match diagnostic.lack {
        Some(lack) => lack == Lack::File,
        None => {
            let mut places =
                diagnostic.stack.iter().map(|&(span, _)| span).chain([diagnostic.span]);
            diagnostic.severity == Severity::Note || !places.any(is_spoiled)
        }
    });
    diagnostics.append(&mut later);
}

fn spoiled_statements(diagnostics: &[Diagnostic], names: &Names) -> Statements {
    let undefined = diagnostics.iter().filter(|it| it.lack == Some(Lack::Global));
    let undefined: BTreeSet<(FileId, u32)> =
        undefined.map(|it| (it.span.file, it.span.start)).collect();
    let (mut spoiled, mut is_spoiled) = (Statements::new(), Vec::<bool>::new());
    // Symbols come in the order that they were read, so a use finds its symbol judged already.
    for symbol in &names.symbols {
        if let Some(scope) = symbol.scope {
            is_spoiled.push(is_spoiled[scope.index()]);
            continue;
        }
        let Span { file, start, end } = symbol.extent;
        let first =
            names.occurrences.partition_point(|it| (it.span.file, it.span.start) < (file, start));
        let mut uses = names.occurrences[first..]
            .iter()
            .take_while(|it| it.span.file == file && it.span.start < end);
        let has_fault = undefined.range((file, start)..(file, end.max(start))).next().is_some()
            || uses.any(|it| is_spoiled.get(it.symbol.index()) == Some(&true));
        if has_fault {
            spoiled.insert((file, start), end);
        }
        is_spoiled.push(has_fault);
    }
    spoiled
}
