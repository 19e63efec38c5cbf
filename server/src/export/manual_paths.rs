//! Which pages each target's manual has in a mirror, and the file of each.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use tdgrok_store::Target;

use super::paths::PathAllocator;
use super::scope::Scope;
use crate::addresses::{ManualParams, ManualSection, Topic};
use crate::error::Result;
use crate::manual::TargetManual;

/// What one target's manual has, and where its pages go. It does not keep the
/// [`TargetManual`], which holds all of the target's records.
pub(super) struct ManualPaths<'a> {
    pub(super) target: &'a Target,
    /// Every mnemonic and alias, with the word whose page tells of it.
    pub(super) words: Vec<(String, String)>,
    pub(super) topics: Vec<Topic>,
    pub(super) paths: FxHashMap<Topic, String>,
    /// The topics whose pages are packed.
    pub(super) packed: FxHashSet<Topic>,
}

impl<'a> ManualPaths<'a> {
    pub(super) fn all(
        scope: &Scope<'a>,
        paths: &mut PathAllocator,
    ) -> Result<Vec<ManualPaths<'a>>> {
        let list_topics = |&target: &&'a Target| {
            let pages = TargetManual::open(scope.snapshot, target)?;
            let words =
                pages.manual.spellings().into_iter().map(|(it, page)| (it.to_owned(), page));
            Ok(ManualPaths {
                target,
                words: words.collect(),
                topics: pages.topics(),
                paths: FxHashMap::default(),
                packed: pages.numerous_topics().into_iter().collect(),
            })
        };
        let targets = scope.targets.par_iter().filter(|target| target.isa.is_some());
        let mut manuals: Vec<ManualPaths<'a>> = targets.map(list_topics).collect::<Result<_>>()?;
        manuals.iter_mut().for_each(|manual| manual.claim_paths(paths));
        Ok(manuals)
    }

    pub(super) fn path(&self, topic: &Topic) -> Option<&String> {
        self.paths.get(topic)
    }

    /// What a packed page is found by.
    pub(super) fn key(&self, topic: &Topic) -> String {
        format!("{}/{}/{}", self.target.name, topic.section.segment(), topic.name)
    }

    fn claim_paths(&mut self, paths: &mut PathAllocator) {
        let top = paths.claim("manual", &self.target.name, "");
        for topic in &self.topics {
            let (section, stem) = file_of(topic);
            let folder = if section.is_empty() { top.clone() } else { format!("{top}/{section}") };
            self.paths.insert(topic.clone(), paths.claim(&folder, &stem, ".html"));
        }
    }
}

/// The folder and the stem of a topic's file. The stem is not escaped.
fn file_of(topic: &Topic) -> (&'static str, String) {
    let (section, ManualParams { from, to, .. }) = (topic.section.segment(), &topic.params);
    match topic.section {
        ManualSection::Overview => ("", "index".to_owned()),
        ManualSection::Compare => (section, format!("{from}-to-{to}")),
        _ if topic.name.is_empty() => ("", section.to_owned()),
        _ => (section, topic.name.clone()),
    }
}
