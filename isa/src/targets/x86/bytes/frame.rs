//! Reads what needs no record: the prefixes, the opcode and its map.

use super::codes::{ADDRESS_SIZE, IS_PREFIX, LOCK, OPERAND_SIZE, REP, REPNE, SEGMENTS};
use crate::targets::x86::mode::Mode;
use crate::targets::x86::operation::Extension;
use crate::targets::x86::records::{Map, Prefix, Scheme};
use crate::targets::x86::registers::{Bank, Register, number};
use crate::targets::x86::release::Release;

/// The start of an instruction. No bit is inverted here, whatever the bytes do.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Frame {
    pub(super) mode: Mode,
    pub(super) has_operand_size: bool,
    pub(super) has_address_size: bool,
    pub(super) has_lock: bool,
    /// The last of F2 and F3.
    pub(super) repeat: Option<Prefix>,
    /// The prefix that stands where one that is part of the opcode would.
    pub(super) mandatory: Option<Prefix>,
    /// Whether F2 or F3 is an instruction of its own, which elides the lock of the next one.
    pub(crate) is_elision: bool,
    pub(super) segment: Register,

    pub(super) extension: Option<Extension>,
    pub(super) w: bool,
    /// These three have bits 3 and 4 of a register's number, in their places.
    pub(super) r: u8,
    pub(super) x: u8,
    pub(super) b: u8,
    pub(super) vvvv: u8,
    pub(super) pp: Prefix,
    pub(super) length: u8,
    pub(super) is_zeroing: bool,
    pub(super) has_b: bool,
    pub(super) aaa: u8,
    /// This is EVEX's bit 4 of `x`, which has another meaning too, and keeps that in every mode.
    pub(super) has_u: bool,

    pub(super) map: Map,
    pub(super) opcode: u8,
    /// These are offsets: of the first byte that is no legacy prefix, and of where ModRM would be.
    pub(super) prefix_count: usize,
    pub(super) end: usize,
}

/// Why bytes are no instruction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Fault {
    Truncated,
    /// No record has this opcode with these prefixes. It has the number of bytes that were read.
    Undefined(usize),
    Invalid(usize, &'static str),
}

impl Frame {
    /// Reads into a blank frame as llvm-mc does, for which some prefixes are instructions.
    #[inline]
    pub(crate) fn read(&mut self, bytes: &[u8], release: Release) -> Result<(), Fault> {
        self.read_with(bytes, release, true)
    }

    /// Reads bytes that are known to be one instruction.
    pub(crate) fn read_whole(&mut self, bytes: &[u8], release: Release) -> Result<(), Fault> {
        self.read_with(bytes, release, false)
    }

    pub(super) fn scheme(&self) -> Scheme {
        Scheme::of(self.extension)
    }

    pub(super) fn address_bits(&self) -> u8 {
        self.mode.address_bits(self.has_address_size)
    }

    /// Whether the prefix 66 has its effect, which REX.W takes away.
    pub(super) fn changes_operand_size(&self) -> bool {
        self.has_operand_size && !(self.w && self.mode.is_64())
    }

    /// The bytes that ModRM at the start of `bytes` takes together with its SIB and displacement.
    pub(super) fn mod_rm_size(&self, bytes: &[u8]) -> Option<usize> {
        let (mode_bits, rm) = (bytes.first()? >> 6, bytes[0] & 7);
        let (has_sib, is_absolute, long) = match self.address_bits() {
            _ if mode_bits == 3 => return Some(1),
            16 => (false, rm == 6, 2),
            // llvm-mc lets bit 4 of the base count here, though a CPU does not.
            _ if rm == number::SP => (true, bytes.get(1)? & 7 == number::BP && self.b < 16, 4),
            _ => (false, rm == number::BP, 4),
        };
        let displacement = match mode_bits {
            0 if !is_absolute => 0,
            1 => 1,
            _ => long,
        };
        Some(1 + usize::from(has_sib) + displacement)
    }

    #[inline]
    fn read_with(&mut self, bytes: &[u8], release: Release, splits: bool) -> Result<(), Fault> {
        self.read_prefixes(bytes, release, splits);
        self.prefix_count = self.end;
        self.read_extension(bytes, release, splits)?;
        self.read_opcode(bytes)
    }

