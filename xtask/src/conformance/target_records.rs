//! A target's records as llvm-tblgen prints them, and which of its instructions a CPU has.
//!
//! Coverage is counted against these. A count that came from tdgrok would lack exactly the
//! instructions that tdgrok has overlooked.

use std::collections::{BTreeSet, HashMap};
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};

use crate::machines::Machine;
use crate::{folders, roots, tools};

/// The other fields are dropped as they are read, since AMDGPU's records come to 356 MB.
const KEPT_FIELDS: [&str; 20] = [
    "AsmString",
    "AssemblerCondDag",
    "AssemblerMatcherPredicate",
    "Features",
    "ForceDisassemble",
    "Form",
    "Implies",
    "InOperandList",
    "Inst",
    "MemberList",
    "Name",
    "OperandType",
    "OutOperandList",
    "Predicates",
    "RegClass",
    "Size",
    "TuneFeatures",
    "isAsmParserOnly",
    "isCodeGenOnly",
    "isPseudo",
];

pub(super) struct TargetRecords {
    records: Vec<Record>,
    positions: HashMap<String, usize>,
}

pub(super) struct Record {
    pub(super) name: String,
    classes: String,
    fields: HashMap<&'static str, String>,
}

/// The names of the `SubtargetFeature` records that are on.
pub(super) type Features<'a> = BTreeSet<&'a str>;

impl TargetRecords {
    pub(super) fn read(version: u32, target: &str) -> Result<Self> {
        let roots = [roots::target(version, target)?];
        let mut tblgen = tools::llvm("tblgen", version)?;
        roots[0].pass_to(tblgen.arg("--print-records"));
        let key = format!("{KEPT_FIELDS:?}{tblgen:?}{}", roots::content_hash(&roots)?);
        Ok(Self::parse(&folders::cached("target-records", &key, || kept_lines(&mut tblgen))?))
    }

    fn parse(text: &str) -> Self {
        let mut records = Vec::new();
        for line in text.lines() {
            if let Some((name, classes)) = heading(line) {
                let (name, classes) = (name.to_owned(), classes.to_owned());
                records.push(Record { name, classes, fields: HashMap::new() });
            } else if let Some((record, (name, value))) = records.last_mut().zip(kept_field(line)) {
                record.fields.insert(name, value.to_owned());
            }
        }
        let positions = records.iter().map(|it| it.name.clone()).zip(0..).collect();
        Self { records, positions }
    }

    pub(super) fn get(&self, name: &str) -> Option<&Record> {
        self.positions.get(name).map(|&position| &self.records[position])
    }

    pub(super) fn of_class(&self, class: &str) -> impl Iterator<Item = &Record> {
        self.records.iter().filter(move |it| it.is_of(class))
    }

    /// The features of a CPU after its `+a,-b`, which imply each other as they do in llvm-mc.
    pub(super) fn features(&self, machine: Machine) -> Result<Features<'_>> {
        let named = |class, name: &str| {
            let found = self.of_class(class).find(|it| it.field("Name") == name);
            found.with_context(|| format!("{} has no {class} `{name}`", machine.target))
        };
        let cpu = named("Processor", if machine.cpu.is_empty() { "generic" } else { machine.cpu })?;
        let own = cpu.list("Features").chain(cpu.list("TuneFeatures"));
        let mut features: Features = own.flat_map(|it| self.implied_by(it)).collect();
        for flag in machine.features.split(',').chain([mode(machine)]).filter(|it| !it.is_empty()) {
            let feature = named("SubtargetFeature", &flag[1..])?.name.as_str();
            if flag.starts_with('+') {
                features.extend(self.implied_by(feature));
            } else {
                features.retain(|it| !self.implied_by(it).contains(feature));
            }
        }
        Ok(features)
    }

    /// The instructions with bits whose assembler predicates hold. Pseudos are left out.
    pub(super) fn instructions(&self, features: &Features) -> Result<Vec<&Record>> {
        let mut failing = BTreeSet::new();
        for predicate in
            self.of_class("Predicate").filter(|it| it.is_set("AssemblerMatcherPredicate"))
        {
            let condition = predicate.field("AssemblerCondDag");
            if !holds(condition, features).with_context(|| predicate.name.clone())? {
                failing.insert(predicate.name.as_str());
            }
        }
        let real = self.of_class("Instruction").filter(|it| it.has_encoding());
        Ok(real.filter(|it| !it.list("Predicates").any(|it| failing.contains(it))).collect())
    }

    /// The names of the instructions that LLVM's disassembler has for a machine.
    pub(super) fn decodable(&self, machine: Machine) -> Result<BTreeSet<String>> {
        let instructions = self.instructions(&self.features(machine)?)?.into_iter();
        Ok(instructions
            .filter(|it| !it.is_set("isAsmParserOnly"))
            .map(|it| it.name.clone())
            .collect())
    }

    /// A feature, and all that it turns on.
    fn implied_by<'a>(&'a self, feature: &'a str) -> Features<'a> {
        let (mut found, mut pending) = (Features::new(), vec![feature]);
        while let Some(next) = pending.pop() {
            if found.insert(next) {
                pending.extend(self.get(next).into_iter().flat_map(|it| it.list("Implies")));
            }
        }
        found
    }
}

impl Record {
    /// The value as llvm-tblgen prints it, but without quotes. A field that it lacks is empty.
    pub(super) fn field(&self, name: &str) -> &str {
        debug_assert!(KEPT_FIELDS.contains(&name), "{name} is not kept");
        self.fields.get(name).map_or("", String::as_str)
    }

