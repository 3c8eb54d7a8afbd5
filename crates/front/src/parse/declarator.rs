//! Declarators (C17 6.7.6).
//!
//! A declarator is written inside out, so its steps are gathered on a stack in the order in which they apply to the
//! specifiers' type, and then applied. Leading pointers, which is all that most declarators have, apply at once.

use base::{Name, Span, Standard, Warning};
use preprocess::TokenKind;

use super::Parser;
use super::specifier::{Origin, Specifiers, qualifier};
use crate::Result;
use crate::check::attribute::Attributes;
use crate::check::declare::Declarator;
use crate::check::scope::Meaning;
use crate::tree::{Expr, Local, LocalFlags};
use crate::types::{Class, Length, Qualifiers, Signature, Type};

/// Where a declarator stands, which decides whether it has a name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Position {
    Named,
    Parameter,
    TypeName,
}

#[derive(Clone, Copy)]
pub enum Derivation {
    Pointer(Qualifiers),
    /// `is_decorated` if it has `static` or qualifiers, which only a parameter's outermost array may.
    Array {
        length: Length,
        qualifiers: Qualifiers,
        is_decorated: bool,
    },
    Function(Signature, Prototype),
}

/// What a definition needs to know of its parameter list.
#[derive(Clone, Copy)]
pub struct Prototype {
    /// The range of locals that the list made.
    pub locals: (u32, u32),
    /// Evaluates the lengths of the variable-length arrays in it.
    pub lengths: Option<Expr>,
    pub has_identifier_list: bool,
    /// It declared tags or enumerators, which are in `Parser::prototype_bindings`.
    pub has_bindings: bool,
}

impl Parser<'_, '_> {
    /// declarator = ("*" qualifiers)* (name | "(" declarator ")")? (array | parameters)* attributes
    #[inline]
    pub(super) fn declarator(&mut self, specifiers: &Specifiers, position: Position) -> Result<Declarator> {
        let Specifiers { ty, attributes, storage, .. } = *specifiers;
        let mut declarator =
            Declarator { name: Name::EMPTY, span: specifiers.span, ty, attributes, storage, label: Name::EMPTY };
        while self.at(TokenKind::Star) {
            let span = self.advance();
            let qualifiers = self.pointer_qualifiers(&mut declarator.attributes)?;
            self.check.check_derivation_depth(declarator.ty, span)?;
            let pointer = self.check.unit.types.pointer_to(declarator.ty);
            declarator.ty = self.check.qualify(pointer, qualifiers, span);
        }
        if self.at(TokenKind::Identifier) && position != Position::TypeName {
            (declarator.name, declarator.span) = (self.token.name(), self.advance());
        }
        use TokenKind::{Asm, Attribute, LeftBracket, LeftParen};
        if matches!(self.token.kind, LeftParen | LeftBracket | Attribute | Asm) || declarator.attributes.has_values() {
            self.rest_of_declarator(&mut declarator, position)?;
        }
        if declarator.name == Name::EMPTY && position == Position::Named {
            return Err(self.expected("an identifier or '('"));
        }
        if self.check.describes && specifiers.typedef != Name::EMPTY && declarator.name != Name::EMPTY {
            self.check.note_typedef(specifiers.typedef, declarator.span);
        }
        Ok(declarator)
    }

    #[inline(never)]
    fn rest_of_declarator(&mut self, declarator: &mut Declarator, position: Position) -> Result<()> {
        let mark = self.derivations.len();
        let result =
            self.direct_declarator(declarator, position).and_then(|()| self.derive(declarator, mark, position));
        self.derivations.truncate(mark);
        result?;
        self.attributes(&mut declarator.attributes)?;
        if self.at(TokenKind::Asm) && position == Position::Named {
            self.advance();
            let label = self.in_parentheses(Self::string)?;
            declarator.label = self.check.text_argument(label)?;
            self.attributes(&mut declarator.attributes)?;
        }
        if declarator.attributes.has_values() {
            declarator.ty = self.check.apply_type_attributes(declarator.ty, declarator.attributes)?;
        }
        Ok(())
    }

