//! The grammar, by recursive descent. This file has the token cursor and the recovery from errors.
//!
//! An error abandons the construct that holds it. The nearest list of statements, members or declarations then
//! skips to the end of its item, which it finds by the count of open brackets that the cursor keeps.

mod assembly;
mod attribute;
mod builtin;
mod class;
mod declaration;
mod declarator;
mod expression;
mod initializer;
mod specifier;
mod statement;
mod tag;

use std::collections::VecDeque;

use base::{Context, Diagnostic, Name, Span};
use preprocess::{Pragma, Preprocessor, Token, TokenKind};

use self::declarator::{Derivation, Prototype};
use crate::check::Checker;
use crate::check::scope::Binding;
use crate::tree::{Body, Function};
use crate::types::{Field, Qualifiers, Type};
use crate::unit::Unit;
use crate::{Result, Stop};

/// How deeply expressions, statements, declarators, initialisers and types may nest.
pub const NESTING_LIMIT: u32 = 2048;

/// How many brackets are open.
#[derive(Clone, Copy, Default)]
struct Balance {
    parentheses: i32,
    braces: i32,
}

pub struct Parser<'p, 'a> {
    check: Checker<'p, 'a>,
    token: Token,
    previous: Span,
    /// The current batch, and the position in it of the token after the current one.
    tokens: Vec<Token>,
    position: usize,
    /// How many bytes of the next `#embed` have been handed out.
    embedded: usize,
    balance: Balance,
    depth: u32,
    /// The count of open braces directly inside the innermost statement expression.
    value_braces: i32,
    derivations: Vec<Derivation>,
    parameter_types: Vec<Type>,
    fields: Vec<Field>,
    /// The parameter list of the last declarator, if that ended by declaring a function.
    prototype: Option<Prototype>,
    /// The tags and enumerators that the last parameter list with any declared.
    prototype_bindings: Vec<Binding>,
    prototype_depth: u32,
    /// Those in the brackets of the last parameter that was written as an array.
    array_qualifiers: Qualifiers,
    unread_methods: VecDeque<class::UnreadMethod>,
}

/// What lowering reads, and where it reports.
pub struct Parsed<'r, 'a> {
    pub context: &'r mut Context<'a>,
    pub unit: &'r mut Unit,
    /// The tree of the last function.
    pub body: &'r Body,
}

impl<'p, 'a> Parser<'p, 'a> {
    pub fn new(source: &'p mut Preprocessor<'a>) -> Self {
        let mut parser = Parser {
            check: Checker::new(source),
            token: Token::new(TokenKind::Eof, Span::NONE, 0),
            previous: Span::NONE,
            tokens: Vec::new(),
            position: 0,
            embedded: 0,
            balance: Balance::default(),
            depth: 0,
            value_braces: -1,
            derivations: Vec::new(),
            parameter_types: Vec::new(),
            fields: Vec::new(),
            prototype: None,
            prototype_bindings: Vec::new(),
            prototype_depth: 0,
            array_qualifiers: Qualifiers::empty(),
            unread_methods: VecDeque::new(),
        };
        parser.advance();
        if parser.at(TokenKind::Eof) {
            parser.check.pedantic(parser.token.span, "ISO C forbids an empty translation unit");
        }
        parser
    }

    /// Reads up to the end of the next function definition. After the last, completes the unit and gives `None`.
    pub fn next_function(&mut self) -> Option<Function> {
        while !self.at(TokenKind::Eof) && !self.check.source.context.diagnostics.is_stopped() {
            self.check.start_external_declaration();
            match self.external_declaration() {
                Ok(None) => {}
                Ok(function) => return function,
                Err(Stop) => {
                    self.skip_item(Balance::default());
                    self.eat(TokenKind::RightBrace);
                    self.balance = Balance::default();
                }
            }
        }
        while !self.check.source.context.diagnostics.is_stopped()
            && let Some(method) = self.unread_methods.pop_front()
        {
            if let Ok(function) = self.method_body(method) {
                return Some(function);
            }
        }
        self.check.finish_unit();
        None
    }

    pub fn parsed(&mut self) -> Parsed<'_, 'a> {
        Parsed { context: &mut self.check.source.context, unit: &mut self.check.unit, body: &self.check.body }
    }

    /// Moves past the current token and gives its span.
    #[inline(always)]
    fn advance(&mut self) -> Span {
        self.previous = self.token.span;
        match self.tokens.get(self.position) {
            Some(&token) if token.kind < TokenKind::Embed => (self.token, self.position) = (token, self.position + 1),
            _ => self.advance_slowly(),
        }
        self.previous
    }

