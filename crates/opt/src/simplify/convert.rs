//! Identities of conversions and other unary operations.

use ir::{BinaryOp, Inst, Ty, UnaryOp, Value, Wrap};

use super::Simplifier;

impl Simplifier<'_> {
    pub(super) fn unary_rules(&mut self, op: UnaryOp, ty: Ty, operand: Value) -> Option<Value> {
        use Inst::{Binary, Unary};
        use UnaryOp::*;
        let from = self.function.ty(operand);
        let type_of = |value| self.function.ty(value);
        Some(match (op, self.function[operand]) {
            (ZeroExtend | SignExtend, Inst::Undefined) => self.int(ty, 0),
            (Truncate | Bitcast, Inst::Undefined) => self.function.undefined(ty),
            (Neg | Not | SwapBytes | FloatNeg, Unary(first, inner)) if first == op => inner,
            (Bitcast, _) if from == ty => operand,
            (Bitcast, Unary(Bitcast, inner)) => self.unary(Bitcast, ty, inner),
            (Truncate, Unary(first @ (Truncate | ZeroExtend | SignExtend), inner)) => self.resize(inner, ty, first),
            (ZeroExtend | SignExtend, Unary(ZeroExtend, inner)) => self.unary(ZeroExtend, ty, inner),
            (SignExtend, Unary(SignExtend, inner)) => self.unary(SignExtend, ty, inner),
            (FloatConvert, Unary(FloatConvert, inner)) if type_of(inner) == ty && ty < from => inner,
            // A double has more than twice a float's precision, so rounding twice changes nothing.
            (FloatConvert, Binary(op, wrap, left, right)) if (from, ty) == (Ty::F64, Ty::F32) => {
                let (left, right) = (self.as_single(left)?, self.as_single(right)?);
                self.binary(op, wrap, left, right)
            }
            (FloatConvert, Unary(op @ (FloatNeg | FloatAbs | Sqrt), inner)) if (from, ty) == (Ty::F64, Ty::F32) => {
                let inner = self.as_single(inner)?;
                self.unary(op, ty, inner)
            }
            _ if !from.is_narrow_int() => return None,
            (UnsignedToFloat, _) if self.is_non_negative(operand) => self.unary(SignedToFloat, ty, operand),
            _ if !ty.is_narrow_int() => return None,
            (Neg, Binary(BinaryOp::Sub, _, left, right)) => self.binary(BinaryOp::Sub, Wrap::Around, right, left),
            (SignExtend, _) if self.possible_ones(operand) <= from.mask() >> 1 => self.unary(ZeroExtend, ty, operand),
            (ZeroExtend, Unary(Truncate, inner)) if type_of(inner).is_narrow_int() => {
                let resized = self.resize(inner, ty, ZeroExtend);
                let masked = self.binary_int(BinaryOp::And, Wrap::Around, resized, from.mask() as i64);
                return (self.function.ty(inner) == ty || masked == resized).then_some(masked);
            }
            (SignExtend, Binary(BinaryOp::Add, Wrap::Never, base, step)) if ty == self.function.pointer => {
                let step = self.function.as_int(step)?;
                let wide = self.unary(SignExtend, ty, base);
                self.binary_int(BinaryOp::Add, Wrap::Never, wide, step)
            }
            (Truncate, Binary(BinaryOp::And, _, inner, mask))
                if self.function.as_int(mask).is_some_and(|mask| ty.signed(mask) == -1) =>
            {
                self.unary(Truncate, ty, inner)
            }
            (Truncate, Binary(BinaryOp::Or, _, one, other)) => {
                let kept = self.only_contributor(one, other, ty.mask())?;
                self.unary(Truncate, ty, kept)
            }
            _ => return None,
        })
    }

    /// The `f32` that an `f64` is exactly.
    fn as_single(&mut self, value: Value) -> Option<Value> {
        match self.function[value] {
            Inst::Unary(UnaryOp::FloatConvert, inner) if self.function.ty(inner) == Ty::F32 => Some(inner),
            Inst::Const(bits) => {
                let single = f64::from_bits(bits as u64) as f32;
                (f64::from(single).to_bits() == bits as u64)
                    .then(|| self.function.constant(Ty::F32, single.to_bits().into()))
            }
            _ => None,
        }
    }
}
