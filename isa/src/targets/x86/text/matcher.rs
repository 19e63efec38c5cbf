//! Finds the form that takes a statement's arguments.

use smallvec::SmallVec;

use super::argument::Argument;
use super::form::Form;
use super::language::Language;
use super::mismatch;
use super::outline::{self, Outline};
use super::statement::Statement;
use super::vocabulary::Vocabulary;
use crate::model::{InstructionId, RequirementId};
use crate::syntax::{Miss, Refusal};
use crate::targets::x86::mode::Mode;
use crate::targets::x86::operation::Extension;
use crate::targets::x86::records::{Plan, Scheme};
use crate::targets::x86::registers::Bank;

/// AT&T's suffixes, each with the size that it gives an address: for integers, and for x87.
const SUFFIXES: [(char, u16); 4] = [('b', 8), ('w', 16), ('l', 32), ('q', 64)];
const X87_SUFFIXES: [(char, u16); 3] = [('s', 32), ('l', 64), ('t', 80)];
/// The sizes that an address in Intel syntax may turn out to have.
const SIZES: [u16; 8] = [8, 16, 32, 64, 80, 128, 256, 512];

/// The search for one statement's form.
pub(super) struct Search<'a> {
    language: &'a Language,
    vocabulary: &'a Vocabulary,
    /// The best reason so far why a form that takes the arguments will not do.
    objection: Option<Miss>,
}

