//! Delays the prologue, so that a quick way out of a function saves no registers.
//!
//! The prologue may start any block outside loops that dominates every block reachable from it. Before selection we
//! pick the lowest such block above all calls and frame accesses. Values that flow into it get new registers there,
//! so the code before can stay in the registers that it was given. The plan holds if allocation then leaves that
//! code with no spill and no preserved register.

use asm::Reg;
use cranelift_entity::EntityRef;
use ir::{Block, CallFlags, Dominators, Function, Inst, Intrinsic, Pass, Ty, Value};

use super::Selector;
use crate::machine::Machine;
use crate::{Flow, Target};

/// Marks the blocks that need no frame, and moves them to the end of the order of selection.
pub(super) fn plan<T: Target>(function: &Function, flow: &Flow, machine: &mut Machine<T::Inst>, order: &mut [Block]) {
    let Flow { cfg, loops, .. } = flow;
    let entry = function.entry();
    let is_plain = |param: &ir::Param| !matches!(param.pass, Pass::Copy { .. }) && param.ty != Ty::F80;
    if function.attributes.is_variadic || !function.params.iter().all(is_plain) || needs_frame::<T>(function, entry) {
        return;
    }
    let mut dominators = Dominators::default();
    dominators.compute(cfg, function.blocks.len());
    let demanding =
        cfg.order.iter().copied().filter(|&block| needs_frame::<T>(function, block) || loops.of(block).is_some());
    let Some(mut place) = demanding.reduce(|common, block| dominators.common(common, block)) else { return };
    let is_closed = |top: Block| {
        let stays_inside = |&block: &Block| cfg.successors(block).iter().all(|&to| dominators.dominates(top, to));
        loops.of(top).is_none() && dominators.subtree(top).iter().all(stays_inside)
    };
    for _ in 0..8 {
        if place == entry {
            return;
        }
        if is_closed(place) && function.blocks[place].symbol.is_none() {
            if function.blocks[place].frequency < 0.95 {
                machine.prologue = place;
                order
                    .iter()
                    .for_each(|&block| machine.blocks[block].is_frameless = !dominators.dominates(place, block));
                order.sort_by_key(|&block| machine.blocks[block].is_frameless);
            }
            return;
        }
        place = dominators.parent(place);
    }
}

fn needs_frame<T: Target>(function: &Function, block: Block) -> bool {
    function.insts(block).any(|value| {
        let mut uses_slot = false;
        function.for_each_operand(value, |operand| uses_slot |= matches!(function[operand], Inst::Slot(_)));
        uses_slot
            || match function[value] {
                Inst::Call(call) => !call.flags.has(CallFlags::TAIL) || T::CONVENTION.has_call_block,
                Inst::Intrinsic(intrinsic, _) => intrinsic != Intrinsic::Prefetch,
                Inst::Alloca { .. } | Inst::Asm(_) | Inst::AsmGoto { .. } | Inst::ThreadLocal { .. } => true,
                _ => function.ty(value) == Ty::F80,
            }
    })
}

impl<T: Target> Selector<'_, T> {
    /// At the start of the prologue's block: copies each value from before it into the register that its users know.
    pub(super) fn separate_frameless_values(&mut self) {
        let function = self.function;
        let frameless = self.flow.cfg.order.iter().filter(|&&block| self.machine.blocks[block].is_frameless);
        let live: Vec<Value> =
            frameless.flat_map(|&block| function.insts(block)).filter(|&value| self.is_wanted(value)).collect();
        // A parameter in a block can be loaded again at no cost to the code before.
        for value in
            live.into_iter().filter(|&it| !(T::CONVENTION.has_call_block && matches!(function[it], Inst::Param(_))))
        {
            let inside = std::mem::replace(&mut self.state.values[value.index()].home, Reg::NONE);
            let outside = self.shared_reg(value);
            self.data(inside).is_separate = true;
            self.copy(inside, outside, function.ty(value));
        }
    }
}
