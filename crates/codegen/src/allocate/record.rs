//! The global allocator's decisions, kept for people to look at.
//!
//! The recorder watches which registers become busy as each range is assigned. To tie the line of slots to the
//! finished code, it replaces each node's span with the node's number, which later stages carry along as any span.

use std::ops::Range;

use asm::{Piece, Role};
use base::Span;

use super::assign::Occupancy;
use super::ranges::Ranges;
use crate::machine::Machine;
use crate::{Options, Target, Units};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Home {
    Register(String),
    /// Spilled to the frame.
    Memory,
    /// A constant, which is made again where it is needed.
    Nowhere,
}

#[derive(Clone, Debug)]
pub struct LiveRange {
    /// The node that first gives it a value.
    pub definition: usize,
    /// Ascending stretches of slots. Node `n` reads in slot `2n` and writes in `2n + 1`.
    pub parts: Vec<(Range<usize>, Home)>,
}

/// Nodes are numbered on from one function to the next.
#[derive(Clone, Debug, Default)]
pub struct Allocation {
    /// Each node's own span.
    pub spans: Vec<Span>,
    pub ranges: Vec<LiveRange>,
}

/// The numbers of nodes count down from here, where no source reaches.
const FIRST_TAG: u32 = u32::MAX;

impl Allocation {
    /// The node that an instruction with this span came from. A prologue's comes from none.
    pub fn node_of(&self, span: Span) -> Option<usize> {
        Some((FIRST_TAG - span.0) as usize).filter(|&node| node < self.spans.len())
    }
}

#[derive(Default)]
pub struct Recorder {
    pub allocation: Allocation,
    first_node: usize,
    /// As it was before the latest range.
    busy: Vec<Units>,
}

impl Recorder {
    #[cold]
    pub(super) fn start<I>(&mut self, machine: &mut Machine<I>, occupancy: &Occupancy) {
        let spans = &mut self.allocation.spans;
        self.first_node = spans.len();
        for node in &mut machine.nodes {
            let tag = Span(FIRST_TAG - spans.len() as u32);
            spans.push(std::mem::replace(&mut node.span, tag));
        }
        self.busy.clone_from(&occupancy.busy);
    }

    /// Notes where a range that has just been assigned lives.
    #[cold]
    pub(super) fn note<T: Target>(
        &mut self,
        machine: &Machine<T::Inst>,
        ranges: &Ranges,
        occupancy: &Occupancy,
        number: usize,
    ) {
        let data = &machine.virtuals[number];
        let mut parts: Vec<(Range<usize>, Units)> = Vec::new();
        for slot in ranges.segments[number].iter().flat_map(|segment| segment.slots()) {
            let units = occupancy.busy[slot] & !std::mem::replace(&mut self.busy[slot], occupancy.busy[slot]);
            let slot = 2 * self.first_node + slot;
            match parts.last_mut() {
                Some((slots, last)) if slots.end == slot && *last == units => slots.end += 1,
                _ => parts.push((slot..slot + 1, units)),
            }
        }
        let home = |units| match register_name::<T>(units, T::widest_type(data.class)) {
            Some(name) => Home::Register(name),
            None if data.is_constant => Home::Nowhere,
            None => Home::Memory,
        };
        let definition = ranges.references(number).iter().find(|reference| reference.role != Role::Use);
        self.allocation.ranges.push(LiveRange {
            definition: self.first_node + definition.map_or(0, |reference| reference.node as usize),
            parts: parts.into_iter().map(|(slots, units)| (slots, home(units))).collect(),
        });
    }
}

/// The register that consists of these units, as an `asm` statement would spell it.
fn register_name<T: Target>(units: Units, ty: ir::Ty) -> Option<String> {
    let mut registers = T::REGISTERS.banks.into_iter().flatten();
    let reg = *registers.find(|&&reg| T::REGISTERS.units_of(reg) == units)?;
    let mut pieces = Vec::new();
    T::write_asm_operand(&T::asm_register(reg, ty), None, &Options::default(), &mut pieces);
    Some(pieces.into_iter().filter_map(|piece| if let Piece::Text(text) = piece { Some(text) } else { None }).collect())
}
