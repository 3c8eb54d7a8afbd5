//! Operations on the lanes of a vector, with SSE2. Operands are in registers, since one in memory must be aligned.

use asm::Reg;
use ir::{BinaryOp, Predicate, Ty, UnaryOp, Value};

use super::float::{by_precision, sse};
use super::{Model, Selector, integer, size_of_type};
use crate::inst::*;
use crate::table::Op;

fn by_width(lane: Ty, ops: &[Op]) -> Op {
    ops[lane.bytes().ilog2() as usize]
}

fn in_place(selector: &mut Selector<impl Model>, value: Value, left: Value, inst: impl FnOnce(Reg) -> Inst) {
    let to = selector.result(value);
    selector.move_into(to, left);
    selector.emit(inst(to));
}

pub fn binary(selector: &mut Selector<impl Model>, value: Value, op: BinaryOp, left: Value, right: Value) {
    let lane = selector.function.ty(value).lane();
    let (left, right) = if op.is_commutative() { integer::commuted(selector, left, right) } else { (left, right) };
    let op = match op {
        _ if op.is_shift() => return shift(selector, value, op, left, right),
        BinaryOp::Mul if lane == Ty::I32 => return multiply_words(selector, value, left, right),
        BinaryOp::Mul if lane == Ty::I16 => Op::Pmullw,
        BinaryOp::Add => by_width(lane, &[Op::Paddb, Op::Paddw, Op::Paddd, Op::Paddq]),
        BinaryOp::Sub => by_width(lane, &[Op::Psubb, Op::Psubw, Op::Psubd, Op::Psubq]),
        BinaryOp::Interleave => by_width(lane, &[Op::Punpcklbw, Op::Punpcklwd, Op::Punpckldq, Op::Punpcklqdq]),
        BinaryOp::And => Op::Pand,
        BinaryOp::Or => Op::Por,
        BinaryOp::Xor => Op::Pxor,
        BinaryOp::FloatAdd => by_precision(lane, Op::Addps, Op::Addpd),
        BinaryOp::FloatSub => by_precision(lane, Op::Subps, Op::Subpd),
        BinaryOp::FloatMul => by_precision(lane, Op::Mulps, Op::Mulpd),
        BinaryOp::FloatDiv => by_precision(lane, Op::Divps, Op::Divpd),
        _ => unreachable!("{op:?} is done lane by lane"),
    };
    let right = selector.reg(right);
    in_place(selector, value, left, |to| sse(op, to, right));
}

fn shift(selector: &mut Selector<impl Model>, value: Value, op: BinaryOp, shifted: Value, count: Value) {
    let op = match (op, selector.function.ty(value).lane()) {
        (BinaryOp::BytesDown, _) => Op::Psrldq,
        (BinaryOp::ShiftLeft, Ty::I16) => Op::Psllw,
        (BinaryOp::ShiftLeft, Ty::I32) => Op::Pslld,
        (BinaryOp::ShiftLeft, Ty::I64) => Op::Psllq,
        (BinaryOp::UnsignedShiftRight, Ty::I16) => Op::Psrlw,
        (BinaryOp::UnsignedShiftRight, Ty::I32) => Op::Psrld,
        (BinaryOp::UnsignedShiftRight, Ty::I64) => Op::Psrlq,
        (BinaryOp::SignedShiftRight, Ty::I16) => Op::Psraw,
        (BinaryOp::SignedShiftRight, Ty::I32) => Op::Psrad,
        other => unreachable!("{other:?} is done lane by lane"),
    };
    if let Some(count) = selector.function.as_int(count) {
        return in_place(selector, value, shifted, |to| sse(op, to, count & 127));
    }
    let (count, in_vector) = (selector.reg(count), selector.temporary(Ty::I64x2));
    selector.emit(Inst::binary(Op::Movd, Size::Dword, in_vector, count));
    in_place(selector, value, shifted, |to| sse(op, to, in_vector));
}

