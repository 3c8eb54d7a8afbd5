//! Lays out the stack frame.
//!
//! From the caller's stack pointer (the canonical frame address) down: the return address, the saved frame pointer
//! and registers, variables in order of declaration, spills, and the arguments of calls.

use asm::{Anchor, AnchorKind, Reg};
use base::define_id;
use cranelift_entity::PrimaryMap;
use smallvec::SmallVec;

use crate::{Target, Units};

define_id!(
    /// A place in the frame. The IR's slots keep their numbers.
    FrameSlot,
    "frame"
);

impl FrameSlot {
    /// Stands for the slot in an address until the frame is laid out.
    pub fn anchor(self) -> Anchor {
        Anchor::pending(self.as_u32())
    }

    #[inline]
    pub fn of(anchor: Anchor) -> Option<FrameSlot> {
        match anchor.kind() {
            AnchorKind::Pending(index) => Some(FrameSlot::from_u32(index)),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug)]
enum Place {
    /// A variable that no instruction has named yet.
    Unused,
    Local {
        size: u64,
        align: u32,
    },
    /// At this offset from the canonical frame address.
    Fixed(i32),
    /// Just above the arguments of calls: where `alloca`'s memory starts.
    StackTop,
}

#[derive(Default)]
pub struct Slots {
    places: PrimaryMap<FrameSlot, Place>,
    /// The most stack that any call's arguments take, or its whole block.
    pub outgoing: u32,
    pub makes_calls: bool,
    /// The stack pointer moves while the function runs, or the function asks for its frame's address.
    pub needs_frame_pointer: bool,
    pub moves_stack_pointer: bool,
    pub homes_arguments: bool,
    /// The stack protector's word, which lies above the variables.
    pub guard: Option<FrameSlot>,
    /// The slots that come next, from the top down. The rest follow by number.
    pub order: Vec<FrameSlot>,
}

/// What decides the top of the frame.
pub struct FrameNeeds {
    /// The preserved registers to save, less the frame pointer.
    pub saved: SmallVec<[Reg; 16]>,
    pub uses_frame_pointer: bool,
    pub moves_stack_pointer: bool,
    pub makes_calls: bool,
    pub has_slots: bool,
    /// The argument registers are stored just below the arguments on the stack.
    pub homes_arguments: bool,
}

pub struct Header {
    /// From the canonical frame address to the first variable.
    pub size: u32,
    /// How far below that address the frame pointer points.
    pub frame_pointer: i32,
}

impl Slots {
    pub fn reset(&mut self, variables: usize, needs_frame_pointer: bool) {
        self.places.clear();
        self.order.clear();
        (0..variables).for_each(|_| _ = self.places.push(Place::Unused));
        (self.outgoing, self.makes_calls, self.moves_stack_pointer) = (0, false, false);
        (self.needs_frame_pointer, self.homes_arguments) = (needs_frame_pointer, false);
    }

    /// One that needs more alignment than the stack has was given extra room by legalising.
    #[inline]
    pub fn variable<T: Target>(&mut self, slot: ir::Slot, data: &ir::SlotData) -> FrameSlot {
        let slot = FrameSlot::from_u32(slot.as_u32());
        self.places[slot] = Place::Local { size: data.size, align: data.align.min(T::CONVENTION.stack_align) };
        slot
    }

    pub fn is_unused(&self, slot: ir::Slot) -> bool {
        matches!(self.places[FrameSlot::from_u32(slot.as_u32())], Place::Unused)
    }

    pub fn local(&mut self, size: u64, align: u32) -> FrameSlot {
        self.places.push(Place::Local { size, align })
    }

    /// The caller's memory, `offset` bytes above its stack pointer.
    pub fn incoming(&mut self, offset: i32) -> FrameSlot {
        self.places.push(Place::Fixed(offset))
    }

    /// Before the frame is laid out: the variables and spills, with their sizes.
    pub fn locals(&self) -> impl Iterator<Item = (FrameSlot, u64)> {
        self.places.iter().filter_map(|(slot, place)| match *place {
            Place::Local { size, .. } => Some((slot, size)),
            _ => None,
        })
    }

    /// Before the frame is laid out: where a slot lies in the caller's memory, if it does.
    pub fn incoming_offset(&self, slot: FrameSlot) -> Option<i32> {
        if let Place::Fixed(offset) = self.places[slot] { Some(offset) } else { None }
    }

