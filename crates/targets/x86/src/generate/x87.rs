//! `long double`. Values live in the frame, and visit the x87 stack only while an expression is worked out.

use asm::Reg;
use ir::{BinaryOp, Ty, UnaryOp, Value};

use super::address::{self, in_frame};
use super::{Model, Selector, float, memory, size_of_type};
use crate::inst::*;
use crate::table::Op;

/// How deep an expression is kept on the stack, which has eight registers.
const DEEPEST: u32 = 5;

fn bare(op: Op) -> Inst {
    Inst::new(op, Size::Tbyte)
}

pub fn compute(selector: &mut Selector<impl Model>, value: Value) {
    evaluate(selector, value, 0);
    pop(selector, Some(value));
}

pub fn push(selector: &mut Selector<impl Model>, value: Value) {
    push_at(selector, value, 0);
}

/// Leaves a result of any floating type on the stack.
pub fn give(selector: &mut Selector<impl Model>, value: Value) {
    if selector.function.ty(value) == Ty::F80 { push(selector, value) } else { push_narrow(selector, Op::Fld, value) }
}

/// Takes a result of any floating type from the stack.
pub fn take(selector: &mut Selector<impl Model>, value: Option<Value>) {
    let Some((narrow, ty)) = value.map(|value| (value, selector.function.ty(value))).filter(|&(_, ty)| ty != Ty::F80)
    else {
        return pop(selector, value);
    };
    let to = selector.result(narrow);
    pop_narrow(selector, to, ty);
}

fn push_narrow(selector: &mut Selector<impl Model>, load: Op, value: Value) {
    let scratch = in_frame(selector.scratch_slot(8), 0);
    memory::store_at(selector, scratch, value);
    selector.emit(Inst::unary(load, size_of_type(selector.function.ty(value)), scratch));
}

/// Takes the top of the stack as `value`, or drops it.
fn pop(selector: &mut Selector<impl Model>, value: Option<Value>) {
    let inst = match value {
        Some(value) => Inst::unary(Op::Fstp, Size::Tbyte, in_frame(selector.memory_home(value), 0)),
        None => Inst::unary(Op::Fstp, Size::Tbyte, st(0)),
    };
    selector.emit(inst);
}

fn push_at(selector: &mut Selector<impl Model>, value: Value, depth: u32) {
    use ir::Inst::{Binary, Load, Unary};
    let from = match selector.function.constant_bits(value) {
        _ if depth < DEEPEST && matches!(selector.foldable(value), Some(Load { .. } | Unary(..) | Binary(..))) => {
            return evaluate(selector, value, depth + 1);
        }
        Some(bits @ 1..) => float::pooled(selector, Ty::F80, bits),
        _ if selector.function[value].is_floating() => return selector.emit(bare(Op::Fldz)),
        _ => in_frame(selector.memory_home(value), 0),
    };
    selector.emit(Inst::unary(Op::Fld, Size::Tbyte, from));
}

/// Leaves the result of the instruction on the stack.
fn evaluate(selector: &mut Selector<impl Model>, value: Value, depth: u32) {
    let inst = match selector.function[value] {
        ir::Inst::Load { address, offset, .. } => {
            Inst::unary(Op::Fld, Size::Tbyte, address::of(selector, address, offset))
        }
        ir::Inst::Unary(op @ (UnaryOp::FloatConvert | UnaryOp::SignedToFloat), operand) => {
            return push_narrow(selector, if op == UnaryOp::FloatConvert { Op::Fld } else { Op::Fild }, operand);
        }
        ir::Inst::Intrinsic(_, address) => Inst::unary(Op::Fild, Size::Qword, address::of(selector, address, 0)),
        ir::Inst::Unary(op, operand) => {
            push_at(selector, operand, depth);
            match op {
                UnaryOp::FloatNeg => bare(Op::Fchs),
                UnaryOp::FloatAbs => bare(Op::Fabs),
                UnaryOp::Sqrt => bare(Op::Fsqrt),
                _ => return,
            }
        }
        ir::Inst::Binary(op, _, left, right) => {
            push_at(selector, left, depth);
            push_at(selector, right, depth);
            bare(match op {
                BinaryOp::FloatAdd => Op::Faddp,
                BinaryOp::FloatSub => Op::Fsubp,
                BinaryOp::FloatMul => Op::Fmulp,
                _ => Op::Fdivp,
            })
        }
        other => unreachable!("legalising leaves no {other:?} of type f80"),
    };
    selector.emit(inst);
}

/// Sets the flags as for `right - left`.
pub fn compare(selector: &mut Selector<impl Model>, left: Value, right: Value) {
    push(selector, left);
    push(selector, right);
    selector.emit(Inst::binary(Op::Fucomip, Size::Tbyte, st(0), st(1)));
    pop(selector, None);
}

/// Converts to a narrower floating type or a signed integer.
pub fn convert(selector: &mut Selector<impl Model>, to: Reg, ty: Ty, value: Value) {
    push(selector, value);
    pop_narrow(selector, to, ty);
}

fn pop_narrow(selector: &mut Selector<impl Model>, to: Reg, ty: Ty) {
    let place = pop_to_scratch(selector, ty);
    selector.emit(memory::load(to, place, ty));
}

/// Gives the place where it has left the top of the stack as a `ty`.
pub fn pop_to_scratch(selector: &mut Selector<impl Model>, ty: Ty) -> Mem {
    let scratch = selector.scratch_slot(16);
    let [result, saved, truncating] = [0, 8, 12].map(|offset| in_frame(scratch, offset));
    if ty.is_int() {
        const TOWARDS_ZERO: i64 = 0xc00;
        let control = selector.temporary(Ty::I32);
        selector.emit(Inst::unary(Op::Fnstcw, Size::Word, saved));
        selector.emit(memory::load(control, saved, Ty::I16));
        selector.emit(Inst::binary(Op::Or, Size::Dword, control, TOWARDS_ZERO));
        selector.emit(memory::store_register(truncating, control, Ty::I16));
        selector.emit(Inst::unary(Op::Fldcw, Size::Word, truncating));
        selector.emit(Inst::unary(Op::Fistp, size_of_type(ty), result));
        selector.emit(Inst::unary(Op::Fldcw, Size::Word, saved));
    } else {
        selector.emit(Inst::unary(Op::Fstp, size_of_type(ty), result));
    }
    result
}
