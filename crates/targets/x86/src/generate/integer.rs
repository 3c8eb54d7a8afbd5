//! Integer arithmetic and conversions.

use asm::Reg;
use ir::{BinaryOp, Function, Ty, UnaryOp, Value};

use super::address::{self, Terms};
use super::{Model, Selector, size_of_type, working_size};
use crate::inst::*;
use crate::table::Op;

#[derive(Clone, Copy)]
pub enum Source {
    Reg(Reg),
    Mem(Mem),
    Number(i64),
}

impl IntoOperand for Source {
    #[inline]
    fn place_in(self, inst: &mut Inst) -> Operand {
        match self {
            Source::Reg(reg) => reg.place_in(inst),
            Source::Mem(mem) => mem.place_in(inst),
            Source::Number(number) => number.place_in(inst),
        }
    }
}

#[inline]
pub fn is_foldable_load(selector: &Selector<impl Model>, value: Value) -> bool {
    matches!(selector.foldable(value), Some(ir::Inst::Load { .. }))
}

/// An operand that is read at exactly the value's width.
#[inline]
pub fn register_or_memory(selector: &mut Selector<impl Model>, value: Value) -> Source {
    match selector.foldable(value) {
        Some(ir::Inst::Load { address, offset, .. }) => Source::Mem(address::of(selector, address, offset)),
        _ => Source::Reg(selector.reg(value)),
    }
}

#[inline]
pub fn immediate(selector: &Selector<impl Model>, value: Value) -> Option<i64> {
    selector.function.as_int(value).filter(|&number| i32::try_from(number).is_ok())
}

#[inline]
pub fn register_or_number(selector: &mut Selector<impl Model>, value: Value) -> Source {
    immediate(selector, value).map_or_else(|| Source::Reg(selector.reg(value)), Source::Number)
}

/// An operand that is read at the working size.
#[inline]
fn source(selector: &mut Selector<impl Model>, value: Value) -> Source {
    match immediate(selector, value) {
        Some(number) => Source::Number(number),
        None => widened(selector, value),
    }
}

#[inline]
pub fn widened(selector: &mut Selector<impl Model>, value: Value) -> Source {
    if selector.function.ty(value) < Ty::I32 {
        Source::Reg(selector.reg(value))
    } else {
        register_or_memory(selector, value)
    }
}

/// Leaves the flags alone, and zeros above the type.
#[inline]
pub fn constant(to: Reg, ty: Ty, number: i64) -> Inst {
    match u32::try_from(ty.unsigned(number)) {
        Ok(small) => Inst::binary(Op::Mov, Size::Dword, to, i64::from(small as i32)),
        Err(_) => Inst::binary(Op::Mov, Size::Qword, to, number),
    }
}

#[inline]
pub fn is_extended(function: &Function, value: Value, depth: u32) -> bool {
    let is_dword = function.ty(value) == Ty::I32;
    match function[value] {
        ir::Inst::Load { .. } | ir::Inst::Compare(..) | ir::Inst::Const(_) => true,
        ir::Inst::Unary(UnaryOp::ZeroExtend, _) => true,
        ir::Inst::Unary(op, _) => is_dword && !matches!(op, UnaryOp::Truncate | UnaryOp::Bitcast),
        // A shift by a count of 0 writes its register all the same.
        ir::Inst::Binary(..) | ir::Inst::Select(..) => is_dword,
        ir::Inst::Phi(list) if is_dword && depth > 0 && list.len() <= 4 => {
            function[list].iter().all(|entry| is_extended(function, entry.value, depth - 1))
        }
        _ => false,
    }
}

/// Puts `value`, widened to `size`, into `to`.
pub fn extend(selector: &mut Selector<impl Model>, to: Reg, size: Size, value: Value, is_signed: bool) {
    let (op, size) = match (selector.function.ty(value), is_signed) {
        (Ty::I8, true) => (Op::Movsb, size),
        (Ty::I16, true) => (Op::Movsw, size),
        (_, true) => (Op::Movsl, size),
        (Ty::I8, false) => (Op::Movzb, Size::Dword),
        (Ty::I16, false) => (Op::Movzw, Size::Dword),
        (_, false) => (Op::Mov, Size::Dword),
    };
    let from = register_or_memory(selector, value);
    selector.emit(Inst::binary(op, size, to, from));
}

