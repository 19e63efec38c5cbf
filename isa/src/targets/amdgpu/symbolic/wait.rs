//! What a wave waits for: `s_waitcnt`, `s_waitcnt_depctr` and `s_delay_alu`.

use super::notation::{Context, Notation, read_raw};
use crate::syntax::{Cursor, Line, Parsed};
use crate::targets::amdgpu::gpu::Gpu;

pub(super) const COUNTERS: Notation = Notation {
    form: "vmcnt(n), expcnt(n) or lgkmcnt(n)",
    read: |cursor, context| {
        if cursor.at_call() {
            return read_counters(cursor, memory_counters(context.gpu), Strictness::Loose)
                .map(Some);
        }
        read_raw(cursor, "the operand", i64::MIN..=i64::MAX)
    },
    write: |value, context, out| write_counters(value, memory_counters(context.gpu), out),
    default: None,
};

pub(super) const DEPENDENCY_COUNTERS: Notation = Notation {
    form: "depctr_*(n)",
    read: |cursor, context| {
        if cursor.at_call() {
            return read_counters(cursor, dependency_counters(context.gpu), Strictness::Strict)
                .map(Some);
        }
        read_raw(cursor, "the operand", -0x8000..=0xffff)
    },
    write: |value, context, out| {
        let counters = dependency_counters(context.gpu);
        if value & !all_bits(counters) == 0 {
            write_counters(value, counters, out);
        } else {
            out.hex(value);
        }
    },
    default: None,
};

pub(super) const DELAY: Notation = Notation {
    form: "instid0(...) | instskip(...) | instid1(...)",
    read: read_delay,
    write: write_delay,
    default: None,
};

/// A count and the bits that hold it, which need not be adjacent. All ones means no wait.
struct Counter(&'static str, u32);

#[derive(Clone, Copy, PartialEq)]
enum Strictness {
    /// A counter may be repeated, and `_sat` after its name clamps its value.
    Loose,
    Strict,
}

impl Counter {
    fn limit(&self) -> u32 {
        (1 << self.1.count_ones()) - 1
    }

    fn positions(&self) -> impl Iterator<Item = (usize, u32)> {
        (0..16).filter(|position| self.1 >> position & 1 != 0).enumerate()
    }

    fn extract(&self, value: u32) -> u32 {
        self.positions().map(|(bit, position)| (value >> position & 1) << bit).sum()
    }

    fn deposit(&self, count: u32) -> u32 {
        self.positions().map(|(bit, position)| (count >> bit & 1) << position).sum()
    }
}

fn memory_counters(gpu: &Gpu) -> &'static [Counter] {
    match gpu.generation {
        ..=8 => &[Counter("vmcnt", 0x000f), Counter("expcnt", 0x0070), Counter("lgkmcnt", 0x0f00)],
        9 => &[Counter("vmcnt", 0xc00f), Counter("expcnt", 0x0070), Counter("lgkmcnt", 0x0f00)],
        10 => &[Counter("vmcnt", 0xc00f), Counter("expcnt", 0x0070), Counter("lgkmcnt", 0x3f00)],
        _ => &[Counter("vmcnt", 0xfc00), Counter("expcnt", 0x0007), Counter("lgkmcnt", 0x03f0)],
    }
}

fn dependency_counters(gpu: &Gpu) -> &'static [Counter] {
    const COUNTERS: &[Counter] = &[
        Counter("depctr_hold_cnt", 0x0080),
        Counter("depctr_sa_sdst", 0x0001),
        Counter("depctr_va_vdst", 0xf000),
        Counter("depctr_va_sdst", 0x0e00),
        Counter("depctr_va_ssrc", 0x0100),
        Counter("depctr_va_vcc", 0x0002),
        Counter("depctr_vm_vsrc", 0x001c),
    ];
    if gpu.gfx10_b { COUNTERS } else { &COUNTERS[1..] }
}

fn all_bits(counters: &[Counter]) -> u32 {
    counters.iter().map(|counter| counter.1).sum()
}

