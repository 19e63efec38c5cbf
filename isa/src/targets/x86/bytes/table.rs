//! Finds the record that a frame and its ModRM byte stand for.
//!
//! Several records can share an opcode. Each asks for some prefixes and bears with some others,
//! and of those that fit, the one that asks for the most wins. Where llvm-mc's choice is not a
//! CPU's, as for SSE's prefix 66 in 16-bit mode, we follow llvm-mc and say so in a note.

use super::frame::{Fault, Frame};
use crate::model::{InstructionId, Isa};
use crate::targets::x86::mode::Mode;
use crate::targets::x86::operation::{Extension, Role};
use crate::targets::x86::records::{Addend, Data, Map, ModRm, Plan, Prefix, Recipe, Scheme};

/// The prefixes that choose between legacy records, as bits.
const O: u8 = 1;
const A: u8 = 2;
const F3: u8 = 4;
const F2: u8 = 8;
const W: u8 = 16;
const REX2: u8 = 32;
/// Not a prefix: the mode has 64 bits.
const LONG: u8 = 64;

/// The maps of legacy instructions, VEX and EVEX, then those of XOP and 3DNow!.
const MAP_COUNT: usize = Map::THREE_D_NOW.0 as usize + 1;
const NOP: u8 = 0x90;

pub(crate) struct DecodeTable {
    /// For each scheme, map and opcode, where its run of `entries` starts.
    starts: Vec<u32>,
    entries: Vec<Entry>,
}

#[derive(Clone, Copy)]
struct Entry {
    instruction: InstructionId,
    mod_rm: ModRm,
}

/// One search of the table.
#[derive(Clone, Copy)]
struct Search<'a> {
    data: &'a Data,
    frame: &'a Frame,
    entries: &'a [Entry],
    mod_rm: Option<u8>,
}

impl DecodeTable {
    pub(crate) fn new(data: &Data) -> DecodeTable {
        let mut keyed = Vec::new();
        for plan in data.plans().filter(|plan| plan.recipe.is_decodable) {
            let Recipe { scheme, map, mod_rm, addend, .. } = *plan.recipe;
            let entry = Entry { instruction: plan.instruction, mod_rm };
            let opcodes = plan.opcode..=plan.opcode.saturating_add(addend.count() - 1);
            keyed.extend(opcodes.map(|opcode| (key(scheme, map, opcode), entry)));
        }
        // A counting sort, which keeps each run in the order of the instructions.
        let mut starts = vec![0; key(Scheme::Evex, Map::THREE_D_NOW, u8::MAX) + 2];
        keyed.iter().for_each(|(key, _)| starts[*key] += 1);
        (1..starts.len()).for_each(|index| starts[index] += starts[index - 1]);
        let mut entries: Vec<Entry> = keyed.iter().map(|(_, entry)| *entry).collect();
        for (key, entry) in keyed.into_iter().rev() {
            starts[key] -= 1;
            entries[starts[key] as usize] = entry;
        }
        DecodeTable { starts, entries }
    }

    #[inline]
    pub(crate) fn find<'a>(
        &self,
        isa: &Isa,
        data: &'a Data,
        frame: &Frame,
        bytes: &[u8],
    ) -> Result<Plan<'a>, Fault> {
        let mod_rm = bytes.get(frame.end).copied();
        // With REX.B, the opcode of `nop` is an exchange like its neighbours.
        let is_exchange = (frame.map, frame.opcode) == (Map::ONE_BYTE, NOP) && frame.b & 8 != 0;
        let entries = self.run(frame, frame.opcode + u8::from(is_exchange));
        let search = Search { data, frame, entries, mod_rm };
        let found = match frame.scheme() {
            Scheme::Legacy => search.legacy(isa),
            _ => search.vector(isa),
        };
        found.and_then(|id| data.plan(id)).ok_or_else(|| {
            let has_mod_rm = entries.iter().any(|entry| entry.mod_rm != ModRm::Absent);
            match frame.mod_rm_size(&bytes[frame.end..]) {
                _ if !has_mod_rm || !search.knows_prefixes() => Fault::Undefined(frame.end),
                Some(size) => Fault::Undefined(frame.end + size),
                None => Fault::Truncated,
            }
        })
    }

    /// The record that a CPU takes the bytes for, where llvm-mc is known to find another.
    #[inline]
    pub(crate) fn misreading(
        &self,
        found: Plan,
        frame: &Frame,
        bytes: &[u8],
    ) -> Option<InstructionId> {
        let prefixes = match frame.mandatory {
            Some(Prefix::P66) if frame.mode == Mode::Bits16 => O,
            // Without W, REX2 only extends the register of an ordinary `push` or `pop`.
            _ if found.recipe.needs_rex2() && found.recipe.is_wide && !frame.w => LONG,
            _ => return None,
        };
        let (entries, mod_rm) = (self.run(frame, frame.opcode), bytes.get(frame.end).copied());
        let meant = Search { data: found.data, frame, entries, mod_rm }.with_prefixes(prefixes)?;
        let is_mandatory = found.data.plan(meant)?.recipe.prefix == Prefix::P66;
        (meant != found.instruction && (is_mandatory || prefixes == LONG)).then_some(meant)
    }

    fn run(&self, frame: &Frame, opcode: u8) -> &[Entry] {
        let key = key(frame.scheme(), frame.map, opcode);
        &self.entries[self.starts[key] as usize..self.starts[key + 1] as usize]
    }
}

