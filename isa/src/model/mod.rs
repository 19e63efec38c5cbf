//! The instruction set model: what the records of one target say, in a form that loads quickly.
//!
//! Tens of thousands of instructions share a few hundred operand lists, bit layouts and
//! requirements. Each of those is stored once, and an instruction is a short row of ids.
//!
//! The model is plain data. Whatever it needs from a target was copied into it when it was built.

mod alias;
mod doubt;
mod encoding;
mod feature;
mod instruction;
mod isa;
mod names;
mod operand;
mod processor;
mod register;
mod requirement;
mod rows;
pub(crate) mod schedule;
mod stored;
mod summary;
mod table;
mod target_data;

pub(crate) use self::alias::{Alias, AliasArgument, MnemonicAlias};
pub(crate) use self::doubt::Doubt;
pub(crate) use self::encoding::{
    Encoding, EncodingRow, Field, Layout, Origin, Run, low_bits, sign_extended,
};
pub(crate) use self::feature::{
    Condition, Cpu, DefaultFeature, Feature, FeatureSet, Mode, Predicate,
};
pub(crate) use self::instruction::FormatId;
pub use self::instruction::Instruction;
pub use self::isa::{Isa, LoadError};
pub(crate) use self::names::{by_numbers, is_named};
pub(crate) use self::operand::{MatchClass, Operand, OperandKind};
pub use self::processor::Processor;
pub(crate) use self::register::{Register, RegisterClass};
pub(crate) use self::rows::{InstructionRow, Rows};
pub(crate) use self::stored::{Lazy, LazyList};
pub use self::table::InstructionId;
pub(crate) use self::table::{
    FeatureId, Id, LayoutId, OperandKindId, OperandListId, OriginsId, PredicateId, ReadWriteId,
    RegisterClassId, RegisterId, RequirementId, ResourceId, SchedClassId, StringId, Strings,
    TestId,
};
pub(crate) use self::target_data::TargetData;
