//! One way to write an instruction: its own `AsmString`, or an alias.

use std::sync::Arc;

use super::template::{Stop, Template};
use super::{Operation, Packer, Pattern, Variables};
use crate::memo::Memo;
use crate::model::{Alias, FormatId, InstructionId};
use crate::operands::Value;
use crate::syntax::asm_string::{self, Piece};
use crate::syntax::{Cursor, Line};

pub(super) struct Form {
    instruction: InstructionId,
    /// What forms are looked up by. It is empty where an operand comes first.
    mnemonic: Box<str>,
    template: Arc<Template>,
    /// An alias's template names this pattern's variables. A record's own names its slots.
    pub(super) pattern: Option<Box<Pattern>>,
}

/// Makes forms. Those of one format and with the same operand text share a template.
pub(super) struct Forms {
    pub(super) packer: Packer,
    templates: Memo<(FormatId, Vec<Piece>), Arc<Template>>,
}

impl Forms {
    pub(super) fn new(packer: Packer) -> Forms {
        Forms { packer, templates: Memo::new() }
    }

    pub(super) fn own(&self, id: InstructionId) -> Form {
        let instruction = self.packer.isa().instruction(id);
        let written = Some(instruction.asm_string()).filter(|written| !written.trim().is_empty());
        let (mnemonic, pieces) = split_mnemonic(written.unwrap_or(instruction.name()));
        let template = self.templates.get((instruction.format(), pieces), |(_, pieces)| {
            Arc::new(Template::of_record(&self.packer, instruction, pieces))
        });
        Form { instruction: id, mnemonic, template, pattern: None }
    }

    pub(super) fn alias(&self, alias: &Alias) -> Option<Form> {
        let Alias { instruction, ref arguments, .. } = *alias;
        let mut variables = Variables::default();
        let pattern = Pattern::new(&self.packer, instruction, arguments, &mut variables)?;
        let (mnemonic, pieces) = split_mnemonic(&alias.asm_string);
        let template = Arc::new(Template::of_alias(&pieces, &variables)?);
        Some(Form { instruction, mnemonic, template, pattern: Some(Box::new(pattern)) })
    }
}

impl Form {
    #[inline]
    pub(super) fn print(&self, variables: &[Value], line: &mut Line) {
        line.text(&self.mnemonic);
        self.template.print(variables, line);
    }

    /// Reads what follows the mnemonic.
    #[inline]
    pub(super) fn parse<'a>(&'a self, cursor: Cursor<'a>) -> Result<Operation, Stop<'a>> {
        let values = self.template.parse(cursor)?;
        Ok(match &self.pattern {
            Some(pattern) => pattern.fill(&values),
            None => Operation { instruction: self.instruction, values },
        })
    }
}

fn split_mnemonic(asm_string: &str) -> (Box<str>, Vec<Piece>) {
    let mut pieces = asm_string::pieces(asm_string);
    let Some(Piece::Text(text)) = pieces.first_mut() else { return (Box::default(), pieces) };
    let length = Cursor::new(text).word().len();
    (text.drain(..length).collect(), pieces)
}
