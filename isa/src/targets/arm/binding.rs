//! What the names in an `AsmString` stand for.

use smallvec::SmallVec;

use super::cpu::Cpu;
use super::place::Place;
use crate::model::{Alias, AliasArgument, Instruction, OperandKind};

/// An operand that is written inside the mnemonic.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Infix {
    /// The `s` of `adds`.
    Flags,
    Condition,
    /// The `t` or `e` of an instruction in a VPT block.
    Turn,
    ItMask,
    VptMask,
    /// The `ie` or `id` of `cps`.
    Effect,
}

/// A name, and the record's operands that it gives a value to.
pub(super) struct Variable<'a> {
    pub(super) name: &'a str,
    pub(super) record: &'a OperandKind,
    pub(super) operands: SmallVec<[usize; 2]>,
}

pub(super) struct Bindings<'a> {
    pub(super) instruction: Instruction<'a>,
    /// This has one for each of the record's operands.
    pub(super) places: Vec<Place>,
    pub(super) variables: Vec<Variable<'a>>,
    /// The bits that an alias's constants decide, and their values.
    pub(super) constant_mask: u32,
    pub(super) constant_bits: u32,
    /// The alias sets the flags with no `s` of its own.
    pub(super) sets_flags: bool,
}

impl Infix {
    pub(super) const COUNT: usize = 6;

    pub(super) fn of(record: &OperandKind) -> Option<Infix> {
        Some(match record.print_method.as_str() {
            "printSBitModifierOperand" => Infix::Flags,
            "printPredicateOperand" => Infix::Condition,
            "printVPTPredicateOperand" => Infix::Turn,
            "printThumbITMask" => Infix::ItMask,
            "printVPTMask" => Infix::VptMask,
            "printCPSIMod" => Infix::Effect,
            _ => return None,
        })
    }
}

impl<'a> Bindings<'a> {
    pub(super) fn own(instruction: Instruction<'a>) -> Bindings<'a> {
        let operands = instruction.operands().iter().enumerate();
        let variables = operands.map(|(index, operand)| Variable {
            name: &operand.name,
            record: instruction.isa().operand_kind(operand.kind),
            operands: SmallVec::from_elem(index, 1),
        });
        Bindings {
            instruction,
            places: places(instruction),
            variables: variables.collect(),
            constant_mask: 0,
            constant_bits: 0,
            sets_flags: false,
        }
    }

    /// Gives `None` if the alias's arguments do not fit its record.
    pub(super) fn of_alias(cpu: &'a Cpu, alias: &'a Alias) -> Option<Bindings<'a>> {
        let isa = cpu.isa();
        let instruction = cpu.machine.view(isa.instruction(alias.instruction));
        let mut bindings = Bindings { variables: Vec::new(), ..Bindings::own(instruction) };
        let mut rest = &alias.arguments[..];
        let listed =
            instruction.operands().iter().enumerate().filter(|(_, it)| it.tied_to.is_none());
        for (index, operand) in listed {
            let own = isa.operand_kind(operand.kind);
            let constant = match *rest.split_off_first()? {
                AliasArgument::Operand(ref name, kind) => {
                    let written = kind.map_or(own, |kind| isa.operand_kind(kind));
                    // No alias can lift the ban on `sp` and `pc`.
                    let is_stricter = own.name == "rGPR" && written.name.starts_with("GPR");
                    bindings.bind(name, if is_stricter { own } else { written }, index);
                    continue;
                }
                AliasArgument::Register(_) if Infix::of(own) == Some(Infix::Flags) => {
                    bindings.sets_flags = true;
                    1
                }
                AliasArgument::Register(id) => isa.register(id).encoding.into(),
                AliasArgument::Integer(value) => value as u32,
                AliasArgument::NoRegister => 0,
            };
            rest = rest.get(own.parts.len().saturating_sub(1)..).unwrap_or_default();
            bindings.constant_mask |= bindings.places[index].mask();
            bindings.constant_bits |= bindings.places[index].spread(constant);
        }
        Some(bindings)
    }

    pub(super) fn find(&self, name: &str) -> Option<&Variable<'a>> {
        self.variables.iter().find(|variable| variable.name == name)
    }

    /// Makes the operand `result` give its value to `source` too.
    pub(super) fn share(&mut self, source: usize, result: usize) {
        self.variables[result].operands.push(source);
    }

    fn bind(&mut self, name: &'a str, record: &'a OperandKind, operand: usize) {
        match self.variables.iter_mut().find(|variable| variable.name == name) {
            Some(known) => known.operands.push(operand),
            None => {
                let operands = SmallVec::from_elem(operand, 1);
                self.variables.push(Variable { name, record, operands });
            }
        }
    }
}

/// Tied operands share a place. An operand whose registers have fields of their own gets one for
/// them all.
pub(super) fn places(instruction: Instruction) -> Vec<Place> {
    let operands = instruction.operands();
    let mut places = vec![Place::default(); operands.len()];
    for field in instruction.encoding().iter().flat_map(|encoding| encoding.fields()) {
        if let Some(place) = field.operand.and_then(|index| places.get_mut(usize::from(index))) {
            let shift = 4 * u32::from(field.part.unwrap_or(0));
            *place = std::mem::take(place).joined(&Place::of(field), shift);
        }
    }
    for (index, operand) in operands.iter().enumerate() {
        let Some(tied) = operand.tied_to.map(usize::from) else { continue };
        let (empty, other) = if places[index].is_empty() { (index, tied) } else { (tied, index) };
        places[empty] = places[other].clone();
    }
    places
}
