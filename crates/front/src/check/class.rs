//! Declarations of classes: their fields, methods and tables. The layout is that of the Itanium C++ ABI.

use base::{Name, Span};

use super::Checker;
use super::declare::Declarator;
use super::scope::{Meaning, Space};
use crate::class::{ClassId, ClassInfo, MemberKind, Method, Ownership};
use crate::image::{Image, Relocation, Target};
use crate::types::{Class, Field, Length, Packing, Qualifiers, Signature, TagKind, Type};
use crate::unit::Traits;
use crate::{NESTING_LIMIT, Result};

/// Each unit has its own copy of a class's functions and table, as far as it needs them.
const OWN_COPY: Traits = Traits::INTERNAL.union(Traits::MAYBE_UNUSED);

impl Checker<'_, '_> {
    pub fn class_named(&self, name: Name) -> Option<ClassId> {
        self.unit.class_of(self.typedef_named(name)?)
    }

    /// Finds the class, or declares it as incomplete.
    pub fn declare_class(&mut self, name: Name, span: Span) -> ClassId {
        if let Some(class) = self.class_named(name).filter(|&class| self.unit.classes[class].name == name) {
            return class;
        }
        self.check_new_name(name, span);
        let record = self.unit.types.new_tag(TagKind::Struct, Some(name), span);
        let reference = self.unit.types.pointer_to(record);
        self.bind(name, Meaning::Typedef(reference), span);
        let (base, members, fields, methods, constructor, table) = Default::default();
        let info = ClassInfo { name, record, reference, base, members, fields, methods, constructor, table };
        *self.unit.types.tag_mut(record).class.insert(self.unit.classes.push(info))
    }

    pub fn base_class(&mut self, name: Name, span: Span) -> Result<ClassId> {
        match self.class_named(name) {
            None if self.lookup_in(name, Space::Ordinary).is_some_and(|it| it.meaning == Meaning::Invalid) => {
                Err(crate::Stop)
            }
            None => Err(self.error(span, ("{} is not a class, so it cannot be extended", name))),
            Some(base) if self.unit.classes[base].table.is_none() => {
                Err(self.error(span, ("class {} must be defined before it is extended", name)))
            }
            Some(base) if self.unit.lineage(base).count() >= NESTING_LIMIT as usize => {
                Err(self.error(span, ("class has more than {} ancestors", NESTING_LIMIT)))
            }
            Some(base) => Ok(base),
        }
    }

    /// Starts the definition with what the class inherits.
    pub fn open_class(&mut self, class: ClassId, base: Option<ClassId>, span: Span) -> Result<()> {
        let ClassInfo { name, record, reference, .. } = self.unit.classes[class];
        let tag = self.unit.types.tag_mut(record);
        let earlier = std::mem::replace(&mut tag.span, span);
        if std::mem::replace(&mut tag.defined, true) {
            return Err(self.error_with_note(
                span,
                ("redefinition of class {}", name),
                earlier,
                "originally defined here",
            ));
        }
        let first = match base {
            Some(inherited) => {
                let inherited = self.unit.classes[inherited].clone();
                self.unit.classes[class] = ClassInfo { name, record, reference, base, table: None, ..inherited };
                // New fields may use the base's tail padding, but no byte that one of its bit-fields has begun.
                Field { name: None, width: Some(0), ..Field::plain(name, Type::CHAR) }
            }
            None => Field::plain(self.intern("__vtable"), self.table_pointer_type().with(Qualifiers::CONST)),
        };
        self.unit.classes[class].fields.push((first, class));
        Ok(())
    }

    fn table_entry_type(&mut self) -> Type {
        let function = self.unit.types.prototype(Type::VOID, &[], false);
        self.unit.types.pointer_to(function).with(Qualifiers::CONST)
    }

    pub(super) fn table_pointer_type(&mut self) -> Type {
        let entry = self.table_entry_type();
        self.unit.types.pointer_to(entry)
    }

    fn add_member(&mut self, name: Name, kind: MemberKind, ownership: Ownership) {
        let earlier = self.unit.classes[ownership.owner].members.insert(name, (kind, ownership));
        if let Some((_, earlier)) = earlier.filter(|(_, earlier)| earlier.owner == ownership.owner) {
            self.error_with_note(ownership.span, ("duplicate member {}", name), earlier.span, "first declared here");
        }
    }

