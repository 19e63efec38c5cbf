//! As much of AMDGPU's records as making vectors needs, read from `--print-records`.

use std::collections::HashMap;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use anyhow::{Context, Result, ensure};

use crate::{roots, tools};

#[derive(Default)]
pub(super) struct Records {
    pub(super) instructions: Vec<Instruction>,
    /// The operands that name a register, and the register classes themselves.
    registers: HashMap<String, RegisterOperand>,
}

pub(super) struct Instruction {
    pub(super) name: String,
    pub(super) asm_string: String,
    pub(super) predicates: String,
    pub(super) is_parser_only: bool,
    /// Each operand's name and record.
    pub(super) operands: Vec<(String, String)>,
    /// Lowest first, and only as many as the instruction's size.
    pub(super) bits: Vec<Bit>,
}

pub(super) enum Bit {
    Fixed(bool),
    Unused,
    /// An operand's name, and the bit of its value.
    Field(String, u32),
}

pub(super) struct RegisterOperand {
    pub(super) class: String,
    pub(super) operand_type: String,
}

const WANTED_FIELDS: [&str; 12] = [
    "AsmString",
    "InOperandList",
    "Inst",
    "MemberList",
    "OperandType",
    "OutOperandList",
    "Predicates",
    "RegClass",
    "Size",
    "isAsmParserOnly",
    "isCodeGenOnly",
    "isPseudo",
];

impl Records {
    pub(super) fn read(version: u32) -> Result<Self> {
        let root = roots::target(version, "AMDGPU")?;
        let mut command = tools::tdgrok()?;
        command.args(["eval", "--print-records", "--dialect", &version.to_string()]);
        let mut child = root.pass_to(&mut command).stdout(Stdio::piped()).spawn()?;
        let mut records = Self::default();
        let (mut name, mut fields) = (None, HashMap::new());
        for line in BufReader::new(child.stdout.take().context("there is no pipe")?).lines() {
            let line = line?;
            if let Some(heading) = line.strip_prefix("def ") {
                name = heading.split(' ').next().map(str::to_owned);
                fields.clear();
            } else if let Some((declaration, value)) = line.split_once(" = ") {
                let field = declaration.rsplit(' ').next();
                if let Some(wanted) =
                    WANTED_FIELDS.into_iter().find(|&wanted| Some(wanted) == field)
                {
                    fields.insert(wanted, value.trim_end_matches(';').trim_matches('"').to_owned());
                }
            } else if line == "}"
                && let Some(name) = name.take()
            {
                records.add(name, &fields);
            }
        }
        ensure!(child.wait()?.success(), "cannot evaluate AMDGPU");
        Ok(records)
    }

    pub(super) fn register_operand(&self, record: &str) -> Option<&RegisterOperand> {
        self.registers.get(record)
    }

    fn add(&mut self, name: String, fields: &HashMap<&str, String>) {
        let field = |name: &str| fields.get(name).cloned().unwrap_or_default();
        if let Some(class) =
            fields.get("RegClass").or(fields.get("MemberList").and(Some(&name))).cloned()
        {
            self.registers
                .insert(name, RegisterOperand { class, operand_type: field("OperandType") });
        } else if fields.contains_key("Inst")
            && field("isPseudo") == "0"
            && field("isCodeGenOnly") == "0"
        {
            let lists = field("OutOperandList") + &field("InOperandList");
            let operands =
                lists.split([' ', ',', '(', ')']).filter_map(|operand| operand.split_once(":$"));
            let size: usize = field("Size").parse().unwrap_or(0);
            self.instructions.push(Instruction {
                name,
                asm_string: field("AsmString"),
                predicates: field("Predicates"),
                is_parser_only: field("isAsmParserOnly") == "1",
                operands: operands
                    .map(|(record, name)| (name.to_owned(), record.to_owned()))
                    .collect(),
                bits: elements(&field("Inst"))
                    .into_iter()
                    .rev()
                    .take(8 * size)
                    .map(Bit::parse)
                    .collect(),
            });
        }
    }
}

impl Bit {
    fn parse(text: &str) -> Self {
        let (name, index) = text.trim_end_matches('}').split_once('{').unwrap_or((text, "0"));
        match (text, index.parse()) {
            ("0" | "1", _) => Self::Fixed(text == "1"),
            (_, Ok(index)) if text != "?" => Self::Field(name.to_owned(), index),
            _ => Self::Unused,
        }
    }
}

/// Splits `{ a, !if(b, c, d){0} }` at the commas outside any call.
fn elements(list: &str) -> Vec<&str> {
    let mut depth = 0;
    let is_separator = |character| {
        depth += i32::from(character == '(') - i32::from(character == ')');
        character == ',' && depth == 0
    };
    list[1..list.len() - 1].split(is_separator).map(str::trim).collect()
}
