//! The words that stand for numbers: conditions, comparisons, flags, roundings and sizes.

#[rustfmt::skip]
pub(crate) const CONDITIONS: [&str; 16] =
    ["o", "no", "b", "ae", "e", "ne", "be", "a", "s", "ns", "p", "np", "l", "ge", "le", "g"];
/// A conditional comparison has "true" and "false" in the place of parity.
#[rustfmt::skip]
pub(super) const SOURCE_CONDITIONS: [&str; 16] =
    ["o", "no", "b", "ae", "e", "ne", "be", "a", "s", "ns", "t", "f", "l", "ge", "le", "g"];
#[rustfmt::skip]
pub(super) const NEGATED_CONDITIONS: [&str; 16] =
    ["o", "no", "b", "nb", "z", "nz", "be", "nbe", "s", "ns", "p", "np", "l", "nl", "le", "nle"];

#[rustfmt::skip]
pub(crate) const FLOAT_COMPARISONS: [&str; 32] = [
    "eq", "lt", "le", "unord", "neq", "nlt", "nle", "ord",
    "eq_uq", "nge", "ngt", "false", "neq_oq", "ge", "gt", "true",
    "eq_os", "lt_oq", "le_oq", "unord_s", "neq_us", "nlt_uq", "nle_uq", "ord_s",
    "eq_us", "nge_uq", "ngt_uq", "false_os", "neq_os", "ge_oq", "gt_oq", "true_us",
];
/// What the first sixteen may also end in. It says how they treat a NaN.
#[rustfmt::skip]
const FLOAT_ENDINGS: [&str; 16] = [
    "_oq", "_os", "_os", "_q", "_uq", "_us", "_us", "_q",
    "", "_us", "_us", "_oq", "", "_os", "_os", "_uq",
];
const FLOAT_TYPES: [&str; 7] = ["ps", "pd", "ss", "sd", "ph", "sh", "bf16"];
const INTEGER_TYPES: [&str; 8] = ["ub", "uw", "ud", "uq", "b", "w", "d", "q"];

/// The flags of `{dfv=}`, the highest bit first.
pub(super) const FLAGS: [&str; 4] = ["of", "sf", "zf", "cf"];
pub(super) const ROUNDINGS: [&str; 4] = ["rn", "rd", "ru", "rz"];

/// Intel's words for the size of what is at an address. The first of each size is printed.
pub(super) const SIZES: [(&str, u16); 14] = [
    ("byte", 8),
    ("word", 16),
    ("dword", 32),
    ("qword", 64),
    ("xmmword", 128),
    ("ymmword", 256),
    ("zmmword", 512),
    ("tbyte", 80),
    ("fword", 48),
    ("float", 32),
    ("long", 32),
    ("double", 64),
    ("mmword", 64),
    ("xword", 80),
];

/// Vector comparisons, whose immediate can be written between the stem and the type.
pub(super) struct Comparison {
    pub(super) stem: &'static str,
    /// A value with an empty name has to be written as a number.
    pub(super) names: &'static [&'static str],
    types: &'static [&'static str],
}

const COMPARISONS: [Comparison; 4] = [
    Comparison {
        stem: "cmp",
        names: FLOAT_COMPARISONS.split_at(8).0,
        types: FLOAT_TYPES.split_at(4).0,
    },
    Comparison { stem: "vcmp", names: &FLOAT_COMPARISONS, types: &FLOAT_TYPES },
    Comparison {
        stem: "vpcmp",
        names: &["eq", "lt", "le", "", "neq", "nlt", "nle"],
        types: &INTEGER_TYPES,
    },
    Comparison {
        stem: "vpcom",
        names: &["lt", "le", "gt", "ge", "eq", "neq", "false", "true"],
        types: &INTEGER_TYPES,
    },
];

impl Comparison {
    /// The family of a record's own mnemonic, such as `vcmpps`.
    pub(super) fn of(mnemonic: &str) -> Option<&'static Comparison> {
        COMPARISONS
            .iter()
            .find(|it| mnemonic.strip_prefix(it.stem).is_some_and(|rest| it.types.contains(&rest)))
    }

    /// Takes `vcmpltps` apart into `vcmpps` and the immediate.
    pub(super) fn split(mnemonic: &str) -> Option<(String, i64)> {
        let (family, rest) =
            COMPARISONS.iter().find_map(|it| Some((it, mnemonic.strip_prefix(it.stem)?)))?;
        let (name, kind) =
            family.types.iter().find_map(|kind| Some((rest.strip_suffix(kind)?, kind)))?;
        // llvm-mc prints `vcmpeqbf16`, but reads only `vcmpeqpbf16`.
        let name = if *kind == "bf16" { name.strip_suffix('p')? } else { name };
        let is_float = family.types[0] == FLOAT_TYPES[0];
        let is_named = |(known, value): &(&&str, usize)| match name.strip_prefix(**known) {
            Some("") => !name.is_empty(),
            Some(ending) => is_float && FLOAT_ENDINGS.get(*value) == Some(&ending),
            None => false,
        };
        let (_, value) = family.names.iter().zip(0..).find(is_named)?;
        Some((format!("{}{kind}", family.stem), value as i64))
    }
}

/// The word that goes before `ptr`.
pub(super) fn size_name(bits: u16) -> Option<&'static str> {
    SIZES.iter().find(|(_, size)| *size == bits).map(|(name, _)| *name)
}
