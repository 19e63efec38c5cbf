use std::borrow::Cow;
use std::ops::Range;
use std::panic::AssertUnwindSafe;
use std::sync::{Arc, OnceLock};

use tantivy::directory::OwnedBytes;
use xxhash_rust::xxh3::xxh3_64;

use crate::model::{FileKind, FileType};
use crate::packed::{RunLayout, compress, decompress_frames};

/// A run ends with the first line that takes it to this many bytes.
const RUN_SIZE: usize = 16 << 10;

/// A file on its way into a snapshot. Offsets are bytes of `text`, which is under 4 GiB.
#[derive(Clone)]
pub struct SourceText {
    pub path: String,
    pub kind: FileKind,
    /// This is empty while the file is [compressed](SourceText::compressed).
    pub text: Arc<str>,
    /// The hash of the bytes on the disk.
    pub hash: u64,
    /// The bytes on the disk are kept only where decoding changed them.
    pub(crate) original: Option<Arc<[u8]>>,
    layout: OnceLock<Layout>,
    compressed: Option<Arc<Compressed>>,
}

/// The text as a snapshot stores it.
struct Compressed {
    /// The bytes never change, so a panic cannot spoil them.
    frames: AssertUnwindSafe<OwnedBytes>,
    runs: RunLayout,
    length: usize,
}

/// Whole lines, about 16 KB of them.
#[derive(Clone)]
pub(crate) struct Run {
    pub(crate) first_line: u32,
    pub(crate) range: Range<usize>,
}

#[derive(Clone)]
struct Layout {
    line_starts: Vec<u32>,
    /// The bytes that do not start a character, which columns do not count.
    continuations: Vec<u32>,
}

impl SourceText {
    pub fn new(path: String, kind: FileKind, bytes: &[u8]) -> SourceText {
        let (text, ..) = encoding_rs::UTF_8.decode(bytes);
        let original = (text.as_bytes() != bytes).then(|| bytes.into());
        let (hash, layout) = (xxh3_64(bytes), OnceLock::new());
        SourceText { path, kind, text: text.into(), hash, original, layout, compressed: None }
    }

    /// A text that a snapshot holds, and that is the file's bytes as they are.
    pub(crate) fn stored(
        path: String,
        kind: FileKind,
        hash: u64,
        length: usize,
        frames: OwnedBytes,
        runs: RunLayout,
    ) -> SourceText {
        let compressed =
            Some(Arc::new(Compressed { frames: AssertUnwindSafe(frames), runs, length }));
        let (text, original, layout) = Default::default();
        SourceText { path, kind, text, hash, original, layout, compressed }
    }

    /// The same file in a fifth of the memory, which lets a whole checkout be held at once. Its
    /// text is then to be had from [`SourceText::expanded`].
    pub fn compressed(self) -> SourceText {
        if self.compressed.is_some() {
            return self;
        }
        let (frames, runs) = self.frames();
        let (runs, length) = (runs.into_owned(), self.text.len());
        let compressed =
            Some(Arc::new(Compressed { frames: AssertUnwindSafe(frames), runs, length }));
        SourceText { text: Arc::default(), layout: OnceLock::new(), compressed, ..self }
    }

    pub fn expanded(&self) -> Cow<'_, SourceText> {
        let Some(compressed) = &self.compressed else { return Cow::Borrowed(self) };
        let bytes = decompress_frames(&compressed.frames, compressed.length);
        let text = String::from_utf8(bytes.expect("it was compressed whole")).expect("it was text");
        Cow::Owned(SourceText { text: text.into(), compressed: None, ..self.clone() })
    }

    pub fn file_type(&self) -> FileType {
        FileType::of(&self.path, self.kind)
    }

    /// The line and column of an offset.
    pub fn position(&self, offset: u32) -> (u32, u32) {
        let starts = &self.layout().line_starts;
        let line = starts.partition_point(|&start| start <= offset);
        (line as u32, self.characters(starts[line - 1]..offset) + 1)
    }

    pub fn line_count(&self) -> u32 {
        if let Some(compressed) = &self.compressed {
            return compressed.runs.lines;
        }
        let ends_with_newline = self.text.is_empty() || self.text.ends_with('\n');
        self.layout().line_starts.len() as u32 - u32::from(ends_with_newline)
    }

    pub(crate) fn size(&self) -> usize {
        let length = self.compressed.as_ref().map_or(self.text.len(), |it| it.length);
        self.original.as_ref().map_or(length, |bytes| bytes.len())
    }

    pub(crate) fn characters(&self, range: Range<u32>) -> u32 {
        let before = |end| self.layout().continuations.partition_point(|&at| at < end) as u32;
        range.end - range.start - (before(range.end) - before(range.start))
    }

    /// The offset of a line's first byte; after the last line, the end of the text.
    pub(crate) fn line_start(&self, line: u32) -> u32 {
        let start = self.layout().line_starts.get(line as usize - 1);
        start.copied().unwrap_or(self.text.len() as u32)
    }

    /// The file must not be compressed.
    pub(crate) fn runs(&self) -> Vec<Run> {
        let starts = &self.layout().line_starts;
        let mut first_line = 1;
        std::iter::from_fn(move || {
            let start = self.line_start(first_line) as usize;
            let next = starts.partition_point(|&at| (at as usize) < start + RUN_SIZE) as u32 + 1;
            let range = start..self.line_start(next) as usize;
            let run = Run { first_line: std::mem::replace(&mut first_line, next), range };
            (!run.range.is_empty()).then_some(run)
        })
        .collect()
    }

    /// The text as it is stored.
    pub(crate) fn frames(&self) -> (OwnedBytes, Cow<'_, RunLayout>) {
        if let Some(compressed) = &self.compressed {
            return (compressed.frames.clone(), Cow::Borrowed(&compressed.runs));
        }
        let mut layout = RunLayout { lines: self.line_count(), ..RunLayout::default() };
        let mut frames = Vec::new();
        for Run { first_line, range } in self.runs() {
            frames.extend(compress(self.text[range].as_bytes()));
            layout.starts.push(first_line);
            layout.frame_ends.push(frames.len() as u32);
        }
        frames.shrink_to_fit();
        (OwnedBytes::new(frames), Cow::Owned(layout))
    }

    fn layout(&self) -> &Layout {
        self.layout.get_or_init(|| {
            let text = Arc::clone(&self.expanded().text);
            let bytes = text.as_bytes();
            let after_newlines = memchr::memchr_iter(b'\n', bytes).map(|at| at as u32 + 1);
            let checked = if bytes.is_ascii() { 0 } else { bytes.len() as u32 };
            Layout {
                line_starts: std::iter::once(0).chain(after_newlines).collect(),
                continuations: (0..checked)
                    .filter(|&at| !text.is_char_boundary(at as usize))
                    .collect(),
            }
        })
    }
}
