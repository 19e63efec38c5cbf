//! What may be passed to a TableGen program. The user chose the program, but the rules and the sources
//! come with the tree, and the program would read and write wherever they told it to.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use memchr::memmem;
use tdgrok_tablegen::{TokenClass, tokens};

use crate::paths;
use crate::recipe::Root;
use crate::tree::{Disk, Tree};

const INCLUDE: &str = "include";

/// Options that only choose what is written, besides `-gen-*` and `-D`.
const SAFE_OPTIONS: [&str; 24] = [
    "asmparsernum",
    "asmwriternum",
    "attrdefs-dialect",
    "bytecode-dialect",
    "clang-component",
    "combiners",
    "dialect",
    "directives-dialect",
    "gisel-extended-llt",
    "ignore-fully-defined-operands",
    "ignore-non-decodable-operands",
    "instr-info-expand-mi-operand-info",
    "intrinsic-prefix",
    "match-prefix",
    "name",
    "num-to-skip-size",
    "omit-comments",
    "op-shard-count",
    "prefix",
    "sdnode-namespace",
    "specialize-decoders-per-bitwidth",
    "suppress-per-hwmode-duplicates",
    "typedefs-dialect",
    "write-if-changed",
];

pub(super) fn is_safe_option(option: &str) -> bool {
    let (name, value) = option.split_once('=').unwrap_or((option, ""));
    let is_plain = |text: &str| {
        text.chars()
            .all(|character| character.is_ascii_alphanumeric() || "_-,:".contains(character))
    };
    let bare = name.trim_start_matches('-');
    let is_known = bare.starts_with("gen-")
        || name.starts_with("-D") && name.len() > 2
        || SAFE_OPTIONS.contains(&bare);
    is_known && is_plain(name) && is_plain(value)
}

/// The hashes of all the files that the program could read for `root`, searching `dirs`. It is an
/// error if one of them is not a file that we would read.
pub(super) fn source_hashes(
    root: &Root,
    tree: &Tree<Disk>,
    dirs: &[PathBuf],
) -> Result<Vec<u64>, String> {
    let mut hashes = Vec::new();
    let mut seen = BTreeSet::from([root.path.clone()]);
    let mut pending = vec![root.path.clone()];
    while let Some(path) = pending.pop() {
        let source = tree.source(&path).ok_or_else(|| format!("{path} cannot be read"))?;
        hashes.push(source.hash);
        for name in possible_includes(&source.text) {
            let name = name.ok_or_else(|| format!("{path} has a directive inside an `include`"))?;
            let real = |path: &Path| path.canonicalize().ok().filter(|real| real.is_file());
            let theirs = dirs.iter().map(|dir| dir.join(name)).find(|path| path.exists());
            let ours = tree.resolve_include(name, &path, &root.include_dirs).ok();
            let is_confined = match (&theirs, &ours) {
                // What is not there yet may be by the time that the program runs.
                (None, _) => paths::join("", name).is_some_and(|plain| plain == name),
                (Some(theirs), Some(ours)) => real(theirs) == real(&tree.files.disk_path(ours)),
                (Some(_), None) => false,
            };
            if !is_confined || name.contains('\\') {
                return Err(format!("{path} includes \"{name}\", which is outside the tree"));
            }
            pending.extend(ours.filter(|included| seen.insert(included.clone())));
        }
    }
    Ok(hashes)
}

/// The string after each `include`, or `None` where a directive chooses it. Comments and code are
/// searched too: which text is one depends on the macros, as skipped lines can open either.
fn possible_includes(text: &str) -> impl Iterator<Item = Option<&str>> {
    memmem::find_iter(text.as_bytes(), INCLUDE).filter_map(|start| {
        let rest = &text[start..];
        let mut words = tokens(rest).filter(|(class, _)| *class != TokenClass::Comment);
        // A line that starts with `//` is prose, unless it closes a comment or code.
        let line = text[..start].rsplit(['\n', '\r']).next().unwrap_or_default();
        let is_prose = line.trim_start().starts_with("//") && !line.contains(['*', ']']);
        words.next().filter(|(_, keyword)| keyword.len() == INCLUDE.len() && !is_prose)?;
        match words.next()? {
            (TokenClass::Directive, _) => Some(None),
            (_, operand) => rest[operand].strip_prefix('"')?.strip_suffix('"').map(Some),
        }
    })
}
