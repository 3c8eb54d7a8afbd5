//! Bytes to tokens.
//!
//! [`Lexer::shortcut`] takes the common tokens straight from a window of the text. Whatever it declines goes to the
//! full grammar in [`crate::scan`], after a copy without splices has been made if there is a backslash nearby.

use base::{Context, Diagnostic, Names, Span, Warning};

use crate::directive::Directive;
use crate::scan::{self, Dialect, Lexeme};
use crate::skip;
use crate::token::{DIGRAPHS, PUNCTUATORS, Token, TokenKind};

/// Each byte that can start a punctuator has a class of its own, below these.
mod class {
    pub const PUNCTUATION: &[u8] = b"()[]{};,?:.-+~!*%<>=&^|#/";
    pub const SLASH: u8 = PUNCTUATION.len() as u8 - 1;
    pub const HASH: u8 = SLASH - 1;
    pub const DIGIT: u8 = SLASH + 1;
    pub const LETTER: u8 = SLASH + 2;
    /// A byte that may go on from a word or a number: a quote, `$`, or part of a UTF-8 character.
    pub const UNUSUAL: u8 = SLASH + 3;
    pub const BACKSLASH: u8 = SLASH + 4;
    pub const NEWLINE: u8 = SLASH + 5;
    pub const BLANK: u8 = SLASH + 6;
    pub const COUNT: usize = 32;
}

const CLASSES: [u8; 256] = {
    let mut classes = [class::UNUSUAL; 256];
    let mut index = 0;
    while index < 128 {
        classes[index] = match index as u8 {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => class::LETTER,
            b'0'..=b'9' => class::DIGIT,
            b'\\' => class::BACKSLASH,
            b'\n' => class::NEWLINE,
            byte if skip::is_blank(byte) => class::BLANK,
            _ => class::UNUSUAL,
        };
        index += 1;
    }
    index = 0;
    while index < class::PUNCTUATION.len() {
        classes[class::PUNCTUATION[index] as usize] = index as u8;
        index += 1;
    }
    classes
};

const fn class_of(byte: u8) -> usize {
    CLASSES[byte as usize] as usize % class::COUNT
}

/// The punctuator and its length, by the classes of two bytes. The length is 0 where two bytes do not settle it,
/// except that a third `=` or backslash is left for the caller to notice. A lone `#` is left to it too.
const PAIRS: [[(TokenKind, u8); class::COUNT]; class::COUNT] = {
    const UNSETTLED: (TokenKind, u8) = (TokenKind::Stray, 0);
    let mut pairs = [[UNSETTLED; class::COUNT]; class::COUNT];
    let mut index = 0;
    while index < 2 * PUNCTUATORS.len() {
        let (symbol, kind) = PUNCTUATORS[index % PUNCTUATORS.len()];
        match (symbol.as_bytes(), index / PUNCTUATORS.len()) {
            (b"#", _) => {}
            (&[only], 0) => {
                pairs[class_of(only)] = [(kind, 1); class::COUNT];
                pairs[class_of(only)][class::BACKSLASH as usize] = UNSETTLED;
            }
            (&[first, second], 1) => pairs[class_of(first)][class_of(second)] = (kind, 2),
            _ => {}
        }
        index += 1;
    }
    let others = ["..", ".0", "::", "/*", "//"];
    index = 0;
    while index < DIGRAPHS.len() + others.len() {
        let symbol = if index < others.len() { others[index] } else { DIGRAPHS[index - others.len()].0 }.as_bytes();
        pairs[class_of(symbol[0])][class_of(symbol[1])] = UNSETTLED;
        index += 1;
    }
    pairs
};

#[inline(always)]
fn ends_word(byte: u8) -> bool {
    !matches!(CLASSES[byte as usize], class::UNUSUAL | class::BACKSLASH)
}

const WINDOW: usize = 48;

