//! The vocabulary that the writer and every query share.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tdgrok_tablegen::{Records, Span};
use utoipa::ToSchema;

use crate::paths::file_name;

/// Declares a dense index that SQL and JSON see as a number.
macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(Serialize, Deserialize, ToSchema, sqlx::Type)]
        #[sqlx(transparent)]
        pub struct $name(pub u32);

        impl $name {
            pub fn new(index: usize) -> Self {
                Self(u32::try_from(index).expect("memory runs out before ids do"))
            }

            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(formatter)
            }
        }
    };
}

/// Declares an enum whose variants SQL, JSON and queries all spell with one word. The word is a
/// `tt`, since utoipa does not see a `literal` that has passed through a macro.
macro_rules! words {
    ($(#[$doc:meta])* $name:ident { $($(#[$inner:meta])* $variant:ident = $word:tt,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(Serialize, Deserialize, ToSchema, sqlx::Type)]
        pub enum $name {
            $($(#[$inner])* #[serde(rename = $word)] #[sqlx(rename = $word)] $variant,)*
        }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)*
                }
            }
        }

        impl FromStr for $name {
            type Err = ();

            fn from_str(word: &str) -> Result<Self, ()> {
                Self::ALL.iter().copied().find(|known| known.as_str() == word).ok_or(())
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.pad(self.as_str())
            }
        }
    };
}

/// Converts from the evaluator's enum of the same name. These are copies because the SQL tables
/// spell them, and those must stay as they are documented when the evaluator's change.
macro_rules! from_tablegen {
    ($name:ident { $($variant:ident),* }) => {
        impl From<tdgrok_tablegen::$name> for $name {
            fn from(value: tdgrok_tablegen::$name) -> Self {
                match value {
                    $(tdgrok_tablegen::$name::$variant => Self::$variant,)*
                }
            }
        }
    };
}

id! {
    /// Files are numbered in the order that results show them: by [`FileType`], then by path.
    FileId
}
id! {
    /// This is valid only within one snapshot. A [`SymbolKey`] outlives it.
    SymbolId
}
id!(RootId);

words!(FileKind {
    TableGen = "tablegen",
    /// C++, and all else that is written by hand. A [`FileType`] tells those apart.
    Cpp = "cpp",
    Generated = "generated",
});

words!(
    /// What a file holds. It divides the kinds of [`FileKind`] further, and keeps their order.
    #[non_exhaustive]
    FileType {
        TableGen = "tablegen",
        /// C, C++ and the languages that extend them.
        Cpp = "cpp",
        Mlir = "mlir",
        LlvmIr = "llvm-ir",
        Text = "text",
        Generated = "generated",
    }
);

words!(
    /// What sort of name an [`crate::Alias`] is.
    #[non_exhaustive]
    AliasKind {
        /// An op, a type, an attribute or a pass, as MLIR's text spells it: `arith.addi`.
        Ir = "ir",
        /// An intrinsic as LLVM's IR spells it, without the suffixes for its types.
        Intrinsic = "intrinsic",
        /// An option of a command line: `-Wshadow`.
        Flag = "flag",
        /// What C++ calls the record: `arith::AddIOp`, `diag::err_expected`.
        Cpp = "cpp",
        /// Something that C++ gets besides that: `arith::AddIOpAdaptor`.
        Helper = "helper",
        /// A word too common to mean the record without its scope: `Intrinsic::abs`, `gnu::hot`.
        Word = "word",
    }
);

words!(SymbolKind {
    Class = "class",
    Multiclass = "multiclass",
    /// A record, whether its name is written, computed or anonymous.
    Def = "def",
    /// A `def` as written in a multiclass or a loop, or with a computed name.
    DefTemplate = "def_template",
    Defm = "defm",
    TemplateArgument = "template_argument",
    Field = "field",
    Variable = "variable",
    Defset = "defset",
    Deftype = "deftype",
    Enumerator = "enumerator",
    Function = "function",
    Table = "table",
    Type = "type",
    /// A name that is used, and that nothing indexed declares.
    Unknown = "unknown",
});

words!(Role {
    Definition = "definition",
    Declaration = "declaration",
    Reference = "reference",
    /// The field in a `let`.
    Write = "write",
    /// An expression that built the record's name.
    Computed = "computed",
});

words!(EdgeKind {
    Inherits = "inherits",
    Instantiates = "instantiates",
    Overrides = "overrides",
});

words!(Severity {
    Error = "error",
    Warning = "warning",
    Note = "note",
});

from_tablegen!(EdgeKind { Inherits, Instantiates, Overrides });
from_tablegen!(Role { Definition, Declaration, Reference, Write, Computed });
from_tablegen!(Severity { Error, Note });
from_tablegen!(SymbolKind {
    Class,
    Multiclass,
    Def,
    DefTemplate,
    Defm,
    TemplateArgument,
    Field,
    Variable,
    Defset,
    Deftype
});

