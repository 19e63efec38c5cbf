//! `(instregex "ADD.*")` in a scheduling model is a reference to each instruction that it matches.

use std::ops::Range;

use rustc_hash::FxHashMap;
use tdgrok_isa::Instregexes;
use tdgrok_tablegen::{Evaluation, Occurrence, Record, Role, Span, TokenClass, tokens};

pub(crate) fn occurrences(evaluation: &Evaluation, regexes: &Instregexes) -> Vec<Occurrence> {
    let (records, mut found) = (&evaluation.records, Vec::new());
    for rule in records.derived_from("InstRW") {
        let patterns = Instregexes::patterns_of(rule);
        if patterns.is_empty() {
            continue;
        }
        let (written, operator) = written_in(evaluation, rule);
        for pattern in patterns {
            // A pattern that is put together has no one string to click on.
            let (span, role) = match written.get(pattern) {
                Some(&span) => (span, Role::Reference),
                None => (operator, Role::Computed),
            };
            found.extend(regexes.matches(pattern).into_iter().flatten().map(|&it| Occurrence {
                span,
                symbol: records.record(it).symbol(),
                role,
            }));
        }
    }
    found.sort_unstable();
    found.dedup();
    found
}

/// The strings that a rule's statement writes, and the place of its first `instregex` or else of itself.
fn written_in<'a>(evaluation: &'a Evaluation, rule: Record) -> (FxHashMap<&'a str, Span>, Span) {
    let extent = evaluation.names.symbols[rule.symbol().index()].extent;
    let source = &evaluation.sources[extent.file.index()].text;
    let text = source.get(extent.start as usize..extent.end as usize).unwrap_or_default();
    let span = |range: Range<usize>| Span {
        start: extent.start + range.start as u32,
        end: extent.start + range.end as u32,
        ..extent
    };
    let (mut strings, mut operator) = (FxHashMap::default(), None);
    for (class, range) in tokens(text) {
        match (class, &text[range.clone()]) {
            (TokenClass::String, quoted) => {
                _ = strings.entry(quoted.trim_matches('"')).or_insert(span(range))
            }
            (_, Instregexes::OPERATOR) => _ = operator.get_or_insert(span(range)),
            _ => {}
        }
    }
    (strings, operator.unwrap_or(rule.span()))
}
