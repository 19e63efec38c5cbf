//! The values that reach a template argument.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use serde::Serialize;
use utoipa::ToSchema;

use super::CrossReferences;
use crate::database::json_list;
use crate::error::Result;
use crate::excerpt::byte_offset;
use crate::model::{FileId, Place, SymbolId};
use crate::packed::{PackedPass, PassDetail, PlacesInFile};
use crate::paging::{Page, Paging};

/// A value written for a template argument.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[non_exhaustive]
pub struct PassedValue {
    pub place: Place,
    /// As written, on one line, and ending in `…` if it is cut.
    pub text: String,
    /// The argument or variable that the text merely names.
    pub forwards: Option<SymbolId>,
    /// The arguments that handed it down, starting with the one that it was written for.
    pub through: Vec<SymbolId>,
    /// Whether it is the default of the argument that it was written for.
    pub is_default: bool,
}

/// A value whose text has not been read.
struct Pass {
    file: FileId,
    line: u32,
    column: u32,
    last_line_bytes: usize,
    detail: PassDetail,
}

impl CrossReferences<'_> {
    /// The values that reach a template argument: first those written for it, then those written
    /// for the arguments that forward to it, and so on outward.
    pub fn passed_values(self, argument: SymbolId, paging: Paging) -> Result<Page<PassedValue>> {
        let sql =
            "SELECT symbol, places FROM passes WHERE symbol IN (SELECT value FROM json_each(?))";
        // For each outer argument, the next one on its way in.
        let mut inward: FxHashMap<SymbolId, SymbolId> = FxHashMap::default();
        let (mut level, mut shown, mut total) = (vec![argument], Vec::new(), 0);
        while !level.is_empty() {
            let query = sqlx::query(sql).bind(json_list(&std::mem::take(&mut level)));
            for (receiver, places) in self.snapshot.database.rows::<(SymbolId, Vec<u8>)>(query)? {
                for pass in self.unpack_passes(&places)? {
                    if let Some(outer) = pass.detail.forwards.filter(|&outer| outer != argument)
                        && let Entry::Vacant(entry) = inward.entry(outer)
                    {
                        entry.insert(receiver);
                        level.push(outer);
                    }
                    if total >= paging.offset && shown.len() < paging.limit {
                        shown.push((receiver, pass));
                    }
                    total += 1;
                }
            }
        }
        let through = |receiver| {
            let way = std::iter::successors(Some(receiver), |id| inward.get(id).copied());
            way.take_while(|&id| id != argument).collect()
        };
        Ok(paging.page(self.with_texts(&shown, through)?, total))
    }

    fn unpack_passes(self, bytes: &[u8]) -> Result<Vec<Pass>> {
        let (database, mut passes) = (&self.snapshot.database, Vec::new());
        for PlacesInFile { file, count, mut places } in database.unpack::<Vec<_>>(bytes)? {
            let mut line = 0_u32;
            for _ in 0..count {
                let (PackedPass { line_gap, column, last_line_bytes, detail }, rest) =
                    postcard::take_from_bytes(places).map_err(|error| database.damaged(error))?;
                (line, places) = (line.saturating_add(line_gap), rest);
                let (last_line_bytes, detail) =
                    (last_line_bytes as usize, detail.unwrap_or_default());
                passes.push(Pass { file, line, column, last_line_bytes, detail });
            }
        }
        Ok(passes)
    }

    /// Each pass comes with the argument that it was written for.
    fn with_texts(
        self,
        passes: &[(SymbolId, Pass)],
        through: impl Fn(SymbolId) -> Vec<SymbolId>,
    ) -> Result<Vec<PassedValue>> {
        let receivers =
            self.snapshot.symbol_table().get_all(&Vec::from_iter(passes.iter().map(|it| it.0)))?;
        let lines: Vec<(&Pass, u32)> = passes
            .iter()
            .flat_map(|(_, it)| (0..=it.detail.more_lines).map(move |more| (it, more)))
            .collect();
        let wanted: Vec<_> =
            lines.iter().map(|(pass, more)| (pass.file, pass.line + more)).collect();
        let pieces = self.snapshot.sources().map_lines(&wanted, |index, text| {
            let (pass, more) = lines[index];
            let text = if more == 0 { &text[byte_offset(text, pass.column - 1)..] } else { text };
            let end =
                if more == pass.detail.more_lines { pass.last_line_bytes } else { text.len() };
            text[..text.floor_char_boundary(end)].to_owned()
        })?;
        let mut pieces = pieces.into_iter();
        let values = passes.iter().zip(receivers).map(|((id, pass), receiver)| {
            let text =
                Vec::from_iter(pieces.by_ref().take(1 + pass.detail.more_lines as usize)).join(" ");
            let place = self.snapshot.sources().place(pass.file, pass.line, pass.column)?;
            let default =
                text.split_once('=').filter(|_| place == receiver.definition).map(|it| it.1);
            let words = default
                .unwrap_or(&text)
                .split_whitespace()
                .chain(pass.detail.is_cut.then_some("…"));
            Ok(PassedValue {
                place,
                is_default: default.is_some(),
                text: words.collect::<Vec<_>>().join(" "),
                forwards: pass.detail.forwards,
                through: through(*id),
            })
        });
        values.collect()
    }
}
