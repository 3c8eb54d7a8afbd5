//! Lexing, macros and includes.
#![allow(dead_code)]

mod files;
mod token;

use base::diagnostic::DiagnosticPragma;
use base::symbol::Visibility;
use base::{Context, Language, Name};

pub use files::{File, Files};
pub use token::{Token, TokenKind};

/// The question of a `__has_` operator that only the parser can answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feature<'n> {
    Builtin(&'n str),
    /// `__has_attribute`, or `__has_c_attribute` with the `gnu::` prefix. Surrounding `__` are removed.
    GnuAttribute(&'n str),
    /// `__has_c_attribute` without a prefix. Surrounding `__` are removed.
    StandardAttribute(&'n str),
}

/// Answers with 0 for no, and otherwise 1 or a standard attribute's date.
pub type HasFeature = fn(Feature, &Language) -> u32;

/// A pragma that takes effect where the parser meets it, which may be between any two tokens.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Pragma {
    /// The largest alignment of members from here on. Pushes and pops are already resolved.
    Pack(Option<u32>),
    /// The visibility of declarations from here on; `None` restores the command line's.
    Visibility(Option<Visibility>),
    Weak {
        name: Name,
        alias_of: Option<Name>,
    },
    RedefineExtname {
        old: Name,
        new: Name,
    },
    /// To be passed to `Diagnostics::apply`.
    Diagnostic(DiagnosticPragma),
}

#[derive(Default)]
pub struct Options {
    pub include_dirs: Vec<String>,
}

pub struct Preprocessor<'a> {
    pub context: Context<'a>,
    pragmas: Vec<Pragma>,
    embeds: Vec<&'a [u8]>,
}

impl<'a> Preprocessor<'a> {
    pub fn new(
        context: Context<'a>,
        _main: File<'a>,
        _files: &'a dyn Files,
        _options: &'a Options,
        _has_feature: HasFeature,
    ) -> Self {
        Preprocessor { context, pragmas: Vec::new(), embeds: Vec::new() }
    }

    /// Appends the next batch of tokens: at least one, and a few hundred at most. The last of the translation unit
    /// is [`TokenKind::Eof`], and every later call appends another.
    pub fn fill(&mut self, tokens: &mut Vec<Token>) {
        tokens.push(Token::new(TokenKind::Eof, base::Span::NONE, 0));
    }

    /// A token as it was written, for messages.
    pub fn spelling(&self, token: Token) -> String {
        token.kind.text().into()
    }

    pub fn pragma(&self, token: Token) -> &Pragma {
        &self.pragmas[token.value as usize]
    }

    pub fn embedded(&self, token: Token) -> &'a [u8] {
        self.embeds[token.value as usize]
    }
}
