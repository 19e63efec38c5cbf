//! Asks tdgrok to encode and decode, many instructions at a time.

use std::fmt;
use std::process::Command;

use anyhow::{Result, ensure};
use serde::Deserialize;

use crate::blocks::{self, SEPARATOR};
use crate::machines::Machine;
use crate::project::DataFolder;
use crate::tools;

/// The text and bytes that one line of input comes to. Several instructions are joined by ` ; `.
#[derive(Clone, PartialEq)]
pub(crate) struct Encoding {
    /// Each run of white space is one space, so that the tools' layouts do not matter.
    pub(crate) text: String,
    /// They are spelled as in `02 f8 02 b9`.
    pub(crate) bytes: String,
}

/// tdgrok, set to one machine.
#[derive(Clone, Copy)]
pub(crate) struct Codec<'a> {
    pub(crate) data: &'a DataFolder,
    pub(crate) machine: Machine<'a>,
}

pub(crate) enum Reply {
    Plain(Encoding),
    /// tdgrok says that it could not spell some operand, and shows its raw field.
    WithRawFields(Encoding),
    /// Some bits wait for this symbol.
    WithFixup(String),
    /// tdgrok gave this reason for having no answer.
    Refused(String),
}

/// Only this much of a reply is read, since the rest explains every bit and is slow to parse.
#[derive(Deserialize)]
struct JsonReply {
    instructions: Option<Vec<JsonInstruction>>,
    #[serde(default)]
    detail: String,
}

#[derive(Deserialize)]
struct JsonInstruction {
    text: String,
    bytes: String,
    fidelity: String,
    #[serde(default)]
    fixups: Vec<JsonFixup>,
}

#[derive(Deserialize)]
pub(crate) struct JsonFixup {
    pub(crate) symbol: String,
}

impl Codec<'_> {
    /// The command `encode`, `decode` or `samples`, set to the machine.
    pub(crate) fn command(&self, name: &str) -> Result<Command> {
        let Machine { triple, cpu, features, is_intel, .. } = self.machine;
        let mut command = self.data.command(name)?;
        command.args(["--triple", triple, "--cpu", cpu]).arg(format!("--features={features}"));
        command.args(is_intel.then_some("--syntax=intel"));
        Ok(command)
    }

    /// Random bytes for every record that tdgrok decodes, each with the record's name.
    pub(crate) fn samples(&self, count: usize, seed: u64) -> Result<Vec<(String, String)>> {
        let options = [format!("--count={count}"), format!("--seed={seed}")];
        let text = tools::text(self.command("samples")?.args(options))?;
        let pairs = text.lines().filter_map(|line| line.split_once(" # "));
        Ok(pairs.map(|(bytes, record)| (bytes.to_owned(), record.to_owned())).collect())
    }

    /// Whether it calls its text for any of these bytes exact.
    pub(crate) fn claims_exact(&self, byte_strings: &[String]) -> Result<bool> {
        let input = byte_strings.iter().take(50).map(|it| format!("{it}\n")).collect::<String>();
        let output = tools::run_with_input(self.command("decode")?.arg("--json"), &input)?;
        Ok(String::from_utf8_lossy(&output.stdout).contains(r#""fidelity":"exact""#))
    }

    pub(crate) fn encode(&self, lines: &[String]) -> Result<Vec<Reply>> {
        self.ask("encode", lines, |text| blocks::filler_after_text(text).to_vec())
    }

    pub(crate) fn decode(&self, byte_strings: &[String]) -> Result<Vec<Reply>> {
        let filler = |bytes: &str| Vec::from_iter(blocks::filler_after_bytes(self.machine, bytes));
        self.ask("decode", byte_strings, filler)
    }

    /// Each instruction of a question gets a line, so blocks must last from one line to the next.
    fn ask(
        &self,
        name: &str,
        questions: &[String],
        filler: impl Fn(&str) -> Vec<&'static str>,
    ) -> Result<Vec<Reply>> {
        let lines = questions.iter().flat_map(|it| it.split(SEPARATOR).chain(filler(it)));
        let input: String = lines.flat_map(|line| [line, "\n"]).collect();
        let output = tools::run_with_input(self.command(name)?.arg("--json"), &input)?;
        let replies = serde_json::Deserializer::from_slice(&output.stdout).into_iter();
        let replies: Vec<JsonReply> = replies.collect::<Result<_, _>>()?;
        let errors = String::from_utf8_lossy(&output.stderr);
        ensure!(
            replies.len() == input.lines().count(),
            "{name} did not answer each line on {}: {errors}",
            self.machine
        );
        let mut replies = replies.into_iter();
        let answers = questions.iter().map(|question| {
            let own = replies.by_ref().take(question.split(SEPARATOR).count()).collect();
            replies.by_ref().take(filler(question).len()).for_each(drop);
            Reply::read(own)
        });
        Ok(answers.collect())
    }
}

impl Encoding {
    /// It does not matter where one instruction ends, since X86's prefixes may count as their own.
    pub(crate) fn has_bytes_of(&self, other: &Encoding) -> bool {
        self.bytes.replace(SEPARATOR, " ") == other.bytes.replace(SEPARATOR, " ")
    }
}

impl Reply {
    pub(crate) fn encoding(&self) -> Option<&Encoding> {
        match self {
            Self::Plain(answer) | Self::WithRawFields(answer) => Some(answer),
            Self::WithFixup(_) | Self::Refused(_) => None,
        }
    }

    fn read(lines: Vec<JsonReply>) -> Self {
        let mut instructions = Vec::new();
        for json in lines {
            match json.instructions {
                Some(more) => instructions.extend(more),
                None => return Self::Refused(json.detail),
            }
        }
        let joined = |member: fn(&JsonInstruction) -> &str| {
            instructions.iter().map(member).collect::<Vec<_>>().join(SEPARATOR)
        };
        let answer = Encoding { text: joined(|it| &it.text), bytes: joined(|it| &it.bytes) };
        if let Some(fixup) = instructions.iter().find_map(|it| it.fixups.first()) {
            Self::WithFixup(fixup.symbol.clone())
        } else if instructions.iter().any(|it| it.fidelity == "fields") {
            Self::WithRawFields(answer)
        } else {
            Self::Plain(answer)
        }
    }
}

impl fmt::Display for Reply {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Plain(answer) | Self::WithRawFields(answer) => answer.fmt(formatter),
            Self::WithFixup(symbol) => write!(formatter, "a fixup for `{symbol}`"),
            Self::Refused(reason) => write!(formatter, "refused: {reason}"),
        }
    }
}

impl fmt::Display for Encoding {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "`{}` [{}]", self.text, self.bytes)
    }
}
