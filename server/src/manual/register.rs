//! The page of one register.

use askama::Template;
use tdgrok_isa::manual::RegisterPage;

use super::context::ManualContext;
use crate::error::Result;
use crate::format;
use crate::layout::Page;
use crate::markup::Markup;

/// A longer list starts closed. One of AMDGPU's registers can overlap a thousand others.
const MOST_IN_VIEW: usize = 24;
/// A mirror lists no more than this many, since it has a page for each of those too.
const MOST_IN_MIRROR: usize = 64;

#[derive(Template)]
#[template(path = "manual/register.html")]
struct RegisterTemplate<'a> {
    context: ManualContext<'a>,
    register: RegisterPage,
}

pub(super) fn render(context: ManualContext<'_>, register: RegisterPage) -> Result<Page> {
    context.page(&register.name.clone(), &RegisterTemplate { context, register })
}

impl RegisterTemplate<'_> {
    /// Each title with its links, but for the empty lists.
    fn lists(&self) -> Vec<(&'static str, Markup)> {
        let (context, it) = (self.context, &self.register);
        let is_other =
            |name: &&String| !it.sub_registers.contains(name) && !it.super_registers.contains(name);
        let others = Vec::from_iter(it.overlaps.iter().filter(is_other).cloned());
        let only_preserved = Vec::from_iter(
            it.preserved_by.iter().filter(|name| !it.saved_by.contains(name)).cloned(),
        );
        let (register, record) =
            (|name: &str| context.class(name), |name: &str| context.record(name));
        let lists = [
            ("Parts", &it.sub_registers, &register as &dyn Fn(&str) -> Markup),
            ("Part of", &it.super_registers, &register),
            ("Also overlaps", &others, &register),
            ("Classes", &it.classes, &register),
            ("Saved by", &it.saved_by, &record),
            ("Also preserved by", &only_preserved, &record),
            ("Passed in", &it.passed_in, &record),
        ];
        let lists = lists.into_iter().filter(|it| !it.1.is_empty());
        lists.map(|(title, names, link)| (title, self.list(names, link))).collect()
    }

    fn list(&self, names: &[String], link: &dyn Fn(&str) -> Markup) -> Markup {
        let shown =
            if self.context.is_live() { names.len() } else { names.len().min(MOST_IN_MIRROR) };
        let (mut markup, is_long) = (Markup::default(), names.len() > MOST_IN_VIEW);
        if is_long {
            markup
                .tag("<details><summary>")
                .text(&format::number(names.len()))
                .tag(" of them</summary>");
        }
        names[..shown]
            .iter()
            .for_each(|name| _ = markup.tag("\n<code>").append(&link(name)).tag("</code>\n"));
        if shown < names.len() {
            markup
                .tag("and ")
                .text(&format::number(names.len() - shown))
                .tag(" more, which a server lists");
        }
        markup.tag(if is_long { "</details>" } else { "" });
        markup
    }

    fn dwarf(&self) -> String {
        let numbers = self
            .register
            .dwarf
            .iter()
            .map(|&it| if it < 0 { "none".to_owned() } else { it.to_string() });
        numbers.reduce(|all, it| format!("{all}, {it}")).unwrap_or_else(|| "none".to_owned())
    }
}
