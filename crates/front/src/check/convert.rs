//! Conversions (C17 6.3) and casts (6.5.4).

use base::{Span, Warning};

use super::Checker;
use crate::tree::{Expr, ExprKind, Initializer, LocalFlags, Node, NodeFlags, Relation, Store};
use crate::types::{BitField, Class, Type};
use crate::{Result, Stop};

impl Checker<'_, '_> {
    /// An operand whose value is used (C17 6.3.2.1): arrays and functions become pointers, and `void` is refused.
    #[inline(always)]
    pub fn value(&mut self, expr: Expr) -> Result<Expr> {
        let node = &self[expr];
        let is_plain = node.class & (Class::COMPLETE | Class::ARRAY | Class::VARIABLE_SIZE) == Class::COMPLETE;
        if is_plain && !node.has(NodeFlags::NAMED_CONSTANT) { Ok(expr) } else { self.unusual_value(expr) }
    }

    #[inline(never)]
    fn unusual_value(&mut self, expr: Expr) -> Result<Expr> {
        let Node { ty, class, span, .. } = self[expr];
        if class.intersects(Class::ARRAY | Class::FUNCTION) {
            self.check_addressable(expr, span)?;
            let target = if class.contains(Class::ARRAY) { self.types().element(ty) } else { ty };
            let pointer = self.unit.types.pointer_to(target);
            Ok(self.build_address(expr, pointer, span))
        } else if class.contains(Class::VOID) {
            Err(self.error(span, "void value not ignored as it ought to be"))
        } else if !class.contains(Class::COMPLETE) {
            Err(self.incomplete(span, "invalid use of", ty))
        } else if class.contains(Class::VARIABLE_SIZE) {
            Err(self.unsupported(span, "using a structure of variable size as a value"))
        } else {
            Ok(self.refold(expr))
        }
    }

    /// Like [`Checker::value`], where `void` is allowed too.
    #[inline(always)]
    pub fn value_or_void(&mut self, expr: Expr) -> Result<Expr> {
        if self[expr].is(Class::VOID) { Ok(expr) } else { self.value(expr) }
    }

    #[cold]
    pub fn incomplete(&mut self, span: Span, use_: &str, ty: Type) -> Stop {
        let declared = self.types().tag(ty).map_or(Span::NONE, |tag| tag.span);
        self.error_with_note(span, ("{} incomplete type {}", use_, ty), declared, "declared here, without a body")
    }

    /// An operand that is compared with zero.
    #[inline(always)]
    pub fn truth_value(&mut self, expr: Expr) -> Result<Expr> {
        let expr = self.value(expr)?;
        if self[expr].is(Class::REAL | Class::POINTER) { Ok(expr) } else { self.unusual_truth_value(expr) }
    }

    #[cold]
    fn unusual_truth_value(&mut self, expr: Expr) -> Result<Expr> {
        let Node { ty, span, .. } = self[expr];
        if !self[expr].is(Class::COMPLEX) {
            return Err(self.error(span, ("used a value of type {} where a scalar is required", ty)));
        }
        let zero = self.number(0, ty, span);
        Ok(self.complex_equality(Relation::NotEqual, expr, zero, span))
    }

    /// The bit-field whose value the expression has.
    pub fn bit_field(&self, mut expr: Expr) -> Option<BitField> {
        while self[expr].has(NodeFlags::BIT_FIELD) {
            match self[expr].kind {
                ExprKind::Member(_, member) => return self.types().member(member).bits,
                ExprKind::Assign(inner, _) | ExprKind::Modify { target: inner, .. } | ExprKind::Comma(_, inner) => {
                    expr = inner
                }
                _ => break,
            }
        }
        None
    }

    /// The type of a value after the integer promotions.
    #[inline(always)]
    pub fn promoted_type(&mut self, expr: Expr) -> Type {
        let node = &self[expr];
        if node.ty == Type::INT {
            Type::INT
        } else if node.has(NodeFlags::BIT_FIELD) {
            self.promoted_bit_field(expr)
        } else {
            self.types().promote(node.ty)
        }
    }

