//! The plain values that a target's records leave to C++.

use crate::byte_order::ByteOrder;
use crate::input::{self, ListedTarget};
use crate::model::Register;
use crate::word_bit::WordBit;

/// We add a feature of this name to targets whose byte order LLVM takes from the triple.
pub(crate) const LITTLE_ENDIAN: &str = "little-endian";

pub(crate) const RECENT_RELEASES: &[u32] = &[16, 17, 18, 19, 20, 21];

#[derive(Clone, Copy)]
pub(crate) struct Conventions {
    /// The releases of LLVM with whose llvm-mc `cargo xtask conformance` compares it.
    pub(crate) exact_releases: &'static [u32],
    /// With all the features of one of these, it is not compared.
    /// Each comes with the first release in which they do, or `u32::MAX`.
    pub(crate) unchecked_modes: &'static [(&'static [&'static str], u32)],
    /// Whether an operand that has no row is shown raw, even if it looks like a plain one.
    pub(crate) declares_every_operand: bool,
    /// Says what `Inst` leaves out, where that is too much to offer text.
    pub(crate) caveat: Option<&'static str>,

    /// What llvm-mc calls the target, and the features that go with each name. The first whose
    /// features are all on applies. If none does, the last one's must be switched on.
    pub(crate) triples: &'static [(&'static str, &'static [&'static str])],
    /// Features that some builds of llvm-mc leave out of a CPU, so that its options must name them.
    pub(crate) doubtful_features: &'static [&'static str],
    /// The first of these that the tree defines is used when no CPU is named.
    pub(crate) default_cpus: &'static [&'static str],
    /// The first feature of each pair is on unless the CPU or the user chose the second.
    pub(crate) default_features: &'static [(&'static str, &'static str)],
    /// Exactly one of these features is on: the last that the user chose, or else the first.
    pub(crate) exclusive_modes: &'static [&'static str],

    pub(crate) byte_order: ByteOrder,
    /// Other byte orders, each with the features that select it. The first that applies wins.
    pub(crate) byte_order_modes: &'static [(&'static [&'static str], ByteOrder)],
    /// Gives the size of any instruction from its first bytes, if the target's encoding tells it.
    pub(crate) length: Option<fn(&[u8]) -> usize>,
    pub(crate) post_encoder: Option<PostEncoder>,
    /// Whether a field holds a number that the C++ makes of a register, and not its `HWEncoding`.
    pub(crate) numbers_registers_in_code: bool,

    /// A decoder namespace that starts with the first word of a pair is in use only while that
    /// feature is on, or off if it has a minus sign.
    pub(crate) namespace_modes: &'static [(&'static str, &'static str)],
    /// Trees older than this release of LLVM ignore `namespace_modes`.
    pub(crate) namespace_modes_since: u32,
    /// These decoder namespaces are tried after the others, in this order.
    pub(crate) late_namespaces: &'static [&'static str],

    /// Endings that any mnemonic may be given, to choose one of its encodings.
    pub(crate) mnemonic_suffixes: &'static [&'static str],
    /// Whether braces join statements into a packet, which the syntax then gets as one.
    pub(crate) has_packets: bool,
    /// `;` separates statements unless it is one of these.
    pub(crate) comment_markers: &'static [&'static str],
    /// Whether llvm-mc leaves the bits of an address for later, even if it is a number. It then
    /// cannot confirm an example that has one.
    pub(crate) defers_addresses: bool,
    /// How the address that objdump prints for a branch is given to the assembler.
    pub(crate) listed_target: ListedTarget,
    /// These three apply to operands that have no row in the target's table.
    pub(crate) register_prefix: &'static str,
    pub(crate) register_names: RegisterNames,
    pub(crate) immediate_prefix: &'static str,
}

/// What the `PostEncoderMethod`s do to `Inst` while a feature is on, as Thumb does to Neon's.
#[derive(Clone, Copy)]
pub(crate) struct PostEncoder {
    pub(crate) feature: &'static str,
    /// It is given the method's name.
    pub(crate) apply: fn(&str, &mut [WordBit]),
}

/// Which of a register's names is printed.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum RegisterNames {
    AsmName,
    AltName,
}

impl Conventions {
    pub(crate) const DEFAULT: Conventions = Conventions {
        exact_releases: &[],
        unchecked_modes: &[],
        declares_every_operand: false,
        caveat: None,
        triples: &[],
        doubtful_features: &[],
        default_cpus: &[],
        default_features: &[],
        exclusive_modes: &[],
        byte_order: ByteOrder::Little,
        byte_order_modes: &[],
        length: None,
        post_encoder: None,
        numbers_registers_in_code: false,
        namespace_modes: &[],
        namespace_modes_since: 0,
        late_namespaces: &[""],
        mnemonic_suffixes: &[],
        has_packets: false,
        comment_markers: &["//", ";", "#"],
        defers_addresses: false,
        listed_target: input::as_distance,
        register_prefix: "",
        register_names: RegisterNames::AsmName,
        immediate_prefix: "",
    };
}

impl Conventions {
    /// Whether the target's own code makes up for what its records leave to C++.
    pub(crate) fn has_rules(&self) -> bool {
        !self.exact_releases.is_empty()
    }
}

impl RegisterNames {
    /// All the names of a register, the printed one first.
    pub(crate) fn of(self, register: &Register) -> Vec<String> {
        let Register { asm_name, alt_names, .. } = register;
        let printed = match self {
            RegisterNames::AltName => {
                alt_names.first().filter(|it| !it.is_empty()).unwrap_or(asm_name)
            }
            RegisterNames::AsmName => asm_name,
        };
        [printed, asm_name].into_iter().chain(alt_names).cloned().collect()
    }
}
