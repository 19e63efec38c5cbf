//! Finds the expressions of a statement that name symbols.

use std::ops::Range;

use crate::codec::Codec;
use crate::input::is_symbol_byte;
use crate::model::is_named;
use crate::syntax::Cursor;

/// Brackets may nest this deep around a symbol, and a statement with one may be this long.
const DEEPEST: u8 = 16;
const LENGTH_LIMIT: usize = 1 << 14;
/// No instruction has more symbols than this, but for words that only look like one.
const SITE_LIMIT: usize = 6;

/// An expression with a symbol in it.
#[derive(Clone, Default)]
pub(super) struct Site {
    pub(super) place: Range<usize>,
    pub(super) symbol: String,
    /// The outermost relocation operator, in lower case.
    pub(super) operator: Option<String>,
}

struct Scanner<'a> {
    codec: &'a Codec,
    is_declared: &'a dyn Fn(&str) -> bool,
    /// What has been met of the expression so far.
    site: Site,
}

/// `is_declared` says whether the source defines a name, which is then no register.
pub(super) fn find(
    codec: &Codec,
    statement: &str,
    is_declared: &dyn Fn(&str) -> bool,
) -> Vec<Site> {
    let mut cursor = Cursor::new(statement);
    cursor.word();
    let (mut sites, mut scanner) =
        (Vec::new(), Scanner { codec, is_declared, site: Site::default() });
    while !cursor.at_end() && sites.len() < SITE_LIMIT && statement.len() <= LENGTH_LIMIT {
        let (start, before) = (statement.len() - cursor.rest().len(), cursor);
        scanner.site = Site::default();
        if cursor.attempt(|it| scanner.expression(it, 0)).is_some() {
            let place = start..start + before.until(cursor).len();
            sites.extend(
                (!scanner.site.symbol.is_empty()).then(|| Site { place, ..scanner.site.clone() }),
            );
        } else if cursor.eat(b'%') | !name(&mut cursor).is_empty() {
            continue;
        } else {
            cursor.advance(cursor.rest().chars().next().map_or(0, char::len_utf8));
        }
    }
    sites
}

/// The expression with a number for each symbol, if `value_of` has one for each.
pub(super) fn with_values(
    expression: &str,
    value_of: impl Fn(&str) -> Option<i64>,
) -> Option<String> {
    let runs = expression.as_bytes().chunk_by(|&a, &b| is_symbol_byte(a) == is_symbol_byte(b));
    let replaced = runs.map(|run| match str::from_utf8(run).ok()? {
        word if is_symbol(word) => value_of(word).map(|value| format!("({value})")),
        other => Some(other.to_owned()),
    });
    replaced.collect()
}

/// `1f` is the next label that is named `1`, and `1b` the last.
fn is_symbol(word: &str) -> bool {
    match word.as_bytes() {
        [digits @ .., b'f' | b'b'] if digits.iter().all(u8::is_ascii_digit) => true,
        [b'0'..=b'9', ..] | [b'.' | b'$', b'0'..=b'9', ..] | [] => false,
        [first, ..] => is_symbol_byte(*first),
    }
}

fn name<'a>(cursor: &mut Cursor<'a>) -> &'a str {
    let rest = cursor.rest();
    // On its own a dollar sign marks an immediate or a register, as in `$foo` and `$sp`.
    let length = rest.bytes().position(|it| !is_symbol_byte(it)).unwrap_or(rest.len());
    let length = if rest.starts_with('$') { 0 } else { length };
    cursor.advance(length);
    &rest[..length]
}

