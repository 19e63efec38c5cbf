//! Asks tdgrok to encode and decode, many instructions at a time.

use std::fmt;
use std::process::Command;

use anyhow::{Result, ensure};
use serde::Deserialize;

use crate::project::DataFolder;
use crate::tools;

/// A CPU, in the terms of both tools.
#[derive(Clone, Copy)]
pub(crate) struct Machine<'a> {
    pub(crate) target: &'a str,
    pub(crate) triple: &'a str,
    pub(crate) cpu: &'a str,
    pub(crate) features: &'a str,
}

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
}

impl Codec<'_> {
    /// The command `encode`, `decode` or `samples`, set to the machine.
    pub(crate) fn command(&self, name: &str) -> Result<Command> {
        let Machine { target, cpu, features, .. } = self.machine;
        let mut command = self.data.command(name)?;
        command.args(["--target", target, "--cpu", cpu]).arg(format!("--features={features}"));
        Ok(command)
    }

    /// Random bytes for every record that tdgrok decodes, each with the record's name.
    pub(crate) fn samples(&self, count: usize, seed: u64) -> Result<Vec<(String, String)>> {
        let options = [format!("--count={count}"), format!("--seed={seed}")];
        let text = tools::text(self.command("samples")?.args(options))?;
        let pairs = text.lines().filter_map(|line| line.split_once(" # "));
        Ok(pairs.map(|(bytes, record)| (bytes.to_owned(), record.to_owned())).collect())
    }

    pub(crate) fn encode(&self, lines: &[String]) -> Result<Vec<Reply>> {
        self.ask("encode", lines)
    }

    pub(crate) fn decode(&self, byte_strings: &[String]) -> Result<Vec<Reply>> {
        self.ask("decode", byte_strings)
    }

    fn ask(&self, name: &str, lines: &[String]) -> Result<Vec<Reply>> {
        let input: String = lines.iter().map(|line| format!("{line}\n")).collect();
        let output = tools::run_with_input(self.command(name)?.arg("--json"), &input)?;
        let replies = serde_json::Deserializer::from_slice(&output.stdout).into_iter();
        let replies = replies.map(|json| Ok(Reply::read(json?))).collect::<Result<Vec<_>>>()?;
        let errors = String::from_utf8_lossy(&output.stderr);
        ensure!(replies.len() == lines.len(), "{name} did not answer each line: {errors}");
        Ok(replies)
    }
}

impl Reply {
    pub(crate) fn encoding(&self) -> Option<&Encoding> {
        match self {
            Self::Plain(answer) | Self::WithRawFields(answer) => Some(answer),
            Self::Refused(_) => None,
        }
    }

    fn read(json: JsonReply) -> Self {
        let Some(instructions) = json.instructions else {
            return Self::Refused(json.detail);
        };
        let joined = |member: fn(&JsonInstruction) -> &str| {
            instructions.iter().map(member).collect::<Vec<_>>().join(" ; ")
        };
        let answer = Encoding { text: joined(|it| &it.text), bytes: joined(|it| &it.bytes) };
        if instructions.iter().any(|it| it.fidelity == "fields") {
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
            Self::Refused(reason) => write!(formatter, "refused: {reason}"),
        }
    }
}

impl fmt::Display for Encoding {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "`{}` [{}]", self.text, self.bytes)
    }
}
