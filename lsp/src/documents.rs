//! The texts that the editor has open, which stand in for the files on the disk.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use lsp_types::{Location, TextDocumentContentChangeEvent, Url};

use crate::shift::Shift;
use crate::source::{Place, Source};

/// The one that was used last comes first.
#[derive(Clone, Default)]
pub(crate) struct Documents(Vec<Document>);

#[derive(Clone)]
pub(crate) struct Document {
    pub(crate) uri: Url,
    pub(crate) version: i32,
    pub(crate) source: Arc<Source>,
}

impl Documents {
    pub(crate) fn iter(&self) -> impl DoubleEndedIterator<Item = &Document> {
        self.0.iter()
    }

    pub(crate) fn sources(&self) -> impl DoubleEndedIterator<Item = &Arc<Source>> {
        self.iter().map(|document| &document.source)
    }

    pub(crate) fn with_uri(&self, uri: &Url) -> Option<&Document> {
        self.iter().find(|document| document.uri == *uri)
    }

    pub(crate) fn with_path(&self, path: &str) -> Option<&Document> {
        self.iter().find(|document| document.source.path == path)
    }

    pub(crate) fn open(&mut self, uri: Url, version: i32, text: &str) -> Arc<Source> {
        let real = uri.to_file_path().ok().map(|path| real_path(&path));
        let path = real.as_deref().and_then(Path::to_str).unwrap_or(uri.as_str());
        let source = Source::new(path, text);
        self.close(&uri);
        self.0.insert(0, Document { uri, version, source: Arc::clone(&source) });
        source
    }

    pub(crate) fn change(
        &mut self,
        uri: &Url,
        version: i32,
        changes: &[TextDocumentContentChangeEvent],
    ) {
        let Some(document) = self.focus(uri) else { return };
        document.version = version;
        for change in changes {
            let Source { path, text, .. } = &*document.source;
            let range = change.range.map_or(0..text.len(), |range| document.source.offsets(range));
            let text = [&text[..range.start], &change.text, &text[range.end..]].concat();
            document.source = Source::new(path, &text);
        }
    }

    pub(crate) fn focus(&mut self, uri: &Url) -> Option<&mut Document> {
        let position = self.iter().position(|document| document.uri == *uri)?;
        self.0[..=position].rotate_right(1);
        self.0.first_mut()
    }

    pub(crate) fn close(&mut self, uri: &Url) {
        self.0.retain(|document| document.uri != *uri);
    }

    /// An open file keeps the URI that the editor gave it, which may go through a link.
    pub(crate) fn uri_of(&self, path: &str) -> Option<Url> {
        self.with_path(path).map(|it| it.uri.clone()).or_else(|| Url::from_file_path(path).ok())
    }

    /// The same place in the text that the editor has now.
    pub(crate) fn moved(&self, place: &Place) -> Place {
        match self.with_path(place.path()).map(|document| &document.source) {
            Some(now) if !now.has_text_of(&place.source) => {
                now.place(Shift::between(&place.source.text, &now.text).nearest(&place.range))
            }
            _ => place.clone(),
        }
    }

    pub(crate) fn location(&self, place: &Place) -> Option<Location> {
        let Place { source, range } = self.moved(place);
        Some(Location::new(self.uri_of(&source.path)?, source.positions(&range)))
    }
}

/// A path with its links followed. The file itself need not exist yet.
pub(crate) fn real_path(path: &Path) -> PathBuf {
    let by_folder = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(by_folder).unwrap_or_else(|| path.to_owned())
}
