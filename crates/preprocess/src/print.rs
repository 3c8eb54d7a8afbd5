//! `-E` and `-dM`: tokens back to text that compiles to the same program.

use std::io::Write;

use base::{Context, Span};

use crate::macros::{Form, Macro};
use crate::scan::{self, Dialect};
use crate::{Preprocessor, Token, TokenKind, limits, text};

/// A change of file or numbering, which becomes a line marker.
pub enum Event {
    Enter { directive: Span, start: Span },
    Return(Span),
    Renumber(Span),
}

struct Printer {
    text: Vec<u8>,
    line_markers: bool,
    /// The line of the source that the last line of `text` stands for.
    line: u32,
    is_system: bool,
    /// Where the last token starts in `text`, if it is on the last line.
    last_token: Option<usize>,
}

impl Printer {
    fn end_line(&mut self) {
        if self.last_token.take().is_some() {
            self.text.push(b'\n');
            self.line = self.line.wrapping_add(1);
        }
    }

    fn marker(&mut self, context: &Context, span: Span, flag: &str) {
        self.end_line();
        let Some(location) = context.sources.locate(span) else { return };
        (self.line, self.is_system) = (location.line, context.sources.is_system(context.sources.call_site(span)));
        if self.line_markers {
            _ = write!(self.text, "# {} ", location.line);
            self.text.extend(text::quote(location.path.as_bytes()));
            _ = writeln!(self.text, "{flag}{}", if self.is_system { " 3" } else { "" });
        }
    }

    /// Goes to the line of `span` in the same file, with blank lines if it is near.
    fn move_to(&mut self, context: &Context, span: Span) {
        const MOST_BLANK_LINES: u32 = 8;
        let Some(location) = context.sources.locate(span).filter(|location| location.line != self.line) else { return };
        self.end_line();
        match location.line.wrapping_sub(self.line) {
            gap @ ..MOST_BLANK_LINES if self.line_markers => {
                self.text.extend(std::iter::repeat_n(b'\n', gap as usize));
                self.line = location.line;
            }
            _ => self.marker(context, span, ""),
        }
    }

    fn event(&mut self, context: &Context, event: Event) {
        match event {
            Event::Enter { directive, start } => {
                self.move_to(context, directive);
                self.marker(context, context.sources.file(start).map_or(start, |(file, _)| file.start), " 1");
            }
            Event::Return(span) => self.marker(context, span, " 2"),
            Event::Renumber(span) => self.marker(context, span, ""),
        }
    }

    fn indent(&mut self, context: &Context, origin: Span) {
        let (line, offset) = context.sources.line_text(origin);
        let blanks = line[..offset].iter().take_while(|byte| matches!(byte, b' ' | b'\t'));
        self.text.extend(blanks.map(|_| b' '));
    }

    fn token(&mut self, context: &Context, token: Token, dialect: Dialect) {
        if self.last_token.is_some() && token.has(Token::SPACED) {
            self.text.push(b' ');
        }
        let mut start = self.text.len();
        token.spell(&context.names, &mut self.text);
        if !token.has(Token::SPACED)
            && self.last_token.is_some_and(|last| would_join(&self.text[last..], start - last, dialect))
        {
            self.text.insert(start, b' ');
            start += 1;
        }
        self.last_token = Some(start);
    }

    fn comment(&mut self, context: &Context, span: Span, text: &[u8]) {
        self.move_to(context, span);
        if self.last_token.is_some() {
            self.text.push(b' ');
        } else {
            self.indent(context, span);
        }
        self.last_token = Some(self.text.len());
        self.text.extend_from_slice(text);
        self.line = self.line.wrapping_add(memchr::memchr_iter(b'\n', text).count() as u32);
        if text.starts_with(b"//") {
            self.end_line();
        }
    }

    fn pragma(&mut self, line: &[u8]) {
        self.end_line();
        self.last_token = Some(self.text.len());
        self.text.extend_from_slice(b"#pragma ");
        self.text.extend_from_slice(line);
        self.end_line();
    }
}

/// Whether two tokens side by side, the first of `len` bytes, would be read back as something else.
fn would_join(both: &[u8], len: usize, dialect: Dialect) -> bool {
    match both {
        _ if b"()[]{},;".contains(&both[0]) || both.get(len).is_none_or(|next| b"()[]{},;".contains(next)) => false,
        [b'/', b'/' | b'*', ..] | [b'.', b'.', ..] | [b'%', b':', b'%', ..] => true,
        _ => scan::scan(both, dialect).len > len,
    }
}

