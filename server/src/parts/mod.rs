//! Pieces that several pages show. Their templates are in templates/parts/.

pub(crate) mod bit_grid;
pub(crate) mod bits;
mod compiler_facts;
pub(crate) mod costs;
mod diagnostic;
mod differing;
pub(crate) mod fields;
pub(crate) mod history;
pub(crate) mod hits;
pub(crate) mod lists;
mod navigation;
pub(crate) mod outline;
mod pager;

pub(crate) use self::compiler_facts::{CompilerFacts, flags};
pub(crate) use self::diagnostic::DiagnosticNotice;
pub(crate) use self::differing::differing_values;
pub(crate) use self::navigation::{LabelledLink, crumbs, place_link};
pub(crate) use self::pager::Pager;
