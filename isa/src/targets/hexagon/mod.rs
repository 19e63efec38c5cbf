//! Hexagon's assembly language, whose instructions run in packets of up to four words.
//!
//! The shared grammar reads and prints each instruction. This folder adds what holds between them:
//! constant extenders, `.new` values, duplexes, compounds, slots and the ends of loops.
//!
//! | Module | Job |
//! |---|---|
//! | `assemble` | From the text of a packet to its words |
//! | `disassemble`, `context` | From a word to its text, given the words before it |
//! | `duplex` | Two short instructions in one word |
//! | `data` | Each instruction's part in a packet |

mod assemble;
mod context;
mod data;
mod disassemble;
mod duplex;
mod operands;
mod syntax;

use std::sync::Arc;

use rustc_hash::FxHashSet;
use tdgrok_tablegen::{Record, Records, Value};

use self::disassemble::Language;
use crate::conventions::{Conventions, RECENT_RELEASES};
use crate::error::Error;
use crate::machine::Machine;
use crate::manual_style::ManualStyle;
use crate::model::{Instruction, InstructionId, Isa, TargetData};
use crate::source_style::{BareSymbols, SourceStyle};
use crate::syntax::{Line, Syntax};
use crate::target::{Amendments, Target};
use crate::word_bit::{Meaning, WordBit};

pub(super) struct Hexagon;

/// The usual registers of a frame are left out.
const AMENDMENTS: Amendments = Amendments {
    aliases: &[
        ("allocframe(#$size)", "S2_allocframe R29, $size", 1),
        ("deallocframe", "L2_deallocframe D15, R30", 1),
        ("dealloc_return", "L4_return D15, R30", 1),
        ("if ($p) dealloc_return", "L4_return_t D15, $p, R30", 1),
        ("if (!$p) dealloc_return", "L4_return_f D15, $p, R30", 1),
        ("if ($p.new) dealloc_return:t", "L4_return_tnew_pt D15, $p, R30", 1),
        ("if (!$p.new) dealloc_return:t", "L4_return_fnew_pt D15, $p, R30", 1),
        ("if ($p.new) dealloc_return:nt", "L4_return_tnew_pnt D15, $p, R30", 1),
        ("if (!$p.new) dealloc_return:nt", "L4_return_fnew_pnt D15, $p, R30", 1),
    ],
    ..Amendments::NONE
};

impl Target for Hexagon {
    fn conventions(&self) -> Conventions {
        Conventions {
            numbers_registers_in_code: true,
            exact_releases: RECENT_RELEASES,
            has_packets: true,
            triples: &[("hexagon", &[])],
            late_namespaces: &["", "EXT_mmvec", "MustExtend"],
            comment_markers: &["//"],
            ..Conventions::DEFAULT
        }
    }

    /// An instruction is a packet of its own at first. Half of a duplex is the low one of a whole word.
    fn reshape<'a>(&self, mut bits: Vec<WordBit<'a>>, record: Record) -> Option<Vec<WordBit<'a>>> {
        let group = duplex::group_in(record.string("DecoderNamespace").unwrap_or_default());
        if bits.len() != 32 || record.is_a("InstDuplex") {
            return None;
        }
        match group {
            None => bits[14..16].iter_mut().for_each(|bit| bit.meaning = Meaning::Ignored(true)),
            Some(group) => {
                let class = duplex::word([group, "A"], [0, 0])?;
                for (bit, index) in bits.iter_mut().zip(0..).skip(13) {
                    bit.meaning = match index {
                        14 | 15 => Meaning::Fixed(false),
                        16..29 => Meaning::Field("ISubHi", index - 16),
                        _ => Meaning::Ignored(class >> index & 1 == 1),
                    };
                }
            }
        }
        Some(bits)
    }

    fn gather(&self, records: &Records, isa: &Isa) -> TargetData {
        TargetData::new(&data::gather(records, isa))
    }

    fn amendments(&self) -> Amendments {
        AMENDMENTS
    }

    fn syntax(&self, machine: Arc<Machine>) -> Result<Box<dyn Syntax>, Error> {
        Ok(Box::new(Language::new(machine)?))
    }

    fn source_style(&self) -> SourceStyle {
        SourceStyle {
            aligns_in_bytes: true,
            bare_symbols: BareSymbols::Anywhere,
            reserved_words: "if|jump|jumpr|call|callr|nop|dealloc*|endloop*|mem_noshuf|t|nt|sat|rnd|raw|hi|lo|brev|circ|i|z",
            ..SourceStyle::DEFAULT
        }
    }

    fn manual_style(&self) -> &dyn ManualStyle {
        self
    }
}

impl ManualStyle for Hexagon {
    /// The assembler refuses an instruction for which the CPU's itineraries have no slot.
    fn hidden_needs(&self, isa: &Isa, records: &Records) -> Vec<(InstructionId, &'static str)> {
        let mut needs = Vec::new();
        for (version, next) in [("V5", "v55"), ("V55", "v60"), ("V60", "v62"), ("V62", "v65")] {
            let itineraries = records.get(&format!("HexagonItineraries{version}"));
            let Some((itineraries, cpu)) = itineraries.zip(isa.cpu(&format!("hexagon{version}")))
            else {
                continue;
            };
            let rows = itineraries.list("IID").filter_map(Value::as_record);
            let slotted: FxHashSet<_> =
                rows.filter_map(|row| Some(row.record("TheClass")?.id())).collect();
            let lacks_slot = |it: &Instruction| {
                let class = records.get(it.name()).and_then(|record| record.record("Itinerary"));
                it.is_decodable()
                    && it.is_on(&cpu.features)
                    && class.is_some_and(|it| !slotted.contains(&it.id()))
            };
            needs.extend(isa.instructions().filter(lacks_slot).map(|it| (it.id(), next)));
        }
        needs
    }

    /// A `.new` value needs a packet that makes it, and few CPUs take a pair in rising order.
    fn doubts_example(&self, _: Instruction, text: &Line, _: &Machine) -> bool {
        let is_rising = |word: &str| {
            let pair = word.strip_prefix('v').and_then(|it| it.split_once(':'));
            pair.is_some_and(|(first, second)| first.parse::<u8>().ok() < second.parse().ok())
        };
        text.as_str().contains(".new")
            || text.as_str().contains(';')
            || text.as_str().split([' ', '(', ')', ',', '.']).any(is_rising)
    }
}
