//! Macro definitions.
//!
//! A name's slot holds 0, the index of its [`Macro`], or [`UNREAD`] plus the span of its definition. A definition
//! stays unread until it is used, which most never are, unless it is the user's and might hold a fault.

use std::ops::Range;

use base::{Diagnostic, Name, Span, Warning};

use crate::builtin::Builtin;
use crate::lexer::Lexer;
use crate::{Preprocessor, Token, TokenKind};

const UNREAD: u32 = 1 << 31;

/// In a slot's `macro_flags`: the macro is being expanded.
pub const ACTIVE: u8 = 1;
/// In a slot's `macro_flags`: the name is a parameter of the definition being read.
const PARAMETER: u8 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Object,
    Function,
    Variadic,
    Builtin(Builtin),
}

#[derive(Clone, Copy)]
pub struct Macro {
    pub form: Form,
    /// The name in the definition.
    pub span: Span,
    /// How many bytes from there on hold the starts of the body's tokens.
    pub extent: u32,
    /// The parameters and then the body lie in [`Macros::tokens`] from here.
    first_token: u32,
    pub parameter_count: u32,
    body_len: u32,
}

impl Macro {
    fn new(form: Form, span: Span, first_token: usize) -> Macro {
        Macro { form, span, extent: 0, first_token: first_token as u32, parameter_count: 0, body_len: 0 }
    }

    pub fn parameters(&self) -> Range<usize> {
        self.first_token as usize..(self.first_token + self.parameter_count) as usize
    }

    pub fn body(&self) -> Range<usize> {
        self.parameters().end..self.parameters().end + self.body_len as usize
    }
}

pub struct Macros {
    definitions: Vec<Macro>,
    /// Only ever grows, so an expansion under way survives `#undef`.
    pub tokens: Vec<Token>,
}

impl Macros {
    /// Each builtin's index is one more than its number.
    pub fn new() -> Macros {
        let builtins = Builtin::ALL.iter().map(|&builtin| Form::Builtin(builtin));
        let mut definitions = Vec::with_capacity(512);
        definitions.extend([Form::Object].into_iter().chain(builtins).map(|form| Macro::new(form, Span::NONE, 0)));
        Macros { definitions, tokens: Vec::with_capacity(2048) }
    }

    fn add(&mut self, definition: Macro) -> u32 {
        self.definitions.push(definition);
        self.definitions.len() as u32 - 1
    }

    /// C17 6.10.3p1-2.
    fn are_identical(&self, a: &Macro, b: &Macro) -> bool {
        let essence = |definition: &Macro| {
            let tokens = &self.tokens[definition.parameters().start..definition.body().end];
            tokens.iter().map(|token| (token.kind, token.flags, token.value))
        };
        a.form == b.form && a.parameter_count == b.parameter_count && essence(a).eq(essence(b))
    }
}

type Fault = Box<Diagnostic>;

fn fault<T>(token: Token, message: impl Into<String>) -> Result<T, Fault> {
    Err(Box::new(Diagnostic::error(token.span, message)))
}

