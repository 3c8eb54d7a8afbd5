//! Declaration specifiers (C17 6.7.1 to 6.7.5) and type names (6.7.7).

use base::{Name, Span, Standard, Warning};
use preprocess::{Token, TokenKind};

use super::Parser;
use super::declarator::Position;
use crate::Result;
use crate::builtin::library;
use crate::check::attribute::{Attributes, Valued};
use crate::check::declare::Storage;
use crate::check::scope::{Meaning, Space};
use crate::tree::Expr;
use crate::types::{Class, Qualifiers, Type};

/// Where the type in the specifiers came from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Written,
    /// Written as `struct`, `union` or `enum`.
    Tag,
    /// There was none, so it is `int`.
    Implicit,
    /// It is to be taken from the initialiser.
    Inferred,
    /// An unknown name, which has been reported.
    Unknown,
}

#[derive(Clone, Copy)]
pub struct Specifiers {
    pub ty: Type,
    pub attributes: Attributes,
    pub storage: Storage,
    pub origin: Origin,
    /// The `typedef` name that gave the type, or the empty name.
    pub typedef: Name,
    pub span: Span,
}

/// The type specifiers seen so far: a bit for each keyword that modifies, and at most one base type.
#[derive(Clone, Copy, Default)]
struct TypeWords {
    modifiers: u8,
    base: Option<Type>,
    /// The base is a keyword, so it may be modified.
    is_keyword: bool,
    bit_int_width: Option<i16>,
}

const SHORT: u8 = 1;
const LONG: u8 = 2;
const LONG_LONG: u8 = 4;
const SIGNED: u8 = 8;
const UNSIGNED: u8 = 16;
const COMPLEX: u8 = 32;

impl TypeWords {
    fn is_empty(self) -> bool {
        self.base.is_none() && self.modifiers == 0
    }

    /// C17 6.7.2p2, without `_Complex`.
    fn real_type(self) -> Option<Type> {
        let (length, sign) = (self.modifiers & (SHORT | LONG | LONG_LONG), self.modifiers & (SIGNED | UNSIGNED));
        let pick =
            |signed, unsigned| (sign != SIGNED | UNSIGNED).then_some(if sign == UNSIGNED { unsigned } else { signed });
        match (self.base.unwrap_or(if self.modifiers == COMPLEX { Type::DOUBLE } else { Type::INT }), length) {
            _ if self.base.is_some() && !self.is_keyword => None,
            (Type::INT, 0) => pick(Type::INT, Type::UINT),
            (Type::INT, SHORT) => pick(Type::SHORT, Type::USHORT),
            (Type::INT, LONG) => pick(Type::LONG, Type::ULONG),
            (Type::INT, _) if length == LONG | LONG_LONG => pick(Type::LLONG, Type::ULLONG),
            (Type::CHAR, 0) if sign != 0 => pick(Type::SCHAR, Type::UCHAR),
            (Type::INT128, 0) => pick(Type::INT128, Type::UINT128),
            (Type::DOUBLE, LONG) if sign == 0 => Some(Type::LDOUBLE),
            (base, 0) if sign == 0 => Some(base),
            _ => None,
        }
    }
}

fn keyword_type(kind: TokenKind) -> Option<Type> {
    Some(match kind {
        TokenKind::Void => Type::VOID,
        TokenKind::Bool => Type::BOOL,
        TokenKind::Char => Type::CHAR,
        TokenKind::Int => Type::INT,
        TokenKind::Float => Type::FLOAT,
        TokenKind::Double => Type::DOUBLE,
        TokenKind::Int128 => Type::INT128,
        TokenKind::Float32 => Type::FLOAT32,
        TokenKind::Float64 => Type::FLOAT64,
        TokenKind::Float128 => Type::FLOAT128,
        TokenKind::Float32x => Type::FLOAT32X,
        TokenKind::Float64x => Type::FLOAT64X,
        _ => return None,
    })
}

pub fn qualifier(kind: TokenKind) -> Option<Qualifiers> {
    Some(match kind {
        TokenKind::Const => Qualifiers::CONST,
        TokenKind::Volatile => Qualifiers::VOLATILE,
        TokenKind::Restrict => Qualifiers::RESTRICT,
        TokenKind::Atomic => Qualifiers::ATOMIC,
        _ => return None,
    })
}

fn storage_class(kind: TokenKind) -> Option<Storage> {
    Some(match kind {
        TokenKind::Typedef => Storage::TYPEDEF,
        TokenKind::Extern => Storage::EXTERN,
        TokenKind::Static => Storage::STATIC,
        TokenKind::Auto => Storage::AUTO,
        TokenKind::Register => Storage::REGISTER,
        TokenKind::ThreadLocal => Storage::THREAD_LOCAL,
        TokenKind::Constexpr => Storage::CONSTEXPR,
        TokenKind::Inline => Storage::INLINE,
        TokenKind::Noreturn => Storage::NORETURN,
        _ => return None,
    })
}

