//! Matching lines, grouped by file: the body of search results and of lists of references.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use askama::Template;
use tdgrok_store::{
    File, FileKind, Hit, Reference, ReferenceQuery, Role, Symbol, SymbolId, SymbolKind,
};

use super::{Crumb, format};
use crate::error::Result;
use crate::links::{Links, View};
use crate::markup::Markup;

/// How many of the names that a line defines or stands for are listed beside it.
const MOST_TAGS: usize = 3;

#[derive(Template)]
#[template(path = "hits.html")]
pub(crate) struct FileHits<'a> {
    pub(crate) links: Links<'a>,
    pub(crate) file: &'a File,
    pub(crate) lines: Vec<HitLine>,
    /// Where the file's other matching lines are.
    pub(crate) more: Option<String>,
    /// Whether the path starts with the project, as it must when several are searched.
    pub(crate) names_project: bool,
}

pub(crate) struct HitLine {
    number: u32,
    text: Markup,
    note: Option<&'static str>,
    tags: Vec<Crumb>,
}

/// Symbols that share a name, and the lines where each occurs.
#[derive(Default)]
pub(crate) struct Namesakes {
    symbols: HashMap<SymbolId, Symbol>,
}

/// The text of a line with its matches between `tags`, and an ellipsis where it was cut.
pub(crate) fn excerpt(
    text: &str,
    marks: &[Range<usize>],
    cut: [bool; 2],
    tags: [&'static str; 2],
) -> Markup {
    let [before, after] = cut.map(|is_cut| if is_cut { "…" } else { "" });
    let mut html = Markup::default();
    html.tag(before).append(&Markup::marked(text, marks, tags)).tag(after);
    html
}

const MARK: [&str; 2] = ["<mark>", "</mark>"];

impl<'a> FileHits<'a> {
    pub(crate) fn of_hits(
        links: Links<'a>,
        hits: &[Hit],
        path: &str,
        namesakes: &Namesakes,
    ) -> Result<FileHits<'a>> {
        let file = links.snapshot.file(path)?;
        let meanings = namesakes.by_line(links, file)?;
        let lines = hits.iter().map(|hit| {
            let defined = hit.defines.iter().map(|found| &found.symbol);
            let meant = meanings.get(&hit.line).into_iter().flatten().copied();
            let mut tagged: Vec<&Symbol> = defined.chain(meant).collect();
            tagged.sort_by_key(|symbol| symbol.id);
            tagged.dedup_by_key(|symbol| symbol.id);
            HitLine {
                number: hit.line,
                text: excerpt(&hit.text, &hit.marks, [hit.cut_start, hit.cut_end], MARK),
                note: (!hit.defines.is_empty()).then_some("definition"),
                tags: tagged.iter().take(MOST_TAGS).map(|symbol| tag(links, symbol, hit)).collect(),
            }
        });
        Ok(FileHits { links, file, lines: lines.collect(), more: None, names_project: false })
    }

    /// `references` are in order of file and line.
    pub(crate) fn of_references(links: Links<'a>, references: &[Reference]) -> Vec<FileHits<'a>> {
        let of_file = |references: &[Reference]| FileHits {
            links,
            file: links.snapshot.file_by_id(references[0].file),
            lines: references.chunk_by(|a, b| a.place.line == b.place.line).map(line_of).collect(),
            more: None,
            names_project: false,
        };
        references.chunk_by(|a, b| a.file == b.file).map(of_file).collect()
    }

    fn is_generated(&self) -> bool {
        self.file.kind == FileKind::Generated
    }

    /// OpenGrok's form of a line's address. In a huge file, a script then fetches the window.
    fn anchor_url(&self, line: u32) -> String {
        self.links.to(View::Line { path: &self.file.path, line, windowed: false })
    }
}

fn line_of(references: &[Reference]) -> HitLine {
    let first = &references[0].excerpt;
    let same_text = references.iter().map(|it| &it.excerpt).filter(|it| it.text == first.text);
    let marks: Vec<_> = same_text.map(|excerpt| excerpt.marked.clone()).collect();
    let role = references.iter().map(|it| it.role).find(|&role| role != Role::Reference);
    HitLine {
        number: references[0].place.line,
        text: excerpt(&first.text, &marks, [first.cut_before, first.cut_after], MARK),
        note: role.map(Role::as_str),
        tags: Vec::new(),
    }
}

/// What sets a symbol apart from the others that the line might mean.
fn tag(links: Links<'_>, symbol: &Symbol, hit: &Hit) -> Crumb {
    let is_marked = hit.marks.iter().any(|mark| hit.text.get(mark.clone()) == Some(&symbol.name));
    let targets = links.snapshot.targets_of(symbol);
    let label = match (&symbol.scope, symbol.kind, targets.first()) {
        (_, SymbolKind::Def, Some(target)) if is_marked => format!("record of {}", target.name),
        (_, SymbolKind::Def, _) => symbol.name.clone(),
        // A class and a multiclass can share a name, as can their arguments.
        (Some(scope), ..) if symbol.ordinal > 0 => format!("in {scope}:{}", symbol.definition.line),
        (Some(scope), ..) => format!("in {scope}"),
        (None, ..) => format::kind(symbol),
    };
    Crumb { label, url: links.about(symbol) }
}

impl Namesakes {
    /// Empty unless `name` is the name of several symbols.
    pub(crate) fn of(links: Links<'_>, name: Option<&str>) -> Result<Namesakes> {
        let Some(name) = name else { return Ok(Namesakes::default()) };
        let mut symbols = links.snapshot.symbols_named(name)?;
        if symbols.len() == 1 {
            symbols.clear();
        }
        Ok(Namesakes { symbols: symbols.into_iter().map(|symbol| (symbol.id, symbol)).collect() })
    }

    fn by_line(&self, links: Links<'_>, file: &File) -> Result<BTreeMap<u32, Vec<&Symbol>>> {
        let mut lines = BTreeMap::<u32, Vec<&Symbol>>::new();
        if self.symbols.is_empty() {
            return Ok(lines);
        }
        let symbols = self.symbols.keys().copied().collect();
        let query = ReferenceQuery { symbols, file: Some(file.id), file_kind: None };
        for occurrence in links.snapshot.occurrences(&query)? {
            lines.entry(occurrence.line).or_default().extend(self.symbols.get(&occurrence.symbol));
        }
        Ok(lines)
    }
}
