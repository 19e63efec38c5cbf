//! The preprocessor: one stream of tokens through includes and `#ifdef`s.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::token::{Directive, Token, macro_name, next_token};
use crate::diagnostic::{Failure, Lack, Result, fail};
use crate::dialect::{Dialect, Switch};
use crate::limits;
use crate::source::{FileId, Files, Include, SourceFile, Span};
use crate::table::Id;

/// In here, files are numbered as they are opened. What the stream gives out is numbered by
/// `ids`, in order of first token, so that roots that begin with the same tokens agree on them.
pub(crate) struct Stream<'a> {
    pub(crate) dialect: Dialect,
    /// All the tokens so far. The last stretch ends with the last token.
    pub(crate) stretches: Vec<Stretch>,
    /// Whether the last token is the first of its stretch.
    pub(crate) has_new_stretch: bool,
    /// Why the last token is [`Token::Error`].
    pub(crate) failure: Option<Failure>,
    /// The files that have given a token, by their ids.
    pub(crate) sources: Vec<SourceFile>,
    files: &'a (dyn Files + Sync),
    opened: Vec<SourceFile>,
    opened_by_path: FxHashMap<String, FileId>,
    ids: Vec<Option<FileId>>,
    includes: Vec<Include>,
    /// The files that nothing came before, each with the number of stretches at its end.
    prefixes: Vec<(FileId, usize)>,
    macros: FxHashSet<String>,
    current: Cursor,
    includers: Vec<Cursor>,
    bytes_read: usize,
    /// No token has been given out and no macro defined.
    is_untouched: bool,
}

/// Tokens of one file with only blanks and comments between them.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Stretch {
    pub(crate) span: Span,
    /// One of them is an error, whose cause the text may not show.
    pub(crate) has_error: bool,
}

/// What a stream has read, by the ids that it gave out.
pub(crate) struct Reading {
    pub(crate) sources: Vec<SourceFile>,
    pub(crate) includes: Vec<Include>,
    pub(crate) stretches: Vec<Stretch>,
    pub(crate) prefixes: Vec<(FileId, usize)>,
}

struct Cursor {
    file: FileId,
    text: Arc<str>,
    at: usize,
    /// Where the last token other than a comment ended, to tell whether `#` starts its line.
    last_end: usize,
    conditionals: Vec<Conditional>,
    macros_on_entry: usize,
    is_prefix: bool,
}

struct Conditional {
    span: Span,
    is_taken: bool,
    has_else: bool,
}

impl<'a> Stream<'a> {
    pub(crate) fn new(
        root: SourceFile,
        files: &'a (dyn Files + Sync),
        dialect: Dialect,
        defines: &[String],
    ) -> Self {
        let file = FileId::new(0);
        let macros: FxHashSet<String> = defines.iter().cloned().collect();
        Self {
            dialect,
            includes: Vec::new(),
            failure: None,
            stretches: Vec::new(),
            has_new_stretch: false,
            prefixes: Vec::new(),
            files,
            opened_by_path: [(root.path.clone(), file)].into_iter().collect(),
            ids: vec![Some(file)],
            opened: vec![root.clone()],
            current: Cursor::new(file, root.text.clone(), macros.len(), false),
            macros,
            includers: Vec::new(),
            bytes_read: root.text.len(),
            is_untouched: true,
            sources: vec![root],
        }
    }

    pub(crate) fn text(&self, span: Span) -> &str {
        &self.sources[span.file.index()].text[span.start as usize..span.end as usize]
    }

    pub(crate) fn is_within(&self, path: &str) -> bool {
        let mut cursors = self.includers.iter().chain([&self.current]);
        cursors.any(|cursor| self.opened[cursor.file.index()].path == path)
    }

    #[inline(always)]
    pub(crate) fn next(&mut self) -> (Token, Span) {
        let last_end = self.current.last_end;
        let (token, span) = self.current.next();
        self.has_new_stretch = false;
        match self.stretches.last_mut() {
            Some(last) if is_plain(token) && !last.has_error => {
                last.span.end = span.end;
                (token, Span { file: last.span.file, ..span })
            }
            _ => {
                (self.current.at, self.current.last_end) = (span.start as usize, last_end);
                self.next_with_care()
            }
        }
    }

    #[inline(never)]
    fn next_with_care(&mut self) -> (Token, Span) {
        self.has_new_stretch = self.stretches.last().is_none_or(|last| last.has_error);
        let (token, span) = self.next_or_failure().unwrap_or_else(|failure| self.fail(failure));
        let span = Span { file: self.id(span.file), ..span };
        self.has_new_stretch |= matches!(token, Token::End | Token::Error);
        match self.stretches.last_mut() {
            Some(last) if !self.has_new_stretch => last.span.end = span.end,
            _ => self.stretches.push(Stretch { span, has_error: token == Token::Error }),
        }
        self.is_untouched = false;
        (token, span)
    }