impl Parser<'_, '_> {
    #[inline]
    pub(super) fn starts_type_name(&self, token: Token) -> bool {
        match token.kind {
            TokenKind::Identifier => self.check.typedef_named(token.name()).is_some(),
            kind => (TokenKind::Const..=TokenKind::Attribute).contains(&kind),
        }
    }

    #[inline]
    pub(super) fn at_type_name(&self) -> bool {
        self.starts_type_name(self.token)
    }

    #[inline]
    pub(super) fn at_specifiers(&self) -> bool {
        (TokenKind::Typedef..=TokenKind::AutoType).contains(&self.token.kind) || self.at_type_name()
    }

    /// Whether the current identifier, which names no type, was surely meant to.
    pub(super) fn at_unknown_type(&mut self) -> bool {
        match self.peek().kind {
            _ if self.at_object_word() => false,
            TokenKind::Identifier | TokenKind::Const | TokenKind::Int | TokenKind::Char | TokenKind::Void => true,
            TokenKind::Star => matches!(self.check.lookup(self.token.name()), None | Some(Meaning::Invalid)),
            _ => false,
        }
    }

    pub(super) fn specifiers(&mut self) -> Result<Specifiers> {
        let span = self.token.span;
        let mut found = Specifiers {
            ty: Type::INT,
            attributes: Attributes::default(),
            storage: Storage::empty(),
            origin: Origin::Written,
            typedef: Name::EMPTY,
            span,
        };
        let (mut words, mut qualifiers) = (TypeWords::default(), Qualifiers::empty());
        loop {
            let kind = self.token.kind;
            match kind {
                TokenKind::Identifier if words.is_empty() => match self.check.typedef_named(self.token.name()) {
                    Some(ty) => (words.base, found.typedef) = (Some(ty), self.token.name()),
                    None if self.at_unknown_type() => self.unknown_type(&mut found, &mut words),
                    None => break,
                },
                TokenKind::LeftBracket if self.at_standard_attributes() => {
                    self.attributes(&mut found.attributes)?;
                    continue;
                }
                _ if !(TokenKind::Typedef..=TokenKind::Attribute).contains(&kind) => break,
                TokenKind::Const => qualifiers |= Qualifiers::CONST,
                TokenKind::Extern | TokenKind::Static if found.storage.is_empty() => {
                    found.storage = storage_class(kind).unwrap_or_default()
                }
                TokenKind::Void | TokenKind::Char | TokenKind::Int | TokenKind::Double if words.base.is_none() => {
                    (words.base, words.is_keyword) = (keyword_type(kind), true);
                }
                TokenKind::Unsigned if words.modifiers & UNSIGNED == 0 => words.modifiers |= UNSIGNED,
                TokenKind::Long if words.modifiers & LONG == 0 => words.modifiers |= LONG,
                _ => {
                    if !self.other_specifier(&mut found, &mut words, &mut qualifiers)? {
                        break;
                    }
                    continue;
                }
            }
            self.advance();
        }
        let ty = match words.base {
            Some(ty) if words.modifiers == 0 && words.bit_int_width.is_none() => ty,
            _ => self.combined_type(words, &mut found)?,
        };
        found.ty = self.check.qualify(ty, qualifiers, span);
        Ok(found)
    }

    /// Reads one specifier, and says whether more may follow.
    #[inline(never)]
    fn other_specifier(
        &mut self,
        found: &mut Specifiers,
        words: &mut TypeWords,
        qualifiers: &mut Qualifiers,
    ) -> Result<bool> {
        let (kind, span) = (self.token.kind, self.token.span);
        let is_atomic_type = kind == TokenKind::Atomic && self.peek().kind == TokenKind::LeftParen;
        if let Some(qualifier) = qualifier(kind).filter(|_| !is_atomic_type) {
            *qualifiers |= qualifier;
        } else if let Some(storage) = storage_class(kind) {
            self.add_storage(&mut found.storage, storage, span);
        } else if let Some(modifier) = self.modifier(kind, words.modifiers, span)? {
            words.modifiers |= modifier;
        } else if kind == TokenKind::Attribute {
            return self.attributes(&mut found.attributes).map(|()| true);
        } else if kind == TokenKind::Alignas {
            return self.alignment_specifier(&mut found.attributes).map(|()| true);
        } else if words.base.is_none() {
            return self.base_type(found, words).map(|()| true);
        } else if found.origin == Origin::Tag {
            // The usual cause is a `;` left out after the closing brace.
            return Ok(false);
        } else {
            return Err(self.check.error(span, "two or more data types in declaration specifiers"));
        }
        self.advance();
        Ok(true)
    }

