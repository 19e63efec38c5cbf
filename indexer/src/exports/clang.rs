//! The names that clang-tblgen makes: of diagnostics, warning flags, attributes and builtins.

use tdgrok_tablegen::Record;

use super::names::{Names, Spelling};
use super::vector_builtins;

pub(super) fn add_names(names: &mut Names) {
    for record in names.of_class("Diagnostic") {
        names.add(record, Spelling::Constant, "clang::diag", record.name());
    }
    for record in names.of_class("DiagGroup") {
        if let Some(name) = record.string("GroupName").filter(|name| !name.is_empty()) {
            names.add_unscoped(record, Spelling::Flag, format!("-W{name}"));
        }
        if !record.is_anonymous() {
            names.add(record, Spelling::Case, "clang::diag::Group", record.name());
        }
    }
    names.of_class_with("Attr", "Spellings").into_iter().for_each(|it| add_attribute(names, it));
    let custom = names.of_class_with("CustomEntry", "Entry");
    for record in [names.of_class_with("Builtin", "Spellings"), custom].concat() {
        builtin_names(record).into_iter().for_each(|name| add_builtin(names, record, name));
    }
    for (class, field, builtins) in vector_builtins::FAMILIES {
        for record in names.of_class_with(class, field) {
            let builtins = builtins(record, names.records);
            builtins.into_iter().for_each(|name| add_builtin(names, record, name));
        }
    }
}

fn add_builtin(names: &mut Names, record: Record, name: String) {
    // Each target's builtins are in a namespace that only a header names.
    names.add_unscoped(record, Spelling::Constant, format!("BI{name}"));
    // A call of `printf` is a use of the library, and not of what clang knows about it.
    let spelling = if name.starts_with('_') { Spelling::Constant } else { Spelling::Word };
    names.add_unscoped(record, spelling, name);
}

fn add_attribute(names: &mut Names, record: Record) {
    let name = record.name();
    if record.flag("ASTNode") {
        names.add(record, Spelling::Class, "clang", format!("{name}Attr"));
        names.add(record, Spelling::Case, "clang::attr", name);
    }
    if record.flag("SemaHandler") {
        // Targets that have an attribute of one spelling share its kind.
        let kind = record.string("ParseKind").filter(|_| record.is_a("TargetSpecificAttr"));
        names.add_unscoped(record, Spelling::Helper, format!("AT_{}", kind.unwrap_or(name)));
    }
    for spelling in record.list("Spellings").filter_map(|spelling| spelling.as_record()) {
        let own = spelling.string("Namespace").unwrap_or_default();
        let namespaces: &[&str] = match spelling.string("Variety").unwrap_or_default() {
            "GCC" => &["", "gnu"],
            "Clang" => &["", "clang"],
            "ClangGCC" => &["", "clang", "gnu"],
            "Pragma" => continue,
            _ => &[own],
        };
        for namespace in namespaces {
            names.add(
                record,
                Spelling::Attribute,
                namespace,
                spelling.string("Name").unwrap_or_default(),
            );
        }
    }
}

/// A template makes a builtin of each spelling with each of its affixes.
fn builtin_names(record: Record) -> Vec<String> {
    // A custom entry is the call of a macro, whose first argument is the name.
    if let Some(entry) = record.string("Entry") {
        return Vec::from_iter(entry.split(['(', ',']).nth(1).map(|name| name.trim().to_owned()));
    }
    let strings = |field| record.list(field).filter_map(|value| value.as_str()).collect::<Vec<_>>();
    let affixes = if record.is_a("Template") { strings("Affixes") } else { vec![""] };
    let prefix = record.record("RequiredNamePrefix").and_then(|it| it.string("Spelling"));
    let mut names = Vec::new();
    for spelling in strings("Spellings") {
        for affix in &affixes {
            let name = match record.flag("AsPrefix") {
                true => format!("{affix}{spelling}"),
                false => format!("{spelling}{affix}"),
            };
            if record.flag("AddBuiltinPrefixedAlias") {
                names.push(format!("__builtin_{name}"));
            }
            names.push(format!("{}{name}", prefix.unwrap_or_default()));
        }
    }
    names
}
