//! The first part of an ARM triple, which joins a mode, a byte order and a version.

use crate::error::excerpt;
use crate::model::Isa;

/// Other spellings of a version, each with that of its feature, less any hyphen.
const SYNONYMS: [(&str, &str); 13] = [
    ("v5", "v5t"),
    ("v5e", "v5te"),
    ("v6j", "v6"),
    ("v6hl", "v6k"),
    ("v6sm", "v6m"),
    ("v6z", "v6kz"),
    ("v6zk", "v6kz"),
    ("v7", "v7a"),
    ("v7l", "v7a"),
    ("v7hl", "v7a"),
    ("v8", "v8a"),
    ("v8l", "v8a"),
    ("v9", "v9a"),
];

/// A name such as `thumbv8.1m.main`, `armebv7` or `armv7eb`.
pub(super) struct Name<'a> {
    is_thumb: bool,
    pub(super) is_big_endian: bool,
    /// It is empty, `xscale`, or `v` and a digit with whatever follows.
    version: &'a str,
}

impl Name<'_> {
    pub(super) fn parse(name: &str) -> Option<Name<'_>> {
        let thumb = name.strip_prefix("thumb");
        let is_xscale = matches!(name, "xscale" | "xscaleeb");
        let rest = thumb.or(name.strip_prefix("arm")).or(is_xscale.then_some(name))?;
        let big = rest.strip_prefix("eb").or(rest.strip_suffix("eb"));
        let version = big.unwrap_or(rest);
        let is_version = matches!(version.as_bytes(), [] | [b'v', b'0'..=b'9', ..]);
        let synonym = SYNONYMS.iter().find(|(other, _)| *other == version);
        let version = synonym.map_or(version, |(_, version)| version);
        (is_version || is_xscale).then_some(Name {
            is_thumb: thumb.is_some() || version == "v6m",
            is_big_endian: big.is_some(),
            version,
        })
    }

    /// A CPU other than `generic` brings its own architecture.
    pub(super) fn changes(&self, isa: &Isa, is_generic_cpu: bool) -> Vec<String> {
        let architecture = self.architecture(isa).filter(|_| is_generic_cpu);
        let mode = if self.is_thumb { &["thumb-mode", "v4t"][..] } else { &[] };
        let order = self.is_big_endian.then_some("big-endian-instructions");
        let features = architecture.into_iter().chain(mode.iter().copied()).chain(order);
        features.map(|feature| format!("+{feature}")).collect()
    }

    /// llvm-mc passes over a version that it does not know, and says nothing.
    pub(super) fn caveat(&self, isa: &Isa) -> Option<String> {
        (!self.version.is_empty() && self.architecture(isa).is_none()).then(|| {
            let version = excerpt(self.version);
            format!("this tree's ARM has no architecture `{version}`, so the triple adds none")
        })
    }

    /// The feature that stands for the version, as `armv8.1-m.main` does for `v8.1m.main`.
    fn architecture<'a>(&self, isa: &'a Isa) -> Option<&'a str> {
        isa.feature_names().find(|&feature| match feature.strip_prefix("arm") {
            Some(version) => version.chars().filter(|&it| it != '-').eq(self.version.chars()),
            None => feature == "xscale" && self.version == feature,
        })
    }
}
