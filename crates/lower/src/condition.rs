//! Control flow inside expressions. A condition becomes branches directly, without computing a 0 or 1.
//!
//! A block that nothing jumps to is never laid out, and nothing is built while there is no current block. That is
//! how the dead branch of a constant condition comes to emit nothing.

use front::tree::{Expr, ExprKind, Intrinsic, LogicalOp, Relation};
use front::types::Class;
use ir::{Block, Hint, Incoming, Ty, Value};
use smallvec::SmallVec;

use crate::function::Lowerer;

impl Lowerer<'_, '_> {
    #[inline]
    pub fn is_live(&self) -> bool {
        self.scratch.builder.current().is_some()
    }

    #[inline]
    pub fn new_block(&mut self) -> Block {
        let block = self.builder().new_block();
        while self.scratch.reached.len() <= block.as_u32() as usize {
            self.scratch.reached.push(false);
        }
        block
    }

    #[inline]
    pub fn reach(&mut self, block: Block) -> Block {
        self.scratch.reached[block.as_u32() as usize] = true;
        block
    }

    #[inline]
    pub fn jump(&mut self, to: Block) {
        if self.is_live() {
            self.reach(to);
            self.builder().jump(to);
        }
    }

    /// Continues at a block to which all jumps have been made, and says whether the code there can run.
    #[inline]
    pub fn arrive(&mut self, block: Block) -> bool {
        if self.scratch.reached[block.as_u32() as usize] {
            self.builder().enter(block);
        }
        self.is_live()
    }

    #[inline]
    pub fn constant_truth(&self, condition: Expr) -> Option<bool> {
        self.body.integer(condition).map(|number| number != 0)
    }

    /// Ends the current block, going to `then` if the scalar is not zero.
    pub fn branch(&mut self, condition: Expr, then: Block, otherwise: Block, hint: Hint) {
        let node = self.node(condition);
        match node.kind {
            ExprKind::Int(number) => self.jump(if number != 0 { then } else { otherwise }),
            ExprKind::Not(operand) => self.branch(operand, otherwise, then, hint.negated()),
            ExprKind::Logical(op, ..) => self.branch_on_chain(op, condition, then, otherwise, hint),
            ExprKind::Convert(operand) if self.keeps_truth(operand, condition) => {
                self.branch(operand, then, otherwise, hint)
            }
            ExprKind::Comma(left, right) => {
                self.effects(left);
                self.branch(right, then, otherwise, hint);
            }
            ExprKind::Intrinsic(Intrinsic::Expect, arguments) => {
                let arguments = &self.body.arguments[arguments];
                let hint = if self.constant_truth(arguments[1]) == Some(true) { Hint::Likely } else { Hint::Unlikely };
                self.branch(arguments[0], then, otherwise, hint);
            }
            ExprKind::Compare(relation, left, right)
                if relation.is_equality() && self.node(right).kind == ExprKind::Int(0) && self.is_test(left) =>
            {
                match relation {
                    Relation::NotEqual => self.branch(left, then, otherwise, hint),
                    _ => self.branch(left, otherwise, then, hint.negated()),
                }
            }
            _ => {
                let value = self.value(condition);
                let value = if node.is(Class::FLOAT) {
                    self.compare_with_zero(Relation::NotEqual, value, Ty::I32)
                } else {
                    value
                };
                let (then, otherwise) = (self.reach(then), self.reach(otherwise));
                self.builder().branch(value, then, otherwise, hint);
            }
        }
    }

    /// Whether the expression is better branched on than computed.
    fn is_test(&self, expr: Expr) -> bool {
        matches!(
            self.node(expr).kind,
            ExprKind::Not(_) | ExprKind::Logical(..) | ExprKind::Intrinsic(Intrinsic::Expect, _)
        )
    }

    /// Whether converting `from` to the type of `to` gives zero only for zero.
    fn keeps_truth(&self, from: Expr, to: Expr) -> bool {
        let (from, to) = (self.node(from), self.node(to));
        to.is(Class::BOOL)
            || !(from.class | to.class).contains(Class::FLOAT) && self.types.width(to.ty) >= self.types.width(from.ty)
    }

    /// `a && b && ...` or `a || b || ...`.
    fn branch_on_chain(&mut self, op: LogicalOp, mut operand: Expr, then: Block, otherwise: Block, hint: Hint) {
        let mark = self.scratch.spine.len();
        while let ExprKind::Logical(inner, left, right) = self.node(operand).kind
            && inner == op
        {
            self.scratch.spine.push(right);
            operand = left;
        }
        // A likely conjunction has likely operands, and an unlikely disjunction unlikely ones.
        let shared = if (op == LogicalOp::And) == (hint == Hint::Likely) { hint } else { Hint::None };
        while let Some(following) = self.next_on_spine(mark) {
            let next = self.new_block();
            match op {
                LogicalOp::And => self.branch(operand, next, otherwise, shared),
                LogicalOp::Or => self.branch(operand, then, next, shared),
            }
            if !self.arrive(next) {
                return self.scratch.spine.truncate(mark);
            }
            operand = following;
        }
        self.branch(operand, then, otherwise, hint);
    }

    /// Runs `arm` with `true` where the condition holds and with `false` where it does not, and joins the two.
    pub fn choose(&mut self, condition: Expr, mut arm: impl FnMut(&mut Self, bool)) {
        let [then, otherwise, join] = [(); 3].map(|()| self.new_block());
        self.branch(condition, then, otherwise, Hint::None);
        for (block, holds) in [(then, true), (otherwise, false)] {
            if self.arrive(block) {
                arm(self, holds);
                self.jump(join);
            }
        }
        self.arrive(join);
    }

    fn choose_value(&mut self, condition: Expr, ty: Ty, mut arm: impl FnMut(&mut Self, bool) -> Value) -> Value {
        let mut incoming = SmallVec::<[Incoming; 2]>::new();
        self.choose(condition, |lowerer, holds| {
            let value = arm(lowerer, holds);
            incoming.extend(lowerer.builder().current().map(|block| Incoming { block, value }));
        });
        match incoming[..] {
            [] => self.builder().function.undefined(ty),
            [only] => only.value,
            _ => self.builder().phi(ty, &incoming),
        }
    }

    pub fn logical_value(&mut self, expr: Expr) -> Value {
        let ty = self.ty(self.node(expr).ty);
        self.choose_value(expr, ty, |lowerer, holds| lowerer.builder().int(ty, holds.into()))
    }

    pub fn conditional_value(&mut self, condition: Expr, then: Expr, otherwise: Expr) -> Value {
        self.choose_value(condition, self.ty(self.node(then).ty), |lowerer, holds| {
            lowerer.value(if holds { then } else { otherwise })
        })
    }

    /// `&&`, `||` or `?:` whose value is not used.
    pub fn conditional_effects(&mut self, expr: Expr) {
        let (condition, then, otherwise) = match self.node(expr).kind {
            ExprKind::Conditional(condition, then, otherwise) => (condition, Some(then), Some(otherwise)),
            ExprKind::Logical(LogicalOp::And, left, right) => (left, Some(right), None),
            ExprKind::Logical(LogicalOp::Or, left, right) => (left, None, Some(right)),
            _ => return self.effects(expr),
        };
        self.choose(condition, |lowerer, holds| {
            if holds { then } else { otherwise }.into_iter().for_each(|arm| lowerer.effects(arm))
        });
    }
}
