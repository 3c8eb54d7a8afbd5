//! The lexical grammar (C17 6.4), over text without splices. The lexer's shortcuts fall back on it, and pasting and
//! printing ask it whether two spellings make one token.

use base::{Language, Names, Span, Standard};

use crate::skip;
use crate::token::{DIGRAPHS, Token, TokenKind};

/// What differs in the lexical grammar from one `-std` to the next.
#[derive(Clone, Copy, Default)]
pub struct Dialect {
    pub is_c89: bool,
    pub is_strict: bool,
    pub is_c23: bool,
    pub unicode_literals: bool,
    pub is_assembly: bool,
}

impl Dialect {
    pub fn new(language: &Language, is_assembly: bool) -> Dialect {
        let standard = language.standard;
        Dialect {
            is_c89: standard == Standard::C89 && !is_assembly,
            is_strict: !language.gnu,
            is_c23: standard >= Standard::C23,
            unicode_literals: standard >= Standard::C11 || (standard == Standard::C99 && language.gnu),
            is_assembly,
        }
    }
}

/// The extent of a token. All words are identifiers and all numbers are [`TokenKind::Number`] until interned.
#[derive(Clone, Copy)]
pub struct Lexeme {
    pub kind: TokenKind,
    pub len: usize,
}

impl Lexeme {
    /// Makes the token that `text` starts with.
    pub fn intern(self, text: &[u8], span: Span, names: &mut Names) -> Token {
        let spelling = &text[..self.len];
        match self.kind {
            TokenKind::Identifier => {
                let name = if spelling.contains(&b'\\') {
                    names.intern(decode_names(spelling))
                } else {
                    names.intern(spelling)
                };
                Token::new(TokenKind::of_word(names[name].keyword), span, name.as_u32())
            }
            TokenKind::Number
                if let Some((value, len)) = small_int(spelling)
                    && len == self.len =>
            {
                Token::new(TokenKind::SmallInt, span, value)
            }
            kind if kind.is_punctuator() => {
                let flags = if kind.text().as_bytes() == spelling { 0 } else { Token::DIGRAPH };
                Token { kind, flags, span, value: 0 }
            }
            kind => Token::new(kind, span, names.intern(spelling).as_u32()),
        }
    }
}

/// The value and length of the leading digits, if they could be a [`TokenKind::SmallInt`].
#[inline(always)]
pub fn small_int(text: &[u8]) -> Option<(u32, usize)> {
    let (mut value, mut len) = (0, 0);
    while let Some(digit @ b'0'..=b'9') = text.get(len).filter(|_| len < 9) {
        value = value * 10 + u32::from(digit - b'0');
        len += 1;
    }
    (len == 1 || (len > 1 && text[0] != b'0')).then_some((value, len))
}

/// The token that `text` starts with. It starts with neither white space nor a comment.
pub fn scan(text: &[u8], dialect: Dialect) -> Lexeme {
    match text {
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => Lexeme { kind: TokenKind::Number, len: number(text, dialect) },
        [b'"' | b'\'', ..] => literal(text, 0, dialect),
        [b'L', b'"' | b'\'', ..] => literal(text, 1, dialect),
        [b'u' | b'U', b'"' | b'\'', ..] if dialect.unicode_literals => literal(text, 1, dialect),
        [b'u', b'8', b'"', ..] if dialect.unicode_literals => literal(text, 2, dialect),
        [b'u', b'8', b'\'', ..] if dialect.is_c23 => literal(text, 2, dialect),
        _ => {
            let mut len = 0;
            while let Some(more) = word_character(&text[len..], dialect) {
                len += more;
            }
            if len > 0 { Lexeme { kind: TokenKind::Identifier, len } } else { punctuator(text, dialect) }
        }
    }
}

/// pp-number = "."? digit (word-character | "." | [eEpP] sign | "'" word-character)*
fn number(text: &[u8], dialect: Dialect) -> usize {
    let mut len = 1;
    loop {
        len += match &text[len..] {
            [b'e' | b'E', b'+' | b'-', ..] => 2,
            [b'p' | b'P', b'+' | b'-', ..] if !(dialect.is_c89 && dialect.is_strict) => 2,
            [b'\'', next, ..] if dialect.is_c23 && (next.is_ascii_alphanumeric() || *next == b'_') => 2,
            [b'.', ..] => 1,
            rest => match word_character(rest, dialect) {
                Some(more) => more,
                None => return len,
            },
        };
    }
}

