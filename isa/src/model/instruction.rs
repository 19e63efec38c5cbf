//! The view that reads an instruction's row.

use super::rows::{Column, Flag, Row};
use super::{
    Encoding, FeatureSet, Id, InstructionId, Isa, LayoutId, Mode, Operand, OperandListId,
    Predicate, RequirementId,
};
use crate::error::Error;

/// A view of one `Instruction` record.
#[derive(Clone, Copy)]
pub struct Instruction<'a> {
    isa: &'a Isa,
    id: InstructionId,
    row: Row<'a>,
    is_post_encoded: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct FormatId(OperandListId, Option<LayoutId>);

impl Isa {
    /// Every `Instruction` record, pseudos too, in opcode order.
    pub fn instructions(&self) -> impl Iterator<Item = Instruction<'_>> + Clone {
        (0..self.instructions.len()).map(|index| self.instruction(InstructionId::new(index)))
    }

    #[inline]
    pub fn instruction(&self, id: InstructionId) -> Instruction<'_> {
        Instruction { isa: self, id, row: self.instructions.get(id), is_post_encoded: false }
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
        let id = Some(InstructionId::new(opcode as usize));
        let found = self.instruction(id.filter(|id| id.index() < self.instructions.len())?);
        found.opcode().map(|_| found)
    }
}

impl<'a> Instruction<'a> {
    pub fn id(self) -> InstructionId {
        self.id
    }

    /// The record's name.
    pub fn name(self) -> &'a str {
        self.string(Column::Name)
    }

    /// The value of its enumerator in the generated `InstrInfo`.
    pub fn opcode(self) -> Option<u32> {
        self.row.has(Flag::HasOpcode).then_some(self.id.index() as u32)
    }

    /// The first word of the assembly syntax. It is empty where an operand comes first.
    pub fn mnemonic(self) -> &'a str {
        self.string(Column::Mnemonic)
    }

    /// The word that the manual lists it under. It has none if its `AsmString` is no instruction.
    pub(crate) fn headword(self) -> Option<&'a str> {
        Some(self.string(Column::Headword)).filter(|word| !word.is_empty())
    }

    pub fn asm_string(self) -> &'a str {
        self.string(Column::AsmString)
    }

    pub(crate) fn decoder_namespace(self) -> &'a str {
        self.string(Column::DecoderNamespace)
    }

    /// The value of `AsmVariantName`.
    pub(crate) fn variant(self) -> &'a str {
        self.string(Column::Variant)
    }

    pub fn is_pseudo(self) -> bool {
        self.row.has(Flag::IsPseudo)
    }

    pub(crate) fn is_codegen_only(self) -> bool {
        self.row.has(Flag::IsCodegenOnly)
    }

    pub(crate) fn is_parser_only(self) -> bool {
        self.row.has(Flag::IsParserOnly)
    }

    /// Whether LLVM's disassembler can give this record.
    pub(crate) fn is_decodable(self) -> bool {
        self.row.has(Flag::HasEncoding)
            && !self.row.has(Flag::IsCodegenOnly)
            && !self.row.has(Flag::IsParserOnly)
    }

    /// The outputs, then the inputs.
    pub(crate) fn operands(self) -> &'a [Operand] {
        &self.isa.operand_lists[self.operand_list().index()]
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
        self.row.id(Column::Requirement)
    }

    /// The members of `Predicates` that the assembler tests.
    pub(crate) fn predicates(self) -> impl Iterator<Item = &'a Predicate> + Clone {
        self.isa.predicates_of(self.requirement())
    }

    pub(crate) fn mode(self) -> Option<Mode> {
        self.row.mode()
    }

    pub(crate) fn is_in_use(self, features: &FeatureSet) -> bool {
        self.row.mode().is_none_or(|mode| mode.holds(features))
    }

    /// Whether its predicates hold, and its decoder namespace is in use.
    pub(crate) fn is_on(self, features: &FeatureSet) -> bool {
        self.is_in_use(features) && self.isa.meets(self.requirement(), features)
    }

    /// The CPUs that have the instruction with no feature added.
    pub fn cpus(self) -> Vec<&'a str> {
        let cpus = self.isa.cpus.iter().filter(|cpu| self.is_on(&cpu.features));
        cpus.map(|cpu| cpu.name.as_str()).collect()
    }

    /// Whether it has bits. A pseudo has none, nor has a record whose `Inst` fixes none.
    pub fn has_encoding(self) -> bool {
        self.row.has(Flag::HasEncoding) || self.isa.composed.get(self.id.index()) == Some(&true)
    }

    /// Outputs and inputs together.
    pub fn operand_count(self) -> usize {
        self.operands().len()
    }

    #[inline]
    pub(crate) fn encoding(self) -> Option<Encoding<'a>> {
        let row = self.isa.instructions.encoding(self.row, self.is_post_encoded)?;
        Some(Encoding::new(row, &self.isa.layouts, &self.isa.origins))
    }

    /// The same record, with its encoding before or after the target's `PostEncoder`.
    pub(crate) fn post_encoded(self, is_post_encoded: bool) -> Self {
        Instruction { is_post_encoded, ..self }
    }

    /// The C++ method, if any, that can change the word after its fields are in.
    pub(crate) fn post_encoder(self) -> &'a str {
        self.string(Column::PostEncoder)
    }

    /// What to call it in a message: the mnemonic if there is one.
    pub(crate) fn title(self) -> &'a str {
        Some(self.mnemonic()).filter(|mnemonic| !mnemonic.is_empty()).unwrap_or(self.name())
    }

    /// Instructions with the same operands in the same bits have the same format.
    pub(crate) fn format(self) -> FormatId {
        let encoding = self.isa.instructions.encoding(self.row, false);
        FormatId(self.operand_list(), encoding.map(|encoding| encoding.layout))
    }

    pub(crate) fn isa(self) -> &'a Isa {
        self.isa
    }

    fn operand_list(self) -> OperandListId {
        self.row.id(Column::Operands)
    }

    #[inline]
    fn string(self, column: Column) -> &'a str {
        self.isa.strings.get(self.row.id(column))
    }
}
