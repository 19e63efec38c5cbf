//! Bytes to a record and its operands.

use std::sync::Arc;

use super::gpu::Gpu;
use super::opcode::Opcode;
use super::print::{Origin, print};
use super::role::Role;
use super::statement::{Flaw, Statement};
use super::tables::Tables;
use super::traits::Trait;
use super::value::Value;
use super::{image, matrix, symbolic};
use crate::decoder::DecodeTree;
use crate::machine::Machine;
use crate::model::{Instruction, Isa};
use crate::syntax::{Encoded, Found, Line, Miss, Refusal};

/// Decoder namespaces that reuse opcodes of a more general one, and so come first.
const OVERRIDING_NAMESPACES: [(&str, &str); 7] = [
    ("GFX10_B", "FeatureGFX10_BEncoding"),
    ("GFX80_UNPACKED", "FeatureUnpackedD16VMem"),
    ("GFX950", "FeatureGFX950Insts"),
    ("GFX9_DL", "FeatureFmaMixInsts"),
    ("GFX940", "FeatureGFX940Insts"),
    ("GFX90A", "FeatureGFX90AInsts"),
    ("GFX1250", "FeatureGFX1250Insts"),
];

/// The VOP3 layout has `src0` here. The next masks are for `src2`, alone and with `src1`.
const LONG_SRC0: u128 = 0x1ff << 32;
const UNUSED_SOURCES: [u128; 2] = [0x1ff << 50, 0x3_ffff << 41];

pub(super) struct Disassembler {
    tree: DecodeTree,
    /// The records leave DPP8's mark to a field, so their fixed bits match any `src0`.
    /// In a tree of their own they cost other instructions nothing.
    dpp8_tree: DecodeTree,
}

impl Disassembler {
    pub(super) fn new(machine: &Machine) -> Self {
        let enabled = OVERRIDING_NAMESPACES.map(|(_, feature)| machine.has(feature));
        let decodable = machine.isa().instructions().filter(|&instruction| {
            // A padded branch is two instructions, which the compiler emits as one.
            instruction.is_decodable()
                && machine.is_available(instruction)
                && instruction.is_in_use(machine.features())
                && !instruction.mnemonic().ends_with("_pad_s_nop")
        });
        let ranked =
            decodable.filter_map(|instruction| Some((instruction, rank(instruction, &enabled)?)));
        let is_dpp8 = |instruction: Instruction| {
            instruction.encoding().is_some_and(|encoding| encoding.field("dpp8").is_some())
        };
        let (dpp8, others): (Vec<_>, Vec<_>) =
            ranked.partition(|&(instruction, _)| is_dpp8(instruction));
        Self {
            tree: DecodeTree::new(others.into_iter()),
            dpp8_tree: DecodeTree::new(dpp8.into_iter()),
        }
    }

    /// Finds and prints the instruction at the start of `bytes`.
    pub(super) fn disassemble(
        &self,
        bytes: &[u8],
        tables: &Tables,
        line: &mut Line,
    ) -> Result<Found, Refusal> {
        let bytes = &bytes[..bytes.len().min(tables.gpu.longest_instruction())];
        let word = first_word(bytes);
        match self.disassemble_word(word, bytes, tables, line) {
            Err(refusal) if refusal.0.is_empty() => {
                let word = self.without_unused_sources(word, tables).ok_or(refusal)?;
                Ok(Found {
                    has_stray_bits: true,
                    ..self.disassemble_word(word, bytes, tables, line)?
                })
            }
            outcome => outcome,
        }
    }

    /// The hardware ignores the field of a source that an instruction lacks, and compilers have
    /// left registers there. The records fix it at 0, so llvm-mc refuses such code.
    #[cold]
    fn without_unused_sources(&self, word: u128, tables: &Tables) -> Option<u128> {
        UNUSED_SOURCES.into_iter().find_map(|bits| {
            let instruction = tables.isa().instruction(self.tree.matches(word & !bits).next()?);
            let encoding = instruction.encoding()?;
            let is_long = encoding.field("src0")?.mask() == LONG_SRC0;
            (is_long && encoding.mask() & bits == bits).then_some(word & !bits)
        })
    }

    #[inline]
    fn disassemble_word(
        &self,
        word: u128,
        bytes: &[u8],
        tables: &Tables,
        line: &mut Line,
    ) -> Result<Found, Refusal> {
        let mut misses = Vec::new();
        let mut refused = None;
        let opcodes = self.tree.matches(word).filter_map(|instruction| tables.opcode(instruction));
        for opcode in self.dpp8_match(word, tables).into_iter().chain(opcodes) {
            // A pattern hides the more general ones beside it even when its operands are wrong:
            // `saddr` = 0x7f means `off`, never a register.
            if refused.is_some_and(|refused| in_same_table(refused, opcode, tables.isa())) {
                continue;
            }
            let mut statement = Statement::new(opcode);
            match statement.unpack(word, bytes, &tables.gpu) {
                Ok(size) => {
                    resize(&mut statement, word, bytes, tables);
                    imply_ray_a16(&mut statement, tables);
                    print(&statement, Origin::Bytes, tables, line);
                    let Opcode { instruction, blank_word, .. } = *statement.opcode;
                    let has_stray_bits = (word ^ blank_word) & statement.plan.outside_operands != 0;
                    return Ok(Found { instruction, size, has_stray_bits });
                }
                Err(flaw) => misses.push(explain(flaw, opcode, &tables.gpu)),
            }
            refused = Some(opcode);
        }
        Err(Refusal(misses))
    }

