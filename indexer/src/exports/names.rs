//! A name that a record gives, and the list that gathers a root's.

use serde::{Deserialize, Serialize};
use tdgrok_store::{AliasKind, SymbolKind};
use tdgrok_tablegen::{Record, Records};

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct GivenName {
    pub(crate) record: u32,
    pub(crate) spelling: Spelling,
    /// Its scope in C++, with no `::` before it. It is `None` where the code that includes the
    /// generated file chooses one, and for a name that is not C++'s.
    pub(crate) scope: Option<String>,
    pub(crate) name: String,
}

/// Where a name is written, and so how its uses are found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Spelling {
    /// The record's own class in C++.
    Class,
    /// Another class that is generated for it.
    HelperClass,
    /// A function or a constant that is generated for it.
    Helper,
    /// A member of its class, which is the name's scope.
    Accessor,
    /// A constant or a function with a telling name: `err_expected`.
    Constant,
    /// A case of an enum, which may be any common word.
    Case,
    /// A word that finds the record, but whose uses cannot be told from its namesakes'.
    Word,
    /// An op, a type or an attribute in MLIR's text, with the `!` or `#` before it.
    Ir,
    /// A pass on a command line or in a pipeline, without dashes.
    Pass,
    Intrinsic,
    Flag,
    /// An attribute in C or C++ source, with its namespace if it has one.
    Attribute,
    /// A method of the subtarget that a macro makes for a feature.
    Getter,
    /// A name that such a method has by custom, if the target writes one by hand.
    LikelyGetter,
}

/// The records of one root, and the names found for them so far.
pub(super) struct Names<'a> {
    pub(super) records: &'a Records,
    count: usize,
    pub(super) given: Vec<GivenName>,
}

impl Spelling {
    /// It is `None` for a name that C++'s rules of scope do not find.
    pub(crate) fn kind_in_cpp(self) -> Option<SymbolKind> {
        match self {
            Self::Class | Self::HelperClass => Some(SymbolKind::Type),
            Self::Helper | Self::Accessor => Some(SymbolKind::Function),
            Self::Constant | Self::Case => Some(SymbolKind::Enumerator),
            _ => None,
        }
    }

    /// An accessor is a symbol of its own, and so no alias.
    pub(crate) fn alias_kind(self) -> Option<AliasKind> {
        Some(match self {
            Self::Class | Self::Constant => AliasKind::Cpp,
            Self::HelperClass | Self::Helper => AliasKind::Helper,
            Self::Accessor | Self::LikelyGetter => return None,
            Self::Case | Self::Word | Self::Attribute | Self::Getter => AliasKind::Word,
            Self::Ir | Self::Pass => AliasKind::Ir,
            Self::Intrinsic => AliasKind::Intrinsic,
            Self::Flag => AliasKind::Flag,
        })
    }
}

impl<'a> Names<'a> {
    pub(super) fn new(records: &'a Records, count: usize) -> Self {
        Self { records, count, given: Vec::new() }
    }

    pub(super) fn of_class(&self, class: &str) -> Vec<Record<'a>> {
        if self.records.class(class).is_none() {
            return Vec::new();
        }
        self.records.derived_from(class).filter(|it| it.id().index() < self.count).collect()
    }

    /// Class names such as `Option` and `Attr` are common, so a field must bear them out.
    pub(super) fn of_class_with(&self, class: &str, field: &str) -> Vec<Record<'a>> {
        let mut records = self.of_class(class);
        records.retain(|record| record.field(field).is_some());
        records
    }

    pub(super) fn add(
        &mut self,
        record: Record,
        spelling: Spelling,
        scope: &str,
        name: impl Into<String>,
    ) {
        self.push(record, spelling, Some(scope.trim_start_matches("::").to_owned()), name.into());
    }

    pub(super) fn add_unscoped(
        &mut self,
        record: Record,
        spelling: Spelling,
        name: impl Into<String>,
    ) {
        self.push(record, spelling, None, name.into());
    }

    fn push(&mut self, record: Record, spelling: Spelling, scope: Option<String>, name: String) {
        if !name.is_empty() {
            self.given.push(GivenName {
                record: record.id().index() as u32,
                spelling,
                scope,
                name,
            });
        }
    }
}
