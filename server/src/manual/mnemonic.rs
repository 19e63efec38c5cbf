//! The page of one mnemonic.

use askama::Template;
use tdgrok_isa::manual::{Entry, Example, Form, FormOperand, Mnemonic};
use tdgrok_store::Paging;

use super::context::ManualContext;
use super::diagram;
use crate::addresses::{ManualParams, Topic, WorkbenchParams};
use crate::error::Result;
use crate::format;
use crate::layout::Page;
use crate::markup::Markup;
use crate::parts::Pager;

pub(super) const FORMS_PER_PAGE: usize = 200;
/// With more forms than this, only the first starts open.
const MOST_OPEN_FORMS: usize = 4;

#[derive(Template)]
#[template(path = "manual/mnemonic.html")]
struct MnemonicPage<'a> {
    context: ManualContext<'a>,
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

pub(super) fn render(context: ManualContext<'_>) -> Result<Page> {
    let mnemonic = context.manual.mnemonic(&context.topic.name)?;
    let processor = context.processor()?;
    let paging = Paging { offset: context.params().start, limit: FORMS_PER_PAGE };
    let (forms, total) =
        context.manual.forms(mnemonic, processor.as_ref(), paging.offset, paging.limit);
    let entry = context.manual.entry(mnemonic, processor.as_ref());
    context.page(
        &mnemonic.name,
        &MnemonicPage { context, entry, forms, total, pager: context.pager(paging, total) },
    )
}

impl MnemonicPage<'_> {
    fn starts_open(&self, form: &Form) -> bool {
        self.forms.len() <= MOST_OPEN_FORMS || self.forms[0].record == form.record
    }

    /// Forms without bits often differ only in their operands' types.
    fn types(&self, form: &Form) -> String {
        let types: Vec<String> = form.operands.iter().map(|it| it.r#type.clone()).collect();
        format::some_of(&types)
    }

    fn diagram(&self, form: &Form) -> Markup {
        form.diagram.as_ref().map(|it| diagram::draw(self.context.links, it)).unwrap_or_default()
    }

    fn bits(&self, form: &Form, operand: &FormOperand) -> String {
        form.diagram.as_ref().map(|it| diagram::bits_of(it, &operand.name)).unwrap_or_default()
    }

    /// Draws an operand's type, with the registers or values that the type stands for.
    fn operand_type(&self, operand: &FormOperand) -> Markup {
        let mut markup = Markup::default();
        let name = format::shortened(&operand.r#type);
        match (&operand.register_class, operand.value_type.as_str()) {
            (Some(class), _) if *class == name => markup.append(&self.context.class(class)),
            (Some(class), _) => markup.text(&name).tag(": ").append(&self.context.class(class)),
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
        if self.context.is_live() {
            let params = WorkbenchParams::of_example(self.context.target, example);
            markup.tag(" ").link(&self.context.links.workbench(&params), "Try it");
        }
        markup
    }

    fn formats(&self) -> Markup {
        Markup::list(self.entry.formats.iter().map(|name| {
            if !self.context.is_live() {
                return Markup::of_text(name);
            }
            let params = ManualParams { format: name.clone(), ..ManualParams::default() };
            Markup::of_link(&self.context.index_url(params), name)
        }))
    }

    fn intrinsics(&self) -> Markup {
        let url = |record| self.context.links.record(record, self.context.target);
        Markup::list(
            self.entry.intrinsics.iter().map(|it| Markup::of_link(&url(&it.record), &it.name)),
        )
    }
}
