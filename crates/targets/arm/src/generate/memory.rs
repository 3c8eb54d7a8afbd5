//! Addresses, loads and stores.

use asm::{Anchor, Reg};
use base::{Routine, Symbol};
use codegen::{FrameSlot, Target};
use ir::{Order, Ty, Value};

use super::{Aapcs, Selector, integer, is_float, plain};
use crate::inst::*;
use crate::table::Op;

const INNER_SHAREABLE: i32 = 11;

pub fn in_frame(slot: FrameSlot, offset: i32) -> Address {
    Address { anchor: slot.anchor(), ..Address::at(Reg::NONE, offset) }
}

/// Whether an instruction can hold an offset.
pub fn reaches(op: Op, offset: i32) -> bool {
    match op {
        Op::Ldrh | Op::Strh | Op::Ldrsb | Op::Ldrsh => offset.unsigned_abs() < 256,
        Op::VldrS | Op::VldrD | Op::VstrS | Op::VstrD => offset.unsigned_abs() < 1024 && offset % 4 == 0,
        _ => offset.unsigned_abs() < 4096,
    }
}

/// The load and the store of a type, for the bank that `reg` is in if it is physical.
fn moves_of(reg: Reg, ty: Ty) -> (Op, Op) {
    match ty {
        Ty::F64 => (Op::VldrD, Op::VstrD),
        _ if is_float(reg) || ty == Ty::F32 && !reg.is_physical() => (Op::VldrS, Op::VstrS),
        Ty::I8 => (Op::Ldrb, Op::Strb),
        Ty::I16 => (Op::Ldrh, Op::Strh),
        _ => (Op::Ldr, Op::Str),
    }
}

pub fn load(to: Reg, from: Address, ty: Ty) -> Inst {
    Inst::new(moves_of(to, ty).0, &[to], Operand::Address(from))
}

pub fn store(to: Address, from: Reg, ty: Ty) -> Inst {
    Inst::new(moves_of(from, ty).1, &[from], Operand::Address(to))
}

pub fn address_for(selector: &mut Selector, op: Op, address: Value, offset: i32) -> Address {
    let (base, offset) = selector.base_and_offset(address, offset);
    match selector.indexed(base).filter(|_| offset == 0 && reaches(op, 1)) {
        _ if let ir::Inst::Slot(slot) = selector.function[base] => in_frame(selector.variable(slot), offset),
        Some((base, index)) => {
            let shifted = integer::folded_shift(selector, index).filter(|_| reaches(op, 256));
            let (index, shift, amount) = shifted.unwrap_or((index, Shift::Lsl, 0));
            Address { index: selector.reg(index), shift, amount, ..Address::at(selector.reg(base), 0) }
        }
        None if reaches(op, offset) => Address::at(selector.reg(base), offset),
        None => {
            let (base, sum) = (selector.reg(base), selector.temporary(Ty::I32));
            selector.emit(Inst::new(Op::Add, &[sum], Operand::Address(Address::at(base, offset))));
            Address::at(sum, 0)
        }
    }
}

fn transfer(selector: &mut Selector, op: Op, reg: Reg, address: Value, offset: i32) {
    let address = address_for(selector, op, address, offset);
    selector.emit(Inst::new(op, &[reg], Operand::Address(address)));
}

/// A load, store or fence. An ordered access has barriers around it.
pub fn access(selector: &mut Selector, value: Value) {
    let barrier = |selector: &mut Selector, is_needed: bool| {
        if is_needed {
            selector.emit(Inst::new(Op::Dmb, &[], Operand::Number(INNER_SHAREABLE)));
        }
    };
    match selector.function[value] {
        ir::Inst::Load { address, offset, access } => {
            let to = selector.result(value);
            transfer(selector, moves_of(to, selector.function.ty(value)).0, to, address, offset);
            barrier(selector, access.order() > Order::Relaxed);
        }
        ir::Inst::Store { address, offset, value, access } => {
            barrier(selector, access.order() > Order::Relaxed);
            let from = selector.reg(value);
            transfer(selector, moves_of(from, selector.function.ty(value)).1, from, address, offset);
            barrier(selector, access.order() == Order::Sequential);
        }
        fence => barrier(selector, fence != ir::Inst::Fence(Order::Relaxed)),
    }
}

/// Loads and extends at once, if `value` is a load that can be done here.
pub fn load_signed(selector: &mut Selector, to: Reg, value: Value) -> bool {
    let Some(ir::Inst::Load { address, offset, .. }) = selector.foldable(value) else { return false };
    transfer(selector, if selector.function.ty(value) == Ty::I8 { Op::Ldrsb } else { Op::Ldrsh }, to, address, offset);
    true
}

/// A `Mov` of a symbol stands for `movw` and `movt`, whose relocations hold an offset of 16 bits.
pub fn symbol_address(selector: &mut Selector, to: Reg, anchor: Anchor, offset: i32) {
    if i16::try_from(offset).is_ok() {
        return selector.emit(Inst::new(Op::Mov, &[to], Operand::Symbol(anchor, offset)));
    }
    let start = selector.temporary(Ty::I32);
    symbol_address(selector, start, anchor, 0);
    selector.emit(Inst::new(Op::Add, &[to], Operand::Address(Address::at(start, offset))));
}

pub fn jump_through_table(selector: &mut Selector, index: Value) {
    let (index, table) = (selector.reg(index), selector.temporary(Ty::I32));
    symbol_address(selector, table, Anchor::label(selector.jump_table()), 0);
    selector.emit(load(PC, Address { index, amount: 2, ..Address::at(table, 0) }, Ty::I32));
}

/// The local-exec model. A `ThreadOffset` with a register stands for loading that word.
pub fn thread_local(selector: &mut Selector, value: Value, symbol: Symbol) {
    let (to, [pointer, offset]) = (selector.result(value), [(); 2].map(|()| selector.temporary(Ty::I32)));
    selector.emit(Inst::new(Op::ReadThreadPointer, &[pointer], Operand::None));
    selector.emit(Inst::new(Op::ThreadOffset, &[offset], Operand::Symbol(Anchor::symbol(symbol), 0)));
    selector.emit(Inst::new(Op::Add, &[to, pointer], plain(offset)));
}

pub fn store_argument(selector: &mut Selector, offset: i32, value: Value, copied: Option<u32>) {
    let Some(size) = copied else {
        let from = selector.reg(value);
        return selector.emit(store(Address::at(SP, offset), from, selector.function.ty(value)));
    };
    if size > 64 {
        selector.move_into(r(1), value);
        selector.emit(Inst::new(Op::Add, &[r(0)], Operand::Address(Address::at(SP, offset))));
        selector.emit(Aapcs::load_number(r(2), size as i32));
        let call = Inst::new(Op::Bl, &[], Operand::Symbol(Anchor::symbol(Routine::Memcpy.symbol()), 0));
        return selector.emit_call(call, Aapcs::REGISTERS.units_of_all(&[r(0), r(1), r(2)]));
    }
    let words = (0..size & !3).step_by(4).map(|at| (at as i32, Ty::I32));
    for (at, ty) in words.chain((size & !3..size).map(|at| (at as i32, Ty::I8))) {
        let piece = selector.temporary(ty);
        transfer(selector, moves_of(piece, ty).0, piece, value, at);
        selector.emit(store(Address::at(SP, offset + at), piece, ty));
    }
}
