//! Every word that llvm-mc prints for a C library opens a page that has the record it printed.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::reader::{Manuals, percent_right, print_faults};
use crate::table::Table;
use crate::{folders, libraries, tools};

/// Each row has a target, the folder of Debian's `libc6-*-cross`, and llvm-mc's options.
const LIBRARIES: [(&str, &str, &str); 11] = [
    ("AArch64", "aarch64-linux-gnu", "-triple=aarch64 -mattr=+all"),
    ("X86", "x86_64-linux-gnu", "-triple=x86_64"),
    ("X86", "x86_64-linux-gnu", "-triple=x86_64 -output-asm-variant=1"),
    ("X86", "i686-linux-gnu", "-triple=i386"),
    ("ARM", "arm-linux-gnueabi", "-triple=armv7a"),
    ("ARM", "arm-linux-gnueabihf", "-triple=thumbv7a -mcpu=cortex-a15"),
    ("PPC", "powerpc64le-linux-gnu", "-triple=ppc64le -mcpu=pwr10"),
    ("SystemZ", "s390x-linux-gnu", "-triple=s390x -mcpu=z16"),
    ("Mips", "mips64el-linux-gnuabi64", "-triple=mips64el -mcpu=mips64r2"),
    ("Sparc", "sparc64-linux-gnu", "-triple=sparcv9"),
    ("RISCV", "riscv64-linux-gnu", "-triple=riscv64 -mattr=+m,+a,+f,+d,+c"),
];
/// X86's printer writes these before a mnemonic.
const PREFIXES: [&str; 6] = ["lock", "rep", "repne", "notrack", "addr32", "addr16"];

pub(crate) fn words_of_libc() -> Result<()> {
    let manuals = Manuals::of_llvm_19()?;
    let table =
        Table::new(&["llvm-mc's options", "Words", "Pairs of a word and a record", "% found"]);
    for (target, folder, options) in LIBRARIES {
        let (mut words, mut faults) = (printed_words(folder, options)?, Vec::new());
        // Data among Thumb's code can decode to a condition that does not exist.
        words.retain(|word, _| !word.contains("<und>"));
        for (word, records) in &words {
            let forms = manuals.article(target, word, "").map(|it| it.forms).unwrap_or_default();
            let missing =
                records.iter().filter(|&record| forms.iter().all(|it| it.record != *record));
            faults.extend(missing.map(|record| format!("`{word}` does not open {record}")));
        }
        let pairs = words.values().map(BTreeSet::len).sum();
        table.row(&[
            &options,
            &words.len(),
            &pairs,
            &table.at_least(percent_right(pairs, &faults), 100.0),
        ]);
        print_faults(&faults);
    }
    table.finish()
}

/// The first word of each instruction in a library's code, with the records that it stood for.
fn printed_words(folder: &str, options: &str) -> Result<BTreeMap<String, BTreeSet<String>>> {
    let library = libraries::path(folder)?;
    let mut extract = tools::llvm("objcopy", 19)?;
    let code = tools::output(
        extract.args(["-O", "binary", "--only-section=.text"]).arg(&library).arg("-"),
    )?
    .stdout;
    let input: String = code.iter().map(|byte| format!("{byte:#x}\n")).collect();
    let words = folders::cached("printed-words", &format!("{options}{input}"), || {
        let mut command = tools::llvm("mc", 19)?;
        let output = tools::run_with_input(
            command.args(["-disassemble", "-show-inst"]).args(options.split(' ')),
            &input,
        )?;
        let mut words = BTreeMap::<&str, BTreeSet<&str>>::new();
        let listing = String::from_utf8_lossy(&output.stdout);
        for (word, record) in instructions(&listing) {
            words.entry(word).or_default().insert(record);
        }
        Ok(serde_json::to_string(&words)?)
    })?;
    Ok(serde_json::from_str(&words)?)
}

/// The record is named in a comment, on the instruction's line or on one of its own after it.
fn instructions(listing: &str) -> impl Iterator<Item = (&str, &str)> {
    let mut last_word = "";
    listing.lines().filter_map(move |line| {
        let mut words =
            line.split_whitespace().take_while(|word| !["#", "//", "@", "!"].contains(word));
        let word = words
            .clone()
            .find(|it| !PREFIXES.contains(it) && !it.starts_with('{'))
            .or(words.next());
        last_word = word.filter(|word| !word.starts_with('.')).unwrap_or(last_word);
        Some((last_word, line.split_once("<MCInst #")?.1.split([' ', '>']).nth(1)?))
    })
}
