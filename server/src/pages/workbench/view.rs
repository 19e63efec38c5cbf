//! Draws the workbench: its panes, each instruction's bits, and each failure with its fixes.

use std::collections::BTreeMap;

use askama::Template;
use tdgrok_isa::{Explained, Failure, Isa, Listing, NearMiss, Row, Summary};
use tdgrok_store::Target;

use super::choices::Menu;
use crate::addresses::{Fix, Links, Pane, WorkbenchParams};
use crate::error::{Error, Result};
use crate::format;
use crate::layout::Page;
use crate::markup::Markup;
use crate::parts::bits::BitDiagram;
use crate::queries::targets;

/// With every byte escaped, this much input still fits in the 8 KiB that proxies allow a URL.
const LONGEST_URL_INPUT: usize = 2_500;
/// Later instructions are listed without a diagram, and beyond `MOST_ROWS` only in the panes.
const MOST_DIAGRAMS: usize = 16;
const MOST_ROWS: usize = 1_000;
/// How many failures are told in full beside the input. The others are named by their lines.
const FAILURES_BESIDE_INPUT: usize = 3;

/// What was asked of the workbench.
pub(super) struct Bench<'a> {
    pub(super) links: Links<'a>,
    pub(super) target: &'a Target,
    pub(super) isa: &'a Isa,
    pub(super) params: &'a WorkbenchParams,
    /// This says how the view differs from the one that was asked for.
    pub(super) notice: Option<String>,
}

#[derive(Template)]
#[template(path = "workbench.html")]
struct WorkbenchPage<'a> {
    links: Links<'a>,
    target: &'a Target,
    isa: Summary,
    params: &'a WorkbenchParams,
    menus: [Menu<'a>; 2],
    cpu: &'a str,
    text: String,
    bytes: String,
    error: Option<Error>,
    notes: Vec<&'a String>,
    failures: Vec<&'a Failure>,
    rows: Vec<Outcome<'a>>,
    unlisted_rows: usize,
}

enum Outcome<'a> {
    Instruction(&'a Explained, Option<BitDiagram<'a>>),
    /// It comes with its number among the failures, from 1.
    Failure(&'a Failure, usize),
}

impl Bench<'_> {
    pub(super) fn render(&self, listing: &Result<Listing>) -> Result<Page> {
        let Bench { links, target, isa, params, .. } = *self;
        let (from, input) = (params.pane(), params.input().unwrap_or_default().to_owned());
        let answered = listing.as_ref().ok().filter(|_| !input.trim().is_empty());
        let rows: Vec<Row<'_>> = answered.iter().flat_map(|listing| listing.rows()).collect();
        let output = other_pane(&rows, from);
        let (text, bytes) = if from == Pane::Text { (input, output) } else { (output, input) };

        let (mut outcomes, mut failures) = (Vec::new(), Vec::new());
        for (index, row) in rows.iter().enumerate() {
            match *row {
                Row::Instruction(_) if index >= MOST_ROWS => {}
                Row::Instruction(it) => {
                    let diagram = || BitDiagram::of_instruction(links, it, isa.is_bytewise());
                    outcomes.push(Outcome::Instruction(it, (index < MOST_DIAGRAMS).then(diagram)));
                }
                Row::Failure(failure) => {
                    failures.push(failure);
                    outcomes.push(Outcome::Failure(failure, failures.len()));
                }
            }
        }
        let page = WorkbenchPage {
            links,
            target,
            isa: isa.summary(),
            params,
            menus: [Menu::of_modes(isa, params), Menu::of_syntaxes(isa, params)],
            cpu: listing.as_ref().map_or(&params.cpu, |listing| &listing.cpu),
            text,
            bytes,
            error: listing.as_ref().err().cloned(),
            notes: self.notice.iter().chain(answered.iter().flat_map(|it| &it.notes)).collect(),
            failures,
            unlisted_rows: rows.len() - outcomes.len(),
            rows: outcomes,
        };
        let title = format!("Workbench: {}", target.name);
        Ok(Page { scripts: &["workbench.js"], ..Page::new(title, &page)? })
    }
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

    /// The mnemonic that a near miss offers in place of an unknown one.
    fn respelling(&self, failure: &Failure, miss: &NearMiss) -> Option<Fix> {
        let right = miss.text.clone().filter(|text| failure.error.nearest.contains(text))?;
        let wrong = failure.input.split_whitespace().next()?.to_owned();
        Some(Fix::Word { line: failure.line, wrong, right })
    }

    fn respellings(&self, failure: &Failure) -> Vec<Fix> {
        failure.error.near_misses.iter().filter_map(|miss| self.respelling(failure, miss)).collect()
    }

    /// The features that it needs, all at once, and then each CPU that has it.
    fn other_processors(&self, miss: &NearMiss) -> Vec<Fix> {
        let features = (!miss.features.is_empty()).then(|| Fix::Features(miss.features.join(",")));
        features.into_iter().chain(miss.cpus.iter().cloned().map(Fix::Cpu)).collect()
    }

    /// The few fixes that are offered beside the input.
    fn best_fixes(&self, failure: &Failure) -> Vec<Fix> {
        let mut fixes = self.respellings(failure);
        if let Some(best) = failure.error.near_misses.first().filter(|_| fixes.is_empty()) {
            fixes = self.other_processors(best);
        }
        fixes.truncate(4);
        fixes
    }

    /// A link holds the whole input. Where the links would hold too much, buttons send the form.
    fn offers(&self, fixes: Vec<Fix>) -> Markup {
        let size = self.params.input().unwrap_or_default().len() * self.failures.len();
        let mut markup = Markup::default();
        for fix in fixes {
            if size <= LONGEST_URL_INPUT {
                let url = self.links.workbench(&self.params.fixed(&fix));
                markup.tag("<li><a class=\"fix\" href=\"").text(&url).tag("\"><code>");
                markup.text(fix.label()).tag("</code></a></li>");
            } else {
                markup.tag("<li><button class=\"fix\" formmethod=\"post\" name=\"fix\" value=\"");
                markup
                    .text(&fix.spelled())
                    .tag("\"><code>")
                    .text(fix.label())
                    .tag("</code></button></li>");
            }
        }
        markup
    }
}
