//! Classes (`-fclasses`).
//!
//! Their words are not keywords: each has its meaning only where the program has not declared that name. A method's
//! body is set aside as tokens and read at the end of the unit, so it can use whatever is declared after it.

use base::{Diagnostic, Name, Span};
use preprocess::{Token, TokenKind};

use super::Parser;
use super::declarator::Prototype;
use super::specifier::{Origin, Specifiers};
use crate::check::declare::Declarator;
use crate::check::object::OpenMethod;
use crate::check::scope::Meaning;
use crate::class::{ClassId, MemberKind, Method, Ownership};
use crate::tree::{Body, Expr, Function, Local, LocalFlags};
use crate::types::{Qualifiers, Type};
use crate::{Result, Stop};

pub(super) struct UnreadMethod {
    method: Method,
    /// What its parameter list made.
    body: Body,
    prototype: Prototype,
    tokens: Vec<Token>,
}

/// `this` is declared before anything else in a member.
const THIS: u32 = 0;

impl Parser<'_, '_> {
    fn is_word(&self, token: Token, word: &str) -> bool {
        token.kind == TokenKind::Identifier && self.check.text(token.name()) == word
    }

    fn eat_word(&mut self, word: &str) -> bool {
        self.is_word(self.token, word) && self.eat(TokenKind::Identifier)
    }

    /// Whether `class name` is followed by a body, or if `or_declaration` by `;`.
    #[inline(never)]
    pub(super) fn at_class(&mut self, or_declaration: bool) -> bool {
        if !self.is_word(self.token, "class") || self.peek_further(0).kind != TokenKind::Identifier {
            return false;
        }
        let next = self.peek_further(1);
        let is_declaration =
            or_declaration && next.kind == TokenKind::Semicolon && self.check.lookup(self.token.name()).is_none();
        is_declaration || next.kind == TokenKind::LeftBrace || self.is_word(next, "extends")
    }

    /// For a class where there can be none. Going on would only bring an error for each use of it.
    #[cold]
    pub(super) fn refuse_class(&mut self) {
        let message = match self.check.language.classes {
            true => "a class can be defined only at file scope",
            false => "classes are not part of C; compile with -fclasses to use them",
        };
        self.check.report(Diagnostic::fatal(self.token.span, message));
    }

    /// class = "class" name (";" | ("extends" name)? "{" member* "}" ";"?)
    #[inline(never)]
    pub(super) fn class(&mut self) -> Result<()> {
        self.advance();
        let (name, span) = self.expect_name()?;
        let class = self.check.declare_class(name, span);
        if self.eat(TokenKind::Semicolon) {
            return Ok(());
        }
        let base = self.eat_word("extends").then(|| self.expect_name()).transpose()?;
        let base = base.map(|(name, span)| self.check.base_class(name, span)).transpose()?;
        self.check.open_class(class, base, span)?;
        self.expect(TokenKind::LeftBrace)?;
        let (inside, mut is_private) = (self.balance, false);
        while !self.at(TokenKind::RightBrace) && !self.at(TokenKind::Eof) {
            if self.class_member(class, &mut is_private).is_err() {
                self.skip_item(inside);
            }
        }
        self.check.finish_class(class, span);
        self.expect(TokenKind::RightBrace)?;
        self.eat(TokenKind::Semicolon);
        Ok(())
    }

