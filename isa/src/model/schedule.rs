//! The scheduling models, as the records state them. `cost` works out what they come to.

use serde::{Deserialize, Serialize};

use super::{InstructionId, ReadWriteId, RegisterId, ResourceId, SchedClassId, TestId};

/// What all of a target's models share.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Schedule {
    pub(crate) paths: Vec<String>,
    /// Each CPU's position in the models, unless it has none.
    pub(crate) cpu_models: Vec<Option<u32>>,
    /// This is indexed by `InstructionId`. It is empty if there is no model.
    pub(crate) class_of: Vec<SchedClassId>,
    pub(crate) classes: Vec<SchedClass>,
    pub(crate) read_writes: Vec<ReadWrite>,
    pub(crate) resources: Vec<Resource>,
    pub(crate) tests: Vec<Test>,
}

/// A `SchedMachineModel` that has resources or itineraries.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct SchedModel {
    pub(crate) statement: Statement,
    pub(crate) issue_width: u32,
    /// Whether it has more than itineraries. llvm-mca takes only such a model.
    pub(crate) has_resources: bool,
    pub(crate) resources: Vec<ResourceId>,
    /// These are in llvm-tblgen's order.
    pub(crate) rules: Vec<InstRule>,
    /// These are in order of instruction and then of rule, so the first of an instruction wins.
    pub(crate) matches: Vec<Match>,
    /// The three lists are in order of the reads and writes that they define.
    pub(crate) aliases: Vec<(ReadWriteId, (ReadWriteId, Statement))>,
    pub(crate) writes: Vec<(ReadWriteId, (Write, Statement))>,
    pub(crate) advances: Vec<(ReadWriteId, (Advance, Statement))>,
    /// Each `ItinRW`, by the name of an `InstrItinClass`.
    pub(crate) itinerary_rules: Vec<(String, ListRule)>,
    pub(crate) itineraries: Vec<(String, Itinerary)>,
}

/// A record, and the line that says most about it.
#[derive(Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Statement {
    pub(crate) record: String,
    /// This is a position in [`Schedule::paths`].
    pub(crate) path: u32,
    pub(crate) line: u32,
    pub(crate) column: u32,
}

/// What instructions say of themselves.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct SchedClass {
    /// Its statement has no record.
    pub(crate) own: ListRule,
    /// It is empty for `NoItinerary`.
    pub(crate) itinerary: String,
}

/// A statement that gives a list of reads and writes.
#[derive(Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct ListRule {
    pub(crate) statement: Statement,
    pub(crate) list: Vec<ReadWriteId>,
}

