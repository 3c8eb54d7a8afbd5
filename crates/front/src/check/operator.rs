//! The arithmetic, comparison, logical, conditional and comma operators (C17 6.5.3.3 to 6.5.17).

use base::{Span, Warning};

use super::Checker;
use crate::tree::{BinaryOp, Expr, ExprKind, LogicalOp, Node, NodeFlags, Relation, UnaryOp};
use crate::types::{Class, Qualifiers, Type};
use crate::{Result, Stop};

impl BinaryOp {
    /// The real types that both operands may have.
    pub(super) fn operand_class(self) -> Class {
        match self {
            BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply | BinaryOp::Divide => Class::REAL,
            _ => Class::INTEGER,
        }
    }
}

impl Checker<'_, '_> {
    /// `-operand`, `~operand` or, without an operation, `+operand`.
    pub fn unary(&mut self, op: Option<UnaryOp>, operand: Expr, span: Span) -> Result<Expr> {
        let operand = self.value(operand)?;
        let Node { ty, class, .. } = self[operand];
        let wanted = if op == Some(UnaryOp::Complement) { Class::INTEGER } else { Class::REAL };
        let is_vector = class.contains(Class::VECTOR) && self.types().is(self.types().inner(ty), wanted);
        if !class.intersects(wanted | Class::COMPLEX) && !is_vector {
            let symbol = op.map_or("+", |op| if op == UnaryOp::Negate { "-" } else { "~" });
            return Err(self.error(span, ("wrong type argument to unary '{}' (have {})", symbol, ty)));
        }
        let operand = self.promote(operand);
        Ok(match op {
            None => self.rvalue(operand, self[operand].ty, span),
            Some(op) if class.contains(Class::COMPLEX) => self.complex_unary(op, operand, span),
            Some(op) => self.build_unary(op, operand, span),
        })
    }

    pub fn not(&mut self, operand: Expr, span: Span) -> Result<Expr> {
        let operand = self.truth_value(operand)?;
        Ok(self.build_not(operand, span))
    }

    pub fn binary(&mut self, op: BinaryOp, left: Expr, right: Expr, span: Span) -> Result<Expr> {
        let (left, right) = (self.value(left)?, self.value(right)?);
        let wanted = op.operand_class();
        if !self[left].is(wanted) || !self[right].is(wanted) {
            return self.unusual_binary(op, left, right, span);
        }
        let ty = self.operation_type(op, left, right, span);
        let (left, right) = (self.convert(left, ty), self.convert(right, ty));
        Ok(self.build_binary(op, left, right, span))
    }

    /// The type in which two real operands are combined.
    #[inline]
    pub(super) fn operation_type(&mut self, op: BinaryOp, left: Expr, right: Expr, span: Span) -> Type {
        if !op.is_shift() {
            if matches!(op, BinaryOp::Divide | BinaryOp::Remainder) && self[right].kind == ExprKind::Int(0) {
                self.warn_if_evaluated(Warning::DivByZero, span, "division by zero");
            }
            return self.common_type(left, right);
        }
        let ty = self.promoted_type(left);
        match self.body.integer(right) {
            Some(..0) => self.warn_if_evaluated(Warning::ShiftCountNegative, span, "shift count is negative"),
            Some(count) if count >= self.types().width(ty).into() => {
                self.warn_if_evaluated(Warning::ShiftCountOverflow, span, ("shift count >= width of type {}", ty));
            }
            _ => {}
        }
        ty
    }

