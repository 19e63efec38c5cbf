//! `sendmsg(MSG_GS, GS_OP_EMIT, 0)`: a message, its operation and its stream.

use super::notation::{Context, Name, Notation, name, name_of, read_name, read_raw};
use crate::syntax::{Cursor, Line, Parsed};
use crate::targets::amdgpu::gpu::Gpu;

pub(super) const MESSAGE: Notation =
    Notation { form: "sendmsg(message, operation, stream)", read, write, default: None };

const GEOMETRY: u32 = 2;
const GEOMETRY_DONE: u32 = 3;
const SYSTEM: u32 = 15;

const MESSAGES: &[Name] = &[
    name("MSG_INTERRUPT", 1, |_| true),
    name("MSG_GS", GEOMETRY, |gpu| gpu.generation <= 10),
    name("MSG_HS_TESSFACTOR", 2, |gpu| gpu.generation >= 11),
    name("MSG_GS_DONE", GEOMETRY_DONE, |gpu| gpu.generation <= 10),
    name("MSG_DEALLOC_VGPRS", 3, |gpu| gpu.generation >= 11),
    name("MSG_SAVEWAVE", 4, |gpu| gpu.is(8..=10)),
    name("MSG_STALL_WAVE_GEN", 5, |gpu| gpu.is(9..=11)),
    name("MSG_HALT_WAVES", 6, |gpu| gpu.is(9..=11)),
    name("MSG_ORDERED_PS_DONE", 7, |gpu| gpu.is(9..=10)),
    name("MSG_EARLY_PRIM_DEALLOC", 8, |gpu| gpu.is(9..=10)),
    name("MSG_GS_ALLOC_REQ", 9, |gpu| gpu.generation >= 9),
    name("MSG_GET_DOORBELL", 10, |gpu| gpu.is(9..=10)),
    name("MSG_GET_DDID", 11, |gpu| gpu.generation == 10),
    name("MSG_SYSMSG", SYSTEM, |_| true),
    name("MSG_RTN_GET_DOORBELL", 128, |gpu| gpu.generation >= 11),
    name("MSG_RTN_GET_DDID", 129, |gpu| gpu.generation >= 11),
    name("MSG_RTN_GET_TMA", 130, |gpu| gpu.generation >= 11),
    name("MSG_RTN_GET_REALTIME", 131, |gpu| gpu.generation >= 11),
    name("MSG_RTN_SAVE_WAVE", 132, |gpu| gpu.generation >= 11),
    name("MSG_RTN_GET_TBA", 133, |gpu| gpu.generation >= 11),
    name("MSG_RTN_GET_TBA_TO_PC", 134, |gpu| gpu.generation >= 11),
    name("MSG_RTN_GET_SE_AID_ID", 135, |gpu| gpu.generation >= 12),
];

const SYSTEM_OPERATIONS: &[Name] = &[
    name("SYSMSG_OP_ECC_ERR_INTERRUPT", 1, |_| true),
    name("SYSMSG_OP_REG_RD", 2, |_| true),
    name("SYSMSG_OP_HOST_TRAP_ACK", 3, |gpu| gpu.generation <= 8 || gpu.release < 19),
    name("SYSMSG_OP_TTRACE_PC", 4, |_| true),
];

const GEOMETRY_OPERATIONS: &[Name] = &[
    name("GS_OP_NOP", 0, |_| true),
    name("GS_OP_CUT", 1, |_| true),
    name("GS_OP_EMIT", 2, |_| true),
    name("GS_OP_EMIT_CUT", 3, |_| true),
];

/// The operations that `message` must have one of. Most have none.
fn operations(message: u32, gpu: &Gpu) -> &'static [Name] {
    match message {
        SYSTEM => SYSTEM_OPERATIONS,
        GEOMETRY if gpu.generation <= 10 => &GEOMETRY_OPERATIONS[1..],
        GEOMETRY_DONE if gpu.generation <= 10 => GEOMETRY_OPERATIONS,
        _ => &[],
    }
}

fn has_stream(message: u32, operation: u32, gpu: &Gpu) -> bool {
    matches!(message, GEOMETRY | GEOMETRY_DONE) && operation != 0 && gpu.generation <= 10
}

fn message_mask(gpu: &Gpu) -> u32 {
    if gpu.generation >= 11 { 0xff } else { 0xf }
}

fn pack(message: u32, operation: u32, stream: u32) -> u32 {
    message | operation << 4 | stream << 8
}

fn read(cursor: &mut Cursor, Context { gpu, .. }: Context) -> Parsed<Option<u32>> {
    if !cursor.eat_call("sendmsg") {
        return read_raw(cursor, "the message", 0..=0xffff);
    }
    let spelled = cursor.peek_word();
    let named = read_name(cursor, "a message", MESSAGES, gpu)?;
    let message =
        named.map_or_else(|| cursor.ranged("the message", 0..=message_mask(gpu).into()), Ok)?;
    let (mut operation, mut stream) = (None, None);
    if cursor.eat(b',') {
        let names = if message == SYSTEM { SYSTEM_OPERATIONS } else { GEOMETRY_OPERATIONS };
        let named = read_name(cursor, "an operation", names, gpu)?;
        operation = Some(named.map_or_else(|| cursor.ranged("the operation", 0..=7), Ok)?);
        stream = cursor.eat(b',').then(|| cursor.ranged("the stream", 0..=3)).transpose()?;
    }
    cursor.expect(b')')?;

    // A message given by number may have any operation and stream that fit.
    if named.is_some() {
        let allowed = operations(message, gpu);
        if allowed.is_empty() && operation.is_some() {
            return Err(format!("{spelled} takes no operation"));
        }
        if !allowed.is_empty()
            && operation.and_then(|operation| name_of(allowed, operation, gpu)).is_none()
        {
            let names: Vec<_> =
                allowed.iter().filter(|name| (name.exists)(gpu)).map(|name| name.text).collect();
            return Err(format!("{spelled} needs one of the operations {}", names.join(", ")));
        }
        if stream.is_some() && !has_stream(message, operation.unwrap_or(0), gpu) {
            return Err(format!("this operation of {spelled} takes no stream"));
        }
    }
    Ok(Some(pack(message, operation.unwrap_or(0), stream.unwrap_or(0))))
}

fn write(value: u32, Context { gpu, .. }: Context, out: &mut Line) {
    let message = value & message_mask(gpu);
    let (operation, stream) =
        if gpu.generation >= 11 { (0, 0) } else { (value >> 4 & 7, value >> 8 & 3) };
    let allowed = operations(message, gpu);
    let operation_name = name_of(allowed, operation, gpu);
    let has_stream = has_stream(message, operation, gpu);
    let is_meaningful = (operation_name.is_some() || (allowed.is_empty() && operation == 0))
        && (has_stream || stream == 0);
    match name_of(MESSAGES, message, gpu) {
        Some(name) if is_meaningful => {
            out.text("sendmsg(").text(name);
            if let Some(name) = operation_name {
                out.text(", ").text(name);
            }
            if has_stream {
                out.text(", ").decimal(stream);
            }
            out.text(")")
        }
        _ if pack(message, operation, stream) == value => out
            .text("sendmsg(")
            .decimal(message)
            .text(", ")
            .decimal(operation)
            .text(", ")
            .decimal(stream)
            .text(")"),
        _ => out.decimal(value),
    };
}
