//! Registers: their spelling, their numbers in a source field, and which of them a GPU has.

use super::gpu::Gpu;
use crate::syntax::{Cursor, Line, Parsed};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Register {
    pub(super) file: File,
    /// The first register of the tuple. For [`File::Special`], an index in [`SPECIALS`].
    pub(super) index: u8,
    pub(super) dwords: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum File {
    Vector,
    /// `v0.l`
    LowHalf,
    /// `v0.h`
    HighHalf,
    Accumulator,
    Scalar,
    Trap,
    Special,
}

/// The members of a register class.
#[derive(Clone, Debug, Default)]
pub(super) struct RegisterSet {
    /// In each file's mask, bit n is set if tuples of n dwords are members.
    widths: [u64; File::Special as usize],
    /// This is the highest first register of a member, in each file.
    last: [u8; File::Special as usize],
    /// Bit n stands for `SPECIALS[n]`.
    specials: u32,
}

struct Special {
    name: &'static str,
    record: &'static str,
    code: u8,
    dwords: u8,
    exists: fn(&Gpu) -> bool,
}

const fn special(
    name: &'static str,
    record: &'static str,
    code: u8,
    dwords: u8,
    exists: fn(&Gpu) -> bool,
) -> Special {
    Special { name, record, code, dwords, exists }
}

/// A pair is followed by its halves. The codes are those of gfx8 to gfx10.
const SPECIALS: [Special; 29] = [
    special("vcc", "VCC", 106, 2, |_| true),
    special("vcc_lo", "VCC_LO", 106, 1, |_| true),
    special("vcc_hi", "VCC_HI", 107, 1, |_| true),
    special("m0", "M0", 124, 1, |_| true),
    special("null", "SGPR_NULL", 125, 1, |gpu| gpu.generation >= 10),
    special("src_lds_direct", "LDS_DIRECT", 254, 1, |_| true),
    special("exec", "EXEC", 126, 2, |_| true),
    special("exec_lo", "EXEC_LO", 126, 1, |_| true),
    special("exec_hi", "EXEC_HI", 127, 1, |_| true),
    special("flat_scratch", "FLAT_SCR", 102, 2, |gpu| gpu.is(7..=9)),
    special("flat_scratch_lo", "FLAT_SCR_LO", 102, 1, |gpu| gpu.is(7..=9)),
    special("flat_scratch_hi", "FLAT_SCR_HI", 103, 1, |gpu| gpu.is(7..=9)),
    special("xnack_mask", "XNACK_MASK", 104, 2, |gpu| gpu.xnack_mask),
    special("xnack_mask_lo", "XNACK_MASK_LO", 104, 1, |gpu| gpu.xnack_mask),
    special("xnack_mask_hi", "XNACK_MASK_HI", 105, 1, |gpu| gpu.xnack_mask),
    special("tba", "TBA", 108, 2, |gpu| gpu.generation <= 8),
    special("tba_lo", "TBA_LO", 108, 1, |gpu| gpu.generation <= 8),
    special("tba_hi", "TBA_HI", 109, 1, |gpu| gpu.generation <= 8),
    special("tma", "TMA", 110, 2, |gpu| gpu.generation <= 8),
    special("tma_lo", "TMA_LO", 110, 1, |gpu| gpu.generation <= 8),
    special("tma_hi", "TMA_HI", 111, 1, |gpu| gpu.generation <= 8),
    special("src_shared_base", "SRC_SHARED_BASE", 235, 2, |gpu| gpu.generation >= 9),
    special("src_shared_limit", "SRC_SHARED_LIMIT", 236, 2, |gpu| gpu.generation >= 9),
    special("src_private_base", "SRC_PRIVATE_BASE", 237, 2, |gpu| gpu.generation >= 9),
    special("src_private_limit", "SRC_PRIVATE_LIMIT", 238, 2, |gpu| gpu.generation >= 9),
    special("src_pops_exiting_wave_id", "SRC_POPS_EXITING_WAVE_ID", 239, 1, |gpu| gpu.is(9..=10)),
    special("src_vccz", "SRC_VCCZ", 251, 1, |gpu| gpu.generation <= 10),
    special("src_execz", "SRC_EXECZ", 252, 1, |gpu| gpu.generation <= 10),
    special("src_scc", "SRC_SCC", 253, 1, |_| true),
];

const TRAP_REGISTERS: u32 = 16;
const SCALAR_REGISTERS: u32 = 106;
/// The trap registers end here on every generation, whether there are 12 or 16.
const TRAP_CODES_END: u32 = 124;

impl Register {
    pub(super) const VCC: Self = Self::special(0);
    pub(super) const VCC_LO: Self = Self::special(1);
    pub(super) const M0: Self = Self::special(3);
    pub(super) const NULL: Self = Self::special(4);
    pub(super) const LDS_DIRECT: Self = Self::special(5);
    pub(super) const EXEC_LO: Self = Self::special(7);
    pub(super) const VCCZ: Self = Self::special(26);
    pub(super) const EXECZ: Self = Self::special(27);

    /// Gives `None` if the tuple runs off the end of its file.
    pub(super) fn new(file: File, index: u32, dwords: u8) -> Option<Self> {
        (index + u32::from(dwords) <= file.size()).then_some(Self {
            file,
            index: index as u8,
            dwords,
        })
    }

    /// The condition code has a bit for each lane, so its width depends on the GPU.
    pub(super) fn vcc_of(gpu: &Gpu) -> Self {
        if gpu.wave64 { Self::VCC } else { Self::VCC_LO }
    }

    /// `v1`, `s[4:7]`, `[a0, a1]`, `v2.h`, `vcc_lo`. Says nothing of whether a GPU has it.
    pub(super) fn read(cursor: &mut Cursor) -> Parsed<Option<Self>> {
        if !cursor.eat(b'[') {
            return Self::read_named(cursor);
        }
        let element = |cursor: &mut Cursor| match Self::read_named(cursor)? {
            Some(register) if register.dwords == 1 => Ok(register),
            _ => Err("a list of registers holds single 32-bit registers".to_owned()),
        };
        let mut tuple = element(cursor)?;
        while cursor.eat(b',') {
            let next = element(cursor)?;
            tuple = tuple.followed_by(next).ok_or_else(|| {
                format!("the registers of a list must be consecutive, but {next} follows {tuple}")
            })?;
        }
        cursor.expect(b']')?;
        tuple.aligned().map(Some)
    }

    /// The scalar register with this code in a field that holds `dwords` at once.
    /// As in the hardware, the low bits of a misaligned tuple are dropped.
    pub(super) fn from_scalar_code(code: u32, dwords: u8, gpu: &Gpu) -> Option<Self> {
        let align = |index: u32| index & !(alignment(dwords) - 1);
        if code < gpu.scalar_registers() {
            return Self::new(File::Scalar, align(code), dwords);
        }
        if (first_trap_code(gpu)..TRAP_CODES_END).contains(&code) {
            return Self::new(File::Trap, align(code - first_trap_code(gpu)), dwords);
        }
        // Up to LLVM 19, llvm-mc shows a pair such as `vcc` in a wider field too, and calls it
        // invalid.
        let dwords = if gpu.release <= 19 { dwords.min(2) } else { dwords };
        (0..SPECIALS.len() as u8).map(Self::special).find(|special| {
            special.code(gpu) == code && (special.dwords == dwords || special.fits_any_width())
        })
    }

    /// The number in a 10-bit source field: bit 8 marks a vector register, bit 9 an accumulator.
    pub(super) fn code(self, gpu: &Gpu) -> u32 {
        let index = u32::from(self.index);
        match self.file {
            File::Vector | File::LowHalf | File::HighHalf => 0x100 | index,
            File::Accumulator => 0x300 | index,
            File::Scalar => index,
            File::Trap => first_trap_code(gpu) + index,
            File::Special => match u32::from(SPECIALS[usize::from(self.index)].code) {
                // gfx7 has two more SGPRs below flat_scratch, and gfx11 swaps m0 with null.
                code @ (102 | 103) if gpu.generation == 7 => code + 2,
                code @ (124 | 125) if gpu.generation >= 11 => code ^ 1,
                code => code,
            },
        }
    }

    pub(super) fn exists_on(self, gpu: &Gpu) -> bool {
        let end = u32::from(self.index) + u32::from(self.dwords);
        match self.file {
            File::Scalar => end <= gpu.scalar_registers(),
            File::Trap => first_trap_code(gpu) + end <= TRAP_CODES_END,
            File::Special => (SPECIALS[usize::from(self.index)].exists)(gpu),
            _ => true,
        }
    }

    /// Whether it has a value for each lane.
    pub(super) fn is_vector(self) -> bool {
        !matches!(self.file, File::Scalar | File::Trap | File::Special)
    }

    /// `null` and the read-only `src_*` values, which stand wherever an inline constant may.
    pub(super) fn fits_any_width(self) -> bool {
        self.file == File::Special
            && matches!(SPECIALS[usize::from(self.index)].code, 125 | 235..=253)
    }

    pub(super) fn overlaps(self, other: Self) -> bool {
        let end = |register: Self| u32::from(register.index) + u32::from(register.dwords);
        self.file == other.file
            && u32::from(self.index) < end(other)
            && u32::from(other.index) < end(self)
    }

    pub(super) fn write(self, out: &mut Line) {
        if self.file == File::Special {
            out.text(SPECIALS[usize::from(self.index)].name);
            return;
        }
        out.text(self.file.prefix());
        match self.file {
            File::LowHalf => out.decimal(self.index).text(".l"),
            File::HighHalf => out.decimal(self.index).text(".h"),
            _ if self.dwords == 1 => out.decimal(self.index),
            _ => out
                .text("[")
                .decimal(self.index)
                .text(":")
                .decimal(self.index + (self.dwords - 1))
                .text("]"),
        };
    }

    const fn special(index: u8) -> Self {
        Self { file: File::Special, index, dwords: SPECIALS[index as usize].dwords }
    }

    fn read_named(cursor: &mut Cursor) -> Parsed<Option<Self>> {
        let start = *cursor;
        let mut ahead = start;
        let word = ahead.word();
        let (prefix, number) =
            word.split_at(word.bytes().take_while(u8::is_ascii_alphabetic).count());
        let (file, first, last) = match File::with_prefix(prefix) {
            Some(file) if number.is_empty() && ahead.eat(b'[') => {
                let first = ahead.expression()?;
                let last = if ahead.eat(b':') { ahead.expression()? } else { first };
                ahead.expect(b']')?;
                (file, first, last)
            }
            Some(file) => {
                let (file, digits) = match (file, number.as_bytes()) {
                    (File::Vector, [.., b'.', b'l' | b'L']) => {
                        (File::LowHalf, &number[..number.len() - 2])
                    }
                    (File::Vector, [.., b'.', b'h' | b'H']) => {
                        (File::HighHalf, &number[..number.len() - 2])
                    }
                    _ => (file, number),
                };
                let Ok(index) = digits.parse() else { return Ok(None) };
                (file, index, index)
            }
            None => return Ok(Self::with_name(word).inspect(|_| *cursor = ahead)),
        };
        *cursor = ahead;
        let size = i64::from(file.size());
        let fault = if first > last {
            "ends before it starts".to_owned()
        } else if first < 0 || last >= size {
            format!("is out of range: the last register is {}{}", file.prefix(), size - 1)
        } else if last - first >= 32 {
            "is longer than 32 registers".to_owned()
        } else {
            return Self { file, index: first as u8, dwords: (last - first + 1) as u8 }
                .aligned()
                .map(Some);
        };
        Err(format!("`{}` {fault}", start.until(ahead)))
    }

    fn with_name(name: &str) -> Option<Self> {
        let is_named = |special: &Special| {
            name.eq_ignore_ascii_case(special.name)
                || special
                    .name
                    .strip_prefix("src_")
                    .is_some_and(|short| name.eq_ignore_ascii_case(short))
        };
        SPECIALS.iter().position(is_named).map(|index| Self::special(index as u8))
    }

    fn followed_by(self, next: Self) -> Option<Self> {
        let adjacent =
            self.file == next.file && self.index.checked_add(self.dwords) == Some(next.index);
        if self.file != File::Special {
            return (adjacent && self.dwords < 32)
                .then_some(Self { dwords: self.dwords + 1, ..self });
        }
        let is_low_half = SPECIALS[usize::from(self.index)].name.ends_with("_lo");
        (adjacent && is_low_half).then(|| Self::special(self.index - 1))
    }

    fn aligned(self) -> Parsed<Self> {
        let alignment = alignment(self.dwords);
        if matches!(self.file, File::Scalar | File::Trap) && u32::from(self.index) % alignment != 0
        {
            return Err(format!(
                "{self} is misaligned: a scalar tuple of this size starts at a multiple of {alignment}"
            ));
        }
        Ok(self)
    }
}

impl std::fmt::Display for Register {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut line = Line::default();
        self.write(&mut line);
        formatter.write_str(line.as_str())
    }
}

