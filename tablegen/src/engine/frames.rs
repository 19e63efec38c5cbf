//! The instantiations around each record.
//!
//! While evaluating, a draft only notes which sites it came through, at the cost of one link for
//! each stage. Their arguments are evaluated at the end: doing so earlier could make an anonymous
//! record that llvm-tblgen never makes.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Bindings, DraftId, Engine, Within};
use crate::model::{Dependencies, FrameData, FrameId, FrameKind, Model, SiteId, Term, unqualified};
use crate::source::Span;
use crate::table::{Slice, Table, id};

id!(pub(super) TrailId);

/// What a record's frames and maker are made of at the end.
#[derive(Clone, Copy)]
pub(super) struct Origin {
    pub(super) trail: Option<TrailId>,
    pub(super) maker: Option<DraftId>,
}

#[derive(Clone, Default)]
pub(super) struct Trails(Table<TrailId, Trail>);

/// The sites that a draft came through, as a tree: putting one trail around another costs one node.
#[derive(Clone, Copy)]
enum Trail {
    Call { site: SiteId, is_location: bool },
    Iteration { site: SiteId, item: Term },
    Nested { outer: TrailId, inner: TrailId },
}

/// The frames made so far, by the frame outside each and its own trail.
type Resolved = FxHashMap<(Option<FrameId>, TrailId), Option<FrameId>>;

/// This is room enough for the frames of most statements.
const FRAMES_KEPT: usize = 100;

impl Trails {
    pub(super) fn call(&mut self, site: SiteId, is_location: bool) -> Option<TrailId> {
        Some(self.0.push(Trail::Call { site, is_location }))
    }

    pub(super) fn iteration(&mut self, site: SiteId, item: Term) -> Option<TrailId> {
        Some(self.0.push(Trail::Iteration { site, item }))
    }

    pub(super) fn nest(
        &mut self,
        outer: Option<TrailId>,
        inner: Option<TrailId>,
    ) -> Option<TrailId> {
        match (outer, inner) {
            (Some(outer), Some(inner)) => Some(self.0.push(Trail::Nested { outer, inner })),
            _ => outer.or(inner),
        }
    }

    pub(super) fn heap_size(&self) -> usize {
        self.0.heap_size()
    }

    /// Labels each site of a trail for a diagnostic, innermost first.
    pub(super) fn describe(
        &self,
        model: &Model,
        trail: Option<TrailId>,
    ) -> impl Iterator<Item = (Span, String)> {
        let mut pending: Vec<TrailId> = trail.into_iter().collect();
        std::iter::from_fn(move || {
            let (site, item) = loop {
                match self.0[pending.pop()?] {
                    Trail::Nested { outer, inner } => pending.extend([outer, inner]),
                    Trail::Call { site, .. } => break (site, None),
                    Trail::Iteration { site, item } => break (site, Some(item)),
                }
            };
            let (arguments, site) =
                (model.provenance.arguments_at(site), &model.provenance.sites[site]);
            let label = match (item, arguments) {
                (None, _) => format!("in this use of `{}`", &model.texts[site.label]),
                (Some(item), [variable]) => {
                    format!(
                        "with `{}` = {}",
                        unqualified(&model.texts[variable.name]),
                        model.excerpt(item)
                    )
                }
                (Some(_), _) => "in this branch".to_owned(),
            };
            Some((site.span, label))
        })
    }
}

impl Engine {
    pub(super) fn resolve_origins(&mut self) {
        self.is_describing = true;
        let mut resolved = Resolved::default();
        for record in self.model.records.ids() {
            self.start_statement();
            let origin = self.origins[record];
            // Past a limit there is no room for more.
            let trail = origin.trail.filter(|_| !self.is_stopped);
            self.model.records[record].frame =
                trail.and_then(|trail| self.resolve(trail, &mut resolved));
            self.model.records[record].maker =
                origin.maker.and_then(|draft| self.records_of_drafts[draft]);
        }
    }

    fn resolve(&mut self, trail: TrailId, resolved: &mut Resolved) -> Option<FrameId> {
        let mut pending = SmallVec::<[TrailId; 16]>::from_slice(&[trail]);
        let mut frame = None;
        while let Some(trail) = pending.pop() {
            frame = match self.trails.0[trail] {
                Trail::Nested { outer, inner } => {
                    pending.extend([inner, outer]);
                    continue;
                }
                leaf => {
                    // Records that share an outermost frame come together, so the table stays
                    // small.
                    if frame.is_none() && !resolved.contains_key(&(None, trail)) {
                        resolved.clear();
                        resolved.shrink_to(FRAMES_KEPT);
                    }
                    *resolved.entry((frame, trail)).or_insert_with(|| self.frame(leaf, frame))
                }
            };
        }
        frame
    }

    fn frame(&mut self, leaf: Trail, outer: Option<FrameId>) -> Option<FrameId> {
        let provenance = &self.model.provenance;
        let (site, is_location, mut values): (_, _, SmallVec<[Term; 12]>) = match leaf {
            Trail::Call { site, is_location } => {
                let is_defm = provenance.sites[site].kind == FrameKind::Defm;
                (
                    site,
                    is_location && is_defm,
                    provenance.arguments_at(site).iter().map(|it| it.value).collect(),
                )
            }
            Trail::Iteration { site, item } => {
                (site, false, provenance.arguments_at(site).iter().map(|_| item).collect())
            }
            Trail::Nested { .. } => return outer,
        };
        if !values.iter().all(|value| value.is_concrete()) {
            self.evaluate_arguments(site, &mut values, outer);
        }
        let provenance = &mut self.model.provenance;
        let values = Slice::append(&mut provenance.frame_values, &values);
        Some(provenance.frames.push(FrameData { site, outer, values, is_location }))
    }

    /// An argument that cannot be evaluated, and that no record used, is shown as it is written.
    fn evaluate_arguments(&mut self, site: SiteId, values: &mut [Term], outer: Option<FrameId>) {
        let provenance = &self.model.provenance;
        let mut frames = SmallVec::<[&FrameData; 8]>::new();
        for frame in provenance.frames_from(outer) {
            frames.push(frame);
            // A multiclass sees nothing of the place where it is used.
            if matches!(
                provenance.sites[frame.site].kind,
                FrameKind::Defm | FrameKind::MulticlassParent
            ) {
                break;
            }
        }
        let mut bindings = Bindings::default();
        let outer_values = frames
            .iter()
            .rev()
            .map(|frame| (frame.site, &provenance.frame_values[frame.values.range()]));
        for (site, values) in outer_values.chain([(site, &*values)]) {
            for (argument, &value) in provenance.arguments_at(site).iter().zip(values) {
                bindings.push(argument.name, value, Dependencies::VARIABLES | Dependencies::LOOKUP);
            }
        }
        drop(frames);
        let mut with = self.substitution(bindings, Within::Draft);
        (with.mode.within, with.base.within) = (Within::Final(None), Within::Final(None));
        for value in values {
            *value = self.rewrite(*value, &mut with).unwrap_or(*value);
            self.depth = 0;
        }
    }
}
