//! The forms that share a mnemonic, in the order in which they are tried.

use std::cmp::Reverse;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::binding::Bindings;
use super::cpu::Cpu;
use super::form::Form;
use super::kinds::Turn;
use super::mnemonic::{POINTER_HINTS, WIDE};
use super::plan::Plans;
use super::release;
use crate::model::{Instruction, InstructionId, RequirementId};
use crate::syntax::Cursor;

pub(super) struct Families {
    by_stem: FxHashMap<Box<str>, Family>,
    /// The records' other names for a mnemonic, with or without its suffixes.
    renamed: FxHashMap<Box<str>, Box<str>>,
}

#[derive(Default)]
pub(super) struct Family {
    sources: Vec<Source>,
    available: OnceLock<Vec<Member>>,
    unavailable: OnceLock<Vec<Member>>,
}

pub(super) struct Member {
    pub(super) form: Form,
    /// The record's size in bytes.
    pub(super) size: usize,
    /// An alias's requirement replaces the record's, as in LLVM.
    pub(super) requirement: RequirementId,
    pub(super) expansion: Option<Expansion>,
}

/// What a pseudo stands for. LLVM has these where an alias cannot say it.
#[derive(Clone, Copy)]
pub(super) enum Expansion {
    /// In ARM, `lsl r0, r1, #2` is `mov r0, r1, lsl #2`.
    ShiftToMove,
    /// In Thumb it is the reverse.
    MoveToShift,
    /// `ldrt r0, [r1]` is `ldrt r0, [r1], #0`.
    ZeroOffset,
    WithWide,
    WithoutWide,
    /// In ARM, `it` only says which conditions follow.
    Nothing,
}

#[derive(Clone, Copy)]
enum Source {
    Own(InstructionId),
    /// This is an index into the model's aliases.
    Alias(usize),
}

impl Families {
    pub(super) fn new(cpu: &Cpu) -> Families {
        let isa = cpu.isa();
        let mut by_stem: FxHashMap<Box<str>, Family> = FxHashMap::default();
        let mut add = |asm_string: &str, source| {
            let stem = Cursor::new(asm_string).identifier();
            match by_stem.get_mut(stem) {
                Some(family) => family.sources.push(source),
                None => by_stem.entry(stem.into()).or_default().sources.push(source),
            }
        };
        let is_known = |it: Instruction| it.has_encoding() || Expansion::of(it).is_some();
        for instruction in isa.instructions().filter(|&it| !it.is_codegen_only() && is_known(it)) {
            add(instruction.asm_string(), Source::Own(instruction.id()));
        }
        for (index, alias) in isa.aliases.iter().enumerate() {
            let is_unread = || POINTER_HINTS.contains(&Cursor::new(&alias.asm_string).identifier());
            if is_known(isa.instruction(alias.instruction))
                && (cpu.is_since(release::NEW_MATCHER) || !is_unread())
            {
                add(&alias.asm_string, Source::Alias(index));
            }
        }
        let renamed = isa.mnemonic_aliases.iter().filter(|it| cpu.machine.meets(it.requirement));
        let unread = if cpu.is_since(release::NEW_MATCHER) { "" } else { "__brkdiv0" };
        for stem in renamed.clone().map(|it| it.from.as_str()).chain(["", unread]) {
            by_stem.remove(stem);
        }
        Families {
            by_stem,
            renamed: renamed.map(|it| (it.from.as_str().into(), it.to.as_str().into())).collect(),
        }
    }

    #[inline]
    pub(super) fn get(&self, stem: &str) -> Option<&Family> {
        self.by_stem.get(stem).or_else(|| self.by_stem.get(self.renamed.get(stem)?))
    }

    #[inline]
    pub(super) fn renamed<'a>(&'a self, word: &'a str) -> &'a str {
        self.renamed.get(word).map_or(word, |name| name)
    }
}

impl Family {
    #[inline]
    pub(super) fn available(&self, plans: &Plans) -> &[Member] {
        self.available.get_or_init(|| self.members(plans, true))
    }

    pub(super) fn unavailable(&self, plans: &Plans) -> &[Member] {
        self.unavailable.get_or_init(|| self.members(plans, false))
    }

