//! The tables of one instruction set, and their stored form.

use serde::{Deserialize, Serialize};

use super::{
    Alias, Cpu, DefaultFeature, EncodingRow, Feature, FeatureId, Id, InstructionId, Layout,
    MnemonicAlias, Mode, Operand, OperandKind, OperandKindId, OperandListId, Origin, Predicate,
    PredicateId, Register, RegisterClass, RegisterClassId, RegisterId, RequirementId, StringId,
    Strings, TargetData,
};
use crate::byte_order::ByteOrder;
use crate::error::{Error, excerpt};
use crate::reply::Fidelity;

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
    /// The rows are in opcode order.
    pub(crate) instructions: Vec<InstructionRow>,
    pub(crate) instructions_by_name: Vec<InstructionId>,
    pub(crate) aliases: Vec<Alias>,
    pub(crate) mnemonic_aliases: Vec<MnemonicAlias>,
    pub(crate) why_no_encodings: Option<String>,
    /// The best that the target has, though a reply can name a lower one.
    pub(crate) fidelity: Option<Fidelity>,
    pub(crate) default_cpu: String,
    pub(crate) default_features: Vec<DefaultFeature>,
    /// A processor has exactly one of these features, and the first unless another is chosen.
    pub(crate) exclusive_modes: Vec<FeatureId>,
    /// Whether the target's own code puts its bytes together, as it has no `Inst`.
    pub(crate) is_composed: bool,
    pub(crate) byte_order: ByteOrder,
    /// Other byte orders, each with the features that select it. The first that applies wins.
    pub(crate) byte_order_modes: Vec<(Vec<FeatureId>, ByteOrder)>,
    pub(crate) target_data: TargetData,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct InstructionRow {
    pub(crate) name: StringId,
    pub(crate) opcode: Option<u32>,
    pub(crate) mnemonic: StringId,
    /// The word that the manual lists it under, or the empty string.
    pub(crate) headword: StringId,
    pub(crate) asm_string: StringId,
    pub(crate) decoder_namespace: StringId,
    pub(crate) mode: Option<Mode>,
    pub(crate) variant: StringId,
    pub(crate) post_encoder: StringId,
    pub(crate) is_pseudo: bool,
    pub(crate) is_codegen_only: bool,
    pub(crate) is_parser_only: bool,
    pub(crate) operands: OperandListId,
    pub(crate) requirement: RequirementId,
    pub(crate) encoding: Option<EncodingRow>,
    /// Whether it has bytes although it has no `encoding`.
    pub(crate) is_composed: bool,
    /// This is the encoding after the target's `PostEncoder`, if the record names a method.
    pub(crate) post_encoding: Option<EncodingRow>,
}

/// The bytes are not an [`Isa`] of this version.
#[derive(Debug, thiserror::Error)]
#[error("the stored instruction set is damaged: {0}")]
pub struct LoadError(#[from] postcard::Error);

impl Isa {
    /// The stored form, which only this version of the crate can read.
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

    /// Whether an instruction is a row of bytes that each have a part to play, and not one word.
    /// The fields of its layout are then named for their parts, as `ModRM.reg` is.
    pub fn is_bytewise(&self) -> bool {
        self.is_composed
    }

    /// A sentence, if no instruction of the target has fixed bits.
    pub fn why_no_encodings(&self) -> Option<&str> {
        self.why_no_encodings.as_deref()
    }

    /// The names come in the order of their definitions.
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
