//! A [`Rewriter`] for a target whose rules and macros fit in tables.
//!
//! Each row starts with the names of the records that it is for, as [`is_named`] reads them.

use std::sync::OnceLock;

use super::{Idiom, Operation, Packer, Rewriter};
use crate::machine::Machine;
use crate::model::{Instruction, is_named};
use crate::syntax::{Encoded, Miss};

#[derive(Clone, Copy)]
pub(crate) struct Tables {
    /// The first of these texts that assembles takes the place of the statement. `$0` is the
    /// record's first operand as it is printed, `${.}` the dot that may end its mnemonic, and `$$` a
    /// dollar sign. `;` parts instructions, and `EXPRESSION => ` before a text is its condition.
    /// A record that has bits of its own falls back on them.
    pub(crate) macros: &'static [(&'static str, &'static [&'static str])],
    pub(crate) idioms: &'static [(&'static str, &'static [Idiom])],
    pub(crate) rules: &'static [(&'static str, Rule)],
    /// Where several records fit a statement, these come last. Otherwise a shorter one wins.
    pub(crate) late: &'static str,
    /// The assembler knows these by no text of their own.
    pub(crate) unread: &'static str,
    /// It knows no others than these.
    pub(crate) only_read: &'static str,
    pub(crate) prints_aliases: bool,
}

/// A condition on the fields of an operation's operands, in their order.
pub(crate) enum Rule {
    /// Bytes that break it are another record's, or none's.
    Decodes(fn(&[u64]) -> bool),
    /// Text that breaks it is refused, for this reason.
    Encodes(fn(&[u64]) -> bool, &'static str),
    /// If text breaks it, the first two operands change places.
    Orders(fn(&[u64]) -> bool),
}

pub(crate) struct TableRewriter {
    tables: Tables,
    /// This is indexed by `InstructionId`.
    rows: Vec<OnceLock<Rows>>,
}

struct Rows {
    expansions: &'static [&'static str],
    rules: Vec<&'static Rule>,
}

impl Tables {
    pub(crate) const EMPTY: Tables = Tables {
        macros: &[],
        idioms: &[],
        rules: &[],
        late: "",
        unread: "",
        only_read: "*",
        prints_aliases: true,
    };
}

impl TableRewriter {
    pub(crate) fn new(machine: &Machine, tables: Tables) -> TableRewriter {
        TableRewriter {
            tables,
            rows: machine.isa().instructions().map(|_| OnceLock::new()).collect(),
        }
    }

    #[inline]
    fn rows(&self, instruction: Instruction) -> &Rows {
        self.rows[instruction.id().index()].get_or_init(|| Rows {
            expansions: rows_for(self.tables.macros, instruction)
                .next()
                .copied()
                .unwrap_or_default(),
            rules: rows_for(self.tables.rules, instruction).collect(),
        })
    }

    #[inline]
    fn check(&self, packer: &Packer, operation: &Operation, is_decoded: bool) -> Result<(), Miss> {
        for rule in &self.rows(packer.isa().instruction(operation.instruction)).rules {
            let (holds, reason) = match (rule, is_decoded) {
                (Rule::Decodes(holds), true) => (holds, "its operands do not go together"),
                (Rule::Encodes(holds, reason), false) => (holds, *reason),
                _ => continue,
            };
            if !holds(&packer.fields(operation)) {
                return Err(Miss::Invalid {
                    instruction: Some(operation.instruction),
                    reason: reason.to_owned(),
                });
            }
        }
        Ok(())
    }
}

fn rows_for<T>(
    table: &'static [(&'static str, T)],
    instruction: Instruction,
) -> impl Iterator<Item = &'static T> {
    table.iter().filter(move |(names, _)| is_named(names, instruction.name())).map(|(_, row)| row)
}

impl Rewriter for TableRewriter {
    fn assembles(&self, instruction: Instruction) -> bool {
        (instruction.has_encoding() || !self.expansions(instruction).is_empty())
            && is_named(self.tables.only_read, instruction.name())
            && !is_named(self.tables.unread, instruction.name())
    }

    fn turn(&self, instruction: Instruction) -> u32 {
        let size = instruction.encoding().map_or(0, |it| it.size()) as u32;
        u32::from(is_named(self.tables.late, instruction.name())) << 8
            | if size == 0 { 255 } else { size }
    }

    fn prints_aliases(&self) -> bool {
        self.tables.prints_aliases
    }

    fn idioms(&self, instruction: Instruction) -> &'static [Idiom] {
        rows_for(self.tables.idioms, instruction).next().copied().unwrap_or_default()
    }

    fn expansions(&self, instruction: Instruction) -> &'static [&'static str] {
        self.rows(instruction).expansions
    }

    fn emit(
        &self,
        packer: &Packer,
        operation: &Operation,
        out: &mut Vec<Encoded>,
    ) -> Result<(), Miss> {
        self.check(packer, operation, false)?;
        let mut operation = operation.clone();
        for rule in &self.rows(packer.isa().instruction(operation.instruction)).rules {
            if matches!(rule, Rule::Orders(holds) if !holds(&packer.fields(&operation))) {
                operation.values.swap(0, 1);
            }
        }
        out.push(packer.pack(&operation));
        Ok(())
    }

    fn judge_decoded(
        &self,
        packer: &Packer,
        operation: &Operation,
    ) -> Result<Option<String>, Miss> {
        self.check(packer, operation, true).map(|()| None)
    }
}
