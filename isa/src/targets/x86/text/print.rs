//! Prints an operation.

use std::sync::OnceLock;

use super::language::Language;
use super::spellings::{FLAGS, ROUNDINGS};
use super::template::{Piece, Template};
use crate::syntax::{Base, Line};
use crate::targets::x86::bytes::needs_address_prefix;
use crate::targets::x86::operation::{Address, Operation, Prefixes, Role};
use crate::targets::x86::records::{Plan, Slot, Style};
use crate::targets::x86::registers::{Bank, Register, number};

/// The templates of one language, each made when it is first needed.
pub(crate) struct Printer {
    /// This is indexed by `InstructionId`.
    templates: Vec<OnceLock<Box<Template>>>,
}

struct Writer<'a> {
    language: &'a Language,
    line: &'a mut Line,
}

impl Printer {
    pub(crate) fn new(language: &Language) -> Printer {
        Printer { templates: language.isa().instructions().map(|_| OnceLock::new()).collect() }
    }

    #[inline]
    pub(crate) fn print(
        &self,
        language: &Language,
        plan: Plan,
        operation: &Operation,
        line: &mut Line,
    ) {
        let template = self.templates[plan.instruction.index()]
            .get_or_init(|| Box::new(Template::new(language, plan)));
        let pieces = if line.has_marks() { &template.own } else { template.preferred(operation) };
        let mut writer = Writer { language, line };
        if operation.prefixes != Prefixes::default()
            || plan.recipe.has_lock
            || plan.recipe.has_no_track
        {
            writer.prefixes(plan, operation, template.prefix);
        } else if !template.prefix.is_empty() {
            writer.line.text(template.prefix);
        }
        for piece in pieces {
            let start = writer.line.position();
            let slot = match piece {
                Piece::Text(text) => {
                    writer.line.text(text);
                    continue;
                }
                Piece::Operand(slot, style) => {
                    writer.operand(plan, slot, *style, operation);
                    slot
                }
                Piece::Word(slot, words) => {
                    writer.line.text(words[operation.number(slot.role) as usize % words.len()]);
                    slot
                }
            };
            writer.line.mark(slot.operand.into(), start);
        }
    }
}

impl Writer<'_> {
    fn prefixes(&mut self, plan: Plan, operation: &Operation, pseudo_prefix: &str) {
        let (prefixes, mode) = (operation.prefixes, self.language.mode);
        let is_unshown = prefixes.address_size && !needs_address_prefix(plan, mode, operation);
        let words = [
            (prefixes.lock || plan.recipe.has_lock, "lock "),
            (prefixes.no_track || plan.recipe.has_no_track, "notrack "),
            (prefixes.repne, "repne "),
            (prefixes.rep, "rep "),
            (true, pseudo_prefix),
            (is_unshown, if mode.address_bits(true) == 16 { "addr16 " } else { "addr32 " }),
        ];
        for (_, word) in words.into_iter().filter(|(is_there, _)| *is_there) {
            self.line.text(word);
        }
    }

    #[inline]
    fn operand(&mut self, plan: Plan, slot: &Slot, style: Style, operation: &Operation) {
        match (slot.role, style) {
            (Role::Destination, _) => {
                let segment = Register::new(Bank::Segment, number::ES);
                self.address(&Address { segment, ..Address::at(operation.register(slot.role)) });
            }
            (role, _) if role.is_address() => self.address(&operation.address),
            (role, _) if role.is_register() => {
                let register = operation.register(role);
                self.register(register);
                if style == Style::StackIndex && register.number == 0 {
                    self.line.text("(0)");
                }
            }
            (role, Style::Flags) => self.flags(operation.number(role)),
            (role, Style::Rounding) => {
                self.line
                    .text("{")
                    .text(ROUNDINGS[operation.number(role) as usize & 3])
                    .text("-sae}");
            }
            (role, _) => {
                let (start, number) = (self.line.position(), operation.number(role));
                if plan.kind(slot).class.is_target() {
                    return self.line.decimal(number).refer(start, Base::End, number);
                }
                self.line.text(if self.language.is_intel { "" } else { "$" }).decimal(number);
            }
        }
    }

    #[inline]
    fn register(&mut self, register: Register) {
        if !self.language.is_intel {
            self.line.text("%");
        }
        self.line.text(self.language.names.name(register));
    }

    fn flags(&mut self, flags: i64) {
        let set = FLAGS.iter().zip([8, 4, 2, 1]).filter(|(_, bit)| flags & bit != 0);
        self.line
            .text("{dfv=")
            .text(&set.map(|(name, _)| *name).collect::<Vec<_>>().join(","))
            .text("}");
    }

    fn address(&mut self, address: &Address) {
        if address.segment.is_present() {
            self.register(address.segment);
            self.line.text(":");
        }
        if matches!(address.base.bank, Bank::Rip | Bank::Eip) {
            self.line.refer(self.line.position(), Base::End, address.displacement);
        }
        if self.language.is_intel { self.intel_address(address) } else { self.att_address(address) }
    }

    fn att_address(&mut self, address: &Address) {
        if address.displacement != 0 || address.is_absolute() {
            self.line.decimal(address.displacement);
        }
        if address.is_absolute() {
            return;
        }
        self.line.text("(");
        if address.base.is_present() {
            self.register(address.base);
        }
        if address.index.is_present() {
            self.line.text(",");
            self.register(address.index);
            if address.shift > 0 {
                self.line.text(",").decimal(1 << address.shift);
            }
        }
        self.line.text(")");
    }

    fn intel_address(&mut self, address: &Address) {
        let Address { base, index, shift, displacement, .. } = *address;
        self.line.text("[");
        if base.is_present() {
            self.register(base);
        }
        if index.is_present() {
            if base.is_present() {
                self.line.text(" + ");
            }
            if shift > 0 || !base.is_present() && self.language.data.release.prints_scale_of_one() {
                self.line.decimal(1 << shift).text("*");
            }
            self.register(index);
        }
        match displacement {
            _ if address.is_absolute() => self.line.decimal(displacement),
            0 => self.line,
            1.. => self.line.text(" + ").decimal(displacement),
            _ => self.line.text(" - ").decimal(displacement.wrapping_neg()),
        }
        .text("]");
    }
}
