//! The instruction set manual, and two projects compared.

use axum::response::Response;
use serde::{Deserialize, Serialize};
use tdgrok_isa::manual::{
    Comparison, CpuEntry, Entry, FeatureEntry, Form, IndexFilter, IndexRow, OpcodeMap, Processor,
    RegisterClassEntry, RegisterEntry,
};
use tdgrok_store::{DiffTotals, RecordDiff};
use utoipa::{IntoParams, ToSchema};

use super::{Extent, InProject, PageParams, json, paging};
use crate::call::Call;
use crate::error::{Error, Result};
use crate::manual::Book;
use crate::pages::diff::DiffParams;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
#[expect(dead_code, reason = "it only describes the path; `Book::of_call` reads it")]
struct InManual {
    /// One of the names at `/api/v1/projects`.
    project: String,
    /// A target that has an instruction set.
    target: String,
}

#[derive(Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(default)]
struct OnProcessor {
    /// Only what this CPU has.
    cpu: String,
    /// Changes to the CPU's features, such as `+zba,-c`.
    features: String,
}

#[derive(Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(default)]
struct Containing {
    /// Part of a name, in any letter case.
    q: String,
}

#[derive(Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(default)]
struct WithFeature {
    /// Only instructions that ask for this feature, or CPUs that have it.
    feature: String,
}

#[derive(Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(default)]
struct InFormat {
    /// Only this format, such as `SOP2`.
    format: String,
}

#[derive(Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(default)]
struct InClass {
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
struct TwoCpus {
    from: String,
    to: String,
    /// Changes to the features of `from`.
    #[serde(default)]
    from_features: String,
    /// Changes to the features of `to`.
    #[serde(default)]
    to_features: String,
}

#[derive(Serialize, ToSchema)]
struct MnemonicReply {
    #[serde(flatten)]
    entry: Entry,
    #[serde(flatten)]
    extent: Extent,
    forms: Vec<Form>,
}

#[derive(Serialize, ToSchema)]
struct OpcodeMaps {
    cpu: String,
    #[serde(flatten)]
    extent: Extent,
    maps: Vec<OpcodeMap>,
}

#[derive(Serialize, ToSchema)]
struct ProjectDiff {
    from: String,
    /// Of all the records that pass the filters, whatever `change` is.
    totals: DiffTotals,
    #[serde(flatten)]
    extent: Extent,
    records: Vec<RecordDiff>,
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
            fn of(call: &Call, all: Vec<$item>) -> Result<Response> {
                let page = paging(call)?.of(all);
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
}

/// The mnemonics that have a form which passes every filter
#[utoipa::path(get, path = "/api/v1/projects/{project}/manual/{target}/instructions", tag = "Manual",
    params(InManual, Containing, OnProcessor, WithFeature, InFormat, WithFlag, InClass, PageParams),
    responses((status = 200, body = InstructionList), (status = 404, description = "A filter names what the target lacks")))]
pub(super) fn instructions(call: &Call) -> Result<Response> {
    let book = Book::of_call(call)?;
    let (Containing { q }, WithFeature { feature }) = (call.params()?, call.params()?);
    let (InFormat { format }, WithFlag { flag }) = (call.params()?, call.params()?);
    let (InClass { class }, processor) = (call.params()?, processor(call, &book)?);
    let filter = IndexFilter {
        text: &q,
        processor: processor.as_ref(),
        feature: &feature,
        format: &format,
        flag: &flag,
        class: &class,
    };
    InstructionList::of(call, book.manual.index(&filter)?)
}

/// A mnemonic: its forms, with their operands, bits and examples, and its patterns and intrinsics
#[utoipa::path(get, path = "/api/v1/projects/{project}/manual/{target}/instructions/{name}", tag = "Manual",
    params(InManual, ("name" = String, Path, description = "A mnemonic, an alias or an instruction record"), OnProcessor, PageParams),
    responses((status = 200, body = MnemonicReply), (status = 404, description = "There is no such mnemonic")))]
pub(super) fn mnemonic(call: &Call) -> Result<Response> {
    let (book, paging) = (Book::of_call(call)?, paging(call)?);
    let (mnemonic, on) = (book.manual.mnemonic(call.segment("name"))?, processor(call, &book)?);
    let (forms, total) = book.manual.forms(mnemonic, on.as_ref(), paging.offset, paging.limit);
    let next = Some(paging.offset + paging.limit).filter(|&end| end < total);
    let entry = book.manual.entry(mnemonic, on.as_ref());
    json(MnemonicReply { entry, extent: Extent::new(total, next), forms })
}

