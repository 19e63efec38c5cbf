//! The `CompressPat` records, which pair a full instruction with a 16-bit one.

use serde::{Deserialize, Serialize};
use tdgrok_tablegen::Record;

use crate::build::result_of;
use crate::grammar::{Operation, Packer, Pattern, Values, Variables};
use crate::machine::Machine;
use crate::model::{AliasArgument, Id, Instruction, InstructionId, Isa, Operand};

#[derive(Serialize, Deserialize)]
pub(super) struct Compression {
    full: Side,
    short: Side,
    predicates: Vec<String>,
    /// Whether the short form is printed as some other full one.
    is_one_way: bool,
}

type Side = (InstructionId, Vec<AliasArgument>);

/// The compressions that one CPU has.
pub(super) struct Compressor {
    /// Both are indexed by the `InstructionId` of the form that is rewritten.
    to_short: Vec<Vec<Rewrite>>,
    to_full: Vec<Vec<Rewrite>>,
}

struct Rewrite {
    from: Pattern,
    to: Pattern,
}

impl Compression {
    pub(super) fn read(record: Record, isa: &Isa) -> Option<Compression> {
        let register = |name: &str| isa.find_register(name);
        let kind = |kind: Record| {
            isa.operand_kinds.iter().position(|it| it.record == kind.name()).map(Id::new)
        };
        let side = |field| {
            let (name, arguments) = result_of(record.dag(field)?, register, kind)?;
            Some((isa.find(name)?.id(), arguments))
        };
        let predicates = record.list("Predicates").filter_map(|it| it.as_record());
        Some(Compression {
            full: side("Input")?,
            short: side("Output")?,
            predicates: predicates.map(|predicate| predicate.readable()).collect(),
            is_one_way: record.flag("isCompressOnly"),
        })
    }

    /// The short instruction, if it can stand for `full` with these arguments. Any that are left out
    /// can be anything.
    pub(super) fn short_form(
        &self,
        full: Instruction,
        arguments: &[AliasArgument],
    ) -> Option<InstructionId> {
        use AliasArgument::{Integer, Operand, Register};
        let isa = full.isa();
        let can_be_equal = |pair: (&AliasArgument, &AliasArgument)| match pair {
            (Operand(_, Some(kind)), Register(register))
            | (Register(register), Operand(_, Some(kind))) => {
                let class = isa.operand_kind(*kind).register_class;
                class.is_none_or(|it| isa.register_class(it).members.contains(register))
            }
            (Operand(_, Some(kind)), Integer(0)) => {
                !isa.operand_kind(*kind).name.contains("nonzero")
            }
            (Operand(..), _) | (_, Operand(..)) => true,
            (own, given) => own == given,
        };
        let fits = self.full.0 == full.id() && self.full.1.iter().zip(arguments).all(can_be_equal);
        fits.then_some(self.short.0)
    }

    /// The short side with the full instruction's ranges, which are all that expanding it tests.
    fn widened_short(&self, isa: &Isa) -> Side {
        let operands = isa.instruction(self.full.0).operands();
        let is_listed =
            |operand: &&Operand| operand.tied_to.is_none() || operands.len() == self.full.1.len();
        let full = || self.full.1.iter().zip(operands.iter().filter(is_listed));
        let widen = |argument: &AliasArgument| match (argument, full().find(|it| it.0 == argument))
        {
            (AliasArgument::Operand(name, _), Some((_, operand))) => {
                AliasArgument::Operand(name.clone(), Some(operand.kind))
            }
            _ => argument.clone(),
        };
        (self.short.0, self.short.1.iter().map(widen).collect())
    }

    fn is_available(&self, machine: &Machine) -> bool {
        let isa = machine.isa();
        let mut own = isa.predicates.iter().filter(|it| self.predicates.contains(&it.name));
        [self.full.0, self.short.0].iter().all(|&id| machine.is_available(isa.instruction(id)))
            && own.all(|predicate| predicate.holds(machine.features()))
    }
}

impl Compressor {
    pub(super) fn new(packer: &Packer, all: &[Compression]) -> Compressor {
        let add = |rewrites: &mut Vec<Vec<Rewrite>>, from: &Side, to: &Side| {
            let mut variables = Variables::default();
            let mut pattern = |side: &Side| Pattern::new(packer, side.0, &side.1, &mut variables);
            let rewrite = pattern(from).zip(pattern(to)).map(|(from, to)| Rewrite { from, to });
            rewrites.resize_with(rewrites.len().max(from.0.index() + 1), Vec::new);
            rewrites[from.0.index()].extend(rewrite);
        };
        let mut compressor = Compressor { to_short: Vec::new(), to_full: Vec::new() };
        for compression in
            all.iter().filter(|compression| compression.is_available(&packer.machine))
        {
            add(&mut compressor.to_short, &compression.full, &compression.short);
            if !compression.is_one_way {
                add(
                    &mut compressor.to_full,
                    &compression.widened_short(packer.isa()),
                    &compression.full,
                );
            }
        }
        compressor
    }

    #[inline]
    pub(super) fn compress(&self, operation: &Operation) -> Option<Operation> {
        rewrite(&self.to_short, operation)
    }

    #[inline]
    pub(super) fn expand(&self, operation: &Operation) -> Option<Operation> {
        rewrite(&self.to_full, operation)
    }
}

#[inline]
fn rewrite(rewrites: &[Vec<Rewrite>], operation: &Operation) -> Option<Operation> {
    let mut bound = Values::new();
    let mut own = rewrites.get(operation.instruction.index())?.iter();
    let rewrite = own.find(|rewrite| rewrite.from.bind(&operation.values, &mut bound))?;
    Some(rewrite.to.fill(&bound))
}
