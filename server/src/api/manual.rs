//! The instruction set manual.

use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::response::Response;
use serde::{Deserialize, Serialize};
use tdgrok_isa::ModelEntry;
use tdgrok_isa::manual::{
    Article, Changes, CpuEntry, FeatureEntry, IndexFilter, IndexRow, Manual, OpcodeTable,
    Processor, RegisterClassEntry, RegisterEntry, RegisterPage, SelectionPattern, WordForm,
};
use utoipa::{IntoParams, ToSchema};

use super::paging::{Extent, PageParams};
use super::reply::json;
use crate::addresses::{NameSegment, ProjectSegment, TargetSegment};
use crate::app::App;
use crate::error::{Error, Result};
use crate::request::{Path, ProjectContext, Query};

/// Extracts the project and the target that the route names.
pub(super) struct InManual {
    context: ProjectContext,
    target: String,
}

#[derive(Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(default)]
pub(super) struct OnProcessor {
    /// Only what this CPU has.
    cpu: String,
    /// Changes to the CPU's features, such as `+zba,-c`.
    features: String,
}

#[derive(Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(default)]
pub(super) struct Containing {
    /// Part of a name, in any letter case.
    q: String,
}

#[derive(Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(default)]
pub(super) struct WithFeature {
    /// Only instructions that ask for this feature or for what it implies, or CPUs that have it.
    feature: String,
}

#[derive(Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(default)]
pub(super) struct WithChanges {
    /// Changes to each CPU's features, such as `+zba,-c`.
    features: String,
}

#[derive(Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(default)]
pub(super) struct InFormat {
    /// Only this format, such as `SOP2`.
    format: String,
}

#[derive(Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(default)]
pub(super) struct InClass {
    /// Only instructions with an operand of this register class, or the registers in it.
    class: String,
}

#[derive(Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(default)]
struct WithFlag {
    /// Only instructions with this flag, such as `mayLoad`.
    flag: String,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct TwoCpus {
    from: String,
    to: String,
    /// Changes to the features of `from`.
    #[serde(default)]
    from_features: String,
    /// Changes to the features of `to`.
    #[serde(default)]
    to_features: String,
}

#[derive(Deserialize)]
pub(super) struct InstructionFilters {
    #[serde(flatten)]
    containing: Containing,
    #[serde(flatten)]
    on: OnProcessor,
    #[serde(flatten)]
    with_feature: WithFeature,
    #[serde(flatten)]
    in_format: InFormat,
    #[serde(flatten)]
    with_flag: WithFlag,
    #[serde(flatten)]
    in_class: InClass,
}

#[derive(Serialize, ToSchema)]
struct MnemonicReply {
    #[serde(flatten)]
    article: Article,
    #[serde(flatten)]
    extent: Extent,
    forms: Vec<WordForm>,
}

#[derive(Serialize, ToSchema)]
struct PatternList {
    #[serde(flatten)]
    extent: Extent,
    patterns: Vec<SelectionPattern>,
}

#[derive(Serialize, ToSchema)]
struct OpcodeMaps {
    cpu: String,
    /// Whether the maps have every extension too, as they do unless a CPU or features are named.
    every_extension: bool,
    #[serde(flatten)]
    extent: Extent,
    maps: Vec<OpcodeTable>,
}

/// Declares the reply that is one page of a list, and `of`, which cuts that page out.
macro_rules! lists {
    ($($reply:ident { $member:ident: $item:ty })*) => {$(
        #[derive(Serialize, ToSchema)]
        struct $reply {
            #[serde(flatten)]
            extent: Extent,
            $member: Vec<$item>,
        }

        impl $reply {
            fn of(all: Vec<$item>, page: &PageParams) -> Result<Response> {
                let page = page.paging()?.of(all);
                json($reply { extent: Extent::of(&page), $member: page.items })
            }
        }
    )*};
}

lists! {
    InstructionList { instructions: IndexRow }
    RegisterList { registers: RegisterEntry }
    RegisterClassList { classes: RegisterClassEntry }
    FeatureList { features: FeatureEntry }
    CpuList { cpus: CpuEntry }
    ModelList { models: ModelEntry }
}

/// The mnemonics that have a form which passes every filter
#[utoipa::path(get, path = "/api/v1/projects/{project}/manual/{target}/instructions", tag = "Manual",
    params(ProjectSegment, TargetSegment, Containing, OnProcessor, WithFeature, InFormat, WithFlag, InClass, PageParams),
    responses((status = 200, body = InstructionList), (status = 404, description = "A filter names what the target lacks")))]
