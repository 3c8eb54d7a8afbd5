//! Arguments, parameters and results, placed by the target's [`Convention`](crate::Convention).

use asm::Reg;
use cranelift_entity::EntityRef;
use ir::{Argument, Call, CallFlags, Inst, Pass, Ty, Value};

use super::{Selector, call_block};
use crate::agreement::{Place, Space};
use crate::target::RegisterLists;
use crate::{CallKind, Class, Convention, FrameSlot, Operation, Target, Units};

#[derive(Clone, Copy)]
enum Location {
    Register(Reg),
    /// An offset from the caller's stack pointer.
    Stack(i32),
}

/// Hands out registers from a convention's lists.
#[derive(Clone, Copy, Default)]
struct Taken(Units);

fn list_for<T: Target>(lists: &RegisterLists, ty: Ty) -> &'static [Reg] {
    match T::class_of(ty) {
        Some(Class::Int) => lists[0],
        Some(Class::Float) => lists[if ty == Ty::F32 { 1 } else { 2 }],
        None => &[],
    }
}

impl Taken {
    fn is_free<T: Target>(self, reg: Reg) -> bool {
        T::REGISTERS.units_of(reg) & self.0 == 0
    }

    #[inline]
    fn next<T: Target>(&mut self, list: &[Reg]) -> Option<Reg> {
        list.iter().copied().find(|&reg| self.is_free::<T>(reg)).inspect(|&reg| self.0 |= T::REGISTERS.units_of(reg))
    }

    fn count<T: Target>(self, list: &[Reg]) -> usize {
        list.iter().filter(|&&reg| !self.is_free::<T>(reg)).count()
    }
}

/// The callee's name for one of its caller's registers.
fn in_callee<T: Target>(reg: Reg) -> Reg {
    let is_shared = T::REGISTERS.units_of(reg) & T::REGISTERS.bank_units[Class::Int as usize] != 0;
    Reg(reg.0 + if is_shared { T::CONVENTION.window_shift } else { 0 })
}

/// Where each argument of one call goes.
#[derive(Default)]
pub(super) struct Assignment {
    locations: Vec<Location>,
    taken: Taken,
    stack_used: u32,
}

impl Assignment {
    /// The first `reserved` bytes of the stack hold results.
    fn compute<T: Target>(&mut self, count: usize, reserved: u32, argument: impl Fn(usize) -> (Ty, Pass)) {
        self.locations.clear();
        (self.taken, self.stack_used) = (Taken::default(), reserved);
        while self.locations.len() < count {
            let index = self.locations.len();
            match (argument(index), T::CONVENTION.result_address_at) {
                ((_, Pass::ResultAddress { size }), _) if T::CONVENTION.has_call_block => self.on_stack::<T>(size, 1),
                ((_, Pass::ResultAddress { .. }), Some(offset)) => self.locations.push(Location::Stack(offset)),
                ((_, Pass::Copy { size, align_log2 }), _) => self.on_stack::<T>(size, 1 << align_log2),
                ((_, Pass::Pieces { count, align_log2 }), _) => {
                    let types = (index..index + usize::from(count)).map(|piece| argument(piece).0);
                    self.together::<T>(types, T::CONVENTION.argument_align.min(1 << align_log2));
                }
                ((ty, _), _) => self.single::<T>(ty, ty.bytes().next_power_of_two()),
            }
        }
    }

    #[inline]
    fn compute_parameters<T: Target>(&mut self, function: &ir::Function) {
        let (params, results) = (&function.params, function.results.iter().copied());
        let reserved = if T::CONVENTION.has_call_block { call_block::room_for::<T>(results) } else { 0 };
        self.compute::<T>(params.len(), reserved, |index| (params[index].ty, params[index].pass));
    }

    #[inline]
    fn single<T: Target>(&mut self, ty: Ty, align: u32) {
        let list = list_for::<T>(&T::CONVENTION.arguments, ty);
        match self.taken.next::<T>(list) {
            Some(reg) => self.locations.push(Location::Register(reg)),
            None => {
                // No later, narrower value may fill a gap that is left.
                self.taken.0 |= T::REGISTERS.units_of_all(list);
                self.on_stack::<T>(ty.bytes(), align);
            }
        }
    }

