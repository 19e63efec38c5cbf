//! What the manual says about one instruction record.

use serde::Serialize;
use tdgrok_tablegen::{Record, Value};
use utoipa::ToSchema;

use super::{Availability, Example, Manual, Mnemonic, Processor};
use crate::manual_style::Fact;
use crate::model::{Instruction, Operand};
use crate::reply::{Diagram, Place};

/// One instruction record.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Form {
    pub record: String,
    pub syntax: String,
    /// X86's opcode bytes, or NVPTX's SM and PTX versions.
    pub headline: Option<String>,
    /// The outermost statement that made the record.
    pub source: Place,
    pub format: Option<String>,
    /// `pseudo`, `compiler only` or `assembler only`, unless every tool knows it.
    pub restriction: Option<&'static str>,
    pub operands: Vec<FormOperand>,
    #[serde(flatten)]
    pub availability: Availability,
    /// These are as llvm-tblgen has them, with those that it infers.
    pub flags: Vec<&'static str>,
    pub facts: Vec<Fact>,
    /// The pseudo instructions that the compiler turns into this one.
    pub pseudos: Vec<String>,
    pub diagram: Option<Diagram>,
    pub example: Option<Example>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct FormOperand {
    pub name: String,
    pub is_output: bool,
    pub r#type: String,
    pub register_class: Option<String>,
    /// The value's type, such as `i32`. It can be empty.
    pub value_type: String,
    /// The operand that must be the same register.
    pub tied_to: Option<String>,
    pub is_optional: bool,
}

impl Manual {
    /// At most `limit` forms from `offset` on, and how many there are in all.
    pub fn forms(
        &self,
        mnemonic: &Mnemonic,
        processor: Option<&Processor>,
        offset: usize,
        limit: usize,
    ) -> (Vec<Form>, usize) {
        let forms = self.forms_on(mnemonic, processor);
        let page = forms.clone().skip(offset).take(limit).map(|form| self.form(form, processor));
        (page.collect(), forms.count())
    }

    /// One instruction's form, also if no mnemonic lists it.
    pub fn describe(&self, instruction: Instruction) -> Form {
        self.form(instruction, None)
    }

    /// The compiler reads the pseudo instruction, and a real one need not repeat what that says.
    fn described_by(&self, form: Instruction) -> Record<'_> {
        let is_named_for = |pseudo: &Instruction| {
            pseudo.is_codegen_only() && self.style.pseudo_key(self.record(*pseudo)) != form.name()
        };
        let pseudo = self.pseudos_of(form).find(is_named_for);
        pseudo.map_or(self.record(form), |pseudo| self.record(pseudo))
    }

    pub(super) fn form(&self, form: Instruction, processor: Option<&Processor>) -> Form {
        let (record, described) = (self.record(form), self.described_by(form));
        let restrictions = [
            (form.is_pseudo(), "pseudo"),
            (form.is_codegen_only(), "compiler only"),
            (form.is_parser_only(), "assembler only"),
        ];
        let mut facts = self.style.facts(record);
        facts.extend(common_facts(described));
        Form {
            record: form.name().to_owned(),
            syntax: self.style.syntax(form.asm_string()),
            headline: self.style.headline(form, record),
            source: self.source(record),
            format: self.format_name(form).map(str::to_owned),
            restriction: restrictions.into_iter().find_map(|(holds, name)| holds.then_some(name)),
            operands: form.operands().iter().map(|it| self.operand(form, it)).collect(),
            availability: self.requirement(form).availability.clone(),
            flags: self.flags_of(form).into_iter().map(|flag| flag.name).collect(),
            facts,
            pseudos: self.pseudos_of(form).map(|pseudo| pseudo.name().to_owned()).collect(),
            diagram: form.diagram_for(self.target),
            example: self.example(form, processor),
        }
    }

    fn operand(&self, form: Instruction, operand: &Operand) -> FormOperand {
        let kind = self.isa.operand_kind(operand.kind);
        let tied = operand.tied_to.and_then(|index| form.operands().get(usize::from(index)));
        FormOperand {
            name: operand.name.clone(),
            is_output: operand.is_output,
            r#type: kind.name.clone(),
            register_class: kind.register_class.map(|it| self.isa.register_class(it).name.clone()),
            value_type: kind.value_type.clone(),
            tied_to: tied.map(|tied| tied.name.clone()),
            is_optional: kind.is_optional(),
        }
    }
}

fn common_facts(record: Record) -> impl Iterator<Item = Fact> {
    let listed = |field| record.list(field).map(Value::readable).collect::<Vec<_>>().join(", ");
    let facts = [
        Fact::new("Also reads", listed("Uses")),
        Fact::new("Also writes", listed("Defs")),
        Fact::new("Scheduled as", listed("SchedRW")),
    ];
    facts.into_iter().flatten()
}
