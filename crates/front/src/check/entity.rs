//! Functions and objects with static storage: linkage (C17 6.2.2), redeclaration (6.7p4) and definition (6.9).

use base::{Name, Span, Standard, Warning};

use super::Checker;
use super::declare::{Declarator, Storage};
use super::scope::{Meaning, Space};
use crate::image::Image;
use crate::types::{Class, Kind, Length, Qualifiers, Type};
use crate::unit::{AliasKind, Entity, EntityInfo, Traits};
use crate::{Result, Stop};

impl Checker<'_, '_> {
    #[inline]
    pub fn new_entity(&mut self, name: Name, ty: Type, traits: Traits, span: Span) -> Entity {
        self.unit.entities.push(EntityInfo { name, link_name: name, ty, span, traits, details: 0 })
    }

    pub(super) fn declare_function(&mut self, declarator: &Declarator, is_definition: bool) -> Result<Entity> {
        let Declarator { name, span, storage, attributes, .. } = *declarator;
        let at_file_scope = self.scopes.is_file_scope();
        let allowed = Storage::EXTERN | Storage::INLINE | Storage::NORETURN;
        let forbidden = storage - if at_file_scope { allowed | Storage::STATIC } else { allowed };
        if !forbidden.is_empty() {
            self.error(span, ("invalid storage class '{}' for function {}", forbidden.keyword(), name));
        }
        self.forbid_alignas(attributes, "a function");
        let mut traits = attributes.traits;
        if storage.contains(Storage::STATIC) {
            traits |= Traits::INTERNAL | self.excuse(Warning::UnusedFunction);
        }
        if storage.intersects(Storage::INLINE | Storage::NORETURN) {
            traits.set(Traits::INLINE, storage.contains(Storage::INLINE));
            traits |= if storage.contains(Storage::NORETURN) { Traits::NO_RETURN } else { Traits::empty() };
            if name == self.known.main && self.language.hosted {
                self.tolerate(Warning::Other, span, "'main' cannot have a function specifier");
            }
        }
        let entity = self.declare_with_linkage(declarator, traits, is_definition)?;

        // C17 6.7.4p7. GNU C89 reads `extern inline` and plain `inline` the other way round.
        let info = &mut self.unit.entities[entity];
        let (is_inline, is_extern) = (storage.contains(Storage::INLINE), storage.contains(Storage::EXTERN));
        let is_gnu =
            info.has(Traits::GNU_INLINE) || self.language.gnu89_inline || self.language.standard == Standard::C89;
        let exports = if is_gnu {
            !is_extern && is_inline || !is_inline && is_definition
        } else {
            at_file_scope && (is_extern || !is_inline)
        };
        if is_gnu && is_inline {
            info.traits |= Traits::GNU_INLINE;
            info.traits
                .set(Traits::EXPORTS_BODY, info.traits.contains(Traits::EXPORTS_BODY | Traits::DEFINED) || exports);
        } else if exports {
            info.traits |= Traits::EXPORTS_BODY;
        }
        Ok(entity)
    }

    #[inline(never)]
    pub(super) fn declare_static(&mut self, declarator: &Declarator, is_initialized: bool) -> Result<Entity> {
        let Declarator { name, span, ty, storage, attributes, .. } = *declarator;
        let (at_file_scope, is_extern) = (self.scopes.is_file_scope(), storage.contains(Storage::EXTERN));
        self.check_static_storage(declarator, is_initialized)?;
        let mut traits = attributes.traits | self.excuse(Warning::UnusedVariable);
        traits.set(Traits::THREAD_LOCAL, storage.contains(Storage::THREAD_LOCAL));
        traits.set(Traits::CONSTEXPR, storage.contains(Storage::CONSTEXPR));
        traits.set(Traits::TENTATIVE, !is_extern && !is_initialized);
        if !self.types().is(ty, Class::COMPLETE) && (is_initialized || !at_file_scope && !is_extern) {
            self.check_completable(declarator, is_initialized)?;
        }
        let entity = if at_file_scope || is_extern {
            traits.set(Traits::INTERNAL, storage.intersects(Storage::STATIC | Storage::CONSTEXPR));
            self.declare_with_linkage(declarator, traits, is_initialized)?
        } else {
            if self.function.is_inline_definition && !ty.is_const() {
                self.function.internal_uses.push((name, span));
            }
            self.check_new_name(name, span);
            let entity = self.new_entity(name, ty, traits | Traits::NO_LINKAGE, span);
            self.bind(name, Meaning::Entity(entity), span);
            self.apply_declaration(entity, declarator)?;
            entity
        };
        if !is_extern || is_initialized {
            self.unit.objects.push(entity);
        }
        Ok(entity)
    }