    /// Places the pieces of one aggregate: all in registers or all on the stack, unless the convention splits them.
    fn together<T: Target>(&mut self, types: impl Iterator<Item = Ty> + Clone, align: u32) {
        let (convention, before) = (&T::CONVENTION, self.taken);
        let list_of = |ty| list_for::<T>(&convention.arguments, ty);
        let list = types.clone().next().map_or(&[][..], list_of);
        let mut fits = types.clone().all(|ty| self.taken.next::<T>(list_of(ty)).is_some());
        self.taken = before;
        if convention.splits_arguments {
            // They need registers in a row, from an even one if they are aligned to two words.
            let (count, is_words) = (types.clone().count(), list == convention.arguments[0]);
            let step = if is_words { (align / convention.word).max(1) as usize } else { 1 };
            let may_split = is_words && self.stack_used == 0;
            let has_room = |&start: &usize| {
                (may_split || start + count <= list.len())
                    && list[start..].iter().take(count).all(|&reg| before.is_free::<T>(reg))
            };
            let start = (0..list.len()).step_by(step).find(has_room);
            let skipped = T::REGISTERS.units_of_all(&list[..start.unwrap_or(list.len())]) & !before.0;
            self.taken.0 |= skipped;
            fits = start.is_some();
            if fits {
                types.for_each(|ty| self.single::<T>(ty, 1));
                return self.taken.0 &= !if is_words { 0 } else { skipped };
            }
        }
        if fits {
            return types.for_each(|ty| self.single::<T>(ty, 1));
        }
        self.stack_used = self.stack_used.next_multiple_of(align);
        types.for_each(|ty| self.on_stack::<T>(ty.bytes(), 1));
        self.stack_used = self.stack_used.next_multiple_of(align);
    }

    fn on_stack<T: Target>(&mut self, size: u32, align: u32) {
        let offset = self.stack_used.next_multiple_of(align.min(T::CONVENTION.argument_align));
        self.locations.push(Location::Stack((T::CONVENTION.stack_start + offset) as i32));
        self.stack_used = offset + size.next_multiple_of(T::CONVENTION.word);
    }
}

/// The place on the stack of the argument in this integer register.
fn argument_home<T: Target>(index: usize) -> i32 {
    let Convention { stack_start, word, arguments, .. } = T::CONVENTION;
    stack_start as i32 - (arguments[0].len() - index) as i32 * word as i32
}

