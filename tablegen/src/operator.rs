//! The bang operators. Each is one row of the table below, which says how it is written, which
//! releases have it, what types it takes and gives, and what it means.
//!
//! To add one, add its row, write its meaning in the file of its family in `engine/operators/`, and
//! use it in `tests/cases/accepted.td`. Most can take their types from `plain` or `chained`; the
//! others have a `_type` function in `lower/operators/`. Only an operator that declares variables,
//! looks up records or leaves an operand unevaluated is known elsewhere too: in
//! `model/node_dependencies.rs` and `engine/rewrite.rs`.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::dialect::Dialect;

/// Whether an operator is followed by `<type>`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum TypeArgument {
    None,
    Optional,
    Required,
}

pub(crate) const MANY: usize = usize::MAX;

/// Hands the table to a macro. `lower` and `engine` each expand their own column, so the names in
/// it are theirs, and this module depends on neither. A row is:
///
/// ```text
/// Variant "name"<type argument> (operands) since release: types => meaning;
/// ```
///
/// The types' function gets the `WrittenCall` before the arguments shown, and the meaning's gets
/// the `Engine` and the `Call`.
macro_rules! with_operators {
    ($expand:ident) => {
        $expand! {
            Add "add" (2 to MANY) since 10:
                chained(&[LIKE_INT], Type::INT) => number::arithmetic(i64::wrapping_add);
            And "and" (2 to MANY) since 10:
                chained(&[LIKE_INT], Type::INT) => number::arithmetic(i64::bitand);
            Cast "cast"<Required> (1 to 1) since 10:
                record::cast_type() => record::cast();
            Con "con" (2 to MANY) since 10:
                chained(&[LIKE_DAG], Type::DAG) => dag::concat();
            Cond "cond" (2 to MANY) since 10:
                choice::common_type(|operand| operand % 2 == 1) => choice::cond();
            Dag "dag" (3 to 3) since 10:
                dag::of_lists_type() => dag::of_lists();
            Div "div" (2 to 2) since 16:
                chained(&[LIKE_INT], Type::INT) => number::divide();
            Empty "empty" (1 to 1) since 10:
                plain(&[Sized], Type::INT) => list::is_empty();
            Eq "eq" (2 to 2) since 10:
                choice::compare_type(Comparable) => choice::compare(Ordering::is_eq);
            Exists "exists"<Required> (1 to 1) since 15:
                record::test_type(STRING) => record::exists();
            Filter "filter" (3 to 3) since 12:
                list::map_or_filter_type() => list::filter();
            Find "find" (2 to 3) since 13:
                string::find_type() => string::find();
            Foldl "foldl" (5 to 5) since 10:
                list::fold_type() => list::fold();
            Foreach "foreach" (3 to 3) since 10:
                list::map_or_filter_type() => list::map();
            Ge "ge" (2 to 2) since 10:
                choice::compare_type(Ordered) => choice::compare(Ordering::is_ge);
            GetDagArg "getdagarg"<Required> (2 to 2) since 17:
                dag::argument_type() => dag::argument();
            GetDagName "getdagname" (2 to 2) since 17:
                chained(&[LIKE_DAG, LIKE_INT], Type::STRING) => dag::argument_name();
            GetDagOp "getdagop"<Optional> (1 to 1) since 12:
                dag::operator_type() => dag::operator();
            GetDagOpName "getdagopname" (1 to 1) since 22:
                plain(&[Anything], Type::STRING) => dag::operator_name();
            Gt "gt" (2 to 2) since 10:
                choice::compare_type(Ordered) => choice::compare(Ordering::is_gt);
            Head "head" (1 to 1) since 10:
                list::part_type() => list::head_or_tail();
            If "if" (3 to 3) since 10:
                choice::common_type(|operand| operand > 0) => choice::either();
            Initialized "initialized" (1 to 1) since 20:
                plain(&[Anything], Type::INT) => choice::is_initialized();
            Instances "instances"<Required> (0 to 1) since 21:
                record::instances_type() => record::instances();
            Interleave "interleave" (2 to 2) since 12:
                string::interleave_type() => string::interleave();
            IsA "isa"<Required> (1 to 1) since 10:
                record::test_type(Anything) => record::is_a();
            Le "le" (2 to 2) since 10:
                choice::compare_type(Ordered) => choice::compare(Ordering::is_le);
            ListConcat "listconcat" (2 to MANY) since 10:
                list::common_type() => list::concat();
            ListFlatten "listflatten" (1 to 1) since 20:
                list::part_type() => list::flatten();
            ListRemove "listremove" (2 to 2) since 16:
                list::common_type() => list::remove();
            ListSplat "listsplat" (2 to 2) since 10:
                list::splat_type() => list::splat();
            LogTwo "logtwo" (1 to 1) since 16:
                plain(&[Anything], Type::INT) => number::log_two();
            Lt "lt" (2 to 2) since 10:
                choice::compare_type(Ordered) => choice::compare(Ordering::is_lt);
            Match "match" (2 to 2) since 21:
                chained(&[LIKE_STRING], Type::BIT) => string::matches();
            Mul "mul" (2 to MANY) since 10:
                chained(&[LIKE_INT], Type::INT) => number::arithmetic(i64::wrapping_mul);
            Ne "ne" (2 to 2) since 10:
                choice::compare_type(Comparable) => choice::compare(Ordering::is_ne);
            Not "not" (1 to 1) since 12:
                plain(&[Anything], Type::INT) => number::not();
            Or "or" (2 to MANY) since 10:
                chained(&[LIKE_INT], Type::INT) => number::arithmetic(i64::bitor);
            Range "range" (1 to 3) since 17:
                list::range_type() => list::range();
            Repr "repr" (1 to 1) since 18:
                plain(&[Anything], Type::STRING) => string::repr();
            SetDagArg "setdagarg" (3 to 3) since 17:
                plain(&[Anything, DAG_KEY, Anything], Type::DAG) => dag::set_argument();
            SetDagName "setdagname" (3 to 3) since 17:
                plain(&[Anything, DAG_KEY, STRING_OR_UNSET], Type::DAG) => dag::set_argument_name();
            SetDagOp "setdagop" (2 to 2) since 12:
                chained(&[LIKE_DAG, LIKE_RECORD], Type::DAG) => dag::set_operator();
            SetDagOpName "setdagopname" (2 to 2) since 22:
                chained(&[LIKE_DAG, LIKE_STRING], Type::DAG) => dag::set_operator_name();
            Shl "shl" (2 to 2) since 10:
                chained(&[LIKE_INT], Type::INT) => number::shift(i64::wrapping_shl);
            Size "size" (1 to 1) since 10:
                list::size_type() => list::size();
            Sra "sra" (2 to 2) since 10:
                chained(&[LIKE_INT], Type::INT) => number::shift(i64::wrapping_shr);
            Srl "srl" (2 to 2) since 10:
                chained(&[LIKE_INT], Type::INT) => number::shift(number::unsigned_right);
            StrConcat "strconcat" (2 to MANY) since 10:
                chained(&[LIKE_STRING], Type::STRING) => string::concat();
            Sub "sub" (2 to 2) since 12:
                chained(&[LIKE_INT], Type::INT) => number::arithmetic(i64::wrapping_sub);
            Subst "subst" (3 to 3) since 10:
                string::subst_type() => string::subst();
            Substr "substr" (2 to 3) since 12:
                string::substr_type() => string::substr();
            Tail "tail" (1 to 1) since 10:
                list::part_type() => list::head_or_tail();
            ToLower "tolower" (1 to 1) since 17:
                plain(&[Anything], Type::STRING) => string::recase(str::to_ascii_lowercase);
            ToUpper "toupper" (1 to 1) since 17:
                plain(&[Anything], Type::STRING) => string::recase(str::to_ascii_uppercase);
            Xor "xor" (2 to MANY) since 12:
                chained(&[LIKE_INT], Type::INT) => number::arithmetic(i64::bitxor);
        }
    };
}
pub(crate) use with_operators;

