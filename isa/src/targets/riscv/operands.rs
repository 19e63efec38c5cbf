//! Chooses each operand's spelling, mostly by the name of its match class.

use super::constants::{high_part, low_part};
use super::csr;
use super::data::RiscvData;
use super::push_pop::{RegisterList, StackAdjustment};
use super::spellings::{
    FenceSet, FloatConstant, Indexed, Mask, RoundingMode, UpperImmediate, VectorType, ZeroOffset,
};
use super::xlen::{is_rv64, xlen};
use crate::conventions::RegisterNames;
use crate::machine::Machine;
use crate::model::Register;
use crate::operands::Key::{AnyRegister, MatchClass, PrintMethod};
use crate::operands::{
    Immediate, NamedNumbers, OperandTable, Registers, RelocationOperator, Site, Spell, Spelling,
    Symbol, spelled, written,
};

pub(super) const OPERANDS: OperandTable<Spell> = OperandTable(&[
    (PrintMethod("printVMaskReg"), |it| spelled(Mask { v0: registers(it)?.implied()? })),
    (PrintMethod("printZeroOffsetMemOp|printAtomicMemOp"), |it| {
        spelled(ZeroOffset(registers(it)?))
    }),
    (AnyRegister, |it| spelled(registers(it)?)),
    (MatchClass("RegReg"), |it| match it.shape.part_place(0) {
        Some(_) => written(it, "{#1}({#0})"),
        None => spelled(Indexed(integer_registers(it)?)),
    }),
    (MatchClass("Rlist|RegList|RegListS0"), |it| spelled(RegisterList(integer_registers(it)?))),
    (MatchClass("StackAdj|Spimm"), |it| spelled(StackAdjustment::new(it.machine, 1))),
    (MatchClass("NegStackAdj"), |it| spelled(StackAdjustment::new(it.machine, -1))),
    (MatchClass("CSRSystemRegister"), |it| spelled(control_registers(it.machine)?)),
    (MatchClass("FenceArg"), |_| spelled(FenceSet)),
    (MatchClass("FRMArg|FRMArgLegacy|RTZArg"), |it| spelled(RoundingMode::new(it))),
    (MatchClass("LoadFPImm"), |_| spelled(FloatConstant)),
    (MatchClass("VTypeI|VTypeI10|VTypeI11"), |it| spelled(VectorType::new(it))),
    (MatchClass("*Symbol"), |_| spelled(Symbol)),
    (MatchClass("CLUIImm"), |it| spelled(UpperImmediate { decodes_zero: release(it) < 21 })),
    (MatchClass("ImmZero"), |_| spelled(Immediate::between(0, 0))),
    (MatchClass("ImmThree"), |_| spelled(Immediate::between(3, 3))),
    (MatchClass("ImmFour"), |_| spelled(Immediate::between(4, 4))),
    (MatchClass("RnumArg"), |_| spelled(Immediate::between(0, 10))),
    (MatchClass("UImm8GE32"), |_| spelled(Immediate::between(32, 255))),
    (MatchClass("UImm5GT3"), |_| spelled(Immediate::between(4, 31))),
    (MatchClass("UImm5Plus1"), |it| written(it, "{4-0 +1}")),
    (MatchClass("UImm5GE6Plus1"), |it| {
        written(
            it,
            "{4-0 ?/?/?/?/?/6/7/8/9/10/11/12/13/14/15/16/17/18/19/20/21/22/23/24/25/26/27/28/29/30/31/32}",
        )
    }),
    (MatchClass("UImm5Slist"), |it| written(it, "{2-0 0/1/2/4/8/16/15/31}")),
    (MatchClass("SImm10Unsigned"), |it| written(it, "{9-0 signed wraps}")),
    (MatchClass("SImm5Plus1"), |it| spelled(integer(it, Immediate::between(-15, 16)))),
    (MatchClass("UImmLog2XLen|UImmLog2XLenNonZero"), |it| {
        let range = Immediate::between(0, (xlen(it.machine) - 1).into());
        spelled(integer(it, Immediate { is_strict: release(it) >= 20, ..range }))
    }),
    (MatchClass("ImmXLen*"), |it| {
        spelled(integer(it, Immediate::of_width(xlen(it.machine), true)))
    }),
    (MatchClass("SImm12|SImm12LO"), |it| spelled(by_width(it)?.or_inside(&LOW))),
    (MatchClass("UImm20LUI"), |it| spelled(by_width(it)?.or_inside(&HIGH))),
    (MatchClass("SImm*|UImm*|BareSImm*|BareUImm*"), |it| spelled(by_width(it)?)),
]);