pub fn unary(selector: &mut Selector<impl Model>, value: Value, op: UnaryOp, operand: Value) {
    let (ty, to) = (selector.function.ty(value), selector.result(value));
    let size = working_size(ty);
    match op {
        UnaryOp::ZeroExtend | UnaryOp::SignExtend => extend(selector, to, size, operand, op == UnaryOp::SignExtend),
        UnaryOp::LeadingZeros | UnaryOp::TrailingZeros | UnaryOp::CountOnes => {
            // In place, since these instructions wait for their destination's old contents.
            if ty < Ty::I32 {
                extend(selector, to, size, operand, false)
            } else {
                selector.move_into(to, operand)
            }
            // A processor without `tzcnt` runs it as `bsf`, which differs only for 0.
            let scan = match op {
                UnaryOp::LeadingZeros => Op::Bsr,
                UnaryOp::TrailingZeros => Op::Tzcnt,
                _ => Op::Popcnt,
            };
            selector.emit(Inst::binary(scan, size, to, to));
            if op == UnaryOp::LeadingZeros {
                selector.emit(Inst::binary(Op::Xor, Size::Dword, to, i64::from(ty.bits() - 1)));
            }
        }
        _ => {
            selector.move_into(to, operand);
            match (op, ty) {
                (UnaryOp::Neg, _) => selector.emit(Inst::unary(Op::Neg, size, to)),
                (UnaryOp::Not, _) => selector.emit(Inst::unary(Op::Not, size, to)),
                (UnaryOp::SwapBytes, Ty::I16) => selector.emit(Inst::binary(Op::Rol, Size::Word, to, 8)),
                (UnaryOp::SwapBytes, Ty::I32 | Ty::I64) => selector.emit(Inst::unary(Op::Bswap, size, to)),
                _ => {}
            }
        }
    }
}

/// The instruction for an operation that can work on memory in place.
#[inline]
pub fn arithmetic(op: BinaryOp) -> Option<Op> {
    Some(match op {
        BinaryOp::Add | BinaryOp::Offset => Op::Add,
        BinaryOp::Sub => Op::Sub,
        BinaryOp::And => Op::And,
        BinaryOp::Or => Op::Or,
        BinaryOp::Xor => Op::Xor,
        _ => return None,
    })
}

/// Orders the operands of a commutative operation: first the one to overwrite, then a constant or memory.
#[inline]
pub fn commuted(selector: &Selector<impl Model>, left: Value, right: Value) -> (Value, Value) {
    let preference = |value: Value| match selector.function[value] {
        ir::Inst::Const(_) => 0,
        ir::Inst::Load { .. } if is_foldable_load(selector, value) => 2,
        _ if !selector.dies_here(value) => 1,
        ir::Inst::Phi(_) => 4,
        _ => 3,
    };
    if preference(right) > preference(left) { (right, left) } else { (left, right) }
}

pub fn binary(selector: &mut Selector<impl Model>, value: Value, op: BinaryOp, left: Value, right: Value) {
    use BinaryOp::*;
    let (ty, to) = (selector.function.ty(value), selector.result(value));
    let size = working_size(ty);
    if let (Add | Sub, Some(compared), true) = (op, selector.carry(right), ty >= Ty::I32) {
        return with_carry(selector, to, op, left, compared);
    }
    if matches!(op, Add | Offset)
        && let Some(terms) = Terms::of_sum(selector, left, right)
        && (terms.scale > 1
            || terms.index.is_some() && terms.disp != 0
            || matches!(selector.function[terms.base], ir::Inst::Slot(_)))
    {
        let sum = terms.operand(selector);
        return selector.emit(Inst::binary(Op::Lea, size, to, sum));
    }
    let (left, right) =
        if op.is_commutative() || op == Offset { commuted(selector, left, right) } else { (left, right) };
    match (op, selector.function.as_int(right)) {
        (And, Some(mask @ (0xff | 0xffff | 0xffff_ffff))) => {
            let op = [Op::Movzb, Op::Movzw, Op::Mov][(mask.count_ones() / 16) as usize];
            let from = register_or_memory(selector, left);
            selector.emit(Inst::binary(op, Size::Dword, to, from));
        }
        (And, Some(mask @ 0..=0xffff_ffff)) => {
            selector.move_into(to, left);
            selector.emit(Inst::binary(Op::And, Size::Dword, to, i64::from(mask as i32)));
        }
        (Mul, Some(factor)) if i32::try_from(factor).is_ok() => multiply_by(selector, to, size, left, factor),
        (SignedDiv | UnsignedDiv | SignedRem | UnsignedRem, _) => divide(selector, to, op, left, right),
        (SignedMulHigh | UnsignedMulHigh, _) => {
            let (left, right) = if selector.function[right].is_floating() { (right, left) } else { (left, right) };
            let factor = register_or_memory(selector, right);
            selector.move_into(RAX, left);
            let multiply = if op == SignedMulHigh { Op::Imul } else { Op::Mul };
            selector.emit_with(Inst::unary(multiply, size, factor), &[RAX], &[RAX, RDX]);
            selector.copy(to, RDX, ty);
        }
        _ if op.is_shift() => shift(selector, to, op, left, right),
        _ => {
            let operand = source(selector, right);
            selector.move_into(to, left);
            selector.emit(Inst::binary(arithmetic(op).unwrap_or(Op::Imul), size, to, operand));
        }
    }
}

