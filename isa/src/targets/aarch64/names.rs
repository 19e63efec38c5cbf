//! Operands that are written as a name from one of the records' tables.

use rustc_hash::FxHashMap;

use super::constants::EitherFloat;
use super::data::{AArch64Data, Entry, Table};
use super::numbers::literal;
use crate::machine::Machine;
use crate::operands::{Site, Spelling, Value};
use crate::syntax::{Cursor, Line};

/// The width of each part of a system register's number, and the letter that comes before it.
const REGISTER_PARTS: [(&str, u32); 5] = [("S", 2), ("", 3), ("C", 4), ("C", 4), ("", 3)];
/// The hints that mark a branch target start here.
const FIRST_BRANCH_TARGET: Value = 32;

pub(super) struct Names {
    /// This names the operand in a message.
    what: &'static str,
    /// The keys are in lower case.
    by_name: FxHashMap<String, Value>,
    by_value: FxHashMap<Value, String>,
    unnamed: Unnamed,
    /// The bits of a value that the word holds.
    stored_bits: Value,
}

/// How a value that has no name is written.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Unnamed {
    /// Its bits are no instruction.
    Never,
    /// It is printed as a number, but only a name is read.
    Unread,
    /// `#3` or `3`
    Number,
    /// `S3_0_C15_C2_0`
    RegisterParts,
}

impl Names {
    pub(super) fn new(
        site: Site,
        table: Table,
        what: &'static str,
        unnamed: Unnamed,
    ) -> Option<Names> {
        Names::among(site, table, what, unnamed, |_| true)
    }

    pub(super) fn system_registers(site: Site, is_written: bool) -> Option<Names> {
        let what = match is_written {
            true => "a system register that can be written, by name or as in S3_0_C15_C2_0",
            false => "a system register that can be read, by name or as in S3_0_C15_C2_0",
        };
        let is_usable = |it: &Entry| if is_written { it.is_writable } else { it.is_readable };
        Names::among(site, Table::SystemRegister, what, Unnamed::RegisterParts, is_usable)
    }

    pub(super) fn barriers(site: Site, table: Table, unnamed: Unnamed) -> Option<Names> {
        Names::new(site, table, "a kind of barrier", unnamed)
    }

    /// A name that needs a feature is read without it, as llvm-mc reads it.
    pub(super) fn prefetches(site: Site, table: Table) -> Option<Names> {
        let mut names = Names::new(site, table, "a kind of prefetch", Unnamed::Number)?;
        for entry in AArch64Data::of(site.machine)?.table(table) {
            names.by_name.insert(entry.name.to_ascii_lowercase(), entry.value);
        }
        Some(names)
    }

    /// Every CPU decodes these, since `smstart` needs no feature.
    pub(super) fn streaming_controls(site: Site) -> Option<Names> {
        let table = Table::StreamingControl;
        let mut names = Names::new(site, table, "a mode of SME", Unnamed::Never)?;
        let data = AArch64Data::of(site.machine)?;
        names.by_value.extend(data.table(table).iter().map(|it| (it.value, it.name.clone())));
        Some(names)
    }

    /// Its value is that of the hint.
    pub(super) fn branch_targets(site: Site) -> Option<Names> {
        let names = Names::new(site, Table::BranchTarget, "a kind of branch", Unnamed::Never)?;
        // Older trees leave out the lowest bit, which is always zero.
        let scale = if names.by_value.contains_key(&1) { 2 } else { 1 };
        let hints =
            names.by_name.iter().map(|(name, it)| (name.clone(), FIRST_BRANCH_TARGET + it * scale));
        let by_value = hints.clone().map(|(name, hint)| (hint, name)).collect();
        Some(Names { by_name: hints.collect(), by_value, ..names })
    }

    /// The operations of `sys`, which are printed in lower case.
    pub(super) fn operations(site: Site, table: Table) -> Option<Names> {
        let what = "an operation that this CPU has";
        let mut names = Names::new(site, table, what, Unnamed::Never)?;
        names.by_value.values_mut().for_each(|name| name.make_ascii_lowercase());
        Some(Names { stored_bits: -1, ..names })
    }