    /// Passes over the rest of the stretch that the last token began, if it is the same as
    /// `stretch` was in `sources`. Gives the token after it, which must begin another.
    pub(crate) fn skip(
        &mut self,
        stretch: Stretch,
        sources: &[SourceFile],
    ) -> Option<(Token, Span)> {
        let (own, Span { file, start, end }) = (self.stretches.last_mut()?, stretch.span);
        // The byte after the last token shows that the token ends there.
        let bytes =
            |text| str::as_bytes(text).get(start as usize..text.len().min(end as usize + 1));
        let is_same = !own.has_error
            && !stretch.has_error
            && (own.span.file, own.span.start) == (file, start)
            && bytes(&self.current.text) == bytes(&sources[file.index()].text);
        if !is_same {
            return None;
        }
        own.span.end = end;
        (self.current.at, self.current.last_end) = (end as usize, end as usize);
        Some(self.next()).filter(|_| self.has_new_stretch)
    }

    pub(crate) fn finish(mut self) -> Reading {
        let ids: Vec<FileId> = (0..self.opened.len()).map(|it| self.id(FileId::new(it))).collect();
        for Include { span, file } in &mut self.includes {
            (span.file, *file) = (ids[span.file.index()], ids[file.index()]);
        }
        self.prefixes.iter_mut().for_each(|(file, _)| *file = ids[file.index()]);
        let Stream { sources, includes, stretches, prefixes, .. } = self;
        Reading { sources, includes, stretches, prefixes }
    }

    #[inline]
    fn id(&mut self, opened: FileId) -> FileId {
        *self.ids[opened.index()].get_or_insert_with(|| {
            self.sources.push(self.opened[opened.index()].clone());
            FileId::new(self.sources.len() - 1)
        })
    }

    #[cold]
    fn fail(&mut self, mut failure: Failure) -> (Token, Span) {
        let span = failure.0.span.unwrap_or(self.current.span(0..0));
        failure.0.span = failure.0.span.map(|it| Span { file: self.id(it.file), ..it });
        self.failure = Some(failure);
        (Token::Error, span)
    }

    #[inline]
    fn next_or_failure(&mut self) -> Result<(Token, Span)> {
        loop {
            let last_end = self.current.last_end;
            let (token, span) = self.current.next();
            let dialect = self.dialect;
            let lacks = |switch: Switch| !dialect.has(switch);
            let token = match token {
                Token::Paste if self.directive_at(last_end, span)? => continue,
                Token::Include => {
                    self.include()?;
                    continue;
                }
                Token::End if self.leave_file()? => continue,
                Token::True | Token::False if lacks(Switch::BooleanKeywords) => Token::Identifier,
                Token::Assert if lacks(Switch::Assert) => Token::Identifier,
                Token::Dump if lacks(Switch::Dump) => Token::Identifier,
                Token::Deftype if lacks(Switch::Deftype) => Token::Identifier,
                Token::Ellipsis if lacks(Switch::DotRanges) => {
                    fail!(span, "this dialect writes a range as `first-last`")
                }
                Token::UnclosedString => fail!(span, "this string is not closed on its line"),
                Token::UnclosedCode => fail!(span, "this code block is never closed by `}}]`"),
                Token::UnclosedComment => fail!(span, "this comment is never closed"),
                Token::Error => fail!(span, "unexpected character {:?}", self.current.text(span)),
                token => token,
            };
            return Ok((token, span));
        }
    }

    fn include(&mut self) -> Result<()> {
        self.has_new_stretch = true;
        let (token, span) = self.current.next();
        if token != Token::String {
            fail!(span, "expected a file name in quotes after `include`");
        }
        let name = self.current.text(Span { start: span.start + 1, end: span.end - 1, ..span });
        let from = &self.opened[span.file.index()].path;
        let source = self.files.include(name, from).map_err(|reason| {
            Failure::new(format!("cannot include `{name}`"))
                .at(span)
                .hint(reason)
                .lacking(Lack::File)
        })?;
        let file = *self.opened_by_path.entry(source.path.clone()).or_insert_with(|| {
            self.opened.push(source);
            self.ids.push(None);
            FileId::new(self.opened.len() - 1)
        });
        let SourceFile { path, text } = &self.opened[file.index()];
        // Macros are never undefined, so with none added the file would do the same again.
        let is_same =
            |cursor: &Cursor| cursor.file == file && cursor.macros_on_entry == self.macros.len();
        if is_same(&self.current) || self.includers.iter().any(is_same) {
            let failure = Failure::new(format!("`{path}` includes itself without end")).at(span);
            return Err(failure.hint("guard it with `#ifndef` and `#define`"));
        }
        self.bytes_read += text.len();
        let limited = limits::INCLUDE_DEPTH
            .check(self.includers.len() + 1)
            .and_then(|()| limits::INCLUDES.check(self.includes.len() + 1))
            .and_then(|()| limits::SOURCE.check(self.bytes_read));
        limited.map_err(|failure| failure.at(span))?;
        self.includes.push(Include { span, file });
        let cursor = Cursor::new(file, text.clone(), self.macros.len(), self.is_untouched);
        self.includers.push(std::mem::replace(&mut self.current, cursor));
        Ok(())
    }