    /// Whether a name is used is known only at the end, but what counts is whether the warning is on now.
    fn excuse(&self, warning: Warning) -> Traits {
        if self.warns(warning) { Traits::empty() } else { Traits::MAYBE_UNUSED }
    }

    /// C17 6.7.1p3, 6.7.9p5 and 6.9p2.
    fn check_static_storage(
        &mut self,
        &Declarator { name, span, ty, storage, label, .. }: &Declarator,
        is_initialized: bool,
    ) -> Result<()> {
        let (at_file_scope, is_extern) = (self.scopes.is_file_scope(), storage.contains(Storage::EXTERN));
        if at_file_scope && storage.contains(Storage::REGISTER) && label != Name::EMPTY {
            return Err(self.unsupported(span, "global register variables"));
        } else if at_file_scope && storage.intersects(Storage::AUTO | Storage::REGISTER) {
            self.error(span, ("file-scope declaration of {} specifies '{}'", name, storage.keyword()));
        } else if !at_file_scope
            && storage & (Storage::THREAD_LOCAL | Storage::STATIC | Storage::EXTERN) == Storage::THREAD_LOCAL
        {
            self.error(span, ("the thread-local variable {} in a function must be 'static' or 'extern'", name));
        } else if storage.contains(Storage::CONSTEXPR) && !is_initialized {
            return Err(self.error(span, ("the 'constexpr' object {} needs an initializer", name)));
        } else if is_extern && is_initialized && at_file_scope {
            if !ty.is_const() {
                self.warn(Warning::Other, span, ("{} initialized and declared 'extern'", name));
            }
        } else if is_extern && is_initialized {
            return Err(self.error(span, ("{} has both 'extern' and an initializer", name)));
        }
        Ok(())
    }

    /// Finds or makes the entity that a name with linkage stands for, and binds the name to it.
    #[inline]
    fn declare_with_linkage(&mut self, declarator: &Declarator, traits: Traits, is_definition: bool) -> Result<Entity> {
        let Declarator { name, span, ty, .. } = *declarator;
        let here = self.lookup_here(name, Space::Ordinary).filter(|binding| binding.meaning != Meaning::Invalid);
        let earlier = match here.map(|binding| (binding.meaning, binding.span)) {
            Some((Meaning::Entity(entity), _)) if !self.unit.entities[entity].has(Traits::NO_LINKAGE) => Some(entity),
            Some((_, earlier)) => return Err(self.different_kind(name, span, earlier)),
            None if self.scopes.is_file_scope() && self.hidden_entities.is_empty() => None,
            None => self.entity_out_of_scope(name),
        };
        let entity = match earlier {
            Some(entity) => self.redeclare(entity, declarator, traits, is_definition).map(|()| entity)?,
            None => self.new_entity(name, ty, traits, span),
        };
        if earlier.is_none() && !self.scopes.is_file_scope() {
            self.hidden_entities.insert(name, entity);
        }
        if here.is_none() {
            self.bind(name, Meaning::Entity(entity), span);
        }
        self.apply_declaration(entity, declarator)?;
        Ok(entity)
    }

    #[inline(never)]
    fn entity_out_of_scope(&self, name: Name) -> Option<Entity> {
        match self.lookup_at_file_scope(name).map(|binding| binding.meaning) {
            Some(Meaning::Entity(entity)) => Some(entity),
            _ => self.hidden_entities.get(&name).copied(),
        }
    }

    #[cold]
    fn different_kind(&mut self, name: Name, span: Span, earlier: Span) -> Stop {
        self.error_with_note(
            span,
            ("{} redeclared as a different kind of symbol", name),
            earlier,
            "previously declared here",
        )
    }

