//! The instruction set model: what the records of one target say, in a form that loads quickly.
//!
//! Tens of thousands of instructions share a few hundred operand lists, bit layouts and
//! requirements. Each of those is stored once, and an instruction is a short row of ids.

mod alias;
mod encoding;
mod feature;
mod instruction;
mod operand;
mod processor;
mod register;
mod table;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

pub(crate) use self::alias::{Alias, AliasArgument, MnemonicAlias};
pub(crate) use self::encoding::{Encoding, EncodingRow, Field, Layout, Origin, Run, low_bits};
pub(crate) use self::feature::{Condition, Cpu, Feature, FeatureSet, Mode, Predicate};
pub use self::instruction::Instruction;
pub(crate) use self::instruction::{FormatId, InstructionRow};
pub(crate) use self::operand::{MatchClass, Operand, OperandKind};
pub use self::processor::Processor;
pub(crate) use self::register::{Register, RegisterClass};
pub use self::table::InstructionId;
pub(crate) use self::table::{
    FeatureId, Id, LayoutId, OperandKindId, OperandListId, OriginsId, PredicateId, RegisterClassId,
    RegisterId, RequirementId, StringId, Strings,
};
use crate::error::{Error, excerpt};
use crate::reply::{Fidelity, Summary};
use crate::targets::{Captured, Conventions};

/// One target's instructions, registers, features and CPUs.
#[derive(Default, Serialize, Deserialize)]
pub struct Isa {
    pub(crate) name: String,
    pub(crate) strings: Strings,
    pub(crate) features: Vec<Feature>,
    pub(crate) cpus: Vec<Cpu>,
    pub(crate) predicates: Vec<Predicate>,
    pub(crate) requirements: Vec<Vec<PredicateId>>,
    pub(crate) registers: Vec<Register>,
    pub(crate) register_classes: Vec<RegisterClass>,
    pub(crate) operand_kinds: Vec<OperandKind>,
    pub(crate) operand_lists: Vec<Vec<Operand>>,
    pub(crate) layouts: Vec<Layout>,
    pub(crate) origins: Vec<Vec<Origin>>,
    /// In opcode order.
    pub(crate) instructions: Vec<InstructionRow>,
    pub(crate) instructions_by_name: Vec<InstructionId>,
    pub(crate) aliases: Vec<Alias>,
    pub(crate) mnemonic_aliases: Vec<MnemonicAlias>,
    pub(crate) why_no_encodings: Option<String>,
    pub(crate) captured: Captured,
}

/// The bytes are not an [`Isa`] of this version.
#[derive(Debug, thiserror::Error)]
#[error("the stored instruction set is damaged: {0}")]
pub struct LoadError(#[from] postcard::Error);

impl Isa {
    /// The stored form, which is part of the snapshot's format.
    pub fn to_bytes(&self) -> Vec<u8> {
        postcard::to_stdvec(self).expect("every part of the model has a known length")
    }

    /// Reads what [`Isa::to_bytes`] gave.
    pub fn from_bytes(bytes: &[u8]) -> Result<Isa, LoadError> {
        Ok(postcard::from_bytes(bytes)?)
    }

    /// The name of the `Target` record.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn summary(&self) -> Summary {
        let features: BTreeSet<&str> = self.feature_names().collect();
        Summary {
            name: self.name.clone(),
            cpus: self.cpu_names().map(str::to_owned).collect(),
            features: features.into_iter().map(str::to_owned).collect(),
            fidelity: self.fidelity(),
            default_cpu: self.default_cpu().to_owned(),
            why_no_encodings: self.why_no_encodings.clone(),
            instructions: self.instructions.len(),
            encodable: self.instructions.iter().filter(|row| row.encoding.is_some()).count(),
        }
    }

    /// The best layer that this target has. A reply can name a lower one.
    pub(crate) fn fidelity(&self) -> Option<Fidelity> {
        self.why_no_encodings.is_none().then(|| match self.captured {
            Captured::Nothing if self.conventions().caveat.is_some() => Fidelity::Fields,
            Captured::Nothing => Fidelity::Generic,
            _ => Fidelity::Exact,
        })
    }

    /// A sentence, if no instruction of the target has fixed bits.
    pub fn why_no_encodings(&self) -> Option<&str> {
        self.why_no_encodings.as_deref()
    }

    /// Every `Instruction` record, pseudos too, in opcode order.
    pub fn instructions(&self) -> impl Iterator<Item = Instruction<'_>> + Clone {
        (0..self.instructions.len()).map(|index| self.instruction(InstructionId::new(index)))
    }

    pub fn instruction(&self, id: InstructionId) -> Instruction<'_> {
        Instruction::new(self, id)
    }

    /// The instruction with this record name.
    pub fn find(&self, record: &str) -> Option<Instruction<'_>> {
        let ids = &self.instructions_by_name;
        let position = ids.binary_search_by(|&id| self.instruction(id).name().cmp(record)).ok()?;
        Some(self.instruction(ids[position]))
    }

    /// The instruction with this number in the generated `enum`.
    pub fn by_opcode(&self, opcode: u32) -> Option<Instruction<'_>> {
        self.instructions.get(opcode as usize)?.opcode?;
        Some(self.instruction(InstructionId::new(opcode as usize)))
    }

    /// An instruction of a CPU that makes a good first example: an addition, if it has one.
    pub fn typical_instruction(&self, cpu: &str) -> Option<Instruction<'_>> {
        let features = self.processor(cpu, "").ok()?.features;
        let real = self.instructions().filter(|it| it.has_encoding() && !it.is_codegen_only());
        let usable = real.filter(|it| it.is_on(&features));
        usable.min_by_key(|it| (!it.mnemonic().contains("add"), it.mnemonic().len()))
    }

    /// In the order of their definitions.
    pub fn register_class_names(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.register_classes.iter().map(|class| class.name.as_str())
    }

    /// The register with this record name.
    pub(crate) fn find_register(&self, name: &str) -> Option<RegisterId> {
        self.registers.iter().position(|register| register.name == name).map(RegisterId::new)
    }

    pub(crate) fn register(&self, id: RegisterId) -> &Register {
        &self.registers[id.index()]
    }

    pub(crate) fn register_class(&self, id: RegisterClassId) -> &RegisterClass {
        &self.register_classes[id.index()]
    }

    pub(crate) fn operand_kind(&self, id: OperandKindId) -> &OperandKind {
        &self.operand_kinds[id.index()]
    }

    pub(crate) fn conventions(&self) -> &'static Conventions {
        Conventions::of(&self.name)
    }

    /// Says that the target has no `what` of this name, and offers the nearest of the `known`.
    pub(crate) fn unknown<'a>(
        &self,
        what: &str,
        name: &str,
        known: impl Iterator<Item = &'a str>,
    ) -> Error {
        Error::unknown(format!("{} has no {what} `{}`", self.name, excerpt(name)), name, known)
    }
}
