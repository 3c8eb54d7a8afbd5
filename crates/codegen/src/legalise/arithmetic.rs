//! Operations that become library calls, or simpler operations.

use base::Routine;
use ir::{BinaryOp, Editor, Function, Inst, Predicate, Ty, UnaryOp, Value};

use crate::Capabilities;

/// Gives what replaces `value`, if the target cannot do it as it is.
#[inline]
pub fn expand(function: &mut Function, value: Value, capabilities: &Capabilities) -> Option<Value> {
    let ty = function.ty(value);
    match function[value] {
        Inst::Unary(UnaryOp::Truncate | UnaryOp::ZeroExtend | UnaryOp::SignExtend, _) => None,
        Inst::Unary(op, operand) => unary(&mut function.before(value), op, ty, operand, capabilities),
        Inst::Binary(op, _, left, right) => {
            let routine = match (op, ty) {
                (BinaryOp::SignedDiv, Ty::I128) => Routine::SignedDiv128,
                (BinaryOp::UnsignedDiv, Ty::I128) => Routine::UnsignedDiv128,
                (BinaryOp::SignedRem, Ty::I128) => Routine::SignedRem128,
                (BinaryOp::UnsignedRem, Ty::I128) => Routine::UnsignedRem128,
                (BinaryOp::FloatAdd, Ty::F128) => Routine::QuadAdd,
                (BinaryOp::FloatSub, Ty::F128) => Routine::QuadSub,
                (BinaryOp::FloatMul, Ty::F128) => Routine::QuadMul,
                (BinaryOp::FloatDiv, Ty::F128) => Routine::QuadDiv,
                _ => return None,
            };
            Some(function.before(value).call_routine(routine, &[left, right], ty))
        }
        Inst::Compare(predicate, left, right) if function.ty(left) == Ty::F128 => {
            let (routine, test) = match predicate {
                Predicate::FloatEq => (Routine::QuadEq, Predicate::Eq),
                Predicate::FloatNe => (Routine::QuadEq, Predicate::Ne),
                Predicate::FloatLt => (Routine::QuadLt, Predicate::SignedLt),
                Predicate::FloatLe => (Routine::QuadLe, Predicate::SignedLe),
                Predicate::Unordered => (Routine::QuadUnordered, Predicate::Ne),
                _ => (Routine::QuadUnordered, Predicate::Eq),
            };
            let mut editor = function.before(value);
            let order = editor.call_routine(routine, &[left, right], Ty::I32);
            Some(editor.compare_int(test, ty, order, 0))
        }
        _ => None,
    }
}

fn unary(editor: &mut Editor, op: UnaryOp, to: Ty, operand: Value, capabilities: &Capabilities) -> Option<Value> {
    use UnaryOp::*;
    let from = editor.ty(operand);
    if to.is_vector() {
        return None;
    }
    if let Some(routine) = conversion_routine(op, from, to) {
        let extension = if op == SignedToFloat { SignExtend } else { ZeroExtend };
        let argument = if from.is_int() { editor.resize(operand, from.max(Ty::I64), extension) } else { operand };
        let result = editor.call_routine(routine, &[argument], if to.is_int() { to.max(Ty::I64) } else { to });
        return Some(if to.is_int() { editor.resize(result, to, ZeroExtend) } else { result });
    }
    Some(match op {
        CountOnes if to <= capabilities.word && !(capabilities.count_ones && to >= Ty::I32) => {
            count_ones(editor, operand)
        }
        CountOnes if to > capabilities.word => {
            let shifted = editor.binary_int(BinaryOp::UnsignedShiftRight, operand, capabilities.word.bits().into());
            let [low, high] = [operand, shifted].map(|half| {
                let half = editor.unary(Truncate, capabilities.word, half);
                count_ones(editor, half)
            });
            let sum = editor.binary(BinaryOp::Add, low, high);
            editor.unary(ZeroExtend, to, sum)
        }
        FloatToUnsigned if to == Ty::I64 => float_to_unsigned(editor, operand),
        FloatToUnsigned | FloatToSigned if op == FloatToUnsigned || to < Ty::I32 => {
            let wider = editor.unary(FloatToSigned, if to == Ty::I32 { Ty::I64 } else { Ty::I32 }, operand);
            editor.unary(Truncate, to, wider)
        }
        UnsignedToFloat if from == Ty::I64 => unsigned_to_float(editor, operand, to),
        UnsignedToFloat | SignedToFloat if op == UnsignedToFloat || from < Ty::I32 => {
            let extension = if op == SignedToFloat { SignExtend } else { ZeroExtend };
            let wider = editor.unary(extension, if from == Ty::I32 { Ty::I64 } else { Ty::I32 }, operand);
            editor.unary(SignedToFloat, to, wider)
        }
        _ => return None,
    })
}

