use tdgrok_store::{FileId, RootId, SymbolId, Writer};
use tdgrok_tablegen::Records;

use crate::Error;
use crate::analysis::Need;
use crate::exports::Exports;
use crate::job::JobOutput;
use crate::recipe::Root;

/// A root whose symbols are in the graph, ready to have generated code linked to it.
pub(crate) struct MergedRoot<'a> {
    pub(crate) id: RootId,
    pub(crate) root: &'a Root,
    /// The name of its `Target` record.
    pub(crate) target: Option<&'a str>,
    /// The files that it reaches, sorted.
    pub(crate) files: Vec<FileId>,
    pub(crate) exports: &'a Exports,
    /// Each has the file of its place.
    pub(crate) needs: Vec<(&'a Need, FileId)>,
    /// The symbol of each of its records.
    pub(crate) symbols: Vec<SymbolId>,
    pub(crate) output: &'a JobOutput,
    pub(crate) writer: &'a Writer,
}

impl MergedRoot<'_> {
    pub(crate) fn path(&self) -> &str {
        &self.root.path
    }

    /// Decodes the records, with those of any root that extends this one at their end.
    pub(crate) fn records(&self) -> Result<Records, Error> {
        let pieces = self.output.records_blobs().map(|blob| self.writer.blob(blob));
        let records = Records::from_pieces(&pieces.collect::<Result<Vec<_>, _>>()?);
        records.map_err(|cause| Error::unreadable(self.path(), &cause))
    }
}
