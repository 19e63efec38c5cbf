//! What the terms of a query ask for, and how they combine.

use super::pattern::{NamePattern, PathPattern, Pattern, TextPattern};
use super::query_error::{Origin, QueryError};
use crate::model::{FileType, SymbolKind};
use crate::snapshot::File;

#[derive(Clone, Debug)]
pub(super) enum Expr {
    All(Vec<Expr>),
    Any(Vec<Expr>),
    Not(Box<Expr>),
    Term(Box<Term>),
}

#[derive(Clone, Debug)]
pub(super) struct Term {
    pub(super) condition: Condition,
    pub(super) origin: Origin,
}

#[derive(Clone, Debug)]
pub(super) enum Condition {
    Text(TextPattern),
    Defs(NamePattern),
    /// The second part finds the name as a word of C++, for when no symbol has it.
    Refs(NamePattern, Option<TextPattern>),
    Path(PathPattern),
    Type(TypeFilter),
    Target(String),
    /// Files that a commit with this in its message changed.
    History(TextPattern),
    Kind(Vec<SymbolKind>),
    /// Records that derive from this class.
    Isa(String),
    Field {
        name: String,
        value: NamePattern,
    },
    Mnemonic(String),
    Opcode(u32),
}

/// The word before the colon of `key:term`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Key {
    Full,
    Defs,
    Refs,
    Path,
    Type,
    Target,
    History,
    Kind,
    Isa,
    Field,
    Mnemonic,
    Opcode,
}

#[derive(Clone, Debug)]
pub(super) enum TypeFilter {
    Of(FileType),
    Extension(String),
}

impl Expr {
    pub(super) fn all(parts: Vec<Self>) -> Self {
        let flattened = parts.into_iter().flat_map(|part| match part {
            Self::All(inner) => inner,
            other => vec![other],
        });
        Self::group(flattened.collect(), Self::All)
    }

    pub(super) fn any(choices: Vec<Self>) -> Self {
        Self::group(choices, Self::Any)
    }

    fn group(mut parts: Vec<Self>, combine: fn(Vec<Self>) -> Self) -> Self {
        if parts.len() == 1 { parts.remove(0) } else { combine(parts) }
    }

    /// The expressions that must all hold for this one to.
    pub(super) fn parts(&self) -> Vec<&Self> {
        match self {
            Self::All(parts) => parts.iter().collect(),
            other => vec![other],
        }
    }

    pub(super) fn terms(&self) -> Vec<&Term> {
        match self {
            Self::All(parts) | Self::Any(parts) => parts.iter().flat_map(Self::terms).collect(),
            Self::Not(inner) => inner.terms(),
            Self::Term(term) => vec![term],
        }
    }

    pub(super) fn has(&self, test: impl Fn(&Condition) -> bool) -> bool {
        self.terms().iter().any(|term| test(&term.condition))
    }

    pub(super) fn includes_something(&self) -> bool {
        match self {
            Self::All(parts) | Self::Any(parts) => parts.iter().any(Self::includes_something),
            Self::Not(_) => false,
            Self::Term(_) => true,
        }
    }
}

impl From<Term> for Expr {
    fn from(term: Term) -> Self {
        Self::Term(Box::new(term))
    }
}

impl Term {
    pub(super) fn new(key: Key, pattern: Pattern, origin: Origin) -> Result<Self, QueryError> {
        let name = || {
            pattern.text().ok_or_else(|| {
                origin.error("expected a plain name here, with no wildcard or regex")
            })
        };
        let condition = match key {
            Key::Full | Key::Field => Condition::Text(TextPattern::new(&pattern, &origin)?),
            Key::Defs => Condition::Defs(NamePattern::exact_case(&pattern, &origin)?),
            Key::Refs => Condition::Refs(
                NamePattern::exact_case(&pattern, &origin)?,
                TextPattern::identifier(&pattern, &origin)?,
            ),
            Key::Path => Condition::Path(PathPattern::new(&pattern, &origin)?),
            Key::Type => Condition::Type(TypeFilter::named(name()?)),
            Key::Target => Condition::Target(name()?.to_owned()),
            Key::History => Condition::History(TextPattern::new(&pattern, &origin)?),
            Key::Kind => Condition::Kind(kinds_named(name()?, &origin)?),
            Key::Isa => Condition::Isa(name()?.to_owned()),
            Key::Mnemonic => Condition::Mnemonic(name()?.to_lowercase()),
            Key::Opcode => Condition::Opcode(
                (number(name()?).and_then(|number| number.try_into().ok()))
                    .ok_or_else(|| origin.error("expected an opcode number"))?,
            ),
        };
        Ok(Self { condition, origin })
    }