/// VEX and XOP have no map in common.
fn key(scheme: Scheme, map: Map, opcode: u8) -> usize {
    let (scheme, map) = match (scheme, usize::from(map.0)) {
        (Scheme::Legacy, map) => (0, map),
        (Scheme::Vex, map @ ..8) | (Scheme::Xop, map @ 8..) => (1, map),
        (Scheme::Vex | Scheme::Xop, _) => (1, 0),
        (Scheme::Evex, map) => (2, map),
    };
    (scheme * MAP_COUNT + map) * 256 + usize::from(opcode)
}

impl<'a> Search<'a> {
    /// Those that ModRM allows, in the order of the instructions.
    #[inline]
    fn plans(self) -> impl Iterator<Item = Plan<'a>> {
        let accepts = move |it: &&Entry| {
            self.mod_rm.map_or(it.mod_rm == ModRm::Absent, |byte| it.mod_rm.accepts(byte))
        };
        self.entries.iter().filter(accepts).filter_map(move |it| self.data.plan(it.instruction))
    }

    /// Whether another ModRM byte would have made an instruction.
    fn knows_prefixes(self) -> bool {
        let mut plans = self.entries.iter().filter_map(|it| self.data.plan(it.instruction));
        plans.any(|plan| match self.frame.scheme() {
            Scheme::Legacy => bears(plan.recipe, significant(self.prefixes())),
            _ => self.exactness(plan, self.frame.w, self.frame.pp).is_some(),
        })
    }

    #[inline]
    fn legacy(self, isa: &Isa) -> Option<InstructionId> {
        let (frame, prefixes) = (self.frame, self.prefixes());
        let (is_16, has_66) = (frame.mode == Mode::Bits16, frame.changes_operand_size());
        let is_offset = frame.map == Map::ONE_BYTE && frame.opcode & 0xfc == 0xa0;
        if is_offset || matches!((frame.map, frame.opcode), (Map::OF, 0xae) | (Map::OF38, 0xf8)) {
            // These opcodes have a record for each width of address, and name it as 32-bit mode does.
            let seen = prefixes | flag(has_66, O) | flag(frame.has_address_size, A);
            return self.with_prefixes(seen ^ flag(is_16, A) ^ flag(is_16 && is_offset, O));
        }
        let found = self.with_prefixes(prefixes);
        if is_16 == has_66 || prefixes & O != 0 {
            return found;
        }
        // The operands have 16 bits, though no prefix that counts has said so.
        let narrow = self.with_prefixes(prefixes | O);
        narrow.filter(|&narrow| found.is_some_and(|it| is_narrowed(isa, it, narrow))).or(found)
    }

    /// The prefixes that count, as 32-bit mode would have them.
    #[inline]
    fn prefixes(self) -> u8 {
        let frame = self.frame;
        let is_16 = frame.mode == Mode::Bits16;
        let is_pause = frame.opcode == NOP && frame.repeat == Some(Prefix::F3);
        let sizes = flag(frame.has_address_size && !frame.w, A);
        let mut prefixes = match frame.mandatory {
            Some(Prefix::P66) => sizes | flag(!is_16, O),
            Some(prefix) => repeat_flag(prefix),
            None => {
                let repeat = frame.repeat.filter(|_| frame.map != Map::ONE_BYTE || is_pause);
                sizes
                    | flag(frame.changes_operand_size() && !is_16, O)
                    | repeat.map_or(0, repeat_flag)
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

    #[inline]
    fn with_prefixes(self, prefixes: u8) -> Option<InstructionId> {
        let prefixes = significant(prefixes);
        let mut best: Option<(u8, Plan)> = None;
        for plan in self.plans().filter(|plan| bears(plan.recipe, prefixes)) {
            let weight = weight(asked(plan.recipe));
            // `nop` keeps the first opcode of `xchg`, whatever the operand size.
            let yields = |other: Plan| {
                plan.recipe.addend == Addend::Register
                    && other.recipe.addend == Addend::Nothing
                    && other.recipe.prefix == Prefix::Free
            };
            if best.is_none_or(|(other_weight, other)| weight >= other_weight && !yields(other)) {
                best = Some((weight, plan));
            }
        }
        best.map(|(_, plan)| plan.instruction)
    }

    fn vector(self, isa: &Isa) -> Option<InstructionId> {
        let frame = self.frame;
        let with = |w, pp| {
            let rated = self.plans().filter_map(|plan| Some((self.exactness(plan, w, pp)?, plan)));
            rated.max_by_key(|(exactness, _)| *exactness).map(|(_, plan)| plan.instruction)
        };
        let mut found = with(frame.w, frame.pp)?;
        if frame.w && !frame.mode.is_64() {
            // Here W cannot ask for a 64-bit register, and is ignored where it would.
            if !isa.instruction(found).name().contains("64") {
                return Some(found);
            }
            found = with(false, frame.pp)?;
        }
        let is_16 = (frame.mode == Mode::Bits16) != frame.changes_operand_size();
        let narrow = is_16.then(|| with(frame.w && frame.mode.is_64(), Prefix::P66)).flatten();
        narrow.filter(|&narrow| is_narrowed(isa, found, narrow)).or(Some(found))
    }

    /// How many of W and the length a record asks for, if it fits a VEX, XOP or EVEX prefix.
    fn exactness(self, plan: Plan, w: bool, pp: Prefix) -> Option<u8> {
        let (frame, recipe) = (self.frame, plan.recipe);
        let is_promoted = frame.map == Map::PROMOTED;
        let has_nf = frame.aaa & 4 != 0;
        if recipe.has_nf {
            let fits_size = (recipe.is_wide == w || recipe.ignores_width && w)
                && (w || (recipe.prefix == Prefix::P66) == (pp == Prefix::P66));
            let is_flag = has_nf && (is_promoted || pp == Prefix::Forbidden);
            return (is_flag && fits_size && recipe.has_b == frame.has_b).then_some(0);
        }
        let is_masked = match is_promoted {
            true => has_nf && !plan.has(Role::Flags),
            false => frame.aaa != 0,
        };
        let has_avx10_2 = self.data.release.has_avx10_2();
        let has_u = has_avx10_2 && frame.has_b && frame.has_u && self.mod_rm >= Some(0xc0);
        let length = if has_u { 0 } else { frame.length.min(2) };
        let is_overridden = has_avx10_2
            && w
            && recipe.is_wide
            && frame.scheme() == Scheme::Evex
            && length == 0
            && !recipe.is_masked
            && (pp, recipe.prefix.pp()) == (Prefix::P66, 0);
        let is_narrow = is_promoted
            && frame.opcode == 0xf8
            && frame.has_address_size != (frame.mode == Mode::Bits16);
        let fits = (recipe.prefix.pp() == pp.pp() || is_overridden)
            && (recipe.is_wide == w || recipe.ignores_width && w)
            && (recipe.stored_length() == length
                || recipe.ignores_length && recipe.stored_length() == 0)
            && recipe.is_zeroing == frame.is_zeroing
            && recipe.is_masked == (is_masked || frame.is_zeroing)
            && (recipe.has_b, recipe.has_u) == (frame.has_b, has_u)
            && (recipe.address_bits == 32) == is_narrow;
        fits.then_some(
            u8::from(recipe.is_wide || recipe.stored_length() > 0) * 2 + u8::from(!is_overridden),
        )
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

/// The prefixes that a legacy record asks for.
#[inline]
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

/// Whether a legacy record has the prefixes that it asks for, and bears with the others.
#[inline]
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

/// Whether two records' names differ only in that the second says 16 bits, as `MOV16rr` and `MOVSW` do.
fn is_narrowed(isa: &Isa, wide: InstructionId, narrow: InstructionId) -> bool {
    let (wide, narrow) = (isa.instruction(wide).name(), isa.instruction(narrow).name());
    let narrows = |pair: (u8, u8)| {
        matches!(pair, (b'L' | b'Q', b'W') | (b'3' | b'6', b'1') | (b'2' | b'4', b'6'))
    };
    wide.len() == narrow.len()
        && wide.bytes().zip(narrow.bytes()).all(|it| it.0 == it.1 || narrows(it))
}
