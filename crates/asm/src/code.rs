//! Code under construction, and branch relaxation.
//!
//! Bytes of known size go into one buffer. Whatever has a size that depends on addresses (a branch, padding) takes no
//! room there and is listed as a *gap*. A [`Position`] counts the bytes and the gaps before it, so it stays valid
//! while gaps grow, and relaxation visits only the gaps.
//!
//! Branches start short and only grow, so passes end. Real code settles in two or three; a chain of branches that
//! each push the next out of reach is cut off by making the rest long, which keeps the time linear.

use std::ops::Range;

use link::elf::RelocationType;

use crate::{Anchor, Facts};

const MOST_PASSES: u32 = 24;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Position {
    pub offset: u32,
    pub gaps: u32,
}

/// A field that needs `anchor + addend`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reference {
    pub position: Position,
    pub kind: RelocationType,
    pub anchor: Anchor,
    pub addend: i32,
}

#[derive(Clone, Copy)]
enum Gap {
    /// `target` is known if the anchor lies in this code.
    Branch { number: u8, is_long: bool, anchor: Anchor, target: Option<Position> },
    /// Without a `fill`, the padding is instructions.
    Align { log2: u8, max_skip: u32, fill: Option<u8> },
    /// The owner sets its size and supplies its bytes.
    Space { size: u64, tag: u32 },
}

#[derive(Default)]
pub struct Code {
    /// Longer than `length`, so that an encoder can write without checking for room at each byte.
    bytes: Vec<u8>,
    length: usize,
    gaps: Vec<(u32, Gap)>,
    references: Vec<Reference>,
    /// For each count of gaps, what to add to an offset to get an address.
    shifts: Vec<u64>,
}

impl Code {
    /// The room that [`Code::window`] gives.
    pub const WINDOW: usize = 32;

    /// Room for the next instruction, which [`Code::advance`] then accepts.
    #[inline(always)]
    pub fn window(&mut self) -> &mut [u8; Code::WINDOW] {
        // As a 32-bit number, the length cannot overflow, so the one comparison also proves the slice sound.
        let start = self.length as u32 as usize;
        while self.bytes.len() < start + Code::WINDOW {
            self.reserve(Code::WINDOW);
        }
        self.bytes[start..start + Code::WINDOW].first_chunk_mut().expect("reserved above")
    }

    #[cold]
    fn reserve(&mut self, room: usize) {
        self.bytes.resize(self.length + room + self.length.min(4096), 0);
    }

    #[inline]
    pub fn advance(&mut self, size: usize) {
        self.length += size;
    }

    pub fn push(&mut self, bytes: &[u8]) {
        if self.bytes.len() < self.length + bytes.len() {
            self.reserve(bytes.len());
        }
        self.bytes[self.length..][..bytes.len()].copy_from_slice(bytes);
        self.length += bytes.len();
    }

    /// Notes that the field `ahead` bytes past the end of the code will need `anchor + addend`.
    #[inline]
    pub fn refer(&mut self, ahead: usize, kind: RelocationType, anchor: Anchor, addend: i32) {
        let position = Position { offset: (self.length + ahead) as u32, gaps: self.gaps.len() as u32 };
        self.references.push(Reference { position, kind, anchor, addend });
    }

    /// Appends the branch with this index in [`Facts::branches`].
    #[inline]
    pub fn branch(&mut self, number: u8, anchor: Anchor) {
        self.add_gap(Gap::Branch { number, is_long: false, anchor, target: None });
    }

    pub(crate) fn align(&mut self, log2: u8, max_skip: u32, fill: Option<u8>) {
        self.add_gap(Gap::Align { log2, max_skip, fill });
    }

    pub(crate) fn space(&mut self, size: u64, tag: u32) {
        self.add_gap(Gap::Space { size, tag });
    }

    /// Changes the size of the space that was added at `position`.
    pub(crate) fn resize(&mut self, position: Position, new_size: u64) {
        if let Gap::Space { size, .. } = &mut self.gaps[position.gaps as usize].1 {
            *size = new_size;
        }
    }

    #[inline]
    fn add_gap(&mut self, gap: Gap) {
        self.gaps.push((self.length as u32, gap));
    }

    #[inline]
    pub(crate) fn position(&self) -> Position {
        Position { offset: self.length as u32, gaps: self.gaps.len() as u32 }
    }

    pub(crate) fn clear(&mut self) {
        self.length = 0;
        self.gaps.clear();
        self.references.clear();
    }

    pub(crate) fn reference_count(&self) -> usize {
        self.references.len()
    }

    /// Replaces the anchors that were added since there were `references` references and `gaps` gaps.
    pub(crate) fn rename(&mut self, references: usize, gaps: u32, rename: impl Fn(Anchor) -> Anchor) {
        self.references[references..].iter_mut().for_each(|reference| reference.anchor = rename(reference.anchor));
        for (_, gap) in &mut self.gaps[gaps as usize..] {
            if let Gap::Branch { anchor, .. } = gap {
                *anchor = rename(*anchor);
            }
        }
    }

