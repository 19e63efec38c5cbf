//! Where a click on an identifier goes, and how the identifier looks.
//! templates/parts/legend.html tells the reader the same rules.

use rustc_hash::FxHashMap;
use tdgrok_store::{File, Line, Link, LinkTarget, Role, Symbol, SymbolId, SymbolKind, Window};

use crate::addresses::{Links, SearchParams, View};
use crate::markup::Markup;

pub(super) struct IdentifierLinks<'a> {
    links: Links<'a>,
    file: &'a File,
    window: &'a Window,
    /// Whether all of the file is on this page, so that `#12` reaches its line 12.
    file_is_at_hand: bool,
    /// The attributes are kept, since a few symbols make most of a file's links.
    known: FxHashMap<(SymbolId, Role), Markup>,
}

impl<'a> IdentifierLinks<'a> {
    pub(super) fn new(
        links: Links<'a>,
        file: &'a File,
        window: &'a Window,
        is_own_page: bool,
    ) -> IdentifierLinks<'a> {
        let file_is_at_hand = is_own_page && !links.is_windowed(file);
        IdentifierLinks { links, file, window, file_is_at_hand, known: FxHashMap::default() }
    }

    pub(super) fn write_attributes(&mut self, html: &mut Markup, line: &Line, link: &Link) {
        let (role, ids) = match &link.target {
            LinkTarget::Symbols { role, symbols } => (*role, symbols),
            LinkTarget::Line { file, line } => {
                let file = self.links.snapshot.sources().file_by_id(*file);
                let url = match line {
                    0 => self.links.file(&file.path),
                    line => self.links.line(file, *line),
                };
                html.tag("class=\"string\" href=\"").text(&url).tag("\"");
                return;
            }
        };
        let Some(symbol) = ids.first().and_then(|id| self.window.symbols.get(id)) else { return };
        if ids.len() > 1 && role != Role::Definition {
            let column = line.text[..link.range.start].chars().count() as u32 + 1;
            let list = View::SymbolsAt { path: &self.file.path, line: line.number, column };
            html.append(&attributes(symbol, role, &self.links.to(list)));
        } else if let Some(known) = self.known.get(&(symbol.id, role)) {
            html.append(known);
        } else {
            let attributes = attributes(symbol, role, &self.destination(symbol, role));
            html.append(&attributes);
            self.known.insert((symbol.id, role), attributes);
        }
    }

    fn destination(&self, symbol: &Symbol, role: Role) -> String {
        if symbol.kind == SymbolKind::Unknown {
            self.links.search_with(&SearchParams::refs(&symbol.name))
        } else if role == Role::Definition || symbol.definitions > 1 {
            self.links.symbol(symbol)
        } else if symbol.kind == SymbolKind::Def && symbol.definitions == 0 {
            // No one line defines a computed name: its record's page has them all.
            self.links.record_of(symbol)
        } else if self.file_is_at_hand && symbol.file == self.file.id {
            format!("#{}", symbol.definition.line)
        } else {
            self.links
                .line(self.links.snapshot.sources().file_by_id(symbol.file), symbol.definition.line)
        }
    }
}

fn attributes(symbol: &Symbol, role: Role, url: &str) -> Markup {
    let colour = match symbol.kind {
        SymbolKind::Class | SymbolKind::Deftype | SymbolKind::Type => "class",
        SymbolKind::Multiclass => "multiclass",
        SymbolKind::Function => "function",
        SymbolKind::TemplateArgument | SymbolKind::Variable => "local",
        _ => "name",
    };
    // A `def` in a multiclass and a `defm` are used through the records that they make.
    let can_be_named = !matches!(symbol.kind, SymbolKind::DefTemplate | SymbolKind::Defm);
    let weight = match role {
        Role::Definition if symbol.references == 0 && can_be_named => " definition unreferenced",
        Role::Definition => " definition",
        Role::Declaration => " declaration",
        _ => "",
    };
    let mut html = Markup::default();
    html.tag("class=\"").tag(colour).tag(weight).tag("\" data-s=\"").number(symbol.id.0);
    html.tag("\" href=\"").text(url).tag("\"");
    html
}
