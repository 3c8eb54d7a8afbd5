//! Conditions. The flags are set just before each instruction that reads them, with only moves in between.

use asm::{Anchor, Label, Reg};
use codegen::DoubleWordOrder;
use ir::{BinaryOp, Predicate, Ty, UnaryOp, Value};

use super::integer::{self, Source, immediate, is_foldable_load, register_or_memory, register_or_number};
use super::{Model, Selector, address, float, size_of_type, word, working_size, x87};
use crate::inst::*;
use crate::table::Op;

/// How to read the flags.
#[derive(Clone, Copy)]
pub struct Test {
    pub cond: Cond,
    /// Floating equality: `E` holds only without the parity flag, and `Ne` holds with it too.
    pub minds_nan: bool,
}

impl Test {
    fn plain(cond: Cond) -> Test {
        Test { cond, minds_nan: false }
    }

    fn negated(self) -> Test {
        Test { cond: self.cond.negated(), ..self }
    }

    fn template(self, size: Size) -> Inst {
        Inst::unary(Op::Jcc, size, i64::from(self.minds_nan)).when(self.cond)
    }

    pub fn of(template: &Inst) -> Test {
        Test { cond: template.cond, minds_nan: template.imm.value != 0 }
    }
}

#[inline]
pub fn branch(selector: &mut Selector<impl Model>, condition: Value) {
    let test = non_zero(selector, condition);
    selector.emit(test.template(word(selector)));
}

#[inline]
pub fn jumps(template: &Inst, when: bool, to: Label, other: Label, mut emit: impl FnMut(Inst)) {
    let test = if when { Test::of(template) } else { Test::of(template).negated() };
    let jump = |cond, label| Inst::unary(Op::Jcc, template.size, Imm::of(Anchor::label(label))).when(cond);
    if test.minds_nan {
        emit(jump(Cond::P, if test.cond == Cond::E { other } else { to }));
    }
    emit(jump(test.cond, to));
}

pub fn materialise(selector: &mut Selector<impl Model>, value: Value) {
    let ir::Inst::Compare(predicate, left, right) = selector.function[value] else { return };
    let test = compare(selector, predicate, left, right);
    let to = selector.result(value);
    set(selector, to, test);
}

fn set(selector: &mut Selector<impl Model>, to: Reg, test: Test) {
    let byte = selector.temporary(Ty::I32);
    selector.emit(Inst::unary(Op::Setcc, Size::Byte, byte).when(test.cond));
    if test.minds_nan {
        let (parity, join) = if test.cond == Cond::E { (Cond::Np, Op::And) } else { (Cond::P, Op::Or) };
        let other = selector.temporary(Ty::I32);
        selector.emit(Inst::unary(Op::Setcc, Size::Byte, other).when(parity));
        selector.emit(Inst::binary(join, Size::Byte, byte, other));
    }
    selector.emit(Inst::binary(Op::Movzb, Size::Dword, to, byte));
}

/// Sets the flags so that one condition tells whether `value` is not zero.
fn single_condition(selector: &mut Selector<impl Model>, value: Value) -> Cond {
    let test = non_zero(selector, value);
    if !test.minds_nan {
        return test.cond;
    }
    let flag = selector.temporary(Ty::I32);
    set(selector, flag, test);
    selector.emit(Inst::binary(Op::Test, Size::Dword, flag, flag));
    Cond::Ne
}

pub fn select(selector: &mut Selector<impl Model>, value: Value, test: Value, yes: Value, no: Value) {
    let (size, to) = (working_size(selector.function.ty(value)), selector.result(value));
    if let Some(order) = selector.double_word_order(value) {
        let test = subtract_double_words(selector, order);
        return set(selector, to, test);
    }
    let is_constant = |value: Value| selector.function[value].is_floating();
    let swaps = !is_constant(no) && (is_constant(yes) || integer::commuted(selector, no, yes).0 == yes);
    let (kept, moved) = if swaps { (yes, no) } else { (no, yes) };
    let moved = integer::widened(selector, moved);
    let cond = single_condition(selector, test);
    selector.move_into(to, kept);
    selector.emit(Inst::binary(Op::Cmovcc, size, to, moved).when(if swaps { cond.negated() } else { cond }));
}

fn non_zero(selector: &mut Selector<impl Model>, mut value: Value) -> Test {
    let function = selector.function;
    while let ir::Inst::Unary(UnaryOp::ZeroExtend | UnaryOp::SignExtend, narrow) = function[value]
        && selector.has_one_use(value)
    {
        value = narrow;
    }
    match function[value] {
        ir::Inst::Compare(predicate, left, right) if selector.is_repeatable_test(value) => {
            return compare(selector, predicate, left, right);
        }
        ir::Inst::Select(..) if let Some(order) = selector.double_word_order(value) => {
            return subtract_double_words(selector, order);
        }
        ir::Inst::Binary(BinaryOp::And, _, left, right) if selector.foldable(value).is_some() => {
            return test_bits(selector, left, right);
        }
        _ => compare_with_zero(selector, value),
    }
    Test::plain(Cond::Ne)
}

