//! Addresses: of memory operands, symbols, callees and jump tables.

use asm::{Anchor, Reg};
use base::{Routine, Symbol};
use codegen::{CallKind, FrameSlot, Relocation, Target};
use ir::{BinaryOp, Reach, Ty, Value};

use super::{Model, Selector, X86_64, integer, word};
use crate::inst::*;
use crate::table::Op;

/// The small code model keeps symbols this far from the ends of what 32 bits reach.
const SYMBOL_OFFSETS: std::ops::Range<i64> = -(1 << 24)..1 << 24;
/// Leaves room for a slot's own offset.
const DISPLACEMENTS: std::ops::Range<i64> = -(1 << 30)..1 << 30;

#[inline]
pub fn in_frame(slot: FrameSlot, disp: i32) -> Mem {
    Mem { anchor: slot.anchor(), ..Mem::at(Reg::NONE, disp) }
}

/// What is at a symbol or label: from the instruction pointer in 64-bit mode, else absolutely.
pub fn named(selector: &Selector<impl Model>, anchor: Anchor, modifier: Modifier) -> Mem {
    Mem { anchor, modifier, ..Mem::at(if word(selector) == Size::Qword { RIP } else { Reg::NONE }, 0) }
}

/// A sum as `base + index * scale + disp`.
#[derive(Clone, Copy)]
pub struct Terms {
    pub base: Value,
    pub index: Option<Value>,
    pub scale: u8,
    pub disp: i64,
}

/// The operands of an addition that is better repeated here than kept in a register.
#[inline]
fn summands(selector: &Selector<impl Model>, value: Value) -> Option<(Value, Value)> {
    match selector.function[value] {
        ir::Inst::Binary(BinaryOp::Add | BinaryOp::Offset, _, left, right) if !selector.is_wanted(value) => {
            Some((left, right))
        }
        _ => None,
    }
}

fn scaled(selector: &Selector<impl Model>, value: Value) -> Option<(Value, u8)> {
    let ir::Inst::Binary(op, _, operand, amount) = selector.function[value] else { return None };
    let scale = match (op, selector.function.as_int(amount)?) {
        (BinaryOp::ShiftLeft, count @ 0..=3) => 1 << count,
        (BinaryOp::Mul, factor @ (1 | 2 | 4 | 8)) => factor as u8,
        _ => return None,
    };
    (selector.is_near(value) || selector.is_near(operand) || !selector.is_wanted(value) && selector.is_wanted(operand))
        .then_some((operand, scale))
}

impl Terms {
    #[inline]
    fn of(selector: &Selector<impl Model>, base: Value, disp: i32) -> Terms {
        let mut terms = Terms { base, index: None, scale: 1, disp: disp.into() };
        terms.absorb_base(selector);
        terms
    }

    pub fn of_sum(selector: &Selector<impl Model>, left: Value, right: Value) -> Option<Terms> {
        let mut terms = Terms { base: left, index: None, scale: 1, disp: 0 };
        terms.absorb(selector, left, right).then(|| terms.absorb_base(selector))?;
        Some(terms)
    }

    #[inline]
    fn absorb_base(&mut self, selector: &Selector<impl Model>) {
        for _ in 0..4 {
            let Some((left, right)) = summands(selector, self.base) else { return };
            let is_constant = selector.function.as_int(right).is_some();
            if !(is_constant || selector.is_near(self.base)) || !self.absorb(selector, left, right) {
                return;
            }
        }
    }

    /// Makes `left` the base, if `right` can join the other terms.
    fn absorb(&mut self, selector: &Selector<impl Model>, left: Value, right: Value) -> bool {
        if let Some(number) = selector.function.as_int(right) {
            let fits = self.add_constant(number, 1);
            self.base = if fits { left } else { self.base };
            return fits;
        }
        if self.index.is_some() {
            return false;
        }
        let swaps = scaled(selector, left).is_some()
            && scaled(selector, right).is_none()
            && !selector.function[right].is_floating();
        let (base, mut index) = if swaps { (right, left) } else { (left, right) };
        index = self.peel_constant(selector, index);
        (index, self.scale) = scaled(selector, index).unwrap_or((index, 1));
        (self.base, self.index) = (base, Some(self.peel_constant(selector, index)));
        true
    }

