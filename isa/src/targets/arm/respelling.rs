//! Statements that are assembled as other statements.
//!
//! Each rule here writes the other statement and has it matched, so none knows an opcode.

use super::arguments::{Argument, Shift, Spelled, word_of};
use super::kinds::thumb_constant;
use super::lexer::Row;
use super::matcher::{Match, Matcher, Scope, Statement};
use super::mnemonic::{Mnemonic, WIDE};
use super::registers::{File, LR, PC, Register, SP};
use super::vocabulary::Expansion;

/// Thumb has a 16-bit form of these for when the result replaces the first source.
const IN_PLACE: [&str; 7] = ["sub", "sbc", "bic", "lsl", "lsr", "asr", "ror"];
/// With these it can replace either source.
const COMMUTATIVE: [&str; 6] = ["add", "adc", "and", "orr", "eor", "mul"];

impl<'a> Statement<'a> {
    fn renamed(self, stem: &'a str) -> Statement<'a> {
        Statement { mnemonic: Mnemonic { stem, ..self.mnemonic }, ..self }
    }

    fn with(self, arguments: &'a [Argument<'a>]) -> Statement<'a> {
        Statement { arguments, ..self }
    }

    fn suffixed(self, suffixes: &'a [u64]) -> Statement<'a> {
        Statement { suffixes, ..self }
    }
}

