//! Identities of comparisons, selects and the conditions of branches.

use ir::{BinaryOp, Inst, Predicate, Ty, UnaryOp, Value, Wrap};

use super::Simplifier;
use super::facts::{Condition, Range};
use crate::fold;
use Predicate::*;

impl Simplifier<'_> {
    pub(super) fn compare_rules(&mut self, predicate: Predicate, ty: Ty, left: Value, right: Value) -> Option<Value> {
        use Inst::{Global, Unary};
        if let (FloatLt, Unary(UnaryOp::FloatAbs, _), Inst::Const(0)) =
            (predicate, self.function[left], self.function[right])
        {
            return Some(self.int(ty, 0));
        }
        let compared = Some(self.function.ty(left)).filter(|compared| compared.is_narrow_int())?;
        let known = match (self.function[left], self.function[right]) {
            _ if left == right => fold::compare(predicate, compared, 0, 0),
            (Global { symbol, offset, .. }, Global { symbol: same, offset: other, .. })
                if symbol == same && (offset | other) >= 0 =>
            {
                fold::compare(predicate, compared, offset as u128, other as u128)
            }
            (Inst::Const(_), _) => return Some(self.make(Inst::Compare(predicate.swapped(), right, left), ty)),
            _ => self.decide(Condition { predicate, left, right: Some(right) }),
        };
        if let Some(holds) = known {
            return Some(self.int(ty, holds.into()));
        }
        match (self.function[left], self.function[right]) {
            (_, Inst::Const(number)) => self.compare_with_number(predicate, ty, left, number),
            (Unary(op @ (UnaryOp::ZeroExtend | UnaryOp::SignExtend), one), Unary(same, other))
                if op == same && self.function.ty(one) == self.function.ty(other) =>
            {
                let predicate = if op == UnaryOp::ZeroExtend { predicate.unsigned() } else { predicate };
                Some(self.make(Inst::Compare(predicate, one, other), ty))
            }
            _ => None,
        }
    }

    fn compare_with_number(&mut self, predicate: Predicate, ty: Ty, left: Value, number: i64) -> Option<Value> {
        let compared = self.function.ty(left);
        let Some(range) = Range::satisfying(predicate, compared, number) else {
            // All values pass, or none does.
            let holds = fold::compare(predicate, compared, 0, compared.unsigned(number).into())?;
            return Some(self.int(ty, holds.into()));
        };
        let is_phi = |value| matches!(self.function[value], Inst::Phi(_));
        Some(match (predicate, self.function[left]) {
            _ if range.span == 0 && predicate != Eq => self.compare_int(Eq, ty, left, range.start as i64),
            _ if range.span == range.mask - 1 && predicate != Ne => {
                self.compare_int(Ne, ty, left, (range.start as i64).wrapping_sub(1))
            }
            (_, Inst::Unary(UnaryOp::ZeroExtend, narrow))
                if compared.unsigned(number) <= self.function.ty(narrow).mask() =>
            {
                self.compare_int(predicate.unsigned(), ty, narrow, number)
            }
            (_, Inst::Unary(UnaryOp::SignExtend, narrow)) if self.function.ty(narrow).signed(number) == number => {
                self.compare_int(predicate, ty, narrow, number)
            }
            (_, Inst::Select(test, yes, no))
                if let (Some(yes), Some(no)) = (self.function.as_int(yes), self.function.as_int(no)) =>
            {
                let [yes, no] = [yes, no]
                    .map(|choice| range.contains(Range { start: compared.unsigned(choice), span: 0, ..range }));
                let [yes, no] = [yes, no].map(|holds| self.int(ty, holds.into()));
                self.make(Inst::Select(test, yes, no), ty)
            }
            (Eq | Ne, Inst::Compare(inner, one, other)) if matches!(number, 0 | 1) => {
                let inner = if (predicate == Ne) == (number == 0) { inner } else { inner.negated()? };
                self.make(Inst::Compare(inner, one, other), ty)
            }
            (Eq | Ne, _) if compared.unsigned(number) & !self.possible_ones(left) != 0 => {
                self.int(ty, (predicate == Ne).into())
            }
            (Eq | Ne, _)
                if number != 0
                    && compared.unsigned(number) == self.possible_ones(left)
                    && self.possible_ones(left).is_power_of_two() =>
            {
                self.compare_int(predicate.negated()?, ty, left, 0)
            }
            (Ne, _) if number == 0 && self.possible_ones(left) == 1 && !matches!(self.function[left], Inst::Phi(_)) => {
                self.resize(left, ty, UnaryOp::ZeroExtend)
            }
            // Testing a counter before its step would keep both its old and its new value alive.
            (Eq | Ne, Inst::Binary(BinaryOp::Xor | BinaryOp::Sub, _, one, other)) if number == 0 && !is_phi(one) => {
                self.make(Inst::Compare(predicate, one, other), ty)
            }
            _ => return None,
        })
    }

    /// The plainest value that is not zero exactly when `value` is not (`true`), or exactly when it is (`false`).
    pub(super) fn truth(&mut self, mut value: Value) -> (Value, bool) {
        let mut holds = true;
        loop {
            match self.function[value] {
                Inst::Compare(predicate @ (Eq | Ne), inner, zero) if self.function.as_int(zero) == Some(0) => {
                    (value, holds) = (inner, holds == (predicate == Ne))
                }
                Inst::Unary(UnaryOp::ZeroExtend | UnaryOp::SignExtend, inner) => value = inner,
                Inst::Unary(UnaryOp::Truncate, inner)
                    if self.function.ty(inner).is_narrow_int()
                        && self.possible_ones(inner) <= self.function.ty(value).mask() =>
                {
                    value = inner
                }
                _ => break,
            }
        }
        match self.decide(Condition::of(self.function, value)) {
            Some(known) => (self.int(Ty::I32, (known == holds).into()), true),
            None => (value, holds),
        }
    }

    pub(super) fn select_rules(&mut self, test: Value, yes: Value, no: Value) -> Option<Value> {
        let ty = self.function.ty(yes);
        let (plain, holds) = self.truth(test);
        let numbers = (self.function.as_int(yes), self.function.as_int(no));
        Some(match (self.function[plain], numbers) {
            _ if yes == no => yes,
            (Inst::Const(number), _) => {
                if (number != 0) == holds {
                    yes
                } else {
                    no
                }
            }
            _ if plain != test || !holds => {
                self.make(if holds { Inst::Select(plain, yes, no) } else { Inst::Select(plain, no, yes) }, ty)
            }
            (_, (Some(high), Some(low))) if matches!(ty.signed(high.wrapping_sub(low)), 1 | -1) => {
                let rises = ty.signed(high.wrapping_sub(low)) == 1;
                let flag = self.compare_int(if rises { Ne } else { Eq }, ty, test, 0);
                self.binary_int(BinaryOp::Add, Wrap::Around, flag, if rises { low } else { high })
            }
            _ => match (self.with_constant(yes), self.with_constant(no)) {
                (Some((BinaryOp::Add | BinaryOp::Offset, _, base, 1)), _) if base == no => {
                    self.step_by_flag(yes, no, Ne, test)
                }
                (_, Some((BinaryOp::Add | BinaryOp::Offset, _, base, 1))) if base == yes => {
                    self.step_by_flag(no, yes, Eq, test)
                }
                _ => return None,
            },
        })
    }

    /// `base` plus 1 or 0, in place of a choice between it and `stepped`.
    fn step_by_flag(&mut self, stepped: Value, base: Value, predicate: Predicate, test: Value) -> Value {
        let op = self.with_constant(stepped).map_or(BinaryOp::Add, |(op, ..)| op);
        let flag = self.compare_int(predicate, self.function.ty(base), test, 0);
        self.binary(op, Wrap::Around, base, flag)
    }
}
