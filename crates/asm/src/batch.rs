//! The fast path: listings to bytes, with no access to names or to the rest of the unit.
//!
//! A function's own labels are settled here. What it needs of the unit stays as relocations against symbols, and its
//! constants and jump tables travel beside the code until [`crate::build`] finds them a place.

use std::mem;
use std::ops::Range;

use base::Symbol;
use base::debug::{Mark, Notes};
use link::elf::RelocationType;

use crate::code::{Position, Reference};
use crate::frame::{push_advance, push_rule};
use crate::{Anchor, AnchorKind, Cfi, Code, Isa, Item, Label, Listing};

/// Consecutive functions of one unit, encoded. The object does not depend on how they are split into batches.
pub struct Batch<I> {
    pub(crate) code: Vec<u8>,
    pub(crate) functions: Vec<Function>,
    pub(crate) fields: Vec<OpenField>,
    pub(crate) locals: Vec<Local>,
    /// The targets of jump tables, as offsets in their functions.
    pub(crate) targets: Vec<u32>,
    pub(crate) frames: Vec<u8>,
    /// For debug data: one for each function, or none.
    pub(crate) notes: Vec<Notes>,
    /// Functions with inline assembly, which needs names.
    pub(crate) typed: Vec<Listing<I>>,
}

/// A function's ranges in the batch's arrays.
pub(crate) struct Function {
    pub symbol: Symbol,
    pub align_log2: u8,
    pub code: Range<u32>,
    pub fields: Range<u32>,
    pub locals: Range<u32>,
    pub frame: Range<u32>,
}

/// A relocation, at an offset in its function. A pending anchor is an index among the function's locals.
pub(crate) struct OpenField {
    pub offset: u32,
    pub kind: RelocationType,
    pub anchor: Anchor,
    pub addend: i32,
}

/// Something of one function that needs an address in the object.
pub(crate) enum Local {
    Constant {
        size: u8,
        bits: u128,
    },
    JumpTable {
        targets: Range<u32>,
        relative: bool,
    },
    /// An offset in the function, and the symbol that it defines.
    Place(u32, Option<Symbol>),
}

impl<I> Default for Batch<I> {
    fn default() -> Self {
        let (code, functions, fields, locals, targets, frames, notes, typed) = Default::default();
        Batch { code, functions, fields, locals, targets, frames, notes, typed }
    }
}

impl<I> Batch<I> {
    pub fn is_empty(&self) -> bool {
        self.functions.is_empty() && self.typed.is_empty()
    }
}

#[derive(Clone, Copy)]
enum LabelPlace {
    Unset,
    Code(Position),
    Local(u32),
}

/// Scratch space for encoding; one for each thread.
#[derive(Default)]
pub struct Encoder {
    code: Code,
    labels: Vec<LabelPlace>,
    symbols: Vec<(Position, Symbol)>,
    rules: Vec<(Position, Cfi)>,
    /// Where each of the listing's marks is, and then its end.
    marks: Vec<Position>,
}

impl Encoder {
    /// Adds a function to `batch`. A listing with inline assembly is taken whole, which leaves an empty one.
    pub fn encode<T: Isa>(&mut self, isa: &T, listing: &mut Listing<T::Inst>, batch: &mut Batch<T::Inst>) {
        if !listing.inline.is_empty() {
            return batch.typed.push(mem::take(listing));
        }
        let facts = isa.facts();
        let align_log2 = self.encode_items(isa, listing);
        let labels = &self.labels;
        self.code.aim(|anchor| match anchor.kind() {
            AnchorKind::Label(label) => Some(position_of(labels, label)),
            _ => None,
        });
        self.code.relax(0, facts);

        let padded = batch.code.len().next_multiple_of(1 << align_log2);
        if padded > batch.code.len() {
            let end = batch.code.len();
            batch.code.resize(padded, 0);
            (facts.machine.fill_code)(&mut batch.code[end..]);
        }
        let (first_field, first_local, first_rule) = (batch.fields.len(), batch.locals.len(), batch.frames.len());
        self.add_locals(listing, batch);
        let refer = |offset: u64, Reference { kind, mut anchor, addend, .. }| {
            if let AnchorKind::Label(label) = anchor.kind() {
                anchor = Anchor::pending(self.local_for(label, &mut batch.locals, first_local));
            }
            batch.fields.push(OpenField { offset: offset as u32, kind, anchor, addend });
        };
        self.code.write(facts, &mut batch.code, refer, |_, _, _| unreachable!("listings hold no spaces"));
        let mut reached = 0;
        for &(position, rule) in &self.rules {
            let address = self.code.address(position);
            push_advance(&mut batch.frames, address - mem::replace(&mut reached, address), facts);
            push_rule(&mut batch.frames, rule, facts);
        }
        if !listing.notes.marks.is_empty() {
            batch.notes.push(placed_notes(&listing.notes, &self.marks, &self.code, 0));
        }
        batch.functions.push(Function {
            symbol: listing.symbol,
            align_log2,
            code: padded as u32..batch.code.len() as u32,
            fields: first_field as u32..batch.fields.len() as u32,
            locals: first_local as u32..batch.locals.len() as u32,
            frame: first_rule as u32..batch.frames.len() as u32,
        });
    }