    pub(crate) fn blank(mode: Mode) -> Frame {
        Frame {
            mode,
            has_operand_size: false,
            has_address_size: false,
            has_lock: false,
            repeat: None,
            mandatory: None,
            is_elision: false,
            segment: Register::ABSENT,
            extension: None,
            w: false,
            r: 0,
            x: 0,
            b: 0,
            vvvv: 0,
            pp: Prefix::Forbidden,
            length: 0,
            is_zeroing: false,
            has_b: false,
            aaa: 0,
            has_u: false,
            map: Map::ONE_BYTE,
            opcode: 0,
            prefix_count: 0,
            end: 0,
        }
    }

    fn is_rex(&self, byte: u8) -> bool {
        self.mode.is_64() && byte & 0xf0 == 0x40
    }

    /// A prefix with nothing after it is left as the opcode, as each has a record of its own.
    fn read_prefixes(&mut self, bytes: &[u8], release: Release, splits: bool) {
        while let Some(&byte) = bytes
            .get(self.end)
            .filter(|&&byte| IS_PREFIX[usize::from(byte)] || release.ignores_early_rex())
        {
            let next = bytes.get(self.end + 1).copied();
            let is_before_opcode = next.is_some_and(|it| it == 0x0f || self.is_rex(it));
            match byte {
                LOCK if splits && self.end == 0 => return,
                LOCK => self.has_lock = true,
                REP | REPNE => {
                    let Some(next) = next else { return };
                    self.is_elision = splits && elides_lock(byte, next);
                    if self.is_elision {
                        return;
                    }
                    self.repeat = Some(if byte == REP { Prefix::F3 } else { Prefix::F2 });
                    let is_rex2 = next == 0xd5 && self.mode.is_64() && release.has_apx();
                    if is_before_opcode || is_rex2 || next == OPERAND_SIZE {
                        self.mandatory = self.repeat;
                    }
                }
                OPERAND_SIZE => {
                    self.has_operand_size = true;
                    self.mandatory = self.mandatory.or(is_before_opcode.then_some(Prefix::P66));
                }
                ADDRESS_SIZE => self.has_address_size = true,
                0x26 | 0x2e | 0x36 | 0x3e | 0x64 | 0x65 => {
                    let number = SEGMENTS.iter().position(|&it| it == byte).unwrap_or(0);
                    self.segment = Register::new(Bank::Segment, number as u8);
                }
                _ if self.is_rex(byte)
                    && release.ignores_early_rex()
                    && next.is_some_and(|it| self.overrides_rex(it, &bytes[self.end + 2..])) => {}
                _ => return,
            }
            if next.is_none() {
                return;
            }
            self.end += 1;
        }
    }

    /// Whether a byte after REX is another prefix. `rest` follows it.
    fn overrides_rex(&self, byte: u8, rest: &[u8]) -> bool {
        self.is_rex(byte)
            || IS_PREFIX[usize::from(byte)]
            || matches!(byte, 0x62 | 0xc4 | 0xc5 | 0xd5)
            || byte == 0x8f && rest.first().is_some_and(|next| next & 0x38 != 0)
    }

