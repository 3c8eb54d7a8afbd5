//! Integer arithmetic and conditions.

use asm::Reg;
use ir::{BinaryOp, Predicate, Ty, UnaryOp, Value};

use super::expand::is_short;
use super::{Selector, assign, float, memory};
use crate::inst::*;
use crate::table::Op;
use BinaryOp::*;

pub fn register(selector: &mut Selector, value: Value) -> Reg {
    if selector.function.as_int(value) == Some(0) { ZERO } else { selector.reg(value) }
}

fn short_number(selector: &Selector, value: Value) -> Option<i32> {
    selector.function.as_int(value).map(|number| number as i32).filter(|&number| is_short(number))
}

fn operand(selector: &mut Selector, value: Value) -> Operand {
    short_number(selector, value).map_or_else(|| Operand::Reg(selector.reg(value)), Operand::number)
}

fn compute(selector: &mut Selector, op: Op, left: Value, right: Value, to: Reg) {
    let (left, right) = (register(selector, left), operand(selector, right));
    selector.emit(Inst::new(op, left, right, to));
}

pub fn binary(selector: &mut Selector, value: Value, op: BinaryOp, left: Value, right: Value) {
    let to = selector.result(value);
    let (left, right) =
        if op.is_commutative() && short_number(selector, left).is_some() { (right, left) } else { (left, right) };
    let power = selector.function.as_int(right).filter(|&factor| factor > 0 && factor & (factor - 1) == 0);
    let op = match op {
        Add | Sub if let Some(compared) = selector.carry(right) => return with_carry(selector, to, op, left, compared),
        And if let Some(ir::Inst::Unary(UnaryOp::Not, inverse)) = selector.foldable(right) => {
            return compute(selector, Op::Andn, left, inverse, to);
        }
        Add | Offset => Op::Add,
        Sub => Op::Sub,
        And => Op::And,
        Or => Op::Or,
        Xor => Op::Xor,
        Mul if let Some(power) = power => return shift_by(selector, Op::Sll, left, power.ilog2() as i32, to),
        Mul => Op::Smul,
        SignedMulHigh | UnsignedMulHigh => {
            compute(selector, if op == SignedMulHigh { Op::Smul } else { Op::Umul }, left, right, ZERO);
            return selector.emit(Inst::new(Op::Rdy, ZERO, Operand::Reg(ZERO), to));
        }
        SignedDiv | UnsignedDiv => return divide(selector, op == SignedDiv, left, right, to),
        ShiftLeft => Op::Sll,
        UnsignedShiftRight => Op::Srl,
        _ => Op::Sra,
    };
    match (op, selector.function.as_int(right)) {
        (Op::Sll | Op::Srl | Op::Sra, Some(count)) => shift_by(selector, op, left, count as i32 & 31, to),
        _ => compute(selector, op, left, right, to),
    }
}

fn shift_by(selector: &mut Selector, op: Op, bits: Value, count: i32, to: Reg) {
    let bits = register(selector, bits);
    selector.emit(Inst::new(op, bits, Operand::number(count), to));
}

/// The dividend's upper half is in `%y`, which may not be read for three instructions after it is written.
fn divide(selector: &mut Selector, is_signed: bool, dividend: Value, divisor: Value, to: Reg) {
    let (low, divisor) = (register(selector, dividend), operand(selector, divisor));
    let high = if is_signed { selector.temporary(Ty::I32) } else { ZERO };
    if is_signed {
        selector.emit(Inst::new(Op::Sra, low, Operand::number(31), high));
    }
    selector.emit(Inst::new(Op::Wry, high, Operand::Reg(ZERO), ZERO));
    (0..3).for_each(|_| selector.emit(Inst::NOP));
    selector.emit(Inst::new(if is_signed { Op::Sdiv } else { Op::Udiv }, low, divisor, to));
}

/// Adds or subtracts whether one number is below another, as in the upper half of a double word.
fn with_carry(selector: &mut Selector, to: Reg, op: BinaryOp, value: Value, (left, right): (Value, Value)) {
    let (value, second) = match selector.foldable(value) {
        Some(ir::Inst::Binary(first, _, one, other)) if first == op => {
            (register(selector, one), operand(selector, other))
        }
        _ => (register(selector, value), Operand::number(0)),
    };
    compute(selector, Op::Subcc, left, right, ZERO);
    selector.emit(Inst::new(if op == Add { Op::Addx } else { Op::Subx }, value, second, to));
}

