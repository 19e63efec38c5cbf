//! `/explain/<project>`: pasted output of the compiler, with a link on each name.

use askama::Template;
use axum::response::Response;
use tdgrok_isa::manual::{Dump, DumpName};
use tdgrok_store::Target;

use crate::addresses::{ExplainParams, Links, ManualParams, ManualSection, Topic, View};
use crate::error::{Error, Result};
use crate::format;
use crate::layout::Page;
use crate::markup::Markup;
use crate::queries::targets;
use crate::request::{ProjectContext, Query, Routes, costly};

/// The page has a table of operands for this many instructions.
const MOST_TABLES: usize = 50;

#[derive(Template)]
#[template(path = "explain.html")]
struct ExplainPage<'a> {
    links: Links<'a>,
    target: &'a Target,
    text: &'a str,
    dump: Dump,
}

pub(super) fn routes() -> Routes {
    Routes::new().route("/explain/{project}", costly(handle))
}

fn handle(
    context: ProjectContext,
    Query(ExplainParams { target, text }): Query<ExplainParams>,
) -> Result<Response> {
    let snapshot = &context.snapshot;
    let target = match target.as_str() {
        "" => targets::likeliest_for_dump(snapshot, &text)?
            .or_else(|| targets::with_isa(snapshot).next()),
        name => Some(snapshot.roots().named(name)?),
    };
    let target = target.ok_or_else(|| Error::not_found("this project has no instruction set"))?;
    let (links, dump) =
        (context.links().within(target), snapshot.evaluations().manual(target)?.explain(&text)?);
    context.page(
        Page::new("Explain", &ExplainPage { links, target, text: &text, dump })?.within(target),
    )
}

impl ExplainPage<'_> {
    fn linked_text(&self) -> Markup {
        let (mut markup, mut done) = (Markup::default(), 0);
        for name in &self.dump.names {
            let Some(between) = self.text.get(done..name.offset) else { continue };
            markup.text(between).tag("<a href=\"").text(&self.url(name)).tag("\" title=\"");
            markup.text(&format!("{} {}", name.kind.replace('_', " "), name.record));
            markup.tag("\">").text(&name.text).tag("</a>");
            done = name.offset + name.text.len();
        }
        markup.text(&self.text[done..]);
        markup
    }

    /// Each name once, in the text's order.
    fn distinct_names(&self) -> Vec<&DumpName> {
        let mut seen = rustc_hash::FxHashSet::default();
        self.dump.names.iter().filter(|it| seen.insert(&it.text)).collect()
    }

    fn url(&self, name: &DumpName) -> String {
        match name.kind {
            "register" | "register_class" => {
                self.topic_url(&Topic::named(ManualSection::Registers, &name.record))
            }
            "node" | "intrinsic" => {
                self.topic_url(&Topic::named(ManualSection::Selection, &name.record))
            }
            _ => self.links.record(&name.record, &self.target.name),
        }
    }

    /// A message that names a failed node leads to its patterns.
    fn patterns_url(&self) -> Option<String> {
        let params = ManualParams { text: self.text.to_owned(), ..ManualParams::default() };
        let is_failure = self.text.to_ascii_lowercase().contains("cannot select");
        is_failure.then(|| self.topic_url(&Topic { params, ..Topic::of(ManualSection::Selection) }))
    }

    fn topic_url(&self, topic: &Topic) -> String {
        self.links.to(View::Manual(&self.target.name, topic))
    }
}
