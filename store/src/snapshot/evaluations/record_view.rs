//! One record with all of its provenance, as plain data for pages, the API and the terminal.

use rustc_hash::FxHashSet;
use serde::{Serialize, Serializer};
use tdgrok_tablegen::{Assignment, AssignmentKind, Field, Frame, Hop, Record, Records};
use utoipa::ToSchema;

use super::relatives::{Relatives, Sibling};
use super::{Evaluations, find_record};
use crate::error::{Error, Result};
use crate::model::{Place, Symbol, SymbolKind};
use crate::snapshot::{Alias, Target};

/// A record, where it came from, and why each field has its value.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[non_exhaustive]
pub struct RecordView {
    pub name: String,
    /// The name, or for an anonymous record, its class and arguments.
    pub readable: String,
    pub target: String,
    /// The other targets that have a record of this name.
    pub other_targets: Vec<String>,
    pub symbol: Symbol,
    /// What IR, C++ and command lines call it.
    pub aliases: Vec<Alias>,
    /// All that it derives from, as llvm-tblgen lists them.
    pub classes: Vec<String>,
    /// Those that it names itself.
    pub parents: Vec<String>,
    /// Innermost first.
    pub origin: Vec<FrameView>,
    pub name_pieces: Vec<NamePiece>,
    /// In the order of their declaration; in JSON, by name.
    #[serde(serialize_with = "by_name")]
    #[schema(value_type = BTreeMap<String, FieldView>)]
    pub fields: Vec<FieldView>,
    /// For an anonymous value, the record that was being built when it was made.
    pub made_for: Option<String>,
    pub opcode: Option<u32>,
    /// The pseudo instruction that this one implements.
    pub pseudo: Option<String>,
    /// The same instruction on other CPUs; for a pseudo instruction, all that implement it.
    pub siblings: Vec<Sibling>,
}

/// One step of a record's instantiation.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[non_exhaustive]
pub struct FrameView {
    pub kind: &'static str,
    #[serde(flatten)]
    pub place: Place,
    /// The class or multiclass that it names.
    pub label: String,
    /// Its arguments, or its loop's variable.
    pub bindings: Vec<Binding>,
}

/// An argument or a variable, and its value.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Binding {
    pub name: String,
    pub value: String,
}

/// A part of a record's name.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[non_exhaustive]
pub struct NamePiece {
    pub text: String,
    /// The index in `origin` of the frame that gave it.
    pub frame: usize,
}

/// A field of a record, with its history.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[non_exhaustive]
pub struct FieldView {
    #[serde(skip)]
    pub name: String,
    #[serde(rename = "type")]
    pub type_name: String,
    /// As llvm-tblgen prints it.
    pub value: String,
    /// With anonymous records written as class and arguments, where that differs.
    pub readable: Option<String>,
    /// The last assignment.
    pub set_at: Place,
    /// Oldest first.
    pub history: Vec<AssignmentView>,
    /// For a field of bits, where each run of them was last set, highest first.
    pub bits: Vec<BitRun>,
    /// If the last assignment copies another record's field: that field, then the one that it
    /// copies, and so on. The last one's assignment wrote the value.
    pub copied_from: Vec<CopyView>,
}

/// A field of another record, and the assignment that gave it its value.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[non_exhaustive]
pub struct CopyView {
    pub record: String,
    /// The record's name or, if it is anonymous, its class and arguments.
    pub readable: String,
    pub field: String,
    pub assignment: AssignmentView,
}

/// One step of a field's history.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[non_exhaustive]
pub struct AssignmentView {
    /// `declared`, `set` or `overridden`.
    pub kind: &'static str,
    #[serde(flatten)]
    pub place: Place,
    /// The class or def that it is written in.
    pub owner: String,
    /// The bits assigned, such as `31-26`, if not the whole field.
    pub bits: Option<String>,
    pub value: String,
    /// The arguments that handed the value down, outward. The last holds what it started as.
    pub passed: Vec<HopView>,
}

/// A value given to a template argument.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[non_exhaustive]
pub struct HopView {
    #[serde(flatten)]
    pub place: Place,
    pub parameter: String,
    pub value: String,
}

/// Neighbouring bits that one assignment set.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[non_exhaustive]
pub struct BitRun {
    pub high: usize,
    pub low: usize,
    /// The field or argument that was assigned to them.
    pub name: Option<String>,
    pub set_at: Place,
}

