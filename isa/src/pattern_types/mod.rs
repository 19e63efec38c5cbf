//! The types of the values in a selection pattern, for the review and for the manual.

mod meaning;
mod solver;
mod tree;
mod types;

pub(crate) use self::meaning::{has_default, is_disabled, kind_of};
pub(crate) use self::solver::{Clash, Variable};
pub(crate) use self::tree::{Node, Place, Stop, Tree, Vocabulary, Walked, lone_name};
pub(crate) use self::types::TypeSet;
