//! Every address of a page, with its parameters. Pages link to each other through this module, so
//! none imports another for that, and the same templates can fill a server or a folder of files.
//!
//! A [`View`] is a page that both can show, and each implements [`Addresses`] to spell it. A page
//! that only a server has is a method of [`Links`].

mod destination;
mod diff;
mod escape;
mod links;
mod manual;
mod params;
mod search;
mod segments;
mod server;
mod symbol;
mod workbench;

pub(crate) use self::destination::{Addresses, Destination, View};
pub(crate) use self::diff::DiffParams;
pub(crate) use self::escape::{segment, with_params};
pub(crate) use self::links::{Links, WINDOW_LINES};
pub(crate) use self::manual::{ManualParams, ManualSection, Topic, TopicSegments, member_anchor};
pub(crate) use self::params::{
    CardParams, ChangesParams, CommitParams, ExplainParams, FileParams, PositionParams,
    RecordParams, StartParams, WindowParams,
};
pub(crate) use self::search::{
    SearchParams, SearchedProjects, in_order, quoted, sort_order, with_history,
};
pub(crate) use self::segments::{NameSegment, PathSegment, ProjectSegment, TargetSegment};
pub(crate) use self::server::ServerAddresses;
pub(crate) use self::symbol::{SymbolList, SymbolParams};
pub(crate) use self::workbench::{Fix, Pane, WorkbenchParams};
