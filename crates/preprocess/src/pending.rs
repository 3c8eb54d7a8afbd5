//! Tokens that wait to be read again, in front of the lexer.

use base::{Name, Names, Span};

use crate::{Token, TokenKind};

/// A stack that grows downwards, so that its tokens lie in reading order and runs of them are copied whole.
#[derive(Default)]
pub struct Pending {
    buffer: Vec<Token>,
    top: usize,
}

impl Pending {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.top == self.buffer.len()
    }

    #[inline]
    pub fn pop(&mut self) -> Option<Token> {
        let token = *self.buffer.get(self.top)?;
        self.top += 1;
        Some(token)
    }

    #[inline]
    pub fn push(&mut self, token: Token) {
        self.push_all(&[token]);
    }

    /// The first of `tokens` will be read first.
    #[inline]
    pub fn push_all(&mut self, tokens: &[Token]) {
        if self.top < tokens.len() {
            self.grow(tokens.len());
        }
        self.top -= tokens.len();
        self.buffer[self.top..][..tokens.len()].copy_from_slice(tokens);
    }

    #[cold]
    fn grow(&mut self, needed: usize) {
        let more = needed.max(self.buffer.len() / 2).max(512);
        self.buffer.splice(..0, std::iter::repeat_n(Token::new(TokenKind::Eof, Span::NONE, 0), more));
        self.top += more;
    }

    /// Pops the leading tokens that are no macro's name and no marker, for as long as `wanted` agrees.
    #[inline]
    pub fn pop_inert(&mut self, names: &Names, mut wanted: impl FnMut(TokenKind) -> bool) -> &[Token] {
        let is_inert = |token: &Token| {
            // Choosing a slot rather than a branch spares a misprediction for every other token.
            let name = std::hint::select_unpredictable(token.kind.is_word(), token.name(), Name::EMPTY);
            names[name].macro_id == 0 && token.kind < TokenKind::Pragma
        };
        let rest = &self.buffer[self.top..];
        let len = rest.iter().position(|token| !(is_inert(token) && wanted(token.kind))).unwrap_or(rest.len());
        self.top += len;
        &rest[..len]
    }
}
