//! Users' Markdown as HTML that can do no harm.
//!
//! Every tag is a literal of ours. HTML in the text is shown as text, which also suits
//! `tensor<4xf32>`; a link must lead to the web or to mail; and no image is loaded.

use pulldown_cmark::{Event, Options, Parser, Tag};

use crate::markup::Markup;

const LINK_SCHEMES: [&str; 3] = ["https://", "http://", "mailto:"];

pub(crate) fn render(markdown: &str) -> Markup {
    let (mut html, mut closers) = (Markup::default(), Vec::new());
    for event in Parser::new_ext(markdown, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH) {
        match event {
            Event::Start(tag) => {
                let closer = open(&mut html, &tag, &closers);
                closers.push(closer);
                &mut html
            }
            Event::End(_) => html.tag(closers.pop().unwrap_or_default()),
            Event::Code(code) => html.tag("<code>").text(&code).tag("</code>"),
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => html.text(&text),
            Event::HardBreak => html.tag("<br>"),
            Event::Rule => html.tag("<hr>"),
            _ => html.text("\n"),
        };
    }
    html
}

pub(crate) fn is_outside_link(url: &str) -> bool {
    LINK_SCHEMES.iter().any(|scheme| url.starts_with(scheme))
}

/// Writes the start of an element, and gives its end. `closers` are the ends of those around it.
fn open(html: &mut Markup, tag: &Tag, closers: &[&'static str]) -> &'static str {
    const LINK_END: &str = "</a>";
    const HEAD_END: &str = "</tr></thead>";
    let (start, end) = match tag {
        Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }
            if is_outside_link(dest_url) && !closers.contains(&LINK_END) =>
        {
            html.tag("<a rel=\"nofollow noreferrer\" href=\"").text(dest_url);
            ("\">", LINK_END)
        }
        Tag::Paragraph | Tag::HtmlBlock => ("<p>", "</p>"),
        // Its own headings would break the page's outline.
        Tag::Heading { .. } => ("<p><strong>", "</strong></p>"),
        Tag::BlockQuote(_) => ("<blockquote>", "</blockquote>"),
        Tag::CodeBlock(_) => ("<pre>", "</pre>"),
        Tag::List(Some(first)) => {
            html.tag("<ol start=\"").text(&first.to_string());
            ("\">", "</ol>")
        }
        Tag::List(None) => ("<ul>", "</ul>"),
        Tag::Item => ("<li>", "</li>"),
        Tag::Table(_) => ("<table class=\"rows\">", "</table>"),
        Tag::TableHead => ("<thead><tr>", HEAD_END),
        Tag::TableRow => ("<tr>", "</tr>"),
        Tag::TableCell if closers.last() == Some(&HEAD_END) => ("<th scope=\"col\">", "</th>"),
        Tag::TableCell => ("<td>", "</td>"),
        Tag::Emphasis => ("<em>", "</em>"),
        Tag::Strong => ("<strong>", "</strong>"),
        Tag::Strikethrough => ("<del>", "</del>"),
        _ => ("", ""),
    };
    html.tag(start);
    end
}

#[cfg(test)]
mod tests {
    use super::render;

    #[test]
    fn nothing_that_runs_or_loads_gets_through() {
        for (markdown, html) in [
            ("<script>x()</script>", "<p>&lt;script&gt;x()&lt;/script&gt;</p>"),
            ("a <img src=x onerror=y> b", "<p>a &lt;img src=x onerror=y&gt; b</p>"),
            ("[a](javascript:x()) [b](//h) [c](/p) [d](DATA:x)", "<p>a b c d</p>"),
            ("<javascript:x()>", "<p>javascript:x()</p>"),
            ("```\"><b\n<i>\n```", "<pre>&lt;i&gt;\n</pre>"),
            (
                "![a](https://h/\"x \"t\")",
                "<p><a rel=\"nofollow noreferrer\" href=\"https://h/&quot;x\">a</a></p>",
            ),
        ] {
            assert_eq!(render(markdown).into_string(), html, "{markdown}");
        }
    }

    #[test]
    fn keeps_the_structure_of_the_text() {
        assert_eq!(
            render("# H\n*a* `b`\n\n2. c\n\n| d |\n|---|\n| e |").into_string(),
            "<p><strong>H</strong></p><p><em>a</em> <code>b</code></p><ol start=\"2\"><li>c</li></ol>\
             <table class=\"rows\"><thead><tr><th scope=\"col\">d</th></tr></thead><tr><td>e</td></tr></table>"
        );
    }
}