    #[inline]
    fn pointer_qualifiers(&mut self, attributes: &mut Attributes) -> Result<Qualifiers> {
        let mut qualifiers = Qualifiers::empty();
        loop {
            if let Some(qualifier) = qualifier(self.token.kind) {
                qualifiers |= qualifier;
                self.advance();
            } else if self.at_attributes() {
                self.attributes(attributes)?;
            } else {
                return Ok(qualifiers);
            }
        }
    }

    /// Gathers the steps after the leading pointers. The name may have been read already.
    fn direct_declarator(&mut self, declarator: &mut Declarator, position: Position) -> Result<()> {
        let inner_start = self.derivations.len();
        if declarator.name == Name::EMPTY && self.at(TokenKind::LeftParen) && self.opens_declarator(position) {
            self.in_parentheses(|parser| parser.inner_declarator(declarator, position))?;
        }
        let inner_end = self.derivations.len();
        loop {
            let kind = self.token.kind;
            let derivation = match kind {
                TokenKind::LeftParen => self.nested(Self::parameter_list)?,
                TokenKind::LeftBracket if !self.at_standard_attributes() => self.array_suffix(declarator)?,
                TokenKind::LeftBracket => {
                    self.attributes(&mut declarator.attributes)?;
                    continue;
                }
                _ => break,
            };
            self.derivations.push(derivation);
        }
        // The last suffix applies first, and what was in parentheses last.
        if self.derivations.len() - inner_start > 1 {
            self.derivations[inner_end..].reverse();
            self.derivations[inner_start..].rotate_left(inner_end - inner_start);
        }
        Ok(())
    }

    fn inner_declarator(&mut self, declarator: &mut Declarator, position: Position) -> Result<()> {
        self.attributes(&mut declarator.attributes)?;
        while self.eat(TokenKind::Star) {
            let qualifiers = self.pointer_qualifiers(&mut declarator.attributes)?;
            self.derivations.push(Derivation::Pointer(qualifiers));
        }
        if self.at(TokenKind::Identifier) && position != Position::TypeName {
            (declarator.name, declarator.span) = (self.token.name(), self.advance());
        }
        self.direct_declarator(declarator, position)?;
        self.attributes(&mut declarator.attributes)
    }

    /// Whether the current "(" encloses a declarator rather than parameters (C17 6.7.6.3p11).
    #[inline(never)]
    fn opens_declarator(&mut self, position: Position) -> bool {
        let (mut next, mut skipped) = (self.peek(), 0);
        while next.kind == TokenKind::Attribute && position != Position::Named {
            let mut open = 0;
            loop {
                skipped += 1;
                match self.peek_further(skipped).kind {
                    TokenKind::LeftParen => open += 1,
                    TokenKind::RightParen if open > 1 => open -= 1,
                    TokenKind::RightParen | TokenKind::Eof | TokenKind::Semicolon => break,
                    _ => {}
                }
            }
            skipped += 1;
            next = self.peek_further(skipped);
        }
        match next.kind {
            _ if position == Position::Named => true,
            TokenKind::Star | TokenKind::LeftParen => true,
            TokenKind::LeftBracket => self.peek_further(skipped + 1).kind != TokenKind::LeftBracket,
            TokenKind::Identifier => position == Position::Parameter && !self.starts_type_name(next),
            _ => false,
        }
    }

