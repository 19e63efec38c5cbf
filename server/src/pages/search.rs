//! `/search` and `/s`

use askama::Template;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use serde::{Deserialize, Serialize};
use tdgrok_store::{FilePage, Paging, Query, Reason, SearchFields, Sort, SymbolKind, SymbolMatch};

use super::matching;
use crate::call::{Call, Routes, costly};
use crate::error::{QueryFault, Result};
use crate::format;
use crate::frame::Page;
use crate::links::{Addresses, Destination, Links};
use crate::markup::Markup;
use crate::parts::hits::{FileHits, Namesakes};
use crate::parts::{LabelledLink, Pager};
use crate::searching::{self, Findings};

const FILES_PER_PAGE: usize = 25;
const MOST_FILES_PER_PAGE: usize = 1_000;
const LINES_PER_FILE: usize = 10;
/// How many matching symbols are in view above the lines; the others are a click away.
const SYMBOLS_IN_VIEW: usize = 12;

/// OpenGrok's parameters, but for `project`, which repeats.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct SearchParams {
    /// Older OpenGrok links call it `q`.
    #[serde(alias = "q", skip_serializing_if = "String::is_empty")]
    pub(crate) full: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) defs: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) refs: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) path: String,
    #[serde(rename = "type", skip_serializing_if = "String::is_empty")]
    pub(crate) file_type: String,
    pub(crate) n: Option<usize>,
    pub(crate) sort: Option<String>,
    pub(crate) start: Option<usize>,
}

#[derive(Template)]
#[template(path = "search.html")]
struct SearchPage<'a> {
    action: String,
    help: String,
    params: &'a SearchParams,
    projects: &'a [&'a str],
    searches_several: bool,
    fault: Option<Fault>,
    results: Option<Results<'a>>,
}

struct Results<'a> {
    total: usize,
    cut_short: Option<String>,
    symbol_total: usize,
    symbols: Vec<(Links<'a>, SymbolMatch)>,
    files: Vec<FileHits<'a>>,
    nearest: Vec<LabelledLink>,
    all_lines: Option<String>,
    pager: Pager,
}

/// A bad query, with the part at fault marked.
struct Fault {
    message: String,
    field: &'static str,
    text: Markup,
}

impl SearchParams {
    pub(crate) fn full(query: &str) -> SearchParams {
        SearchParams { full: query.to_owned(), ..SearchParams::default() }
    }

    pub(crate) fn refs(name: &str) -> SearchParams {
        SearchParams { refs: name.to_owned(), ..SearchParams::default() }
    }

    pub(crate) fn within(path: &str) -> SearchParams {
        SearchParams { path: quoted(path), ..SearchParams::default() }
    }

    pub(crate) fn fields(&self) -> SearchFields {
        let SearchParams { full, defs, refs, path, file_type, .. } = self.clone();
        SearchFields { full, defs, refs, path, file_type }
    }

    /// The same question, without its paging.
    pub(crate) fn question(&self) -> SearchParams {
        SearchParams { n: None, sort: None, start: None, ..self.clone() }
    }

    /// The fields that are filled in, as OpenGrok's headings spell them: `refs:X path:Y`.
    pub(crate) fn spelled(&self) -> String {
        let spell = |(field, text): (&str, &str)| match field {
            "full" => text.to_owned(),
            _ => format!("{field}:{text}"),
        };
        self.filled().map(spell).collect::<Vec<_>>().join(" ")
    }

    /// The one name that is asked about, if it is that simple.
    pub(crate) fn name(&self) -> Option<&str> {
        let mut asked = self.filled().filter(|(field, _)| !matches!(*field, "path" | "type"));
        let (_, text) = asked.next().filter(|_| asked.next().is_none())?;
        let name = text.strip_prefix("refs:").or(text.strip_prefix("defs:")).unwrap_or(text);
        name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_').then_some(name)
    }

    fn filled(&self) -> impl Iterator<Item = (&'static str, &str)> {
        self.by_field()
            .into_iter()
            .map(|(field, text)| (field, text.trim()))
            .filter(|it| !it.1.is_empty())
    }

