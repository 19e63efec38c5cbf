//! `(instregex "ADD.*")` in a scheduling model is a reference to each instruction that it matches.

use std::ops::Range;

use regex_automata::nfa::thompson::{self, WhichCaptures, pikevm::PikeVM};
use regex_automata::{Anchored, Input};
use regex_syntax::hir::literal::Extractor;
use rustc_hash::FxHashMap;
use tdgrok_isa::has_own_opcode;
use tdgrok_tablegen::{Dag, Evaluation, Occurrence, Record, Role, Span, TokenClass, tokens};

const OPERATOR: &str = "instregex";
/// A pattern that compiles to more than this is passed over. LLVM's longest needs a fiftieth.
const LARGEST_PROGRAM: usize = 1 << 20;

pub(crate) fn occurrences(evaluation: &Evaluation) -> Vec<Occurrence> {
    let records = &evaluation.records;
    let mut instructions: Vec<(&str, Record)> = (records.derived_from("Instruction"))
        .filter(|&it| has_own_opcode(it))
        .map(|it| (it.name(), it))
        .collect();
    instructions.sort_unstable_by_key(|&(name, _)| name);
    let mut known = FxHashMap::default();
    let mut found = Vec::new();
    for rule in records.derived_from("InstRW") {
        let patterns = patterns(rule.dag("Instrs"));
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
            let matched = known.entry(pattern).or_insert_with(|| matching(pattern, &instructions));
            found.extend(matched.iter().flatten().map(|it| Occurrence {
                span,
                symbol: it.symbol(),
                role,
            }));
        }
    }
    found.sort_unstable();
    found.dedup();
    found
}

/// The strings under each `instregex` of a set, however deep.
fn patterns<'a>(set: Option<Dag<'a>>) -> Vec<&'a str> {
    let (mut patterns, mut pending) = (Vec::new(), Vec::from_iter(set));
    #[expect(clippy::mutable_key_type, reason = "a value hashes by its id alone")]
    let mut seen = rustc_hash::FxHashSet::default();
    while let Some(dag) = pending.pop() {
        let is_regex = dag.operator().as_record().is_some_and(|it| it.name() == OPERATOR);
        for (argument, _) in dag.args().filter(|&(argument, _)| seen.insert(argument)) {
            patterns.extend(argument.as_str().filter(|_| is_regex));
            pending.extend(argument.as_dag());
        }
    }
    patterns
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
            (_, OPERATOR) => _ = operator.get_or_insert(span(range)),
            _ => {}
        }
    }
    (strings, operator.unwrap_or(rule.span()))
}

/// `instructions` are sorted by name. Gives `None` for a pattern that is no regex.
fn matching<'a>(pattern: &str, instructions: &[(&str, Record<'a>)]) -> Option<Vec<Record<'a>>> {
    let syntax = regex_syntax::ParserBuilder::new()
        .unicode(false)
        .utf8(false)
        .build()
        .parse(pattern)
        .ok()?;
    // llvm-tblgen anchors a pattern unless it starts with `^`, so only `^A|B` finds `B` anywhere.
    let floats = pattern.starts_with('^')
        && !syntax.properties().look_set_prefix().contains(regex_syntax::hir::Look::Start);
    // A model has thousands of patterns, so each is tried only on the names that start as it does.
    let mut prefixes = Extractor::new().extract(&syntax);
    prefixes.sort();
    let mut starts: Vec<&[u8]> = match prefixes.literals().filter(|_| !floats) {
        Some(literals) => literals.iter().map(|it| it.as_bytes()).collect(),
        None => vec![b""],
    };
    starts.dedup_by(|longer, shorter| longer.starts_with(shorter));
    let config = thompson::Config::new()
        .utf8(false)
        .which_captures(WhichCaptures::None)
        .nfa_size_limit(Some(LARGEST_PROGRAM));
    let program = thompson::Compiler::new().configure(config).build_from_hir(&syntax).ok()?;
    let machine = PikeVM::new_from_nfa(program).ok()?;
    let (mut cache, anchored) =
        (machine.create_cache(), if floats { Anchored::No } else { Anchored::Yes });
    let candidates = starts.into_iter().flat_map(|start| {
        let first = instructions.partition_point(|(name, _)| name.as_bytes() < start);
        instructions[first..].iter().take_while(move |(name, _)| name.as_bytes().starts_with(start))
    });
    let matched = candidates
        .filter(|(name, _)| machine.is_match(&mut cache, Input::new(name).anchored(anchored)));
    Some(matched.map(|&(_, record)| record).collect())
}
