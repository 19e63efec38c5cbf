//! Asks llvm-mc to encode and decode, many instructions at a time.

use std::collections::HashSet;
use std::process::Command;

use anyhow::Result;

use crate::blocks::{self, SEPARATOR};
use crate::codec::Encoding;
use crate::machines::Machine;
use crate::{folders, tools};

/// One run of llvm-mc takes this many questions, so that a crash costs little.
const BATCH_SIZE: usize = 2000;

/// One release of llvm-mc, set to one machine. Its answers are cached.
#[derive(Clone, Copy)]
pub(crate) struct LlvmMc<'a> {
    pub(crate) version: u32,
    pub(crate) machine: Machine<'a>,
}

/// What llvm-mc makes of some text.
#[derive(Clone)]
pub(crate) enum Verdict {
    Encoded(Encoding),
    /// It leaves a branch's bits for later, since the branch names an address or counts from itself.
    NeedsAddress,
    /// It leaves a symbol's bits to the linker.
    NeedsSymbol,
    Refused,
    /// That says nothing of the text.
    Crashed,
}

impl LlvmMc<'_> {
    pub(crate) fn command(&self, mode: &str) -> Result<Command> {
        let Machine { triple, cpu, features, is_intel, .. } = self.machine;
        let mut command = tools::llvm("mc", self.version)?;
        command.args([mode, "-triple", triple, "-mcpu", cpu]).arg(format!("-mattr={features}"));
        // Each instruction is asked about alone, with nothing on the stack.
        command.args((self.machine.target == "WebAssembly").then_some("--no-type-check"));
        if is_intel {
            command.args(["-x86-asm-syntax=intel", "-output-asm-variant=1"]);
        }
        Ok(command)
    }

    /// Whether its disassembler is known to be broken for this record.
    pub(crate) fn cannot_read(&self, record: &str) -> bool {
        match (self.version, self.machine.target) {
            // It crashes, and each crash takes many runs to find.
            (21, "AMDGPU") => record.starts_with("V_CMPX_") && record.contains("_e64"),
            // It prints a conditional branch's field, and not the distance.
            (16, "AVR") => record.starts_with("BR"),
            _ => false,
        }
    }

    /// Gives `None` where it refuses the line, crashes on it, or leaves some bits to the linker.
    pub(crate) fn assemble(&self, lines: &[String]) -> Result<Vec<Option<Encoding>>> {
        let encoding = |verdict| if let Verdict::Encoded(it) = verdict { Some(it) } else { None };
        Ok(self.judge(lines)?.into_iter().map(encoding).collect())
    }

    pub(crate) fn judge(&self, questions: &[String]) -> Result<Vec<Verdict>> {
        let verdicts = in_batches(questions, &|questions| {
            let (preamble, local) = match self.machine.target {
                // Without this, llvm-mc would fill each delay slot with an instruction of its own.
                "Mips" => (".set noreorder", ""),
                // Code must be in a function, and any label but a local one would start another.
                "WebAssembly" => ("f: .functype f () -> ()", ".L"),
                _ => ("", ""),
            };
            let (mut lines, mut places) = (vec![preamble.to_owned()], Vec::new());
            for (number, question) in questions.iter().enumerate() {
                lines.push(format!("{local}start_{number}:"));
                let first = lines.len() + 1;
                lines.extend(question.split(SEPARATOR).map(str::to_owned));
                places.push(first..=lines.len());
                lines.push(format!("{local}end_{number}:"));
                lines.extend(blocks::filler_after_text(question).iter().map(|&it| it.to_owned()));
            }
            let (output, messages) = self.run("-show-encoding", &(lines.join("\n") + "\n"))?;
            let (mut rest, wrong_lines) = (output.as_str(), lines_with("error", &messages));
            let verdicts = places.into_iter().enumerate().map(|(number, mut place)| {
                let (_, after) = rest.split_once(&format!("start_{number}:"))?;
                let (answer, after) = after.split_once(&format!("end_{number}:"))?;
                rest = after;
                let is_wrong = place.any(|line| wrong_lines.contains(&line));
                Some(Some(if is_wrong { Verdict::Refused } else { verdict(answer) }))
            });
            Ok(verdicts.collect())
        })?;
        Ok(verdicts.into_iter().map(|it| it.unwrap_or(Verdict::Crashed)).collect())
    }

    /// The text of each string of bytes, or `None` unless it is exactly one valid instruction, or
    /// one for each part of a block.
    pub(crate) fn disassemble(&self, byte_strings: &[String]) -> Result<Vec<Option<String>>> {
        let filler = |bytes: &str| blocks::filler_after_bytes(self.machine, bytes);
        // Nothing ties its output to its input, so a known instruction goes between the questions.
        let instructions = byte_strings.iter().rev().flat_map(|it| it.split(SEPARATOR));
        let mut alone = instructions.filter(|it| filler(it).is_none()).map(|bytes| {
            let (output, warnings) = self.run("-disassemble", &bracketed(bytes))?;
            let is_one = instruction_lines(&output).count() == 1 && warnings.is_empty();
            anyhow::Ok(is_one.then(|| (bytes, instruction_lines(&output).collect::<String>())))
        });
        let Some((marker, marker_text)) = alone.find_map(Result::transpose).transpose()? else {
            return Ok(vec![None; byte_strings.len()]);
        };
        in_batches(byte_strings, &|batch| {
            let asked = batch.iter().map(|bytes| {
                let question = if bytes == marker { "\n".to_owned() } else { bracketed(bytes) };
                question + &filler(bytes).map_or("\n".to_owned(), bracketed) + &bracketed(marker)
            });
            let (output, warnings) = self.run("-disassemble", &asked.collect::<String>())?;
            let lines = instruction_lines(&output).filter(|line| line != blocks::FILLER_TEXT);
            let (lines, doubted) = (Vec::from_iter(lines), lines_with("warning", &warnings));
            let groups: Vec<_> = lines.split(|line| *line == marker_text).collect();
            let answers = groups.iter().zip(batch).enumerate().map(|(index, (group, bytes))| {
                let packet = [format!("{{ {} }}", group.join("; "))];
                let is_packet = self.machine.target == "Hexagon" && packet[0].contains(';');
                let group = if is_packet { &packet } else { *group };
                let is_whole = group.len() == bytes.split(SEPARATOR).count();
                let is_sound = is_whole && !doubted.contains(&(3 * index + 1));
                let text = is_sound.then(|| group.join(SEPARATOR));
                if bytes == marker { Some(marker_text.clone()) } else { text }
            });
            Ok((groups.len() == batch.len() + 1).then(|| answers.collect()))
        })
    }

    /// Gives llvm-mc's standard output and standard error.
    fn run(&self, mode: &str, input: &str) -> Result<(String, String)> {
        let command = self.command(mode)?;
        let output = folders::cached("llvm-mc", &format!("{command:?}{input}"), || {
            // It loops for ever on a few mistyped lines, which then count as crashes.
            let mut limited = Command::new("prlimit");
            limited.arg("--cpu=10").arg(command.get_program()).args(command.get_args());
            // Symbolizing the stack of a crash would take longer than all the answers.
            let output =
                tools::run_with_input(limited.env("LLVM_DISABLE_SYMBOLIZATION", "1"), input)?;
            let streams = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
            Ok(serde_json::to_string(&streams)?)
        })?;
        Ok(serde_json::from_str(&output)?)
    }
}