    /// Outside 64-bit mode VEX and EVEX share their first bytes with instructions that need an address.
    fn read_extension(
        &mut self,
        bytes: &[u8],
        release: Release,
        splits: bool,
    ) -> Result<(), Fault> {
        let rest = &bytes[self.end.min(bytes.len())..];
        let is_64 = self.mode.is_64();
        let is_vector = is_64 || rest.get(1).is_none_or(|&next| next >= 0xc0);
        let (extension, size) = match *rest {
            [byte] if self.is_rex(byte) && (!splits || release.ignores_early_rex()) => {
                return Ok(());
            }
            [byte, ..] if self.is_rex(byte) => (Extension::Rex, 1),
            [0xd5, ..] if is_64 && release.has_apx() => (Extension::Rex2, 2),
            [0xc5, ..] if is_vector => (Extension::Vex2, 2),
            [0xc4, ..] if is_vector => (Extension::Vex3, 3),
            [0x8f, next, ..] if next & 0x38 != 0 => (Extension::Xop, 3),
            [0x62, first, second, ..]
                if !release.has_apx() && (first & 8 != 0 || second & 4 == 0) =>
            {
                return Ok(());
            }
            [0x62, ..] if is_vector => (Extension::Evex, 4),
            _ => return Ok(()),
        };
        match (extension, rest.get(..size).ok_or(Fault::Truncated)?) {
            (Extension::Rex, &[rex]) => self.set_rex(rex & 15),
            (Extension::Rex2, &[_, payload]) => {
                self.set_rex(payload);
                self.map = Map(payload >> 7);
            }
            (Extension::Vex2, &[_, payload]) => self.set_vex(payload & 0x80 | 0x61, payload & 0x7f),
            (_, &[_, first, second]) => self.set_vex(first, second),
            (_, &[_, first, second, third]) => self.set_evex(first, second, third),
            _ => {}
        }
        if !is_64 {
            (self.r, self.x, self.b) = (0, 0, 0);
        }
        // llvm-mc takes these two for the prefix 66 itself.
        self.has_operand_size |=
            self.pp == Prefix::P66 && matches!(extension, Extension::Vex2 | Extension::Xop);
        self.extension = Some(extension);
        self.end += size;
        Ok(())
    }

    /// `bits` are as in the second byte of REX2, whose low half is as in REX.
    fn set_rex(&mut self, bits: u8) {
        let high = |bit: u8| (bits >> bit & 1) << 3 | (bits >> (bit + 4) & 1) << 4;
        (self.w, self.r, self.x, self.b) = (bits & 8 != 0, high(2), high(1), high(0));
    }

    fn set_vex(&mut self, first: u8, second: u8) {
        self.set_rex((second >> 7) << 3 | !first >> 5);
        self.map = Map(first & 31);
        self.vvvv = !second >> 3 & 15;
        self.length = second >> 2 & 1;
        self.pp = Prefix::BY_PP[usize::from(second & 3)];
    }

    fn set_evex(&mut self, first: u8, second: u8, third: u8) {
        self.set_vex(first, second);
        self.map = Map(first & 7);
        self.r |= !first & 16;
        self.b |= (first & 8) << 1;
        self.x |= (!second & 4) << 2;
        self.has_u = second & 4 == 0;
        self.vvvv |= (!third & 8) << 1;
        self.is_zeroing = third & 0x80 != 0;
        self.length = third >> 5 & 3;
        self.has_b = third & 16 != 0;
        self.aaa = third & 7;
    }

    fn read_opcode(&mut self, bytes: &[u8]) -> Result<(), Fault> {
        let rest = &bytes[self.end..];
        if self.scheme() == Scheme::Legacy && self.map == Map::ONE_BYTE {
            self.map = match rest {
                [0x0f, 0x38, ..] => Map::OF38,
                [0x0f, 0x3a, ..] => Map::OF3A,
                [0x0f, 0x0f, ..] => Map::THREE_D_NOW,
                [0x0f, ..] => Map::OF,
                _ => Map::ONE_BYTE,
            };
            self.mandatory = self.mandatory.filter(|_| self.map != Map::ONE_BYTE);
            self.end += self.map.escape().len();
        }
        let mut position = self.end;
        if self.map == Map::THREE_D_NOW {
            position += self.mod_rm_size(&bytes[self.end..]).ok_or(Fault::Truncated)?;
        } else {
            self.end += 1;
        }
        self.opcode = *bytes.get(position).ok_or(Fault::Truncated)?;
        Ok(())
    }
}

/// F2 and F3 mean this before `lock` and `xchg`, and F3 before a store too. F3 90 is `pause`.
fn elides_lock(prefix: u8, next: u8) -> bool {
    match next {
        0x90 => prefix == REPNE,
        LOCK | 0x86 | 0x87 | 0x91..=0x97 => true,
        0x88 | 0x89 | 0xc6 | 0xc7 => prefix == REP,
        _ => false,
    }
}
