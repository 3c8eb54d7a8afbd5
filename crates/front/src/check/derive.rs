//! Derived types: what a declarator's pointers, arrays and parameter lists make of a type (C17 6.7.6).

use base::{Name, Span, Standard, Warning};

use super::Checker;
use crate::tree::{Expr, ExprKind, Local, LocalFlags, NodeFlags};
use crate::types::{Class, Kind, Length, Qualifiers, Signature, Type};
use crate::{NESTING_LIMIT, Result};

impl Checker<'_, '_> {
    /// C17 6.7.3p2 and p3.
    #[inline]
    pub fn qualify(&mut self, ty: Type, qualifiers: Qualifiers, span: Span) -> Type {
        if qualifiers.intersects(Qualifiers::RESTRICT | Qualifiers::ATOMIC) {
            return self.qualify_with_checks(ty, qualifiers, span);
        }
        ty.with(qualifiers)
    }

    #[inline(never)]
    fn qualify_with_checks(&mut self, ty: Type, mut qualifiers: Qualifiers, span: Span) -> Type {
        let (types, element) = (self.types(), self.types().innermost(ty));
        let is_object_pointer = types.is(element, Class::POINTER) && !types.is(types.inner(element), Class::FUNCTION);
        if qualifiers.contains(Qualifiers::RESTRICT) && !is_object_pointer {
            self.error(span, ("invalid use of 'restrict' on {}, which is not a pointer to an object", ty));
        }
        if qualifiers.contains(Qualifiers::ATOMIC) && self.types().is(ty, Class::ARRAY | Class::FUNCTION) {
            self.error(span, ("'_Atomic' cannot qualify the array or function type {}", ty));
            qualifiers -= Qualifiers::ATOMIC;
        }
        ty.with(qualifiers)
    }

    /// The length of an array declarator. One that is not constant is kept in a hidden local.
    pub fn array_length(&mut self, length: Expr, name: Name) -> Result<Length> {
        let length = self.value(length)?;
        let node = self[length];
        if !node.is(Class::INTEGER) {
            return Err(self.error(node.span, ("size of array {} has non-integer type {}", name, node.ty)));
        }
        match self.body.integer(length).map(u64::try_from) {
            Some(Err(_)) => Err(self.error(node.span, ("size of array {} is negative", name))),
            Some(Ok(count)) => {
                if count == 0 {
                    self.pedantic(node.span, "ISO C forbids zero-size arrays");
                } else if node.has(NodeFlags::FOLDED) && self.scopes.is_file_scope() {
                    self.pedantic(node.span, ("size of array {} is not an integer constant expression", name));
                }
                Ok(Length::Fixed(count))
            }
            None => {
                self.since(Standard::C99, node.span, "variable-length arrays");
                self.warn(Warning::Vla, node.span, "variable-length array is used");
                Ok(Length::Variable(Some(self.hidden_size(length, node.span).0)))
            }
        }
    }

    /// A new local that is given `size` with the pending lengths, and an lvalue that names it.
    pub(super) fn hidden_size(&mut self, size: Expr, span: Span) -> (Local, Expr) {
        let size_t = self.types().size_t;
        let local = self.new_local(Name::EMPTY, size_t, LocalFlags::empty(), span);
        let (hidden, size) = (self.lvalue(ExprKind::Local(local), size_t, span), self.convert(size, size_t));
        let assignment = self.node(ExprKind::Assign(hidden, size), size_t, span);
        self.pending_lengths.push(assignment);
        (local, hidden)
    }

