//! The values of integer constants, character constants and string literals, for `#if` and the parser alike.

use base::{Context, DataLayout, Diagnostic, Standard, Warning};

use crate::Token;
use crate::scan::{first_character, universal_name};

/// An integer constant (C17 6.4.4.1), before it is given a type.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Integer {
    /// Saturates.
    pub value: u128,
    pub is_decimal: bool,
    pub is_binary: bool,
    pub is_unsigned: bool,
    /// How many `l` the suffix has.
    pub longs: u8,
    /// The suffix `wb`.
    pub is_bit_precise: bool,
    pub is_imaginary: bool,
}

/// Whether a preprocessing number has a point or an exponent.
pub fn is_floating(spelling: &[u8]) -> bool {
    let exponent = if matches!(spelling, [b'0', b'x' | b'X', ..]) { b'p' } else { b'e' };
    spelling.iter().any(|&byte| byte == b'.' || byte.to_ascii_lowercase() == exponent)
}

pub fn integer(spelling: &[u8]) -> Result<Integer, String> {
    let (radix, mut rest) = match spelling {
        [b'0', b'x' | b'X', digit, ..] if digit.is_ascii_hexdigit() => (16, &spelling[2..]),
        [b'0', b'b' | b'B', b'0' | b'1', ..] => (2, &spelling[2..]),
        [b'0', ..] => (8, spelling),
        _ => (10, spelling),
    };
    let mut integer = Integer { is_decimal: radix == 10, is_binary: radix == 2, ..Integer::default() };
    while let [b'\'', byte, after @ ..] | [byte, after @ ..] = rest
        && let Some(digit) = char::from(*byte).to_digit(radix.max(10))
    {
        if digit >= radix {
            return Err(format!("invalid digit '{digit}' in {} constant", if radix == 8 { "octal" } else { "binary" }));
        }
        integer.value = integer.value.saturating_mul(radix.into()).saturating_add(digit.into());
        rest = after;
    }
    let suffix = rest;
    while !rest.is_empty() {
        let is_sized = integer.longs > 0 || integer.is_bit_precise;
        match rest {
            [b'u' | b'U', after @ ..] if !integer.is_unsigned => (integer.is_unsigned, rest) = (true, after),
            [b'i' | b'I' | b'j' | b'J', after @ ..] if !integer.is_imaginary => {
                (integer.is_imaginary, rest) = (true, after)
            }
            [b'l', b'l', after @ ..] | [b'L', b'L', after @ ..] if !is_sized => (integer.longs, rest) = (2, after),
            [b'l' | b'L', after @ ..] if !is_sized => (integer.longs, rest) = (1, after),
            [b'w', b'b', after @ ..] | [b'W', b'B', after @ ..] if !is_sized => {
                (integer.is_bit_precise, rest) = (true, after)
            }
            _ => return Err(format!("invalid suffix '{}' on integer constant", String::from_utf8_lossy(suffix))),
        }
    }
    Ok(integer)
}

/// What the prefix of a quoted literal says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Plain,
    Utf8,
    Utf16,
    Utf32,
    Wide,
}

impl Encoding {
    pub fn of(spelling: &[u8]) -> Encoding {
        match spelling {
            [b'u', b'8', ..] => Encoding::Utf8,
            [b'u', ..] => Encoding::Utf16,
            [b'U', ..] => Encoding::Utf32,
            [b'L', ..] => Encoding::Wide,
            _ => Encoding::Plain,
        }
    }

    /// The size of one code unit in bytes.
    pub fn unit_size(self, layout: &DataLayout) -> u8 {
        match self {
            Encoding::Plain | Encoding::Utf8 => 1,
            Encoding::Utf16 => 2,
            Encoding::Utf32 => 4,
            Encoding::Wide => layout.int.size,
        }
    }
}

/// One element of a quoted literal.
enum Element {
    /// A numeric escape, or a byte of the source: one code unit as it stands.
    Unit(u64),
    Character(char),
}

