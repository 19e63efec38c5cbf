//! The format of a typed buffer access.
//!
//! Up to gfx9 it is a data format and a number format side by side. From gfx10 it is one number,
//! which counts through the pairs that the hardware supports.

use super::notation::{Context, Notation};
use crate::syntax::{Cursor, Line, Parsed};
use crate::targets::amdgpu::gpu::Gpu;

/// `format:[BUF_FMT_32_FLOAT]` or `format:22`, after `soffset`.
pub(crate) const FORMAT: Notation =
    Notation { form: "format:[...]", read, write, default: Some(|_| DEFAULT) };

/// The older `dfmt:4, nfmt:7` or `format:22`, before `soffset`. It is never printed.
pub(crate) const FORMAT_BEFORE_OFFSET: Notation = Notation { read: read_numbers, ..FORMAT };

/// 8-bit unsigned normalized, in both schemes.
const DEFAULT: u32 = 1;

const NORMALIZED: u8 = 0b0000_0011;
const INTEGER: u8 = 0b0011_0000;
const FIXED: u8 = 0b0011_1111;
const FLOAT: u8 = 0b1000_0000;

/// Each data format, with the number formats that go with it on gfx10 and from gfx11.
const DATA_FORMATS: [(&str, u8, u8); 16] = [
    ("INVALID", 1, 1),
    ("8", FIXED, FIXED),
    ("16", FIXED | FLOAT, FIXED | FLOAT),
    ("8_8", FIXED, FIXED),
    ("32", INTEGER | FLOAT, INTEGER | FLOAT),
    ("16_16", FIXED | FLOAT, FIXED | FLOAT),
    ("10_11_11", FIXED | FLOAT, FLOAT),
    ("11_11_10", FIXED | FLOAT, FLOAT),
    ("10_10_10_2", FIXED, NORMALIZED | INTEGER),
    ("2_10_10_10", FIXED, FIXED),
    ("8_8_8_8", FIXED, FIXED),
    ("32_32", INTEGER | FLOAT, INTEGER | FLOAT),
    ("16_16_16_16", FIXED | FLOAT, FIXED | FLOAT),
    ("32_32_32", INTEGER | FLOAT, INTEGER | FLOAT),
    ("32_32_32_32", INTEGER | FLOAT, INTEGER | FLOAT),
    ("RESERVED_15", 0, 0),
];

fn data_name(data: u32) -> &'static str {
    DATA_FORMATS[data as usize].0
}

fn number_name(number: u32, gpu: &Gpu) -> &'static str {
    let seventh = if gpu.generation <= 7 { "SNORM_OGL" } else { "RESERVED_6" };
    ["UNORM", "SNORM", "USCALED", "SSCALED", "UINT", "SINT", seventh, "FLOAT"][number as usize]
}

/// The pairs of data and number format, in the order of their unified numbers.
fn unified_formats(gpu: &Gpu) -> impl Iterator<Item = (u32, u32)> {
    (0..).zip(DATA_FORMATS).flat_map(|(data, (_, on_gfx10, later))| {
        let numbers = if gpu.generation == 10 { on_gfx10 } else { later };
        (0..8).filter(move |number| numbers >> number & 1 != 0).map(move |number| (data, number))
    })
}

fn read(cursor: &mut Cursor, Context { gpu, .. }: Context) -> Parsed<Option<u32>> {
    if !cursor.eat_key("format") {
        return Ok(None);
    }
    if !cursor.eat(b'[') {
        return cursor.ranged("format", 0..=127).map(Some);
    }
    let start = *cursor;
    let (mut data, mut number) = (None, None);
    loop {
        let word = cursor.peek_word().to_ascii_uppercase();
        let find_data = |name: &str| (0..16).find(|&data| data_name(data) == name);
        let find_number = |name: &str| (0..8).find(|&number| number_name(number, gpu) == name);
        let (new_data, new_number) = if let Some(name) = word.strip_prefix("BUF_DATA_FORMAT_") {
            (find_data(name), None)
        } else if let Some(name) = word.strip_prefix("BUF_NUM_FORMAT_") {
            (None, find_number(name))
        } else if let Some(name) = word.strip_prefix("BUF_FMT_") {
            if gpu.generation < 10 {
                return Err(format!(
                    "{word} needs gfx10 or later; {} takes BUF_DATA_FORMAT_* and BUF_NUM_FORMAT_*",
                    gpu.name
                ));
            }
            let (data, number) = name
                .rsplit_once('_')
                .unwrap_or((name, if name == "INVALID" { "UNORM" } else { "" }));
            find_data(data).zip(find_number(number)).unzip()
        } else {
            (None, None)
        };
        if new_data.or(new_number).is_none() {
            return Err(cursor.expected("the name of a format"));
        }
        if data.and(new_data).or(number.and(new_number)).is_some() {
            return Err(format!("{word} repeats a part of the format"));
        }
        (data, number) = (data.or(new_data), number.or(new_number));
        cursor.word();
        if !cursor.eat(b',') {
            break;
        }
    }
    let spelled = start.until(*cursor);
    cursor.expect(b']')?;
    let pair = (data.unwrap_or(DEFAULT), number.unwrap_or(0));
    if gpu.generation < 10 {
        return Ok(Some(pair.0 | pair.1 << 4));
    }
    match unified_formats(gpu).position(|known| known == pair) {
        Some(format) => Ok(Some(format as u32)),
        None => Err(format!("{} has no format {spelled}", gpu.name)),
    }
}

fn read_numbers(cursor: &mut Cursor, Context { gpu, .. }: Context) -> Parsed<Option<u32>> {
    if gpu.generation >= 10 {
        return cursor.keyed("format", 0..=127);
    }
    let (mut data, mut number) = (None, None);
    loop {
        if data.is_none() && cursor.eat_key("dfmt") {
            data = Some(cursor.ranged("dfmt", 0..=15)?);
        } else if number.is_none() && cursor.eat_key("nfmt") {
            number = Some(cursor.ranged("nfmt", 0..=7)?);
        } else {
            return Ok(data.or(number).map(|_| data.unwrap_or(DEFAULT) | number.unwrap_or(0) << 4));
        }
        cursor.eat(b',');
    }
}

fn write(value: u32, Context { gpu, .. }: Context, out: &mut Line) {
    if value == DEFAULT {
        return;
    }
    out.text(" format:");
    if gpu.generation >= 10 {
        match unified_formats(gpu).nth(value as usize) {
            Some((0, _)) => out.text("[BUF_FMT_INVALID]"),
            Some((data, number)) => out
                .text("[BUF_FMT_")
                .text(data_name(data))
                .text("_")
                .text(number_name(number, gpu))
                .text("]"),
            None => out.decimal(value),
        };
        return;
    }
    let (data, number) = (value & 15, value >> 4 & 7);
    let mut separator = "[";
    if data != DEFAULT {
        out.text("[BUF_DATA_FORMAT_").text(data_name(data));
        separator = ",";
    }
    if number != 0 {
        out.text(separator).text("BUF_NUM_FORMAT_").text(number_name(number, gpu));
    }
    out.text("]");
}
