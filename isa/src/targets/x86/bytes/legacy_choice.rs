//! Chooses between the records that share an opcode and have no VEX, XOP or EVEX.
//!
//! Each asks for some prefixes and bears with some others. Of those that fit, the one that asks
//! for the most wins. Where llvm-mc's choice is not a CPU's, ours is llvm-mc's.

use std::cmp::Reverse;

use super::frame::Frame;
use crate::model::{InstructionId, Isa};
use crate::targets::x86::mode::Mode;
use crate::targets::x86::operation::Extension;
use crate::targets::x86::records::{Addend, Map, ModRm, Plan, Prefix, Recipe};

/// The prefixes that choose between legacy records, as bits.
const O: u8 = 1;
const A: u8 = 2;
const F3: u8 = 4;
const F2: u8 = 8;
const W: u8 = 16;
const REX2: u8 = 32;
/// Not a prefix: the mode has 64 bits.
const LONG: u8 = 64;

pub(super) const NOP: u8 = 0x90;

/// The records of one opcode. The first that fits is the one.
pub(super) struct LegacyChoice(Box<[Candidate]>);

struct Candidate {
    instruction: InstructionId,
    mod_rm: ModRm,
    /// It has a bit for each set of prefixes that the record fits.
    fits: u128,
}

impl LegacyChoice {
    /// Of two that ask for as much, the later one wins.
    pub(super) fn new(mut plans: Vec<Plan>) -> LegacyChoice {
        plans.sort_by_key(|plan| Reverse((weight(asked(plan.recipe)), plan.instruction)));
        let sets: Vec<u8> =
            (0..128).filter(|&prefixes| significant(prefixes) == prefixes).collect();
        let fits_of = |plan: &Plan| {
            let borne = sets.iter().filter(|&&prefixes| bears(plan.recipe, prefixes));
            borne.fold(0u128, |fits, prefixes| fits | 1 << prefixes)
        };
        // `nop` keeps the first opcode of `xchg`, whatever the operand size.
        let plain = |is_free: bool| {
            let plain = plans
                .iter()
                .filter(|plan| plan.recipe.addend == Addend::Nothing && plan.opcode == NOP);
            let chosen = plain.filter(|plan| (plan.recipe.prefix == Prefix::Free) == is_free);
            chosen.fold(0, |fits, plan| fits | fits_of(plan))
        };
        let kept = plain(true) & !plain(false);
        let candidate = |plan: &Plan| Candidate {
            instruction: plan.instruction,
            mod_rm: plan.recipe.mod_rm,
            fits: fits_of(plan) & if plan.recipe.addend == Addend::Register { !kept } else { !0 },
        };
        LegacyChoice(plans.iter().map(candidate).collect())
    }

    #[inline]
    pub(super) fn choose(
        &self,
        isa: &Isa,
        frame: &Frame,
        mod_rm: Option<u8>,
    ) -> Option<InstructionId> {
        let prefixes = prefixes(frame);
        let (is_16, has_66) = (frame.mode == Mode::Bits16, frame.changes_operand_size());
        let is_offset = frame.map == Map::ONE_BYTE && frame.opcode & 0xfc == 0xa0;
        if is_offset || matches!((frame.map, frame.opcode), (Map::OF, 0xae) | (Map::OF38, 0xf8)) {
            // These opcodes have a record for each width of address, as 32-bit mode names them.
            let seen = prefixes | flag(has_66, O) | flag(frame.has_address_size, A);
            return self.with(seen ^ flag(is_16, A) ^ flag(is_16 && is_offset, O), mod_rm);
        }
        let found = self.with(prefixes, mod_rm)?;
        if is_16 == has_66 || prefixes & O != 0 {
            return Some(found);
        }
        // The operands have 16 bits, though no prefix that counts has said so.
        self.with(prefixes | O, mod_rm)
            .filter(|&narrow| is_narrowed(isa, found, narrow))
            .or(Some(found))
    }

    /// Whether the prefixes make an instruction with some ModRM byte.
    pub(super) fn wants_mod_rm(&self, frame: &Frame) -> bool {
        let bit = 1 << significant(prefixes(frame));
        self.0.iter().any(|it| it.fits & bit != 0 && it.mod_rm != ModRm::Absent)
    }

    /// The record that a CPU takes the bytes for, if [`is_misread`] holds.
    pub(super) fn meant(
        &self,
        found: Plan,
        frame: &Frame,
        mod_rm: Option<u8>,
    ) -> Option<InstructionId> {
        let meant = self.with(if frame.mode.is_64() { LONG } else { O }, mod_rm)?;
        let is_mandatory = found.data.plan(meant)?.recipe.prefix == Prefix::P66;
        (meant != found.instruction && (is_mandatory || frame.mode.is_64())).then_some(meant)
    }

    #[inline]
    fn with(&self, prefixes: u8, mod_rm: Option<u8>) -> Option<InstructionId> {
        let bit = 1 << significant(prefixes);
        let fits = |it: &&Candidate| it.fits & bit != 0 && it.mod_rm.accepts(mod_rm);
        self.0.iter().find(fits).map(|it| it.instruction)
    }
}

