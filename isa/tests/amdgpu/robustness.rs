//! No input may panic, and whatever encodes must decode.

use std::sync::Arc;

use fastrand::Rng;
use tdgrok_isa::{Bytes, Isa};

use crate::{Gpu, MINIATURE, trees};

const FRAGMENTS: [&str; 24] = [
    "",
    " ",
    ",",
    "-",
    "|",
    "(",
    ")",
    "[",
    "]",
    ":",
    "::",
    ".",
    "\"",
    "{",
    "/*",
    "no",
    "é",
    "0x",
    "1e",
    "255",
    "99999999999999999999",
    "v[255:256]",
    "neg(",
    "_e64",
];

#[test]
fn miniature() {
    for cpu in ["tahiti", "gfx900", "gfx942", "gfx1030", "gfx1100"] {
        torment(&MINIATURE, cpu, 500);
    }
}

#[test]
#[ignore = "needs the LLVM 19 tree"]
fn llvm_19() {
    for cpu in [
        "bonaire",
        "gfx803",
        "gfx942",
        "gfx1030",
        "gfx1100 +real-true16",
        "gfx1200 +wavefrontsize64",
    ] {
        torment(&trees::LLVM_19, cpu, 1000);
    }
}

/// Decodes random operands of random records, then encodes damaged copies of their text.
fn torment(isa: &Arc<Isa>, setting: &str, rounds: usize) {
    let gpu = Gpu::new(isa, setting);
    let (cpu, features) = setting.split_once(' ').unwrap_or((setting, ""));
    let features = isa.features_of(Some(cpu), features).unwrap();
    let mut random = Rng::with_seed(5);
    let mut accepted = 0;
    let records = isa.instructions().filter(|it| it.is_decodable() && it.is_available(&features));
    let encodings: Vec<_> = records.filter_map(|it| it.encoding()).collect();
    for _ in 0..rounds {
        let encoding = encodings[random.usize(..encodings.len())];
        let word = encoding.bits() | random.u128(..) & !encoding.mask();
        let listing =
            gpu.0.decode(&Bytes(word.to_le_bytes()[..encoding.size()].to_vec()).to_string());
        for text in listing.instructions.into_iter().map(|it| it.text) {
            for text in [damaged(&text, &mut random), damaged(&text, &mut random), text] {
                for encoded in gpu.0.encode(&text).instructions {
                    let decoded = gpu.0.decode(&encoded.bytes.to_string());
                    assert!(!decoded.instructions.is_empty(), "{setting}: {text}");
                    accepted += 1;
                }
            }
        }
    }
    assert!(accepted > 10, "{setting} encoded only {accepted} lines");
}

fn damaged(text: &str, random: &mut Rng) -> String {
    let start = random.usize(..=text.len());
    let end = (start + random.usize(..4)).min(text.len());
    format!("{}{}{}", &text[..start], FRAGMENTS[random.usize(..FRAGMENTS.len())], &text[end..])
}