impl Scanner<'_> {
    fn expression(&mut self, cursor: &mut Cursor, depth: u8) -> Option<()> {
        self.product(cursor, depth)?;
        let operators = ["+", "-", "&", "|", "^"];
        while self.attempt(cursor, |this, it| {
            operators.iter().find(|operator| it.eat_text(operator))?;
            while it.eat(b'-') || it.eat(b'+') || it.eat(b'~') {}
            this.product(it, depth)
        }) {}
        Some(())
    }

    /// In `table + 4*rax` the `4` belongs to the register.
    fn product(&mut self, cursor: &mut Cursor, depth: u8) -> Option<()> {
        self.term(cursor, depth)?;
        while ["*", "/", ">>", "<<"].iter().any(|operator| cursor.eat_text(operator)) {
            self.term(cursor, depth)?;
        }
        Some(())
    }

    fn term(&mut self, cursor: &mut Cursor, depth: u8) -> Option<()> {
        let depth = Some(depth + 1).filter(|&it| it <= DEEPEST)?;
        if self.attempt(cursor, |this, it| this.operated(it, depth)) {
            return Some(());
        }
        if depth > 1 && cursor.eat(b'-') {
            return self.term(cursor, depth);
        }
        if cursor.eat(b'(') {
            self.expression(cursor, depth)?;
            cursor.require(")")?;
        } else {
            self.word(cursor)?;
        }
        let start = *cursor;
        while cursor
            .attempt(|it| (it.eat(b'@') && !it.identifier().is_empty()).then_some(()))
            .is_some()
        {}
        let suffix = start.until(*cursor);
        (suffix.is_empty() || self.take_operator(suffix)).then_some(())
    }

    fn word(&mut self, cursor: &mut Cursor) -> Option<()> {
        let is_local =
            cursor.rest().starts_with('$') && self.codec.machine.register_prefix() == "$";
        let word = if is_local {
            cursor.take_while(|it| it.is_ascii() && is_symbol_byte(it))
        } else {
            name(cursor)
        };
        if word.starts_with(|it: char| it.is_ascii_digit()) && !is_symbol(word) {
            return Some(());
        }
        // A name that only a relocation can have is a symbol, whatever it looks like.
        let is_sure = word == "."
            || (self.is_declared)(word)
            || self.site.operator.is_some()
            || cursor.peek() == Some(b'@')
            || cursor.rest().starts_with("(%rip");
        let is_operation =
            self.codec.machine.conventions().has_packets && cursor.peek() == Some(b'(');
        if is_operation
            || !is_symbol(word)
            || !is_sure && (is_local || self.codec.is_register_name(word))
        {
            return None;
        }
        if matches!(self.site.symbol.as_str(), "" | ".") {
            self.site.symbol = word.to_owned();
        }
        Some(())
    }

    /// `%hi(x)`, `lo8(x)`, `:lo12:x` or `offset x`.
    fn operated(&mut self, cursor: &mut Cursor, depth: u8) -> Option<()> {
        let start = *cursor;
        let has_colons = cursor.eat(b':');
        cursor.eat(b'%');
        let is_named = !cursor.identifier().is_empty() && (!has_colons || cursor.eat(b':'));
        let operator = start.until(*cursor);
        if !is_named || !self.take_operator(operator) {
            return None;
        }
        if operator.starts_with('%') || !has_colons && cursor.peek() == Some(b'(') {
            cursor.require("(")?;
            self.expression(cursor, depth)?;
            return cursor.require(")");
        }
        self.expression(cursor, depth)
    }

    fn take_operator(&mut self, written: &str) -> bool {
        let operator = written.to_ascii_lowercase();
        let is_known =
            self.codec.source_style.operators.iter().any(|row| is_named(row.0, &operator));
        if is_known {
            self.site.operator.get_or_insert(operator);
        }
        is_known
    }

    /// Goes back, and forgets what was met, if `parse` fails.
    fn attempt(
        &mut self,
        cursor: &mut Cursor,
        parse: impl FnOnce(&mut Self, &mut Cursor) -> Option<()>,
    ) -> bool {
        let before = self.site.clone();
        let is_read = cursor.attempt(|it| parse(self, it)).is_some();
        if !is_read {
            self.site = before;
        }
        is_read
    }
}
