//! Sorts each operand record into one of a few kinds, by the names of its C++ methods.

use std::sync::{Arc, OnceLock};

use super::constant::NumberType;
use super::source_operand::Source;
use super::symbolic::{self, Notation};
use crate::machine::Machine;
use crate::model::{Isa, OperandKind, OperandKindId};

/// The kind of each operand record, worked out on first use.
pub(super) struct Kinds {
    machine: Arc<Machine>,
    known: Box<[OnceLock<Arc<Kind>>]>,
}

pub(super) enum Kind {
    Source(Source),
    /// One of an export's four sources, or `off`.
    ExportSource(Source),
    /// The `-x`, `|x|` or `sext(x)` around the operand that follows it in the record.
    SourceModifiers(SourceModifiers),
    /// A literal that the encoding always has, as in `v_fmaak_f32`.
    Literal(NumberType),
    /// `clamp`
    Switch(Box<str>),
    /// `offset0:8`
    Named(Named),
    /// `dst_sel:WORD_1`
    Choice(Choice),
    /// `op_sel:[0,1]`, which is kept in the modifiers of each source.
    PerSource(PerSource),
    Symbolic(&'static Notation),
    /// It is neither written nor printed.
    Hidden,
    /// It needs syntax that we do not have.
    Unknown,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum SourceModifiers {
    Float,
    Integer,
    /// The bits are only ever set by a [`PerSource`] operand.
    None,
}

pub(super) struct Named {
    pub(super) key: Box<str>,
    pub(super) is_hex: bool,
    pub(super) is_always_printed: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Choice {
    pub(super) key: &'static str,
    pub(super) names: &'static [&'static str],
    /// What llvm-mc's disassembler calls the value after the last name, if it survives it.
    pub(super) reserved: Option<&'static str>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct PerSource {
    pub(super) key: &'static str,
    /// Its bit in a source's modifiers.
    pub(super) bit: u32,
}

/// Bits of a source's modifiers. Several have two meanings, by the kind of instruction.
pub(super) mod modifier {
    pub(crate) const NEG: u32 = 1;
    pub(crate) const ABS: u32 = 2;
    pub(crate) const HIGH_HALF: u32 = 4;
    /// Only the first source's modifiers have this bit.
    pub(crate) const HIGH_HALF_OF_RESULT: u32 = 8;

    /// `sext` shared a bit with `neg` until LLVM 21.
    pub(crate) fn sext(release: u32) -> u32 {
        if release >= 21 { 16 } else { NEG }
    }
}

const SELECTIONS: &[&str] = &["BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3", "WORD_0", "WORD_1", "DWORD"];
const FILLINGS: &[&str] = &["UNUSED_PAD", "UNUSED_SEXT", "UNUSED_PRESERVE"];

impl Kinds {
    pub(super) fn new(machine: Arc<Machine>) -> Self {
        let known = machine.isa().operand_kinds.iter().map(|_| OnceLock::new()).collect();
        Self { machine, known }
    }

    pub(super) fn get(&self, id: OperandKindId) -> Arc<Kind> {
        let isa = self.machine.isa();
        let classify = || Arc::new(Kind::new(isa.operand_kind(id), isa));
        Arc::clone(self.known[id.index()].get_or_init(classify))
    }
}

impl Kind {
    fn new(kind: &OperandKind, isa: &Isa) -> Self {
        let method = kind.print_method.as_str();
        match kind.operand_type.as_str() {
            _ if method.starts_with("printExpSrc") => Self::ExportSource(Source::new(kind, isa)),
            name if kind.register_class.is_some() || name.contains("_INLINE_") => {
                Self::Source(Source::new(kind, isa))
            }
            name if name.contains("_KIMM") => Self::Literal(NumberType::of_operand_type(name)),
            "OPERAND_INPUT_MODS" => Self::SourceModifiers(
                match kind.match_class.as_ref().map(|class| &class.parser_method) {
                    Some(parser) if parser.contains("FPInputMods") => SourceModifiers::Float,
                    _ if method.contains("IntInputMods") => SourceModifiers::Integer,
                    _ => SourceModifiers::None,
                },
            ),
            _ => (symbolic::NOTATIONS.find(kind, isa.release).copied().map(Self::Symbolic))
                .or_else(|| Self::from_lambda(method))
                .unwrap_or_else(|| Self::from_method_name(method, isa.release)),
        }
    }

    /// Newer releases say all there is to say in the record: `printNamedBit(MI, OpNo, O, "gds")`,
    /// or `printNamedInt(MI, OpNo, STI, O, "dmask", in hex, always)`.
    fn from_lambda(method: &str) -> Option<Self> {
        let mut parts = method.split('"');
        let (call, key, rest) = (parts.next()?, parts.next()?, parts.next()?);
        if call.contains("printNamedBit") {
            return Some(Self::Switch(key.into()));
        }
        let mut flags = rest.split(',').skip(1).map(|flag| flag.contains("true"));
        let named =
            Named { key: key.into(), is_hex: flags.next()?, is_always_printed: flags.next()? };
        call.contains("printNamedInt").then_some(Self::Named(named))
    }

    fn from_method_name(method: &str, release: u32) -> Self {
        let named = |key: &str, is_hex, is_always_printed| {
            Self::Named(Named { key: key.into(), is_hex, is_always_printed })
        };
        let selection = |key| Self::Choice(Choice { key, names: SELECTIONS, reserved: None });
        match method.strip_prefix("print").unwrap_or(method) {
            name @ ("A16" | "D16" | "DA" | "DLC" | "GDS" | "GLC" | "High" | "LWE" | "SLC"
            | "TFE" | "UNorm") => Self::Switch(name.to_ascii_lowercase().into()),
            "ClampSI" => Self::Switch("clamp".into()),
            "ExpCompr" => Self::Switch("compr".into()),
            "ExpVM" => Self::Switch("vm".into()),
            "GFX10A16" => Self::Switch("a16".into()),
            "SWZ" => Self::Hidden,
            name @ ("ABID" | "CBSZ" | "Offset0" | "Offset1") => {
                named(&name.to_ascii_lowercase(), false, false)
            }
            "ByteSel" => named("byte_sel", false, false),
            "DMask" => named("dmask", true, false),
            "RowMask" | "DppRowMask" => named("row_mask", true, true),
            "BankMask" | "DppBankMask" => named("bank_mask", true, true),
            "WaitEXP" => named("wait_exp", false, release >= 18),
            "WaitVDST" => named("wait_vdst", false, release >= 18),
            "WaitVAVDst" => named("wait_va_vdst", false, true),
            "WaitVMVSrc" => named("wait_vm_vsrc", false, true),
            name if name.starts_with("IndexKey") => named("index_key", false, false),
            "SDWADstSel" => selection("dst_sel"),
            "SDWASrc0Sel" => selection("src0_sel"),
            "SDWASrc1Sel" => selection("src1_sel"),
            "SDWADstUnused" => Self::Choice(Choice {
                key: "dst_unused",
                names: FILLINGS,
                reserved: Some(FILLINGS[0]),
            }),
            "OpSel" => Self::PerSource(PerSource::OP_SEL),
            "OpSelHi" => Self::PerSource(PerSource::OP_SEL_HI),
            "NegLo" => Self::PerSource(PerSource::NEG_LO),
            "NegHi" => Self::PerSource(PerSource::NEG_HI),
            _ => Self::Unknown,
        }
    }
}

impl Named {
    /// Like llvm-mc, we drop a mask's surplus bits. Any other number must fit.
    pub(super) fn is_mask(&self) -> bool {
        self.key.ends_with("mask")
    }

    /// DPP's masks enable every row and bank unless told otherwise.
    pub(super) fn default(&self) -> u32 {
        if self.key.ends_with("_mask") { 0xf } else { 0 }
    }
}

impl Choice {
    pub(super) fn default(self) -> u32 {
        self.names.len() as u32 - 1
    }

    pub(super) fn name(self, value: u32) -> Option<&'static str> {
        self.names.get(value as usize).copied().or(self.reserved)
    }
}

impl PerSource {
    pub(super) const OP_SEL: Self = Self { key: "op_sel", bit: modifier::HIGH_HALF };
    pub(super) const OP_SEL_HI: Self = Self { key: "op_sel_hi", bit: 8 };
    pub(super) const NEG_LO: Self = Self { key: "neg_lo", bit: modifier::NEG };
    pub(super) const NEG_HI: Self = Self { key: "neg_hi", bit: modifier::ABS };
}
