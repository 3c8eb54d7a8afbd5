//! Integer arithmetic.

use asm::Reg;
use ir::{BinaryOp, Ty, UnaryOp, Value};

use super::extension::{has_sign_above, is_not_negative};
use super::{DIVIDEND, RESULTS, Selector, assign, copy, memory};
use crate::inst::*;
use crate::table::{Mode, Op};

use BinaryOp::*;

pub fn register(selector: &mut Selector, value: Value) -> Reg {
    match selector.function[value] {
        ir::Inst::Const(0) if selector.options.optimise => ZERO,
        ir::Inst::Unary(UnaryOp::SignExtend, narrow) if has_sign_above(selector, narrow) => selector.reg(narrow),
        _ => selector.reg(value),
    }
}

/// `to = left op right`, with `right` as a number if the instruction can hold it.
fn compute(selector: &mut Selector, op: Op, left: Reg, right: Value, to: Reg) {
    let range = if op == Op::SignedMul { -128..128 } else { 0..256 };
    let inst = match selector.function.as_int(right) {
        Some(number) if range.contains(&number) && op.opcode(Mode::Number).is_some() => {
            Inst::with_number(op, number, left, to)
        }
        _ => Inst::new(op, [register(selector, right), left, to]),
    };
    selector.emit(inst);
}

pub fn binary(selector: &mut Selector, value: Value, op: BinaryOp, left: Value, right: Value) {
    let to = selector.result(value);
    let swaps = op.is_commutative() && selector.function.as_int(left).is_some();
    let (left, right) = if swaps { (right, left) } else { (left, right) };
    let op = match op {
        SignedDiv | SignedRem | UnsignedDiv | UnsignedRem => return divide(selector, op, left, right, to),
        SignedMulHigh | UnsignedMulHigh => return multiply_high(selector, op == SignedMulHigh, left, right, to),
        Xor => return exclusive_or(selector, left, right, to),
        Add | Offset => Op::Add,
        Sub => Op::Sub,
        Mul => Op::SignedMul,
        And => Op::And,
        Or => Op::Or,
        ShiftLeft => Op::Shl,
        UnsignedShiftRight => Op::Shr,
        SignedShiftRight => Op::Sar,
        _ => unreachable!("{op:?} has been expanded"),
    };
    let left = register(selector, left);
    match (op, selector.function.as_int(right)) {
        (Op::Add, Some(number @ -255..0)) => selector.emit(Inst::with_number(Op::Sub, -number, left, to)),
        (Op::Sub, Some(number @ -255..0)) => selector.emit(Inst::with_number(Op::Add, -number, left, to)),
        (Op::SignedMul, Some(factor @ 128..)) if factor.count_ones() == 1 => {
            selector.emit(Inst::with_number(Op::Shl, factor.ilog2().into(), left, to))
        }
        _ => compute(selector, op, left, right, to),
    }
}

/// The bits of either, less those of both.
fn exclusive_or(selector: &mut Selector, left: Value, right: Value, to: Reg) {
    let [left, right] = [left, right].map(|operand| register(selector, operand));
    let [either, both] = [Op::Or, Op::And].map(|op| {
        let bits = selector.temporary(Ty::I64);
        selector.emit(Inst::new(op, [right, left, bits]));
        bits
    });
    selector.emit(Inst::new(Op::Sub, [both, either, to]));
}

fn divide(selector: &mut Selector, op: BinaryOp, dividend: Value, divisor: Value, to: Reg) {
    let is_signed =
        matches!(op, SignedDiv | SignedRem) || [dividend, divisor].iter().all(|&it| is_not_negative(selector, it));
    let dividend = register(selector, dividend);
    if is_signed {
        compute(selector, Op::SignedDiv, dividend, divisor, RESULTS[0]);
    } else {
        selector.emit(copy(DIVIDEND[0], dividend));
        selector.emit(assign(DIVIDEND[1], Immediate::number(0)));
        compute(selector, Op::Div, DIVIDEND[0], divisor, RESULTS[0]);
    }
    let remainder = if is_signed { 1 } else { 2 };
    selector.emit(copy(to, RESULTS[if matches!(op, SignedRem | UnsignedRem) { remainder } else { 0 }]));
}

fn multiply_high(selector: &mut Selector, is_signed: bool, left: Value, right: Value, to: Reg) {
    let ty = selector.function.ty(left);
    if ty < Ty::I64 {
        let [left, right] = [left, right].map(|narrow| {
            let wide = selector.temporary(Ty::I64);
            extend(selector, wide, narrow, is_signed);
            wide
        });
        selector.emit(Inst::new(Op::SignedMul, [right, left, to]));
        return selector.emit(Inst::with_number(Op::Shr, ty.bits().into(), to, to));
    }
    let [left, right] = [left, right].map(|operand| register(selector, operand));
    selector.emit(Inst::new(Op::Mul, [right, left, RESULTS[0]]));
    // Read as unsigned, a negative factor is too large by 2 to the 64, which adds the other factor to the high half.
    for (factor, other) in [(left, right), (right, left)].into_iter().filter(|_| is_signed) {
        selector.emit(Inst::with_number(Op::Sar, 63, factor, RESULTS[2]));
        selector.emit(Inst::new(Op::And, [other, RESULTS[2], RESULTS[2]]));
        selector.emit(Inst::new(Op::Sub, [RESULTS[2], RESULTS[1], RESULTS[1]]));
    }
    selector.emit(copy(to, RESULTS[1]));
}

fn extend(selector: &mut Selector, to: Reg, narrow: Value, is_signed: bool) {
    let (ty, function) = (selector.function.ty(narrow), selector.function);
    if let Some(number) = function.as_int(narrow) {
        return selector
            .emit(assign(to, Immediate::number(if is_signed { number } else { ty.unsigned(number) as i64 })));
    } else if memory::load_extended(selector, to, narrow, is_signed) {
        return;
    }
    let (from, unused) = (selector.reg(narrow), 64 - i64::from(ty.bits()));
    if is_signed && has_sign_above(selector, narrow) {
        return selector.copy(to, from, Ty::I64);
    }
    selector.emit(Inst::with_number(Op::Shl, unused, from, to));
    selector.emit(Inst::with_number(if is_signed { Op::Sar } else { Op::Shr }, unused, to, to));
}

pub fn unary(selector: &mut Selector, value: Value, op: UnaryOp, source: Value) {
    let to = selector.result(value);
    match op {
        UnaryOp::ZeroExtend | UnaryOp::SignExtend => extend(selector, to, source, op == UnaryOp::SignExtend),
        UnaryOp::Neg => compute(selector, Op::Sub, ZERO, source, to),
        UnaryOp::Not => {
            let bits = register(selector, source);
            selector.emit(Inst::new(Op::Not, [bits, to, ZERO]));
        }
        _ => selector.move_into(to, source),
    }
}
