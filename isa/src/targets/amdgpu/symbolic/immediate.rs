//! Plain numbers, and the small operands that belong to no family.

use super::notation::{Context, Notation, ZERO, read_raw};
use crate::syntax::{Base, Cursor, Line, Parsed};
use crate::targets::amdgpu::constant::{Constant, Number, NumberType};

/// Like llvm-mc, this takes any integer and keeps the bits that its field has.
pub(super) const PLAIN: Notation = Notation {
    form: "a number",
    read: |cursor, context| match cursor.float() {
        Some(value) => NumberType::F32
            .encode_literal(Number::Float(value), context.gpu)
            .map(|it| it.literal().map(|bits| bits as u32))
            .map_err(|fault| format!("{value:e} {fault}")),
        None => read_raw(cursor, "the number", i64::MIN..=i64::MAX),
    },
    write: |value, context, out| {
        NumberType::I32.write(Constant::Literal(value), false, context.gpu, out)
    },
    default: None,
};

pub(super) const ANY_16: Notation = Notation {
    form: "a 16-bit number",
    read: |cursor, _| read_raw(cursor, "the immediate", -0x8000..=0xffff),
    write: |value, _, out| _ = out.hex(value),
    default: None,
};

pub(super) const UNSIGNED_16: Notation =
    Notation { read: |cursor, _| read_raw(cursor, "the immediate", 0..=0xffff), ..ANY_16 };

pub(super) const BRANCH: Notation = Notation {
    form: "a distance in dwords from the next instruction, or a label",
    read: |cursor, _| read_raw(cursor, "the branch distance", -0x8000..=0xffff),
    write: |value, _, out| {
        let end = out.decimal(value).position();
        out.refer(end, Base::End, 4 * i64::from(value as i16));
    },
    default: None,
};

pub(super) const END_CODE: Notation = Notation {
    write: |value, _, out| {
        if value != 0 {
            out.text(" ").decimal(value);
        }
    },
    default: ZERO,
    ..UNSIGNED_16
};

pub(super) const TRUTH_TABLE: Notation = Notation {
    form: "bitop3:n",
    read: |cursor, _| cursor.keyed("bitop3", 0..=0xff),
    write: |value, _, out| {
        match value {
            0 => out,
            1..=10 => out.text(" bitop3:").decimal(value),
            _ => out.text(" bitop3:").hex(value),
        };
    },
    default: ZERO,
};

pub(super) const OUTPUT_SCALE: Notation = Notation {
    form: "mul:2, mul:4 or div:2",
    read: |cursor, _| {
        let multiplies = cursor.eat_key("mul");
        if !multiplies && !cursor.eat_key("div") {
            return Ok(None);
        }
        match (multiplies, cursor.expression()?) {
            (_, 1) => Ok(Some(0)),
            (true, 2) => Ok(Some(1)),
            (true, 4) => Ok(Some(2)),
            (false, 2) => Ok(Some(3)),
            (_, factor) => Err(format!(
                "the factor {factor} is out of range: there are only mul:2, mul:4 and div:2"
            )),
        }
    },
    write: |value, _, out| _ = out.text(["", " mul:2", " mul:4", " div:2"][value as usize & 3]),
    default: ZERO,
};

const INDEXED_OPERANDS: [&str; 4] = ["SRC0", "SRC1", "SRC2", "DST"];

pub(super) const INDEX_MODE: Notation = Notation {
    form: "gpr_idx(...)",
    read: read_index_mode,
    write: write_index_mode,
    default: None,
};

fn read_index_mode(cursor: &mut Cursor, _: Context) -> Parsed<Option<u32>> {
    if !cursor.eat_call("gpr_idx") {
        return read_raw(cursor, "the index mode", 0..=15);
    }
    let mut mode = 0;
    while !cursor.eat(b')') {
        if mode != 0 {
            cursor.expect(b',')?;
        }
        let operand = cursor.choice("an operand to index", &INDEXED_OPERANDS)?;
        if mode >> operand & 1 != 0 {
            return Err(format!("{} is given twice", INDEXED_OPERANDS[operand as usize]));
        }
        mode |= 1 << operand;
    }
    Ok(Some(mode))
}

fn write_index_mode(mode: u32, _: Context, out: &mut Line) {
    if mode > 15 {
        out.hex(mode);
        return;
    }
    out.text("gpr_idx(");
    let mut separator = "";
    for (_, name) in (0..).zip(INDEXED_OPERANDS).filter(|(operand, _)| mode >> operand & 1 != 0) {
        out.text(separator).text(name);
        separator = ",";
    }
    out.text(")");
}

/// The operand of `s_version`: a version in the low byte, and some flags.
pub(super) const VERSION: Notation =
    Notation { form: "a version", read: read_version, write: write_version, default: None };

const VERSIONS: [(&str, u32); 4] = [
    ("UC_VERSION_GFX7", 0),
    ("UC_VERSION_GFX10", 4),
    ("UC_VERSION_GFX11", 6),
    ("UC_VERSION_GFX12", 9),
];
const VERSION_FLAGS: [(&str, u32); 3] = [
    ("UC_VERSION_W64_BIT", 0x2000),
    ("UC_VERSION_W32_BIT", 0x4000),
    ("UC_VERSION_MDP_BIT", 0x8000),
];

fn read_version(cursor: &mut Cursor, context: Context) -> Parsed<Option<u32>> {
    let mut text = cursor.rest().to_ascii_uppercase();
    for (name, value) in VERSIONS.iter().chain(&VERSION_FLAGS) {
        text = text.replace(name, &value.to_string());
    }
    let mut numbers = Cursor::new(&text);
    let version = (ANY_16.read)(&mut numbers, context)?.filter(|_| numbers.at_end());
    cursor.advance(cursor.rest().len());
    Ok(version)
}

fn write_version(value: u32, context: Context, out: &mut Line) {
    if value & 0x1f00 != 0 {
        out.hex(value);
        return;
    }
    let flags = || VERSION_FLAGS.iter().filter(|(_, flag)| value & flag != 0);
    // Before LLVM 21 every operation but the last is in brackets.
    let brackets = if context.gpu.release < 21 { flags().count().saturating_sub(1) } else { 0 };
    out.text(&"(("[..brackets]);
    match VERSIONS.iter().find(|(_, version)| *version == value & 0xff) {
        Some((name, _)) => out.text(name),
        None => out.decimal(value & 0xff),
    };
    for (index, (name, _)) in flags().enumerate() {
        out.text("|").text(name).text(if index < brackets { ")" } else { "" });
    }
}
