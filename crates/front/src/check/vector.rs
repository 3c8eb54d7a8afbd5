//! GNU C's vector types: operators apply to each element, and a scalar operand stands for a vector of itself.

use base::Span;

use super::Checker;
use crate::Result;
use crate::tree::{BinaryOp, Expr, ExprKind, Node, Relation};
use crate::types::{Class, Type};

impl Checker<'_, '_> {
    /// A pointer to the first element.
    pub fn vector_elements(&mut self, vector: Expr) -> Expr {
        let Node { ty, span, .. } = self[vector];
        let pointer = self.unit.types.pointer_to(self.types().element(ty));
        self.node(ExprKind::AddressOf(vector), pointer, span)
    }

    /// Whether two vector types have integer elements of one size, and as many.
    pub fn same_integer_shape(&self, a: Type, b: Type) -> bool {
        let types = self.types();
        let are_integers = [a, b].iter().all(|&ty| types.is(types.inner(ty), Class::INTEGER));
        are_integers && types.size(a) == types.size(b) && types.length(a) == types.length(b)
    }

    /// Brings both operands to the type of the first that is a vector.
    fn vector_operands(&mut self, left: Expr, right: Expr) -> Option<(Expr, Expr)> {
        let ty = self[if self[left].is(Class::VECTOR) { left } else { right }].ty.unqualified();
        Some((self.vector_operand(left, ty)?, self.vector_operand(right, ty)?))
    }

    fn vector_operand(&mut self, operand: Expr, ty: Type) -> Option<Expr> {
        let Node { ty: source, class, span, .. } = self[operand];
        let element = self.types().inner(ty);
        if self.types().compatible(source.unqualified(), ty) {
            Some(operand)
        } else if class.contains(Class::VECTOR) {
            self.same_integer_shape(source, ty).then(|| self.node(ExprKind::Reinterpret(operand), ty, span))
        } else if class.contains(Class::INTEGER) || (class & self.types().class(element)).contains(Class::FLOAT) {
            let scalar = self.convert(operand, element);
            Some(self.node(ExprKind::Splat(scalar), ty, span))
        } else {
            None
        }
    }

    pub(super) fn vector_binary(&mut self, op: BinaryOp, left: Expr, right: Expr, span: Span) -> Result<Expr> {
        match self.vector_operands(left, right) {
            Some((a, b)) if self.types().is(self.types().inner(self[a].ty), op.operand_class()) => {
                Ok(self.node(ExprKind::Binary(op, a, b), self[a].ty.unqualified(), span))
            }
            _ => Err(self.invalid_operands(op.symbol(), left, right, span)),
        }
    }

    /// Each element of the result is 0 or -1.
    pub(super) fn vector_compare(&mut self, relation: Relation, left: Expr, right: Expr, span: Span) -> Result<Expr> {
        let operands = self.vector_operands(left, right).and_then(|(a, b)| {
            let types = self.types();
            Some((a, b, types.integer_of_size(types.size(types.inner(self[a].ty)), true)?))
        });
        let (a, b, element) = operands.ok_or_else(|| self.invalid_operands(relation.symbol(), left, right, span))?;
        let ty = self.unit.types.vector_of(element, self.types().size(self[a].ty));
        Ok(self.node(ExprKind::Compare(relation, a, b), ty, span))
    }
}
