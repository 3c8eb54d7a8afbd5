//! What a target's selection may ask and do.

use asm::{Constant, Label, Listing, Reg};
use base::Span;
use cranelift_entity::EntityRef;
use ir::{BinaryOp, Block, Function, Inst, Predicate, Ty, UnaryOp, Value};

use super::{Hoisted, Invariant, State};
use crate::machine::{Effects, Exit, Machine, Virtual, virtual_index, virtual_reg};
use crate::{Class, Flow, FrameSlot, Node, Operation, Options, Target, Units};

/// Bounds the searches among a function's hoisted and pooled constants.
const CONSTANTS_SEARCHED: usize = 64;
const LOOPS_SEARCHED: usize = 16;
const PLENTY_OF_REGISTERS: usize = 32;
/// With that many, a block need run only this often for each entry into its loop to have its constants hoisted.
const LEAST_SHARE: f32 = 0.02;

/// "Less than" or "not less than", of two numbers whose halves are given low first.
pub struct DoubleWordOrder {
    pub predicate: Predicate,
    pub left: [Value; 2],
    pub right: [Value; 2],
}

pub struct Selector<'a, T: Target> {
    pub function: &'a Function,
    pub options: &'a Options,
    pub(super) flow: &'a Flow,
    pub(super) machine: &'a mut Machine<T::Inst>,
    pub(super) listing: &'a mut Listing<T::Inst>,
    pub(super) state: &'a mut State<T::Inst>,
    pub(super) block: Block,
    pub(super) span: Span,
    pub(super) epoch: u32,
}

