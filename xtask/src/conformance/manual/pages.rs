//! Every mnemonic of LLVM 19 has a whole page in the manual.

use anyhow::{Result, ensure};

use super::reader::Manuals;
use crate::tools;

/// There are 19,184. A change to what counts as one mnemonic may move that a little.
const FEWEST_MNEMONICS: usize = 19_000;

/// `tdgrok manual` fails on a page that lacks something, but not on one that is left out.
pub(crate) fn every_mnemonic() -> Result<()> {
    let table = tools::text(&mut Manuals::of_llvm_19()?.data.command("manual")?)?;
    print!("{table}");
    let counts =
        table.lines().filter_map(|row| row.split_whitespace().nth(1)?.parse::<usize>().ok());
    let mnemonics: usize = counts.sum();
    ensure!(mnemonics >= FEWEST_MNEMONICS, "only {mnemonics} mnemonics have a page");
    println!("{mnemonics} mnemonics in all");
    Ok(())
}
