//! The attributes that a statement has.

use super::lexer::Token;

/// The names in each `[[a, b(1)]]`, `__attribute__((a, b(1)))` and `__declspec(a)`.
pub(super) fn attributes<'a>(statement: &[Token<'a>]) -> Vec<Token<'a>> {
    let mut found = Vec::new();
    // How many brackets are open since the list started, and at how many its names stand.
    let mut list: Option<(usize, usize)> = None;
    for (index, token) in statement.iter().enumerate() {
        let opens = |token: &Token| token.is(b'(') || token.is(b'[');
        list = match list {
            None if token.text == "__attribute__" => Some((0, 2)),
            None if token.text == "__declspec" => Some((0, 1)),
            None if token.is(b'[') && statement.get(index + 1).is_some_and(|it| it.is(b'[')) => {
                Some((1, 2))
            }
            None => None,
            Some((open, wanted)) if opens(token) => Some((open + 1, wanted)),
            Some((open, wanted)) if token.is(b')') || token.is(b']') => {
                (open > 1).then(|| (open - 1, wanted))
            }
            Some((open, wanted)) => {
                found.extend((open == wanted && token.is_name()).then_some(*token));
                (open > 0).then_some((open, wanted))
            }
        };
    }
    found
}
