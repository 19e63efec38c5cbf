//! Lets records stand in for their generated names, which need not be indexed, and stores those
//! names as their aliases.

use tdgrok_store::{ACCESSOR_OF, AliasKind, Graph, NewSymbol, SymbolId, SymbolKind};

use super::name_list::NameList;
use super::table::Entry;
use crate::cpp::qualify;
use crate::exports::{ExportGroup, ExportKind, GivenName, Spelling};
use crate::given::{Gift, Given};
use crate::merged_root::MergedRoot;

pub(super) fn add_targets_names(graph: &mut Graph, list: &mut NameList, roots: &[MergedRoot]) {
    // Every target includes all the intrinsics. This has a bit for each kind that a record has been.
    let mut listed_kinds = vec![0_u8; graph.symbol_count()];
    let mut record_name = String::new();
    for (index, root) in roots.iter().enumerate() {
        list.start_group();
        for &ExportGroup { kind, ref namespace, ref records } in &root.exports.groups {
            list.add_scope(namespace);
            // `ARM::ADDri` is found as the record `ADDri` of the target `ARM`, and needs no alias.
            let has_alias = kind != ExportKind::Plain || root.target != Some(namespace);
            for record in records.iter().map(|&record| root.symbols[record as usize]) {
                let (kinds, bit) = (&mut listed_kinds[record.index()], 1 << kind as u8);
                if kind.is_intrinsic() && std::mem::replace(kinds, *kinds | bit) & bit != 0 {
                    continue;
                }
                graph.name(record).clone_into(&mut record_name);
                for name in kind.names(&record_name) {
                    if kind == ExportKind::IrIntrinsic {
                        graph.add_alias(record, AliasKind::Intrinsic, None, &name);
                        list.add_spelling(graph, Spelling::Intrinsic, &name, record);
                        continue;
                    }
                    if has_alias {
                        graph.add_alias(record, AliasKind::Word, Some(namespace), &name);
                    }
                    list.add(
                        graph,
                        Some(namespace),
                        &name,
                        stand_in(graph, record, SymbolKind::Def, index),
                    );
                }
            }
        }
    }
}

pub(super) fn add_given_names(graph: &mut Graph, list: &mut NameList, given: &Given) {
    graph.start_part();
    for gifts in given.all.chunk_by(|left, right| left.root == right.root) {
        graph.start_section();
        list.start_group();
        gifts.iter().for_each(|gift| add_given_name(graph, list, gift));
    }
}

fn add_given_name(graph: &mut Graph, list: &mut NameList, &Gift { name, record, root, .. }: &Gift) {
    let GivenName { spelling, scope, name, .. } = name;
    let scope = scope.as_deref();
    if let Some(kind) = spelling.alias_kind() {
        graph.add_alias(record, kind, scope, name);
    }
    let Some(kind) = spelling.kind_in_cpp() else {
        let qualified = scope.map(|scope| qualify(scope, name));
        return list.add_spelling(graph, *spelling, qualified.as_ref().unwrap_or(name), record);
    };
    let symbol = match spelling {
        Spelling::Accessor => list
            .accessor(record, name)
            .unwrap_or_else(|| add_accessor(graph, list, record, scope, name)),
        _ => record,
    };
    if let Some(scope) = scope.filter(|_| kind == SymbolKind::Type) {
        list.add_class(scope, name);
    }
    list.add(
        graph,
        scope,
        name,
        Entry { symbol: Some(symbol), giver: Some(record), ..stand_in(graph, record, kind, root) },
    );
}

fn stand_in(graph: &Graph, record: SymbolId, kind: SymbolKind, root: usize) -> Entry {
    let (symbol, (home, _), root) = (Some(record), graph.place(record), Some(root));
    Entry { symbol, kind, home, is_stand_in: true, is_unscoped: false, root, giver: None }
}

/// An accessor that no indexed file defines is placed at its record.
fn add_accessor(
    graph: &mut Graph,
    list: &mut NameList,
    record: SymbolId,
    scope: Option<&str>,
    name: &str,
) -> SymbolId {
    let ((file, place), roots) = (graph.place(record), &graph.roots_of(record).to_vec());
    let (kind, parent, start, end) = (SymbolKind::Function, None, place.start, place.end);
    let symbol = graph.add_symbol(NewSymbol { name, kind, scope, parent, file, start, end, roots });
    graph.describe(symbol, "accessor", None);
    graph.add_source(symbol, record, ACCESSOR_OF);
    list.add_accessor(graph, record, name, symbol);
    symbol
}
