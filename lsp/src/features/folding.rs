//! Folding ranges. They need only the text.

use std::ops::Range;

use lsp_types::{FoldingRange, FoldingRangeKind, FoldingRangeParams};
use tdgrok_tablegen::TokenClass;

use crate::error::Result;
use crate::source::Source;
use crate::view::Context;

pub(crate) fn ranges(
    context: &Context,
    asked: FoldingRangeParams,
) -> Result<Option<Vec<FoldingRange>>> {
    let source = context.source(&asked.text_document.uri)?;
    let outline = source.outline();
    let statements = outline.items.iter().map(|item| item.extent.clone());
    let values = outline.tokens.iter().enumerate().filter_map(|(index, token)| match token.class {
        TokenClass::Code => Some(token.range.clone()),
        _ if outline.word(index) == "[" => Some(outline.bytes(&(index..token.partner? + 1))),
        _ => None,
    });
    let mut folds: Vec<FoldingRange> = (statements.chain(values).map(|range| (range, None)))
        .chain(comment_blocks(&source).into_iter().map(|it| (it, Some(FoldingRangeKind::Comment))))
        .chain(conditionals(&source).into_iter().map(|it| (it, Some(FoldingRangeKind::Region))))
        .filter_map(|(range, kind)| fold(&source, range, kind))
        .collect();
    // An editor has one fold for a line, and that should be the widest.
    folds.sort_by_key(|fold| (fold.start_line, std::cmp::Reverse(fold.end_line)));
    folds.dedup_by_key(|fold| fold.start_line);
    Ok(Some(folds))
}

/// A last line that only closes the fold stays in sight.
fn fold(
    source: &Source,
    range: Range<usize>,
    kind: Option<FoldingRangeKind>,
) -> Option<FoldingRange> {
    let (first, last) = (source.line_of(range.start), source.line_of(range.end));
    let closes = source.line_before(range.end).trim_start().starts_with(['}', ']', '#']);
    let last = last.checked_sub(closes.into()).filter(|&last| last > first)?;
    Some(FoldingRange {
        start_line: first as u32,
        end_line: last as u32,
        kind,
        ..FoldingRange::default()
    })
}

/// Comments that have their lines to themselves, joined where those follow each other.
fn comment_blocks(source: &Source) -> Vec<Range<usize>> {
    let mut blocks: Vec<Range<usize>> = Vec::new();
    for comment in source
        .outline()
        .comments
        .iter()
        .filter(|it| source.line_before(it.start).trim_start().is_empty())
    {
        match blocks.last_mut() {
            Some(last) if source.line_of(last.end) + 1 == source.line_of(comment.start) => {
                last.end = comment.end
            }
            _ => blocks.push(comment.clone()),
        }
    }
    blocks
}

fn conditionals(source: &Source) -> Vec<Range<usize>> {
    let (mut open, mut branches) = (Vec::new(), Vec::new());
    for directive in &source.outline().directives {
        let text = &source.text[directive.clone()];
        if text == "#else" || text == "#endif" {
            branches.extend(open.pop().map(|start| start..directive.end));
        }
        if text == "#else" || text.starts_with("#if") {
            open.push(directive.start);
        }
    }
    branches
}