    #[inline(never)]
    fn unusual_binary(&mut self, op: BinaryOp, left: Expr, right: Expr, span: Span) -> Result<Expr> {
        let (a, b) = (self[left].class, self[right].class);
        match op {
            BinaryOp::Add | BinaryOp::Subtract if a.contains(Class::POINTER) && b.contains(Class::INTEGER) => {
                self.pointer_step(op, left, right, span)
            }
            BinaryOp::Add if a.contains(Class::INTEGER) && b.contains(Class::POINTER) => {
                self.pointer_step(op, right, left, span)
            }
            BinaryOp::Subtract if (a & b).contains(Class::POINTER) => self.pointer_difference(left, right, span),
            _ if (a | b).contains(Class::VECTOR) => self.vector_binary(op, left, right, span),
            _ if op.operand_class() == Class::REAL
                && a.intersects(Class::ARITHMETIC)
                && b.intersects(Class::ARITHMETIC) =>
            {
                Ok(self.complex_binary(op, left, right, span))
            }
            _ => Err(self.invalid_operands(op.symbol(), left, right, span)),
        }
    }

    #[cold]
    pub(super) fn invalid_operands(&mut self, symbol: &str, left: Expr, right: Expr, span: Span) -> Stop {
        let (left, right) = (self[left].ty.unqualified(), self[right].ty.unqualified());
        self.error(span, ("invalid operands to binary '{}' (have {} and {})", symbol, left, right))
    }

    /// `pointer + index` or `pointer - index` (C17 6.5.6).
    pub(super) fn pointer_step(&mut self, op: BinaryOp, pointer: Expr, index: Expr, span: Span) -> Result<Expr> {
        let (index, scale) = self.scaled_index(op, pointer, index, span)?;
        Ok(self.build_offset(pointer, index, scale, span))
    }

    /// The `ptrdiff_t` and the scale whose product is how far `pointer op index` moves.
    #[inline]
    pub(super) fn scaled_index(&mut self, op: BinaryOp, pointer: Expr, index: Expr, span: Span) -> Result<(Expr, u32)> {
        let target = self.step_type(pointer, span)?;
        let ptrdiff_t = self.types().ptrdiff_t;
        let mut index = self.convert(index, ptrdiff_t);
        if op == BinaryOp::Subtract {
            index = self.build_unary(UnaryOp::Negate, index, span);
        }
        if let Ok(scale) = i32::try_from(self.types().size(target))
            && !self.types().is(target, Class::VARIABLE_SIZE)
        {
            return Ok((index, scale as u32));
        }
        let size = self.size_expression(target, span);
        let size = self.convert(size, ptrdiff_t);
        Ok((self.build_binary(BinaryOp::Multiply, index, size, span), 1))
    }

    /// The type that a pointer steps over.
    #[inline]
    fn step_type(&mut self, pointer: Expr, span: Span) -> Result<Type> {
        let ty = self[pointer].ty;
        let target = self.types().inner(ty);
        if self.language.classes && self.unit.class_of(ty).is_some() {
            return Err(self.arithmetic_on_reference(ty, span));
        } else if self.types().is(target, Class::COMPLETE) {
            return Ok(target);
        } else if !self.types().is(target, Class::VOID | Class::FUNCTION) || ty.unqualified() == Type::NULLPTR {
            return Err(self.incomplete(span, "arithmetic on a pointer to", target));
        }
        self.tolerate(Warning::PointerArith, span, ("pointer of type {} used in arithmetic", ty));
        Ok(target)
    }

    #[inline(never)]
    fn pointer_difference(&mut self, left: Expr, right: Expr, span: Span) -> Result<Expr> {
        let target = self.step_type(left, span)?;
        if !self.types().compatible_unqualified(target, self.types().inner(self[right].ty)) {
            return Err(self.invalid_operands("-", left, right, span));
        }
        let ptrdiff_t = self.types().ptrdiff_t;
        let (left, right) = (self.convert(left, ptrdiff_t), self.convert(right, ptrdiff_t));
        let bytes = self.build_binary(BinaryOp::Subtract, left, right, span);
        let size = self.size_expression(target, span);
        match self[size].kind {
            ExprKind::Int(0) => Err(self.error(span, "arithmetic on a pointer to an empty aggregate")),
            ExprKind::Int(1) => Ok(bytes),
            _ => {
                let size = self.convert(size, ptrdiff_t);
                Ok(self.build_binary(BinaryOp::DivideExactly, bytes, size, span))
            }
        }
    }

