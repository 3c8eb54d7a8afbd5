//! Declarations (C17 6.7) and function definitions (6.9.1).

use base::{Name, Span, Standard, Warning};
use preprocess::TokenKind;

use super::Parser;
use super::declarator::{Position, Prototype};
use super::specifier::{Origin, Specifiers};
use crate::check::Checker;
use crate::check::declare::{Declarator, Declared, Storage};
use crate::check::initialize::Initialization;
use crate::check::scope::Meaning;
use crate::tree::{Expr, Function, Local, StmtKind};
use crate::types::{Class, Qualifiers};
use crate::unit::{Entity, Traits};
use crate::{List, Result, Stop};

impl Parser<'_, '_> {
    pub(super) fn external_declaration(&mut self) -> Result<Option<Function>> {
        if self.check.language.classes && self.at_class(true) {
            return self.class().map(|()| None);
        }
        match self.token.kind {
            TokenKind::Extension => return self.extension(Self::external_declaration),
            TokenKind::StaticAssert => self.static_assertion()?,
            TokenKind::Asm => self.file_scope_asm()?,
            TokenKind::Semicolon => {
                let span = self.advance();
                self.check.pedantic(span, "ISO C does not allow an extra ';' outside of a function");
            }
            TokenKind::Identifier | TokenKind::Star | TokenKind::LeftParen | TokenKind::LeftBracket => {
                return self.declaration();
            }
            _ if self.at_specifiers() => return self.declaration(),
            _ => return Err(self.expected("a declaration")),
        }
        Ok(None)
    }

    /// declaration = specifiers (declarator ("=" initializer)? ("," declarator ("=" initializer)?)*)? ";"
    pub(super) fn declaration(&mut self) -> Result<Option<Function>> {
        let specifiers = self.specifiers()?;
        if self.at(TokenKind::Semicolon) || specifiers.origin == Origin::Tag && self.at_next_declaration() {
            self.empty_declaration(&specifiers);
            return self.expect_semicolon().map(|()| None);
        }
        let mut own = specifiers;
        loop {
            self.prototype = None;
            let declarator = self.declarator(&own, Position::Named)?;
            if specifiers.origin == Origin::Implicit {
                self.check.implicit_int(declarator.name, declarator.span);
            }
            if let Some(prototype) = self.prototype {
                if self.at(TokenKind::LeftBrace) || prototype.has_identifier_list && self.at_specifiers() {
                    return self.function_definition(declarator, prototype).map(Some);
                } else if prototype.has_identifier_list {
                    self.names_without_types(declarator.span);
                }
            }
            if let Err(stop) = self.init_declarator(declarator, specifiers.origin) {
                if self.check.lookup(declarator.name).is_none() {
                    self.check.bind(declarator.name, Meaning::Invalid, declarator.span);
                }
                return Err(stop);
            }
            if !self.eat(TokenKind::Comma) {
                return self.expect_semicolon().map(|()| None);
            }
            own = specifiers;
            self.attributes(&mut own.attributes)?;
        }
    }

    /// After a tag's body: whether what follows starts a declaration, so that a `;` must be missing.
    fn at_next_declaration(&mut self) -> bool {
        match self.token.kind {
            TokenKind::Identifier => {
                self.at_type_name() && matches!(self.peek().kind, TokenKind::Identifier | TokenKind::Star)
            }
            _ => self.at_specifiers(),
        }
    }

    /// C17 6.7p2.
    #[inline(never)]
    fn empty_declaration(&mut self, specifiers: &Specifiers) {
        self.check.emit_lengths(specifiers.ty, specifiers.span);
        let tag = self.check.types().tag(specifiers.ty).filter(|_| specifiers.origin == Origin::Tag);
        let declares_something = tag.is_some_and(|tag| tag.name.is_some() || tag.kind == crate::types::TagKind::Enum);
        let is_only_attributes = specifiers.origin == Origin::Implicit
            && specifiers.storage.is_empty()
            && specifiers.ty.qualifiers().is_empty();
        if !declares_something && !is_only_attributes {
            self.check.tolerate(Warning::Other, specifiers.span, "declaration does not declare anything");
        } else if !specifiers.storage.is_empty() {
            self.check.warn(
                Warning::Other,
                specifiers.span,
                ("useless '{}' in a declaration of no name", specifiers.storage.keyword()),
            );
        }
    }

