//! Relocation types as rows of data.
//!
//! A row says once how a value is computed, `target + addend - base`, and which bits receive it. The assembler and the
//! linker share the one routine that patches a field and the one complaint about a value that does not fit.

use std::fmt;

use object::elf::RelocationType;

/// An entry of the global offset table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Slot {
    /// The symbol's address.
    Address,
    /// Its distance from the thread pointer: the initial-exec model.
    ThreadOffset,
    /// Its module and offset, for `__tls_get_addr`: the general-dynamic model.
    ModuleAndOffset,
    /// This module, whatever the symbol: the local-dynamic model.
    Module,
    /// A function that finds the variable, and its argument.
    Descriptor,
}

/// What a value counts to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Symbol,
    /// The symbol, or its entry in the procedure linkage table if it lives elsewhere.
    Callee,
    Slot(Slot),
    /// The global offset table itself.
    Table,
    /// The symbol's size.
    Size,
    /// What the assembler must settle itself: a number, or the distance to a label of the same section.
    Settled,
}

/// What a value counts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Base {
    Zero,
    /// The address of the field.
    Place,
    /// The global offset table.
    Table,
    ThreadPointer,
    /// The start of this module's thread-local storage.
    ThreadBlock,
}

/// Which values a field takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Range {
    Signed,
    Unsigned,
    /// Whatever fits as signed or as unsigned.
    Either,
    /// All: the high bits are dropped.
    Wrapping,
}

/// The bits of `size` bytes that receive a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    pub size: u8,
    /// How many low bits of the value are left out.
    pub shift: u8,
    pub range: Range,
    bits: u8,
    mask: u64,
    least: i64,
    most: i64,
    coding: Option<&'static Coding>,
}

/// How a value goes into a 32-bit instruction, where that is more than choosing bits.
#[derive(Debug)]
pub struct Coding {
    /// Returns the new instruction, or `None` if it cannot hold the value.
    pub write: fn(word: u32, value: i64) -> Option<u32>,
    pub read: fn(word: u32) -> i64,
}

impl PartialEq for Coding {
    fn eq(&self, other: &Coding) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Coding {}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OutOfRange {
    pub value: i64,
    /// Zero for a field with a [`Coding`].
    pub bits: u8,
}

impl fmt::Display for OutOfRange {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.bits {
            0 => write!(out, "the instruction cannot hold the value {}", self.value),
            bits => write!(out, "the value {} does not fit in {bits} bits", self.value),
        }
    }
}

impl Field {
    /// For a relocation that only marks a place.
    pub const NONE: Field = Field::scattered(0, 0, 0, Range::Wrapping);

    pub const fn whole(size: u8, range: Range) -> Field {
        Field::scattered(size, u64::MAX >> (64 - 8 * size), 0, range)
    }

    /// The value's bits go to the set bits of `mask`, lowest first.
    pub const fn scattered(size: u8, mask: u64, shift: u8, range: Range) -> Field {
        let bits = mask.count_ones() as u8;
        let (least, most) = match (range, 1_i64.wrapping_shl((bits + shift).wrapping_sub(1) as u32)) {
            (Range::Wrapping, _) | (_, ..0) => (i64::MIN, i64::MAX),
            (Range::Signed, half) => (-half, half - 1),
            (Range::Unsigned, half) => (0, half - 1 + half),
            (Range::Either, half) => (-half, half - 1 + half),
        };
        Field { size, shift, range, bits, mask, least, most, coding: None }
    }

    pub const fn coded(coding: &'static Coding) -> Field {
        Field { coding: Some(coding), ..Field::scattered(4, 0, 0, Range::Wrapping) }
    }

    /// Where an implicit addend is kept: bits that receive only a part of a value still hold all of its addend.
    pub fn for_addend(self) -> Field {
        let is_partial = self.range == Range::Wrapping && (1..8 * self.size).contains(&self.bits);
        if is_partial { Field::scattered(self.size, self.mask, 0, Range::Signed) } else { self }
    }

    #[inline]
    pub fn fits(&self, value: i64) -> bool {
        (self.least..=self.most).contains(&value)
    }

    /// Puts `value` in the field at the start of `bytes`.
    #[inline(always)]
    pub fn patch(&self, bytes: &mut [u8], value: i64, big_endian: bool) -> Result<(), OutOfRange> {
        if !self.fits(value) {
            return Err(OutOfRange { value, bits: self.bits + self.shift });
        }
        let (bytes, word) = (&mut bytes[..self.size as usize], (value >> self.shift) as u64);
        let word = if self.bits == 8 * self.size { word } else { self.merge(value, load(bytes, big_endian))? };
        store(bytes, word, big_endian);
        Ok(())
    }

    /// An instruction of at most 32 bits, with `value` in the field.
    fn merge(&self, value: i64, old: u64) -> Result<u64, OutOfRange> {
        match self.coding {
            Some(coding) => (coding.write)(old as u32, value).map(u64::from).ok_or(OutOfRange { value, bits: 0 }),
            None => Ok(old & !self.mask | u64::from(deposit((value >> self.shift) as u32, self.mask as u32))),
        }
    }

