//! Chooses each operand's kind, mostly by the name of its match class.

use super::address::{Address, Literal, Pointer};
use super::distance::{AfterBranchPoint, ConditionalBranch, LongBranch, ThumbDistance};
use super::element::{Element, FloatBits, Respelled, SmallFloat};
use super::list::{CoreList, Row, WholeFile};
use super::modified::{Rotated, RotatedDistance, ThumbConstant, rotated_byte, thumb_constant};
use super::number::{BitField, Complement, Halfword, LaneIndex, Number, PowerOfTwo};
use super::offset::Direction::{self, Down, Either, Up};
use super::offset::{AfterComma, Displacement, NumberOrIndex, ScaledIndex, SignedIndex};
use super::register::{Class, Pair};
use super::shift::{FixedShift, SaturationShift, ShiftedByNumber, ShiftedByRegister};
use super::system::{
    Barrier, CoprocessorOption, Interrupts, Keywords, Numbered, SpecialRegister, StatusFields,
    Unknown,
};
use super::vector::{Aligned, Increment, QuadList, Structure, VectorList};
use super::{Kind, Turn};
use crate::model::{Instruction, OperandKind};
use crate::targets::arm::arguments::Shift;
use crate::targets::arm::cpu::Cpu;
use crate::targets::arm::mnemonic::{ALWAYS, CONDITION_SYNONYMS, CONDITIONS};
use crate::targets::arm::place::Place;
use crate::targets::arm::registers::{File, SP};
use crate::targets::arm::release;

type Chosen = Option<Box<dyn Kind>>;

/// An operand's record, in one form of one instruction.
#[derive(Clone, Copy)]
pub(in crate::targets::arm) struct Site<'a> {
    pub(in crate::targets::arm) cpu: &'a Cpu,
    pub(in crate::targets::arm) instruction: Instruction<'a>,
    pub(in crate::targets::arm) record: &'a OperandKind,
    /// The word holds these bits of the operand's field.
    pub(in crate::targets::arm) stored: u32,
    /// The form's mnemonic, and its last suffix.
    pub(in crate::targets::arm) stem: &'a str,
    pub(in crate::targets::arm) data_type: &'a str,
    /// The list that an `AsmString` spells out before the operand.
    pub(in crate::targets::arm) structure: Option<Structure>,
}

pub(in crate::targets::arm) fn kind_of(site: Site, operand: &str) -> Box<dyn Kind> {
    let groups: [fn(Site) -> Chosen; 9] =
        [list, address, offset, shift, constant, distance, name, register, number];
    groups.iter().find_map(|group| group(site)).unwrap_or_else(|| Box::new(Unknown(operand.into())))
}

fn boxed(kind: impl Kind + 'static) -> Chosen {
    Some(Box::new(kind))
}

impl Site<'_> {
    fn class(self, name: &str) -> Option<Class> {
        let class = self.cpu.isa().register_classes.iter().find(|class| class.name == name)?;
        Class::new(self.cpu, class, 15)
    }

    /// The register class of one of the parts in `MIOperandInfo`.
    fn part(self, index: usize) -> Option<Class> {
        let isa = self.cpu.isa();
        let class = isa.operand_kind(self.record.parts.get(index)?.1).register_class?;
        Class::new(self.cpu, isa.register_class(class), 15)
    }

    fn width(self) -> u32 {
        u32::BITS - self.stored.leading_zeros()
    }
}

/// The numbers in a name such as `Imm0_15` or `MemImm7Shift2Offset`.
fn numbers_in(name: &str) -> Vec<i64> {
    let numbers = name.split(|it: char| !it.is_ascii_digit()).filter_map(|it| it.parse().ok());
    numbers.map(|number: u32| number.into()).collect()
}

fn register(site: Site) -> Chosen {
    let class = site.cpu.isa().register_class(site.record.register_class?);
    if site.record.print_method == "printGPRPairOperand" {
        return boxed(Pair { last: 2 * class.members.len() as u32 - 1 });
    }
    boxed(Class::new(site.cpu, class, site.stored)?)
}