    /// As in gcc, a bit-field wider than `int` computes in its own width.
    #[inline(never)]
    fn promoted_bit_field(&mut self, expr: Expr) -> Type {
        let Node { ty, class, .. } = self[expr];
        let (int_width, full_width) = (self.types().width(Type::INT), self.types().width(ty));
        let signed = class.contains(Class::SIGNED);
        match self.bit_field(expr).map_or(full_width, |field| field.width.into()) {
            _ if class.contains(Class::BIT_PRECISE) => self.types().promote(ty),
            width if width < int_width || width == int_width && signed => Type::INT,
            width if width == int_width => Type::UINT,
            width if width < full_width => self.unit.types.bit_int(width, signed),
            _ => self.types().promote(ty),
        }
    }

    #[inline]
    pub fn promote(&mut self, expr: Expr) -> Expr {
        let ty = self.promoted_type(expr);
        self.convert(expr, ty)
    }

    /// The usual arithmetic conversions (C17 6.3.1.8).
    #[inline(always)]
    pub fn common_type(&mut self, left: Expr, right: Expr) -> Type {
        let (left, right) = (self.promoted_type(left), self.promoted_type(right));
        self.unit.types.common(left, right)
    }

    /// Converts a value that is known to be convertible.
    #[inline(always)]
    pub fn convert(&mut self, expr: Expr, ty: Type) -> Expr {
        let ty = ty.unqualified();
        if self[expr].ty.unqualified() == ty { expr } else { self.convert_to_other(expr, ty) }
    }

    #[inline(never)]
    fn convert_to_other(&mut self, expr: Expr, ty: Type) -> Expr {
        let (Node { kind, class: from, flags, span, .. }, (to, size)) = (self[expr], self.types().summary(ty));
        let is_plain = !(from | to).intersects(Class::COMPLEX | Class::BOOL | Class::FLOAT | Class::BIT_PRECISE);
        match kind {
            // Such a small number is the same in every type.
            ExprKind::Int(0..128)
                if is_plain && from.contains(Class::INTEGER) && size <= 8 && to.intersects(Class::SCALAR) =>
            {
                self.node_with(kind, ty, flags - NodeFlags::CAST, span)
            }
            _ if is_plain && !self.is_scalar_constant(expr) => self.node(ExprKind::Convert(expr), ty, span),
            _ => self.convert_in_general(expr, ty),
        }
    }

    #[inline(never)]
    fn convert_in_general(&mut self, expr: Expr, ty: Type) -> Expr {
        let (Node { class: from, span, .. }, to) = (self[expr], self.types().class(ty));
        if (from | to).contains(Class::COMPLEX) && !to.contains(Class::VOID) {
            self.convert_complex(expr, ty)
        } else if self.is_scalar_constant(expr) && to.intersects(Class::SCALAR) {
            self.convert_constant(expr, ty)
        } else if to.contains(Class::BOOL) && self.truth(expr) == Some(true) {
            let constant = self.int(1, ty, span);
            self.made_from(constant, &[expr])
        } else {
            self.node(ExprKind::Convert(expr), ty, span)
        }
    }

    /// Gives a value the type that `ty` has in an expression that is no lvalue, and a span of its own.
    pub fn rvalue(&mut self, expr: Expr, ty: Type, span: Span) -> Expr {
        let converted = self.convert(expr, ty);
        let Node { kind, flags, .. } = self[converted];
        if flags.intersects(NodeFlags::LVALUE | NodeFlags::BIT_FIELD) {
            self.node(ExprKind::Convert(converted), ty.unqualified(), span)
        } else if converted == expr {
            self.node_with(kind, ty.unqualified(), flags & NodeFlags::FOLDED, span)
        } else {
            self[converted].span = span;
            converted
        }
    }

    /// C17 6.5.4.
    pub fn cast(&mut self, ty: Type, operand: Expr, span: Span) -> Result<Expr> {
        let to = self.types().class(ty);
        let operand = if to.contains(Class::VOID) { self.value_or_void(operand)? } else { self.value(operand)? };
        let from = self[operand].class;
        let both = to & from;
        let is_usual = both.intersects(Class::POINTER) || to.intersects(Class::REAL) && from.intersects(Class::REAL);
        if is_usual && to.contains(Class::COMPLETE) && ty != Type::NULLPTR || to.contains(Class::VOID) {
            if both.contains(Class::POINTER) && self.warns(Warning::Pedantic) {
                self.check_function_pointer_cast(ty, operand, span);
            }
        } else if let Some(result) = self.unusual_cast(ty, operand, span)? {
            return Ok(result);
        }
        let result = self.rvalue(operand, ty, span);
        self[result].flags |= NodeFlags::CAST;
        Ok(result)
    }

