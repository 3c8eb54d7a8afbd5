//! Arguments, parameters and results, placed by the target's [`Convention`](crate::Convention).

use asm::Reg;
use cranelift_entity::EntityRef;
use ir::{Argument, Call, CallFlags, Inst, Pass, Ty, Value};

use super::Selector;
use crate::{Class, FrameSlot, Operation, Target, Units};

#[derive(Clone, Copy)]
enum Location {
    Register(Reg),
    /// An offset from the caller's stack pointer.
    Stack(i32),
}

/// Where each argument of one call goes.
#[derive(Default)]
pub(super) struct Assignment {
    locations: Vec<Location>,
    /// By class.
    registers_used: [usize; 2],
    stack_used: u32,
}

impl Assignment {
    fn compute<T: Target>(&mut self, count: usize, argument: impl Fn(usize) -> (Ty, Pass)) {
        self.locations.clear();
        (self.registers_used, self.stack_used) = ([0; 2], 0);
        while self.locations.len() < count {
            let index = self.locations.len();
            match argument(index) {
                (_, Pass::Copy { size, align_log2 }) => self.on_stack::<T>(size, 1 << align_log2),
                (_, Pass::Pieces { count, align_log2 }) => {
                    let types = (index..index + usize::from(count)).map(|piece| argument(piece).0);
                    self.together::<T>(types, 1 << align_log2);
                }
                (ty, _) => match T::class_of(ty).and_then(|class| self.next_register::<T>(class)) {
                    Some(reg) => self.locations.push(Location::Register(reg)),
                    None => self.on_stack::<T>(ty.bytes(), ty.bytes().next_power_of_two()),
                },
            }
        }
    }

    fn next_register<T: Target>(&mut self, class: Class) -> Option<Reg> {
        let reg = *T::CONVENTION.arguments[class as usize].get(self.registers_used[class as usize])?;
        self.registers_used[class as usize] += 1;
        Some(reg)
    }

    /// Puts all of an aggregate's pieces in registers, or else all on the stack.
    fn together<T: Target>(&mut self, types: impl Iterator<Item = Ty> + Clone, align: u32) {
        let (first, before) = (self.locations.len(), self.registers_used);
        for ty in types.clone() {
            let Some(reg) = T::class_of(ty).and_then(|class| self.next_register::<T>(class)) else {
                self.locations.truncate(first);
                self.registers_used = before;
                self.stack_used = self.stack_used.next_multiple_of(align.min(T::CONVENTION.stack_align));
                types.for_each(|ty| self.on_stack::<T>(ty.bytes(), 1));
                return self.stack_used = self.stack_used.next_multiple_of(align);
            };
            self.locations.push(Location::Register(reg));
        }
    }

    fn on_stack<T: Target>(&mut self, size: u32, align: u32) {
        let offset = self.stack_used.next_multiple_of(align);
        self.locations.push(Location::Stack(offset as i32));
        self.stack_used = offset + size.next_multiple_of(T::CONVENTION.word);
    }
}

/// Hands out the result registers in turn.
#[derive(Default)]
struct ResultRegisters([usize; 2]);

impl ResultRegisters {
    fn next<T: Target>(&mut self, ty: Ty) -> Option<Reg> {
        let class = T::class_of(ty)? as usize;
        self.0[class] += 1;
        Some(T::CONVENTION.results[class][self.0[class] - 1])
    }
}

