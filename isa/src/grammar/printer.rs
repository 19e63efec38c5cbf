//! Chooses the form in which an instruction is printed.

use std::cmp::Reverse;

use super::form::{Form, Forms};
use super::{Packer, Rewriter, Values};
use crate::machine::Machine;
use crate::model::{Alias, AliasArgument, InstructionId, Isa};
use crate::operands::Value;
use crate::syntax::Line;
use crate::syntax::asm_string::{self, Piece};

pub(super) struct Printer {
    /// The most preferred comes first.
    aliases: Vec<Form>,
    own: Form,
}

impl Printer {
    pub(super) fn new(forms: &Forms, rewriter: &dyn Rewriter, id: InstructionId) -> Printer {
        let machine = &forms.packer.machine;
        let own = machine.isa().aliases.iter().filter(|alias| {
            alias.instruction == id && (alias.is_coded || rewriter.prints_aliases())
        });
        let mut aliases = printable(machine, id, own);
        aliases.sort_by_key(|alias| Reverse(alias.priority));
        let idioms = rewriter.idioms(machine.isa().instruction(id));
        let idioms = idioms.iter().filter_map(|idiom| forms.idiom(id, idiom));
        let aliases = idioms.chain(aliases.iter().filter_map(|alias| forms.alias(alias))).collect();
        Printer { aliases, own: forms.own(id) }
    }

    /// Prints the first alias that fits, or else the record's own form.
    #[inline]
    pub(super) fn print(&self, packer: &Packer, values: &[Value], line: &mut Line) {
        let mut bound = Values::new();
        match self.aliases.iter().find(|alias| alias.bind(packer, values, &mut bound)) {
            Some(alias) => alias.print(&bound, line),
            None => self.own.print(values, line),
        }
    }

    pub(super) fn print_own_form(&self, values: &[Value], line: &mut Line) {
        self.own.print(values, line);
    }
}

/// LLVM prints no alias that has more words than its record, nor any of several that always fit
/// the same operands.
fn printable<'a>(
    machine: &Machine,
    id: InstructionId,
    aliases: impl Iterator<Item = &'a Alias>,
) -> Vec<&'a Alias> {
    let blanks = |text: &str| -> usize {
        let pieces = asm_string::pieces_of_variant(text, machine.variant());
        let count = |piece: &Piece| match piece {
            Piece::Text(text) => text.matches([' ', '\t']).count(),
            Piece::Operand { .. } => 0,
        };
        pieces.iter().map(count).sum()
    };
    let isa = machine.isa();
    let is_short = |it: &Alias| blanks(&it.asm_string) <= blanks(isa.instruction(id).asm_string());
    let candidates: Vec<_> = aliases
        .filter(|it| {
            it.priority > 0 && machine.meets(it.requirement) && (it.is_coded || is_short(it))
        })
        .collect();
    let is_alone = |one: &&Alias| {
        one.is_coded
            || candidates.iter().filter(|it| !it.is_coded && fit_alike(isa, one, it)).count() == 1
    };
    candidates.iter().copied().filter(is_alone).collect()
}

fn fit_alike(isa: &Isa, one: &Alias, other: &Alias) -> bool {
    let first_use = |alias: &Alias, name: &str| {
        let is_named = |it: &_| matches!(it, AliasArgument::Operand(other, _) if other == name);
        alias.arguments.iter().position(is_named)
    };
    let class = |kind: Option<_>| isa.operand_kind(kind?).register_class;
    let is_alike = |pair| match pair {
        (&AliasArgument::Operand(ref name, kind), &AliasArgument::Operand(ref twin, its_kind)) => {
            first_use(one, name) == first_use(other, twin)
                && (kind == its_kind || class(kind).is_some() && class(kind) == class(its_kind))
        }
        (argument, twin) => argument == twin,
    };
    one.requirement == other.requirement
        && one.arguments.len() == other.arguments.len()
        && one.arguments.iter().zip(&other.arguments).all(is_alike)
}