    /// C17 6.7.6.2p1.
    pub fn array_type(&mut self, element: Type, length: Length, name: Name, span: Span) -> Result<Type> {
        let types = self.types();
        if types.is(element, Class::FUNCTION) {
            return Err(self.error(span, ("declaration of {} as array of functions", name)));
        } else if !types.is(element, Class::COMPLETE) {
            return Err(self.incomplete(span, "array has elements of", element));
        } else if !types.is(element, Class::VARIABLE_SIZE)
            && !types.size(element).is_multiple_of(types.align(element).into())
        {
            return Err(self.error(span, "size of array element is not a multiple of its alignment"));
        } else if let Length::Fixed(count) = length
            && types.size(element).max(1).saturating_mul(count) > types.max_object_size()
        {
            return Err(self.error(span, ("size of array {} is too large", name)));
        } else if types.tag(element).is_some_and(|tag| tag.has_flexible_array) {
            self.pedantic(span, "invalid use of a structure with a flexible array member");
        }
        self.check_derivation_depth(element, span)?;
        Ok(self.unit.types.array_of(element, length))
    }

    /// C17 6.7.6.3p1.
    #[inline]
    pub fn function_type(&mut self, result: Type, signature: Signature, name: Name, span: Span) -> Result<Type> {
        if self.types().is(result, Class::ARRAY | Class::FUNCTION) {
            let what = if self.types().is(result, Class::ARRAY) { "an array" } else { "a function" };
            return Err(self.error(span, ("{} declared as function returning {}", name, what)));
        }
        if self.types().is(result, Class::VARIABLE_SIZE) {
            return Err(self.unsupported(span, "returning a structure of variable size"));
        }
        let function = self.unit.types.function(result.without(!Qualifiers::ATOMIC), signature);
        self.check_derivation_depth(function, span)?;
        if self.types().is_vast(function) {
            return Err(self.error(span, "a type may be made of at most 65534 function types"));
        }
        Ok(function)
    }

    /// Walks over types recurse, and `typedef`s could otherwise stack types without end.
    #[inline]
    pub fn check_derivation_depth(&mut self, ty: Type, span: Span) -> Result<()> {
        if self.types().depth(ty) > NESTING_LIMIT {
            return Err(self.error(span, ("type is nested more than {} levels deep", NESTING_LIMIT)));
        }
        Ok(())
    }

    /// C17 6.7.6.3p7 and p8.
    #[inline]
    pub fn adjust_parameter(&mut self, ty: Type) -> Type {
        match self.types().kind(ty) {
            Kind::Array(_) => self.unit.types.pointer_to(self.types().element(ty)),
            Kind::Function(_) => self.unit.types.pointer_to(ty),
            _ => ty,
        }
    }

    /// C23 6.7.3p4.
    pub fn bit_int_type(&mut self, width: i128, signed: bool, span: Span) -> Result<Type> {
        let most = self.types().layout.int128.map_or(64, |_| 128);
        self.since(Standard::C23, span, "'_BitInt'");
        if !(1 + i128::from(signed)..=most).contains(&width) {
            return Err(
                self.error(span, ("the width of this '_BitInt' must be from {} to {}", 1 + i128::from(signed), most))
            );
        }
        Ok(self.unit.types.bit_int(width as u32, signed))
    }

    /// `_Atomic(type)` (C17 6.7.2.4p3).
    pub fn atomic_type(&mut self, ty: Type, span: Span) -> Type {
        if !ty.qualifiers().is_empty() {
            self.error(span, ("'_Atomic' applied to the qualified type {}", ty));
        }
        self.qualify(ty, Qualifiers::ATOMIC, span)
    }

    /// `typeof(operand)`, which is evaluated only if its type is variably modified.
    pub fn type_of(&mut self, operand: Expr) -> Result<Type> {
        let node = self[operand];
        if node.has(NodeFlags::BIT_FIELD) && node.has(NodeFlags::LVALUE) {
            return Err(self.error(node.span, "'typeof' applied to a bit-field"));
        } else if node.is(Class::VARIABLY_MODIFIED) {
            let evaluated = if node.is(Class::RECORD) { operand } else { self.value_or_void(operand)? };
            self.pending_lengths.push(evaluated);
        }
        Ok(node.ty)
    }
}
