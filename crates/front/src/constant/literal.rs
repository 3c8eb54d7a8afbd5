//! The values of numbers, character constants and string literals (C17 6.4.4, 6.4.5).

use base::{Diagnostic, Name, Span, Standard, Warning};
use smallvec::SmallVec;

use super::float::Real;
use crate::Result;
use crate::check::Checker;
use crate::tree::{Expr, ExprKind, NodeFlags};
use crate::types::{Class, Length, Type};

/// The prefix of a character constant or string literal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Encoding {
    Plain,
    Utf8,
    Utf16,
    Utf32,
    Wide,
}

/// Splits a quoted literal into its encoding and what lies between the quotes.
fn unquote(spelling: &[u8]) -> (Encoding, &[u8]) {
    let (encoding, prefix) = match spelling {
        [b'u', b'8', ..] => (Encoding::Utf8, 2),
        [b'u', ..] => (Encoding::Utf16, 1),
        [b'U', ..] => (Encoding::Utf32, 1),
        [b'L', ..] => (Encoding::Wide, 1),
        _ => (Encoding::Plain, 0),
    };
    (encoding, spelling.get(prefix + 1..spelling.len() - 1).unwrap_or_default())
}

/// Turns the text of a literal into code units of `size` bytes.
struct Decoder<'d> {
    size: usize,
    big_endian: bool,
    output: &'d mut Vec<u8>,
    faults: &'d mut Vec<Diagnostic>,
    span: Span,
}

impl Decoder<'_> {
    fn decode(&mut self, mut text: &[u8]) {
        while let Some(at) = memchr::memchr(b'\\', text) {
            self.plain(&text[..at]);
            text = self.escape(&text[at + 1..]);
        }
        self.plain(text);
    }

    fn plain(&mut self, text: &[u8]) {
        if self.size == 1 {
            return self.output.extend_from_slice(text);
        }
        match str::from_utf8(text) {
            Ok(text) => text.chars().for_each(|character| self.character(character)),
            Err(_) => self.faults.push(Diagnostic::error(self.span, "a wide literal must be written in UTF-8")),
        }
    }

    fn character(&mut self, character: char) {
        match self.size {
            1 => self.output.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()),
            2 => character.encode_utf16(&mut [0; 2]).iter().for_each(|&unit| self.unit(unit.into())),
            _ => self.unit(character.into()),
        }
    }

    fn unit(&mut self, value: u64) {
        if value >> (8 * self.size) != 0 {
            self.faults.push(Diagnostic::pedantic(Warning::Other, self.span, "escape sequence out of range"));
        }
        match self.big_endian {
            true => self.output.extend_from_slice(&value.to_be_bytes()[8 - self.size..]),
            false => self.output.extend_from_slice(&value.to_le_bytes()[..self.size]),
        }
    }

    /// Decodes what follows a backslash, and returns the rest.
    fn escape<'t>(&mut self, text: &'t [u8]) -> &'t [u8] {
        let Some((&letter, rest)) = text.split_first() else { return text };
        let value = match letter {
            b'0'..=b'7' => return self.numeric(text, 8, 3),
            b'x' => return self.numeric(rest, 16, usize::MAX),
            b'u' => return self.universal(rest, 4),
            b'U' => return self.universal(rest, 8),
            b'a' => 7,
            b'b' => 8,
            b't' => 9,
            b'n' => 10,
            b'v' => 11,
            b'f' => 12,
            b'r' => 13,
            b'e' | b'E' => 27,
            b'\\' | b'\'' | b'"' | b'?' => letter,
            _ => {
                let message = format!("unknown escape sequence '\\{}'", letter.escape_ascii());
                self.faults.push(Diagnostic::pedantic(Warning::Other, self.span, message));
                return text;
            }
        };
        self.unit(value.into());
        rest
    }

    fn numeric<'t>(&mut self, text: &'t [u8], radix: u32, most: usize) -> &'t [u8] {
        let (value, count) = digits(text, radix, most);
        if count == 0 {
            self.faults.push(Diagnostic::error(self.span, "'\\x' is not followed by hexadecimal digits"));
        }
        self.unit(value);
        &text[count..]
    }

    /// C17 6.4.3.
    fn universal<'t>(&mut self, text: &'t [u8], length: usize) -> &'t [u8] {
        let (value, count) = digits(text, 16, length);
        let is_allowed = |&character: &char| character >= '\u{a0}' || "$@`".contains(character);
        match char::from_u32(value as u32).filter(is_allowed) {
            _ if count < length => {
                self.faults.push(Diagnostic::error(self.span, "incomplete universal character name"))
            }
            Some(character) => self.character(character),
            None => self
                .faults
                .push(Diagnostic::error(self.span, format!("U+{value:04X} is not a valid universal character"))),
        }
        &text[count..]
    }
}

