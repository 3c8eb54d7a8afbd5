//! The syntax of attributes: GNU C's `__attribute__((...))` and C23's `[[...]]`.

use base::{Name, Span, Standard, Warning};
use preprocess::TokenKind;
use smallvec::SmallVec;

use super::Parser;
use crate::Result;
use crate::check::attribute::{Argument, Attribute, Attributes, standard_date};

impl Parser<'_, '_> {
    #[inline]
    pub(super) fn at_standard_attributes(&mut self) -> bool {
        self.at(TokenKind::LeftBracket) && self.peek().kind == TokenKind::LeftBracket
    }

    #[inline]
    pub(super) fn at_attributes(&mut self) -> bool {
        self.at(TokenKind::Attribute) || self.at_standard_attributes()
    }

    /// Reads any attributes that come next.
    #[inline]
    pub(super) fn attributes(&mut self, attributes: &mut Attributes) -> Result<()> {
        while self.at_attributes() {
            if self.at(TokenKind::Attribute) {
                self.gnu_attributes(attributes)?
            } else {
                self.standard_attributes(attributes)?
            }
        }
        Ok(())
    }

    /// gnu-attributes = ("__attribute__" "(" "(" (word arguments?)? ("," (word arguments?)?)* ")" ")")*
    pub(super) fn gnu_attributes(&mut self, attributes: &mut Attributes) -> Result<()> {
        while self.eat(TokenKind::Attribute) {
            self.expect(TokenKind::LeftParen)?;
            self.expect(TokenKind::LeftParen)?;
            loop {
                if self.token.kind.is_word() {
                    let (name, span) = (self.token.name(), self.advance());
                    let attribute = self.check.attribute_named(name);
                    self.attribute(attribute, name, span, attributes)?;
                }
                if !self.eat(TokenKind::Comma) {
                    break;
                }
            }
            self.expect(TokenKind::RightParen)?;
            self.expect(TokenKind::RightParen)?;
        }
        Ok(())
    }

    /// standard-attributes = "[" "[" ((word "::")? word arguments?)? ("," ...)* "]" "]"
    fn standard_attributes(&mut self, attributes: &mut Attributes) -> Result<()> {
        let span = self.advance();
        self.advance();
        self.check.since(Standard::C23, span, "'[[]]' attributes");
        loop {
            if self.token.kind.is_word() {
                let (mut name, span) = (self.token.name(), self.advance());
                let mut is_ours = standard_date(self.check.text(name)) != 0;
                if self.eat(TokenKind::ColonColon) || self.eat(TokenKind::Colon) && self.eat(TokenKind::Colon) {
                    if !self.token.kind.is_word() {
                        return Err(self.expected("the name of an attribute"));
                    }
                    (is_ours, name) = (self.check.text(name).trim_matches('_') == "gnu", self.token.name());
                    self.advance();
                }
                let attribute = self.check.attribute_named(name).filter(|_| is_ours);
                self.attribute(attribute, name, span, attributes)?;
            }
            if !self.eat(TokenKind::Comma) {
                break;
            }
        }
        self.expect(TokenKind::RightBracket)?;
        self.expect(TokenKind::RightBracket).map(drop)
    }

    /// What follows the name of an attribute.
    #[inline]
    fn attribute(
        &mut self,
        attribute: Option<Attribute>,
        name: Name,
        span: Span,
        attributes: &mut Attributes,
    ) -> Result<()> {
        match attribute {
            Some(Attribute::Hint) => {}
            Some(Attribute::Flag(traits)) => attributes.traits |= traits,
            Some(Attribute::Convention32) => self.check.add_convention(attributes, name, span),
            Some(Attribute::Unsupported) => _ = self.check.unsupported(span, ("the attribute {}", name)),
            Some(attribute) => return self.attribute_with_arguments(attribute, name, span, attributes),
            None => self.check.warn(Warning::Attributes, span, ("unknown attribute {} ignored", name)),
        }
        if self.at(TokenKind::LeftParen) {
            let outside = self.balance.parentheses;
            self.pass(TokenKind::LeftParen);
            while self.balance.parentheses > outside && !self.at(TokenKind::Eof) {
                self.pass(self.token.kind);
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn attribute_with_arguments(
        &mut self,
        attribute: Attribute,
        name: Name,
        span: Span,
        attributes: &mut Attributes,
    ) -> Result<()> {
        let mut arguments = SmallVec::<[Argument; 3]>::new();
        let starts_with_word = matches!(attribute, Attribute::Cleanup | Attribute::Format | Attribute::Mode);
        if self.at(TokenKind::LeftParen) {
            self.in_parentheses(|parser| {
                let mut has_more = !parser.at(TokenKind::RightParen);
                while has_more {
                    arguments.push(match starts_with_word && arguments.is_empty() {
                        true => Argument::Word(parser.expect_name()?.0),
                        false => Argument::Expr(parser.constant_expression()?),
                    });
                    has_more = parser.eat(TokenKind::Comma);
                }
                Ok(())
            })?;
        }
        self.check.add_attribute(attributes, attribute, (name, span), &arguments)
    }
}
