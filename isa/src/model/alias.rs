use serde::{Deserialize, Serialize};

use super::{InstructionId, OperandKindId, RegisterId, RequirementId};

/// An `InstAlias` record: another way to write an instruction.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Alias {
    pub asm_string: String,
    pub variant: String,
    pub instruction: InstructionId,
    /// As the record lists them, which can be without the tied operands.
    pub arguments: Vec<AliasArgument>,
    /// A disassembler prints the matching alias of the highest priority above 0.
    pub priority: i32,
    pub requirement: RequirementId,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum AliasArgument {
    Operand(String, Option<OperandKindId>),
    Register(RegisterId),
    /// `zero_reg`: an optional register that is left out.
    NoRegister,
    Integer(i64),
}

/// A `MnemonicAlias` record.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MnemonicAlias {
    pub from: String,
    pub to: String,
    pub variant: String,
    pub requirement: RequirementId,
}