    /// Applies the steps from `mark` on.
    fn derive(&mut self, declarator: &mut Declarator, mark: usize, position: Position) -> Result<()> {
        let Declarator { name, span, mut ty, .. } = *declarator;
        for index in mark..self.derivations.len() {
            let is_last = index + 1 == self.derivations.len();
            ty = match self.derivations[index] {
                Derivation::Pointer(qualifiers) => {
                    self.check.check_derivation_depth(ty, span)?;
                    let pointer = self.check.unit.types.pointer_to(ty);
                    self.check.qualify(pointer, qualifiers, span)
                }
                Derivation::Array { length, qualifiers, is_decorated } => {
                    let is_parameter = is_last && position == Position::Parameter;
                    if is_decorated && !is_parameter {
                        self.check
                            .error(span, "'static' or type qualifiers in an array declarator that is not a parameter");
                    }
                    if is_parameter {
                        self.array_qualifiers = qualifiers;
                    }
                    self.check.array_type(ty, length, name, span)?
                }
                Derivation::Function(signature, prototype) => {
                    let may_be_defined = is_last && position == Position::Named;
                    if may_be_defined {
                        self.prototype = Some(prototype);
                    } else if prototype.has_identifier_list {
                        self.names_without_types(span);
                    }
                    self.check.function_type(ty, signature, name, span)?
                }
            };
        }
        declarator.ty = ty;
        Ok(())
    }

    /// C17 6.7.6.3p3.
    #[cold]
    pub(super) fn names_without_types(&mut self, span: Span) {
        let message = "parameter names (without types) in function declaration";
        self.check.permissive(Warning::DeclarationMissingParameterType, span, message);
    }

    /// array = "[" ("static" | qualifier)* (assignment | "*")? "]"
    #[inline(never)]
    fn array_suffix(&mut self, declarator: &mut Declarator) -> Result<Derivation> {
        let span = self.advance();
        let mut is_static = self.eat(TokenKind::Static);
        let qualifiers = self.pointer_qualifiers(&mut declarator.attributes)?;
        is_static = is_static || self.eat(TokenKind::Static);
        let length = if self.at(TokenKind::RightBracket) && !is_static {
            Length::Unknown
        } else if self.at(TokenKind::Star) && self.peek().kind == TokenKind::RightBracket {
            if self.prototype_depth == 0 {
                return Err(self.check.error(span, "'[*]' is allowed only in a function prototype"));
            }
            self.advance();
            Length::Variable(None)
        } else {
            let length = self.nested(Self::assignment)?;
            self.check.array_length(length, declarator.name)?
        };
        self.expect(TokenKind::RightBracket)?;
        Ok(Derivation::Array { length, qualifiers, is_decorated: is_static || !qualifiers.is_empty() })
    }

    /// parameters = "(" (identifier ("," identifier)* | parameter ("," parameter)* ("," "...")?)? ")"
    fn parameter_list(&mut self) -> Result<Derivation> {
        let span = self.pass(TokenKind::LeftParen);
        let (first_local, first_type) = (self.check.body.locals.len() as u32, self.parameter_types.len());
        let first_length = self.check.pending_lengths.len();
        let has_identifier_list = self.at(TokenKind::Identifier) && !self.at_type_name() && !self.at_unknown_type();
        let prototyped =
            !has_identifier_list && (!self.at(TokenKind::RightParen) || self.check.language.standard >= Standard::C23);
        if !prototyped {
            self.check.warn(Warning::StrictPrototypes, span, "function declaration isn't a prototype");
        }

        self.prototype_depth += 1;
        let (variadic, has_bindings) = self.scoped(|parser| {
            let variadic = if has_identifier_list { parser.identifier_list() } else { parser.parameters() };
            (variadic, parser.keep_prototype_bindings())
        });
        self.prototype_depth -= 1;
        let parameters = self.check.unit.types.add_parameters(&self.parameter_types[first_type..]);
        self.parameter_types.truncate(first_type);
        let signature = Signature { parameters, variadic: variadic?, prototyped, old_style_definition: false };
        self.expect(TokenKind::RightParen)?;

        let locals = (first_local, self.check.body.locals.len() as u32);
        if self.prototype_depth > 0 {
            // They are not parameters of the function that may be defined.
            (locals.0..locals.1)
                .for_each(|local| self.check.body.locals[Local::from_u32(local)].flags = LocalFlags::MAYBE_UNUSED);
        }
        let lengths = self.check.take_pending_lengths(first_length);
        Ok(Derivation::Function(signature, Prototype { locals, lengths, has_identifier_list, has_bindings }))
    }

