//! Which other lane an operand comes from: the controls of DPP and of the matrix instructions.

use super::notation::{Context, Notation, ZERO};
use crate::syntax::{Cursor, Line, Parsed};
use crate::targets::amdgpu::gpu::Gpu;
use crate::targets::amdgpu::traits::Trait;

pub(super) const DPP_CONTROL: Notation = Notation {
    form: "a DPP control such as quad_perm:[0,1,2,3]",
    read: read_control,
    write: write_control,
    default: None,
};

pub(super) const DPP8: Notation = Notation {
    form: "dpp8:[0,1,2,3,4,5,6,7]",
    read: |cursor, _| {
        cursor.eat_key("dpp8").then(|| cursor.packed_list("a lane of dpp8", 3, 8..=8)).transpose()
    },
    write: |value, _, out| _ = out.text("dpp8:[").packed_list(value, 3, 8).text("]"),
    default: None,
};

/// Before gfx11, `bound_ctrl:0` is an older spelling of `bound_ctrl:1`.
pub(super) const BOUND_CONTROL: Notation = Notation {
    form: "bound_ctrl:1",
    read: |cursor, context| {
        let value = cursor.keyed("bound_ctrl", 0..=1)?;
        Ok(value.map(|value| value | u32::from(context.gpu.generation < 11)))
    },
    write: |value, _, out| _ = out.text(if value == 0 { "" } else { " bound_ctrl:1" }),
    default: ZERO,
};

pub(super) const FETCH_INACTIVE: Notation = Notation {
    form: "fi:1",
    read: |cursor, _| Ok(read_fetch_inactive(cursor)?.map(|value| value as u32 & 1)),
    write: |value, _, out| _ = out.text(if value == 0 { "" } else { " fi:1" }),
    default: ZERO,
};

/// DPP8 has no bit for `fi`. It has two marks, which stand where `src0` otherwise does.
pub(crate) const DPP8_FETCH_INACTIVE: Notation = Notation {
    form: "fi:1",
    read: |cursor, _| {
        Ok(read_fetch_inactive(cursor)?.map(|value| DPP8_MARK + u32::from(value != 0)))
    },
    write: |value, context, out| {
        (FETCH_INACTIVE.write)(u32::from(value == DPP8_MARK + 1), context, out)
    },
    default: Some(|_| DPP8_MARK),
};

/// gfx940's double-precision MFMA use the same bits to negate their sources.
pub(super) const LANE_GROUP: Notation = Notation {
    form: "blgp:n",
    read: |cursor, context| match context.traits.has(Trait::NegatesByLaneGroup) {
        true => cursor
            .eat_key("neg")
            .then(|| cursor.packed_list("an element of neg", 1, 1..=3))
            .transpose(),
        false => cursor.keyed("blgp", 0..=7),
    },
    write: |value, context, out| {
        match context.traits.has(Trait::NegatesByLaneGroup) {
            _ if value == 0 => out,
            true => out.text(" neg:[").packed_list(value, 1, 3).text("]"),
            false => out.text(" blgp:").decimal(value),
        };
    },
    default: ZERO,
};

const DPP8_MARK: u32 = 0xe9;
const LAST_QUAD_PERMUTATION: u32 = 0xff;
const ROW_BROADCAST: u32 = 0x150;

/// `name:first` has the number `code`, and the arguments up to `last` follow on.
struct Control {
    name: &'static str,
    code: u32,
    /// `None` if the name stands alone.
    arguments: Option<(u32, u32)>,
    exists: fn(&Gpu) -> bool,
}

const fn control(
    name: &'static str,
    code: u32,
    arguments: Option<(u32, u32)>,
    exists: fn(&Gpu) -> bool,
) -> Control {
    Control { name, code, arguments, exists }
}