    fn members(&self, plans: &Plans, is_available: bool) -> Vec<Member> {
        let (cpu, isa) = (&plans.cpu, plans.cpu.isa());
        let mut members = Vec::new();
        for &source in &self.sources {
            let (id, requirement) = match source {
                Source::Own(id) => (id, isa.instruction(id).requirement()),
                Source::Alias(index) => {
                    (isa.aliases[index].instruction, isa.aliases[index].requirement)
                }
            };
            let (instruction, is_met) = (plans.instruction(id), cpu.machine.meets(requirement));
            // A few aliases forget to ask for their record's mode.
            if is_met != is_available || (is_met && !instruction.is_in_use(cpu.machine.features()))
            {
                continue;
            }
            let forms = match source {
                Source::Own(_) => own_forms(cpu, instruction),
                Source::Alias(index) => alias_form(cpu, index).into_iter().collect(),
            };
            let size = instruction.encoding().map_or(4, |encoding| encoding.size());
            let expansion = Expansion::of(instruction);
            members.extend(forms.into_iter().map(|form| Member {
                form,
                size,
                requirement,
                expansion,
            }));
        }
        members.sort_by_cached_key(|member| member.turn(plans));
        members
    }
}

impl Member {
    /// Where several forms fit, a narrow one wins, then one that takes its number more directly,
    /// then the one that is written for the most exact data type and the fewest words.
    fn turn(&self, plans: &Plans) -> impl Ord + use<> {
        let Member { form, size, expansion, .. } = self;
        let turn = form.operands.last().map_or(Turn::Plain, |operand| operand.kind.turn());
        let spellings: usize = form.suffixes.iter().map(Vec::len).sum();
        let encoding = plans.instruction(form.instruction).encoding();
        let fixed_bits = encoding.map_or(0, |encoding| encoding.mask().count_ones());
        (*size, turn, expansion.is_some(), spellings, Reverse(fixed_bits))
    }
}

impl Expansion {
    fn of(instruction: Instruction) -> Option<Expansion> {
        let name = instruction.name();
        let ends_with = |endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending));
        Some(match name {
            _ if instruction.has_encoding() || instruction.is_codegen_only() => return None,
            "ASRi" | "ASRr" | "LSLi" | "LSLr" | "LSRi" | "LSRr" | "RORi" | "RORr" | "RRXi" => {
                Expansion::ShiftToMove
            }
            "t2MOVsi" | "t2MOVsr" | "t2MOVSsi" | "t2MOVSsr" => Expansion::MoveToShift,
            "ITasm" => Expansion::Nothing,
            _ if ends_with(&["T_POST", "Tii"]) => Expansion::ZeroOffset,
            _ if ends_with(&["pcrel"]) => Expansion::WithWide,
            _ if ends_with(&["_PRE_imm", "_POST_imm", "_OFFSET_imm"]) => Expansion::WithoutWide,
            _ => return None,
        })
    }
}

pub(super) fn alias_form(cpu: &Cpu, index: usize) -> Option<Form> {
    let alias = &cpu.isa().aliases[index];
    Some(Form::new(cpu, &alias.asm_string, &Bindings::of_alias(cpu, alias)?, None))
}

/// The record's `AsmString`, and what can be left out of it.
fn own_forms(cpu: &Cpu, instruction: Instruction) -> Vec<Form> {
    let mut bindings = Bindings::own(instruction);
    let own =
        |bindings: &Bindings, omitted| Form::new(cpu, instruction.asm_string(), bindings, omitted);
    let mut forms = vec![own(&bindings, None)];
    // A branch becomes wide when its distance needs that.
    if forms[0].stem == "b" && forms[0].has_suffixes(&[WIDE]) {
        forms.push(Form {
            suffixes: Vec::new(),
            suffix_text: String::new(),
            ..own(&bindings, None)
        });
    }
    let traits = cpu.data.traits.get(instruction.id().index());
    if let Some((source, result)) = traits.and_then(|traits| traits.optional_source) {
        bindings.share(source.into(), result.into());
        forms.push(own(&bindings, Some(&instruction.operands()[usize::from(source)].name)));
    }
    forms
}