const HIGH: RelocationOperator = RelocationOperator { name: "%hi", apply: high_part };
const LOW: RelocationOperator = RelocationOperator { name: "%lo", apply: low_part };

fn release(site: Site) -> u32 {
    site.machine.isa().release
}

fn registers(site: Site) -> Option<Registers> {
    site.registers(register_names(site.machine))
}

/// These are for operands that hold registers but name no class.
fn integer_registers(site: Site) -> Option<Registers> {
    let isa = site.machine.isa();
    let class = isa.register_classes.iter().find(|class| class.name == "GPR")?;
    Some(Registers::new(isa, class, 0b11111, "", register_names(site.machine)))
}

/// The embedded base has only 16 integer registers, so the others get no name there.
fn register_names(machine: &Machine) -> impl Fn(&Register) -> Vec<String> {
    let is_embedded = machine.has("e");
    move |register| {
        let is_missing =
            is_embedded && register.asm_name.starts_with('x') && register.encoding >= 16;
        if is_missing { Vec::new() } else { RegisterNames::AltName.of(register) }
    }
}

fn control_registers(machine: &Machine) -> Option<NamedNumbers> {
    let data = machine.isa().target_data.get::<RiscvData>().ok()?;
    Some(csr::spelling(&data.csrs, machine))
}

/// Adds to a range what the names of the operand's match class and encoder say.
fn integer(site: Site, range: Immediate) -> Immediate {
    let encoder = &site.kind.encoder_method;
    let counted =
        encoder.split_once("AsrN<").and_then(|(_, it)| it.trim_end_matches('>').parse().ok());
    let shift = counted.filter(|&it| it < 8).unwrap_or(encoder.ends_with("Asr1").into());
    Immediate {
        is_nonzero: site.kind.match_name().contains("NonZero"),
        shift,
        is_distance: shift == 1 && site.kind.value_type == "OtherVT",
        wraps_at_32_bits: !is_rv64(site.machine)
            && range.least < 0
            && range.alignment_bits == 0
            && (release(site) >= 17 || site.kind.match_name().starts_with("ImmXLen")),
        ..range
    }
}

/// A name like `UImm10Lsb00NonZero` gives the sign, the width, and a `0` for each low zero bit.
fn by_width(site: Site) -> Option<Immediate> {
    let name = site.kind.match_name().trim_start_matches("Bare");
    let rest = name.strip_prefix(['S', 'U'])?.strip_prefix("Imm")?;
    let suffix = rest.trim_start_matches(|it: char| it.is_ascii_digit());
    let width =
        rest[..rest.len() - suffix.len()].parse().ok().filter(|it| (1..=64).contains(it))?;
    let zeros = suffix.strip_prefix("Lsb").unwrap_or_default();
    let suffix = suffix.trim_start_matches("Lsb").trim_start_matches('0');
    let alignment_bits =
        zeros.bytes().take_while(|&it| it == b'0').take(width as usize).count() as u8;
    let range = Immediate { alignment_bits, ..Immediate::of_width(width, name.starts_with('S')) };
    // Any other suffix could change what the number means.
    matches!(suffix, "" | "NonZero" | "JAL" | "LUI" | "AUIPC" | "LO" | "LI")
        .then(|| integer(site, range))
}
