//! Declarations of ordinary identifiers (C17 6.7): what each kind may say, `typedef`s, parameters and locals.

use base::{Name, Span, Standard, Warning};
use bitflags::bitflags;

use super::Checker;
use super::assign::Purpose;
use super::attribute::{Attributes, Valued};
use super::scope::{Meaning, Space};
use crate::Result;
use crate::tree::{Expr, ExprKind, GuardKind, Local, LocalFlags, StmtKind};
use crate::types::{Class, Kind, Length, Qualifiers, Type};
use crate::unit::{Entity, Traits};

bitflags! {
    /// Storage classes and function specifiers.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Storage: u16 {
        const TYPEDEF = 1;
        const EXTERN = 1 << 1;
        const STATIC = 1 << 2;
        const AUTO = 1 << 3;
        const REGISTER = 1 << 4;
        const THREAD_LOCAL = 1 << 5;
        const CONSTEXPR = 1 << 6;
        const INLINE = 1 << 7;
        const NORETURN = 1 << 8;
    }
}

impl Storage {
    /// The first keyword in the set.
    pub fn keyword(self) -> &'static str {
        let keywords =
            ["typedef", "extern", "static", "auto", "register", "_Thread_local", "constexpr", "inline", "_Noreturn"];
        keywords[self.bits().trailing_zeros() as usize]
    }
}

/// One name, or none, with all that its declaration says about it.
#[derive(Clone, Copy)]
pub struct Declarator {
    pub name: Name,
    pub span: Span,
    pub ty: Type,
    pub attributes: Attributes,
    pub storage: Storage,
    /// The `asm` label, or the empty name.
    pub label: Name,
}

/// What a declarator declared.
#[derive(Clone, Copy)]
pub enum Declared {
    Typedef,
    Function(Entity),
    Static(Entity),
    Automatic(Local),
}

impl Checker<'_, '_> {
    /// Declares the name. `is_definition` says that an initialiser or a function body follows.
    #[inline]
    pub fn declare(&mut self, declarator: &Declarator, is_definition: bool) -> Result<Declared> {
        let Declarator { storage, ty, .. } = *declarator;
        let class = self.types().class(ty);
        if class.contains(Class::VARIABLY_MODIFIED) || !self.pending_lengths.is_empty() {
            self.evaluate_lengths(declarator)?;
        }
        if class.contains(Class::FUNCTION) && !storage.contains(Storage::TYPEDEF) {
            return self.declare_function(declarator, is_definition).map(Declared::Function);
        }
        if storage.intersects(Storage::INLINE | Storage::NORETURN) {
            let keyword = (storage & (Storage::INLINE | Storage::NORETURN)).keyword();
            self.tolerate(
                Warning::Other,
                declarator.span,
                ("{} is not a function, but is declared '{}'", declarator.name, keyword),
            );
        }
        let is_static =
            storage.intersects(Storage::EXTERN | Storage::STATIC | Storage::THREAD_LOCAL | Storage::CONSTEXPR);
        if storage.contains(Storage::TYPEDEF) {
            self.declare_typedef(declarator);
            Ok(Declared::Typedef)
        } else if is_static || self.scopes.is_file_scope() {
            self.declare_static(declarator, is_definition).map(Declared::Static)
        } else {
            self.declare_automatic(declarator, is_definition).map(Declared::Automatic)
        }
    }

    /// C17 6.7.6.2p2 and 6.8p3.
    #[cold]
    fn evaluate_lengths(&mut self, &Declarator { name, span, ty, storage, .. }: &Declarator) -> Result<()> {
        let class = self.types().class(ty);
        if self.function.entity.is_none() && class.contains(Class::VARIABLY_MODIFIED) {
            let help = "outside a function the size of an array must be a constant; a 'const' variable is not one";
            return Err(self.error_with_help(span, ("variably modified {} at file scope", name), help));
        } else if class.contains(Class::VARIABLY_MODIFIED) && !storage.contains(Storage::TYPEDEF) {
            if storage.contains(Storage::EXTERN) || class.contains(Class::FUNCTION) {
                return Err(self.error(span, ("{} has linkage, so its type cannot be variably modified", name)));
            } else if class.contains(Class::VARIABLE_SIZE) && storage.intersects(Storage::STATIC | Storage::CONSTEXPR) {
                return Err(self.error(span, ("storage size of {} isn't constant", name)));
            }
        }
        self.emit_lengths(ty, span);
        Ok(())
    }

