//! Real compiled code: the C libraries of Debian's `libc6-*-cross` packages.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use xxhash_rust::xxh3::xxh3_64;

use crate::blocks::{self, SEPARATOR};
use crate::machines::{Machine, NEON, RV64};
use crate::suite::MissingInput;
use crate::{folders, tools};

pub(crate) struct Library {
    pub(crate) title: &'static str,
    /// Its folder in `/usr`.
    pub(crate) folder: &'static str,
    pub(crate) machine: Machine<'static>,
}

const X86_64: Machine = Machine::new("X86", "x86_64", "", "");
const I386: Machine = Machine::new("X86", "i386", "", "");

pub(crate) const LIBRARIES: [Library; 7] = [
    library("AArch64", "aarch64-linux-gnu", Machine::new("AArch64", "aarch64", "", "+all")),
    library("x86-64", "x86_64-linux-gnu", X86_64),
    library("x86-64, Intel", "x86_64-linux-gnu", X86_64.in_intel_syntax()),
    library("i386", "i686-linux-gnu", I386),
    library("i386, Intel", "i686-linux-gnu", I386.in_intel_syntax()),
    library("ARM", "arm-linux-gnueabi", Machine::new("ARM", "armv7a", "", NEON)),
    library("Thumb", "arm-linux-gnueabihf", Machine::new("ARM", "thumbv7a", "", NEON)),
];

/// These are compared on one machine each, in the table of every target.
pub(crate) const OTHER_LIBRARIES: [Library; 5] = [
    library("Mips", "mips64el-linux-gnuabi64", Machine::new("Mips", "mips64el", "mips64r2", "")),
    library("PowerPC", "powerpc64le-linux-gnu", Machine::new("PPC", "ppc64le", "pwr10", "")),
    library("RISC-V", "riscv64-linux-gnu", Machine::new("RISCV", "riscv64", "generic-rv64", RV64)),
    library("Sparc", "sparc64-linux-gnu", Machine::new("Sparc", "sparcv9", "niagara4", "")),
    library("SystemZ", "s390x-linux-gnu", Machine::new("SystemZ", "s390x", "z16", "")),
];

const fn library(title: &'static str, folder: &'static str, machine: Machine<'static>) -> Library {
    Library { title, folder, machine }
}

pub(crate) fn path(folder: &str) -> Result<PathBuf> {
    let path = Path::new("/usr").join(folder).join("lib/libc.so.6");
    ensure!(path.is_file(), MissingInput(format!("{}, of Debian's libc6-*-cross", path.display())));
    Ok(path)
}

impl Library {
    /// The bytes of each instruction in its order, as llvm-objdump divides them. An IT block is
    /// one item.
    pub(crate) fn instructions(&self) -> Result<Vec<String>> {
        let path = path(self.folder)?;
        let mut objdump = tools::llvm("objdump", 19)?;
        objdump.args(["-d", "-j", ".text", "--triple", self.machine.triple]).arg(&path);
        let key = format!("{objdump:?}{}", xxh3_64(&std::fs::read(&path)?));
        let items = folders::cached("library", &key, || Ok(items(&tools::text(&mut objdump)?)))?;
        Ok(items.lines().map(str::to_owned).collect())
    }

    /// Each distinct item, with how many of the library's instructions it stands for.
    pub(crate) fn occurrences(&self) -> Result<Vec<(String, usize)>> {
        let mut counts = BTreeMap::<String, usize>::new();
        for bytes in self.instructions()? {
            let instructions = bytes.split(SEPARATOR).count();
            *counts.entry(bytes).or_default() += instructions;
        }
        Ok(Vec::from_iter(counts))
    }
}

/// Makes a line of each item of a listing.
fn items(listing: &str) -> String {
    let (mut items, mut still_governed) = (String::new(), 0usize);
    for (words, text) in listing.lines().filter_map(|it| it.split_once(": ")?.1.split_once('\t')) {
        // Longer words are printed as little-endian numbers.
        let bytes = words.split_whitespace().flat_map(|word| {
            (0..word.len() / 2).rev().map(move |index| &word[2 * index..2 * index + 2])
        });
        items += &bytes.collect::<Vec<_>>().join(" ");
        let opened = || blocks::length(text.split_whitespace().next().unwrap_or_default());
        still_governed = still_governed.checked_sub(1).unwrap_or_else(opened);
        items += if still_governed > 0 { SEPARATOR } else { "\n" };
    }
    items
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_listing_gives_bytes_in_memory_order_with_each_block_on_one_line() {
        let listing = "00010 <f>:\n  10: bf0c  \tite\teq\n  12: 2001  \tmoveq\tr0, #1\n  \
            14: f04f 0002 \tmovne.w\tr0, #2\n  18: 4770  \tbx\tlr\n";
        assert_eq!(super::items(listing), "0c bf ; 01 20 ; 4f f0 02 00\n70 47\n");
    }
}