    #[inline(never)]
    fn advance_slowly(&mut self) {
        loop {
            let Some(&token) = self.tokens.get(self.position) else {
                self.tokens.clear();
                self.position = 0;
                self.check.source.fill(&mut self.tokens);
                continue;
            };
            self.position += 1;
            match token.kind {
                TokenKind::Pragma => self.apply_pragma(token),
                TokenKind::Embed => self.expand_embed(token),
                _ => return self.token = token,
            }
        }
    }

    /// Puts the next few bytes of an `#embed` before the tokens to come.
    fn expand_embed(&mut self, token: Token) {
        let rest = &self.check.source.embedded(token)[self.embedded..];
        let (now, later) = rest.split_at(rest.len().min(4096));
        self.embedded = if later.is_empty() { 0 } else { self.embedded + now.len() };
        let comma = Token::new(TokenKind::Comma, token.span, 0);
        let bytes = now.iter().map(|&byte| Token::new(TokenKind::SmallInt, token.span, byte.into()));
        let items = bytes.chain((!later.is_empty()).then_some(token));
        self.tokens.splice(..self.position, items.flat_map(|item| [comma, item]));
        self.position = 1;
    }

    fn apply_pragma(&mut self, token: Token) {
        let check = &mut self.check;
        match check.source.pragma(token).clone() {
            Pragma::Pack(limit) => check.pragmas.pack = limit,
            Pragma::Visibility(visibility) => check.pragmas.visibility = visibility,
            Pragma::Weak { name, alias_of } => check.weaken(name, alias_of, token.span),
            Pragma::RedefineExtname { old, new } => check.rename_later(old, new, token.span),
            Pragma::Diagnostic(pragma) => check.apply_diagnostic_pragma(&pragma),
        }
    }

    /// The token after the current one.
    #[inline]
    fn peek(&mut self) -> Token {
        match self.tokens.get(self.position) {
            Some(&token) if token.kind != TokenKind::Pragma => token,
            _ => self.peek_past_pragmas(),
        }
    }

    #[cold]
    fn peek_past_pragmas(&mut self) -> Token {
        (0..)
            .map(|skipped| self.peek_further(skipped))
            .find(|token| token.kind != TokenKind::Pragma)
            .unwrap_or(self.token)
    }

    /// The token or pragma that follows `skipped` of them after the current token.
    #[inline(never)]
    fn peek_further(&mut self, skipped: usize) -> Token {
        while self.position + skipped >= self.tokens.len() {
            self.tokens.drain(..std::mem::take(&mut self.position));
            self.check.source.fill(&mut self.tokens);
        }
        self.tokens[self.position + skipped]
    }

    #[inline(always)]
    fn at(&self, kind: TokenKind) -> bool {
        self.token.kind == kind
    }

    /// Moves past a token of the given kind. Brackets must be passed this way, so that they are counted.
    #[inline(always)]
    fn pass(&mut self, kind: TokenKind) -> Span {
        match kind {
            TokenKind::LeftParen => self.balance.parentheses += 1,
            TokenKind::RightParen => self.balance.parentheses -= 1,
            TokenKind::LeftBrace => self.balance.braces += 1,
            TokenKind::RightBrace => self.balance.braces -= 1,
            _ => {}
        }
        self.advance()
    }

    #[inline(always)]
    fn eat(&mut self, kind: TokenKind) -> bool {
        let found = self.at(kind);
        if found {
            self.pass(kind);
        }
        found
    }

    #[inline(always)]
    fn expect(&mut self, kind: TokenKind) -> Result<Span> {
        if self.at(kind) { Ok(self.pass(kind)) } else { Err(self.missing(kind)) }
    }

    #[inline]
    fn expect_name(&mut self) -> Result<(Name, Span)> {
        if self.at(TokenKind::Identifier) {
            Ok((self.token.name(), self.advance()))
        } else {
            Err(self.expected("an identifier"))
        }
    }

    /// A `;` that is plainly just left out is reported, and parsing goes on as if it were there.
    #[inline]
    fn expect_semicolon(&mut self) -> Result<()> {
        if self.eat(TokenKind::Semicolon) { Ok(()) } else { self.missing_semicolon() }
    }

    #[cold]
    fn missing_semicolon(&mut self) -> Result<()> {
        let stop = self.missing(TokenKind::Semicolon);
        let sources = &self.check.source.context.sources;
        let line = |span| sources.locate(span).map(|location| location.line);
        let starts_item = self.token.kind.is_word() && line(self.previous) != line(self.token.span);
        if starts_item || self.at(TokenKind::RightBrace) { Ok(()) } else { Err(stop) }
    }

    /// Reports a missing token, just after the one that it should follow.
    #[cold]
    fn missing(&mut self, kind: TokenKind) -> Stop {
        let message = format!("expected '{}' {}", kind.text(), self.whereabouts());
        let after = self.check.source.context.sources.call_site(self.previous);
        let diagnostic = match after == self.previous {
            true => Diagnostic::error(self.previous, message).after_token(),
            false => Diagnostic::error(after, message),
        };
        self.syntax_error(diagnostic)
    }

