//! Asks tdgrok to encode and decode, many instructions at a time.

use std::fmt;
use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::data::Data;
use crate::tools;

/// A CPU, in the terms of both tools.
#[derive(Clone, Copy)]
pub(crate) struct Machine<'a> {
    pub(crate) target: &'a str,
    pub(crate) triple: &'a str,
    pub(crate) cpu: &'a str,
    pub(crate) features: &'a str,
}

/// The instructions that one question comes to. Several are joined by ` ; `.
#[derive(Clone, PartialEq)]
pub(crate) struct Answer {
    /// With each run of white space as one space.
    pub(crate) text: String,
    /// As `02 f8 02 b9`.
    pub(crate) bytes: String,
}

/// tdgrok, set to one machine.
#[derive(Clone, Copy)]
pub(crate) struct Codec<'a> {
    pub(crate) data: &'a Data,
    pub(crate) machine: Machine<'a>,
}

pub(crate) enum Reply {
    Spelled(Answer),
    /// It is marked as having only raw fields for some operand.
    Raw(Answer),
    /// With the reason.
    Refused(String),
}

impl Codec<'_> {
    /// `encode`, `decode` or `samples`.
    pub(crate) fn command(&self, name: &str) -> Result<Command> {
        let Machine { target, cpu, features, .. } = self.machine;
        let mut command = self.data.command(name)?;
        command.args(["--target", target, "--cpu", cpu]).arg(format!("--features={features}"));
        Ok(command)
    }

    /// Random instances of every record, as (bytes, record).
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
        let replies = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>();
        let replies = replies.map(|json| Ok(Reply::read(&json?))).collect::<Result<Vec<_>>>()?;
        let errors = String::from_utf8_lossy(&output.stderr);
        ensure!(replies.len() == lines.len(), "{name} did not answer each line: {errors}");
        Ok(replies)
    }
}

impl Reply {
    pub(crate) fn answer(&self) -> Option<&Answer> {
        match self {
            Self::Spelled(answer) | Self::Raw(answer) => Some(answer),
            Self::Refused(_) => None,
        }
    }

    fn read(json: &Value) -> Self {
        let Some(instructions) = json["instructions"].as_array() else {
            return Self::Refused(json["detail"].to_string());
        };
        let joined = |key: &str| {
            instructions.iter().filter_map(|it| it[key].as_str()).collect::<Vec<_>>().join(" ; ")
        };
        let answer = Answer { text: joined("text"), bytes: joined("bytes") };
        if joined("fidelity").contains("fields") {
            Self::Raw(answer)
        } else {
            Self::Spelled(answer)
        }
    }
}

impl fmt::Display for Reply {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Spelled(answer) | Self::Raw(answer) => answer.fmt(formatter),
            Self::Refused(reason) => write!(formatter, "refused: {reason}"),
        }
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "`{}` [{}]", self.text, self.bytes)
    }
}
