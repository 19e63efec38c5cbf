//! AArch64, with Neon, SVE and SME, on the shared grammar.
//!
//! The records name a printer and a match class for each kind of operand, and `operands` goes by
//! those names. A new kind of operand is a row there.
//!
//! | Module | Job |
//! |---|---|
//! | `syntax` | Takes the other ways to write a statement |
//! | `rewriter`, `idioms`, `rules`, `prefix` | The aliases that LLVM computes, and its checks |
//! | `registers`, `lists`, `modifiers`, `numbers`, `constants`, `bitmask`, `conditions`, `names` | The spellings that `operands` chooses from |

mod bitmask;
mod conditions;
mod constants;
mod costs;
mod data;
mod idioms;
mod lists;
mod modifiers;
mod names;
mod numbers;
mod operands;
mod prefix;
mod registers;
mod rewriter;
mod rules;
mod source;
mod syntax;

use std::sync::Arc;

use tdgrok_tablegen::{Record, Records};

use self::data::AArch64Data;
use self::syntax::Language;
use crate::conventions::{Conventions, RECENT_RELEASES};
use crate::cost_style::CostStyle;
use crate::error::Error;
use crate::input;
use crate::machine::Machine;
use crate::manual_style::ManualStyle;
use crate::model::{Instruction, Isa, TargetData};
use crate::source_style::SourceStyle;
use crate::syntax::Syntax;
use crate::target::Target;
use crate::word_bit::{Meaning, WordBit};

pub(super) struct AArch64;

impl Target for AArch64 {
    fn conventions(&self) -> Conventions {
        Conventions {
            exact_releases: RECENT_RELEASES,
            listed_target: |mnemonic, address, target| {
                let base = if mnemonic == "adrp" { address & !0xfff } else { address };
                input::as_distance(mnemonic, base, target)
            },
            declares_every_operand: true,
            triples: &[("aarch64", &[])],
            late_namespaces: &["Fallback"],
            comment_markers: &["//"],
            immediate_prefix: "#",
            ..Conventions::DEFAULT
        }
    }

    fn source_style(&self) -> SourceStyle {
        source::STYLE
    }

    /// The register fields that these records leave unset should be ones.
    fn reshape<'a>(&self, mut bits: Vec<WordBit<'a>>, record: Record) -> Option<Vec<WordBit<'a>>> {
        let method = record.string("PostEncoderMethod").unwrap_or_default();
        if method.starts_with("fixLoadStoreExclusive") || method == "fixMulHigh" {
            let unset = bits.iter_mut().filter(|bit| bit.meaning == Meaning::Ignored(false));
            unset.for_each(|bit| bit.meaning = Meaning::Ignored(true));
        }
        Some(bits)
    }

    fn gather(&self, records: &Records, isa: &Isa) -> TargetData {
        TargetData::new(&AArch64Data::gather(records, isa))
    }

    fn syntax(&self, machine: Arc<Machine>) -> Result<Box<dyn Syntax>, Error> {
        Ok(Box::new(Language::new(machine)?))
    }

    fn cost_style(&self) -> &dyn CostStyle {
        &costs::AArch64Costs
    }

    fn manual_style(&self) -> &dyn ManualStyle {
        self
    }
}

impl ManualStyle for AArch64 {
    fn infixes(&self, operand: &str) -> &'static [&'static str] {
        if operand == "cond" { &conditions::NAMES } else { &[] }
    }

    fn other_words(&self, instruction: Instruction) -> Vec<String> {
        let words: &[&str] = match instruction.mnemonic() {
            "ubfm" => &["lsl", "lsr", "ubfiz", "ubfx"],
            "sbfm" => &["asr", "sbfiz", "sbfx"],
            "bfm" => &["bfc", "bfi", "bfxil"],
            "sys" => &["at", "cfp", "cosp", "cpp", "dc", "dvp", "ic", "tlbi"],
            "sysp" => &["tlbip"],
            _ => &[],
        };
        words.iter().map(|&word| word.to_owned()).collect()
    }
}
