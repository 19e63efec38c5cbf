//! `encode --file` and `decode --object`, which take a whole file at once.

use std::fs::File;
use std::io::{self, Read, Write};
use std::ops::ControlFlow;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, ensure};
use tdgrok_isa::{Codec, ObjectFile, Remark};

use super::Machine;
use crate::output::{self, plain, print_json, say, unless_closed};

const SOURCE_LIMIT: u64 = 64 << 20;
/// To explain every bit takes about a hundred times the memory of the text.
const EXPLAINED_SOURCE_LIMIT: u64 = 16 << 20;
const OBJECT_LIMIT: u64 = 1 << 30;

pub(super) fn encode_file(codec: &Codec, path: &Path, is_json: bool) -> anyhow::Result<ExitCode> {
    let bytes =
        read(path, if is_json { EXPLAINED_SOURCE_LIMIT } else { SOURCE_LIMIT }, |_| Ok(()))?;
    let (text, _, _) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(
        !text.contains('\0'),
        "{} is not text; `decode --object` reads object files",
        path.display()
    );
    encode_block(codec, &text, is_json)
}

/// Prints the bytes of a block, and to standard error whatever else there is to say.
pub(super) fn encode_block(codec: &Codec, text: &str, is_json: bool) -> anyhow::Result<ExitCode> {
    let mut has_failed = false;
    if is_json {
        let listing = codec.encode_file(text);
        has_failed = !listing.failures.is_empty();
        match listing.into_result() {
            Ok(listing) => print_json(&listing)?,
            Err(error) => print_json(&error.problem())?,
        }
    } else {
        let mut bytes = String::new();
        codec.write_file(text, &mut bytes, |line, remark| {
            let place = line.map(|it| format!("line {it}: ")).unwrap_or_default();
            has_failed |= matches!(remark, Remark::Error(_));
            match remark {
                Remark::Error(detail) => say!("error: {place}{}", plain(&detail)),
                Remark::Note(note) => say!("note: {place}{}", plain(&note)),
                Remark::Reading(note) => say!("note: {place}{note}"),
            }
        });
        let mut out = output::stdout();
        out.write_all(bytes.as_bytes())?;
        out.flush()?;
    }
    Ok(if has_failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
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
