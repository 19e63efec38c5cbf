//! Every difference between the releases of llvm-tblgen, but for which operators each has: that is
//! a column of the operators' table.
//!
//! Each switch has a case of the same name in `tests/cases/dialects.td`, which
//! `cargo xtask conformance language-cases` runs on every release.

use serde::{Deserialize, Serialize};

/// TableGen as one major release of LLVM reads it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Dialect(u8);

macro_rules! switches {
    ($($(#[$doc:meta])* $name:ident = $release:literal,)*) => {
        /// A behaviour that is on from some release onward.
        #[derive(Clone, Copy)]
        pub(crate) enum Switch { $($(#[$doc])* $name,)* }

        impl Switch {
            #[inline]
            fn first_release(self) -> u8 {
                match self { $(Self::$name => $release,)* }
            }
        }
    };
}

switches! {
    /// `a ## b` and `def #NAME` are errors.
    NoStrayPaste = 11,
    /// `let field{1-0} = ...` expects a value as wide as the range, not as the field.
    BitRangeExpectsItsWidth = 11,
    /// `record.field` that was not taken counts as resolved if the field is.
    UntakenFieldIsResolved = 11,
    /// `!cast<string>` and `#` turn `bit` and `bits` into decimal numbers.
    BitsCastToString = 12,
    /// `0...3` is a range.
    DotRanges = 12,
    /// `true` and `false` are keywords.
    BooleanKeywords = 12,
    /// `code` is another name for `string`, and a value keeps the quotes it was written in.
    CodeIsString = 12,
    /// After a list, `#` takes a value. Earlier releases took a global's name there as text.
    ListPasteTakesValue = 12,
    /// `assert` is a keyword.
    Assert = 12,
    /// `!size` takes a string or a dag, and nothing else but a list. Before: it waited for a list.
    SizeOfStrings = 12,
    /// `record.field` is taken when the field is concrete, `?` included. Earlier releases take it
    /// only when it has no `?`.
    UnsetFieldAccess = 13,
    /// `[1, 2][0]` is an element. Before: a list of one.
    LiteralListElement = 13,
    /// A default value with `?` in a list does not count as one.
    IncompleteLists = 13,
    /// Arguments are cast to their types where they are written, so `V<1>` is `V<0b01>`.
    CastArguments = 13,
    /// `Class<>` is allowed.
    EmptyArguments = 13,
    /// An anonymous def that is made twice sees its own name in `NAME`, not the first one's.
    OwnAnonymousName = 13,
    /// A record inherits the assertions of its classes.
    InheritedAssertions = 13,
    /// A def is placed at its name. Before: at the keyword.
    DefPlacedAtName = 16,
    /// A name that is cast to a record is looked up outside records too, as in a `foreach` list.
    EagerRecordLookup = 17,
    /// An `if` on `!exists` that is still open at the top level is decided there.
    DecideOpenConditions = 17,
    /// The innermost declaration wins. Before: fields, then arguments, then `defvar`, then loops.
    LexicalScopes = 17,
    /// Slices take expressions, and `list[0-0]` is a list.
    ExpressionSlices = 17,
    /// Arguments can be named, as in `Class<name = value>`.
    NamedArguments = 17,
    /// `!range` takes a step.
    RangeStep = 18,
    /// `dump` is a keyword.
    Dump = 18,
    /// Decimal literals up to 2^64-1 wrap, and larger ones are errors. Before: they saturate.
    WrappingLiterals = 18,
    /// `deftype` is a keyword.
    Deftype = 19,
    /// `--dump-json` has `!locs`.
    JsonLocations = 19,
    /// A class value is placed where it is written. Before: at its class.
    ClassValuePlace = 20,
    /// An argument of the wrong type is reported at the argument. Before: at the class.
    ArgumentErrorPlace = 20,
    /// A list may be a dag's operator.
    ListOperator = 20,
    /// `!and(0, x)` and `!or(-1, x)` do not evaluate `x`.
    ShortCircuit = 21,
    /// `!isa` on a record that is not known yet waits, even if its type is unrelated.
    PatientIsA = 21,
    /// `!cond` evaluates each value after its condition. Before: all conditions first.
    InterleavedCond = 21,
    /// A dag operator's name prints as `op:$name`.
    DollarOperatorName = 21,
    /// `!foreach` over a dag keeps the operator's name.
    ForeachKeepsOperatorName = 21,
    /// A class may be inherited along two paths.
    Diamonds = 21,
    /// A `!cond` whose values are not known yet can be a default.
    OpenCondDefault = 21,
    /// `!con` keeps the operator's name.
    ConKeepsOperatorName = 22,
    /// A shift by less than 0 or more than 63 is an error.
    CheckedShifts = 22,
}

impl Dialect {
    /// The first release that can be read.
    pub const OLDEST: Self = Self(10);
    /// The last one, which is the default.
    pub const NEWEST: Self = Self(22);

    /// The dialect of an LLVM major version, if it is one from [`Self::OLDEST`] to
    /// [`Self::NEWEST`].
    pub fn new(major: u32) -> Option<Self> {
        let dialect = Self(u8::try_from(major).ok()?);
        (Self::OLDEST..=Self::NEWEST).contains(&dialect).then_some(dialect)
    }

    /// LLVM's major version.
    pub fn version(self) -> u32 {
        self.0.into()
    }

    #[inline]
    pub(crate) fn has(self, switch: Switch) -> bool {
        self.0 >= switch.first_release()
    }
}

impl Default for Dialect {
    fn default() -> Self {
        Self::NEWEST
    }
}
