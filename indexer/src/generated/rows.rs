//! Lists that TableGen writes as one call of a macro for each record: `DIAG(err_expected, ...)`.

use super::families::{BUILTIN, FIXED_BUILTINS};
use super::root_records::{RootRecords, Sources, or};
use crate::cpp::{arguments, is_word_byte};

/// The first that fits a macro's name has it.
static LISTS: [List; 6] = [
    List {
        family: "diagnostic",
        is_macro: |name| name == "DIAG",
        argument: 0,
        sources: |name, records| records.named(name, "Diagnostic"),
    },
    List {
        family: "warning group",
        is_macro: |name| name == "DIAG_ENTRY",
        argument: 0,
        sources: |name, records| records.named(name, "DiagGroup"),
    },
    List {
        family: "option",
        is_macro: |name| name == "OPTION",
        argument: 2,
        sources: |name, records| {
            or(records.that_give(&format!("OPT_{name}")), || records.named(name, "Option"))
        },
    },
    List {
        family: "parsed attribute",
        is_macro: |name| name == "PARSED_ATTR",
        argument: 0,
        sources: |name, records| records.that_give(&format!("AT_{name}")),
    },
    List {
        family: "attribute kind",
        is_macro: |name| name == "ATTR" || name.ends_with("_ATTR"),
        argument: 0,
        sources: |name, records| records.named(name, "Attr"),
    },
    List {
        family: BUILTIN,
        is_macro: |name| name.ends_with("BUILTIN") || name == "BUILTIN_ENUM",
        argument: 0,
        sources: |name, records| records.that_give(&format!("BI{name}")),
    },
];

/// A list's macros stand near the top of its file, so no more is read of a file that has none there.
const HEAD_BYTES: usize = 1 << 20;

struct List {
    family: &'static str,
    is_macro: fn(&str) -> bool,
    /// Which of the macro's arguments is the name.
    argument: usize,
    sources: for<'a> fn(&str, &RootRecords<'a>) -> Sources<'a>,
}

pub(crate) struct Row<'a> {
    pub(crate) name: &'a str,
    pub(crate) start: u32,
    list: &'static List,
}

impl Row<'_> {
    pub(super) fn family(&self) -> &'static str {
        self.list.family
    }

    pub(super) fn sources<'a>(&self, records: &RootRecords<'a>) -> Sources<'a> {
        (self.list.sources)(self.name, records)
    }
}

pub(super) fn scan(text: &str) -> Vec<Row<'_>> {
    let mut rows = Vec::new();
    for line in
        [0].into_iter().chain(memchr::memchr_iter(b'\n', text.as_bytes()).map(|end| end + 1))
    {
        if rows.is_empty() && line > HEAD_BYTES {
            break;
        }
        let open = line
            + text[line..].bytes().take_while(|&it| it.is_ascii_uppercase() || it == b'_').count();
        if text[open..].starts_with('(')
            && let Some(list) = LISTS.iter().find(|list| (list.is_macro)(&text[line..open]))
            && let Some((start, name)) = arguments(text, open).nth(list.argument)
            && name.bytes().all(is_word_byte)
            && !name.starts_with(FIXED_BUILTINS)
        {
            rows.push(Row { name, start: start as u32, list });
        }
    }
    rows
}