    /// `src0` starts the first dword, or the second in a long encoding.
    fn dpp8_match<'a>(&self, word: u128, tables: &'a Tables) -> Option<&'a Arc<Opcode>> {
        let is_marked =
            |dword: u32| symbolic::dpp8_is_marked((word >> (32 * dword)) as u32 & 0x1ff);
        if !is_marked(0) && !is_marked(1) {
            return None;
        }
        let mut opcodes =
            self.dpp8_tree.matches(word).filter_map(|instruction| tables.opcode(instruction));
        opcodes.find(|opcode| is_marked(opcode.plan.traits.has(Trait::Vop3).into()))
    }
}

/// Prints bytes as this very record.
pub(super) fn print_record(
    encoded: &Encoded,
    tables: &Tables,
    line: &mut Line,
) -> Result<(), Refusal> {
    let opcode = tables.opcode(encoded.instruction).ok_or_else(Refusal::default)?;
    let mut statement = Statement::new(opcode);
    let unpacked = statement.unpack(first_word(&encoded.bytes), &encoded.bytes, &tables.gpu);
    unpacked.map_err(|flaw| explain(flaw, opcode, &tables.gpu))?;
    imply_ray_a16(&mut statement, tables);
    print(&statement, Origin::Text, tables, line);
    Ok(())
}

/// Longer encodings come first, since DPP and SDWA start like the shorter ones that they extend.
/// Gives `None` if the GPU does not use the instruction's namespace.
fn rank(instruction: Instruction, enabled: &[bool]) -> Option<u32> {
    let size = instruction.encoding()?.size();
    let namespace = instruction.decoder_namespace();
    let general = OVERRIDING_NAMESPACES.len();
    let order = match OVERRIDING_NAMESPACES.iter().position(|(name, _)| namespace.starts_with(name))
    {
        Some(order) => enabled[order].then_some(order)?,
        None if namespace.ends_with("W64") || namespace.starts_with("WMMA") => general + 3,
        None if namespace.ends_with("FAKE16") => general + 2,
        None if namespace == "GFX9" => general + 1,
        None => general,
    };
    let order = 2 * order + usize::from(namespace.ends_with("FAKE16"));
    Some((16usize.saturating_sub(size) * 32 + order) as u32)
}

fn in_same_table(a: &Opcode, b: &Opcode, isa: &Isa) -> bool {
    let table = |opcode: &Opcode| {
        (isa.instruction(opcode.instruction).decoder_namespace(), opcode.plan.size)
    };
    table(a) == table(b)
}

fn first_word(bytes: &[u8]) -> u128 {
    let mut padded = [0; 16];
    let length = bytes.len().min(16);
    padded[..length].copy_from_slice(&bytes[..length]);
    u128::from_le_bytes(padded)
}

/// Moves an image or matrix instruction to the record with the right sizes, if its registers fit
/// those and it has a field for each address.
fn resize<'a>(statement: &mut Statement<'a>, word: u128, bytes: &[u8], tables: &'a Tables) {
    let sized =
        image::reshape(statement, tables).or_else(|| matrix::reshape(statement, tables.isa()));
    if let Some(opcode) = sized.and_then(|instruction| tables.opcode(instruction))
        && opcode.plan.slots.len() <= statement.plan.slots.len()
    {
        let mut resized = Statement::new(opcode);
        if resized.unpack(word, bytes, &tables.gpu).is_ok() {
            *statement = resized;
        }
    }
}

/// A ray tracing instruction has a record for each setting of `a16`.
fn imply_ray_a16(statement: &mut Statement, tables: &Tables) {
    if let Some(a16) =
        statement.opcode.image.and_then(|shape| tables.data.image_family(shape).ray_a16)
    {
        statement.set(Role::A16, Value::Number(a16.into()));
    }
}

fn explain(flaw: Flaw, opcode: &Opcode, gpu: &Gpu) -> Miss {
    let invalid = |reason| Miss::Invalid { instruction: Some(opcode.instruction), reason };
    match flaw {
        Flaw::Reserved(index, code) => invalid(format!(
            "{} is {code:#x}, which is reserved or runs past the last register",
            opcode.plan.slots[index].name
        )),
        Flaw::Truncated(size) if size > gpu.longest_instruction() => invalid(format!(
            "a source asks for a literal, which this encoding cannot have on {}",
            gpu.name
        )),
        Flaw::Truncated(size) => Miss::Truncated { instruction: opcode.instruction, size },
    }
}
