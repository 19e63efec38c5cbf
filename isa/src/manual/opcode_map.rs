//! Which opcodes of a format are taken on one CPU, and which are truly free.
//!
//! An opcode that no instruction of the format has is still not free if an instruction of another
//! format can have those bits, or if another format is carved out of this one there: that one's
//! selector lies in this one's opcode, and not the other way round. Formats are compared as they
//! lie in memory, so that words of different sizes line up.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;
use serde::Serialize;
use tdgrok_tablegen::Cancellation;
use utoipa::ToSchema;

use super::formats::{Format, Pattern, bits_of, spell_bits};
use super::{Manual, Processor};
use crate::byte_order::ByteOrder;
use crate::decoder::subsets;
use crate::error::Error;
use crate::model::Instruction;

/// Each instruction on an opcode is compared with those before it, so their number is bounded.
const MOST_RESIDENTS: usize = 500;
const MOST_COLLISIONS: usize = 100;

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct OpcodeMap {
    pub format: String,
    /// Where the opcode lies in the word, such as `29-23`. It is empty if the format has only one.
    pub opcode_bits: String,
    /// The bits that select the format, such as `31-30 = 0b10`.
    pub selector: Vec<String>,
    pub taken: usize,
    pub colliding: usize,
    pub owned: usize,
    pub free: usize,
    /// They cover every opcode, in order.
    pub runs: Vec<OpcodeRun>,
}

/// A map, with the names of the numbers that its opcodes are made of.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[non_exhaustive]
pub struct OpcodeTable {
    #[serde(flatten)]
    pub map: OpcodeMap,
    /// The most significant comes first. There are none if the opcode is one number.
    pub parts: Vec<OpcodePart>,
    /// What the map lacks, if an opcode has too many instructions or collisions to list.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cut_short: Option<String>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
#[non_exhaustive]
pub struct OpcodePart {
    pub name: String,
    /// Where it lies in the word.
    pub bits: String,
    /// Where it lies in an opcode's number, and how many bits it has.
    pub shift: u32,
    pub width: u32,
}

/// Consecutive opcodes of which the same is true.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct OpcodeRun {
    pub first: u32,
    pub last: u32,
    pub state: OpcodeState,
    pub mnemonics: Vec<String>,
    /// The other formats that have these words.
    pub owners: Vec<String>,
    /// Pairs of records, with different mnemonics, that one word can be.
    pub collisions: Vec<Vec<String>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum OpcodeState {
    Taken,
    Colliding,
    /// This format does not use it, but another format has those words.
    Owned,
    Free,
}

/// All that is known of one opcode.
#[derive(Clone, Default, PartialEq)]
struct Cell<'a> {
    mnemonics: BTreeSet<&'a str>,
    owners: BTreeSet<&'a str>,
    /// One pair of records for each pair of mnemonics.
    collisions: BTreeMap<[usize; 2], [&'a str; 2]>,
    is_cut_short: bool,
}

/// A format as it lies in memory.
struct Placed<'a> {
    format: &'a Format<'a>,
    selector: Pattern,
    opcode: u128,
    /// The places of the opcode's bits, the least significant first.
    opcode_bits: Vec<u32>,
    claims: Vec<Claim<'a>>,
}

/// The words of one instruction.
#[derive(Clone, Copy)]
struct Claim<'a> {
    pattern: Pattern,
    instruction: Instruction<'a>,
    mnemonic: usize,
    /// Extensions that no CPU can have together are decoded in different namespaces.
    namespace: Option<&'a str>,
}

impl Manual {
    /// Works like [`Manual::processor`], but if both are empty, it gives the default CPU with every
    /// extension. An opcode that an extension takes is not free for a new instruction.
    pub fn widest_processor(&self, cpu: &str, changes: &str) -> Result<Processor, Error> {
        let mut processor = self.processor(cpu, changes)?;
        if cpu.trim().is_empty() && changes.trim().is_empty() && self.style.has_extensions() {
            let conventions = self.target.conventions();
            let modes =
                conventions.namespace_modes.iter().map(|(_, it)| it.trim_start_matches('-'));
            let names =
                conventions.triples.iter().flat_map(|(_, it)| it.iter().copied()).chain(modes);
            processor.fixed_features = Some(names.filter_map(|it| self.isa.feature(it)).collect());
        }
        Ok(processor)
    }