const CONTROLS: [Control; 14] = [
    control("row_shl", 0x101, Some((1, 15)), |_| true),
    control("row_shr", 0x111, Some((1, 15)), |_| true),
    control("row_ror", 0x121, Some((1, 15)), |_| true),
    control("wave_shl", 0x130, Some((1, 1)), |gpu| gpu.generation <= 9),
    control("wave_rol", 0x134, Some((1, 1)), |gpu| gpu.generation <= 9),
    control("wave_shr", 0x138, Some((1, 1)), |gpu| gpu.generation <= 9),
    control("wave_ror", 0x13c, Some((1, 1)), |gpu| gpu.generation <= 9),
    control("row_mirror", 0x140, None, |_| true),
    control("row_half_mirror", 0x141, None, |_| true),
    control("row_bcast", 0x142, Some((15, 15)), |gpu| gpu.generation <= 9),
    control("row_bcast", 0x143, Some((31, 31)), |gpu| gpu.generation <= 9),
    control("row_newbcast", ROW_BROADCAST, Some((0, 15)), |gpu| gpu.gfx90a),
    control("row_share", ROW_BROADCAST, Some((0, 15)), |gpu| gpu.generation >= 10),
    control("row_xmask", 0x160, Some((0, 15)), |gpu| gpu.generation >= 10),
];

pub(crate) fn dpp8_is_marked(fetch_inactive: u32) -> bool {
    fetch_inactive.wrapping_sub(DPP8_MARK) <= 1
}

/// The only control that 64-bit operands can have.
pub(crate) fn is_row_broadcast(control: u32) -> bool {
    control & !15 == ROW_BROADCAST
}

/// llvm-mc takes any number.
fn read_fetch_inactive(cursor: &mut Cursor) -> Parsed<Option<i64>> {
    cursor.eat_key("fi").then(|| cursor.expression()).transpose()
}

fn read_control(cursor: &mut Cursor, Context { gpu, .. }: Context) -> Parsed<Option<u32>> {
    if cursor.eat_key("quad_perm") {
        return cursor.packed_list("a lane of quad_perm", 2, 4..=4).map(Some);
    }
    let word = cursor.peek_word();
    let named = || CONTROLS.iter().filter(|control| control.name.eq_ignore_ascii_case(word));
    let Some(control) = named().next() else { return Ok(None) };
    if !(control.exists)(gpu) {
        return Err(format!("{} has no {}", gpu.name, control.name));
    }
    cursor.word();
    if control.arguments.is_none() {
        return Ok(Some(control.code));
    }
    cursor.expect(b':')?;
    let argument = cursor.expression()?;
    let ranges = || named().filter_map(|control| Some((control.code, control.arguments?)));
    match ranges()
        .find(|(_, (first, last))| (i64::from(*first)..=i64::from(*last)).contains(&argument))
    {
        Some((code, (first, _))) => Ok(Some(code + argument as u32 - first)),
        None => {
            let spell = |(_, (first, last))| {
                if first == last { format!("{first}") } else { format!("{first}..={last}") }
            };
            let allowed: Vec<_> = ranges().map(spell).collect();
            Err(format!(
                "{} is out of range: it takes {}, not {argument}",
                control.name,
                allowed.join(" or ")
            ))
        }
    }
}

/// A control that the GPU lacks is a comment, in llvm-mc's words.
fn write_control(value: u32, Context { gpu, traits }: Context, out: &mut Line) {
    if traits.has(Trait::HasVectorPair) && !is_row_broadcast(value) {
        out.text(if gpu.release < 18 { "/* 64 bit" } else { "/* DP ALU" });
        out.text(" dpp only supports row_newbcast */");
        return;
    }
    if value <= LAST_QUAD_PERMUTATION {
        out.text("quad_perm:[").packed_list(value, 2, 4).text("]");
        return;
    }
    let covering = || {
        CONTROLS.iter().filter(|control| {
            let (first, last) = control.arguments.unwrap_or_default();
            (control.code..=control.code + last - first).contains(&value)
        })
    };
    match (covering().find(|control| (control.exists)(gpu)), covering().next()) {
        (Some(Control { name, arguments: None, .. }), _) => out.text(name),
        (Some(Control { name, code, arguments: Some((first, _)), .. }), _) => {
            out.text(name).text(":").decimal(first + value - code)
        }
        (None, Some(Control { code: ROW_BROADCAST, .. })) => out.text(
            "/* row_newbcast/row_share is not supported on ASICs earlier than GFX90A/GFX10 */",
        ),
        (None, Some(Control { name, .. })) if gpu.generation < 10 => {
            out.text("/* ").text(name).text(" is not supported on ASICs earlier than GFX10 */")
        }
        (None, Some(Control { name, .. })) => {
            out.text("/* ").text(name).text(" is not supported starting from GFX10 */")
        }
        (None, None) => out.text("/* Invalid dpp_ctrl value */"),
    };
}