    #[cold]
    fn expected(&mut self, what: &str) -> Stop {
        let message = format!("expected {what} {}", self.whereabouts());
        self.syntax_error(match self.at(TokenKind::Eof) {
            true => Diagnostic::error(self.previous, message).after_token(),
            false => Diagnostic::error(self.token.span, message),
        })
    }

    /// Every open construct would complain of the end of the file; one is enough.
    fn syntax_error(&mut self, diagnostic: Diagnostic) -> Stop {
        if self.at(TokenKind::Eof) && std::mem::replace(&mut self.token.value, u32::MAX) == u32::MAX {
            return Stop;
        }
        self.check.report(diagnostic)
    }

    fn whereabouts(&self) -> String {
        match self.token.kind {
            TokenKind::Eof => "at end of input".into(),
            TokenKind::StringLiteral | TokenKind::CharLiteral => format!("before {}", self.token.kind.text()),
            _ => format!("before '{}'", self.check.source.spelling(self.token)),
        }
    }

    /// Runs a rule that may recurse.
    #[inline(always)]
    fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth >= NESTING_LIMIT {
            return Err(self.too_deep());
        }
        self.depth += 1;
        let result = rule(self);
        self.depth -= 1;
        result
    }

    #[cold]
    fn too_deep(&mut self) -> Stop {
        self.check.report(Diagnostic::fatal(self.token.span, format!("nested more than {NESTING_LIMIT} levels deep")))
    }

    /// Runs a rule in a scope of its own.
    #[inline(always)]
    fn scoped<T>(&mut self, rule: impl FnOnce(&mut Self) -> T) -> T {
        let (start, outer) = (self.token.span, self.check.enter_scope());
        let result = rule(self);
        if self.check.describes {
            self.check.note_scope(start, self.token.span);
        }
        self.check.leave_scope(outer);
        result
    }

    /// Runs a rule on text that, if `skipped`, will not be evaluated.
    #[inline(always)]
    fn unevaluated_if<T>(&mut self, skipped: bool, rule: impl FnOnce(&mut Self) -> T) -> T {
        self.check.unevaluated += u32::from(skipped);
        let result = self.dead_if(skipped, rule);
        self.check.unevaluated -= u32::from(skipped);
        result
    }

    /// Runs a rule on text that, if `is_dead`, is not to be warned of for what it would do.
    #[inline(always)]
    fn dead_if<T>(&mut self, is_dead: bool, rule: impl FnOnce(&mut Self) -> T) -> T {
        let (first, result) = (self.check.body.nodes.len(), rule(self));
        if is_dead && self.check.function.entity.is_some() {
            self.check.function.dead_nodes.push(first..self.check.body.nodes.len());
        }
        result
    }

    /// Runs a rule whose expressions must, or need not, be known at translation time.
    fn wanting_constant<T>(&mut self, wanted: bool, rule: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.check.function.wants_constant, wanted);
        let result = rule(self);
        self.check.function.wants_constant = outer;
        result
    }

    /// Passes `__extension__` and runs a rule without pedantic warnings.
    fn extension<T>(&mut self, rule: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.advance();
        self.check.extensions += 1;
        let result = self.nested(rule);
        self.check.extensions -= 1;
        result
    }

    /// Skips the rest of a statement, member or declaration that began at `start`.
    #[cold]
    fn skip_item(&mut self, start: Balance) {
        loop {
            let (kind, open) = (self.token.kind, self.balance.braces - start.braces);
            if kind == TokenKind::Eof || kind == TokenKind::RightBrace && open <= 0 {
                break;
            }
            self.pass(kind);
            let goes_on = self.token.kind.is_punctuator() && !self.at(TokenKind::LeftBrace) || self.at(TokenKind::Else);
            if kind == TokenKind::Semicolon && open <= 0 || kind == TokenKind::RightBrace && open == 1 && !goes_on {
                break;
            }
        }
        self.balance = start;
    }

    /// Skips to the `)` or `;` that ends a part of a statement's head. `inside` is the balance within its parentheses.
    #[cold]
    fn skip_clause(&mut self, inside: Balance) {
        loop {
            let is_outermost = self.balance.braces <= inside.braces;
            match self.token.kind {
                TokenKind::RightParen if self.balance.parentheses <= inside.parentheses => break,
                TokenKind::Semicolon | TokenKind::RightBrace | TokenKind::LeftBrace if is_outermost => break,
                TokenKind::Eof => break,
                kind => self.pass(kind),
            };
        }
        self.balance = inside;
    }
}
