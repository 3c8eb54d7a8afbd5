//! Declarations of structures, unions and enumerations (C17 6.7.2.1 to 6.7.2.3).

use base::{Name, Span, Standard, Warning};

use super::Checker;
use super::attribute::{Attributes, Valued};
use super::declare::Declarator;
use super::scope::{Meaning, Space};
use crate::Result;
use crate::tree::Expr;
use crate::types::{Class, Field, Kind, Length, Packing, TagKind, Type};
use crate::unit::{Enumerator, Traits};

/// How a tag is being used.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TagUse {
    Reference,
    /// `struct name;`
    Declaration,
    Definition,
}

/// An enumeration whose body is being read.
pub struct OpenEnum {
    ty: Type,
    fixed: Option<Type>,
    first: usize,
    next: i128,
    range: (i128, i128),
}

impl Checker<'_, '_> {
    /// The type that a tag names, declared now if need be (C17 6.7.2.3).
    pub fn tagged_type(&mut self, kind: TagKind, name: Option<Name>, usage: TagUse, span: Span) -> Type {
        let found = name.and_then(|name| match usage {
            TagUse::Reference => self.lookup_in(name, Space::Tag).copied(),
            _ => self.lookup_here(name, Space::Tag),
        });
        let ty = match found.map(|binding| (binding.meaning, binding.name)) {
            Some((Meaning::Tag(ty), name)) => self.reused_tag(ty, kind, name, usage, span),
            _ => {
                let ty = self.unit.types.new_tag(kind, name, span);
                if let Some(name) = name {
                    self.bind(name, Meaning::Tag(ty), span);
                }
                ty
            }
        };
        if usage == TagUse::Definition {
            let tag = self.unit.types.tag_mut(ty);
            (tag.defined, tag.span) = (true, span);
        }
        ty
    }

    fn reused_tag(&mut self, ty: Type, kind: TagKind, name: Name, usage: TagUse, span: Span) -> Type {
        let tag = *self.unit.types.tag_mut(ty);
        if tag.kind != kind {
            let note = ("declared here as {}", ty);
            self.error_with_note(span, ("{} defined as wrong kind of tag", name), tag.span, note);
        } else if tag.defined && usage == TagUse::Definition {
            // From C23 on, a record may be defined again if it comes out the same.
            if !self.types().matches_by_contents || kind == TagKind::Enum || !self.types().is(ty, Class::COMPLETE) {
                self.redefinition(ty, span);
            }
        } else {
            return ty;
        }
        self.unit.types.new_tag(kind, Some(name), span)
    }

    #[cold]
    fn redefinition(&mut self, original: Type, span: Span) {
        let earlier = self.unit.types.tag_mut(original).span;
        self.error_with_note(span, ("redefinition of {}", original), earlier, "originally defined here");
    }

    /// Checks one member of a structure or union.
    pub fn field(&mut self, declarator: &Declarator, width: Option<Expr>) -> Result<Field> {
        let Declarator { name, span, ty, attributes, .. } = *declarator;
        let class = self.types().class(ty);
        if class.contains(Class::FUNCTION) {
            return Err(self.error(span, ("member {} declared as a function", name)));
        } else if class.contains(Class::VARIABLY_MODIFIED) {
            if self.function.entity.is_none() {
                return Err(self.error(span, ("member {} cannot have a variably modified type", name)));
            }
            self.pedantic(span, ("ISO C forbids member {} to have a variably modified type", name));
        } else if !class.intersects(Class::COMPLETE | Class::ARRAY) {
            return Err(self.incomplete(span, &format!("member '{}' has", self.text(name)), ty));
        }
        self.check_derivation_depth(ty, span)?;
        let width = width.map(|width| self.bit_field_width(declarator, width)).transpose()?;
        let (align, packed) = (self.requested_alignment(attributes, ty), attributes.traits.contains(Traits::PACKED));
        Ok(Field { name: Some(name).filter(|&name| name != Name::EMPTY), ty, span, width, align, packed })
    }