    /// The map of each format, or with a name, of that one and of any that it is split into.
    pub fn opcode_maps(&self, on: &Processor, format: &str) -> Result<Vec<OpcodeMap>, Error> {
        Ok(self.opcode_tables(on, format)?.into_iter().map(|table| table.map).collect())
    }

    /// Works like [`Manual::opcode_maps`], and names the parts of each opcode.
    pub fn opcode_tables(&self, on: &Processor, format: &str) -> Result<Vec<OpcodeTable>, Error> {
        let mut maps = self.word_maps(on);
        maps.extend(self.byte_maps(on).into_iter().map(|map| OpcodeTable {
            map,
            parts: Vec::new(),
            cut_short: None,
        }));
        let wanted = format.trim();
        let is_wanted = |OpcodeTable { map, .. }: &OpcodeTable| {
            let whole = map.format.split([',', '[']).next().unwrap_or_default().trim_end();
            wanted.is_empty()
                || [&map.format, whole].iter().any(|it| it.eq_ignore_ascii_case(wanted))
        };
        if !wanted.is_empty() && !maps.iter().any(is_wanted) {
            let what = format!("format on {} named", on.cpu);
            return Err(self.isa.unknown(
                &what,
                wanted,
                maps.iter().map(|table| table.map.format.as_str()),
            ));
        }
        maps.retain(is_wanted);
        Ok(maps)
    }

    fn word_maps(&self, on: &Processor) -> Vec<OpcodeTable> {
        let order = self.isa.byte_order_with(&on.features);
        let formats = self.formats_on(on, order);
        let all: Vec<Placed> =
            formats.iter().map(|format| self.placed(format, order, on)).collect();
        let maps = all.iter().map(|placed| {
            let Format { name, opcode, selector, .. } = placed.format;
            let cells = self.cells(placed, &all);
            let parts = placed.format.named_parts().into_iter().map(|part| OpcodePart {
                name: part.name.unwrap_or_default().to_owned(),
                bits: spell_bits(part.mask),
                shift: (opcode & ((1 << part.mask.trailing_zeros()) - 1)).count_ones(),
                width: part.mask.count_ones(),
            });
            let map = OpcodeMap::new(name, spell_bits(*opcode), spell_selector(*selector), &cells);
            OpcodeTable { map, parts: parts.collect(), cut_short: omission(&cells) }
        });
        maps.collect()
    }

    /// Maps a target whose records give an opcode byte in place of bits.
    fn byte_maps(&self, on: &Processor) -> Vec<OpcodeMap> {
        let mut formats = BTreeMap::<&str, Vec<Cell>>::new();
        for mnemonic in &self.mnemonics {
            for form in self.forms_on(mnemonic, Some(on)) {
                let bytes = self.style.opcode_bytes(self.record(form));
                let Some((name, bytes)) = self.format_name(form).zip(bytes) else { continue };
                let cells = formats.entry(name).or_insert_with(|| {
                    let owners = |byte| self.style.escape(name, byte).into_iter().collect();
                    (0..=u8::MAX).map(|it| Cell { owners: owners(it), ..Cell::default() }).collect()
                });
                for byte in bytes {
                    cells[usize::from(byte)].mnemonics.insert(&mnemonic.name);
                }
            }
        }
        let map = |(name, cells): (_, Vec<_>)| OpcodeMap::new(name, "7-0".into(), vec![], &cells);
        formats.into_iter().map(map).collect()
    }