impl<'a> Matcher<'a> {
    /// The form that llvm-mc would choose.
    #[inline]
    pub(super) fn choose(self, statement: Statement, scope: Scope) -> Option<Match<'a>> {
        let found = self.search(statement, scope);
        match found.map(|it| (it, it.member.expansion)) {
            Some((_, Some(Expansion::Nothing))) => found,
            Some((_, Some(expansion))) => self.expand(statement, expansion),
            Some((it, None)) if it.member.size == 2 => found,
            Some((it, None)) if self.plans.cpu.is_thumb => Some(self.improve(statement, it)),
            Some((it, None)) => Some(self.relative_to_pc(statement, it).unwrap_or(it)),
            None => self.narrow(statement).or_else(|| self.completed(statement)),
        }
    }

    /// A list of one register is moved by a plain load or store, where that has 32 bits too.
    pub(super) fn single_transfer(
        self,
        statement: Statement,
        found: Match<'a>,
    ) -> Option<Match<'a>> {
        let (operation, written) = (found.operation, found.member.form.stem.as_str());
        let applies = operation.plan.writes_back
            && operation.plan.size == 4
            && (self.plans.cpu.is_thumb || matches!(written, "push" | "pop"));
        let list = operation.get("regs").filter(|list| applies && list.is_power_of_two())?;
        let [moved, base] =
            [list.ilog2(), operation.get("Rn")?].map(|it| Argument::Register(Register::core(it)));
        let [open, close, update] = [b'[', b']', b'!'].map(Argument::Mark);
        let (stem, arguments): (_, &[_]) = match operation.stem() {
            "ldm" => ("ldr", &[moved, open, base, close, Argument::Number(4)]),
            "stmdb" => ("str", &[moved, open, base, Argument::Number(-4), close, update]),
            _ => return None,
        };
        self.search(statement.renamed(stem).suffixed(&[]).with(arguments), Scope::Approved)
    }

    fn expand(self, statement: Statement, expansion: Expansion) -> Option<Match<'a>> {
        let approved = |statement| self.search(statement, Scope::Approved);
        match (expansion, statement.arguments) {
            (Expansion::WithWide, _) => approved(statement.suffixed(&[WIDE])),
            (Expansion::WithoutWide, &[moved, .., last]) => {
                // LLVM takes less with the suffix than without it.
                let stem = statement.mnemonic.stem;
                let has_minus_zero =
                    statement.arguments.iter().any(|it| it.number() == Some(i32::MIN.into()));
                let takes_minus_zero =
                    matches!(stem, "ldr" | "str") && last == Argument::Mark(b'!');
                let moves_pc = moved == Argument::Register(Register::core(PC));
                approved(statement.suffixed(&[])).filter(|_| {
                    (takes_minus_zero || !has_minus_zero) && (stem == "ldr" || !moves_pc)
                })
            }
            (Expansion::ZeroOffset, written) => {
                let arguments: Row = written.iter().copied().chain([Argument::Number(0)]).collect();
                self.search(statement.with(&arguments), Scope::Approved)
            }
            (Expansion::ShiftToMove, &[result, .., last]) => {
                let shift = Shift::named(statement.mnemonic.stem)?;
                let by = |amount| Argument::Shift(shift, amount, Spelled::Plainly);
                let before_last = statement.arguments[statement.arguments.len() - 2];
                let arguments: &[_] = match last {
                    _ if shift == Shift::Rrx => &[result, last, by(0)],
                    Argument::Register(by) => &[result, before_last, Argument::ShiftBy(shift, by)],
                    _ if last.number() == Some(0) => &[result, before_last],
                    _ => &[result, before_last, by(last.number()?)],
                };
                self.search(statement.renamed("mov").with(arguments), Scope::Approved)
            }
            (Expansion::MoveToShift, &[result, source, shift]) => {
                let (shift, amount) = match shift {
                    Argument::Shift(Shift::Rrx, ..) => (Shift::Rrx, None),
                    Argument::Shift(_, 0, _) => (Shift::Lsl, Some(Argument::Number(0))),
                    Argument::Shift(shift, by, _) => (shift, Some(Argument::Number(by))),
                    Argument::ShiftBy(shift, by) => (shift, Some(Argument::Register(by))),
                    _ => return None,
                };
                let arguments: Row = [result, source].into_iter().chain(amount).collect();
                let mut shifting = statement.renamed(shift.name()).with(&arguments);
                shifting.mnemonic.sets_flags = statement.mnemonic.stem.ends_with('s');
                self.choose(
                    if amount.is_some() { shifting } else { shifting.suffixed(&[]) },
                    Scope::Real,
                )
            }
            _ => None,
        }
    }

    /// Looks for a better Thumb instruction than the wide one that was found.
    fn improve(self, statement: Statement, found: Match<'a>) -> Match<'a> {
        if !statement.suffixes.is_empty() || matches!(statement.mnemonic.stem, "addw" | "subw") {
            return found;
        }
        // From here on, `add r0, #-4` is `sub r0, #4`.
        let (form, own_stem) = (&found.member.form, found.operation.stem());
        let written = statement.arguments.last().and_then(|argument| argument.number());
        let complement =
            form.operands.last().zip(written).and_then(|(it, n)| it.kind.complement(n));
        let is_twelve_bits = matches!((&*form.stem, own_stem), ("add" | "sub", "addw" | "subw"));
        if complement.is_none() && !is_twelve_bits {
            return self.narrow(statement).unwrap_or(found);
        }
        let Some(value) = complement.or(written.and_then(word_of)) else { return found };
        let (result, source) = (
            statement.arguments[0],
            statement.arguments[statement.arguments.len().saturating_sub(2)],
        );
        let arguments = [result, source, Argument::Number(value.into())];
        let plain = statement.renamed(own_stem.trim_end_matches('w')).with(&arguments);
        let narrow = match plain.mnemonic.stem {
            "mov" => self.search(plain.with(&arguments[1..]), Scope::Narrow),
            _ => self.narrow(plain),
        };
        let is_modified = is_twelve_bits && thumb_constant(value).is_some();
        let modified =
            || self.search(plain.suffixed(&[WIDE]), Scope::Approved).filter(|_| is_modified);
        narrow.or_else(modified).unwrap_or(found)
    }

    /// The 16-bit form of a statement that says more than that form does.
    fn narrow(self, statement: Statement) -> Option<Match<'a>> {
        let (&[result, first, second], []) = (statement.arguments, statement.suffixes) else {
            return None;
        };
        let stem = statement.mnemonic.stem;
        let source = match second {
            _ if !self.plans.cpu.is_thumb => return None,
            Argument::Shift(Shift::Ror, 0, _) if stem.contains("xt") => first,
            _ if result == first && (COMMUTATIVE.contains(&stem) || IN_PLACE.contains(&stem)) => {
                second
            }
            _ if result == second && COMMUTATIVE.contains(&stem) => first,
            _ => return None,
        };
        self.search(statement.with(&[result, source]), Scope::Narrow)
    }

    /// ARM's `add r0, pc, #1, #2` is an `adr`, which chooses the rotation afresh.
    fn relative_to_pc(self, statement: Statement, found: Match<'a>) -> Option<Match<'a>> {
        let &[result, Argument::Register(base), byte, rotation] = statement.arguments else {
            return None;
        };
        if base != Register::core(PC)
            || found.operation.stem() != "add"
            || statement.mnemonic.sets_flags
        {
            return None;
        }
        let value = (byte.number()? as u32).rotate_right(rotation.number()? as u32);
        let arguments = [result, Argument::Register(base), Argument::Number(value.into())];
        self.search(statement.with(&arguments), Scope::Real)
    }

    /// Supplies what the GNU assembler lets one leave out.
    fn completed(self, statement: Statement) -> Option<Match<'a>> {
        let position = match (statement.mnemonic.stem, statement.arguments) {
            ("ldr", &[Argument::Register(result), Argument::Literal(value)]) => {
                return self.constant(statement, result, value);
            }
            ("ldrd" | "ldrexd" | "ldaexd" | "strd", _) => 0,
            ("strexd" | "stlexd", _) => 1,
            _ => return None,
        };
        let [Argument::Register(first), Argument::Mark(b'['), ..] =
            *statement.arguments.get(position..)?
        else {
            return None;
        };
        let second = Register { number: first.number + 1, ..first };
        if first.file != File::Core
            || first.number >= LR
            || (second.number == SP && !self.plans.cpu.has_v8)
        {
            return None;
        }
        let mut arguments = Row::from_slice(statement.arguments);
        arguments.insert(position + 1, Argument::Register(second));
        self.search(statement.with(&arguments), Scope::Real)
    }

    /// `ldr r0, =4` needs no literal pool if one move can make the number.
    fn constant(self, statement: Statement, result: Register, value: i64) -> Option<Match<'a>> {
        let is_plain = matches!(statement.suffixes, [] | [WIDE]) && !statement.mnemonic.sets_flags;
        let value = word_of(value).filter(|_| is_plain && ![SP, PC].contains(&result.number))?;
        let moved = |stem, suffixes: &[u64], value: u32, scope| {
            let arguments = [Argument::Register(result), Argument::Number(value.into())];
            self.search(statement.renamed(stem).suffixed(suffixes).with(&arguments), scope)
        };
        let wide: &[_] = if self.plans.cpu.is_thumb { &[WIDE] } else { &[] };
        moved("mov", statement.suffixes, value, Scope::Narrow)
            .or_else(|| moved("mov", wide, value, Scope::Real))
            .or_else(|| moved("mvn", &[], !value, Scope::Real))
            .or_else(|| moved("movw", &[], value, Scope::Real))
    }
}
