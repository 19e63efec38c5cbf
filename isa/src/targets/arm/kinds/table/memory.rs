//! The rows for the operands of loads and stores.

use super::{Chosen, Site, boxed, numbers_in};
use crate::targets::arm::arguments::Shift;
use crate::targets::arm::kinds::address::{Address, Literal, Pointer};
use crate::targets::arm::kinds::list::{CoreList, Row, WholeFile};
use crate::targets::arm::kinds::offset::Direction::{self, Down, Either, Up};
use crate::targets::arm::kinds::offset::{
    AfterComma, Displacement, NumberOrIndex, ScaledIndex, SignedIndex,
};
use crate::targets::arm::kinds::register::Class;
use crate::targets::arm::kinds::vector::{Aligned, Increment, QuadList, Structure, VectorList};
use crate::targets::arm::registers::{File, SP};
use crate::targets::arm::release;

pub(super) fn list(site: Site) -> Chosen {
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

pub(super) fn address(site: Site) -> Chosen {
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

pub(super) fn offset(site: Site) -> Chosen {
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
