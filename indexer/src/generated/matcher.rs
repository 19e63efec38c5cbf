//! The tables of a generated assembly matcher.

use std::cell::OnceCell;

use memchr::memmem;
use rustc_hash::FxHashMap;
use tdgrok_tablegen::Record;

use super::subclasses::subclass_pairs;
use crate::cpp::Definition;

/// One generated file, and what is worked out from it on first use.
#[derive(Default)]
pub(super) struct Matcher<'a> {
    text: &'a str,
    pub(super) definitions: &'a [Definition<'a>],
    pub(super) operand_classes: OnceCell<FxHashMap<&'a str, Record<'a>>>,
    pub(super) tokens: OnceCell<FxHashMap<String, Record<'a>>>,
    named_superclasses: OnceCell<FxHashMap<&'a str, Vec<&'a str>>>,
    pub(super) renderers: OnceCell<FxHashMap<String, Vec<Record<'a>>>>,
    pub(super) custom_converters: OnceCell<FxHashMap<&'a str, Record<'a>>>,
    first_conversions: OnceCell<FxHashMap<&'a str, &'a str>>,
}

impl<'a> Matcher<'a> {
    pub(super) fn new(text: &'a str, definitions: &'a [Definition<'a>]) -> Self {
        Self { text, definitions, ..Self::default() }
    }

    /// For each class, the register classes with names that `isSubclass` puts above it.
    pub(super) fn named_superclasses(&self) -> &FxHashMap<&'a str, Vec<&'a str>> {
        self.named_superclasses.get_or_init(|| {
            let names: FxHashMap<&str, &str> = (self.definitions.iter())
                .filter_map(|it| {
                    Some((it.name, register_class_in(it.trailing_comment(self.text))?))
                })
                .collect();
            let function =
                self.definitions.iter().find(|it| it.name == "isSubclass" && !it.is_declaration);
            let body = function.map_or("", |it| &self.text[it.start as usize..it.end as usize]);
            let classes =
                self.definitions.iter().filter(|it| it.enumeration.name == "MatchClassKind");
            let classes: Vec<&str> =
                classes.map(|it| it.name).filter(|name| !name.starts_with("MCK_LAST_")).collect();
            let mut above: FxHashMap<_, Vec<_>> = FxHashMap::default();
            for (class, superclass) in subclass_pairs(body, &classes) {
                above.entry(class).or_default().extend(names.get(superclass));
            }
            above
        })
    }

    /// For each converter, the opcode in the first row of the match table that uses it.
    pub(super) fn first_conversions(&self) -> &FxHashMap<&'a str, &'a str> {
        self.first_conversions.get_or_init(|| {
            let mut opcodes = FxHashMap::default();
            for comma in memmem::find_iter(self.text.as_bytes(), ", Convert") {
                let (before, after) = (&self.text[..comma], &self.text[comma + ", ".len()..]);
                let opcode = before.rsplit([':', ' ', '\n']).next().unwrap_or_default();
                opcodes
                    .entry(after.split([',', ' ', '\n']).next().unwrap_or_default())
                    .or_insert(opcode);
            }
            opcodes
        })
    }
}

pub(super) fn register_class_in(comment: &str) -> Option<&str> {
    quoted(comment, "register class ")
}

pub(super) fn quoted<'a>(comment: &'a str, label: &str) -> Option<&'a str> {
    comment.strip_prefix(label)?.strip_prefix('\'')?.strip_suffix('\'')
}
