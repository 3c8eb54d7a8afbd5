//! `float` and `double`, in SSE registers.

use asm::{Anchor, Reg};
use ir::{BinaryOp, Function, Predicate, Ty, UnaryOp, Value};

use super::integer::{self, Source, register_or_memory};
use super::{Model, Selector, address, memory, size_of_type, x87};
use crate::inst::*;
use crate::table::Op;

pub fn by_precision(ty: Ty, single: Op, double: Op) -> Op {
    if ty == Ty::F32 { single } else { double }
}

pub fn sse(op: Op, to: Reg, from: impl IntoOperand) -> Inst {
    Inst::binary(op, Size::Xmmword, to, from)
}

pub fn pooled(selector: &mut Selector<impl Model>, ty: Ty, bits: u128) -> Mem {
    let label = selector.pooled(ty.bytes().next_power_of_two() as u8, bits);
    address::named(selector, Anchor::label(label), Modifier::None)
}

/// Its second operand is filled in after allocation, so that it counts as no use of the register.
fn zero(to: Reg) -> Inst {
    Inst::unary(Op::Pxor, Size::Xmmword, to)
}

pub fn constant(selector: &mut Selector<impl Model>, to: Reg, value: Value) {
    let ty = selector.function.ty(value);
    let inst = match selector.function.constant_bits(value).unwrap_or(0) {
        0 => zero(to),
        bits => memory::load(to, pooled(selector, ty, bits), ty),
    };
    selector.emit(inst);
}

fn source(selector: &mut Selector<impl Model>, value: Value) -> Source {
    match selector.function.constant_bits(value) {
        Some(bits @ 1..) => Source::Mem(pooled(selector, selector.function.ty(value), bits)),
        _ => register_or_memory(selector, value),
    }
}

fn in_place(selector: &mut Selector<impl Model>, op: Op, value: Value, left: Value, right: Value) {
    let (right, to) = (source(selector, right), selector.result(value));
    selector.move_into(to, left);
    selector.emit(sse(op, to, right));
}

pub fn binary(selector: &mut Selector<impl Model>, value: Value, op: BinaryOp, left: Value, right: Value) {
    let (single, double) = match op {
        BinaryOp::FloatAdd => (Op::Addss, Op::Addsd),
        BinaryOp::FloatSub => (Op::Subss, Op::Subsd),
        BinaryOp::FloatMul => (Op::Mulss, Op::Mulsd),
        _ => (Op::Divss, Op::Divsd),
    };
    let (left, right) = if op.is_commutative() { integer::commuted(selector, left, right) } else { (left, right) };
    in_place(selector, by_precision(selector.function.ty(value), single, double), value, left, right);
}

/// Sets the flags as for `right - left`.
pub fn compare(selector: &mut Selector<impl Model>, predicate: Predicate, left: Value, right: Value) {
    let ty = selector.function.ty(left);
    let is_order = matches!(predicate, Predicate::FloatLt | Predicate::FloatLe);
    let op =
        if is_order { by_precision(ty, Op::Comiss, Op::Comisd) } else { by_precision(ty, Op::Ucomiss, Op::Ucomisd) };
    let (first, second) = if is_order { (right, left) } else { (left, right) };
    let (first, second) = (selector.reg(first), source(selector, second));
    selector.emit(sse(op, first, second));
}

/// The instruction for a select that takes the lesser or the greater of what it compares.
pub fn extreme(function: &Function, select: Value) -> Option<Op> {
    let (ir::Inst::Select(test, yes, no), ty @ (Ty::F32 | Ty::F64)) = (function[select], function.ty(select)) else {
        return None;
    };
    match function[test] {
        ir::Inst::Compare(Predicate::FloatLt, less, more) if (less, more) == (yes, no) => {
            Some(by_precision(ty, Op::Minss, Op::Minsd))
        }
        ir::Inst::Compare(Predicate::FloatLt, less, more) if (less, more) == (no, yes) => {
            Some(by_precision(ty, Op::Maxss, Op::Maxsd))
        }
        _ => None,
    }
}

pub fn select(selector: &mut Selector<impl Model>, value: Value, yes: Value, no: Value) {
    let op = extreme(selector.function, value).expect("legalising leaves no other select");
    in_place(selector, op, value, yes, no);
}

/// An operation whose operand or result is in an SSE register.
pub fn unary(selector: &mut Selector<impl Model>, value: Value, op: UnaryOp, operand: Value) {
    let (ty, from_ty, to) = (selector.function.ty(value), selector.function.ty(operand), selector.result(value));
    let inst = match op {
        _ if from_ty == Ty::F80 => return x87::convert(selector, to, ty, operand),
        UnaryOp::Bitcast if ty.is_int() == from_ty.is_int() => return selector.move_into(to, operand),
        UnaryOp::Bitcast => match register_or_memory(selector, operand) {
            Source::Mem(from) => memory::load(to, from, ty),
            from => Inst::binary(Op::Movd, size_of_type(ty), to, from),
        },
        UnaryOp::FloatToSigned => Inst::binary(
            by_precision(from_ty, Op::Cvttss2si, Op::Cvttsd2si),
            size_of_type(ty),
            to,
            source(selector, operand),
        ),
        UnaryOp::SignedToFloat => {
            let from = register_or_memory(selector, operand);
            // The conversion keeps the register's upper lanes, and would wait for them.
            selector.emit(zero(to));
            Inst::binary(by_precision(ty, Op::Cvtsi2ss, Op::Cvtsi2sd), size_of_type(from_ty), to, from)
        }
        _ => {
            selector.move_into(to, operand);
            let sign = 1 << (ty.bits() - 1);
            match op {
                UnaryOp::FloatNeg => sse(Op::Xorps, to, pooled(selector, Ty::I8x16, sign)),
                UnaryOp::FloatAbs => sse(Op::Andps, to, pooled(selector, Ty::I8x16, sign - 1)),
                UnaryOp::Sqrt => sse(by_precision(ty, Op::Sqrtss, Op::Sqrtsd), to, to),
                _ => {
                    selector.widen(to, Ty::F64);
                    sse(by_precision(from_ty, Op::Cvtss2sd, Op::Cvtsd2ss), to, to)
                }
            }
        }
    };
    selector.emit(inst);
}
