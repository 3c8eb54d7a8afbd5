//! Calls under a convention that passes nothing in registers: the caller makes room for a block, which holds the
//! results and then the arguments, each at the start of its own words.

use ir::{Argument, Call, Inst, Pass, Ty, Value};

use super::Selector;
use crate::{CallKind, Target};

/// The room for results of these types.
pub(super) fn room_for<T: Target>(results: impl Iterator<Item = Ty>) -> u32 {
    results.map(|ty| ty.bytes().next_multiple_of(T::CONVENTION.word)).sum()
}

/// Where the result with this index lies.
fn result_offset<T: Target>(index: u32) -> i32 {
    (T::CONVENTION.stack_start + index * T::CONVENTION.word) as i32
}

impl<T: Target> Selector<'_, T> {
    /// With a frame pointer, each call moves the stack pointer for its own block, as one would by hand. Otherwise the
    /// frame has room for the largest.
    pub(super) fn select_call_with_block(&mut self, value: Value, call: Call) {
        if T::call_helper(self, value, call) {
            return self.machine.slots.makes_calls = true;
        }
        let function = self.function;
        let (arguments, first) = (&function[call.arguments], function.ty(value));
        let types = std::iter::once(first).chain((0..call.further_results).map(|_| call.further_type));
        let used = self.assign_arguments(arguments, room_for::<T>(types.clone()));
        let size = T::CONVENTION.stack_start + used;
        if self.options.omit_frame_pointer {
            self.machine.slots.outgoing = self.machine.slots.outgoing.max(size);
        } else {
            T::move_stack_pointer(self, -(size as i32));
        }
        self.store_arguments(arguments);
        let inst = T::call(self, call.callee, CallKind::Plain);
        self.emit_call(inst, 0);
        if let Some(&Argument { value: address, pass: Pass::ResultAddress { size } }) = arguments.first() {
            T::fetch_result(self, result_offset::<T>(0), address, Some(size));
        }
        // Unoptimised code fetches a result even if nothing uses it, which shows that there is one.
        if first != Ty::Void && (self.is_wanted(value) || !self.options.optimise) {
            T::fetch_result(self, result_offset::<T>(0), value, None);
        }
        for index in 1..=u32::from(call.further_results) {
            if let Some(result) = self.wanted_result(value, index) {
                T::fetch_result(self, result_offset::<T>(index), result, None);
            }
        }
        if !self.options.omit_frame_pointer {
            T::move_stack_pointer(self, size as i32);
        }
    }

    pub(super) fn store_results(&mut self, results: &[Argument]) {
        for (index, &Argument { value, .. }) in (0..).zip(results) {
            if self.function[value] != Inst::Undefined {
                let (from, to) = (self.reg(value), self.incoming_slot(result_offset::<T>(index)));
                self.emit(T::store(to, from, self.function.ty(value)));
            }
        }
    }

    /// If `store` gives a variable its first value from a parameter, makes the parameter's place the variable's, and
    /// so leaves nothing to do.
    pub fn adopts_parameter(&mut self, store: Value) -> bool {
        let function = self.function;
        let Inst::Store { address, offset: 0, value, .. } = function[store] else { return false };
        let (Inst::Slot(slot), Inst::Param(index)) = (function[address], function[value]) else { return false };
        let fills_slot = function.slots[slot].size == function.ty(value).bytes().into()
            && function.slots[slot].align <= T::CONVENTION.word
            && function.params[index as usize].pass == Pass::Direct;
        let leaves_slot = |earlier: Value| match function[earlier] {
            Inst::Store { address: other, .. } => other != address && matches!(function[other], Inst::Slot(_)),
            inst => !inst.has_effect(),
        };
        let is_first = || std::iter::successors(function.previous(store), |&it| function.previous(it)).all(leaves_slot);
        if !(fills_slot && self.block == function.entry() && self.has_one_use(value) && is_first()) {
            return false;
        }
        let Some(place) = self.parameter_slot(index) else { return false };
        let variable = self.variable(slot);
        self.machine.slots.share(variable, place);
        true
    }
}
