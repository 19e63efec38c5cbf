use tdgrok_store::{FileId, RootId, SymbolId, Writer};
use tdgrok_tablegen::Records;

use crate::Error;
use crate::generated::Origins;
use crate::job::Receipt;
use crate::roots::Root;

/// A root whose symbols are in the graph, ready to have generated code linked to it.
pub(crate) struct LinkedRoot<'a> {
    pub(crate) id: RootId,
    pub(crate) root: Root,
    /// The name of its `Target` record.
    pub(crate) target: Option<&'a str>,
    /// Sorted.
    pub(crate) files: Vec<FileId>,
    pub(crate) origins: Origins,
    /// By record.
    pub(crate) symbols: Vec<SymbolId>,
    pub(crate) receipt: &'a Receipt,
    pub(crate) writer: &'a Writer,
}

impl LinkedRoot<'_> {
    pub(crate) fn path(&self) -> &str {
        &self.root.path
    }

    /// Decodes the records, with those of any root that extends this one at their end.
    pub(crate) fn records(&self) -> Result<Records, Error> {
        let bytes = self.writer.blob(&self.receipt.records)?;
        Records::from_bytes(&bytes).map_err(|cause| self.receipt.unreadable(&cause))
    }
}