    /// C17 6.7.2.1p4 and p5.
    fn bit_field_width(&mut self, declarator: &Declarator, width: Expr) -> Result<u8> {
        let Declarator { name, span, ty, attributes, .. } = *declarator;
        self.forbid_alignas(attributes, "a bit-field");
        if !self.types().is(ty, Class::INTEGER) || ty.is_atomic() {
            return Err(self.error(span, ("bit-field {} has invalid type {}", name, ty)));
        }
        match self.integer_constant(width, ("the width of bit-field {}", name))? {
            ..0 => Err(self.error(span, ("negative width in bit-field {}", name))),
            0 if name != Name::EMPTY => Err(self.error(span, ("zero width for bit-field {}", name))),
            width if width > self.types().width(ty).into() => {
                Err(self.error(span, ("width of {} exceeds its type", name)))
            }
            width => Ok(width as u8),
        }
    }

    /// Completes a structure or union. `limit` is what `#pragma pack` said at its closing brace.
    pub fn finish_record(
        &mut self,
        ty: Type,
        fields: &mut Vec<Field>,
        first: usize,
        attributes: Attributes,
        limit: Option<u32>,
    ) {
        let span = self.unit.types.tag_mut(ty).span;
        self.check_flexible_members(ty, &fields[first..]);
        if fields[first..].iter().all(|field| field.name.is_none() && field.width.is_some()) {
            self.pedantic(span, ("{} has no named members", ty));
        }
        let align = self.requested_alignment(attributes, Type::CHAR);
        let packing = Packing { packed: attributes.traits.contains(Traits::PACKED), limit, align };
        if !self.unit.types.complete_record(ty, &fields[first..], packing) {
            self.error(span, ("type {} is too large", ty));
        }
        fields.truncate(first);
        if self.types().is(ty, Class::VARIABLE_SIZE) {
            self.lay_out_at_run_time(ty, span);
        }
        self.unit.types.tag_mut(ty).transparent =
            attributes.traits.contains(Traits::TRANSPARENT_UNION) && self.types().is_union(ty);
        if attributes.traits.contains(Traits::MAY_ALIAS) {
            self.unit.types.exempt_from_aliasing(ty);
        }
        self.check_distinct_members(ty);
        let name = self.unit.types.tag_mut(ty).name.filter(|_| self.types().matches_by_contents);
        if let Some(Meaning::Tag(original)) =
            name.and_then(|name| self.lookup_here(name, Space::Tag)).map(|binding| binding.meaning)
            && !self.types().compatible(original, ty)
        {
            self.redefinition(original, span);
        }
    }

    /// C17 6.7.2.1p3.
    fn check_flexible_members(&mut self, record: Type, fields: &[Field]) {
        let is_union = self.types().is_union(record);
        for (index, field) in fields.iter().enumerate() {
            if !self.types().is(field.ty, Class::AGGREGATE) {
                continue;
            } else if self.types().kind(field.ty) != Kind::Array(Length::Unknown) {
                if !is_union && self.types().tag(field.ty).is_some_and(|tag| tag.has_flexible_array) {
                    self.pedantic(field.span, "invalid use of a structure with a flexible array member");
                }
            } else if is_union {
                self.error(field.span, "flexible array member in a union");
            } else if index + 1 < fields.len() {
                self.error(field.span, "flexible array member not at the end of the structure");
            } else if index == 0 {
                self.error(field.span, "flexible array member in a structure with no other members");
            } else {
                self.since(Standard::C99, field.span, "flexible array members");
            }
        }
    }

    fn check_distinct_members(&mut self, record: Type) {
        let mut names = smallvec::SmallVec::<[(Name, Span); 32]>::new();
        self.types().visit_member_names(record, &mut |name, span| names.push((name, span)));
        names.sort_unstable();
        for pair in names.windows(2).filter(|pair| pair[0].0 == pair[1].0) {
            self.error_with_note(pair[1].1, ("duplicate member {}", pair[1].0), pair[0].1, "first declared here");
        }
    }

