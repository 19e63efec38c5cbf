//! Matching lines, grouped by file: the body of search results and of lists of references.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use askama::Template;
use tdgrok_store::{
    File, FileId, FileKind, Hit, Reference, ReferenceQuery, Role, Snapshot, Symbol, SymbolId,
    SymbolKind,
};

use super::navigation::LabelledLink;
use crate::addresses::{Links, View};
use crate::error::Result;
use crate::format;
use crate::markup::Markup;

/// How many of the names that a line defines or stands for are listed beside it.
const MOST_TAGS: usize = 3;

#[derive(Template)]
#[template(path = "parts/hits.html")]
pub(crate) struct FileHits<'a> {
    pub(crate) links: Links<'a>,
    pub(crate) file: &'a File,
    pub(crate) lines: Vec<HitLine>,
    /// This links to the file's other matching lines, if some were left out.
    pub(crate) more: Option<String>,
    /// Whether the path starts with the project, as it must when several are searched.
    pub(crate) names_project: bool,
}

pub(crate) struct HitLine {
    number: u32,
    text: Markup,
    note: Option<&'static str>,
    tags: Vec<LabelledLink>,
}

/// The symbols that share a name, and the lines where each occurs.
#[derive(Default)]
pub(crate) struct Namesakes {
    symbols: Vec<Symbol>,
    /// The sets hold indices into `symbols`.
    by_line: HashMap<(FileId, u32), BTreeSet<usize>>,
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
        let file = links.snapshot.sources().file(path)?;
        let lines = hits.iter().map(|hit| {
            let defined = hit.defines.iter().map(|found| &found.symbol);
            let meant = namesakes.meant_at(file.id, hit.line);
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
            file: links.snapshot.sources().file_by_id(references[0].file),
            lines: references.chunk_by(|a, b| a.place.line == b.place.line).map(line_of).collect(),
            more: None,
            names_project: false,
        };
        references.chunk_by(|a, b| a.file == b.file).map(of_file).collect()
    }

    fn is_generated(&self) -> bool {
        self.file.kind == FileKind::Generated
    }

    /// Keeps to OpenGrok's form of a line's address. In a huge file, a script then fetches the
    /// window.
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

/// The label says what sets a symbol apart from the others that the line might mean.
fn tag(links: Links<'_>, symbol: &Symbol, hit: &Hit) -> LabelledLink {
    let is_marked = hit.marks.iter().any(|mark| hit.text.get(mark.clone()) == Some(&symbol.name));
    let label = match (&symbol.scope, symbol.kind, links.target_of(symbol)) {
        (_, SymbolKind::Def, Some(target)) if is_marked => format!("record of {}", target.name),
        (_, SymbolKind::Def, None) if is_marked => "shared record".to_owned(),
        (_, SymbolKind::Def, _) => symbol.name.clone(),
        // A class and a multiclass can share a name, as can their arguments.
        (Some(scope), ..) if symbol.ordinal > 0 => format!("in {scope}:{}", symbol.definition.line),
        (Some(scope), ..) => format!("in {scope}"),
        (None, ..) => format::kind(symbol),
    };
    LabelledLink { label, url: links.about(symbol) }
}

impl Namesakes {
    /// Finds where the symbols called `name` occur, in one file or in all.
    pub(crate) fn of(snapshot: &Snapshot, name: &str, file: Option<FileId>) -> Result<Namesakes> {
        Namesakes::among(snapshot, snapshot.symbol_table().named(name)?, file)
    }

    /// Searches the whole project, but only if there are several symbols to tell apart.
    pub(crate) fn if_several(snapshot: &Snapshot, name: &str) -> Result<Namesakes> {
        match snapshot.symbol_table().named(name)? {
            symbols if symbols.len() > 1 => Namesakes::among(snapshot, symbols, None),
            _ => Ok(Namesakes::default()),
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.symbols.is_empty()
    }

    /// Each symbol that occurs in the wanted files, with its number of lines there.
    pub(crate) fn counted(&self, is_wanted: impl Fn(FileId) -> bool) -> Vec<(&Symbol, usize)> {
        let mut counts = vec![0; self.symbols.len()];
        let lines = self.by_line.iter().filter(|((file, _), _)| is_wanted(*file));
        lines.flat_map(|(_, meant)| meant).for_each(|&index| counts[index] += 1);
        self.symbols.iter().zip(counts).filter(|&(_, lines)| lines > 0).collect()
    }

    fn among(snapshot: &Snapshot, symbols: Vec<Symbol>, file: Option<FileId>) -> Result<Namesakes> {
        let indices: HashMap<SymbolId, usize> = symbols.iter().map(|it| it.id).zip(0..).collect();
        let query =
            ReferenceQuery { symbols: indices.keys().copied().collect(), file, file_kind: None };
        let mut by_line = HashMap::<_, BTreeSet<usize>>::new();
        for found in snapshot.cross_references().occurrences(&query)? {
            by_line.entry((found.file, found.line)).or_default().extend(indices.get(&found.symbol));
        }
        Ok(Namesakes { symbols, by_line })
    }

    fn meant_at(&self, file: FileId, line: u32) -> impl Iterator<Item = &Symbol> {
        let indices = self.by_line.get(&(file, line)).filter(|_| self.symbols.len() > 1);
        indices.into_iter().flatten().map(|&index| &self.symbols[index])
    }
}