impl<'a> Search<'a> {
    pub(super) fn new(language: &'a Language, vocabulary: &'a Vocabulary) -> Search<'a> {
        Search { language, vocabulary, objection: None }
    }

    /// Whether the mnemonic means anything, with any arguments and in any mode.
    pub(super) fn knows(&self, statement: &Statement) -> bool {
        let is_known = |name: &str| self.vocabulary.knows(name);
        is_known(&statement.mnemonic)
            || statement.respelled().is_some_and(|(name, _)| is_known(&name))
            || !self.language.is_intel
                && suffixed(&statement.mnemonic).any(|(name, _)| is_known(&name))
    }

    pub(super) fn unknown(&self, statement: &Statement) -> Refusal {
        let lower = statement.mnemonic.to_ascii_lowercase();
        let lowered = Statement { mnemonic: lower.as_str().into(), ..statement.clone() };
        if lower == statement.mnemonic || !self.knows(&lowered) {
            return Miss::UnknownMnemonic(statement.mnemonic.to_string()).into();
        }
        invalid(format!("after a prefix, llvm-mc takes a mnemonic only in lower case: `{lower}`"))
    }

    #[inline]
    pub(super) fn run(&mut self, statement: &mut Statement) -> Result<&'a Form, Refusal> {
        if statement.prefixes.extension == Some(Extension::Evex) {
            self.promote(statement);
        }
        let mut found = self.in_syntax(statement)?;
        if found.is_none() && !self.vocabulary.knows(&statement.mnemonic) {
            self.respell(statement);
            found = self.in_syntax(statement)?;
        }
        found.ok_or_else(|| {
            self.objection.take().map_or_else(|| self.mismatch(statement), Refusal::from)
        })
    }

    #[inline]
    fn in_syntax(&mut self, statement: &Statement) -> Result<Option<&'a Form>, Refusal> {
        if self.language.is_intel { self.intel(statement) } else { self.att(statement) }
    }

    fn respell(&self, statement: &mut Statement) {
        let Some((mnemonic, immediate)) = statement.respelled() else { return };
        let position = if self.language.is_intel { statement.arguments.len() } else { 0 };
        statement.arguments.insert_many(position, immediate.map(Argument::Immediate));
        statement.mnemonic = mnemonic.into();
    }

    /// APX has no EVEX form of `cmp` and `test` but the conditional one.
    fn promote(&self, statement: &mut Statement) {
        let name = &*statement.mnemonic;
        let stem = ["cmp", "test"]
            .into_iter()
            .find(|stem| matches!(name.strip_prefix(stem), Some("" | "b" | "w" | "l" | "q")));
        if let Some(stem) = stem.filter(|_| self.language.data.release.promotes_comparisons()) {
            statement.mnemonic = format!("c{stem}t{}", &name[stem.len()..]).into();
            statement.arguments.insert(0, Argument::Immediate(0));
        }
    }

    /// A mnemonic with no suffix will do if only one suffix fits the arguments.
    #[inline]
    fn att(&mut self, statement: &Statement) -> Result<Option<&'a Form>, Refusal> {
        let found = self.first(&statement.mnemonic, statement, |_| true);
        if found.is_some() || matches!(self.objection, Some(Miss::UnavailableAlias { .. })) {
            return Ok(found);
        }
        self.with_suffix(statement)
    }

    fn with_suffix(&mut self, statement: &Statement) -> Result<Option<&'a Form>, Refusal> {
        let memory = statement.arguments.iter().position(|it| matches!(it, Argument::Memory(_)));
        let is_vector = |argument: &Argument| match argument {
            Argument::Register(register) => register.bank.is_vector() || register.bank == Bank::Mmx,
            _ => false,
        };
        let has_vector = statement.arguments[..memory.unwrap_or(statement.arguments.len())]
            .iter()
            .any(is_vector);
        let mut sized = Statement { is_data32: false, ..statement.clone() };
        let mut fits = Vec::new();
        // After a vector register a suffix can only be the size of an address.
        for (name, bits) in
            suffixed(&statement.mnemonic).filter(|_| !has_vector || memory.is_some())
        {
            if let Some(Argument::Memory(memory)) =
                memory.filter(|_| has_vector).map(|it| &mut sized.arguments[it])
            {
                memory.bits = bits;
            }
            fits.extend(self.first(&name, &sized, |_| true).map(|form| (name, form)));
        }
        if fits.len() > 1 {
            let names: Vec<_> = fits.iter().map(|(name, _)| format!("`{name}`")).collect();
            return Err(invalid(format!(
                "the size is ambiguous: it could be {}",
                mismatch::one_of(&names)
            )));
        }
        Ok(fits.pop().map(|(_, form)| form))
    }

    /// An address with no size will do if only one size fits.
    #[inline]
    fn intel(&mut self, statement: &Statement) -> Result<Option<&'a Form>, Refusal> {
        let (mode, name) = (self.language.mode, &*statement.mnemonic);
        let width = mode.address_bits(false);
        let open = statement
            .arguments
            .iter()
            .position(|it| matches!(it, Argument::Memory(it) if it.bits == 0));
        let Some(open) = open else {
            // An immediate is pushed at the mode's own size, if it is no larger than that.
            let is_small =
                |value: i64| width == 64 || (-(1 << (width - 1))..1 << width).contains(&value);
            let is_native = name == "push"
                && matches!(statement.arguments[..], [Argument::Immediate(it)] if is_small(it));
            return Ok(self.first(name, statement, |plan| {
                !is_native || plan.recipe.operand_bits != mode.operand_bits(true)
            }));
        };
        let is_pointer = matches!(name, "call" | "jmp" | "push")
            || name == "pop" && self.language.data.release.sizes_pop();
        let (mut sized, pointer) = (statement.clone(), [width.into()]);
        let mut fits: SmallVec<[(u16, &Form); 1]> = SmallVec::new();
        for &bits in if is_pointer { &pointer[..] } else { &SIZES } {
            if let Argument::Memory(memory) = &mut sized.arguments[open] {
                memory.bits = bits;
            }
            let is_new = |it: &&Form| {
                fits.last().is_none_or(|(_, last)| last.blank.instruction != it.blank.instruction)
            };
            fits.extend(self.first(name, &sized, |_| true).filter(is_new).map(|it| (bits, it)));
        }
        if fits.len() > 1 {
            let names: Vec<_> = fits.iter().map(|(bits, _)| mismatch::sized(*bits)).collect();
            return Err(invalid(format!(
                "the size is ambiguous: the address could be {}",
                mismatch::one_of(&names)
            )));
        }
        Ok(fits.pop().map(|(_, form)| form))
    }

    #[inline]
    fn first(
        &mut self,
        mnemonic: &str,
        statement: &Statement,
        is_wanted: impl Fn(Plan) -> bool,
    ) -> Option<&'a Form> {
        let (language, arguments) = (self.language, &statement.arguments[..]);
        let meets = |requirement| meets(language, requirement, statement.is_data32);
        let word = self.vocabulary.meaning(language, mnemonic, meets)?;
        let outline = Outline::of(arguments.iter().map(outline::of_argument));
        for (form, own) in word.forms.iter().zip(&word.outlines) {
            if !own.covers(outline) || !form.takes(arguments, language.mode) {
                continue;
            }
            let (instruction, requirement) = (form.blank.instruction, form.requirement);
            let Some(plan) = language.data.plan(instruction).filter(|&plan| is_wanted(plan)) else {
                continue;
            };
            if !meets(requirement) {
                self.objection.get_or_insert_with(|| Miss::UnavailableAlias {
                    instruction,
                    mnemonic: mnemonic.to_owned(),
                    requirement,
                });
            } else if let Some(reason) = unsupported(language, plan, statement) {
                self.object(instruction, reason);
            } else {
                return Some(form);
            }
        }
        None
    }

    #[cold]
    fn object(&mut self, instruction: InstructionId, reason: &str) {
        if !matches!(self.objection, Some(Miss::Invalid { .. })) {
            self.objection =
                Some(Miss::Invalid { instruction: Some(instruction), reason: reason.to_owned() });
        }
    }

    #[cold]
    fn mismatch(&self, statement: &Statement) -> Refusal {
        let language = self.language;
        let forms_of = |name: &str, is_any_mode: bool| {
            let word = self
                .vocabulary
                .meaning(language, name, |it| is_any_mode || language.machine.meets(it));
            word.into_iter().flat_map(|word| &word.forms)
        };
        let mut forms: Vec<&Form> = forms_of(&statement.mnemonic, false).collect();
        if !language.is_intel {
            forms
                .extend(suffixed(&statement.mnemonic).flat_map(|(name, _)| forms_of(&name, false)));
        }
        if forms.is_empty() {
            // It can be a name for an instruction of another mode.
            forms.extend(forms_of(&statement.mnemonic, true));
        }
        mismatch::explain(language, statement, &forms)
            .map_or_else(|| self.unknown(statement), Refusal::from)
    }
}