    /// Returns the alignment that the function needs.
    fn encode_items<T: Isa>(&mut self, isa: &T, listing: &Listing<T::Inst>) -> u8 {
        self.code.clear();
        self.marks.clear();
        self.symbols.clear();
        self.rules.clear();
        self.labels.clear();
        self.labels.resize(listing.label_count as usize, LabelPlace::Unset);
        let mut align_log2 = listing.align_log2;
        let mut start = 0;
        for end in listing.notes.marks.iter().map(|mark| mark.at as usize).chain([listing.items.len()]) {
            self.encode_run(isa, &listing.items[mem::replace(&mut start, end)..end], &mut align_log2);
            self.marks.push(self.code.position());
        }
        align_log2
    }

    #[inline(always)]
    fn encode_run<T: Isa>(&mut self, isa: &T, items: &[Item<T::Inst>], align_log2: &mut u8) {
        let code = &mut self.code;
        for item in items {
            match *item {
                Item::Inst(ref inst, _) => isa.encode(inst, code),
                Item::Label(label) => self.labels[label.as_u32() as usize] = LabelPlace::Code(code.position()),
                Item::Symbol(symbol) => self.symbols.push((code.position(), symbol)),
                Item::Align { log2, max_skip } => {
                    *align_log2 = log2.max(*align_log2);
                    code.align(log2, max_skip.into(), None);
                }
                Item::Cfi(rule) => self.rules.push((code.position(), rule)),
                Item::Inline(..) => unreachable!("such a listing is kept typed"),
            }
        }
    }

    fn offset_of(&self, label: Label) -> u32 {
        self.code.address(position_of(&self.labels, label)) as u32
    }

    fn add_locals<I>(&mut self, listing: &Listing<I>, batch: &mut Batch<I>) {
        let data_labels =
            listing.constants.iter().map(|it| it.label).chain(listing.jump_tables.iter().map(|it| it.label));
        for (index, label) in data_labels.enumerate() {
            self.labels[label.as_u32() as usize] = LabelPlace::Local(index as u32);
        }
        batch.locals.extend(listing.constants.iter().map(|it| Local::Constant { size: it.size, bits: it.bits }));
        for table in &listing.jump_tables {
            let first = batch.targets.len() as u32;
            batch.targets.extend(table.targets.iter().map(|&label| self.offset_of(label)));
            batch
                .locals
                .push(Local::JumpTable { targets: first..batch.targets.len() as u32, relative: table.relative });
        }
        let symbols = self.symbols.iter();
        batch
            .locals
            .extend(symbols.map(|&(position, symbol)| Local::Place(self.code.address(position) as u32, Some(symbol))));
    }

    /// The index, from `first`, of a local for a label that something other than a branch mentions.
    fn local_for(&self, label: Label, locals: &mut Vec<Local>, first: usize) -> u32 {
        if let LabelPlace::Local(index) = self.labels[label.as_u32() as usize] {
            return index;
        }
        locals.push(Local::Place(self.offset_of(label), None));
        (locals.len() - 1 - first) as u32
    }
}

/// The notes with their marks at `positions`, as offsets from the address `start` of relaxed code.
pub(crate) fn placed_notes(notes: &Notes, positions: &[Position], code: &Code, start: u64) -> Notes {
    let place = |(mark, &position): (&Mark, &Position)| Mark { at: (code.address(position) - start) as u32, ..*mark };
    let marks = notes.marks.iter().zip(positions).map(place).collect();
    Notes { marks, inlining: notes.inlining.clone(), slots: notes.slots.clone() }
}

#[inline]
fn position_of(labels: &[LabelPlace], label: Label) -> Position {
    match labels[label.as_u32() as usize] {
        LabelPlace::Code(position) => position,
        _ => panic!("{label} is used but not placed in the code"),
    }
}
