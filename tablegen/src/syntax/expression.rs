//! Values and types.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::ast::{
    Argument, DagItem, Expr, ExprKind, Name, Range, Reference, TypeExpr, TypeExprKind,
};
use super::parser::Grammar;
use super::token::Token;
use crate::diagnostic::{Failure, Result, fail};
use crate::dialect::Switch;
use crate::limits;
use crate::model::Text;
use crate::operator::{MANY, Operator, TypeArgument};

impl<'a> Grammar<'a, '_, '_> {
    pub(super) fn value(&mut self) -> Result<Expr<'a>> {
        self.value_with_suffixes(true)
    }

    pub(super) fn boxed_value(&mut self) -> Result<&'a Expr<'a>> {
        Ok(self.arena.alloc(self.value()?))
    }

    /// A value after which `{` opens a body, not a bit range.
    pub(super) fn name_value(&mut self) -> Result<Expr<'a>> {
        self.value_with_suffixes(false)
    }

    pub(super) fn ends_name(&self) -> bool {
        matches!(self.token, Token::Colon | Token::Semicolon | Token::LeftBrace)
    }

    /// `<value, name = value>`, if it is there
    pub(super) fn arguments(&mut self) -> Result<&'a [Argument<'a>]> {
        if !self.eat(Token::Less) || self.has(Switch::EmptyArguments) && self.eat(Token::Greater) {
            return Ok(&[]);
        }
        let arguments = self.separated(|this| {
            let value = this.value()?;
            if let ExprKind::Identifier(text) | ExprKind::String(text) = value.kind
                && this.has(Switch::NamedArguments)
                && this.eat(Token::Equal)
            {
                let name = Some(Name { text, span: value.span });
                return Ok(Argument { name, value: this.value()? });
            }
            Ok(Argument { name: None, value })
        })?;
        self.expect(Token::Greater, "`,` or `>`")?;
        Ok(arguments)
    }

    /// An opening bracket, ranges, and `close`
    pub(super) fn ranges(&mut self, close: Token, closing: &str) -> Result<&'a [Range<'a>]> {
        self.advance();
        let ranges = self.separated(Self::range)?;
        self.expect(close, closing)?;
        Ok(ranges)
    }

    /// `value` or `value...value` or `value-value`
    pub(super) fn range(&mut self) -> Result<Range<'a>> {
        let first = self.value()?;
        let last = match self.token {
            Token::Ellipsis | Token::Minus => {
                self.advance();
                Some(self.value()?)
            }
            // In `0-3` the dash is the sign of the second number.
            Token::Decimal | Token::Hexadecimal => {
                let kind = ExprKind::Int(self.integer()?.wrapping_neg());
                Some(Expr { kind, span: self.advance() })
            }
            _ => None,
        };
        Ok(Range { first, last })
    }

    /// `bit`, `bits<n>`, `int`, `string`, `code`, `dag`, `list<type>` or a name
    pub(super) fn type_expr(&mut self) -> Result<&'a TypeExpr<'a>> {
        let start = self.span;
        let kind = match self.token {
            Token::BitType => TypeExprKind::Bit,
            Token::CodeType => TypeExprKind::Code,
            Token::DagType => TypeExprKind::Dag,
            Token::IntType => TypeExprKind::Int,
            Token::StringType => TypeExprKind::String,
            Token::Identifier => TypeExprKind::Named(self.intern_token(0, 0)),
            Token::BitsType | Token::ListType => self.sized_type()?,
            _ => return Err(self.unexpected("a type")),
        };
        let span = start.to(self.advance());
        Ok(self.arena.alloc(TypeExpr { kind, span }))
    }

    /// `bits<n>` or `list<type>`, up to the `>`
    fn sized_type(&mut self) -> Result<TypeExprKind<'a>> {
        let is_list = self.token == Token::ListType;
        self.advance();
        self.expect(Token::Less, "`<`")?;
        let kind = if is_list {
            self.descend()?;
            let element = self.type_expr()?;
            self.depth -= 1;
            TypeExprKind::List(element)
        } else if matches!(self.token, Token::Decimal | Token::Hexadecimal) {
            let width = usize::try_from(self.integer()?).unwrap_or(usize::MAX);
            limits::BITS.check(width).map_err(|failure| failure.at(self.span))?;
            self.advance();
            TypeExprKind::Bits(width as u32)
        } else {
            return Err(self.unexpected("the number of bits"));
        };
        if self.token == Token::Greater { Ok(kind) } else { Err(self.unexpected("`>`")) }
    }

    /// `<type>`, if it is there
    fn type_argument(&mut self) -> Result<Option<&'a TypeExpr<'a>>> {
        if !self.eat(Token::Less) {
            return Ok(None);
        }
        let ty = self.type_expr()?;
        self.expect(Token::Greater, "`>`")?;
        Ok(Some(ty))
    }

    fn has(&self, switch: Switch) -> bool {
        self.stream.dialect.has(switch)
    }

    /// A simple value, then any of `{ranges}`, `[ranges]`, `.field` and `# value`
    fn value_with_suffixes(&mut self, takes_bit_ranges: bool) -> Result<Expr<'a>> {
        let depth = self.depth;
        self.descend()?;
        while self.token == Token::Paste && !self.has(Switch::NoStrayPaste) {
            self.advance();
        }
        let start = self.span;
        let mut value = Expr { kind: self.simple_value()?, span: start.to(self.previous) };
        loop {
            let kind = match self.token {
                Token::LeftBrace if takes_bit_ranges => {
                    let ranges = self.ranges(Token::RightBrace, "`,` or `}`")?;
                    ExprKind::BitRange { value: self.arena.alloc(value), ranges }
                }
                Token::LeftBracket => self.slice(value)?,
                Token::Dot => {
                    self.advance();
                    let name = self.name("a field's name after `.`")?;
                    ExprKind::Field { record: self.arena.alloc(value), name }
                }
                Token::Paste => {
                    self.advance();
                    let right = match self.ends_name() {
                        true => None,
                        false => Some(&*self.arena.alloc(self.name_value()?)),
                    };
                    ExprKind::Paste { left: self.arena.alloc(value), right }
                }
                _ => break,
            };
            value = Expr { kind, span: start.to(self.previous) };
            self.descend()?;
        }
        self.depth = depth;
        Ok(value)
    }

    fn simple_value(&mut self) -> Result<ExprKind<'a>> {
        let kind = match self.token {
            Token::Question => ExprKind::Unset,
            Token::True => ExprKind::Int(1),
            Token::False => ExprKind::Int(0),
            Token::Decimal | Token::Hexadecimal => ExprKind::Int(self.integer()?),
            Token::Binary => {
                let width = self.span.end - self.span.start - 2;
                limits::BITS.check(width as usize).map_err(|failure| failure.at(self.span))?;
                ExprKind::Binary { value: self.integer()? as u64, width }
            }
            Token::Code => ExprKind::Code(self.intern_token(2, 2)),
            Token::String => return self.strings(),
            Token::Identifier => return self.identifier_or_class_value(),
            Token::LeftBrace => return self.bits(),
            Token::LeftBracket => return self.list(),
            Token::LeftParen => return self.dag(),
            Token::Bang => return self.operation(),
            _ => return Err(self.unexpected("a value")),
        };
        self.advance();
        Ok(kind)
    }

    /// The token's text without its delimiters, and with the line ends of a clean file.
    fn intern_token(&mut self, before: usize, after: usize) -> Text {
        let text = self.stream.text(self.span);
        let text = &text[before..text.len() - after];
        match self.token {
            Token::Code if text.contains('\r') => {
                self.texts.intern(&text.replace("\r\n", "\n").replace('\r', "\n"))
            }
            _ => self.texts.intern(text),
        }
    }

    fn integer(&self) -> Result<i64> {
        let text = self.stream.text(self.span);
        let value = match self.token {
            Token::Hexadecimal => u64::from_str_radix(&text[2..], 16).ok().map(u64::cast_signed),
            Token::Binary => u64::from_str_radix(&text[2..], 2).ok().map(u64::cast_signed),
            _ if self.has(Switch::WrappingLiterals) => {
                text.parse().ok().or_else(|| text.parse().ok().map(u64::cast_signed))
            }
            _ => {
                text.parse().ok().or(Some(if text.starts_with('-') { i64::MIN } else { i64::MAX }))
            }
        };
        value.ok_or_else(|| Failure::new("this number does not fit in 64 bits").at(self.span))
    }

    /// Strings in a row are one string.
    fn strings(&mut self) -> Result<ExprKind<'a>> {
        let mut joined = String::new();
        loop {
            let quoted = self.stream.text(self.span);
            let piece =
                unescape(&quoted[1..quoted.len() - 1]).map_err(|error| error.at(self.span))?;
            joined.push_str(&piece);
            self.advance();
            if self.token != Token::String {
                return Ok(ExprKind::String(self.texts.intern(&joined)));
            }
        }
    }

    /// `name` or `Class<arguments>`
    fn identifier_or_class_value(&mut self) -> Result<ExprKind<'a>> {
        let name = self.name("a name")?;
        if self.token != Token::Less {
            return Ok(ExprKind::Identifier(name.text));
        }
        let arguments = self.arguments()?;
        Ok(ExprKind::ClassValue(self.arena.alloc(Reference { name, arguments })))
    }

    /// `{values}`
    fn bits(&mut self) -> Result<ExprKind<'a>> {
        self.advance();
        let items =
            if self.token == Token::RightBrace { &[] } else { self.separated(Self::value)? };
        self.expect(Token::RightBrace, "`,` or `}`")?;
        Ok(ExprKind::Bits(items))
    }

    /// `[values]<type>`, where the type is optional
    fn list(&mut self) -> Result<ExprKind<'a>> {
        let (items, _) = self.bracketed(Self::value)?;
        Ok(ExprKind::List { items, element: self.type_argument()? })
    }

    /// `list[ranges]`
    fn slice(&mut self, list: Expr<'a>) -> Result<ExprKind<'a>> {
        let (ranges, ends_in_comma) = self.bracketed(Self::range)?;
        if ranges.is_empty() || ends_in_comma && !self.has(Switch::ExpressionSlices) {
            fail!(self.previous, "expected an index before `]`");
        }
        Ok(ExprKind::Slice { list: self.arena.alloc(list), ranges, ends_in_comma })
    }

    /// `[items]`, and whether a comma follows the last one
    fn bracketed<T: Copy>(&mut self, item: fn(&mut Self) -> Result<T>) -> Result<(&'a [T], bool)> {
        self.advance();
        let mut items = SmallVec::<[T; 8]>::new();
        let mut has_comma = true;
        while has_comma && self.token != Token::RightBracket {
            items.push(item(self)?);
            has_comma = self.eat(Token::Comma);
        }
        self.expect(Token::RightBracket, "`,` or `]`")?;
        Ok((self.arena.alloc_slice_copy(&items), has_comma))
    }

    /// `(operator:$name value:$name, $name, ...)`
    fn dag(&mut self) -> Result<ExprKind<'a>> {
        self.advance();
        let can_be_operator = match self.token {
            Token::Identifier | Token::Question => true,
            Token::LeftBracket => self.has(Switch::ListOperator),
            Token::Bang => matches!(self.stream.text(self.span), "!cast" | "!getdagop" | "!getop"),
            _ => false,
        };
        if !can_be_operator {
            return Err(self.unexpected("the dag's operator"));
        }
        let mut items = SmallVec::<[DagItem<'a>; 8]>::new();
        items.push(self.dag_item()?);
        let mut has_more = self.token != Token::RightParen;
        while has_more {
            items.push(self.dag_item()?);
            has_more = self.eat(Token::Comma);
        }
        self.expect(Token::RightParen, "`,` or `)`")?;
        Ok(ExprKind::Dag(self.arena.alloc_slice_copy(&items)))
    }

    fn dag_item(&mut self) -> Result<DagItem<'a>> {
        let mut value = Expr { kind: ExprKind::Unset, span: self.span };
        if self.token != Token::DagName {
            value = self.value()?;
            if !self.eat(Token::Colon) {
                return Ok(DagItem { value, name: None });
            }
            if self.token != Token::DagName {
                return Err(self.unexpected("a `$name` after `:`"));
            }
        }
        let name = Some(self.intern_token(1, 0));
        self.advance();
        Ok(DagItem { value, name })
    }

    /// `!operator<type>(values)`, or `!cond(condition: value, ...)`
    fn operation(&mut self) -> Result<ExprKind<'a>> {
        let operator = self.operator()?;
        let start = self.advance();
        let ty = match operator.type_argument() {
            TypeArgument::None => None,
            TypeArgument::Required if self.token != Token::Less => {
                return Err(self.unexpected("`<` and a type"));
            }
            _ => self.type_argument()?,
        };
        self.expect(Token::LeftParen, "`(`")?;
        let mut operands = SmallVec::<[Expr<'a>; 6]>::new();
        let mut has_more = self.token != Token::RightParen;
        while has_more {
            operands.push(self.value()?);
            if operator == Operator::Cond {
                self.expect(Token::Colon, "`:` after the condition")?;
                operands.push(self.value()?);
            }
            has_more = self.eat(Token::Comma)
                && (operator != Operator::Cond || self.token != Token::RightParen);
        }
        self.expect(Token::RightParen, "`,` or `)`")?;
        let (fewest, most) = operator.arity();
        if !(fewest..=most).contains(&operands.len()) {
            let wanted = match most {
                MANY => format!("{fewest} or more"),
                _ if most == fewest => fewest.to_string(),
                _ => format!("{fewest} to {most}"),
            };
            fail!(start, "`!{}` takes {wanted} operands, not {}", operator.name(), operands.len());
        }
        Ok(ExprKind::Operation { operator, ty, operands: self.arena.alloc_slice_copy(&operands) })
    }

    fn operator(&self) -> Result<Operator> {
        let name = &self.stream.text(self.span)[1..];
        let Some((operator, releases)) = Operator::named(name) else {
            let failure = Failure::new(format!("unknown operator `!{name}`")).at(self.span);
            return Err(failure.suggest(name, Operator::NAMES.iter().copied()));
        };
        let release = self.stream.dialect.version();
        if releases.contains(&release) {
            return Ok(operator);
        }
        let message = format!("LLVM {release} has no operator `!{name}`");
        let hint = format!("dialects {} to {} have it", releases.start(), releases.end());
        Err(Failure::new(message).at(self.span).hint(hint))
    }
}

fn unescape(text: &str) -> Result<Cow<'_, str>> {
    if !text.contains('\\') {
        return Ok(text.into());
    }
    let mut result = String::with_capacity(text.len());
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        result.push(match (character == '\\').then(|| characters.next()).flatten() {
            None => character,
            Some('n') => '\n',
            Some('t') => '\t',
            Some(escaped @ ('\\' | '\'' | '"')) => escaped,
            Some(other) => fail!("unknown escape `\\{other}` in this string"),
        });
    }
    Ok(result.into())
}
