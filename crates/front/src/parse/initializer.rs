//! The syntax of initialisers (C17 6.7.9) and compound literals (6.5.2.5).

use base::{Name, Span, Standard, Warning};
use preprocess::TokenKind;

use super::Parser;
use super::declarator::Position;
use crate::Result;
use crate::check::declare::{Declarator, Storage};
use crate::check::initialize::{Braces, Initialization, Subobject};
use crate::tree::{Expr, ExprKind, LocalFlags};
use crate::types::{Class, Type};
use crate::unit::Traits;

impl Parser<'_, '_> {
    /// initializer = assignment | braced-list
    pub(super) fn initializer(&mut self, state: &mut Initialization) -> Result<()> {
        if self.at(TokenKind::LeftBrace) {
            return self.braced_list(state, state.whole());
        }
        let value = self.assignment()?;
        self.check.initialize_whole(state, value)
    }

    /// braced-list = "{" (designation? initializer ("," designation? initializer)* ","?)? "}"
    fn braced_list(&mut self, state: &mut Initialization, object: Subobject) -> Result<()> {
        self.nested(|parser| {
            let span = parser.pass(TokenKind::LeftBrace);
            if parser.at(TokenKind::RightBrace) {
                parser.check.since(Standard::C23, span, "empty initializer braces");
            }
            let braces = parser.check.open_braces(state, object);
            while !parser.at(TokenKind::RightBrace) {
                parser.list_item(state, braces)?;
                parser.check.advance(state, braces);
                if !parser.eat(TokenKind::Comma) {
                    break;
                }
            }
            state.close(braces);
            parser.expect(TokenKind::RightBrace).map(drop)
        })
    }

    #[inline]
    fn list_item(&mut self, state: &mut Initialization, braces: Braces) -> Result<()> {
        let is_old_designator = self.at(TokenKind::Identifier) && self.peek().kind == TokenKind::Colon;
        if is_old_designator || self.at(TokenKind::Dot) || self.at(TokenKind::LeftBracket) {
            state.rewind(braces);
            self.designation(state)?;
        }
        let Some(object) = self.check.next_subobject(state, braces) else { return self.excess_item() };
        if self.at(TokenKind::LeftBrace) {
            if self.check.types().is(object.ty, Class::SCALAR) {
                self.check.warn(Warning::Other, self.token.span, "braces around scalar initializer");
            }
            return self.braced_list(state, object);
        }
        let (nodes, locals) = (self.check.body.nodes.len(), self.check.body.locals.len());
        let value = self.assignment()?;
        self.check.initialize_element(state, braces, object, value)?;
        if self.check.is_scalar_constant(value)
            && !state.holds_nodes_from(nodes)
            && self.check.body.locals.len() == locals
        {
            self.check.body.nodes.truncate(nodes);
        }
        Ok(())
    }

    #[cold]
    fn excess_item(&mut self) -> Result<()> {
        self.check.excess_element(self.token.span);
        if !self.at(TokenKind::LeftBrace) {
            return self.unevaluated_if(true, Self::assignment).map(drop);
        }
        let outside = self.balance.braces;
        self.pass(TokenKind::LeftBrace);
        while self.balance.braces > outside && !self.at(TokenKind::Eof) {
            self.pass(self.token.kind);
        }
        Ok(())
    }

