//! The parameters of a symbol's page.

use serde::{Deserialize, Serialize};
use tdgrok_store::{Symbol, SymbolKind};

/// Which symbol of a name is meant, and which part of its page.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct SymbolParams {
    pub(crate) scope: Option<String>,
    pub(crate) path: Option<String>,
    /// It tells apart symbols that share a name, a scope and a file, and counts from 0.
    pub(crate) nth: Option<u32>,
    pub(crate) kind: Option<String>,
    /// The page then shows all of this list, and no other.
    pub(crate) list: Option<SymbolList>,
    /// It narrows a list of namesakes.
    pub(crate) q: Option<String>,
    pub(crate) start: Option<usize>,
}

/// One of the lists on a symbol's page.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum SymbolList {
    Definitions,
    Values,
    Parents,
    Children,
    Instances,
    Records,
    Overrides,
    OverriddenBy,
    Members,
    Generated,
    References,
    GeneratedUses,
    CppUses,
    Citations,
}

impl SymbolParams {
    pub(crate) fn of(symbol: &Symbol) -> SymbolParams {
        SymbolParams {
            scope: symbol.scope.clone(),
            path: Some(symbol.definition.path.to_string()),
            nth: (symbol.ordinal > 0).then_some(symbol.ordinal),
            ..SymbolParams::default()
        }
    }

    pub(crate) fn of_kind(kind: SymbolKind) -> SymbolParams {
        SymbolParams { kind: Some(kind.as_str().to_owned()), ..SymbolParams::default() }
    }
}