    /// C17 6.5.8 and 6.5.9.
    pub fn compare(&mut self, relation: Relation, left: Expr, right: Expr, span: Span) -> Result<Expr> {
        let (left, right) = (self.value(left)?, self.value(right)?);
        let (a, b) = (self[left].class, self[right].class);
        let ty = if a.intersects(Class::REAL) && b.intersects(Class::REAL) {
            let ty = self.common_type(left, right);
            if self.warns(Warning::SignCompare) {
                self.lint_sign_comparison(relation, left, right, ty, span);
            }
            ty
        } else if (a | b).contains(Class::POINTER) {
            self.pointer_comparison_type(relation, left, right, span)?
        } else if (a | b).contains(Class::VECTOR) {
            return self.vector_compare(relation, left, right, span);
        } else if relation.is_equality() && a.intersects(Class::ARITHMETIC) && b.intersects(Class::ARITHMETIC) {
            return Ok(self.complex_equality(relation, left, right, span));
        } else {
            return Err(self.invalid_operands(relation.symbol(), left, right, span));
        };
        let (left, right) = (self.convert_operand(left, ty), self.convert_operand(right, ty));
        Ok(self.build_compare(relation, left, right, span))
    }

    /// Converts, but leaves a pointer that only changes its type alone.
    #[inline]
    pub(super) fn convert_operand(&mut self, expr: Expr, ty: Type) -> Expr {
        if self[expr].is(Class::POINTER) && self.types().is(ty, Class::POINTER) { expr } else { self.convert(expr, ty) }
    }

    #[inline(never)]
    fn pointer_comparison_type(&mut self, relation: Relation, left: Expr, right: Expr, span: Span) -> Result<Type> {
        let (pointer, other) = if self[left].is(Class::POINTER) { (left, right) } else { (right, left) };
        let (ty, other_type) = (self[pointer].ty, self[other].ty);
        let is_null = self.is_null_pointer_constant(other)
            || self.is_null_pointer_constant(pointer) && self[other].is(Class::POINTER);
        if is_null && relation.is_equality() {
            return Ok(ty);
        } else if self[other].is(Class::INTEGER) {
            match is_null {
                true => self.pedantic(span, "ordered comparison of pointer with integer zero"),
                false => self.tolerate(Warning::Other, span, "comparison between pointer and integer"),
            }
            return Ok(ty);
        } else if !self[other].is(Class::POINTER) || [ty, other_type].contains(&Type::NULLPTR) {
            return Err(self.invalid_operands(relation.symbol(), left, right, span));
        }
        let (a, b) = (self.types().inner(ty), self.types().inner(other_type));
        let classes = self.types().class(a) | self.types().class(b);
        let is_compatible =
            self.types().compatible_unqualified(a, b) || self.common_reference(ty, other_type).flatten().is_some();
        if !(is_compatible || relation.is_equality() && classes.contains(Class::VOID)) {
            let message = ("comparison of distinct pointer types {} and {} lacks a cast", ty, other_type);
            self.tolerate(Warning::CompareDistinctPointerTypes, span, message);
        } else if classes.contains(Class::FUNCTION) && !(is_compatible && relation.is_equality()) {
            self.pedantic(span, "ISO C forbids this comparison of a function pointer");
        }
        if self.warns(Warning::Address)
            && [left, right].iter().any(|&side| self.literal_text(side).is_some())
            && !span.is_from_macro()
        {
            self.warn(Warning::Address, span, "comparison with a string literal compares addresses; use 'strcmp'");
        }
        Ok(ty)
    }

