//! The text of files, read a few runs at a time.

use std::collections::BTreeMap;
use std::fs;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::sync::Arc;

use serde::Serialize;

use super::{File, Sources};
use crate::error::Result;
use crate::model::{FileId, Role, RunId, Symbol, SymbolId};
use crate::packed::{PackedLink, PackedTarget};
use crate::snapshot::Snapshot;
use crate::text_packs::{self, PACKS, pack_of};

/// A window ends with the line that takes it to this many bytes.
const WINDOW_BYTES: usize = 2 << 20;
/// How many runs are read at once. They hold at least `WINDOW_BYTES`.
const RUNS_AT_ONCE: usize = 128;

/// Consecutive lines of a file, and the symbols that they link to.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Window {
    pub lines: Vec<Line>,
    pub symbols: BTreeMap<SymbolId, Symbol>,
}

/// A line of a file, with what can be clicked in it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Line {
    pub number: u32,
    /// The text has no line ending.
    pub text: String,
    /// These are in order, and never overlap.
    pub links: Vec<Link>,
}

/// Text that leads somewhere.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Link {
    /// This counts bytes of the line's text.
    pub range: Range<usize>,
    pub target: LinkTarget,
}

/// Where a [`Link`] leads.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub enum LinkTarget {
    /// There are several where roots read a name differently, or one `let` sets unrelated fields.
    Symbols { role: Role, symbols: Vec<SymbolId> },
    /// An included file, or a place that a comment cites.
    Line { file: FileId, line: u32 },
}

pub(crate) struct RunText {
    pub(crate) id: RunId,
    pub(crate) first_line: u32,
    pub(crate) text: String,
}

impl Snapshot {
    /// The file's bytes as they were on the disk, in pieces of about 2 MB. It is here and not on
    /// [`Sources`] because the pieces outlive the call, and so must share the snapshot.
    pub fn raw(
        self: &Arc<Self>,
        file: FileId,
    ) -> Result<impl Iterator<Item = Result<Vec<u8>>> + Send + use<>> {
        let original = self.sources().original(file)?.map(Ok);
        let has_original = original.is_some();
        let mut ids = self.sources().file_by_id(file).run_ids().filter(move |_| !has_original);
        let snapshot = Arc::clone(self);
        Ok(original.into_iter().chain(std::iter::from_fn(move || {
            let ids: Vec<RunId> = ids.by_ref().take(RUNS_AT_ONCE).collect();
            let joined = |runs: Vec<RunText>| runs.into_iter().map(|run| run.text).collect();
            (!ids.is_empty())
                .then(|| snapshot.sources().runs(&ids).map(joined).map(String::into_bytes))
        })))
    }
}

