//! Which references count as uses of a symbol.

use tdgrok_store::{Paging, ReferenceQuery, Relation, Snapshot, Symbol, SymbolKind};

use crate::error::Result;

/// C++ uses a record through the names that were generated from it.
pub(crate) fn uses_of(snapshot: &Snapshot, symbol: &Symbol) -> Result<ReferenceQuery> {
    let mut query = ReferenceQuery::to(symbol.id);
    if symbol.kind == SymbolKind::Def {
        let generated =
            snapshot.cross_references().related(symbol.id, Relation::Generated, Paging::ALL)?.items;
        let namesakes = generated.iter().filter(|generated| generated.name == symbol.name);
        query.symbols.extend(namesakes.map(|generated| generated.id));
    }
    Ok(query)
}
