//! The instruction selector's patterns, by the node that they match or the instruction that they give.
//!
//! | Module | Job |
//! |---|---|
//! | `question`, `failure` | Finds out what a name or a `Cannot select` message asks about |
//! | `candidate` | Types one alternative, and gives it its place in the selector's order |
//! | `flags` | The flags that llvm-tblgen infers |
//! | `guards` | Whether a pattern's predicates hold on a CPU |
//! | `tables` | Finds patterns by their roots and by their results |
//! | `expansion` | Expands fragments |
//! | `of_forms` | The unexpanded patterns on a mnemonic's page |

mod candidate;
mod expansion;
mod failure;
mod flags;
mod guards;
mod of_forms;
mod question;
mod tables;

use serde::Serialize;
use tdgrok_tablegen::Record;
use utoipa::ToSchema;

use self::candidate::{Candidate, Typist};
use self::failure::Failure;
pub(super) use self::flags::FLAGS;
pub use self::flags::Flag;
pub use self::guards::Unmet;
pub(super) use self::of_forms::PatternRecord;
pub use self::of_forms::{Intrinsic, SelectionPattern};
pub use self::question::PatternQuestion;
use self::question::Subject;
pub use self::tables::NodeEntry;
pub(super) use self::tables::PatternTables;
use super::{Manual, Processor};
use crate::error::Error;
use crate::model::Instruction;
use crate::reply::Place;

/// A page of the patterns of one node or instruction.
#[derive(Clone, Debug, Default, Serialize, ToSchema)]
#[non_exhaustive]
#[schema(as = SelectorPatterns)]
pub struct PatternList {
    /// The node, the intrinsic or the instruction that was asked about.
    pub subject: String,
    /// For a node or an intrinsic, what C++ calls it.
    pub cpp_name: Option<String>,
    pub total: usize,
    /// They are in the order in which the selector tries them.
    pub patterns: Vec<Pattern>,
    /// For an instruction, its flags.
    pub flags: Vec<Flag>,
    pub notes: Vec<String>,
    /// Whether no pattern on any page can match, as far as the records tell.
    #[serde(skip)]
    pub is_hopeless: bool,
}

/// One alternative of a pattern. A `PatFrags` gives a record several.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[non_exhaustive]
pub struct Pattern {
    /// The pattern's record, or the instruction's if the pattern is part of it.
    pub record: String,
    #[serde(flatten)]
    pub place: Place,
    /// The `SDNode`, the intrinsic or the `ComplexPattern` at the source's root.
    pub node: String,
    /// Its fragments are expanded. One that tests something leaves its name between `<<` and `>>`.
    pub source: String,
    pub result: String,
    /// The records of the result, its root first.
    pub instructions: Vec<String>,
    /// The types that the root may have, in any hardware mode. It is empty if that has no value.
    pub types: Vec<String>,
    /// The same for each operand of the root.
    pub operand_types: Vec<Vec<String>>,
    pub complexity: i64,
    pub predicates: Vec<String>,
    /// Whether the predicates hold. It is null if no CPU was chosen, or if only C++ can tell.
    pub available: Option<bool>,
    /// The predicates that do not hold.
    pub unmet: Vec<Unmet>,
    /// The `-mattr` with which they would.
    pub mattr: Option<String>,
    /// The predicates, fragments and complex patterns that only C++ decides.
    pub decided_by_cpp: Vec<String>,
}

