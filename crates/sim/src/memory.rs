//! Sparse memory.
//!
//! Regions say which addresses exist and for what. A page gets its bytes when it is first touched. Two small caches of
//! translations make an access one comparison and one addition. Whatever must happen before a write to a page, such as
//! saving it for going back, is done by keeping the page out of the cache for writes.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::Purpose;

pub const PAGE: u64 = 4096;
const CACHED: usize = 1024;
/// From this size, [`Memory::fill`] leaves the work to the first touch.
const LAZY_FILL: u64 = 16 * PAGE;

bitflags::bitflags! {
    /// Numbered as `mmap` has them.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Rights: u8 {
        const READ = 1;
        const WRITE = 2;
        const EXECUTE = 4;
    }
}

/// What memory holds before it is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fill {
    Zero,
    /// The memory's [`Garbage`].
    Unwritten,
}

#[derive(Clone, Copy, Debug)]
pub struct Region {
    /// One past the number of its last page.
    pub end: u64,
    pub rights: Rights,
    pub fill: Fill,
}

/// Bytes that look random, but depend only on the address.
#[derive(Clone, Copy)]
pub struct Garbage {
    pub seed: u64,
    pub is_inverted: bool,
}

impl Garbage {
    fn write(self, address: u64, bytes: &mut [u8]) {
        for (offset, byte) in bytes.iter_mut().enumerate() {
            let mixed = (address.wrapping_add(offset as u64) ^ self.seed).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            let random = ((mixed ^ mixed >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93) >> 56) as u8;
            *byte = if self.is_inverted { !random } else { random };
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    Unmapped,
    Protected,
    Full,
}

#[derive(Clone, Copy)]
struct Translation {
    /// The page's first address, and [`Memory::mark`].
    tag: u64,
    /// Added to an address, it gives a place in [`Memory::bytes`].
    shift: usize,
}

const UNTRANSLATED: Translation = Translation { tag: u64::MAX, shift: 0 };
/// In a tag, it turns the quick ways away, which so need no test of whether someone is watching.
const WATCHED: u64 = PAGE / 2;

/// What some pages held at an earlier time; `None` for one that had not been touched.
pub type SavedPages = FxHashMap<u64, Option<Box<[u8]>>>;

pub struct Memory {
    readable: [Translation; CACHED],
    writable: [Translation; CACHED],
    /// Never shrinks.
    bytes: Vec<u8>,
    /// Zero or [`WATCHED`].
    mark: u64,
    /// Where each touched page starts in `bytes`.
    pages: FxHashMap<u64, usize>,
    spare: Vec<usize>,
    /// By the number of their first page.
    pub regions: BTreeMap<u64, Region>,
    garbage: Option<Garbage>,
    pub most_pages: u64,
    saved: Option<SavedPages>,
    /// The writable bytes that have been decoded as instructions, and their pages.
    code: FxHashSet<u64>,
    code_pages: FxHashSet<u64>,
    /// Decoded instructions may be out of date.
    pub code_has_changed: bool,
}

/// Splits a range of addresses at the ends of pages.
fn pieces(address: u64, size: u64) -> impl Iterator<Item = (u64, usize)> {
    let mut done = 0;
    std::iter::from_fn(move || {
        let start = address.wrapping_add(done);
        let length = (PAGE - start % PAGE).min(size - done);
        done += length;
        (length > 0).then_some((start, length as usize))
    })
}

impl Memory {
    pub fn new(garbage: Option<Garbage>, is_watched: bool) -> Memory {
        Memory {
            readable: [UNTRANSLATED; CACHED],
            writable: [UNTRANSLATED; CACHED],
            bytes: Vec::new(),
            mark: if is_watched { WATCHED } else { 0 },
            pages: FxHashMap::default(),
            spare: Vec::new(),
            regions: BTreeMap::new(),
            garbage,
            most_pages: u64::MAX,
            saved: None,
            code: FxHashSet::default(),
            code_pages: FxHashSet::default(),
            code_has_changed: false,
        }
    }

    /// Where an address lies in `bytes`, if the cache has its page under this tag.
    #[inline(always)]
    fn cached(cache: &[Translation; CACHED], address: u64, tag: u64) -> Option<usize> {
        let translation = cache[(address / PAGE) as usize % CACHED];
        (translation.tag == tag).then_some((address as usize).wrapping_add(translation.shift))
    }

    /// An access that crosses into the next page, or is not a multiple of `alignment`, gets a tag that the cache does
    /// not have.
    #[inline(always)]
    fn tag(address: u64, size: usize, alignment: usize) -> u64 {
        assert!(size <= WATCHED as usize && (alignment == 1 || alignment == size && size.is_power_of_two()));
        address.wrapping_add((size - alignment) as u64) & !(PAGE - alignment as u64)
    }

    #[inline(always)]
    pub fn quick_read<const N: usize>(&self, address: u64, alignment: usize) -> Option<&[u8; N]> {
        let place = Self::cached(&self.readable, address, Self::tag(address, N, alignment))?;
        // SAFETY: the tag shows that the access lies within a page that `touch` has put in `bytes`, which never
        // shrinks. Checking again costs a simulated load a fifth of its instructions.
        unsafe { self.bytes.get_unchecked(place..place + N) }.first_chunk()
    }

    #[inline(always)]
    pub fn quick_write<const N: usize>(&mut self, address: u64, alignment: usize) -> Option<&mut [u8; N]> {
        let place = Self::cached(&self.writable, address, Self::tag(address, N, alignment))?;
        // SAFETY: as in `quick_read`.
        unsafe { self.bytes.get_unchecked_mut(place..place + N) }.first_chunk_mut()
    }

    /// The bytes of an access that the cache allows, watched or not.
    pub fn known(&mut self, address: u64, size: usize, is_write: bool) -> Option<&mut [u8]> {
        let cache = if is_write { &self.writable } else { &self.readable };
        let tag = (1..=WATCHED as usize).contains(&size).then(|| Self::tag(address, size, 1) | self.mark)?;
        let place = Self::cached(cache, address, tag)?;
        Some(&mut self.bytes[place..][..size])
    }

    pub fn is_over_limit(&self) -> bool {
        self.pages.len() as u64 > self.most_pages
    }

    pub fn region(&self, address: u64) -> Option<&Region> {
        let page = address / PAGE;
        self.regions.range(..=page).next_back().map(|(_, region)| region).filter(|region| page < region.end)
    }

    fn write_fill(garbage: Option<Garbage>, fill: Fill, address: u64, bytes: &mut [u8]) {
        match garbage {
            Some(garbage) if fill == Fill::Unwritten => garbage.write(address, bytes),
            _ => bytes.fill(0),
        }
    }

    fn save(&mut self, page: u64) {
        if let Some(saved) = &mut self.saved {
            let contents = || self.pages.get(&page).map(|&start| self.bytes[start..][..PAGE as usize].into());
            saved.entry(page).or_insert_with(contents);
        }
    }

    fn allocate(&mut self, page: u64) -> usize {
        let start = self.spare.pop().unwrap_or(self.bytes.len());
        self.bytes.resize(self.bytes.len().max(start + PAGE as usize), 0);
        self.pages.insert(page, start);
        start
    }

    /// The bytes of a piece within one page, whatever the region's rights.
    fn touch(&mut self, address: u64, size: usize, is_write: bool) -> Result<&mut [u8], Refusal> {
        let (page, region) = (address / PAGE, *self.region(address).ok_or(Refusal::Unmapped)?);
        if is_write || !self.pages.contains_key(&page) {
            self.save(page);
        }
        let start = match self.pages.get(&page) {
            Some(&start) => start,
            None if self.pages.len() as u64 >= self.most_pages => return Err(Refusal::Full),
            None => {
                let start = self.allocate(page);
                Self::write_fill(self.garbage, region.fill, page * PAGE, &mut self.bytes[start..][..PAGE as usize]);
                start
            }
        };
        let translation =
            Translation { tag: (page * PAGE) | self.mark, shift: start.wrapping_sub((page * PAGE) as usize) };
        if region.rights.contains(Rights::READ) {
            self.readable[page as usize % CACHED] = translation;
        }
        if is_write && self.code_pages.contains(&page) {
            self.code_has_changed |= (0..size as u64).any(|offset| self.code.contains(&(address + offset)));
        } else if is_write && region.rights.contains(Rights::WRITE) {
            self.writable[page as usize % CACHED] = translation;
        }
        Ok(&mut self.bytes[start + (address % PAGE) as usize..][..size])
    }

    pub fn allows(&self, address: u64, size: u64, purpose: Purpose) -> Result<(), Refusal> {
        let needed = [Rights::READ, Rights::WRITE, Rights::EXECUTE][purpose as usize];
        let (mut next, mut left) = (address, size);
        while left > 0 {
            let region = self.region(next).ok_or(Refusal::Unmapped)?;
            if !region.rights.contains(needed) {
                return Err(Refusal::Protected);
            }
            let rest = (region.end.wrapping_mul(PAGE).wrapping_sub(1) - next).saturating_add(1).min(left);
            (next, left) = (next.wrapping_add(rest), left - rest);
        }
        Ok(())
    }

    pub fn read(&mut self, address: u64, mut bytes: &mut [u8]) -> Result<(), Refusal> {
        for (start, size) in pieces(address, bytes.len() as u64) {
            let (piece, rest) = bytes.split_at_mut(size);
            piece.copy_from_slice(self.touch(start, size, false)?);
            bytes = rest;
        }
        Ok(())
    }

    pub fn write(&mut self, address: u64, mut bytes: &[u8]) -> Result<(), Refusal> {
        for (start, size) in pieces(address, bytes.len() as u64) {
            self.touch(start, size, true)?.copy_from_slice(&bytes[..size]);
            bytes = &bytes[size..];
        }
        Ok(())
    }

    /// Reads for an onlooker, which changes nothing.
    pub fn peek(&self, address: u64, mut bytes: &mut [u8]) -> Option<()> {
        for (start, size) in pieces(address, bytes.len() as u64) {
            let (piece, rest) = bytes.split_at_mut(size);
            match self.pages.get(&(start / PAGE)) {
                Some(page) => piece.copy_from_slice(&self.bytes[page + (start % PAGE) as usize..][..size]),
                None => Self::write_fill(self.garbage, self.region(start)?.fill, start, piece),
            }
            bytes = rest;
        }
        Some(())
    }

    /// The touched pages, by address.
    pub fn touched(&self) -> impl Iterator<Item = (u64, &[u8])> {
        self.pages.iter().map(|(page, &start)| (page * PAGE, &self.bytes[start..][..PAGE as usize]))
    }

    pub fn fill(&mut self, address: u64, size: u64, fill: Fill) -> Result<(), Refusal> {
        if size >= LAZY_FILL {
            let (head, rights) = (address.wrapping_neg() % PAGE, self.region(address).ok_or(Refusal::Unmapped)?.rights);
            let whole = (size - head) / PAGE * PAGE;
            self.map(address + head, whole, rights, fill);
            self.fill(address, head, fill)?;
            return self.fill((address + head).wrapping_add(whole), size - head - whole, fill);
        }
        let garbage = self.garbage;
        for (start, size) in pieces(address, size) {
            let bytes = match self.known(start, size, true) {
                Some(bytes) => bytes,
                None => self.touch(start, size, true)?,
            };
            Self::write_fill(garbage, fill, start, bytes);
        }
        Ok(())
    }

    /// Notes that bytes have been decoded, so that a write to them is noticed.
    pub fn mark_code(&mut self, address: u64, size: usize) {
        if self.region(address).is_some_and(|region| region.rights.contains(Rights::WRITE)) {
            for byte in (0..size as u64).map(|offset| address.wrapping_add(offset)) {
                self.code.insert(byte);
                self.code_pages.insert(byte / PAGE);
                self.writable[(byte / PAGE) as usize % CACHED] = UNTRANSLATED;
            }
        }
    }

    pub fn has_writable_code(&self) -> bool {
        !self.code_pages.is_empty()
    }

    pub fn forget_code(&mut self) {
        self.code.clear();
        self.code_pages.clear();
        self.code_has_changed = false;
    }

    fn forget_translations(&mut self) {
        self.readable.fill(UNTRANSLATED);
        self.writable.fill(UNTRANSLATED);
    }

    /// Takes out the regions of the pages that cover a range, and gives them with the pages' numbers.
    fn cut(&mut self, address: u64, size: u64) -> (std::ops::Range<u64>, Vec<(u64, Region)>) {
        let pages = address / PAGE..(u128::from(address) + u128::from(size)).div_ceil(PAGE.into()) as u64;
        for edge in [pages.start, pages.end] {
            if let Some((_, before)) = self.regions.range_mut(..edge).next_back().filter(|(_, it)| it.end > edge) {
                let after = std::mem::replace(before, Region { end: edge, ..*before });
                self.regions.insert(edge, after);
            }
        }
        let taken: Vec<_> = self.regions.extract_if(pages.clone(), |_, _| true).collect();
        self.code_has_changed |= taken.iter().any(|(_, region)| region.rights.contains(Rights::EXECUTE));
        self.forget_translations();
        (pages, taken)
    }

    pub fn unmap(&mut self, address: u64, size: u64) -> std::ops::Range<u64> {
        let (pages, _) = self.cut(address, size);
        for page in self.touched_among(pages.clone()) {
            self.save(page);
            self.spare.extend(self.pages.remove(&page));
        }
        pages
    }

    fn touched_among(&self, pages: std::ops::Range<u64>) -> Vec<u64> {
        if pages.end - pages.start < self.pages.len() as u64 {
            pages.filter(|page| self.pages.contains_key(page)).collect()
        } else {
            self.pages.keys().copied().filter(|page| pages.contains(page)).collect()
        }
    }

    /// Gives the contents of whole pages to others that have not been touched.
    pub fn move_pages(&mut self, from: u64, to: u64, size: u64) {
        for old in self.touched_among(from / PAGE..(from + size).div_ceil(PAGE)) {
            let new = old - from / PAGE + to / PAGE;
            self.save(old);
            self.save(new);
            let moved = self.pages.remove(&old).map(|start| (new, start));
            self.pages.extend(moved);
        }
        self.forget_translations();
    }

    /// Replaces whatever was in the pages that cover a range.
    pub fn map(&mut self, address: u64, size: u64, rights: Rights, fill: Fill) {
        let pages = self.unmap(address, size);
        if !pages.is_empty() {
            self.regions.insert(pages.start, Region { end: pages.end, rights, fill });
        }
    }

    pub fn protect(&mut self, address: u64, size: u64, rights: Rights) {
        let (_, taken) = self.cut(address, size);
        self.regions.extend(taken.into_iter().map(|(start, region)| (start, Region { rights, ..region })));
    }

    /// The lowest place within `bounds` where `size` bytes are unmapped.
    pub fn find_room(&self, bounds: std::ops::Range<u64>, size: u64) -> Option<u64> {
        let (mut start, count) = (bounds.start / PAGE, size.div_ceil(PAGE));
        for (&next, region) in &self.regions {
            if next >= start + count {
                break;
            }
            start = start.max(region.end);
        }
        (start + count <= bounds.end / PAGE).then(|| start * PAGE)
    }

    /// Starts saving pages before they change, and gives those saved since the last call.
    pub fn take_saved(&mut self) -> SavedPages {
        self.writable.fill(UNTRANSLATED);
        self.saved.replace(SavedPages::default()).unwrap_or_default()
    }

    pub fn resume_saving(&mut self, saved: SavedPages) {
        self.saved = Some(saved);
    }

    pub fn restore(&mut self, saved: SavedPages) {
        for (page, contents) in saved {
            self.spare.extend(self.pages.remove(&page));
            if let Some(contents) = contents {
                let start = self.allocate(page);
                self.bytes[start..][..contents.len()].copy_from_slice(&contents);
            }
        }
        self.forget_translations();
        self.code_has_changed = true;
    }
}