/// Spells `02 f8` as llvm-mc reads it, on a line of its own that no instruction can span.
fn bracketed(bytes: &str) -> String {
    format!("[0x{}]\n", bytes.replace(SEPARATOR, " ").replace(' ', ",0x"))
}

/// The numbers of the input's lines that got a message of this level.
fn lines_with(level: &str, messages: &str) -> HashSet<usize> {
    let lines = messages.lines().filter_map(|message| {
        let mut parts = message.strip_prefix("<stdin>:")?.split(':');
        let line = parts.next()?.parse().ok();
        line.filter(|_| parts.nth(1).is_some_and(|it| it.trim() == level))
    });
    lines.collect()
}

/// Asks in batches, and halves a batch that `ask` cannot match its answers to, as after a crash.
pub(crate) fn in_batches<T>(
    questions: &[String],
    ask: &impl Fn(&[String]) -> Result<Option<Vec<Option<T>>>>,
) -> Result<Vec<Option<T>>> {
    let whole = if questions.len() <= BATCH_SIZE { ask(questions)? } else { None };
    match whole {
        Some(answers) => Ok(answers),
        None if questions.len() <= 1 => Ok(questions.iter().map(|_| None).collect()),
        None => {
            let (first, second) = questions.split_at(questions.len() / 2);
            Ok(in_batches(first, ask)?.into_iter().chain(in_batches(second, ask)?).collect())
        }
    }
}

fn verdict(output: &str) -> Verdict {
    let encodings = output.split("encoding: [").skip(1).filter_map(|rest| rest.split(']').next());
    let bytes: Vec<_> = encodings.map(|list| list.replace("0x", "").replace(',', " ")).collect();
    let text = instruction_lines(output).collect::<Vec<_>>().join(SEPARATOR);
    let fixup = output.split_once("fixup A").and_then(|(_, rest)| rest.split_once("value: "));
    match fixup.map(|(_, value)| value.trim_start_matches(['(', '-'])) {
        Some(value)
            if value.starts_with(|it: char| it.is_ascii_digit() || it == '+')
                || value.starts_with(".Ltmp") =>
        {
            Verdict::NeedsAddress
        }
        Some(_) => Verdict::NeedsSymbol,
        None if !bytes.is_empty() => {
            Verdict::Encoded(Encoding { text, bytes: bytes.join(SEPARATOR) })
        }
        None => Verdict::Refused,
    }
}

/// The lines of llvm-mc's output without directives, comments and the braces of a packet.
fn instruction_lines(output: &str) -> impl Iterator<Item = String> {
    const COMMENT_MARKERS: [&str; 5] = ["//", "#", ";", "@", "!"];
    let lines = output.lines().map(|line| {
        // Hexagon joins the parts of a compound instruction by a semicolon.
        let is_compound = line.contains(" ; jump");
        let is_comment =
            |word: &&str| COMMENT_MARKERS.contains(word) && !(is_compound && *word == ";");
        let words = line.split_whitespace().take_while(|word| !is_comment(word));
        words.collect::<Vec<_>>().join(" ")
    });
    lines.filter(|line| !matches!(line.as_str(), "" | "{" | "}") && !line.starts_with('.'))
}
