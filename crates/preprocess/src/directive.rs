//! Telling directives apart (C17 6.10), and the small ones: `#line`, `#error` and `#warning`.

use base::{Diagnostic, Span, Warning, name};

use crate::print::Event;
use crate::{Preprocessor, Token, TokenKind, text};

macro_rules! directives {
    ($($variant:ident $name:literal,)*) => {
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub enum Directive { $($variant,)* }

        impl Directive {
            const NAMES: &[&str] = &[$($name,)*];

            #[inline]
            pub fn named(word: &[u8]) -> Option<Directive> {
                $(if word == $name.as_bytes() { return Some(Directive::$variant); })*
                None
            }
        }
    };
}

directives! {
    Define "define", Endif "endif", If "if", Ifdef "ifdef", Ifndef "ifndef", Else "else", Include "include",
    Undef "undef", Elif "elif", Elifdef "elifdef", Elifndef "elifndef", IncludeNext "include_next", Embed "embed",
    Pragma "pragma", Line "line", Error "error", Warning "warning", Ident "ident", Sccs "sccs",
}

impl Directive {
    pub fn name(self) -> &'static str {
        Directive::NAMES[self as usize]
    }
}

impl Preprocessor<'_> {
    /// Carries out the directive that starts with `hash`. Any tokens that it produces become pending.
    #[inline(never)]
    pub(crate) fn directive(&mut self, hash: Token) {
        self.lexer.in_directive = true;
        let Some((directive, span)) = self.lexer.directive(&mut self.context) else {
            return self.other_directive(hash);
        };
        match directive {
            Directive::Define => self.define_directive(),
            Directive::Undef => self.undef_directive(),
            Directive::If | Directive::Ifdef | Directive::Ifndef => self.open_conditional(hash.span, directive),
            Directive::Elif | Directive::Elifdef | Directive::Elifndef | Directive::Else => {
                self.leave_group(span, directive)
            }
            Directive::Endif => self.close_conditional(span),
            Directive::Include => return self.include_directive(span, false),
            Directive::IncludeNext => return self.include_directive(span, true),
            Directive::Embed => return self.embed_directive(span),
            Directive::Pragma => return self.pragma_directive(span),
            Directive::Line => self.line_directive(),
            Directive::Error | Directive::Warning => self.message_directive(span, directive),
            Directive::Ident | Directive::Sccs => self.extension(span, "#ident is a GCC extension"),
        }
        self.end_directive();
    }

    /// A `#` that no directive's name follows.
    fn other_directive(&mut self, hash: Token) {
        let after_hash = self.lexer;
        let token = self.lex();
        match token.kind {
            TokenKind::Newline => {}
            // To the assembler it is a comment.
            _ if self.dialect.is_assembly => {
                self.lexer = after_hash;
                self.lexer.in_directive = false;
                return self.expander.pending.push(hash);
            }
            TokenKind::SmallInt | TokenKind::Number => self.line_marker(token),
            _ => self.unknown_directive(token),
        }
        self.end_directive();
    }

    /// Drops whatever is left of the directive.
    pub(crate) fn end_directive(&mut self) {
        while self.pop_pending().is_some() {}
        self.lexer.skip_line(&mut self.context);
        self.lexer.in_directive = false;
    }

    pub(crate) fn expect_end(&mut self, directive: &str) {
        if self.expander.pending.is_empty() && self.lexer.rest().first() == Some(&b'\n') {
            return;
        }
        let token = self.next_written();
        if !token.is_end() {
            let warning = if matches!(directive, "else" | "endif") { Warning::EndifLabels } else { Warning::Other };
            let message = format!("extra tokens at end of #{directive} directive");
            self.context.report(Diagnostic::pedantic(warning, token.span, message));
        }
    }

    /// The rest of the directive, not expanded.
    pub(crate) fn rest_of_directive(&mut self) -> Vec<Token> {
        std::iter::from_fn(|| Some(self.next_written()).filter(|token| !token.is_end())).collect()
    }

    fn unknown_directive(&mut self, name: Token) {
        let spelling = self.spelling(name);
        let suggestion =
            name::closest(&spelling, Directive::NAMES.iter().copied()).map(|known| format!("; did you mean #{known}?"));
        let message = format!("invalid preprocessing directive #{spelling}{}", suggestion.unwrap_or_default());
        self.context.error(name.span, message);
    }

    fn message_directive(&mut self, span: Span, directive: Directive) {
        let tokens = self.rest_of_directive();
        let message = format!("#{} {}", directive.name(), String::from_utf8_lossy(&self.spell_all(&tokens)));
        self.context.report(match directive {
            Directive::Error => Diagnostic::error(span, message),
            _ => Diagnostic::warning(Warning::Cpp, span, message),
        });
    }

    /// "#" "line" digits string-literal?
    fn line_directive(&mut self) {
        let number = self.next_expanded();
        let Some((line, path)) = self.line_and_path(number) else { return };
        if line == 0 || line > i32::MAX as u32 {
            self.extension(number.span, "line number out of range");
        }
        self.expect_end("line");
        self.renumber(line, path, None);
    }

    /// "#" digits (string-literal flag*)?, as `-E` prints it. The flag 3 means a system header.
    fn line_marker(&mut self, number: Token) {
        let Some((line, path)) = self.line_and_path(number) else { return };
        let is_system = self.rest_of_directive().iter().any(|flag| flag.kind == TokenKind::SmallInt && flag.value == 3);
        let is_system = path.is_some().then_some(is_system);
        self.renumber(line, path, is_system);
    }

    fn line_and_path(&mut self, number: Token) -> Option<(u32, Option<String>)> {
        let Ok(line) = self.spelling(number).replace('\'', "").parse::<u32>() else {
            self.context.error(number.span, format!("{} after #line is not a positive integer", self.quoted(number)));
            return None;
        };
        let path = self.next_expanded();
        if path.is_end() {
            return Some((line, None));
        }
        let Some(literal) = self.plain_string(path) else {
            self.context.error(path.span, format!("{} is not a valid filename", self.quoted(path)));
            return None;
        };
        Some((line, Some(String::from_utf8_lossy(&text::destringize(literal)).into_owned())))
    }

    /// Gives the next line this number.
    pub(crate) fn renumber(&mut self, line: u32, path: Option<String>, is_system: Option<bool>) {
        self.lexer.skip_line(&mut self.context);
        let next_line = self.lexer.next_line();
        self.context.sources.add_line_marker(next_line, line, path.as_deref(), is_system);
        self.includes.current.is_system = is_system.unwrap_or(self.includes.current.is_system);
        self.record(Event::Renumber(next_line));
    }
}
