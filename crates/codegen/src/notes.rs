//! Notes for debug data: where the spans of a finished listing change, and where the variables lie.

use asm::{Item, Listing};
use base::Span;
use base::debug::{Mark, SlotPlace};
use ir::{Block, Function};

use crate::frame::Slots;
use crate::machine::{Exit, Machine};
use crate::{FrameSlot, Target};

/// The listing is left with spans that are places in the source, even for inlined code.
pub fn mark_spans<I>(function: &Function, listing: &mut Listing<I>) {
    let (notes, mut last) = (&mut listing.notes, function.span);
    notes.inlining.clone_from(&function.inlining);
    notes.marks.clear();
    notes.marks.push(Mark { at: 0, span: last });
    for (at, item) in (0..).zip(&mut listing.items) {
        if let Item::Inst(_, span) | Item::Inline(_, span) = item {
            if *span != last && *span != Span::NONE {
                last = *span;
                notes.marks.push(Mark { at, span: last });
            }
            *span = function.inlining.origin(*span).0;
        }
    }
}

/// Makes the last epilogue the code of the closing brace, where a debugger can stop and see the variables once more.
/// An earlier one stays with its `return`, since a breakpoint on a line takes just the first code that it has.
pub fn leave_at_brace<I>(function: &Function, order: &[Block], machine: &mut Machine<I>) {
    let last = order.iter().map(|&block| &machine.blocks[block]).rfind(|block| matches!(block.exit, Exit::Return));
    if let Some(block) = last {
        machine.nodes[block.nodes.end - 1].span = function.end;
    }
}

/// Gives each of the IR's slots room in the frame, even if no instruction names it.
pub fn keep_slots<T: Target>(function: &Function, slots: &mut Slots) {
    for (slot, data) in &function.slots {
        if slots.is_unused(slot) {
            slots.variable::<T>(slot, data);
        }
    }
}

pub fn place_slots<T: Target>(function: &Function, slots: &Slots, listing: &mut Listing<T::Inst>) {
    listing.notes.slots.clear();
    listing.notes.slots.extend(function.slots.iter().map(|(slot, data)| SlotPlace {
        offset: slots.offset(FrameSlot::from_u32(slot.as_u32())),
        align: if data.align > T::CONVENTION.stack_align { data.align } else { 1 },
    }));
}
