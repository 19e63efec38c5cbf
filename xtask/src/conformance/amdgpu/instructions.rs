//! AMDGPU's instructions and operands, in the detail that making vectors needs.

use anyhow::Result;

use crate::conformance::target_records::{Record, TargetRecords, split_list};
use crate::llvm_mc::LlvmMc;

pub(super) struct Instruction<'a> {
    pub(super) name: &'a str,
    pub(super) asm_string: &'a str,
    pub(super) is_parser_only: bool,
    /// Each operand's name and record.
    pub(super) operands: Vec<(&'a str, &'a str)>,
    /// The lowest comes first, and there are only as many as the instruction's size.
    pub(super) bits: Vec<Bit<'a>>,
}

pub(super) enum Bit<'a> {
    Fixed(bool),
    Unused,
    /// An operand's name, and the bit of its value.
    Field(&'a str, u32),
}

pub(super) struct RegisterOperand<'a> {
    pub(super) class: &'a str,
    pub(super) operand_type: &'a str,
}

/// The instructions that llvm-tblgen's records give a GPU.
pub(super) fn available<'a>(
    records: &'a TargetRecords,
    LlvmMc { version, machine }: LlvmMc,
) -> Result<Vec<Instruction<'a>>> {
    let mut features = records.features(machine)?;
    // From gfx10 on, the records may leave the size of a wave open, and llvm-mc then takes 32.
    if !features.contains("FeatureWavefrontSize64") {
        features.insert("FeatureWavefrontSize32");
    }
    // The predicates of some records hold on other generations too. llvm-mc keeps them off those
    // by the decoder table that they are in, but for gfx9's only from release 21 on.
    let suits = |it: &&Record| {
        let is_too_new = it.name.contains("_gfx12") && !machine.cpu.starts_with("gfx12");
        let is_too_old =
            version >= 21 && it.name.ends_with("_vi") && machine.cpu.starts_with("gfx1");
        !is_too_new && !is_too_old
    };
    Ok(records.instructions(&features)?.into_iter().filter(suits).map(Instruction::new).collect())
}

/// Reads a record that is an operand which names a register, or is a register class itself.
pub(super) fn register_operand<'a>(
    records: &'a TargetRecords,
    name: &str,
) -> Option<RegisterOperand<'a>> {
    let record = records.get(name)?;
    let is_class = !record.field("MemberList").is_empty();
    let class = if is_class { &record.name } else { record.field("RegClass") };
    (!class.is_empty())
        .then(|| RegisterOperand { class, operand_type: record.field("OperandType") })
}

impl<'a> Instruction<'a> {
    fn new(record: &'a Record) -> Self {
        let lists = ["OutOperandList", "InOperandList"].map(|list| record.field(list));
        let words = lists.into_iter().flat_map(|list| list.split([' ', ',', '(', ')']));
        let operands = words.filter_map(|word| word.split_once(":$"));
        let bits = record.field("Inst").trim_start_matches("{ ").trim_end_matches(" }");
        let mut bits: Vec<Bit> = split_list(bits).map(Bit::parse).collect();
        bits.reverse();
        bits.truncate(8 * record.field("Size").parse().unwrap_or(0));
        Self {
            name: &record.name,
            asm_string: record.field("AsmString"),
            is_parser_only: record.is_set("isAsmParserOnly"),
            operands: operands.map(|(record, name)| (name, record)).collect(),
            bits,
        }
    }
}

impl<'a> Bit<'a> {
    fn parse(text: &'a str) -> Self {
        let (name, index) = text.trim_end_matches('}').split_once('{').unwrap_or((text, "0"));
        match (text, index.parse()) {
            ("0" | "1", _) => Self::Fixed(text == "1"),
            (_, Ok(index)) if text != "?" => Self::Field(name, index),
            _ => Self::Unused,
        }
    }
}
