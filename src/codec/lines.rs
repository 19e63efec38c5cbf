//! Translates arguments or standard input a line at a time.

use std::io::{self, BufRead, BufReader, Write};
use std::process::ExitCode;

use rayon::prelude::*;
use serde::Serialize;
use tdgrok_isa::{Codec, Costs, Error, Listing, Remark, Stream};

use super::cost;
use crate::output::unless_closed;

/// How much of standard input is translated at a time, if that much is waiting.
const BLOCK_SIZE: usize = 1 << 18;
/// Fewer bytes than this are not worth another thread.
const TASK_SIZE: usize = 1 << 13;

#[derive(Clone, Copy)]
pub(super) enum Direction {
    Encode,
    Decode,
    Cost,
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

/// With no `input`, it translates standard input.
pub(super) fn translate(
    codec: &Codec,
    direction: Direction,
    input: Option<&str>,
    is_json: bool,
) -> anyhow::Result<ExitCode> {
    let mut translator = Translator::new(codec, direction, is_json);
    let mut reporter = Reporter::default();
    // The input may have no end, so a reader that leaves ends the work, with the status so far.
    unless_closed(match input {
        None => translate_stdin(translator, &mut reporter),
        Some(input) => {
            let lines = if is_json { vec![input] } else { input.lines().collect() };
            reporter.report(translator.translate(lines.iter().copied())?, lines.len() > 1)
        }
    })?;
    Ok(if reporter.has_failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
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
/// meaning of the next, as Thumb's `it` and a directive do.
fn translate_block(translators: &mut Vec<Translator>, text: &str) -> io::Result<Vec<Translated>> {
    let Translator { codec, direction, is_json, .. } = translators[0];
    let has_directives = || !translators[0].stream.is_unchanged() || may_have_directives(text);
    if codec.has_state()
        || text.len() <= TASK_SIZE
        || !matches!(direction, Direction::Decode) && has_directives()
        || matches!(direction, Direction::Cost) && codec.may_change_costs(text)
    {
        return Ok(vec![translators[0].translate(lines(text))?]);
    }
    let threads = rayon::current_num_threads();
    translators.resize_with(threads, || Translator::new(codec, direction, is_json));
    let tasks: Vec<_> = tasks(text, text.len().div_ceil(threads).max(TASK_SIZE)).collect();
    let pairs = translators.par_iter_mut().zip(tasks);
    pairs.map(|(translator, task)| translator.translate(lines(task))).collect()
}

/// Whether some word starts with a dot and a letter, or there is an assignment or a comment of
/// several lines.
fn may_have_directives(text: &str) -> bool {
    let bytes = text.as_bytes();
    memchr::memchr3_iter(b'.', b'=', b'/', bytes).any(|at| {
        match (bytes[..at].last(), &bytes[at..]) {
            (None | Some(b' ' | b'\t' | b'\n' | b':' | b';'), [b'.', next, ..]) => {
                next.is_ascii_alphabetic()
            }
            (before, [b'=', ..]) => before == Some(&b' '),
            (_, [b'/', b'*', ..]) => lines(&text[at..]).next().is_none_or(|it| !it.contains("*/")),
            _ => false,
        }
    })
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
                (true, Direction::Encode) => {
                    translated.add_listing(stream.encode_explained(line))?
                }
                (true, Direction::Decode) => {
                    translated.add_listing(stream.decode_explained(line))?
                }
                (true, Direction::Cost) => {
                    let costs = stream.cost(line);
                    translated.has_failed |= !costs.as_ref().is_ok_and(|it| it.failures.is_empty());
                    translated.add_json(costs.and_then(Costs::into_result))?;
                }
                (false, Direction::Cost) => translated.add_costs(stream.cost(line)),
            }
        }
        Ok(translated)
    }
}

impl Translated {
    fn add_listing(&mut self, listing: Listing) -> io::Result<()> {
        self.has_failed |= !listing.failures.is_empty();
        self.add_json(listing.into_result())
    }

    fn add_json(&mut self, reply: Result<impl Serialize, Error>) -> io::Result<()> {
        self.output += &match reply {
            Ok(reply) => serde_json::to_string(&reply),
            Err(error) => serde_json::to_string(&error.problem()),
        }?;
        self.output.push('\n');
        Ok(())
    }

    fn add_costs(&mut self, costs: Result<Costs, Error>) {
        let errors = match costs {
            Ok(costs) => {
                costs.instructions.iter().for_each(|it| cost::push_line(&mut self.output, it));
                costs.failures.into_iter().map(|it| it.error).collect()
            }
            Err(error) => vec![error],
        };
        self.remarks.extend(errors.into_iter().map(|it| (self.lines, Remark::Error(it.detail))));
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