fn conversion_routine(op: UnaryOp, from: Ty, to: Ty) -> Option<Routine> {
    use Routine::*;
    let by_format = |ty: Ty, routines: &[Routine]| Some(routines[ty as usize - Ty::F32 as usize]);
    match (op, from, to) {
        (UnaryOp::FloatToSigned, _, Ty::I128) => {
            by_format(from, &[SingleToSigned128, DoubleToSigned128, X87ToSigned128, QuadToSigned128])
        }
        (UnaryOp::FloatToUnsigned, _, Ty::I128) => {
            by_format(from, &[SingleToUnsigned128, DoubleToUnsigned128, X87ToUnsigned128, QuadToUnsigned128])
        }
        (UnaryOp::SignedToFloat, Ty::I128, _) => {
            by_format(to, &[Signed128ToSingle, Signed128ToDouble, Signed128ToX87, Signed128ToQuad])
        }
        (UnaryOp::UnsignedToFloat, Ty::I128, _) => {
            by_format(to, &[Unsigned128ToSingle, Unsigned128ToDouble, Unsigned128ToX87, Unsigned128ToQuad])
        }
        (UnaryOp::FloatConvert, _, Ty::F128) => by_format(from, &[SingleToQuad, DoubleToQuad, X87ToQuad]),
        (UnaryOp::FloatConvert, Ty::F128, _) => by_format(to, &[QuadToSingle, QuadToDouble, QuadToX87]),
        (UnaryOp::FloatToSigned, Ty::F128, _) => Some(QuadToSigned64),
        (UnaryOp::FloatToUnsigned, Ty::F128, _) => Some(QuadToUnsigned64),
        (UnaryOp::SignedToFloat, _, Ty::F128) => Some(Signed64ToQuad),
        (UnaryOp::UnsignedToFloat, _, Ty::F128) => Some(Unsigned64ToQuad),
        _ => None,
    }
}

/// Adds neighbouring bits, then pairs, then nibbles; a multiplication sums the bytes into the top one.
fn count_ones(editor: &mut Editor, bits: Value) -> Value {
    use BinaryOp::*;
    let every_byte = |byte: u8| i64::from_ne_bytes([byte; 8]);
    let mut sums = bits;
    for (shift, mask) in [(1, 0x55), (2, 0x33), (4, 0x0f)] {
        let shifted = editor.binary_int(UnsignedShiftRight, sums, shift);
        let [even, odd] = [sums, shifted].map(|half| editor.binary_int(And, half, every_byte(mask)));
        sums = editor.binary(Add, even, odd);
    }
    let total = editor.binary_int(Mul, sums, every_byte(1));
    editor.binary_int(UnsignedShiftRight, total, (editor.ty(bits).bits() - 8).into())
}

fn power_of_two(editor: &mut Editor, ty: Ty, exponent: u32) -> Value {
    let exponent = u128::from(exponent);
    let bits = match ty {
        Ty::F32 => (127 + exponent) << 23,
        Ty::F64 => (1023 + exponent) << 52,
        _ => (16383 + exponent) << 64 | 1 << 63,
    };
    editor.function.constant(ty, bits)
}

/// Takes 2^63 off a number that large, converts it as signed, and puts the bit back.
fn float_to_unsigned(editor: &mut Editor, number: Value) -> Value {
    let ty = editor.ty(number);
    let limit = power_of_two(editor, ty, 63);
    let is_large = editor.compare(Predicate::FloatLe, Ty::I64, limit, number);
    let factor = editor.unary(UnaryOp::SignedToFloat, ty, is_large);
    let excess = editor.binary(BinaryOp::FloatMul, factor, limit);
    let reduced = editor.binary(BinaryOp::FloatSub, number, excess);
    let signed = editor.unary(UnaryOp::FloatToSigned, Ty::I64, reduced);
    let top_bit = editor.binary_int(BinaryOp::ShiftLeft, is_large, 63);
    editor.binary(BinaryOp::Xor, signed, top_bit)
}

fn unsigned_to_float(editor: &mut Editor, number: Value, to: Ty) -> Value {
    use BinaryOp::*;
    let top_bit = editor.binary_int(UnsignedShiftRight, number, 63);
    if to == Ty::F80 {
        // Every 64-bit number is exact in this format.
        let [signed, factor] = [number, top_bit].map(|part| editor.unary(UnaryOp::SignedToFloat, to, part));
        let range = power_of_two(editor, to, 64);
        let correction = editor.binary(FloatMul, factor, range);
        return editor.binary(FloatAdd, signed, correction);
    }
    // Halve a large number, keeping its last bit so that it rounds as before, and double the result.
    let (halved, sticky) = (editor.binary(UnsignedShiftRight, number, top_bit), editor.binary(And, number, top_bit));
    let (reduced, factor) = (editor.binary(Or, halved, sticky), editor.binary_int(Add, top_bit, 1));
    let [reduced, factor] = [reduced, factor].map(|part| editor.unary(UnaryOp::SignedToFloat, to, part));
    editor.binary(FloatMul, reduced, factor)
}
