//! Statements and record bodies.

use smallvec::SmallVec;

use super::ast::{
    Block, Body, BodyItem, Declaration, DefName, ExprKind, Iteration, Let, Range, Reference,
    SharedItem, Statement, StatementKind,
};
use super::parser::{Grammar, starts_statement};
use super::token::Token;
use crate::diagnostic::{Result, fail};

impl<'a> Grammar<'a, '_, '_> {
    /// Always gives a statement and moves on: one with an error becomes that error.
    pub(super) fn statement(&mut self) -> Statement<'a> {
        let (first, keyword, braces, depth) = (self.token, self.span, self.braces, self.depth);
        let kind = self.statement_kind().unwrap_or_else(|failure| {
            if self.span == keyword {
                self.advance();
            }
            // A failed `include` or directive is whole by itself.
            if first != Token::Error || !starts_statement(self.token) {
                self.skip_statement(braces);
            }
            StatementKind::Shared(self.syntax_error(failure))
        });
        self.depth = depth;
        Statement { kind, keyword, span: keyword.to(self.previous) }
    }

    fn statement_kind(&mut self) -> Result<StatementKind<'a>> {
        self.descend()?;
        let production: fn(&mut Self) -> Result<StatementKind<'a>> = match self.token {
            Token::Class => Self::class,
            Token::Def => Self::def,
            Token::Defm => Self::defm,
            Token::Defset => Self::defset,
            Token::Deftype => Self::deftype,
            Token::Foreach => Self::foreach,
            Token::If => Self::if_statement,
            Token::Let => Self::let_statement,
            Token::Multiclass => Self::multiclass,
            Token::Assert | Token::Defvar | Token::Dump => {
                return self.shared_item().map(StatementKind::Shared);
            }
            Token::Semicolon => {
                return Err(self.unexpected("a statement").hint("a body's `}` takes no `;`"));
            }
            _ => return Err(self.unexpected("a statement such as `def`, `class` or `let`")),
        };
        self.advance();
        production(self)
    }

    /// `class Name<parameters> : parents { items }`
    fn class(&mut self) -> Result<StatementKind<'a>> {
        let name = self.name("the class's name")?;
        Ok(StatementKind::Class { name, parameters: self.parameters()?, body: self.body()? })
    }

    /// `def name : parents { items }`
    fn def(&mut self) -> Result<StatementKind<'a>> {
        Ok(StatementKind::Def { name: self.def_name()?, body: self.body()? })
    }

    /// `defm name : parents;`
    fn defm(&mut self) -> Result<StatementKind<'a>> {
        let name = self.def_name()?;
        self.expect(Token::Colon, "`:` and a multiclass")?;
        let parents = self.separated(Self::reference)?;
        self.expect(Token::Semicolon, "`;` at the end of the `defm`")?;
        Ok(StatementKind::Defm { name, parents })
    }

    /// `defset type name = { statements }`
    fn defset(&mut self) -> Result<StatementKind<'a>> {
        let (ty, name) = (self.type_expr()?, self.name("the set's name")?);
        self.expect(Token::Equal, "`=`")?;
        Ok(StatementKind::Defset { ty, name, block: self.braced_block()? })
    }

    /// `deftype name = type;`
    fn deftype(&mut self) -> Result<StatementKind<'a>> {
        let name = self.name("the type's name")?;
        self.expect(Token::Equal, "`=`")?;
        let ty = self.type_expr()?;
        self.expect(Token::Semicolon, "`;`")?;
        Ok(StatementKind::Deftype { name, ty })
    }

    /// `foreach name = list in block`, with `{ranges}` or a range in place of the list
    fn foreach(&mut self) -> Result<StatementKind<'a>> {
        let variable = self.name("the loop's variable")?;
        self.expect(Token::Equal, "`=`")?;
        let values = if self.token == Token::LeftBrace {
            Iteration::Ranges(self.ranges(Token::RightBrace, "`}`")?)
        } else {
            match self.arena.alloc(self.range()?) {
                Range { first, last: None } => Iteration::Value(first),
                range => Iteration::Ranges(std::slice::from_ref(range)),
            }
        };
        self.expect(Token::In, "`in`")?;
        Ok(StatementKind::Foreach { variable, values, block: self.block()? })
    }

    /// `if condition then block else block`
    fn if_statement(&mut self) -> Result<StatementKind<'a>> {
        let condition = self.boxed_value()?;
        self.expect(Token::Then, "`then`")?;
        let then = self.block()?;
        let otherwise = match self.token {
            Token::Else => Some((self.advance(), self.block()?)),
            _ => None,
        };
        Ok(StatementKind::If { condition, then, otherwise })
    }

    /// `let name<ranges> = value, ... in block`
    fn let_statement(&mut self) -> Result<StatementKind<'a>> {
        let items = self.separated(|this| this.assignment(Token::Less, Token::Greater, "`>`"))?;
        self.expect(Token::In, "`in`")?;
        Ok(StatementKind::Let { items, block: self.block()? })
    }

    /// `multiclass Name<parameters> : parents { statements }`
    fn multiclass(&mut self) -> Result<StatementKind<'a>> {
        let name = self.name("the multiclass's name")?;
        let (parameters, parents) = (self.parameters()?, self.parents()?);
        let mut block: Block<'a> = &[];
        if parents.is_empty() || !self.eat(Token::Semicolon) {
            block = self.braced_block()?;
            if block.is_empty() {
                fail!(self.previous, "a multiclass's body cannot be empty");
            }
        }
        Ok(StatementKind::Multiclass { name, parameters, parents, block })
    }

    /// `assert condition, message;` or `defvar name = value;` or `dump message;`
    fn shared_item(&mut self) -> Result<&'a SharedItem<'a>> {
        let (token, keyword) = (self.token, self.advance());
        let item = match token {
            Token::Assert => {
                let condition = self.value()?;
                self.expect(Token::Comma, "`,` and the assertion's message")?;
                SharedItem::Assert { condition, message: self.value()? }
            }
            Token::Defvar => {
                let name = self.name("the variable's name")?;
                self.expect(Token::Equal, "`=`")?;
                SharedItem::Defvar { name, value: self.value()? }
            }
            _ => SharedItem::Dump { keyword, message: self.value()? },
        };
        self.expect(Token::Semicolon, "`;`")?;
        Ok(self.arena.alloc(item))
    }

    /// One statement, or any number in braces.
    fn block(&mut self) -> Result<Block<'a>> {
        if self.token == Token::LeftBrace {
            return self.braced_block();
        }
        if !starts_statement(self.token) {
            return Err(self.unexpected("a statement or `{`"));
        }
        Ok(std::slice::from_ref(self.arena.alloc(self.statement())))
    }

    fn braced_block(&mut self) -> Result<Block<'a>> {
        let opening = self.span;
        self.expect(Token::LeftBrace, "`{`")?;
        let mut statements = Vec::new();
        while !self.eat(Token::RightBrace) {
            if self.token == Token::End {
                let kind = StatementKind::Shared(self.unclosed());
                statements.push(Statement { kind, keyword: opening, span: opening });
                break;
            }
            statements.push(self.statement());
        }
        Ok(self.arena.alloc_slice_copy(&statements))
    }

    /// Closes the innermost brace, so that what was read in it is kept.
    fn unclosed(&mut self) -> &'a SharedItem<'a> {
        self.braces = self.braces.saturating_sub(1);
        let failure = self.unexpected("`}`");
        self.syntax_error(failure)
    }

    fn def_name(&mut self) -> Result<Option<DefName<'a>>> {
        if self.ends_name() {
            return Ok(None);
        }
        let value = self.arena.alloc(self.name_value()?);
        let written = match value.kind {
            ExprKind::Unset => return Ok(None),
            ExprKind::Identifier(text) => text,
            ExprKind::String(text) if !self.texts[text].is_empty() => text,
            _ => {
                let words: String = self.stream.text(value.span).split_whitespace().collect();
                self.texts.intern(&words)
            }
        };
        Ok(Some(DefName { value, written }))
    }

    fn parameters(&mut self) -> Result<&'a [Declaration<'a>]> {
        if !self.eat(Token::Less) {
            return Ok(&[]);
        }
        let parameters = self.separated(Self::declaration)?;
        self.expect(Token::Greater, "`,` or `>`")?;
        Ok(parameters)
    }

    fn parents(&mut self) -> Result<&'a [Reference<'a>]> {
        if self.eat(Token::Colon) { self.separated(Self::reference) } else { Ok(&[]) }
    }

    /// `Name` or `Name<arguments>`
    fn reference(&mut self) -> Result<Reference<'a>> {
        let name = self.name("the name of a class or multiclass")?;
        Ok(Reference { name, arguments: self.arguments()? })
    }

    /// `: parents { items }` or `: parents;`
    fn body(&mut self) -> Result<Body<'a>> {
        let parents = self.parents()?;
        if self.eat(Token::Semicolon) {
            return Ok(Body { parents, items: &[] });
        }
        self.expect(Token::LeftBrace, "`;` or `{`")?;
        let (braces, depth) = (self.braces, self.depth);
        let mut items = SmallVec::<[BodyItem<'a>; 16]>::new();
        while !self.eat(Token::RightBrace) {
            if self.is_past_body() {
                items.push(BodyItem::Shared(self.unclosed()));
                break;
            }
            items.push(self.body_item().unwrap_or_else(|failure| {
                self.depth = depth;
                self.skip_body_item(braces);
                BodyItem::Shared(self.syntax_error(failure))
            }));
        }
        Ok(Body { parents, items: self.arena.alloc_slice_copy(&items) })
    }

    fn body_item(&mut self) -> Result<BodyItem<'a>> {
        let item = match self.token {
            Token::Assert | Token::Defvar | Token::Dump => {
                return self.shared_item().map(BodyItem::Shared);
            }
            Token::Let => {
                self.advance();
                BodyItem::Let(self.assignment(Token::LeftBrace, Token::RightBrace, "`}`")?)
            }
            _ => BodyItem::Field(self.declaration()?),
        };
        self.expect(Token::Semicolon, "`;`")?;
        Ok(item)
    }

    /// `field type name = value`, where `field` and the value are optional
    fn declaration(&mut self) -> Result<Declaration<'a>> {
        let start = self.span;
        let is_nonconcrete = self.eat(Token::Field);
        let (ty, name) = (self.type_expr()?, self.name("a name after the type")?);
        let value = if self.eat(Token::Equal) { Some(self.boxed_value()?) } else { None };
        Ok(Declaration { is_nonconcrete, ty, name, value, span: start.to(self.previous) })
    }

    /// `name = value`, with optional bit ranges between `open` and `close` after the name
    fn assignment(&mut self, open: Token, close: Token, closing: &str) -> Result<Let<'a>> {
        let name = self.name("a field's name")?;
        let bits = if self.token == open { self.ranges(close, closing)? } else { &[] };
        self.expect(Token::Equal, "`=`")?;
        Ok(Let { name, bits, value: self.boxed_value()? })
    }
}
