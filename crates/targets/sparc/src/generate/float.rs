//! `float` and `double`. Nothing moves between the two banks of registers but through memory.

use asm::{Anchor, Reg};
use ir::{BinaryOp, Predicate, Ty, UnaryOp, Value};

use super::{SCRATCH, Selector, memory};
use crate::inst::*;
use crate::table::Op;

fn by_precision(ty: Ty, single: Op, double: Op) -> Op {
    if ty == Ty::F64 { double } else { single }
}

/// A move that may change the sign. V8 has these for singles only; a register in the unused field asks for the
/// second half of a double to be copied as well.
pub fn on_sign(op: Op, ty: Ty, to: Reg, from: Reg) -> Inst {
    Inst::new(op, if ty == Ty::F64 { SCRATCH } else { ZERO }, Operand::Reg(from), to)
}

pub fn constant(selector: &mut Selector, to: Reg, value: Value) {
    let (ty, bits) = (selector.function.ty(value), selector.function.constant_bits(value).unwrap_or(0));
    let label = selector.pooled(ty.bytes() as u8, bits);
    let place = memory::at_symbol(selector, Anchor::label(label), 0);
    selector.emit(memory::load(to, place, ty));
}

pub fn binary(selector: &mut Selector, value: Value, op: BinaryOp, left: Value, right: Value) {
    let (single, double) = match op {
        BinaryOp::FloatAdd => (Op::Fadds, Op::Faddd),
        BinaryOp::FloatSub => (Op::Fsubs, Op::Fsubd),
        BinaryOp::FloatMul => (Op::Fmuls, Op::Fmuld),
        _ => (Op::Fdivs, Op::Fdivd),
    };
    let (left, right, to) = (selector.reg(left), selector.reg(right), selector.result(value));
    selector.emit(Inst::new(by_precision(selector.function.ty(value), single, double), left, Operand::Reg(right), to));
}

/// Moves 32 bits to the other bank.
fn cross(selector: &mut Selector, to: Reg, from: Reg, from_ty: Ty) {
    let scratch = memory::in_frame(selector.scratch_slot(4), 0);
    selector.emit(memory::store(scratch, from, from_ty));
    selector.emit(memory::load(to, scratch, if from_ty == Ty::F32 { Ty::I32 } else { Ty::F32 }));
}

pub fn unary(selector: &mut Selector, value: Value, op: UnaryOp, operand: Value) {
    let (ty, from_ty) = (selector.function.ty(value), selector.function.ty(operand));
    let (to, from) = (selector.result(value), selector.reg(operand));
    let convert = |op, from, to| Inst::new(op, ZERO, Operand::Reg(from), to);
    let inst = match op {
        UnaryOp::FloatNeg => on_sign(Op::Fnegs, ty, to, from),
        UnaryOp::FloatAbs => on_sign(Op::Fabss, ty, to, from),
        UnaryOp::Sqrt => convert(by_precision(ty, Op::Fsqrts, Op::Fsqrtd), from, to),
        UnaryOp::FloatConvert => convert(by_precision(ty, Op::Fdtos, Op::Fstod), from, to),
        UnaryOp::SignedToFloat => {
            let bits = selector.temporary(Ty::F32);
            cross(selector, bits, from, Ty::I32);
            convert(by_precision(ty, Op::Fitos, Op::Fitod), bits, to)
        }
        UnaryOp::FloatToSigned => {
            let bits = selector.temporary(Ty::F32);
            selector.emit(convert(by_precision(from_ty, Op::Fstoi, Op::Fdtoi), from, bits));
            return cross(selector, to, bits, Ty::F32);
        }
        _ if ty == from_ty => return selector.copy(to, from, ty),
        _ => return cross(selector, to, from, from_ty),
    };
    selector.emit(inst);
}

pub fn compare(selector: &mut Selector, predicate: Predicate, left: Value, right: Value) {
    let (ty, is_order) = (selector.function.ty(left), predicate >= Predicate::FloatLt);
    let op = if is_order { by_precision(ty, Op::Fcmpes, Op::Fcmped) } else { by_precision(ty, Op::Fcmps, Op::Fcmpd) };
    let (left, right) = (selector.reg(left), selector.reg(right));
    selector.emit(Inst::new(op, left, Operand::Reg(right), ZERO));
    // V8 needs an integer instruction between the comparison and its branch.
    selector.emit(Inst::NOP);
}