    /// The value in the field at the start of `bytes`, sign-extended.
    pub fn read(&self, bytes: &[u8], big_endian: bool) -> i64 {
        let word = load(&bytes[..self.size as usize], big_endian);
        if let Some(coding) = self.coding {
            return (coding.read)(word as u32);
        }
        let gathered = if self.bits == 8 * self.size { word } else { extract(word as u32, self.mask as u32).into() };
        let unused = 64 - u32::from(self.bits);
        (gathered as i64).wrapping_shl(unused).wrapping_shr(unused) << self.shift
    }
}

/// Each run of set bits in `mask`, lowest first, with the number of clear bits below it.
fn runs(mut mask: u32) -> impl Iterator<Item = (u32, u32)> {
    let mut taken = 0;
    std::iter::from_fn(move || {
        let run = mask & !mask.wrapping_add(mask & mask.wrapping_neg());
        let gap = (run != 0).then(|| run.trailing_zeros() - taken)?;
        (mask, taken) = (mask ^ run, taken + run.count_ones());
        Some((run, gap))
    })
}

/// Spreads the low bits of `value` over the set bits of `mask`.
pub fn deposit(value: u32, mask: u32) -> u32 {
    runs(mask).map(|(run, gap)| value << gap & run).sum()
}

/// The inverse of [`deposit`].
pub fn extract(word: u32, mask: u32) -> u32 {
    runs(mask).map(|(run, gap)| (word & run) >> gap).sum()
}

/// Reads an unsigned integer of up to eight bytes.
#[inline]
pub fn load(bytes: &[u8], big_endian: bool) -> u64 {
    let push = |word: u64, &byte: &u8| word << 8 | u64::from(byte);
    if big_endian { bytes.iter().fold(0, push) } else { bytes.iter().rev().fold(0, push) }
}

/// Fills up to eight bytes with the low end of `word`.
#[inline(always)]
pub fn store(bytes: &mut [u8], word: u64, big_endian: bool) {
    // Fixed lengths become single moves.
    match bytes.len() {
        1 => bytes[0] = word as u8,
        4 => bytes.copy_from_slice(&(word as u32).to_le_bytes()),
        8 => bytes.copy_from_slice(&word.to_le_bytes()),
        _ => bytes.iter_mut().zip(word.to_le_bytes()).for_each(|(byte, value)| *byte = value),
    }
    if big_endian {
        bytes.reverse();
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Fixup {
    pub kind: RelocationType,
    pub name: &'static str,
    pub target: Target,
    pub base: Base,
    pub field: Field,
}

/// A machine's fixups, from one more than the highest type and rows of `type = target, base, field;`.
#[macro_export]
macro_rules! fixups {
    ($count:literal; $($kind:ident $([$index:literal])? = $target:expr, $base:ident, $field:expr;)*) => {
        &$crate::Fixup::index::<$count>(&[$($crate::Fixup {
            kind: $kind $([$index])?,
            name: stringify!($kind),
            target: $target,
            base: $crate::fixup::Base::$base,
            field: $field,
        }),*])
    };
}

impl Fixup {
    /// Puts each row at the index of its type.
    pub const fn index<const COUNT: usize>(rows: &[Fixup]) -> [Option<Fixup>; COUNT] {
        let mut table = [None; COUNT];
        let mut row = 0;
        while row < rows.len() {
            table[rows[row].kind.0 as usize] = Some(rows[row]);
            row += 1;
        }
        table
    }

    /// Whether the value is the distance to a symbol, which is known once both lie in one section.
    #[inline]
    pub fn is_distance(&self) -> bool {
        self.base == Base::Place && matches!(self.target, Target::Symbol | Target::Callee | Target::Settled)
    }

    pub fn is_thread_local(&self) -> bool {
        matches!(self.base, Base::ThreadPointer | Base::ThreadBlock)
            || matches!(self.target, Target::Slot(slot) if slot != Slot::Address)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scattered_fields_keep_their_neighbours() {
        let displacement = Field::scattered(4, 0x003f_ffff, 2, Range::Signed);
        let mut branch = [0x10, 0x80, 0, 0];
        displacement.patch(&mut branch, -8, true).unwrap();
        assert_eq!(branch, [0x10, 0xbf, 0xff, 0xfe]);
        assert_eq!(displacement.read(&branch, true), -8);
        assert!(displacement.patch(&mut branch, 1 << 23, true).is_err());

        let mut move_wide = 0xe300_0000_u32.to_le_bytes();
        Field::scattered(4, 0x000f_0fff, 0, Range::Wrapping).patch(&mut move_wide, 0x7_1234, false).unwrap();
        assert_eq!(u32::from_le_bytes(move_wide), 0xe301_0234);
    }

    #[test]
    fn ranges_end_where_they_should() {
        let fitting = |range| [-129, -128, -1, 127, 128, 255, 256].map(|value| Field::whole(1, range).fits(value));
        assert_eq!(fitting(Range::Signed), [false, true, true, true, false, false, false]);
        assert_eq!(fitting(Range::Unsigned), [false, false, false, true, true, true, false]);
        assert_eq!(fitting(Range::Either), [false, true, true, true, true, true, false]);
    }
}
