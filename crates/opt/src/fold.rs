//! Evaluates operations on constants, given as their bits.
//!
//! Whatever would trap, is unspecified or gives a NaN is left for the machine to decide.

use ir::{BinaryOp, Block, Function, Inst, Predicate, Ty, UnaryOp, Value};

fn signed(ty: Ty, bits: u128) -> i128 {
    let unused = 128 - ty.bits();
    (bits << unused) as i128 >> unused
}

fn wrapped(ty: Ty, bits: u128) -> u128 {
    bits & u128::MAX >> (128 - ty.bits())
}

fn float(ty: Ty, bits: u128) -> Option<f64> {
    match ty {
        Ty::F32 => Some(f32::from_bits(bits as u32).into()),
        Ty::F64 => Some(f64::from_bits(bits as u64)),
        _ => None,
    }
}

/// Rounding to `f64` first changes no result of `+ - * /` or a square root on `f32`s, since it is twice as precise.
fn float_bits(ty: Ty, number: f64) -> Option<u128> {
    match ty {
        _ if number.is_nan() => None,
        Ty::F32 => Some((number as f32).to_bits().into()),
        Ty::F64 => Some(number.to_bits().into()),
        _ => None,
    }
}

pub fn unary(op: UnaryOp, from: Ty, to: Ty, bits: u128) -> Option<u128> {
    use UnaryOp::*;
    let unused = 128 - from.bits();
    let result = match op {
        Bitcast | Truncate | ZeroExtend | ToVector | FromVector => bits,
        Saturate => return None,
        _ if to.is_vector() => return None,
        SignExtend => signed(from, bits) as u128,
        Neg => bits.wrapping_neg(),
        Not => !bits,
        LeadingZeros | TrailingZeros if bits == 0 => return None,
        LeadingZeros => (bits.leading_zeros() - unused).into(),
        TrailingZeros => bits.trailing_zeros().into(),
        CountOnes => bits.count_ones().into(),
        SwapBytes => bits.swap_bytes() >> unused,
        FloatNeg => bits ^ 1 << (from.bits() - 1),
        FloatAbs => bits & !(1 << (from.bits() - 1)),
        Sqrt => float_bits(to, float(from, bits)?.sqrt())?,
        FloatConvert => float_bits(to, float(from, bits)?)?,
        FloatToSigned | FloatToUnsigned => {
            let whole = float(from, bits).filter(|number| number.abs() < 2f64.powi(126))? as i128;
            let fits = if op == FloatToSigned { signed(to, whole as u128) } else { wrapped(to, whole as u128) as i128 }
                == whole;
            fits.then_some(whole as u128)?
        }
        SignedToFloat if to == Ty::F32 => (signed(from, bits) as f32).to_bits().into(),
        UnsignedToFloat if to == Ty::F32 => (bits as f32).to_bits().into(),
        SignedToFloat => float_bits(to, signed(from, bits) as f64)?,
        UnsignedToFloat => float_bits(to, bits as f64)?,
    };
    Some(wrapped(to, result))
}

pub fn binary(op: BinaryOp, ty: Ty, left: u128, right: u128) -> Option<u128> {
    use BinaryOp::*;
    let width = u128::from(ty.bits());
    let overflows = || signed(ty, right) == -1 && left == 1 << (width - 1);
    let result = match op {
        And => left & right,
        Or => left | right,
        Xor => left ^ right,
        Interleave | BytesDown => return None,
        _ if ty.is_vector() => return None,
        Add | Offset => left.wrapping_add(right),
        Sub => left.wrapping_sub(right),
        Mul => left.wrapping_mul(right),
        SignedDiv | SignedRem if overflows() => return None,
        SignedDiv => signed(ty, left).checked_div(signed(ty, right))? as u128,
        SignedRem => signed(ty, left).checked_rem(signed(ty, right))? as u128,
        UnsignedDiv => left.checked_div(right)?,
        UnsignedRem => left.checked_rem(right)?,
        SignedMulHigh | UnsignedMulHigh if ty == Ty::I128 => return None,
        SignedMulHigh => ((signed(ty, left) * signed(ty, right)) >> width) as u128,
        UnsignedMulHigh => (left * right) >> width,
        ShiftLeft | UnsignedShiftRight | SignedShiftRight if right >= width => return None,
        ShiftLeft => left << right,
        UnsignedShiftRight => left >> right,
        SignedShiftRight => (signed(ty, left) >> right) as u128,
        RotateLeft => left << (right % width) | left >> (right.wrapping_neg() % width),
        RotateRight => left >> (right % width) | left << (right.wrapping_neg() % width),
        FloatAdd => float_bits(ty, float(ty, left)? + float(ty, right)?)?,
        FloatSub => float_bits(ty, float(ty, left)? - float(ty, right)?)?,
        FloatMul => float_bits(ty, float(ty, left)? * float(ty, right)?)?,
        FloatDiv => float_bits(ty, float(ty, left)? / float(ty, right)?)?,
    };
    Some(wrapped(ty, result))
}

pub fn compare(predicate: Predicate, ty: Ty, left: u128, right: u128) -> Option<bool> {
    use Predicate::*;
    use std::cmp::Ordering::{Equal, Greater, Less};
    let order = match () {
        _ if ty.is_vector() => return None,
        _ if predicate.is_float() => float(ty, left)?.partial_cmp(&float(ty, right)?),
        _ if predicate.is_signed() => Some(signed(ty, left).cmp(&signed(ty, right))),
        _ => Some(left.cmp(&right)),
    };
    Some(match predicate {
        Eq | FloatEq => order == Some(Equal),
        Ne | FloatNe => order != Some(Equal),
        SignedLt | UnsignedLt | FloatLt => order == Some(Less),
        SignedLe | UnsignedLe | FloatLe => matches!(order, Some(Less | Equal)),
        SignedGt | UnsignedGt => order == Some(Greater),
        SignedGe | UnsignedGe => order != Some(Less),
        Unordered => order.is_none(),
        Ordered => order.is_some(),
    })
}

/// The result of an instruction of type `ty`, if `bits_of` knows enough of its operands.
#[inline]
pub fn instruction(function: &Function, inst: Inst, ty: Ty, bits_of: impl Fn(Value) -> Option<u128>) -> Option<u128> {
    match inst {
        Inst::Unary(op, operand) => unary(op, function.ty(operand), ty, bits_of(operand)?),
        Inst::Binary(op, _, left, right) => binary(op, ty, bits_of(left)?, bits_of(right)?),
        Inst::Compare(predicate, left, right) => {
            compare(predicate, function.ty(left), bits_of(left)?, bits_of(right)?).map(u128::from)
        }
        Inst::Select(test, yes, no) => bits_of(if bits_of(test)? != 0 { yes } else { no }),
        _ => None,
    }
}

/// Where a branch or switch goes, if `bits_of` knows its operand.
pub fn destination(function: &Function, terminator: Inst, bits_of: impl Fn(Value) -> Option<u128>) -> Option<Block> {
    match terminator {
        Inst::Branch { then, otherwise, .. } if then == otherwise => Some(then),
        Inst::Branch { condition, then, otherwise, .. } => {
            Some(if bits_of(condition)? != 0 { then } else { otherwise })
        }
        Inst::Switch { value, cases } => {
            let number = signed(function.ty(value), bits_of(value)?) as i64;
            let (default, cases) = function[cases].split_last()?;
            let case = cases.get(cases.partition_point(|case| case.high < number)).filter(|case| case.low <= number);
            Some(case.unwrap_or(default).block)
        }
        _ => None,
    }
}