/// llvm-mc ignores SSE's prefix 66 in 16-bit mode, and takes any `push` with REX2 for `pushp`.
#[inline]
pub(super) fn is_misread(found: Plan, frame: &Frame) -> bool {
    frame.mode == Mode::Bits16 && frame.mandatory == Some(Prefix::P66)
        || found.recipe.needs_rex2() && found.recipe.is_wide && !frame.w
}

/// The prefixes that count, as 32-bit mode would have them.
#[inline]
fn prefixes(frame: &Frame) -> u8 {
    let is_16 = frame.mode == Mode::Bits16;
    let is_pause = frame.opcode == NOP && frame.repeat == Some(Prefix::F3);
    let sizes = flag(frame.has_address_size && !frame.w, A);
    let mut prefixes = match frame.mandatory {
        Some(Prefix::P66) => sizes | flag(!is_16, O),
        Some(prefix) => repeat_flag(prefix),
        None => {
            let repeat = frame.repeat.filter(|_| frame.map != Map::ONE_BYTE || is_pause);
            sizes | flag(frame.changes_operand_size() && !is_16, O) | repeat.map_or(0, repeat_flag)
        }
    };
    prefixes |= flag(frame.w, W) | flag(frame.mode.is_64(), LONG);
    match (frame.map, frame.opcode) {
        (Map::ONE_BYTE, 0x50..=0x5f | 0xa1) => {
            prefixes | flag(frame.extension == Some(Extension::Rex2), REX2)
        }
        (Map::ONE_BYTE, 0xe3) => prefixes ^ flag(is_16, A),
        (Map::ONE_BYTE, 0xe8 | 0xe9) | (Map::OF, 0x80..=0x8f) => {
            prefixes | flag(is_16 && !frame.has_operand_size, O)
        }
        _ => prefixes,
    }
}

fn flag(is_set: bool, flag: u8) -> u8 {
    if is_set { flag } else { 0 }
}

fn repeat_flag(prefix: Prefix) -> u8 {
    flag(prefix == Prefix::F3, F3) | flag(prefix == Prefix::F2, F2)
}

/// Of too many prefixes only the weightiest count: one beside W, and one beside F2 or F3.
#[inline]
fn significant(prefixes: u8) -> u8 {
    let first_of =
        |choices: &[u8]| choices.iter().map(|it| prefixes & it).find(|&it| it != 0).unwrap_or(0);
    let kept = if prefixes & REX2 != 0 {
        REX2
    } else if prefixes & W != 0 {
        W | first_of(&[F3 | F2, O, A])
    } else if prefixes & (F3 | F2) != 0 {
        F3 | F2 | first_of(&[O, A])
    } else {
        O | A
    };
    prefixes & (kept | LONG)
}

/// The prefixes that a record asks for.
fn asked(recipe: &Recipe) -> u8 {
    let is_long = recipe.is_64 == Some(true) || recipe.is_wide || recipe.address_bits == 64;
    significant(
        flag(recipe.operand_bits == 16 || recipe.prefix == Prefix::P66, O)
            | flag(recipe.address_bits == if is_long { 32 } else { 16 }, A)
            | repeat_flag(recipe.prefix)
            | flag(recipe.is_wide, W)
            | flag(recipe.needs_rex2(), REX2)
            | flag(is_long, LONG),
    )
}

/// Whether a record has the prefixes that it asks for, and bears with the others.
fn bears(recipe: &Recipe, prefixes: u8) -> bool {
    let (asked, is_long) = (asked(recipe), prefixes & LONG != 0);
    if asked & !prefixes != 0
        || is_long && (recipe.is_64 == Some(false) || recipe.address_bits == 16)
    {
        return false;
    }
    let (is_free, repeats) = (recipe.prefix == Prefix::Free, asked & (F3 | F2) != 0);
    match prefixes & !asked & !LONG {
        0 => true,
        REX2 => false,
        extra if extra & W != 0 => asked & A == 0,
        A => recipe.address_bits != 64 && (is_long || !repeats),
        O => is_free,
        extra if extra == O | A => true,
        F3 | F2 => is_free && asked & (O | A) == 0,
        extra => extra & A != 0 && is_free && is_long && asked & O == 0,
    }
}

fn weight(asked: u8) -> u8 {
    let (sizes, repeats) = (asked & (O | A), asked & (F3 | F2) != 0);
    match asked & W != 0 {
        true => 5 + flag(sizes == A, 1) + flag(repeats, 2) + flag(sizes == O, 3),
        false if sizes != 0 => 3 + flag(sizes == O | A, 1),
        false if repeats && asked & LONG != 0 => 6,
        false if repeats || asked & REX2 != 0 => 2,
        false => flag(asked & LONG != 0, 1),
    }
}

/// Whether two records' names differ only in that the second says 16 bits, as `MOVSW` does.
pub(super) fn is_narrowed(isa: &Isa, wide: InstructionId, narrow: InstructionId) -> bool {
    let (wide, narrow) = (isa.instruction(wide).name(), isa.instruction(narrow).name());
    let narrows = |pair: (u8, u8)| {
        matches!(pair, (b'L' | b'Q', b'W') | (b'3' | b'6', b'1') | (b'2' | b'4', b'6'))
    };
    wide.len() == narrow.len()
        && wide.bytes().zip(narrow.bytes()).all(|it| it.0 == it.1 || narrows(it))
}