    #[inline]
    fn init_declarator(&mut self, mut declarator: Declarator, origin: Origin) -> Result<()> {
        if origin == Origin::Unknown {
            self.check.bind(declarator.name, Meaning::Invalid, declarator.span);
            return Err(Stop);
        } else if declarator.storage.contains(Storage::CONSTEXPR) {
            declarator.ty = declarator.ty.with(Qualifiers::CONST);
        }
        let is_initialized = self.eat(TokenKind::Equal);
        let inferred =
            if origin == Origin::Inferred { Some(self.infer_type(&mut declarator, is_initialized)?) } else { None };
        match self.check.declare(&declarator, is_initialized)? {
            Declared::Automatic(local) => {
                match inferred {
                    None if is_initialized => self.automatic_initializer(local)?,
                    _ => self.check.define_automatic(local, inferred)?,
                }
                if declarator.attributes.has_values() {
                    self.check.arm_cleanup(local, declarator.attributes)?;
                }
                Ok(())
            }
            _ if !is_initialized => Ok(()),
            Declared::Static(entity) => self.static_initializer(entity, inferred),
            _ => Err(self
                .check
                .error(declarator.span, ("{} is not a variable, so it cannot be initialized", declarator.name))),
        }
    }

    /// Reads the initialiser that gives the type to `auto` or `__auto_type`.
    #[inline(never)]
    fn infer_type(&mut self, declarator: &mut Declarator, is_initialized: bool) -> Result<Expr> {
        if !is_initialized || !self.check.types().is(declarator.ty, Class::INTEGER) {
            return Err(self.check.error(declarator.span, "an inferred type needs a plain name and an initializer"));
        }
        let value = self.assignment()?;
        let value = self.check.value(value)?;
        declarator.ty = self.check[value].ty.unqualified().with(declarator.ty.qualifiers());
        Ok(value)
    }

    #[inline]
    fn automatic_initializer(&mut self, local: Local) -> Result<()> {
        let (ty, span) = (self.check.body.locals[local].ty, self.check.body.locals[local].span);
        if !self.at(TokenKind::LeftBrace) && !self.check.types().is(ty, Class::ARRAY) {
            let value = self.assignment()?;
            return self.check.define_automatic(local, Some(value));
        }
        self.automatic_list(local, span)
    }

    #[inline(never)]
    fn automatic_list(&mut self, local: Local, span: Span) -> Result<()> {
        let ty = self.check.body.locals[local].ty;
        if self.check.types().is(ty, Class::VARIABLE_SIZE) {
            if !self.eat(TokenKind::LeftBrace) || !self.eat(TokenKind::RightBrace) {
                return Err(self.check.error(span, "a variable-length array can be initialized only with '{}'"));
            }
            self.check.since(Standard::C23, span, "empty initializer braces");
            return self.check.allocate_zeroed(local);
        }
        let mut state = Initialization::new(ty, false);
        self.initializer(&mut state)?;
        let (ty, initializer) = self.check.finish_automatic(state, span)?;
        self.check.body.locals[local].ty = ty;
        self.check.emit(StmtKind::Initialize(local, initializer), span);
        Ok(())
    }

    /// Reads the initialiser, unless its `value` has been read already.
    #[inline(never)]
    pub(super) fn static_initializer(&mut self, entity: Entity, value: Option<Expr>) -> Result<()> {
        let (ty, span) = (self.check.unit.entities[entity].ty, self.token.span);
        let mut state = Initialization::new(ty, true);
        state.is_constexpr = self.check.unit.entities[entity].has(Traits::CONSTEXPR);
        match value {
            Some(value) => self.check.initialize_whole(&mut state, value)?,
            None => self.wanting_constant(true, |parser| parser.initializer(&mut state))?,
        }
        let (ty, image) = self.check.finish_static(state, span)?;
        self.check.define_static(entity, ty, image);
        Ok(())
    }