    fn modifier(&mut self, kind: TokenKind, present: u8, span: Span) -> Result<Option<u8>> {
        let modifier = match kind {
            TokenKind::Short => SHORT,
            TokenKind::Long if present & LONG == 0 => LONG,
            TokenKind::Long => LONG_LONG,
            TokenKind::Signed => SIGNED,
            TokenKind::Unsigned => UNSIGNED,
            TokenKind::Complex => COMPLEX,
            _ => return Ok(None),
        };
        if modifier & (LONG_LONG | COMPLEX) != 0 {
            self.check.since(Standard::C99, span, if modifier == COMPLEX { "complex types" } else { "'long long'" });
        }
        if present & modifier != 0 {
            Err(self.check.error(span, ("one '{}' too many", kind.text())))
        } else {
            Ok(Some(modifier))
        }
    }

    /// C17 6.7.1p2.
    fn add_storage(&mut self, storage: &mut Storage, new: Storage, span: Span) {
        let mut companions = Storage::INLINE | Storage::NORETURN;
        companions |= match new {
            Storage::INLINE | Storage::NORETURN => Storage::all(),
            Storage::THREAD_LOCAL => Storage::STATIC | Storage::EXTERN,
            Storage::EXTERN => Storage::THREAD_LOCAL,
            Storage::STATIC => Storage::THREAD_LOCAL | Storage::CONSTEXPR,
            Storage::CONSTEXPR => Storage::STATIC | Storage::REGISTER | Storage::AUTO,
            Storage::REGISTER | Storage::AUTO => Storage::CONSTEXPR,
            _ => Storage::empty(),
        };
        let may_infer = self.check.language.standard >= Standard::C23 && (*storage ^ new).contains(Storage::AUTO);
        let clashing = *storage - companions;
        if !clashing.is_empty() && !may_infer {
            self.check.error(span, ("multiple storage classes: '{}' after '{}'", new.keyword(), clashing.keyword()));
            return;
        }
        *storage |= new;
    }

    #[inline(never)]
    fn base_type(&mut self, found: &mut Specifiers, words: &mut TypeWords) -> Result<()> {
        let (kind, span) = (self.token.kind, self.token.span);
        if let TokenKind::Struct | TokenKind::Union | TokenKind::Enum = kind {
            let stands_alone = found.storage.is_empty() && found.span == span;
            found.origin = Origin::Tag;
            words.base = Some(self.nested(|parser| parser.tagged_type(stands_alone))?);
            return Ok(());
        }
        self.advance();
        words.is_keyword = keyword_type(kind).is_some() || kind == TokenKind::BitInt;
        words.base = Some(match kind {
            TokenKind::Int128 if self.check.types().layout.int128.is_none() => {
                return Err(self.check.error(span, "'__int128' is not supported on this target"));
            }
            TokenKind::Float128 if !self.check.types().layout.has_float128 => {
                return Err(self.check.error(span, "'_Float128' is not supported on this target"));
            }
            TokenKind::AutoType => {
                found.origin = Origin::Inferred;
                Type::INT
            }
            TokenKind::BitInt => {
                let width = self.in_parentheses(Self::constant_expression)?;
                words.bit_int_width =
                    Some(self.check.integer_constant(width, "the width of a '_BitInt'")?.clamp(0, 1000) as i16);
                Type::INT
            }
            TokenKind::Atomic => {
                self.check.since(Standard::C11, span, "'_Atomic'");
                let ty = self.in_parentheses(Self::type_name)?;
                self.check.atomic_type(ty, span)
            }
            TokenKind::Typeof => self.in_parentheses(Self::typeof_operand)?,
            TokenKind::TypeofUnqual => self.in_parentheses(Self::typeof_operand)?.unqualified(),
            TokenKind::Decimal => return Err(self.check.unsupported(span, "decimal floating types")),
            _ => keyword_type(kind).ok_or_else(|| self.check.unsupported(span, ("'{}'", kind.text())))?,
        });
        Ok(())
    }

    pub(super) fn in_parentheses<T>(&mut self, rule: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect(TokenKind::LeftParen)?;
        let result = self.nested(rule)?;
        self.expect(TokenKind::RightParen)?;
        Ok(result)
    }

    fn typeof_operand(&mut self) -> Result<Type> {
        if self.at_type_name() {
            return self.type_name();
        }
        let operand = self.unevaluated_if(true, Self::expression)?;
        self.check.type_of(operand)
    }