    fn placed<'a>(&self, format: &'a Format<'a>, order: ByteOrder, on: &Processor) -> Placed<'a> {
        let place = |bit: u32, size| order.position(bit as usize / 8, size) as u32 * 8 + bit % 8;
        let in_memory = |word: u128, size: usize| {
            let bytes = word.to_le_bytes().into_iter().take(size).zip((0..).step_by(8));
            bytes.fold(0, |placed, (byte, bit)| {
                placed | u128::from(byte).checked_shl(place(bit, size)).unwrap_or(0)
            })
        };
        let pattern = |Pattern { mask, bits }, size| Pattern {
            mask: in_memory(mask, size),
            bits: in_memory(bits, size),
        };
        let mut opcode_bits: Vec<u32> = bits_of(format.opcode).collect();
        opcode_bits.sort_by_key(|&bit| self.style.significance(bit));
        let opcode_bits = opcode_bits.into_iter().map(|bit| place(bit, format.size));
        let mut seen = FxHashSet::default();
        let claims = format.members.iter().map(|member| Claim {
            pattern: pattern(member.pattern(), member.encoding.size()),
            instruction: member.instruction,
            mnemonic: member.mnemonic,
            namespace: on.has_every_extension().then(|| member.instruction.decoder_namespace()),
        });
        Placed {
            format,
            selector: pattern(format.selector, format.size),
            opcode: in_memory(format.opcode, format.size),
            opcode_bits: opcode_bits.filter(|&bit| bit < u128::BITS).collect(),
            claims: claims.filter(|claim| seen.insert((claim.pattern, claim.mnemonic))).collect(),
        }
    }

    fn cells<'a>(&'a self, own: &Placed<'a>, all: &[Placed<'a>]) -> Vec<Cell<'a>> {
        let mut cells = vec![Cell::default(); 1 << own.opcode_bits.len()];
        let mut residents: Vec<Vec<Claim>> = vec![Vec::new(); cells.len()];
        let cancellation = Cancellation::current();
        for claim in &own.claims {
            for opcode in own.opcodes_of(claim.pattern) {
                if residents[opcode].len() == MOST_RESIDENTS || cancellation.is_cancelled() {
                    cells[opcode].is_cut_short = true;
                    continue;
                }
                cells[opcode].mnemonics.insert(&self.mnemonics[claim.mnemonic].name);
                cells[opcode].note_collisions(claim, &residents[opcode]);
                residents[opcode].push(*claim);
            }
        }
        let others = all.iter().filter(|other| other.format.name != own.format.name);
        for other in others.filter(|other| other.selector.overlaps(own.selector)) {
            let claims = other.claims.iter().filter(|it| it.pattern.overlaps(own.selector));
            let mut reached = FxHashSet::default();
            for claim in claims {
                if cancellation.is_cancelled() {
                    cells.iter_mut().for_each(|cell| cell.is_cut_short = true);
                    return cells;
                }
                for opcode in own.opcodes_of(claim.pattern) {
                    cells[opcode].note_collisions(claim, &residents[opcode]);
                    reached.insert(opcode);
                }
            }
            if other.selector.mask & own.opcode != 0 && own.selector.mask & other.opcode == 0 {
                reached.extend(own.opcodes_of(other.selector));
            }
            for opcode in reached.into_iter().filter(|&opcode| residents[opcode].is_empty()) {
                cells[opcode].owners.insert(&other.format.name);
            }
        }
        cells
    }
}

impl Placed<'_> {
    /// The opcodes that words of a pattern can have.
    fn opcodes_of(&self, pattern: Pattern) -> impl Iterator<Item = usize> + use<> {
        let gather = |word: u128| {
            self.opcode_bits
                .iter()
                .rev()
                .fold(0, |value, bit| value << 1 | (word >> bit & 1) as usize)
        };
        let (fixed, open) = (gather(pattern.bits), gather(!pattern.mask));
        subsets(open).map(move |subset| fixed | subset)
    }
}

