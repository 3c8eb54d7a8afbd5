//! An object under construction: what compiled code and assembly text have in common.
//!
//! Symbols are placed first and relocations are added last, so that the distance to a local symbol of the same section
//! is simply written into its field.

use link::elf::{self, RelocationType};
use link::fixup::{Base, OutOfRange, Target};
use link::machine::Attributes;
use link::model::{Binding, Place, Relocation, Section, Symbol};
use link::{Contents, Machine, Object};
use rustc_hash::FxHashMap;

use crate::Facts;
use crate::frame::Frames;
use crate::placement::{Home, Placement, constant_bytes};

pub(crate) struct Builder {
    pub facts: &'static Facts,
    pub object: Object<'static>,
    pub frames: Frames,
    /// Names that stand for another symbol in relocations: a weak reference never gets a place of its own.
    pub forwards: FxHashMap<u32, u32>,
    homes: [Option<u32>; Home::COUNT],
    /// Sections by name and group.
    sections: FxHashMap<(Vec<u8>, Option<u32>), u32>,
    /// The symbol for the start of each section.
    starts: Vec<u32>,
    constants: FxHashMap<(u8, u128), u32>,
    /// Relocations in data, by section, that wait for their symbols' places.
    waiting: Vec<(u32, Relocation)>,
    /// Which undefined symbols must be written.
    wanted: Vec<bool>,
}

impl Builder {
    /// `object` has its first symbols, but no sections.
    pub fn new(facts: &'static Facts, object: Object<'static>) -> Builder {
        let (forwards, sections, starts, constants, waiting, wanted) = Default::default();
        let (frames, homes) = (Frames::new(facts), [None; Home::COUNT]);
        let mut builder =
            Builder { facts, object, frames, forwards, homes, sections, starts, constants, waiting, wanted };
        builder.home(&Placement::standard(Home::Text));
        builder
    }

