//! The meanings column of the table in `crate::operator`: what each operator evaluates to.

mod call;
mod choice;
mod dag;
mod list;
mod number;
mod record;
mod regex;
mod string;

use std::cmp::Ordering;
use std::ops::{BitAnd, BitOr, BitXor};

pub(super) use self::call::{Call, Fold, known};
pub(super) use self::regex::Regexes;
use super::Engine;
use crate::operator::{Operator, with_operators};

macro_rules! dispatch {
    ($(
        $variant:ident $name:literal $(<$type_argument:ident>)? ($($arity:tt)*) since $release:literal:
        $types:expr => $($meaning:ident)::+ ($($argument:expr),*);
    )*) => {
        #[inline]
        pub(super) fn fold(engine: &mut Engine, call: Call) -> Fold {
            match call.operator {
                $(Operator::$variant => $($meaning)::+(engine, call, $($argument),*),)*
            }
        }
    };
}
with_operators!(dispatch);