    fn by_field(&self) -> [(&'static str, &str); 5] {
        let SearchParams { full, defs, refs, path, file_type, .. } = self;
        [("full", full), ("defs", defs), ("refs", refs), ("path", path), ("type", file_type)]
    }

    fn is_sorted_by_path(&self) -> bool {
        matches!(searching::sort_order(self.sort.as_deref()), Ok(Sort::Path))
    }

    /// Whether there is more to it than the box at the top of the page holds.
    fn needs_form(&self) -> bool {
        self.full.is_empty() || self.filled().count() > 1 || self.sort.is_some()
    }
}

/// `text` as one term of a query, whatever characters it has.
pub(crate) fn quoted(text: &str) -> String {
    if text.chars().all(|it| it.is_ascii_alphanumeric() || it == '_') {
        return text.to_owned();
    }
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

pub(super) fn routes() -> Routes {
    Routes::new().route("/search", costly(handle)).route("/s", costly(handle_shortcut))
}

/// `/s` goes straight to a definition that is the only one.
fn handle_shortcut(call: &Call) -> Result<Response> {
    let params: SearchParams = call.params()?;
    let mut places = Vec::new();
    if params.name() == Some(params.defs.trim()) && params.filled().count() == 1 {
        for snapshot in call.projects.select(&call.list("project"))? {
            for symbol in snapshot.symbols_named(params.defs.trim())? {
                let url = call.links_in(snapshot).place(&symbol.definition);
                places.extend(std::iter::repeat_n(url, symbol.definitions.max(1) as usize));
            }
        }
    }
    match places.as_slice() {
        [only] => Ok((StatusCode::FOUND, Redirect::to(only)).into_response()),
        _ => handle(call),
    }
}

fn handle(call: &Call) -> Result<Response> {
    let params: SearchParams = call.params()?;
    let names = call.list("project");
    let snapshots = call.projects.select(&names)?;
    let projects: Vec<&str> = names.iter().map(String::as_str).collect();
    let addresses = &call.app.addresses;
    let mut page = SearchPage {
        action: addresses.url(Destination::Search(&[], &SearchParams::default())),
        help: addresses.url(Destination::Help),
        params: &params,
        projects: &projects,
        searches_several: snapshots.len() > 1,
        fault: None,
        results: None,
    };

    if params.filled().next().is_some() {
        let paging = Paging {
            offset: params.start.unwrap_or(0),
            limit: params.n.unwrap_or(FILES_PER_PAGE).clamp(1, MOST_FILES_PER_PAGE),
        };
        match find(call, &names, &params, paging) {
            Ok(found) => page.results = Some(Results::new(call, &page, found, paging)?),
            Err(error) => match &error.problem().query {
                Some(fault) => page.fault = Some(Fault::new(&params, fault)),
                None => return Err(error),
            },
        }
    }

    let status = if page.fault.is_some() { StatusCode::BAD_REQUEST } else { StatusCode::OK };
    let title = format!("Search {}", params.spelled());
    let page = Page { query: params.full.clone(), ..Page::new(title.trim_end(), &page)? };
    let project = snapshots.first().filter(|_| snapshots.len() == 1).map(|it| it.as_ref());
    let switch = |other: &str| addresses.url(Destination::Search(&[other], &params.question()));
    Ok((status, call.page_about(project, page, switch)?).into_response())
}

fn find<'a>(
    call: &'a Call,
    projects: &[String],
    params: &SearchParams,
    paging: Paging,
) -> Result<Findings<'a>> {
    let page = FilePage {
        start: paging.offset,
        count: paging.limit,
        lines_per_file: LINES_PER_FILE,
        sort: searching::sort_order(params.sort.as_deref())?,
    };
    searching::files(&call.projects, projects, &Query::parse(&params.fields())?, page)
}

impl<'a> Results<'a> {
    fn new(
        call: &'a Call,
        page: &SearchPage<'_>,
        found: Findings<'a>,
        paging: Paging,
    ) -> Result<Results<'a>> {
        let params = page.params;
        let url = |params: &SearchParams| {
            call.app.addresses.url(Destination::Search(page.projects, params))
        };
        let from = |start| url(&SearchParams { start: Some(start), ..params.clone() });
        let mut results = Results {
            total: found.total,
            cut_short: found.cut_short,
            symbol_total: 0,
            symbols: Vec::new(),
            files: Vec::new(),
            nearest: Vec::new(),
            all_lines: None,
            pager: Pager::new(paging, found.total, from),
        };

        let is_one_project = found.projects.len() == 1;
        let question = params.question();
        for (snapshot, found_here) in found.projects {
            let links = call.links_in(snapshot);
            let name = params.name().filter(|_| !found_here.files.is_empty());
            let namesakes = name.map(|name| Namesakes::if_several(snapshot, name)).transpose()?;
            let namesakes = namesakes.unwrap_or_default();
            for file in &found_here.files {
                let more = file.more.then(|| matching::url(links, &file.path, &question));
                let hits = FileHits::of_hits(links, &file.hits, &file.path, &namesakes)?;
                results.files.push(FileHits { more, names_project: !is_one_project, ..hits });
            }
            if paging.offset == 0 {
                results.symbol_total += found_here.symbols.total;
                results.symbols.extend(found_here.symbols.first.into_iter().map(|it| (links, it)));
            }
            if is_one_project && found.total > 0 {
                results.all_lines = Some(matching::url(links, "", &question));
            }
            if let Some(name) = params.name().filter(|_| found.total == 0) {
                let near = snapshot.nearest_names(name)?.into_iter();
                results
                    .nearest
                    .extend(near.map(|label| LabelledLink { url: links.search(&label), label }));
            }
        }
        Ok(results)
    }

    fn symbols_in_view(&self) -> &[(Links<'a>, SymbolMatch)] {
        &self.symbols[..self.symbols.len().min(SYMBOLS_IN_VIEW)]
    }

    fn other_symbols(&self) -> &[(Links<'a>, SymbolMatch)] {
        &self.symbols[self.symbols_in_view().len()..]
    }
}

impl SearchPage<'_> {
    /// Why a symbol is listed whose name is not what was typed.
    fn reason(found: &SymbolMatch) -> Option<&'static str> {
        match found.reason {
            Reason::Mnemonic => Some("mnemonic"),
            Reason::Opcode => Some("opcode number"),
            Reason::Name | Reason::Filter => None,
        }
    }

    /// A record that was found through a target opens in that target.
    fn match_url(links: &Links<'_>, found: &SymbolMatch) -> String {
        match (&found.target, found.symbol.kind) {
            (Some(target), SymbolKind::Def) => links.record(&found.symbol.name, target),
            _ => links.about(&found.symbol),
        }
    }
}

impl Fault {
    fn new(params: &SearchParams, fault: &QueryFault) -> Fault {
        let QueryFault { message, field, start, end } = fault.clone();
        let text = params.by_field().into_iter().find(|it| it.0 == field).unwrap_or_default().1;
        // The space gives a fault at the very end something to mark.
        let text = format!("{text} ");
        let span = start..text.ceil_char_boundary(end.max(start + 1));
        Fault { message, field, text: Markup::marked(&text, &[span], ["<mark>", "</mark>"]) }
    }
}
