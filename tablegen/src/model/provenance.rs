//! Where records and values came from.
//!
//! Nothing is kept for each field of each record. A record points at the last [`Step`] that built
//! it and at its innermost [`FrameData`]; both are links in chains that records share. A field's
//! history is read off the steps when someone asks.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{RecordId, Term, Text};
use crate::source::Span;
use crate::table::{Slice, Table, id};

id!(pub(crate) SiteId);
id!(pub(crate) AssignmentId);
id!(pub(crate) StepId);
id!(pub(crate) FrameId);

#[derive(Clone, Default, Deserialize)]
pub(crate) struct Provenance {
    pub(crate) sites: Table<SiteId, Site>,
    pub(crate) arguments: Vec<Argument>,
    pub(crate) assignments: Table<AssignmentId, AssignmentData>,
    pub(crate) bit_ranges: Vec<BitRange>,
    pub(crate) steps: Table<StepId, Step>,
    pub(crate) frames: Table<FrameId, FrameData>,
    pub(crate) frame_values: Vec<Term>,
    /// By the span of an assignment or argument, the field of a finished record that it was given.
    /// The first stored format, which alone is read through serde, has none.
    #[serde(skip)]
    pub(crate) copies: BTreeMap<Span, (RecordId, Text)>,
}

/// The statement or value behind a [`crate::Frame`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum FrameKind {
    Def,
    Defm,
    /// `multiclass A : B`
    MulticlassParent,
    If,
    Else,
    Foreach,
    /// `Class<arguments>` in a value.
    ClassValue,
}

/// A place that binds variables: a use of a class or multiclass, a loop, or a branch.
#[derive(Clone, Copy, Deserialize)]
pub(crate) struct Site {
    /// `Def` for a parent class.
    pub(crate) kind: FrameKind,
    pub(crate) span: Span,
    /// The class, the multiclass or the keyword.
    pub(crate) label: Text,
    /// `NAME` and then every parameter, or a loop's variable.
    pub(crate) arguments: Slice,
}

#[derive(Clone, Copy, Deserialize)]
pub(crate) struct Argument {
    pub(crate) name: Text,
    /// The value is in terms of the variables around the site. A loop has its list here.
    pub(crate) value: Term,
    /// The value, or the parameter if its default is used.
    pub(crate) span: Span,
}

/// A field's declaration or a `let`, as written.
#[derive(Clone, Copy, Deserialize)]
pub(crate) struct AssignmentData {
    pub(crate) field: Text,
    pub(crate) span: Span,
    pub(crate) is_declaration: bool,
    /// The ranges start with the value's highest bit. There are none if the whole field is set.
    pub(crate) bits: Slice,
    pub(crate) value: Term,
    /// The class, def or multiclass in which it stands.
    pub(crate) owner: Option<Text>,
}

/// `first-last` as written, rising or falling.
#[derive(Clone, Copy, Deserialize)]
pub(crate) struct BitRange {
    pub(crate) first: u32,
    pub(crate) last: u32,
}

#[derive(Clone, Copy, Deserialize)]
pub(crate) struct Step {
    pub(crate) previous: Option<StepId>,
    pub(crate) action: Action,
}

#[derive(Clone, Copy, Deserialize)]
pub(crate) enum Action {
    Assign(AssignmentId),
    /// A class was inherited at this site, and these are the steps that built the class.
    Inherit(SiteId, Option<StepId>),
    /// The `let ... in` statements around a definition.
    OuterLets(StepId),
}

/// A site, with the values that it bound on one occasion.
#[derive(Clone, Copy, Deserialize)]
pub(crate) struct FrameData {
    pub(crate) site: SiteId,
    pub(crate) outer: Option<FrameId>,
    /// There is one value for each of the site's arguments.
    pub(crate) values: Slice,
    /// Whether llvm-tblgen lists this frame among the record's locations.
    pub(crate) is_location: bool,
}

impl Provenance {
    pub(crate) fn step(&mut self, previous: Option<StepId>, action: Action) -> Option<StepId> {
        Some(self.steps.push(Step { previous, action }))
    }

    pub(crate) fn arguments_at(&self, site: SiteId) -> &[Argument] {
        &self.arguments[self.sites[site].arguments.range()]
    }

    /// The innermost frame comes first.
    pub(crate) fn frames_from(&self, frame: Option<FrameId>) -> impl Iterator<Item = &FrameData> {
        let data = |frame: Option<FrameId>| frame.map(|frame| &self.frames[frame]);
        std::iter::successors(data(frame), move |frame| data(frame.outer))
    }

    /// Every assignment and inheritance up to `last`, newest first.
    pub(crate) fn actions(&self, last: Option<StepId>) -> impl Iterator<Item = Action> {
        let mut pending: Vec<StepId> = last.into_iter().collect();
        std::iter::from_fn(move || {
            let step = self.steps[pending.pop()?];
            pending.extend(step.previous);
            match step.action {
                Action::Assign(_) => {}
                Action::Inherit(_, inner) => pending.extend(inner),
                Action::OuterLets(inner) => pending.push(inner),
            }
            Some(step.action)
        })
    }

    pub(super) fn heap_size(&self) -> usize {
        self.sites.heap_size()
            + self.assignments.heap_size()
            + self.steps.heap_size()
            + self.frames.heap_size()
            + size_of_val(self.arguments.as_slice())
            + size_of_val(self.frame_values.as_slice())
            + self.copies.len() * size_of::<(Span, RecordId, Text)>()
    }
}

impl BitRange {
    pub(crate) fn len(self) -> u32 {
        self.first.abs_diff(self.last) + 1
    }

    /// Goes from `last` to `first`, which is the order of a value's bits from the lowest.
    pub(crate) fn backwards(self) -> impl DoubleEndedIterator<Item = u32> {
        let falls = self.first >= self.last;
        (0..self.len())
            .map(move |offset| if falls { self.last + offset } else { self.last - offset })
    }
}

impl FrameKind {
    /// The name is in lower case, as in `multiclass_parent`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Def => "def",
            Self::Defm => "defm",
            Self::MulticlassParent => "multiclass_parent",
            Self::If => "if",
            Self::Else => "else",
            Self::Foreach => "foreach",
            Self::ClassValue => "class_value",
        }
    }
}
