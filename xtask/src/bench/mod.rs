//! `cargo xtask bench`: tdgrok beside its peers in one run. Each part prints a Markdown table.

mod codec;
mod evaluate;

use crate::suite::Part;

pub(crate) const PARTS: &[Part] = &[
    ("evaluate", evaluate::targets),
    ("scaling", evaluate::scaling),
    ("codec", codec::against_llvm_mc),
];
