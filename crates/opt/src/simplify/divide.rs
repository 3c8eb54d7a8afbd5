//! Division by a constant as a multiplication by its reciprocal (Granlund and Montgomery, 1994).

use ir::{BinaryOp, Editor, Function, Inst, Ty, UnaryOp, Value, Wrap};

use crate::pipeline::{Change, Context};
use BinaryOp::*;

pub fn run(function: &mut Function, context: &mut Context) -> Change {
    let by_constant = |value: Value| match function[value] {
        Inst::Binary(op, wrap, left, right) if op.is_division() && function.ty(value) >= Ty::I32 => {
            Some((value, op, wrap, left, function.as_int(right).filter(|divisor| !(-1..=1).contains(divisor))?))
        }
        _ => None,
    };
    let mut divisions: Vec<_> = function.all_insts().filter_map(by_constant).collect();
    divisions.retain(|&(value, op, .., divisor)| {
        let is_by_shifts = matches!(op, SignedDiv | SignedRem) && divisor.unsigned_abs().is_power_of_two();
        !context.options.for_size && function.ty(value) <= function.pointer || is_by_shifts
    });
    for &(value, op, wrap, dividend, divisor) in &divisions {
        context.remark(function.span(value), || format!("division by {divisor} done without a divide instruction"));
        let result = without_dividing(&mut function.before(value), op, wrap, dividend, divisor);
        function.replace(value, result);
    }
    if !divisions.is_empty() {
        function.resolve_all();
    }
    Change::Instructions.when(!divisions.is_empty())
}

pub(super) fn without_dividing(editor: &mut Editor, op: BinaryOp, wrap: Wrap, dividend: Value, divisor: i64) -> Value {
    let quotient = match op {
        SignedDiv if wrap == Wrap::Never => exact(editor, dividend, divisor),
        SignedDiv | SignedRem => signed(editor, dividend, divisor),
        _ => unsigned(editor, dividend, editor.ty(dividend).unsigned(divisor)),
    };
    if let SignedDiv | UnsignedDiv = op {
        return quotient;
    }
    let product = editor.binary_int(Mul, quotient, divisor);
    editor.binary(Sub, dividend, product)
}

/// With no remainder, dividing by an odd number is multiplying by its inverse modulo the word.
fn exact(editor: &mut Editor, dividend: Value, divisor: i64) -> Value {
    let odd = divisor >> divisor.trailing_zeros();
    // Each of Newton's steps doubles the number of right bits.
    let inverse = (0..5).fold(odd, |inverse, _| inverse.wrapping_mul(2i64.wrapping_sub(odd.wrapping_mul(inverse))));
    let shifted = editor.binary_int(SignedShiftRight, dividend, divisor.trailing_zeros().into());
    editor.binary_int(Mul, shifted, inverse)
}

/// The least shift, with its multiplier, for which `n * multiplier >> (width + shift)` is `n / divisor` for each `n`
/// below `2^precision`. The multiplier may need one bit more than `width`.
fn reciprocal(divisor: u64, width: u32, precision: u32) -> (u128, u32) {
    let candidate = |shift: u32| {
        let below_power = u128::MAX >> (128 - width - shift);
        let excess = u128::from(divisor) - 1 - below_power % u128::from(divisor);
        (excess <= 1 << (width + shift - precision)).then(|| (below_power / u128::from(divisor) + 1, shift))
    };
    (0..=width).find_map(candidate).expect("the divisor's own length is always enough")
}

/// The upper half of a product, shifted further. A wider register makes that one multiplication and one shift.
fn high_product(editor: &mut Editor, number: Value, multiplier: u128, shift: u32, is_signed: bool) -> Value {
    let (ty, word) = (editor.ty(number), editor.function.pointer);
    let (extend, high, right) = match is_signed {
        true => (UnaryOp::SignExtend, SignedMulHigh, SignedShiftRight),
        false => (UnaryOp::ZeroExtend, UnsignedMulHigh, UnsignedShiftRight),
    };
    if ty < word {
        let wide = editor.unary(extend, word, number);
        let product = editor.binary_int(Mul, wide, multiplier as i64);
        let shifted = editor.binary_int(right, product, (ty.bits() + shift).into());
        return editor.unary(UnaryOp::Truncate, ty, shifted);
    }
    let mut product = editor.binary_int(high, number, multiplier as i64);
    if is_signed && ty.signed(multiplier as i64) < 0 {
        product = editor.binary(Add, product, number);
    }
    editor.binary_int(right, product, shift.into())
}

fn unsigned(editor: &mut Editor, dividend: Value, divisor: u64) -> Value {
    let width = editor.ty(dividend).bits();
    let (multiplier, shift) = reciprocal(divisor, width, width);
    if multiplier >> width == 0 {
        return high_product(editor, dividend, multiplier, shift, false);
    }
    // The multiplier's top bit stands for adding the dividend, which is done in halves so as not to overflow.
    let product = high_product(editor, dividend, multiplier - (1 << width), 0, false);
    let difference = editor.binary(Sub, dividend, product);
    let half = editor.binary_int(UnsignedShiftRight, difference, 1);
    let sum = editor.binary(Add, half, product);
    editor.binary_int(UnsignedShiftRight, sum, (shift - 1).into())
}

fn signed(editor: &mut Editor, dividend: Value, divisor: i64) -> Value {
    let (ty, magnitude) = (editor.ty(dividend), divisor.unsigned_abs());
    let sign = editor.binary_int(SignedShiftRight, dividend, (ty.bits() - 1).into());
    let quotient = if magnitude.is_power_of_two() {
        let bias = editor.binary_int(UnsignedShiftRight, sign, (ty.bits() - magnitude.ilog2()).into());
        let biased = editor.binary(Add, dividend, bias);
        editor.binary_int(SignedShiftRight, biased, magnitude.ilog2().into())
    } else {
        let (multiplier, shift) = reciprocal(magnitude, ty.bits(), ty.bits() - 1);
        let floor = high_product(editor, dividend, multiplier, shift, true);
        editor.binary(Sub, floor, sign)
    };
    if divisor < 0 { editor.unary(UnaryOp::Neg, ty, quotient) } else { quotient }
}