fn list(site: Site) -> Chosen {
    let Site { cpu, stored, .. } = site;
    let is_unbounded = cpu.is_since(release::LONG_LISTS);
    let doubles = if cpu.has_d32 { 32 } else { 16 };
    let row = |file, file_size, ends_in_vpr| {
        boxed(Row { file, file_size, last_start: stored >> 8, ends_in_vpr, is_unbounded })
    };
    match site.record.match_name() {
        "RegList" => {
            let syntax = site.instruction.asm_string();
            boxed(CoreList {
                stored,
                has_apsr: false,
                is_of_return: syntax.contains('!') && syntax.contains('^'),
            })
        }
        "RegListWithAPSR" => boxed(CoreList { stored, has_apsr: true, is_of_return: false }),
        "DPRRegList" if stored == 0 => {
            let size = if site.instruction.name().ends_with("_T2") { 32 } else { 16 };
            boxed(WholeFile { size, is_allowed: size == 32 || !cpu.has_d32 })
        }
        "DPRRegList" => row(File::Double, doubles, false),
        "SPRRegList" => row(File::Single, 32, false),
        "FPDRegListWithVPR" => row(File::Double, if is_unbounded { 32 } else { doubles }, true),
        "FPSRegListWithVPR" => row(File::Single, if is_unbounded { 64 } else { 32 }, true),
        "VecListTwoMQ" => boxed(QuadList(2)),
        "VecListFourMQ" => boxed(QuadList(4)),
        class => boxed(VectorList {
            structure: Structure::named(class)?,
            is_spelled_out: false,
            halves_quads: cpu.is_since(release::NEW_MATCHER),
        }),
    }
}

