//! One way to write an instruction: its own `AsmString`, an alias, or an idiom.

use std::sync::Arc;

use super::template::{Expected, Stop, Template};
use super::{Idiom, Operation, Packer, Pattern, Subject, Values, Variables};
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
    conversion: Conversion,
}

/// How the values that a template names become the record's.
enum Conversion {
    None,
    Pattern(Box<Pattern>),
    Idiom(&'static Idiom),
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
        let (mnemonic, pieces) = self.split_mnemonic(written.unwrap_or(instruction.name()));
        let template = self.templates.get((instruction.format(), pieces), |(_, pieces)| {
            Arc::new(Template::of_record(&self.packer, instruction, pieces))
        });
        Form { instruction: id, mnemonic, template, conversion: Conversion::None }
    }

    pub(super) fn alias(&self, alias: &Alias) -> Option<Form> {
        let Alias { instruction, ref arguments, .. } = *alias;
        let mut variables = Variables::default();
        let pattern = Pattern::new(&self.packer, instruction, arguments, &mut variables)?;
        let (mnemonic, pieces) = self.split_mnemonic(&alias.asm_string);
        let template = Arc::new(Template::of_alias(&self.packer, &pieces, &variables)?);
        let conversion = Conversion::Pattern(Box::new(pattern));
        Some(Form { instruction, mnemonic, template, conversion })
    }

    pub(super) fn idiom(&self, instruction: InstructionId, idiom: &'static Idiom) -> Option<Form> {
        let (mnemonic, pieces) = self.split_mnemonic(idiom.asm_string);
        let template = Arc::new(Template::of_idiom(&self.packer, instruction, &pieces, idiom)?);
        Some(Form { instruction, mnemonic, template, conversion: Conversion::Idiom(idiom) })
    }

    fn split_mnemonic(&self, asm_string: &str) -> (Box<str>, Vec<Piece>) {
        let markers = self.packer.isa().comment_markers.iter();
        let comment = markers.filter_map(|marker| asm_string.find(&format!(" {marker} "))).min();
        let asm_string = &asm_string[..comment.unwrap_or(asm_string.len())];
        let mut pieces = asm_string::pieces_of_variant(asm_string, self.packer.machine.variant());
        let Some(Piece::Text(text)) = pieces.first_mut() else { return (Box::default(), pieces) };
        let length = Cursor::new(text).word().len();
        (text.drain(..length).collect(), pieces)
    }
}

impl Form {
    /// Whether the record's values can be written in this form. If so, `written` holds them.
    #[inline]
    pub(super) fn bind(&self, packer: &Packer, values: &[Value], written: &mut Values) -> bool {
        match &self.conversion {
            Conversion::Pattern(pattern) => pattern.bind(values, written),
            Conversion::Idiom(idiom) => {
                *written = Values::from_slice(values);
                (idiom.to_written)(self.subject(packer), written)
            }
            Conversion::None => {
                *written = Values::from_slice(values);
                true
            }
        }
    }

    #[inline]
    pub(super) fn print(&self, variables: &[Value], line: &mut Line) {
        line.text(&self.mnemonic);
        self.template.print(variables, line);
    }

    /// A quick test that most forms fail, before [`Form::parse`].
    #[inline]
    pub(super) fn can_start(&self, cursor: Cursor) -> bool {
        self.template.can_start(cursor)
    }

    /// Reads what follows the mnemonic.
    #[inline]
    pub(super) fn parse<'a>(
        &'a self,
        packer: &Packer,
        cursor: Cursor<'a>,
    ) -> Result<Operation, Stop<'a>> {
        let mut values = self.template.parse(cursor)?;
        match &self.conversion {
            Conversion::None => {}
            Conversion::Pattern(pattern) => return Ok(pattern.fill(&values)),
            Conversion::Idiom(idiom) => {
                (idiom.to_record)(self.subject(packer), &mut values).map_err(|reason| Stop {
                    start: cursor,
                    reached: Cursor::new(""),
                    expected: Expected::Rule(reason),
                })?;
            }
        }
        Ok(Operation { instruction: self.instruction, values })
    }

    fn subject<'a>(&self, packer: &'a Packer) -> Subject<'a> {
        Subject {
            machine: &packer.machine,
            instruction: packer.isa().instruction(self.instruction),
        }
    }
}
