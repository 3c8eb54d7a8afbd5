//! The values of numbers, character constants and string literals (C17 6.4.4, 6.4.5).

use base::{Name, Span, Standard, Warning};
use preprocess::Token;
use preprocess::literal::{self, Encoding, Integer};
use smallvec::SmallVec;

use super::float::Real;
use crate::check::Checker;
use crate::tree::{Expr, ExprKind};
use crate::types::{Class, Length, Type};
use crate::{Result, Stop};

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
        let text = self.source.context.names.bytes(spelling);
        match literal::integer(text) {
            Ok(integer) => self.integer_literal(&integer, span),
            Err(_) if literal::is_floating(text) => self.floating_literal(spelling, span),
            Err(fault) => Err(self.error(span, fault)),
        }
    }

    fn integer_literal(&mut self, integer: &Integer, span: Span) -> Result<Expr> {
        if integer.is_binary {
            self.since(Standard::C23, span, "binary constants");
        }
        let bits = 128 - integer.value.leading_zeros();
        let ty = match integer.is_bit_precise {
            true => {
                self.bit_int_type((bits.max(1) + u32::from(!integer.is_unsigned)).into(), !integer.is_unsigned, span)?
            }
            false => self.integer_type(integer, bits).unwrap_or_else(|| self.oversized_integer(bits, span)),
        };
        let constant = self.int(integer.value as i128, ty, span);
        Ok(if integer.is_imaginary { self.imaginary(constant) } else { constant })
    }

    /// C17 6.4.4.1p5: the first type in the list that holds the value.
    fn integer_type(&self, integer: &Integer, bits: u32) -> Option<Type> {
        const TYPES: [Type; 6] = [Type::INT, Type::UINT, Type::LONG, Type::ULONG, Type::LLONG, Type::ULLONG];
        let is_c89 = self.language.standard == Standard::C89;
        let allows_unsigned = |ty| integer.is_unsigned || !integer.is_decimal || is_c89 && ty != Type::UINT;
        let holds = |&ty: &Type| match self.types().is(ty, Class::SIGNED) {
            true => !integer.is_unsigned && bits < self.types().width(ty),
            false => allows_unsigned(ty) && bits <= self.types().width(ty),
        };
        TYPES[2 * usize::from(integer.longs)..].iter().copied().find(holds)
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

    pub fn character_literal(&mut self, token: Token) -> Result<Expr> {
        if let &[b'\'', byte @ 0..0x80, b'\''] = self.source.context.names.bytes(token.name()) {
            return Ok(self.node(ExprKind::Int(byte.into()), Type::INT, token.span));
        }
        let (ty, value) = match literal::character(&mut self.source.context, token).ok_or(Stop)? {
            (Encoding::Plain, value) => (Type::INT, value),
            (encoding, value) => (self.element_type(encoding), value),
        };
        Ok(self.int(value.into(), ty, token.span))
    }

    /// Joins adjacent string literals.
    pub fn string_literal(&mut self, mut pieces: &[Token]) -> Expr {
        /// In bytes of source. Only macros make more.
        const LONGEST_JOINED: usize = 1 << 28;
        let names = &self.source.context.names;
        if pieces[1..].iter().map(|piece| names.bytes(piece.name()).len()).sum::<usize>() > LONGEST_JOINED {
            self.error(pieces[0].span, ("joined string literals may have at most {} MiB", LONGEST_JOINED >> 20));
            pieces = &pieces[..1];
        }
        let mut encoding = Encoding::Plain;
        for piece in pieces {
            match Encoding::of(self.source.context.names.bytes(piece.name())) {
                Encoding::Plain => {}
                other if encoding == Encoding::Plain || encoding == other => encoding = other,
                _ => _ = self.error(piece.span, "string literals with different prefixes cannot be joined"),
            }
        }
        let (element, context) = (self.element_type(encoding), &mut self.source.context);
        let (size, big_endian) = (usize::from(encoding.unit_size(&context.layout)), context.layout.big_endian);
        let string = self.unit.add_string(size as u8, |bytes| {
            for &piece in pieces {
                match context.names.bytes(piece.name()) {
                    [b'"', text @ .., b'"'] if size == 1 && !text.contains(&b'\\') => bytes.extend_from_slice(text),
                    _ if size == 1 => literal::units(context, piece, encoding, |unit| bytes.push(unit as u8)),
                    _ if big_endian => {
                        literal::units(context, piece, encoding, |unit| bytes.extend(&unit.to_be_bytes()[4 - size..]))
                    }
                    _ => literal::units(context, piece, encoding, |unit| bytes.extend(&unit.to_le_bytes()[..size])),
                }
            }
        });
        let length = (self.unit.string(string).len() / size) as u64;
        let ty = self.unit.types.array_of(element, Length::Fixed(length));
        self.lvalue(ExprKind::String(string), ty, pieces[0].span)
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
