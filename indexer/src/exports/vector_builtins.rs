//! The builtins of clang for vector extensions, where one record stands for a family that differs
//! in element type or masking.

use std::collections::BTreeSet;

use tdgrok_tablegen::{Record, Records};

/// A class, a field that bears it out, and the builtins that a record of that class makes.
pub(super) const FAMILIES: [(&str, &str, Namer); 4] = [
    ("Inst", "Operation", neon),
    ("Inst", "MergeSuffix", sve),
    ("Intrinsic", "pnt", mve),
    ("RVVBuiltin", "TypeRange", rvv),
];

type Namer = fn(Record, &Records) -> BTreeSet<String>;

/// The type of a lane, which a name has as `s8` or `bf16`.
#[derive(Clone, Copy)]
struct Element {
    kind: &'static str,
    bits: u32,
}

impl Element {
    /// A type is a small letter after capitals that modify it: `QUs`. Each extension has its own
    /// meaning for `P` and `Q`.
    fn of(spelling: &str) -> Self {
        let integer = if spelling.contains('U') { "u" } else { "s" };
        let (kind, bits) = match spelling.chars().last() {
            Some('c') => (integer, 8),
            Some('s') => (integer, 16),
            Some('l') => (integer, 64),
            Some('k' | 'q') => (integer, 128),
            Some('m') => ("mf", 8),
            Some('b') => ("bf", 16),
            Some('h') => ("f", 16),
            Some('f') => ("f", 32),
            Some('d') => ("f", 64),
            _ => (integer, 32),
        };
        Self { kind, bits }
    }

    /// The type that a letter of an SVE prototype makes of this one.
    fn modified(self, modifier: char) -> Self {
        let Self { kind, bits } = self;
        let (kind, bits) = match modifier {
            'u' | 'L' => ("u", bits),
            'x' | 'K' => ("s", bits),
            'h' | 'R' => (kind, bits / 2),
            'q' | 'r' => (kind, bits / 4),
            'o' => (kind, bits * 4),
            'w' | 'j' => (kind, 64),
            'e' => ("u", bits / 2),
            'b' | '@' => ("u", bits / 4),
            'k' | 't' => ("s", 32),
            'l' | '#' => ("s", 64),
            'm' | 'z' => ("u", 32),
            'n' | 'g' | 'f' | 'i' => ("u", 64),
            'O' => ("f", 16),
            'M' => ("f", 32),
            'N' => ("f", 64),
            _ => (kind, bits),
        };
        Self { kind, bits }
    }
}

fn text<'a>(record: Record<'a>, field: &str) -> &'a str {
    record.string(field).unwrap_or_default()
}

fn types(record: Record<'_>) -> impl Iterator<Item = &str> {
    text(record, "Types").split_inclusive(|it: char| it.is_ascii_lowercase())
}

fn neon(record: Record, _: &Records) -> BTreeSet<String> {
    // One that has an operation is written out in the header, and needs no builtin.
    if record.record("Operation").is_some_and(|it| it.list("Ops").next().is_some()) {
        return BTreeSet::new();
    }
    types(record).map(|it| format!("__builtin_neon_{}", neon_name(record, it))).collect()
}

fn neon_name(record: Record, spelling: &str) -> String {
    let name = text(record, "Name");
    let names_its_types = name.strip_prefix("vcvt_").is_some_and(|types| {
        ["f16_f32", "f32_f16", "f32_f64", "f64_f32", "f32_bf16"].contains(&types)
    });
    if names_its_types {
        return name.to_owned();
    }
    let Element { kind, bits } = Element::of(spelling);
    let kind = if spelling.contains('P') { "p" } else { kind };
    // With no scalar among its operands, a builtin takes its type as an argument.
    let is_generic = bits < 128 && !has_scalar_operand(text(record, "Prototype"));
    let typed = if record.is_a("VInst") {
        name.to_owned()
    } else if is_generic && ["", "neon"].contains(&text(record, "TargetGuard")) {
        format!("{name}_v")
    } else {
        let has_no_sign = !is_generic && record.is_a("IInst") && ["s", "u", "p"].contains(&kind);
        let kind = if has_no_sign { "i" } else { kind };
        let count = ["_x2", "_x3", "_x4"].into_iter().find(|it| name.ends_with(it)).unwrap_or("");
        format!("{}_{kind}{bits}{count}", name.trim_end_matches(count))
    };
    let quad = if spelling.contains('Q') { "q" } else { "" };
    let scalar = match (spelling.contains('S'), bits) {
        (true, 8) => "b",
        (true, 16) => "h",
        (true, 32) => "s",
        (true, 64) => "d",
        _ => "",
    };
    let (head, tail) = typed.split_at(typed.find('_').unwrap_or(typed.len()));
    format!("{head}{quad}{scalar}{tail}")
}