    /// Goes back to the including file, if there is one.
    fn leave_file(&mut self) -> Result<bool> {
        if let Some(open) = std::mem::take(&mut self.current.conditionals).pop() {
            fail!(open.span, "this has no `#endif` in its file");
        }
        let Some(includer) = self.includers.pop() else { return Ok(false) };
        let left = std::mem::replace(&mut self.current, includer);
        self.has_new_stretch = true;
        if left.is_prefix {
            self.prefixes.push((left.file, self.stretches.len()));
        }
        Ok(true)
    }

    /// Obeys the directive that starts at this `#`, if there is one, and skips what it turns off.
    fn directive_at(&mut self, last_end: usize, hash: Span) -> Result<bool> {
        let start = hash.start as usize;
        let starts_line =
            last_end == 0 || self.current.text[last_end..start].contains(['\n', '\r']);
        if !starts_line || !self.obey(start)? {
            return Ok(false);
        }
        self.has_new_stretch = true;
        while !self.current.is_active() && self.current.skip_to_line_start() {
            let (token, span) = self.current.next();
            if token != Token::Paste || !self.obey(span.start as usize)? {
                // Inactive lines are not lexed, so a quote or `[{` there opens nothing.
                self.current.at = span.start as usize;
            }
        }
        Ok(true)
    }

    fn obey(&mut self, start: usize) -> Result<bool> {
        let cursor = &mut self.current;
        let Some((directive, length)) = Directive::at(&cursor.text[start..]) else {
            return Ok(false);
        };
        // Where it is turned off, a `#define` is not even read.
        if directive == Directive::Define && !cursor.is_active() {
            return Ok(false);
        }
        cursor.at = start + length;
        let span = cursor.span(start..cursor.at);
        let mut name = "";
        if directive.takes_name() {
            let Some(range) = macro_name(&cursor.text, cursor.at) else {
                fail!(span, "expected a macro's name after this");
            };
            cursor.at = range.end;
            name = &cursor.text[range];
        }

        match (directive, cursor.conditionals.last_mut()) {
            (Directive::Define, _) => {
                self.macros.insert(name.to_owned());
                self.is_untouched = false;
            }

            (Directive::Ifdef | Directive::Ifndef, _) => {
                limits::NESTING.check(cursor.conditionals.len()).map_err(|error| error.at(span))?;
                let is_taken = self.macros.contains(name) == (directive == Directive::Ifdef);
                cursor.conditionals.push(Conditional { span, is_taken, has_else: false });
            }
            (Directive::Else | Directive::Endif, None) => {
                fail!(span, "this has no `#ifdef` or `#ifndef` before it")
            }
            (Directive::Else, Some(open)) if open.has_else => fail!(span, "a second `#else`"),
            (Directive::Else, Some(open)) => {
                *open = Conditional { span, is_taken: !open.is_taken, has_else: true };
            }
            (Directive::Endif, Some(_)) => drop(cursor.conditionals.pop()),
        }
        cursor.expect_line_end()?;
        Ok(true)
    }
}

/// Whether [`Stream::next_or_failure`] would give the token as it is, in every dialect.
#[inline]
fn is_plain(token: Token) -> bool {
    use Token::*;
    !matches!(token, Paste | Include | End | True | False | Assert | Dump | Deftype | Ellipsis)
        && !matches!(token, UnclosedString | UnclosedCode | UnclosedComment | Error)
}

impl Cursor {
    fn new(file: FileId, text: Arc<str>, macros_on_entry: usize, is_prefix: bool) -> Self {
        let conditionals = Vec::new();
        Self { file, text, at: 0, last_end: 0, conditionals, macros_on_entry, is_prefix }
    }

    fn span(&self, range: Range<usize>) -> Span {
        Span { file: self.file, start: range.start as u32, end: range.end as u32 }
    }

    fn text(&self, span: Span) -> &str {
        &self.text[span.start as usize..span.end as usize]
    }

    /// The next token that is not a comment.
    #[inline(always)]
    fn next(&mut self) -> (Token, Span) {
        loop {
            let (token, range) = next_token(&self.text, self.at);
            self.at = range.end;
            if token != Token::Comment {
                self.last_end = range.end;
                return (token, self.span(range));
            }
        }
    }

    fn is_active(&self) -> bool {
        self.conditionals.iter().all(|conditional| conditional.is_taken)
    }

    fn skip_to_line_start(&mut self) -> bool {
        let newline = self.text[self.at..].find(['\n', '\r']);
        self.at = newline.map_or(self.text.len(), |newline| self.at + newline);
        self.last_end = self.at;
        newline.is_some()
    }

    fn expect_line_end(&mut self) -> Result<()> {
        let directive_end = self.at;
        let (token, span) = self.next();
        (self.at, self.last_end) = (directive_end, directive_end);
        if token != Token::End
            && !self.text[directive_end..span.start as usize].contains(['\n', '\r'])
        {
            fail!(span, "only a comment may follow a directive on its line");
        }
        Ok(())
    }
}
