//! The pass that turns tokens into an [`Outline`], one statement at a time.

use rustc_hash::FxHashMap;
use tdgrok_store::SymbolKind;

use super::attributes::attributes;
use super::declaration::{self, Declared};
use super::lexer::{Lexer, Token, TokenKind};
use super::variables::{Reading, Variables};
use super::{
    Definition, Enumeration, FILE_SCOPE, Include, MemberUse, Name, Outline, ScopeId, Use, Using,
    UsingKind, parts, qualify,
};

/// Deeper scopes share their parent's name, so that names cannot grow with the square of a file.
const MAX_SCOPE_BYTES: usize = 1024;
const SECTION_PREFIX: &str = "GET_";

pub(crate) fn scan(text: &str) -> Outline<'_> {
    let mut scanner = Scanner {
        text,
        lexer: Lexer::new(text, 0),
        outline: Outline { scopes: vec![String::new()], ..Outline::default() },
        scope_ids: FxHashMap::from_iter([(String::new(), FILE_SCOPE)]),
        name_ids: FxHashMap::default(),
        block: Block { scope: FILE_SCOPE, is_code: false, definition: None },
        outer_blocks: Vec::new(),
        variables: Variables::default(),
        section: "",
        chosen_sections: Vec::new(),
    };
    scanner.statements();
    scanner.outline
}

struct Scanner<'a> {
    text: &'a str,
    lexer: Lexer<'a>,
    outline: Outline<'a>,
    scope_ids: FxHashMap<String, ScopeId>,
    name_ids: FxHashMap<Name<'a>, u32>,
    block: Block,
    /// Each comes with the mark of the variables that were declared before the next one.
    outer_blocks: Vec<(Block, usize)>,
    variables: Variables<'a>,
    section: &'a str,
    chosen_sections: Vec<&'a str>,
}

#[derive(Clone, Copy)]
struct Block {
    scope: ScopeId,
    /// Inside a function, as opposed to a namespace or a class.
    is_code: bool,
    /// The definition that this block is the body of.
    definition: Option<usize>,
}

impl<'a> Scanner<'a> {
    fn statements(&mut self) {
        let mut statement = Vec::new();
        let mut brackets = 0_usize;
        while let Some(token) = self.token() {
            let in_declaration = !self.block.is_code;
            match token.kind {
                // A default argument: `void f(Foo x = {});`
                TokenKind::Punctuation(b'{') if brackets > 0 && in_declaration => {
                    self.initializer();
                    continue;
                }
                TokenKind::Punctuation(b'{') => self.open_block(&statement),
                TokenKind::Punctuation(b';') => self.end_statement(&statement, token.end()),
                TokenKind::Punctuation(b'}') => self.close_block(&statement, token.end()),
                TokenKind::Punctuation(b')')
                    if brackets == 1
                        && in_declaration
                        && declaration::is_macro_call(&statement) =>
                {
                    self.add_uses(&statement, self.block.scope, None);
                }
                TokenKind::Punctuation(b',')
                    if self.outer_blocks.is_empty() && is_bare_enumerator(&statement) =>
                {
                    self.define(statement[0], SymbolKind::Enumerator, FILE_SCOPE);
                }
                _ => {
                    brackets = (brackets + usize::from(token.is(b'(')))
                        .saturating_sub(token.is(b')').into());
                    statement.push(token);
                    continue;
                }
            }
            statement.clear();
            brackets = 0;
        }
        self.add_uses(&statement, self.block.scope, None);
    }

