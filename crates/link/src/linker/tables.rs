//! The global offset table (*slots*), the procedure linkage table (*stubs*), and the relocations for the loader.

use object::elf::RelocationType;
use object::write::elf::Rel;
use rustc_hash::FxHashMap;

use super::globals::{Reach, Referent, SymbolId};
use super::own::Own;
use super::{Linker, SectionId};
use crate::Contents;
use crate::fixup::{Slot, store};
use crate::machine::Stub;

/// The first stub slots hold the address of `.dynamic` and two words of the loader's.
const RESERVED_SLOTS: u64 = 3;
/// Stands in where a slot belongs to no symbol.
const NOBODY: Referent = Referent::Local(SymbolId { file: u32::MAX, symbol: 0 });

/// What a patch's addend is added to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Value {
    Zero,
    /// Whatever the loader finds for the symbol.
    Symbol,
    Address,
    FromThreadPointer,
    FromThreadData,
    /// The distance from the thread-local data to what this module's offsets count from.
    ThreadBlock,
}

/// A word to fill in: by the loader if it has a kind, or else by the linker.
#[derive(Clone, Copy, Debug)]
pub(super) struct Patch {
    pub section: SectionId,
    pub offset: u64,
    pub kind: Option<RelocationType>,
    pub referent: Referent,
    pub value: Value,
    pub addend: i64,
}

#[derive(Default)]
pub(super) struct Tables {
    slots: FxHashMap<(Referent, Slot), u64>,
    stubs: Vec<Referent>,
    stub_numbers: FxHashMap<Referent, u32>,
    patches: Vec<Patch>,
    pub relative_count: u64,
    /// Some relocation counts from the table's address.
    pub is_addressed: bool,
    pub patches_code: bool,
    /// The module's variables must lie at a fixed distance from the thread pointer.
    pub needs_static_threads: bool,
}

fn slot_key(referent: Referent, slot: Slot) -> (Referent, Slot) {
    (if slot == Slot::Module { NOBODY } else { referent }, slot)
}