/// Registers; tuples are listed only with their class
#[utoipa::path(get, path = "/api/v1/projects/{project}/manual/{target}/registers", tag = "Manual",
    params(InManual, Containing, InClass, PageParams), responses((status = 200, body = RegisterList)))]
pub(super) fn registers(call: &Call) -> Result<Response> {
    let (Containing { q }, InClass { class }) = (call.params()?, call.params()?);
    RegisterList::of(call, Book::of_call(call)?.manual.registers(&q, &class)?)
}

/// Register classes
#[utoipa::path(get, path = "/api/v1/projects/{project}/manual/{target}/register-classes", tag = "Manual",
    params(InManual, Containing, PageParams), responses((status = 200, body = RegisterClassList)))]
pub(super) fn register_classes(call: &Call) -> Result<Response> {
    let Containing { q } = call.params()?;
    RegisterClassList::of(call, Book::of_call(call)?.manual.register_classes(&q))
}

/// Features, with what they imply and the CPUs that have them
#[utoipa::path(get, path = "/api/v1/projects/{project}/manual/{target}/features", tag = "Manual",
    params(InManual, Containing, OnProcessor, PageParams), responses((status = 200, body = FeatureList)))]
pub(super) fn features(call: &Call) -> Result<Response> {
    let (book, Containing { q }) = (Book::of_call(call)?, call.params()?);
    FeatureList::of(call, book.manual.features(&q, processor(call, &book)?.as_ref()))
}

/// CPUs, with their features
#[utoipa::path(get, path = "/api/v1/projects/{project}/manual/{target}/cpus", tag = "Manual",
    params(InManual, Containing, WithFeature, PageParams), responses((status = 200, body = CpuList)))]
pub(super) fn cpus(call: &Call) -> Result<Response> {
    let (Containing { q }, WithFeature { feature }) = (call.params()?, call.params()?);
    CpuList::of(call, Book::of_call(call)?.manual.cpus(&q, &feature)?)
}

/// Each format's opcodes on one CPU: taken, colliding, owned by another format, or free
#[utoipa::path(get, path = "/api/v1/projects/{project}/manual/{target}/opcodes", tag = "Manual",
    params(InManual, OnProcessor, InFormat, PageParams),
    responses((status = 200, body = OpcodeMaps), (status = 404, description = "There is no such CPU or format")))]
pub(super) fn opcode_maps(call: &Call) -> Result<Response> {
    let (OnProcessor { cpu, features }, InFormat { format }) = (call.params()?, call.params()?);
    let manual = Book::of_call(call)?.manual;
    let on = manual.processor(&cpu, &features)?;
    let page = paging(call)?.of(manual.opcode_maps(&on, &format)?);
    json(OpcodeMaps { cpu: on.cpu, extent: Extent::of(&page), maps: page.items })
}

/// Two CPUs compared: the mnemonics that were added, removed, re-encoded or renamed
#[utoipa::path(get, path = "/api/v1/projects/{project}/manual/{target}/compare", tag = "Manual",
    params(InManual, TwoCpus),
    responses((status = 200, body = Comparison), (status = 404, description = "There is no such CPU")))]
pub(super) fn compare_cpus(call: &Call) -> Result<Response> {
    let TwoCpus { from, to, from_features, to_features } = call.params()?;
    let manual = Book::of_call(call)?.manual;
    let from = manual.processor(&from, &from_features)?;
    json(manual.compare(&from, &manual.processor(&to, &to_features)?))
}

/// What changed in a target since another project, by records and fields
#[utoipa::path(get, path = "/api/v1/projects/{project}/diff", tag = "Manual",
    params(InProject, DiffParams, PageParams),
    responses((status = 200, body = ProjectDiff), (status = 404, description = "There is no such project, target, class or field")))]
pub(super) fn diff(call: &Call) -> Result<Response> {
    let (new, params): (_, DiffParams) = (call.snapshot()?, call.params()?);
    let target = params.target.as_deref().ok_or_else(|| Error::malformed("`target` is needed"))?;
    let (old, paging) = (params.old(call)?, paging(call)?);
    let diff = params.diff(old, new, target)?;
    let page = diff.records(paging);
    let (from, extent) = (old.project().to_owned(), Extent::of(&page));
    json(ProjectDiff { from, totals: diff.totals, extent, records: page.items })
}

fn processor(call: &Call, book: &Book<'_>) -> Result<Option<Processor>> {
    let OnProcessor { cpu, features } = call.params()?;
    Ok(book.manual.chosen_processor(&cpu, &features)?)
}
