//! Writes pages of one kind as shards, in order of key, with the index that finds them.

use super::shard::{PageKind, Shard, script_order, to_script};
use super::writer::MirrorWriter;
use crate::error::Result;

const PAGES_PER_SHARD: usize = 1_000;

pub(super) struct Packer<'a> {
    writer: &'a MirrorWriter<'a>,
    kind: PageKind,
    first_keys: Vec<String>,
}

impl<'a> Packer<'a> {
    pub(super) fn new(writer: &'a MirrorWriter<'a>, kind: PageKind) -> Packer<'a> {
        Packer { writer, kind, first_keys: Vec::new() }
    }

    /// Writes the pages of `items` as one stage. Their keys must follow those that it has already.
    pub(super) fn pack<T: Sync>(
        &mut self,
        stage: &str,
        mut items: Vec<(String, T)>,
        fill: impl Fn(&[(String, T)]) -> Result<Shard> + Sync,
    ) -> Result<()> {
        items.sort_by(|(left, _), (right, _)| script_order(left, right));
        let batches: Vec<_> = items.chunks(PAGES_PER_SHARD).collect();
        self.writer.progress.stage(stage, batches.len());
        self.writer.each(&batches, |index, batch| {
            let path = self.kind.shard_path(self.first_keys.len() + index);
            self.writer.staging.write(&path, to_script(&fill(batch)?))
        })?;
        self.first_keys.extend(batches.iter().map(|batch| batch[0].0.clone()));
        Ok(())
    }

    pub(super) fn finish(self) -> Result<()> {
        self.writer.staging.write(&self.kind.index_path(), to_script(&self.first_keys))
    }
}
