//! Lines of source as HTML: coloured, with every identifier a link.

mod highlight;
mod identifiers;
mod painter;

use std::collections::HashSet;
use std::ops::Range;

use tdgrok_store::{
    Diagnostic, File, FileType, Line, Link, LinkTarget, Role, Snapshot, Symbol, Window,
};

use self::identifiers::IdentifierLinks;
use self::painter::Painter;
use crate::addresses::{Links, View};
use crate::error::Result;
use crate::format::count;
use crate::markup::Markup;
use crate::parts::DiagnosticNotice;

/// A longer line is cut here: browsers crawl on a line of megabytes.
const LONGEST_LINE: usize = 20_000;
/// A browser lays out a `.block` only when it comes into view. source.css knows this number too.
const BLOCK_LINES: u32 = 200;

/// Lines for the file's own page, with anchors, and with diagnostics under their lines.
pub(crate) fn listing(
    links: Links<'_>,
    file: &File,
    lines: Range<u32>,
    diagnostics: &[Diagnostic],
) -> Result<Markup> {
    let window = read(links.snapshot, file, lines.clone())?;
    let mut writer = Writer::new(links, file, &window, true);
    writer.html.tag("<div data-first=\"").number(lines.start);
    writer.html.tag("\" data-last=\"").number(lines.end - 1).tag("\">");

    let mut diagnostics: Vec<&Diagnostic> = diagnostics.iter().collect();
    diagnostics.retain(|diagnostic| diagnostic.place.line >= lines.start);
    diagnostics.sort_by_key(|diagnostic| diagnostic.place.line);
    let mut diagnostics = diagnostics.into_iter().peekable();
    let is_whole = !links.is_windowed(file);
    for line in &window.lines {
        if is_whole && line.number % BLOCK_LINES == 0 {
            let is_full = line.number + BLOCK_LINES <= file.lines;
            writer.html.tag(if is_full { "</div><div class=\"block\">" } else { "</div><div>" });
        }
        writer.line(line, &Markup::default());
        // An error at the end of a file can lie one line past its last.
        let reach = if line.number == file.lines { u32::MAX } else { line.number };
        while let Some(diagnostic) = diagnostics.next_if(|next| next.place.line <= reach) {
            writer.html.append(&Markup::of(&DiagnosticNotice { links, diagnostic })?);
        }
    }
    writer.html.tag("</div>");
    Ok(writer.html)
}

/// Lines with anchors, and with something beside each number.
pub(crate) fn with_margin(
    links: Links<'_>,
    file: &File,
    lines: Range<u32>,
    margin: &dyn Fn(u32) -> Markup,
) -> Result<Markup> {
    let window = read(links.snapshot, file, lines)?;
    let mut writer = Writer::new(links, file, &window, true);
    window.lines.iter().for_each(|line| writer.line(line, &margin(line.number)));
    Ok(writer.html)
}

/// The same for a text that is in no index, and so has colours but no links.
pub(crate) fn unlinked(
    text: &str,
    file_type: FileType,
    lines: Range<u32>,
    margin: &dyn Fn(u32) -> Markup,
) -> Markup {
    let texts =
        Vec::from_iter(text.lines().skip(lines.start as usize - 1).take(lines.len()).map(shown));
    let (mut html, mut painter) =
        (Markup::default(), Painter::new(&texts, file_type, lines.start == 1));
    for (text, number) in texts.into_iter().zip(lines) {
        html.tag("<div class=\"line\" id=\"").number(number).tag("\"><a href=\"#").number(number);
        html.tag("\" class=\"n\" tabindex=\"-1\">")
            .number(number)
            .tag("</a>")
            .append(&margin(number));
        painter.paint(&mut html, text, 0..text.len());
        painter.end_line(text);
        html.tag("</div>");
    }
    html
}

/// The first lines of a symbol's declaration, to be shown on another page.
pub(crate) fn declaration(links: Links<'_>, symbol: &Symbol, most_lines: u32) -> Result<Markup> {
    let file = links.snapshot.sources().file_by_id(symbol.file);
    let first = symbol.definition.line;
    let end = (symbol.end_line.max(first) + 1).min(first + most_lines);
    let window = read(links.snapshot, file, first..end)?;
    let mut writer = Writer::new(links, file, &window, false);
    window.lines.iter().for_each(|line| writer.line(line, &Markup::default()));
    if end <= symbol.end_line {
        let label = format!("… {}", count(symbol.end_line + 1 - end, "more line"));
        writer.html.tag("<div class=\"line\">").link(&links.line(file, end), &label).tag("</div>");
    }
    Ok(writer.html)
}

