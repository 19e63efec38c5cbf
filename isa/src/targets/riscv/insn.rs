//! The directive `.insn`, which gives an instruction by its fields or as a number.

use crate::error::excerpt;
use crate::machine::Machine;
use crate::syntax::{Cursor, Parsed};

/// The names of each format, and its operands in their order. `r` is a register, `c` one of the
/// eight that a short instruction has, `u` a number and `s` a signed one. Each lists where its bits
/// go, the highest first, with `_` for one that must be 0. `m` is an offset with a base after it.
#[rustfmt::skip]
const FORMATS: [(&str, &str); 18] = [
    ("r", "u6-0 u14-12 u31-25 r11-7 r19-15 r24-20"),
    ("r r4", "u6-0 u14-12 u26-25 r11-7 r19-15 r24-20 r31-27"),
    ("i", "u6-0 u14-12 r11-7 r19-15 s31-20"),
    ("i", "u6-0 u14-12 r11-7 m31-20 r19-15"),
    ("s", "u6-0 u14-12 r24-20 m31-25,11-7 r19-15"),
    ("b sb", "u6-0 u14-12 r19-15 r24-20 s31,7,30-25,11-8,_"),
    ("u", "u6-0 r11-7 u31-12"),
    ("j uj", "u6-0 r11-7 s31,19-12,20,30-21,_"),
    ("cr", "u1-0 u15-12 r11-7 r6-2"),
    ("ci", "u1-0 u15-13 r11-7 s12,6-2"),
    ("ciw", "u1-0 u15-13 c4-2 u12-5"),
    ("css", "u1-0 u15-13 r6-2 u12-7"),
    ("cl cs", "u1-0 u15-13 c4-2 m12-10,6-5 c9-7"),
    ("ca", "u1-0 u15-10 u6-5 c9-7 c4-2"),
    ("cb", "u1-0 u15-13 c9-7 s12,6-5,2,11-10,4-3,_"),
    ("cj", "u1-0 u15-13 s12,8,10-9,6,7,2,11,5-3,_"),
    ("", "u63-0"),
    ("", "l u63-0"),
];

/// The major opcodes of 32-bit instructions, in the order of their bits 6-2.
#[rustfmt::skip]
const OPCODES: [&str; 31] = [
    "load", "load_fp", "custom_0", "misc_mem", "op_imm", "auipc", "op_imm_32", "",
    "store", "store_fp", "custom_1", "amo", "op", "lui", "op_32", "",
    "madd", "msub", "nmsub", "nmadd", "op_fp", "op_v", "custom_2", "",
    "branch", "jalr", "", "jal", "system", "op_ve", "custom_3",
];

/// `arguments` are in lower case.
pub(super) fn word(machine: &Machine, arguments: &str) -> Parsed<Vec<u8>> {
    let mut cursor = Cursor::new(arguments);
    let name = if cursor.at_number() { "" } else { cursor.identifier() };
    let formats = FORMATS.iter().filter(|(names, _)| names.split(' ').any(|it| it == name));
    let attempts = formats.map(|(_, operands)| {
        let mut end = cursor;
        (read(machine, operands, &mut end), end.rest().len())
    });
    let best = attempts.min_by_key(|(word, left)| (word.is_err(), *left));
    let (word, stated) = best.ok_or_else(|| format!("there is no format `{}`", excerpt(name)))?.0?;
    let mut bytes = word.to_le_bytes().to_vec();
    let size = super::length(&bytes);
    let is_of_format = name.is_empty() || (size == 2) == name.starts_with('c');
    if !is_of_format
        || stated.is_some_and(|it| it != size as i64)
        || bytes.iter().skip(size).any(|&it| it != 0)
    {
        return Err(format!(
            "its lowest bits say that it has {size} bytes, and the rest does not agree"
        ));
    }
    bytes.resize(size, 0);
    Ok(bytes)
}

/// Gives the word, and the length if one is stated.
fn read(machine: &Machine, operands: &str, cursor: &mut Cursor) -> Parsed<(u64, Option<i64>)> {
    let (mut word, mut length, mut previous) = (0, None, "");
    for operand in operands.split(' ') {
        let (kind, places) = operand.split_at(1);
        match previous {
            "" => {}
            "m" => cursor.expect(b'(')?,
            _ => cursor.expect(b',')?,
        }
        let start = *cursor;
        let value = match kind {
            "r" => register(machine, cursor)?,
            "c" => register(machine, cursor)? - 8,
            "m" if cursor.peek() == Some(b'(') && { *cursor }.integer().is_none() => 0,
            _ => opcode(cursor)
                .filter(|_| previous.is_empty())
                .map_or_else(|| cursor.expression(), Ok)?,
        };
        if kind == "l" {
            length = Some(value);
        } else {
            // A short instruction's offset has no sign.
            let is_signed = kind == "s" || kind == "m" && places.starts_with('3');
            let placed = place(value, places, is_signed);
            word |= placed.ok_or_else(|| format!("`{}` is out of range", start.excerpt()))?;
        }
        if std::mem::replace(&mut previous, kind) == "m" {
            cursor.expect(b')')?;
        }
    }
    if cursor.at_end() { Ok((word, length)) } else { Err(cursor.expected("nothing more")) }
}

fn place(mut value: i64, places: &str, is_signed: bool) -> Option<u64> {
    let (mut word, mut last) = (0, 0);
    for range in places.rsplit(',') {
        let (high, low) = range.split_once('-').unwrap_or((range, range));
        let Some((high, low)) = high.parse::<u8>().ok().zip(low.parse().ok()) else {
            value = Some(value >> 1).filter(|_| value & 1 == 0)?;
            continue;
        };
        for bit in low..=high {
            (last, value) = (value & 1, value >> 1);
            word |= (last as u64) << bit;
        }
    }
    (value == if is_signed || places == "63-0" && value < 0 { -last } else { 0 }).then_some(word)
}

fn opcode(cursor: &mut Cursor) -> Option<i64> {
    cursor.attempt(|cursor| {
        let name = Some(cursor.identifier()).filter(|it| !it.is_empty())?;
        let short = ["c0", "c1", "c2"].iter().position(|it| *it == name);
        short
            .or_else(|| Some(OPCODES.iter().position(|it| *it == name)? << 2 | 3))
            .map(|it| it as i64)
    })
}

fn register(machine: &Machine, cursor: &mut Cursor) -> Parsed<i64> {
    let found = cursor.attempt(|cursor| {
        let name = Some(cursor.identifier()).filter(|it| !it.is_empty())?;
        let mut registers = machine.isa().registers.iter();
        registers.find(|it| it.asm_name == name || it.alt_names.iter().any(|other| other == name))
    });
    found.map(|it| it.encoding.into()).ok_or_else(|| cursor.expected("a register"))
}
