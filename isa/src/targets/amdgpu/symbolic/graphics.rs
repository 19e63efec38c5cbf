//! Operands of exports, interpolation and images.

use super::notation::{Context, Notation, ZERO};
use crate::syntax::{Cursor, Line, Parsed};
use crate::targets::amdgpu::gpu::Gpu;

pub(super) const EXPORT_TARGET: Notation = Notation {
    form: "an export target such as mrt0, pos0 or param0",
    read: read_target,
    write: write_target,
    default: None,
};

const SLOTS: [&str; 3] = ["p10", "p20", "p0"];

pub(super) const SLOT: Notation = Notation {
    form: "p0, p10 or p20",
    read: |cursor, _| {
        Ok((0..).zip(SLOTS).find(|(_, name)| cursor.eat_token(name)).map(|(slot, _)| slot))
    },
    write: |value, _, out| {
        match SLOTS.get(value as usize) {
            Some(name) => out.text(name),
            None => out.text("invalid_param_").decimal(value),
        };
    },
    default: None,
};

/// The `attr3` of `attr3.x`.
pub(super) const ATTRIBUTE: Notation = Notation {
    form: "an attribute such as attr0.x",
    read: |cursor, context| {
        let name = cursor.peek_word().split('.').next().unwrap_or_default();
        let Some(attribute) = number_after("attr", name) else { return Ok(None) };
        let last = if context.gpu.release < 17 { 63 } else { 32 };
        if attribute > last {
            return Err(format!("`{name}` is out of range: the last attribute is attr{last}"));
        }
        cursor.advance(name.len());
        Ok(Some(attribute))
    },
    write: |value, _, out| _ = out.text("attr").decimal(value),
    default: None,
};

const CHANNELS: [&str; 4] = [".x", ".y", ".z", ".w"];

/// The `.x` of `attr3.x`.
pub(super) const CHANNEL: Notation = Notation {
    form: "a channel",
    read: |cursor, _| cursor.choice("a channel", &CHANNELS).map(Some),
    write: |value, _, out| _ = out.text(CHANNELS[value as usize & 3]),
    default: None,
};

const DIMENSION_PREFIX: &str = "SQ_RSRC_IMG_";

pub(super) const DIMENSION: Notation = Notation {
    form: "dim:SQ_RSRC_IMG_*",
    read: |cursor, Context { gpu, .. }| {
        if !cursor.eat_key("dim") {
            return Ok(None);
        }
        if cursor
            .rest()
            .get(..DIMENSION_PREFIX.len())
            .is_some_and(|head| head.eq_ignore_ascii_case(DIMENSION_PREFIX))
        {
            cursor.advance(DIMENSION_PREFIX.len());
        }
        let names = || gpu.dimensions.iter().map(|dimension| dimension.name.as_str());
        match names().position(|name| cursor.eat_token(name)) {
            Some(index) => Ok(Some(gpu.dimensions[index].code)),
            None => Err(cursor
                .expected(&format!("a dimension ({})", names().collect::<Vec<_>>().join(", ")))),
        }
    },
    write: |value, context, out| {
        out.text(" dim:").text(DIMENSION_PREFIX);
        match context.gpu.dimension(value) {
            Some(dimension) => out.text(&dimension.name),
            None => out.decimal(value),
        };
    },
    default: None,
};

/// gfx9 gave this bit a new meaning, and gfx10 took that back.
pub(super) const R128_OR_A16: Notation = Notation {
    form: "r128",
    read: |cursor, context| Ok(cursor.eat_switch(r128_name(context.gpu)).map(u32::from)),
    write: |value, context, out| {
        if value != 0 {
            out.text(" ").text(r128_name(context.gpu));
        }
    },
    default: ZERO,
};

fn r128_name(gpu: &Gpu) -> &'static str {
    if gpu.generation == 9 { "a16" } else { "r128" }
}

/// Name, first code, and how many are numbered (0 if the name stands alone).
const TARGETS: [(&str, u32, u32); 7] = [
    ("mrt", 0, 8),
    ("mrtz", 8, 0),
    ("null", 9, 0),
    ("pos", 12, 5),
    ("prim", 20, 0),
    ("dual_src_blend", 21, 2),
    ("param", 32, 32),
];

fn target_exists(code: u32, gpu: &Gpu) -> bool {
    match code {
        9 | 32.. => gpu.generation <= 10,
        16 | 20 => gpu.generation >= 10,
        21 | 22 => gpu.generation >= 11,
        _ => true,
    }
}

fn read_target(cursor: &mut Cursor, Context { gpu, .. }: Context) -> Parsed<Option<u32>> {
    let word = cursor.word();
    let code = TARGETS.iter().find_map(|&(name, first, count)| match count {
        0 => word.eq_ignore_ascii_case(name).then_some(first),
        _ => number_after(name, word).filter(|&number| number < count).map(|number| first + number),
    });
    match code {
        Some(code) if !target_exists(code, gpu) => {
            Err(format!("{} has no export target {word}", gpu.name))
        }
        code => Ok(code),
    }
}

fn write_target(code: u32, context: Context, out: &mut Line) {
    let target =
        TARGETS.iter().find(|&&(_, first, count)| (first..first + count.max(1)).contains(&code));
    match target.filter(|_| target_exists(code, context.gpu)) {
        Some((name, _, 0)) => out.text(" ").text(name),
        Some((name, first, _)) => out.text(" ").text(name).decimal(code - first),
        None => out.text(" invalid_target_").decimal(code),
    };
}

fn number_after(prefix: &str, word: &str) -> Option<u32> {
    let (head, digits) = word.split_at_checked(prefix.len())?;
    digits.parse().ok().filter(|_| head.eq_ignore_ascii_case(prefix))
}