pub fn unary(selector: &mut Selector, value: Value, op: UnaryOp, source: Value) {
    let (to, unused) = (selector.result(value), 32 - selector.function.ty(source).bits() as i32);
    let inst = match op {
        UnaryOp::SignExtend if memory::load_signed(selector, to, source) => return,
        UnaryOp::ZeroExtend if unused == 24 => Inst::new(Op::And, selector.reg(source), Operand::number(0xff), to),
        UnaryOp::ZeroExtend | UnaryOp::SignExtend => {
            shift_by(selector, Op::Sll, source, unused, to);
            Inst::new(if op == UnaryOp::SignExtend { Op::Sra } else { Op::Srl }, to, Operand::number(unused), to)
        }
        UnaryOp::Neg => Inst::new(Op::Sub, ZERO, operand(selector, source), to),
        UnaryOp::Not => Inst::new(Op::Xnor, selector.reg(source), Operand::Reg(ZERO), to),
        _ => return selector.move_into(to, source),
    };
    selector.emit(inst);
}

fn branch_on(predicate: Predicate) -> Inst {
    use Predicate::*;
    let cond = match predicate {
        Eq | FloatNe => 1,
        SignedLe => 2,
        SignedLt => 3,
        UnsignedLe | FloatLt => 4,
        UnsignedLt => 5,
        Unordered => 7,
        Ne | FloatEq => 9,
        SignedGt => 10,
        SignedGe => 11,
        UnsignedGt => 12,
        UnsignedGe | FloatLe => 13,
        Ordered => 15,
    };
    Inst {
        cond: Cond(cond),
        ..Inst::new(if predicate.is_float() { Op::FloatBranch } else { Op::Branch }, ZERO, Operand::number(0), ZERO)
    }
}

fn negated(branch: Inst) -> Inst {
    Inst { cond: branch.cond.negated(), ..branch }
}

pub fn materialise_test(selector: &mut Selector, value: Value) {
    let (branch, to) = (test(selector, value), selector.result(value));
    if branch == branch_on(Predicate::UnsignedLt) {
        return selector.emit(Inst::new(Op::Addx, ZERO, Operand::number(0), to));
    }
    selector.emit(assign(to, Operand::number(0)));
    selector.emit(Inst { rd: to, operand: Operand::number(1), ..branch });
}

pub fn select(selector: &mut Selector, value: Value, condition: Value, yes: Value, no: Value) {
    if selector.double_word_order(value).is_some() {
        return materialise_test(selector, value);
    }
    let swaps =
        short_number(selector, no).is_some() || !selector.function[yes].is_floating() && selector.dies_here(yes);
    let (kept, moved) = if swaps { (yes, no) } else { (no, yes) };
    let (to, moved) = (selector.result(value), operand(selector, moved));
    let branch = non_zero(selector, condition);
    selector.move_into(to, kept);
    selector.emit(Inst { rd: to, operand: moved, ..if swaps { negated(branch) } else { branch } });
}

/// Sets the flags, and gives the branch that is taken if `value` is not zero.
pub fn non_zero(selector: &mut Selector, value: Value) -> Inst {
    match selector.foldable(value) {
        _ if selector.is_repeatable_test(value) => return test(selector, value),
        Some(ir::Inst::Binary(And, _, left, right)) => compute(selector, Op::Andcc, left, right, ZERO),
        _ => {
            let tested = selector.reg(value);
            selector.emit(Inst::new(Op::Subcc, tested, Operand::number(0), ZERO));
        }
    }
    branch_on(Predicate::Ne)
}

/// The same for a comparison, of words or double words.
fn test(selector: &mut Selector, value: Value) -> Inst {
    let ir::Inst::Compare(predicate, left, right) = selector.function[value] else {
        let order = selector.double_word_order(value).expect("only comparisons are tests");
        let (high, other_high) = (register(selector, order.left[1]), operand(selector, order.right[1]));
        compute(selector, Op::Subcc, order.left[0], order.right[0], ZERO);
        selector.emit(Inst::new(Op::Subxcc, high, other_high, ZERO));
        return branch_on(order.predicate);
    };
    match (predicate, selector.function.as_int(right)) {
        (Predicate::Ne, Some(0)) => return non_zero(selector, left),
        (Predicate::Eq, Some(0)) => return negated(non_zero(selector, left)),
        _ if predicate.is_float() => float::compare(selector, predicate, left, right),
        _ => compute(selector, Op::Subcc, left, right, ZERO),
    }
    branch_on(predicate)
}