fn address(site: Site) -> Chosen {
    let (class, printer) = (site.record.match_name(), site.record.print_method.as_str());
    let scale = || Some(1 << numbers_in(class).last().filter(|&&it| it < 4)?);
    let prints_zero = printer.ends_with("<true>");
    // The base is above the displacement, and above the bit for its sign if any form has one.
    let displaced = |base: Option<Class>, shift, width, step, direction: Direction| {
        let offset = Displacement::new(width, step, direction);
        let address = Address::new(base?, shift, offset);
        boxed(if direction == Down {
            address
        } else {
            address.with_zero(offset.zero(), prints_zero)
        })
    };
    let index = |class: Option<Class>, scale_width, fixed| {
        Some(ScaledIndex { class: class?, scale_width, fixed })
    };
    let (base, any, no_pc) = (|| site.part(0), || site.class("GPR"), || site.class("GPRnopc"));
    match class {
        _ if printer == "printAddrMode7Operand" => boxed(Pointer(base()?)),
        _ if printer == "printAddrMode6Operand" => {
            let isa = site.cpu.isa();
            let mut classes =
                site.instruction.operands().iter().map(|it| isa.operand_kind(it.kind));
            let structure =
                site.structure.or(classes.find_map(|it| Structure::named(it.match_name())))?;
            let number_in = |name| numbers_in(name).first().copied().filter(|&it| it <= 64);
            let mut alignments =
                structure.alignments(number_in(site.stem)?, number_in(site.data_type)?);
            // One record takes both bits of the word from the lower one of the field.
            if site.stored >> 5 == 0 {
                alignments[1] = alignments[1].or(alignments[3]);
            }
            boxed(Aligned(alignments))
        }
        "MemImm12Offset" => displaced(base(), 13, 12, 1, Either),
        "MemUImm12Offset" => displaced(base(), 13, 12, 1, Up),
        "AddrMode5" | "MemImm8s4Offset" => displaced(base(), 9, 8, 4, Either),
        "AddrMode5FP16" => displaced(base(), 9, 8, 2, Either),
        "MemImm8Offset" => displaced(no_pc(), 9, 8, 1, Either),
        "MemNegImm8Offset" => displaced(no_pc(), 9, 8, 1, Down),
        "MemPosImm8Offset" => displaced(base(), 9, 8, 1, Up),
        "MemImm0_1020s4Offset" => displaced(any(), 8, 8, 4, Up),
        "MemImm7s4Offset" => displaced(base(), 8, 7, 4, Either),
        _ if class.contains("MemImm7Shift") || class.starts_with("MemRegQS") => {
            displaced(base(), 8, 7, scale()?, Either)
        }
        "MemThumbSPI" => displaced(Some(Class::only(SP)), 8, 8, 4, Up),
        "MemThumbRIs1" | "MemThumbRIs2" | "MemThumbRIs4" => {
            let offset = Displacement::new(5, numbers_in(class)[0] as u32, Up);
            boxed(Address::base_lowest(base()?, 3, offset).with_zero(0, false))
        }
        "AddrMode3" => {
            let offset = NumberOrIndex { number_bit: 13 };
            let zero = offset.zero();
            boxed(Address::new(base()?, 9, offset).with_zero(zero, prints_zero))
        }
        "MemRegOffset" => {
            boxed(Address::new(base()?, 13, SignedIndex { sign_bit: 12, has_shift: true }))
        }
        "T2MemRegOffset" => boxed(Address::new(base()?, 6, index(site.part(1), 2, None)?)),
        "MemThumbRR" => boxed(Address::base_lowest(base()?, 3, index(site.part(1), 0, None)?)),
        "MemTBB" | "MemTBH" => {
            let fixed = (class == "MemTBH").then_some((Shift::Lsl, 1));
            boxed(Address::base_lowest(any()?, 4, index(site.class("rGPR"), 0, fixed)?))
        }
        _ if class.starts_with("MemRegRQS") => {
            let fixed = Some((Shift::Uxtw, u32::ilog2(scale()?))).filter(|it| it.1 > 0);
            boxed(Address::new(base()?, 3, index(site.part(1), 0, fixed)?))
        }
        "ThumbMemPC" => {
            boxed(Literal { offset: Displacement::new(8, 4, Up), may_lack_brackets: true })
        }
        _ if class == "MemPCRelImm12" || printer == "printThumbLdrLabelOperand" => boxed(Literal {
            offset: Displacement::new(12, 1, Either),
            may_lack_brackets: class != "MemPCRelImm12",
        }),
        _ => None,
    }
}

fn offset(site: Site) -> Chosen {
    let signed = |width, step| Displacement::new(width, step, Either);
    match (site.record.match_name(), site.record.print_method.as_str()) {
        ("AM2OffsetImm", _) => boxed(signed(12, 1)),
        ("PostIdxImm8", _) => boxed(signed(8, 1)),
        ("PostIdxImm8s4", _) => boxed(signed(8, 4)),
        ("PostIdxRegShifted", _) => boxed(SignedIndex { sign_bit: 12, has_shift: true }),
        ("PostIdxReg", _) => boxed(SignedIndex { sign_bit: 4, has_shift: false }),
        ("AM3Offset", _) => boxed(NumberOrIndex { number_bit: 9 }),
        ("Imm7Shift0", _) => boxed(AfterComma(signed(7, 1))),
        ("Imm7Shift1", _) => boxed(AfterComma(signed(7, 2))),
        ("Imm7Shift2" | "Imm7s4", _) => boxed(AfterComma(signed(7, 4))),
        (_, "printT2AddrModeImm8OffsetOperand") => boxed(AfterComma(signed(8, 1))),
        (_, "printT2AddrModeImm8s4OffsetOperand") => boxed(AfterComma(signed(8, 4))),
        (_, "printAddrMode6OffsetOperand") => boxed(Increment(site.class("rGPR")?)),
        _ => None,
    }
}