impl<'s> Evaluations<'s> {
    /// The targets that a record's name can mean, each with its symbol. A record that has a home
    /// means that alone, and so does a name such as `AMDGPU::COPY`.
    pub fn owners(self, name: &str) -> Result<Vec<(&'s Target, Symbol)>> {
        let roots = self.snapshot.roots();
        let (mut owners, mut evaluations) = (Vec::new(), FxHashSet::default());
        let named = name.split_once("::").and_then(|(target, _)| roots.named(target).ok());
        for symbol in self.records_named(name)? {
            let mut targets =
                named.or(roots.home(&symbol)).map_or_else(|| roots.of(&symbol), |it| vec![it]);
            targets.retain(|it| evaluations.insert(&it.records_blob));
            owners.extend(targets.into_iter().map(|target| (target, symbol.clone())));
        }
        owners.sort_by_cached_key(|(target, _)| (target.isa.is_none(), target.name.to_lowercase()));
        Ok(owners)
    }

    /// The target may also be written into the name, as in `AMDGPU::COPY`. With none, the record
    /// is looked up in the first target that has it.
    pub fn record(self, name: &str, target: Option<&str>) -> Result<RecordView> {
        let qualified =
            name.split_once("::").filter(|(target, _)| self.snapshot.roots().named(target).is_ok());
        let (target, name) =
            qualified.map_or((target, name), |(target, name)| (Some(target), name));
        let mut owners: Vec<(&Target, Symbol)> = Vec::new();
        for symbol in &self.records_named(name)? {
            owners.extend(
                self.snapshot.roots().of(symbol).into_iter().map(|owner| (owner, symbol.clone())),
            );
        }
        let chosen = match target.map(|target| self.snapshot.roots().named(target)).transpose()? {
            None if owners.is_empty() => {
                return Err(self.snapshot.symbol_table().unknown_name("record", name));
            }
            None => {
                let home = self.snapshot.roots().home(&owners[0].1);
                owners
                    .iter()
                    .position(|(owner, _)| home.is_some_and(|it| it.id == owner.id))
                    .unwrap_or(0)
            }
            Some(wanted) => (owners.iter().position(|(owner, _)| owner.id == wanted.id))
                .ok_or_else(|| self.not_in_target(name, wanted, &owners))?,
        };
        let (target, symbol) = owners.remove(chosen);
        // A root that only extends another has the very same record.
        let mut evaluations = FxHashSet::from_iter([&target.records_blob]);
        owners.retain(|(owner, it)| {
            it.name == symbol.name && evaluations.insert(&owner.records_blob)
        });
        let records = self.records(target)?;
        let record = find_record(&records, &symbol.name)?;
        let relatives = if record.is_a("Instruction") { self.relatives(target)? } else { None };
        let fields = record.fields().zip(record.copy_sources()).map(|(field, source)| FieldView {
            copied_from: copies(&records, source),
            ..field_view(&records, record, field, field.history())
        });
        Ok(RecordView {
            other_targets: owners.iter().map(|(owner, _)| owner.name.clone()).collect(),
            fields: fields.collect(),
            aliases: self.snapshot.symbol_table().aliases(&[symbol.id])?,
            ..view_without_fields(&records, record, target, symbol, relatives.as_deref())
        })
    }

    /// A record's own name wins over another's alias.
    fn records_named(self, name: &str) -> Result<Vec<Symbol>> {
        let mut records = self.snapshot.symbol_table().named(name)?;
        let has_own = records.iter().any(|it| it.kind == SymbolKind::Def && it.name == name);
        records.retain(|it| it.kind == SymbolKind::Def && (!has_own || it.name == name));
        Ok(records)
    }

    fn not_in_target(self, name: &str, wanted: &Target, owners: &[(&Target, Symbol)]) -> Error {
        if let Some((owner, _)) = owners.first() {
            let nearest = vec![format!("{}::{name}", owner.name)];
            let name = format!("{}::{name}", wanted.name);
            return Error::UnknownName { what: "record", name, nearest };
        }
        match self.records(wanted) {
            Ok(records) => Error::unknown("record", name, records.iter().map(|it| it.name())),
            Err(error) => error,
        }
    }
}

