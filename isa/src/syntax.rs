//! The seam between the core and a target's assembly language.
//!
//! A syntax turns a statement into a record and its bytes, and back. The core does the rest:
//! reading pasted input, explaining the bits, and saying which CPUs have what.

use std::fmt::{self, Write};
use std::ops::Range;

use smallvec::SmallVec;

use crate::machine::Machine;
use crate::model::{InstructionId, RequirementId};

pub(crate) trait Syntax: Send + Sync {
    /// Pushes the instruction that a statement stands for, or several for a macro.
    /// The statement is trimmed and has no comment or label. Its letter case is as typed.
    fn assemble(
        &self,
        machine: &Machine,
        text: &str,
        out: &mut Vec<Encoded>,
    ) -> Result<(), Refusal>;

    /// Finds the instruction at the start of `bytes`, and prints it into the empty `line`.
    fn disassemble(
        &self,
        machine: &Machine,
        bytes: &[u8],
        line: &mut Line,
    ) -> Result<Encoded, Refusal>;

    /// Prints these bytes as this very record.
    fn print(&self, machine: &Machine, encoded: &Encoded, line: &mut Line) -> Result<(), Refusal>;

    /// Prints with every operand of the record marked, which an alias can prevent.
    fn print_operands(
        &self,
        machine: &Machine,
        encoded: &Encoded,
        line: &mut Line,
    ) -> Result<(), Refusal> {
        self.print(machine, encoded, line)
    }

    /// How many bytes to step over where nothing decodes.
    fn skip(&self, machine: &Machine, _bytes: &[u8]) -> usize {
        machine.smallest_size()
    }

    /// What starts a comment. Unless it is one of these, `;` separates statements.
    fn comment_markers(&self) -> &'static [&'static str] {
        &["//", ";", "#"]
    }

    /// What the bytes after the record's own are called.
    fn trailing_name(&self, _machine: &Machine, _encoded: &Encoded) -> &'static str {
        "literal"
    }
}

/// A record and its bytes, with any literal that follows it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Encoded {
    pub(crate) instruction: InstructionId,
    pub(crate) bytes: SmallVec<[u8; 24]>,
}

/// The text of one instruction, as it is being printed.
#[derive(Default)]
pub(crate) struct Line {
    pub(crate) text: String,
    operands: Vec<(usize, Range<usize>)>,
    has_raw_field: bool,
}

/// What an input almost was, the best guess first. It can be empty.
#[derive(Debug, Default)]
pub(crate) struct Refusal(pub(crate) Vec<Miss>);

#[derive(Debug, PartialEq)]
pub(crate) enum Miss {
    UnknownMnemonic(String),
    /// The instruction fits, but its predicates do not hold.
    Unavailable(InstructionId),
    /// A spelling of the instruction fits, but has a requirement of its own that is not met.
    UnavailableAlias {
        instruction: InstructionId,
        mnemonic: String,
        requirement: RequirementId,
    },
    Invalid {
        instruction: Option<InstructionId>,
        reason: String,
    },
    /// The instruction takes `size` bytes, and fewer are left.
    Truncated {
        instruction: InstructionId,
        size: usize,
    },
}

impl Line {
    pub(crate) fn clear(&mut self) {
        self.text.clear();
        self.operands.clear();
        self.has_raw_field = false;
    }

    /// Notes that the text from `start` on is the operand with this index.
    pub(crate) fn mark(&mut self, operand: usize, start: usize) {
        self.operands.push((operand, start..self.text.len()));
    }

    /// Prints a field that we cannot spell, in a way that no one takes for assembly.
    pub(crate) fn raw(&mut self, name: &str, value: u64) {
        self.has_raw_field = true;
        _ = write!(self.text, "<{name}={value:#x}>");
    }

    /// Prints an operand that the instruction's bits say nothing about.
    pub(crate) fn unknown(&mut self, name: &str) {
        self.has_raw_field = true;
        _ = write!(self.text, "<{name}>");
    }

    /// Prints a decimal number, much faster than `write!` does.
    pub(crate) fn number(&mut self, value: i64) {
        self.text.push_str(itoa::Buffer::new().format(value));
    }

    pub(crate) fn has_raw_field(&self) -> bool {
        self.has_raw_field
    }

    pub(crate) fn operand_text(&self, operand: usize) -> Option<&str> {
        let (_, range) = self.operands.iter().find(|(index, _)| *index == operand)?;
        let text = self.text.get(range.clone())?.trim_matches([' ', ',']);
        Some(text).filter(|text| !text.is_empty())
    }
}

impl Write for Line {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.text.push_str(text);
        Ok(())
    }
}

impl Refusal {
    /// The size of the instruction, if all that is wrong is that the bytes end before it does.
    pub(crate) fn missing_size(&self) -> Option<usize> {
        match self.0.first()? {
            Miss::Truncated { size, .. } => Some(*size),
            _ => None,
        }
    }
}

impl From<Miss> for Refusal {
    fn from(miss: Miss) -> Self {
        Refusal(vec![miss])
    }
}
