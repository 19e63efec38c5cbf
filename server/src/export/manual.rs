//! The manuals of the mirror's targets, with a file for most topics, and the dialects' references.

use super::manual_paths::ManualPaths;
use super::packer::Packer;
use super::paths;
use super::shard::{PageKind, Shard, script_order};
use super::writer::MirrorWriter;
use crate::addresses::Topic;
use crate::error::Result;
use crate::manual::{TargetManual, dialect};

pub(super) fn write(writer: &MirrorWriter<'_>) -> Result<()> {
    let mut manuals = Vec::from_iter(&writer.site.manuals);
    manuals.sort_by(|left, right| {
        script_order(&left.key(&Topic::overview()), &right.key(&Topic::overview()))
    });
    let (mut packer, addresses) =
        (Packer::new(writer, PageKind::Topic), writer.site.addresses(paths::DETAIL));
    for listed @ ManualPaths { target, topics, paths, packed, .. } in manuals {
        writer.progress.stage(&format!("Writing the manual of {}", target.name), topics.len());
        let manual = TargetManual::open(writer.site.scope.snapshot, target)?;
        writer.each(topics, |_, topic| {
            writer.write_page(&paths[topic], |links| manual.render(links, topic))
        })?;
        let packed = packed.iter().map(|topic| (listed.key(topic), topic)).collect();
        packer.pack(
            &format!("Writing the registers and nodes of {}", target.name),
            packed,
            |batch| {
                let mut shard = Shard::default();
                for (key, topic) in batch {
                    shard.add_page(key, manual.render(addresses.links(), topic)?, &[]);
                }
                Ok(shard)
            },
        )?;
    }
    packer.finish()?;
    writer.progress.stage("Writing the dialects", writer.site.dialects.len());
    writer.each(&writer.site.dialects, |_, (listing, path)| {
        writer.write_page(path, |links| dialect::render(links, listing))
    })
}