    /// Evaluates the lengths in the declaration of something of type `ty`.
    pub fn emit_lengths(&mut self, ty: Type, span: Span) {
        if let Some(lengths) = self.take_pending_lengths(self.function.length_mark) {
            self.emit(StmtKind::Expr(lengths), span);
        }
        if self.types().is(ty, Class::VARIABLY_MODIFIED) {
            self.push_guard(GuardKind::VariablyModified, span);
        }
    }

    /// Refuses a second declaration, in one scope, of a name without linkage (C17 6.7p3).
    #[inline]
    pub fn check_new_name(&mut self, name: Name, span: Span) {
        if let Some(earlier) =
            self.lookup_here(name, Space::Ordinary).filter(|earlier| earlier.meaning != Meaning::Invalid)
        {
            self.error_with_note(span, ("redeclaration of {}", name), earlier.span, "previously declared here");
        }
    }

    #[inline(never)]
    fn declare_typedef(&mut self, declarator: &Declarator) {
        let Declarator { name, span, mut ty, attributes, .. } = *declarator;
        if attributes.has_values() || !attributes.traits.is_empty() {
            self.forbid_alignas(attributes, "a typedef");
            ty = self.attributed_type(ty, attributes);
        }
        match self.lookup_here(name, Space::Ordinary).map(|earlier| (earlier.meaning, earlier.span)) {
            Some((Meaning::Typedef(old), earlier))
                if !self.types().compatible(old, ty) || self.types().size(old) != self.types().size(ty) =>
            {
                self.error_with_note(
                    span,
                    ("conflicting types for {}; have {}", name, ty),
                    earlier,
                    ("previously declared as {}", old),
                );
            }
            Some((Meaning::Typedef(_), _)) if !self.types().is(ty, Class::VARIABLY_MODIFIED) => {
                self.since(Standard::C11, span, "redefinition of a typedef");
            }
            _ => self.check_new_name(name, span),
        }
        if self.types().tag(ty).is_some_and(|tag| tag.name.or(tag.alias).is_none()) {
            self.unit.types.tag_mut(ty).alias = Some(name);
        }
        self.bind(name, Meaning::Typedef(ty), span);
    }

    /// Declares a parameter whose type has been adjusted.
    #[inline]
    pub fn declare_parameter(&mut self, declarator: &Declarator, flags: LocalFlags) -> Local {
        let Declarator { name, span, ty, attributes, storage, .. } = *declarator;
        if !(storage - Storage::REGISTER).is_empty() {
            self.error(span, ("'{}' specified for parameter {}", (storage - Storage::REGISTER).keyword(), name));
        }
        self.forbid_alignas(attributes, "a parameter");
        let flags = flags | LocalFlags::PARAMETER | self.local_flags(declarator);
        let local = self.new_local(name, ty, flags, span);
        if name != Name::EMPTY {
            self.check_new_name(name, span);
            self.bind(name, Meaning::Local(local), span);
        }
        local
    }

    #[inline]
    pub fn local_flags(&mut self, declarator: &Declarator) -> LocalFlags {
        let mut flags = LocalFlags::empty();
        if declarator.storage.contains(Storage::REGISTER) {
            self.function.has_register_variables = true;
            flags |= LocalFlags::REGISTER;
        }
        flags.set(LocalFlags::MAYBE_UNUSED, declarator.attributes.traits.contains(Traits::MAYBE_UNUSED));
        flags
    }

    fn declare_automatic(&mut self, declarator: &Declarator, is_initialized: bool) -> Result<Local> {
        let Declarator { name, span, ty, attributes, storage, label } = *declarator;
        if !self.types().is(ty, Class::COMPLETE) {
            self.check_completable(declarator, is_initialized)?;
        }
        self.check_new_name(name, span);
        if self.warns(Warning::Shadow) {
            self.lint_shadow(name, span);
        }
        let flags = self.local_flags(declarator);
        let local = self.new_local(name, ty, flags, span);
        if attributes.has_values() {
            self.body.locals[local].align = self.requested_alignment(attributes, ty);
            if storage.contains(Storage::REGISTER) {
                self.forbid_alignas(attributes, "a 'register' object");
            }
        }
        match label {
            Name::EMPTY => {}
            _ if storage.contains(Storage::REGISTER) => self.body.locals[local].register = label,
            _ => self.warn(Warning::Other, span, ("ignoring the 'asm' label of the automatic variable {}", name)),
        }
        self.bind(name, Meaning::Local(local), span);
        Ok(local)
    }

