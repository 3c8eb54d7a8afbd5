//! Telling directives apart (C17 6.10), and the small ones: `#line`, `#error` and `#warning`.

use base::{Diagnostic, Warning, name};

use crate::conditional::Test;
use crate::print::Event;
use crate::{Preprocessor, Token, TokenKind, text};

const COMMON: [&str; 12] =
    ["include", "define", "undef", "if", "ifdef", "ifndef", "elif", "else", "endif", "pragma", "error", "line"];

impl Preprocessor<'_> {
    /// Carries out the directive that starts with `hash`. Any tokens that it produces become pending.
    #[inline(never)]
    pub(crate) fn directive(&mut self, hash: Token) {
        self.lexer.in_directive = true;
        let after_hash = self.lexer;
        let name = self.lex();
        let word = if name.kind.is_word() { self.context.names.bytes(name.name()) } else { b"" };
        match word {
            b"define" => self.define_directive(),
            b"undef" => self.undef_directive(),
            b"if" => self.open_conditional(hash, Test::Expression),
            b"ifdef" => self.open_conditional(hash, Test::Defined),
            b"ifndef" => self.open_conditional(hash, Test::Undefined),
            _ if let Some(test) = self.alternative(word) => self.leave_group(name, test),
            b"endif" => self.close_conditional(name),
            b"include" => return self.include_directive(name, false),
            b"include_next" => return self.include_directive(name, true),
            b"embed" => return self.embed_directive(name),
            b"pragma" => return self.pragma_directive(name),
            b"line" => self.line_directive(),
            b"error" => self.message_directive(name, true),
            b"warning" => self.message_directive(name, false),
            b"ident" | b"sccs" => self.extension(name.span, "#ident is a GCC extension"),
            _ if name.is_end() => {}
            // To the assembler it is a comment.
            _ if self.dialect.is_assembly => {
                self.lexer = after_hash;
                self.lexer.in_directive = false;
                return self.expander.pending.push(hash);
            }
            _ if matches!(name.kind, TokenKind::SmallInt | TokenKind::Number) => self.line_marker(name),
            _ => self.unknown_directive(name),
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
        let suggestion = name::closest(&spelling, COMMON).map(|known| format!("; did you mean #{known}?"));
        let message = format!("invalid preprocessing directive #{spelling}{}", suggestion.unwrap_or_default());
        self.context.error(name.span, message);
    }

    fn message_directive(&mut self, name: Token, is_error: bool) {
        let mut tokens = vec![name];
        tokens.extend(self.rest_of_directive());
        let message = format!("#{}", String::from_utf8_lossy(&self.spell_all(&tokens)));
        self.context.report(match is_error {
            true => Diagnostic::error(name.span, message),
            false => Diagnostic::warning(Warning::Cpp, name.span, message),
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
