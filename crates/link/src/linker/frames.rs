//! Unwind tables: drops the entries of dropped functions, and builds the index that the unwinder searches (Linux
//! Standard Base, "Exception Frames").
//!
//! An entry's first relocation names its function, so the entries' own encodings never need to be read.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::globals::SymbolId;
use super::own::Own;
use super::{Linker, SectionId};
use crate::fixup::{load, store};
use crate::model::{Relocation, Relocations, Section};
use crate::{Contents, Machine};

pub(super) const FRAME_SECTION: &[u8] = b".eh_frame";
/// The version, then the encodings of the section's address (relative), the count, and the table (from the index).
const INDEX_HEADER: [u8; 4] = [1, 0x1b, 0x03, 0x3b];

pub(super) fn is_frame_section(section: &Section) -> bool {
    *section.name == *FRAME_SECTION && section.holds(0, 0)
}

pub(super) struct Record {
    bytes: Range<usize>,
    /// For a function's entry, where its common entry starts.
    common: Option<usize>,
    pub relocations: Range<usize>,
}

/// The records up to the first that is empty or damaged.
pub(super) fn records(section: &Section, bytes: &[u8], machine: &Machine) -> impl Iterator<Item = Record> {
    let word = move |at: usize| Some(load(bytes.get(at..at + 4)?, machine.big_endian) as usize);
    let (mut start, mut next) = (0, 0);
    std::iter::from_fn(move || {
        let end = Some(start + 4 + word(start)?).filter(|&end| end >= start + 8 && end <= bytes.len())?;
        let common = word(start + 4).filter(|&back| back != 0).map(|back| (start + 4).wrapping_sub(back));
        let first = next;
        while next < section.relocations.len() && section.relocations.get(next).offset < end as u64 {
            next += 1;
        }
        Some(Record { bytes: std::mem::replace(&mut start, end)..end, common, relocations: first..next })
    })
}

impl Linker<'_> {
    /// The section of the function that an entry describes, and the function's offset there.
    pub(super) fn described_by(&self, id: SectionId, record: &Record) -> Option<(SectionId, u64)> {
        let first = self.section(id).relocations.get(record.common.and(record.relocations.clone().next())?);
        let symbol = SymbolId { file: id.file, symbol: first.symbol };
        self.referent(id.file, first.symbol)?;
        Some((self.home(symbol)?, self.symbol(symbol).value.wrapping_add_signed(first.addend)))
    }

    fn frame_sections(&self) -> Vec<SectionId> {
        self.live_sections().filter(|(_, section)| is_frame_section(section)).map(|(id, _)| id).collect()
    }

    pub(super) fn prune_frames(&mut self) {
        let mut count = 0;
        for id in self.frame_sections() {
            let section = &mut self.files[id.file as usize].object.sections[id.section as usize];
            // Padding between sections would read as the end of the table.
            (section.align, section.kind) = (4, crate::elf::SHT_PROGBITS);
            if !section.relocations.iter().is_sorted_by_key(|relocation| relocation.offset) {
                section.relocations.to_mut().sort_by_key(|relocation| relocation.offset);
            }
            count += self.prune(id);
        }
        if count > 0 {
            self.own(Own::FrameIndex).contents = Contents::zeros(12 + 8 * count);
        }
    }

    /// Returns how many functions' entries are left.
    fn prune(&mut self, id: SectionId) -> u64 {
        let (section, machine) = (self.section(id), self.machine);
        let bytes = section.contents.flatten();
        let is_live =
            |it: &Record| it.common.is_none() || self.described_by(id, it).is_some_and(|it| self.fate(it.0).is_live);
        let live = || records(section, &bytes, machine).filter(is_live);
        let (count, size) =
            live().fold((0, 0), |(count, size), it| (count + u64::from(it.common.is_some()), size + it.bytes.len()));
        if size == bytes.len() {
            return count;
        }
        let (mut kept, mut relocations, mut commons) = (Vec::with_capacity(size), Vec::new(), FxHashMap::default());
        for record in live() {
            let (start, moved) = (kept.len(), (record.bytes.start - kept.len()) as u64);
            kept.extend_from_slice(&bytes[record.bytes.clone()]);
            match record.common.map(|old| commons.get(&old).copied().unwrap_or(0)) {
                Some(common) => store(&mut kept[start + 4..start + 8], (start + 4 - common) as u64, machine.big_endian),
                None => _ = commons.insert(record.bytes.start, start),
            }
            let own = record.relocations.map(|index| section.relocations.get(index));
            relocations.extend(own.map(|it| Relocation { offset: it.offset.wrapping_sub(moved), ..it }));
        }
        let section = &mut self.files[id.file as usize].object.sections[id.section as usize];
        (section.contents, section.relocations) = (Contents::new(kept), Relocations::List(relocations));
        count
    }

    pub(super) fn write_frame_index(&self, out: &mut [u8]) {
        let (base, sections) = (self.address_of(Own::FrameIndex), self.frame_sections());
        let mut entries = Vec::with_capacity(out.len() / 8);
        for &id in &sections {
            let section = self.section(id);
            entries.extend(records(section, &section.contents.flatten(), self.machine).filter_map(|record| {
                let (function, offset) = self.described_by(id, &record)?;
                let addresses = [
                    self.fate(function).address.wrapping_add(offset),
                    self.fate(id).address + record.bytes.start as u64,
                ];
                Some(addresses.map(|address| address.wrapping_sub(base) as i32))
            }));
        }
        entries.sort();
        let header = [self.fate(sections[0]).address.wrapping_sub(base + 4) as i32, entries.len() as i32];
        out[..4].copy_from_slice(&INDEX_HEADER);
        for (field, &value) in out[4..].chunks_exact_mut(4).zip(header.iter().chain(entries.as_flattened())) {
            store(field, value as u64, self.machine.big_endian);
        }
    }
}
