//! The words of assembly text: splitting it into statements, and reading names, numbers and strings from one.

use std::borrow::Cow;

use super::Outcome;
use super::scope::Scope;

#[inline]
pub(super) fn is_name_byte(byte: u8) -> bool {
    const ASCII: u128 =
        (0x3ff << b'0') | (0x3ff_ffff << b'A') | (0x3ff_ffff << b'a') | 1 << b'_' | 1 << b'.' | 1 << b'$';
    static TABLE: [bool; 256] = {
        let (mut table, mut byte) = ([true; 256], 0);
        while byte < 128 {
            table[byte] = ASCII >> byte & 1 == 1;
            byte += 1;
        }
        table
    };
    TABLE[byte as usize]
}

#[inline]
fn starts_name(byte: u8) -> bool {
    is_name_byte(byte) && !byte.is_ascii_digit() && byte != b'$'
}

/// Whether a name needs no quotes.
pub(crate) fn is_plain_name(name: &[u8]) -> bool {
    name.first().is_some_and(|&first| starts_name(first)) && name.iter().all(|&byte| is_name_byte(byte)) && name != b"."
}

pub(super) fn show(text: &[u8]) -> Cow<'_, str> {
    String::from_utf8_lossy(text)
}

/// The length of the comment, string or character constant that starts `text`; 1 if none does.
pub(super) fn token_length(text: &[u8]) -> usize {
    match text {
        [b'/', b'*', rest @ ..] => memchr::memmem::find(rest, b"*/").map_or(text.len(), |end| end + 4),
        [b'"', ..] => {
            let mut end = 1;
            while let Some(&byte) = text.get(end).filter(|&&byte| byte != b'\n') {
                end += if byte == b'\\' { 2 } else { 1 };
                if byte == b'"' {
                    break;
                }
            }
            end.min(text.len())
        }
        [b'\'', b'\\', _, b'\'', ..] => 4,
        [b'\'', b'\\', _, ..] | [b'\'', _, b'\'', ..] => 3,
        [b'\'', next, ..] if *next != b'\n' => 2,
        _ => 1,
    }
}

/// The bytes that end a statement, start a comment on some machine, or start something that could hide those.
static MAY_END_STATEMENT: [bool; 256] = {
    let (mut table, mut bytes) = ([false; 256], b"\n;/#@!\"'".as_slice());
    while let [byte, rest @ ..] = bytes {
        (table[*byte as usize], bytes) = (true, rest);
    }
    table
};

/// Splits text at line ends and semicolons, and drops comments that run to the end of a line.
pub(super) struct Statements<'t> {
    pub text: &'t [u8],
    pub position: usize,
    comment: u8,
}

impl<'t> Statements<'t> {
    pub fn new(text: &'t [u8], comment: u8) -> Self {
        Statements { text, position: 0, comment }
    }

    /// The next statement, with its offset.
    pub fn next(&mut self) -> Option<(usize, &'t [u8])> {
        let text = self.text;
        let start = self.position + text.get(self.position..)?.iter().position(|byte| !byte.is_ascii_whitespace())?;
        let mut end = start;
        let is_comment = loop {
            end += text[end..].iter().position(|&byte| MAY_END_STATEMENT[byte as usize]).unwrap_or(text.len() - end);
            match text.get(end) {
                None | Some(b'\n' | b';') => break false,
                Some(b'/')
                    if text.get(end + 1) != Some(&b'*') && (end == start || text.get(end + 1) == Some(&b'/')) =>
                {
                    break true;
                }
                Some(&byte) if byte == self.comment || byte == b'#' && end == start => break true,
                Some(b'"' | b'\'' | b'/') => end += token_length(&text[end..]),
                Some(_) => end += 1,
            }
        };
        let skipped = if is_comment { memchr::memchr(b'\n', &text[end..]).unwrap_or(text.len() - end) } else { 0 };
        self.position = end + skipped + 1;
        Some((start, &text[start..end]))
    }
}

/// Reads one statement. Every method skips the space and comments before what it reads.
pub struct Parser<'t, 's, 'b> {
    text: &'t [u8],
    pub(super) scope: &'s mut Scope<'b>,
}

impl<'t, 's, 'b> Parser<'t, 's, 'b> {
    pub(super) fn new(text: &'t [u8], scope: &'s mut Scope<'b>) -> Self {
        Parser { text, scope }
    }

