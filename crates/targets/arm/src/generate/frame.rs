//! Prologues and epilogues, and the last step from selected instructions to real ones.
//!
//! From the top: a variadic function's argument registers, the saved core registers with `lr` first, the saved
//! floating registers, and the variables. The frame pointer points at the saved `lr`, as gcc's does.

use asm::{Anchor, Cfi, Item, Reg};
use base::Span;
use codegen::{Frame, FrameNeeds, FrameSlot, Header};
use ir::{Intrinsic, Ty, Value};

use super::{Selector, float, is_float, memory, plain};
use crate::inst::*;
use crate::table::Op;

const DWARF_D0: u16 = 256;

pub struct Saved {
    homes: i32,
    /// As the lists of `push` and `vpush`.
    core: u32,
    floating: u32,
}

impl Saved {
    pub fn of(needs: &FrameNeeds) -> Saved {
        let last_double = needs.saved.iter().filter(|&&reg| is_float(reg)).map(|reg| reg.0 - double(0).0).max();
        let core = needs
            .saved
            .iter()
            .filter(|&&reg| !is_float(reg))
            .fold(u32::from(needs.uses_frame_pointer) << FP.0, |list, reg| list | 1 << reg.0);
        Saved {
            homes: if needs.homes_arguments { 16 } else { 0 },
            core: core | u32::from(core != 0 || needs.makes_calls || needs.has_slots) << LR.0,
            floating: last_double.map_or(0, |last| (2 << last) - (1 << 8)),
        }
    }

    /// How far down the frame the core registers reach.
    fn core_depth(&self) -> i32 {
        self.homes + 4 * self.core.count_ones() as i32
    }

    pub fn header(&self) -> Header {
        Header { size: self.core_depth() as u32 + 8 * self.floating.count_ones(), frame_pointer: self.homes + 4 }
    }

    /// Each register's DWARF number, and its offset from the canonical frame address.
    fn places(&self) -> impl Iterator<Item = (u16, i32)> {
        let members = |list: u32| (0..16).rev().filter(move |number| list >> number & 1 != 0).zip(1..);
        let core = members(self.core).map(|(number, rank)| (number, -self.homes - 4 * rank));
        core.chain(members(self.floating).map(|(number, rank)| (DWARF_D0 + number, -self.core_depth() - 8 * rank)))
    }
}

/// `to = from + amount`, eight bits at a time.
fn add_constant(to: Reg, mut from: Reg, amount: i32, mut emit: impl FnMut(Inst)) {
    let (op, mut left) = (if amount < 0 { Op::Sub } else { Op::Add }, amount.unsigned_abs());
    if left == 0 && to != from {
        emit(Inst::new(Op::Mov, &[to], plain(from)));
    }
    while left != 0 {
        let part = left & 0xff << (left.trailing_zeros() & !1);
        emit(Inst::new(op, &[to, from], Operand::Number(part as i32)));
        (from, left) = (to, left - part);
    }
}

pub fn finalise(mut inst: Inst, frame: &Frame, mut emit: impl FnMut(Inst)) {
    float::name_singles(&mut inst);
    let to = inst.regs[0];
    match (inst.op, inst.operand) {
        (op, Operand::Address(mut address)) => {
            if let Some(slot) = FrameSlot::of(address.anchor) {
                let (base, offset) = frame.address(slot);
                address = Address::at(base, offset.wrapping_add(address.offset));
            }
            if op == Op::Add {
                return add_constant(to, address.base, address.offset, emit);
            }
            if !memory::reaches(op, address.offset) {
                add_constant(LR, address.base, address.offset, &mut emit);
                address = Address::at(LR, 0);
            }
            emit(Inst { operand: Operand::Address(address), ..inst });
        }
        (Op::Mov, Operand::Symbol(..)) => [Op::Movw, Op::Movt].into_iter().for_each(|op| emit(Inst { op, ..inst })),
        (Op::Mov, Operand::Number(number)) if modified_immediate(number as u32).is_none() => {
            let with = |op, number| Inst { op, operand: Operand::Number(number), ..inst };
            if modified_immediate(!number as u32).is_some() {
                return emit(with(Op::Mvn, !number));
            }
            emit(with(Op::Movw, number & 0xffff));
            if number >> 16 != 0 {
                emit(with(Op::Movt, number >> 16 & 0xffff));
            }
        }
        (Op::ThreadOffset, offset) => {
            emit(memory::load(to, Address::at(PC, 0), Ty::I32));
            emit(Inst::new(Op::B, &[], Operand::Symbol(Anchor::NONE, 8)));
            emit(Inst::new(Op::ThreadOffset, &[], offset));
        }
        _ => emit(inst),
    }
}

fn list(op: Op, registers: u32, out: &mut Vec<Item<Inst>>, span: Span) {
    out.extend((registers != 0).then(|| Item::Inst(Inst::new(op, &[], Operand::List(registers)), span)));
}