    fn check_function_pointer_cast(&mut self, ty: Type, operand: Expr, span: Span) {
        let to_function = self.types().is(self.types().inner(ty), Class::FUNCTION);
        if to_function != self.pointee(operand, Class::FUNCTION).is_some() && !self.is_null_pointer_constant(operand) {
            self.pedantic(span, "ISO C forbids conversion between function pointers and object pointers");
        }
    }

    /// Checks a cast, and builds it if it is not a plain conversion.
    #[inline(never)]
    fn unusual_cast(&mut self, ty: Type, operand: Expr, span: Span) -> Result<Option<Expr>> {
        let Node { ty: source, class: from, .. } = self[operand];
        let to = self.types().class(ty);
        let same_size = self.types().size(ty) == self.types().size(source);
        if !to.intersects(Class::COMPLETE | Class::FUNCTION | Class::ARRAY) {
            return Err(self.incomplete(span, "conversion to", ty));
        } else if to.contains(Class::RECORD) {
            return self.cast_to_record(ty, operand, span).map(Some);
        } else if (to | from).contains(Class::VECTOR) {
            let is_bits = |class: Class| class.intersects(Class::VECTOR | Class::INTEGER);
            if same_size && is_bits(to) && is_bits(from) {
                return Ok(Some(self.node(ExprKind::Reinterpret(operand), ty.unqualified(), span)));
            }
        } else if ty.unqualified() == Type::NULLPTR || source.unqualified() == Type::NULLPTR {
            if self.is_null_pointer_constant(operand) && to.intersects(Class::POINTER | Class::BOOL) {
                return Ok(None);
            }
        } else if to.contains(Class::POINTER) && from.contains(Class::INTEGER) {
            if !same_size && !self.is_scalar_constant(operand) && !from.contains(Class::BOOL) {
                self.warn(Warning::IntToPointerCast, span, "cast to pointer from integer of different size");
            }
            return Ok(None);
        } else if to.contains(Class::INTEGER) && from.contains(Class::POINTER) {
            if !same_size && !to.contains(Class::BOOL) {
                self.warn(Warning::PointerToIntCast, span, "cast from pointer to integer of different size");
            }
            return Ok(None);
        } else if to.intersects(Class::ARITHMETIC) && from.intersects(Class::ARITHMETIC) {
            return Ok(None);
        }
        Err(self.error(span, ("cannot cast from {} to {}", source.unqualified(), ty)))
    }

    /// GNU C can cast a structure to its own type, and a value to a union that has a member of that type.
    fn cast_to_record(&mut self, ty: Type, operand: Expr, span: Span) -> Result<Expr> {
        let source = self[operand].ty.unqualified();
        let types = self.types();
        if types.compatible_unqualified(ty, source) {
            self.pedantic(span, "ISO C forbids casting a structure or union to its own type");
            return Ok(self.rvalue(operand, ty, span));
        }
        let fits =
            |member: &crate::types::Member| member.bits.is_none() && types.compatible_unqualified(member.ty, source);
        if !types.is_union(ty) || !types.members(ty).iter().any(fits) {
            return Err(self.error(span, ("cannot cast from {} to {}", source, ty)));
        }
        self.pedantic(span, "ISO C forbids casts to union type");
        Ok(self.union_holding(ty, operand, span))
    }

    pub fn union_holding(&mut self, ty: Type, value: Expr, span: Span) -> Expr {
        self.aggregate_of(ty, &[Store { offset: 0, bits: None, value }], span)
    }

    /// An unnamed value made of the given parts.
    pub fn aggregate_of(&mut self, ty: Type, parts: &[Store], span: Span) -> Expr {
        let local = self.new_local(base::Name::EMPTY, ty.unqualified(), LocalFlags::empty(), span);
        let stores = self.body.stores.add(parts);
        let initializer = self.body.initializers.push(Initializer { image: None, stores });
        self.node(ExprKind::CompoundLiteral(local, initializer), ty.unqualified(), span)
    }
}
