//! The `encode`, `decode` and `samples` commands.

use std::io::{self, BufRead, BufReader, Write};
use std::process::ExitCode;

use clap::builder::NonEmptyStringValueParser;
use rayon::prelude::*;
use tdgrok_isa::{Codec, Remark, Selection, Stream};

use crate::options::Project;
use crate::output::{plain, say, unless_closed};

/// How much of standard input is translated at a time, if that much is waiting.
const BLOCK_SIZE: usize = 1 << 18;
/// Fewer bytes than this are not worth another thread.
const TASK_SIZE: usize = 1 << 13;

#[derive(clap::Args)]
struct Machine {
    /// The target, by the name of its `Target` record or of its folder
    #[arg(long, required_unless_present = "triple")]
    target: Option<String>,
    /// llvm-mc's triple or its first part, such as i686 or thumbv7, in place of --target. It also
    /// sets the mode and the byte order
    #[arg(long, value_parser = NonEmptyStringValueParser::new())]
    triple: Option<String>,
    /// The CPU, by llvm-mc's name [default: the triple's or the target's own]
    #[arg(long)]
    cpu: Option<String>,
    /// Features to add to the CPU's or to take away, such as +zba,-c
    #[arg(long, allow_hyphen_values = true)]
    features: Vec<String>,
    /// X86's assembly language: att or intel [default: att]
    #[arg(long)]
    syntax: Option<String>,
    #[command(flatten)]
    project: Project,
}

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    machine: Machine,
    /// Print one JSON object for each line of input, with every bit explained
    #[arg(long)]
    json: bool,
    /// What to translate [default: the lines of standard input]
    #[arg(allow_negative_numbers = true)]
    input: Vec<String>,
}

#[derive(clap::Args)]
pub(crate) struct SamplesArgs {
    #[command(flatten)]
    machine: Machine,
    /// How many to make of each record
    #[arg(long, default_value_t = 1)]
    count: usize,
    /// The same seed gives the same samples
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

#[derive(Clone, Copy)]
pub(crate) enum Direction {
    Encode,
    Decode,
}

struct Translator<'a> {
    codec: &'a Codec,
    stream: Stream<'a>,
    direction: Direction,
    is_json: bool,
}

/// The answer to some lines.
#[derive(Default)]
struct Translated {
    output: String,
    lines: usize,
    /// Each remark comes with the number of its line among these.
    remarks: Vec<(usize, Remark)>,
    has_failed: bool,
}

/// Writes answers out, and remembers what the exit status will be.
#[derive(Default)]
struct Reporter {
    has_failed: bool,
    lines: usize,
    last_reading: Option<&'static str>,
}