/// The relation between a record and a generated symbol that is just its name in C++.
pub const SAME_RECORD: &str = "record";
/// The relation between a record and a function that reads or sets one of its parts. A use of such
/// a function is a use of the record.
pub const ACCESSOR_OF: &str = "accessor of";

const CPP_EXTENSIONS: [&str; 22] = [
    "c", "c++", "cc", "cl", "cpp", "cppm", "cu", "cuh", "cxx", "def", "h", "h++", "hh", "hip",
    "hpp", "hxx", "inc", "inl", "ipp", "m", "mm", "tcc",
];

/// A run of lines: the unit in which text is stored and searched.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub(crate) struct RunId(pub(crate) u64);

/// Lines and columns start at 1, and columns count characters.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema)]
pub struct Place {
    #[schema(value_type = String)]
    pub path: Arc<str>,
    pub line: u32,
    pub column: u32,
}

/// A declaration or a record.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[schema(as = StoredSymbol)]
pub struct Symbol {
    pub id: SymbolId,
    pub name: String,
    pub kind: SymbolKind,
    /// The names of its owners, outermost first, joined by `::`.
    pub scope: Option<String>,
    /// Its owner; for a record with a computed name, the `def` that made it.
    pub parent: Option<SymbolId>,
    pub file: FileId,
    pub definition: Place,
    pub end_line: u32,
    /// Tells apart the symbols of one name, scope and file.
    pub ordinal: u32,
    /// Uses, not counting definitions and declarations.
    pub references: u32,
    /// How often its name is written as a definition: never, if the name is computed.
    pub definitions: u32,
    /// What a generated name stands for: an opcode, a register, and so on.
    pub family: Option<String>,
    pub demangled: Option<String>,
    #[serde(skip)]
    pub(crate) root_set: u32,
}

/// Finds a symbol by names alone, so that a URL made of it survives edits. `None` matches any.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct SymbolKey {
    pub name: String,
    /// The empty string is the global scope.
    pub scope: Option<String>,
    pub path: Option<String>,
    pub ordinal: Option<u32>,
}

/// A project at a glance.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Summary {
    /// The LLVM major version whose TableGen the tree was read as.
    pub dialect: u32,
    pub files: usize,
    pub generated_files: usize,
    pub lines: u64,
    pub bytes: u64,
    pub roots: usize,
    pub records: usize,
    pub symbols: usize,
    pub errors: usize,
    pub warnings: usize,
    /// Identifiers in `.td` files that name nothing known.
    pub unresolved: usize,
    /// What concerns the whole project, such as a build that is older than its sources.
    pub notes: Vec<String>,
}

impl FileType {
    pub fn of(path: &str, kind: FileKind) -> FileType {
        // CMake fills in `Config.h.in`.
        let name = file_name(path).trim_end_matches(".in");
        let extension = name.rsplit_once('.').unwrap_or_default().1.to_ascii_lowercase();
        match (kind, extension.as_str()) {
            (FileKind::TableGen, _) => FileType::TableGen,
            (FileKind::Generated, _) => FileType::Generated,
            (_, extension) if CPP_EXTENSIONS.contains(&extension) => FileType::Cpp,
            (_, "mlir" | "pdll") => FileType::Mlir,
            (_, "ll" | "mir") => FileType::LlvmIr,
            _ => FileType::Text,
        }
    }

    pub fn kind(self) -> FileKind {
        match self {
            FileType::TableGen => FileKind::TableGen,
            FileType::Generated => FileKind::Generated,
            FileType::Cpp | FileType::Mlir | FileType::LlvmIr | FileType::Text => FileKind::Cpp,
        }
    }
}

impl SymbolKind {
    /// Whether it is a kind of C++'s, and not of TableGen's.
    pub fn is_generated(self) -> bool {
        matches!(self, Self::Enumerator | Self::Function | Self::Table | Self::Type)
    }
}

impl Role {
    /// Whether an occurrence in this role makes its symbol referenced.
    pub fn is_use(self) -> bool {
        !matches!(self, Role::Definition | Role::Declaration)
    }
}

impl RunId {
    pub(crate) fn new(file: FileId, number: usize) -> RunId {
        RunId(u64::from(file.0) << 32 | number as u64)
    }

    pub(crate) fn file(self) -> FileId {
        FileId((self.0 >> 32) as u32)
    }

    pub(crate) fn number(self) -> usize {
        self.0 as u32 as usize
    }
}

impl Place {
    pub(crate) fn of(records: &Records, span: Span) -> Place {
        let place = records.place(span);
        Place { path: place.path.into(), line: place.line, column: place.column }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}:{}", self.path, self.line, self.column)
    }
}

impl Symbol {
    pub fn qualified_name(&self) -> String {
        match &self.scope {
            Some(scope) => format!("{scope}::{}", self.name),
            None => self.name.clone(),
        }
    }
}