fn set(to: Reg, from: Reg, amount: i32, out: &mut Vec<Item<Inst>>, span: Span) {
    add_constant(to, from, amount, |inst| out.push(Item::Inst(inst, span)));
}

/// Tells the unwinder that the stack pointer is now `depth` below the caller's, if it `has_moved`.
fn moved_to(depth: i32, has_moved: bool) -> Option<Item<Inst>> {
    has_moved.then_some(Item::Cfi(Cfi::DefCfaOffset(depth)))
}

pub fn prologue(frame: &Frame, out: &mut Vec<Item<Inst>>, span: Span) {
    let saved = Saved::of(&frame.needs);
    set(SP, SP, -saved.homes, out, span);
    out.extend(moved_to(saved.homes, saved.homes != 0));
    list(Op::Push, saved.core, out, span);
    out.extend(moved_to(saved.core_depth(), saved.core != 0));
    if frame.needs.uses_frame_pointer {
        set(FP, SP, saved.core_depth() - saved.header().frame_pointer, out, span);
        describe(frame, true, out);
    }
    list(Op::Vpush, saved.floating, out, span);
    out.extend(moved_to(saved.header().size as i32, saved.floating != 0 && !frame.needs.uses_frame_pointer));
    set(SP, SP, -(frame.allocated as i32), out, span);
    if !frame.needs.uses_frame_pointer {
        describe(frame, true, out);
    }
}

pub fn epilogue(frame: &Frame, out: &mut Vec<Item<Inst>>, span: Span) {
    let saved = Saved::of(&frame.needs);
    match frame.needs.moves_stack_pointer {
        true => set(SP, FP, saved.header().frame_pointer - saved.header().size as i32, out, span),
        false => set(SP, SP, frame.allocated as i32, out, span),
    }
    let follows_stack_pointer = !frame.needs.uses_frame_pointer;
    out.extend(moved_to(saved.header().size as i32, follows_stack_pointer && frame.allocated != 0));
    list(Op::Vpop, saved.floating, out, span);
    out.extend(moved_to(saved.core_depth(), follows_stack_pointer && saved.floating != 0));
    list(Op::Pop, saved.core, out, span);
    out.extend((saved.homes != 0).then_some(Item::Cfi(Cfi::DefCfa { reg: SP.0 as u16, offset: saved.homes })));
    set(SP, SP, saved.homes, out, span);
    describe(frame, false, out);
}

pub fn describe(frame: &Frame, is_whole: bool, out: &mut Vec<Item<Inst>>) {
    let saved = Saved::of(&frame.needs);
    let (base, offset) = match (is_whole, frame.needs.uses_frame_pointer) {
        _ if frame.size == 0 => return,
        (false, _) => (SP, 0),
        (true, true) => (FP, saved.header().frame_pointer),
        (true, false) => (SP, frame.size as i32),
    };
    out.push(Item::Cfi(Cfi::DefCfa { reg: base.0 as u16, offset }));
    out.extend(
        saved
            .places()
            .map(|(reg, offset)| Item::Cfi(if is_whole { Cfi::Offset { reg, offset } } else { Cfi::Restore(reg) })),
    );
}

/// Turns `pop {..., lr}` and `bx lr` into `pop {..., pc}`.
pub fn return_by_popping(items: &mut Vec<Item<Inst>>) {
    let mut last_pop = None;
    let mut is_needless = vec![false; items.len()];
    for index in 0..items.len() {
        match (items[index], last_pop) {
            (Item::Cfi(_), _) => continue,
            (Item::Inst(Inst { op: Op::Bx, regs: [LR, ..], .. }, _), Some((pop, registers, span))) => {
                items[pop] =
                    Item::Inst(Inst::new(Op::Pop, &[], Operand::List(registers ^ 1 << LR.0 | 1 << PC.0)), span);
                is_needless[index] = true;
            }
            _ => {}
        }
        last_pop = match items[index] {
            Item::Inst(Inst { op: Op::Pop, operand: Operand::List(registers), .. }, span) => {
                Some((index, registers, span))
            }
            _ => None,
        };
    }
    let mut is_needless = is_needless.into_iter();
    items.retain(|_| is_needless.next() == Some(false));
}

pub fn intrinsic(selector: &mut Selector, value: Value, intrinsic: Intrinsic, operand: Value) {
    let inst = match intrinsic {
        Intrinsic::Prefetch => {
            Inst::new(Op::Pld, &[], Operand::Address(memory::address_for(selector, Op::Pld, operand, 0)))
        }
        Intrinsic::Trap => Inst::new(Op::Udf, &[], Operand::Number(0)),
        // The convention gives no way to find the caller's frame.
        _ if selector.function.as_int(operand) != Some(0) => {
            Inst::new(Op::Mov, &[selector.result(value)], Operand::Number(0))
        }
        Intrinsic::FrameAddress => Inst::new(Op::Mov, &[selector.result(value)], plain(selector.frame_pointer())),
        _ => memory::load(selector.result(value), Address::at(selector.frame_pointer(), 0), Ty::I32),
    };
    selector.emit(inst);
}
