//! Loads, stores and atomic operations.

use asm::Reg;
use ir::{Access, AtomicOp, BinaryOp, Order, Ty, UnaryOp, Value};

use super::integer::{self, register_or_number};
use super::{Model, Selector, address, size_of_type, word, x87};
use crate::inst::*;
use crate::table::Op;

#[inline]
fn move_of(ty: Ty) -> Op {
    match ty {
        _ if ty.is_int() => Op::Mov,
        Ty::F32 => Op::Movss,
        Ty::F64 => Op::Movsd,
        _ => Op::Movups,
    }
}

/// Zeros the rest of an integer register.
#[inline]
pub fn load(to: Reg, from: Mem, ty: Ty) -> Inst {
    match ty {
        Ty::I8 => Inst::binary(Op::Movzb, Size::Dword, to, from),
        Ty::I16 => Inst::binary(Op::Movzw, Size::Dword, to, from),
        _ => Inst::binary(move_of(ty), size_of_type(ty), to, from),
    }
}

#[inline]
pub fn store_register(to: Mem, from: Reg, ty: Ty) -> Inst {
    Inst::binary(move_of(ty), size_of_type(ty), to, from)
}

#[inline]
pub fn store_at(selector: &mut Selector<impl Model>, to: Mem, value: Value) {
    let ty = selector.function.ty(value);
    let inst = match selector.function[value] {
        _ if ty == Ty::F80 => {
            x87::push(selector, value);
            Inst::unary(Op::Fstp, Size::Tbyte, to)
        }
        ir::Inst::Const(bits) if i32::try_from(bits).is_ok() && size_of_type(ty) <= word(selector) => {
            Inst::binary(Op::Mov, size_of_type(ty), to, bits)
        }
        ir::Inst::Unary(UnaryOp::Bitcast, bits) if ty.bytes() <= 8 => {
            store_register(to, selector.reg(bits), selector.function.ty(bits))
        }
        _ => store_register(to, selector.reg(value), ty),
    };
    selector.emit(inst);
}

#[inline]
pub fn store(selector: &mut Selector<impl Model>, address: Value, offset: i32, value: Value, access: Access) {
    let (ty, to) = (selector.function.ty(value), address::of(selector, address, offset));
    if access.is_plain() && ty.is_int() {
        let is_old = |operand| matches!(selector.foldable(operand), Some(ir::Inst::Load { address: from, offset: at, .. }) if (from, at) == (address, offset));
        if let Some(ir::Inst::Binary(op, _, left, right)) = selector.foldable(value)
            && let Some(update) = integer::arithmetic(op)
            && (is_old(left) || op != BinaryOp::Sub && is_old(right))
        {
            let operand = register_or_number(selector, if is_old(left) { right } else { left });
            return selector.emit(Inst::binary(update, size_of_type(ty), to, operand));
        }
    }
    store_at(selector, to, value);
    if access.order() == Order::Sequential {
        selector.emit(Inst::new(Op::Mfence, Size::Dword));
    }
}

/// Copies an argument that is passed in memory.
pub fn copy_to_stack(selector: &mut Selector<impl Model>, offset: i32, address: Value, size: u32) {
    if size > 256 {
        selector.move_into(RSI, address);
        selector.emit(Inst::binary(Op::Lea, word(selector), RDI, Mem::at(RSP, offset)));
        selector.emit(integer::constant(RCX, Ty::I32, size.into()));
        let registers = [RDI, RSI, RCX];
        return selector.emit_with(Inst::new(Op::Movs, Size::Byte).prefixed(Prefix::Rep), &registers, &registers);
    }
    let from = address::of(selector, address, 0);
    let mut done = 0;
    while done < size {
        let ty = if size - done >= 16 {
            Ty::I8x16
        } else {
            Ty::int(1 << (size - done).ilog2()).min(selector.function.pointer)
        };
        let piece = selector.temporary(ty);
        selector.emit(load(piece, Mem { disp: from.disp + done as i32, ..from }, ty));
        selector.emit(store_register(Mem::at(RSP, offset + done as i32), piece, ty));
        done += ty.bytes();
    }
}

pub fn atomic(selector: &mut Selector<impl Model>, value: Value, op: AtomicOp, address: Value, operand: Value) {
    let (place, old) = (address::of(selector, address, 0), selector.result(value));
    let size = size_of_type(selector.function.ty(value));
    selector.move_into(old, operand);
    selector.emit(match op {
        AtomicOp::Exchange => Inst::binary(Op::Xchg, size, place, old),
        AtomicOp::Add => Inst::binary(Op::Xadd, size, place, old).prefixed(Prefix::Lock),
    });
}

pub fn compare_swap(selector: &mut Selector<impl Model>, value: Value, address: Value, expected: Value, new: Value) {
    let ty = selector.function.ty(value);
    let (place, new, old) = (address::of(selector, address, 0), selector.reg(new), selector.result(value));
    selector.move_into(RAX, expected);
    selector.emit_with(Inst::binary(Op::Cmpxchg, size_of_type(ty), place, new).prefixed(Prefix::Lock), &[RAX], &[RAX]);
    selector.copy(old, RAX, ty);
}
