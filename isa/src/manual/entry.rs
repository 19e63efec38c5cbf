//! All that the manual says about one mnemonic.

use std::sync::{Arc, PoisonError};

use serde::Serialize;
use tdgrok_tablegen::{Record, Value};
use utoipa::ToSchema;

use super::{
    Availability, Intrinsic, Manual, Mnemonic, Need, Processor, SelectionPattern, distinct,
};
use crate::codec::Codec;
use crate::model::{Alias, AliasArgument, Instruction, Operand};
use crate::reply::{Bytes, Diagram, Fidelity, Place};

/// The bits of LLVM's `Instruction` class that say what an instruction does.
pub(super) const FLAGS: [&str; 21] = [
    "mayLoad",
    "mayStore",
    "hasSideEffects",
    "mayRaiseFPException",
    "isBranch",
    "isIndirectBranch",
    "isCall",
    "isReturn",
    "isBarrier",
    "isTerminator",
    "isTrap",
    "hasDelaySlot",
    "isCompare",
    "isSelect",
    "isMoveImm",
    "isMoveReg",
    "isCommutable",
    "isPredicable",
    "isConvergent",
    "isReMaterializable",
    "isAsCheapAsAMove",
];

/// Codecs are dropped when there are this many, since users choose what they are made for.
const MOST_CODECS: usize = 64;

/// What is true of a mnemonic as a whole.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[schema(as = MnemonicEntry)]
pub struct Entry {
    pub name: String,
    /// Other words that an assembler takes for one of its forms.
    pub other_names: Vec<String>,
    /// The CPUs that have any form with no feature added.
    pub cpus: Vec<String>,
    /// What every form needs.
    pub needs: Vec<Need>,
    pub formats: Vec<String>,
    pub aliases: Vec<AliasEntry>,
    pub intrinsics: Vec<Intrinsic>,
    /// The first of the patterns that select a form, or a pseudo instruction that becomes one.
    pub patterns: Vec<SelectionPattern>,
    pub pattern_count: usize,
}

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
    /// Such as `i32`. It can be empty.
    pub value_type: String,
    /// The operand that must be the same register.
    pub tied_to: Option<String>,
    pub is_optional: bool,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Fact {
    pub name: &'static str,
    pub value: String,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Example {
    pub text: String,
    #[schema(value_type = String)]
    pub bytes: Bytes,
    pub fidelity: Fidelity,
    pub cpu: String,
    /// Changes to the CPU's features.
    pub features: String,
}

/// Another way to write a form.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct AliasEntry {
    pub syntax: String,
    /// The form's record, and its operands.
    pub record: String,
    pub arguments: Vec<String>,
}

impl Manual {
    /// With a processor, it tells only of the forms that this has.
    pub fn entry(&self, mnemonic: &Mnemonic, processor: Option<&Processor>) -> Entry {
        let forms = self.forms_on(mnemonic, processor);
        let is_listed = |alias: &&Alias| {
            self.rows[alias.instruction.index()].mnemonic.is_some_and(|index| {
                self.mnemonics[index].name == mnemonic.name
                    && forms.clone().any(|form| form.id() == alias.instruction)
            })
        };
        let aliases = self.isa.aliases.iter().filter(is_listed).map(|it| self.alias(it));
        let mut aliases: Vec<AliasEntry> = aliases.collect();
        aliases.dedup_by(|next, kept| next.syntax == kept.syntax);
        let (patterns, pattern_count, intrinsics) = self.selection_of(forms.clone());
        Entry {
            name: mnemonic.name.clone(),
            other_names: mnemonic.aliases.clone(),
            cpus: self.cpus_with(self.forms_of(mnemonic)),
            needs: self.shared_needs(forms.clone()),
            formats: self.formats_of(forms),
            aliases,
            intrinsics,
            patterns,
            pattern_count,
        }
    }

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

