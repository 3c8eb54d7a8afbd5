//! Checks the arguments of `printf` and `scanf` against their format (C17 7.21.6).

use base::{Span, Warning};

use crate::List;
use crate::builtin::library;
use crate::check::Checker;
use crate::tree::Expr;
use crate::types::{Class, Type, Types};
use crate::unit::{Entity, FormatStyle, Traits};

/// What a conversion takes from the arguments. Signedness is not compared.
#[derive(Clone, Copy)]
enum Wanted {
    Value(Type),
    /// A pointer to characters that are read.
    Text(Type),
    /// A pointer through which a value is stored.
    Output(Type),
    AnyPointer,
}

/// Reads one conversion specification at a time.
struct Scanner<'s> {
    rest: &'s [u8],
    types: &'s Types,
    void_pointer: Type,
    wanted: Vec<Wanted>,
}

enum Fault {
    /// It uses an extension that we do not follow, such as numbered arguments.
    Unchecked,
    Unfinished,
    Unknown(u8),
}

impl Scanner<'_> {
    fn skip(&mut self, belongs: impl Fn(u8) -> bool) {
        self.rest = &self.rest[self.rest.iter().take_while(|&&byte| belongs(byte)).count()..];
    }

    fn eat(&mut self, text: &[u8]) -> bool {
        self.rest.strip_prefix(text).inspect(|rest| self.rest = rest).is_some()
    }

    fn letter(&mut self) -> Result<u8, Fault> {
        match self.rest.split_off_first() {
            None => Err(Fault::Unfinished),
            Some(b'$' | b'w' | b'H' | b'D' | b'C' | b'S' | b'0'..=b'9') => Err(Fault::Unchecked),
            Some(&letter) => Ok(letter),
        }
    }

    /// The integer type that the length modifier asks for.
    fn length(&mut self) -> Type {
        let (size, widest) = (self.types.ptrdiff_t, self.types.integer_of_size(8, true).unwrap_or(Type::LLONG));
        let rows: [(&[u8], Type); 10] = [
            (b"hh", Type::SCHAR),
            (b"h", Type::SHORT),
            (b"ll", Type::LLONG),
            (b"l", Type::LONG),
            (b"L", Type::LLONG),
            (b"q", Type::LLONG),
            (b"j", widest),
            (b"z", size),
            (b"Z", size),
            (b"t", size),
        ];
        rows.into_iter().find(|(text, _)| self.eat(text)).map_or(Type::INT, |(_, ty)| ty)
    }

    fn width(&mut self) {
        if self.eat(b"*") {
            return self.wanted.push(Wanted::Value(Type::INT));
        }
        self.skip(|byte| byte.is_ascii_digit());
    }

    fn printf(&mut self) -> Result<(), Fault> {
        self.skip(|byte| b"-+ #0'I".contains(&byte));
        self.width();
        if self.eat(b".") {
            self.width();
        }
        let length = self.length();
        let wanted = match self.letter()? {
            b'%' | b'm' => return Ok(()),
            b'd' | b'i' | b'o' | b'u' | b'x' | b'X' | b'b' | b'B' => Wanted::Value(self.types.promote(length)),
            b'c' => Wanted::Value(Type::INT),
            letter if b"aAeEfFgG".contains(&letter) => {
                Wanted::Value(if length == Type::LLONG { Type::LDOUBLE } else { Type::DOUBLE })
            }
            b's' => Wanted::Text(if length == Type::LONG { self.types.wchar_t } else { Type::CHAR }),
            b'p' => Wanted::AnyPointer,
            b'n' => Wanted::Output(length),
            letter => return Err(Fault::Unknown(letter)),
        };
        self.wanted.push(wanted);
        Ok(())
    }

    fn scanf(&mut self) -> Result<(), Fault> {
        let is_suppressed = self.eat(b"*");
        self.skip(|byte| byte.is_ascii_digit() || byte == b'\'');
        let (allocates, length) = (self.eat(b"m"), self.length());
        let stored = match self.letter()? {
            b'%' => return Ok(()),
            _ if allocates => return Err(Fault::Unchecked),
            b'd' | b'i' | b'o' | b'u' | b'x' | b'X' | b'b' | b'n' => length,
            letter if b"aAeEfFgG".contains(&letter) => match length {
                Type::LONG => Type::DOUBLE,
                Type::LLONG => Type::LDOUBLE,
                _ => Type::FLOAT,
            },
            letter @ (b's' | b'c' | b'[') => {
                if letter == b'[' {
                    _ = (self.eat(b"^"), self.eat(b"]"));
                    self.skip(|byte| byte != b']');
                    self.letter()?;
                }
                if length == Type::LONG { self.types.wchar_t } else { Type::CHAR }
            }
            b'p' => self.void_pointer,
            letter => return Err(Fault::Unknown(letter)),
        };
        self.wanted.extend((!is_suppressed).then_some(Wanted::Output(stored)));
        Ok(())
    }
}

