//! Operands that are one register, or two in a row.

use super::{Kind, Verdict, Writer, has, ones};
use crate::model::RegisterClass;
use crate::targets::arm::arguments::{Argument, Arguments};
use crate::targets::arm::cpu::Cpu;
use crate::targets::arm::registers::{File, Names, PC, SP};

/// Decoders take these classes' outsiders, `sp` or `pc`, as unpredictable. Others refuse theirs.
const LENIENT_CLASSES: [&str; 5] =
    ["rGPR", "GPRnopc", "GPRnosp", "GPRwithZR", "GPRwithAPSR_NZCVnosp"];

/// The members of a register class that this CPU has.
#[derive(Clone)]
pub(super) struct Class {
    pub(super) file: File,
    /// This has a one for each member's number.
    members: u32,
    /// The same, with any unpredictable registers.
    decodable: u32,
    /// The name of a member that takes the place of `pc`, such as `zr`.
    special: Option<Box<str>>,
    /// The bits of the number that the field has no place for, as odd registers all end in one.
    implied: u32,
    /// Neon numbers a quad register as its first half.
    shift: u32,
}

/// The register after the one in another operand's field, as the second of `ldrd`.
pub(crate) struct Successor(pub(in crate::targets::arm) File);

/// An even register and the next.
pub(super) struct Pair {
    pub(super) last: u32,
}

impl Class {
    /// `stored` has a one for each bit of the register's number that the word holds.
    pub(super) fn new(cpu: &Cpu, class: &RegisterClass, stored: u32) -> Option<Class> {
        let numbered = || class.members.iter().filter_map(|&id| cpu.names.of_record(id));
        let file = numbered().next()?.file;
        let mut members = numbered().fold(0, |mask, it| mask | 1 << it.number);
        match file {
            File::Double if !cpu.has_d32 => members &= 0xffff,
            File::Core if class.name == "rGPR" && cpu.has_v8 => members |= 1 << SP,
            _ => {}
        }
        let special = class.members.iter().find(|&&id| cpu.names.of_record(id).is_none());
        let special = special.map(|&id| cpu.isa().register(id).asm_name.as_str().into());
        members |= u32::from(special.is_some()) << PC;
        let is_lenient = LENIENT_CLASSES.contains(&class.name.as_str());
        Some(Class {
            file,
            members,
            decodable: if is_lenient { 0xffff } else { members },
            special,
            implied: ones(members).fold(31, |common, number| common & number) & !stored,
            shift: (class.name == "QPR").into(),
        })
    }

    /// The first `count` registers of a file.
    pub(super) fn first(file: File, count: u32) -> Class {
        let members = u32::MAX >> (32 - count);
        Class { file, members, decodable: members, special: None, implied: 0, shift: 0 }
    }

    pub(super) fn only(number: u32) -> Class {
        let members = 1 << number;
        Class { members, decodable: members, implied: number, ..Class::first(File::Core, 1) }
    }

    #[inline]
    fn number(&self, field: u32) -> u32 {
        field >> self.shift | self.implied
    }
}

impl Kind for Class {
    #[inline]
    fn read(&self, arguments: &mut Arguments) -> Option<u32> {
        if self.special.as_ref().is_some_and(|name| arguments.keyword(name).is_some()) {
            return Some(PC);
        }
        let allowed = if arguments.is_approved { self.decodable } else { self.members };
        arguments.take(|argument| {
            let Argument::Register(register) = argument else { return None };
            let is_replaced = register.number == PC && self.special.is_some();
            (register.file == self.file && has(allowed, register.number) && !is_replaced)
                .then_some(register.number << self.shift)
        })
    }

    #[inline]
    fn print(&self, field: u32, out: &mut Writer) {
        match &self.special {
            Some(name) if field == PC => out.text(name),
            _ => out.register(self.file, self.number(field)),
        };
    }

    fn expectation(&self, names: &Names) -> String {
        let numbered = self.members & !(u32::from(self.special.is_some()) << PC);
        let numbers: Vec<_> = ones(numbered).collect();
        let name = |number: u32| names.name(self.file, number);
        let runs = numbers.chunk_by(|&left, &right| left + 1 == right).map(|run| match *run {
            [first, .., last] => format!("{} to {}", name(first), name(last)),
            _ => name(run[0]).to_owned(),
        });
        let runs: Vec<_> = runs.chain(self.special.as_deref().map(str::to_owned)).collect();
        let list = runs.join(", ");
        if self.members.is_power_of_two() {
            format!("`{list}`")
        } else {
            format!("a register ({list})")
        }
    }

    #[inline]
    fn judge(&self, field: u32) -> Verdict {
        let number = self.number(field);
        match field & self.shift == 0 && has(self.decodable, number) {
            true => Verdict::unpredictable_unless(has(self.members, number)),
            // MVE has other instructions where an odd register would be `pc`.
            false if self.implied == 1 => Verdict::Foreign,
            false => Verdict::Invalid,
        }
    }
}

impl Kind for Successor {
    fn read(&self, arguments: &mut Arguments) -> Option<u32> {
        arguments.register(self.0)?.checked_sub(1)
    }

    fn print(&self, field: u32, out: &mut Writer) {
        out.register(self.0, field + 1);
    }

    fn expectation(&self, _: &Names) -> String {
        "the register after the one before it".to_owned()
    }

    fn judge(&self, field: u32) -> Verdict {
        Verdict::invalid_unless(field < if self.0 == File::Core { PC } else { 31 })
    }
}

impl Kind for Pair {
    fn read(&self, arguments: &mut Arguments) -> Option<u32> {
        let (first, second) = (arguments.register(File::Core)?, arguments.register(File::Core)?);
        (first % 2 == 0 && second == first + 1 && second <= self.last).then_some(first)
    }

    fn print(&self, field: u32, out: &mut Writer) {
        out.register(File::Core, field & !1).text(", ").register(File::Core, field | 1);
    }

    fn expectation(&self, names: &Names) -> String {
        format!("an even register and the next, up to {}", names.name(File::Core, self.last))
    }

    fn judge(&self, field: u32) -> Verdict {
        let is_listed = field.is_multiple_of(2) && field < self.last;
        Verdict::invalid_unless(field <= SP).max(Verdict::unpredictable_unless(is_listed))
    }
}
