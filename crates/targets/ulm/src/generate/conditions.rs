//! Comparisons, which become the [`Test`] of the instruction that depends on them.

use asm::{Item, Reg};
use ir::{BinaryOp, Predicate, Ty, UnaryOp, Value};

use super::extension::{has_sign_above, has_zeros_above};
use super::integer::register;
use super::{Selector, assign, copy};
use crate::inst::*;
use crate::table::{Op, Z};

fn jump_for(predicate: Predicate) -> Op {
    match predicate {
        Predicate::Eq => Op::IfEqual,
        Predicate::Ne => Op::IfNotEqual,
        Predicate::SignedLt => Op::IfLess,
        Predicate::SignedGe => Op::IfNotLess,
        Predicate::SignedLe => Op::IfNotGreater,
        Predicate::SignedGt => Op::IfGreater,
        Predicate::UnsignedLt => Op::IfBelow,
        Predicate::UnsignedGe => Op::IfNotBelow,
        Predicate::UnsignedLe => Op::IfNotAbove,
        Predicate::UnsignedGt => Op::IfAbove,
        _ => unreachable!("a floating comparison is a call"),
    }
}

fn negated(test: Test) -> Test {
    Test { jump: test.jump.opposite(), ..test }
}

pub fn materialise(selector: &mut Selector, value: Value) {
    let (extra, to) = (Extra::If(comparison(selector, value)), selector.result(value));
    selector.emit(assign(to, Immediate::number(0)));
    selector.emit(Inst { extra, ..assign(to, Immediate::number(1)) });
}

pub fn select(selector: &mut Selector, value: Value, condition: Value, yes: Value, no: Value) {
    let swaps =
        selector.function.as_int(no).is_some() || !selector.function[yes].is_floating() && selector.dies_here(yes);
    let ((kept, moved), to) = (if swaps { (yes, no) } else { (no, yes) }, selector.result(value));
    let inst = match selector.function.as_int(moved) {
        Some(number) => assign(to, Immediate::number(number)),
        None => copy(to, register(selector, moved)),
    };
    let test = non_zero(selector, condition);
    selector.move_into(to, kept);
    selector.emit(Inst { extra: Extra::If(if swaps { negated(test) } else { test }), ..inst });
}

/// The test of whether `value`, a whole word, is not zero.
pub fn non_zero(selector: &mut Selector, mut value: Value) -> Test {
    while let ir::Inst::Unary(UnaryOp::ZeroExtend | UnaryOp::SignExtend, narrow) = selector.function[value]
        && (has_zeros_above(selector, narrow) || has_sign_above(selector, narrow))
    {
        value = narrow;
    }
    let against_zero = |left| Test { op: Op::Sub, left, right: Reg::NONE, number: 0, jump: Op::IfNotEqual };
    match (selector.function[value], selector.foldable(value)) {
        (ir::Inst::Compare(..), _) if selector.is_repeatable_test(value) => comparison(selector, value),
        (_, Some(ir::Inst::Binary(BinaryOp::And, _, bits, mask))) => {
            Test { op: Op::And, right: selector.reg(mask), ..against_zero(selector.reg(bits)) }
        }
        // Shifting the stray bits out is half the work of extending.
        (_, Some(ir::Inst::Unary(UnaryOp::ZeroExtend, narrow))) => {
            let (bits, shifted) = (selector.reg(narrow), selector.temporary(Ty::I64));
            selector.emit(Inst::with_number(Op::Shl, (64 - selector.function.ty(narrow).bits()).into(), bits, shifted));
            against_zero(shifted)
        }
        _ => against_zero(selector.reg(value)),
    }
}

fn comparison(selector: &mut Selector, value: Value) -> Test {
    let ir::Inst::Compare(predicate, left, right) = selector.function[value] else { unreachable!("not a comparison") };
    let (predicate, left, right) = match selector.function.as_int(left) {
        Some(_) => (predicate.swapped(), right, left),
        None => (predicate, left, right),
    };
    match (predicate, selector.function.as_int(right)) {
        (Predicate::Ne, Some(0)) => return non_zero(selector, left),
        (Predicate::Eq, Some(0)) => return negated(non_zero(selector, left)),
        _ => {}
    }
    let signed_instead =
        [left, right].map(|operand| with_sign_for_zeros(selector, operand).filter(|_| !predicate.is_signed()));
    let (left, right) = if let [Some(left), Some(right)] = signed_instead { (left, right) } else { (left, right) };
    let number = selector.function.as_int(right).and_then(|number| u8::try_from(number).ok());
    let (left, right) =
        (register(selector, left), if number.is_some() { Reg::NONE } else { register(selector, right) });
    Test { op: Op::Sub, left, right, number: number.unwrap_or(0), jump: jump_for(predicate) }
}

/// For 32 bits extended with zeros, the same bits if they are in a register with their sign. Two such numbers have
/// the same unsigned order either way.
fn with_sign_for_zeros(selector: &Selector, value: Value) -> Option<Value> {
    match selector.function[value] {
        ir::Inst::Const(0..=0x7fff_ffff) => Some(value),
        ir::Inst::Unary(UnaryOp::ZeroExtend, narrow) if selector.function.ty(narrow) == Ty::I32 => {
            has_sign_above(selector, narrow).then_some(narrow)
        }
        _ => None,
    }
}

/// Drops each comparison with zero that only asks for the zero flag which the instruction before it has set.
pub fn drop_needless_tests(items: &mut Vec<Item<Inst>>) {
    let is_needless = |items: &[Item<Inst>]| {
        let [before, Item::Inst(first, _), Item::Inst(test, _), Item::Inst(jump, _)] = items else { return false };
        // A jump by a number skips the instruction after it, whose flags then do not count.
        let may_be_skipped =
            matches!(before, Item::Inst(it, _) if it.op.is_relative_jump() && !it.immediate.anchor.is_some());
        matches!(first.op, Op::Add | Op::Sub | Op::And | Op::Or)
            && first.fields[Z] != ZERO
            && *test == Inst::with_number(Op::Sub, 0, first.fields[Z], ZERO)
            && matches!(jump.op, Op::IfEqual | Op::IfNotEqual)
            && !may_be_skipped
    };
    let mut needless = [false; 2].into_iter().chain(items.windows(4).map(is_needless)).collect::<Vec<_>>().into_iter();
    items.retain(|_| needless.next() != Some(true));
}
