//! Structure, union and enumeration specifiers (C17 6.7.2.1, 6.7.2.2).

use base::{Name, Span, Standard, Warning};
use preprocess::TokenKind;

use super::Parser;
use super::declarator::Position;
use super::specifier::{Origin, Specifiers};
use crate::Result;
use crate::check::attribute::Attributes;
use crate::check::declare::Declarator;
use crate::check::tag::TagUse;
use crate::types::{Class, Field, TagKind, Type};

impl Parser<'_, '_> {
    /// tagged-type = ("struct" | "union" | "enum") attributes name? (":" type)? ("{" body "}" attributes)?
    ///
    /// It `stands_alone` if no other specifier came before it.
    pub(super) fn tagged_type(&mut self, stands_alone: bool) -> Result<Type> {
        let kind = match self.token.kind {
            TokenKind::Struct => TagKind::Struct,
            TokenKind::Union => TagKind::Union,
            _ => TagKind::Enum,
        };
        let (mut span, mut name, mut attributes) = (self.advance(), None, Attributes::default());
        self.attributes(&mut attributes)?;
        if self.at(TokenKind::Identifier) {
            (name, span) = (Some(self.token.name()), self.advance());
        }
        let underlying = if kind == TagKind::Enum { self.underlying_type()? } else { None };
        let usage = match self.token.kind {
            TokenKind::LeftBrace => TagUse::Definition,
            _ if name.is_none() => return Err(self.expected("a name or '{'")),
            TokenKind::Semicolon if stands_alone && (kind != TagKind::Enum || underlying.is_some()) => {
                TagUse::Declaration
            }
            _ => TagUse::Reference,
        };
        let ty = self.check.tagged_type(kind, name, usage, span);
        if let Some(underlying) = underlying {
            self.check.fix_enum(ty, underlying, span)?;
        }
        match (usage, kind) {
            (TagUse::Definition, TagKind::Enum) => self.enumerators(ty, attributes, span)?,
            (TagUse::Definition, _) => self.members(ty, attributes)?,
            (_, TagKind::Enum) if !self.check.types().is(ty, Class::COMPLETE) => {
                self.check.pedantic(span, "ISO C forbids forward references to 'enum' types");
            }
            _ => {}
        }
        Ok(ty)
    }

    fn underlying_type(&mut self) -> Result<Option<Type>> {
        let next = self.peek();
        if !self.at(TokenKind::Colon) || !self.starts_type_name(next) {
            return Ok(None);
        }
        self.advance();
        Ok(Some(self.type_specifiers()?.ty))
    }

    fn members(&mut self, ty: Type, mut attributes: Attributes) -> Result<()> {
        self.pass(TokenKind::LeftBrace);
        let (first, inside) = (self.fields.len(), self.balance);
        while !self.at(TokenKind::RightBrace) && !self.at(TokenKind::Eof) {
            if self.member_declaration().is_err() {
                self.skip_item(inside);
            }
        }
        let limit = self.check.pragmas.pack;
        let closed = self.expect(TokenKind::RightBrace).and_then(|_| self.gnu_attributes(&mut attributes));
        self.check.finish_record(ty, &mut self.fields, first, attributes, limit);
        closed
    }

    /// member-declaration = specifiers (member ("," member)*)? ";"
    fn member_declaration(&mut self) -> Result<()> {
        match self.token.kind {
            TokenKind::Extension => return self.extension(Self::member_declaration),
            TokenKind::StaticAssert => return self.static_assertion(),
            TokenKind::Semicolon => {
                let span = self.advance();
                self.check.pedantic(span, "extra ';' in a structure or union");
                return Ok(());
            }
            _ => {}
        }
        let specifiers = self.type_specifiers()?;
        if self.at(TokenKind::Semicolon) {
            self.anonymous_member(&specifiers)?;
        } else {
            self.member(&specifiers)?;
            while self.eat(TokenKind::Comma) {
                self.member(&specifiers)?;
            }
        }
        if self.at(TokenKind::RightBrace) {
            self.check.tolerate(Warning::Other, self.previous, "no ';' at the end of a structure or union");
            return Ok(());
        }
        self.expect_semicolon()
    }

    /// C17 6.7.2.1p2 and p13.
    fn anonymous_member(&mut self, specifiers: &Specifiers) -> Result<()> {
        let is_untagged =
            self.check.types().tag(specifiers.ty).is_some_and(|tag| tag.name.is_none() && tag.kind != TagKind::Enum);
        if specifiers.origin != Origin::Tag || !is_untagged {
            self.check.tolerate(Warning::Other, specifiers.span, "declaration does not declare anything");
            return Ok(());
        }
        self.check.since(Standard::C11, specifiers.span, "anonymous structures and unions");
        let field = self.check.field(&unnamed(specifiers, specifiers.span), None)?;
        self.fields.push(field);
        Ok(())
    }

    /// member = declarator | declarator? ":" constant-expression attributes
    fn member(&mut self, specifiers: &Specifiers) -> Result<()> {
        let declarator = self.member_declarator(specifiers)?;
        let field = self.field(declarator)?;
        self.fields.push(field);
        Ok(())
    }

    #[inline]
    pub(super) fn member_declarator(&mut self, specifiers: &Specifiers) -> Result<Declarator> {
        match self.at(TokenKind::Colon) {
            true => Ok(unnamed(specifiers, self.token.span)),
            false => self.declarator(specifiers, Position::Named),
        }
    }

    /// The rest of a member, after its declarator.
    #[inline]
    pub(super) fn field(&mut self, mut declarator: Declarator) -> Result<Field> {
        let width = if self.eat(TokenKind::Colon) { Some(self.constant_expression()?) } else { None };
        self.attributes(&mut declarator.attributes)?;
        self.check.field(&declarator, width)
    }

    /// enumerators = "{" enumerator ("," enumerator)* ","? "}"
    fn enumerators(&mut self, ty: Type, mut attributes: Attributes, span: Span) -> Result<()> {
        self.pass(TokenKind::LeftBrace);
        let mut open = self.check.open_enum(ty);
        let mut read = || loop {
            let (name, span) = self.expect_name()?;
            self.attributes(&mut Attributes::default())?;
            let value = if self.eat(TokenKind::Equal) { Some(self.constant_expression()?) } else { None };
            self.check.enumerator(&mut open, name, value, span);
            if !self.eat(TokenKind::Comma) {
                break self.expect(TokenKind::RightBrace);
            } else if self.at(TokenKind::RightBrace) {
                self.check.since(Standard::C99, self.previous, "a comma at the end of an enumerator list");
                break Ok(self.pass(TokenKind::RightBrace));
            }
        };
        let closed = read().and_then(|_| self.gnu_attributes(&mut attributes));
        self.check.finish_enum(open, attributes, span).and(closed)
    }
}

fn unnamed(&Specifiers { ty, attributes, storage, .. }: &Specifiers, span: Span) -> Declarator {
    Declarator { name: Name::EMPTY, span, ty, attributes, storage, label: Name::EMPTY }
}