    pub(super) fn shared_needs<'a>(
        &self,
        mut forms: impl Iterator<Item = Instruction<'a>>,
    ) -> Vec<Need> {
        let needs = |form| &self.requirement(form).availability.needs;
        let mut shared = forms.next().map(needs).cloned().unwrap_or_default();
        for form in forms {
            shared.retain(|need| needs(form).iter().any(|it| it.brief() == need.brief()));
        }
        shared
    }

    pub(super) fn formats_of<'a>(
        &self,
        forms: impl Iterator<Item = Instruction<'a>>,
    ) -> Vec<String> {
        let names = distinct(forms.filter_map(|form| self.format_name(form)));
        names.into_iter().map(str::to_owned).collect()
    }

    /// The compiler reads those of the pseudo instruction, and a real one need not repeat them.
    pub(super) fn has_flag(&self, form: Instruction, flag: &str) -> bool {
        self.described_by(form).flag(flag)
    }

    fn described_by(&self, form: Instruction) -> Record<'_> {
        let is_named_for = |pseudo: &Instruction| {
            pseudo.is_codegen_only() && self.lore.lineage(self.record(*pseudo)) != form.name()
        };
        let pseudo = self.pseudos_of(form).find(is_named_for);
        pseudo.map_or(self.record(form), |pseudo| self.record(pseudo))
    }

    fn form(&self, form: Instruction, processor: Option<&Processor>) -> Form {
        let (record, described) = (self.record(form), self.described_by(form));
        let restrictions = [
            (form.is_pseudo(), "pseudo"),
            (form.is_codegen_only(), "compiler only"),
            (form.is_parser_only(), "assembler only"),
        ];
        let mut facts = self.lore.facts(record);
        facts.extend(common_facts(described));
        Form {
            record: form.name().to_owned(),
            syntax: self.lore.syntax(form.asm_string()),
            headline: self.lore.headline(record),
            source: self.source(record),
            format: self.format_name(form).map(str::to_owned),
            restriction: restrictions.into_iter().find_map(|(holds, name)| holds.then_some(name)),
            operands: form.operands().iter().map(|it| self.operand(form, it)).collect(),
            availability: self.requirement(form).availability.clone(),
            flags: FLAGS.into_iter().filter(|flag| described.flag(flag)).collect(),
            facts,
            pseudos: self.pseudos_of(form).map(|pseudo| pseudo.name().to_owned()).collect(),
            diagram: form.diagram(),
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
            is_optional: kind.match_class.as_ref().is_some_and(|class| class.is_optional),
        }
    }

    fn alias(&self, alias: &Alias) -> AliasEntry {
        let arguments = alias.arguments.iter().map(|argument| match argument {
            AliasArgument::Operand(name, _) => format!("${name}"),
            AliasArgument::Register(register) => self.isa.register(*register).name.clone(),
            AliasArgument::NoRegister => "zero_reg".to_owned(),
            AliasArgument::Integer(number) => number.to_string(),
        });
        AliasEntry {
            syntax: self.lore.syntax(&alias.asm_string),
            record: self.isa.instruction(alias.instruction).name().to_owned(),
            arguments: arguments.collect(),
        }
    }

    fn example(&self, form: Instruction, processor: Option<&Processor>) -> Option<Example> {
        form.encoding()?;
        let Processor { cpu, changes: features, .. } =
            processor.cloned().or_else(|| form.processor())?;
        let example = self.codec(&cpu, &features)?.example(form.id())?;
        let (text, bytes, fidelity) = (example.text, example.bytes, example.fidelity);
        Some(Example { text, bytes, fidelity, cpu, features })
    }

    fn codec(&self, cpu: &str, features: &str) -> Option<Arc<Codec>> {
        let key = (cpu.to_owned(), features.to_owned());
        let mut codecs = self.codecs.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(codec) = codecs.get(&key) {
            return Some(Arc::clone(codec));
        }
        if codecs.len() == MOST_CODECS {
            codecs.clear();
        }
        let codec = Arc::new(Codec::new(Arc::clone(&self.isa), Some(cpu), features).ok()?);
        codecs.insert(key, Arc::clone(&codec));
        Some(codec)
    }
}

impl Fact {
    /// `None` if there is nothing to say.
    pub(crate) fn new(name: &'static str, value: impl Into<String>) -> Option<Fact> {
        Some(Fact { name, value: value.into() }).filter(|fact| !fact.value.is_empty())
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
