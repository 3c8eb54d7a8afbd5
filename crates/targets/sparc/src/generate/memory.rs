//! Addresses, loads and stores.

use asm::{Anchor, Reg};
use base::Symbol;
use codegen::FrameSlot;
use ir::{Order, Ty, Value};

use super::{Selector, THREAD_POINTER, integer, is_float};
use crate::inst::*;
use crate::table::Op;

/// The two things that an instruction adds to make an address.
type Place = (Reg, Operand);

pub fn in_frame(slot: FrameSlot, offset: i32) -> Place {
    (FP, Operand::Value(Part::Whole, slot.anchor(), offset))
}

pub fn at_symbol(selector: &mut Selector, anchor: Anchor, offset: i32) -> Place {
    let high = selector.temporary(Ty::I32);
    selector.emit(Inst::new(Op::Sethi, ZERO, Operand::Value(Part::High, anchor, offset), high));
    (high, Operand::Value(Part::Low, anchor, offset))
}

fn place_of(selector: &mut Selector, address: Value, offset: i32) -> Place {
    let (base, offset) = selector.base_and_offset(address, offset);
    match (selector.function[base], selector.indexed(base).filter(|_| offset == 0)) {
        (ir::Inst::Slot(slot), _) => in_frame(selector.variable(slot), offset),
        (ir::Inst::Global { symbol, offset: start, .. }, _) if !selector.is_hoisted(base) => {
            at_symbol(selector, Anchor::symbol(symbol), offset.wrapping_add(start as i32))
        }
        (_, Some((base, index))) => (selector.reg(base), Operand::Reg(selector.reg(index))),
        _ => (selector.reg(base), Operand::number(offset)),
    }
}

/// The load and the store of a type, for the bank that `reg` is in if it is physical.
fn moves_of(reg: Reg, ty: Ty) -> (Op, Op) {
    match ty {
        Ty::F64 => (Op::Lddf, Op::Stdf),
        _ if is_float(reg) || ty == Ty::F32 && !reg.is_physical() => (Op::Ldf, Op::Stf),
        Ty::I8 => (Op::Ldub, Op::Stb),
        Ty::I16 => (Op::Lduh, Op::Sth),
        _ => (Op::Ld, Op::St),
    }
}

pub fn load(to: Reg, from: Place, ty: Ty) -> Inst {
    Inst::new(moves_of(to, ty).0, from.0, from.1, to)
}

pub fn store(to: Place, from: Reg, ty: Ty) -> Inst {
    Inst::new(moves_of(from, ty).1, to.0, to.1, from)
}

/// A load, store or fence. Under total store order only a later load can pass a store, and an atomic instruction
/// prevents that.
pub fn access(selector: &mut Selector, value: Value) {
    let order = match selector.function[value] {
        ir::Inst::Load { address, offset, .. } => {
            let (from, to) = (place_of(selector, address, offset), selector.result(value));
            return selector.emit(load(to, from, selector.function.ty(value)));
        }
        ir::Inst::Store { address, offset, value, access } => {
            let (from, to) = (integer::register(selector, value), place_of(selector, address, offset));
            selector.emit(store(to, from, selector.function.ty(value)));
            access.order()
        }
        ir::Inst::Fence(order) => order,
        _ => return,
    };
    if order == Order::Sequential {
        selector.emit(Inst::new(Op::Ldstub, SP, Operand::number(-1), ZERO));
    }
}

/// Loads and extends at once, if `value` is a load that can be done here.
pub fn load_signed(selector: &mut Selector, to: Reg, value: Value) -> bool {
    let Some(ir::Inst::Load { address, offset, .. }) = selector.foldable(value) else { return false };
    let (base, offset) = place_of(selector, address, offset);
    selector.emit(Inst::new(if selector.function.ty(value) == Ty::I8 { Op::Ldsb } else { Op::Ldsh }, base, offset, to));
    true
}

pub fn jump_through_table(selector: &mut Selector, index: Value) {
    let (index, [table, offset, target]) = (selector.reg(index), [(); 3].map(|()| selector.temporary(Ty::I32)));
    selector.emit(super::assign(table, Operand::Value(Part::Whole, Anchor::label(selector.jump_table()), 0)));
    selector.emit(Inst::new(Op::Sll, index, Operand::number(2), offset));
    selector.emit(load(target, (table, Operand::Reg(offset)), Ty::I32));
    selector.emit(Inst::new(Op::Jmpl, target, Operand::Reg(ZERO), ZERO));
}

/// The local-exec model.
pub fn thread_local(selector: &mut Selector, value: Value, symbol: Symbol) {
    let (to, part) = (selector.result(value), |part| Operand::Value(part, Anchor::symbol(symbol), 0));
    selector.emit(Inst::new(Op::Sethi, ZERO, part(Part::ThreadHigh), to));
    selector.emit(Inst::new(Op::Xor, to, part(Part::ThreadLow), to));
    selector.emit(Inst::new(Op::Add, THREAD_POINTER, Operand::Reg(to), to));
}