/// `name(n)` to the end of the line, with blanks, `&` or `,` between.
fn read_counters(cursor: &mut Cursor, counters: &[Counter], strictness: Strictness) -> Parsed<u32> {
    let mut value = all_bits(counters);
    let mut seen = 0;
    loop {
        let start = *cursor;
        let word = cursor.word();
        let (name, saturates) = match word.split_at_checked(word.len().saturating_sub(4)) {
            Some((name, suffix))
                if strictness == Strictness::Loose && suffix.eq_ignore_ascii_case("_sat") =>
            {
                (name, true)
            }
            _ => (word, false),
        };
        let Some(counter) = counters.iter().find(|counter| counter.0.eq_ignore_ascii_case(name))
        else {
            let names: Vec<_> = counters.iter().map(|counter| counter.0).collect();
            return Err(start.expected(&format!("a counter ({})", names.join(", "))));
        };
        if strictness == Strictness::Strict && seen & counter.1 != 0 {
            return Err(format!("{name} is given twice"));
        }
        seen |= counter.1;
        cursor.expect(b'(')?;
        let count = if saturates {
            (cursor.expression()? as u64).min(counter.limit().into()) as u32
        } else {
            cursor.ranged(counter.0, 0..=counter.limit().into())?
        };
        cursor.expect(b')')?;
        value = value & !counter.1 | counter.deposit(count);
        if !(cursor.eat(b'&') || cursor.eat(b',')) && cursor.at_end() {
            return Ok(value);
        }
    }
}

/// The counters that wait, or all of them if none does.
fn write_counters(value: u32, counters: &[Counter], out: &mut Line) {
    let waits = |counter: &Counter| value & counter.1 != counter.1;
    let any_waits = counters.iter().any(waits);
    let mut separator = "";
    for counter in counters.iter().filter(|counter| waits(counter) || !any_waits) {
        out.text(separator).text(counter.0).text("(").decimal(counter.extract(value)).text(")");
        separator = " ";
    }
}

struct DelayField {
    name: &'static str,
    shift: u32,
    mask: u32,
    values: &'static [&'static str],
}

const DEPENDENCIES: &[&str] = &[
    "NO_DEP",
    "VALU_DEP_1",
    "VALU_DEP_2",
    "VALU_DEP_3",
    "VALU_DEP_4",
    "TRANS32_DEP_1",
    "TRANS32_DEP_2",
    "TRANS32_DEP_3",
    "FMA_ACCUM_CYCLE_1",
    "SALU_CYCLE_1",
    "SALU_CYCLE_2",
    "SALU_CYCLE_3",
];

const DELAY_FIELDS: [DelayField; 3] = [
    DelayField { name: "instid0", shift: 0, mask: 15, values: DEPENDENCIES },
    DelayField {
        name: "instskip",
        shift: 4,
        mask: 7,
        values: &["SAME", "NEXT", "SKIP_1", "SKIP_2", "SKIP_3", "SKIP_4"],
    },
    DelayField { name: "instid1", shift: 7, mask: 15, values: DEPENDENCIES },
];

fn read_delay(cursor: &mut Cursor, _: Context) -> Parsed<Option<u32>> {
    if !cursor.at_call() {
        return read_raw(cursor, "the delay", i64::MIN..=i64::MAX);
    }
    let mut value = 0;
    loop {
        let Some(field) = DELAY_FIELDS.iter().find(|field| cursor.eat_call(field.name)) else {
            return Err(cursor.expected("instid0(...), instskip(...) or instid1(...)"));
        };
        value |= cursor.choice(field.name, field.values)? << field.shift;
        cursor.expect(b')')?;
        if !cursor.eat(b'|') {
            return Ok(Some(value));
        }
    }
}

fn write_delay(value: u32, _: Context, out: &mut Line) {
    let mut separator = "";
    for field in &DELAY_FIELDS {
        let index = value >> field.shift & field.mask;
        if index != 0 {
            out.text(separator).text(field.name).text("(");
            match field.values.get(index as usize) {
                Some(name) => out.text(name),
                None => out
                    .text("/* invalid ")
                    .text(field.name.trim_end_matches(['0', '1']))
                    .text(" value */"),
            };
            out.text(")");
            separator = " | ";
        }
    }
    if separator.is_empty() {
        out.text("0");
    }
}
