//! Operands that are names: conditions, barriers, coprocessors and special registers.

use std::sync::Arc;

use super::{Kind, Verdict, Writer, has, ones};
use crate::targets::arm::arguments::{Argument, Arguments};
use crate::targets::arm::cpu::Cpu;
use crate::targets::arm::data::{ArmData, SystemRegister};
use crate::targets::arm::registers::Names;

/// One of some words. Each field is printed as the first word that has it.
pub(super) struct Keywords(pub(super) Vec<(String, u32)>);

/// A word, or else any number of four bits.
pub(super) struct Barrier(pub(super) Keywords);

/// `p15` or `c7`.
pub(super) struct Numbered {
    pub(super) letter: &'static str,
    /// This has a one for each number that may be written.
    pub(super) readable: u32,
    pub(super) decodable: u32,
}

/// `{7}`
pub(super) struct CoprocessorOption;

/// The interrupts of `cps`, such as `if`.
pub(super) struct Interrupts;

/// The parts of a status register that `msr` writes, such as `CPSR_fc`.
pub(super) struct StatusFields;

/// A special register of the M profile.
pub(super) struct SpecialRegister {
    data: Arc<ArmData>,
    /// Whether the CPU has each of the data's registers.
    is_present: Vec<bool>,
    is_written: bool,
    has_v7: bool,
}

/// A field whose syntax only LLVM's C++ knows. It can be shown, but not written.
pub(super) struct Unknown(pub(super) String);

/// A bit for each letter of `word`, by its position in `letters`. None may come twice.
fn letter_bits(word: &str, letters: &str) -> Option<u32> {
    word.chars().try_fold(0, |bits, letter| {
        let bit = 1 << letters.find(letter)?;
        (bits & bit == 0).then_some(bits | bit)
    })
}

/// The highest bit's letter comes first.
fn print_letters(bits: u32, letters: &str, out: &mut Writer) {
    for index in (0..letters.len()).rev().filter(|&index| has(bits, index as u32)) {
        out.text(&letters[index..=index]);
    }
}

impl Keywords {
    pub(super) fn new<'a>(words: impl IntoIterator<Item = (&'a str, u32)>) -> Keywords {
        Keywords(words.into_iter().map(|(word, field)| (word.to_owned(), field)).collect())
    }

    fn word(&self, field: u32) -> Option<&str> {
        self.0.iter().find(|it| it.1 == field).map(|(word, _)| word.as_str())
    }
}

impl Kind for Keywords {
    fn read(&self, arguments: &mut Arguments) -> Option<u32> {
        let name = arguments.name()?;
        self.0.iter().find(|(word, _)| word.eq_ignore_ascii_case(name)).map(|it| it.1)
    }

    fn print(&self, field: u32, out: &mut Writer) {
        out.text(self.word(field).unwrap_or_default());
    }

    fn expectation(&self, _: &Names) -> String {
        let mut words: Vec<_> = self.0.iter().map(|(word, _)| word.as_str()).collect();
        words.sort_unstable();
        words.dedup();
        format!("one of {}", words.join(", "))
    }

    fn judge(&self, field: u32) -> Verdict {
        Verdict::invalid_unless(self.word(field).is_some())
    }
}

impl Kind for Barrier {
    fn read(&self, arguments: &mut Arguments) -> Option<u32> {
        match arguments.number() {
            Some(value) => (0..16).contains(&value).then_some(value as u32),
            None => self.0.read(arguments),
        }
    }

    fn print(&self, field: u32, out: &mut Writer) {
        match self.0.word(field) {
            Some(word) => out.line.text(word),
            None => out.line.text("#").hex(field),
        };
    }

    fn expectation(&self, names: &Names) -> String {
        format!("{}, or an integer in the range [0, 15]", self.0.expectation(names))
    }

    fn example(&self) -> Option<u32> {
        Some(15)
    }
}

impl Kind for Numbered {
    fn read(&self, arguments: &mut Arguments) -> Option<u32> {
        let name = arguments.name()?.to_ascii_lowercase();
        let digits = name.strip_prefix(self.letter)?;
        let digits = digits.strip_prefix('r').unwrap_or(digits);
        let number =
            digits.parse().ok().filter(|_| digits.len() == 1 || digits.starts_with('1'))?;
        has(self.readable, number).then_some(number)
    }

    fn print(&self, field: u32, out: &mut Writer) {
        out.line.text(self.letter).decimal(field);
    }

    fn expectation(&self, _: &Names) -> String {
        let letter = self.letter;
        let names: Vec<_> = ones(self.readable).map(|number| format!("{letter}{number}")).collect();
        match self.readable {
            0 => "a coprocessor that has one of the features `cdecp0` to `cdecp7`".to_owned(),
            0xffff => format!("one of {letter}0 to {letter}15"),
            _ => format!("one of {} on this CPU", names.join(", ")),
        }
    }

    fn judge(&self, field: u32) -> Verdict {
        Verdict::invalid_unless(has(self.decodable, field))
    }

    fn example(&self) -> Option<u32> {
        ones(self.readable & self.decodable).next().filter(|_| self.letter == "p")
    }
}

impl Kind for CoprocessorOption {
    fn read(&self, arguments: &mut Arguments) -> Option<u32> {
        let Argument::Braced(value @ 0..=255) = arguments.take(Some)? else { return None };
        Some(value as u32)
    }

    fn print(&self, field: u32, out: &mut Writer) {
        out.line.text("{").decimal(field).text("}");
    }