    fn peel_constant(&mut self, selector: &Selector<impl Model>, index: Value) -> Value {
        match summands(selector, index).and_then(|(rest, right)| Some((rest, selector.function.as_int(right)?))) {
            Some((rest, number)) if self.add_constant(number, self.scale) => rest,
            _ => index,
        }
    }

    fn add_constant(&mut self, number: i64, scale: u8) -> bool {
        let sum = number.saturating_mul(scale.into()).saturating_add(self.disp);
        self.disp = if DISPLACEMENTS.contains(&sum) { sum } else { self.disp };
        self.disp == sum
    }

    #[inline]
    pub fn operand(self, selector: &mut Selector<impl Model>) -> Mem {
        let mut mem = Mem { scale: self.scale, ..Mem::at(Reg::NONE, self.disp as i32) };
        let is_fixed = selector.options.relocation == Relocation::Fixed;
        match selector.function[self.base] {
            ir::Inst::Slot(slot) => mem.anchor = selector.variable(slot).anchor(),
            ir::Inst::Global { symbol, reach, offset }
                if (is_fixed || self.index.is_none())
                    && is_direct(selector, reach)
                    && SYMBOL_OFFSETS.contains(&offset.saturating_add(self.disp)) =>
            {
                (mem.anchor, mem.disp) = (Anchor::symbol(symbol), (offset + self.disp) as i32);
                mem.base = if self.index.is_none() && word(selector) == Size::Qword { RIP } else { Reg::NONE };
            }
            _ => mem.base = selector.reg(self.base),
        }
        if let Some(index) = self.index {
            mem.index = selector.reg(index);
        }
        mem
    }
}

#[inline]
pub fn of(selector: &mut Selector<impl Model>, address: Value, offset: i32) -> Mem {
    match selector.function[address] {
        ir::Inst::Slot(slot) => in_frame(selector.variable(slot), offset),
        _ => Terms::of(selector, address, offset).operand(selector),
    }
}

/// Whether the symbol is in this module, or the linker can make it so. Otherwise its address is in the GOT.
#[inline]
fn is_direct(selector: &Selector<impl Model>, reach: Reach) -> bool {
    match selector.options.relocation {
        Relocation::Fixed => true,
        Relocation::Executable => !matches!(reach, Reach::Function | Reach::Weak),
        Relocation::Shared => reach == Reach::Local,
    }
}

/// The address of a symbol, where the linker can write it into an instruction.
pub fn as_immediate(selector: &Selector<impl Model>, value: Value) -> Option<Imm> {
    let ir::Inst::Global { symbol, offset, .. } = selector.function[value] else { return None };
    (selector.options.relocation == Relocation::Fixed && (0..SYMBOL_OFFSETS.end).contains(&offset))
        .then(|| Imm { value: offset, ..Imm::of(Anchor::symbol(symbol)) })
}

pub fn materialise(selector: &mut Selector<impl Model>, to: Reg, value: Value) {
    let ir::Inst::Global { symbol, reach, offset } = selector.function[value] else {
        let slot = of(selector, value, 0);
        return selector.emit(Inst::binary(Op::Lea, word(selector), to, slot));
    };
    let anchor = Anchor::symbol(symbol);
    if word(selector) == Size::Dword {
        return selector.emit(Inst::binary(
            Op::Mov,
            Size::Dword,
            to,
            Imm { value: Ty::I32.signed(offset), ..Imm::of(anchor) },
        ));
    }
    let near = if is_direct(selector, reach) && SYMBOL_OFFSETS.contains(&offset) { offset } else { 0 };
    let base = if near == offset { to } else { selector.temporary(Ty::I64) };
    selector.emit(match selector.options.relocation {
        _ if !is_direct(selector, reach) => {
            Inst::binary(Op::Mov, Size::Qword, base, named(selector, anchor, Modifier::GotPcRel))
        }
        Relocation::Fixed if near >= 0 => {
            Inst::binary(Op::Mov, Size::Dword, base, Imm { value: near, ..Imm::of(anchor) })
        }
        _ => Inst::binary(
            Op::Lea,
            Size::Qword,
            base,
            Mem { disp: near as i32, ..named(selector, anchor, Modifier::None) },
        ),
    });
    if near != offset {
        // With `lea`, since the flags may be live.
        let sum = i32::try_from(offset).map(|disp| Mem::at(base, disp)).unwrap_or_else(|_| {
            let index = selector.temporary(Ty::I64);
            selector.emit(integer::constant(index, Ty::I64, offset));
            Mem { index, ..Mem::at(base, 0) }
        });
        selector.emit(Inst::binary(Op::Lea, Size::Qword, to, sum));
    }
}