/// An `InstRW`.
#[derive(Serialize, Deserialize)]
pub(crate) struct InstRule {
    pub(crate) rule: ListRule,
    /// Each of its regexes, and whether it is known to match nothing.
    pub(crate) patterns: Vec<(String, bool)>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Match {
    pub(crate) instruction: InstructionId,
    pub(crate) rule: u32,
    /// Which of the rule's regexes matched, unless the rule names the instruction.
    pub(crate) pattern: Option<u32>,
}

/// A `SchedWrite` or a `SchedRead`.
#[derive(Serialize, Deserialize)]
pub(crate) struct ReadWrite {
    pub(crate) statement: Statement,
    pub(crate) is_write: bool,
    pub(crate) definition: Definition,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Definition {
    /// Each model defines it.
    Open,
    Write(Write),
    Advance(Advance),
    Sequence {
        writes: Vec<ReadWriteId>,
        repeat: u32,
    },
    /// If it is variadic, each write that it selects is for an operand of its own.
    Variant {
        choices: Vec<Variant>,
        is_variadic: bool,
    },
}

/// A `SchedVar`. Its statement is that of its predicate.
#[derive(Serialize, Deserialize)]
pub(crate) struct Variant {
    pub(crate) test: TestId,
    /// What to call the predicate.
    pub(crate) title: String,
    pub(crate) selected: ListRule,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Write {
    pub(crate) latency: i32,
    pub(crate) micro_ops: i32,
    pub(crate) is_unsupported: bool,
    /// Each has the cycles at which the resource is taken and given back.
    pub(crate) uses: Vec<(ResourceId, i32, i32)>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Advance {
    pub(crate) cycles: i32,
    pub(crate) is_unsupported: bool,
    /// The writes that it holds for. If there are none, it holds for all.
    pub(crate) writes: Vec<ReadWriteId>,
}

/// A `ProcResource` or a `ProcResGroup`.
#[derive(Serialize, Deserialize)]
pub(crate) struct Resource {
    pub(crate) statement: Statement,
    pub(crate) units: u32,
    /// Its `Super`.
    pub(crate) parent: Option<ResourceId>,
    /// Only a group has these.
    pub(crate) members: Vec<ResourceId>,
}

/// An `InstrItinData`.
#[derive(Serialize, Deserialize)]
pub(crate) struct Itinerary {
    pub(crate) statement: Statement,
    /// It is negative if only C++ can tell.
    pub(crate) micro_ops: i32,
    pub(crate) stages: Vec<Stage>,
    pub(crate) operand_cycles: Vec<i32>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Stage {
    pub(crate) cycles: i32,
    /// How many cycles later the next stage starts.
    pub(crate) advance: i32,
    /// It takes any one of these.
    pub(crate) units: Vec<String>,
}

/// A predicate of a variant, or a part of one. Operands are counted as `MCInst` counts them.
#[derive(Serialize, Deserialize)]
pub(crate) enum Test {
    Constant(bool),
    Not(TestId),
    All(Vec<TestId>),
    Any(Vec<TestId>),
    Opcode(Vec<InstructionId>),
    Switch {
        cases: Vec<(Vec<InstructionId>, TestId)>,
        default: TestId,
    },
    OperandCount(usize),
    IsRegister(usize),
    IsImmediate(usize),
    SameRegister(usize, usize),
    Register(usize, Option<RegisterId>),
    /// `function` is C++ that maps the operand first, or is empty.
    Immediate {
        operand: usize,
        function: String,
        relation: Relation,
    },
    /// A function of C++ that takes the whole instruction.
    Function(String),
    /// It is about virtual registers, pseudos or symbols, and so is false of assembly.
    OnlyInCompiler,
    /// C++ that only the compiler can run.
    Code,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Relation {
    Equal(i64),
    /// It equals this constant of C++.
    Named(String),
    Less(i64),
    Greater(i64),
    NotZero,
}

impl Schedule {
    pub(crate) fn class(&self, instruction: InstructionId) -> &SchedClass {
        &self.classes[self.class_of[instruction.index()].index()]
    }

    pub(crate) fn read_write(&self, id: ReadWriteId) -> &ReadWrite {
        &self.read_writes[id.index()]
    }

    pub(crate) fn resource(&self, id: ResourceId) -> &Resource {
        &self.resources[id.index()]
    }

    pub(crate) fn has_write(&self, list: &[ReadWriteId]) -> bool {
        list.iter().any(|&id| self.read_write(id).is_write)
    }
}

impl SchedModel {
    pub(crate) fn name(&self) -> &str {
        &self.statement.record
    }

    pub(crate) fn matches_of(&self, instruction: InstructionId) -> &[Match] {
        let rest = &self.matches[self.matches.partition_point(|it| it.instruction < instruction)..];
        &rest[..rest.iter().take_while(|it| it.instruction == instruction).count()]
    }

    pub(crate) fn rule(&self, found: &Match) -> &InstRule {
        &self.rules[found.rule as usize]
    }

    /// The list that decides an instruction's cost: its `InstRW`, or else its own, or else the
    /// `ItinRW` of its itinerary class.
    pub(crate) fn list_for<'a>(
        &'a self,
        schedule: &'a Schedule,
        instruction: InstructionId,
    ) -> Option<&'a ListRule> {
        let class = schedule.class(instruction);
        let stated =
            self.matches_of(instruction).first().map_or(&class.own, |it| &self.rule(it).rule);
        let by_itinerary = || entry(&self.itinerary_rules, &class.itinerary);
        Some(stated).filter(|it| schedule.has_write(&it.list)).or_else(by_itinerary)
    }
}

/// Finds a key in a sorted list of pairs.
pub(crate) fn entry<'a, K: Ord, V>(pairs: &'a [(K, V)], key: &K) -> Option<&'a V> {
    let (found, value) = pairs.get(pairs.partition_point(|it| it.0 < *key))?;
    (found == key).then_some(value)
}