    /// `enum name : underlying` (C23 6.7.3.3).
    pub fn fix_enum(&mut self, ty: Type, underlying: Type, span: Span) -> Result<()> {
        self.since(Standard::C23, span, "enumerations with a fixed underlying type");
        let types = self.types();
        if !types.is(underlying, Class::INTEGER) || types.kind(underlying) != Kind::Basic || types.size(underlying) > 8
        {
            return Err(self.error(span, ("invalid underlying type {} for an enumeration", underlying)));
        } else if types.is(ty, Class::COMPLETE) && types.inner(ty) != types.main(underlying) {
            return Err(self.error(span, ("{} was declared with another underlying type", ty)));
        }
        self.unit.types.complete_enum(ty, underlying);
        Ok(())
    }

    pub fn open_enum(&mut self, ty: Type) -> OpenEnum {
        let fixed = self.types().is(ty, Class::COMPLETE).then_some(ty);
        OpenEnum { ty, fixed, first: self.unit.enumerators.len(), next: 0, range: (0, 0) }
    }

    /// C17 6.7.2.2p2 and p3.
    pub fn enumerator(&mut self, open: &mut OpenEnum, name: Name, given: Option<Expr>, span: Span) {
        let given = given.and_then(|expr| self.integer_constant(expr, ("the value of enumerator {}", name)).ok());
        let value = given.unwrap_or(open.next);
        let ty = match open.fixed {
            None if self.fits(value, Type::INT) => Some(Type::INT),
            None => [Type::UINT, Type::LONG, Type::ULONG, Type::LLONG, Type::ULLONG]
                .into_iter()
                .find(|&ty| self.fits(value, ty)),
            Some(fixed) => Some(fixed).filter(|&fixed| self.fits(value, fixed)),
        };
        let overflows_int =
            given.is_none() && value == 1 << (self.types().width(Type::INT) - 1) && open.fixed.is_none();
        if ty.is_none() || overflows_int && self.language.standard < Standard::C23 {
            self.error(span, ("the value of enumerator {} is out of range", name));
        } else if ty != Some(Type::INT) && open.fixed.is_none() {
            self.since(Standard::C23, span, "enumerators outside the range of 'int'");
        }
        (open.next, open.range) = (value.wrapping_add(1), (open.range.0.min(value), open.range.1.max(value)));
        self.check_new_name(name, span);
        self.bind(name, Meaning::Enumerator(self.unit.enumerators.len() as u32), span);
        self.unit.enumerators.push(Enumerator {
            name,
            value: value as i64,
            ty: ty.unwrap_or(Type::INT),
            owner: open.ty,
        });
    }

    /// Chooses the underlying type as gcc does: unsigned unless a value is negative.
    pub fn finish_enum(&mut self, open: OpenEnum, attributes: Attributes, span: Span) -> Result<()> {
        if open.fixed.is_some() {
            return Ok(());
        }
        let (least, most) = open.range;
        let is_short = attributes.traits.contains(Traits::PACKED) || self.language.short_enums;
        let sizes = [1, 2, 4, 8].into_iter().filter(|&size| is_short || size >= self.types().size(Type::INT));
        let mut candidates = sizes.filter_map(|size| self.types().integer_of_size(size, least < 0));
        let mut underlying = candidates.find(|&ty| self.fits(least, ty) && self.fits(most, ty)).unwrap_or_else(|| {
            self.tolerate(Warning::Other, span, "enumeration values exceed the range of the largest integer");
            Type::LLONG
        });
        for (value, span) in self.valued(attributes) {
            if let Valued::Mode(mode) = value {
                underlying = self.type_in_mode(underlying, mode, span)?;
            }
        }
        self.unit.types.complete_enum(open.ty, underlying);
        let own = self.unit.enumerators[open.first..].iter_mut().filter(|enumerator| enumerator.owner == open.ty);
        own.filter(|enumerator| enumerator.ty != Type::INT).for_each(|enumerator| enumerator.ty = open.ty);
        Ok(())
    }
}
