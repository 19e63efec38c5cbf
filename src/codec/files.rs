//! `encode --file` and `decode --object`, which take a whole file at once.

use std::fs::File;
use std::io::{self, Read, Write};
use std::ops::ControlFlow;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, ensure};
use tdgrok_isa::{Codec, Listing, ObjectFile, Row};

use super::Machine;
use crate::output::{self, plain, print_json, say, unless_closed};

const SOURCE_LIMIT: u64 = 64 << 20;
const OBJECT_LIMIT: u64 = 1 << 30;

pub(super) fn encode_file(codec: &Codec, path: &Path, is_json: bool) -> anyhow::Result<ExitCode> {
    let bytes = read(path, SOURCE_LIMIT, |_| Ok(()))?;
    let (text, _, _) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(
        !text.contains('\0'),
        "{} is not text; `decode --object` reads object files",
        path.display()
    );
    report(codec, codec.encode_file(&text), is_json)
}

/// Prints the bytes of a block, and to standard error whatever else there is to say.
pub(super) fn report(codec: &Codec, listing: Listing, is_json: bool) -> anyhow::Result<ExitCode> {
    let status = if listing.failures.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE };
    if is_json {
        return Ok(match listing.into_result() {
            Ok(listing) => print_json(&listing).map(|()| status),
            Err(error) => print_json(&error.problem()).map(|()| ExitCode::FAILURE),
        }?);
    }
    let mut out = output::stdout();
    for row in listing.rows() {
        match row {
            Row::Failure(failure) => {
                say!("error: line {}: {}", failure.line, plain(&failure.error.detail))
            }
            Row::Instruction(instruction) => {
                writeln!(out, "{}", instruction.bytes)?;
                for fixup in listing.placement(instruction).fixups {
                    say!("note: line {}: {}", instruction.line, plain(&fixup.to_string()));
                }
            }
        }
    }
    out.flush()?;
    let notes = listing.notes.iter().filter(|it| codec.caveat() != Some(it));
    notes.for_each(|note| say!("note: {}", plain(note)));
    Ok(status)
}

pub(super) fn decode_object(
    machine: &Machine,
    path: &Path,
    symbol: Option<&str>,
    is_json: bool,
) -> anyhow::Result<ExitCode> {
    let bytes = read(path, OBJECT_LIMIT, |start| Ok(ObjectFile::check_start(start)?))?;
    let context = || format!("cannot list {}", path.display());
    let file = ObjectFile::parse(&bytes).with_context(context)?;
    let mut chosen = machine.selection();
    if chosen.triple.is_empty() {
        file.triple().clone_into(&mut chosen.triple);
    }
    let isa = machine.isa(&chosen)?;
    let selection = file.selection(&isa, &chosen);
    let codec = Codec::select(isa, &selection).with_context(context)?;

    let (mut out, mut written) = (io::stdout().lock(), Ok(()));
    let mut write = |bytes: &[u8]| {
        written = out.write_all(bytes);
        if written.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    let listed = if is_json {
        file.explain(&codec, symbol, |listing| {
            write(
                &[serde_json::to_vec(&listing).expect("it is plain data"), b"\n".to_vec()].concat(),
            )
        })
    } else {
        codec.caveat().into_iter().for_each(|caveat| say!("note: {caveat}"));
        file.write_text(&codec, symbol, |text| write(text.as_bytes()))
    };
    listed.with_context(context)?;
    unless_closed(written.and_then(|()| out.flush()))?;
    Ok(ExitCode::SUCCESS)
}

/// Reads a file, or standard input for `-`, unless it is too large or `check` refuses its start.
fn read(
    path: &Path,
    limit: u64,
    check: impl FnOnce(&[u8]) -> anyhow::Result<()>,
) -> anyhow::Result<Vec<u8>> {
    let too_large = || format!("it is larger than the limit of {} MiB", limit >> 20);
    let read = || {
        let source: Box<dyn Read> = if path == "-" {
            Box::new(io::stdin().lock())
        } else {
            let file = File::open(path)?;
            ensure!(file.metadata()?.len() <= limit, too_large());
            Box::new(file)
        };
        let (mut source, mut bytes) = (source.take(limit + 1), Vec::new());
        source.by_ref().take(8).read_to_end(&mut bytes)?;
        check(&bytes)?;
        source.read_to_end(&mut bytes)?;
        ensure!(bytes.len() as u64 <= limit, too_large());
        Ok(bytes)
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}
