//! Questions that take several of the store's queries, and that more than one page or route asks.

pub(crate) mod costs;
pub(crate) mod instruction;
pub(crate) mod references;
pub(crate) mod search;
pub(crate) mod targets;
