//! What a target's source files have beyond instructions: directives, symbols and their operators.

use crate::machine::Machine;
use crate::syntax::{Cursor, Parsed};

#[derive(Clone, Copy)]
pub(crate) struct SourceStyle {
    /// Gives `None` for a directive that means nothing to this target. The name is in lower case.
    pub(crate) directive: fn(&Machine, &str, &str) -> Option<Parsed<Effect>>,
    /// The bytes of a `.word`.
    pub(crate) word_size: u64,
    /// Whether `.align` takes a number of bytes, and not a power of two.
    pub(crate) aligns_in_bytes: bool,

    /// The ways in which a number, `{}`, can take the place of a label.
    pub(crate) distance_forms: &'static [&'static str],
    pub(crate) bare_symbols: BareSymbols,
    /// What stands for a symbol with no operator, given the text before and after it. It is `None`
    /// where no symbol can be.
    pub(crate) bare_form: fn(&Machine, &str, &str) -> Option<&'static str>,
    /// Each row has patterns for a relocation operator and for the mnemonics that take it, and the
    /// text that stands in for it around a number, `{}`. An operator is `%hi` or `lo8` before
    /// brackets, `:lo12:` or `offset` before a symbol, or `@plt` after one.
    pub(crate) operators: &'static [(&'static str, &'static str, &'static str)],
    /// Pairs of numbers that have no bit in common. The first that assembles shows where a symbol's
    /// bits are, so it must choose the encoding that a linker needs.
    pub(crate) placeholders: &'static [[i64; 2]],
    /// A pattern for the words that are no symbols, beside the names of registers.
    pub(crate) reserved_words: &'static str,
    /// More such words, for each variant of the syntax in turn.
    pub(crate) reserved_in_variants: &'static [&'static str],
    pub(crate) macros: &'static [SymbolMacro],
}

/// Where a symbol can stand with no operator.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum BareSymbols {
    InBranches,
    /// Also in a literal that follows the instruction.
    InLiterals,
    Anywhere,
}

/// A statement that stands for several instructions around a symbol. `$0` is its first operand.
pub(crate) struct SymbolMacro {
    /// This is a pattern. `$m` is the mnemonic that fits it.
    pub(crate) mnemonics: &'static str,
    pub(crate) operand_count: usize,
    /// Which operand is the symbol.
    pub(crate) symbol: usize,
    /// The text for a label of the block, unless it is empty. `.` is each instruction's own address.
    pub(crate) near: &'static str,
    pub(crate) far: &'static str,
}

/// What a directive does.
pub(crate) enum Effect {
    Change(Change),
    /// Saves the machine, for `Pop`.
    Push,
    Pop,
    /// Each is the bytes of one instruction.
    Words(Vec<Vec<u8>>),
}

/// A change of the machine that the next statements are for.
#[derive(Default)]
pub(crate) struct Change {
    /// This replaces the CPU, and drops every change of features so far.
    pub(crate) cpu: Option<String>,
    /// They are written as `--features` takes them.
    pub(crate) features: Vec<String>,
    pub(crate) variant: Option<usize>,
}

impl SourceStyle {
    pub(crate) const DEFAULT: SourceStyle = SourceStyle {
        directive: |_, _, _| None,
        word_size: 4,
        aligns_in_bytes: false,
        distance_forms: &["{}", ".+{}"],
        bare_symbols: BareSymbols::InBranches,
        bare_form: |_, _, _| Some("{}"),
        operators: &[("%*|@*", "*", "{}")],
        placeholders: &[[16, 32], [4096, 8192], [1, 2]],
        reserved_words: "",
        reserved_in_variants: &[],
        macros: &[],
    };
}

impl Effect {
    /// Switches those features of a list such as `+a,-b` that the tree has.
    pub(crate) fn switching(machine: &Machine, list: &str) -> Effect {
        Effect::Change(Change { features: known_changes(machine, list), ..Change::default() })
    }
}

/// The instructions of `.inst 1, 2`. `size` gives the bytes that a number takes.
pub(crate) fn words(
    machine: &Machine,
    arguments: &str,
    size: impl Fn(i64) -> usize,
) -> Parsed<Effect> {
    let (mut cursor, mut words) = (Cursor::new(arguments), Vec::new());
    while words.is_empty() || !cursor.at_end() && cursor.expect(b',').map(|()| true)? {
        let number = cursor.expression()?;
        let mut bytes = vec![0; size(number)];
        if !(-1..=0).contains(&(number >> (8 * bytes.len()))) {
            return Err(format!("{number:#x} does not fit in {} bytes", bytes.len()));
        }
        machine.byte_order().write(number as u128, &mut bytes);
        words.push(bytes);
    }
    Ok(Effect::Words(words))
}

pub(crate) fn known_changes(machine: &Machine, list: &str) -> Vec<String> {
    let is_known =
        |change: &&str| change.get(1..).is_some_and(|it| machine.isa().feature(it).is_some());
    list.split(',').filter(is_known).map(str::to_owned).collect()
}
