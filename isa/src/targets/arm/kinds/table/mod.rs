//! Chooses each operand's kind, mostly by the name of its match class.

mod memory;
mod names;
mod numbers;

use self::memory::{address, list, offset};
use self::names::name;
use self::numbers::{constant, distance, number};
use super::Kind;
use super::register::{Class, Pair};
use super::shift::{FixedShift, SaturationShift, ShiftedByNumber, ShiftedByRegister};
use super::system::Unknown;
use super::vector::Structure;
use crate::model::{Instruction, OperandKind};
use crate::targets::arm::arguments::Shift;
use crate::targets::arm::cpu::Cpu;

type Chosen = Option<Box<dyn Kind>>;

/// An operand's record, in one form of one instruction.
#[derive(Clone, Copy)]
pub(crate) struct Site<'a> {
    pub(crate) cpu: &'a Cpu,
    pub(crate) instruction: Instruction<'a>,
    pub(crate) record: &'a OperandKind,
    /// The word holds these bits of the operand's field.
    pub(crate) stored: u32,
    /// The form's mnemonic, and its last suffix.
    pub(crate) stem: &'a str,
    pub(crate) data_type: &'a str,
    /// The list that an `AsmString` spells out before the operand.
    pub(crate) structure: Option<Structure>,
}

pub(crate) fn kind_of(site: Site, operand: &str) -> Box<dyn Kind> {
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