impl<T: Target> Selector<'_, T> {
    pub(super) fn assign_parameters(&mut self) {
        let params = &self.function.params;
        self.state.parameters.compute::<T>(params.len(), |index| (params[index].ty, params[index].pass));
        let has_result_address = params.first().is_some_and(|param| param.pass == Pass::ResultAddress);
        let first = self.function.first(self.function.entry());
        self.state.result_address = first.filter(|_| has_result_address && T::CONVENTION.returns_result_address);
    }

    /// How many registers of each class, and how many bytes of stack, the named parameters take.
    pub fn named_parameters(&self) -> ([usize; 2], u32) {
        (self.state.parameters.registers_used, self.state.parameters.stack_used)
    }

    /// Where a variadic function saves its argument registers.
    pub fn variadic_area(&mut self, size: u32) -> FrameSlot {
        let slots = &mut self.machine.slots;
        *self.state.variadic_area.get_or_insert_with(|| slots.local(size.into(), T::CONVENTION.stack_align))
    }

    pub(super) fn receive_parameters(&mut self) {
        let function = self.function;
        self.span = function.span;
        if let Some(area) = self.state.variadic_area {
            T::save_variadic_arguments(self, area);
        }
        for value in function.insts(function.entry()) {
            let Inst::Param(index) = function[value] else { break };
            if !self.is_wanted(value) {
                continue;
            }
            let ir::Param { ty, pass, .. } = function.params[index as usize];
            let to = self.result(value);
            match self.state.parameters.locations[index as usize] {
                Location::Register(from) => self.copy(to, from, ty),
                Location::Stack(offset) => {
                    let slot = self.incoming_slot(offset);
                    match pass {
                        Pass::Copy { .. } => self.emit(T::address_of(to, slot)),
                        _ if T::class_of(ty).is_some() => self.emit(T::load(to, slot, ty)),
                        _ => {
                            self.machine.slots.share(FrameSlot::from_u32(to.0), slot);
                            continue;
                        }
                    }
                    self.data(to).is_constant = true;
                }
            }
        }
    }

    fn assign_arguments(&mut self, arguments: &[Argument]) {
        let function = self.function;
        let argument = |index: usize| (function.ty(arguments[index].value), arguments[index].pass);
        self.state.arguments.compute::<T>(arguments.len(), argument);
    }

    /// Gives the registers that the call reads.
    fn pass_arguments(&mut self, call: Call) -> Units {
        let arguments = &self.function[call.arguments];
        if self.state.arguments.stack_used > 0 {
            self.machine.slots.outgoing = self.machine.slots.outgoing.max(self.state.arguments.stack_used);
            for (index, argument) in arguments.iter().enumerate() {
                if let Location::Stack(offset) = self.state.arguments.locations[index] {
                    let copied = if let Pass::Copy { size, .. } = argument.pass { Some(size) } else { None };
                    T::store_argument(self, offset, argument.value, copied);
                }
            }
        }
        let mut reads = 0;
        // Computed values go first, which frees their registers for the constants.
        for constants in [false, true] {
            for (index, argument) in arguments.iter().enumerate().rev() {
                if let Location::Register(reg) = self.state.arguments.locations[index]
                    && self.function[argument.value].is_floating() == constants
                {
                    self.move_into(reg, argument.value);
                    reads |= T::REGISTERS.units_of(reg);
                }
            }
        }
        if let (Some(reg), true) = (T::CONVENTION.float_count, call.flags.has(CallFlags::VARIADIC)) {
            self.emit(T::load_number(reg, self.state.arguments.registers_used[Class::Float as usize] as i32));
            reads |= T::REGISTERS.units_of(reg);
        }
        reads
    }

    pub(super) fn select_call(&mut self, value: Value, call: Call) {
        let function = self.function;
        self.assign_arguments(&function[call.arguments]);
        let reads = self.pass_arguments(call);
        let inst = T::call(self, call.callee, false);
        self.emit_call(inst, reads);
        if function.ty(value) == Ty::Void {
            return;
        }
        let mut registers = ResultRegisters::default();
        for index in 0..=u32::from(call.further_results) {
            let (ty, result) = match index {
                0 => (function.ty(value), Some(value).filter(|&value| self.is_wanted(value))),
                _ => (call.further_type, self.wanted_result(value, index)),
            };
            match (registers.next::<T>(ty), result) {
                (Some(from), Some(result)) => {
                    let to = self.result(result);
                    self.copy(to, from, ty);
                }
                (Some(_), None) => {}
                (None, result) => T::take_result(self, result),
            }
        }
    }

    /// The instruction that reads a further result of `source`, if anything needs it.
    pub(super) fn wanted_result(&self, source: Value, index: u32) -> Option<Value> {
        let function = self.function;
        std::iter::successors(function.next(source), |&value| function.next(value))
            .take_while(|&value| matches!(function[value], Inst::Result(..)))
            .find(|&value| function[value] == Inst::Result(source, index) && self.is_wanted(value))
    }

    /// Selects nothing, and says so, if the call needs this function's frame.
    pub(super) fn select_tail_call(&mut self, value: Value, call: Call) -> bool {
        self.assign_arguments(&self.function[call.arguments]);
        let ty = self.function.ty(value);
        let returns_alike = ty == Ty::Void || T::class_of(ty).is_some();
        if self.state.arguments.stack_used > 0 || self.state.result_address.is_some() || !returns_alike {
            return false;
        }
        (self.span, self.epoch) = (self.function.span(value), self.state.values[value.index()].epoch);
        let reads = self.pass_arguments(call);
        let inst = T::call(self, call.callee, true);
        self.push_with(Operation::Inst(inst), reads, 0);
        true
    }

    pub(super) fn select_return(&mut self, results: &[Argument]) {
        let mut registers = ResultRegisters::default();
        let mut reads = 0;
        let values = results.iter().map(|result| result.value);
        for value in values.clone().chain(self.state.result_address) {
            if let Some(reg) = registers.next::<T>(self.function.ty(value)) {
                self.move_into(reg, value);
                reads |= T::REGISTERS.units_of(reg);
            }
        }
        for value in values.rev().filter(|&value| T::class_of(self.function.ty(value)).is_none()) {
            T::give_result(self, value);
        }
        self.push_with(Operation::Inst(T::ret()), reads, 0);
    }
}
