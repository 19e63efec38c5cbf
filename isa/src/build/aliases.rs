//! `InstAlias` and `MnemonicAlias` records.

use rustc_hash::FxHashMap;
use tdgrok_tablegen::{Dag, Record};

use super::builder::{Builder, text};
use crate::model::{
    Alias, AliasArgument, Id, InstructionId, MnemonicAlias, OperandKindId, RegisterId,
};
use crate::syntax::Cursor;

impl Builder<'_> {
    pub(super) fn add_aliases(&mut self) {
        let rows = self.rows.iter().enumerate();
        let by_name: FxHashMap<_, _> =
            rows.map(|(index, row)| (row.name, InstructionId::new(index))).collect();
        let registers = std::mem::take(&mut self.registers);

        for record in self.source.derived_from("InstAlias") {
            let register = |name: &str| registers.get(name).copied();
            let result = record.dag("ResultInst");
            let result =
                result.and_then(|dag| result_of(dag, register, |it| Some(self.operand_kind(it))));
            let Some((name, arguments)) = result else { continue };
            let Some(&instruction) = by_name.get(&self.strings.intern(name)) else { continue };
            let alias = Alias {
                asm_string: text(record, "AsmString"),
                variant: text(record, "AsmVariantName"),
                instruction,
                arguments,
                priority: record.int("EmitPriority").unwrap_or(0) as i32,
                is_coded: false,
                requirement: self.requirement(record),
            };
            self.isa.aliases.push(alias);
        }

        for &(asm_string, result, priority) in self.target.amendments().aliases {
            let (names, arguments) = result.split_once(' ').unwrap_or((result, ""));
            let arguments =
                arguments.split_terminator(", ").map(|it| coded_argument(it, &registers));
            let Some(arguments) = arguments.collect::<Option<Vec<_>>>() else { continue };
            // An older tree lacks some of the records.
            for name in names.split('|').filter(|it| self.source.records.get(it).is_some()) {
                let Some(&instruction) = by_name.get(&self.strings.intern(name)) else { continue };
                self.isa.aliases.push(Alias {
                    asm_string: asm_string.to_owned(),
                    variant: String::new(),
                    instruction,
                    arguments: arguments.clone(),
                    priority,
                    is_coded: true,
                    requirement: self.rows[instruction.index()].requirement,
                });
            }
        }

        for record in self.source.derived_from("MnemonicAlias") {
            let alias = MnemonicAlias {
                from: text(record, "FromMnemonic"),
                to: text(record, "ToMnemonic"),
                variant: text(record, "AsmVariantName"),
                requirement: self.requirement(record),
            };
            self.isa.mnemonic_aliases.push(alias);
        }
    }
}

fn coded_argument(text: &str, registers: &FxHashMap<String, RegisterId>) -> Option<AliasArgument> {
    match (text.strip_prefix('$'), Cursor::new(text).integer()) {
        (Some(name), _) => Some(AliasArgument::Operand(name.to_owned(), None)),
        (_, Some(number)) => Some(AliasArgument::Integer(number)),
        _ => registers.get(text).copied().map(AliasArgument::Register),
    }
}

/// The instruction's name and the arguments of a dag such as `(ADDI GPR:$rd, X0, 0)`.
pub(crate) fn result_of<'a>(
    dag: Dag<'a>,
    register: impl Fn(&str) -> Option<RegisterId>,
    mut kind: impl FnMut(Record) -> Option<OperandKindId>,
) -> Option<(&'a str, Vec<AliasArgument>)> {
    let arguments = dag.args().map(|(value, name)| match (value.as_record(), name) {
        (record, Some(name)) => {
            Some(AliasArgument::Operand(name.to_owned(), record.and_then(&mut kind)))
        }
        (Some(record), None) if record.name() == "zero_reg" => Some(AliasArgument::NoRegister),
        (Some(record), None) => register(record.name()).map(AliasArgument::Register),
        (None, None) => value.as_int().map(AliasArgument::Integer),
    });
    Some((dag.operator().as_record()?.name(), arguments.collect::<Option<_>>()?))
}