impl<T: Target> Selector<'_, T> {
    #[inline(always)]
    pub(super) fn push(&mut self, operation: Operation<T::Inst>) {
        self.state.nodes.push(Node::new(operation, self.span));
    }

    #[inline(always)]
    pub fn emit(&mut self, inst: T::Inst) {
        self.note_restrictions(&inst);
        self.push(Operation::Inst(inst));
    }

    #[inline(always)]
    pub(super) fn note_restrictions(&mut self, inst: &T::Inst) {
        T::restrictions(inst, |reg, units| {
            if let Some(number) = virtual_index(reg) {
                self.machine.virtuals[number].allowed &= units;
            }
        });
    }

    /// Emits an instruction that also reads and writes registers that it does not name.
    pub fn emit_with(&mut self, inst: T::Inst, reads: &[Reg], writes: &[Reg]) {
        self.note_restrictions(&inst);
        self.push_with(Operation::Inst(inst), T::REGISTERS.units_of_all(reads), T::REGISTERS.units_of_all(writes));
    }

    /// Emits an instruction that treats the registers and the stack as a call does.
    pub fn emit_call(&mut self, inst: T::Inst, reads: Units) {
        self.machine.slots.makes_calls = true;
        self.push_with(Operation::Inst(inst), reads, !T::REGISTERS.callee_saved);
    }

    pub(super) fn push_with(&mut self, operation: Operation<T::Inst>, reads: Units, writes: Units) {
        self.state.nodes.push(Node { operation, span: self.span, effects: self.machine.effects.len() as u32 });
        self.machine.effects.push(Effects { reads, writes });
    }

    #[inline]
    pub fn copy(&mut self, to: Reg, from: Reg, ty: Ty) {
        if let (Some(index), true) = (virtual_index(to), from.is_physical()) {
            self.machine.virtuals[index].hint = from;
        }
        self.push(Operation::Copy { to, from, ty });
    }

    /// A new register with the same contents, which may be overwritten.
    pub fn copied(&mut self, from: Reg, ty: Ty) -> Reg {
        let to = self.temporary(ty);
        self.copy(to, from, ty);
        to
    }

    #[inline]
    pub fn temporary(&mut self, ty: Ty) -> Reg {
        let class = T::class_of(ty).unwrap_or(Class::Int);
        let (ty, hint) = (ty.max(T::NARROWEST_SPILL), Reg::NONE);
        let data = Virtual {
            ty,
            class,
            allowed: !0,
            crosses_blocks: false,
            is_constant: false,
            is_separate: false,
            stays_in_memory: false,
            hint,
            spill: None,
        };
        self.machine.virtuals.push(data);
        virtual_reg(self.machine.virtuals.len() - 1)
    }

    #[inline]
    pub(super) fn data(&mut self, reg: Reg) -> &mut Virtual {
        &mut self.machine.virtuals[(reg.0 - Reg::FIRST_VIRTUAL) as usize]
    }

    /// The register that holds `value`, which must not be overwritten. Bits beyond its type are arbitrary.
    #[inline]
    pub fn reg(&mut self, mut value: Value) -> Reg {
        let mut width = None;
        while let Inst::Unary(op @ (UnaryOp::Truncate | UnaryOp::ZeroExtend), operand) = self.function[value] {
            if op == UnaryOp::ZeroExtend {
                if !T::is_extended(self, operand) {
                    break;
                }
                width = width.max(Some(self.function.ty(value)));
            }
            value = operand;
        }
        let reg = match self.function.block_of(value) {
            Some(block) if block == self.block => self.result(value),
            Some(_) => self.shared_reg(value),
            None => self.constant_reg(value),
        };
        if let Some(width) = width {
            self.widen(reg, width);
        }
        reg
    }

    /// Notes that a spill of `reg` must keep as much as `ty`, a type of the same class.
    pub fn widen(&mut self, reg: Reg, ty: Ty) {
        self.data(reg).ty = self.data(reg).ty.max(ty);
    }

    /// The register into which to compute the instruction being selected.
    #[inline]
    pub fn result(&mut self, value: Value) -> Reg {
        let home = self.state.values[value.index()].home;
        if home.is_some() {
            return home;
        }
        let reg = self.temporary(self.function.ty(value));
        self.state.values[value.index()].home = reg;
        reg
    }

    pub(super) fn shared_reg(&mut self, value: Value) -> Reg {
        let reg = self.result(value);
        self.data(reg).crosses_blocks = true;
        reg
    }

    /// Puts `value` into `to`, which may then be overwritten.
    #[inline]
    pub fn move_into(&mut self, to: Reg, value: Value) {
        match self.function[value] {
            Inst::Undefined => self.push(Operation::Undefined(to)),
            inst if inst.is_floating() && self.hoisting_place(value).is_none() => T::materialise(self, to, value),
            _ => {
                let from = self.reg(value);
                self.copy(to, from, self.function.ty(value));
            }
        }
    }

    fn constant_reg(&mut self, value: Value) -> Reg {
        self.invariant_reg(Invariant::Value(value), self.function.ty(value), self.hoisting_place(value))
    }

    /// A register that holds a word which is not among the function's constants.
    pub fn number(&mut self, number: i64) -> Reg {
        self.invariant_reg(Invariant::Number(number), self.function.pointer, self.place_before_loops())
    }

    #[inline]
    fn invariant_reg(&mut self, constant: Invariant, ty: Ty, place: Option<Block>) -> Reg {
        let Some(block) = place else {
            let reg = self.temporary(ty);
            self.define_constant(reg, constant);
            return reg;
        };
        let mut recent = self.state.hoisted.iter().rev().take(CONSTANTS_SEARCHED);
        if let Some(known) = recent.find(|known| known.block == block && known.constant == constant) {
            return known.reg;
        }
        let reg = self.temporary(ty);
        self.data(reg).crosses_blocks = true;
        self.state.hoisted.push(Hoisted { block, constant, reg });
        reg
    }

    /// Whether a constant is in a register already, since a loop around this block uses it.
    pub fn is_hoisted(&self, value: Value) -> bool {
        self.hoisting_place(value).is_some()
    }

    /// Whether a constant that is needed here would be loaded before a loop.
    pub fn is_in_loop(&self) -> bool {
        self.place_before_loops().is_some()
    }

    #[inline]
    fn hoisting_place(&self, value: Value) -> Option<Block> {
        self.place_before_loops().filter(|_| T::is_costly(self, value))
    }

    /// The block before the outermost loop around this one, if constants should be loaded there. The allocator
    /// moves them back in where registers are short.
    #[inline]
    fn place_before_loops(&self) -> Option<Block> {
        if !self.options.optimise || self.options.for_size {
            return None;
        }
        let Flow { cfg, loops, .. } = self.flow;
        let natural =
            loops.outwards(loops.of(self.block)).take(LOOPS_SEARCHED).take_while(|&this| loops.all[this].is_natural);
        let entered_once = |this| match cfg.predecessors(loops.all[this].header) {
            [entry, latch, ..] if loops.contains(this, *latch) => Some(*entry),
            _ => None,
        };
        let frequency = |block: Block| self.function.blocks[block].frequency;
        // A loop with several ways in has no one block before it; with registers to spare, the entry will do.
        let has_plenty = T::REGISTERS.bank(Class::Int).len() >= PLENTY_OF_REGISTERS;
        let entry = || loops.of(self.block).filter(|_| has_plenty).map(|_| self.function.entry());
        let place = natural.filter_map(entered_once).last().or_else(entry)?;
        let has_frame = |block: Block| !self.machine.blocks[block].is_frameless;
        // The many cases of an interpreter, each of them rare, share their constants.
        let least = if has_plenty { LEAST_SHARE * frequency(place) } else { frequency(place) };
        let pays = frequency(self.block) > least && has_frame(place) == has_frame(self.block);
        pays.then_some(place)
    }

    pub(super) fn define_constant(&mut self, reg: Reg, constant: Invariant) {
        let before = self.state.nodes.len();
        match constant {
            Invariant::Value(value) if self.function[value] == Inst::Undefined => {
                return self.push(Operation::Undefined(reg));
            }
            Invariant::Value(value) => T::materialise(self, reg, value),
            Invariant::Number(number) => self.emit(T::load_word(reg, number)),
        }
        self.data(reg).is_constant = self.state.nodes.len() == before + 1;
    }

    /// The frame slot of a value whose type has no register class.
    pub fn memory_home(&mut self, value: Value) -> FrameSlot {
        if !self.is_wanted(value) {
            let size = self.function.ty(value).bytes().next_power_of_two();
            self.state.values[value.index()].home = Reg(self.machine.slots.local(size.into(), size).as_u32());
        }
        FrameSlot::from_u32(self.state.values[value.index()].home.0)
    }

    /// Whether any user selected so far has asked for the value.
    #[inline]
    pub fn is_wanted(&self, value: Value) -> bool {
        self.state.values[value.index()].home.is_some()
    }

    #[inline]
    pub fn has_one_use(&self, value: Value) -> bool {
        self.state.values[value.index()].uses == 1
    }

    /// Whether the instruction being selected is probably the last to need `value`.
    pub fn dies_here(&self, value: Value) -> bool {
        let loops = &self.flow.loops;
        let outlasts_loop = |home| loops.of(self.block).is_some_and(|this| !loops.contains(this, home));
        match self.function.block_of(value) {
            None => true,
            // A phi counts as wanted from the time that a copy into it is selected.
            Some(home) => {
                !(self.is_wanted(value) && !self.has_one_use(value) || self.options.optimise && outlasts_loop(home))
            }
        }
    }

    /// The instruction behind `value`, if this is its only use and it can be done here instead.
    #[inline]
    pub fn foldable(&self, value: Value) -> Option<Inst> {
        let (state, inst) = (self.state.values[value.index()], self.function[value]);
        let is_movable = match inst {
            Inst::Load { access, .. } => access.is_plain() && state.epoch == self.epoch,
            _ => self.function.block_of(value) == Some(self.block),
        };
        (state.uses == 1 && is_movable).then_some(inst)
    }

    /// Whether computing `value` again here, as part of an address, is no worse than keeping it in a register.
    #[inline]
    pub fn is_near(&self, value: Value) -> bool {
        self.function.block_of(value).is_some_and(|home| {
            home == self.block || self.options.optimise && self.flow.loops.of(home) == self.flow.loops.of(self.block)
        })
    }

    /// Moves the constant steps of an address into its offset.
    pub fn base_and_offset(&self, mut base: Value, mut offset: i32) -> (Value, i32) {
        while let Inst::Binary(BinaryOp::Add | BinaryOp::Offset, _, inner, step) = self.function[base]
            && let Some(step) =
                self.function.as_int(step).filter(|step| step.unsigned_abs() < 256 && !self.is_wanted(base))
        {
            (base, offset) = (inner, offset.wrapping_add(step as i32));
        }
        (base, offset)
    }

    /// The two parts of an address that an access here is better off adding itself.
    pub fn indexed(&self, address: Value) -> Option<(Value, Value)> {
        match self.function[address] {
            Inst::Binary(BinaryOp::Add | BinaryOp::Offset, _, base, index)
                if self.is_near(address) && !self.is_wanted(address) =>
            {
                Some((base, index))
            }
            _ => None,
        }
    }

    /// Whether `value` is a comparison that is better made again here than kept as a number.
    pub fn is_repeatable_test(&self, value: Value) -> bool {
        let compared = |mut value: Value| loop {
            match self.function[value] {
                Inst::Unary(UnaryOp::ZeroExtend | UnaryOp::SignExtend, narrow) => value = narrow,
                Inst::Compare(_, left, _) => return Some(left),
                _ => return None,
            }
        };
        match self.function[value] {
            // Targets follow a test of a test by recursion, which a long chain must not deepen.
            Inst::Compare(_, left, _) if compared(left).and_then(compared).is_some() => false,
            Inst::Compare(_, _, right) => self.is_near(value) || self.function[right].is_floating(),
            _ => self.double_word_order(value).is_some(),
        }
    }

    /// The operands of an unsigned "less than" that only the instruction being selected uses, as a carry or borrow.
    pub fn carry(&self, value: Value) -> Option<(Value, Value)> {
        match self.foldable(value)? {
            Inst::Compare(Predicate::UnsignedLt, left, right) if self.function.ty(left) >= Ty::I32 => {
                Some((left, right))
            }
            _ => None,
        }
    }

    /// Recognises how legalising compares two double words, which a subtraction with borrow does better.
    pub fn double_word_order(&self, value: Value) -> Option<DoubleWordOrder> {
        let Inst::Select(tied, by_low, by_high) = self.function[value] else { return None };
        let [Inst::Compare(Predicate::Eq, high, other_high), Inst::Compare(unsigned, low, other_low), by_high] =
            [tied, by_low, by_high].map(|part| self.function[part])
        else {
            return None;
        };
        let Inst::Compare(predicate, left, right) = by_high else { return None };
        let types = [low, high].map(|half| self.function.ty(half));
        if (left, right) != (high, other_high)
            || !unsigned.is_unsigned()
            || predicate.unsigned() != unsigned
            || types != [self.function.pointer; 2]
        {
            return None;
        }
        let (left, right) = ([low, high], [other_low, other_high]);
        Some(match unsigned {
            Predicate::UnsignedLt | Predicate::UnsignedGe => DoubleWordOrder { predicate, left, right },
            _ => DoubleWordOrder { predicate: predicate.swapped(), left: right, right: left },
        })
    }

    /// The frame slot of a variable.
    #[inline]
    pub fn variable(&mut self, slot: ir::Slot) -> FrameSlot {
        self.machine.slots.variable::<T>(slot, &self.function.slots[slot])
    }

    pub fn scratch_slot(&mut self, size: u32) -> FrameSlot {
        self.machine.slots.local(size.into(), size.min(8))
    }

    /// The caller's stack, `offset` bytes above its stack pointer.
    pub fn incoming_slot(&mut self, offset: i32) -> FrameSlot {
        self.machine.slots.incoming(offset)
    }

    pub fn frame_pointer(&mut self) -> Reg {
        self.machine.slots.needs_frame_pointer = true;
        T::REGISTERS.frame_pointer
    }

    /// The label of a read-only constant.
    pub fn pooled(&mut self, size: u8, bits: u128) -> Label {
        let mut recent = self.listing.constants.iter().rev().take(CONSTANTS_SEARCHED);
        if let Some(known) = recent.find(|known| known.size == size && known.bits == bits) {
            return known.label;
        }
        let label = self.listing.new_label();
        self.listing.constants.push(Constant { label, size, bits });
        label
    }

    /// The table of the switch being selected.
    pub fn jump_table(&self) -> Label {
        match self.machine.blocks[self.block].exit {
            Exit::Table { label, .. } => label,
            _ => unreachable!("only a switch has a jump table"),
        }
    }
}