/// Reads in a loop, since the store hands out only a few megabytes at a time.
fn read(snapshot: &Snapshot, file: &File, lines: Range<u32>) -> Result<Window> {
    let end = lines.end.min(file.lines + 1);
    let mut window = snapshot.sources().window(file.id, lines)?;
    while let Some(last) = window.lines.last().filter(|last| last.number + 1 < end) {
        let rest = snapshot.sources().window(file.id, last.number + 1..end)?;
        if rest.lines.is_empty() {
            break;
        }
        window.lines.extend(rest.lines);
        window.symbols.extend(rest.symbols);
    }
    Ok(window)
}

pub(crate) fn shown(line: &str) -> &str {
    &line[..line.floor_char_boundary(LONGEST_LINE)]
}

struct Writer<'a> {
    html: Markup,
    links: Links<'a>,
    file: &'a File,
    window: &'a Window,
    identifiers: IdentifierLinks<'a>,
    /// On the file's own page lines and definitions are anchors. Elsewhere lines link to it.
    is_own_page: bool,
    anchors: HashSet<&'a str>,
    painter: Painter,
}

impl<'a> Writer<'a> {
    fn new(links: Links<'a>, file: &'a File, window: &'a Window, is_own_page: bool) -> Writer<'a> {
        let lines = Vec::from_iter(window.lines.iter().map(|line| shown(&line.text)));
        let starts_clean = !is_own_page || window.lines.first().is_none_or(|line| line.number == 1);
        Writer {
            html: Markup::default(),
            links,
            file,
            window,
            identifiers: IdentifierLinks::new(links, file, window, is_own_page),
            is_own_page,
            anchors: HashSet::new(),
            painter: Painter::new(&lines, file.file_type, starts_clean),
        }
    }

    fn line(&mut self, line: &'a Line, margin: &Markup) {
        self.html.tag("<div class=\"line\"");
        if self.is_own_page {
            self.html.tag(" id=\"").number(line.number).tag("\"><a href=\"#").number(line.number);
        } else {
            self.html.tag("><a href=\"").text(&self.links.line(self.file, line.number));
        }
        self.html.tag("\" class=\"n\" tabindex=\"-1\">").number(line.number).tag("</a>");

        self.html.append(margin);
        let text = shown(&line.text);
        let mut done = 0;
        for link in &line.links {
            let Some(name) = text.get(link.range.clone()).filter(|_| link.range.start >= done)
            else {
                continue;
            };
            self.painter.paint(&mut self.html, text, done..link.range.start);
            self.html.tag("<a ");
            self.anchor(link, name);
            self.identifiers.write_attributes(&mut self.html, line, link);
            self.html.tag(">").text(name).tag("</a>");
            done = link.range.end;
        }
        self.painter.paint(&mut self.html, text, done..text.len());

        if text.len() < line.text.len() {
            let rest = count(line.text[text.len()..].chars().count(), "more character");
            self.html.tag("<a class=\"cut\" href=\"");
            self.html.text(&self.links.to(View::Raw(&self.file.path)));
            self.html.tag("\">… ").text(&rest).tag("</a>");
        }
        self.html.tag("</div>");
        self.painter.end_line(text);
    }

    /// Makes `#Name` lead to the first top-level definition of that name.
    fn anchor(&mut self, link: &Link, name: &'a str) {
        let LinkTarget::Symbols { role: Role::Definition, symbols } = &link.target else { return };
        let is_top_level =
            |id| self.window.symbols.get(id).is_some_and(|symbol| symbol.parent.is_none());
        let is_identifier = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
            && !name.bytes().all(|byte| byte.is_ascii_digit());
        if self.is_own_page
            && is_identifier
            && symbols.iter().any(is_top_level)
            && self.anchors.insert(name)
        {
            self.html.tag("id=\"").text(name).tag("\" ");
        }
    }
}
