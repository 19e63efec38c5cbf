//! Takes a statement through every step from its text to its bytes.

use smallvec::SmallVec;

use super::argument::{Argument, Meaning};
use super::language::Language;
use super::matcher::{Search, invalid};
use super::shorter;
use super::statement::Statement;
use super::vocabulary::Vocabulary;
use crate::error::Error;
use crate::syntax::{Cursor, Encoded, Miss, Refusal, State};
use crate::targets::x86::bytes::emit;
use crate::targets::x86::mode::Mode;
use crate::targets::x86::operation::{Operation, Role, fits_signed};
use crate::targets::x86::records::Plan;
use crate::targets::x86::registers::Bank;

pub(crate) struct Assembler {
    vocabulary: Vocabulary,
    /// Whether the features allow AVX-512, but only on vectors of up to 256 bits.
    lacks_512: bool,
}

impl Assembler {
    pub(crate) fn new(language: &Language) -> Result<Assembler, Error> {
        let machine = &language.machine;
        // To name AVX-512 among the features is to ask for all of it.
        let changes = &machine.processor().changes;
        let is_implied = changes.contains("avx512") && !changes.contains("-evex512");
        let lacks_512 = machine.isa().feature("evex512").is_some()
            && machine.has("avx512f")
            && !machine.has("evex512")
            && !is_implied;
        Ok(Assembler { vocabulary: Vocabulary::new(language)?, lacks_512 })
    }

    /// A prefix such as `cs` is an instruction of its own, so one statement can give several.
    pub(crate) fn assemble(
        &self,
        language: &Language,
        text: &str,
        out: &mut Vec<Encoded>,
    ) -> Result<(), Refusal> {
        let mut cursor = Cursor::new(text);
        loop {
            let mut statement = Statement::default();
            statement.read_start(language, &mut cursor).map_err(invalid)?;
            if statement.is_prefix() {
                cursor.eat(b'/');
            } else if let Err(reason) = statement.read_arguments(language, &mut cursor) {
                // An unknown mnemonic says more than what follows it.
                let search = Search::new(language, &self.vocabulary);
                let is_known = search.knows(&statement) || waiting(&statement.mnemonic).is_some();
                return Err(if is_known { invalid(reason) } else { search.unknown(&statement) });
            }
            statement.normalize(language).map_err(invalid)?;
            self.statement(language, &mut statement, out)?;
            if cursor.at_end() {
                return Ok(());
            }
        }
    }

    #[inline]
    fn statement(
        &self,
        language: &Language,
        statement: &mut Statement,
        out: &mut Vec<Encoded>,
    ) -> Result<(), Refusal> {
        if let ("int", [Argument::Immediate(3)]) = (&*statement.mnemonic, &statement.arguments[..])
        {
            (statement.mnemonic, statement.arguments) = ("int3".into(), SmallVec::new());
        } else if let Some(plain) = waiting(&statement.mnemonic) {
            self.assemble(language, "wait", out)?;
            statement.mnemonic = plain.into();
        }
        let form = Search::new(language, &self.vocabulary).run(statement)?;
        let mut operation = form.operation(&statement.arguments);
        operation.prefixes = statement.prefixes;
        let Some(plan) = language.data.plan(operation.instruction) else {
            return Err(Refusal::default());
        };
        let refuse = |reason: String| {
            Refusal::from(Miss::Invalid { instruction: Some(plan.instruction), reason })
        };
        self.check(language, plan, &operation).map_err(|reason| refuse(reason.to_owned()))?;

        let is_branch = plan.slots.first().is_some_and(|slot| plan.kind(slot).class.is_target());
        let encoded = match is_branch {
            true => branch(language.mode, plan, operation, statement),
            false => {
                let plan = shorter::shorten(language.isa(), plan, &mut operation);
                encode(language.mode, plan, &operation)
            }
        };
        out.push(encoded.map_err(refuse)?);
        Ok(())
    }

    fn check(
        &self,
        language: &Language,
        plan: Plan,
        operation: &Operation,
    ) -> Result<(), &'static str> {
        let [first, second, third] =
            [Role::Reg, Role::Rm, Role::Vvvv].map(|it| operation.register(it));
        if third.bank == Bank::Tile && (first == second || first == third || second == third) {
            // llvm-mc checks only the first generation of AMX, though the rule holds for all.
            let name = language.isa().instruction(plan.instruction).mnemonic();
            let is_checked =
                (name.starts_with("tdp") || name.starts_with("tcmm")) && !name.ends_with("f8ps");
            if is_checked && language.data.release.checks_tiles() {
                return Err("its three tile registers must all differ");
            }
        }
        if self.lacks_512 && plan.recipe.length == 2 {
            return Err("vectors of 512 bits need the feature evex512; try the features +evex512");
        }
        Ok(())
    }
}

#[inline]
fn encode(mode: Mode, plan: Plan, operation: &Operation) -> Result<Encoded, String> {
    let bytes = emit(plan, mode, operation)?;
    Ok(Encoded { instruction: plan.instruction, bytes, state: State::default() })
}

/// A bare number is the distance from the end of the branch, as the disassembler prints it.
fn branch(
    mode: Mode,
    plan: Plan,
    mut operation: Operation,
    statement: &Statement,
) -> Result<Encoded, String> {
    let is_from_start = match statement.arguments[..] {
        [Argument::Memory(target)] => target.meaning == Meaning::FromStart,
        _ => false,
    };
    let (written, mut bits) = (operation.number(Role::Immediate), 0);
    for plan in shorter::branches(plan, mode, &operation) {
        let length = if is_from_start { encode(mode, plan, &operation)?.bytes.len() } else { 0 };
        let (distance, size) = (written.wrapping_sub(length as i64), plan.slots[0].size);
        if fits_signed(distance, size) {
            operation.set_number(Role::Immediate, distance);
            return encode(mode, plan, &operation);
        }
        bits = u32::from(size) * 8;
    }
    let limit = 1i128 << bits.saturating_sub(1);
    Err(format!("the distance from its end is out of range [{}, {}]", -limit, limit - 1))
}

/// These x87 mnemonics stand for `wait`, and then the instruction that does not wait.
fn waiting(mnemonic: &str) -> Option<String> {
    mnemonic.strip_prefix('f')?;
    let stem = mnemonic.strip_suffix("ww").map_or(mnemonic, |stem| &mnemonic[..=stem.len()]);
    matches!(stem, "finit" | "fsave" | "fstcw" | "fstenv" | "fstsw" | "fclex")
        .then(|| format!("fn{}", &stem[1..]))
}