    pub(super) fn field(name: &str, value: Pattern, origin: Origin) -> Result<Self, QueryError> {
        let value = NamePattern::any_case(&value, &origin)?;
        Ok(Self { condition: Condition::Field { name: name.to_owned(), value }, origin })
    }
}

impl Condition {
    /// Whether it is about symbols, so that the terms beside it describe the same symbol.
    pub(super) fn selects_symbols(&self) -> bool {
        matches!(
            self,
            Self::Kind(_) | Self::Isa(_) | Self::Field { .. } | Self::Mnemonic(_) | Self::Opcode(_)
        )
    }

    /// Whether it is about whole files, and marks no line.
    pub(super) fn selects_files(&self) -> bool {
        matches!(self, Self::Path(_) | Self::Type(_) | Self::Target(_) | Self::History(_))
    }
}

impl Key {
    pub(super) fn named(name: &str) -> Option<Self> {
        Some(match name.to_ascii_lowercase().as_str() {
            "full" => Self::Full,
            "defs" | "def" => Self::Defs,
            "refs" | "ref" | "symbol" => Self::Refs,
            "path" => Self::Path,
            "type" => Self::Type,
            "target" => Self::Target,
            "hist" => Self::History,
            "kind" => Self::Kind,
            "isa" => Self::Isa,
            "field" => Self::Field,
            "mnemonic" => Self::Mnemonic,
            "opcode" => Self::Opcode,
            _ => return None,
        })
    }
}

impl TypeFilter {
    /// OpenGrok calls C++ `cxx`, and reads TableGen as `plain`.
    fn named(name: &str) -> Self {
        match name.to_ascii_lowercase().trim_start_matches('.') {
            "td" | "tablegen" | "plain" => Self::Of(FileType::TableGen),
            "cpp" | "cxx" | "c++" | "c" => Self::Of(FileType::Cpp),
            "generated" | "gen" => Self::Of(FileType::Generated),
            "text" => Self::Of(FileType::Text),
            "llvm-ir" => Self::Of(FileType::LlvmIr),
            extension => Self::Extension(format!(".{extension}")),
        }
    }

    pub(super) fn matches(&self, file: &File) -> bool {
        match self {
            Self::Of(file_type) => file.file_type == *file_type,
            Self::Extension(extension) => file.path.ends_with(extension),
        }
    }
}

/// An integer as TableGen writes them.
pub(super) fn number(text: &str) -> Option<i64> {
    match text.to_ascii_lowercase().split_at_checked(2) {
        Some(("0x", digits)) => u64::from_str_radix(digits, 16).ok().map(u64::cast_signed),
        Some(("0b", digits)) => u64::from_str_radix(digits, 2).ok().map(u64::cast_signed),
        _ => text.parse().ok(),
    }
}

fn kinds_named(name: &str, origin: &Origin) -> Result<Vec<SymbolKind>, QueryError> {
    let letters = |name: &str| name.to_ascii_lowercase().replace(['_', '-', ' '], "");
    let known = SymbolKind::ALL.iter().copied().filter(|&kind| kind != SymbolKind::Unknown);
    match letters(name).as_str() {
        "record" => Ok(vec![SymbolKind::Def]),
        "arg" | "argument" => Ok(vec![SymbolKind::TemplateArgument]),
        "generated" => Ok(known.filter(|kind| kind.is_generated()).collect()),
        wanted => match known.clone().find(|kind| letters(kind.as_str()) == wanted) {
            Some(kind) => Ok(vec![kind]),
            None => {
                let kinds: Vec<_> = known.map(SymbolKind::as_str).collect();
                Err(origin.error(format!("no kind `{name}`; the kinds are {}", kinds.join(", "))))
            }
        },
    }
}