fn shift(site: Site) -> Chosen {
    let fixed = |shift, least, most, step| boxed(FixedShift { shift, least, most, step });
    match site.record.match_name() {
        "RegShiftedImm" => boxed(ShiftedByNumber(site.part(0)?)),
        "RegShiftedReg" => boxed(ShiftedByRegister),
        "ShifterImm" => boxed(SaturationShift { longest: if site.cpu.is_thumb { 31 } else { 32 } }),
        "PKHLSLImm" => fixed(Shift::Lsl, 0, 31, 1),
        "PKHASRImm" => fixed(Shift::Asr, 1, 32, 1),
        "RotImm" => fixed(Shift::Ror, 0, 24, 8),
        _ => None,
    }
}

/// Numbers that are stored in some other way than by counting.
fn constant(site: Site) -> Chosen {
    let class = site.record.match_name();
    let apply: fn(u32) -> u32 = if class.ends_with("Not") { |it| !it } else { u32::wrapping_neg };
    let complement =
        |encode, turn| boxed(Complement { apply, encode, turn, may_be_bare: !site.cpu.is_thumb });
    let respelled = |element, written_width, is_inverted| {
        boxed(Respelled { element, written_width, is_inverted })
    };
    match class {
        "ModImm" => {
            let encoding = site.instruction.encoding().filter(|_| site.stem == "mov");
            let result = encoding.and_then(|it| it.field("Rd")).map(Place::of).unwrap_or_default();
            boxed(Rotated { is_unsigned: site.stem == "msr", result })
        }
        "T2SOImm" => boxed(ThumbConstant),
        "ModImmNot" | "ModImmNeg" => complement(rotated_byte, Turn::Last),
        "T2SOImmNot" | "T2SOImmNeg" => complement(thumb_constant, Turn::Last),
        "Imm0_4095Neg" => complement(|it| (it < 4096).then_some(it), Turn::Plain),
        "Imm0_508s4Neg" => complement(|it| (it & !508 == 0).then_some(it / 4), Turn::Plain),
        "ThumbModImmNeg1_7" => complement(|it| (it < 8).then_some(it), Turn::Plain),
        "ThumbModImmNeg8_255" => complement(|it| (8..256).contains(&it).then_some(it), Turn::Plain),
        "Bitfield" => boxed(BitField),
        "VIDUP_imm" => boxed(PowerOfTwo),
        "FPImm" => boxed(SmallFloat { is_raw: site.stem.starts_with("fconst") }),
        "NEONi8splat" => boxed(Element::BYTE),
        "NEONi16splat" => boxed(Element::HALFWORD),
        "NEONi32splat" => boxed(Element::WORD),
        "NEONi32vmov" if site.data_type == "f32" => boxed(FloatBits),
        "NEONi32vmov" => boxed(Element::FILLED_WORD),
        "NEONi64splat" => boxed(Element::DOUBLEWORD),
        "NEONi16splatNot" => respelled(Element::HALFWORD, 16, true),
        "NEONi32splatNot" => respelled(Element::WORD, 32, true),
        "NEONi32vmovNeg" => respelled(Element::FILLED_WORD, 32, true),
        _ if class.ends_with("Replicate") => {
            let [written_width @ (16 | 32 | 64), width] = numbers_in(class)[..] else {
                return None;
            };
            let mut elements = [Element::BYTE, Element::HALFWORD, Element::FILLED_WORD].into_iter();
            let element = elements.find(|it| i64::from(it.width) == width)?;
            respelled(element, written_width as u32, class.contains("inv"))
        }
        _ => None,
    }
}

