//! The manuals of the mirror's targets, with a file for each topic, and the dialects' references.

use super::manual_paths::ManualPaths;
use super::writer::MirrorWriter;
use crate::error::Result;
use crate::manual::{TargetManual, dialect};

pub(super) fn write(writer: &MirrorWriter<'_>) -> Result<()> {
    for ManualPaths { target, topics, paths, .. } in &writer.site.manuals {
        writer.progress.stage(&format!("Writing the manual of {}", target.name), topics.len());
        let manual = TargetManual::open(writer.site.scope.snapshot, target)?;
        writer.each(topics, |_, topic| {
            writer.write_page(&paths[topic], |links| manual.render(links, topic))
        })?;
    }
    writer.progress.stage("Writing the dialects", writer.site.dialects.len());
    writer.each(&writer.site.dialects, |_, (listing, path)| {
        writer.write_page(path, |links| dialect::render(links, listing))
    })
}
