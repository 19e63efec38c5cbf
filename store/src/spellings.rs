//! From a name as it stands in IR or on a command line, to the names that records are stored under.

/// How LLVM's IR starts the name of a type within that of an overloaded intrinsic. The first ones
/// go on with a number.
const SIZED_TYPES: [&str; 7] = ["a", "bf", "f", "i", "nxv", "p", "v"];
const OTHER_TYPES: [&str; 11] = [
    "Metadata",
    "f_",
    "isVoid",
    "ppcf128",
    "s_",
    "sl_",
    "taarch64.",
    "tdx.",
    "triscv.",
    "tspirv.",
    "x86",
];

/// The intrinsics that an IR name can mean, the likeliest first: the name itself, and then what is
/// before each suffix that starts with a type. `llvm.ctpop.v4i32` can mean `llvm.ctpop`.
pub fn intrinsic_spellings(name: &str) -> impl Iterator<Item = &str> {
    let starts_with_type = |suffix: &str| {
        let mut sizes = SIZED_TYPES.iter().filter_map(|start| suffix.strip_prefix(start));
        sizes.any(|size| size.starts_with(|first: char| first.is_ascii_digit()))
            || OTHER_TYPES.iter().any(|start| suffix.starts_with(start))
    };
    let dots = name.rmatch_indices('.').map(|(at, _)| at);
    let shorter = dots.filter(move |&at| starts_with_type(&name[at + 1..])).map(|at| &name[..at]);
    std::iter::once(name).chain(shorter)
}

/// The stored names that `name` can stand for, in groups of which the first that has any is meant.
pub(crate) fn alias_spellings(name: &str) -> Vec<Vec<String>> {
    // Clang prints a warning's flag between brackets.
    let name = name.strip_prefix('[').and_then(|it| it.strip_suffix(']')).unwrap_or(name);
    let name = name.strip_prefix('@').unwrap_or(name);
    // MLIR has `!` before a type and `#` before an attribute.
    let mut groups = vec![["", "!", "#"].map(|sigil| format!("{sigil}{name}")).to_vec()];
    // A pass is stored as a pipeline spells it.
    groups.extend(name.strip_prefix("--").map(|pass| vec![pass.to_owned()]));
    if name.starts_with("llvm.") {
        groups.extend(intrinsic_spellings(name).skip(1).map(|it| vec![it.to_owned()]));
    }
    let warning = ["-Wno-error=", "-Werror=", "-Wno-"].iter().find_map(|it| name.strip_prefix(it));
    groups.extend(warning.map(|warning| vec![format!("-W{warning}")]));
    if let Some((flag, _)) = name.split_once('=').filter(|_| name.starts_with(['-', '/'])) {
        groups.extend([vec![format!("{flag}=")], vec![flag.to_owned()]]);
    }
    groups
}