impl Linker<'_> {
    fn need_symbol(&mut self, referent: Referent) {
        if let Referent::Global(global) = referent {
            self.globals[global].is_dynamic = true;
        }
    }

    pub(super) fn add_patch(&mut self, patch: Patch) {
        if patch.value == Value::Symbol {
            self.need_symbol(patch.referent);
        }
        self.tables.relative_count += u64::from(patch.kind == Some(self.machine.dynamic.relative));
        self.tables.patches.push(patch);
    }

    #[inline]
    pub(super) fn need_stub(&mut self, referent: Referent) {
        if self.tables.stub_numbers.insert(referent, 0).is_none() {
            self.tables.stubs.push(referent);
            if self.reach(referent) == Reach::Loaded {
                self.need_symbol(referent);
            }
        }
    }

    pub(super) fn need_slot(&mut self, referent: Referent, slot: Slot) {
        let (start, word) = (self.own(Own::Slots).size(), u64::from(self.machine.word_size));
        if *self.tables.slots.entry(slot_key(referent, slot)).or_insert(start) != start {
            return;
        }
        let (kinds, reach, is_shared) = (&self.machine.dynamic, self.reach(referent), self.options.is_shared());
        let is_loaded = reach == Reach::Loaded;
        let moves = self.options.is_position_independent() && matches!(reach, Reach::Near | Reach::Indirect);
        // An executable is always module 1.
        let this_module = if is_shared { (Some(kinds.module), Value::Zero, 0) } else { (None, Value::Zero, 1) };
        let words: &[_] = match slot {
            Slot::Address if is_loaded => &[(Some(kinds.data_slot), Value::Symbol, 0)],
            Slot::Address => &[(moves.then_some(kinds.relative), Value::Address, 0)],
            Slot::ThreadOffset if is_loaded => &[(Some(kinds.thread_offset), Value::Symbol, 0)],
            Slot::ThreadOffset if is_shared => &[(Some(kinds.thread_offset), Value::FromThreadData, 0)],
            Slot::ThreadOffset => &[(None, Value::FromThreadPointer, 0)],
            Slot::ModuleAndOffset if is_loaded => {
                &[(Some(kinds.module), Value::Symbol, 0), (Some(kinds.module_offset), Value::Symbol, 0)]
            }
            Slot::ModuleAndOffset => &[this_module, (None, Value::FromThreadData, 0)],
            Slot::Module => &[this_module, (None, Value::ThreadBlock, 0)],
            Slot::Descriptor if is_loaded => &[(Some(kinds.descriptor), Value::Symbol, 0), (None, Value::Zero, 0)],
            Slot::Descriptor => &[(Some(kinds.descriptor), Value::FromThreadData, 0), (None, Value::Zero, 0)],
        };
        for (index, &(kind, value, addend)) in (0..).zip(words) {
            self.add_patch(Patch {
                section: Own::Slots.id(),
                offset: start + index * word,
                kind,
                referent,
                value,
                addend,
            });
        }
        self.own(Own::Slots).contents.grow_to(start + words.len() as u64 * word);
        self.tables.needs_static_threads |= is_shared && slot == Slot::ThreadOffset;
    }

    pub(super) fn size_tables(&mut self) {
        // A resolver may call through other stubs, so the loader must come to its relocation last.
        let mut stubs = std::mem::take(&mut self.tables.stubs);
        stubs.sort_by_key(|&referent| (self.reach(referent) == Reach::Near, self.reach(referent) == Reach::Indirect));
        self.tables.stub_numbers.extend(stubs.iter().copied().zip(0..));
        let (machine, all) = (self.machine, stubs.len() as u64);
        let count = stubs.iter().filter(|&&referent| self.reach(referent) != Reach::Near).count() as u64;
        self.tables.stubs = stubs;
        let relocation_size = machine.encoder().rel_size(machine.explicit_addends);
        let loader_patches = self.tables.patches.iter().filter(|patch| patch.kind.is_some()).count() as u64;
        self.own(Own::Relocations).contents = Contents::zeros(loader_patches * relocation_size);
        if all > 0 {
            self.own(Own::StubRelocations).contents = Contents::zeros(count * relocation_size);
            self.own(Own::Stubs).contents = Contents::zeros(machine.stubs.header_size + all * machine.stubs.entry_size);
        }
        if count > 0 || self.tables.is_addressed || self.globals.find(b"_GLOBAL_OFFSET_TABLE_").is_some() {
            self.own(Own::StubSlots).contents =
                Contents::zeros((RESERVED_SLOTS + count) * u64::from(machine.word_size));
        }
    }

    pub(super) fn slot_address(&self, referent: Referent, slot: Slot) -> Option<u64> {
        Some(self.address_of(Own::Slots) + self.tables.slots.get(&slot_key(referent, slot))?)
    }

    pub(super) fn stub_address(&self, referent: Referent) -> Option<u64> {
        let prefix_size = self.machine.stubs.interworking.map_or(0, |interworking| interworking.prefix_size);
        Some(self.stub(*self.tables.stub_numbers.get(&referent)?).entry + prefix_size)
    }

    fn stub(&self, index: u32) -> Stub {
        let (header, table, sizes) =
            (self.address_of(Own::Stubs), self.address_of(Own::StubSlots), &self.machine.stubs);
        Stub {
            header,
            table,
            entry: header + sizes.header_size + u64::from(index) * sizes.entry_size,
            slot: table + (RESERVED_SLOTS + u64::from(index)) * u64::from(self.machine.word_size),
            destination: None,
            index,
            position_independent: self.options.is_position_independent(),
        }
    }

    fn store_word(&self, image: &mut [u8], section: SectionId, offset: u64, word: u64) {
        let start = self.file_offset(section) + offset as usize;
        store(&mut image[start..start + self.machine.word_size as usize], word, self.machine.big_endian);
    }

    fn dynamic_index(&self, referent: Referent) -> u32 {
        if let Referent::Global(global) = referent { self.globals[global].dynamic_index } else { 0 }
    }

    fn write_relocation(&self, image: &mut [u8], table: Own, index: usize, relocation: &Rel) {
        let (encoder, explicit) = (self.machine.encoder(), self.machine.explicit_addends);
        let start = self.file_offset(table.id()) + index * encoder.rel_size(explicit) as usize;
        encoder.relocation(&mut &mut image[start..], explicit, relocation);
    }

    pub(super) fn write_patches(&self, image: &mut [u8]) {
        // The relative relocations come first, so that the loader can run through them without looking.
        let mut next = [self.tables.relative_count as usize, 0];
        for patch in &self.tables.patches {
            let address = || self.address(patch.referent, patch.addend);
            let word = match patch.value {
                Value::Zero | Value::Symbol => patch.addend as u64,
                Value::Address => address(),
                Value::FromThreadPointer => address().wrapping_sub(self.layout.thread_pointer),
                Value::FromThreadData => address().wrapping_sub(self.layout.thread_data),
                Value::ThreadBlock => self.layout.thread_block.wrapping_sub(self.layout.thread_data),
            };
            if patch.section != Own::Zeros.id() {
                self.store_word(image, patch.section, patch.offset, word);
            }
            let Some(r_type) = patch.kind else { continue };
            let r_sym = if patch.value == Value::Symbol { self.dynamic_index(patch.referent) } else { 0 };
            let relocation =
                Rel { r_offset: self.fate(patch.section).address + patch.offset, r_sym, r_type, r_addend: word as i64 };
            let index = &mut next[usize::from(r_type == self.machine.dynamic.relative)];
            self.write_relocation(image, Own::Relocations, *index, &relocation);
            *index += 1;
        }
    }

    pub(super) fn write_stubs(&self, image: &mut [u8]) {
        let (code, kinds) = (&self.machine.stubs, &self.machine.dynamic);
        if self.has(Own::StubSlots) && self.has(Own::Dynamic) {
            self.store_word(image, Own::StubSlots.id(), 0, self.address_of(Own::Dynamic));
        }
        if self.has(Own::Stubs) {
            (code.write_header)(&mut self.bytes_of(Own::Stubs, image)[..code.header_size as usize], &self.stub(0));
        }
        for (index, &referent) in (0..).zip(&self.tables.stubs) {
            let destination = (self.reach(referent) == Reach::Near).then(|| self.address(referent, 0));
            let stub = Stub { destination, ..self.stub(index) };
            let bytes = &mut self.bytes_of(Own::Stubs, image)[(stub.entry - stub.header) as usize..]
                [..code.entry_size as usize];
            let mut word = (code.write_entry)(bytes, &stub);
            if destination.is_some() {
                continue;
            }
            let mut relocation =
                Rel { r_offset: stub.slot, r_sym: self.dynamic_index(referent), r_type: kinds.jump_slot, r_addend: 0 };
            if let Some(resolver) = self.defining(referent).filter(|_| self.reach(referent) == Reach::Indirect) {
                word = self.symbol_address(resolver, 0);
                relocation = Rel { r_sym: 0, r_type: kinds.indirect, r_addend: word as i64, ..relocation };
            }
            self.store_word(image, Own::StubSlots.id(), stub.slot - stub.table, word);
            self.write_relocation(image, Own::StubRelocations, index as usize, &relocation);
        }
    }
}