pub(super) fn instructions(
    in_manual: InManual,
    Query(filters): Query<InstructionFilters>,
    Query(page): Query<PageParams>,
) -> Result<Response> {
    let manual = in_manual.open()?;
    let processor = filters.on.processor(&manual)?;
    let filter = IndexFilter {
        text: &filters.containing.q,
        processor: processor.as_ref(),
        feature: &filters.with_feature.feature,
        format: &filters.in_format.format,
        flag: &filters.with_flag.flag,
        class: &filters.in_class.class,
    };
    InstructionList::of(manual.index(&filter)?, &page)
}

/// A word: the forms that it can mean, with their operands, bits and examples, and its patterns and intrinsics
#[utoipa::path(get, path = "/api/v1/projects/{project}/manual/{target}/instructions/{name}", tag = "Manual",
    params(ProjectSegment, TargetSegment, ("name" = String, Path, description = "A mnemonic, an alias or an instruction record"), OnProcessor, Containing, PageParams),
    responses((status = 200, body = MnemonicReply), (status = 404, description = "There is no such mnemonic")))]
pub(super) fn mnemonic(
    in_manual: InManual,
    Path(NameSegment { name }): Path<NameSegment>,
    Query(on): Query<OnProcessor>,
    Query(Containing { q }): Query<Containing>,
    Query(page): Query<PageParams>,
) -> Result<Response> {
    let manual = in_manual.open()?;
    let (paging, word, on) = (page.paging()?, manual.word(&name)?, on.processor(&manual)?);
    let (forms, total) = manual.word_forms(&word, on.as_ref(), &q, paging.offset, paging.limit);
    let article = manual.article(&word, on.as_ref());
    json(MnemonicReply { article, extent: Extent::at(paging, total), forms })
}

/// All the patterns that select what a word can mean
#[utoipa::path(get, path = "/api/v1/projects/{project}/manual/{target}/instructions/{name}/patterns", tag = "Manual",
    params(ProjectSegment, TargetSegment, ("name" = String, Path, description = "A mnemonic, an alias or an instruction record"), OnProcessor, PageParams),
    responses((status = 200, body = PatternList), (status = 404, description = "There is no such mnemonic")))]
pub(super) fn patterns(
    in_manual: InManual,
    Path(NameSegment { name }): Path<NameSegment>,
    Query(on): Query<OnProcessor>,
    Query(page): Query<PageParams>,
) -> Result<Response> {
    let manual = in_manual.open()?;
    let (paging, word, on) = (page.paging()?, manual.word(&name)?, on.processor(&manual)?);
    let (patterns, total) = manual.word_patterns(&word, on.as_ref(), paging.offset, paging.limit);
    json(PatternList { extent: Extent::at(paging, total), patterns })
}

/// Registers; tuples are listed only with their class
#[utoipa::path(get, path = "/api/v1/projects/{project}/manual/{target}/registers", tag = "Manual",
    params(ProjectSegment, TargetSegment, Containing, InClass, PageParams), responses((status = 200, body = RegisterList)))]
pub(super) fn registers(
    in_manual: InManual,
    Query(Containing { q }): Query<Containing>,
    Query(InClass { class }): Query<InClass>,
    Query(page): Query<PageParams>,
) -> Result<Response> {
    let manual = in_manual.open()?;
    RegisterList::of(manual.registers(&q, &class)?, &page)
}

/// A register or a tuple: its numbers, what overlaps it, and its classes and calling conventions
#[utoipa::path(get, path = "/api/v1/projects/{project}/manual/{target}/registers/{name}", tag = "Manual",
    params(ProjectSegment, TargetSegment, ("name" = String, Path, description = "Its name, a way to write it, or its number")),
    responses((status = 200, body = RegisterPage), (status = 404, description = "There is no such register")))]
pub(super) fn register(
    in_manual: InManual,
    Path(NameSegment { name }): Path<NameSegment>,
) -> Result<Response> {
    json(in_manual.open()?.register(&name)?)
}

/// Scheduling models, with their CPUs and resources
#[utoipa::path(get, path = "/api/v1/projects/{project}/manual/{target}/models", tag = "Manual",
    params(ProjectSegment, TargetSegment, PageParams), responses((status = 200, body = ModelList)))]
pub(super) fn models(in_manual: InManual, Query(page): Query<PageParams>) -> Result<Response> {
    ModelList::of(in_manual.open()?.isa().models(), &page)
}

/// Register classes
#[utoipa::path(get, path = "/api/v1/projects/{project}/manual/{target}/register-classes", tag = "Manual",
    params(ProjectSegment, TargetSegment, Containing, PageParams), responses((status = 200, body = RegisterClassList)))]
