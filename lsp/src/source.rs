//! One version of one file, and places in it as the protocol counts them.

use std::fmt;
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use lsp_types::Position;
use tdgrok_tablegen::SourceFile;

use crate::outline::Outline;

pub(crate) struct Source {
    /// The real path, or the URI of a document that is no file.
    pub(crate) path: String,
    pub(crate) text: Arc<str>,
    lines: OnceLock<Lines>,
    outline: OnceLock<Outline>,
}

/// A range of bytes in one version of a file. It displays as the file's name and the line.
#[derive(Clone)]
pub(crate) struct Place {
    pub(crate) source: Arc<Source>,
    pub(crate) range: Range<usize>,
}

struct Lines {
    starts: Vec<usize>,
    is_ascii: bool,
}

impl Source {
    pub(crate) fn new(path: &str, text: &str) -> Arc<Source> {
        // An editor that sends the byte order mark counts it as a column, and so does a blank.
        let text = text.strip_prefix('\u{feff}').map_or(text.into(), |it| format!(" {it}").into());
        Arc::new(Source {
            path: path.to_owned(),
            text,
            lines: OnceLock::new(),
            outline: OnceLock::new(),
        })
    }

    pub(crate) fn has_text_of(&self, other: &Source) -> bool {
        Arc::ptr_eq(&self.text, &other.text) || self.text == other.text
    }

    pub(crate) fn for_evaluator(&self) -> SourceFile {
        SourceFile { path: self.path.clone(), text: Arc::clone(&self.text) }
    }

    pub(crate) fn name(&self) -> &str {
        file_name(&self.path)
    }

    pub(crate) fn outline(&self) -> &Outline {
        self.outline.get_or_init(|| Outline::of(&self.text))
    }

    pub(crate) fn place(self: &Arc<Self>, range: Range<usize>) -> Place {
        Place { source: Arc::clone(self), range }
    }

    /// Lines count from 0.
    pub(crate) fn line_of(&self, offset: usize) -> usize {
        self.lines().starts.partition_point(|&start| start <= offset) - 1
    }

    /// What stands on an offset's line before it.
    pub(crate) fn line_before(&self, offset: usize) -> &str {
        &self.text[self.lines().starts[self.line_of(offset)]..offset]
    }

    pub(crate) fn position(&self, offset: usize) -> Position {
        let before = self.line_before(self.text.floor_char_boundary(offset));
        let column =
            if self.lines().is_ascii { before.len() } else { before.encode_utf16().count() };
        Position::new(self.line_of(offset) as u32, column as u32)
    }

    pub(crate) fn positions(&self, range: &Range<usize>) -> lsp_types::Range {
        lsp_types::Range::new(self.position(range.start), self.position(range.end))
    }

    /// A position past the end of its line, or of the file, means that end.
    pub(crate) fn offset(&self, position: Position) -> usize {
        let Some(&start) = self.lines().starts.get(position.line as usize) else {
            return self.text.len();
        };
        let mut units = 0;
        let stop = self.text[start..].char_indices().find(|&(_, character)| {
            units += character.len_utf16();
            units > position.character as usize || matches!(character, '\r' | '\n')
        });
        stop.map_or(self.text.len(), |(length, _)| start + length)
    }

    pub(crate) fn offsets(&self, range: lsp_types::Range) -> Range<usize> {
        let (start, end) = (self.offset(range.start), self.offset(range.end));
        start.min(end)..start.max(end)
    }

    fn lines(&self) -> &Lines {
        self.lines.get_or_init(|| {
            let bytes = self.text.as_bytes();
            let ends = memchr::memchr2_iter(b'\n', b'\r', bytes)
                .filter(|&at| !bytes[at..].starts_with(b"\r\n"));
            let starts = std::iter::once(0).chain(ends.map(|at| at + 1)).collect();
            Lines { starts, is_ascii: bytes.is_ascii() }
        })
    }
}

impl Place {
    pub(crate) fn text(&self) -> &str {
        self.source.text.get(self.range.clone()).unwrap_or_default()
    }

    pub(crate) fn path(&self) -> &str {
        &self.source.path
    }
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}:{}", self.source.name(), self.source.line_of(self.range.start) + 1)
    }
}

pub(crate) fn file_name(path: &str) -> &str {
    Path::new(path).file_name().and_then(|name| name.to_str()).unwrap_or(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_count_utf16_units_on_lines_with_any_ending() {
        let source = Source::new("a.td", "\u{feff}é😀x\r\nb\rc\nd");
        for (letter, line, column) in [('x', 0, 4), ('b', 1, 0), ('c', 2, 0), ('d', 3, 0)] {
            let offset = source.text.find(letter).unwrap();
            assert_eq!(source.position(offset), Position::new(line, column));
            assert_eq!(source.offset(Position::new(line, column)), offset);
        }
        assert_eq!(source.offset(Position::new(0, 3)), source.text.find('😀').unwrap());
        assert_eq!(source.offset(Position::new(0, 99)), source.text.find('\r').unwrap());
        assert_eq!(source.offset(Position::new(9, 0)), source.text.len());
    }
}