/// Until the listing is written, marks a 32-bit call whose callee takes the result's address off the stack.
pub const CALLEE_POPS: Prefix = Prefix::Rep;

#[inline]
pub fn call(selector: &mut Selector<impl Model>, callee: Value, kind: CallKind) -> Inst {
    let (op, size) = (if kind == CallKind::Tail { Op::Jmp } else { Op::Call }, word(selector));
    let inst = match selector.function[callee] {
        ir::Inst::Global { symbol, reach, offset: 0 } => {
            let modifier = if is_direct(selector, reach) { Modifier::None } else { Modifier::Plt };
            Inst::unary(op, size, Imm { modifier, ..Imm::of(Anchor::symbol(symbol)) })
        }
        _ if kind == CallKind::Tail => {
            let spare = if size == Size::Qword { R11 } else { RAX };
            selector.move_into(spare, callee);
            Inst::unary(op, size, spare)
        }
        _ => Inst::unary(op, size, integer::register_or_memory(selector, callee)),
    };
    if matches!((kind, size), (CallKind::WithResultAddress(_), Size::Dword)) {
        inst.prefixed(CALLEE_POPS)
    } else {
        inst
    }
}

pub fn jump_through_table(selector: &mut Selector<impl Model>, index: Value) {
    let (table, index) = (Anchor::label(selector.jump_table()), selector.reg(index));
    if word(selector) == Size::Dword {
        return selector.emit(Inst::unary(Op::Jmp, Size::Dword, Mem { index, scale: 4, anchor: table, ..Mem::NONE }));
    }
    let target = selector.temporary(Ty::I64);
    if selector.options.relocation == Relocation::Fixed {
        selector.emit(Inst::binary(Op::Mov, Size::Dword, target, Mem { index, scale: 4, anchor: table, ..Mem::NONE }));
    } else {
        let base = selector.temporary(Ty::I64);
        selector.emit(Inst::binary(Op::Lea, Size::Qword, base, named(selector, table, Modifier::None)));
        selector.emit(Inst::binary(Op::Movsl, Size::Qword, target, Mem { index, scale: 4, ..Mem::at(base, 0) }));
        selector.emit(Inst::binary(Op::Add, Size::Qword, target, base));
    }
    selector.emit(Inst::unary(Op::Jmp, Size::Qword, target));
}

/// Uses the general dynamic model in a shared library, and otherwise local exec or initial exec.
pub fn thread_local(selector: &mut Selector<impl Model>, value: Value, symbol: Symbol, reach: Reach) {
    let (to, anchor) = (selector.result(value), Anchor::symbol(symbol));
    if word(selector) == Size::Dword {
        selector.emit(Inst::binary(Op::Mov, Size::Dword, to, Mem { segment: Segment::Gs, ..Mem::NONE }));
        return selector.emit(Inst::binary(
            Op::Lea,
            Size::Dword,
            to,
            Mem { anchor, modifier: Modifier::NtpOff, ..Mem::at(to, 0) },
        ));
    }
    if selector.options.relocation == Relocation::Shared {
        let resolver = Imm { modifier: Modifier::TlsGd, ..Imm::of(Anchor::symbol(Routine::TlsGetAddr.symbol())) };
        selector.emit_call(Inst::binary(Op::Lea, Size::Qword, RDI, named(selector, anchor, Modifier::TlsGd)), 0);
        selector.emit_call(Inst::unary(Op::Call, Size::Qword, resolver), X86_64::REGISTERS.units_of(RDI));
        return selector.copy(to, RAX, Ty::I64);
    }
    selector.emit(Inst::binary(Op::Mov, Size::Qword, to, Mem { segment: Segment::Fs, ..Mem::NONE }));
    selector.emit(match reach {
        Reach::Local | Reach::DefinedData => {
            Inst::binary(Op::Lea, Size::Qword, to, Mem { anchor, modifier: Modifier::TpOff, ..Mem::at(to, 0) })
        }
        _ => Inst::binary(Op::Add, Size::Qword, to, named(selector, anchor, Modifier::GotTpOff)),
    });
}
