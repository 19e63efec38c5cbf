//! The tables of one instruction set, and their stored form.

use serde::{Deserialize, Serialize};

use super::schedule::{SchedModel, Schedule};
use super::stored::{self, Shared};
use super::{
    Alias, Cpu, DefaultFeature, Doubt, Feature, FeatureId, Id, InstructionId, Layout, Lazy,
    LazyList, MnemonicAlias, Operand, OperandKind, OperandKindId, Origin, Predicate, PredicateId,
    Register, RegisterClass, RegisterClassId, RegisterId, Rows, Strings, TargetData,
};
use crate::byte_order::ByteOrder;
use crate::error::{Error, excerpt};
use crate::reply::Fidelity;

/// One target's instructions, registers, features and CPUs.
#[derive(Default, Serialize, Deserialize)]
pub struct Isa {
    pub(crate) name: String,
    /// The major version of LLVM that the records were read as.
    pub(crate) release: u32,
    pub(crate) register_prefix: String,
    pub(crate) immediate_prefix: String,
    pub(crate) comment_markers: Vec<String>,
    /// A sentence on each line of `tdgrok.toml` that fits nothing in the records.
    pub(crate) faulty_settings: Vec<String>,
    pub(crate) strings: Strings,
    pub(crate) features: Vec<Feature>,
    pub(crate) cpus: Vec<Cpu>,
    pub(crate) predicates: Vec<Predicate>,
    pub(crate) requirements: Vec<Vec<PredicateId>>,
    pub(crate) registers: Lazy<Vec<Register>>,
    pub(crate) register_classes: Lazy<Vec<RegisterClass>>,
    pub(crate) operand_kinds: Lazy<Vec<OperandKind>>,
    pub(crate) operand_lists: LazyList<Vec<Operand>>,
    pub(crate) layouts: LazyList<Layout>,
    pub(crate) origins: LazyList<Vec<Origin>>,
    /// The rows are in opcode order.
    pub(crate) instructions: Rows,
    pub(crate) instructions_by_name: Lazy<Vec<InstructionId>>,
    pub(crate) aliases: Lazy<Vec<Alias>>,
    pub(crate) mnemonic_aliases: Lazy<Vec<MnemonicAlias>>,
    /// These are in order of their instructions.
    pub(crate) doubts: Lazy<Vec<Doubt>>,
    pub(crate) schedule: Lazy<Schedule>,
    pub(crate) schedule_models: Vec<Lazy<SchedModel>>,
    pub(crate) why_no_encodings: Option<String>,
    /// The best that the target has, though a reply can name a lower one.
    pub(crate) fidelity: Option<Fidelity>,
    pub(crate) default_cpu: String,
    pub(crate) default_features: Vec<DefaultFeature>,
    /// A processor has exactly one of these features, and the first unless another is chosen.
    pub(crate) exclusive_modes: Vec<FeatureId>,
    /// Whether the target's own code puts each instruction's bytes together, as it has no `Inst`.
    /// It is indexed by `InstructionId`, and is empty on other targets.
    pub(crate) composed: Vec<bool>,
    pub(crate) byte_order: ByteOrder,
    /// Other byte orders, each with the features that select it. The first that applies wins.
    pub(crate) byte_order_modes: Vec<(Vec<FeatureId>, ByteOrder)>,
    pub(crate) target_data: TargetData,
}

/// The bytes are not an [`Isa`] of this version.
#[derive(Debug, thiserror::Error)]
#[error("the stored instruction set is damaged: {0}")]
pub struct LoadError(#[from] postcard::Error);

impl Isa {
    /// The stored form, which only this version of the crate can read.
    pub fn to_bytes(&self) -> Vec<u8> {
        stored::write(self)
    }

    /// Reads what [`Isa::to_bytes`] gave.
    pub fn from_bytes(bytes: &[u8]) -> Result<Isa, LoadError> {
        Isa::from_owned_bytes(bytes.to_vec())
    }

    /// Works like [`Isa::from_bytes`], but keeps the bytes and copies none. They may be a mapped file.
    pub fn from_owned_bytes(bytes: impl AsRef<[u8]> + Send + 'static) -> Result<Isa, LoadError> {
        Ok(stored::read(&Shared::new(bytes))?)
    }

    /// The name of the `Target` record.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether an instruction is a row of bytes that each have a part to play, and not one word.
    /// The fields of its layout are then named for their parts, as `ModRM.reg` is.
    pub fn is_bytewise(&self) -> bool {
        !self.composed.is_empty()
    }

    /// A sentence, if no instruction of the target has fixed bits.
    pub fn why_no_encodings(&self) -> Option<&str> {
        self.why_no_encodings.as_deref()
    }

    /// The names come in the order of their definitions.
    pub fn register_class_names(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.register_classes.iter().map(|class| class.name.as_str())
    }

    #[inline]
    pub(crate) fn doubts_about(&self, instruction: InstructionId) -> impl Iterator<Item = &str> {
        let own =
            self.doubts[self.doubts.partition_point(|it| it.instruction < instruction)..].iter();
        own.take_while(move |it| it.instruction == instruction).map(|it| it.text.as_str())
    }

    /// The register with this record name.
    pub(crate) fn find_register(&self, name: &str) -> Option<RegisterId> {
        self.registers.iter().position(|register| register.name == name).map(RegisterId::new)
    }

    pub(crate) fn find_register_class(&self, name: &str) -> Option<RegisterClassId> {
        self.register_classes.iter().position(|class| class.name == name).map(RegisterClassId::new)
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
