//! Exact assembly text for AMDGPU, from gfx6 on.
//!
//! Opcodes, layouts and mnemonics come from the records. This folder knows only how operands are
//! written, and what the hardware forbids among them:
//!
//! ```text
//! text --assemble--> Statement --rules--> pack --> bytes
//! text <---print---- Statement <---disassemble---- bytes
//! ```
//!
//! A `Statement` is an `Opcode` and its operands' values. An opcode is one record, compiled on
//! first use. Its `Plan` has each operand sorted into a `Kind` by the method names that its record
//! gives.
//!
//! An operand of an unknown kind is read and printed as its raw field.
//!
//! | Module | Job |
//! |---|---|
//! | `assemble`, `rules`, `disassemble`, `print` | The steps above |
//! | `statement`, `opcode`, `plan`, `kind`, `role`, `traits`, `value` | An instruction and its operands |
//! | `source_operand`, `registers`, `constant`, `symbolic`, `image`, `matrix` | The spellings and sizes of operands |
//! | `data`, `vocabulary`, `gpu`, `tables` | What is read from the records, and what of it one GPU has |
//!
//! | To add | Edit |
//! |---|---|
//! | A switch or a `name:number` modifier | Nothing, if its record calls `printNamedBit` or `printNamedInt`; else `kind.rs` |
//! | An operand with a syntax of its own | A `Notation` in `symbolic/`, named by its `PrintMethod` in `symbolic/mod.rs` |
//! | A hardware register or a message | The table in `symbolic/hardware_register.rs` or `symbolic/message.rs` |
//! | A restriction among operands | `rules/` |
//! | Something that no record says of an instruction | `add_quirks` in `opcode.rs` |
//! | A decoder namespace that overrides another | `disassemble.rs` |

mod assemble;
mod constant;
mod data;
mod disassemble;
mod gpu;
mod image;
mod kind;
mod manual;
mod matrix;
mod opcode;
mod plan;
mod print;
mod registers;
mod role;
mod rules;
mod sample;
mod source;
mod source_operand;
mod statement;
mod symbolic;
mod syntax;
mod tables;
mod traits;
mod value;
mod vocabulary;

use std::sync::Arc;

use tdgrok_tablegen::Records;

use self::data::AmdgpuData;
use self::gpu::{WAVE32, WAVE64};
use self::manual::AmdgpuManual;
use self::syntax::GpuSyntax;
use self::tables::Tables;
use crate::conventions::{Conventions, RECENT_RELEASES};
use crate::error::Error;
use crate::machine::Machine;
use crate::manual_style::ManualStyle;
use crate::model::{Isa, TargetData};
use crate::source_style::SourceStyle;
use crate::syntax::Syntax;
use crate::target::Target;

pub(super) struct Amdgpu;

impl Target for Amdgpu {
    fn conventions(&self) -> Conventions {
        Conventions {
            numbers_registers_in_code: true,
            triples: &[("amdgcn", &[])],
            exact_releases: RECENT_RELEASES,
            declares_every_operand: true,
            default_cpus: &["gfx1100", "gfx1030", "gfx900"],
            // A GPU that can run either size of wave runs 32 lanes unless told otherwise.
            default_features: &[(WAVE32, WAVE64)],
            // Predicates alone leave some records of one generation available on the others.
            namespace_modes: &[
                ("GFX8", "-gfx10-insts"),
                ("GFX90A", "gfx90a-insts"),
                ("GFX10", "gfx10"),
                ("GFX11", "gfx11"),
                ("GFX12", "gfx12"),
            ],
            namespace_modes_since: 19,
            mnemonic_suffixes: &vocabulary::ENCODING_SUFFIXES,
            comment_markers: &["//", ";"],
            ..Conventions::DEFAULT
        }
    }

    fn source_style(&self) -> SourceStyle {
        source::STYLE
    }

    fn gather(&self, records: &Records, isa: &Isa) -> TargetData {
        TargetData::new(&AmdgpuData::gather(records, isa))
    }

    fn syntax(&self, machine: Arc<Machine>) -> Result<Box<dyn Syntax>, Error> {
        let data = machine.isa().target_data.get()?;
        Ok(Box::new(GpuSyntax::new(Tables::new(machine, data))))
    }

    fn manual_style(&self) -> &dyn ManualStyle {
        &AmdgpuManual
    }
}
