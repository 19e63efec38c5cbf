//! The patterns of a mnemonic's forms as they are written, and the intrinsics in them.

#![expect(clippy::mutable_key_type, reason = "records and values hash by their ids alone")]

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use tdgrok_tablegen::{Record, RecordId, Value};
use utoipa::ToSchema;

use crate::manual::Manual;
use crate::model::{Instruction, InstructionId};
use crate::opcodes::is_common;
use crate::pattern_types::is_disabled;
use crate::reply::Place;

/// How many patterns an entry shows. A plain move has thousands.
const MOST_PATTERNS: usize = 12;

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct SelectionPattern {
    /// The pattern's record, or the instruction's if the pattern is part of it.
    pub record: String,
    pub matches: String,
    /// The instructions that it gives.
    pub gives: String,
    pub source: Place,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Intrinsic {
    /// The name that LLVM's IR gives it.
    pub name: String,
    pub record: String,
}

/// A pattern before it is spelled out.
#[derive(Clone, Copy)]
pub(in crate::manual) struct PatternRecord<'a> {
    pub(in crate::manual) record: Record<'a>,
    matches: Value<'a>,
}

impl Manual {
    /// The first patterns of some forms, how many they have, and the intrinsics in all of them.
    pub(in crate::manual) fn selection_of<'a>(
        &'a self,
        forms: impl Iterator<Item = Instruction<'a>>,
    ) -> (Vec<SelectionPattern>, usize, Vec<Intrinsic>) {
        let found = self.selecting(forms);
        let (mut intrinsics, mut visited) = (Vec::new(), FxHashSet::default());
        found.iter().for_each(|it| gather_intrinsics(it.matches, &mut visited, &mut intrinsics));
        intrinsics.sort_by(|left, right| left.name.cmp(&right.name));
        let shown = found.iter().take(MOST_PATTERNS);
        (shown.map(|it| self.spell(*it)).collect(), found.len(), intrinsics)
    }

    /// A `foreach` or a multiclass repeats one pattern for many types, so the first pattern of each
    /// line comes before all the repeats.
    pub(in crate::manual) fn selecting<'a>(
        &'a self,
        forms: impl Iterator<Item = Instruction<'a>>,
    ) -> Vec<PatternRecord<'a>> {
        let selected = forms.flat_map(|form| std::iter::once(form).chain(self.pseudos_of(form)));
        let mut seen = FxHashSet::default();
        let selected = selected.filter(|instruction| seen.insert(instruction.id()));
        let mut found: Vec<PatternRecord> = selected.flat_map(|it| self.patterns_of(it)).collect();
        let mut seen = FxHashSet::default();
        found.retain(|it| seen.insert((it.record, it.matches)));
        let mut lines = FxHashSet::default();
        let (mut firsts, repeats): (Vec<_>, Vec<_>) =
            found.into_iter().partition(|it| lines.insert(it.record.span()));
        firsts.extend(repeats);
        firsts
    }

    pub(in crate::manual) fn patterns_of<'a>(
        &'a self,
        instruction: Instruction,
    ) -> Vec<PatternRecord<'a>> {
        let record = self.record(instruction);
        let own = record.list("Pattern").take(1).map(|matches| PatternRecord { record, matches });
        let selections = self.selections.get_or_init(|| self.find_selections());
        let separate = selections.get(&instruction.id()).into_iter().flatten().filter_map(|&id| {
            let record = self.records.record(id);
            Some(PatternRecord { record, matches: record.value("PatternToMatch")? })
        });
        own.chain(separate).filter(|it| !is_disabled(it.matches)).collect()
    }

    /// The patterns whose results have an instruction, as they are written: the first `limit` of
    /// them, and how many there are.
    pub fn written_patterns(
        &self,
        instruction: Instruction,
        limit: usize,
    ) -> (Vec<SelectionPattern>, usize) {
        let all = self.giving(instruction.id());
        let first = all.iter().take(limit).filter_map(|&id| {
            let record = self.records.record(id);
            let matches =
                record.value("PatternToMatch").or_else(|| record.list("Pattern").next())?;
            Some(self.spell(PatternRecord { record, matches }))
        });
        (first.collect(), all.len())
    }

    pub(in crate::manual) fn spell(
        &self,
        PatternRecord { record, matches }: PatternRecord,
    ) -> SelectionPattern {
        let results: Vec<String> = record.list("ResultInstrs").map(Value::readable).collect();
        SelectionPattern {
            record: record.name().to_owned(),
            matches: matches.readable(),
            gives: if results.is_empty() { record.name().to_owned() } else { results.join(", ") },
            source: self.source(record),
        }
    }

    fn find_selections(&self) -> FxHashMap<InstructionId, Vec<RecordId>> {
        let own = self.isa.instructions().filter(|it| !is_common(self.record(*it)));
        let instructions: FxHashMap<RecordId, InstructionId> =
            own.map(|it| (self.record(it).id(), it.id())).collect();
        let mut selections = FxHashMap::<InstructionId, Vec<RecordId>>::default();
        for record in self.records.iter() {
            // Copies, casts and the like only wrap the instruction that does the work.
            let mut pending: Vec<Value> = record.list("ResultInstrs").collect();
            while let Some(result) = pending.pop() {
                let Some(dag) = result.as_dag() else { continue };
                match dag.operator().as_record().and_then(|it| instructions.get(&it.id())) {
                    Some(&head) => selections.entry(head).or_default().push(record.id()),
                    None => pending.extend(dag.args().map(|(argument, _)| argument)),
                }
            }
        }
        selections
    }
}

impl PatternRecord<'_> {
    /// Whether it matches an intrinsic, or a node with side effects, as an intrinsic is lowered to.
    pub(in crate::manual) fn is_asked_for(self) -> bool {
        let has_side_effect = |node: Record| {
            node.list("Properties")
                .filter_map(Value::as_record)
                .any(|it| it.name() == "SDNPSideEffect")
        };
        operators(self.matches).any(|node| node.is_a("Intrinsic") || has_side_effect(node))
    }
}

fn operators(pattern: Value<'_>) -> impl Iterator<Item = Record<'_>> {
    let mut pending: Vec<_> = pattern.as_dag().into_iter().collect();
    let dags = std::iter::from_fn(move || {
        let dag = pending.pop()?;
        pending.extend(dag.args().filter_map(|(argument, _)| argument.as_dag()));
        Some(dag)
    });
    dags.filter_map(|dag| dag.operator().as_record())
}

/// Looks into pattern fragments too.
fn gather_intrinsics<'a>(
    pattern: Value<'a>,
    visited: &mut FxHashSet<Value<'a>>,
    intrinsics: &mut Vec<Intrinsic>,
) {
    let mut pending = vec![pattern];
    while let Some(value) = pending.pop() {
        if !visited.insert(value) {
            continue;
        }
        if let Some(dag) = value.as_dag() {
            pending.push(dag.operator());
            pending.extend(dag.args().map(|(argument, _)| argument));
        } else if let Some(record) = value.as_record() {
            pending.extend(record.list("Fragments"));
            intrinsics.extend(Intrinsic::of(record));
        }
    }
}

impl Intrinsic {
    pub(super) fn of(record: Record) -> Option<Intrinsic> {
        let name = match record.string("LLVMName").filter(|_| record.is_a("Intrinsic"))? {
            "" => format!("llvm.{}", record.name().strip_prefix("int_")?.replace('_', ".")),
            name => name.to_owned(),
        };
        Some(Intrinsic { name, record: record.name().to_owned() })
    }
}