/// The targets of branches, and other distances from the instruction.
fn distance(site: Site) -> Chosen {
    let forward = |least, most, step| Number::between(least, most).in_steps(step).of_bytes();
    match site.record.encoder_method.as_str() {
        "getARMBranchTargetOpValue" | "getARMBLTargetOpValue" => boxed(Number::distance(24, 4)),
        "getARMBLXTargetOpValue" => boxed(Number::distance(25, 2)),
        "getThumbBRTargetOpValue" => boxed(Number::distance(11, 2)),
        "getThumbBCCTargetOpValue" => boxed(Number::distance(8, 2)),
        "getBranchTargetOpValue" => boxed(ConditionalBranch),
        "getThumbBranchTargetOpValue" | "getThumbBLTargetOpValue" => {
            boxed(LongBranch { alignment: 2 })
        }
        "getThumbBLXTargetOpValue" => boxed(LongBranch { alignment: 4 }),
        "getThumbCBTargetOpValue" => boxed(forward(0, 126, 2)),
        "getThumbAdrLabelOpValue" => boxed(forward(0, 1020, 4)),
        "getAdrLabelOpValue" => boxed(RotatedDistance),
        "getT2AdrLabelOpValue" => boxed(ThumbDistance),
        "getBFAfterTargetOpValue" => boxed(AfterBranchPoint),
        method if method.starts_with("getBFTargetOpValue") => match site.record.match_name() {
            "LELabel" => boxed(forward(-4094, -2, -2)),
            "WLSLabel" => boxed(forward(0, 4094, 2)),
            _ if site.width() <= 4 => boxed(forward(2, 30, 2).checked()),
            _ => boxed(Number::distance(site.width(), 2)),
        },
        _ => None,
    }
}

fn name(site: Site) -> Chosen {
    let cpu = site.cpu;
    let conditions = |count| CONDITIONS.into_iter().zip(0..count).chain(CONDITION_SYNONYMS);
    let compared = |words: &[(&str, u32)]| {
        boxed(Keywords::new(words.iter().map(|&(word, field)| (word, field & site.stored))))
    };
    let comparisons = [("eq", 0), ("ne", 1), ("ge", 4), ("lt", 5), ("gt", 6), ("le", 7)];
    match site.record.match_name() {
        // A decoder shows the last condition as the one before it.
        "ITCondCode" => boxed(Keywords::new(conditions(ALWAYS + 1).chain([("al", 15)]))),
        "CondCodeNoAL" => boxed(Keywords::new(conditions(ALWAYS))),
        "CondCodeNoALInv" => {
            boxed(Keywords::new(conditions(ALWAYS).map(|(word, it)| (word, it ^ 1))))
        }
        "CondCodeRestrictedFP" => compared(&comparisons),
        "CondCodeRestrictedI" => compared(&comparisons[..2]),
        "CondCodeRestrictedS" => compared(&comparisons[2..]),
        "CondCodeRestrictedU" => compared(&[("cs", 0), ("hi", 1), ("hs", 0)]),
        "SetEndImm" => boxed(Keywords::new([("le", 0), ("be", 1)])),
        "TraceSyncBarrierOpt" => boxed(Keywords::new([("csync", 0)])),
        "InstSyncBarrierOpt" => boxed(Barrier(Keywords::new([("sy", 15)]))),
        "MemBarrierOpt" => {
            let of_loads = |field: u32| field & 3 == 1;
            boxed(Barrier(Keywords::new(
                BARRIERS.into_iter().filter(|it| cpu.has_v8 || !of_loads(it.1)),
            )))
        }
        "BankedReg" => {
            let registers = cpu.data.banked_registers.iter();
            boxed(Keywords(
                registers.map(|(name, it)| (name.replace("spsr", "SPSR"), *it)).collect(),
            ))
        }
        "MSRMask" if cpu.is_m_profile => boxed(SpecialRegister::new(cpu, site.stored > 0xff)),
        "MSRMask" => boxed(StatusFields),
        "ProcIFlags" => boxed(Interrupts),
        "CoprocOption" => boxed(CoprocessorOption),
        "CoprocReg" => boxed(Numbered { letter: "c", readable: 0xffff, decodable: 0xffff }),
        "CoprocNum" => boxed(coprocessors(site)),
        _ => None,
    }
}

