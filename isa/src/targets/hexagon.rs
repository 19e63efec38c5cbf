//! Hexagon's instructions are taken one at a time, without their packets.

use rustc_hash::FxHashSet;
use tdgrok_tablegen::{Record, Records, Value};

use crate::conventions::Conventions;
use crate::machine::Machine;
use crate::manual_style::ManualStyle;
use crate::model::{Instruction, InstructionId, Isa};
use crate::syntax::Line;
use crate::target::Target;
use crate::word_bit::{Meaning, WordBit};

pub(super) struct Hexagon;

impl Target for Hexagon {
    fn conventions(&self) -> Conventions {
        Conventions {
            triples: &[("hexagon", &[])],
            late_namespaces: &["", "EXT_mmvec", "MustExtend"],
            comment_markers: &["//"],
            ..Conventions::DEFAULT
        }
    }

    /// Bits 15-14 end a packet. Halves of a duplex are no instructions of their own.
    fn reshape<'a>(&self, mut bits: Vec<WordBit<'a>>, record: Record) -> Option<Vec<WordBit<'a>>> {
        if record.string("DecoderNamespace").is_some_and(|name| name.starts_with("SUBINSN")) {
            return None;
        }
        if bits.len() == 32 {
            bits[14..16].iter_mut().for_each(|bit| bit.meaning = Meaning::Ignored(true));
        }
        Some(bits)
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
            || text.as_str().split([' ', '(', ')', ',', '.']).any(is_rising)
    }
}