/// Adds or subtracts whether one number is below another, as in the upper half of a double word.
fn with_carry(selector: &mut Selector<impl Model>, to: Reg, op: BinaryOp, value: Value, (left, right): (Value, Value)) {
    let (value, operand) = match selector.foldable(value) {
        Some(ir::Inst::Binary(first, _, one, other)) if first == op => (one, source(selector, other)),
        _ => (value, Source::Number(0)),
    };
    let (compared, left, right) =
        (size_of_type(selector.function.ty(left)), selector.reg(left), register_or_number(selector, right));
    selector.emit(Inst::binary(Op::Cmp, compared, left, right));
    selector.move_into(to, value);
    let size = working_size(selector.function.ty(value));
    selector.emit(Inst::binary(if op == BinaryOp::Add { Op::Adc } else { Op::Sbb }, size, to, operand));
}

fn multiply_by(selector: &mut Selector<impl Model>, to: Reg, size: Size, value: Value, factor: i64) {
    let (shift, odd) = (factor.trailing_zeros(), factor >> factor.trailing_zeros().min(63));
    match odd {
        1 if shift > 0 => selector.move_into(to, value),
        3 | 5 | 9 if shift == 0 || !selector.options.for_size => {
            let from = selector.reg(value);
            selector.emit(Inst::binary(
                Op::Lea,
                size,
                to,
                Mem { index: from, scale: odd as u8 - 1, ..Mem::at(from, 0) },
            ));
        }
        // A shift and a subtraction take a cycle less than a multiplication.
        7.. if shift == 0 && odd & (odd + 1) == 0 && selector.options.optimise && !selector.options.for_size => {
            let from = selector.reg(value);
            selector.move_into(to, value);
            selector.emit(Inst::binary(Op::Shl, size, to, i64::from(odd.trailing_ones())));
            selector.emit(Inst::binary(Op::Sub, size, to, from));
        }
        _ => {
            let from = widened(selector, value);
            return selector.emit(Inst::binary(Op::Imul, size, to, from).with(2, factor));
        }
    }
    if shift > 0 {
        selector.emit(Inst::binary(Op::Shl, size, to, i64::from(shift)));
    }
}

/// A shift's count, less any masking and widening that the instruction does itself.
pub fn bare_count(function: &Function, mut count: Value, size: Size) -> Value {
    let used = if size == Size::Qword { 63 } else { 31 };
    loop {
        count = match function[count] {
            ir::Inst::Unary(UnaryOp::ZeroExtend | UnaryOp::SignExtend | UnaryOp::Truncate, inner) => inner,
            ir::Inst::Binary(BinaryOp::And, _, inner, mask)
                if function.as_int(mask).is_some_and(|mask| mask & used == used) =>
            {
                inner
            }
            _ => return count,
        };
    }
}

fn shift(selector: &mut Selector<impl Model>, to: Reg, op: BinaryOp, value: Value, count: Value) {
    let ty = selector.function.ty(value);
    let (op, size) = match op {
        BinaryOp::ShiftLeft => (Op::Shl, working_size(ty)),
        BinaryOp::UnsignedShiftRight => (Op::Shr, size_of_type(ty)),
        BinaryOp::SignedShiftRight => (Op::Sar, size_of_type(ty)),
        BinaryOp::RotateLeft => (Op::Rol, size_of_type(ty)),
        _ => (Op::Ror, size_of_type(ty)),
    };
    selector.move_into(to, value);
    match selector.function.as_int(count) {
        Some(count) => selector.emit(Inst::binary(op, size, to, count & if ty == Ty::I64 { 63 } else { 31 })),
        None => {
            selector.move_into(RCX, bare_count(selector.function, count, size));
            selector.emit(Inst::binary(op, size, to, RCX));
        }
    }
}

fn divide(selector: &mut Selector<impl Model>, to: Reg, op: BinaryOp, dividend: Value, divisor: Value) {
    let ty = selector.function.ty(dividend);
    let (size, is_signed) = (working_size(ty), matches!(op, BinaryOp::SignedDiv | BinaryOp::SignedRem));
    let divisor = if ty < Ty::I32 {
        let wide = selector.temporary(Ty::I32);
        extend(selector, wide, size, divisor, is_signed);
        extend(selector, RAX, size, dividend, is_signed);
        Source::Reg(wide)
    } else {
        let divisor = register_or_memory(selector, divisor);
        selector.move_into(RAX, dividend);
        divisor
    };
    match is_signed {
        true => selector.emit_with(Inst::new(Op::Cwd, size), &[RAX], &[RDX]),
        false => selector.emit(constant(RDX, Ty::I32, 0)),
    }
    selector.emit_with(
        Inst::unary(if is_signed { Op::Idiv } else { Op::Div }, size, divisor),
        &[RAX, RDX],
        &[RAX, RDX],
    );
    selector.copy(to, if matches!(op, BinaryOp::SignedDiv | BinaryOp::UnsignedDiv) { RAX } else { RDX }, ty);
}
