//! The page of one mnemonic.

use askama::Template;
use tdgrok_isa::manual::{Entry, Example, Form, FormOperand, Mnemonic};
use tdgrok_store::Paging;

use super::reader::Reader;
use super::{Params, Topic, diagram};
use crate::error::Result;

use crate::format;
use crate::frame::Page;
use crate::markup::Markup;
use crate::pages::workbench::WorkbenchParams;
use crate::parts::Pager;

pub(super) const FORMS_PER_PAGE: usize = 200;
/// With more forms than this, only the first starts open.
const MOST_OPEN_FORMS: usize = 4;

#[derive(Template)]
#[template(path = "manual/mnemonic.html")]
struct MnemonicPage<'a> {
    at: Reader<'a>,
    entry: Entry,
    forms: Vec<Form>,
    total: usize,
    pager: Pager,
}

/// The pages that a mnemonic's forms fill.
pub(super) fn topics(mnemonic: &Mnemonic) -> impl Iterator<Item = Topic> {
    let first = Topic::mnemonic(&mnemonic.name);
    (0..mnemonic.form_count()).step_by(FORMS_PER_PAGE).map(move |start| first.starting_at(start))
}

pub(super) fn render(at: Reader<'_>) -> Result<Page> {
    let mnemonic = at.manual.mnemonic(&at.topic.name)?;
    let processor = at.processor()?;
    let paging = Paging { offset: at.params().start, limit: FORMS_PER_PAGE };
    let (forms, total) = at.manual.forms(mnemonic, processor.as_ref(), paging.offset, paging.limit);
    let entry = at.manual.entry(mnemonic, processor.as_ref());
    at.page(
        &mnemonic.name,
        &MnemonicPage { at, entry, forms, total, pager: at.pager(paging, total) },
    )
}

impl MnemonicPage<'_> {
    fn starts_open(&self, form: &Form) -> bool {
        self.forms.len() <= MOST_OPEN_FORMS || self.forms[0].record == form.record
    }

    /// Forms without bits often differ only in these.
    fn types(&self, form: &Form) -> String {
        let types: Vec<String> = form.operands.iter().map(|it| it.r#type.clone()).collect();
        format::some_of(&types)
    }

    fn diagram(&self, form: &Form) -> Markup {
        form.diagram.as_ref().map(|it| diagram::draw(self.at.links, it)).unwrap_or_default()
    }

    fn bits(&self, form: &Form, operand: &FormOperand) -> String {
        form.diagram.as_ref().map(|it| diagram::bits_of(it, &operand.name)).unwrap_or_default()
    }

    /// Its type, and the registers or values that this stands for.
    fn operand_type(&self, operand: &FormOperand) -> Markup {
        let mut markup = Markup::default();
        let name = format::shortened(&operand.r#type);
        match (&operand.register_class, operand.value_type.as_str()) {
            (Some(class), _) if *class == name => markup.append(&self.at.class(class)),
            (Some(class), _) => markup.text(&name).tag(": ").append(&self.at.class(class)),
            (None, "" | "OtherVT" | "untyped") => markup.text(&name),
            (None, value_type) => markup.text(&name).tag(": ").text(value_type),
        };
        markup
    }

    fn role(&self, operand: &FormOperand) -> String {
        let direction = if operand.is_output { "out" } else { "in" };
        match &operand.tied_to {
            Some(other) => format!("{direction}, same as ${other}"),
            None if operand.is_optional => format!("{direction}, optional"),
            None => direction.to_owned(),
        }
    }

    fn example(&self, example: &Example) -> Markup {
        let mut markup = Markup::default();
        markup.tag("<code><b>").text(&example.text).tag("</b></code> <code class=\"bytes\">");
        markup.text(&example.bytes.to_string()).tag("</code> <span class=\"muted\">");
        if !example.cpu.is_empty() {
            markup.tag("on ").text(format!("{} {}", example.cpu, example.features).trim_end());
        }
        markup.tag("</span>");
        if self.at.is_live() {
            let params = WorkbenchParams::of_example(self.at.target, example);
            markup.tag(" ").link(&params.url(self.at.links), "Try it");
        }
        markup
    }

    fn formats(&self) -> Markup {
        Markup::list(self.entry.formats.iter().map(|name| {
            if !self.at.is_live() {
                return Markup::of_text(name);
            }
            let params = Params { format: name.clone(), ..Params::default() };
            Markup::of_link(&self.at.index_url(params), name)
        }))
    }

    fn intrinsics(&self) -> Markup {
        let url = |record| self.at.links.record(record, self.at.target);
        Markup::list(
            self.entry.intrinsics.iter().map(|it| Markup::of_link(&url(&it.record), &it.name)),
        )
    }
}
