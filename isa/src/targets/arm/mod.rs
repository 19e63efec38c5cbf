//! ARM and Thumb share one target, and the feature `thumb-mode` chooses between them.
//!
//! The shared grammar does not fit. A mnemonic has operands inside it, one statement fits many
//! records, and an `it` block changes what the next lines mean. So a statement is read once, into a
//! mnemonic and a row of arguments, and these are tried on each form of the mnemonic in turn.
//!
//! | Module | Job |
//! |---|---|
//! | `mnemonic`, `arguments`, `lexer` | Read a statement, with no record in mind |
//! | `kinds` | Turn arguments into a field, and a field into text |
//! | `binding`, `form`, `plan`, `vocabulary` | Make `AsmString`s and aliases into what is matched and printed |
//! | `assemble`, `matcher`, `respelling`, `mismatch` | Choose a statement's record, or say why there is none |
//! | `block`, `rules` | Say what may stand in an IT or VPT block, and which operands go together |
//! | `disassemble`, `print` | Choose a word's record, and its text |
//!
//! A new kind of operand is a row in `kinds/table/`, and a difference between llvm-mc's releases
//! starts at `release.rs`.

mod arguments;
mod assemble;
mod binding;
mod block;
mod cpu;
mod data;
mod disassemble;
mod form;
mod kinds;
mod lexer;
mod manual;
mod matcher;
mod mismatch;
mod mnemonic;
mod place;
mod plan;
mod print;
mod registers;
mod release;
mod respelling;
mod rules;
mod source;
mod syntax;
mod vocabulary;

use std::sync::Arc;

use tdgrok_tablegen::Records;

use self::cpu::{Cpu, THUMB_MODE};
use self::data::ArmData;
use self::manual::ArmManual;
use self::syntax::ArmSyntax;
use crate::byte_order::ByteOrder::{Big, LittleUnits};
use crate::conventions::{Conventions, PostEncoder, RECENT_RELEASES};
use crate::error::Error;
use crate::input;
use crate::machine::Machine;
use crate::manual_style::ManualStyle;
use crate::model::{Isa, TargetData};
use crate::source_style::SourceStyle;
use crate::syntax::Syntax;
use crate::target::Target;
use crate::word_bit::{Meaning, WordBit};

pub(super) struct Arm;

impl Target for Arm {
    fn conventions(&self) -> Conventions {
        Conventions {
            exact_releases: RECENT_RELEASES,
            listed_target: |mnemonic, address, target| match (mnemonic, address % 4) {
                // Thumb's `blx` counts from the next multiple of 4.
                ("blx", 2) => {
                    format!("#{}", input::as_distance(mnemonic, address.wrapping_add(2), target))
                }
                _ => input::from_dot(mnemonic, address, target),
            },
            declares_every_operand: true,
            triples: &[("thumb", &[THUMB_MODE]), ("arm", &[])],
            // Debian takes it out of ARMv7-A.
            doubtful_features: &["neon"],
            default_cpus: &["cortex-a15"],
            byte_order_modes: &[
                (&["big-endian-instructions"], Big),
                (&[THUMB_MODE], LittleUnits(2)),
            ],
            post_encoder: Some(PostEncoder { feature: THUMB_MODE, apply: move_to_thumb }),
            namespace_modes: &[
                ("Thumb", THUMB_MODE),
                ("MVE", THUMB_MODE),
                ("ARM", "-thumb-mode"),
                ("CoProc", "-thumb-mode"),
            ],
            // The coprocessor instructions fit any word that the extensions leave over.
            late_namespaces: &[
                "Thumb",
                "ThumbSBit",
                "Thumb2",
                "VFP",
                "VFPV8",
                "NEONDup",
                "NEONLoadStore",
                "NEONData",
                "v8Crypto",
                "v8NEON",
                "Thumb2CDE",
                "Thumb2CoProc",
                "CoProc",
            ],
            immediate_prefix: "#",
            comment_markers: &["//", "@"],
            ..Conventions::DEFAULT
        }
    }

    fn source_style(&self) -> SourceStyle {
        source::STYLE
    }

    fn gather(&self, records: &Records, isa: &Isa) -> TargetData {
        TargetData::new(&ArmData::gather(records, isa))
    }

    fn syntax(&self, machine: Arc<Machine>) -> Result<Box<dyn Syntax>, Error> {
        Ok(Box::new(ArmSyntax::new(Cpu::new(machine)?)))
    }

    fn manual_style(&self) -> &dyn ManualStyle {
        &ArmManual
    }
}

/// The records of VFP and Neon have ARM's bits. Thumb's differ in the top byte.
fn move_to_thumb(method: &str, bits: &mut [WordBit]) {
    let Some(top_byte) = bits.get_mut(24..32) else { return };
    let (low, nibble) = match method {
        "NEONThumb2DataIPostEncoder" => {
            top_byte.swap(0, 4);
            (0, 0b1111)
        }
        "NEONThumb2V8PostEncoder" => (0, 0b1111),
        "NEONThumb2LoadStorePostEncoder" => (0, 0b1001),
        "NEONThumb2DupPostEncoder" | "VFPThumb2PostEncoder" => (4, 0b1110),
        _ => return,
    };
    for (index, bit) in top_byte[low..low + 4].iter_mut().enumerate() {
        bit.meaning = Meaning::Fixed(nibble >> index & 1 == 1);
    }
}
