//! HTML that is built in Rust, where a template would be too slow or too clumsy.

use std::fmt;
use std::ops::Range;

/// HTML in which all text is escaped: tags can only be added as string literals.
#[derive(Clone, Debug, Default)]
pub(crate) struct Markup(String);

impl Markup {
    /// Takes a template's output as it is, since askama has escaped it.
    pub(crate) fn of(template: &impl askama::Template) -> askama::Result<Markup> {
        template.render().map(Markup)
    }

    pub(crate) fn of_text(text: &str) -> Markup {
        std::mem::take(Markup::default().text(text))
    }

    pub(crate) fn of_link(url: &str, text: &str) -> Markup {
        std::mem::take(Markup::default().link(url, text))
    }

    /// Joins the items with commas.
    pub(crate) fn list(items: impl Iterator<Item = Markup>) -> Markup {
        Markup(items.map(|item| item.0).collect::<Vec<_>>().join(", "))
    }

    /// Puts each of the byte ranges in `marks`, which must be in order, between `open` and `close`.
    pub(crate) fn marked(
        text: &str,
        marks: &[Range<usize>],
        [open, close]: [&'static str; 2],
    ) -> Markup {
        let mut markup = Markup::default();
        let mut done = 0;
        for mark in marks {
            let start = mark.start.max(done);
            if let Some(inside) = text.get(start..mark.end).filter(|inside| !inside.is_empty()) {
                markup.text(&text[done..start]).tag(open).text(inside).tag(close);
                done = mark.end;
            }
        }
        markup.text(&text[done..]);
        markup
    }

    pub(crate) fn tag(&mut self, literal: &'static str) -> &mut Markup {
        self.0.push_str(literal);
        self
    }

    /// Adds text, which is also safe in an attribute between double quotes.
    pub(crate) fn text(&mut self, text: &str) -> &mut Markup {
        let mut done = 0;
        for (index, byte) in text.bytes().enumerate() {
            let entity = match byte {
                b'&' => "&amp;",
                b'<' => "&lt;",
                b'>' => "&gt;",
                b'"' => "&quot;",
                _ => continue,
            };
            self.0.push_str(&text[done..index]);
            self.0.push_str(entity);
            done = index + 1;
        }
        self.0.push_str(&text[done..]);
        self
    }

    pub(crate) fn number(&mut self, number: u32) -> &mut Markup {
        self.0.push_str(itoa::Buffer::new().format(number));
        self
    }

    pub(crate) fn append(&mut self, other: &Markup) -> &mut Markup {
        self.0.push_str(&other.0);
        self
    }

    pub(crate) fn link(&mut self, url: &str, text: &str) -> &mut Markup {
        self.tag("<a href=\"").text(url).tag("\">").text(text).tag("</a>")
    }

    pub(crate) fn into_string(self) -> String {
        self.0
    }
}

impl fmt::Display for Markup {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl askama::filters::HtmlSafe for Markup {}