    /// member = access ":" | access? (specifiers field ("," field)* ";" | specifiers? declarator block)
    ///
    /// `by_default` says whether a member without its own access is private.
    fn class_member(&mut self, class: ClassId, by_default: &mut bool) -> Result<()> {
        let access = if self.eat_word("private") { Some(true) } else { self.eat_word("public").then_some(false) };
        let is_private = access.unwrap_or(*by_default);
        if access.is_some() && self.eat(TokenKind::Colon) {
            *by_default = is_private;
            return Ok(());
        } else if self.is_word(self.token, "protected") {
            return Err(self.check.error(self.token.span, "a member is either 'public' or 'private'"));
        } else if self.eat(TokenKind::Semicolon) {
            return Ok(());
        }
        self.start_member(class);
        let (specifiers, is_constructor) = self.member_specifiers(class)?;
        let mut declarator = self.member_declarator(&specifiers)?;
        let ownership = |span| Ownership { owner: class, is_private, span };
        if let Some(prototype) = self.prototype {
            if !is_constructor && declarator.name == self.check.unit.classes[class].name {
                return Err(self.check.error(specifiers.span, "a constructor has no result type"));
            }
            return self.method(&declarator, prototype, ownership(declarator.span));
        }
        loop {
            let field = self.field(declarator)?;
            self.check.add_field(field, ownership(field.span));
            if self.at(TokenKind::Equal) {
                let help = "'new' fills an object with zeros; give other values in the constructor";
                return Err(self.check.error_with_help(self.token.span, "a field cannot have an initializer", help));
            } else if !self.eat(TokenKind::Comma) {
                return self.expect_semicolon();
            }
            declarator = self.member_declarator(&specifiers)?;
        }
    }

    /// The member may turn out to be a method, whose first parameter is `this`.
    fn start_member(&mut self, class: ClassId) {
        self.check.start_external_declaration();
        self.prototype = None;
        let (name, ty) = (self.check.intern("this"), self.check.unit.classes[class].reference.with(Qualifiers::CONST));
        self.check.new_local(name, ty, LocalFlags::PARAMETER | LocalFlags::MAYBE_UNUSED, self.token.span);
    }

    /// Also gives whether the member is a constructor, which has none.
    fn member_specifiers(&mut self, class: ClassId) -> Result<(Specifiers, bool)> {
        let is_own_name = self.at(TokenKind::Identifier) && self.token.name() == self.check.unit.classes[class].name;
        if !is_own_name || self.peek().kind != TokenKind::LeftParen || self.peek_further(1).kind == TokenKind::Star {
            return Ok((self.type_specifiers()?, false));
        }
        let (attributes, storage) = Default::default();
        let (origin, typedef, span) = (Origin::Written, Name::EMPTY, self.token.span);
        Ok((Specifiers { ty: Type::VOID, attributes, storage, origin, typedef, span }, true))
    }

    fn method(&mut self, declarator: &Declarator, prototype: Prototype, ownership: Ownership) -> Result<()> {
        let signature = self.check.types().signature(declarator.ty).filter(|_| !prototype.has_identifier_list);
        let Some(signature) = signature else {
            return Err(self.check.error(declarator.span, ("the parameters of method {} need types", declarator.name)));
        };
        if !self.at(TokenKind::LeftBrace) {
            return Err(self.check.error(declarator.span, ("method {} needs a body", declarator.name)));
        }
        let method = self.check.add_method(declarator, signature, ownership);
        let (outside, mut tokens) = (self.balance.braces, Vec::new());
        while tokens.is_empty() || self.balance.braces > outside {
            if self.at(TokenKind::Eof) {
                return Err(Stop);
            }
            tokens.push(self.token);
            self.pass(self.token.kind);
        }
        let prototype = Prototype { has_bindings: false, ..prototype };
        self.unread_methods.push_back(UnreadMethod { method, body: self.check.body.clone(), prototype, tokens });
        Ok(())
    }

    /// Reads a body that was set aside, in a scope that holds the class's members. The current token is the last.
    #[inline(never)]
    pub(super) fn method_body(
        &mut self,
        UnreadMethod { method, body, prototype, mut tokens }: UnreadMethod,
    ) -> Result<Function> {
        let Ownership { owner: class, span, .. } = method.ownership;
        let is_constructor = method.name == self.check.unit.classes[class].name;
        let awaits_super = is_constructor && self.is_word(tokens[1], "super") && tokens[2].kind == TokenKind::LeftParen;
        let open = OpenMethod { class, this: Local::from_u32(THIS), awaits_super };
        let end = self.token;
        tokens.push(end);
        (self.tokens, self.position) = (tokens, 0);
        self.advance();
        self.check.start_external_declaration();
        (self.check.body, self.check.method) = (body, Some(open));
        let parameters = self.check.parameters_among(THIS..prototype.locals.1);
        let function = self.scoped(|parser| {
            let mut members: Vec<_> =
                parser.check.unit.classes[class].members.iter().map(|(&name, it)| (name, it.1.span)).collect();
            members.sort_unstable();
            members.into_iter().for_each(|(name, span)| parser.check.bind(name, Meaning::Member, span));
            parser.function_body(method.entity, parameters, prototype, span, |check| {
                if is_constructor && !awaits_super {
                    _ = check.construct_base_implicitly(open, span);
                }
            })
        });
        (self.check.method, self.token) = (None, end);
        function
    }