    pub fn machine(&self) -> &'static Machine {
        self.facts.machine
    }

    pub fn name_source(&mut self, name: &[u8]) {
        let name = self.object.add_name(name);
        let (binding, kind, place) = (Binding::Local, elf::STT_FILE, Place::Absolute);
        self.object.add_symbol(Symbol { name, binding, kind, place, ..Symbol::default() });
    }

    /// Finds the section of this name in this group, or adds it. It gains the flags of `section`.
    pub fn section(&mut self, mut section: Section<'static>, group: Option<u32>) -> u32 {
        if section.flags.contains(elf::SHF_EXECINSTR) {
            section.align = section.align.max(self.facts.instruction_align.into());
        }
        let next = self.object.sections.len() as u32;
        let index = *self.sections.entry((section.name.to_vec(), group)).or_insert(next);
        if index == next {
            self.object.add_section(section);
            self.starts.push(self.object.add_symbol(Symbol::for_section(index)));
            group.into_iter().for_each(|group| self.object.groups[group as usize].sections.push(index));
        } else {
            self.object.sections[index as usize].flags |= section.flags;
        }
        index
    }

    pub fn add_prototypes<'t>(&mut self, lines: impl Iterator<Item = &'t [u8]>) {
        let mut record = Vec::new();
        lines.for_each(|line| [line, &[0]].into_iter().for_each(|part| record.extend_from_slice(part)));
        if !record.is_empty() {
            let section = self.section(Section::named(base::prototypes::SECTION.as_bytes()), None);
            self.object.sections[section as usize].contents.attach(record);
        }
    }

    /// Whether a relocation so far names an undefined symbol.
    pub fn is_wanted(&self, symbol: u32) -> bool {
        self.wanted.get(symbol as usize) == Some(&true)
    }

    pub fn find_section(&self, name: &[u8]) -> Option<u32> {
        self.sections.get(&(name.to_vec(), None)).copied()
    }

    #[inline]
    pub fn home(&mut self, placement: &Placement) -> u32 {
        match self.facts.dialect {
            Some(dialect) => self.find_home(&placement.within(dialect)),
            None => self.find_home(placement),
        }
    }

    #[inline]
    fn find_home(&mut self, placement: &Placement) -> u32 {
        match (&placement.name, self.homes[placement.home as usize]) {
            (None, Some(section)) => section,
            (None, None) => {
                let section = self.section(placement.section(), None);
                *self.homes[placement.home as usize].insert(section)
            }
            (Some(_), _) => {
                let wanted = placement.section();
                let holds_bytes = wanted.kind != elf::SHT_NOBITS;
                let section = self.section(wanted, None);
                let kind = &mut self.object.sections[section as usize].kind;
                if holds_bytes && *kind == elf::SHT_NOBITS {
                    *kind = elf::SHT_PROGBITS;
                }
                section
            }
        }
    }

    pub fn start_of(&self, section: u32) -> u32 {
        self.starts[section as usize]
    }

    /// Aligns the end of a section, and returns it with the offset of its end.
    pub fn open(&mut self, section: u32, align: u64) -> (&mut Section<'static>, u64) {
        let section = &mut self.object.sections[section as usize];
        let offset = section.pad(align, self.facts.machine);
        (section, offset)
    }

    pub fn add_place(&mut self, section: u32, value: u64) -> u32 {
        self.object.add_symbol(Symbol { place: Place::Section(section), value, ..Symbol::default() })
    }

    pub fn place(&mut self, symbol: u32, section: u32, value: u64) -> &mut Symbol {
        let symbol = &mut self.object.symbols[symbol as usize];
        (symbol.place, symbol.value) = (Place::Section(section), value);
        symbol
    }

    /// The symbol of a read-only constant.
    pub fn constant(&mut self, size: u8, bits: u128) -> u32 {
        if let Some(&symbol) = self.constants.get(&(size, bits)) {
            return symbol;
        }
        let bytes = constant_bytes(bits, size, self.machine().big_endian);
        let home = self.home(&Placement::of_constant(size));
        let (section, offset) = self.open(home, size.into());
        section.contents.extend(&bytes[..size as usize]);
        let symbol = self.add_place(home, offset);
        self.constants.insert((size, bits), symbol);
        symbol
    }

    /// Adds a jump table whose targets are symbols with addends, and returns its symbol.
    pub fn jump_table(
        &mut self,
        placement: &Placement,
        relative: bool,
        targets: impl Iterator<Item = (u32, i64)>,
    ) -> u32 {
        let kind = self.data_kind(4, if relative { Base::Place } else { Base::Zero }).expect("every target has these");
        let home = self.home(placement);
        let (_, start) = self.open(home, 4);
        let mut size = 0;
        for (symbol, addend) in targets {
            let addend = if relative { addend + size as i64 } else { addend };
            self.relocate_later(home, Relocation { offset: start + size, kind, symbol, addend });
            size += 4;
        }
        self.object.sections[home as usize].contents.extend(&vec![0; size as usize]);
        self.add_place(home, start)
    }

    /// The relocation for a symbol's address in `size` bytes of data.
    pub fn data_kind(&self, size: u8, base: Base) -> Option<RelocationType> {
        Some(self.machine().data_fixup(size, Target::Symbol, base)?.kind)
    }

    pub fn relocate_later(&mut self, section: u32, relocation: Relocation) {
        self.waiting.push((section, relocation));
    }

    /// Keeps a symbol even if it stays undefined and no relocation names it.
    #[inline]
    pub fn want(&mut self, symbol: u32) {
        if self.wanted.len() <= symbol as usize {
            self.wanted.resize(self.object.symbols.len(), false);
        }
        self.wanted[symbol as usize] = true;
    }

    /// Fills in a field if its value is known already, or else leaves it to the linker.
    #[inline]
    pub fn relocate(&mut self, section: u32, mut relocation: Relocation) -> Result<(), OutOfRange> {
        if !self.forwards.is_empty() {
            relocation.symbol = self.forwards.get(&relocation.symbol).copied().unwrap_or(relocation.symbol);
        }
        let (machine, symbol) = (self.machine(), self.object.symbols[relocation.symbol as usize]);
        let target = &mut self.object.sections[section as usize];
        if symbol.place == Place::Section(section) && symbol.kind != elf::STT_GNU_IFUNC {
            let fixup = machine.fixup(relocation.kind).expect("the target knows its own relocations");
            if fixup.is_distance() && (!symbol.is_global() || fixup.target == Target::Settled) {
                let distance = relocation.addend.wrapping_add_unsigned(symbol.value.wrapping_sub(relocation.offset));
                return fixup.field.patch(target.contents.tail_mut(relocation.offset), distance, machine.big_endian);
            }
        }
        target.relocations.to_mut().push(relocation);
        if symbol.place == Place::Undefined {
            self.want(relocation.symbol);
        }
        Ok(())
    }

    /// Returns the object, or a message.
    pub fn finish(mut self) -> Result<Object<'static>, String> {
        for (section, relocation) in std::mem::take(&mut self.waiting) {
            self.relocate(section, relocation).map_err(|error| error.to_string())?;
        }
        self.add_frames();
        self.section(Section::named(&b".note.GNU-stack"[..]), None);
        if let Some(Attributes { name, kind, bytes }) = self.machine().attributes {
            let section = Section::new(name.as_bytes(), kind, elf::SectionFlags(0));
            self.section(Section { contents: Contents::new(bytes), ..section }, None);
        }
        self.wanted.resize(self.object.symbols.len(), false);
        let mut missing = None;
        for (symbol, &wanted) in self.object.symbols.iter_mut().zip(&self.wanted) {
            match (symbol.place, symbol.binding) {
                (Place::Undefined, _) if !wanted => symbol.binding = Binding::Temporary,
                (Place::Undefined, Binding::Temporary) => missing = Some(*symbol),
                (Place::Undefined, Binding::Local) => symbol.binding = Binding::Global,
                _ => {}
            }
        }
        match missing {
            Some(symbol) => {
                Err(format!("the label '{}' is used but never defined", self.object.name(&symbol).escape_ascii()))
            }
            None => self.object.check_size().map(|()| self.object),
        }
    }

    fn add_frames(&mut self) {
        if self.frames.bytes.is_empty() {
            return;
        }
        let (bytes, mut relocations) =
            (std::mem::take(&mut self.frames.bytes), std::mem::take(&mut self.frames.relocations));
        let home = self.section(Section::named(&b".eh_frame"[..]), None);
        let (_, start) = self.open(home, 4);
        for relocation in &mut relocations {
            relocation.offset += start;
            self.want(relocation.symbol);
        }
        let section = &mut self.object.sections[home as usize];
        section.contents.attach(bytes);
        match section.relocations.to_mut() {
            earlier if earlier.is_empty() => *earlier = relocations,
            earlier => earlier.append(&mut relocations),
        }
    }
}