macro_rules! declare {
    ($(
        $variant:ident $name:literal $(<$type_argument:ident>)? ($fewest:literal to $most:expr)
        since $release:literal: $types:expr => $meaning:expr;
    )*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub(crate) enum Operator { $($variant,)* }

        impl Operator {
            pub(crate) const ALL: &[Self] = &[$(Self::$variant,)*];
            pub(crate) const NAMES: &[&str] = &[$($name,)*];

            pub(crate) fn type_argument(self) -> TypeArgument {
                match self {
                    $($(Self::$variant => TypeArgument::$type_argument,)?)*
                    _ => TypeArgument::None,
                }
            }

            /// The fewest and the most operands that may be written.
            pub(crate) fn arity(self) -> (usize, usize) {
                match self { $(Self::$variant => ($fewest, $most),)* }
            }

            fn with_current_name(name: &str) -> Option<(Self, u32)> {
                match name {
                    $($name => Some((Self::$variant, $release)),)*
                    _ => None,
                }
            }
        }
    };
}
with_operators!(declare);

/// Whether any release has an operator of this name, which is given without its `!`.
pub fn is_bang_operator(name: &str) -> bool {
    Operator::named(name).is_some()
}

/// The names of a release's operators, without their `!`.
pub fn bang_operators(dialect: Dialect) -> impl Iterator<Item = &'static str> {
    let is_there = move |name: &&str| {
        Operator::named(name).is_some_and(|(_, releases)| releases.contains(&dialect.version()))
    };
    Operator::NAMES.iter().copied().filter(is_there)
}

impl Operator {
    /// The operator, and the releases in which it has this name.
    pub(crate) fn named(name: &str) -> Option<(Self, RangeInclusive<u32>)> {
        match name {
            "getop" => Some((Self::GetDagOp, 10..=21)),
            "setop" => Some((Self::SetDagOp, 10..=21)),
            _ => Self::with_current_name(name)
                .map(|(operator, first)| (operator, first..=Dialect::NEWEST.version())),
        }
    }

    pub(crate) fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::Operator;
    use crate::tokens;

    #[test]
    fn every_operator_has_a_case() {
        let cases = include_str!("../tests/cases/accepted.td");
        let used: Vec<_> = tokens(cases).flat_map(|it| cases[it.1].strip_prefix('!')).collect();
        let unused: Vec<_> = Operator::NAMES.iter().filter(|name| !used.contains(name)).collect();
        assert!(unused.is_empty(), "{unused:?}");
    }
}