    /// The text that is still to be read.
    #[inline]
    pub fn rest(&mut self) -> &'t [u8] {
        loop {
            match self.text {
                [b' ' | b'\t' | b'\r' | b'\x0c', rest @ ..] => self.text = rest,
                [b'/', b'*', ..] => self.skip(token_length(self.text)),
                _ => return self.text,
            }
        }
    }

    #[inline]
    pub(super) fn skip(&mut self, length: usize) {
        self.text = &self.text[length..];
    }

    /// Runs `read`, and goes back if it finds nothing.
    #[inline]
    pub fn attempt<R>(&mut self, read: impl FnOnce(&mut Self) -> Option<R>) -> Option<R> {
        let start = self.text;
        read(self).or_else(|| {
            self.text = start;
            None
        })
    }

    /// Reads the rest of the statement in the first of several ways that works. If none does, the one that came
    /// furthest says why.
    pub fn first_of<W, R>(&mut self, ways: &[W], mut read: impl FnMut(&mut Self, &W) -> Outcome<R>) -> Outcome<R> {
        let (start, mut best) = (self.text, (String::new(), None));
        for way in ways {
            self.text = start;
            match read(self, way).and_then(|found| self.end().map(|()| found)) {
                Ok(found) => return Ok(found),
                Err(message) if best.1.is_none_or(|rest: &[u8]| self.text.len() < rest.len()) => {
                    best = (message, Some(self.text));
                }
                Err(_) => {}
            }
        }
        self.text = best.1.unwrap_or(start);
        Err(best.0)
    }

    #[inline]
    pub fn peek(&mut self) -> Option<u8> {
        self.rest().first().copied()
    }

    #[inline]
    pub fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.skip(found.into());
        found
    }

    pub fn expect(&mut self, byte: u8) -> Outcome {
        if self.eat(byte) { Ok(()) } else { Err(self.expected(&format!("'{}'", byte as char))) }
    }

    /// The message for something that should be here.
    pub fn expected(&mut self, what: &str) -> String {
        match self.rest().trim_ascii_end() {
            [] => format!("expected {what} at the end of the statement"),
            rest => format!("expected {what} before '{}'", show(&rest[..rest.len().min(40)])),
        }
    }

    pub fn warn(&mut self, message: String) {
        self.scope.warnings.push(message);
    }

    pub(super) fn end(&mut self) -> Outcome {
        if self.peek().is_none() { Ok(()) } else { Err(self.expected("the end of the statement")) }
    }

    pub fn discard_rest(&mut self) {
        self.text = &[];
    }

    #[inline]
    pub fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'t [u8] {
        let text = self.rest();
        let (taken, rest) = text.split_at(text.iter().position(|&byte| !wanted(byte)).unwrap_or(text.len()));
        self.text = rest;
        taken
    }

    /// A name without quotes.
    #[inline]
    pub fn word(&mut self) -> Option<&'t [u8]> {
        self.peek().is_some_and(starts_name).then(|| self.take_while(is_name_byte))
    }

    /// Reads `keyword`, in either case, if it is next.
    pub fn eat_word(&mut self, keyword: &str) -> bool {
        self.attempt(|parser| parser.word().filter(|word| word.eq_ignore_ascii_case(keyword.as_bytes()))).is_some()
    }

    /// A name, perhaps in quotes.
    #[inline]
    pub(super) fn name(&mut self) -> Option<Cow<'t, [u8]>> {
        if self.peek() == Some(b'"') {
            return self.attempt(|parser| parser.string().ok().filter(|name| !name.contains(&0))).map(Cow::Owned);
        }
        self.word().map(Cow::Borrowed)
    }

    pub(super) fn expect_name(&mut self) -> Outcome<Cow<'t, [u8]>> {
        self.name().ok_or_else(|| self.expected("a name"))
    }

    /// A name, or the number of a label.
    #[inline]
    pub(super) fn first_word(&mut self) -> Option<Cow<'t, [u8]>> {
        self.name().or_else(|| self.peek()?.is_ascii_digit().then(|| self.take_while(|it| it.is_ascii_digit()).into()))
    }

    pub fn string(&mut self) -> Outcome<Vec<u8>> {
        if !self.eat(b'"') {
            return Err(self.expected("a string"));
        }
        let mut bytes = Vec::new();
        while self.text.first() != Some(&b'"') {
            bytes.push(self.character().ok_or("the string has no closing quote")?);
        }
        self.skip(1);
        Ok(bytes)
    }

    /// One byte of a string or character constant.
    pub(super) fn character(&mut self) -> Option<u8> {
        let (byte, length) = match *self.text {
            [b'\\', b'0'..=b'7', ..] => self.escaped_number(1, 8, 3),
            [b'\\', b'x' | b'X', ..] => self.escaped_number(2, 16, usize::MAX),
            [b'\\', b'a', ..] if self.scope.builder.facts.dialect.is_some() => (7, 2),
            [b'\\', letter, ..] => {
                (b"bfnrtv".iter().position(|&it| it == letter).map_or(letter, |at| b"\x08\x0c\n\r\t\x0b"[at]), 2)
            }
            [byte, ..] => (byte, 1),
            [] => return None,
        };
        self.skip(length);
        Some(byte)
    }

    fn escaped_number(&self, start: usize, radix: u8, most: usize) -> (u8, usize) {
        let digits = self.text[start..].iter().map_while(|&byte| (byte as char).to_digit(radix.into())).take(most);
        digits.fold((0, start), |(value, length), digit| {
            (u8::wrapping_mul(value, radix).wrapping_add(digit as u8), length + 1)
        })
    }

    /// Calls `item` for each of a list with commas, which may be empty.
    pub(super) fn list(&mut self, mut item: impl FnMut(&mut Self) -> Outcome) -> Outcome {
        let mut more = self.peek().is_some();
        while more {
            item(self)?;
            more = self.eat(b',');
        }
        Ok(())
    }

    /// A comma and a constant, either of which may be missing.
    pub(super) fn optional_constant(&mut self) -> Outcome<Option<i64>> {
        if self.eat(b',') && !matches!(self.peek(), None | Some(b',')) { self.constant().map(Some) } else { Ok(None) }
    }
}

/// The value of a decimal, octal, binary or hexadecimal integer.
pub(super) fn integer(word: &[u8]) -> Option<u128> {
    let (digits, radix) = match word {
        [b'0', b'x' | b'X', digits @ ..] | [digits @ .., b'h' | b'H'] => (digits, 16),
        [b'0', b'b' | b'B', digits @ ..] => (digits, 2),
        [b'0', ..] => (word, 8),
        _ => (word, 10),
    };
    // Headers shared with C write its suffixes.
    let digits = &digits[..=digits.iter().rposition(|byte| !b"uUlL".contains(byte))?];
    let append =
        |value: u128, &digit| value.checked_mul(radix.into())?.checked_add(char::from(digit).to_digit(radix)?.into());
    digits.iter().try_fold(0, append)
}
