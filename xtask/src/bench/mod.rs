//! `cargo xtask bench`: tdgrok beside its peers in one run. Each part prints a Markdown table.

mod codec;
mod evaluate;
mod http;
mod index;

use crate::suite::Part;

pub(crate) const PARTS: &[Part] = &[
    ("evaluate", evaluate::targets),
    ("scaling", evaluate::scaling),
    ("index", index::whole_tree),
    ("watch", index::edit_to_answer),
    ("codec", codec::against_llvm_mc),
    ("http-requests", http::requests),
    ("http-load", http::load),
    ("http-projects", http::projects),
    ("mirror", crate::mirror::bench),
];
