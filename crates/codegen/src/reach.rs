//! For a target whose instructions hold only short offsets: puts the busiest slots within reach.
//!
//! They go next to the stack pointer. If too much is then left out of reach, the arguments above all, a frame pointer
//! pays for itself, and they go next to that.

use cranelift_entity::SecondaryMap;
use ir::Block;

use crate::machine::Machine;
use crate::{FrameSlot, Operation, Target};

/// Saving, setting and restoring the frame pointer, in accesses that are out of reach.
const FRAME_POINTER_COST: f32 = 3.0;

pub fn arrange<T: Target>(machine: &mut Machine<T::Inst>, order: &[Block], reach: u32) {
    let mut uses = SecondaryMap::<FrameSlot, f32>::new();
    for data in order.iter().map(|&block| &machine.blocks[block]).filter(|data| !data.is_frameless) {
        for node in &machine.nodes[data.nodes.clone()] {
            if let Operation::Inst(inst) = &node.operation
                && let Some(slot) = T::slot_of(inst)
            {
                uses[slot] += data.frequency;
            }
        }
    }
    let slots = &mut machine.slots;
    let mut locals: Vec<_> = slots.locals().collect();
    locals.sort_by(|a, b| (uses[b.0] / b.1.max(8) as f32).total_cmp(&(uses[a.0] / a.1.max(8) as f32)));
    let missed = |mut distance: u64| {
        let is_beyond = |&&(_, size): &&(FrameSlot, u64)| {
            distance += size.next_multiple_of(T::CONVENTION.word.into());
            distance > reach.into()
        };
        (locals.iter().filter(is_beyond).map(|&(slot, _)| uses[slot]).sum::<f32>(), distance)
    };
    let ((below, size), (above, _)) = (missed(slots.outgoing.into()), missed(0));
    let is_far =
        |&(slot, _): &(FrameSlot, &f32)| slots.incoming_offset(slot).is_some_and(|it| size + it as u64 >= reach.into());
    let arguments: f32 = uses.iter().filter(is_far).map(|(_, uses)| uses).sum();
    slots.needs_frame_pointer |=
        below + arguments > above + FRAME_POINTER_COST * machine.blocks[machine.prologue].frequency;
    if !slots.needs_frame_pointer {
        locals.reverse();
    }
    slots.order.extend(locals.into_iter().map(|(slot, _)| slot));
}
