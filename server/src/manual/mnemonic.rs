//! The page of one mnemonic or alias.

use askama::Template;
use tdgrok_isa::manual::{Article, Basis, Example, Form, FormOperand, SelectionPattern, WordForm};

use super::context::ManualContext;
use super::diagram;
use crate::addresses::{ManualParams, Topic, WorkbenchParams};
use crate::error::Result;
use crate::format;
use crate::layout::Page;
use crate::markup::Markup;
use crate::parts::Pager;

pub(super) const FORMS_PER_PAGE: usize = 200;
const PATTERNS_PER_PAGE: usize = 500;
/// With more forms than this, only the first starts open.
const MOST_OPEN_FORMS: usize = 4;

#[derive(Template)]
#[template(path = "manual/mnemonic.html")]
struct MnemonicPage<'a> {
    context: ManualContext<'a>,
    article: Article,
    forms: Vec<WordForm>,
    total: usize,
    pager: Pager,
}

#[derive(Template)]
#[template(path = "manual/patterns.html")]
struct PatternsPage<'a> {
    context: ManualContext<'a>,
    word: &'a str,
    patterns: Vec<SelectionPattern>,
    total: usize,
    pager: Pager,
}

pub(super) fn render(context: ManualContext<'_>) -> Result<Page> {
    let (manual, params) = (context.manual, context.params());
    let (word, processor) = (manual.word(&context.topic.name)?, context.processor()?);
    let (title, on) = (word.spelling(), processor.as_ref());
    if params.patterns {
        let paging = context.paging(PATTERNS_PER_PAGE);
        let (patterns, total) = manual.word_patterns(&word, on, paging.offset, paging.limit);
        let pager = context.pager(paging, total);
        return context.page(title, &PatternsPage { context, word: title, patterns, total, pager });
    }
    let paging = context.paging(FORMS_PER_PAGE);
    let (forms, total) = manual.word_forms(&word, on, &params.q, paging.offset, paging.limit);
    let (article, pager) = (manual.article(&word, on), context.pager(paging, total));
    context.page(title, &MnemonicPage { context, article, forms, total, pager })
}

impl MnemonicPage<'_> {
    fn starts_open(&self, form: &Form) -> bool {
        self.forms.len() <= MOST_OPEN_FORMS || self.forms[0].form.record == form.record
    }

    fn is_mnemonic(&self) -> bool {
        self.article.word == self.article.entry.name
    }

    /// Links to the mnemonics other than itself that the word can mean.
    fn meanings(&self) -> Markup {
        let others = self.article.meanings.iter().filter(|name| **name != self.article.word);
        Markup::list(others.map(|name| self.context.mnemonic(name)))
    }

    fn patterns_url(&self) -> String {
        let ManualParams { cpu, features, .. } = self.context.params().clone();
        let params = ManualParams { cpu, features, patterns: true, ..ManualParams::default() };
        self.context.url(&Topic { params, ..self.context.topic.clone() })
    }

    /// Sums up a form's CPUs in a few words.
    fn some_cpus(&self, listed: &WordForm) -> String {
        match listed.cpus_from {
            Basis::Untold => "CPUs unknown".to_owned(),
            _ => self.context.some_cpus(&listed.form.availability.cpus),
        }
    }

    /// Says where a form's needs come from, unless that is its own record.
    fn basis(&self, listed: &WordForm) -> Option<&'static str> {
        match listed.cpus_from {
            _ if listed.form.availability.needs.is_empty() => None,
            Basis::Patterns => Some("as the patterns that select it do"),
            Basis::Siblings => Some("as forms like it do; its own record names no feature"),
            _ => None,
        }
    }

    /// Sums up a form's latency under all models, with a link to the table on its record's page.
    fn cost(&self, form: &Form) -> Option<Markup> {
        let ManualContext { links, target, manual, .. } = self.context;
        let costs = manual.costs(manual.isa().find(&form.record)?);
        let latencies = costs.iter().filter_map(|it| it.cost.latency);
        let (least, most) = latencies.clone().min().zip(latencies.clone().max())?;
        let range = if least == most { least.to_string() } else { format!("{least} to {most}") };
        let text = format!("latency {range} under {}", format::count(latencies.count(), "model"));
        Some(Markup::of_link(&(links.record(&form.record, target) + "#record-cost"), &text))
    }

    /// Forms without bits often differ only in their operands' types.
    fn types(&self, form: &Form) -> String {
        let types: Vec<String> = form.operands.iter().map(|it| it.r#type.clone()).collect();
        format::some_of(&types)
    }

    fn diagram(&self, form: &Form) -> Markup {
        let (links, is_bytewise) = (self.context.links, self.context.manual.isa().is_bytewise());
        form.diagram.as_ref().map(|it| diagram::draw(links, it, is_bytewise)).unwrap_or_default()
    }

    fn bits(&self, form: &Form, operand: &FormOperand) -> String {
        let is_bytewise = self.context.manual.isa().is_bytewise();
        let bits = form.diagram.as_ref().map(|it| diagram::bits_of(it, &operand.name, is_bytewise));
        bits.unwrap_or_default()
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

    fn example(&self, example: &Example, llvm_mc: &Option<String>) -> Markup {
        let mut markup = Markup::default();
        markup.tag("<code><b>").text(&example.text).tag("</b></code> <code class=\"bytes\">");
        markup.text(&example.bytes.to_string()).tag("</code> <span class=\"muted\">");
        if let Some(options) = llvm_mc {
            markup.tag("with <code class=\"command\">llvm-mc ").text(options).tag("</code>");
        } else if !example.cpu.is_empty() {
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
        Markup::list(self.article.entry.formats.iter().map(|name| {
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
            self.article
                .entry
                .intrinsics
                .iter()
                .map(|it| Markup::of_link(&url(&it.record), &it.name)),
        )
    }
}
