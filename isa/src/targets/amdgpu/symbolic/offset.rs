//! Address offsets, whose range depends on the kind of memory and on the generation.

use std::ops::RangeInclusive;

use super::notation::{Context, Notation, ZERO, read_raw};
use crate::syntax::Line;
use crate::targets::amdgpu::traits::Trait;

pub(super) const BUFFER_OR_LDS: Notation = Notation {
    form: "offset:n",
    read: |cursor, context| cursor.keyed("offset", buffer_or_lds(context).range()),
    write: |value, context, out| write_named(value, buffer_or_lds(context), out),
    default: ZERO,
};

pub(super) const FLAT: Notation = Notation {
    form: "offset:n",
    read: |cursor, context| {
        if !(cursor.eat_key("offset") || cursor.eat_key("inst_offset")) {
            return Ok(None);
        }
        match cursor.ranged("offset", flat(context).range()) {
            Ok(1..) if context.gpu.generation < 9 => {
                Err(format!("{} has no flat offsets: they came with gfx9", context.gpu.name))
            }
            offset => offset.map(Some),
        }
    },
    write: |value, context, out| write_named(value, flat(context), out),
    default: ZERO,
};

pub(super) const SCALAR: Notation = Notation {
    form: "an offset",
    read: |cursor, context| read_raw(cursor, "the offset", scalar_range(context)),
    write: write_scalar,
    default: ZERO,
};

pub(super) const SCALAR_NAMED: Notation = Notation {
    form: "offset:n",
    read: |cursor, context| cursor.keyed("offset", scalar_range(context)),
    write: |value, context, out| write_scalar(value, context, out.text(" offset:")),
    default: ZERO,
};

/// gfx6 and gfx7 count a scalar offset in dwords.
pub(super) const SCALAR_BYTE: Notation = Notation {
    read: |cursor, _| read_raw(cursor, "the offset", 0..=0xff),
    write: |value, _, out| _ = out.hex(value),
    ..SCALAR
};

/// gfx7 puts a longer one in a second dword.
pub(super) const SCALAR_LITERAL: Notation = Notation {
    read: |cursor, _| read_raw(cursor, "the offset", 0x100..=0xffff_ffff),
    default: None,
    ..SCALAR_BYTE
};

#[derive(Clone, Copy)]
enum Width {
    Signed(u32),
    Unsigned(u32),
}

impl Width {
    fn range(self) -> RangeInclusive<i64> {
        match self {
            Self::Signed(bits) => -(1 << (bits - 1))..=(1 << (bits - 1)) - 1,
            Self::Unsigned(bits) => 0..=(1 << bits) - 1,
        }
    }
}

/// Like llvm-mc, this lets an older buffer offset exceed its 12-bit field.
fn buffer_or_lds(Context { gpu, traits }: Context) -> Width {
    if gpu.generation >= 12 && !traits.has(Trait::DataShare) {
        Width::Signed(24)
    } else {
        Width::Unsigned(16)
    }
}

fn flat(Context { gpu, traits }: Context) -> Width {
    let bits = if gpu.generation == 10 { 12 } else { 13 };
    if gpu.generation >= 12 {
        Width::Signed(24)
    } else if traits.has(Trait::FlatGlobal) || traits.has(Trait::FlatScratch) {
        Width::Signed(bits)
    } else {
        Width::Unsigned(bits - 1)
    }
}

fn scalar(context: Context) -> Width {
    match context.gpu.generation {
        ..=8 => Width::Unsigned(20),
        9..=11 => Width::Signed(21),
        _ => Width::Signed(24),
    }
}

fn scalar_range(context: Context) -> RangeInclusive<i64> {
    let is_unsigned = context.traits.has(Trait::ScalarBuffer) && context.gpu.generation < 12;
    if is_unsigned { Width::Unsigned(20) } else { scalar(context) }.range()
}

fn write_named(value: u32, width: Width, out: &mut Line) {
    match width {
        _ if value == 0 => out,
        Width::Signed(bits) => out.text(" offset:").decimal(sign_extend(value, bits)),
        Width::Unsigned(_) => out.text(" offset:").decimal(value),
    };
}

fn write_scalar(value: u32, context: Context, out: &mut Line) {
    match scalar(context) {
        Width::Signed(bits) => out.hex(sign_extend(value, bits)),
        Width::Unsigned(bits) => out.hex(value & ((1 << bits) - 1)),
    };
}

/// The low `bits` bits of `value` as a signed number.
fn sign_extend(value: u32, bits: u32) -> i32 {
    crate::model::sign_extended(value.into(), bits) as i32
}
