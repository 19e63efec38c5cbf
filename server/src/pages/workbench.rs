//! `/workbench/<project>`: assembly and bytes side by side, with every bit explained.

use std::collections::BTreeMap;

use askama::Template;
use axum::http::Method;
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::MethodFilter;
use tdgrok_isa::{Bytes, Codec, Explained, Failure, Isa, Listing, Row, Summary};
use tdgrok_store::{Snapshot, Target};

use crate::addresses::{Links, Pane, WorkbenchParams};
use crate::error::{Error, Result};
use crate::format;
use crate::layout::Page;
use crate::parts::bits::BitDiagram;
use crate::queries::targets;
use crate::request::{Form, ProjectContext, Routes, quick, route};
use crate::workers::Lane;

/// Later instructions are listed without a diagram, and beyond `MOST_ROWS` only in the panes.
const MOST_DIAGRAMS: usize = 16;
const MOST_ROWS: usize = 1_000;

#[derive(Template)]
#[template(path = "workbench.html")]
struct WorkbenchPage<'a> {
    links: Links<'a>,
    target: &'a Target,
    isa: &'a Summary,
    cpu: &'a str,
    features: &'a str,
    from: Pane,
    text: String,
    bytes: String,
    error: Option<Error>,
    notes: &'a [String],
    rows: Vec<Outcome<'a>>,
    unlisted_rows: usize,
}

enum Outcome<'a> {
    Instruction(&'a Explained, Option<BitDiagram<'a>>),
    Failure(&'a Failure),
}

pub(super) fn routes() -> Routes {
    Routes::new()
        .route("/workbench/{project}", quick(handle))
        .route("/workbench/{project}", route(MethodFilter::POST, Lane::Costly, handle))
}

fn handle(
    context: ProjectContext,
    method: Method,
    Form(mut params): Form<WorkbenchParams>,
) -> Result<Response> {
    let links = context.links();
    let target = match params.target.as_str() {
        "" => targets::default_target(links.snapshot)
            .ok_or_else(|| Error::not_found("no target of this project has encodings"))?,
        name => links.snapshot.roots().named(name)?,
    };
    let isa = links.snapshot.evaluations().isa(target)?;
    if params.input().is_none() {
        params = example(links.snapshot, target, &isa, params)?;
    }

    let codec = targets::codec(links.snapshot, target, &params.cpu, &params.features);
    if let (Some(bit), Ok(codec)) = (params.flip, &codec) {
        let bytes = flipped(codec, params.input().unwrap_or_default(), bit)?;
        params = params.with_input(Pane::Bytes, bytes);
        if method != Method::POST {
            return Ok(Redirect::to(&links.workbench(&params)).into_response());
        }
    }

    let input = params.input().unwrap_or_default();
    let listing = codec.map(|codec| match params.pane() {
        Pane::Text => codec.encode(input),
        Pane::Bytes => codec.decode(input),
    });
    let response = context.page(render(links, target, &isa.summary(), &params, &listing)?)?;
    Ok((listing.err().map(|error| error.status()).unwrap_or_default(), response).into_response())
}

/// Fills in an example of the chosen record, or of a typical one, on a CPU that has it.
fn example(
    snapshot: &Snapshot,
    target: &Target,
    isa: &Isa,
    mut params: WorkbenchParams,
) -> Result<WorkbenchParams> {
    let instruction = match &params.record {
        Some(record) => {
            let codec = Codec::for_record(snapshot.evaluations().isa(target)?, record)?;
            params.cpu = codec.cpu().to_owned();
            params.features = codec.features().to_owned();
            isa.find(record)
        }
        None if params.cpu.is_empty() => isa.typical_instruction(isa.default_cpu()),
        None => isa.typical_instruction(&params.cpu),
    };
    let codec = targets::codec(snapshot, target, &params.cpu, &params.features).ok();
    let example = codec.zip(instruction).and_then(|(codec, it)| codec.example(it.id()));
    Ok(match example {
        Some(example) => params.with_input(Pane::Bytes, example.bytes.to_string()),
        None => params.with_input(Pane::Text, String::new()),
    })
}