impl File {
    fn with_prefix(prefix: &str) -> Option<Self> {
        match prefix.as_bytes() {
            b"v" | b"V" => Some(Self::Vector),
            b"s" | b"S" => Some(Self::Scalar),
            b"a" | b"A" => Some(Self::Accumulator),
            _ if prefix.eq_ignore_ascii_case("acc") => Some(Self::Accumulator),
            _ => prefix.eq_ignore_ascii_case("ttmp").then_some(Self::Trap),
        }
    }

    fn prefix(self) -> &'static str {
        match self {
            Self::Vector | Self::LowHalf | Self::HighHalf => "v",
            Self::Accumulator => "a",
            Self::Scalar => "s",
            Self::Trap => "ttmp",
            Self::Special => "",
        }
    }

    fn size(self) -> u32 {
        match self {
            Self::Scalar => SCALAR_REGISTERS,
            Self::Trap => TRAP_REGISTERS,
            _ => 256,
        }
    }
}

impl RegisterSet {
    /// Adds the register that has this record name and spelling, if it is one that text can name.
    pub(super) fn insert(&mut self, record: &str, spelling: &str) {
        let Ok(Some(register)) = Register::read(&mut Cursor::new(spelling)) else { return };
        if register.file != File::Special {
            self.widths[register.file as usize] |= 1 << register.dwords;
            self.last[register.file as usize] =
                self.last[register.file as usize].max(register.index);
        } else if register == Register::NULL
            || SPECIALS[usize::from(register.index)].record == record
        {
            // Several records share a spelling. Text means the one in SPECIALS, or any `null`.
            self.specials |= 1 << register.index;
        }
    }