pub(crate) fn run(args: Args, direction: Direction) -> anyhow::Result<ExitCode> {
    let codec = args.machine.codec()?;
    if let Some(caveat) = codec.caveat().filter(|_| !args.json) {
        say!("note: {caveat}");
    }
    let mut translator = Translator::new(&codec, direction, args.json);
    let mut reporter = Reporter::default();
    // The input may have no end, so a reader that leaves ends the work, with the status so far.
    unless_closed(if args.input.is_empty() {
        translate_stdin(translator, &mut reporter)
    } else {
        let input = args.input.join(" ");
        let lines = if args.json { vec![input.as_str()] } else { input.lines().collect() };
        reporter.report(translator.translate(lines.iter().copied())?, lines.len() > 1)
    })?;
    Ok(if reporter.has_failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

pub(crate) fn samples(args: SamplesArgs) -> anyhow::Result<ExitCode> {
    let codec = args.machine.codec()?;
    let mut out = io::BufWriter::new(io::stdout().lock());
    for (record, bytes) in codec.samples(args.count, args.seed) {
        writeln!(out, "{bytes} # {}", plain(record))?;
    }
    out.flush()?;
    Ok(ExitCode::SUCCESS)
}

impl Machine {
    fn codec(&self) -> anyhow::Result<Codec> {
        let [triple, cpu, syntax] =
            [&self.triple, &self.cpu, &self.syntax].map(|it| it.as_deref().unwrap_or_default());
        let selection = Selection::new(triple, cpu, &self.features.join(","), syntax);
        let target = self.target.as_deref().or(selection.target()?).unwrap_or_default();
        Ok(Codec::select(self.project.isa(target)?, &selection)?)
    }
}

/// Answers whatever has arrived before it waits for more, so that a person or a program can hold
/// a dialogue.
fn translate_stdin(translator: Translator, reporter: &mut Reporter) -> io::Result<()> {
    let mut stdin = BufReader::with_capacity(BLOCK_SIZE, io::stdin().lock());
    let (mut block, mut translators) = (Vec::new(), vec![translator]);
    loop {
        block.clear();
        block.extend_from_slice(stdin.fill_buf()?);
        stdin.consume(block.len());
        match block.last() {
            None => return Ok(()),
            Some(b'\n') => {}
            Some(_) => _ = stdin.read_until(b'\n', &mut block)?,
        }
        let (text, _, _) = encoding_rs::UTF_8.decode(&block);
        for translated in translate_block(&mut translators, &text)? {
            reporter.report(translated, true)?;
        }
    }
}

/// Each thread keeps its translator from block to block. There is only one if a line can change the
/// meaning of the next, as Thumb's `it` does.
fn translate_block(translators: &mut Vec<Translator>, text: &str) -> io::Result<Vec<Translated>> {
    let Translator { codec, direction, is_json, .. } = translators[0];
    if codec.has_state() || text.len() <= TASK_SIZE {
        return Ok(vec![translators[0].translate(lines(text))?]);
    }
    let threads = rayon::current_num_threads();
    translators.resize_with(threads, || Translator::new(codec, direction, is_json));
    let tasks: Vec<_> = tasks(text, text.len().div_ceil(threads).max(TASK_SIZE)).collect();
    let pairs = translators.par_iter_mut().zip(tasks);
    pairs.map(|(translator, task)| translator.translate(lines(task))).collect()
}

/// Works like `str::lines`, which is slow on short lines.
fn lines(text: &str) -> impl Iterator<Item = &str> {
    let last = Some(text.len()).filter(|_| !text.is_empty() && !text.ends_with('\n'));
    let mut start = 0;
    memchr::memchr_iter(b'\n', text.as_bytes()).chain(last).map(move |end| {
        let line = &text[std::mem::replace(&mut start, end + 1)..end];
        line.strip_suffix('\r').unwrap_or(line)
    })
}

/// Cuts text into runs of whole lines. All but the last are longer than `size`.
fn tasks(mut text: &str, size: usize) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let newline = text.bytes().skip(size).position(|byte| byte == b'\n');
        let task;
        (task, text) = text.split_at(newline.map_or(text.len(), |newline| size + newline + 1));
        Some(task).filter(|task| !task.is_empty())
    })
}

impl<'a> Translator<'a> {
    fn new(codec: &'a Codec, direction: Direction, is_json: bool) -> Self {
        Translator { codec, stream: Stream::new(codec), direction, is_json }
    }

    fn translate<'t>(&mut self, lines: impl Iterator<Item = &'t str>) -> io::Result<Translated> {
        let mut translated = Translated::default();
        for line in lines {
            let stream = &mut self.stream;
            translated.lines += 1;
            let remark = |remark| translated.remarks.push((translated.lines, remark));
            match (self.is_json, self.direction) {
                (false, Direction::Encode) => stream.encode(line, &mut translated.output, remark),
                (false, Direction::Decode) => stream.decode(line, &mut translated.output, remark),
                (true, _) => self.explain(line, &mut translated)?,
            }
        }
        Ok(translated)
    }

    fn explain(&mut self, line: &str, translated: &mut Translated) -> io::Result<()> {
        let listing = match self.direction {
            Direction::Encode => self.stream.encode_explained(line),
            Direction::Decode => self.stream.decode_explained(line),
        };
        translated.has_failed |= !listing.failures.is_empty();
        translated.output += &match listing.into_result() {
            Ok(listing) => serde_json::to_string(&listing),
            Err(error) => serde_json::to_string(&error.problem()),
        }?;
        translated.output.push('\n');
        Ok(())
    }
}

impl Reporter {
    fn report(&mut self, translated: Translated, names_lines: bool) -> io::Result<()> {
        let written = io::stdout().lock().write_all(translated.output.as_bytes());
        self.has_failed |= translated.has_failed;
        for (line, remark) in translated.remarks {
            let (level, message) = match &remark {
                Remark::Reading(note) if self.last_reading.replace(note) == Some(note) => continue,
                Remark::Reading(note) => ("note", *note),
                Remark::Note(note) => ("note", note.as_str()),
                Remark::Error(error) => ("error", error.as_str()),
            };
            self.has_failed |= matches!(remark, Remark::Error(_));
            let place =
                if names_lines { format!("line {}: ", self.lines + line) } else { String::new() };
            _ = io::stderr().write_all(format!("{level}: {place}{message}\n").as_bytes());
        }
        self.lines += translated.lines;
        written
    }
}
