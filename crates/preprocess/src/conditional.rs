//! Conditional inclusion (C17 6.10.1), and noticing include guards.

use base::{Diagnostic, Name, Span};

use crate::{Preprocessor, Token, TokenKind};

/// What a conditional directive tests.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Test {
    Expression,
    Defined,
    Undefined,
    /// `#else`.
    Always,
}

/// An `#if` whose `#endif` has not been seen.
pub struct Conditional {
    span: Span,
    /// One of its groups has been chosen, or it lies in a group that was not.
    is_decided: bool,
    has_else: bool,
    /// The macro that guards the whole file, if nothing follows the `#endif`.
    guard: Option<Name>,
}

impl Preprocessor<'_> {
    /// The test of a directive that starts another group of an open conditional.
    pub(crate) fn alternative(&self, directive: &[u8]) -> Option<Test> {
        let has_elifdef = self.dialect.is_c23 || !self.dialect.is_strict;
        match directive {
            b"else" => Some(Test::Always),
            b"elif" => Some(Test::Expression),
            b"elifdef" if has_elifdef => Some(Test::Defined),
            b"elifndef" if has_elifdef => Some(Test::Undefined),
            _ => None,
        }
    }

    pub(crate) fn open_conditional(&mut self, hash: Token, test: Test) {
        let guard = if hash.span == self.includes.current.first_token { self.peek_guard(test) } else { None };
        let holds = self.holds(test);
        self.conditionals.push(Conditional { span: hash.span, is_decided: holds, has_else: false, guard });
        if !holds {
            self.skip_groups();
        }
    }

    /// The name in `#ifndef NAME` or `#if !defined NAME`, with or without parentheses.
    fn peek_guard(&mut self, test: Test) -> Option<Name> {
        use TokenKind::{Bang, Identifier, LeftParen, Newline, RightParen};
        let start = self.lexer;
        let tokens: [Token; 6] = std::array::from_fn(|_| self.lex());
        self.lexer = start;
        let tests_defined = test == Test::Expression && tokens[1].name() == self.words.defined;
        match tokens.map(|token| token.kind) {
            [Identifier, Newline, ..] if test == Test::Undefined => Some(tokens[0].name()),
            [Bang, Identifier, Identifier, Newline, ..] if tests_defined => Some(tokens[2].name()),
            [Bang, Identifier, LeftParen, Identifier, RightParen, Newline] if tests_defined => Some(tokens[3].name()),
            _ => None,
        }
    }

    fn holds(&mut self, test: Test) -> bool {
        let directive = match test {
            Test::Expression => return self.condition(),
            Test::Always => return true,
            Test::Defined => "ifdef",
            Test::Undefined => "ifndef",
        };
        let Some(name) = self.macro_name(directive) else { return false };
        self.expect_end(directive);
        self.is_defined(name.name()) == (test == Test::Defined)
    }

    /// Handles `#elif` or `#else` at the end of the group that was chosen.
    pub(crate) fn leave_group(&mut self, directive: Token, test: Test) {
        if self.is_inside_conditional(directive) {
            self.start_group(directive, test, true);
            self.skip_groups();
        }
    }

    fn is_inside_conditional(&mut self, directive: Token) -> bool {
        let is_inside = self.conditionals.len() > self.includes.current.outer_conditionals;
        if !is_inside {
            self.context.error(directive.span, format!("#{} without #if", self.spelling(directive)));
        }
        is_inside
    }

    /// Says whether the group that this directive starts is the chosen one.
    fn start_group(&mut self, directive: Token, test: Test, is_outermost: bool) -> bool {
        let index = self.conditionals.len() - 1;
        let Conditional { span, is_decided, has_else, .. } = self.conditionals[index];
        if has_else {
            let message = format!("#{} after #else", self.spelling(directive));
            self.context.report(Diagnostic::error(directive.span, message).note(span, "the conditional began here"));
        }
        if test == Test::Always && is_outermost {
            self.expect_end("else");
        }
        let is_chosen = !is_decided && self.holds(test);
        let has_else = has_else || test == Test::Always;
        self.conditionals[index] = Conditional { span, is_decided: is_decided || is_chosen, has_else, guard: None };
        is_chosen
    }

    pub(crate) fn close_conditional(&mut self, directive: Token) {
        if !self.is_inside_conditional(directive) {
            return;
        }
        self.expect_end("endif");
        if let Some(Conditional { guard: Some(guard), .. }) = self.conditionals.pop() {
            let mut ahead = self.lexer;
            ahead.in_directive = false;
            ahead.skip_white_space(&mut self.context);
            if ahead.rest().is_empty() {
                self.lexer = ahead;
                self.includes.set_guard(guard);
            }
        }
    }

    /// Skips to the end of the directive that starts the chosen group of the innermost conditional, or ends it.
    fn skip_groups(&mut self) {
        let depth = self.conditionals.len();
        while self.pop_pending().is_some() {}
        loop {
            self.lexer.skip_line(&mut self.context);
            self.lexer.skip_to_directive(&mut self.context);
            let hash = self.lex();
            if hash.is_end() {
                return;
            }
            let name = self.lex();
            if hash.kind != TokenKind::Hash || !name.kind.is_word() {
                continue;
            }
            let is_outermost = self.conditionals.len() == depth;
            match self.context.names.bytes(name.name()) {
                b"if" | b"ifdef" | b"ifndef" => {
                    self.conditionals.push(Conditional {
                        span: hash.span,
                        is_decided: true,
                        has_else: false,
                        guard: None,
                    });
                }
                b"endif" if is_outermost => return self.close_conditional(name),
                b"endif" => _ = self.conditionals.pop(),
                word if let Some(test) = self.alternative(word) => {
                    if self.start_group(name, test, is_outermost) {
                        return;
                    }
                    while self.pop_pending().is_some() {}
                }
                _ => {}
            }
        }
    }

    /// Reports the conditionals that the file leaves open.
    pub(crate) fn close_file_conditionals(&mut self) {
        for conditional in self.conditionals.drain(self.includes.current.outer_conditionals..).rev() {
            self.context.report(Diagnostic::error(conditional.span, "unterminated #if").help("an #endif is missing"));
        }
    }
}