    fn expectation(&self, _: &Names) -> String {
        "an integer in the range [0, 255] in braces".to_owned()
    }
}

impl Kind for Interrupts {
    fn read(&self, arguments: &mut Arguments) -> Option<u32> {
        match arguments.name()? {
            "none" => Some(0),
            name => letter_bits(&name.to_ascii_lowercase(), "fia"),
        }
    }

    fn print(&self, field: u32, out: &mut Writer) {
        print_letters(field, "fia", out);
        if field == 0 {
            out.text("none");
        }
    }

    fn expectation(&self, _: &Names) -> String {
        "some of the letters `aif`, or `none`".to_owned()
    }
}

impl StatusFields {
    const APPLICATION: [(&str, u32); 3] = [("nzcvq", 8), ("g", 4), ("nzcvqg", 12)];
    const SAVED: u32 = 16;
}

impl Kind for StatusFields {
    fn read(&self, arguments: &mut Arguments) -> Option<u32> {
        let name = match arguments.take(Some)? {
            Argument::Name(name) => name,
            Argument::Bare(field @ 0..=31) => return Some(field as u32),
            _ => return None,
        };
        // Only the register's own name can be in upper case.
        let (register, parts) = name.split_once('_').unwrap_or((name, ""));
        let letters =
            || letter_bits(if matches!(parts, "" | "all") { "fc" } else { parts }, "cxsf");
        match register.to_ascii_lowercase().as_str() {
            "apsr" if parts.is_empty() => Some(StatusFields::APPLICATION[0].1),
            "apsr" => StatusFields::APPLICATION.iter().find(|it| it.0 == parts).map(|it| it.1),
            "cpsr" => letters(),
            "spsr" => Some(letters()? | StatusFields::SAVED),
            _ => None,
        }
    }

    fn print(&self, field: u32, out: &mut Writer) {
        if let Some((parts, _)) = StatusFields::APPLICATION.iter().find(|it| it.1 == field) {
            out.text("APSR_").text(parts);
            return;
        }
        out.text(if field & StatusFields::SAVED == 0 { "CPSR" } else { "SPSR" });
        if field & 15 != 0 {
            print_letters(field, "cxsf", out.text("_"));
        }
    }

    fn expectation(&self, _: &Names) -> String {
        "`APSR_nzcvq`, `APSR_g` or `APSR_nzcvqg`, or `CPSR_` or `SPSR_` with some of the letters \
         `fsxc` in lower case"
            .to_owned()
    }

    fn judge(&self, field: u32) -> Verdict {
        Verdict::invalid_unless(field != 0)
    }
}

impl SpecialRegister {
    pub(super) fn new(cpu: &Cpu, is_written: bool) -> SpecialRegister {
        let has_feature = |&feature| cpu.machine.features().contains(feature);
        let registers = cpu.data.system_registers.iter();
        let is_present = registers.map(|it| it.features.iter().all(has_feature)).collect();
        SpecialRegister { data: Arc::clone(&cpu.data), is_present, is_written, has_v7: cpu.has_v7 }
    }

    /// The first register that passes the test, and whether the CPU has it.
    fn find(&self, test: impl Fn(&SystemRegister) -> bool) -> Option<(&SystemRegister, bool)> {
        let mut registers = self.data.system_registers.iter().zip(self.is_present.iter().copied());
        registers.find(|(register, _)| test(register))
    }

    fn plain(&self, field: u32) -> Option<(&SystemRegister, bool)> {
        self.find(|it| it.is_plain_name && it.encoding & 0xff == field & 0xff)
    }
}

impl Kind for SpecialRegister {
    fn read(&self, arguments: &mut Arguments) -> Option<u32> {
        let name = match arguments.take(Some)? {
            Argument::Name(name) => name,
            Argument::Bare(number @ 0..=255) => return Some(number as u32),
            _ => return None,
        };
        let (register, is_present) = self.find(|it| it.name.eq_ignore_ascii_case(name))?;
        is_present.then_some(register.encoding)
    }

    fn print(&self, field: u32, out: &mut Writer) {
        // Only the names that write the DSP's flags have a choice of their own.
        let exact = self.find(|it| it.encoding == field && field >> 10 & 1 == 1).filter(|it| it.1);
        let written = self.find(|it| it.is_written_name && it.encoding & 0xff == field & 0xff);
        let written = written.filter(|_| self.is_written && self.has_v7);
        match exact.or(written).or(self.plain(field)) {
            Some((register, _)) => out.line.text(&register.name),
            None => out.line.decimal(field & 0xff),
        };
    }

    fn expectation(&self, _: &Names) -> String {
        "a special register that this CPU has, such as `primask`".to_owned()
    }

    fn judge(&self, field: u32) -> Verdict {
        let verdict = |(_, is_present)| Verdict::invalid_unless(is_present);
        self.plain(field).map_or(Verdict::Unpredictable, verdict)
    }

    fn example(&self) -> Option<u32> {
        self.find(|it| it.name == "primask").map(|(register, _)| register.encoding)
    }
}

impl Kind for Unknown {
    fn read(&self, _: &mut Arguments) -> Option<u32> {
        None
    }

    fn print(&self, field: u32, out: &mut Writer) {
        out.line.raw_field(&self.0, field.into());
    }

    fn expectation(&self, _: &Names) -> String {
        "given as a field of the record, since only LLVM's C++ knows its syntax".to_owned()
    }
}
