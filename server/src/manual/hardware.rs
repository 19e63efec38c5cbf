//! The pages of registers and their classes, of features and of CPUs.

use askama::Template;
use tdgrok_isa::manual::{
    CpuEntry, FeatureEntry, IndexFilter, IndexRow, Mnemonic, RegisterClassEntry, RegisterEntry,
    RegisterPage,
};

use super::context::ManualContext;
use super::register;
use crate::addresses::{ManualParams, ManualSection, Topic};
use crate::error::Result;
use crate::format;
use crate::layout::Page;
use crate::markup::Markup;
use crate::parts::Pager;

/// AMDGPU has registers that are in dozens of classes.
const MOST_CLASSES: usize = 3;

#[derive(Template)]
#[template(path = "manual/registers.html")]
struct RegistersPage<'a> {
    context: ManualContext<'a>,
    /// The page is either about this one class, or lists `classes`.
    class: Option<RegisterClassEntry>,
    classes: Vec<RegisterClassEntry>,
    total: usize,
    rows: Vec<RegisterEntry>,
    pager: Pager,
}

#[derive(Template)]
#[template(path = "manual/features.html")]
struct FeaturesPage<'a> {
    context: ManualContext<'a>,
    rows: Vec<FeatureEntry>,
}

#[derive(Template)]
#[template(path = "manual/feature.html")]
struct FeaturePage<'a> {
    context: ManualContext<'a>,
    feature: FeatureEntry,
    mnemonics: Vec<IndexRow>,
}

#[derive(Template)]
#[template(path = "manual/cpus.html")]
struct CpusPage<'a> {
    context: ManualContext<'a>,
    rows: Vec<CpuEntry>,
}

#[derive(Template)]
#[template(path = "manual/cpu.html")]
struct CpuPage<'a> {
    context: ManualContext<'a>,
    cpu: CpuEntry,
    mnemonics: Vec<&'a Mnemonic>,
}

pub(super) fn registers(context: ManualContext<'_>) -> Result<Page> {
    let (name, text) = (&context.topic.name, &context.params().q);
    // A class is found in any letter case too, but a register's very name comes before that.
    let is_register =
        |it: &RegisterPage| it.name == *name || context.manual.register_class(name).is_err();
    if let Some(register) = context.manual.register(name).ok().filter(is_register) {
        return register::render(context, register);
    }
    let class = (!name.is_empty()).then(|| context.manual.register_class(name)).transpose()?;
    let lists_classes = class.is_none() && context.params().start == 0;
    let classes = if lists_classes { context.manual.register_classes(text) } else { Vec::new() };
    let rows = context.manual.registers(text, name)?;
    let (total, (rows, pager)) = (rows.len(), context.paged(rows));
    let title = class.as_ref().map_or("Registers", |class| &class.name).to_owned();
    context.page(&title, &RegistersPage { context, class, classes, total, rows, pager })
}

pub(super) fn features(context: ManualContext<'_>) -> Result<Page> {
    let rows = context.manual.features(&context.params().q, context.processor()?.as_ref());
    context.page("Features", &FeaturesPage { context, rows })
}

pub(super) fn feature(context: ManualContext<'_>) -> Result<Page> {
    let feature = context.manual.feature(&context.topic.name)?;
    let filter = IndexFilter { feature: &feature.name, ..IndexFilter::default() };
    let mnemonics = context.manual.index(&filter)?;
    context.page(&feature.name.clone(), &FeaturePage { context, feature, mnemonics })
}

pub(super) fn cpus(context: ManualContext<'_>) -> Result<Page> {
    let rows = context.manual.cpus(&context.params().q, &context.params().feature)?;
    context.page("CPUs", &CpusPage { context, rows })
}

pub(super) fn cpu(context: ManualContext<'_>) -> Result<Page> {
    let changes = &context.params().features;
    let cpu = context.manual.changed_cpu(&context.topic.name, changes)?;
    let processor = context.manual.processor(&cpu.name, changes)?;
    let mnemonics = context.manual.mnemonics_on(&processor);
    context.page(&cpu.name.clone(), &CpuPage { context, cpu, mnemonics })
}

impl ManualContext<'_> {
    fn opcodes_url(&self, cpu: &CpuEntry) -> Option<String> {
        let has_maps = !self.manual.format_names().is_empty();
        has_maps.then(|| self.url(&Topic::named(ManualSection::Opcodes, &cpu.name)))
    }

    /// Links to the comparison of a CPU with the earlier one that is most like it.
    fn changes(&self, cpu: &CpuEntry) -> Markup {
        let link =
            |from: &String| Markup::of_link(&self.url(&Topic::comparison(from, &cpu.name)), from);
        cpu.nearest_earlier.as_ref().map(link).unwrap_or_default()
    }
}

impl RegistersPage<'_> {
    fn classes_of(&self, register: &RegisterEntry) -> Markup {
        let links = |names: &[String]| Markup::list(names.iter().map(|it| self.context.class(it)));
        let (shown, others) = register.classes.split_at(register.classes.len().min(MOST_CLASSES));
        let mut markup = links(shown);
        if !others.is_empty() {
            markup.tag("<details><summary>").number(others.len() as u32).tag(" more</summary>");
            markup.text(&others.join(", ")).tag("</details>");
        }
        markup
    }

    fn users_url(&self, class: &RegisterClassEntry) -> String {
        self.context
            .index_url(ManualParams { class: class.name.clone(), ..ManualParams::default() })
    }
}

impl CpuPage<'_> {
    fn model(&self) -> Option<Markup> {
        let mut models = self.context.manual.isa().models().into_iter();
        models.find(|it| it.cpus.contains(&self.cpu.name)).map(|it| self.context.model(&it.name))
    }

    fn index_url(&self) -> String {
        let (cpu, features) = (self.cpu.name.clone(), self.context.params().features.clone());
        self.context.index_url(ManualParams { cpu, features, ..ManualParams::default() })
    }
}