impl Manual {
    /// At most `limit` patterns from `offset` on. With a processor, each says whether that has it.
    pub fn patterns(
        &self,
        question: PatternQuestion,
        processor: Option<&Processor>,
        offset: usize,
        limit: usize,
    ) -> Result<PatternList, Error> {
        let (subject, failure) = self.subject_of(question)?;
        let (mut list, mut typist) = (PatternList::default(), Typist::new(&self.records));
        let mut candidates = match &subject {
            Subject::Node { record, key } => {
                (list.subject, list.cpp_name) =
                    (record.name().to_owned(), question::cpp_name(*record));
                let mut all = typist
                    .candidates(self.rooted_at(key).iter().map(|&it| self.records.record(it)));
                all.retain(|it| tables::root_keys(&it.source).contains(key));
                all
            }
            Subject::Instructions(name, instructions) => {
                list.subject.clone_from(name);
                typist.candidates(self.giving_any(instructions, &mut list).into_iter())
            }
        };
        if typist.has_given_up() {
            list.notes
                .push("a pattern whose fragments are too deep or too many is left out".to_owned());
        }
        failure.iter().for_each(|it| keep_fitting(it, &typist, &mut candidates, &mut list.notes));
        candidates.sort_by_key(Candidate::turn);
        let mut guards = self.guards(processor);
        list.total = candidates.len();
        list.is_hopeless =
            candidates.iter().all(|it| guards.verdict(it.record).available == Some(false))
                || failure
                    .is_some_and(|failure| !candidates.iter().any(|it| failure.fits(&typist, it)));
        for candidate in candidates.iter().skip(offset).take(limit) {
            list.patterns.push(self.pattern(candidate, &typist, guards.verdict(candidate.record)));
        }
        Ok(list)
    }

    /// The name in a question that no record explains, if C++ may know it.
    pub fn node_in_cpp(question: PatternQuestion<'_>) -> Option<&str> {
        let (PatternQuestion::Node(text) | PatternQuestion::Any(text)) = question else {
            return None;
        };
        let is_qualified =
            |name: &&str| name.contains("::") && name.chars().all(failure::is_in_name);
        Failure::read(text).map(|it| it.node).or(Some(text.trim()).filter(is_qualified))
    }

    fn giving_any(&self, instructions: &[Instruction], list: &mut PatternList) -> Vec<Record<'_>> {
        let mut ids =
            Vec::from_iter(instructions.iter().flat_map(|it| self.giving(it.id())).copied());
        let pseudos = instructions.iter().flat_map(|&it| self.pseudos_of(it));
        if let [only] = instructions {
            list.flags = self.flags_of(*only);
        }
        if ids.is_empty() || instructions.len() > 1 {
            let own = ids.len();
            ids.extend(pseudos.flat_map(|it| self.giving(it.id())));
            let note = "patterns select the pseudo instructions that become it";
            list.notes.extend((ids.len() > own).then(|| note.to_owned()));
        }
        ids.sort_unstable();
        ids.dedup();
        ids.into_iter().map(|it| self.records.record(it)).collect()
    }

    fn pattern(
        &self,
        candidate: &Candidate,
        typist: &Typist,
        verdict: &guards::Verdict,
    ) -> Pattern {
        let Candidate { record, source, result, .. } = candidate;
        let names = |node| typist.type_names(node).map(str::to_owned).collect();
        let instructions = result.iter().flat_map(|it| it.instructions());
        Pattern {
            record: record.name().to_owned(),
            place: self.source(*record),
            node: source.title(),
            source: source.to_string(),
            result: result.as_ref().map_or_else(|| record.name().to_owned(), ToString::to_string),
            instructions: instructions
                .chain(result.is_none().then_some(*record))
                .map(|it| it.name().to_owned())
                .collect(),
            types: names(source),
            operand_types: source.operands.iter().map(names).collect(),
            complexity: candidate.complexity,
            predicates: verdict.predicates.clone(),
            available: verdict.available,
            unmet: verdict.unmet.clone(),
            mattr: verdict.mattr.clone(),
            decided_by_cpp: verdict.undecided.iter().cloned().chain(source.cpp_parts()).collect(),
        }
    }
}

/// If none has the failed node's types, all stay, to show which types there are patterns for.
fn keep_fitting(
    failure: &Failure,
    typist: &Typist,
    candidates: &mut Vec<Candidate>,
    notes: &mut Vec<String>,
) {
    let (all, fitting) =
        (candidates.len(), candidates.iter().filter(|it| failure.fits(typist, it)).count());
    let types = failure.describe_types();
    if fitting == 0 && all > 0 {
        notes.push(format!("no pattern takes {types}; these are for other types"));
    } else if fitting < all {
        candidates.retain(|it| failure.fits(typist, it));
        notes.push(format!("{} more are for other types than {types}", all - fitting));
    }
}