/// Flips one bit of `input`, and keeps a line for each instruction.
fn flipped(codec: &Codec, input: &str, bit: usize) -> Result<String> {
    let listing = codec.decode(input);
    let mut lines: Vec<Vec<u8>> = listing.rows().map(|row| bytes_of(&row)).collect();
    let byte = lines.iter_mut().flatten().nth(bit / 8);
    *byte.ok_or_else(|| Error::malformed(format!("the bytes have no bit {bit}")))? ^=
        1 << (bit % 8);
    let spell = |line: Vec<u8>| Bytes(line).to_string();
    Ok(lines.into_iter().map(spell).collect::<Vec<_>>().join("\n"))
}

/// A row has no bytes if its text failed to encode, or could not be read as bytes.
fn bytes_of(row: &Row<'_>) -> Vec<u8> {
    match row {
        Row::Instruction(instruction) => instruction.bytes.0.clone(),
        Row::Failure(failure) => {
            let bytes = failure.input.split(' ').map(|byte| u8::from_str_radix(byte, 16));
            bytes.collect::<Result<_, _>>().unwrap_or_default()
        }
    }
}

fn render(
    links: Links<'_>,
    target: &Target,
    isa: &Summary,
    params: &WorkbenchParams,
    listing: &Result<Listing>,
) -> Result<Page> {
    let from = params.pane();
    let input = params.input().unwrap_or_default().to_owned();
    let answered = listing.as_ref().ok().filter(|_| !input.trim().is_empty());
    let rows: Vec<Row<'_>> = answered.iter().flat_map(|listing| listing.rows()).collect();
    let output = other_pane(&rows, from);
    let (text, bytes) = if from == Pane::Text { (input, output) } else { (output, input) };

    let mut offset = 0;
    let outcomes = rows.iter().take(MOST_ROWS).enumerate().map(|(index, row)| match *row {
        Row::Instruction(instruction) => {
            let diagram = (index < MOST_DIAGRAMS)
                .then(|| BitDiagram::of_instruction(links, instruction, offset));
            offset += instruction.bytes.0.len();
            Outcome::Instruction(instruction, diagram)
        }
        Row::Failure(failure) => {
            offset += if from == Pane::Bytes { bytes_of(row).len() } else { 0 };
            Outcome::Failure(failure)
        }
    });
    let page = WorkbenchPage {
        links,
        target,
        isa,
        cpu: listing.as_ref().map_or(&params.cpu, |listing| &listing.cpu),
        features: &params.features,
        from,
        text,
        bytes,
        error: listing.as_ref().err().cloned(),
        notes: answered.map_or(&[], |listing| &listing.notes),
        rows: outcomes.collect(),
        unlisted_rows: rows.len().saturating_sub(MOST_ROWS),
    };
    let title = format!("Workbench: {}", target.name);
    Ok(Page { scripts: &["workbench.js"], ..Page::new(title, &page)? })
}

/// Fills the pane that was not typed in. Bytes stay level with the text that gave them.
fn other_pane(rows: &[Row<'_>], from: Pane) -> String {
    let mut lines = BTreeMap::<usize, Vec<String>>::new();
    for (index, row) in rows.iter().enumerate() {
        let (line, output) = match (row, from) {
            (Row::Instruction(it), Pane::Text) => (it.line, it.bytes.to_string()),
            (Row::Instruction(it), Pane::Bytes) => (index + 1, it.text.replace('\t', " ")),
            (Row::Failure(_), Pane::Text) => continue,
            (Row::Failure(it), Pane::Bytes) => (index + 1, format!("// {}", it.input)),
        };
        lines.entry(line).or_default().push(output);
    }
    let last = lines.last_key_value().map_or(0, |(&line, _)| line);
    let joined = (1..=last).map(|line| lines.get(&line).map(|it| it.join(" ")).unwrap_or_default());
    joined.collect::<Vec<_>>().join("\n")
}

impl WorkbenchPage<'_> {
    fn action(&self) -> String {
        self.links.workbench(&WorkbenchParams::default())
    }

    fn has_listed_cpu(&self) -> bool {
        self.isa.cpus.iter().any(|cpu| cpu == self.cpu)
    }

    /// Links to the failed input on a CPU, or with a feature, that would accept it.
    fn retry_url(&self, failure: &Failure, cpu: &str, feature: &str) -> String {
        let mut params = WorkbenchParams::on(&self.target.name, cpu);
        if !feature.is_empty() {
            let features = format!("{},+{}", self.features, feature.trim_start_matches('+'));
            params.features = features.trim_start_matches(',').to_owned();
        }
        self.links.workbench(&params.with_input(self.from, failure.input.clone()))
    }
}