/// The value and number of up to `most` leading digits. A value too large keeps its low bits and stays too large.
fn digits(text: &[u8], radix: u32, most: usize) -> (u64, usize) {
    let digits = text.iter().take(most).map_while(|&byte| char::from(byte).to_digit(radix));
    digits.fold((0, 0), |(value, count), digit| {
        let value = value * u64::from(radix) + u64::from(digit);
        (value & 0xffff_ffff | u64::from(value >> 32 != 0) << 32, count + 1)
    })
}

/// The parts of an integer constant.
struct Integer {
    value: Option<u128>,
    is_decimal: bool,
    unsigned: bool,
    /// 0, 1 or 2 for `l` and `ll`; `None` for `wb`.
    longs: Option<usize>,
    imaginary: bool,
}

enum NumberFault {
    IsFloating,
    Digit(u8, &'static str),
    Suffix(usize),
}

fn parse_integer(text: &[u8]) -> std::result::Result<Integer, NumberFault> {
    let (radix, start) = match text {
        [b'0', b'x' | b'X', b'0'..=b'9' | b'a'..=b'f' | b'A'..=b'F' | b'.', ..] => (16, 2),
        [b'0', b'b' | b'B', b'0'..=b'9', ..] => (2, 2),
        [b'0', ..] => (8, 0),
        _ => (10, 0),
    };
    let (mut value, mut end, mut wrong_digit) = (Some(0u128), start, None);
    while let Some(&byte) = text.get(end) {
        match char::from(byte).to_digit(radix.max(10)) {
            Some(digit) if digit >= radix => wrong_digit = wrong_digit.or(Some(byte)),
            Some(digit) => value = value.and_then(|value| value.checked_mul(radix.into())?.checked_add(digit.into())),
            None if byte == b'\'' => {}
            None if matches!(byte, b'.' | b'e' | b'E') || radix == 16 && byte | 32 == b'p' => {
                return Err(NumberFault::IsFloating);
            }
            None => break,
        }
        end += 1;
    }
    if let Some(digit) = wrong_digit {
        return Err(NumberFault::Digit(digit, if radix == 8 { "octal" } else { "binary" }));
    }
    let mut integer = Integer { value, is_decimal: radix == 10, unsigned: false, longs: Some(0), imaginary: false };
    let mut suffix = &text[end..];
    while !suffix.is_empty() {
        let has_length = integer.longs != Some(0);
        match suffix {
            [b'u' | b'U', rest @ ..] if !integer.unsigned => (integer.unsigned, suffix) = (true, rest),
            [b'i' | b'I' | b'j' | b'J', rest @ ..] if !integer.imaginary => (integer.imaginary, suffix) = (true, rest),
            [b'l', b'l', rest @ ..] | [b'L', b'L', rest @ ..] if !has_length => {
                (integer.longs, suffix) = (Some(2), rest)
            }
            [b'l' | b'L', rest @ ..] if !has_length => (integer.longs, suffix) = (Some(1), rest),
            [b'w', b'b', rest @ ..] | [b'W', b'B', rest @ ..] if !has_length => (integer.longs, suffix) = (None, rest),
            _ => return Err(NumberFault::Suffix(end)),
        }
    }
    Ok(integer)
}

/// Splits a floating constant into its digits and suffix, or says what is wrong with it.
fn split_floating(text: &str) -> std::result::Result<(&str, &str), &'static str> {
    let is_hexadecimal = text.starts_with("0x") || text.starts_with("0X");
    let (start, radix, marker) = if is_hexadecimal { (2, 16, ['p', 'P']) } else { (0, 10, ['e', 'E']) };
    let mut rest = text[start..].trim_start_matches(|character: char| character.is_digit(radix) || character == '.');
    if text[..text.len() - rest.len()].matches('.').count() > 1 {
        return Err("too many decimal points in number");
    }
    if let Some(exponent) = rest.strip_prefix(marker) {
        let digits = exponent.strip_prefix(['+', '-']).unwrap_or(exponent);
        rest = digits.trim_start_matches(|character: char| character.is_ascii_digit());
        if rest.len() == digits.len() {
            return Err("exponent has no digits");
        }
    } else if is_hexadecimal {
        return Err("a hexadecimal floating constant needs an exponent");
    }
    Ok(text.split_at(text.len() - rest.len()))
}