    /// designation = ("." name | "[" constant ("..." constant)? "]")+ "=", or GNU C's old `name:` and `[index]`.
    fn designation(&mut self, state: &mut Initialization) -> Result<()> {
        let start = self.token.span;
        self.check.since(Standard::C99, start, "designated initializers");
        if self.at(TokenKind::Identifier) {
            let (name, span) = self.expect_name()?;
            self.advance();
            self.check.pedantic(span, "obsolete use of ':' in a designated initializer");
            return self.check.designate_member(state, name, span);
        }
        loop {
            let (kind, span) = (self.token.kind, self.advance());
            if kind == TokenKind::Dot {
                let (name, span) = self.expect_name()?;
                self.check.designate_member(state, name, span)?;
            } else {
                let (low, high) = self.constant_range()?;
                self.expect(TokenKind::RightBracket)?;
                self.check.designate_element(state, low, high, span)?;
            }
            if self.eat(TokenKind::Equal) {
                return Ok(());
            } else if self.at(TokenKind::Dot) || self.at(TokenKind::LeftBracket) {
                self.check.descend(state);
            } else if kind == TokenKind::LeftBracket && span == start {
                self.check.pedantic(span, "obsolete use of a designated initializer without '='");
                return Ok(());
            } else {
                return Err(self.missing(TokenKind::Equal));
            }
        }
    }

    /// constant-range = constant-expression ("..." constant-expression)?
    pub(super) fn constant_range(&mut self) -> Result<(Expr, Option<Expr>)> {
        let low = self.constant_expression()?;
        if !self.eat(TokenKind::Ellipsis) {
            return Ok((low, None));
        }
        self.check.pedantic(self.previous, "ranges are a GNU extension");
        Ok((low, Some(self.constant_expression()?)))
    }

    /// What follows "(" in a compound literal with a storage class (C23 6.5.3.6).
    #[cold]
    pub(super) fn literal_with_storage(&mut self, span: Span) -> Result<Expr> {
        self.check.since(Standard::C23, span, "storage classes in compound literals");
        let specifiers = self.specifiers()?;
        let Declarator { ty, storage, .. } = self.declarator(&specifiers, Position::TypeName)?;
        self.expect(TokenKind::RightParen)?;
        let allowed = Storage::STATIC | Storage::CONSTEXPR | Storage::REGISTER | Storage::THREAD_LOCAL;
        if !self.at(TokenKind::LeftBrace) || !allowed.contains(storage) {
            return Err(self.check.error(specifiers.span, ("'{}' is not allowed here", storage.keyword())));
        } else if storage == Storage::REGISTER || !self.can_be_literal(ty) {
            return self.compound_literal(ty, span);
        }
        let mut traits = Traits::INTERNAL;
        traits.set(Traits::CONSTEXPR, storage.contains(Storage::CONSTEXPR));
        traits.set(Traits::THREAD_LOCAL, storage.contains(Storage::THREAD_LOCAL));
        self.static_literal(ty, traits, span)
    }

    fn static_literal(&mut self, ty: Type, traits: Traits, span: Span) -> Result<Expr> {
        let entity = self.check.new_entity(Name::EMPTY, ty, traits | Traits::NO_LINKAGE, span);
        self.static_initializer(entity, None)?;
        self.check.unit.objects.push(entity);
        Ok(self.check.reference(entity, span))
    }

    /// C17 6.5.2.5p1.
    fn can_be_literal(&self, ty: Type) -> bool {
        let class = self.check.types().class(ty);
        class.intersects(Class::COMPLETE | Class::ARRAY) && !class.contains(Class::VARIABLE_SIZE)
    }

    /// The braces of a compound literal.
    #[inline(never)]
    pub(super) fn compound_literal(&mut self, ty: Type, span: Span) -> Result<Expr> {
        self.check.since(Standard::C99, span, "compound literals");
        if !self.can_be_literal(ty) {
            return Err(self.check.error(span, ("a compound literal cannot have type {}", ty)));
        }
        if self.check.function.needs_constants() && self.check.unevaluated == 0 {
            return self.static_literal(ty, Traits::empty(), span);
        }
        let mut state = Initialization::new(ty, false);
        self.initializer(&mut state)?;
        let (ty, initializer) = self.check.finish_automatic(state, span)?;
        let local = self.check.new_local(Name::EMPTY, ty, LocalFlags::empty(), span);
        Ok(self.check.lvalue(ExprKind::CompoundLiteral(local, initializer), ty, span))
    }
}