    /// Makes `slot` another name for the place of `other`.
    pub fn share(&mut self, slot: FrameSlot, other: FrameSlot) {
        self.places[slot] = self.places[other];
    }

    /// From the canonical frame address, once the frame is laid out.
    pub fn offset(&self, slot: FrameSlot) -> i32 {
        let Place::Fixed(offset) = self.places[slot] else { unreachable!("a slot that is kept has been placed") };
        offset
    }

    pub fn stack_top(&mut self) -> FrameSlot {
        self.places.push(Place::StackTop)
    }

    /// Gives each slot its place, now that the registers to save are known.
    pub fn lay_out<T: Target>(&mut self, written: Units) -> Frame<'_> {
        let (registers, convention) = (&T::REGISTERS, &T::CONVENTION);
        let uses_frame_pointer = self.needs_frame_pointer;
        let to_save = written & registers.callee_saved;
        let is_saved = |&reg: &Reg| {
            registers.units_of(reg) & to_save != 0 && !(uses_frame_pointer && reg == registers.frame_pointer)
        };
        let saved: SmallVec<_> = match to_save {
            0 => SmallVec::new(),
            _ => registers.banks.into_iter().flatten().copied().filter(is_saved).collect(),
        };
        let Slots { moves_stack_pointer, makes_calls, homes_arguments, .. } = *self;
        let has_slots = self.places.values().any(|place| !matches!(place, Place::Unused));
        let needs =
            FrameNeeds { saved, uses_frame_pointer, moves_stack_pointer, makes_calls, has_slots, homes_arguments };
        let Header { size: header, frame_pointer } = T::frame_header(&needs);
        let header = u64::from(header);
        let mut depth = header;
        let mut settle = |place: &mut Place| {
            if let Place::Local { size, align } = *place {
                depth = (depth + size).next_multiple_of(align.into());
                *place = Place::Fixed(-(depth as i32));
            }
        };
        self.guard.iter().chain(&self.order).for_each(|&slot| settle(&mut self.places[slot]));
        self.places.values_mut().for_each(settle);
        let is_leaf = !makes_calls && !moves_stack_pointer && !convention.has_windows();
        let reserved = if convention.has_call_block { 0 } else { convention.stack_start };
        let outgoing = (reserved + self.outgoing).next_multiple_of(convention.stack_align);
        let size = match is_leaf && depth - header <= convention.red_zone.into() {
            true => header,
            false => (depth + u64::from(outgoing)).next_multiple_of(convention.stack_align.into()),
        };
        let base = match uses_frame_pointer {
            true => (registers.frame_pointer, frame_pointer),
            false => (registers.stack_pointer, size as i32),
        };
        Frame {
            places: &self.places,
            base,
            base_while_absent: (registers.stack_pointer, convention.return_address_size as i32),
            is_absent: false,
            stack_top: (registers.stack_pointer, outgoing as i32),
            needs,
            size: size as u32,
            allocated: (size - header) as u32,
            probe_loop: None,
        }
    }
}

pub struct Frame<'a> {
    places: &'a PrimaryMap<FrameSlot, Place>,
    /// A register, and how far the canonical frame address is above it.
    base: (Reg, i32),
    base_while_absent: (Reg, i32),
    /// The block being written runs without the prologue, and names only the caller's memory.
    pub(crate) is_absent: bool,
    stack_top: (Reg, i32),
    pub needs: FrameNeeds,
    /// From the canonical frame address to the stack pointer.
    pub size: u32,
    /// How much of that lies below the saved registers.
    pub allocated: u32,
    /// If the prologue should touch each page that it allocates, a label for its loop.
    pub probe_loop: Option<asm::Label>,
}

impl Frame<'_> {
    /// A slot's address, as a register and an offset.
    #[inline]
    pub fn address(&self, slot: FrameSlot) -> (Reg, i32) {
        match self.places[slot] {
            Place::Fixed(offset) if self.is_absent => (self.base_while_absent.0, self.base_while_absent.1 + offset),
            Place::Fixed(offset) => (self.base.0, self.base.1 + offset),
            Place::StackTop => self.stack_top,
            Place::Unused | Place::Local { .. } => unreachable!("a slot in use has been placed"),
        }
    }
}
