//! CMake's syntax: a file is a list of commands with quoted or unquoted arguments.

use logos::Logos;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Command {
    /// This is in lower case, because CMake ignores the case of commands.
    pub(super) name: String,
    pub(super) arguments: Vec<Argument>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Argument {
    /// This is as written, with its `${VARIABLE}`s.
    pub(super) text: String,
    /// An unquoted argument is split at `;` once its variables are replaced.
    pub(super) is_quoted: bool,
}

#[derive(Logos)]
#[logos(skip r"[ \t\r\n]+")]
enum Token {
    #[token("(")]
    Open,
    #[token(")")]
    Close,
    #[token("#", skip_comment)]
    Comment,
    #[regex(r#""([^"\\]|\\[\s\S])*""#)]
    Quoted,
    /// Quotes inside a word are kept together with it, as in `-combiners="A B"`.
    #[regex(r##"[^ \t\r\n()#"]([^ \t\r\n()#"]|"[^"\n]*")*"##)]
    Word,
}

/// Whatever is not a command is passed over: CMake's own errors are not ours to report.
pub(super) fn parse(text: &str) -> Vec<Command> {
    let mut commands = Vec::new();
    let mut name = "";
    let mut arguments = Vec::new();
    let mut depth = 0_usize;
    for (token, span) in Token::lexer(text).spanned() {
        let word = &text[span];
        match token {
            Ok(Token::Open) => depth += 1,
            Ok(Token::Close) if depth == 1 => {
                depth = 0;
                let arguments = std::mem::take(&mut arguments);
                commands.push(Command { name: name.to_ascii_lowercase(), arguments });
            }
            Ok(Token::Close) => depth = depth.saturating_sub(1),
            Ok(Token::Word) if depth == 0 => name = word,
            Ok(Token::Word) => {
                arguments.push(Argument { text: word.replace('"', ""), is_quoted: false });
            }
            Ok(Token::Quoted) if depth > 0 => {
                let text = word[1..word.len() - 1].to_owned();
                arguments.push(Argument { text, is_quoted: true });
            }
            Ok(Token::Quoted | Token::Comment) | Err(_) => {}
        }
    }
    commands
}

/// `# to the end of the line`, or `#[=[ to the matching bracket ]=]`.
fn skip_comment(lexer: &mut logos::Lexer<'_, Token>) {
    let rest = lexer.remainder();
    let closer = rest
        .strip_prefix('[')
        .map(|inside| inside.split_at(inside.len() - inside.trim_start_matches('=').len()))
        .filter(|(_, after)| after.starts_with('['))
        .map_or_else(|| "\n".to_owned(), |(equals, _)| format!("]{equals}]"));
    lexer.bump(rest.find(&closer).map_or(rest.len(), |start| start + closer.len()));
}