    #[inline(never)]
    fn redeclare(
        &mut self,
        entity: Entity,
        declarator: &Declarator,
        traits: Traits,
        is_definition: bool,
    ) -> Result<()> {
        let Declarator { name, span, ty, storage, .. } = *declarator;
        let old = self.unit.entities[entity];
        let is_function = self.types().is(ty, Class::FUNCTION);
        if is_function != self.types().is(old.ty, Class::FUNCTION) {
            return Err(self.different_kind(name, span, old.span));
        }
        let merged = self.merged_type(&old, ty, span)?;
        let (was_internal, is_internal) = (old.has(Traits::INTERNAL), traits.contains(Traits::INTERNAL));
        let is_replaceable = old.has(Traits::GNU_INLINE) && !old.has(Traits::EXPORTS_BODY | Traits::INTERNAL);
        let clash = if is_internal && !was_internal && !is_replaceable {
            Some("static declaration of {} follows non-static declaration")
        } else if was_internal && !is_internal && !is_function && !storage.contains(Storage::EXTERN) {
            Some("non-static declaration of {} follows static declaration")
        } else if (old.traits ^ traits).contains(Traits::THREAD_LOCAL) {
            Some("declarations of {} disagree on whether it is thread-local")
        } else if is_definition && old.has(Traits::DEFINED) && !is_replaceable {
            Some("redefinition of {}")
        } else {
            None
        };
        if let Some(clash) = clash {
            let note = if old.has(Traits::DEFINED) { "previously defined here" } else { "previously declared here" };
            self.error_with_note(span, (clash, name), old.span, note);
        }
        let info = &mut self.unit.entities[entity];
        (info.ty, info.traits) = (merged, (old.traits - Traits::IMPLICIT) | traits);
        if is_definition && is_replaceable && !storage.contains(Storage::INLINE) {
            info.traits -= Traits::INLINE | Traits::ALWAYS_INLINE | Traits::FORWARDS_ARGUMENTS;
        }
        if is_definition || old.has(Traits::IMPLICIT) {
            info.span = span;
        }
        Ok(())
    }

    fn merged_type(&mut self, old: &EntityInfo, ty: Type, span: Span) -> Result<Type> {
        if self.types().compatible(old.ty, ty) {
            return Ok(self.unit.types.composite(ty, old.ty));
        } else if self.old_style_definition_matches(old.ty, ty) {
            self.pedantic(span, ("the promoted parameters of {} do not match its prototype", old.name));
            return Ok(old.ty);
        }
        let message = ("conflicting types for {}; have {}", old.name, ty);
        let is_library_guess = self.types().signature(old.ty).is_some_and(|signature| signature.prototyped);
        if old.has(Traits::IMPLICIT) && (is_library_guess || self.types().inner(ty) == Type::VOID) {
            self.warn(Warning::BuiltinDeclarationMismatch, span, message);
            return Ok(ty);
        }
        let how =
            if old.has(Traits::IMPLICIT) { "implicitly declared by this call" } else { "previously declared here" };
        Err(self.error_with_note(span, message, old.span, ("{} with type {}", how, old.ty)))
    }

    /// GNU C lets a prototype with narrow parameters precede an old-style definition that has the same ones.
    fn old_style_definition_matches(&self, prototype: Type, definition: Type) -> bool {
        let types = self.types();
        let (Some(first), Some(second)) = (types.signature(prototype), types.signature(definition)) else {
            return false;
        };
        let (declared, promoted) = (types.parameters(first), types.parameters(second));
        first.prototyped
            && second.old_style_definition
            && types.compatible(types.inner(prototype), types.inner(definition))
            && declared.len() == promoted.len()
            && declared.iter().zip(promoted).all(|(&a, &b)| types.compatible(types.promote_argument(a), b))
    }

