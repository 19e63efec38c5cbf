//! X86 has no `Inst`: its bytes are put together from an opcode, a map, a prefix and a form.
//!
//! Text and bytes meet in an [`operation::Operation`], which keeps each operand under the role
//! that it has in the bytes. A module imports only from the rows below its own.
//!
//! | Module | Job |
//! |---|---|
//! | `syntax`, `manual`, `costs` | What the core, the manual and the scheduling models ask for |
//! | `sample` | Examples and random instances of a record |
//! | `text` | Between an operation and AT&T or Intel syntax |
//! | `bytes` | Between an operation and bytes, and the meaning of each bit |
//! | `records` | All that is read from the records, once, when the target is indexed |
//! | `operation`, `registers`, `mode`, `release` | Plain values |
//!
//! A new instruction needs no code. A new kind of operand starts at `records/kind.rs`, a new
//! `Format` at `records/slots.rs`, and a difference between llvm-mc's releases at `release.rs`.

mod bytes;
mod costs;
mod manual;
mod mode;
mod operation;
mod records;
mod registers;
mod release;
mod sample;
mod source;
mod syntax;
mod text;

use std::sync::Arc;

use tdgrok_tablegen::{Record, Records};

use self::records::Data;
use crate::conventions::{Conventions, RECENT_RELEASES};
use crate::cost_style::CostStyle;
use crate::error::Error;
use crate::input;
use crate::machine::Machine;
use crate::manual_style::ManualStyle;
use crate::model::{Instruction, InstructionId, Isa, TargetData};
use crate::reply::Diagram;
use crate::source_style::SourceStyle;
use crate::syntax::Syntax;
use crate::target::Target;

pub(super) struct X86;

impl Target for X86 {
    fn conventions(&self) -> Conventions {
        Conventions {
            exact_releases: RECENT_RELEASES,
            declares_every_operand: true,
            triples: &[
                ("i386-unknown-unknown-code16", &["16bit-mode"]),
                ("i386", &["32bit-mode"]),
                ("x86_64", &[]),
            ],
            exclusive_modes: &mode::FEATURES,
            comment_markers: &["#", "//"],
            listed_target: input::from_dot,
            ..Conventions::DEFAULT
        }
    }

    fn source_style(&self) -> SourceStyle {
        source::STYLE
    }

    fn gather(&self, records: &Records, isa: &Isa) -> TargetData {
        TargetData::new(&Data::gather(records, isa))
    }

    fn composed(&self, isa: &Isa) -> Vec<InstructionId> {
        let Ok(data) = Data::of(isa) else { return Vec::new() };
        data.plans().map(|plan| plan.instruction).collect()
    }

    /// Two records that differ in none of these fall in the same cells of the decoder's tables.
    fn decoding_key(&self, record: Record) -> Option<Vec<i64>> {
        let is_hidden = record.flag("isCodeGenOnly") && !record.flag("ForceDisassemble");
        if is_hidden || record.flag("isAsmParserOnly") || record.int("FormBits")? == 0 {
            return None;
        }
        let fields = [
            "Opcode",
            "FormBits",
            "OpMapBits",
            "OpPrefixBits",
            "OpEncBits",
            "OpSizeBits",
            "AdSizeBits",
            "hasREX_W",
            "IgnoresW",
            "HasVEX_W",
            "IgnoresVEX_W",
            "hasVEX_L",
            "hasEVEX_L2",
            "ignoresVEX_L",
            "hasEVEX_K",
            "hasEVEX_Z",
            "hasEVEX_B",
            "hasEVEX_NF",
            "hasEVEX_U",
            "explicitOpPrefixBits",
        ];
        let predicates = || record.list("Predicates").filter_map(|it| it.as_record());
        let modes = ["Not64Bit", "In32Bit", "In64Bit"]
            .map(|mode| predicates().any(|it| it.name().contains(mode)));
        Some(
            fields
                .iter()
                .map(|it| record.int(it).unwrap_or(0))
                .chain(modes.map(i64::from))
                .collect(),
        )
    }

    fn diagram(&self, instruction: Instruction) -> Option<Diagram> {
        let data = Data::of(instruction.isa()).ok()?;
        syntax::diagram(instruction.isa(), data.plan(instruction.id())?)
    }

    fn syntax(&self, machine: Arc<Machine>) -> Result<Box<dyn Syntax>, Error> {
        Ok(Box::new(syntax::X86Syntax::new(machine)?))
    }

    fn cost_style(&self) -> &dyn CostStyle {
        &costs::X86Costs
    }

    fn manual_style(&self) -> &dyn ManualStyle {
        &manual::X86Manual
    }
}