fn floating_type(suffix: &str) -> Option<Type> {
    const SUFFIXES: &[(&str, Type)] = &[
        ("", Type::DOUBLE),
        ("f", Type::FLOAT),
        ("l", Type::LDOUBLE),
        ("d", Type::DOUBLE),
        ("w", Type::LDOUBLE),
        ("q", Type::FLOAT128),
        ("f32", Type::FLOAT32),
        ("f64", Type::FLOAT64),
        ("f128", Type::FLOAT128),
        ("f32x", Type::FLOAT32X),
        ("f64x", Type::FLOAT64X),
    ];
    SUFFIXES.iter().find(|(known, _)| known.eq_ignore_ascii_case(suffix)).map(|&(_, ty)| ty)
}

impl Checker<'_, '_> {
    pub fn number_literal(&mut self, spelling: Name, span: Span) -> Result<Expr> {
        match parse_integer(self.source.context.names.bytes(spelling)) {
            Ok(integer) => self.integer_literal(&integer, span),
            Err(NumberFault::IsFloating) => self.floating_literal(spelling, span),
            Err(NumberFault::Digit(digit, base)) => {
                Err(self.error(span, ("invalid digit '{}' in {} constant", char::from(digit).to_string(), base)))
            }
            Err(NumberFault::Suffix(start)) => {
                Err(self
                    .error(span, ("invalid suffix '{}' on integer constant", self.text(spelling)[start..].to_owned())))
            }
        }
    }

    /// C17 6.4.4.1p5: the first type in the list that holds the value.
    fn integer_literal(&mut self, integer: &Integer, span: Span) -> Result<Expr> {
        const TYPES: [Type; 6] = [Type::INT, Type::UINT, Type::LONG, Type::ULONG, Type::LLONG, Type::ULLONG];
        let value = integer.value.ok_or_else(|| self.error(span, "integer constant is too large for any type"))?;
        let bits = 128 - value.leading_zeros();
        let ty = if let Some(longs) = integer.longs {
            let allows_unsigned = integer.unsigned || !integer.is_decimal || self.language.standard == Standard::C89;
            let holds = |&ty: &Type| match self.types().is(ty, Class::SIGNED) {
                true => !integer.unsigned && bits < self.types().width(ty),
                false => {
                    allows_unsigned
                        && (ty != Type::UINT || !integer.is_decimal || integer.unsigned)
                        && bits <= self.types().width(ty)
                }
            };
            TYPES[2 * longs..].iter().copied().find(holds).unwrap_or_else(|| self.oversized_integer(bits, span))
        } else {
            let width = bits.max(1) + u32::from(!integer.unsigned);
            self.bit_int_type(width.into(), !integer.unsigned, span)?
        };
        let constant = self.int(value as i128, ty, span);
        Ok(if integer.imaginary { self.imaginary(constant) } else { constant })
    }

    #[cold]
    fn oversized_integer(&mut self, bits: u32, span: Span) -> Type {
        if bits > 64 {
            self.tolerate(Warning::Other, span, "integer constant is too large for its type");
            return Type::ULLONG;
        }
        self.tolerate(Warning::Other, span, "integer constant is so large that it is unsigned");
        if self.types().layout.int128.is_some() { Type::INT128 } else { Type::ULLONG }
    }

    fn floating_literal(&mut self, spelling: Name, span: Span) -> Result<Expr> {
        let text: SmallVec<[u8; 64]> = self.text(spelling).bytes().filter(|&byte| byte != b'\'').collect();
        let (digits, suffix) =
            split_floating(str::from_utf8(&text).unwrap_or_default()).map_err(|fault| self.error(span, fault))?;
        let imaginary = ['i', 'I', 'j', 'J'];
        let real_suffix = suffix.strip_prefix(imaginary).or(suffix.strip_suffix(imaginary));
        let ty = floating_type(real_suffix.unwrap_or(suffix))
            .ok_or_else(|| self.error(span, ("invalid suffix '{}' on floating constant", suffix)))?;
        let value = Real::parse(self.types().float_format(ty), digits)
            .ok_or_else(|| self.error(span, "invalid floating constant"))?;
        if value.is_infinite() {
            self.warn(Warning::Overflow, span, ("floating constant exceeds the range of {}", ty));
        }
        let constant = self.float(value, ty, span);
        Ok(if real_suffix.is_some() { self.imaginary(constant) } else { constant })
    }

