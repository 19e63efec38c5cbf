//! The lists of the instructions that load and store many registers.

use super::{Kind, Verdict, Writer, ones};
use crate::targets::arm::arguments::{Arguments, Lane, List};
use crate::targets::arm::registers::{File, Names, PC};

/// Any core registers. The field has a bit for each.
pub(super) struct CoreList {
    /// These are the registers that have a bit in the word.
    pub(super) stored: u32,
    /// `clrm` has `apsr` in the place of `pc`.
    pub(super) has_apsr: bool,
    /// It can only be used to return from an exception, with `pc` in it.
    pub(super) is_of_return: bool,
}

/// Floating-point registers in a row. The field has the first above a byte that counts words.
pub(super) struct Row {
    pub(super) file: File,
    /// The number of registers that the CPU has.
    pub(super) file_size: u32,
    /// `fldmx` has no bit for a list that starts in the upper half.
    pub(super) last_start: u32,
    pub(super) ends_in_vpr: bool,
    /// Only the end of the file limits its length, and `vpr` can stand alone.
    pub(super) is_unbounded: bool,
}

/// The double registers that `vlldm` and `vlstm` move. The list has no bits.
pub(super) struct WholeFile {
    pub(super) size: u32,
    /// A CPU with 32 registers must name them all.
    pub(super) is_allowed: bool,
}

/// Prints registers with commas between them, and `after` after each.
pub(super) fn print_members(
    file: File,
    numbers: impl Iterator<Item = u32>,
    out: &mut Writer,
    after: impl Fn(&mut Writer),
) {
    for (index, number) in numbers.enumerate() {
        if index > 0 {
            out.text(", ");
        }
        after(out.register(file, number));
    }
}

fn whole_registers(arguments: &mut Arguments, file: File) -> Option<List> {
    arguments.list().filter(|list| list.file == file && list.lane == Lane::Whole)
}

impl Kind for CoreList {
    fn read(&self, arguments: &mut Arguments) -> Option<u32> {
        let list = whole_registers(arguments, File::Core)?;
        let is_confused = if self.has_apsr { list.members >> PC == 1 } else { list.has_status };
        let field = list.members as u32 | u32::from(list.has_status) << PC;
        (field & !self.stored == 0 && !is_confused).then_some(field)
    }

    fn print(&self, field: u32, out: &mut Writer) {
        let numbered = field & !(u32::from(self.has_apsr) << PC);
        print_members(File::Core, ones(numbered), out.text("{"), |_| {});
        if numbered != field {
            out.text(if numbered == 0 { "apsr" } else { ", apsr" });
        }
        out.text("}");
    }

    fn expectation(&self, names: &Names) -> String {
        let name = |it| if it == PC && self.has_apsr { "apsr" } else { names.name(File::Core, it) };
        let run = self.stored.trailing_ones().max(1);
        let others: String =
            ones(self.stored >> run << run).map(|it| format!(", {}", name(it))).collect();
        format!("a list of registers ({} to {}{others}) in braces", name(0), name(run - 1))
    }

    fn judge(&self, field: u32) -> Verdict {
        Verdict::invalid_unless(field != 0)
    }

    fn example(&self) -> Option<u32> {
        Some(0b11_0000 | u32::from(self.is_of_return) << PC)
    }
}

impl Row {
    fn words_each(&self) -> u32 {
        if self.file == File::Double { 2 } else { 1 }
    }

    /// The first register, the number that the field asks for, and the number that is printed.
    fn extent(&self, field: u32) -> (u32, u32, u32) {
        let (first, count) = (field >> 8 & 31, (field & 0xff) / self.words_each());
        let room = match self.is_unbounded {
            true => self.file_size.saturating_sub(first),
            false => (32 - first).min(32 / self.words_each()),
        };
        let least = u32::from(!(self.is_unbounded && self.ends_in_vpr));
        (first, count, count.min(room).max(least))
    }
}

impl Kind for Row {
    fn read(&self, arguments: &mut Arguments) -> Option<u32> {
        let list = whole_registers(arguments, self.file)?;
        if list.members == 0 {
            return (self.is_unbounded && self.ends_in_vpr).then_some(0);
        }
        let (first, count) = (list.members.trailing_zeros(), list.members.count_ones());
        let is_row = list.is_ascending && (list.members >> first).trailing_ones() == count;
        (is_row
            && first <= self.last_start
            && list.has_status == self.ends_in_vpr
            && first + count <= self.file_size)
            .then(|| first << 8 | (count * self.words_each()))
    }

    fn print(&self, field: u32, out: &mut Writer) {
        let (first, _, count) = self.extent(field);
        let end = first + count;
        print_members(self.file, first..end.min(32), out.text("{"), |_| {});
        for number in 16..end / 2 {
            out.text(", ").register(File::Double, number);
        }
        if self.ends_in_vpr {
            out.text(if count == 0 { "vpr" } else { ", vpr" });
        }
        out.text("}");
    }

    fn expectation(&self, names: &Names) -> String {
        let (first, last) =
            (names.name(self.file, 0), names.name(self.file, self.file_size.min(32) - 1));
        let status = if self.ends_in_vpr { " and then `vpr`" } else { "" };
        format!("a list of consecutive registers ({first} to {last}){status} in braces")
    }

    fn judge(&self, field: u32) -> Verdict {
        let (first, asked, count) = self.extent(field);
        Verdict::invalid_unless(first + count <= self.file_size)
            .max(Verdict::unpredictable_unless(asked == count))
    }

    fn example(&self) -> Option<u32> {
        Some(8 << 8 | (2 * self.words_each()))
    }
}

impl Kind for WholeFile {
    fn read(&self, arguments: &mut Arguments) -> Option<u32> {
        let list = whole_registers(arguments, File::Double)?;
        (self.is_allowed && list.is_ascending && list.members == (1 << self.size) - 1).then_some(0)
    }

    fn print(&self, _: u32, out: &mut Writer) {
        out.text("{").register(File::Double, 0).text(" - ");
        out.register(File::Double, self.size - 1).text("}");
    }

    fn expectation(&self, _: &Names) -> String {
        format!("`{{d0 - d{}}}`", if self.is_allowed { self.size - 1 } else { 31 })
    }
}
