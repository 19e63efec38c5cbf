//! An instruction with some operands fixed and the rest named, as an alias's result is.

use std::sync::Arc;

use super::plan::Slot;
use super::{Operation, Packer, Values};
use crate::model::{AliasArgument, InstructionId};
use crate::operands::{NO_REGISTER, Spelling, Value};

/// A pattern has at most one variable for each bit of a mask.
const VARIABLE_LIMIT: usize = u32::BITS as usize;

pub(crate) struct Pattern {
    instruction: InstructionId,
    /// There is one term for each slot of the instruction's plan.
    terms: Vec<Term>,
    variable_count: usize,
}

/// The names and spellings of the variables of one pattern, or of several that share them.
#[derive(Default)]
pub(crate) struct Variables {
    pub(super) named: Vec<(String, Arc<dyn Spelling>)>,
    /// An operand that is tied to a variable can have a name and a spelling of its own.
    pub(super) tied: Vec<(String, Arc<dyn Spelling>, usize)>,
}

enum Term {
    Constant(Value),
    Variable(usize, Arc<dyn Spelling>),
}

impl Pattern {
    /// Gives `None` if the arguments do not fit the instruction, or take a spelling that we lack.
    pub(crate) fn new(
        packer: &Packer,
        instruction: InstructionId,
        arguments: &[AliasArgument],
        variables: &mut Variables,
    ) -> Option<Pattern> {
        let plan = packer.plan(instruction);
        let isa = packer.isa();
        let operands = isa.instruction(instruction).operands();
        // An alias may list the operands that are tied to others, or leave them out.
        let split = |lists_tied: bool| {
            let (mut rest, mut listed, mut tied) = (arguments, Vec::new(), Vec::new());
            for leaf in &plan.leaves {
                let is_tied = leaf.slot < listed.len();
                if is_tied && !lists_tied {
                    continue;
                }
                let is_whole = plan.only_slot(leaf.operand).is_some();
                let parts = isa.operand_kind(operands[leaf.operand].kind).parts.len();
                let is_in_parts = is_whole && !matches!(rest.first()?, AliasArgument::Operand(..));
                let taken = rest.split_off(..if is_in_parts { parts.max(1) } else { 1 })?;
                if is_tied {
                    tied.push((leaf.slot, taken));
                } else {
                    listed.push(taken);
                }
            }
            rest.is_empty().then_some((listed, tied))
        };
        let (listed, tied) = split(false).or_else(|| split(true))?;
        let terms = listed.into_iter().zip(&plan.slots).map(|(arguments, slot)| match arguments {
            [argument] => term(packer, slot, argument, variables),
            parts => joined(slot, parts),
        });
        let terms = terms.collect::<Option<Vec<_>>>()?;
        for (slot, arguments) in tied {
            if let ([AliasArgument::Operand(name, Some(kind))], Some(Term::Variable(index, _))) =
                (arguments, terms.get(slot))
                && let Some(spelling) = packer.spellings.get(*kind, plan.slots[slot].shape())
            {
                variables.tied.push((name.clone(), spelling, *index));
            }
        }
        let variable_count = variables.named.len();
        let is_whole = terms.len() == plan.slots.len() && variable_count <= VARIABLE_LIMIT;
        is_whole.then_some(Pattern { instruction, terms, variable_count })
    }

    /// Whether `values` fit the pattern. If so, `bound` holds its variables.
    #[inline]
    pub(crate) fn bind(&self, values: &[Value], bound: &mut Values) -> bool {
        let is_constant_met = |(term, value): (&Term, &Value)| match term {
            Term::Constant(constant) => constant == value,
            Term::Variable(..) => true,
        };
        if !self.terms.iter().zip(values).all(is_constant_met) {
            return false;
        }
        bound.resize(self.variable_count, 0);
        let mut seen = 0u32;
        for (term, &value) in self.terms.iter().zip(values) {
            let Term::Variable(index, spelling) = term else { continue };
            if (seen >> index & 1 == 1 && bound[*index] != value) || !spelling.accepts(value) {
                return false;
            }
            seen |= 1 << index;
            bound[*index] = value;
        }
        true
    }

    #[inline]
    pub(crate) fn fill(&self, bound: &[Value]) -> Operation {
        let value = |term: &Term| match term {
            Term::Constant(constant) => *constant,
            Term::Variable(index, _) => bound.get(*index).copied().unwrap_or(0),
        };
        Operation { instruction: self.instruction, values: self.terms.iter().map(value).collect() }
    }
}

fn joined(slot: &Slot, parts: &[AliasArgument]) -> Option<Term> {
    let values = parts.iter().map(|part| match *part {
        AliasArgument::Integer(value) => Some(value),
        AliasArgument::Register(id) => Some(id.index() as Value),
        AliasArgument::NoRegister => Some(NO_REGISTER),
        AliasArgument::Operand(..) => None,
    });
    slot.spelling.as_ref()?.join(&values.collect::<Option<Values>>()?).map(Term::Constant)
}

fn term(
    packer: &Packer,
    slot: &Slot,
    argument: &AliasArgument,
    variables: &mut Variables,
) -> Option<Term> {
    let is_spelled = slot.spelling.is_some();
    // With no C++ between them, a raw slot's field is the operand's number.
    let is_direct = packer.isa().operand_kind(slot.kind).encoder_method.is_empty();
    let constant = match *argument {
        AliasArgument::Integer(value) if is_spelled => value,
        AliasArgument::Integer(value) if is_direct => value & slot.stored_bits() as Value,
        AliasArgument::Register(id) if is_spelled => id.index() as Value,
        AliasArgument::Register(id) if is_direct => packer.isa().register(id).encoding.into(),
        AliasArgument::NoRegister if is_spelled => NO_REGISTER,
        AliasArgument::Operand(ref name, kind) if is_spelled => {
            // The target's way to write this very operand holds in an alias too.
            let kind = kind.filter(|_| packer.isa().operand_kind(slot.kind).notation.is_empty());
            let spelling = packer.spellings.get(kind.unwrap_or(slot.kind), slot.shape())?;
            let known = variables.named.iter().position(|(other, _)| other == name);
            let index = known.unwrap_or_else(|| {
                variables.named.push((name.clone(), spelling.clone()));
                variables.named.len() - 1
            });
            return Some(Term::Variable(index, spelling));
        }
        _ => return None,
    };
    Some(Term::Constant(constant))
}
