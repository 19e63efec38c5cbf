//! Asks llvm-mc and tdgrok the same questions, many at a time.

use std::io::Write;
use std::process::{Command, Output, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use tempfile::TempDir;

use crate::tools;

/// One run of llvm-mc takes this many questions, so that a crash costs little.
const BATCH_SIZE: usize = 2000;

/// A CPU, in the terms of both tools.
#[derive(Clone, Copy)]
pub(crate) struct Machine<'a> {
    pub(crate) target: &'a str,
    pub(crate) triple: &'a str,
    pub(crate) cpu: &'a str,
    pub(crate) features: &'a str,
}

/// The instructions that one question comes to. Several are joined by ` ; `.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Answer {
    /// With each run of white space as one space.
    pub(crate) text: String,
    /// As `02 f8 02 b9`.
    pub(crate) bytes: String,
}

/// One release of llvm-mc, set to one machine. Its answers are cached.
#[derive(Clone, Copy)]
pub(crate) struct LlvmMc<'a> {
    pub(crate) version: u32,
    pub(crate) machine: Machine<'a>,
}

/// Some targets of an LLVM tree, indexed into a folder that goes when this does.
pub(crate) struct Project(TempDir);

impl LlvmMc<'_> {
    pub(crate) fn command(&self, mode: &str) -> Result<Command> {
        let Machine { triple, cpu, features, .. } = self.machine;
        let mut command = tools::llvm("mc", self.version)?;
        command.args([mode, "-triple", triple, "-mcpu", cpu]).arg(format!("-mattr={features}"));
        Ok(command)
    }

    /// `None` where it refuses the line, crashes on it, or leaves some bits to the linker.
    pub(crate) fn assemble(&self, lines: &[String]) -> Result<Vec<Option<Answer>>> {
        in_batches(lines, &|lines| {
            let input: String =
                lines.iter().zip(0..).map(|(it, n)| format!("{it}\nend_{n}:\n")).collect();
            // Otherwise it would fill each delay slot with an instruction of its own.
            let preamble = if self.machine.target == "Mips" { ".set noreorder\n" } else { "" };
            let (output, _) = self.run("-show-encoding", &format!("{preamble}{input}"))?;
            let mut rest = output.as_str();
            let answers = (0..lines.len()).map(|number| {
                let (answer, after) = rest.split_once(&format!("end_{number}:"))?;
                rest = after;
                Some(assembled(answer))
            });
            Ok(answers.collect())
        })
    }

    /// The text of each string of bytes, or `None` unless it is exactly one valid instruction.
    pub(crate) fn disassemble(&self, byte_strings: &[String]) -> Result<Vec<Option<String>>> {
        // Nothing ties its output to its input, so a known instruction goes between the questions.
        let mut alone = byte_strings.iter().rev().map(|bytes| {
            let (output, warnings) = self.run("-disassemble", &bracketed(bytes))?;
            let is_one = instruction_lines(&output).count() == 1 && warnings.is_empty();
            anyhow::Ok(is_one.then(|| (bytes, instruction_lines(&output).collect::<String>())))
        });
        let Some((marker, marker_text)) = alone.find_map(Result::transpose).transpose()? else {
            return Ok(vec![None; byte_strings.len()]);
        };
        in_batches(byte_strings, &|batch| {
            let asked =
                batch.iter().map(|it| if it == marker { "\n".to_owned() } else { bracketed(it) });
            let input: String = asked.map(|line| line + &bracketed(marker)).collect();
            let (output, warnings) = self.run("-disassemble", &input)?;
            let lines: Vec<_> = instruction_lines(&output).collect();
            let groups: Vec<_> = lines.split(|line| *line == marker_text).collect();
            let answers = groups.iter().zip(batch).enumerate().map(|(index, (group, bytes))| {
                let is_doubtful = warnings.contains(&format!("<stdin>:{}:", 2 * index + 1));
                let text = if bytes == marker { Some(&marker_text) } else { group.first() };
                text.filter(|_| group.len() <= 1 && !is_doubtful).cloned()
            });
            Ok((groups.len() == batch.len() + 1).then(|| answers.collect()))
        })
    }

    /// Its standard output and error.
    fn run(&self, mode: &str, input: &str) -> Result<(String, String)> {
        let mut command = self.command(mode)?;
        let key = xxhash_rust::xxh3::xxh3_128(format!("{command:?}{input}").as_bytes());
        let folder = tools::cache()?.join("llvm-mc");
        std::fs::create_dir_all(&folder)?;
        let cached = folder.join(format!("{key:032x}"));
        if let Ok(Ok(answer)) = std::fs::read(&cached).map(|bytes| serde_json::from_slice(&bytes)) {
            return Ok(answer);
        }
        let output = run_with_input(command.env("LLVM_DISABLE_SYMBOLIZATION", "1"), input)?;
        let answer =
            [output.stdout, output.stderr].map(|it| String::from_utf8_lossy(&it).into_owned());
        std::fs::write(cached, serde_json::to_vec(&answer)?)?;
        Ok(answer.into())
    }
}