    /// An object of incomplete type must be an array whose initialiser gives its length (C17 6.7p7, 6.7.9p3).
    #[cold]
    pub fn check_completable(
        &mut self,
        &Declarator { name, span, ty, .. }: &Declarator,
        is_initialized: bool,
    ) -> Result<()> {
        match self.types().kind(ty) {
            Kind::Array(Length::Unknown) if is_initialized => Ok(()),
            Kind::Array(_) => Err(self.error(span, ("array size missing in {}", name))),
            _ if self.types().is(ty, Class::VOID) => Err(self.error(span, ("variable {} declared void", name))),
            _ => Err(self.incomplete(span, &format!("variable '{}' has", self.text(name)), ty)),
        }
    }

    /// Emits the declaration of an automatic variable, with its initialiser if that is one expression.
    #[inline]
    pub fn define_automatic(&mut self, local: Local, value: Option<Expr>) -> Result<()> {
        let (ty, span) = (self.body.locals[local].ty, self.body.locals[local].span);
        if self.types().is(ty, Class::VARIABLE_SIZE) && value.is_none() {
            self.allocate(local);
            return Ok(());
        }
        let value = value.map(|value| self.convert_for(Purpose::Initialization, value, ty)).transpose()?;
        if let Some(value) = value.filter(|&value| ty.qualifiers() == Qualifiers::CONST && self.is_constant(value)) {
            self.function.constants.push((local, value));
        }
        self.emit(StmtKind::Declare(local, value), span);
        Ok(())
    }

    fn allocate(&mut self, local: Local) {
        let (ty, span) = (self.body.locals[local].ty, self.body.locals[local].span);
        let saved = self.new_local(Name::EMPTY, self.known.void_pointer, LocalFlags::empty(), span);
        self.push_guard(GuardKind::Stack(saved), span);
        let size = self.size_expression(ty, span);
        self.emit(StmtKind::Allocate(local, size), span);
    }

    /// A variable-length array with the initialiser `{}`.
    pub fn allocate_zeroed(&mut self, local: Local) -> Result<()> {
        self.allocate(local);
        let (ty, span) = (self.body.locals[local].ty, self.body.locals[local].span);
        let array = self.lvalue(ExprKind::Local(local), ty, span);
        let arguments = [self.address_of(array, span)?, self.int(0, Type::INT, span), self.size_expression(ty, span)];
        let call = self.call_routine("memset", self.known.void_pointer, &arguments, span);
        self.emit(StmtKind::Expr(call), span);
        Ok(())
    }

    /// C17 6.8.5p3, for the scope that the first clause of a `for` has just filled.
    pub fn check_loop_declarations(&mut self) {
        let is_foreign = |meaning| !matches!(meaning, Meaning::Local(_) | Meaning::Invalid);
        if let Some(&binding) = self.scopes.innermost().iter().find(|binding| is_foreign(binding.meaning))
            && self.language.standard < Standard::C23
        {
            self.pedantic(
                binding.span,
                ("{} is declared in a 'for' loop, but is not an automatic variable", binding.name),
            );
        }
    }

    /// Applies the attributes that act once an automatic variable is initialised.
    pub fn arm_cleanup(&mut self, local: Local, attributes: Attributes) -> Result<()> {
        for (value, span) in self.valued(attributes) {
            match value {
                Valued::Cleanup(function) => {
                    self.body.locals[local].uses += 1;
                    let variable = self.lvalue(ExprKind::Local(local), self.body.locals[local].ty, span);
                    let (callee, address) = (self.reference(function, span), self.address_of(variable, span)?);
                    self.arguments.push(address);
                    let call = self.call(callee, self.arguments.len() - 1, span)?;
                    self.push_guard(GuardKind::Cleanup(call), span);
                }
                Valued::Section(_) => return Err(self.error(span, "an automatic variable cannot have a section")),
                _ => {}
            }
        }
        Ok(())
    }

    /// C17 6.7.10.
    pub fn static_assertion(&mut self, condition: Expr, message: Option<Expr>, span: Span) -> Result<()> {
        self.since(Standard::C11, span, "'_Static_assert'");
        if self.integer_constant(condition, "the expression in a static assertion")? == 0 {
            match message
                .and_then(|message| self.literal_text(message))
                .map(|text| String::from_utf8_lossy(text).into_owned())
            {
                Some(text) => self.error(span, ("static assertion failed: \"{}\"", text)),
                None => self.error(span, "static assertion failed"),
            };
        }
        Ok(())
    }
}
