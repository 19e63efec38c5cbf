//! `cargo xtask bench`: tdgrok beside its peers in one run. Each part prints a Markdown table,
//! and fails if a figure misses the bound that stands beside it.

mod checkouts;
mod codec;
mod cost;
mod crawler;
mod editor;
mod edits;
mod evaluate;
mod history;
mod http;
pub(crate) mod iced;
mod index;
pub(crate) mod measure;
mod mirror;

use crate::suite::Part;

/// The releases of LLVM's tools that are measured. The faster one is the peer.
const PEERS: [u32; 2] = [19, 22];

pub(crate) const PARTS: &[Part] = &[
    ("evaluate", evaluate::targets),
    ("scaling", evaluate::scaling),
    ("index", index::whole_tree),
    ("checkout-ten", checkouts::ten_times),
    ("checkout-monorepo", checkouts::monorepo),
    ("edit-index", edits::index_again),
    ("edit-watch", edits::watch),
    ("edit-thousand", edits::thousand),
    ("history", history::commits),
    ("lsp", editor::typing),
    ("codec-libc", codec::libraries),
    ("codec-records", codec::every_record),
    ("codec-objects", codec::objects),
    ("codec-one", codec::one_instruction),
    ("cost", cost::distinct_instructions),
    ("http-requests", http::requests),
    ("http-load", http::load),
    ("http-crawler", crawler::memory),
    ("http-projects", http::projects),
    ("mirror", mirror::export),
];