    /// `left` has been through [`Checker::truth_value`].
    #[inline]
    pub fn logical(&mut self, op: LogicalOp, left: Expr, right: Expr, span: Span) -> Result<Expr> {
        let right = self.truth_value(right)?;
        Ok(self.build_logical(op, left, right, span))
    }

    /// C17 6.5.15. `condition` has been through [`Checker::truth_value`].
    pub fn conditional(&mut self, condition: Expr, then: Expr, otherwise: Expr, span: Span) -> Result<Expr> {
        let (then, otherwise) = (self.value_or_void(then)?, self.value_or_void(otherwise)?);
        let ty = self.conditional_type(then, otherwise, span)?;
        let (then, otherwise) = (self.convert(then, ty), self.convert(otherwise, ty));
        Ok(self.build_conditional(condition, then, otherwise, ty, span))
    }

    fn conditional_type(&mut self, then: Expr, otherwise: Expr, span: Span) -> Result<Type> {
        let (a, b) = (self[then].class, self[otherwise].class);
        let (first, second) = (self[then].ty.unqualified(), self[otherwise].ty.unqualified());
        if a.intersects(Class::ARITHMETIC) && b.intersects(Class::ARITHMETIC) {
            Ok(self.common_type(then, otherwise))
        } else if first == second {
            Ok(first)
        } else if (a | b).contains(Class::VOID) {
            if !(a & b).contains(Class::VOID) {
                self.pedantic(span, "ISO C forbids a conditional expression with only one void side");
            }
            Ok(Type::VOID)
        } else if a.contains(Class::POINTER) && self.is_null_pointer_constant(otherwise) && first != Type::NULLPTR {
            Ok(first)
        } else if b.contains(Class::POINTER) && self.is_null_pointer_constant(then) && second != Type::NULLPTR {
            Ok(second)
        } else if (a & b).contains(Class::POINTER) {
            Ok(self.merged_pointer(first, second, span))
        } else if (a | b).contains(Class::POINTER | Class::INTEGER) {
            self.permissive(Warning::IntConversion, span, "pointer/integer type mismatch in conditional expression");
            Ok(if a.contains(Class::POINTER) { first } else { second })
        } else if self.types().compatible(first, second) {
            Ok(first)
        } else {
            Err(self.error(span, ("type mismatch in conditional expression ({} and {})", first, second)))
        }
    }

    fn merged_pointer(&mut self, first: Type, second: Type, span: Span) -> Type {
        if let Some(Some(common)) = self.common_reference(first, second) {
            return common;
        }
        let (a, b) = (self.types().inner(first), self.types().inner(second));
        let qualifiers = (a.qualifiers() | b.qualifiers()) - Qualifiers::ATOMIC;
        let classes = self.types().class(a) | self.types().class(b);
        let target = if self.types().compatible_unqualified(a, b) {
            self.unit.types.composite(a.with(qualifiers), b.with(qualifiers))
        } else {
            if !classes.contains(Class::VOID) {
                let message = ("pointer type mismatch in conditional expression ({} and {})", first, second);
                self.permissive(Warning::IncompatiblePointerTypes, span, message);
            } else if classes.contains(Class::FUNCTION) {
                self.pedantic(span, "ISO C forbids a conditional expression between 'void *' and a function pointer");
            }
            Type::VOID.with(qualifiers)
        };
        self.unit.types.pointer_to(target)
    }

    /// C17 6.5.17.
    pub fn comma(&mut self, left: Expr, right: Expr, span: Span) -> Result<Expr> {
        let (left, right) = (self.discard(left)?, self.value_or_void(right)?);
        let Node { ty, flags, .. } = self[right];
        Ok(self.node_with(ExprKind::Comma(left, right), ty.unqualified(), flags & NodeFlags::BIT_FIELD, span))
    }

    /// An expression that is evaluated only for its effects.
    #[inline]
    pub fn discard(&mut self, expr: Expr) -> Result<Expr> {
        self.lint_discarded(expr);
        self.value_or_void(expr)
    }
}
