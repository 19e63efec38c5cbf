//! The public constructors, which look the target up so that the core need not know the table.

use std::sync::Arc;

use tdgrok_tablegen::Records;

use crate::codec::Codec;
use crate::error::Error;
use crate::instregex::Instregexes;
use crate::manual::Manual;
use crate::model::{Instruction, Isa};
use crate::reply::Diagram;
use crate::review::Review;
use crate::selection::Selection;
use crate::settings::TargetSettings;
use crate::targets::triples::Setting;
use crate::{build, targets};

impl Isa {
    /// The instruction set of the first `record_count` records, if they hold a `Target`.
    ///
    /// `target_opcodes` is the text of LLVM's `TargetOpcodes.def`, which alone orders `PHI`, `COPY`
    /// and the other instructions that every target has. Without it, those have no opcode number.
    pub fn build(
        records: &Records,
        record_count: usize,
        target_opcodes: Option<&str>,
    ) -> Option<Isa> {
        Isa::build_with(records, record_count, target_opcodes, &TargetSettings::default())
    }

    /// Works like [`Isa::build`], with what the tree's `tdgrok.toml` says of the target.
    pub fn build_with(
        records: &Records,
        record_count: usize,
        target_opcodes: Option<&str>,
        settings: &TargetSettings,
    ) -> Option<Isa> {
        Isa::build_sharing(&Instregexes::new(records), record_count, target_opcodes, settings)
    }

    /// Works like [`Isa::build_with`] on the records of `regexes`, whose matches it takes.
    pub fn build_sharing(
        regexes: &Instregexes,
        record_count: usize,
        target_opcodes: Option<&str>,
        settings: &TargetSettings,
    ) -> Option<Isa> {
        build::build(regexes, record_count, target_opcodes, settings, targets::named)
    }
}

impl Codec {
    /// `features` is a list such as `+zba,-c`. Without a CPU, the target's default is used.
    pub fn new(isa: Arc<Isa>, cpu: Option<&str>, features: &str) -> Result<Codec, Error> {
        Codec::for_target(targets::named(isa.name()), isa, cpu, features, 0)
    }

    /// Works like [`Codec::new`], with every choice that a user has.
    pub fn select(isa: Arc<Isa>, selection: &Selection) -> Result<Codec, Error> {
        let Setting { cpu, features } = selection.setting(&isa)?;
        let (variant, caveat) = (selection.variant(&isa)?, selection.caveat(&isa));
        let target = targets::named(isa.name());
        let mut codec = Codec::for_target(target, isa, Some(&cpu), &features, variant)?;
        codec.caveats.extend(caveat);
        Ok(codec)
    }

    /// A codec for some CPU and features that have this record.
    pub fn for_record(isa: Arc<Isa>, record: &str) -> Result<Codec, Error> {
        match isa.instruction_named(record)?.processor() {
            Some(processor) => Codec::new(isa, Some(&processor.cpu), &processor.changes),
            None => Codec::new(isa, None, ""),
        }
    }
}

impl Instruction<'_> {
    /// The layout of the record's bits. Gives `None` if it has no encoding.
    pub fn diagram(self) -> Option<Diagram> {
        self.diagram_for(targets::named(self.isa().name()))
    }
}

impl Review {
    /// Checks the encodings, the assembly, the aliases and the scheduling models. `isa` must have been built from the first
    /// `record_count` of `records`.
    pub fn of_instructions(isa: &Isa, records: &Records, record_count: usize) -> Review {
        Review::of_instructions_for(targets::named(isa.name()), isa, records, record_count)
    }
}

impl Manual {
    /// `isa` must have been built from `records`.
    pub fn new(isa: Arc<Isa>, records: Arc<Records>) -> Manual {
        Manual::for_target(targets::named(isa.name()), isa, records)
    }
}
