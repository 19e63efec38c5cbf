//! The list of what a file defines.

use askama::Template;
use tdgrok_store::{File, Paging, Symbol, SymbolKind};

use crate::addresses::Links;
use crate::error::Result;
use crate::format;

#[derive(Template)]
#[template(path = "parts/outline.html")]
pub(crate) struct Outline<'a> {
    pub(crate) links: Links<'a>,
    pub(crate) file: &'a File,
    is_beside_file: bool,
    pub(crate) symbols: Vec<Symbol>,
}

impl<'a> Outline<'a> {
    pub(crate) fn beside(links: Links<'a>, file: &'a File) -> Result<Outline<'a>> {
        let symbols = links.snapshot.symbol_table().outline(file.id, Paging::ALL)?.items;
        Ok(Outline { links, file, is_beside_file: true, symbols })
    }

    /// The outline on a page of its own, which only a huge file needs.
    pub(crate) fn alone(links: Links<'a>, file: &'a File) -> Result<Outline<'a>> {
        let mut outline = Outline { is_beside_file: false, ..Outline::beside(links, file)? };
        // Tens of thousands of enumerators would bury the functions and tables.
        outline.symbols.retain(|symbol| symbol.kind != SymbolKind::Enumerator);
        Ok(outline)
    }

    fn url(&self, symbol: &Symbol) -> String {
        if self.is_beside_file {
            format!("#{}", symbol.definition.line)
        } else {
            self.links.line(self.file, symbol.definition.line)
        }
    }
}
