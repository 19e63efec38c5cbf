//! The manuals of the mirror's targets: a file for each topic.

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use tdgrok_store::Target;

use super::layout::Paths;
use super::scope::Scope;
use super::{Export, Result};
use crate::manual::{Book, Topic};

/// What one target's manual has, and where its pages go. It does not keep the [`Book`], which
/// holds all of the target's records.
pub(super) struct Volume<'a> {
    pub(super) target: &'a Target,
    pub(super) mnemonics: Vec<String>,
    topics: Vec<Topic>,
    paths: FxHashMap<Topic, String>,
}

pub(super) fn write(export: &Export<'_>) -> Result<()> {
    for Volume { target, topics, paths, .. } in &export.site.volumes {
        export.progress.stage(&format!("Writing the manual of {}", target.name), topics.len());
        let book = Book::open(export.site.scope.snapshot, target)?;
        export.each(topics, |_, topic| {
            export.write_page(&paths[topic], |links| book.render(links, topic))
        })?;
    }
    Ok(())
}

impl<'a> Volume<'a> {
    pub(super) fn all(scope: &Scope<'a>, paths: &mut Paths) -> Result<Vec<Volume<'a>>> {
        let survey = |&target: &&'a Target| {
            let book = Book::open(scope.snapshot, target)?;
            let mnemonics = book.manual.mnemonics().iter().map(|it| it.name.clone()).collect();
            Ok(Volume { target, mnemonics, topics: book.topics(), paths: FxHashMap::default() })
        };
        let targets = scope.targets.par_iter().filter(|target| target.isa.is_some());
        let mut volumes: Vec<Volume<'a>> = targets.map(survey).collect::<Result<_>>()?;
        volumes.iter_mut().for_each(|volume| volume.claim_paths(paths));
        Ok(volumes)
    }

    pub(super) fn path(&self, topic: &Topic) -> Option<&String> {
        self.paths.get(topic)
    }

    fn claim_paths(&mut self, paths: &mut Paths) {
        let top = paths.claim("manual", &self.target.name, "");
        for topic in &self.topics {
            let (section, stem) = topic.file();
            let folder = if section.is_empty() { top.clone() } else { format!("{top}/{section}") };
            self.paths.insert(topic.clone(), paths.claim(&folder, &stem, ".html"));
        }
    }
}
