//! Reads the predicates that choose among a write's variants.

use rustc_hash::FxHashMap;
use tdgrok_tablegen::{Record, RecordId};

use crate::build::builder::{listed, text};
use crate::model::schedule::{Relation, Test};
use crate::model::{Id, InstructionId, Isa, TestId};

/// Numbers predicates as they are met, and reads them afterwards, so that nesting takes no stack.
pub(super) struct Tests<'a, 'i> {
    isa: &'i Isa,
    ids: FxHashMap<RecordId, TestId>,
    records: Vec<Record<'a>>,
}

impl<'a, 'i> Tests<'a, 'i> {
    pub(super) fn new(isa: &'i Isa) -> Self {
        Tests { isa, ids: FxHashMap::default(), records: Vec::new() }
    }

    pub(super) fn id(&mut self, predicate: Record<'a>) -> TestId {
        let wrapped = predicate.record("Pred").filter(|_| predicate.is_a("MCSchedPredicate"));
        let record = wrapped.unwrap_or(predicate);
        *self.ids.entry(record.id()).or_insert_with(|| {
            self.records.push(record);
            TestId::new(self.records.len() - 1)
        })
    }

    /// `instructions` is indexed by `RecordId`.
    pub(super) fn finish(mut self, instructions: &[Option<InstructionId>]) -> Vec<Test> {
        let mut tests = Vec::new();
        while let Some(&record) = self.records.get(tests.len()) {
            let mut classes = record.superclasses().rev();
            let test = classes.find_map(|class| self.read(class.name(), record, instructions));
            tests.push(test.unwrap_or(Test::Code));
        }
        tests
    }

    /// Reads a record as an instance of one of its classes.
    fn read(
        &mut self,
        class: &str,
        record: Record<'a>,
        instructions: &[Option<InstructionId>],
    ) -> Option<Test> {
        let index = |field: &str| usize::try_from(record.int(field)?).ok();
        let opcodes = |record: Record, field: &str| {
            listed(record, field).filter_map(|it| instructions[it.id().index()]).collect()
        };
        let compare = |relation: Relation| {
            let function = text(record, "FunctionMapper");
            Some(Test::Immediate { operand: index("OpIndex")?, function, relation })
        };
        Some(match class {
            "MCTrue" => Test::Constant(true),
            "MCFalse" => Test::Constant(false),
            "CheckNot" => Test::Not(self.id(record.record("Pred")?)),
            "CheckAll" => Test::All(listed(record, "Predicates").map(|it| self.id(it)).collect()),
            "CheckAny" => Test::Any(listed(record, "Predicates").map(|it| self.id(it)).collect()),
            "TIIPredicate" => Test::All(vec![self.id(record.record("Body")?)]),
            "MCReturnStatement" => Test::All(vec![self.id(record.record("Pred")?)]),
            "MCOpcodeSwitchStatement" => {
                let cases = listed(record, "Cases").filter_map(|it| {
                    Some((opcodes(it, "Opcodes"), self.id(it.record("CaseStmt")?)))
                });
                Test::Switch {
                    cases: cases.collect(),
                    default: self.id(record.record("DefaultCase")?),
                }
            }
            "CheckPseudo" | "CheckNonPortable" | "CheckIsVRegOperand" => Test::OnlyInCompiler,
            "CheckOpcode" => Test::Opcode(opcodes(record, "ValidOpcodes")),
            "CheckNumOperands" => Test::OperandCount(index("NumOps")?),
            "CheckIsRegOperand" => Test::IsRegister(index("OpIndex")?),
            "CheckIsImmOperand" => Test::IsImmediate(index("OpIndex")?),
            "CheckSameRegOperand" => {
                Test::SameRegister(index("FirstIndex")?, index("SecondIndex")?)
            }
            "CheckInvalidRegOperand" => Test::Register(index("OpIndex")?, None),
            "CheckRegOperand" if text(record, "FunctionMapper").is_empty() => {
                let register = self.isa.find_register(record.record("Reg")?.name())?;
                Test::Register(index("OpIndex")?, Some(register))
            }
            "CheckImmOperand" => compare(Relation::Equal(record.int("ImmVal")?))?,
            "CheckImmOperandLT" => compare(Relation::Less(record.int("ImmVal")?))?,
            "CheckImmOperandGT" => compare(Relation::Greater(record.int("ImmVal")?))?,
            "CheckImmOperand_s" => compare(Relation::Named(text(record, "ImmVal")))?,
            "CheckImmOperandSimple" => compare(Relation::NotZero)?,
            "CheckFunctionPredicate" | "CheckFunctionPredicateWithTII" => {
                Test::Function(text(record, "MCInstFnName"))
            }
            _ => return None,
        })
    }
}
