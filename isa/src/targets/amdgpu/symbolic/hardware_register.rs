//! `hwreg(HW_REG_MODE, 4, 2)`: a run of bits in a register of the sequencer.

use super::notation::{Context, Name, Notation, name, name_of, read_name, read_raw};
use crate::syntax::{Cursor, Line, Parsed};
use crate::targets::amdgpu::gpu::Gpu;

pub(super) const HARDWARE_REGISTER: Notation =
    Notation { form: "hwreg(register, offset, size)", read, write, default: None };

/// Where a number has two names on one GPU, the first is printed.
const REGISTERS: &[Name] = &[
    name("HW_REG_MODE", 1, |_| true),
    name("HW_REG_STATUS", 2, |_| true),
    name("HW_REG_TRAPSTS", 3, |gpu| gpu.generation <= 11),
    name("HW_REG_HW_ID", 4, |gpu| gpu.generation <= 9 || gpu.release < 14),
    name("HW_REG_STATE_PRIV", 4, |gpu| gpu.generation >= 12),
    name("HW_REG_GPR_ALLOC", 5, |_| true),
    name("HW_REG_LDS_ALLOC", 6, |_| true),
    name("HW_REG_IB_STS", 7, |_| true),
    name("HW_REG_PERF_SNAPSHOT_DATA", 10, |gpu| gpu.generation >= 12),
    name("HW_REG_PERF_SNAPSHOT_PC_LO", 11, |gpu| gpu.generation >= 12),
    name("HW_REG_PERF_SNAPSHOT_PC_HI", 12, |gpu| gpu.generation >= 12),
    name("HW_REG_SH_MEM_BASES", 15, |gpu| gpu.is(9..=11)),
    name("HW_REG_PERF_SNAPSHOT_DATA1", 15, |gpu| gpu.generation >= 12),
    name("HW_REG_TBA_LO", 16, has_trap_bases),
    name("HW_REG_PERF_SNAPSHOT_DATA2", 16, |gpu| gpu.generation >= 12),
    name("HW_REG_TBA_HI", 17, has_trap_bases),
    name("HW_REG_EXCP_FLAG_PRIV", 17, |gpu| gpu.generation >= 12),
    name("HW_REG_TMA_LO", 18, has_trap_bases),
    name("HW_REG_PERF_SNAPSHOT_PC_LO", 18, |gpu| gpu.generation == 11),
    name("HW_REG_EXCP_FLAG_USER", 18, |gpu| gpu.generation >= 12),
    name("HW_REG_TMA_HI", 19, has_trap_bases),
    name("HW_REG_PERF_SNAPSHOT_PC_HI", 19, |gpu| gpu.generation == 11),
    name("HW_REG_TRAP_CTRL", 19, |gpu| gpu.generation >= 12),
    name("HW_REG_XCC_ID", 20, |gpu| gpu.gfx940),
    name("HW_REG_FLAT_SCR_LO", 20, |gpu| gpu.is(10..=11)),
    name("HW_REG_SCRATCH_BASE_LO", 20, |gpu| gpu.generation >= 12),
    name("HW_REG_SQ_PERF_SNAPSHOT_DATA", 21, |gpu| gpu.gfx940),
    name("HW_REG_FLAT_SCR_HI", 21, |gpu| gpu.is(10..=11)),
    name("HW_REG_SCRATCH_BASE_HI", 21, |gpu| gpu.generation >= 12),
    name("HW_REG_SQ_PERF_SNAPSHOT_DATA1", 22, |gpu| gpu.gfx940),
    name("HW_REG_XNACK_MASK", 22, |gpu| gpu.generation == 10 && !gpu.gfx10_b),
    name("HW_REG_SQ_PERF_SNAPSHOT_PC_LO", 23, |gpu| gpu.gfx940),
    name("HW_REG_HW_ID1", 23, |gpu| gpu.generation >= 10 && gpu.release >= 14),
    name("HW_REG_HW_ID", 23, |gpu| gpu.generation == 10 && gpu.release >= 14),
    name("HW_REG_SQ_PERF_SNAPSHOT_PC_HI", 24, |gpu| gpu.gfx940),
    name("HW_REG_HW_ID2", 24, |gpu| gpu.generation >= 10 && gpu.release >= 14),
    name("HW_REG_POPS_PACKER", 25, |gpu| gpu.generation == 10),
    name("HW_REG_PERF_SNAPSHOT_DATA", 27, |gpu| gpu.generation == 11),
    name("HW_REG_SHADER_CYCLES", 29, |gpu| gpu.gfx10_b && gpu.generation <= 11),
    name("HW_REG_SHADER_CYCLES_LO", 29, |gpu| gpu.generation >= 12),
    name("HW_REG_SHADER_CYCLES_HI", 30, |gpu| gpu.generation >= 12),
    name("HW_REG_DVGPR_ALLOC_LO", 31, |gpu| gpu.generation >= 12),
    name("HW_REG_DVGPR_ALLOC_HI", 32, |gpu| gpu.generation >= 12),
];

fn has_trap_bases(gpu: &Gpu) -> bool {
    gpu.generation == 10 || (gpu.generation == 9 && gpu.release >= 15)
}

fn read(cursor: &mut Cursor, context: Context) -> Parsed<Option<u32>> {
    let read_id = |cursor: &mut Cursor| {
        let named = read_name(cursor, "a hardware register", REGISTERS, context.gpu)?;
        named.map_or_else(|| cursor.ranged("the hardware register", 0..=63), Ok)
    };
    let read_offset = |cursor: &mut Cursor| cursor.ranged("the bit offset", 0..=31);
    let read_size = |cursor: &mut Cursor| cursor.ranged("the size in bits", 1..=32);
    let (mut id, mut offset, mut size) = (None, None, None);
    if cursor.eat_call("hwreg") {
        id = Some(read_id(cursor)?);
        if cursor.eat(b',') {
            offset = Some(read_offset(cursor)?);
            cursor.expect(b',')?;
            size = Some(read_size(cursor)?);
        }
        cursor.expect(b')')?;
    } else if cursor.eat(b'{') {
        while !cursor.eat(b'}') {
            if id.or(offset).or(size).is_some() {
                cursor.expect(b',')?;
            }
            if id.is_none() && cursor.eat_key("id") {
                id = Some(read_id(cursor)?);
            } else if offset.is_none() && cursor.eat_key("offset") {
                offset = Some(read_offset(cursor)?);
            } else if size.is_none() && cursor.eat_key("size") {
                size = Some(read_size(cursor)?);
            } else {
                return Err(cursor.expected("`id:`, `offset:` or `size:`, each at most once"));
            }
        }
    } else {
        return read_raw(cursor, "the hardware register operand", 0..=0xffff);
    }
    Ok(Some(id.unwrap_or(0) | offset.unwrap_or(0) << 6 | (size.unwrap_or(32) - 1) << 11))
}

fn write(value: u32, context: Context, out: &mut Line) {
    let (id, offset, size) = (value & 63, value >> 6 & 31, (value >> 11 & 31) + 1);
    out.text("hwreg(");
    match name_of(REGISTERS, id, context.gpu) {
        Some(name) => out.text(name),
        None => out.decimal(id),
    };
    if (offset, size) != (0, 32) {
        out.text(", ").decimal(offset).text(", ").decimal(size);
    }
    out.text(")");
}
