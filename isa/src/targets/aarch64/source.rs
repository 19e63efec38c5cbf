//! The directives and relocation operators of AArch64's sources.

use crate::machine::Machine;
use crate::source_style::{Change, Effect, SourceStyle, known_changes, words};
use crate::syntax::Parsed;
use crate::targets::extensions;

/// The extensions that a directive names otherwise than the records do.
const SYNONYMS: [(&str, &str); 12] = [
    ("fp", "fp-armv8"),
    ("simd", "neon"),
    ("fp16", "fullfp16"),
    ("memtag", "mte"),
    ("profile", "spe"),
    ("rng", "rand"),
    ("rdma", "rdm"),
    ("jscvt", "jsconv"),
    ("fcma", "complxnum"),
    ("frintts", "fptoint"),
    ("pmuv3", "perfmon"),
    ("predres2", "specres2"),
];

pub(super) const STYLE: SourceStyle = SourceStyle {
    directive,
    distance_forms: &["{}"],
    operators: &[
        (":*lo12*:", "add|ld*|st*|prfm", "{}"),
        (":got:|:gottprel:|:tlsdesc:|:pg_hi21*:|:got_auth:|:tlsdesc_auth:", "adrp|adr|ldr", "{}"),
        (":*_hi12:", "add", "{}, lsl #12"),
        (":*_hi12:", "add", "{}"),
        (":*_g1*:", "movz|movk|movn", "{}, lsl #16"),
        (":*_g2*:", "movz|movk|movn", "{}, lsl #32"),
        (":*_g3:", "movz|movk|movn", "{}, lsl #48"),
        (":*_g0*:", "movz|movk|movn", "{}"),
    ],
    reserved_words: "lsl|lsr|asr|ror|msl|mul|vl|uxt*|sxt*",
    ..SourceStyle::DEFAULT
};

fn directive(machine: &Machine, name: &str, arguments: &str) -> Option<Parsed<Effect>> {
    let arguments = arguments.to_ascii_lowercase();
    let (base, added) = arguments.split_once('+').unwrap_or((&arguments, ""));
    let (cpu, mut features, added) = match name {
        ".inst" => return Some(words(machine, &arguments, |_| 4)),
        ".arch_extension" => (None, Vec::new(), &*arguments),
        ".cpu" => (Some(base.trim().to_owned()), Vec::new(), added),
        ".arch" => {
            let version = format!("+{}", base.trim().trim_start_matches("arm").replace('-', ""));
            let is_first = version == "+v8a";
            let features = known_changes(machine, &version);
            if features.is_empty() && !is_first {
                return Some(Err("there is no such architecture".to_owned()));
            }
            (Some("generic".to_owned()), features, added)
        }
        _ => return None,
    };
    Some(extensions::changes(machine, added, &SYNONYMS).map(|more| {
        features.extend(more);
        Effect::Change(Change { cpu, features, variant: None })
    }))
}