fn subtract_double_words(selector: &mut Selector<impl Model>, order: DoubleWordOrder) -> Test {
    let (size, low, high) =
        (word(selector), selector.reg(order.left[0]), selector.temporary(selector.function.pointer));
    let [other_low, other_high] = order.right.map(|half| register_or_number(selector, half));
    selector.emit(Inst::binary(Op::Cmp, size, low, other_low));
    selector.move_into(high, order.left[1]);
    selector.emit(Inst::binary(Op::Sbb, size, high, other_high));
    let is_less = matches!(order.predicate, Predicate::SignedLt | Predicate::UnsignedLt);
    let less = Test::plain(if order.predicate.is_signed() { Cond::L } else { Cond::B });
    if is_less { less } else { less.negated() }
}

fn compare_with_zero(selector: &mut Selector<impl Model>, value: Value) {
    let size = size_of_type(selector.function.ty(value));
    let inst = match register_or_memory(selector, value) {
        Source::Reg(reg) => Inst::binary(Op::Test, size, reg, reg),
        memory => Inst::binary(Op::Cmp, size, memory, 0),
    };
    selector.emit(inst);
}

/// Tests `left & right`.
fn test_bits(selector: &mut Selector<impl Model>, left: Value, right: Value) -> Test {
    use ir::Inst::Binary;
    let (function, ty) = (selector.function, selector.function.ty(left));
    let is_one = |value| function.as_int(value) == Some(1);
    let single_bit = match (selector.foldable(left), selector.foldable(right)) {
        (Some(Binary(BinaryOp::UnsignedShiftRight | BinaryOp::SignedShiftRight, _, bits, count)), _)
            if is_one(right) =>
        {
            Some((bits, count))
        }
        (_, Some(Binary(BinaryOp::ShiftLeft, _, one, count))) if is_one(one) => Some((left, count)),
        (Some(Binary(BinaryOp::ShiftLeft, _, one, count)), _) if is_one(one) => Some((right, count)),
        _ => None,
    };
    if let Some((bits, count)) = single_bit.filter(|&(_, count)| function.as_int(count).is_none()) {
        let (bits, count) = (selector.reg(bits), selector.reg(integer::bare_count(function, count, working_size(ty))));
        selector.emit(Inst::binary(Op::Bt, working_size(ty), bits, count));
        return Test::plain(Cond::B);
    }
    let (left, right) =
        if is_foldable_load(selector, right) || function[left].is_floating() { (right, left) } else { (left, right) };
    let mask = function.as_int(right).map(|mask| ty.unsigned(mask)).filter(|&mask| mask != 0);
    let byte = mask.map_or(0, |mask| mask.trailing_zeros() / 8);
    let inst = match (register_or_memory(selector, left), mask) {
        (Source::Mem(mem), Some(mask)) if mask >> (8 * byte) <= 0xff => Inst::binary(
            Op::Test,
            Size::Byte,
            Mem { disp: mem.disp + byte as i32, ..mem },
            i64::from((mask >> (8 * byte)) as i8),
        ),
        (bits, Some(mask @ ..=0xff)) if word(selector) == Size::Qword => {
            Inst::binary(Op::Test, Size::Byte, bits, i64::from(mask as i8))
        }
        (bits @ Source::Reg(_), Some(mask @ ..=0xffff_ffff)) => {
            Inst::binary(Op::Test, Size::Dword, bits, i64::from(mask as i32))
        }
        (bits, _) => Inst::binary(Op::Test, size_of_type(ty), bits, register_or_number(selector, right)),
    };
    selector.emit(inst);
    Test::plain(Cond::Ne)
}

fn compare(selector: &mut Selector<impl Model>, predicate: Predicate, left: Value, right: Value) -> Test {
    use Predicate::*;
    let ty = selector.function.ty(left);
    if predicate.is_float() {
        if ty == Ty::F80 {
            x87::compare(selector, left, right)
        } else {
            float::compare(selector, predicate, left, right)
        }
    } else if selector.function.as_int(left).is_some() && selector.function.as_int(right).is_none() {
        return compare(selector, predicate.swapped(), right, left);
    } else if selector.function.as_int(right) == Some(0) {
        match predicate {
            Ne => return non_zero(selector, left),
            Eq => return non_zero(selector, left).negated(),
            _ => compare_with_zero(selector, left),
        }
        if let SignedLt | SignedGe = predicate {
            return Test::plain(if predicate == SignedLt { Cond::S } else { Cond::Ns });
        }
    } else if let Some(address) = address::as_immediate(selector, right) {
        let left = register_or_memory(selector, left);
        selector.emit(Inst::binary(Op::Cmp, size_of_type(ty), left, address));
    } else {
        let (left, right) = if immediate(selector, right).is_none() && is_foldable_load(selector, right) {
            (Source::Reg(selector.reg(left)), register_or_memory(selector, right))
        } else {
            (register_or_memory(selector, left), register_or_number(selector, right))
        };
        selector.emit(Inst::binary(Op::Cmp, size_of_type(ty), left, right));
    }
    // Floating operands are compared the other way round, so that a NaN makes the order tests false.
    let cond = match predicate {
        Eq | FloatEq => Cond::E,
        Ne | FloatNe => Cond::Ne,
        SignedLt => Cond::L,
        SignedGe => Cond::Ge,
        SignedLe => Cond::Le,
        SignedGt => Cond::G,
        UnsignedLt => Cond::B,
        UnsignedGe | FloatLe => Cond::Ae,
        UnsignedLe => Cond::Be,
        UnsignedGt | FloatLt => Cond::A,
        Unordered => Cond::P,
        Ordered => Cond::Np,
    };
    Test { cond, minds_nan: matches!(predicate, FloatEq | FloatNe) }
}