impl<T: Target> Selector<'_, T> {
    pub(super) fn assign_parameters(&mut self) {
        let params = &self.function.params;
        self.state.parameters.compute_parameters::<T>(self.function);
        let has_result_address = params.first().is_some_and(|param| matches!(param.pass, Pass::ResultAddress { .. }));
        let first = self.function.first(self.function.entry());
        self.state.result_address = first.filter(|_| has_result_address && T::CONVENTION.returns_result_address);
    }

    /// How many registers of each class, and how many bytes of stack, the named parameters take.
    pub fn named_parameters(&self) -> ([usize; 2], u32) {
        let Assignment { taken, stack_used, .. } = self.state.parameters;
        ([0, 2].map(|list| taken.count::<T>(T::CONVENTION.arguments[list])), stack_used)
    }

    /// For a `va_list` that is a pointer: the first unnamed argument. Those in registers are stored on entry, so
    /// that all lie in a row.
    pub(super) fn first_unnamed_argument(&mut self) -> FrameSlot {
        let ([used, _], stack_used) = self.named_parameters();
        self.machine.slots.homes_arguments = used < T::CONVENTION.arguments[0].len();
        self.incoming_slot(argument_home::<T>(used) + stack_used as i32)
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
        if self.machine.slots.homes_arguments {
            for (index, &reg) in T::CONVENTION.arguments[0].iter().enumerate().skip(self.named_parameters().0[0]) {
                let home = self.incoming_slot(argument_home::<T>(index));
                self.emit(T::store(home, in_callee::<T>(reg), function.pointer));
            }
        }
        for value in function.insts(function.entry()) {
            let Inst::Param(index) = function[value] else { break };
            if !self.is_wanted(value) {
                continue;
            }
            let ir::Param { ty, pass, .. } = function.params[index as usize];
            let to = self.result(value);
            match self.state.parameters.locations[index as usize] {
                Location::Register(from) => self.copy(to, in_callee::<T>(from), ty),
                Location::Stack(offset) => {
                    let slot = self.incoming_slot(offset);
                    match pass {
                        Pass::Copy { .. } => self.emit(T::address_of(to, slot)),
                        Pass::ResultAddress { .. } if T::CONVENTION.has_call_block => {
                            self.emit(T::address_of(to, slot))
                        }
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

    /// The place of a parameter that is passed on the stack.
    pub(super) fn parameter_slot(&mut self, index: u32) -> Option<FrameSlot> {
        let Location::Stack(offset) = self.state.parameters.locations[index as usize] else { return None };
        Some(self.incoming_slot(offset))
    }

    /// Gives the bytes of stack that they take, with the `reserved` ones before them.
    pub(super) fn assign_arguments(&mut self, arguments: &[Argument], reserved: u32) -> u32 {
        let function = self.function;
        let argument = |index: usize| (function.ty(arguments[index].value), arguments[index].pass);
        self.state.arguments.compute::<T>(arguments.len(), reserved, argument);
        self.state.arguments.stack_used
    }

    pub(super) fn store_arguments(&mut self, arguments: &[Argument]) {
        for (index, argument) in arguments.iter().enumerate() {
            let Location::Stack(offset) = self.state.arguments.locations[index] else { continue };
            match argument.pass {
                Pass::ResultAddress { .. } if T::CONVENTION.has_call_block => {}
                Pass::Copy { size, .. } => T::store_argument(self, offset, argument.value, Some(size)),
                _ => T::store_argument(self, offset, argument.value, None),
            }
        }
    }

    /// Gives the registers that the call reads.
    fn pass_arguments(&mut self, call: Call) -> Units {
        let arguments = &self.function[call.arguments];
        if self.state.arguments.stack_used > 0 || T::CONVENTION.result_address_at.is_some() {
            self.machine.slots.outgoing = self.machine.slots.outgoing.max(self.state.arguments.stack_used);
            self.store_arguments(arguments);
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
            self.emit(T::load_number(reg, self.state.arguments.taken.count::<T>(T::CONVENTION.arguments[2]) as i32));
            reads |= T::REGISTERS.units_of(reg);
        }
        reads
    }

    pub(super) fn select_call(&mut self, value: Value, call: Call) {
        if T::CONVENTION.has_call_block {
            return self.select_call_with_block(value, call);
        }
        let function = self.function;
        self.assign_arguments(&function[call.arguments], 0);
        let reads = self.pass_arguments(call);
        let kind = match function[call.arguments].first().map(|argument| argument.pass) {
            Some(Pass::ResultAddress { size }) => CallKind::WithResultAddress(size),
            _ => CallKind::Plain,
        };
        let inst = T::call(self, call.callee, kind);
        self.emit_call(inst, reads);
        if function.ty(value) == Ty::Void {
            return;
        }
        let mut registers = Taken::default();
        for index in 0..=u32::from(call.further_results) {
            let (ty, result) = match index {
                0 => (function.ty(value), Some(value).filter(|&value| self.is_wanted(value))),
                _ => (call.further_type, self.wanted_result(value, index)),
            };
            match (registers.next::<T>(list_for::<T>(&T::CONVENTION.results, ty)), result) {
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
        self.assign_arguments(&self.function[call.arguments], 0);
        let ty = self.function.ty(value);
        let returns_alike =
            !T::CONVENTION.has_windows() && (ty == Ty::Void || !list_for::<T>(&T::CONVENTION.results, ty).is_empty());
        if self.state.arguments.stack_used > 0 || self.state.result_address.is_some() || !returns_alike {
            return false;
        }
        (self.span, self.epoch) = (self.function.span(value), self.state.values[value.index()].epoch);
        let reads = self.pass_arguments(call);
        let inst = T::call(self, call.callee, CallKind::Tail);
        self.push_with(Operation::Inst(inst), reads, 0);
        true
    }

    pub(super) fn select_return(&mut self, results: &[Argument]) {
        if T::CONVENTION.has_call_block {
            self.store_results(results);
            return self.push(Operation::Inst(T::ret(false)));
        }
        let mut registers = Taken::default();
        let mut reads = 0;
        let function = self.function;
        let list_of = |value| list_for::<T>(&T::CONVENTION.results, function.ty(value));
        let values = results.iter().map(|result| result.value);
        for value in values.clone().chain(self.state.result_address) {
            if let Some(reg) = registers.next::<T>(list_of(value)).map(in_callee::<T>) {
                self.move_into(reg, value);
                reads |= T::REGISTERS.units_of(reg);
            }
        }
        for value in values.rev().filter(|&value| list_of(value).is_empty()) {
            T::give_result(self, value);
        }
        self.push_with(Operation::Inst(T::ret(self.state.result_address.is_some())), reads, 0);
    }
}

/// The bytes that hold a legalised function's arguments.
pub(crate) fn parameter_places<T: Target>(function: &ir::Function) -> Vec<Place> {
    let (mut assignment, mut places) = (Assignment::default(), Vec::new());
    assignment.compute_parameters::<T>(function);
    for (&location, &ir::Param { ty, pass, .. }) in assignment.locations.iter().zip(&function.params) {
        let size = if let Pass::Copy { size, .. } = pass { size } else { ty.bytes() };
        match location {
            _ if T::CONVENTION.has_call_block && matches!(pass, Pass::ResultAddress { .. }) => {}
            Location::Register(reg) => places.extend(Place::in_register::<T>(reg, size)),
            Location::Stack(offset) => places.push(Place { space: Space::Stack, start: offset.into(), size }),
        }
    }
    places
}

/// The bytes that hold a legalised function's result.
pub(crate) fn result_places<T: Target>(function: &ir::Function) -> Vec<Place> {
    let (convention, mut registers, mut places) = (&T::CONVENTION, Taken::default(), Vec::new());
    if let Some(Pass::ResultAddress { size }) = function.params.first().map(|param| param.pass) {
        places.push(Place { space: Space::ResultMemory, start: 0, size });
    }
    for (index, &ty) in (0..).zip(&function.results) {
        match registers.next::<T>(list_for::<T>(&convention.results, ty)) {
            Some(reg) => places.extend(Place::in_register::<T>(reg, ty.bytes())),
            None if convention.has_call_block => places.push(Place {
                space: Space::ResultMemory,
                start: index * i64::from(convention.word),
                size: ty.bytes(),
            }),
            None => places.push(Place { space: Space::OtherResult, start: index, size: 1 }),
        }
    }
    places
}
