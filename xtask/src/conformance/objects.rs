//! `decode --object` against llvm-objdump, on C libraries and on objects that are not yet linked.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::Result;
use rayon::prelude::*;
use regex::Regex;

use super::comparison::Tally;
use super::sampling::Sampling;
use crate::compiled::{self, BUILDS};
use crate::libraries::{self, LIBRARIES, OTHER_LIBRARIES};
use crate::project::{DataFolder, IndexInput};
use crate::table::Table;
use crate::tools;

const REQUIRED_PERCENT: f64 = 99.9;
const LIBRARIES_IN_SAMPLE: usize = 3;

/// Both tools' lines start with an address and bytes, but for llvm-objdump's of AMDGPU.
static LINE: LazyLock<Regex> = LazyLock::new(|| {
    let usual = r" *(?<address>[0-9a-f]+):[ \t][0-9a-f ]+\t(?:[0-9a-f]{8} )?(?<text>.*)";
    let amdgpu = r"\t(?<early>.*?) *// (?<late>[0-9A-F]+): [0-9A-F ]+(?<rest>.*)";
    Regex::new(&format!("^(?:{usual}|{amdgpu})$")).expect("the pattern is valid")
});

/// What a listing has at each address of each section.
#[derive(Default)]
struct Listing {
    symbols: HashMap<(String, u64), String>,
    instructions: HashMap<(String, u64), Instruction>,
}

struct Instruction {
    text: String,
    /// The `main+0x10` that follows an address.
    target: Option<String>,
}

pub(super) fn against_llvm_objdump(sampling: Sampling) -> Result<()> {
    let data = IndexInput::llvm(19)?.index()?;
    // llvm-objdump reads a stripped Thumb library as ARM code.
    let all = LIBRARIES.iter().chain(&OTHER_LIBRARIES);
    let all = all.filter(|it| !it.machine.is_intel && it.title != "Thumb");
    let mut files: Vec<(String, PathBuf)> = Vec::new();
    for library in sampling.choose(all.collect(), LIBRARIES_IN_SAMPLE) {
        files.push((format!("libc of {}", library.title), libraries::path(library.folder)?));
    }
    let objects = BUILDS.par_iter().map(|&build| {
        Ok((format!("{} {}", build.0.triple, build.0.cpu), compiled::compile(build)?.object))
    });
    files.extend(objects.collect::<Result<Vec<_>>>()?);

    let outcomes: Vec<_> = files.par_iter().map(|(_, path)| compare(&data, path)).collect();
    let table =
        Table::new(&["File", "Instructions", "Same text, %", "Symbols and targets", "Same, %"]);
    for ((title, _), outcome) in files.iter().zip(outcomes) {
        let [texts, names] = outcome?;
        let same = |it: &Tally| table.at_least(it.percent(it.equal), REQUIRED_PERCENT);
        table.row(&[&title.trim(), &texts.total, &same(&texts), &names.total, &same(&names)]);
        texts.print_differences();
        names.print_differences();
    }
    table.finish()
}

/// Counts llvm-objdump's instructions, and then its symbols and the targets that it names.
fn compare(data: &DataFolder, path: &Path) -> Result<[Tally; 2]> {
    let ours = Listing::parse(&tools::text(data.command("decode")?.arg("--object").arg(path))?);
    let mut objdump = tools::llvm("objdump", 19)?;
    let listing = tools::text(objdump.args(["-d", "--no-print-imm-hex"]).arg(path))?;
    let theirs = Listing::parse(&listing);
    let is_mips = listing.contains("file format elf64-mips");
    let (mut texts, mut names) = (Tally::default(), Tally::default());
    for (place, expected) in &theirs.instructions {
        let own = ours.instructions.get(place);
        let (text, target) = (own.map(|it| &it.text), own.and_then(|it| it.target.as_ref()));
        let describe = |expected, own| format!("{:#x}: {expected:?}, not {own:?}", place.1);
        texts.add(text == Some(&expected.text), || describe(&expected.text, text));
        // On Mips it takes every number for an address.
        let is_mere_number = is_mips && !expected.text.starts_with(['b', 'j']);
        // It names even an address far outside the file, and drops the sign of a RISC-V `auipc`.
        let is_near = |name: &&String| name.rsplit_once("+0x").is_none_or(|it| it.1.len() < 7);
        if let Some(expected) = expected.target.as_ref().filter(is_near).filter(|_| !is_mere_number)
        {
            names.add(target == Some(expected), || describe(expected, target));
        }
    }
    for (place, expected) in &theirs.symbols {
        let own = ours.symbols.get(place);
        names.add(own == Some(expected), || format!("<{expected}>, not {own:?}"));
    }
    Ok([texts, names])
}

impl Listing {
    /// Data, and bytes that are no instruction, are left out.
    fn parse(text: &str) -> Listing {
        let (mut listing, mut section) = (Listing::default(), "");
        let number = |digits: &str| u64::from_str_radix(digits, 16).ok();
        for line in text.lines() {
            if let Some(name) = line.strip_prefix("Disassembly of section ") {
                section = name;
            } else if let Some((address, name)) =
                line.strip_suffix(">:").and_then(|it| it.split_once(" <"))
            {
                listing
                    .symbols
                    .extend(number(address).map(|it| ((section.into(), it), name.into())));
            } else if let Some(parts) = LINE.captures(line) {
                let part = |name| parts.name(name).map_or("", |it| it.as_str());
                let text = format!("{}{} // {}", part("text"), part("early"), part("rest"));
                let address = number(&[part("address"), part("late")].concat());
                if let Some(address) = address.filter(|_| !text.starts_with(['.', '<'])) {
                    listing
                        .instructions
                        .insert((section.into(), address), Instruction::parse(&text));
                }
            }
        }
        listing
    }
}

impl Instruction {
    fn parse(line: &str) -> Instruction {
        let target = line.rsplit_once(" <").and_then(|(_, rest)| Some(rest.split_once('>')?.0));
        let is_comment = |word: &&str| matches!(*word, "//" | "#" | "@" | ";" | "!");
        let words = line.split_whitespace().take_while(|it| !is_comment(it));
        let is_name = |word: &str| word.starts_with('<') && word.ends_with('>');
        let words = words.filter(|it| !is_name(it) && !matches!(*it, "{" | "}"));
        Instruction { text: words.collect::<Vec<_>>().join(" "), target: target.map(str::to_owned) }
    }
}

#[cfg(test)]
mod tests {
    use super::Listing;

    #[test]
    fn both_layouts_give_text_and_target_by_address() {
        let listing = Listing::parse(
            "Disassembly of section .text:\n0010 <f>:\n  10: d11c  \tbne\t0x74 <f+0x64> @ imm = #56\n\
             \ts_branch 3   // 000000000014: BF820003 <f+0x14>\n  18: 00 00\t.short\t0x0000\n",
        );
        let at = |address| {
            let found = &listing.instructions[&(".text:".to_owned(), address)];
            (found.text.as_str(), found.target.as_deref())
        };
        assert_eq!(
            [at(0x10), at(0x14)],
            [("bne 0x74", Some("f+0x64")), ("s_branch 3", Some("f+0x14"))]
        );
        assert_eq!((listing.instructions.len(), listing.symbols.len()), (2, 1));
    }
}
