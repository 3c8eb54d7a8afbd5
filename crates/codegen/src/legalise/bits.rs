//! Counting, swapping and rotating bits, with shifts and masks.

use ir::{BinaryOp, Ty, UnaryOp, Value};

use super::Expander;
use BinaryOp::*;
use UnaryOp::*;

impl Expander<'_> {
    pub(super) fn unary(&mut self, op: UnaryOp, ty: Ty, operand: Value) -> Option<Value> {
        let can = self.can;
        let is_whole = ty == can.word || ty < can.word && can.narrow_arithmetic;
        Some(match op {
            Truncate | ZeroExtend | SignExtend | Neg | Not | Bitcast | FloatNeg | FloatAbs | FromVector => return None,
            _ if ty.is_vector() => return None,
            CountOnes | LeadingZeros | TrailingZeros | SwapBytes if ty > can.word => self.by_halves(op, ty, operand),
            CountOnes if !(can.count_ones && ty >= Ty::I32) => self.count_ones(operand),
            LeadingZeros if !(can.scans_bits && is_whole) => {
                let steps = (0..ty.bits().ilog2()).map(|step| 1 << step);
                let smeared = steps.fold(operand, |bits, count| {
                    let shifted = self.editor.binary_int(UnsignedShiftRight, bits, count);
                    self.editor.binary(Or, bits, shifted)
                });
                let zeros = self.editor.unary(Not, ty, smeared);
                self.count_ones(zeros)
            }
            TrailingZeros if !(can.scans_bits && is_whole) => {
                let (inverse, below) = (self.editor.unary(Not, ty, operand), self.editor.binary_int(Add, operand, -1));
                let zeros = self.editor.binary(And, inverse, below);
                self.count_ones(zeros)
            }
            SwapBytes if ty == Ty::I8 => operand,
            SwapBytes if !(can.swaps_bytes && is_whole) => self.by_halves(op, ty, operand),
            _ => return self.convert(op, ty, operand),
        })
    }

    fn by_halves(&mut self, op: UnaryOp, ty: Ty, operand: Value) -> Value {
        let (editor, half) = (&mut self.editor, Ty::int(ty.bytes() / 2));
        let shifted = editor.binary_int(UnsignedShiftRight, operand, half.bits().into());
        let [low, high] = [operand, shifted].map(|bits| editor.unary(Truncate, half, bits));
        let [of_low, of_high] = [low, high].map(|bits| editor.unary(op, half, bits));
        let count = match op {
            CountOnes => editor.binary(Add, of_low, of_high),
            SwapBytes => {
                let [upper, lower] = [of_low, of_high].map(|bits| editor.unary(ZeroExtend, ty, bits));
                let upper = editor.binary_int(ShiftLeft, upper, half.bits().into());
                return editor.binary(Or, upper, lower);
            }
            _ => {
                let (near, in_near, in_far) =
                    if op == LeadingZeros { (high, of_high, of_low) } else { (low, of_low, of_high) };
                let in_far = editor.binary_int(Add, in_far, half.bits().into());
                editor.select(near, in_near, in_far)
            }
        };
        editor.unary(ZeroExtend, ty, count)
    }

    /// Adds neighbouring bits, then pairs, then nibbles; a multiplication sums the bytes into the top one.
    fn count_ones(&mut self, bits: Value) -> Value {
        let editor = &mut self.editor;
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

    pub(super) fn rotate(&mut self, op: BinaryOp, bits: Value, count: Value) -> Value {
        let (last, editor) = (i64::from(self.editor.ty(bits).bits() - 1), &mut self.editor);
        let [along, against] = match editor.function.as_int(count) {
            Some(count) => [count, count.wrapping_neg()].map(|count| editor.int(Ty::I32, count & last)),
            None => {
                let count = editor.resize(count, Ty::I32, ZeroExtend);
                [count, editor.unary(Neg, Ty::I32, count)].map(|count| editor.binary_int(And, count, last))
            }
        };
        let (up, down) = if op == RotateLeft { (along, against) } else { (against, along) };
        let (upper, lower) = (editor.binary(ShiftLeft, bits, up), editor.binary(UnsignedShiftRight, bits, down));
        editor.binary(Or, upper, lower)
    }
}
