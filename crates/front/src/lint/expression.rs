//! Warnings about single expressions.

use base::{Diagnostic, Span, Warning};

use crate::check::Checker;
use crate::constant::wrap;
use crate::tree::{BinaryOp, Expr, ExprKind, LogicalOp, Node, NodeFlags, Relation};
use crate::types::{Class, Type};
use crate::unit::Traits;

impl Checker<'_, '_> {
    /// Looks through the conversions that the user did not write.
    pub fn unconverted(&self, mut expr: Expr) -> Expr {
        while let Node { kind: ExprKind::Convert(inner), flags, .. } = self[expr]
            && !flags.intersects(NodeFlags::CAST | NodeFlags::PARENTHESIZED)
        {
            expr = inner;
        }
        expr
    }

    #[inline]
    pub fn lint_condition(&mut self, condition: Expr) {
        let Node { kind, flags, span, .. } = self[condition];
        if matches!(kind, ExprKind::Assign(..))
            && !flags.contains(NodeFlags::PARENTHESIZED)
            && self.warns(Warning::Parentheses)
        {
            let warning = Diagnostic::warning(
                Warning::Parentheses,
                span,
                "suggest parentheses around assignment used as truth value",
            );
            self.report(warning.help("to compare, write '=='"));
        }
    }

    /// An expression whose value is thrown away.
    #[inline]
    pub fn lint_discarded(&mut self, expr: Expr) {
        match self[expr].kind {
            ExprKind::Assign(..) | ExprKind::Modify { .. } => {}
            _ if self[expr].is(Class::VOID) => {}
            ExprKind::Call(callee, _) => {
                if let Some(info) = self
                    .body
                    .direct_callee(callee)
                    .map(|entity| self.unit.entities[entity])
                    .filter(|info| info.has(Traits::USE_RESULT))
                {
                    self.warn_if_evaluated(
                        Warning::UnusedResult,
                        self[expr].span,
                        ("ignoring the return value of {}", info.name),
                    );
                }
            }
            _ if self.warns(Warning::UnusedValue) => self.lint_unused_value(expr),
            _ => {}
        }
    }

    fn lint_unused_value(&mut self, expr: Expr) {
        let Node { kind, ty, span, flags, .. } = self[expr];
        let is_idle = match kind {
            _ if span.is_from_macro() || ty.is_volatile() || flags.contains(NodeFlags::CAST) => false,
            ExprKind::Int(_) | ExprKind::Float(_) => !flags.contains(NodeFlags::FOLDED),
            ExprKind::Local(local) => self.body.locals[local].name != base::Name::EMPTY,
            ExprKind::Global(_)
            | ExprKind::String(_)
            | ExprKind::Deref(_)
            | ExprKind::Member(..)
            | ExprKind::AddressOf(_) => true,
            ExprKind::Unary(..)
            | ExprKind::Not(_)
            | ExprKind::Binary(..)
            | ExprKind::Compare(..)
            | ExprKind::Offset { .. } => true,
            _ => false,
        };
        if is_idle {
            let hint = if matches!(kind, ExprKind::Compare(Relation::Equal, ..)) { "; did you mean '='?" } else { "" };
            self.warn_if_evaluated(Warning::UnusedValue, span, ("value computed is not used{}", hint));
        }
    }

    /// A constant that an implicit conversion changed.
    pub fn lint_changed_constant(&mut self, before: Expr, after: Expr) {
        let (from, to) = (self[before].ty, self[after].ty);
        let Some(result) = self.body.integer(after).filter(|_| !self[after].is(Class::BOOL)) else { return };
        let width = self.types().width(to);
        let is_lost = match (self.body.integer(before), self.real(before)) {
            (Some(value), _) => wrap(value, width, true) != value && wrap(value, width, false) != value,
            (_, real) => real.is_some_and(|real| !real.to_integer(width, self[after].is(Class::SIGNED)).1),
        };
        if is_lost {
            let message = "overflow in conversion from {} to {} changes the value to {}";
            self.warn_if_evaluated(Warning::Overflow, self[before].span, (message, from, to, result));
        }
    }

    pub fn lint_sign_comparison(&mut self, relation: Relation, left: Expr, right: Expr, common: Type, span: Span) {
        if self.types().is(common, Class::SIGNED | Class::FLOAT) {
            return;
        }
        let (signed, unsigned) = if self.may_be_negative(left, 8) { (left, right) } else { (right, left) };
        let is_small = self.body.integer(unsigned).is_some_and(|value| value >> (self.types().width(common) - 1) == 0);
        if self.may_be_negative(signed, 8) && !(relation.is_equality() && is_small) {
            let (left, right) = (self[left].ty.unqualified(), self[right].ty.unqualified());
            let message = "comparison of integer expressions of different signedness: {} and {}";
            self.warn_if_evaluated(Warning::SignCompare, span, (message, left, right));
        }
    }

