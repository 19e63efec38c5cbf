//! `offset:swizzle(...)`: the lane that `ds_swizzle_b32` reads from.

use super::notation::{Context, Notation, ZERO};
use crate::syntax::{Cursor, Line, Parsed};
use crate::targets::amdgpu::gpu::Gpu;

pub(super) const SWIZZLE: Notation =
    Notation { form: "offset:swizzle(...)", read, write, default: ZERO };

const QUAD_PERMUTATION: u32 = 0x8000;
const ROTATION: u32 = 0xc000;
const FOURIER: u32 = 0xe000;
/// The five bits of a lane's number in its group of 32.
const LANE: u32 = 31;

/// A lane reads from `(lane & and | or) ^ xor`.
#[derive(Clone, Copy)]
struct Masks {
    and: u32,
    or: u32,
    xor: u32,
}

impl Masks {
    fn unpack(value: u32) -> Self {
        Self { and: value & LANE, or: value >> 5 & LANE, xor: value >> 10 & LANE }
    }

    fn pack(self) -> u32 {
        self.and | self.or << 5 | self.xor << 10
    }
}

fn spells_rotations(gpu: &Gpu) -> bool {
    gpu.generation >= 9 && gpu.release >= 20
}

fn read(cursor: &mut Cursor, context: Context) -> Parsed<Option<u32>> {
    if !cursor.eat_key("offset") {
        return Ok(None);
    }
    if !cursor.eat_call("swizzle") {
        return cursor.ranged("offset", 0..=0xffff).map(Some);
    }
    const MODES: [&str; 7] =
        ["QUAD_PERM", "BITMASK_PERM", "BROADCAST", "SWAP", "REVERSE", "FFT", "ROTATE"];
    let modes = if spells_rotations(context.gpu) { &MODES[..] } else { &MODES[..5] };
    let value = match modes[cursor.choice("a swizzle mode", modes)? as usize] {
        "QUAD_PERM" => (0..4).try_fold(QUAD_PERMUTATION, |value, lane| {
            argument(cursor, "the lane", 3).map(|source| value | source << (2 * lane))
        })?,
        "BITMASK_PERM" => read_bit_pattern(cursor)?.pack(),
        "BROADCAST" => {
            let size = group_size(cursor, 2..=32)?;
            Masks { and: 32 - size, or: argument(cursor, "the lane", size - 1)?, xor: 0 }.pack()
        }
        "SWAP" => Masks { and: LANE, or: 0, xor: group_size(cursor, 1..=16)? }.pack(),
        "REVERSE" => Masks { and: LANE, or: 0, xor: group_size(cursor, 2..=32)? - 1 }.pack(),
        "FFT" => FOURIER | argument(cursor, "the FFT swizzle", LANE)?,
        _ => {
            ROTATION
                | argument(cursor, "the direction", 1)? << 10
                | argument(cursor, "the distance", LANE)? << 5
        }
    };
    cursor.expect(b')')?;
    Ok(Some(value))
}

fn argument(cursor: &mut Cursor, what: &str, highest: u32) -> Parsed<u32> {
    cursor.expect(b',')?;
    cursor.ranged(what, 0..=highest.into())
}

fn group_size(cursor: &mut Cursor, range: std::ops::RangeInclusive<i64>) -> Parsed<u32> {
    cursor.expect(b',')?;
    let size = cursor.ranged("the group size", range)?;
    if size.is_power_of_two() {
        Ok(size)
    } else {
        Err(format!("the group size must be a power of two, not {size}"))
    }
}

/// `,"01pi0"`: each bit of the lane's number is cleared, set, preserved or inverted.
fn read_bit_pattern(cursor: &mut Cursor) -> Parsed<Masks> {
    cursor.expect(b',')?;
    cursor.expect(b'"')?;
    let pattern = cursor.peek_word();
    if pattern.len() != 5 || !pattern.bytes().all(|byte| b"01piPI".contains(&byte)) {
        return Err(cursor.expected("five of the characters 0, 1, p and i"));
    }
    cursor.word();
    cursor.expect(b'"')?;
    let bits_of = |marks: &[u8]| {
        pattern.bytes().fold(0, |bits, byte| bits << 1 | u32::from(marks.contains(&byte)))
    };
    Ok(Masks { and: bits_of(b"piPI"), or: bits_of(b"1"), xor: bits_of(b"iI") })
}

fn write(value: u32, context: Context, out: &mut Line) {
    match value {
        0 => out,
        1..QUAD_PERMUTATION => {
            write_masks(Masks::unpack(value), out.text(" offset:swizzle(")).text(")")
        }
        QUAD_PERMUTATION..=0x80ff => {
            out.text(" offset:swizzle(QUAD_PERM,").packed_list(value, 2, 4).text(")")
        }
        FOURIER.. if spells_rotations(context.gpu) => {
            out.text(" offset:swizzle(FFT,").decimal(value & LANE).text(")")
        }
        ROTATION..FOURIER if spells_rotations(context.gpu) => out
            .text(" offset:swizzle(ROTATE,")
            .decimal(value >> 10 & 1)
            .text(",")
            .decimal(value >> 5 & LANE)
            .text(")"),
        _ => out.text(" offset:").decimal(value),
    };
}

fn write_masks(Masks { and, or, xor }: Masks, out: &mut Line) -> &mut Line {
    let only_flips = and == LANE && or == 0 && xor != 0;
    let group = 32 - and;
    if only_flips && xor.is_power_of_two() {
        return out.text("SWAP,").decimal(xor);
    }
    if only_flips && (xor + 1).is_power_of_two() {
        return out.text("REVERSE,").decimal(xor + 1);
    }
    if group > 1 && group.is_power_of_two() && or < group && xor == 0 {
        return out.text("BROADCAST,").decimal(group).text(",").decimal(or);
    }
    out.text("BITMASK_PERM,\"");
    for bit in (0..5).rev() {
        let follows_lane = (and & !or) >> bit & 1;
        let in_lane_zero = (or ^ xor) >> bit & 1;
        out.text(["0", "1", "p", "i"][(follows_lane * 2 + in_lane_zero) as usize]);
    }
    out.text("\"")
}
