//! The view that reads an instruction's row.

use super::{
    Encoding, FeatureSet, Id, InstructionId, InstructionRow, Isa, LayoutId, Mode, Operand,
    OperandListId, Predicate, RequirementId,
};
use crate::error::Error;

/// A view of one `Instruction` record.
#[derive(Clone, Copy)]
pub struct Instruction<'a> {
    isa: &'a Isa,
    id: InstructionId,
    row: &'a InstructionRow,
    is_post_encoded: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct FormatId(OperandListId, Option<LayoutId>);

impl Isa {
    /// Every `Instruction` record, pseudos too, in opcode order.
    pub fn instructions(&self) -> impl Iterator<Item = Instruction<'_>> + Clone {
        (0..self.instructions.len()).map(|index| self.instruction(InstructionId::new(index)))
    }

    pub fn instruction(&self, id: InstructionId) -> Instruction<'_> {
        Instruction { isa: self, id, row: &self.instructions[id.index()], is_post_encoded: false }
    }

    /// The instruction with this record name.
    pub fn find(&self, record: &str) -> Option<Instruction<'_>> {
        let ids = &self.instructions_by_name;
        let position = ids.binary_search_by(|&id| self.instruction(id).name().cmp(record)).ok()?;
        Some(self.instruction(ids[position]))
    }

    /// Finds a record whose name a user typed, or else offers the nearest names.
    pub(crate) fn instruction_named(&self, record: &str) -> Result<Instruction<'_>, Error> {
        let known = self.instructions().map(Instruction::name);
        self.find(record).ok_or_else(|| self.unknown("instruction record", record, known))
    }

    /// The instruction with this number in the generated `enum`.
    pub fn by_opcode(&self, opcode: u32) -> Option<Instruction<'_>> {
        self.instructions.get(opcode as usize)?.opcode?;
        Some(self.instruction(InstructionId::new(opcode as usize)))
    }
}

impl<'a> Instruction<'a> {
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

    /// The word that the manual lists it under. It has none if its `AsmString` is no instruction.
    pub(crate) fn headword(self) -> Option<&'a str> {
        Some(self.isa.strings.get(self.row.headword)).filter(|word| !word.is_empty())
    }

    pub fn asm_string(self) -> &'a str {
        self.isa.strings.get(self.row.asm_string)
    }

    pub(crate) fn decoder_namespace(self) -> &'a str {
        self.isa.strings.get(self.row.decoder_namespace)
    }

    /// The value of `AsmVariantName`.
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

    /// The names of its operands' register classes.
    pub(crate) fn register_classes(self) -> impl Iterator<Item = &'a str> {
        let classes = self
            .operands()
            .iter()
            .filter_map(move |it| self.isa.operand_kind(it.kind).register_class);
        classes.map(move |class| self.isa.register_class(class).name.as_str())
    }

    pub(crate) fn requirement(self) -> RequirementId {
        self.row.requirement
    }

    /// The members of `Predicates` that the assembler tests.
    pub(crate) fn predicates(self) -> impl Iterator<Item = &'a Predicate> + Clone {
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
        self.row.encoding.is_some() || self.row.is_composed
    }

    /// Outputs and inputs together.
    pub fn operand_count(self) -> usize {
        self.operands().len()
    }

    pub(crate) fn encoding(self) -> Option<Encoding<'a>> {
        let changed = self.row.post_encoding.as_ref().filter(|_| self.is_post_encoded);
        let row = changed.or(self.row.encoding.as_ref())?;
        Some(Encoding::new(row, &self.isa.layouts, &self.isa.origins))
    }

    /// The same record, with its encoding before or after the target's `PostEncoder`.
    pub(crate) fn post_encoded(self, is_post_encoded: bool) -> Self {
        Instruction { is_post_encoded, ..self }
    }

    /// The C++ method, if any, that can change the word after its fields are in.
    pub(crate) fn post_encoder(self) -> &'a str {
        self.isa.strings.get(self.row.post_encoder)
    }

    /// What to call it in a message: the mnemonic if there is one.
    pub(crate) fn title(self) -> &'a str {
        Some(self.mnemonic()).filter(|mnemonic| !mnemonic.is_empty()).unwrap_or(self.name())
    }

    /// Instructions with the same operands in the same bits have the same format.
    pub(crate) fn format(self) -> FormatId {
        FormatId(self.row.operands, self.row.encoding.as_ref().map(|encoding| encoding.layout))
    }

    pub(crate) fn isa(self) -> &'a Isa {
        self.isa
    }
}