impl RecordView {
    pub fn field(&self, name: &str) -> Option<&FieldView> {
        self.fields.iter().find(|field| field.name == name)
    }
}

/// What a record says of itself, but for its fields.
pub(super) fn view_without_fields(
    records: &Records,
    record: Record<'_>,
    target: &Target,
    symbol: Symbol,
    relatives: Option<&Relatives>,
) -> RecordView {
    let pieces = record.name_pieces().into_iter();
    let mut view = RecordView {
        aliases: Vec::new(),
        name: record.name().to_owned(),
        readable: record.readable(),
        target: target.name.clone(),
        other_targets: Vec::new(),
        symbol,
        classes: record.superclasses().map(|class| class.name().to_owned()).collect(),
        parents: record.parents().map(|class| class.name().to_owned()).collect(),
        origin: record.origin().into_iter().map(|it| frame_view(records, it)).collect(),
        name_pieces: pieces.map(|(text, frame)| NamePiece { text, frame }).collect(),
        fields: Vec::new(),
        made_for: record.made_for().map(|owner| owner.name().to_owned()),
        opcode: None,
        pseudo: None,
        siblings: Vec::new(),
    };
    if let Some(relatives) = relatives.filter(|_| record.is_a("Instruction")) {
        view.opcode = relatives.opcode(record);
        (view.pseudo, view.siblings) = relatives.pseudo_and_siblings(records, record);
    }
    view
}

fn frame_view(records: &Records, frame: Frame) -> FrameView {
    let bindings = frame.bindings.into_iter().map(|(name, value)| Binding { name, value });
    FrameView {
        kind: frame.kind.as_str(),
        place: Place::of(records, frame.span),
        label: frame.label,
        bindings: bindings.collect(),
    }
}

pub(super) fn field_view(
    records: &Records,
    record: Record<'_>,
    field: Field<'_>,
    history: Vec<Assignment>,
) -> FieldView {
    let history: Vec<_> = history.into_iter().map(|it| assignment_view(records, it)).collect();
    let (value, readable) = (field.value().to_string(), field.value().readable());
    FieldView {
        name: field.name().to_owned(),
        type_name: field.type_name(),
        readable: (readable != value).then_some(readable),
        value,
        set_at: history
            .last()
            .map_or_else(|| Place::of(records, record.span()), |it| it.place.clone()),
        history,
        bits: bit_runs(records, field),
        copied_from: Vec::new(),
    }
}

fn copies(records: &Records, source: Option<Field<'_>>) -> Vec<CopyView> {
    let view = |field: Field<'_>| {
        Some(CopyView {
            record: field.record().name().to_owned(),
            readable: field.record().readable(),
            field: field.name().to_owned(),
            assignment: assignment_view(records, field.history().pop()?),
        })
    };
    std::iter::successors(source, |field| field.copy_source()).map_while(view).collect()
}

fn assignment_view(records: &Records, assignment: Assignment) -> AssignmentView {
    let Assignment { kind, span, owner, bits, value, passed } = assignment;
    let kind = match kind {
        AssignmentKind::Declared => "declared",
        AssignmentKind::Set => "set",
        AssignmentKind::Overridden => "overridden",
    };
    let passed = passed.into_iter().map(|hop| hop_view(records, hop));
    AssignmentView {
        kind,
        place: Place::of(records, span),
        owner,
        bits,
        value,
        passed: passed.collect(),
    }
}

pub(super) fn hop_view(records: &Records, Hop { span, parameter, value }: Hop) -> HopView {
    HopView { place: Place::of(records, span), parameter, value }
}

fn bit_runs(records: &Records, field: Field<'_>) -> Vec<BitRun> {
    let mut runs: Vec<BitRun> = Vec::new();
    for (bit, source) in field.bit_sources().into_iter().enumerate().rev() {
        let Some(source) = source else { continue };
        let (name, set_at) = (source.name, Place::of(records, source.span));
        match runs.last_mut() {
            Some(run) if run.low == bit + 1 && run.name == name && run.set_at == set_at => {
                run.low = bit;
            }
            _ => runs.push(BitRun { high: bit, low: bit, name, set_at }),
        }
    }
    runs
}

fn by_name<S: Serializer>(fields: &[FieldView], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(fields.iter().map(|field| (&field.name, field)))
}