    /// Whether the current identifier, which is not declared, starts an expression on objects.
    pub(super) fn at_object_word(&self) -> bool {
        self.check.language.classes && ["new", "delete"].iter().any(|word| self.is_word(self.token, word))
    }

    /// The expression that an undeclared name starts, if it is one of the words for objects.
    #[inline(never)]
    pub(super) fn object_word(&mut self, name: Name, span: Span) -> Result<Option<Expr>> {
        Ok(Some(match self.check.text(name) {
            "new" => self.new_object(span)?,
            "delete" => {
                let object = self.nested(Self::unary)?;
                self.check.delete_object(object, span)?
            }
            "super" => self.base_use(span)?,
            "this" => return self.check.open_method("this", span).map(|_| None),
            _ => return Ok(None),
        }))
    }

    /// "new" name ("(" arguments ")")?
    fn new_object(&mut self, span: Span) -> Result<Expr> {
        let class = self.at(TokenKind::Identifier).then(|| self.check.class_named(self.token.name())).flatten();
        let class = class.ok_or_else(|| self.expected("the name of a class"))?;
        self.advance();
        let mark = if self.at(TokenKind::LeftParen) { self.arguments()? } else { self.check.arguments.len() };
        self.check.new_object(class, mark, span)
    }

    /// "super" ("(" arguments ")" | "." member)
    fn base_use(&mut self, span: Span) -> Result<Expr> {
        let open = self.check.open_method("super", span)?;
        self.check.method = Some(OpenMethod { awaits_super: false, ..open });
        let info = &self.check.unit.classes[open.class];
        let Some(base) = info.base else {
            return Err(self.check.error(span, ("'super' is used, but class {} extends no other", info.name)));
        };
        if self.at(TokenKind::LeftParen) {
            if !open.awaits_super {
                return Err(self
                    .check
                    .error(span, "'super(...)' is allowed only as the first statement of a constructor"));
            }
            let mark = self.arguments()?;
            return self.check.construct_base(open, mark, span);
        }
        self.expect(TokenKind::Dot)?;
        let ((name, span), this) = (self.expect_name()?, self.check.local(open.this, span));
        self.use_member((this, base), name, false, span)
    }

    /// A member of `this` that is named alone.
    #[inline(never)]
    pub(super) fn own_member(&mut self, name: Name, span: Span) -> Result<Expr> {
        let OpenMethod { class, this, .. } = self.check.open_method("this", span)?;
        let this = self.check.local(this, span);
        self.use_member((this, class), name, true, span)
    }

    /// A field, or a method with the arguments that follow. If it `dispatches`, the object's table chooses the method.
    #[inline(never)]
    pub(super) fn use_member(
        &mut self,
        (object, class): (Expr, ClassId),
        name: Name,
        dispatches: bool,
        span: Span,
    ) -> Result<Expr> {
        match self.check.class_member(class, name, span)? {
            MemberKind::Field(position) => self.check.field_of(object, class, position, span),
            MemberKind::Method(slot) if self.at(TokenKind::LeftParen) => {
                let (method, mark) = (self.check.unit.classes[class].methods[slot], self.arguments()?);
                self.check.call_method(object, method, dispatches.then_some(slot), mark, span)
            }
            MemberKind::Method(_) => Err(self.check.error(span, ("method {} can only be called", name))),
        }
    }
}
