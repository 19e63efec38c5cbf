//! An instruction's flags, with those that llvm-tblgen infers where the record leaves them unset.

use serde::Serialize;
use tdgrok_tablegen::{Dag, Record, Value};
use utoipa::ToSchema;

use super::candidate::Typist;
use super::expansion::{Expander, Kind, Node};
use super::tables::{BITCAST, Effects};
use crate::manual::Manual;
use crate::model::Instruction;
use crate::pattern_types::kind_of;
use crate::reply::Place;

/// A pattern tells these three.
const INFERRED: [&str; 3] = ["mayLoad", "mayStore", "hasSideEffects"];

/// The flags of `MCInstrDesc` that say what an instruction does, by the names of their fields.
pub(in crate::manual) const FLAGS: [&str; 30] = [
    "mayLoad",
    "mayStore",
    "hasSideEffects",
    "mayRaiseFPException",
    "isBranch",
    "isIndirectBranch",
    "isCall",
    "isReturn",
    "isBarrier",
    "isTerminator",
    "isTrap",
    "hasDelaySlot",
    "isCompare",
    "isSelect",
    "isMoveImm",
    "isMoveReg",
    "isAdd",
    "isBitcast",
    "isCommutable",
    "isPredicable",
    "isConvergent",
    "isReMaterializable",
    "isAsCheapAsAMove",
    "isConvertibleToThreeAddress",
    "isNotDuplicable",
    "canFoldAsLoad",
    "usesCustomInserter",
    "hasPostISelHook",
    "hasOptionalDef",
    "isVariadic",
];

/// A flag that is set.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[non_exhaustive]
pub struct Flag {
    pub name: &'static str,
    /// Why it is set, if the record does not say so.
    pub cause: Option<&'static str>,
    /// The pattern that it is inferred from.
    pub pattern: Option<Place>,
}

impl Manual {
    pub fn flags_of(&self, instruction: Instruction) -> Vec<Flag> {
        let record = self.record(instruction);
        let is_unset = |flag: &str| record.field(flag).is_some() && record.int(flag).is_none();
        let telling = self.telling_pattern(instruction, INFERRED.into_iter().any(is_unset));
        let told = telling.as_ref().map_or([false; 3], |(_, source)| effects_of(source));
        let has_operand = |test: &dyn Fn(Record) -> bool| {
            let lists =
                ["OutOperandList", "InOperandList"].into_iter().filter_map(|it| record.dag(it));
            lists.flat_map(Dag::args).filter_map(|it| kind_of(it.0)).any(test)
        };
        let flags = FLAGS.into_iter().enumerate().filter_map(|(position, name)| {
            let caused = |cause| Flag { name, cause: Some(cause), pattern: None };
            let pattern = || telling.as_ref().map(|it| self.source(it.0));
            let by_pattern = || Flag { pattern: pattern(), ..caused("inferred from its pattern") };
            let by_operand = |test| has_operand(test).then(|| caused("by one of its operands"));
            match name {
                "isPredicable" if record.flag("isUnpredicable") => None,
                _ if record.flag(name) => Some(Flag { name, cause: None, pattern: None }),
                _ if told.get(position) == Some(&true) => Some(by_pattern()),
                "hasSideEffects" if is_unset(name) && telling.is_none() => {
                    Some(caused("assumed, since no pattern tells"))
                }
                "isBitcast" => {
                    let own = telling.as_ref().filter(|it| it.0 == record && told == [false; 3]);
                    // A cast to the same type is dropped, which only typing the pattern shows.
                    let stays = || {
                        Typist::new(&self.records)
                            .candidates([record].into_iter())
                            .iter()
                            .any(|it| is_bitcast(&it.source))
                    };
                    own.filter(|it| is_bitcast(&it.1) && stays()).map(|_| by_pattern())
                }
                "isPredicable" => {
                    by_operand(&|it| it.is_a("PredicateOp") || it.is_a("PredicateOperand"))
                }
                "hasOptionalDef" => by_operand(&|it| it.is_a("OptionalDefOperand")),
                "isVariadic" => by_operand(&|it| it.name() == "variable_ops"),
                _ => None,
            }
        });
        flags.collect()
    }

    /// The first pattern that gives this instruction and no other. One that has all three flags set
    /// learns only from its own.
    fn telling_pattern(
        &self,
        instruction: Instruction,
        has_unset: bool,
    ) -> Option<(Record<'_>, Node<'_>)> {
        let own = self.record(instruction);
        let records = if has_unset { self.giving(instruction.id()) } else { &[own.id()][..] };
        let mut expander = Expander::default();
        records.iter().map(|&id| self.records.record(id)).find_map(|record| {
            let is_alone = expander.result(record).is_none_or(|it| it.instructions().count() == 1);
            Some((record, is_alone.then(|| expander.sources(record))?.into_iter().next()?))
        })
    }
}

/// These are in the order of [`INFERRED`].
fn effects_of(source: &Node) -> [bool; 3] {
    let mut effects = [false; 3];
    for node in source.all().filter(|it| it.is_leaf == (it.kind == Kind::Complex)) {
        let Some(record) = node.record() else { continue };
        let has = |name: &str| {
            record.list("Properties").filter_map(Value::as_record).any(|it| it.name() == name)
        };
        let mut own = ["SDNPMayLoad", "SDNPMayStore", "SDNPSideEffect"].map(has);
        if node.kind == Kind::Intrinsic {
            let Effects { reads, writes, has_side_effects } = Effects::of(record);
            own = [own[0] || reads, own[1] || writes, own[2] || has_side_effects];
        }
        effects = std::array::from_fn(|at| effects[at] || own[at]);
    }
    effects
}

fn is_bitcast(source: &Node) -> bool {
    source.opcode() == Some(BITCAST) && matches!(&source.operands[..], [operand] if operand.is_leaf)
}
