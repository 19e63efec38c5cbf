//! What every page of a manual needs: its links, and the lists that they come in.

use askama::Template;
use tdgrok_isa::Place;
use tdgrok_isa::manual::{Manual, Need, Processor};
use tdgrok_store::Paging;

use crate::addresses::{Links, ManualParams, ManualSection, Topic, View};
use crate::error::Result;
use crate::format;
use crate::layout::Page;
use crate::markup::Markup;
use crate::parts::{Pager, place_link};

const ROWS_PER_PAGE: usize = 500;

/// The manual and the topic that a page is drawn from.
#[derive(Clone, Copy)]
pub(super) struct ManualContext<'a> {
    pub(super) links: Links<'a>,
    pub(super) target: &'a str,
    pub(super) manual: &'a Manual,
    pub(super) topic: &'a Topic,
}

impl<'a> ManualContext<'a> {
    pub(super) fn page(&self, title: &str, body: &impl Template) -> Result<Page> {
        Page::new(format!("{title} · {} manual", self.target), body)
    }

    pub(super) fn is_live(&self) -> bool {
        self.links.addresses.is_live()
    }

    pub(super) fn params(&self) -> &'a ManualParams {
        &self.topic.params
    }

    /// Gives `None` unless the URL names a CPU or features.
    pub(super) fn processor(&self) -> Result<Option<Processor>> {
        let ManualParams { cpu, features, .. } = self.params();
        Ok(self.manual.chosen_processor(cpu, features)?)
    }

    /// The part of a long list that this page shows. A mirror's page shows the whole list, so that
    /// its script can filter all of it.
    pub(super) fn paging(&self, length: usize) -> Paging {
        Paging {
            offset: self.params().start,
            limit: if self.is_live() { length } else { usize::MAX },
        }
    }

    pub(super) fn paged<T>(&self, rows: Vec<T>) -> (Vec<T>, Pager) {
        let paging = self.paging(ROWS_PER_PAGE);
        let page = paging.of(rows);
        (page.items, self.pager(paging, page.total))
    }

    pub(super) fn pager(&self, paging: Paging, total: usize) -> Pager {
        Pager::new(paging, total, |start| self.url(&self.topic.starting_at(start)))
    }

    pub(super) fn url(&self, topic: &Topic) -> String {
        self.links.to(View::Manual(self.target, topic))
    }

    pub(super) fn section_url(&self, section: ManualSection) -> String {
        self.url(&Topic::of(section))
    }

    /// The form of filters leads back to this page, without its present filters.
    pub(super) fn action(&self) -> String {
        self.url(&Topic::named(self.topic.section, &self.topic.name))
    }

    /// The tabs at the top: each title and URL, and whether it is the current one.
    pub(super) fn tabs(&self) -> Vec<(&'static str, String, bool)> {
        let sections = ManualSection::ALL.into_iter().filter(|section| match section {
            ManualSection::Compare => self.is_live() && self.manual.isa().cpu_names().len() > 1,
            ManualSection::Opcodes => !self.manual.format_names().is_empty(),
            _ => true,
        });
        sections.map(|it| (it.title(), self.section_url(it), it == self.topic.section)).collect()
    }

    /// A mnemonic's page keeps the CPU that this page is about.
    pub(super) fn mnemonic(&self, name: &str) -> Markup {
        let ManualParams { cpu, features, .. } = self.params();
        self.mnemonic_on(name, cpu, features)
    }

    pub(super) fn mnemonic_on(&self, name: &str, cpu: &str, features: &str) -> Markup {
        let mut topic = Topic::mnemonic(name);
        if self.is_live() {
            (topic.params.cpu, topic.params.features) = (cpu.to_owned(), features.to_owned());
        }
        Markup::of_link(&self.url(&topic), name)
    }

    /// A register is in the same section as its classes.
    pub(super) fn class(&self, name: &str) -> Markup {
        self.named(ManualSection::Registers, name)
    }

    pub(super) fn feature(&self, name: &str) -> Markup {
        self.named(ManualSection::Features, name)
    }

    pub(super) fn cpu(&self, name: &str) -> Markup {
        self.named(ManualSection::Cpus, name)
    }

    pub(super) fn features(&self, names: &[String]) -> Markup {
        Markup::list(names.iter().map(|name| self.feature(name)))
    }

    pub(super) fn cpus(&self, names: &[String]) -> Markup {
        Markup::list(names.iter().map(|name| self.cpu(name)))
    }

    pub(super) fn records(&self, names: &[String]) -> Markup {
        Markup::list(names.iter().map(|name| self.record(name)))
    }

    pub(super) fn record(&self, name: &str) -> Markup {
        Markup::of_link(&self.links.record(name, self.target), name)
    }

    pub(super) fn source(&self, place: &Place) -> Markup {
        place_link(self.links, &place.path, place.line)
    }

    pub(super) fn any_source(&self, place: &Option<Place>) -> Markup {
        place.as_ref().map(|place| self.source(place)).unwrap_or_default()
    }

    /// Sums up a list of CPUs in a few words.
    pub(super) fn some_cpus(&self, names: &[String]) -> String {
        match names.len() {
            count if count == self.manual.isa().cpu_names().len() => "every CPU".to_owned(),
            0 => "no CPU by default".to_owned(),
            _ => format::some_of(names),
        }
    }

    pub(super) fn is_every_cpu(&self, names: &[String]) -> bool {
        names.len() == self.manual.isa().cpu_names().len()
    }

    /// Draws each condition with its features linked, and then its predicate.
    pub(super) fn requirements(&self, needs: &[Need]) -> Markup {
        let mut markup = Markup::default();
        for (index, need) in needs.iter().enumerate() {
            markup.tag(if index == 0 { "" } else { "; " });
            for piece in need.brief().split_inclusive([' ', '(', ')']) {
                let word = piece.trim_end_matches([' ', '(', ')']);
                if need.features.iter().any(|feature| feature == word) {
                    markup.append(&self.feature(word)).text(&piece[word.len()..]);
                } else {
                    markup.text(piece);
                }
            }
            if need.brief() != need.predicate && !need.predicate.contains('<') {
                markup.tag(" <span class=\"muted\">(").text(&need.predicate).tag(")</span>");
            }
        }
        markup
    }

    /// Links to the index of instructions, narrowed by `params`.
    pub(super) fn index_url(&self, params: ManualParams) -> String {
        self.url(&Topic { params, ..Topic::of(ManualSection::Instructions) })
    }

    /// Draws the options of a `<select>`.
    pub(super) fn options<T: AsRef<str>>(
        &self,
        names: impl IntoIterator<Item = T>,
        chosen: &str,
    ) -> Markup {
        let mut markup = Markup::default();
        for name in names {
            let is_chosen = name.as_ref().eq_ignore_ascii_case(chosen.trim());
            markup.tag(if is_chosen { "<option selected>" } else { "<option>" });
            markup.text(name.as_ref()).tag("</option>");
        }
        markup
    }

    pub(super) fn cpu_options(&self, chosen: &str) -> Markup {
        let names = self.manual.isa().cpu_names();
        self.options(names.filter(|name| !name.is_empty()), chosen)
    }

    pub(super) fn feature_options(&self, chosen: &str) -> Markup {
        let names = self.manual.isa().feature_names();
        self.options(names.collect::<std::collections::BTreeSet<_>>(), chosen)
    }

    fn named(&self, section: ManualSection, name: &str) -> Markup {
        match name {
            "" => Markup::default(),
            name => Markup::of_link(&self.url(&Topic::named(section, name)), name),
        }
    }
}