impl Sources<'_> {
    /// A file's bytes, if they are not just its text.
    pub(crate) fn original(self, file: FileId) -> Result<Option<Vec<u8>>> {
        let (database, query) =
            (&self.snapshot.database, "SELECT bytes FROM originals WHERE file = ?");
        let rows: Vec<(Vec<u8>,)> = database.rows(sqlx::query(query).bind(file))?;
        rows.first().map(|(bytes,)| database.decompress(bytes)).transpose()
    }

    /// The lines of `range` that the file has. A window stops early after about 2 MB.
    pub fn window(self, file: FileId, range: Range<u32>) -> Result<Window> {
        let lines = self.linked_lines(file, range)?;
        let mut ids = Vec::new();
        for link in lines.iter().flat_map(|line| &line.links) {
            if let LinkTarget::Symbols { symbols, .. } = &link.target {
                ids.extend(symbols);
            }
        }
        ids.sort_unstable();
        ids.dedup();
        let symbols = self
            .snapshot
            .symbol_table()
            .get_all(&ids)?
            .into_iter()
            .map(|symbol| (symbol.id, symbol))
            .collect();
        Ok(Window { lines, symbols })
    }

    /// The text of scattered lines. One that a file does not have is empty.
    pub fn lines(self, wanted: &[(FileId, u32)]) -> Result<Vec<String>> {
        self.map_lines(wanted, |_, text| text.to_owned())
    }

    pub fn text(self, file: FileId) -> Result<String> {
        let ids: Vec<RunId> = self.file_by_id(file).run_ids().collect();
        let mut text = String::new();
        for ids in ids.chunks(RUNS_AT_ONCE) {
            text.extend(self.runs(ids)?.into_iter().map(|run| run.text));
        }
        Ok(text)
    }

    /// The runs that exist, in order of id.
    pub(crate) fn runs(self, ids: &[RunId]) -> Result<Vec<RunText>> {
        let (mut ids, mut runs) = (ids.to_vec(), Vec::with_capacity(ids.len()));
        ids.sort_unstable();
        ids.dedup();
        let mut packs: [Option<fs::File>; PACKS] = Default::default();
        for ids in ids.chunk_by(|left, right| left.0 + 1 == right.0) {
            let file = self.stored_file(ids[0].file())?;
            let frames: Vec<_> = ids.iter().map_while(|id| file.runs.frame(id.number())).collect();
            let Some((first, last)) = frames.first().zip(frames.last()) else { continue };
            let bytes =
                self.read_pack(&mut packs[pack_of(file.hash)], file, first.start..last.end)?;
            for (&id, frame) in ids.iter().zip(&frames) {
                let frame = &bytes[frame.start - first.start..frame.end - first.start];
                let text = String::from_utf8(self.snapshot.database.decompress(frame)?);
                let text = text.map_err(|error| self.snapshot.database.damaged(error))?;
                runs.push(RunText { id, first_line: file.runs.starts[id.number()], text });
            }
        }
        Ok(runs)
    }

    /// Gives `map` the index and the text of each wanted line, reading each run once.
    pub(crate) fn map_lines<T>(
        self,
        wanted: &[(FileId, u32)],
        mut map: impl FnMut(usize, &str) -> T,
    ) -> Result<Vec<T>> {
        let mut order = Vec::with_capacity(wanted.len());
        for (index, &(file, line)) in wanted.iter().enumerate() {
            order.push((self.stored_file(file)?.run_of_line(line), line, index));
        }
        order.sort_unstable();
        let by_run: Vec<_> = order.chunk_by(|left, right| left.0 == right.0).collect();
        let mut mapped = Vec::with_capacity(wanted.len());
        for by_run in by_run.chunks(RUNS_AT_ONCE) {
            let ids: Vec<RunId> = by_run.iter().map(|group| group[0].0).collect();
            let mut runs = self.runs(&ids)?.into_iter().peekable();
            for group in by_run {
                let run = runs.next_if(|run| run.id == group[0].0);
                let mut lines = run.iter().flat_map(|run| (run.first_line..).zip(run.text.lines()));
                let mut current = lines.next();
                for &(_, line, index) in *group {
                    while current.is_some_and(|(number, _)| number < line) {
                        current = lines.next();
                    }
                    let text = current.filter(|&(number, _)| number == line).map_or("", |it| it.1);
                    mapped.push((index, map(index, text)));
                }
            }
        }
        mapped.sort_by_key(|&(index, _)| index);
        Ok(mapped.into_iter().map(|(_, value)| value).collect())
    }

    pub(crate) fn linked_lines(self, file: FileId, range: Range<u32>) -> Result<Vec<Line>> {
        if range.is_empty() {
            return Ok(Vec::new());
        }
        let file = self.file_by_id(file);
        let (first, last) = (file.run_of_line(range.start).0, file.run_of_line(range.end - 1).0);
        let ids: Vec<RunId> = (first..=last).take(RUNS_AT_ONCE).map(RunId).collect();
        let query = sqlx::query("SELECT run, packed FROM links WHERE run >= ? AND run < ?");
        let query = query.bind(first as i64).bind(first as i64 + ids.len() as i64);
        let database = &self.snapshot.database;
        let mut all_links = database.rows::<(u64, Vec<u8>)>(query)?.into_iter().peekable();
        let (mut lines, mut bytes) = (Vec::new(), 0);
        for run in self.runs(&ids)? {
            let links: Vec<PackedLink> = match all_links.next_if(|(id, _)| *id == run.id.0) {
                Some((_, links)) => database.unpack(&database.decompress(&links)?)?,
                None => Vec::new(),
            };
            for line in lines_of(&run, &links, &range) {
                bytes += line.text.len();
                lines.push(line);
                if bytes >= WINDOW_BYTES {
                    return Ok(lines);
                }
            }
        }
        Ok(lines)
    }

    /// Reads a range of a file's frames. `pack` keeps their pack open for the next call.
    fn read_pack(
        self,
        pack: &mut Option<fs::File>,
        file: &File,
        range: Range<usize>,
    ) -> Result<Vec<u8>> {
        let path = || self.snapshot.folder.path.join(text_packs::path(pack_of(file.hash)));
        let mut bytes = vec![0; range.len()];
        let mut read = || {
            let pack = match pack {
                Some(pack) => pack,
                None => pack.insert(fs::File::open(path())?),
            };
            pack.seek(SeekFrom::Start(file.offset + range.start as u64))?;
            pack.read_exact(&mut bytes)
        };
        read().map_err(|error| self.snapshot.database.cannot_read(&path(), &error))?;
        Ok(bytes)
    }
}

fn lines_of(run: &RunText, links: &[PackedLink], range: &Range<u32>) -> impl Iterator<Item = Line> {
    let starts = links.iter().scan(0, |start, link| {
        *start += link.gap as usize;
        Some(*start)
    });
    let mut links = starts.zip(links).peekable();
    let mut line_end = 0;
    (run.first_line..range.end).zip(run.text.split_inclusive('\n')).filter_map(
        move |(number, whole)| {
            let line_start = line_end;
            line_end += whole.len();
            let links = std::iter::from_fn(|| links.next_if(|&(start, _)| start < line_end));
            if number < range.start {
                links.for_each(drop);
                return None;
            }
            let text = whole.lines().next().unwrap_or_default().to_owned();
            let mut line = Line { number, text, links: Vec::new() };
            links.for_each(|(start, link)| line.add_link(start - line_start, link));
            Some(line)
        },
    )
}

impl Line {
    /// Joins a link to an earlier one on the same text, and drops one that only overlaps it.
    fn add_link(&mut self, start: usize, link: &PackedLink) {
        let range = start..self.text.len().min(start + link.length as usize);
        match (self.links.last_mut(), link.target) {
            (
                Some(Link { range: last, target: LinkTarget::Symbols { role, symbols } }),
                PackedTarget::Symbol(new_role, symbol),
            ) if *last == range => {
                // The symbol that the text defines leads those that it also refers to.
                let position = if new_role < *role { 0 } else { symbols.len() };
                symbols.insert(position, symbol);
                *role = new_role.min(*role);
            }
            (Some(last), _) if range.start < last.range.end => {}
            _ if range.is_empty() => {}
            (_, PackedTarget::Symbol(role, symbol)) => {
                let target = LinkTarget::Symbols { role, symbols: vec![symbol] };
                self.links.push(Link { range, target });
            }
            (_, PackedTarget::Line(file, line)) => {
                self.links.push(Link { range, target: LinkTarget::Line { file, line } });
            }
        }
    }
}