/// SSE2 multiplies only the even lanes, so the odd ones take a second turn.
fn multiply_words(selector: &mut Selector<impl Model>, value: Value, left: Value, right: Value) {
    const ODD_LANES: i64 = 0b11_11_01_01;
    const EVEN_LANES_TOGETHER: i64 = 0b10_00;
    let shuffled = |selector: &mut Selector<_>, from: Reg, order: i64| {
        let to = selector.temporary(Ty::I32x4);
        selector.emit(sse(Op::Pshufd, to, from).with(2, order));
        to
    };
    let (left, right) = (selector.reg(left), selector.reg(right));
    let [odd, odd_right] = [left, right].map(|factor| shuffled(selector, factor, ODD_LANES));
    let (even, to) = (selector.copied(left, Ty::I32x4), selector.result(value));
    selector.emit(sse(Op::Pmuludq, even, right));
    selector.emit(sse(Op::Pmuludq, odd, odd_right));
    let odd = shuffled(selector, odd, EVEN_LANES_TOGETHER);
    selector.emit(sse(Op::Pshufd, to, even).with(2, EVEN_LANES_TOGETHER));
    selector.emit(sse(Op::Punpckldq, to, odd));
}

pub fn compare(selector: &mut Selector<impl Model>, value: Value, predicate: Predicate, left: Value, right: Value) {
    let (lane, right) = (selector.function.ty(left).lane(), selector.reg(right));
    let floating = |to, relation: i64| sse(by_precision(lane, Op::Cmpps, Op::Cmppd), to, right).with(2, relation);
    in_place(selector, value, left, |to| match predicate {
        Predicate::Eq => sse(by_width(lane, &[Op::Pcmpeqb, Op::Pcmpeqw, Op::Pcmpeqd]), to, right),
        Predicate::SignedGt => sse(by_width(lane, &[Op::Pcmpgtb, Op::Pcmpgtw, Op::Pcmpgtd]), to, right),
        Predicate::FloatEq => floating(to, 0),
        Predicate::FloatLt => floating(to, 1),
        Predicate::FloatLe => floating(to, 2),
        Predicate::Unordered => floating(to, 3),
        Predicate::FloatNe => floating(to, 4),
        Predicate::Ordered => floating(to, 7),
        _ => unreachable!("{predicate:?} is built from the other comparisons"),
    });
}

/// An operation whose operand or result is a vector.
pub fn unary(selector: &mut Selector<impl Model>, value: Value, op: UnaryOp, operand: Value) {
    let (ty, from) = (selector.function.ty(value), selector.function.ty(operand));
    let to = selector.result(value);
    let op = match op {
        UnaryOp::ToVector | UnaryOp::FromVector if ty.min(from).is_int() => {
            let source = selector.reg(operand);
            return selector.emit(Inst::binary(Op::Movd, size_of_type(ty.min(from)), to, source));
        }
        UnaryOp::ToVector | UnaryOp::FromVector | UnaryOp::Bitcast => return selector.move_into(to, operand),
        UnaryOp::Saturate => {
            return in_place(selector, value, operand, |to| {
                sse(by_width(ty.lane(), &[Op::Packsswb, Op::Packssdw]), to, to)
            });
        }
        UnaryOp::Sqrt => by_precision(ty.lane(), Op::Sqrtps, Op::Sqrtpd),
        UnaryOp::SignedToFloat => by_precision(ty.lane(), Op::Cvtdq2ps, Op::Cvtdq2pd),
        UnaryOp::FloatToSigned => by_precision(from.lane(), Op::Cvttps2dq, Op::Cvttpd2dq),
        UnaryOp::FloatConvert => by_precision(from.lane(), Op::Cvtps2pd, Op::Cvtpd2ps),
        _ => unreachable!("{op:?} is built from other operations"),
    };
    let source = selector.reg(operand);
    selector.emit(sse(op, to, source));
}
