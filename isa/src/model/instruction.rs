//! An instruction: its stored row, and the view that reads it.

use serde::{Deserialize, Serialize};

use super::{
    Encoding, EncodingRow, FeatureSet, InstructionId, Isa, LayoutId, Mode, Operand, OperandListId,
    Predicate, RequirementId, StringId,
};

/// A view of one `Instruction` record.
#[derive(Clone, Copy)]
pub struct Instruction<'a> {
    isa: &'a Isa,
    id: InstructionId,
    row: &'a InstructionRow,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct FormatId(OperandListId, Option<LayoutId>);

#[derive(Serialize, Deserialize)]
pub(crate) struct InstructionRow {
    pub(crate) name: StringId,
    pub(crate) opcode: Option<u32>,
    pub(crate) mnemonic: StringId,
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
}

impl<'a> Instruction<'a> {
    pub(super) fn new(isa: &'a Isa, id: InstructionId) -> Self {
        Instruction { isa, id, row: &isa.instructions[id.index()] }
    }

    pub fn id(self) -> InstructionId {
        self.id
    }

    /// The record's name.
    pub fn name(self) -> &'a str {
        self.isa.strings.get(self.row.name)
    }

    /// The value of its enumerator in the generated `InstrInfo`.
    pub fn opcode(self) -> Option<u32> {
        self.row.opcode
    }

    /// The first word of the assembly syntax. It is empty where an operand comes first.
    pub fn mnemonic(self) -> &'a str {
        self.isa.strings.get(self.row.mnemonic)
    }

    pub fn asm_string(self) -> &'a str {
        self.isa.strings.get(self.row.asm_string)
    }

    pub(crate) fn decoder_namespace(self) -> &'a str {
        self.isa.strings.get(self.row.decoder_namespace)
    }

    /// `AsmVariantName`.
    pub(crate) fn variant(self) -> &'a str {
        self.isa.strings.get(self.row.variant)
    }

    pub fn is_pseudo(self) -> bool {
        self.row.is_pseudo
    }

    pub(crate) fn is_codegen_only(self) -> bool {
        self.row.is_codegen_only
    }

    pub(crate) fn is_parser_only(self) -> bool {
        self.row.is_parser_only
    }

    /// Whether LLVM's disassembler can give this record.
    pub(crate) fn is_decodable(self) -> bool {
        self.row.encoding.is_some() && !self.row.is_codegen_only && !self.row.is_parser_only
    }

    /// The outputs, then the inputs.
    pub(crate) fn operands(self) -> &'a [Operand] {
        &self.isa.operand_lists[self.row.operands.index()]
    }

    pub(crate) fn requirement(self) -> RequirementId {
        self.row.requirement
    }

    /// Those of `Predicates` that the assembler tests.
    pub(crate) fn predicates(self) -> impl Iterator<Item = &'a Predicate> {
        self.isa.predicates_of(self.row.requirement)
    }

    pub(crate) fn mode(self) -> Option<Mode> {
        self.row.mode
    }

    pub(crate) fn is_in_use(self, features: &FeatureSet) -> bool {
        self.row.mode.is_none_or(|mode| mode.holds(features))
    }

    /// Whether its predicates hold, and its decoder namespace is in use.
    pub(crate) fn is_on(self, features: &FeatureSet) -> bool {
        self.is_in_use(features) && self.isa.meets(self.row.requirement, features)
    }

    /// The CPUs that have the instruction with no feature added.
    pub fn cpus(self) -> Vec<&'a str> {
        let cpus = self.isa.cpus.iter().filter(|cpu| self.is_on(&cpu.features));
        cpus.map(|cpu| cpu.name.as_str()).collect()
    }

    /// Whether it has bits. A pseudo has none, nor has a record whose `Inst` fixes none.
    pub fn has_encoding(self) -> bool {
        self.row.encoding.is_some()
    }

    /// Outputs and inputs together.
    pub fn operand_count(self) -> usize {
        self.operands().len()
    }

    pub(crate) fn encoding(self) -> Option<Encoding<'a>> {
        self.row.encoding.as_ref().map(|row| Encoding::new(self.isa, row))
    }

    /// The C++ method, if any, that can change the word after its fields are in.
    pub(crate) fn post_encoder(self) -> &'a str {
        self.isa.strings.get(self.row.post_encoder)
    }

    /// What to call it in a message: the mnemonic if there is one.
    pub(crate) fn title(self) -> &'a str {
        Some(self.mnemonic()).filter(|mnemonic| !mnemonic.is_empty()).unwrap_or(self.name())
    }

    /// Equal for instructions with the same operands in the same bits.
    pub(crate) fn format(self) -> FormatId {
        FormatId(self.row.operands, self.row.encoding.as_ref().map(|encoding| encoding.layout))
    }

    pub(crate) fn isa(self) -> &'a Isa {
        self.isa
    }
}