pub(super) fn register_classes(
    in_manual: InManual,
    Query(Containing { q }): Query<Containing>,
    Query(page): Query<PageParams>,
) -> Result<Response> {
    let manual = in_manual.open()?;
    RegisterClassList::of(manual.register_classes(&q), &page)
}

/// Features, with what they imply and the CPUs that have them
#[utoipa::path(get, path = "/api/v1/projects/{project}/manual/{target}/features", tag = "Manual",
    params(ProjectSegment, TargetSegment, Containing, OnProcessor, PageParams), responses((status = 200, body = FeatureList)))]
pub(super) fn features(
    in_manual: InManual,
    Query(Containing { q }): Query<Containing>,
    Query(on): Query<OnProcessor>,
    Query(page): Query<PageParams>,
) -> Result<Response> {
    let manual = in_manual.open()?;
    FeatureList::of(manual.features(&q, on.processor(&manual)?.as_ref()), &page)
}

/// CPUs, with their features
#[utoipa::path(get, path = "/api/v1/projects/{project}/manual/{target}/cpus", tag = "Manual",
    params(ProjectSegment, TargetSegment, Containing, WithFeature, WithChanges, PageParams), responses((status = 200, body = CpuList)))]
pub(super) fn cpus(
    in_manual: InManual,
    Query(Containing { q }): Query<Containing>,
    Query(WithFeature { feature }): Query<WithFeature>,
    Query(WithChanges { features }): Query<WithChanges>,
    Query(page): Query<PageParams>,
) -> Result<Response> {
    let manual = in_manual.open()?;
    let mut cpus = manual.cpus(&q, &feature)?;
    for cpu in cpus.iter_mut().filter(|it| !features.is_empty() && !it.name.is_empty()) {
        *cpu = manual.changed_cpu(&cpu.name, &features)?;
    }
    CpuList::of(cpus, &page)
}

/// Each format's opcodes on one CPU: taken, colliding, owned by another format, or free
#[utoipa::path(get, path = "/api/v1/projects/{project}/manual/{target}/opcodes", tag = "Manual",
    params(ProjectSegment, TargetSegment, OnProcessor, InFormat, PageParams),
    responses((status = 200, body = OpcodeMaps), (status = 404, description = "There is no such CPU or format")))]
pub(super) fn opcode_maps(
    in_manual: InManual,
    Query(OnProcessor { cpu, features }): Query<OnProcessor>,
    Query(InFormat { format }): Query<InFormat>,
    Query(page): Query<PageParams>,
) -> Result<Response> {
    let manual = in_manual.open()?;
    let on = manual.widest_processor(&cpu, &features)?;
    let page = page.paging()?.of(manual.opcode_tables(&on, &format)?);
    json(OpcodeMaps {
        every_extension: on.has_every_extension(),
        cpu: on.cpu,
        extent: Extent::of(&page),
        maps: page.items,
    })
}

/// Two CPUs compared: the mnemonics that were added, removed, re-encoded or renamed
#[utoipa::path(get, path = "/api/v1/projects/{project}/manual/{target}/compare", tag = "Manual",
    params(ProjectSegment, TargetSegment, TwoCpus),
    responses((status = 200, body = Changes), (status = 404, description = "There is no such CPU")))]
pub(super) fn compare_cpus(
    in_manual: InManual,
    Query(TwoCpus { from, to, from_features, to_features }): Query<TwoCpus>,
) -> Result<Response> {
    let manual = in_manual.open()?;
    let from = manual.processor(&from, &from_features)?;
    json(manual.changes(&from, &manual.processor(&to, &to_features)?))
}

impl FromRequestParts<Arc<App>> for InManual {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<InManual> {
        let context = ProjectContext::from_request_parts(parts, app).await?;
        let Path(TargetSegment { target }) = Path::from_request_parts(parts, app).await?;
        Ok(InManual { context, target })
    }
}

impl InManual {
    /// The extractor leaves this to the handler, since it can take seconds.
    fn open(&self) -> Result<Arc<Manual>> {
        let snapshot = &self.context.snapshot;
        Ok(snapshot.evaluations().manual(snapshot.roots().named(&self.target)?)?)
    }
}

impl OnProcessor {
    /// Gives `None` unless a CPU or features are named.
    fn processor(&self, manual: &Manual) -> Result<Option<Processor>> {
        Ok(manual.chosen_processor(&self.cpu, &self.features)?)
    }
}
