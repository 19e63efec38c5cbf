//! What a statement declares, judged from its tokens up to the first `{` or `;`.

use super::lexer::{Token, TokenKind};

/// Keywords that may stand before a name without making it a declaration.
const EXPRESSION_KEYWORDS: [&str; 17] = [
    "case",
    "co_return",
    "const",
    "delete",
    "do",
    "else",
    "goto",
    "namespace",
    "new",
    "operator",
    "private",
    "protected",
    "public",
    "return",
    "sizeof",
    "throw",
    "using",
];
/// Keywords that take brackets and are not functions.
const CALL_LIKE_KEYWORDS: [&str; 5] =
    ["__attribute__", "alignas", "decltype", "noexcept", "static_assert"];

/// Numbers are indexes into the statement's tokens, of the declared name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Declared {
    Namespace(Option<usize>),
    UsingNamespace(usize),
    UsingDeclaration(usize),
    NamespaceAlias {
        alias: usize,
        name: usize,
    },
    /// `class Name;`
    ForwardClass(usize),
    Enum {
        name: Option<usize>,
        is_scoped: bool,
    },
    Class(Option<usize>),
    TypeAlias(usize),
    Function(usize),
    Variable {
        name: usize,
        is_array: bool,
    },
    Nothing,
}

/// `opens_block` tells whether the statement goes on with `{`.
pub(super) fn classify(tokens: &[Token], opens_block: bool) -> Declared {
    let word = |at: usize| tokens.get(at).map_or("", |token| token.text);
    let name = |at: usize| tokens.get(at).is_some_and(Token::is_name).then_some(at);
    let start = past_preamble(tokens);
    if !opens_block && tokens.len() == start + 2 && matches!(word(start), "class" | "struct") {
        return name(start + 1).map_or(Declared::Nothing, Declared::ForwardClass);
    }
    // A name may start with `::`, which is two more tokens.
    let last_name = name(tokens.len().wrapping_sub(1));
    let stop = (start..tokens.len()).find(|&at| {
        matches!(word(at), "=" | "[")
            || word(at) == "(" && !(at > 0 && CALL_LIKE_KEYWORDS.contains(&word(at - 1)))
    });
    let keyword = (start..stop.unwrap_or(tokens.len())).find(|&at| {
        matches!(
            word(at),
            "namespace" | "using" | "typedef" | "operator" | "friend" | "static_assert"
        ) || matches!(word(at), "enum" | "class" | "struct" | "union")
            && opens_block
            && stop.is_none()
    });
    if let Some(at) = keyword {
        return match (word(at), word(at + 1)) {
            ("namespace", _) if opens_block => Declared::Namespace(name(at + 1)),
            ("namespace", _) if word(at + 2) == "=" => last_name
                .map_or(Declared::Nothing, |name| Declared::NamespaceAlias { alias: at + 1, name }),
            ("using", "namespace") => last_name.map_or(Declared::Nothing, Declared::UsingNamespace),
            ("using", _) if word(at + 2) == "=" => Declared::TypeAlias(at + 1),
            ("using", _) => last_name.map_or(Declared::Nothing, Declared::UsingDeclaration),
            ("typedef", _) if stop.is_none() && !opens_block => {
                name(tokens.len() - 1).map_or(Declared::Nothing, Declared::TypeAlias)
            }
            ("enum", "class" | "struct") => Declared::Enum { name: name(at + 2), is_scoped: true },
            ("enum", _) => Declared::Enum { name: name(at + 1), is_scoped: false },
            ("class" | "struct" | "union", _) => {
                // Attribute macros stand before the name.
                let names = (at + 1..).map_while(name).filter(|&at| word(at) != "final");
                Declared::Class(names.last())
            }
            _ => Declared::Nothing,
        };
    }
    if opens_block && word(start) == "extern" && tokens.len() == start + 2 {
        return Declared::Namespace(None);
    }
    let end = stop.unwrap_or(tokens.len());
    let Some(declared) = end.checked_sub(1).and_then(name).filter(|&at| at >= start) else {
        return Declared::Nothing;
    };
    let has_type = declared > start && follows_type(tokens, declared);
    match word(end) {
        "(" if has_type || word(declared).contains("::") => Declared::Function(declared),
        "(" => Declared::Nothing,
        _ if has_type && !matches!(word(declared - 1), "class" | "struct" | "enum") => {
            Declared::Variable { name: declared, is_array: word(end) == "[" }
        }
        _ => Declared::Nothing,
    }
}

/// Whether the name at `at` comes after a type, as in `unsigned Size` and `const Foo *Bar`.
pub(super) fn follows_type(tokens: &[Token], at: usize) -> bool {
    let is_type = |token: &Token| token.is_name() && !EXPRESSION_KEYWORDS.contains(&token.text);
    match &tokens[..at] {
        [.., before, last] if before.text == "const" && (last.is(b'*') || last.is(b'&')) => true,
        // `a && b` and `a > b` have a space on both sides of the operator; a declarator does not.
        [.., before, last] if last.is(b'*') || last.is(b'&') => {
            before.end() == last.start && (is_type(before) || before.is(b'>'))
                || last.end() == tokens[at].start
                    && (is_type(before) || before.is(b'>') || before.is(b'*'))
        }
        [.., before, last] if last.is(b'>') => before.end() == last.start,
        // In `Foo const x` and `Foo *const x`, it is what stands before `const` that counts.
        [.., before, last] if last.text == "const" => {
            before.is(b'*') || is_type(before) && !matches!(before.text, "static" | "typename")
        }
        [.., last] => is_type(last),
        [] => false,
    }
}

/// Whether the tokens are one call of a macro, such as `LLVM_DEBUG(x)`, which needs no `;`.
pub(super) fn is_macro_call(tokens: &[Token]) -> bool {
    matches!(tokens, [name, open, ..]
        if name.is_name() && open.is(b'(') && !name.text.contains(|letter: char| letter.is_ascii_lowercase()))
}

/// Steps over `public:`, `template <...>` and `[[attributes]]`.
fn past_preamble(tokens: &[Token]) -> usize {
    let mut start = 0;
    loop {
        let (open, close) = match &tokens[start..] {
            [access, colon, ..]
                if matches!(access.text, "public" | "protected" | "private") && colon.is(b':') =>
            {
                start += 2;
                continue;
            }
            [template, ..] if template.text == "template" => (b'<', b'>'),
            [first, second, ..] if first.is(b'[') && second.is(b'[') => (b'[', b']'),
            _ => return start,
        };
        let mut depth = 0;
        let length = tokens[start..].iter().position(|token| {
            depth += i32::from(token.is(open)) - i32::from(token.is(close));
            depth == 0 && token.kind == TokenKind::Punctuation(close)
        });
        let Some(length) = length else { return start };
        start += length + 1;
    }
}