const BARRIERS: [(&str, u32); 16] = [
    ("sy", 15),
    ("st", 14),
    ("ld", 13),
    ("ish", 11),
    ("ishst", 10),
    ("ishld", 9),
    ("nsh", 7),
    ("nshst", 6),
    ("nshld", 5),
    ("osh", 3),
    ("oshst", 2),
    ("oshld", 1),
    ("sh", 11),
    ("shst", 10),
    ("un", 7),
    ("unst", 6),
];

/// Later architectures take the numbers of more and more coprocessors for their own instructions.
fn coprocessors(site: Site) -> Numbered {
    const FLOATING_POINT: u32 = 0b11 << 10;
    let Site { cpu, stem, .. } = site;
    let custom = if cpu.is_thumb { cpu.custom_coprocessors } else { 0 };
    if site.instruction.decoder_namespace().ends_with("CDE") {
        return Numbered { letter: "p", readable: custom, decodable: custom };
    }
    let of_a_profile = if cpu.has_v8 { 0b11 << 14 } else { 0xffff };
    let of_m_profile = if cpu.has_v8_1m { !(0b11 << 8 | 0b11 << 14) } else { 0xffff };
    let readable = of_a_profile & of_m_profile & !custom;
    let is_transfer = stem.starts_with("ldc") || stem.starts_with("stc");
    let has_option = site.instruction.operands().iter().any(|operand| operand.name == "option");
    let decodable = match stem {
        _ if is_transfer && cpu.has_v8 => 1 << 14,
        "ldc2l" | "stc2l" if has_option => !custom,
        "ldc2" | "stc2" if has_option && !cpu.is_thumb => 0xffff,
        "mcrr2" | "mrrc2" if !cpu.is_thumb => !FLOATING_POINT,
        _ => readable & !FLOATING_POINT,
    };
    Numbered { letter: "p", readable, decodable }
}

fn number(site: Site) -> Chosen {
    let OperandKind { print_method, encoder_method, .. } = site.record;
    let class = site.record.match_name();
    let number = match (class, &numbers_in(class)[..]) {
        (_, &[bits @ (8 | 16 | 32 | 64)]) if class.starts_with("VectorIndex") => {
            return boxed(LaneIndex(0..64 / bits as u32));
        }
        (_, &[count @ 1..=16]) if class.starts_with("MVEVectorIndex") => {
            return boxed(LaneIndex(0..count as u32));
        }
        (_, &[first @ 0..16]) if class.starts_with("MVEPairVectorIndex") => {
            return boxed(LaneIndex(first as u32..first as u32 + 2));
        }
        ("Imm0_65535Expr" | "Imm256_65535Expr", &[least, most]) => {
            return boxed(Halfword(Number::between(least, most)));
        }
        ("ImmThumbSR" | "MVELongShift", _) => Number::between(1, 32).wrapping(),
        ("ComplexRotationEven", _) => Number::between(0, 270).in_steps(90),
        ("ComplexRotationOdd", _) => Number::between(90, 270).in_steps(180).counted_from(90),
        ("MveSaturate", _) => Number::between(48, 64).in_steps(-16).counted_from(64),
        ("FBits16", _) => Number::between(0, 16).in_steps(-1).counted_from(16),
        (_, &[most])
            if ["FBits", "ShrImm", "MVEVcvtImm"].iter().any(|it| class.starts_with(it)) =>
        {
            Number::counted_down(most, most)
        }
        _ if encoder_method == "getNEONVcvtImm32OpValue" => Number::counted_down(32, 64).checked(),
        (_, &[least, most]) if print_method == "printImmPlusOneOperand" => {
            Number::between(least, most).counted_from(1)
        }
        (_, &[least, most, 4]) if class.ends_with("s4") => Number::between(least, most).in_steps(4),
        _ if print_method != "printOperand" || !site.record.parts.is_empty() => return None,
        (_, &[least, most]) if class.contains("Imm") => Number::between(least, most),
        (_, &[only]) if site.stored == 0 => Number::between(only, only).counted_from(only),
        _ if encoder_method.is_empty() => Number::between(0, site.stored.into()),
        _ => return None,
    };
    boxed(number)
}
