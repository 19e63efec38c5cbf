//! `tdgrok eval`: evaluate one root, as llvm-tblgen does.

use std::fs;
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use tdgrok_store::{Diagnostic, Place};
use tdgrok_tablegen::{
    self as tablegen, Dialect, Evaluation, Files, Options, Records, SourceFile, Span, evaluate,
};

use crate::diagnostics::{render, renderer};
use crate::options::parse_dialect;
use crate::output::count;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The file to evaluate, or - for standard input
    #[arg(value_name = "ROOT.td")]
    root: PathBuf,
    /// Look for included files here, after the current folder and before the root's own
    #[arg(short = 'I', value_name = "DIR")]
    includes: Vec<PathBuf>,
    /// Define a macro for #ifdef
    #[arg(short = 'D', value_name = "NAME", value_parser = parse_macro)]
    defines: Vec<String>,
    /// Read it as this LLVM release does [default: the tree's own, else the newest]
    #[arg(long, value_name = "N", value_parser = parse_dialect)]
    dialect: Option<Dialect>,
    /// Print the classes and records as text (the default)
    #[arg(long, group = "format")]
    print_records: bool,
    /// Print the records as JSON
    #[arg(long, group = "format")]
    dump_json: bool,
    /// Evaluate everything, provenance included, and print nothing
    #[arg(long, group = "format")]
    null_backend: bool,
    /// Write to this file, if there is no error
    #[arg(short, value_name = "FILE")]
    output: Option<PathBuf>,
}

/// The folders in which includes are looked for, in order.
struct SearchPath<'a>(Vec<&'a Path>);

/// One broken statement can break thousands after it, and the first errors are the ones that tell.
const ERRORS_SHOWN: usize = 100;

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let bytes = if args.root == Path::new("-") { read_stdin() } else { fs::read(&args.root) };
    let bytes = bytes.with_context(|| format!("cannot read {}", args.root.display()))?;
    let root = decode(&args.root, bytes);
    let given = args.includes.iter().map(PathBuf::as_path);
    let folders =
        SearchPath([Path::new("")].into_iter().chain(given).chain(args.root.parent()).collect());
    let mut hints = [&args.root].into_iter().chain(&args.includes);
    let dialect =
        args.dialect.or_else(|| hints.find_map(|path| tdgrok_indexer::dialect_near(path)));
    let options = Options { dialect: dialect.unwrap_or_default(), defines: args.defines.clone() };
    // The process is about to end, which frees this faster than its destructors would.
    let evaluation: &Evaluation = Box::leak(Box::new(evaluate(root, &folders, &options)));
    // A closed standard error must not change the result.
    _ = report(evaluation);
    if evaluation.has_errors() {
        return Ok(ExitCode::FAILURE);
    }
    match args.output.as_ref().filter(|&path| path != "-") {
        Some(path) => replace(path, |file| print(&evaluation.records, &args, file))
            .with_context(|| format!("cannot write {}", path.display()))?,
        None => print(&evaluation.records, &args, io::stdout().lock())?,
    }
    Ok(ExitCode::SUCCESS)
}

impl Files for SearchPath<'_> {
    fn include(&self, name: &str, _from: &str) -> Result<SourceFile, String> {
        let path = self.0.iter().map(|folder| folder.join(name)).find(|path| path.is_file());
        let path = path.ok_or("no such file; name the folder that holds it with -I")?;
        let bytes = fs::read(&path).map_err(|error| format!("{}: {error}", path.display()))?;
        Ok(decode(&path, bytes))
    }
}

fn read_stdin() -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn decode(path: &Path, bytes: Vec<u8>) -> SourceFile {
    SourceFile {
        path: path.display().to_string(),
        text: encoding_rs::UTF_8.decode(&bytes).0.into(),
    }
}

/// Writes beside the file and then renames, so that a failure leaves the old content.
fn replace(path: &Path, write: impl FnOnce(&mut fs::File) -> io::Result<()>) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    // A device or a pipe has no content to lose, and must stay what it is.
    if old.as_ref().is_some_and(|it| !it.is_file()) || old.is_none() && path.is_symlink() {
        return write(&mut fs::File::create(path)?);
    }
    let path = if old.is_some() { path.canonicalize()? } else { std::path::absolute(path)? };
    let mut new = tempfile::Builder::new()
        .make_in(path.parent().unwrap_or(&path), |path| fs::File::create_new(path))?;
    old.map_or(Ok(()), |old| new.as_file().set_permissions(old.permissions()))?;
    write(new.as_file_mut())?;
    new.persist(path).map(drop).map_err(|failure| failure.error)
}

fn print(records: &Records, args: &Args, out: impl Write) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, out);
    if args.dump_json {
        records.write_json(&mut out)?;
    } else if !args.null_backend {
        records.write_text(&mut out)?;
    }
    out.flush()
}

/// Only errors are limited: the output of `dump` was asked for, so all of it is shown.
fn report(evaluation: &Evaluation) -> io::Result<()> {
    let (renderer, mut out) = (renderer(&io::stderr()), BufWriter::new(io::stderr().lock()));
    let mut errors = 0;
    for found in &evaluation.diagnostics {
        let is_error = found.severity == tablegen::Severity::Error;
        errors += usize::from(is_error);
        if !is_error || errors <= ERRORS_SHOWN {
            let (diagnostic, line) = locate(evaluation, found);
            writeln!(out, "{}\n", render(&renderer, &diagnostic, line))?;
        }
    }
    if errors > ERRORS_SHOWN {
        writeln!(out, "and {}", count(errors - ERRORS_SHOWN, "more error"))?;
    }
    out.flush()
}

/// The diagnostic with places for its spans, and the text of its line.
fn locate<'a>(evaluation: &'a Evaluation, found: &tablegen::Diagnostic) -> (Diagnostic, &'a str) {
    let place = |span: Span| {
        let place = evaluation.records.place(span);
        Place { path: place.path.into(), line: place.line, column: place.column }
    };
    let text = &evaluation.sources[found.span.file.index()].text;
    let (start, end) = (found.span.start as usize, found.span.end as usize);
    let line_start = text[..start].rfind('\n').map_or(0, |newline| newline + 1);
    let diagnostic = Diagnostic {
        severity: found.severity.into(),
        message: found.message.clone(),
        place: place(found.span),
        length: text[start..end].chars().count() as u32,
        hint: found.hint.clone(),
        stack: found.stack.iter().map(|(span, label)| (place(*span), label.clone())).collect(),
    };
    (diagnostic, text[line_start..].lines().next().unwrap_or_default())
}

fn parse_macro(name: &str) -> Result<String, &'static str> {
    let is_word = name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    let is_name = is_word && name.starts_with(|first: char| !first.is_ascii_digit());
    is_name
        .then(|| name.to_owned())
        .ok_or("a macro's name is letters, digits and `_`, with no value")
}