impl Checker<'_, '_> {
    pub fn lint_format(&mut self, function: Entity, arguments: List<Expr>) {
        let info = &self.unit.entities[function];
        let is_library = self.language.builtins && self.language.hosted && !info.has(Traits::INTERNAL);
        let by_name = || library::find(self.text(info.name)).and_then(library::Row::format).filter(|_| is_library);
        let Some(format) = self.unit.details(function).format.or_else(by_name) else { return };
        let arguments = self.body.arguments[arguments].to_vec();
        let from = |position: u16| arguments.get(usize::from(position).checked_sub(1)?..);
        let (Some(&[string, ..]), Some(values)) = (from(format.string), from(format.first)) else { return };
        if let Some(text) = self.literal_text(string).map(<[u8]>::to_vec) {
            self.check_format(
                format.style,
                &text[..memchr::memchr(0, &text).unwrap_or(text.len())],
                values,
                self[string].span,
            );
        }
    }

    fn check_format(&mut self, style: FormatStyle, mut text: &[u8], values: &[Expr], span: Span) {
        let mut values = values.iter();
        while let Some(percent) = memchr::memchr(b'%', text) {
            let mut scanner = Scanner {
                rest: &text[percent + 1..],
                types: self.types(),
                void_pointer: self.known.void_pointer,
                wanted: Vec::new(),
            };
            let result = if style == FormatStyle::Printf { scanner.printf() } else { scanner.scanf() };
            let (end, wanted) = (text.len() - scanner.rest.len(), scanner.wanted);
            let conversion = text[percent..end].escape_ascii().to_string();
            match result {
                Ok(()) => text = &text[end..],
                Err(Fault::Unchecked) => return,
                Err(Fault::Unfinished) => {
                    return self.warn(Warning::Format, span, ("the format ends inside '{}'", conversion));
                }
                Err(Fault::Unknown(letter)) => {
                    return self.warn(
                        Warning::Format,
                        span,
                        ("unknown conversion type character '{}' in format", letter.escape_ascii().to_string()),
                    );
                }
            }
            for wanted in wanted {
                let expected = self.wanted_type(wanted);
                let Some(&value) = values.next() else {
                    return self.warn(
                        Warning::Format,
                        span,
                        ("format '{}' expects a matching {} argument", conversion, expected),
                    );
                };
                if !self.suits(wanted, self[value].ty) {
                    let message = "format '{}' expects an argument of type {}, but this has type {}";
                    self.warn(
                        Warning::Format,
                        self[value].span,
                        (message, conversion.as_str(), expected, self[value].ty.unqualified()),
                    );
                }
            }
        }
        if let Some(&extra) = values.next() {
            self.warn(Warning::FormatExtraArgs, self[extra].span, "too many arguments for format");
        }
    }

    fn wanted_type(&mut self, wanted: Wanted) -> Type {
        match wanted {
            Wanted::Value(ty) => ty,
            Wanted::Text(target) | Wanted::Output(target) => self.unit.types.pointer_to(target),
            Wanted::AnyPointer => self.known.void_pointer,
        }
    }

    fn suits(&mut self, wanted: Wanted, given: Type) -> bool {
        let (is_pointer, target) = (self.types().is(given, Class::POINTER), self.types().inner(given));
        match wanted {
            Wanted::Value(ty) => self.is_alike(ty, given),
            Wanted::Text(ty) => is_pointer && self.is_alike(ty, target),
            Wanted::Output(ty) => is_pointer && self.is_alike(ty, target) && !target.is_const(),
            Wanted::AnyPointer => is_pointer,
        }
    }

    fn is_alike(&mut self, wanted: Type, given: Type) -> bool {
        let (types, both) = (self.types(), self.types().class(wanted) & self.types().class(given));
        if both.contains(Class::INTEGER) && !types.is(given, Class::BIT_PRECISE) {
            return self.unit.types.unsigned_partner(wanted) == self.unit.types.unsigned_partner(given);
        }
        both.intersects(Class::SCALAR) && types.size(wanted) == types.size(given)
    }
}
