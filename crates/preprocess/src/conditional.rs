//! Conditional inclusion (C17 6.10.1), and noticing include guards.

use base::{Diagnostic, Name, Span};

use crate::directive::Directive;
use crate::{Preprocessor, Token, TokenKind};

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
    pub(crate) fn open_conditional(&mut self, hash: Span, test: Directive) {
        let guard = if hash == self.includes.current.first_token { self.peek_guard(test) } else { None };
        let holds = self.holds(test);
        self.conditionals.push(Conditional { span: hash, is_decided: holds, has_else: false, guard });
        if !holds {
            self.skip_groups();
        }
    }

    /// The name in `#ifndef NAME` or `#if !defined NAME`, with or without parentheses.
    fn peek_guard(&mut self, test: Directive) -> Option<Name> {
        use TokenKind::{Bang, Identifier, LeftParen, Newline, RightParen};
        let start = self.lexer;
        let tokens: [Token; 6] = std::array::from_fn(|_| self.lex());
        self.lexer = start;
        let tests_defined = test == Directive::If && tokens[1].name() == self.words.defined;
        match tokens.map(|token| token.kind) {
            [Identifier, Newline, ..] if test == Directive::Ifndef => Some(tokens[0].name()),
            [Bang, Identifier, Identifier, Newline, ..] if tests_defined => Some(tokens[2].name()),
            [Bang, Identifier, LeftParen, Identifier, RightParen, Newline] if tests_defined => Some(tokens[3].name()),
            _ => None,
        }
    }

    fn holds(&mut self, test: Directive) -> bool {
        match test {
            Directive::If | Directive::Elif => self.condition(),
            Directive::Else => true,
            _ => {
                let Some(name) = self.macro_name(test.name()) else { return false };
                self.expect_end(test.name());
                self.is_defined(name.name()) == matches!(test, Directive::Ifdef | Directive::Elifdef)
            }
        }
    }

    /// Handles `#elif` or `#else` at the end of the group that was chosen.
    pub(crate) fn leave_group(&mut self, place: Span, test: Directive) {
        if self.is_inside_conditional(place, test) {
            self.start_group(place, test, true);
            self.skip_groups();
        }
    }

    fn is_inside_conditional(&mut self, place: Span, test: Directive) -> bool {
        let is_inside = self.conditionals.len() > self.includes.current.outer_conditionals;
        if !is_inside {
            self.context.error(place, format!("#{} without #if", test.name()));
        }
        is_inside
    }

    /// Says whether the group that this directive starts is the chosen one.
    fn start_group(&mut self, place: Span, test: Directive, is_outermost: bool) -> bool {
        let index = self.conditionals.len() - 1;
        let Conditional { span, is_decided, has_else, .. } = self.conditionals[index];
        if has_else {
            let message = format!("#{} after #else", test.name());
            self.context.report(Diagnostic::error(place, message).note(span, "the conditional began here"));
        }
        if test == Directive::Else && is_outermost {
            self.expect_end("else");
        }
        if matches!(test, Directive::Elifdef | Directive::Elifndef) && !self.dialect.is_c23 {
            self.extension(place, "#elifdef and #elifndef are C23 features");
        }
        let is_chosen = !is_decided && self.holds(test);
        let has_else = has_else || test == Directive::Else;
        self.conditionals[index] = Conditional { span, is_decided: is_decided || is_chosen, has_else, guard: None };
        is_chosen
    }

    pub(crate) fn close_conditional(&mut self, place: Span) {
        if !self.is_inside_conditional(place, Directive::Endif) {
            return;
        }
        self.expect_end("endif");
        if let Some(Conditional { guard: Some(guard), .. }) = self.conditionals.pop() {
            let mut ahead = self.lexer;
            ahead.in_directive = false;
            ahead.skip_white_space(&mut self.context);
            if ahead.rest().is_empty() && !self.options.keeps_comments {
                self.lexer = ahead;
                self.includes.set_guard(guard);
            }
        }
    }

    /// Skips to the end of the directive that starts the chosen group of the innermost conditional, or ends it.
    fn skip_groups(&mut self) {
        let depth = self.conditionals.len();
        loop {
            while self.pop_pending().is_some() {}
            self.lexer.skip_line(&mut self.context);
            let Some(hash) = self.lexer.skip_to_directive(&mut self.context) else { return };
            let Some((directive, span)) = self.lexer.directive(&mut self.context) else { continue };
            let is_outermost = self.conditionals.len() == depth;
            match directive {
                Directive::If | Directive::Ifdef | Directive::Ifndef => {
                    self.conditionals.push(Conditional { span: hash, is_decided: true, has_else: false, guard: None });
                }
                Directive::Endif if is_outermost => return self.close_conditional(span),
                Directive::Endif => _ = self.conditionals.pop(),
                Directive::Elif | Directive::Elifdef | Directive::Elifndef | Directive::Else
                    if self.start_group(span, directive, is_outermost) =>
                {
                    return;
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