impl<'a> Cell<'a> {
    fn note_collisions(&mut self, claim: &Claim<'a>, residents: &[Claim<'a>]) {
        for resident in residents.iter().filter(|resident| resident.collides_with(claim)) {
            let records = [resident.instruction.name(), claim.instruction.name()];
            let mut mnemonics = [resident.mnemonic, claim.mnemonic];
            mnemonics.sort_unstable();
            if self.collisions.len() == MOST_COLLISIONS && !self.collisions.contains_key(&mnemonics)
            {
                self.is_cut_short = true;
                return;
            }
            self.collisions.entry(mnemonics).or_insert(records);
        }
    }

    fn state(&self) -> OpcodeState {
        match self {
            _ if !self.collisions.is_empty() => OpcodeState::Colliding,
            _ if !self.mnemonics.is_empty() => OpcodeState::Taken,
            _ if !self.owners.is_empty() => OpcodeState::Owned,
            _ => OpcodeState::Free,
        }
    }
}

impl Claim<'_> {
    /// A special case of another instruction, as `c.nop` is of `c.addi`, is no collision.
    fn collides_with(&self, other: &Claim) -> bool {
        let (own, theirs) = (self.pattern.mask, other.pattern.mask);
        let is_special_case = own != theirs && [own, theirs].contains(&(own & theirs));
        self.mnemonic != other.mnemonic
            && self.namespace == other.namespace
            && self.pattern.overlaps(other.pattern)
            && !is_special_case
            && self.instruction.is_decodable()
            && other.instruction.is_decodable()
    }
}

impl OpcodeMap {
    fn new(format: &str, opcode_bits: String, selector: Vec<String>, cells: &[Cell]) -> OpcodeMap {
        let count = |state| cells.iter().filter(|cell| cell.state() == state).count();
        let owned = |names: &BTreeSet<&str>| names.iter().map(|&name| name.to_owned()).collect();
        let mut first = 0;
        let runs = cells.chunk_by(PartialEq::eq).map(|run| {
            let cell = &run[0];
            first += run.len() as u32;
            OpcodeRun {
                first: first - run.len() as u32,
                last: first - 1,
                state: cell.state(),
                mnemonics: owned(&cell.mnemonics),
                owners: owned(&cell.owners),
                collisions: cell
                    .collisions
                    .values()
                    .map(|it| it.map(String::from).into())
                    .collect(),
            }
        });
        OpcodeMap {
            format: format.to_owned(),
            opcode_bits,
            selector,
            taken: count(OpcodeState::Taken),
            colliding: count(OpcodeState::Colliding),
            owned: count(OpcodeState::Owned),
            free: count(OpcodeState::Free),
            runs: runs.collect(),
        }
    }
}

impl OpcodeState {
    pub fn as_str(self) -> &'static str {
        match self {
            OpcodeState::Taken => "taken",
            OpcodeState::Colliding => "colliding",
            OpcodeState::Owned => "owned",
            OpcodeState::Free => "free",
        }
    }
}

fn omission(cells: &[Cell]) -> Option<String> {
    let first = cells.iter().position(|cell| cell.is_cut_short)?;
    let others = match cells.iter().filter(|cell| cell.is_cut_short).count() - 1 {
        0 => String::new(),
        count => format!(" and {count} more"),
    };
    Some(format!(
        "at opcode {first:#04x}{others}, some instructions or collisions are left out: the map has \
         at most {MOST_RESIDENTS} instructions and {MOST_COLLISIONS} collisions for an opcode"
    ))
}

fn spell_selector(selector: Pattern) -> Vec<String> {
    let bits: Vec<u32> = bits_of(selector.mask).rev().collect();
    let runs = bits.chunk_by(|bit, next| *bit == next + 1).map(|run| {
        let digits: String = run.iter().map(|bit| (selector.bits >> bit & 1).to_string()).collect();
        format!("{} = 0b{digits}", spell_bits(run.iter().fold(0, |mask, bit| mask | 1 << bit)))
    });
    runs.collect()
}
