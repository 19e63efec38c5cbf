//! The instructions that each `(instregex "ADD.*")` of a scheduling model matches.

use std::sync::OnceLock;

use regex_automata::nfa::thompson::{self, WhichCaptures, pikevm::PikeVM};
use regex_automata::{Anchored, Input};
use regex_syntax::hir::literal::Extractor;
use rustc_hash::FxHashMap;
use tdgrok_tablegen::{Record, RecordId, Records};

use crate::opcodes::has_own_opcode;

/// A pattern that compiles to more than this is passed over. LLVM's longest needs a fiftieth.
const LARGEST_PROGRAM: usize = 1 << 20;

/// The matches of every `instregex` of a root. They are found on first use, so that the links and
/// the instruction set can share them.
pub struct Instregexes<'a> {
    records: &'a Records,
    matches: OnceLock<FxHashMap<String, Option<Vec<RecordId>>>>,
}

impl<'a> Instregexes<'a> {
    /// The name of the operator.
    pub const OPERATOR: &'static str = "instregex";

    pub fn new(records: &'a Records) -> Self {
        Instregexes { records, matches: OnceLock::new() }
    }

    pub fn records(&self) -> &'a Records {
        self.records
    }

    /// The strings under each `instregex` of an `InstRW`, however deep.
    pub fn patterns_of(rule: Record<'a>) -> Vec<&'a str> {
        let (mut patterns, mut pending) = (Vec::new(), Vec::from_iter(rule.dag("Instrs")));
        #[expect(clippy::mutable_key_type, reason = "a value hashes by its id alone")]
        let mut seen = rustc_hash::FxHashSet::default();
        while let Some(dag) = pending.pop() {
            let is_regex = dag.operator().as_record().is_some_and(|it| it.name() == Self::OPERATOR);
            for (argument, _) in dag.args().filter(|&(argument, _)| seen.insert(argument)) {
                patterns.extend(argument.as_str().filter(|_| is_regex));
                pending.extend(argument.as_dag());
            }
        }
        patterns
    }

    /// Gives `None` for a pattern that is no regex, or that no `InstRW` has.
    pub fn matches(&self, pattern: &str) -> Option<&[RecordId]> {
        self.matches.get_or_init(|| self.match_all()).get(pattern)?.as_deref()
    }

    fn match_all(&self) -> FxHashMap<String, Option<Vec<RecordId>>> {
        let instructions =
            self.records.derived_from("Instruction").filter(|&it| has_own_opcode(it));
        let mut instructions = Vec::from_iter(instructions.map(|it| (it.name(), it.id())));
        instructions.sort_unstable_by_key(|&(name, _)| name);
        let mut known = FxHashMap::default();
        for pattern in self.records.derived_from("InstRW").flat_map(Self::patterns_of) {
            known.entry(pattern.to_owned()).or_insert_with(|| matching(pattern, &instructions));
        }
        known
    }
}

/// `instructions` are sorted by name. Gives `None` for a pattern that is no regex.
fn matching(pattern: &str, instructions: &[(&str, RecordId)]) -> Option<Vec<RecordId>> {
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
