//! Chooses the form in which an instruction is printed.

use std::cmp::Reverse;

use super::form::{Form, Forms};
use super::{Packer, Rewriter, Values};
use crate::model::InstructionId;
use crate::operands::Value;
use crate::syntax::Line;

pub(super) struct Printer {
    /// The most preferred comes first.
    aliases: Vec<Form>,
    own: Form,
}

impl Printer {
    pub(super) fn new(forms: &Forms, rewriter: &dyn Rewriter, id: InstructionId) -> Printer {
        let machine = &forms.packer.machine;
        let own = machine.isa().aliases.iter().filter(|alias| alias.instruction == id);
        let mut aliases: Vec<_> =
            own.filter(|it| it.priority > 0 && machine.meets(it.requirement)).collect();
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