    pub(super) fn is_set(&self, name: &str) -> bool {
        self.field(name) == "1"
    }

    fn is_of(&self, class: &str) -> bool {
        self.classes.split(' ').any(|other| other == class)
    }

    fn list(&self, name: &str) -> impl Iterator<Item = &str> {
        self.field(name).split(['[', ',', ' ', ']']).filter(|it| !matches!(*it, "" | "?"))
    }

    /// Follows the rule by which llvm-tblgen leaves records out of the disassembler's tables.
    fn has_encoding(&self) -> bool {
        if self.is_of("X86Inst") {
            let is_hidden = self.is_set("isCodeGenOnly") && !self.is_set("ForceDisassemble");
            return self.field("Form") != "Pseudo" && !is_hidden;
        }
        let bits = self.field("Inst");
        let has_variable_length = bits.starts_with('(');
        let has_bits = bits.contains(char::is_alphanumeric) && self.field("Size") != "0";
        (has_bits || has_variable_length)
            && !self.is_set("isPseudo")
            && !self.is_set("isCodeGenOnly")
    }
}

/// The feature that llvm-mc takes from the triple, if the CPU does not bring it.
fn mode(machine: Machine) -> &'static str {
    match (machine.target, machine.triple) {
        ("ARM", "thumb") => "+thumb-mode",
        ("X86", "x86_64") => "+64bit-mode",
        ("X86", "i386") => "+32bit-mode",
        ("X86", _) => "+16bit-mode",
        _ => "",
    }
}

/// The lines of a command's Defs section that [`TargetRecords::parse`] reads.
fn kept_lines(tblgen: &mut Command) -> Result<String> {
    let mut child = tblgen.stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    let mut kept = String::new();
    for line in BufReader::new(child.stdout.take().context("there is no pipe")?).lines() {
        let line = line?;
        if heading(&line).is_some() || (!kept.is_empty() && kept_field(&line).is_some()) {
            kept.extend([&line, "\n"]);
        }
    }
    ensure!(child.wait()?.success(), "{tblgen:?} failed");
    Ok(kept)
}

/// Reads the name and the classes from `def NAME {    // CLASS CLASS`.
fn heading(line: &str) -> Option<(&str, &str)> {
    line.strip_prefix("def ")?.split_once(" {")
}

/// Reads the name and the value from `  TYPE NAME = VALUE;`.
fn kept_field(line: &str) -> Option<(&'static str, &str)> {
    let (declaration, value) = line.split_once(" = ")?;
    let name = declaration.rsplit(' ').next()?;
    let name = KEPT_FIELDS.into_iter().find(|&kept| kept == name)?;
    Some((name, value.trim_end_matches(';').trim_matches('"')))
}

/// Evaluates a condition such as `(all_of FeatureA, (not FeatureB))`.
fn holds(condition: &str, features: &Features) -> Result<bool> {
    let Some(call) = condition.strip_prefix('(').and_then(|it| it.strip_suffix(')')) else {
        return Ok(features.contains(condition));
    };
    let (operator, operands) = call.split_once(' ').unwrap_or((call, ""));
    let values: Vec<bool> =
        split_list(operands).map(|it| holds(it, features)).collect::<Result<_>>()?;
    match operator {
        "all_of" => Ok(!values.contains(&false)),
        "any_of" => Ok(values.contains(&true)),
        "not" => Ok(!values.contains(&true)),
        _ => bail!("`{operator}` is no known operator of a condition"),
    }
}

/// Splits `a, !if(b, c, d){0}` at the commas outside any brackets.
pub(super) fn split_list(list: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let is_separator = move |character| {
        depth += i32::from(character == '(') - i32::from(character == ')');
        character == ',' && depth == 0
    };
    list.split(is_separator).map(str::trim).filter(|it| !it.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    const RECORDS: &str = r#"
def A { // SubtargetFeature
  string Name = "a";
def B { // SubtargetFeature
  string Name = "b";
  list<SubtargetFeature> Implies = [A];
def Big { // Processor
  string Name = "big";
  list<SubtargetFeature> Features = [B];
def HasA { // Predicate
  bit AssemblerMatcherPredicate = 1;
  dag AssemblerCondDag = (any_of A, (all_of A, B));
def LacksB { // Predicate
  bit AssemblerMatcherPredicate = 1;
  dag AssemblerCondDag = (all_of (not B));
def NEEDS_A { // Instruction
  field bits<2> Inst = { 0, 1 };
  list<Predicate> Predicates = [HasA];
def NO_B { // Instruction
  field bits<2> Inst = { 1, rd{0} };
  list<Predicate> Predicates = [LacksB];
def PSEUDO { // Instruction
  field bits<2> Inst = { ?, ? };
"#;

    #[test]
    fn a_machine_has_the_instructions_whose_predicates_its_features_meet() {
        let decodable = |features| {
            let machine = Machine::new("T", "t", "big", features);
            Vec::from_iter(TargetRecords::parse(RECORDS).decodable(machine).unwrap())
        };
        assert_eq!(decodable(""), ["NEEDS_A"]);
        assert_eq!(decodable("-b"), ["NEEDS_A", "NO_B"]);
        assert_eq!(decodable("-a"), ["NO_B"]);
        assert_eq!(decodable("-a,+b"), ["NEEDS_A"]);
    }
}