impl Preprocessor<'_> {
    pub(crate) fn is_defined(&self, name: Name) -> bool {
        self.context.names[name].macro_id > Builtin::LAST_UNDEFINED.macro_id()
    }

    /// The macro of this name, which has one.
    #[inline]
    pub(crate) fn definition(&mut self, name: Name) -> Macro {
        let id = self.context.names[name].macro_id;
        match self.macros.definitions.get(id as usize) {
            Some(definition) => *definition,
            None => self.read_late(name, Span(id - UNREAD)),
        }
    }

    #[inline(never)]
    fn read_late(&mut self, name: Name, span: Span) -> Macro {
        let text = self.context.sources.file(span).map_or(&[][..], |(file, offset)| &file.text[offset as usize..]);
        let outer = std::mem::replace(&mut self.lexer, Lexer::within_directive(text, span, self.dialect));
        self.lex();
        let definition = self.read_definition(span).unwrap_or(Macro::new(Form::Object, span, 0));
        self.lexer = outer;
        self.context.names[name].macro_id = self.macros.add(definition);
        definition
    }

    /// The name after a directive such as `#ifdef`.
    pub(crate) fn macro_name(&mut self, directive: &str) -> Option<Token> {
        let token = self.lex();
        let message = match token.kind {
            kind if kind.is_word() && self.context.names[token.name()].macro_id == Builtin::Poisoned.macro_id() => {
                format!("attempt to use poisoned '{}'", self.spelling(token))
            }
            kind if kind.is_word() => return Some(token),
            TokenKind::Newline => format!("no macro name given in #{directive} directive"),
            _ => "macro names must be identifiers".into(),
        };
        self.context.error(token.span, message);
        None
    }

    /// The name after `#define` or `#undef`.
    fn definable_name(&mut self, directive: &str) -> Option<Token> {
        let token = self.macro_name(directive)?;
        if token.name() == self.words.defined {
            self.context.error(token.span, "'defined' cannot be used as a macro name");
            return None;
        }
        Some(token)
    }

    pub(crate) fn define_directive(&mut self) {
        let Some(name) = self.definable_name("define") else { return };
        if self.includes.current.is_system || (!self.is_defined(name.name()) && self.skip_faultless_definition()) {
            self.context.names[name.name()].macro_id = UNREAD + name.span.0;
            return;
        }
        let Some(definition) = self.read_definition(name.span) else { return };
        if self.is_defined(name.name()) {
            self.check_redefinition(name, &definition);
        }
        self.context.names[name.name()].macro_id = self.macros.add(definition);
    }

    /// Passes a definition whose parameters are right and whose body cannot be wrong, as most are.
    fn skip_faultless_definition(&mut self) -> bool {
        let start = self.lexer;
        let has_plain_head = match start.rest().first() {
            Some(b'(') => self.skip_plain_parameters(),
            next => matches!(next, Some(b' ' | b'\t' | b'\r' | b'\n')),
        };
        let is_faultless = has_plain_head && !self.dialect.is_c89 && self.lexer.skip_faultless_body();
        if !is_faultless {
            self.lexer = start;
        }
        is_faultless
    }

    /// Passes a short list of distinct names.
    fn skip_plain_parameters(&mut self) -> bool {
        self.lexer.advance(1);
        let mut seen = [self.words.va_args; 10];
        seen[0] = self.words.va_opt;
        for count in 2..seen.len() {
            let name = self.lex();
            if !name.kind.is_word() || seen[..count].contains(&name.name()) {
                return false;
            }
            seen[count] = name.name();
            match self.lex().kind {
                TokenKind::Comma => {}
                kind => return kind == TokenKind::RightParen,
            }
        }
        false
    }

    fn check_redefinition(&mut self, name: Token, definition: &Macro) {
        let previous = self.definition(name.name());
        if !self.macros.are_identical(&previous, definition) {
            let message = format!("'{}' redefined", self.spelling(name));
            self.context.report(match previous.form {
                Form::Builtin(_) => Diagnostic::pedantic(Warning::BuiltinMacroRedefined, name.span, message),
                _ => Diagnostic::pedantic(Warning::Other, name.span, message)
                    .note(previous.span, "this is the location of the previous definition"),
            });
        }
    }

    pub(crate) fn undef_directive(&mut self) {
        let Some(name) = self.definable_name("undef") else { return };
        if self.is_defined(name.name()) {
            let id = std::mem::take(&mut self.context.names[name.name()].macro_id);
            if id <= Builtin::ALL.len() as u32 {
                let message = format!("undefining '{}'", self.spelling(name));
                self.context.report(Diagnostic::pedantic(Warning::BuiltinMacroRedefined, name.span, message));
            }
        }
        self.expect_end("undef");
    }

    /// Reads what follows the name at `span`.
    fn read_definition(&mut self, span: Span) -> Option<Macro> {
        let mut definition = Macro::new(Form::Object, span, self.macros.tokens.len());
        let outcome = self.read_parameters_and_body(&mut definition);
        for parameter in &self.macros.tokens[definition.parameters()] {
            self.context.names[parameter.name()].macro_flags &= !PARAMETER;
        }
        definition.extent = self.lexer.span().0 - span.0;
        definition.body_len = (self.macros.tokens.len() - definition.parameters().end) as u32;
        outcome.map(|()| definition).map_err(|fault| self.context.report(*fault)).ok()
    }

    fn read_parameters_and_body(&mut self, definition: &mut Macro) -> Result<(), Fault> {
        let mut first = self.lex();
        if first.kind == TokenKind::LeftParen && !first.has(Token::SPACED) {
            self.read_parameters(definition)?;
            first = self.lex();
        } else if !first.has(Token::SPACED) && !first.is_end() {
            self.pedantic(first.span, "missing white space after the macro name");
        }
        first.flags &= !Token::SPACED;
        self.read_body(definition, first, None)
    }

    /// parameters = "(" (name ("," name)* ("," "..." | "...")? | "...")? ")"
    fn read_parameters(&mut self, definition: &mut Macro) -> Result<(), Fault> {
        definition.form = Form::Function;
        loop {
            let token = self.lex();
            let name = match token.kind {
                TokenKind::RightParen if definition.parameter_count == 0 => return Ok(()),
                TokenKind::Ellipsis => self.words.va_args,
                kind if kind.is_word() => {
                    self.check_variadic_name(token);
                    token.name()
                }
                _ => return fault(token, format!("expected parameter name, found {}", self.quoted(token))),
            };
            if self.context.names[name].macro_flags & PARAMETER != 0 {
                return fault(token, format!("duplicate macro parameter '{}'", self.context.names.text(name)));
            }
            self.context.names[name].macro_flags |= PARAMETER;
            self.macros.tokens.push(Token::new(TokenKind::Identifier, token.span, name.as_u32()));
            definition.parameter_count += 1;
            let mut next = if token.kind == TokenKind::Ellipsis { token } else { self.lex() };
            if next.kind == TokenKind::Ellipsis {
                if token.kind.is_word() {
                    self.extension(next.span, "ISO C does not permit named variadic macros");
                }
                definition.form = Form::Variadic;
                next = self.lex();
            }
            match (next.kind, definition.form) {
                (TokenKind::RightParen, _) => return Ok(()),
                (TokenKind::Comma, Form::Function) => {}
                (_, Form::Function) => return fault(next, format!("expected ',' or ')', found {}", self.quoted(next))),
                _ => return fault(next, "expected ')' after '...'"),
            }
        }
    }

    /// C17 6.10.3p5.
    pub(crate) fn check_variadic_name(&mut self, token: Token) {
        if token.name() == self.words.va_args || token.name() == self.words.va_opt {
            let message = format!("{} can only appear in the expansion of a variadic macro", self.spelling(token));
            self.pedantic(token.span, message);
        }
    }

    /// Reads from `token` to the end of the line, or inside `__VA_OPT__` to its closing parenthesis. The operators
    /// `#` and `##` become flags of their operands.
    fn read_body(&mut self, definition: &Macro, mut token: Token, va_opt: Option<Token>) -> Result<(), Fault> {
        let (mut last_operand, mut open_paste, mut depth) = (None::<usize>, None, 0);
        loop {
            match token.kind {
                TokenKind::Newline if let Some(va_opt) = va_opt => return fault(va_opt, "unterminated __VA_OPT__"),
                TokenKind::Newline => break,
                TokenKind::RightParen if va_opt.is_some() && depth == 0 => break,
                TokenKind::HashHash => {
                    open_paste = Some(token);
                    let Some(left) = last_operand else { break };
                    self.macros.tokens[left].flags |= Token::PASTES;
                }
                kind => {
                    depth += i32::from(kind == TokenKind::LeftParen) - i32::from(kind == TokenKind::RightParen);
                    (last_operand, open_paste) = (Some(self.macros.tokens.len()), None);
                    self.read_operand(definition, token, va_opt.is_some())?;
                }
            }
            token = self.lex();
        }
        open_paste.map_or(Ok(()), |paste| fault(paste, "'##' cannot appear at either end of a macro expansion"))
    }

    #[inline]
    fn read_operand(&mut self, definition: &Macro, mut token: Token, in_va_opt: bool) -> Result<(), Fault> {
        if token.kind == TokenKind::Hash && definition.form != Form::Object {
            let after_hash = self.lexer;
            let operand = self.lex();
            if self.parameter(definition, operand).is_some() || self.is_va_opt(definition, operand) {
                token = Token { flags: token.flags & Token::SPACED | Token::STRINGIZED, ..operand };
            } else if self.dialect.is_assembly {
                self.lexer = after_hash;
            } else {
                return fault(token, "'#' is not followed by a macro parameter");
            }
        }
        if let Some(value) = self.parameter(definition, token) {
            token = Token { kind: TokenKind::Parameter, value, ..token };
        } else if self.is_va_opt(definition, token) {
            return if in_va_opt {
                fault(token, "__VA_OPT__ may not appear in a __VA_OPT__")
            } else {
                self.read_va_opt(definition, token)
            };
        } else if token.kind.is_word() {
            self.check_variadic_name(token);
        }
        self.macros.tokens.push(token);
        Ok(())
    }

    fn read_va_opt(&mut self, definition: &Macro, token: Token) -> Result<(), Fault> {
        if self.lex().kind != TokenKind::LeftParen {
            return fault(token, "__VA_OPT__ must be followed by an open parenthesis");
        }
        let index = self.macros.tokens.len();
        self.macros.tokens.push(Token { kind: TokenKind::VaOpt, ..token });
        let first = self.lex();
        self.read_body(definition, first, Some(token))?;
        self.macros.tokens[index].value = (self.macros.tokens.len() - index - 1) as u32;
        Ok(())
    }

    #[inline]
    fn parameter(&self, definition: &Macro, token: Token) -> Option<u32> {
        if !token.kind.is_word() || self.context.names[token.name()].macro_flags & PARAMETER == 0 {
            return None;
        }
        let parameters = &self.macros.tokens[definition.parameters()];
        parameters.iter().position(|parameter| parameter.value == token.value).map(|index| index as u32)
    }

    fn is_va_opt(&self, definition: &Macro, token: Token) -> bool {
        definition.form == Form::Variadic && token.kind.is_word() && token.name() == self.words.va_opt
    }
}