    #[inline]
    fn keep_prototype_bindings(&mut self) -> bool {
        let is_kept = |meaning| matches!(meaning, Meaning::Tag(_) | Meaning::Enumerator(_) | Meaning::Invalid);
        if !self.check.scopes.innermost().iter().any(|binding| is_kept(binding.meaning)) {
            return false;
        }
        self.prototype_bindings =
            self.check.scopes.innermost().iter().filter(|binding| is_kept(binding.meaning)).copied().collect();
        for binding in &self.prototype_bindings {
            if let Meaning::Tag(ty) = binding.meaning {
                let message =
                    "{} declared inside a parameter list is not visible outside of this definition or declaration";
                self.check.warn(Warning::Other, binding.span, (message, ty));
            }
        }
        true
    }

    #[inline(never)]
    fn identifier_list(&mut self) -> Result<bool> {
        loop {
            let (name, span) = self.expect_name()?;
            let (attributes, storage) = Default::default();
            let declarator = Declarator { name, span, ty: Type::INT, attributes, storage, label: Name::EMPTY };
            self.check.declare_parameter(&declarator, LocalFlags::UNTYPED);
            if !self.eat(TokenKind::Comma) {
                return Ok(false);
            }
        }
    }

    /// Says whether the list ends with "...".
    fn parameters(&mut self) -> Result<bool> {
        let first = self.parameter_types.len();
        if self.at(TokenKind::RightParen) {
            return Ok(false);
        }
        loop {
            if self.at(TokenKind::Ellipsis) {
                let span = self.advance();
                if self.parameter_types.len() == first && self.check.language.standard < Standard::C23 {
                    self.check.error(span, "ISO C requires a named parameter before '...'");
                }
                return Ok(true);
            }
            self.parameter(self.parameter_types.len() == first)?;
            if !self.eat(TokenKind::Comma) {
                return Ok(false);
            }
        }
    }

    #[inline]
    fn parameter(&mut self, is_first: bool) -> Result<()> {
        let specifiers = self.specifiers()?;
        if specifiers.origin == Origin::Implicit && specifiers.span == self.token.span {
            return Err(self.expected("a parameter's type"));
        }
        let mut declarator = self.declarator(&specifiers, Position::Parameter)?;
        let Declarator { name, span, ty, .. } = declarator;
        let mut flags = LocalFlags::empty();
        match specifiers.origin {
            Origin::Implicit | Origin::Inferred => self.check.implicit_int(name, span),
            Origin::Unknown if name != Name::EMPTY => {
                self.check.bind(name, Meaning::Invalid, span);
                (declarator.name, flags) = (Name::EMPTY, LocalFlags::MAYBE_UNUSED);
            }
            _ => {}
        }
        let class = self.check.types().class(ty);
        if class.contains(Class::VOID) {
            // C17 6.7.6.3p10.
            let is_alone = is_first && name == Name::EMPTY && self.at(TokenKind::RightParen);
            if !is_alone || !ty.qualifiers().is_empty() || !declarator.storage.is_empty() {
                self.check.error(span, "'void' must be the only parameter, and must be unnamed and unqualified");
            }
            return Ok(());
        } else if class.intersects(Class::ARRAY | Class::FUNCTION) {
            declarator.ty = self.check.adjust_parameter(ty).with(std::mem::take(&mut self.array_qualifiers));
            flags.set(LocalFlags::WAS_ARRAY, class.contains(Class::ARRAY));
        }
        self.check.declare_parameter(&declarator, flags);
        self.parameter_types.push(declarator.ty.without(!Qualifiers::ATOMIC));
        Ok(())
    }
}