    /// static-assertion = "_Static_assert" "(" constant-expression ("," string)? ")" ";"
    #[inline(never)]
    pub(super) fn static_assertion(&mut self) -> Result<()> {
        let span = self.advance();
        let (condition, message) = self.in_parentheses(|parser| {
            Ok((
                parser.constant_expression()?,
                if parser.eat(TokenKind::Comma) { Some(parser.string()?) } else { None },
            ))
        })?;
        if message.is_none() {
            self.check.since(Standard::C23, span, "omitting the string in '_Static_assert'");
        }
        self.check.static_assertion(condition, message, span)?;
        self.expect_semicolon()
    }

    #[inline(never)]
    fn function_definition(&mut self, mut declarator: Declarator, prototype: Prototype) -> Result<Function> {
        if !self.check.scopes.is_file_scope() {
            let help = "if this function is not meant to be nested, a '}' is missing before it";
            return Err(self.check.error_with_help(declarator.span, "vitric does not support nested functions", help));
        } else if declarator.storage.contains(Storage::TYPEDEF) {
            return Err(self.check.error(declarator.span, "function definition declared 'typedef'"));
        }
        let parameters = self.check.parameters_among(prototype.locals.0..prototype.locals.1);
        let is_old_style = self.check.types().signature(declarator.ty).is_some_and(|signature| !signature.prototyped);
        if is_old_style {
            self.check.warn(Warning::OldStyleDefinition, declarator.span, "old-style function definition");
            self.scoped(|parser| parser.old_style_parameters(parameters))?;
            declarator.ty = self.check.old_style_type(declarator.ty, parameters);
        }
        let lengths = prototype.lengths.or(self.check.take_pending_lengths(0));
        self.check.lint_missing_prototype(&declarator);
        let Declared::Function(entity) = self.check.declare(&declarator, true)? else { return Err(Stop) };
        if !self.at(TokenKind::LeftBrace) {
            return Err(self.missing(TokenKind::LeftBrace));
        }
        self.function_body(entity, parameters, Prototype { lengths, ..prototype }, declarator.span, |_| {})
    }

    /// `prelude` adds statements before those in the braces.
    #[inline(always)]
    pub(super) fn function_body(
        &mut self,
        entity: Entity,
        parameters: List<Local>,
        prototype: Prototype,
        span: Span,
        prelude: impl FnOnce(&mut Checker),
    ) -> Result<Function> {
        let end = self.scoped(|parser| {
            if prototype.has_bindings {
                for binding in std::mem::take(&mut parser.prototype_bindings) {
                    parser.check.bind(binding.name, binding.meaning, binding.span);
                }
            }
            parser.bind_parameters(parameters);
            parser.check.begin_function(entity, parameters, span);
            prototype.lengths.into_iter().for_each(|lengths| parser.check.emit(StmtKind::Expr(lengths), span));
            prelude(&mut parser.check);
            parser.block_items()
        });
        let function = self.check.end_function(entity, parameters, span, end);
        self.expect(TokenKind::RightBrace)?;
        Ok(function)
    }

    fn bind_parameters(&mut self, parameters: List<Local>) {
        for index in 0..parameters.len() {
            let local = self.check.body.parameters[parameters][index];
            let info = self.check.body.locals[local];
            if info.name != Name::EMPTY {
                self.check.bind(info.name, Meaning::Local(local), info.span);
            }
        }
    }

    /// The declarations between the identifier list and the body.
    fn old_style_parameters(&mut self, parameters: List<Local>) -> Result<()> {
        self.bind_parameters(parameters);
        while self.at_specifiers() {
            let specifiers = self.specifiers()?;
            loop {
                let declarator = self.declarator(&specifiers, Position::Named)?;
                self.check.declare_old_style_parameter(&declarator);
                if !self.eat(TokenKind::Comma) {
                    break;
                }
            }
            self.expect_semicolon()?;
        }
        Ok(())
    }
}
