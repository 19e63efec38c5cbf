//! The bang operators: their names and how they are written.
//!
//! A new operator takes a row here, its types in `lower/operator.rs`, and its meaning in
//! `engine/fold.rs`.

use serde::{Deserialize, Serialize};

/// Whether an operator is followed by `<type>`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum TypeArgument {
    None,
    Optional,
    Required,
}

const MANY: usize = usize::MAX;

macro_rules! operators {
    ($($variant:ident $name:literal $type_argument:ident $fewest:literal $most:expr,)*) => {
        /// Snapshots store positions in this list, so new operators go at its end.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub(crate) enum Operator { $($variant,)* }

        impl Operator {
            pub(crate) const NAMES: &[&str] = &[$($name,)*];

            pub(crate) fn named(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$variant),)*
                    "getop" => Some(Self::GetDagOp),
                    "setop" => Some(Self::SetDagOp),
                    _ => None,
                }
            }

            pub(crate) fn name(self) -> &'static str {
                Self::NAMES[self as usize]
            }

            pub(crate) fn type_argument(self) -> TypeArgument {
                match self { $(Self::$variant => TypeArgument::$type_argument,)* }
            }

            /// The fewest and the most operands that may be written.
            pub(crate) fn arity(self) -> (usize, usize) {
                match self { $(Self::$variant => ($fewest, $most),)* }
            }
        }
    };
}

operators! {
    Add "add" None 2 MANY,
    And "and" None 2 MANY,
    Cast "cast" Required 1 1,
    Con "con" None 2 MANY,
    Cond "cond" None 2 MANY,
    Dag "dag" None 3 3,
    Div "div" None 2 2,
    Empty "empty" None 1 1,
    Eq "eq" None 2 2,
    Exists "exists" Required 1 1,
    Filter "filter" None 3 3,
    Find "find" None 2 3,
    Foldl "foldl" None 5 5,
    Foreach "foreach" None 3 3,
    Ge "ge" None 2 2,
    GetDagArg "getdagarg" Required 2 2,
    GetDagName "getdagname" None 2 2,
    GetDagOp "getdagop" Optional 1 1,
    GetDagOpName "getdagopname" None 1 1,
    Gt "gt" None 2 2,
    Head "head" None 1 1,
    If "if" None 3 3,
    Initialized "initialized" None 1 1,
    Instances "instances" Required 0 1,
    Interleave "interleave" None 2 2,
    IsA "isa" Required 1 1,
    Le "le" None 2 2,
    ListConcat "listconcat" None 2 MANY,
    ListFlatten "listflatten" None 1 1,
    ListRemove "listremove" None 2 2,
    ListSplat "listsplat" None 2 2,
    LogTwo "logtwo" None 1 1,
    Lt "lt" None 2 2,
    Match "match" None 2 2,
    Mul "mul" None 2 MANY,
    Ne "ne" None 2 2,
    Not "not" None 1 1,
    Or "or" None 2 MANY,
    Range "range" None 1 3,
    Repr "repr" None 1 1,
    SetDagArg "setdagarg" None 3 3,
    SetDagName "setdagname" None 3 3,
    SetDagOp "setdagop" None 2 2,
    SetDagOpName "setdagopname" None 2 2,
    Shl "shl" None 2 2,
    Size "size" None 1 1,
    Sra "sra" None 2 2,
    Srl "srl" None 2 2,
    StrConcat "strconcat" None 2 MANY,
    Sub "sub" None 2 2,
    Subst "subst" None 3 3,
    Substr "substr" None 2 3,
    Tail "tail" None 1 1,
    ToLower "tolower" None 1 1,
    ToUpper "toupper" None 1 1,
    Xor "xor" None 2 MANY,
}
