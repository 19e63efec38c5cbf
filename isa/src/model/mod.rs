//! The instruction set model: what the records of one target say, in a form that loads quickly.
//!
//! Tens of thousands of instructions share a few hundred operand lists, bit layouts and
//! requirements. Each of those is stored once, and an instruction is a short row of ids.

mod alias;
mod encoding;
mod feature;
mod instruction;
mod operand;
mod register;
mod table;

use serde::{Deserialize, Serialize};

pub use alias::{Alias, AliasArgument, MnemonicAlias};
pub use encoding::{Encoding, Field};
pub(crate) use encoding::{EncodingRow, Layout, Origin, Run, low_bits};
pub(crate) use feature::Condition;
pub use feature::{Cpu, Feature, FeatureSet, Predicate};
pub use instruction::Instruction;
pub(crate) use instruction::{FormatId, InstructionRow};
pub use operand::{MatchClass, Operand, OperandKind};
pub use register::{Register, RegisterClass};
pub use table::{
    FeatureId, InstructionId, OperandKindId, RegisterClassId, RegisterId, RequirementId,
};
pub(crate) use table::{Id, LayoutId, OperandListId, OriginsId, PredicateId, StringId, Strings};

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
    pub fn to_bytes(&self) -> Vec<u8> {
        postcard::to_stdvec(self).expect("every part of the model has a known length")
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Isa, LoadError> {
        Ok(postcard::from_bytes(bytes)?)
    }

    /// The name of the `Target` record.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn summary(&self) -> Summary {
        let sorted = |mut names: Vec<String>| {
            names.sort();
            names.dedup();
            names
        };
        Summary {
            name: self.name.clone(),
            cpus: self.cpus.iter().map(|cpu| cpu.name.clone()).collect(),
            features: sorted(self.features.iter().map(|feature| feature.name.clone()).collect()),
            fidelity: self.fidelity(),
            default_cpu: self.default_cpu().to_owned(),
            why_no_encodings: self.why_no_encodings.clone(),
            instructions: self.instructions.len(),
            encodable: self.instructions.iter().filter(|row| row.encoding.is_some()).count(),
        }
    }

    /// The best layer that this target has. A reply can name a lower one.
    pub fn fidelity(&self) -> Option<Fidelity> {
        self.why_no_encodings.is_none().then(|| match self.captured.target() {
            Some(_) => Fidelity::Exact,
            None if self.conventions().caveat.is_some() => Fidelity::Fields,
            None => Fidelity::Generic,
        })
    }

    pub fn why_no_encodings(&self) -> Option<&str> {
        self.why_no_encodings.as_deref()
    }

    /// The CPU that is used when none is named. It is empty if the target defines none.
    pub fn default_cpu(&self) -> &str {
        let target = self.captured.target();
        let preferred = target.as_ref().and_then(|target| target.default_cpu());
        [preferred, self.conventions().default_cpu, Some("generic")]
            .into_iter()
            .flatten()
            .find_map(|name| self.cpu(name))
            .or(self.cpus.first())
            .map_or("", |cpu| &cpu.name)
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

    pub fn aliases(&self) -> &[Alias] {
        &self.aliases
    }

    pub fn mnemonic_aliases(&self) -> &[MnemonicAlias] {
        &self.mnemonic_aliases
    }

    pub fn registers(&self) -> &[Register] {
        &self.registers
    }

    pub fn register(&self, id: RegisterId) -> &Register {
        &self.registers[id.index()]
    }

    pub fn register_classes(&self) -> &[RegisterClass] {
        &self.register_classes
    }

    pub fn register_class(&self, id: RegisterClassId) -> &RegisterClass {
        &self.register_classes[id.index()]
    }

    pub fn operand_kinds(&self) -> &[OperandKind] {
        &self.operand_kinds
    }

    pub fn operand_kind(&self, id: OperandKindId) -> &OperandKind {
        &self.operand_kinds[id.index()]
    }

    pub(crate) fn conventions(&self) -> &'static Conventions {
        Conventions::of(&self.name)
    }
}
