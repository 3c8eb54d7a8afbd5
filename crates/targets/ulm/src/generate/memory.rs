//! Addresses, loads and stores.

use asm::{Anchor, Reg};
use codegen::FrameSlot;
use ir::{BinaryOp, Ty, Value};

use super::{Selector, assign_address, integer};
use crate::inst::*;
use crate::table::{Mode, Op};

/// An address as an instruction holds it.
#[derive(Clone, Copy)]
pub struct Place {
    mode: Mode,
    fields: [Reg; 2],
    immediate: Immediate,
}

impl Place {
    pub fn displaced(base: Reg, offset: i32) -> Place {
        Place { mode: Mode::Number, fields: [ZERO, base], immediate: Immediate::number(offset.into()) }
    }

    pub fn in_frame(slot: FrameSlot, offset: i32) -> Place {
        Place { immediate: Immediate::at(slot.anchor(), offset.into()), ..Place::displaced(FP, 0) }
    }

    pub fn indexed(base: Reg, index: Reg, mode: Mode) -> Place {
        Place { mode, fields: [base, index], immediate: Immediate::number(0) }
    }

    fn of(selector: &mut Selector, address: Value, offset: i32) -> Place {
        let (base, offset) = selector.base_and_offset(address, offset);
        match (selector.function[base], selector.indexed(base).filter(|_| offset == 0)) {
            (ir::Inst::Slot(slot), _) => Place::in_frame(selector.variable(slot), offset),
            (_, Some((first, second))) => {
                let (base, (index, shift)) = match (scaled(selector, first), scaled(selector, second)) {
                    (index @ (_, 1..), (_, 0)) => (second, index),
                    (_, index) => (first, index),
                };
                Place::indexed(selector.reg(base), integer::register(selector, index), Mode::scaled(shift))
            }
            _ => Place::displaced(selector.reg(base), offset),
        }
    }

    /// 32 bits come with their sign, as most are `int`s; fewer come with zeros.
    pub fn load(self, to: Reg, ty: Ty) -> Inst {
        self.load_extended(to, ty, ty == Ty::I32)
    }

    fn load_extended(self, to: Reg, ty: Ty, is_signed: bool) -> Inst {
        let unsigned = [Op::Load1, Op::Load2, Op::Load4, Op::Load8];
        let signed = [Op::LoadSigned1, Op::LoadSigned2, Op::LoadSigned4, Op::Load8];
        self.with(if is_signed { signed } else { unsigned }, ty, [self.fields[0], self.fields[1], to])
    }

    pub fn store(self, from: Reg, ty: Ty) -> Inst {
        self.with([Op::Store1, Op::Store2, Op::Store4, Op::Store8], ty, [from, self.fields[0], self.fields[1]])
    }

    fn with(self, by_size: [Op; 4], ty: Ty, fields: [Reg; 3]) -> Inst {
        Inst { mode: self.mode, immediate: self.immediate, ..Inst::new(by_size[ty.bytes().ilog2() as usize], fields) }
    }
}

/// An index, and how far an address may shift it to get `value`.
fn scaled(selector: &Selector, value: Value) -> (Value, u32) {
    let ir::Inst::Binary(op, _, index, amount) = selector.function[value] else { return (value, 0) };
    match (op, selector.function.as_int(amount).filter(|_| !selector.is_wanted(value) && selector.is_near(value))) {
        (BinaryOp::ShiftLeft, Some(shift @ 1..=3)) => (index, shift as u32),
        (BinaryOp::Mul, Some(factor @ (2 | 4 | 8))) => (index, factor.ilog2()),
        _ => (value, 0),
    }
}

pub fn access(selector: &mut Selector, value: Value) {
    match selector.function[value] {
        ir::Inst::Load { address, offset, .. } => {
            let (from, to) = (Place::of(selector, address, offset), selector.result(value));
            selector.emit(from.load(to, selector.function.ty(value)));
        }
        ir::Inst::Store { address, offset, value: stored, .. } if !selector.adopts_parameter(value) => {
            let (from, to) = (integer::register(selector, stored), Place::of(selector, address, offset));
            selector.emit(to.store(from, selector.function.ty(stored)));
        }
        _ => {}
    }
}

/// Loads and extends at once, if `value` is a load that can be done here.
pub fn load_extended(selector: &mut Selector, to: Reg, value: Value, is_signed: bool) -> bool {
    let Some(ir::Inst::Load { address, offset, .. }) = selector.foldable(value) else { return false };
    let from = Place::of(selector, address, offset);
    selector.emit(from.load_extended(to, selector.function.ty(value), is_signed));
    true
}

pub fn jump_through_table(selector: &mut Selector, index: Value) {
    let (index, [table, target]) = (selector.reg(index), [(); 2].map(|()| selector.temporary(Ty::I64)));
    assign_address(selector, table, Anchor::label(selector.jump_table()), 0);
    selector.emit(Place::indexed(table, index, Mode::Times4).load_extended(target, Ty::I32, false));
    selector.emit(Inst::new(Op::JumpAndLink, [target, ZERO, ZERO]));
}

/// Copies an aggregate to or from a call's block. Only a variable is known to be aligned: a pointer may lead into a
/// packed structure.
pub fn copy_with_stack(selector: &mut Selector, address: Value, offset: i32, size: u32, is_argument: bool) {
    let align =
        if let ir::Inst::Slot(slot) = selector.function[address] { selector.function.slots[slot].align } else { 1 };
    let shift = (align | size | 8).trailing_zeros();
    let (aggregate, in_block) = (selector.reg(address), selector.temporary(Ty::I64));
    selector.emit(Inst::with_number(Op::Add, offset.into(), SP, in_block));
    let (from, to) = if is_argument { (aggregate, in_block) } else { (in_block, aggregate) };
    let load = Place::indexed(from, ZERO, Mode::scaled(shift)).load(to, Ty::I64);
    selector.emit(Inst { extra: Extra::Copies, immediate: Immediate::number((size >> shift).into()), ..load });
}
