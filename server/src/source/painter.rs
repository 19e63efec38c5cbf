//! Writes the colours of some lines, a piece of a line at a time.

use std::ops::Range;

use tdgrok_store::FileType;

use super::highlight::{self, Colour};
use crate::markup::Markup;

pub(super) struct Painter {
    /// The colours that are still ahead, last first, as offsets into the joined lines.
    colours: Vec<Colour>,
    /// Where the current line starts in the joined lines.
    line_start: usize,
}

impl Painter {
    pub(super) fn new(lines: &[&str], file_type: FileType, starts_clean: bool) -> Painter {
        let mut colours = highlight::colours(&lines.join("\n"), file_type, starts_clean);
        colours.reverse();
        Painter { colours, line_start: 0 }
    }

    pub(super) fn end_line(&mut self, line: &str) {
        self.line_start += line.len() + 1;
    }

    pub(super) fn paint(&mut self, html: &mut Markup, line: &str, mut range: Range<usize>) {
        while let Some((class, colour)) = self.colours.last() {
            let start = colour.start.saturating_sub(self.line_start).max(range.start);
            let end = colour.end.saturating_sub(self.line_start);
            if start >= range.end {
                break;
            }
            if end > start {
                let stop = end.min(range.end);
                html.text(&line[range.start..start]).tag("<span class=\"").tag(class);
                html.tag("\">").text(&line[start..stop]).tag("</span>");
                range.start = stop;
            }
            if end > range.end {
                break;
            }
            self.colours.pop();
        }
        html.text(&line[range]);
    }
}
