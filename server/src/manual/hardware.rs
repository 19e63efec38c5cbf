//! The pages of registers and their classes, of features and of CPUs.

use askama::Template;
use tdgrok_isa::manual::{
    CpuEntry, FeatureEntry, IndexFilter, IndexRow, Mnemonic, RegisterClassEntry, RegisterEntry,
};

use super::reader::Reader;
use super::{Params, Section, Topic};
use crate::error::Result;
use crate::format;
use crate::frame::Page;
use crate::markup::Markup;
use crate::parts::Pager;

/// AMDGPU has registers that are in dozens of classes.
const MOST_CLASSES: usize = 3;

#[derive(Template)]
#[template(path = "manual/registers.html")]
struct RegistersPage<'a> {
    at: Reader<'a>,
    /// The class that the page is about, or else those that it lists.
    class: Option<RegisterClassEntry>,
    classes: Vec<RegisterClassEntry>,
    total: usize,
    rows: Vec<RegisterEntry>,
    pager: Pager,
}

#[derive(Template)]
#[template(path = "manual/features.html")]
struct FeaturesPage<'a> {
    at: Reader<'a>,
    rows: Vec<FeatureEntry>,
}

#[derive(Template)]
#[template(path = "manual/feature.html")]
struct FeaturePage<'a> {
    at: Reader<'a>,
    feature: FeatureEntry,
    mnemonics: Vec<IndexRow>,
}

#[derive(Template)]
#[template(path = "manual/cpus.html")]
struct CpusPage<'a> {
    at: Reader<'a>,
    rows: Vec<CpuEntry>,
}

#[derive(Template)]
#[template(path = "manual/cpu.html")]
struct CpuPage<'a> {
    at: Reader<'a>,
    cpu: CpuEntry,
    mnemonics: Vec<&'a Mnemonic>,
}

pub(super) fn registers(at: Reader<'_>) -> Result<Page> {
    let (name, text) = (&at.topic.name, &at.params().q);
    let class = (!name.is_empty()).then(|| at.manual.register_class(name)).transpose()?;
    let lists_classes = class.is_none() && at.params().start == 0;
    let classes = if lists_classes { at.manual.register_classes(text) } else { Vec::new() };
    let rows = at.manual.registers(text, name)?;
    let (total, (rows, pager)) = (rows.len(), at.paged(rows));
    let title = class.as_ref().map_or("Registers", |class| &class.name).to_owned();
    at.page(&title, &RegistersPage { at, class, classes, total, rows, pager })
}

pub(super) fn features(at: Reader<'_>) -> Result<Page> {
    let rows = at.manual.features(&at.params().q, at.processor()?.as_ref());
    at.page("Features", &FeaturesPage { at, rows })
}

pub(super) fn feature(at: Reader<'_>) -> Result<Page> {
    let feature = at.manual.feature(&at.topic.name)?;
    let filter = IndexFilter { feature: &feature.name, ..IndexFilter::default() };
    let mnemonics = at.manual.index(&filter)?;
    at.page(&feature.name.clone(), &FeaturePage { at, feature, mnemonics })
}

pub(super) fn cpus(at: Reader<'_>) -> Result<Page> {
    let rows = at.manual.cpus(&at.params().q, &at.params().feature)?;
    at.page("CPUs", &CpusPage { at, rows })
}

pub(super) fn cpu(at: Reader<'_>) -> Result<Page> {
    let cpu = at.manual.cpu(&at.topic.name)?;
    let processor = at.manual.processor(&cpu.name, "")?;
    let mnemonics = at.manual.mnemonics_on(&processor);
    at.page(&cpu.name.clone(), &CpuPage { at, cpu, mnemonics })
}

impl Reader<'_> {
    fn opcodes_url(&self, cpu: &CpuEntry) -> Option<String> {
        let has_maps = !self.manual.format_names().is_empty();
        has_maps.then(|| self.url(&Topic::named(Section::Opcodes, &cpu.name)))
    }

    /// A link to what a CPU changes from the one that is most like it.
    fn changes(&self, cpu: &CpuEntry) -> Markup {
        let link =
            |from: &String| Markup::of_link(&self.url(&Topic::comparison(from, &cpu.name)), from);
        cpu.nearest_earlier.as_ref().map(link).unwrap_or_default()
    }
}

impl RegistersPage<'_> {
    fn classes_of(&self, register: &RegisterEntry) -> Markup {
        let shown = register.classes.iter().take(MOST_CLASSES);
        let mut markup = Markup::list(shown.map(|class| self.at.class(class)));
        if register.classes.len() > MOST_CLASSES {
            markup.tag(" +").number((register.classes.len() - MOST_CLASSES) as u32);
        }
        markup
    }

    fn users_url(&self, class: &RegisterClassEntry) -> String {
        self.at.index_url(Params { class: class.name.clone(), ..Params::default() })
    }
}

impl CpuPage<'_> {
    fn index_url(&self) -> String {
        self.at.index_url(Params { cpu: self.cpu.name.clone(), ..Params::default() })
    }
}
