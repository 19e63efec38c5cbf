//! Bytes to a record and its operands.

use super::gpu::Gpu;
use super::operands::{Flaw, Statement, Value};
use super::plan::{Place, Plan};
use super::role::Role;
use super::{Context, image, matrix, symbolic};
use crate::machine::Machine;
use crate::syntax::{Miss, Refusal};
use crate::tree::DecodeTree;
use crate::{Instruction, InstructionId};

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

pub(super) struct Disassembler {
    tree: DecodeTree,
}

impl Disassembler {
    pub(super) fn new(machine: &Machine, gpu: &Gpu) -> Self {
        let enabled = OVERRIDING_NAMESPACES.map(|(_, feature)| machine.has(feature));
        let decodable = machine.isa().instructions().filter(|&instruction| {
            // A padded branch is two instructions, which the compiler emits as one.
            instruction.is_decodable()
                && machine.is_available(instruction)
                && !instruction.mnemonic().ends_with("_pad_s_nop")
        });
        let ranked = decodable
            .filter_map(|instruction| Some((instruction, rank(instruction, &enabled, gpu)?)));
        Self { tree: DecodeTree::new(ranked) }
    }

    /// The instruction at the start of `bytes`, and its length.
    pub(super) fn decode<'a>(
        &self,
        bytes: &[u8],
        context: Context<'a>,
    ) -> Result<(Statement<'a>, usize), Refusal> {
        let bytes = &bytes[..bytes.len().min(context.gpu.longest_instruction())];
        let word = first_word(bytes);
        let mut misses = Vec::new();
        let mut refused: Option<Instruction> = None;
        for plan in self.tree.matches(word).filter_map(|instruction| context.plan(instruction)) {
            if !has_dpp8_mark(plan, word) {
                continue;
            }
            // A pattern hides the more general ones beside it even when its operands are wrong:
            // `saddr` = 0x7f means `off`, never a register.
            let instruction = context.isa.instruction(plan.instruction);
            if refused.is_some_and(|refused| in_same_table(refused, instruction)) {
                continue;
            }
            match Statement::unpack(plan, word, bytes, context.gpu) {
                Ok((statement, length)) => {
                    return Ok((complete(statement, word, bytes, context), length));
                }
                Err(flaw) => misses.push(explain(flaw, plan, context.gpu)),
            }
            refused = Some(instruction).filter(|_| plan.size <= bytes.len());
        }
        Err(Refusal(misses))
    }
}

/// This very record's operands.
pub(super) fn unpack<'a>(
    instruction: InstructionId,
    bytes: &[u8],
    context: Context<'a>,
) -> Result<Statement<'a>, Refusal> {
    let plan = context.plan(instruction).ok_or(Refusal(Vec::new()))?;
    match Statement::unpack(plan, first_word(bytes), bytes, context.gpu) {
        Ok((mut statement, _)) => {
            imply_ray_a16(&mut statement, context);
            Ok(statement)
        }
        Err(flaw) => Err(explain(flaw, plan, context.gpu).into()),
    }
}

/// Longer encodings come first, since DPP and SDWA start like the shorter ones that they extend.
/// `None` if the GPU does not use the instruction's namespace.
fn rank(instruction: Instruction, enabled: &[bool], gpu: &Gpu) -> Option<u32> {
    let size = instruction.encoding()?.size();
    let namespace = instruction.decoder_namespace();
    let general = OVERRIDING_NAMESPACES.len();
    let order = match OVERRIDING_NAMESPACES.iter().position(|(name, _)| namespace.starts_with(name))
    {
        Some(order) => enabled[order].then_some(order)?,
        None if gpu.release >= 19 && !serves_generation(namespace, gpu) => return None,
        None if namespace.ends_with("W64") || namespace.starts_with("WMMA") => general + 3,
        None if namespace.ends_with("FAKE16") => general + 2,
        None if namespace == "GFX9" => general + 1,
        None => general,
    };
    Some((16usize.saturating_sub(size) * 16 + order) as u32)
}

/// Predicates leave some records of one generation available on others, where LLVM 19 began to
/// ignore them.
fn serves_generation(namespace: &str, gpu: &Gpu) -> bool {
    match namespace.strip_prefix("GFX").map(|rest| rest.split(|c: char| !c.is_ascii_digit()).next())
    {
        Some(Some("6" | "7")) => gpu.generation <= 7,
        Some(Some("8")) => gpu.generation <= 9,
        Some(Some(number)) => number.parse() == Ok(gpu.generation),
        _ => true,
    }
}

fn in_same_table(a: Instruction, b: Instruction) -> bool {
    let size = |instruction: Instruction| instruction.encoding().map(|encoding| encoding.size());
    a.decoder_namespace() == b.decoder_namespace() && size(a) == size(b)
}

fn first_word(bytes: &[u8]) -> u128 {
    let mut padded = [0; 16];
    let length = bytes.len().min(16);
    padded[..length].copy_from_slice(&bytes[..length]);
    u128::from_le_bytes(padded)
}

/// The records leave DPP8's mark to a field, so their fixed bits match any `src0`.
fn has_dpp8_mark(plan: &Plan, word: u128) -> bool {
    match plan.index_of(Role::FetchInactive).map(|index| &plan.slots[index].place) {
        Some(Place::Field(field)) if plan.has(Role::Dpp8) => {
            symbolic::dpp8_is_marked(field.extract(word) as u32)
        }
        _ => true,
    }
}

/// Moves an image or matrix instruction to the record with the right sizes, if its registers fit those
/// and it has a field for each address.
fn complete<'a>(
    mut statement: Statement<'a>,
    word: u128,
    bytes: &[u8],
    context: Context<'a>,
) -> Statement<'a> {
    let sized =
        image::reshape(&statement, context).or_else(|| matrix::reshape(&statement, context.isa));
    if let Some(plan) = sized.and_then(|instruction| context.plan(instruction))
        && plan.slots.len() <= statement.plan.slots.len()
        && let Ok((reshaped, _)) = Statement::unpack(plan, word, bytes, context.gpu)
    {
        return reshaped;
    }
    imply_ray_a16(&mut statement, context);
    statement
}

/// A ray tracing instruction has a record for each setting of `a16`.
fn imply_ray_a16(statement: &mut Statement, context: Context) {
    if let Some(a16) =
        statement.plan.image.and_then(|shape| context.facts.image_family(shape).ray_a16)
    {
        statement.set(Role::A16, Value::Number(a16.into()));
    }
}

fn explain(flaw: Flaw, plan: &Plan, gpu: &Gpu) -> Miss {
    let invalid = |reason| Miss::Invalid { instruction: Some(plan.instruction), reason };
    match flaw {
        Flaw::Reserved(index, code) => invalid(format!(
            "{} is {code:#x}, which is reserved or runs past the last register",
            plan.slots[index].name
        )),
        Flaw::Truncated(size) if size > gpu.longest_instruction() => invalid(format!(
            "a source asks for a literal, which this encoding cannot have on {}",
            gpu.name
        )),
        Flaw::Truncated(size) => Miss::Truncated { instruction: plan.instruction, size },
    }
}