impl Project {
    pub(crate) fn index(version: u32, targets: &str) -> Result<Project> {
        let data = tempfile::tempdir()?;
        let mut index = tools::tdgrok()?;
        index.arg("index").arg(tools::tree(version)?).args(["--only", targets, "--data"]);
        tools::output(index.arg(data.path()))?;
        Ok(Project(data))
    }

    /// `encode`, `decode` or `samples`.
    pub(crate) fn command(&self, verb: &str, machine: Machine) -> Result<Command> {
        let mut command = tools::tdgrok()?;
        command.args([verb, "--target", machine.target, "--cpu", machine.cpu, "--data"]);
        command.arg(self.0.path()).arg(format!("--features={}", machine.features));
        Ok(command)
    }

    /// Random instances of every record, as (bytes, record).
    pub(crate) fn samples(
        &self,
        machine: Machine,
        count: usize,
        seed: u64,
    ) -> Result<Vec<(String, String)>> {
        let options = [format!("--count={count}"), format!("--seed={seed}")];
        let text = tools::text(self.command("samples", machine)?.args(options))?;
        let pairs = text.lines().filter_map(|line| line.split_once(" # "));
        Ok(pairs.map(|(bytes, record)| (bytes.to_owned(), record.to_owned())).collect())
    }

    /// The answer to each line, with whether it is marked as raw fields; or why it was refused.
    pub(crate) fn ask(
        &self,
        verb: &str,
        machine: Machine,
        lines: &[String],
    ) -> Result<Vec<Result<(Answer, bool), String>>> {
        let output = run_with_input(self.command(verb, machine)?.arg("--json"), &lines.join("\n"))?;
        let replies = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>();
        let answers = replies.map(|reply| Ok(our_answer(&reply?))).collect::<Result<Vec<_>>>()?;
        ensure!(answers.len() == lines.len(), "{}", String::from_utf8_lossy(&output.stderr));
        Ok(answers)
    }
}

/// `02 f8` as llvm-mc reads it, on a line of its own that no instruction can span.
fn bracketed(bytes: &str) -> String {
    format!("[0x{}]\n", bytes.replace(' ', ",0x"))
}

fn our_answer(reply: &Value) -> Result<(Answer, bool), String> {
    let instructions =
        reply["instructions"].as_array().ok_or_else(|| reply["detail"].to_string())?;
    let joined = |key: &str| {
        instructions.iter().filter_map(|it| it[key].as_str()).collect::<Vec<_>>().join(" ; ")
    };
    let answer = Answer { text: joined("text"), bytes: joined("bytes") };
    Ok((answer, joined("fidelity").contains("fields")))
}

/// Asks in batches, and halves a batch that `ask` cannot match its answers to, as after a crash.
fn in_batches<T>(
    questions: &[String],
    ask: &impl Fn(&[String]) -> Result<Option<Vec<Option<T>>>>,
) -> Result<Vec<Option<T>>> {
    let whole = if questions.len() <= BATCH_SIZE { ask(questions)? } else { None };
    match whole {
        Some(answers) => Ok(answers),
        None if questions.len() == 1 => Ok(vec![None]),
        None => {
            let (first, second) = questions.split_at(questions.len() / 2);
            Ok(in_batches(first, ask)?.into_iter().chain(in_batches(second, ask)?).collect())
        }
    }
}

fn assembled(output: &str) -> Option<Answer> {
    let encodings = output.split("encoding: [").skip(1).filter_map(|rest| rest.split(']').next());
    let bytes: Vec<_> = encodings.map(|list| list.replace("0x", "").replace(',', " ")).collect();
    let text = instruction_lines(output).collect::<Vec<_>>().join(" ; ");
    (!bytes.is_empty() && !output.contains("fixup A"))
        .then(|| Answer { text, bytes: bytes.join(" ; ") })
}

/// Without directives, comments and the braces of a packet.
fn instruction_lines(output: &str) -> impl Iterator<Item = String> {
    const COMMENT_MARKERS: [&str; 5] = ["//", "#", ";", "@", "!"];
    let lines = output.lines().map(|line| {
        let words = line.split_whitespace().take_while(|word| !COMMENT_MARKERS.contains(word));
        words.collect::<Vec<_>>().join(" ")
    });
    lines.filter(|line| !matches!(line.as_str(), "" | "{" | "}") && !line.starts_with('.'))
}

fn run_with_input(command: &mut Command, input: &str) -> Result<Output> {
    let mut file = tempfile::NamedTempFile::new()?;
    file.write_all(input.as_bytes())?;
    let output = command.stdin(Stdio::from(file.reopen()?)).output();
    output.with_context(|| format!("cannot run {command:?}"))
}
