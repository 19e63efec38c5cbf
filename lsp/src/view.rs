//! What one request sees: the documents as they were when it came, and an analysis.

use std::cell::OnceCell;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use lsp_server::ErrorCode;
use lsp_types::{Location, TextDocumentPositionParams, Url};

use crate::analysis::{Analysis, heed_cancellation};
use crate::documents::Documents;
use crate::error::{Refusal, Result};
use crate::outline::Outline;
use crate::shift::Shift;
use crate::source::{Place, Source};
use crate::trees::Home;
use crate::world::{State, World};

/// With no analysis at all, little could be answered. So a request waits this long for the first.
const FIRST_ANALYSIS: Duration = Duration::from_secs(3);
/// A root that evaluates faster than this is worth waiting for, since nobody notices.
const BLINK: Duration = Duration::from_millis(40);

pub(crate) struct Context<'a> {
    pub(crate) world: &'a World,
    pub(crate) documents: Arc<Documents>,
}

/// One document, and what is known of it.
pub(crate) struct View<'a> {
    pub(crate) documents: &'a Documents,
    pub(crate) source: Arc<Source>,
    pub(crate) home: Option<Home>,
    /// It may be of an older text.
    pub(crate) analysis: Option<Arc<Analysis>>,
    /// The document's file in the analysis, and the way from its text back to that one.
    back: OnceCell<Option<(usize, Shift)>>,
}

impl Context<'_> {
    pub(crate) fn source(&self, uri: &Url) -> Result<Arc<Source>> {
        let source = self.documents.with_uri(uri).map(|document| Arc::clone(&document.source));
        source.ok_or_else(|| Refusal::new(ErrorCode::InvalidParams, format!("{uri} is not open")))
    }

    /// A view with the last analysis that there is.
    pub(crate) fn view(&self, uri: &Url) -> Result<View<'_>> {
        let (world, source) = (self.world, self.source(uri)?);
        let analysis =
            |state: &State| state.analyses.get(&state.homes.get(&source.path)?.root).cloned();
        let known = analysis(&world.state());
        let is_first = world.state().documents.iter().next().is_some_and(|it| it.uri == *uri);
        if known.is_none() && !is_first {
            world.edit(|documents| _ = documents.focus(uri));
        }
        let state = match known {
            None => world.wait(FIRST_ANALYSIS, |state| analysis(state).is_some()),
            Some(Some(last)) if last.took < BLINK => world.wait(BLINK, |state| {
                analysis(state).flatten().is_some_and(|it| it.has_seen(&state.documents))
            }),
            Some(_) => world.state(),
        };
        let (home, analysis) = (state.homes.get(&source.path).cloned(), analysis(&state).flatten());
        Ok(View { documents: &self.documents, source, home, analysis, back: OnceCell::new() })
    }

    /// A view whose analysis is of just these documents, however long that takes.
    pub(crate) fn exact_view(&self, uri: &Url) -> Result<(View<'_>, Home, Arc<Analysis>)> {
        let mut view = self.view(uri)?;
        heed_cancellation()?;
        let reader = self.world.reader(&self.documents);
        let home = view.home.clone().unwrap_or_else(|| {
            let tree = self.world.trees.around(&view.source, self.world.surveyor(&reader));
            Home { root: tree.roots_for(&view.source.path, &[]).swap_remove(0), tree }
        });
        let analysis = self.world.current(&home.root, &reader)?;
        view.analysis = Some(Arc::clone(&analysis));
        Ok((view, home, analysis))
    }

    pub(crate) fn view_at(&self, at: &TextDocumentPositionParams) -> Result<(View<'_>, usize)> {
        let view = self.view(&at.text_document.uri)?;
        let offset = view.source.offset(at.position);
        Ok((view, offset))
    }
}

impl View<'_> {
    pub(crate) fn outline(&self) -> &Outline {
        self.source.outline()
    }

    pub(crate) fn back(&self) -> Option<(usize, &Shift)> {
        let find = || {
            let analysis = self.analysis.as_ref()?;
            let file = analysis.file(&self.source.path)?;
            Some((file, Shift::between(&self.source.text, &analysis.sources[file].text)))
        };
        self.back.get_or_init(find).as_ref().map(|(file, shift)| (*file, shift))
    }

    /// The way from the analysed text of the document to its own.
    pub(crate) fn forward(&self) -> Option<(usize, Shift)> {
        let (analysis, (file, _)) = (self.analysis.as_ref()?, self.back()?);
        Some((file, Shift::between(&analysis.sources[file].text, &self.source.text)))
    }

    /// The analysed text that some of the document's stands in place of.
    pub(crate) fn analysed(&self, range: &Range<usize>) -> Option<(usize, Range<usize>)> {
        self.back().map(|(file, shift)| (file, shift.nearest(range)))
    }

    pub(crate) fn locations(&self, places: impl IntoIterator<Item = Place>) -> Vec<Location> {
        let mut locations: Vec<Location> =
            places.into_iter().filter_map(|place| self.documents.location(&place)).collect();
        locations.dedup();
        locations
    }
}
