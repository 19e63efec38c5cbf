//! What a file defines. A whole file has this in its sidebar. For a huge one it takes longer than a
//! window does, so it is a page of its own, `/outline/<path>`, which the sidebar fetches on demand.

use askama::Template;
use axum::response::Response;
use tdgrok_store::{File, Paging, Symbol, SymbolKind};

use crate::call::{Call, Routes, quick};
use crate::error::Result;
use crate::format;
use crate::frame::Page;
use crate::links::Links;
use crate::parts::{LabelledLink, crumbs};

#[derive(Template)]
#[template(path = "parts/outline.html")]
pub(crate) struct Outline<'a> {
    links: Links<'a>,
    file: &'a File,
    is_beside_file: bool,
    pub(crate) symbols: Vec<Symbol>,
}

#[derive(Template)]
#[template(path = "outline.html")]
struct OutlinePage<'a> {
    crumbs: Vec<LabelledLink>,
    outline: Outline<'a>,
}

pub(super) fn routes() -> Routes {
    Routes::new().route("/outline/{project}/{*path}", quick(handle))
}

pub(super) fn url(links: Links<'_>, file: &File) -> String {
    links.server_only("outline", file.path.split('/'), ())
}

fn handle(call: &Call) -> Result<Response> {
    let links = call.links()?;
    let file = links.snapshot.file(call.segment("path"))?;
    let mut outline = Outline { is_beside_file: false, ..Outline::beside(links, file)? };
    // Tens of thousands of them would bury the functions and tables.
    outline.symbols.retain(|symbol| symbol.kind != SymbolKind::Enumerator);
    let page = OutlinePage { crumbs: crumbs(links, &file.path), outline };
    call.page(Page::new(format!("Outline of {}", format::file_name(&file.path)), &page)?)
}

impl<'a> Outline<'a> {
    pub(crate) fn beside(links: Links<'a>, file: &'a File) -> Result<Outline<'a>> {
        let symbols = links.snapshot.outline(file.id, Paging::ALL)?.items;
        Ok(Outline { links, file, is_beside_file: true, symbols })
    }

    fn url(&self, symbol: &Symbol) -> String {
        if self.is_beside_file {
            format!("#{}", symbol.definition.line)
        } else {
            self.links.line(self.file, symbol.definition.line)
        }
    }
}