#[inline]
fn meets(language: &Language, requirement: RequirementId, is_data32: bool) -> bool {
    if !is_data32 || language.is_intel {
        return language.machine.meets(requirement);
    }
    let (isa, mut features) = (language.isa(), language.machine.features().clone());
    isa.feature(Mode::Bits32.feature())
        .into_iter()
        .for_each(|it| isa.switch(&mut features, it, true));
    isa.meets(requirement, &features)
}

/// Why a record cannot have the statement's pseudo-prefixes or registers, if it cannot.
#[inline]
fn unsupported(language: &Language, plan: Plan, statement: &Statement) -> Option<&'static str> {
    let (recipe, wish) = (plan.recipe, statement.prefixes.extension);
    Some(match wish {
        _ if recipe.has_nf != statement.prefixes.no_flags && !recipe.hides_nf() => {
            match recipe.has_nf {
                true => "with these operands it needs `{nf}`",
                false => "with these operands it has no form for `{nf}`",
            }
        }
        Some(_) if Scheme::of(wish) != recipe.scheme => {
            "with these operands it has no form for that pseudo-prefix"
        }
        None if recipe.is_explicit && recipe.scheme == Scheme::Vex => {
            "with these operands it needs `{vex}`"
        }
        _ if statement.uses_apx() && !plan.takes_apx(language.isa()) => {
            "it cannot have the registers r16 to r31"
        }
        _ => return None,
    })
}

fn suffixed(mnemonic: &str) -> impl Iterator<Item = (String, u16)> {
    let suffixes = if mnemonic.starts_with('f') { &X87_SUFFIXES[..] } else { &SUFFIXES };
    suffixes.iter().map(move |(suffix, bits)| (format!("{mnemonic}{suffix}"), *bits))
}

pub(super) fn invalid(reason: String) -> Refusal {
    Miss::Invalid { instruction: None, reason }.into()
}
