//! Arithmetic and comparisons that become library calls, or operations of another width.

use base::Routine;
use ir::{BinaryOp, Inst, Predicate, Ty, UnaryOp, Value};

use super::{Expander, Outcome};
use BinaryOp::*;

impl Expander<'_> {
    fn is_too_narrow(&self, value: Value) -> bool {
        !self.can.narrow_arithmetic && self.editor.ty(value) < self.can.word
    }

    fn widened(&mut self, value: Value, is_signed: bool) -> Value {
        if let Some(number) = self.editor.function.as_int(value) {
            let number = if is_signed { number } else { self.editor.ty(value).unsigned(number) as i64 };
            return self.editor.int(self.can.word, number);
        }
        self.editor.resize(value, self.can.word, if is_signed { UnaryOp::SignExtend } else { UnaryOp::ZeroExtend })
    }

    pub(super) fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Option<Value> {
        let (ty, can) = (self.editor.ty(left), self.can);
        let by_width = |routines: [Routine; 3]| routines[ty as usize - Ty::I32 as usize];
        let is_missing = ty > can.word || !can.divides;
        let routine = match op {
            RotateLeft | RotateRight if !can.rotates || ty > can.word || self.is_too_narrow(left) => {
                return Some(self.rotate(op, left, right));
            }
            SignedDiv | UnsignedDiv | SignedRem | UnsignedRem | SignedShiftRight | UnsignedShiftRight
                if self.is_too_narrow(left) =>
            {
                let is_signed = matches!(op, SignedDiv | SignedRem | SignedShiftRight);
                let (left, right) =
                    (self.widened(left, is_signed), if op.is_shift() { right } else { self.widened(right, is_signed) });
                let result = self.editor.binary(op, left, right);
                return Some(self.editor.unary(UnaryOp::Truncate, ty, result));
            }
            SignedRem | UnsignedRem if !can.remainders => {
                let quotient = self.editor.binary(if op == SignedRem { SignedDiv } else { UnsignedDiv }, left, right);
                let product = self.editor.binary(Mul, quotient, right);
                return Some(self.editor.binary(Sub, left, product));
            }
            SignedDiv if is_missing => by_width([Routine::SignedDiv32, Routine::SignedDiv64, Routine::SignedDiv128]),
            UnsignedDiv if is_missing => {
                by_width([Routine::UnsignedDiv32, Routine::UnsignedDiv64, Routine::UnsignedDiv128])
            }
            SignedRem if is_missing => {
                if ty == Ty::I64 {
                    Routine::SignedRem64
                } else {
                    Routine::SignedRem128
                }
            }
            UnsignedRem if is_missing => {
                if ty == Ty::I64 {
                    Routine::UnsignedRem64
                } else {
                    Routine::UnsignedRem128
                }
            }
            FloatAdd if ty == Ty::F128 => Routine::QuadAdd,
            FloatSub if ty == Ty::F128 => Routine::QuadSub,
            FloatMul if ty == Ty::F128 => Routine::QuadMul,
            FloatDiv if ty == Ty::F128 => Routine::QuadDiv,
            _ => return None,
        };
        Some(self.call(routine, &[left, right], ty))
    }

    pub(super) fn compare(&mut self, predicate: Predicate, ty: Ty, left: Value, right: Value) -> Option<Value> {
        use Predicate::*;
        if self.is_too_narrow(left) {
            let [left, right] = [left, right].map(|operand| self.widened(operand, predicate.is_signed()));
            return Some(self.editor.compare(predicate, ty, left, right));
        }
        let (routine, test) = match predicate {
            _ if self.editor.ty(left) != Ty::F128 => return None,
            FloatEq => (Routine::QuadEq, Eq),
            FloatNe => (Routine::QuadEq, Ne),
            FloatLt => (Routine::QuadLt, SignedLt),
            FloatLe => (Routine::QuadLe, SignedLe),
            Unordered => (Routine::QuadUnordered, Ne),
            _ => (Routine::QuadUnordered, Eq),
        };
        let (test, number) = match (predicate, (self.can.routine)(routine)) {
            // It gives 0 to 3 for equal, less, greater and unordered.
            (FloatLt, Routine::QuadOrder) => (Eq, 1),
            (FloatLe, Routine::QuadOrder) => (UnsignedLe, 1),
            (Unordered, Routine::QuadOrder) => (Eq, 3),
            (Ordered, Routine::QuadOrder) => (Ne, 3),
            _ => (test, 0),
        };
        let order = self.call(routine, &[left, right], Ty::I32);
        Some(self.editor.compare_int(test, ty, order, number))
    }

    pub(super) fn branch(&mut self) -> Outcome {
        let branch = self.editor.before;
        if let Inst::Branch { condition, then, otherwise, hint } = self.editor.function[branch]
            && self.is_too_narrow(condition)
        {
            self.editor.function[branch] =
                Inst::Branch { condition: self.widened(condition, false), then, otherwise, hint };
        }
        Outcome::Kept
    }

    pub(super) fn select(&mut self, test: Value, yes: Value, no: Value) -> Option<Value> {
        if self.is_too_narrow(test) {
            let test = self.widened(test, false);
            return Some(self.editor.select(test, yes, no));
        }
        let ty = self.editor.ty(yes);
        if ty.is_int() || (self.can.selects)(self.editor.function, self.editor.before) {
            return None;
        }
        // Choose between the addresses of the two instead.
        let [yes, no] = [yes, no].map(|choice| super::memory::spilled(&mut self.editor, choice));
        let address = self.editor.select(test, yes, no);
        Some(self.editor.load(ty, address, 0, super::memory::scratch_access()))
    }
}
