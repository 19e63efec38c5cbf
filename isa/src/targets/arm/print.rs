//! Chooses the form in which an instruction is printed, and prints it.

use std::cmp::Reverse;

use super::arguments::Shift;
use super::binding::Infix;
use super::block::{Block, Mask};
use super::cpu::Cpu;
use super::form::Form;
use super::kinds::{Verdict, Writer, decode_shift};
use super::mnemonic::{ALWAYS, CONDITIONS, EFFECTS};
use super::plan::{Operation, Plan};
use super::registers::File;
use super::vocabulary::alias_form;
use crate::syntax::{Cursor, Line};

pub(super) struct Printer {
    /// The most preferred comes first.
    aliases: Vec<(Form, Test)>,
    /// It is ARM's `mov` of a shifted register, which is printed as the shift.
    is_shift: bool,
}

/// Whether an alias that fits an operation is printed for it.
type Test = fn(&Form, Operation) -> bool;

impl Printer {
    pub(super) fn new(cpu: &Cpu, plan: &Plan) -> Printer {
        let own = &plan.own;
        let aliases = cpu.isa().aliases.iter().enumerate();
        let mut aliases: Vec<_> =
            aliases.filter(|(_, alias)| alias.instruction == own.instruction).collect();
        aliases.sort_by_key(|(_, alias)| Reverse(alias.priority));
        let aliases = aliases.into_iter().filter_map(|(index, alias)| {
            let stem = Cursor::new(&alias.asm_string).identifier();
            let has_suffix = |suffix| {
                alias.asm_string.split_whitespace().next().is_some_and(|it| it.ends_with(suffix))
            };
            let is_plain =
                has_suffix(if cpu.is_thumb && !own.stem.starts_with('v') { ".w" } else { "}" });
            // LLVM's C++ prints a few that the records give no priority, and holds a few back.
            let test: Test = match stem {
                "ssbb" | "pssbb" => is_valid,
                _ if !cpu.machine.meets(alias.requirement) => return None,
                "push" | "pop" if is_plain => {
                    |_, it| it.get("regs").is_some_and(|list| list.count_ones() > 1)
                }
                "vpush" | "vpop" if is_plain => |_, _| true,
                "ldm" if plan.size == 2 => |_, it| !it.loads_its_base(),
                "vlldm" | "vlstm" => return None,
                _ if alias.priority > 0 && stem != own.stem => is_valid,
                _ => return None,
            };
            Some((alias_form(cpu, index)?, test))
        });
        let is_shift =
            !cpu.is_thumb && own.stem == "mov" && own.operands.iter().any(|it| it.name == "src");
        Printer { aliases: aliases.collect(), is_shift }
    }

    /// Prints the first alias that fits, or else the record's own form.
    #[inline]
    pub(super) fn print(&self, cpu: &Cpu, operation: Operation, block: Block, line: &mut Line) {
        let (own, word) = (&operation.plan.own, operation.word);
        let mut aliases = self.aliases.iter().filter(|_| !line.has_marks());
        let alias = aliases.find(|(form, test)| form.fits(word) && test(form, operation));
        let is_shift = self.is_shift && !line.has_marks();
        let out = &mut Writer { line, names: &cpu.names, word };
        if is_shift {
            return print_shift(operation, block, out);
        }
        let form = alias.map_or(own, |(form, _)| form);
        print_infixes(form, operation, block, out.text(&form.stem));
        print_text(&form.suffix_text, out);
        for operand in &form.operands {
            print_text(&operand.before.printed, out);
            let start = out.line.position();
            operand.kind.print(operand.place.extract(word), out);
            out.line.mark(operand.index, start);
        }
        print_text(&form.ending.printed, out);
    }
}

fn is_valid(alias: &Form, operation: Operation) -> bool {
    alias
        .operands
        .iter()
        .all(|it| it.kind.judge(it.place.extract(operation.word)) == Verdict::Valid)
}

/// Nearly all text is one of the first three, which then take no call of `memcpy`.
#[inline]
fn print_text(text: &str, out: &mut Writer) {
    match text {
        "" => out,
        " " => out.text(" "),
        ", " => out.text(", "),
        _ => out.text(text),
    };
}

#[inline]
fn print_infixes(form: &Form, operation: Operation, block: Block, out: &mut Writer) {
    for &(infix, operand) in &form.infixes {
        let field = operation.plan.stored(infix).map(|place| place.extract(operation.word));
        let text = match infix {
            Infix::Condition if operation.condition == ALWAYS => continue,
            Infix::Condition => CONDITIONS[operation.condition as usize],
            // A 16-bit instruction sets the flags unless it is in an IT block.
            Infix::Flags if field.map_or(block.condition().is_none(), |it| it == 1) => "s",
            Infix::Turn if block.condition().is_none() => block.turn(),
            Infix::Flags | Infix::Turn => continue,
            Infix::ItMask => {
                Mask::It(operation.nth(0).unwrap_or(ALWAYS)).decode(field.unwrap_or(0))
            }
            Infix::VptMask => Mask::Vpt.decode(field.unwrap_or(0)),
            Infix::Effect => EFFECTS[field.unwrap_or(0) as usize & 1],
        };
        let start = out.line.position();
        out.line.text(text).mark(operand, start);
    }
}

fn print_shift(operation: Operation, block: Block, out: &mut Writer) {
    let [result, source] = [0, 1].map(|position| operation.nth(position).unwrap_or(0));
    let is_by_register = operation.word >> 4 & 1 == 1;
    let (shift, amount) = decode_shift(source | u32::from(is_by_register) << 7);
    print_infixes(&operation.plan.own, operation, block, out.text(shift.name()));
    out.text(" ").register(File::Core, result).text(", ").register(File::Core, source & 15);
    if is_by_register {
        out.text(", ").register(File::Core, source >> 8);
    } else if shift != Shift::Rrx {
        out.text(", ").number(amount);
    }
}
