//! The manuals of the mirror's targets: a file for each topic.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::layout::Paths;
use super::scope::Scope;
use super::{Export, Result};
use crate::manual::{Book, Topic};

/// One target's manual, and where its pages go.
pub(super) struct Volume<'a> {
    pub(super) book: Book<'a>,
    topics: Vec<Topic>,
    paths: FxHashMap<Topic, String>,
}

pub(super) fn write(export: &Export<'_>) -> Result<()> {
    for Volume { book, topics, paths } in &export.site.volumes {
        export.progress.stage(&format!("Writing the manual of {}", book.target.name), topics.len());
        export.each(topics, |_, topic| {
            export.write_page(&paths[topic], |links| book.render(links, topic))
        })?;
    }
    Ok(())
}

impl<'a> Volume<'a> {
    pub(super) fn all(scope: &Scope<'a>, paths: &mut Paths) -> Result<Vec<Volume<'a>>> {
        let targets = scope.targets.par_iter().filter(|target| target.has_isa);
        let books = targets.map(|target| Ok(Book::open(scope.snapshot, target)?));
        let books: Vec<Book<'a>> = books.collect::<Result<_>>()?;
        Ok(books.into_iter().map(|book| Volume::new(book, paths)).collect())
    }

    pub(super) fn path(&self, topic: &Topic) -> Option<&String> {
        self.paths.get(topic)
    }

    fn new(book: Book<'a>, paths: &mut Paths) -> Volume<'a> {
        let (top, topics) = (paths.claim("manual", &book.target.name, ""), book.topics());
        let claim = |topic: &Topic| {
            let (section, stem) = topic.file();
            let folder = if section.is_empty() { top.clone() } else { format!("{top}/{section}") };
            (topic.clone(), paths.claim(&folder, &stem, ".html"))
        };
        Volume { paths: topics.iter().map(claim).collect(), book, topics }
    }
}
