//! From a statement to its record and bits.

use super::arguments::Argument;
use super::binding::Infix;
use super::block::Block;
use super::lexer::{Lexer, Row};
use super::matcher::{Match, Matcher, Scope, Statement};
use super::mnemonic::{ALWAYS, Mnemonic, NARROW, Suffixes, WIDE, condition_named, split_suffixes};
use super::plan::Operation;
use super::registers::packed;
use super::rules;
use crate::syntax::{Cursor, Miss, Refusal, lower_case};

impl<'a> Matcher<'a> {
    /// Moves the block on, unless the statement is no instruction at all. That is what llvm-mc does.
    #[inline]
    pub(super) fn assemble(self, text: &str, block: &mut Block) -> Result<Operation<'a>, Refusal> {
        let mut cursor = Cursor::new(text);
        let word = lower_case(cursor.word());
        let (head, mut suffixes) = split_suffixes(self.families.renamed(&word));
        let mut row = Row::new();
        let read = self.drop_idle_suffixes(head, &mut suffixes);
        let read =
            read.and_then(|()| Lexer::new(&self.plans.cpu.names, cursor, &mut row).read(|_, _| {}));
        let statement = |mnemonic| Statement { mnemonic, suffixes: &suffixes, arguments: &row };
        let choose = |mnemonic| Some((mnemonic, self.choose(statement(mnemonic), Scope::All)?));
        if let Some((mnemonic, found)) =
            read.as_ref().ok().and_then(|()| Mnemonic::find_reading(head, choose))
        {
            block.advance();
            return Ok(self.finish(statement(mnemonic), found, block)?);
        }

        let mut readings = Vec::new();
        Mnemonic::find_reading(head, |mnemonic| {
            readings.extend(self.families.get(mnemonic.stem).map(|_| statement(mnemonic)));
            None::<()>
        });
        if readings.is_empty() {
            let first_word = text.split_whitespace().next().unwrap_or_default();
            let typed_head = word.split('.').next().filter(|head| !head.is_empty());
            return Err(Miss::UnknownMnemonic(typed_head.unwrap_or(first_word).to_owned()).into());
        }
        read.map_err(|reason| Miss::Invalid { instruction: None, reason })?;
        // An assembler with labels would have taken it.
        if matches!(row.last(), Some(Argument::Name(_) | Argument::Literal(_))) {
            block.advance();
        }
        let mut typed = Vec::new();
        _ = Lexer::new(&self.plans.cpu.names, cursor, &mut Row::new())
            .read(|text, end| typed.push((text, end)));
        Err(Refusal(self.mismatches(&readings, &typed)))
    }

    /// llvm-mc takes `.n` for no suffix at all, as it does `.w` in ARM and the data type of `vldm`.
    #[inline]
    fn drop_idle_suffixes(self, head: &str, suffixes: &mut Suffixes) -> Result<(), String> {
        let cpu = &self.plans.cpu;
        if suffixes.is_empty() {
            return Ok(());
        }
        if !cpu.is_thumb && suffixes.contains(&NARROW) {
            return Err("`.n` asks for a 16-bit instruction, which only Thumb has".to_owned());
        }
        let is_untyped = head.starts_with("vldm") || head.starts_with("vstm");
        let is_type = |suffix| {
            let mut types = cpu.data.type_aliases.iter().flat_map(|(from, to)| [from, to]);
            types.any(|name| packed(name.trim_start_matches('.')) == suffix)
        };
        let idle = if cpu.is_thumb { NARROW } else { WIDE };
        suffixes.retain(|&mut suffix| suffix != idle && !(is_untyped && is_type(suffix)));
        Ok(())
    }

    /// Checks the rules, and opens any block.
    #[inline]
    fn finish(
        self,
        statement: Statement,
        found: Match<'a>,
        block: &mut Block,
    ) -> Result<Operation<'a>, Miss> {
        let (cpu, operation) = (&self.plans.cpu, found.operation);
        let objection = rules::misplacement(cpu, operation, statement.mnemonic, self.block)
            .or_else(|| rules::conflict(cpu, operation).map(str::to_owned));
        if let Some(reason) = objection {
            return Err(Miss::Invalid { instruction: Some(found.member.form.instruction), reason });
        }
        if operation.plan.infix(Infix::ItMask).is_some() {
            block.open_it(first_condition(statement), statement.mnemonic.turns);
        } else if operation.plan.infix(Infix::VptMask).is_some() {
            block.open_vpt(statement.mnemonic.turns);
        }
        Ok(self.single_transfer(statement, found).map_or(operation, |single| single.operation))
    }
}

/// The condition after `it`. In ARM that has no bits to read it from.
fn first_condition(statement: Statement) -> u32 {
    match statement.arguments {
        [Argument::Name(name)] => condition_named(&lower_case(name)).unwrap_or(ALWAYS),
        _ => ALWAYS,
    }
}