impl Preprocessor<'_> {
    /// Prints the whole translation unit.
    pub fn print(&mut self, line_markers: bool) -> Vec<u8> {
        let mut printer = Printer { text: Vec::new(), line_markers, line: 1, is_system: false, last_token: None };
        self.events = Some(Vec::new());
        self.start();
        printer.marker(&self.context, self.main_start, "");
        // A replacement is printed on the line of the macro's name, and takes that name's place.
        let (mut origin, mut place, mut follows_macro, mut is_apart) = (Span::NONE, 0, false, false);
        let mut printed_before = 0;
        while !self.context.diagnostics.is_stopped() {
            let replaced = self.pop_pending();
            let is_from_file = replaced.is_none();
            let mut token = replaced.unwrap_or_else(|| self.next_after_comments(&mut printer));
            if is_from_file {
                (origin, printed_before) = (token.span, printer.text.len());
                // A comment or a macro's arguments may have taken several lines.
                is_apart |= std::mem::take(&mut follows_macro) || token.has(Token::SPACED);
            } else if printer.text.len() - printed_before > limits::EXPANSION_TEXT {
                self.give_up(token, format!("the expansion of a macro exceeds {} MiB", limits::EXPANSION_TEXT >> 20));
            }
            for event in self.events.iter_mut().flat_map(|events| events.drain(..)) {
                printer.event(&self.context, event);
            }
            place |= token.flags & (Token::SPACED | Token::LINE_START);
            if self.expand(&mut token) {
                follows_macro = true;
                continue;
            }
            if token.kind == TokenKind::Eof {
                if self.leave_file() {
                    continue;
                }
                break;
            }
            token.flags |= std::mem::take(&mut place);
            let may_have_moved = std::mem::take(&mut is_apart) && line_markers && !self.dialect.is_assembly;
            if token.has(Token::LINE_START)
                || may_have_moved
                || printer.last_token.is_none()
                || token.kind == TokenKind::Pragma
            {
                printer.move_to(&self.context, origin);
            }
            self.print_token(&mut printer, token, origin);
        }
        printer.end_line();
        printer.text
    }

    /// The next token of a file. With `-C` the comments before it are printed, but for those in a macro's use.
    fn next_after_comments(&mut self, printer: &mut Printer) -> Token {
        while self.options.keeps_comments {
            self.events
                .iter_mut()
                .flat_map(|events| events.drain(..))
                .for_each(|event| printer.event(&self.context, event));
            self.lexer.comments_ahead().for_each(|(span, text)| printer.comment(&self.context, span, text));
            let token = self.lex();
            if !token.opens_directive() {
                return token;
            }
            self.directive(token);
            if let Some(token) = self.pop_pending() {
                return token;
            }
        }
        self.next_written()
    }

    fn print_token(&self, printer: &mut Printer, token: Token, origin: Span) {
        if token.kind == TokenKind::Pragma {
            return printer.pragma(self.context.names.bytes(token.name()));
        }
        if printer.last_token.is_none() && token.has(Token::LINE_START) {
            printer.indent(&self.context, origin);
        }
        if token.kind != TokenKind::Embed {
            return printer.token(&self.context, token, self.dialect);
        }
        for (index, &byte) in self.embedded(token).iter().enumerate() {
            printer.text.extend((index > 0).then_some(b','));
            printer.last_token = printer.last_token.filter(|_| index == 0);
            printer.token(
                &self.context,
                Token { kind: TokenKind::SmallInt, value: byte.into(), ..token },
                self.dialect,
            );
        }
    }

    /// Reads the whole translation unit, and prints the macros that are defined at its end.
    pub fn print_macros(&mut self) -> Vec<u8> {
        self.print(false);
        let mut text = Vec::new();
        for name in self.context.names.iter() {
            let Some(definition) = self.is_defined(name).then(|| self.definition(name)) else { continue };
            if !matches!(definition.form, Form::Builtin(_)) {
                _ = write!(text, "#define {}", self.context.names.text(name));
                self.print_parameters(&definition, &mut text);
                text.push(b' ');
                self.print_body(&definition, &self.macros.tokens[definition.body()], &mut text);
                text.push(b'\n');
            }
        }
        text
    }

    fn print_parameters(&self, definition: &Macro, text: &mut Vec<u8>) {
        if definition.form != Form::Object {
            let parameters = self.macros.tokens[definition.parameters()].iter().map(|token| token.name());
            let names =
                parameters.map(|name| if name == self.words.va_args { "" } else { self.context.names.text(name) });
            let ellipsis = if definition.form == Form::Variadic { "..." } else { "" };
            _ = write!(text, "({}{ellipsis})", names.collect::<Vec<_>>().join(","));
        }
    }

    fn print_body(&self, definition: &Macro, mut body: &[Token], text: &mut Vec<u8>) {
        while let Some(&token) = body.split_off_first() {
            text.extend(token.has(Token::SPACED).then_some(b' '));
            text.extend(token.has(Token::STRINGIZED).then_some(b'#'));
            match token.kind {
                TokenKind::Parameter => {
                    self.macros.tokens[definition.parameters()][token.value as usize].spell(&self.context.names, text);
                }
                TokenKind::VaOpt => {
                    text.extend(b"__VA_OPT__(");
                    self.print_body(definition, body.split_off(..token.value as usize).unwrap_or_default(), text);
                    text.push(b')');
                }
                _ => token.spell(&self.context.names, text),
            }
            if token.has(Token::PASTES) {
                text.extend(b" ##");
            }
        }
    }

    pub(crate) fn record(&mut self, event: Event) {
        if let Some(events) = &mut self.events {
            events.push(event);
        }
    }
}
