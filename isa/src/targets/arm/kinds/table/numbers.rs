//! The rows for operands that are numbers.

use super::{Chosen, Site, boxed, numbers_in};
use crate::model::OperandKind;
use crate::targets::arm::kinds::Turn;
use crate::targets::arm::kinds::distance::{
    AfterBranchPoint, ConditionalBranch, LongBranch, ThumbDistance,
};
use crate::targets::arm::kinds::element::{Element, FloatBits, Respelled, SmallFloat};
use crate::targets::arm::kinds::modified::{
    Rotated, RotatedDistance, ThumbConstant, rotated_byte, thumb_constant,
};
use crate::targets::arm::kinds::number::{
    BitField, Complement, Halfword, LaneIndex, Number, PowerOfTwo,
};
use crate::targets::arm::place::Place;
use crate::targets::arm::release;

/// Numbers that are stored in some other way than by counting.
pub(super) fn constant(site: Site) -> Chosen {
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
        "Imm0_4095Neg" => {
            let turn =
                if site.cpu.is_since(release::NEW_MATCHER) { Turn::Plain } else { Turn::Last };
            complement(|it| (it < 4096).then_some(it), turn)
        }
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
pub(super) fn distance(site: Site) -> Chosen {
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

pub(super) fn number(site: Site) -> Chosen {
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