/// In a prototype, an operand is one letter or several in parentheses.
fn has_scalar_operand(prototype: &str) -> bool {
    prototype.split(['(', ')']).enumerate().any(|(index, letters)| {
        letters.contains('1') && (index % 2 == 0 || !letters.contains(['*', 'I', 'v']))
    })
}

fn sve(record: Record, records: &Records) -> BTreeSet<String> {
    // The two extensions share their classes, and only the build says which backend reads a file.
    let file = records.place(record.span()).path;
    let extension = if file.ends_with("sme.td") { "sme" } else { "sve" };
    let prototype = text(record, "Prototype");
    let mode = if prototype.contains('>') { "_fpm" } else { "" };
    let template =
        text(record, "Name").replace(['[', ']'], "") + text(record, "MergeSuffix") + mode;
    let letters = if records.dialect().version() < 20 {
        prototype.to_owned()
    } else {
        without_tuples(prototype)
    };
    let name = |spelling: &str| {
        let mut element = Element::of(spelling);
        element.kind = match spelling.chars().next() {
            Some('P') => "b",
            Some('Q') => "c",
            _ => element.kind,
        };
        // `{2}` stands for the type that the third letter of the prototype gives.
        let numbered = ('0'..='3').zip(letters.chars());
        let name = numbered.chain([('d', 'd')]).fold(template.clone(), |name, (key, it)| {
            let Element { kind, bits } = element.modified(it);
            name.replace(&format!("{{{key}}}"), &format!("{kind}{bits}"))
        });
        format!("__builtin_{extension}_{name}")
    };
    let untyped = text(record, "Types").is_empty().then_some("i");
    types(record).chain(untyped).map(name).collect()
}

/// A prototype with one letter for each operand: `2.h` is a pair of `h`.
fn without_tuples(prototype: &str) -> String {
    let mut parts: Vec<&str> = prototype.split('.').collect();
    let last = parts.pop().unwrap_or_default();
    parts.iter().map(|it| it.trim_end_matches(['2', '3', '4'])).chain([last]).collect()
}

/// This also serves the custom datapath extension, whose records are of the same class.
fn mve(record: Record, _: &Records) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    let base = record.string("basename").unwrap_or(record.name());
    let extension = record.string("builtinExtension").unwrap_or("mve");
    let overloading = record.record("pnt").filter(|_| extension == "mve");
    let dropped_types = overloading.and_then(|it| it.int("NumTypeSuffixesToDiscard")).unwrap_or(0);
    let dropped_word = overloading.and_then(|it| it.string("ExtraSuffixToDiscard"));
    let parameters = record.list("params").filter_map(|it| it.as_record());
    for parameter in parameters.filter(|_| !record.flag("headerOnly")) {
        let kind = Some(text(record, "overrideKindLetter")).filter(|it| !it.is_empty());
        let name = match parameter.int("size") {
            Some(bits) => format!("{base}_{}{bits}", kind.unwrap_or(text(parameter, "kind"))),
            None => base.to_owned(),
        };
        // In MVE, the name that C overloads is a builtin too.
        let mut words: Vec<&str> = name.split('_').collect();
        words.truncate(words.len().saturating_sub(dropped_types as usize));
        if let Some(index) = words.iter().rposition(|it| Some(*it) == dropped_word) {
            words.remove(index);
        }
        names.extend([words.join("_"), name.clone()]);
    }
    names.iter().map(|name| format!("__builtin_arm_{extension}_{name}")).collect()
}

fn rvv(record: Record, _: &Records) -> BTreeSet<String> {
    let has_policy = |field| record.record(field).and_then(|it| it.int("Value")).unwrap_or(0) != 0;
    let is_masked = record.flag("HasMasked");
    let keeps = |field| is_masked && has_policy("MaskedPolicyScheme") && record.flag(field);
    let (keeps_tail, keeps_masked) = (keeps("HasTailPolicy"), keeps("HasMaskPolicy"));
    let forms = [
        ("", true),
        ("_tu", has_policy("UnMaskedPolicyScheme")),
        ("_m", is_masked),
        ("_tum", keeps_tail),
        ("_mu", keeps_masked),
        ("_tumu", keeps_tail && keeps_masked),
    ];
    let rounding = if record.flag("HasFRMRoundModeOp") { "_rm" } else { "" };
    let suffixes = forms.into_iter().filter_map(|(suffix, exists)| exists.then_some(suffix));
    suffixes.map(|it| format!("__builtin_rvv_{}{rounding}{it}", text(record, "Name"))).collect()
}
