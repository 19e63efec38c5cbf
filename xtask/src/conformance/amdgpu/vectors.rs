//! Instances of a record with varied operands. llvm-mc judges whether each is valid.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::instructions::{Bit, Instruction, RegisterOperand, register_operand};
use crate::conformance::target_records::TargetRecords;

const LITERAL_CODE: u32 = 255;
const VECTOR: u32 = 0x100;
const ACCUMULATOR: u32 = 0x200;

/// These are inline constants of some type, or nearly so, which makes them easy to misprint.
const BORDERLINE_LITERALS: [u32; 10] = [
    1,
    0x3c00,
    0x3f80,
    0xfff0,
    0xffff,
    0x3c00_3c00,
    0x3e22_f983,
    0x3f80_0000,
    0x3ff0_0000,
    u32::MAX,
];

/// Each of these dimensions gives an address of another size.
const DIMENSIONS: [&str; 6] = ["1D", "2D", "3D", "CUBE", "2D_MSAA", "2D_MSAA_ARRAY"];

/// Makes bytes such as `02 f8 02 b9`, with any literal and scattered addresses. One word in five is
/// wild, so that refusals are compared too: it has some operands that are any number at all, and
/// some unused bits set.
pub(super) fn bytes(
    instruction: &Instruction,
    records: &TargetRecords,
    random: &mut Rng,
) -> String {
    let is_wild = random.u8(..5) == 0;
    let mut stored = BTreeMap::<&str, u32>::new();
    for bit in &instruction.bits {
        if let Bit::Field(name, index) = bit {
            *stored.entry(name).or_default() |= 1 << index;
        }
    }
    let mut values = BTreeMap::new();
    let (mut has_literal, mut scattered) = (false, 0usize);
    for &(name, record) in &instruction.operands {
        let Some(&mask) = stored.get(name) else {
            scattered += usize::from(name.starts_with("vaddr"));
            continue;
        };
        let value = match register_operand(records, record) {
            Some(operand) => {
                let code = if is_wild && random.bool() {
                    random.u32(..)
                } else {
                    operand_code(&operand, random)
                } & mask;
                let is_sdwa = record.starts_with("SDWA");
                has_literal |= code == LITERAL_CODE
                    && !is_sdwa
                    && (mask & VECTOR != 0 || operand.class.starts_with('S'));
                if is_sdwa { code ^ VECTOR } else { code }
            }
            None => modifier(name, mask, random),
        };
        values.insert(name, value);
    }

    let mut bit = |bit: &Bit| match bit {
        Bit::Fixed(is_set) => *is_set,
        Bit::Unused => is_wild && random.u8(..10) == 0,
        Bit::Field(name, index) => values.get(name).is_some_and(|value| value >> index & 1 != 0),
    };
    let mut bytes: Vec<u8> = instruction
        .bits
        .chunks(8)
        .map(|bits| bits.iter().rfold(0, |byte, it| byte << 1 | u8::from(bit(it))))
        .collect();
    bytes.extend((0..scattered.next_multiple_of(4)).map(|_| random.u8(..240)));
    if has_literal && !stored.contains_key("imm") {
        let literals = [
            random.u32(..),
            random.u32(..),
            random.u32(..=0xffff),
            pick(&BORDERLINE_LITERALS, random),
        ];
        bytes.extend(pick(&literals, random).to_le_bytes());
    }
    bytes.iter().map(|byte| format!("{byte:02x}")).collect::<Vec<_>>().join(" ")
}

/// Text for an image record with its own sizes of data and address, and each choice of the
/// modifiers that might agree with those. Any other record gets no lines.
pub(super) fn image_lines(
    instruction: &Instruction,
    records: &TargetRecords,
    random: &mut Rng,
) -> Vec<String> {
    let Some((operands, modifiers)) = instruction.asm_string.split_once("$dmask") else {
        return Vec::new();
    };
    let mut text = operands.to_owned();
    let mut data_dwords = 1;
    // They are replaced in reverse, so that `$vaddr1` does not replace the start of `$vaddr10`.
    for &(name, record) in instruction.operands.iter().rev() {
        let Some(RegisterOperand { class, .. }) = register_operand(records, record) else {
            continue;
        };
        let dwords = class.split('_').find_map(|part| part.parse::<u32>().ok()).unwrap_or(32) / 32;
        let (file, first) = if class.starts_with('S') {
            ('s', 4 * random.u32(..20))
        } else {
            ('v', 2 * random.u32(..100))
        };
        text =
            text.replace(&format!("${name}"), &format!("{file}[{first}:{}]", first + dwords - 1));
        if name == "vdata" {
            data_dwords = dwords;
        }
    }
    let data = match (instruction.asm_string.starts_with("image_gather4"), data_dwords) {
        (true, 2) => vec![("0x2", " d16")],
        (true, 3) => vec![("0x4", " tfe d16")],
        (true, 4) => vec![("0x1", "")],
        (true, _) => vec![("0x8", " tfe")],
        (false, 1) => vec![("0x1", "")],
        (false, 2) => vec![("0x3", "")],
        (false, 3) => vec![("0x3", " tfe"), ("0xd", "")],
        (false, 4) => vec![("0xf", "")],
        (false, _) => vec![("0xf", " tfe")],
    };
    let addresses: Vec<_> = match modifiers.contains("$dim") {
        true => DIMENSIONS
            .iter()
            .flat_map(|dim| ["", " a16"].map(|a16| format!(" dim:SQ_RSRC_IMG_{dim}{a16}")))
            .collect(),
        false => vec![String::new()],
    };
    let text = &text;
    data.iter()
        .flat_map(|(mask, switches)| {
            addresses.iter().map(move |address| format!("{text} dmask:{mask}{address}{switches}"))
        })
        .collect()
}

/// Picks the code of something that the operand's class and type allow.
fn operand_code(operand: &RegisterOperand, random: &mut Rng) -> u32 {
    let is_scalar = operand.class.starts_with('S');
    let takes_literal = operand.operand_type.contains("REG_IMM");
    let takes_inline = takes_literal || operand.operand_type.contains("INLINE");
    match random.u8(..10) {
        0 if takes_literal => LITERAL_CODE,
        1 if takes_inline => pick(
            &[
                random.u32(128..=208),
                random.u32(240..=248),
                random.u32(235..=239),
                random.u32(251..=254),
            ],
            random,
        ),
        choice if is_scalar || (choice < 4 && operand.class.starts_with("VS")) => {
            match random.u8(..6) {
                0 => random.u32(..102),
                1 => random.u32(102..128),
                _ => 4 * random.u32(..22),
            }
        }
        _ => {
            let index =
                pick(&[random.u32(..256), 2 * random.u32(..64), 4 * random.u32(..28)], random);
            VECTOR | index | if random.u8(..4) == 0 { ACCUMULATOR } else { 0 }
        }
    }
}

fn modifier(name: &str, mask: u32, random: &mut Rng) -> u32 {
    let any = random.u32(..);
    match name {
        "fi" if mask > 1 => random.u32(0xe9..=0xea),
        // llvm-mc crashes on the eighth selection.
        "dst_sel" | "src0_sel" | "src1_sel" => random.u32(..7),
        "dpp_ctrl" => {
            pick(&[any & 0xff, random.u32(0x100..0x170), random.u32(0x150..0x160)], random)
        }
        "dmask" => pick(&[1, 3, 15, any, any, 1 << (any & 3)], random),
        _ => pick(&[0, any, any, any & 0xff, any & random.u32(..)], random),
    }
}

pub(super) fn pick<T: Copy>(choices: &[T], random: &mut Rng) -> T {
    choices[random.usize(..choices.len())]
}