    /// Finds the branches' targets. One that `locate` does not find in this code is left to a relocation.
    #[inline]
    pub(crate) fn aim(&mut self, locate: impl Fn(Anchor) -> Option<Position>) {
        for (_, gap) in &mut self.gaps {
            if let Gap::Branch { is_long, anchor, target, .. } = gap {
                *target = locate(*anchor);
                *is_long = target.is_none();
            }
        }
    }

    /// The address of a position, once the code is relaxed.
    #[inline]
    pub(crate) fn address(&self, position: Position) -> u64 {
        address(&self.shifts, position)
    }

    /// Gives every gap its size, for code that starts at the address `start`. Returns the address of its end.
    pub(crate) fn relax(&mut self, start: u64, facts: &Facts) -> u64 {
        for pass in 0.. {
            self.measure(start, facts);
            let mut settled = true;
            for (&mut (offset, ref mut gap), shift) in self.gaps.iter_mut().zip(&self.shifts) {
                let Gap::Branch { number, is_long: is_long @ false, target: Some(target), .. } = gap else { continue };
                let short = &facts.branches[*number as usize].short;
                let field = u64::from(offset) + shift + u64::from(short.offset);
                let distance = address(&self.shifts, *target).wrapping_sub(field) as i64 + i64::from(short.addend);
                if pass == MOST_PASSES || !short.field.fits(distance) {
                    (*is_long, settled) = (true, false);
                }
            }
            if settled {
                break;
            }
        }
        self.address(self.position())
    }

    fn measure(&mut self, start: u64, facts: &Facts) {
        let mut shift = start;
        self.shifts.clear();
        self.shifts.push(shift);
        self.shifts.extend(self.gaps.iter().map(|&(offset, gap)| {
            shift += match gap {
                Gap::Branch { number, is_long, .. } => {
                    let branch = &facts.branches[number as usize];
                    u64::from(if is_long { branch.long.size } else { branch.short.size })
                }
                Gap::Align { log2, max_skip, .. } => {
                    let padding = (u64::from(offset) + shift).wrapping_neg() & ((1 << log2) - 1);
                    if padding <= max_skip.into() { padding } else { 0 }
                }
                Gap::Space { size, .. } => size,
            };
            shift
        }));
    }

    /// Most stretches between branches are short, and one move of a fixed size is cheaper than a call to copy them.
    #[inline(always)]
    fn copy(&self, range: Range<usize>, out: &mut Vec<u8>) {
        let end = out.len() + range.len();
        match self.bytes[range.start..].first_chunk::<64>() {
            Some(chunk) if range.len() <= chunk.len() => out.extend_from_slice(chunk),
            _ => out.extend_from_slice(&self.bytes[range]),
        }
        out.truncate(end);
    }

    /// Appends the relaxed code to `out`. `refer` gets each field that is still open, with its address, and `space`
    /// each space's tag and size.
    #[inline]
    pub(crate) fn write(
        &self,
        facts: &Facts,
        out: &mut Vec<u8>,
        mut refer: impl FnMut(u64, Reference),
        mut space: impl FnMut(&mut Vec<u8>, u32, u64),
    ) {
        self.references.iter().for_each(|&reference| refer(self.address(reference.position), reference));
        let mut copied = 0;
        for (index, &(offset, gap)) in self.gaps.iter().enumerate() {
            self.copy(copied..offset as usize, out);
            copied = offset as usize;
            let size = self.shifts[index + 1] - self.shifts[index];
            match gap {
                Gap::Branch { number, is_long, anchor, target } => {
                    let branch = &facts.branches[number as usize];
                    let form = if is_long { &branch.long } else { &branch.short };
                    let position = Position { offset, gaps: index as u32 };
                    let (field, start) = (self.address(position) + u64::from(form.offset), out.len());
                    out.extend_from_slice(&form.bytes);
                    let distance = target
                        .filter(|_| form.field.size > 0)
                        .map(|target| self.address(target).wrapping_sub(field) as i64);
                    let patched = distance.is_some_and(|distance| {
                        let (bytes, value) =
                            (&mut out[start + form.offset as usize..], distance + i64::from(form.addend));
                        form.field.patch(bytes, value, facts.machine.big_endian).is_ok()
                    });
                    out.truncate(start + form.size as usize);
                    if !patched {
                        refer(field, Reference { position, kind: branch.kind, anchor, addend: form.addend.into() });
                    }
                }
                Gap::Align { fill, .. } => {
                    let start = out.len();
                    out.resize(start + size as usize, fill.unwrap_or(0));
                    if fill.is_none() {
                        (facts.machine.fill_code)(&mut out[start..]);
                    }
                }
                Gap::Space { tag, .. } => space(out, tag, size),
            }
        }
        out.extend_from_slice(&self.bytes[copied..self.length]);
    }
}

/// The offset is signed because a branch may aim at a label less a number.
#[inline]
fn address(shifts: &[u64], position: Position) -> u64 {
    shifts[position.gaps as usize].wrapping_add_signed((position.offset as i32).into())
}