    fn may_be_negative(&self, expr: Expr, depth: u32) -> bool {
        let may_be = |operand| depth == 0 || self.may_be_negative(operand, depth - 1);
        let node = &self[expr];
        node.is(Class::SIGNED)
            && match node.kind {
                ExprKind::Int(value) => value < 0,
                ExprKind::Compare(..) | ExprKind::Not(_) | ExprKind::Logical(..) | ExprKind::Intrinsic(..) => false,
                ExprKind::Convert(inner) if self[inner].is(Class::INTEGER) => {
                    may_be(inner)
                        || self.types().width(self[inner].ty) >= self.types().width(node.ty)
                            && !self[inner].has(NodeFlags::BIT_FIELD)
                }
                ExprKind::Binary(BinaryOp::And, left, right) => may_be(left) && may_be(right),
                ExprKind::Binary(BinaryOp::ShiftRight | BinaryOp::Remainder, left, _) => may_be(left),
                ExprKind::Binary(BinaryOp::Subtract | BinaryOp::ShiftLeft, ..) => true,
                ExprKind::Binary(_, left, right) | ExprKind::Conditional(_, left, right) => {
                    may_be(left) || may_be(right)
                }
                ExprKind::Comma(_, last) | ExprKind::Assign(_, last) => may_be(last),
                _ => true,
            }
    }

    pub fn lint_returned_address(&mut self, mut value: Expr) {
        let (span, mut is_address) = (self[value].span, false);
        loop {
            (value, is_address) = match (self[value].kind, is_address) {
                (ExprKind::Convert(inner) | ExprKind::Offset { pointer: inner, .. }, false) => (inner, false),
                (ExprKind::AddressOf(object), false) | (ExprKind::Member(object, _), true) => (object, true),
                (ExprKind::Deref(pointer), true) => (pointer, false),
                (ExprKind::Local(local), true) => {
                    let message = "function returns the address of the local variable {}";
                    return self.warn(Warning::ReturnLocalAddr, span, (message, self.body.locals[local].name));
                }
                _ => return,
            };
        }
    }

    /// The warnings that look at each node of a function together with its operands.
    pub(super) fn lint_nodes(&mut self) {
        let mut is_addressed = vec![false; self.body.nodes.len()];
        let mut is_dead = is_addressed.clone();
        for nodes in &self.function.dead_nodes {
            is_dead.get_mut(nodes.clone()).unwrap_or_default().fill(true);
        }
        for index in (0..self.body.nodes.len()).rev() {
            match self.body.nodes[index].kind {
                ExprKind::AddressOf(object) => is_addressed[object.as_u32() as usize] = true,
                ExprKind::Member(record, _) => is_addressed[record.as_u32() as usize] = is_addressed[index],
                ExprKind::Deref(pointer) if !is_dead[index] => self.lint_bounds(pointer, is_addressed[index]),
                _ => self.lint_precedence(self.body.nodes[index]),
            }
        }
    }

    /// Only whole named arrays are checked, since one at the end of a structure may be longer than it says.
    fn lint_bounds(&mut self, address: Expr, is_addressed: bool) {
        let Node { kind: ExprKind::Offset { pointer, index, .. }, span, .. } = self[address] else { return };
        let (ExprKind::AddressOf(array), Some(index)) = (self[pointer].kind, self.body.integer(index)) else { return };
        let ty = self[array].ty;
        let is_whole = matches!(self[array].kind, ExprKind::Local(_) | ExprKind::Global(_))
            && self.types().inner(ty) == self.types().inner(self[pointer].ty).unqualified();
        let Some(length) = self.types().length(ty).filter(|_| is_whole && !span.is_from_macro()) else { return };
        if !(0..i128::from(length) + i128::from(is_addressed)).contains(&index) {
            self.warn(Warning::ArrayBounds, span, ("array subscript {} is outside the bounds of {}", index, ty));
        }
    }

    fn lint_precedence(&mut self, Node { kind, span, .. }: Node) {
        let (outer, operands) = match kind {
            ExprKind::Binary(op, left, right)
                if op.is_shift() || matches!(op, BinaryOp::And | BinaryOp::Or | BinaryOp::Xor) =>
            {
                (op.symbol(), [left, right])
            }
            ExprKind::Logical(LogicalOp::Or, left, right) => ("||", [left, right]),
            ExprKind::Compare(relation, left, right) => (relation.symbol(), [left, right]),
            _ => return,
        };
        for operand in operands.map(|operand| self[self.unconverted(operand)]) {
            let inner = match (operand.kind, kind) {
                // Nodes that the compiler made for one construct share its span.
                _ if operand.has(NodeFlags::PARENTHESIZED | NodeFlags::CAST) || operand.span == span => continue,
                (ExprKind::Logical(LogicalOp::And, ..), ExprKind::Logical(..)) => "'&&'",
                (ExprKind::Compare(..), ExprKind::Binary(..) | ExprKind::Compare(..)) => "comparison",
                (ExprKind::Binary(BinaryOp::Add | BinaryOp::Subtract, ..), ExprKind::Binary(..)) => "arithmetic",
                (ExprKind::Int(_), ExprKind::Binary(..)) if operand.has(NodeFlags::COMPARISON) => "comparison",
                _ => continue,
            };
            self.warn(
                Warning::Parentheses,
                operand.span,
                ("suggest parentheses around the {} in the operand of '{}'", inner, outer),
            );
        }
    }
}