    fn open_block(&mut self, statement: &[Token<'a>]) {
        let Block { scope, is_code, .. } = self.block;
        let mark = self.variables.mark();
        let is_value = statement.last().is_some_and(|last| last.is(b'='));
        let block = match declaration::classify(statement, true) {
            Declared::Namespace(name) => {
                let scope =
                    name.map_or(scope, |name| self.scope_within(scope, statement[name].text));
                Block { scope, is_code, definition: None }
            }
            Declared::Enum { name, is_scoped } => {
                self.add_uses(statement, scope, name);
                let definition =
                    name.map(|name| self.define(statement[name], SymbolKind::Type, scope));
                let name = name.map_or("", |name| statement[name].text);
                let scope = if is_scoped { self.scope_within(scope, name) } else { scope };
                let end = self.enumerators(name, scope);
                return self.end_definition(definition, end);
            }
            Declared::Class(Some(name)) => self.open_definition(statement, name, SymbolKind::Type),
            Declared::Function(name) if !is_code => {
                self.open_definition(statement, name, SymbolKind::Function)
            }
            Declared::Variable { name, is_array }
                if is_value || is_array && !statement.iter().any(|token| token.is(b'(')) =>
            {
                let definition = self.variable(statement, name, is_array);
                let end = self.initializer();
                return self.end_definition(definition, end);
            }
            declared => {
                self.add_uses(statement, scope, None);
                Block {
                    scope,
                    is_code: is_code || declared != Declared::Class(None),
                    definition: None,
                }
            }
        };
        self.outer_blocks.push((std::mem::replace(&mut self.block, block), mark));
    }

    fn open_definition(&mut self, statement: &[Token<'a>], name: usize, kind: SymbolKind) -> Block {
        let definition = Some(self.define(statement[name], kind, self.block.scope));
        let scope = self.scope_within(self.block.scope, statement[name].text);
        self.add_uses(statement, scope, Some(name));
        Block { scope, is_code: kind == SymbolKind::Function, definition }
    }

    fn close_block(&mut self, statement: &[Token<'a>], end: usize) {
        self.add_uses(statement, self.block.scope, None);
        if let Some((outer, mark)) = self.outer_blocks.pop() {
            self.variables.leave(mark);
            let closed = std::mem::replace(&mut self.block, outer);
            self.end_definition(closed.definition, end);
        }
    }

    fn end_statement(&mut self, statement: &[Token<'a>], end: usize) {
        let Block { scope, is_code, .. } = self.block;
        let mark = self.variables.mark();
        let definition = match declaration::classify(statement, false) {
            Declared::UsingNamespace(name) => {
                return self.add_using(UsingKind::Namespace, statement[name]);
            }
            Declared::NamespaceAlias { alias, name } => {
                return self.add_using(UsingKind::Alias(statement[alias].text), statement[name]);
            }
            Declared::UsingDeclaration(name) => {
                self.add_using(UsingKind::Declaration, statement[name]);
                return self.add_uses(statement, scope, None);
            }
            Declared::ForwardClass(name) => {
                let index = self.define(statement[name], SymbolKind::Type, scope);
                return self.outline.definitions[index].is_declaration = true;
            }
            Declared::TypeAlias(name) if !is_code => {
                self.add_uses(statement, scope, Some(name));
                Some(self.define(statement[name], SymbolKind::Type, scope))
            }
            Declared::Function(name) if !is_code => {
                let definition =
                    self.open_definition(statement, name, SymbolKind::Function).definition;
                self.variables.leave(mark);
                definition.inspect(|&index| self.outline.definitions[index].is_declaration = true)
            }
            Declared::Variable { name, is_array } => {
                self.variable(statement, name, is_array).inspect(|&index| {
                    self.outline.definitions[index].is_declaration = statement[0].text == "extern"
                        && !statement.iter().any(|token| token.is(b'='));
                })
            }
            _ => {
                self.add_uses(statement, scope, None);
                None
            }
        };
        if statement.first().is_some_and(|it| matches!(it.text, "if" | "else" | "for" | "while")) {
            self.variables.leave(mark);
        }
        self.end_definition(definition, end);
    }

    fn add_using(&mut self, kind: UsingKind<'a>, name: Token<'a>) {
        let Block { scope, is_code, .. } = self.block;
        if name.is_name() {
            let name = Name { text: name.text, scope };
            self.outline.usings.push(Using { kind, name, is_in_function: is_code });
        }
    }

    /// Defines a constant as a table. Other variables, and a function's scalars, are only locals.
    fn variable(&mut self, statement: &[Token<'a>], name: usize, is_array: bool) -> Option<usize> {
        let has =
            |words: &[&str]| statement[..name].iter().any(|token| words.contains(&token.text));
        let is_table = if self.block.is_code {
            is_array && has(&["static", "constexpr"])
        } else {
            let has_value = statement.get(name + 1).is_some_and(|next| next.is(b'='))
                || is_array && has(&["const"]);
            has_value || has(&["extern", "static", "constexpr"])
        };
        self.add_uses(statement, self.block.scope, is_table.then_some(name));
        is_table.then(|| self.define(statement[name], SymbolKind::Table, self.block.scope))
    }

    /// Reads to the `}` of an `enum`, and returns where that ends.
    fn enumerators(&mut self, name: &'a str, scope: ScopeId) -> usize {
        let mut enumeration = Enumeration { name, first_member: "" };
        let (mut expects_name, mut brackets) = (true, 0);
        while let Some(token) = self.token_within(scope) {
            brackets += i32::from(token.is(b'(')) - i32::from(token.is(b')'));
            if token.is(b'}') {
                return token.end();
            } else if token.is_name() && expects_name {
                if enumeration.first_member.is_empty() {
                    enumeration.first_member = token.text;
                }
                let index = self.define(token, SymbolKind::Enumerator, scope);
                self.outline.definitions[index].enumeration = enumeration;
            } else if token.is_name() {
                self.add_use(token, scope);
            }
            expects_name = token.is(b',') && brackets == 0;
        }
        self.text.len()
    }

    /// Reads to the `}` of a braced value, and returns where that ends.
    fn initializer(&mut self) -> usize {
        let mut depth = 1;
        loop {
            self.lexer.skip_numbers();
            let Some(token) = self.token() else { return self.text.len() };
            match token.kind {
                TokenKind::Name => self.add_use(token, self.block.scope),
                TokenKind::Punctuation(b'{') => depth += 1,
                TokenKind::Punctuation(b'}') if depth == 1 => return token.end(),
                TokenKind::Punctuation(b'}') => depth -= 1,
                _ => {}
            }
        }
    }

    fn token(&mut self) -> Option<Token<'a>> {
        self.token_within(self.block.scope)
    }

    /// The next token that is not a directive.
    fn token_within(&mut self, scope: ScopeId) -> Option<Token<'a>> {
        loop {
            match self.lexer.next()? {
                directive if directive.kind == TokenKind::Directive => {
                    self.directive(directive, scope)
                }
                token => {
                    self.note_string(token);
                    return Some(token);
                }
            }
        }
    }

    fn note_string(&mut self, token: Token<'a>) {
        if token.kind == TokenKind::Literal
            && let Some(text) = token.text.strip_prefix('"').and_then(|it| it.strip_suffix('"'))
            && (text.starts_with('-') || text.contains('.'))
            && !text.contains(' ')
        {
            self.outline.strings.push((offset(token.start + 1), text));
        }
    }

    fn directive(&mut self, directive: Token<'a>, scope: ScopeId) {
        let mut tokens = Lexer::new(&self.text[..directive.end()], directive.start + 1);
        match tokens.next().map(|keyword| keyword.text) {
            Some("include") => {
                let Some(quoted) = tokens.next() else { return };
                let written = match quoted.is(b'<') {
                    true => self.text[quoted.start..directive.end()].split_inclusive('>').next(),
                    false => Some(quoted.text),
                };
                // `<vector>` is the system's, whatever file of the tree has that name.
                let is_own = |name: &&str| !quoted.is(b'<') || name.contains('/');
                let name =
                    written.and_then(|it| it.strip_prefix(['"', '<'])?.strip_suffix(['"', '>']));
                if let Some(name) = name.filter(is_own) {
                    let range = offset(quoted.start)..offset(quoted.start + name.len() + 2);
                    let sections = std::mem::take(&mut self.chosen_sections);
                    self.outline.includes.push(Include { name, range, scope, sections });
                }
            }
            Some("if" | "ifdef") => {
                let guard =
                    tokens.map(|token| token.text).find(|name| name.starts_with(SECTION_PREFIX));
                self.section = guard.unwrap_or(self.section);
            }
            Some("pragma") => tokens.for_each(|token| self.note_string(token)),
            Some("define") => {
                let name = tokens.next().map(|name| name.text);
                self.chosen_sections.extend(name.filter(|name| name.starts_with(SECTION_PREFIX)));
                // A macro's parameters could hide any plain name in its body.
                for token in tokens.filter(|token| token.is_name() && token.text.contains("::")) {
                    self.add_use(token, scope);
                }
            }
            _ => {}
        }
    }

    fn define(&mut self, name: Token<'a>, kind: SymbolKind, scope: ScopeId) -> usize {
        let (qualifier_length, last) = parts(name.text).last().unwrap_or((0, name.text));
        let qualifier = name.text[..qualifier_length]
            .trim_end_matches(|end: char| end == ':' || end.is_whitespace());
        if !qualifier.is_empty() {
            self.add_use(Token { text: qualifier, ..name }, scope);
        }
        let scope = self.scope_within(scope, qualifier);
        self.outline.definitions.push(Definition {
            name: last,
            kind,
            scope,
            start: offset(name.start + qualifier_length),
            end: offset(name.end()),
            is_declaration: false,
            section: self.section,
            enumeration: Enumeration::default(),
        });
        self.outline.definitions.len() - 1
    }

    fn end_definition(&mut self, definition: Option<usize>, end: usize) {
        if let Some(index) = definition {
            self.outline.definitions[index].end = offset(end);
        }
    }

    fn add_uses(&mut self, statement: &[Token<'a>], scope: ScopeId, defined: Option<usize>) {
        let named = attributes(statement).into_iter().map(|it| (offset(it.start), it.text));
        self.outline.attributes.extend(named);
        let mut reading = Reading::default();
        for (index, &token) in statement.iter().enumerate() {
            if let Some(class) = self.variables.read(&mut reading, statement, index) {
                let (start, class) = (offset(token.start), Name { text: class, scope });
                self.outline.members.push(MemberUse { start, member: token.text, class });
            }
            if !token.is_name() || defined == Some(index) {
                continue;
            }
            let is_type_parameter = matches!(statement[..index], [.., word] if matches!(word.text, "typename" | "class"));
            let ends_declarator = statement.get(index + 1).is_none_or(|next| {
                "=,)[(:".contains(next.text)
                    || is_type_parameter && next.is(b'>') && statement[0].text == "template"
            });
            if ends_declarator
                && !token.text.contains("::")
                && declaration::follows_type(statement, index)
            {
                self.outline.locals.insert(Name { text: token.text, scope });
                self.variables.declare(&mut reading, statement, index);
            } else {
                self.add_use(token, scope);
            }
        }
        self.variables.finish(reading);
    }

    fn add_use(&mut self, token: Token<'a>, scope: ScopeId) {
        let Outline { names, uses, .. } = &mut self.outline;
        let name =
            *self.name_ids.entry(Name { text: token.text, scope }).or_insert_with_key(|&name| {
                names.push(name);
                offset(names.len() - 1)
            });
        uses.push(Use { start: offset(token.start), name });
    }

    fn scope_within(&mut self, outer: ScopeId, name: &str) -> ScopeId {
        let scopes = &mut self.outline.scopes;
        if name.is_empty() || scopes[outer].len() + name.len() > MAX_SCOPE_BYTES {
            return outer;
        }
        *self.scope_ids.entry(qualify(&scopes[outer], name)).or_insert_with_key(|name| {
            scopes.push(name.clone());
            scopes.len() - 1
        })
    }
}

/// `abs = 1` or `acos`, in a file that is included inside someone else's `enum`.
fn is_bare_enumerator(statement: &[Token]) -> bool {
    match statement {
        [name] => name.is_name() && !name.text.contains("::"),
        [name, equals, value] => {
            name.is_name() && equals.is(b'=') && value.kind == TokenKind::Literal
        }
        _ => false,
    }
}

/// Every offset fits, because the indexer refuses files over 1 GiB.
fn offset(position: usize) -> u32 {
    position as u32
}