    fn element_type(&self, encoding: Encoding) -> Type {
        match encoding {
            Encoding::Utf8 if self.language.standard >= Standard::C23 => Type::UCHAR,
            Encoding::Plain | Encoding::Utf8 => Type::CHAR,
            Encoding::Utf16 => Type::USHORT,
            Encoding::Utf32 => Type::UINT,
            Encoding::Wide => self.types().wchar_t,
        }
    }

    pub fn character_literal(&mut self, spelling: Name, span: Span) -> Result<Expr> {
        let (encoding, text) = unquote(self.source.context.names.bytes(spelling));
        if let (Encoding::Plain, &[byte @ 0..0x80]) = (encoding, text) {
            return Ok(self.node(ExprKind::Int(byte.into()), Type::INT, span));
        }
        let element = self.element_type(encoding);
        let size = self.types().size(element) as usize;
        let (mut bytes, mut faults) = (Vec::new(), Vec::new());
        Decoder { size, big_endian: true, output: &mut bytes, faults: &mut faults, span }.decode(text);
        faults.into_iter().for_each(|fault| _ = self.report(fault));
        let value = bytes.iter().fold(0i128, |value, &byte| (value << 8 | i128::from(byte)) & i128::from(u64::MAX));
        match (bytes.len() / size, encoding) {
            (0, _) => return Err(self.error(span, "empty character constant")),
            (1, Encoding::Plain) => {
                let character = self.int(value, element, span);
                return Ok(self.convert(character, Type::INT));
            }
            (1, _) => {}
            (2..=4, Encoding::Plain) => self.warn(Warning::Multichar, span, "multi-character character constant"),
            (_, Encoding::Plain | Encoding::Wide) => {
                let warning = Diagnostic::warning(Warning::Other, span, "character constant too long for its type");
                self.report(warning.help("a string goes in double quotes"));
            }
            _ => return Err(self.error(span, "character constant too long for its type")),
        }
        Ok(self.int(value, if encoding == Encoding::Plain { Type::INT } else { element }, span))
    }

    /// Joins adjacent string literals.
    pub fn string_literal(&mut self, pieces: &[(Name, Span)]) -> Expr {
        let mut encoding = Encoding::Plain;
        for &(spelling, span) in pieces {
            match unquote(self.source.context.names.bytes(spelling)).0 {
                Encoding::Plain => {}
                other if encoding == Encoding::Plain || encoding == other => encoding = other,
                _ => _ = self.error(span, "string literals with different prefixes cannot be joined"),
            }
        }
        let element = self.element_type(encoding);
        let (size, big_endian) = (self.types().size(element) as usize, self.types().layout.big_endian);
        let (names, mut faults) = (&self.source.context.names, Vec::new());
        let string = self.unit.add_string(size as u8, |output| {
            for &(spelling, span) in pieces {
                Decoder { size, big_endian, output, faults: &mut faults, span }
                    .decode(unquote(names.bytes(spelling)).1);
            }
        });
        faults.into_iter().for_each(|fault| _ = self.report(fault));
        let length = (self.unit.string(string).len() / size) as u64;
        let ty = self.unit.types.array_of(element, Length::Fixed(length));
        self.node_with(ExprKind::String(string), ty, NodeFlags::LVALUE, pieces[0].1)
    }

    /// The bytes, without the terminator, of a narrow string literal or of a pointer to the start of one.
    pub fn literal_text(&self, mut expr: Expr) -> Option<&[u8]> {
        loop {
            match self[expr].kind {
                ExprKind::AddressOf(inner) | ExprKind::Convert(inner) => expr = inner,
                ExprKind::String(string) if self.unit.string_element_size(string) == 1 => {
                    return self.unit.string(string).split_last().map(|(_, text)| text);
                }
                _ => return None,
            }
        }
    }
}
