//! A definition in a generated file, with the context that says what it stands for.

use tdgrok_store::SymbolKind;

use crate::cpp::Definition;

pub(super) struct GeneratedName<'a> {
    pub(super) definition: &'a Definition<'a>,
    /// The last part of its scope.
    pub(super) namespace: &'a str,
    /// The comment that ends its line.
    pub(super) comment: &'a str,
}

impl<'a> GeneratedName<'a> {
    pub(super) fn name(&self) -> &'a str {
        self.definition.name
    }

    pub(super) fn enumerator_after(&self, prefix: &str) -> Option<&'a str> {
        self.name().strip_prefix(prefix).filter(|_| self.definition.kind == SymbolKind::Enumerator)
    }

    pub(super) fn is_enumerator_in(&self, section: &str) -> bool {
        self.definition.kind == SymbolKind::Enumerator && self.definition.section == section
    }
}