/// A literal that is not closed on its line is one stray token up to the end of the line.
fn literal(text: &[u8], open: usize, dialect: Dialect) -> Lexeme {
    let quote = text[open];
    let mut pos = open + 1;
    loop {
        pos = skip::find(text, pos, [quote, b'\\', b'\n']);
        match text[pos..] {
            [b'\\', b'\n', ..] | [b'\\'] => pos += 1,
            [b'\\', ..] => pos += 2,
            [] | [b'\n', ..] if dialect.is_assembly => return Lexeme { kind: TokenKind::Stray, len: open + 1 },
            [] | [b'\n', ..] => return Lexeme { kind: TokenKind::Stray, len: text[..pos].trim_ascii_end().len() },
            _ if quote == b'"' => return Lexeme { kind: TokenKind::StringLiteral, len: pos + 1 },
            _ => return Lexeme { kind: TokenKind::CharLiteral, len: pos + 1 },
        }
    }
}

fn punctuator(text: &[u8], dialect: Dialect) -> Lexeme {
    let has_digraphs = !(dialect.is_c89 && dialect.is_strict);
    let has_scope = dialect.is_c23 || !dialect.is_strict;
    let found = (1..=text.len().min(4)).rev().find_map(|len| {
        let digraph = || DIGRAPHS.iter().find(|digraph| has_digraphs && digraph.0.as_bytes() == &text[..len]);
        let kind = TokenKind::of_punctuator(&text[..len]).or_else(|| digraph().map(|digraph| digraph.1))?;
        (kind != TokenKind::ColonColon || has_scope).then_some(Lexeme { kind, len })
    });
    found.unwrap_or_else(|| Lexeme { kind: TokenKind::Stray, len: first_character(text).map_or(1, char::len_utf8) })
}

pub fn first_character(text: &[u8]) -> Option<char> {
    text[..text.len().min(4)].utf8_chunks().next()?.valid().chars().next()
}

/// The length of the first character, if it can be part of an identifier.
#[inline]
fn word_character(text: &[u8], dialect: Dialect) -> Option<usize> {
    let (character, len) = match *text.first()? {
        b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' => return Some(1),
        b'$' if !dialect.is_assembly => return Some(1),
        b'\\' => universal_name(text)?,
        0x80.. => first_character(text).map(|character| (character, character.len_utf8()))?,
        _ => return None,
    };
    is_extended_letter(character).then_some(len)
}

/// The character and the length of a leading `\uXXXX` or `\UXXXXXXXX`.
pub fn universal_name(text: &[u8]) -> Option<(char, usize)> {
    let len = match text {
        [b'\\', b'u', ..] => 6,
        [b'\\', b'U', ..] => 10,
        _ => return None,
    };
    let code =
        text.get(2..len)?.iter().try_fold(0, |code, &digit| Some(code << 4 | char::from(digit).to_digit(16)?))?;
    Some((char::from_u32(code)?, len))
}

/// Rewrites universal character names as UTF-8, so that both spellings are one identifier.
fn decode_names(mut spelling: &[u8]) -> Vec<u8> {
    let mut decoded = Vec::new();
    while let [first, ..] = spelling {
        let len = match universal_name(spelling) {
            Some((character, len)) => {
                decoded.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
                len
            }
            None => {
                decoded.push(*first);
                1
            }
        };
        spelling = &spelling[len..];
    }
    decoded
}

/// C17 D.1, less the invisible characters that only get into a name by accident or to deceive: the soft hyphen,
/// zero-width spaces, direction marks and the byte order mark.
fn is_extended_letter(character: char) -> bool {
    let code = u32::from(character);
    matches!(code,
        0xa8 | 0xaa | 0xaf | 0xb2..=0xb5 | 0xb7..=0xba | 0xbc..=0xbe | 0xc0..=0xd6 | 0xd8..=0xf6 | 0xf8..=0x167f
        | 0x1681..=0x180d | 0x180f..=0x1fff | 0x200c..=0x200d | 0x203f..=0x2040 | 0x2054 | 0x2070..=0x218f
        | 0x2460..=0x24ff | 0x2776..=0x2793 | 0x2c00..=0x2dff | 0x2e80..=0x2fff | 0x3004..=0x3007 | 0x3021..=0x302f
        | 0x3031..=0xd7ff | 0xf900..=0xfd3d | 0xfd40..=0xfdcf | 0xfdf0..=0xfe44 | 0xfe47..=0xfefe
        | 0xff10..=0xff19 | 0xff21..=0xff3a | 0xff41..=0xff5a | 0xff66..=0xfffd
    ) || ((0x10000..=0xefffd).contains(&code) && code & 0xffff <= 0xfffd)
}