    fn among(
        site: Site,
        table: Table,
        what: &'static str,
        unnamed: Unnamed,
        is_wanted: impl Fn(&Entry) -> bool,
    ) -> Option<Names> {
        let (by_name, by_value) = Default::default();
        let stored_bits = if site.stored_bits() == 0 { -1 } else { site.stored_bits() as Value };
        let mut names = Names { what, by_name, by_value, unnamed, stored_bits };
        let data = AArch64Data::of(site.machine)?;
        for entry in data.available(table, site.machine).filter(|&it| is_wanted(it)) {
            let spellings = [Some(entry.name.to_ascii_lowercase()), entry.numeral.clone()];
            names.by_name.extend(spellings.into_iter().flatten().map(|it| (it, entry.value)));
            names.by_value.entry(entry.value).or_insert_with(|| entry.name.clone());
        }
        Some(names)
    }
}

impl Spelling for Names {
    fn decode(&self, field: u64) -> Option<Value> {
        let field = field as Value;
        if self.unnamed != Unnamed::Never {
            return Some(field);
        }
        self.by_value.keys().copied().filter(|value| value & self.stored_bits == field).min()
    }

    fn accepts(&self, value: Value) -> bool {
        self.unnamed != Unnamed::Never || self.by_value.contains_key(&value)
    }

    fn print(&self, value: Value, _: &[Value], line: &mut Line) {
        match self.by_value.get(&value) {
            Some(name) => _ = line.text(name),
            None if self.unnamed == Unnamed::RegisterParts => print_register_parts(value, line),
            None => _ = line.text("#").decimal(value),
        }
    }

    fn parse(&self, cursor: &mut Cursor, _: &[Value]) -> Option<Value> {
        let has_hash = cursor.eat(b'#');
        let Some(number) = (if has_hash { Some(cursor.integer()?) } else { literal(cursor) })
        else {
            let word = cursor.word();
            let parts = || register_parts(word).filter(|_| self.unnamed == Unnamed::RegisterParts);
            return self.by_name.get(word).copied().or_else(parts);
        };
        match self.unnamed {
            Unnamed::Number => (0..=self.stored_bits).contains(&number).then_some(number),
            _ => self.by_name.get(&number.to_string()).copied(),
        }
    }

    fn expectation(&self) -> String {
        let mut names: Vec<_> = self.by_value.iter().collect();
        names.sort();
        let names: Vec<_> = names.into_iter().map(|(_, name)| name.as_str()).collect();
        let what = match names.len() {
            1..=16 => format!("{} ({})", self.what, names.join(", ")),
            _ => self.what.to_owned(),
        };
        match self.unnamed {
            Unnamed::Number => {
                format!("{what}, or `#` and an integer in the range [0, {}]", self.stored_bits)
            }
            _ => what,
        }
    }
}

/// The printer's arguments name two entries: `AArch64ExactFPImm::half, AArch64ExactFPImm::one`.
pub(super) fn either_float(site: Site) -> Option<EitherFloat> {
    let data = AArch64Data::of(site.machine)?;
    let printed = |argument: &str| {
        let name = argument.rsplit(':').next()?.trim();
        data.table(Table::Float).iter().find(|it| it.name == name)?.numeral.clone()
    };
    let (first, second) = site.print_arguments().split_once(',')?;
    Some(EitherFloat([printed(first)?, printed(second)?]))
}

/// Says which features a name needs, if the tables have it only for other CPUs.
pub(super) fn unavailability(machine: &Machine, name: &str) -> Option<String> {
    let data = AArch64Data::of(machine).filter(|_| !machine.has("all"))?;
    let entries = data.entries().filter(|entry| entry.name.eq_ignore_ascii_case(name));
    let missing = entries.map(|it| it.missing(machine).collect::<Vec<_>>()).min_by_key(Vec::len)?;
    (!missing.is_empty())
        .then(|| format!("`{name}` needs +{}, which {} lacks", missing.join(",+"), machine.title()))
}

fn print_register_parts(value: Value, line: &mut Line) {
    let mut low = 16;
    for (letter, width) in REGISTER_PARTS {
        line.text(if low < 16 { "_" } else { "" }).text(letter);
        low -= width;
        line.decimal(value >> low & ((1 << width) - 1));
    }
}

fn register_parts(word: &str) -> Option<Value> {
    let mut parts = word.split('_');
    let value = REGISTER_PARTS.iter().try_fold(0, |value, &(letter, width)| {
        let digits = parts.next()?.strip_prefix(&letter.to_ascii_lowercase())?;
        let number: Value = digits.parse().ok()?;
        (number < 1 << width && digits == number.to_string()).then_some(value << width | number)
    });
    value.filter(|_| parts.next().is_none())
}
