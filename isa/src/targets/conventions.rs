//! What a target's records leave to C++.

use std::sync::Arc;

use tdgrok_tablegen::{Dialect, Record, Records};

use super::Captured;
use super::known::KNOWN;
use crate::build::WordBit;
use crate::byte_order::ByteOrder;
use crate::grammar::{RegisterNames, Spelling};
use crate::machine::Machine;
use crate::manual::{Lore, common};
use crate::model::{FeatureSet, Isa, Mode, OperandKind};

/// The name of a feature of our own, for targets where LLVM goes by the triple.
pub(crate) const LITTLE_ENDIAN: &str = "little-endian";

/// As `Style::spelling`. Where it gives none, the generic one is tried.
type OwnSpelling = fn(&Machine, &OperandKind, u64) -> Option<Arc<dyn Spelling>>;

pub(crate) struct Conventions {
    /// That of the `Target` record.
    pub(super) name: &'static str,
    /// The first that the tree defines is used when none is named.
    pub(crate) default_cpus: &'static [&'static str],
    /// Applies defaults after the CPU and the user have had their say.
    pub(crate) settle_features: fn(&Isa, &mut FeatureSet),

    pub(super) byte_order: ByteOrder,
    /// Other byte orders, with the features that select them. The first that applies wins.
    pub(super) byte_order_modes: &'static [(&'static [&'static str], ByteOrder)],
    /// Turns `Inst` into the word in memory. `None` if the record is no instruction of its own.
    pub(crate) reshape: for<'a> fn(Vec<WordBit<'a>>, Record) -> Option<Vec<WordBit<'a>>>,
    /// What `Inst` leaves out, where that is too much to offer text.
    pub(crate) caveat: Option<&'static str>,

    /// The size of the instruction that starts with these bytes, where they tell it.
    pub(crate) length: Option<fn(&[u8]) -> usize>,
    /// The starts of decoder namespaces that are in use only while a feature is on, or off if it
    /// has a minus sign.
    pub(super) namespace_modes: &'static [(&'static str, &'static str)],
    /// The first release of LLVM for which those hold.
    pub(super) namespace_modes_since: u32,
    /// Decoder namespaces that are tried after the others, in this order.
    pub(crate) late_namespaces: &'static [&'static str],

    /// Unless it is one of these, `;` separates statements.
    pub(crate) comment_markers: &'static [&'static str],
    /// These four are for generic text.
    pub(crate) register_prefix: &'static str,
    pub(crate) register_names: RegisterNames,
    pub(crate) immediate_prefix: &'static str,
    pub(crate) spelling: OwnSpelling,
    /// Gathers what exact text needs.
    pub(crate) capture: fn(&Records, &Isa) -> Captured,
    pub(crate) lore: &'static dyn Lore,
}

impl Conventions {
    pub(super) const DEFAULT: Conventions = Conventions {
        name: "",
        default_cpus: &[],
        settle_features: |_, _| {},
        byte_order: ByteOrder::Little,
        byte_order_modes: &[],
        reshape: |bits, _| Some(bits),
        caveat: None,
        length: None,
        namespace_modes: &[],
        namespace_modes_since: 0,
        late_namespaces: &[""],
        comment_markers: &["//", ";", "#"],
        register_prefix: "",
        register_names: RegisterNames::AsmName,
        immediate_prefix: "",
        spelling: |_, _, _| None,
        capture: |_, _| Captured::Nothing,
        lore: &common::Plain,
    };

    pub(crate) fn of(target: &str) -> &'static Conventions {
        KNOWN.iter().find(|known| known.name == target).unwrap_or(&Self::DEFAULT)
    }

    pub(crate) fn byte_order(&self, isa: &Isa, features: &FeatureSet) -> ByteOrder {
        let is_on = |name: &&str| isa.feature(name).is_some_and(|it| features.contains(it));
        let mode = self.byte_order_modes.iter().find(|(names, _)| names.iter().all(is_on));
        mode.map_or(self.byte_order, |(_, order)| *order)
    }

    pub(crate) fn has_little_endian_mode(&self) -> bool {
        self.byte_order_modes.iter().any(|(names, _)| names.contains(&LITTLE_ENDIAN))
    }

    pub(crate) fn mode_of(&self, isa: &Isa, namespace: &str, dialect: Dialect) -> Option<Mode> {
        let (_, change) = self.namespace_modes.iter().find(|it| namespace.starts_with(it.0))?;
        let feature = isa.feature(change.trim_start_matches('-'))?;
        let mode = Mode { feature, is_on: !change.starts_with('-') };
        (dialect.version() >= self.namespace_modes_since).then_some(mode)
    }
}