    /// alignment-specifier = "_Alignas" "(" (type-name | constant-expression) ")"
    fn alignment_specifier(&mut self, attributes: &mut Attributes) -> Result<()> {
        let span = self.advance();
        self.check.since(Standard::C11, span, "'_Alignas'");
        let align = self.in_parentheses(|parser| match parser.at_type_name() {
            true => parser.type_name().and_then(|ty| parser.check.align_of_type(ty, span)),
            false => parser.constant_expression(),
        })?;
        let align = self.check.alignment(align)?;
        self.check.add_valued(attributes, Valued::Alignas(align), span);
        Ok(())
    }

    #[inline(never)]
    fn combined_type(&mut self, words: TypeWords, found: &mut Specifiers) -> Result<Type> {
        let span = found.span;
        if words.is_empty() {
            let infers = found.storage.contains(Storage::AUTO) && self.check.language.standard >= Standard::C23;
            found.storage.set(Storage::AUTO, found.storage.contains(Storage::AUTO) && !infers);
            found.origin = if infers { Origin::Inferred } else { Origin::Implicit };
            return Ok(Type::INT);
        }
        let real = match (words.real_type(), words.bit_int_width) {
            (Some(ty @ (Type::INT | Type::UINT)), Some(width)) => {
                self.check.bit_int_type(width.into(), ty == Type::INT, span)?
            }
            (Some(ty), None) if ty != Type::VOID && ty != Type::BOOL => ty,
            _ => return Err(self.check.error(span, "invalid combination of type specifiers")),
        };
        if words.modifiers & COMPLEX == 0 {
            return Ok(real);
        } else if words.base.is_none() || self.check.types().is(real, Class::INTEGER) {
            self.check.pedantic(span, "ISO C allows '_Complex' only with 'float', 'double' or 'long double'");
        }
        Ok(self.check.unit.types.complex_of(real))
    }

    #[cold]
    fn unknown_type(&mut self, found: &mut Specifiers, words: &mut TypeWords) {
        const KEYWORDS: &[&str] = &[
            "int", "char", "void", "float", "double", "long", "short", "unsigned", "struct", "const", "static",
            "typedef", "return",
        ];
        if self.at_class(false) {
            self.refuse_class();
        }
        let (name, span, check) = (self.token.name(), self.token.span, &mut self.check);
        (found.origin, words.base) = (Origin::Unknown, Some(Type::INT));
        let message = ("unknown type name {}", name);
        if check.lookup(name) == Some(Meaning::Invalid) {
            return;
        } else if let Some(Meaning::Tag(ty)) = check.lookup_in(name, Space::Tag).map(|binding| binding.meaning) {
            check.error(span, ("unknown type name {}; did you mean {}?", name, ty));
            (found.origin, words.base) = (Origin::Written, Some(ty));
            return;
        } else if let Some(header) = library::header_of(check.text(name)) {
            check.error_with_help(span, message, ("add '#include <{}>'", header));
        } else if check.text(name).eq_ignore_ascii_case("string") {
            check.error_with_help(span, message, "C has no string type: text is a 'char *', or an array of 'char'");
        } else if let Some(similar) =
            check.similar_name(name, |meaning| matches!(meaning, Meaning::Typedef(_)), KEYWORDS)
        {
            check.error(span, ("unknown type name {}; did you mean '{}'?", name, similar));
        } else {
            check.error(span, message);
        }
        if check.lookup(name).is_none() {
            check.bind(name, Meaning::Invalid, span);
        }
    }

    /// Specifiers in a place that allows no storage class.
    pub(super) fn type_specifiers(&mut self) -> Result<Specifiers> {
        let specifiers = self.specifiers()?;
        if !specifiers.storage.is_empty() {
            return Err(self.check.error(specifiers.span, ("'{}' is not allowed here", specifiers.storage.keyword())));
        }
        match specifiers.origin {
            Origin::Implicit if specifiers.span == self.token.span => return Err(self.expected("a type")),
            Origin::Implicit => self.check.implicit_int(Name::EMPTY, specifiers.span),
            Origin::Inferred => self.check.tolerate(Warning::Other, specifiers.span, "a type cannot be inferred here"),
            _ => {}
        }
        Ok(specifiers)
    }

    /// type-name = specifiers abstract-declarator
    pub(super) fn type_name(&mut self) -> Result<Type> {
        let specifiers = self.type_specifiers()?;
        let declarator = self.declarator(&specifiers, Position::TypeName)?;
        if !declarator.attributes.has_values() && declarator.attributes.traits.is_empty() {
            return Ok(declarator.ty);
        }
        Ok(self.check.attributed_type(declarator.ty, declarator.attributes))
    }

    /// A type name in an expression, and the array lengths in it that must be evaluated first.
    #[inline]
    pub(super) fn type_name_with_lengths(&mut self) -> Result<(Type, Option<Expr>)> {
        let mark = self.check.pending_lengths.len();
        let ty = self.type_name()?;
        Ok((ty, self.check.take_pending_lengths(mark)))
    }
}