/// Passes each code unit of a character constant or string literal to `push`, without a terminator. `encoding` is
/// that of the whole concatenation, which may be wider than the token's own.
pub fn units(context: &mut Context, token: Token, encoding: Encoding, mut push: impl FnMut(u32)) {
    let Context { names, sources, diagnostics, layout, language, .. } = context;
    let mut report = |diagnostic| diagnostics.report(diagnostic, sources);
    let (spelling, size) = (names.bytes(token.name()), encoding.unit_size(layout));
    let open = spelling.iter().position(|byte| matches!(byte, b'"' | b'\'')).unwrap_or(0);
    let mut rest = &spelling[open + 1..spelling.len() - 1];
    while let [first, ..] = *rest {
        let (element, len) = match first {
            b'\\' => escape(rest, token, language.standard, &mut report),
            0x80..
                if size > 1
                    && let Some(wide) = first_character(rest) =>
            {
                (Element::Character(wide), wide.len_utf8())
            }
            _ => (Element::Unit(first.into()), 1),
        };
        rest = &rest[len..];
        match (element, size) {
            (Element::Unit(unit), _) => {
                let largest = (1 << (8 * size)) - 1;
                if unit > largest {
                    report(Diagnostic::pedantic(Warning::Other, token.span, "escape sequence out of range"));
                }
                push((unit & largest) as u32);
            }
            (Element::Character(character), 1) => {
                character.encode_utf8(&mut [0; 4]).bytes().for_each(|unit| push(unit.into()))
            }
            (Element::Character(character), 2) => {
                character.encode_utf16(&mut [0; 2]).iter().for_each(|&unit| push(unit.into()))
            }
            (Element::Character(character), _) => push(character.into()),
        }
    }
}

/// The escape sequence that `text` starts with, and its length (C17 6.4.4.4).
fn escape(text: &[u8], token: Token, standard: Standard, report: &mut impl FnMut(Diagnostic)) -> (Element, usize) {
    let number = |start: usize, radix: u32, most: usize| {
        let digits = text[start..].iter().take(most).map_while(|&byte| char::from(byte).to_digit(radix));
        // Bits that leave the top stay set above any unit's range.
        digits.fold((0_u64, start), |(value, len), digit| {
            let value = value * u64::from(radix) + u64::from(digit);
            (value & 0xffff_ffff | u64::from(value > 0xffff_ffff) << 32, len + 1)
        })
    };
    let (unit, len) = match text[1] {
        b'0'..=b'7' => number(1, 8, 3),
        b'x' if text.get(2).is_some_and(u8::is_ascii_hexdigit) => number(2, 16, usize::MAX),
        b'x' => {
            report(Diagnostic::error(token.span, "\\x used with no following hex digits"));
            (0, 2)
        }
        b'u' | b'U' => match universal_name(text) {
            // C17 6.4.3p2.
            Some((character, len))
                if character >= '\u{a0}' || "$@`".contains(character) || standard >= Standard::C23 =>
            {
                return (Element::Character(character), len);
            }
            _ => {
                report(Diagnostic::error(token.span, "incomplete or invalid universal character name"));
                (0, 2)
            }
        },
        letter if let Some(index) = b"abtnvfr".iter().position(|&known| known == letter) => (7 + index as u64, 2),
        b'e' | b'E' => {
            report(Diagnostic::pedantic(Warning::Pedantic, token.span, "non-ISO-standard escape sequence '\\e'"));
            (0x1b, 2)
        }
        itself @ (b'\\' | b'\'' | b'"' | b'?') => (itself.into(), 2),
        other => {
            // gcc has always let these pass, for the sake of editors that match brackets.
            let warning = if b"({[%".contains(&other) { Warning::Pedantic } else { Warning::Other };
            report(Diagnostic::pedantic(
                warning,
                token.span,
                format!("unknown escape sequence '\\{}'", other.escape_ascii()),
            ));
            (other.into(), 2)
        }
    };
    (Element::Unit(unit), len)
}

/// The prefix and value of a character constant, or `None` after an error.
pub fn character(context: &mut Context, token: Token) -> Option<(Encoding, i64)> {
    let (encoding, layout) = (Encoding::of(context.names.bytes(token.name())), context.layout);
    let (mut count, mut last, mut packed) = (0, 0, 0_i64);
    units(context, token, encoding, |unit| (count, last, packed) = (count + 1, unit, packed << 8 | i64::from(unit)));
    let as_signed = |value: i64, size: u8| value << (64 - 8 * size) >> (64 - 8 * size);
    let fault = match (count, encoding) {
        (0, _) => Some(Diagnostic::error(token.span, "empty character constant")),
        (1, _) => None,
        (_, Encoding::Utf8) => Some(Diagnostic::error(token.span, "character constant too long for its type")),
        (_, Encoding::Plain) if count <= usize::from(layout.int.size) => {
            Some(Diagnostic::warning(Warning::Multichar, token.span, "multi-character character constant"))
        }
        _ => Some(Diagnostic::warning(Warning::Other, token.span, "character constant too long for its type")),
    };
    if let Some(fault) = fault {
        context.report(if count > 1 { fault.help("a string is written in double quotes") } else { fault });
    }
    let value = match encoding {
        Encoding::Plain if count > 1 => as_signed(packed, layout.int.size),
        Encoding::Plain if layout.char_is_signed => as_signed(packed, 1),
        Encoding::Wide if layout.wchar_is_signed => as_signed(last.into(), encoding.unit_size(&layout)),
        _ => last.into(),
    };
    (count > 0).then_some((encoding, value))
}