#[derive(Clone, Copy, Default)]
pub struct Lexer<'a> {
    text: &'a [u8],
    pos: usize,
    start: Span,
    /// What is known so far of the next token's flags.
    flags: u8,
    /// A newline is then a token, and is not consumed.
    pub in_directive: bool,
    pub dialect: Dialect,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a [u8], start: Span, dialect: Dialect) -> Lexer<'a> {
        Lexer { text, pos: 0, start, flags: Token::LINE_START, in_directive: false, dialect }
    }

    /// A lexer for text that is the rest of a directive.
    pub fn within_directive(text: &'a [u8], start: Span, dialect: Dialect) -> Lexer<'a> {
        Lexer { flags: 0, in_directive: true, ..Lexer::new(text, start, dialect) }
    }

    pub fn span(&self) -> Span {
        self.span_at(self.pos)
    }

    fn span_at(&self, pos: usize) -> Span {
        Span(self.start.0.wrapping_add(pos as u32))
    }

    pub fn rest(&self) -> &'a [u8] {
        &self.text[self.pos..]
    }

    pub fn advance(&mut self, len: usize) {
        self.pos += len;
        self.flags = 0;
    }

    /// Goes back to the token that was just read.
    pub fn unread(&mut self, token: Token) {
        (self.pos, self.flags) = ((token.span.0 - self.start.0) as usize, token.flags);
    }

    /// The start of the line after the directive that has just been read.
    pub fn next_line(&self) -> Span {
        self.span_at(self.text.len().min(self.pos + 1))
    }

    pub fn next(&mut self, context: &mut Context) -> Token {
        match self.shortcut(&mut context.names) {
            Some((token, _)) => token,
            None => self.general(context),
        }
    }

    /// Appends tokens that are no macro's name and no directive, for as long as `wanted` agrees, given the kind
    /// and the number of tokens before it. Returns the token that follows.
    #[inline(never)]
    pub fn run(
        &mut self,
        context: &mut Context,
        tokens: &mut Vec<Token>,
        mut wanted: impl FnMut(TokenKind, usize) -> bool,
    ) -> Token {
        // Local copies stay in registers.
        let (mut lexer, mut batch) = (*self, std::mem::take(tokens));
        let found = loop {
            match lexer.shortcut(&mut context.names) {
                Some((token, false)) if batch.len() < batch.capacity() && wanted(token.kind, batch.len()) => {
                    batch.push(token)
                }
                found => break found,
            }
        };
        (self.pos, self.flags, *tokens) = (lexer.pos, lexer.flags, batch);
        found.map_or_else(|| self.general(context), |(token, _)| token)
    }

    /// Reads the word after a `#`, without the cost of interning it. If anything else comes, stays where it is.
    #[inline]
    pub fn directive(&mut self, context: &mut Context) -> Option<(Directive, Span)> {
        if let Some(window) = self.rest().first_chunk::<33>() {
            let start = skip::leading_blanks(window.first_chunk()?);
            let end = start + skip::leading_word(window[start..].first_chunk()?);
            if ends_word(window[end])
                && let Some(directive) = Directive::named(&window[start..end])
            {
                let span = self.span_at(self.pos + start);
                self.advance(end);
                return Some((directive, span));
            }
        }
        self.unusual_directive(context)
    }

    #[cold]
    fn unusual_directive(&mut self, context: &mut Context) -> Option<(Directive, Span)> {
        let mut ahead = *self;
        let word = Some(ahead.next(context)).filter(|token| token.kind.is_word())?;
        let directive = Directive::named(context.names.bytes(word.name()))?;
        *self = ahead;
        Some((directive, word.span))
    }

    /// Whether the rest of the line lacks the bytes that a faulty macro body needs. If so, moves to its end.
    #[inline]
    pub fn skip_faultless_body(&mut self) -> bool {
        let Ok(end) = skip::rest_of_line(self.text, self.pos) else { return false };
        let mut pos = self.pos;
        while let suspect = skip::find(self.text, pos, [b'#', b'%', b'V', b'\n'])
            && suspect < end
        {
            // `#`, `##`, their digraphs, `__VA_ARGS__` and `__VA_OPT__`.
            if let [b'#', ..] | [b'%', b':' | b'\\', ..] | [b'V', b'\\', ..] | [b'V', b'A', b'_' | b'\\', ..] =
                self.text[suspect..]
            {
                return false;
            }
            pos = suspect + 1;
        }
        self.pos = end;
        true
    }

    /// The next token if it is of a common form, and whether it is a macro's name or a `#`.
    #[inline(always)]
    fn shortcut(&mut self, names: &mut Names) -> Option<(Token, bool)> {
        loop {
            // One space is taken without a branch, which would be mispredicted half of the time.
            let window = self.text.get(self.pos..self.pos + WINDOW + 1)?;
            let spaces = usize::from(window[0] == b' ');
            let window: &[u8; WINDOW] = window[spaces..].first_chunk()?;
            self.pos += spaces;
            self.flags |= Token::SPACED * spaces as u8;
            let first = CLASSES[window[0] as usize];
            if first == class::LETTER {
                return self.word(window, names);
            }
            let (kind, len) = PAIRS[first as usize % class::COUNT][class_of(window[1])];
            if len != 0 {
                let may_go_on = matches!(window[2], b'=' | b'\\') && len == 2;
                return (!may_go_on).then(|| (self.take(kind, len as usize, 0), false));
            }
            match first {
                class::HASH if !matches!(window[1], b'#' | b'\\') => {
                    return Some((self.take(TokenKind::Hash, 1, 0), true));
                }
                class::NEWLINE if self.in_directive => return Some((self.take(TokenKind::Newline, 0, 0), true)),
                class::NEWLINE => {
                    self.flags = Token::LINE_START;
                    self.pos += 1 + skip::leading_blanks(window[1..].first_chunk()?);
                }
                class::BLANK => self.pos += 1 + skip::leading_blanks(window[1..].first_chunk()?),
                class::DIGIT => {
                    let (value, len) = scan::small_int(window)?;
                    let ends = window[len] != b'.'
                        && !(class::DIGIT..=class::BACKSLASH).contains(&CLASSES[window[len] as usize]);
                    return ends.then(|| (self.take(TokenKind::SmallInt, len, value), false));
                }
                class::SLASH if window[1] == b'*' => self.pos = skip::block_comment(self.text, self.pos + 2)?,
                class::SLASH if window[1] == b'/' && !self.dialect.is_c89 => {
                    self.pos = skip::line_comment(self.text, self.pos + 2)
                }
                _ => return None,
            }
            self.flags |= Token::SPACED;
        }
    }

    #[inline(always)]
    fn word(&mut self, window: &[u8; WINDOW], names: &mut Names) -> Option<(Token, bool)> {
        let blocks = window.as_chunks::<16>().0;
        let mut len = skip::leading_word(&blocks[0]);
        let name = if len < 16 && ends_word(window[len]) {
            names.intern_prefix(&blocks[0], len)
        } else {
            for (index, block) in blocks.iter().enumerate().skip(1) {
                len += if len == 16 * index { skip::leading_word(block) } else { 0 };
            }
            window.get(len).filter(|&&next| ends_word(next))?;
            names.intern(&window[..len])
        };
        let slot = &names[name];
        Some((self.take(TokenKind::of_word(slot.keyword), len, name.as_u32()), slot.macro_id != 0))
    }

    #[inline(always)]
    fn take(&mut self, kind: TokenKind, len: usize, value: u32) -> Token {
        let token = Token { kind, flags: self.flags, span: self.span(), value };
        self.advance(len);
        token
    }

    #[inline(never)]
    fn general(&mut self, context: &mut Context) -> Token {
        self.skip_white_space(context);
        let (rest, span) = (self.rest(), self.span());
        match rest {
            [] | [b'\n', ..] if self.in_directive => return self.take(TokenKind::Newline, 0, 0),
            [] => return self.take(TokenKind::Eof, 0, 0),
            _ => {}
        }
        let lexeme = scan::scan(rest, self.dialect);
        let may_be_spliced = match lexeme.kind {
            TokenKind::StringLiteral | TokenKind::CharLiteral => false,
            kind => kind == TokenKind::Stray || rest[lexeme.len..].iter().take(2).any(|&byte| byte == b'\\'),
        };
        let (token, len) = if may_be_spliced {
            self.spliced(context)
        } else {
            (lexeme.intern(rest, span, &mut context.names), lexeme.len)
        };
        let flags = self.flags | token.flags;
        self.advance(len);
        Token { flags, ..token }
    }

    /// Scans ever longer copies of the text without its splices, until the token ends well inside one. Returns the
    /// token and its length in the text.
    #[cold]
    fn spliced(&self, context: &mut Context) -> (Token, usize) {
        const LOOKAHEAD: usize = "\\U0010ffff".len();
        let rest = self.rest();
        let (mut clean, mut pos) = (Vec::new(), 0);
        let lexeme = loop {
            let wanted = 2 * clean.len() + 2 * LOOKAHEAD;
            while clean.len() < wanted && rest.get(pos).is_some_and(|&byte| byte != b'\n') {
                clean.push(rest[pos]);
                pos = skip::splices(rest, pos + 1);
            }
            let lexeme: Lexeme = scan::scan(&clean, self.dialect);
            let is_open_literal =
                lexeme.kind == TokenKind::Stray && clean[..lexeme.len].iter().any(|byte| b"\"'".contains(byte));
            if clean.len() < wanted || (lexeme.len + LOOKAHEAD <= wanted && !is_open_literal) {
                break lexeme;
            }
        };
        let len = (1..lexeme.len).fold(1, |end, _| skip::splices(rest, end) + 1);
        (lexeme.intern(&clean, self.span(), &mut context.names), len)
    }

    /// Stops at a token, at the end of the text or at the end of a directive.
    pub fn skip_white_space(&mut self, context: &mut Context) {
        loop {
            self.pos = skip::splices(self.text, self.pos);
            match self.rest() {
                [b'\n', ..] if !self.in_directive => {
                    self.flags = Token::LINE_START;
                    self.pos += 1;
                }
                [byte, ..] if skip::is_blank(*byte) => self.pos += 1,
                [b'/', ..] if self.skip_comment(context) => {}
                _ => return,
            }
            self.flags |= Token::SPACED;
        }
    }

    /// The comments between here and the next token, which stay unread.
    pub fn comments_ahead(&self) -> impl Iterator<Item = (Span, &'a [u8])> {
        let mut end = self.pos;
        std::iter::from_fn(move || {
            let start =
                end + self.text[end..].iter().take_while(|&&byte| byte == b'\n' || skip::is_blank(byte)).count();
            end = match self.text[start..] {
                [b'/', b'*', ..] => skip::block_comment(self.text, start + 2)?,
                [b'/', b'/', ..] if !(self.dialect.is_c89 && self.dialect.is_strict) => {
                    skip::line_comment(self.text, start + 2)
                }
                _ => return None,
            };
            Some((self.span_at(start), &self.text[start..end]))
        })
    }

    fn skip_comment(&mut self, context: &mut Context) -> bool {
        let second = skip::splices(self.text, self.pos + 1);
        match self.text[second..] {
            [b'*', ..] => self.go_to(skip::block_comment(self.text, second + 1).ok_or(self.pos), context),
            [b'/', b'*', ..] if self.dialect.is_c89 && self.dialect.is_strict => return false,
            [b'/', ..] => {
                if self.dialect.is_c89 && !context.sources.is_system(self.span()) {
                    let message = "C++ style comments are not allowed in ISO C90";
                    context.report(match self.dialect.is_strict {
                        true => Diagnostic::error(self.span(), message).help("use /* */, or -std=c99 or later"),
                        false => Diagnostic::pedantic(Warning::Pedantic, self.span(), message),
                    });
                    // Once for each file is enough.
                    self.dialect.is_c89 = false;
                }
                self.pos = skip::line_comment(self.text, second + 1);
            }
            _ => return false,
        }
        true
    }

    fn go_to(&mut self, end_or_open_comment: Result<usize, usize>, context: &mut Context) {
        self.pos = end_or_open_comment.unwrap_or_else(|comment| {
            context.report(Diagnostic::error(self.span_at(comment), "unterminated comment").help("close it with */"));
            self.text.len()
        });
    }

    /// Moves to the end of the directive.
    #[inline]
    pub fn skip_line(&mut self, context: &mut Context) {
        if self.rest().first() != Some(&b'\n') {
            self.go_to(skip::rest_of_line(self.text, self.pos), context);
        }
    }

    /// Moves from the end of a directive past the `#` of the next, and returns where that is, if there is one.
    pub fn skip_to_directive(&mut self, context: &mut Context) -> Option<Span> {
        self.go_to(skip::to_directive(self.text, self.pos), context);
        let span = self.span();
        match self.rest().first()? {
            b'#' => self.advance(1),
            _ => self.advance(skip::splices(self.rest(), 1) + 1),
        }
        Some(span)
    }
}
