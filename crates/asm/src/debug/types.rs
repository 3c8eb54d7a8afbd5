//! The entries for types (DWARF 5, chapter 5).

use base::debug::{Count, Declared, Encoding, Member, Qualifier, Type, TypeRef};
use gimli::constants::*;

use super::Writer;
use super::entry::Attribute;
use super::functions::push_slot_address;

fn tag(ty: &Type) -> DwTag {
    match ty {
        Type::Base { .. } => DW_TAG_base_type,
        Type::Pointer(_) => DW_TAG_pointer_type,
        Type::Qualified(Qualifier::Const, _) => DW_TAG_const_type,
        Type::Qualified(Qualifier::Volatile, _) => DW_TAG_volatile_type,
        Type::Qualified(Qualifier::Restrict, _) => DW_TAG_restrict_type,
        Type::Qualified(Qualifier::Atomic, _) => DW_TAG_atomic_type,
        Type::Typedef(..) => DW_TAG_typedef,
        Type::Array { .. } => DW_TAG_array_type,
        Type::Record { is_union: true, .. } => DW_TAG_union_type,
        Type::Record { .. } => DW_TAG_structure_type,
        Type::Enum { .. } => DW_TAG_enumeration_type,
        Type::Function(..) => DW_TAG_subroutine_type,
    }
}

fn code(encoding: Encoding) -> DwAte {
    match encoding {
        Encoding::Boolean => DW_ATE_boolean,
        Encoding::Signed => DW_ATE_signed,
        Encoding::Unsigned => DW_ATE_unsigned,
        Encoding::SignedChar => DW_ATE_signed_char,
        Encoding::UnsignedChar => DW_ATE_unsigned_char,
        Encoding::Float => DW_ATE_float,
        Encoding::Complex => DW_ATE_complex_float,
        Encoding::Other => DW_ATE_lo_user,
    }
}

impl Writer<'_> {
    pub(super) fn types(&mut self) {
        for (id, ty) in &self.description.types {
            self.type_entries[id] = self.entries.open(tag(ty));
            self.type_attributes(ty);
            let has_children = match ty {
                Type::Array { .. } => true,
                Type::Record { members, .. } => !members.is_empty(),
                Type::Enum { values, .. } => !values.is_empty(),
                Type::Function(signature, parameters) => signature.is_variadic || !parameters.is_empty(),
                _ => false,
            };
            self.entries.close(has_children);
            if has_children {
                self.type_children(ty);
                self.entries.end_children();
            }
        }
        for (offset, id) in std::mem::take(&mut self.forward_references) {
            self.entries.info.patch(offset, self.type_entries[id]);
        }
    }

    /// Gives the open entry its type.
    #[inline]
    pub(super) fn type_reference(&mut self, ty: TypeRef) {
        let Some(id) = ty else { return };
        let (entry, info) = (self.type_entries[id], self.entries.attribute(Attribute::Type));
        if entry == 0 {
            self.forward_references.push((info.size(), id));
        }
        info.number(entry.into(), 4);
    }

    #[inline]
    pub(super) fn declared(&mut self, Declared { name, span }: Declared) {
        self.name(name);
        self.position(span);
    }

    fn type_attributes(&mut self, ty: &Type) {
        match *ty {
            Type::Base { ref name, size, encoding } => {
                self.entries.attribute(Attribute::Name).string(name.as_bytes());
                self.entries.number(Attribute::Size, size);
                self.entries.number(Attribute::Encoding, code(encoding).0);
            }
            Type::Pointer(target) => {
                self.entries.number(Attribute::Size, self.debugging.context.layout.pointer.size);
                self.type_reference(target);
            }
            Type::Qualified(_, target) => self.type_reference(target),
            Type::Typedef(declared, target) => {
                self.declared(declared);
                self.type_reference(target);
            }
            Type::Array { element, is_vector, .. } => {
                self.type_reference(element);
                self.entries.flag(Attribute::Vector, is_vector);
            }
            Type::Record { declared, size: None, .. } => {
                self.name(declared.name);
                self.entries.flag(Attribute::Declaration, true);
            }
            Type::Record { declared, size: Some(size), .. } => {
                self.declared(declared);
                self.entries.number(Attribute::Size, size);
            }
            Type::Enum { declared, size, stored_as, .. } => {
                self.declared(declared);
                self.entries.number(Attribute::Size, size);
                self.type_reference(stored_as);
            }
            Type::Function(signature, _) => {
                self.entries.flag(Attribute::Prototyped, signature.is_prototyped);
                self.type_reference(signature.result);
            }
        }
    }

    fn type_children(&mut self, ty: &Type) {
        match ty {
            Type::Array { count, .. } => self.subrange(*count),
            Type::Record { members, .. } => members.iter().for_each(|member| self.member(member)),
            Type::Enum { values, .. } => {
                for &(name, value) in values {
                    self.entries.open(DW_TAG_enumerator);
                    self.name(name);
                    self.entries.constant(value);
                    self.entries.close(false);
                }
            }
            Type::Function(signature, parameters) => {
                for &parameter in parameters {
                    self.entries.open(DW_TAG_formal_parameter);
                    self.type_reference(parameter);
                    self.entries.close(false);
                }
                self.further_parameters(signature.is_variadic);
            }
            _ => {}
        }
    }

    pub(super) fn further_parameters(&mut self, is_variadic: bool) {
        if is_variadic {
            self.entries.open(DW_TAG_unspecified_parameters);
            self.entries.close(false);
        }
    }

    fn subrange(&mut self, count: Count) {
        self.entries.open(DW_TAG_subrange_type);
        match count {
            Count::Fixed(count) => self.entries.number(Attribute::Count, count),
            Count::InSlot(function, slot)
                if let Some(&place) = self.known[function].notes.and_then(|notes| notes.slots.get(slot as usize)) =>
            {
                self.entries.expression(Attribute::ComputedBound, |info| {
                    push_slot_address(info, place);
                    info.bytes.extend_from_slice(&[DW_OP_deref.0, DW_OP_lit1.0, DW_OP_minus.0]);
                })
            }
            Count::InSlot(..) | Count::Unknown => {}
        }
        self.entries.close(false);
    }

    fn member(&mut self, member: &Member) {
        self.entries.open(DW_TAG_member);
        self.name(member.name);
        self.type_reference(member.ty);
        match member.bits {
            Some((start, width)) => {
                self.entries.number(Attribute::BitSize, width);
                self.entries.number(Attribute::BitOffset, member.offset.wrapping_mul(8) + u64::from(start));
            }
            None => self.entries.number(Attribute::Offset, member.offset),
        }
        self.entries.close(false);
    }
}
