//! Conversions to and from floating types that the target has no instruction for.

use base::Routine;
use ir::{BinaryOp, Intrinsic, Predicate, Ty, UnaryOp, Value};

use super::Expander;
use super::memory::{scratch_access, spilled};
use BinaryOp::*;
use UnaryOp::*;

pub(super) fn routine_for(op: UnaryOp, from: Ty, to: Ty) -> Routine {
    use Routine::*;
    let by_format = |ty: Ty, routines: [Routine; 4]| routines[ty as usize - Ty::F32 as usize];
    match (op, from, to) {
        (FloatToSigned, _, Ty::I128) => {
            by_format(from, [SingleToSigned128, DoubleToSigned128, X87ToSigned128, QuadToSigned128])
        }
        (FloatToUnsigned, _, Ty::I128) => {
            by_format(from, [SingleToUnsigned128, DoubleToUnsigned128, X87ToUnsigned128, QuadToUnsigned128])
        }
        (SignedToFloat, Ty::I128, _) => {
            by_format(to, [Signed128ToSingle, Signed128ToDouble, Signed128ToX87, Signed128ToQuad])
        }
        (UnsignedToFloat, Ty::I128, _) => {
            by_format(to, [Unsigned128ToSingle, Unsigned128ToDouble, Unsigned128ToX87, Unsigned128ToQuad])
        }
        // A target with x87 numbers converts 64 bits itself.
        (FloatToSigned, ..) => by_format(from, [SingleToSigned64, DoubleToSigned64, X87ToSigned128, QuadToSigned64]),
        (FloatToUnsigned, ..) => {
            by_format(from, [SingleToUnsigned64, DoubleToUnsigned64, X87ToUnsigned128, QuadToUnsigned64])
        }
        (SignedToFloat, ..) => by_format(to, [Signed64ToSingle, Signed64ToDouble, Signed128ToX87, Signed64ToQuad]),
        (UnsignedToFloat, ..) => {
            by_format(to, [Unsigned64ToSingle, Unsigned64ToDouble, Unsigned128ToX87, Unsigned64ToQuad])
        }
        (_, _, Ty::F128) => by_format(from, [SingleToQuad, DoubleToQuad, X87ToQuad, QuadSqrt]),
        _ => by_format(to, [QuadToSingle, QuadToDouble, QuadToX87, QuadSqrt]),
    }
}

impl Expander<'_> {
    pub(super) fn convert(&mut self, op: UnaryOp, to: Ty, operand: Value) -> Option<Value> {
        let (from, can) = (self.editor.ty(operand), self.can);
        let integer = from.min(to);
        let extension = if op == SignedToFloat { SignExtend } else { ZeroExtend };
        let widest = if can.converts_in_memory { Ty::I64 } else { can.word };
        if from == Ty::F128 || to == Ty::F128 || integer.is_int() && integer > widest && from.max(to).is_float() {
            let argument =
                if from.is_int() { self.editor.resize(operand, from.max(Ty::I64), extension) } else { operand };
            let result =
                self.call(routine_for(op, from, to), &[argument], if to.is_int() { to.max(Ty::I64) } else { to });
            return Some(if to.is_int() { self.editor.resize(result, to, ZeroExtend) } else { result });
        }
        let is_unsigned =
            matches!(op, FloatToUnsigned | UnsignedToFloat) && !(can.converts_unsigned && integer == can.word);
        let wider = Ty::int(2 * integer.bytes().min(8)).max(Ty::I32);
        Some(match op {
            FloatToUnsigned if is_unsigned && integer >= can.word => self.float_to_unsigned(operand, to),
            UnsignedToFloat if is_unsigned && integer >= can.word => self.unsigned_to_float(operand, to),
            FloatToUnsigned | FloatToSigned if is_unsigned || to < Ty::I32 => {
                let wide = self.editor.unary(FloatToSigned, wider, operand);
                self.editor.unary(Truncate, to, wide)
            }
            UnsignedToFloat | SignedToFloat if is_unsigned || from < Ty::I32 => {
                let wide = self.editor.unary(extension, wider, operand);
                self.editor.unary(SignedToFloat, to, wide)
            }
            FloatToSigned if to > can.word => {
                let extended =
                    if from == Ty::F80 { operand } else { self.editor.unary(FloatConvert, Ty::F80, operand) };
                let address = self.editor.push(ir::Inst::Intrinsic(Intrinsic::StoreAsInteger, extended), can.word);
                self.editor.load(to, address, 0, scratch_access())
            }
            SignedToFloat if from > can.word => {
                let address = spilled(&mut self.editor, operand);
                let extended = self.editor.push(ir::Inst::Intrinsic(Intrinsic::LoadInteger, address), Ty::F80);
                if to == Ty::F80 { extended } else { self.editor.unary(FloatConvert, to, extended) }
            }
            _ => return None,
        })
    }

    fn power_of_two(&mut self, ty: Ty, exponent: u32) -> Value {
        let exponent = u128::from(exponent);
        let bits = match ty {
            Ty::F32 => (127 + exponent) << 23,
            Ty::F64 => (1023 + exponent) << 52,
            _ => (16383 + exponent) << 64 | 1 << 63,
        };
        self.editor.function.constant(ty, bits)
    }

    /// Takes the weight of the top bit off a number that large, converts it as signed, and puts the bit back.
    fn float_to_unsigned(&mut self, number: Value, to: Ty) -> Value {
        let ty = self.editor.ty(number);
        let (limit, editor) = (self.power_of_two(ty, to.bits() - 1), &mut self.editor);
        let is_large = editor.compare(Predicate::FloatLe, Ty::I32, limit, number);
        let factor = editor.unary(SignedToFloat, ty, is_large);
        let excess = editor.binary(FloatMul, factor, limit);
        let reduced = editor.binary(FloatSub, number, excess);
        let (signed, is_large) = (editor.unary(FloatToSigned, to, reduced), editor.resize(is_large, to, ZeroExtend));
        let top_bit = editor.binary_int(ShiftLeft, is_large, (to.bits() - 1).into());
        editor.binary(Xor, signed, top_bit)
    }

    fn unsigned_to_float(&mut self, number: Value, to: Ty) -> Value {
        let from = self.editor.ty(number);
        let top_bit = self.editor.binary_int(UnsignedShiftRight, number, (from.bits() - 1).into());
        let small_bit = self.editor.resize(top_bit, Ty::I32, ZeroExtend);
        if to.bytes() > from.bytes() {
            // Every number of the type is exact in this format.
            let (range, editor) = (self.power_of_two(to, from.bits()), &mut self.editor);
            let [signed, factor] = [number, small_bit].map(|part| editor.unary(SignedToFloat, to, part));
            let correction = editor.binary(FloatMul, factor, range);
            return editor.binary(FloatAdd, signed, correction);
        }
        // Halve a large number, keeping its last bit so that it rounds as before, and double the result.
        let editor = &mut self.editor;
        let (halved, sticky) =
            (editor.binary(UnsignedShiftRight, number, small_bit), editor.binary(And, number, top_bit));
        let (reduced, factor) = (editor.binary(Or, halved, sticky), editor.binary_int(Add, small_bit, 1));
        let [reduced, factor] = [reduced, factor].map(|part| editor.unary(SignedToFloat, to, part));
        editor.binary(FloatMul, reduced, factor)
    }
}
