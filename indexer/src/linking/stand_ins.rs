//! Lets records stand in for their generated names, which need not be indexed, and stores those
//! names as their aliases.

use rustc_hash::FxHashSet;
use tdgrok_store::{ACCESSOR_OF, AliasKind, Graph, NewSymbol, SymbolId, SymbolKind};

use super::spelled::Spellings;
use super::table::{Entry, Scope, SymbolTable};
use crate::cpp::qualify;
use crate::exports::{ExportGroup, ExportKind, GivenName, Spelling};
use crate::given::{Gift, Given};
use crate::merged_root::MergedRoot;

pub(super) fn add_targets_names(
    graph: &mut Graph,
    table: &mut SymbolTable,
    spellings: &mut Spellings,
    roots: &[MergedRoot],
) {
    // Every target includes all the intrinsics.
    let mut intrinsics = FxHashSet::default();
    for (index, root) in roots.iter().enumerate() {
        for &ExportGroup { kind, ref namespace, ref records } in &root.exports.groups {
            let scope = table.make_scope(namespace);
            // `ARM::ADDri` is found as the record `ADDri` of the target `ARM`, and needs no alias.
            let has_alias = kind != ExportKind::Plain || root.target != Some(namespace);
            for record in records.iter().map(|&record| root.symbols[record as usize]) {
                if kind.is_intrinsic() && !intrinsics.insert((record, kind)) {
                    continue;
                }
                let (home, _) = graph.place(record);
                for name in kind.names(graph.name(record)) {
                    if kind == ExportKind::IrIntrinsic {
                        graph.add_alias(record, AliasKind::Intrinsic, None, &name);
                        spellings.add(Spelling::Intrinsic, name, record, home);
                        continue;
                    }
                    if has_alias {
                        graph.add_alias(record, AliasKind::Word, Some(namespace), &name);
                    }
                    let (symbol, root) = (Some(record), Some(index));
                    table.add(
                        scope,
                        &name,
                        Entry {
                            symbol,
                            kind: SymbolKind::Def,
                            home,
                            is_stand_in: true,
                            is_unscoped: false,
                            root,
                            giver: None,
                        },
                    );
                }
            }
        }
    }
}

pub(super) fn add_given_names(
    graph: &mut Graph,
    table: &mut SymbolTable,
    spellings: &mut Spellings,
    given: &Given,
) {
    for &Gift { name: GivenName { spelling, scope, name, .. }, record, home, root } in &given.all {
        if let Some(kind) = spelling.alias_kind() {
            graph.add_alias(record, kind, scope.as_deref(), name);
        }
        let qualified = || qualify(scope.as_deref().unwrap_or_default(), name);
        let Some(kind) = spelling.kind_in_cpp() else {
            let text = if scope.is_some() { qualified() } else { name.clone() };
            spellings.add(*spelling, text, record, home);
            continue;
        };
        let symbol = match spelling {
            Spelling::Accessor => match table.accessor(record, name) {
                Some(generated) => generated,
                None => add_accessor(graph, table, record, scope.as_deref(), name),
            },
            _ => record,
        };
        if kind == SymbolKind::Type && scope.is_some() {
            spellings.has_classes = true;
            table.make_scope(&qualified());
        }
        let scope = scope.as_deref().map_or(Scope::ANY, |scope| table.make_scope(scope));
        let (symbol, root, giver) = (Some(symbol), Some(root), Some(record));
        table.add(
            scope,
            name,
            Entry {
                symbol,
                kind,
                home,
                is_stand_in: true,
                is_unscoped: scope == Scope::ANY,
                root,
                giver,
            },
        );
    }
}

/// An accessor that no indexed file defines is placed at its record.
fn add_accessor(
    graph: &mut Graph,
    table: &mut SymbolTable,
    record: SymbolId,
    scope: Option<&str>,
    name: &str,
) -> SymbolId {
    let ((file, place), roots) = (graph.place(record), &graph.roots_of(record).to_vec());
    let (kind, parent, start, end) = (SymbolKind::Function, None, place.start, place.end);
    let symbol = graph.add_symbol(NewSymbol { name, kind, scope, parent, file, start, end, roots });
    graph.describe(symbol, "accessor", None);
    graph.add_source(symbol, record, ACCESSOR_OF);
    table.add_accessor(record, name, symbol);
    symbol
}