    pub fn add_field(&mut self, field: Field, ownership: Ownership) {
        if !self.types().is(field.ty, Class::COMPLETE) {
            self.error(field.span, "a class cannot have a flexible array member");
        } else if field.align.max(self.types().align(field.ty)) > self.types().layout.max_align.into() {
            self.unsupported(field.span, "a field that needs more alignment than 'new' gives");
        }
        let fields = &mut self.unit.classes[ownership.owner].fields;
        fields.push((field, ownership.owner));
        let kind = MemberKind::Field(fields.len() - 1);
        field.name.into_iter().for_each(|name| self.add_member(name, kind, ownership));
    }

    /// Declares a method or, if it has the class's name, the constructor.
    pub fn add_method(&mut self, declarator: &Declarator, signature: Signature, ownership: Ownership) -> Method {
        let (Declarator { name, span, ty, attributes, .. }, class) = (*declarator, ownership.owner);
        let (result, mut parameters) = (self.types().inner(ty), self.types().parameters(signature).to_vec());
        let declared = self.unit.types.prototype(result, &parameters, signature.variadic);
        parameters.insert(0, self.unit.classes[class].reference);
        let ty = self.unit.types.prototype(result, &parameters, signature.variadic);
        let suffix = if self.text(name) == "vtable" { ".method" } else { "" };
        let full_name =
            self.intern(format!("{}.{}{suffix}", self.text(self.unit.classes[class].name), self.text(name)));
        let entity = self.new_entity(full_name, ty, OWN_COPY | Traits::INLINE | attributes.traits, span);
        let method = Method { name, ownership, entity, declared };
        if name == self.unit.classes[class].name {
            self.set_constructor(method);
        } else {
            let slot = self.slot_for(method);
            self.add_member(name, MemberKind::Method(slot), ownership);
        }
        method
    }

    fn set_constructor(&mut self, constructor: Method) {
        let Ownership { owner, span, .. } = constructor.ownership;
        let earlier = self.unit.classes[owner].constructor.replace(constructor).map(|earlier| earlier.ownership);
        if let Some(earlier) = earlier.filter(|earlier| earlier.owner == owner) {
            self.error_with_note(span, "a class can have only one constructor", earlier.span, "the first is here");
        }
    }

    /// Puts the method in the table: in the place of the one that it overrides, or else at the end.
    fn slot_for(&mut self, method: Method) -> usize {
        let methods = &mut self.unit.classes[method.ownership.owner].methods;
        let Some(slot) = methods.iter().position(|other| other.name == method.name) else {
            methods.push(method);
            return methods.len() - 1;
        };
        let old = std::mem::replace(&mut methods[slot], method);
        if old.ownership.owner != method.ownership.owner && !self.can_override(method.declared, old.declared) {
            let base = self.unit.classes[old.ownership.owner].name;
            let message = (
                "method {} has type {}, so it cannot override the one in class {}",
                method.name,
                method.declared,
                base,
            );
            self.error_with_note(
                method.ownership.span,
                message,
                old.ownership.span,
                ("that one has type {}", old.declared),
            );
        }
        slot
    }

    /// The parameters must be the same. The result may be a class that extends the old one.
    fn can_override(&mut self, new: Type, old: Type) -> bool {
        let [result, old_result] = [new, old].map(|function| self.types().inner(function));
        let classes = self.unit.class_of(result).zip(self.unit.class_of(old_result));
        let is_narrower = classes.is_some_and(|(new, old)| self.unit.common_ancestor(new, old) == Some(old));
        let signature = self.types().signature(new).expect("a method is a function");
        let as_old = self.unit.types.function(if is_narrower { old_result } else { result }, signature);
        self.types().compatible(as_old, old)
    }

    pub fn finish_class(&mut self, class: ClassId, span: Span) {
        let (size, info) = (self.types().layout.pointer.size, &self.unit.classes[class]);
        let (name, record, fields): (_, _, Vec<Field>) =
            (info.name, info.record, info.fields.iter().map(|it| it.0).collect());
        let entry = |(slot, method): (u64, &Method)| {
            (slot * u64::from(size), Relocation { size, target: Target::Entity(method.entity), minus: None, addend: 0 })
        };
        let image = Image { relocations: (0..).zip(&info.methods).map(entry).collect(), ..Image::default() };
        if !self.unit.types.complete_record(record, &fields, Packing::default()) {
            self.error(span, ("class {} is too large", name));
        }
        let (entry, length) = (self.table_entry_type(), Length::Fixed(image.relocations.len().max(1) as u64));
        let (ty, name) = (self.unit.types.array_of(entry, length), self.intern(format!("{}.vtable", self.text(name))));
        let table = self.new_entity(name, ty, OWN_COPY, span);
        self.define_static(table, ty, image);
        self.unit.objects.push(table);
        self.unit.classes[class].table = Some(table);
    }
}