    pub(super) fn contains(&self, register: Register) -> bool {
        match register.file {
            File::Special => self.specials >> register.index & 1 != 0,
            file => {
                self.widths[file as usize] >> register.dwords & 1 != 0
                    && register.index <= self.last[file as usize]
            }
        }
    }

    /// The highest first register of any member from `file`.
    pub(super) fn last_of(&self, file: File) -> Option<u8> {
        self.has(file).then(|| self.last[file as usize])
    }

    pub(super) fn has(&self, file: File) -> bool {
        self.widths[file as usize] != 0
    }

    /// The size of the widest member, at least 1.
    pub(super) fn dwords(&self) -> u8 {
        self.widths.iter().fold(2, |all, widths| all | widths).ilog2() as u8
    }
}

fn alignment(dwords: u8) -> u32 {
    u32::from(dwords).next_power_of_two().min(4)
}

fn first_trap_code(gpu: &Gpu) -> u32 {
    if gpu.generation >= 9 { 108 } else { 112 }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn respelled(text: &str) -> String {
        match Register::read(&mut Cursor::new(text)) {
            Ok(register) => register.map_or("none".to_owned(), |register| register.to_string()),
            Err(message) => message,
        }
    }

    #[test]
    fn every_spelling_has_one_canonical_form() {
        for (text, expected) in [
            ("V[2]", "v2"),
            ("acc[ 4 : 4+3 ]", "a[4:7]"),
            ("[s4, s5]", "s[4:5]"),
            ("[exec_lo,exec_hi]", "exec"),
            ("v7.H", "v7.h"),
            ("scc", "src_scc"),
            ("v[252:255]", "v[252:255]"),
            ("vm", "none"),
            ("a16x", "none"),
        ] {
            assert_eq!(respelled(text), expected);
        }
    }

    #[test]
    fn bad_registers_are_explained() {
        for (text, expected) in [
            ("v256", "`v256` is out of range: the last register is v255"),
            (
                "s[2:5]",
                "s[2:5] is misaligned: a scalar tuple of this size starts at a multiple of 4",
            ),
            ("v[3:1]", "`v[3:1]` ends before it starts"),
            ("[v1, v3]", "the registers of a list must be consecutive, but v3 follows v1"),
        ] {
            assert_eq!(respelled(text), expected);
        }
    }
}
