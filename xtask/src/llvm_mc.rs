//! Asks llvm-mc to encode and decode, many instructions at a time.

use std::process::Command;

use anyhow::Result;

use crate::codec::{Encoding, Machine};
use crate::{folders, tools};

/// One run of llvm-mc takes this many questions, so that a crash costs little.
const BATCH_SIZE: usize = 2000;

/// One release of llvm-mc, set to one machine. Its answers are cached.
#[derive(Clone, Copy)]
pub(crate) struct LlvmMc<'a> {
    pub(crate) version: u32,
    pub(crate) machine: Machine<'a>,
}

impl LlvmMc<'_> {
    pub(crate) fn command(&self, mode: &str) -> Result<Command> {
        let Machine { triple, cpu, features, .. } = self.machine;
        let mut command = tools::llvm("mc", self.version)?;
        command.args([mode, "-triple", triple, "-mcpu", cpu]).arg(format!("-mattr={features}"));
        Ok(command)
    }

    /// Gives `None` where it refuses the line, crashes on it, or leaves some bits to the linker.
    pub(crate) fn assemble(&self, lines: &[String]) -> Result<Vec<Option<Encoding>>> {
        in_batches(lines, &|lines| {
            let input: String =
                lines.iter().zip(0..).map(|(it, n)| format!("{it}\nend_{n}:\n")).collect();
            // Without this, llvm-mc would fill each delay slot with an instruction of its own.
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

    /// Gives llvm-mc's standard output and standard error.
    fn run(&self, mode: &str, input: &str) -> Result<(String, String)> {
        let mut command = self.command(mode)?;
        let output = folders::cached("llvm-mc", &format!("{command:?}{input}"), || {
            // Symbolizing the stack of a crash would take longer than all the answers.
            let output =
                tools::run_with_input(command.env("LLVM_DISABLE_SYMBOLIZATION", "1"), input)?;
            let streams = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
            Ok(serde_json::to_string(&streams)?)
        })?;
        Ok(serde_json::from_str(&output)?)
    }
}

/// Spells `02 f8` as llvm-mc reads it, on a line of its own that no instruction can span.
fn bracketed(bytes: &str) -> String {
    format!("[0x{}]\n", bytes.replace(' ', ",0x"))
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

fn assembled(output: &str) -> Option<Encoding> {
    let encodings = output.split("encoding: [").skip(1).filter_map(|rest| rest.split(']').next());
    let bytes: Vec<_> = encodings.map(|list| list.replace("0x", "").replace(',', " ")).collect();
    let text = instruction_lines(output).collect::<Vec<_>>().join(" ; ");
    (!bytes.is_empty() && !output.contains("fixup A"))
        .then(|| Encoding { text, bytes: bytes.join(" ; ") })
}

/// The lines of llvm-mc's output without directives, comments and the braces of a packet.
fn instruction_lines(output: &str) -> impl Iterator<Item = String> {
    const COMMENT_MARKERS: [&str; 5] = ["//", "#", ";", "@", "!"];
    let lines = output.lines().map(|line| {
        let words = line.split_whitespace().take_while(|word| !COMMENT_MARKERS.contains(word));
        words.collect::<Vec<_>>().join(" ")
    });
    lines.filter(|line| !matches!(line.as_str(), "" | "{" | "}") && !line.starts_with('.'))
}