    /// Applies the `asm` label, the attributes with arguments and the pragmas in force.
    #[inline]
    fn apply_declaration(&mut self, entity: Entity, declarator: &Declarator) -> Result<()> {
        if declarator.attributes.has_values() {
            self.apply_to_entity(entity, declarator.attributes);
        }
        if let Some(visibility) = self.pragmas.visibility {
            self.unit.details_mut(entity).visibility.get_or_insert(visibility);
        }
        if self.pragmas.weak.iter().any(|&(name, ..)| name == declarator.name) {
            self.unit.entities[entity].traits |= Traits::WEAK;
        }
        let renamed = || self.pragmas.renamed.iter().find(|&&(old, _)| old == declarator.name).map(|&(_, new)| new);
        match Some(declarator.label).filter(|&label| label != Name::EMPTY).or_else(renamed) {
            Some(label) => self.rename(entity, label, declarator.span),
            None => Ok(()),
        }
    }

    #[inline(never)]
    pub fn rename(&mut self, entity: Entity, label: Name, span: Span) -> Result<()> {
        let info = self.unit.entities[entity];
        if info.link_name != label && (info.link_name != info.name || info.has(Traits::REFERENCED | Traits::DEFINED)) {
            return Err(self.error(span, ("{} cannot be renamed, as it has been used or named already", info.name)));
        }
        self.unit.entities[entity].link_name = label;
        Ok(())
    }

    /// `#pragma redefine_extname`, which may come before or after the declaration.
    pub fn rename_later(&mut self, old: Name, new: Name, span: Span) {
        match self.entity_out_of_scope(old) {
            Some(entity) => _ = self.rename(entity, new, span),
            None => self.pragmas.renamed.push((old, new)),
        }
    }

    /// Gives an object its initial value, and the type that its initialiser completed.
    pub fn define_static(&mut self, entity: Entity, ty: Type, image: Image) {
        let info = &mut self.unit.entities[entity];
        info.traits |= Traits::DEFINED;
        info.ty = if info.has(Traits::CONSTEXPR) { ty.with(Qualifiers::CONST) } else { ty };
        self.unit.details_mut(entity).image = Some(image);
    }

    /// `#pragma weak`, which may come before or after the declaration.
    pub fn weaken(&mut self, name: Name, target: Option<Name>, span: Span) {
        if let Some(entity) = self.entity_out_of_scope(name) {
            self.unit.entities[entity].traits |= Traits::WEAK;
        }
        self.pragmas.weak.push((name, target, span));
    }

    /// What waits for the end of the translation unit (C17 6.9p3, 6.9.2).
    pub fn finish_unit(&mut self) {
        for (name, target, span) in std::mem::take(&mut self.pragmas.weak) {
            let aliased = target
                .and_then(|target| self.entity_out_of_scope(target))
                .map(|aliased| self.unit.entities[aliased].ty);
            let Some(entity) =
                self.entity_out_of_scope(name).or_else(|| Some(self.new_entity(name, aliased?, Traits::empty(), span)))
            else {
                continue;
            };
            self.unit.entities[entity].traits |= Traits::WEAK;
            target.into_iter().for_each(|target| self.make_alias(entity, AliasKind::Alias, target));
        }
        for index in 0..self.unit.objects.len() {
            self.complete_tentative(self.unit.objects[index]);
        }
        for (entity, name, span) in std::mem::take(&mut self.function.inline_violations) {
            if !self.unit.entities[entity].has(Traits::EXPORTS_BODY) {
                let message = "{} is static but used in inline function {}, which is not static";
                self.tolerate(Warning::Other, span, (message, name, self.unit.entities[entity].name));
            }
        }
        for (entity, attribute) in std::mem::take(&mut self.unusable) {
            let info = self.unit.entities[entity];
            if info.has(Traits::REFERENCED | Traits::DEFINED) {
                self.unsupported(info.span, ("the attribute {}, which {} needs", attribute, info.name));
            }
        }
        self.lint_entities();
    }

    fn complete_tentative(&mut self, entity: Entity) {
        let EntityInfo { name, ty, span, .. } = self.unit.entities[entity];
        if self.types().is(ty, Class::COMPLETE) || self.source.context.diagnostics.has_errors() {
            return;
        } else if self.types().kind(ty) != Kind::Array(Length::Unknown) {
            self.incomplete(span, &format!("variable '{}' has", self.text(name)), ty);
            return;
        }
        self.warn(Warning::Other, span, ("array {} assumed to have one element", name));
        self.unit.entities[entity].ty = self.unit.types.array_of(self.types().element(ty), Length::Fixed(1));
    }
}
