//! The image of a [`Bare`] machine: text from address 0, then data, then zeros, with no headers or pages between.

use object::elf;
use object::write::elf::ProgramHeader;

use super::frames::FRAME_SECTION;
use super::globals::{Definition, Reach, SymbolId};
use super::layout::{OutputSection, Rank};
use super::{Linker, SectionId};
use crate::bare::{Bare, empty_program};
use crate::model::{Binding, Place, Section, Symbol};
use crate::{Contents, Object};

/// The ranks of the text, the data and the zeros.
const SEGMENTS: [Rank; 3] = [Rank::Code, Rank::Data, Rank::Zeros];

impl Rank {
    /// Nothing is protected, so what is not code is data.
    pub(super) fn flattened(self) -> Rank {
        match self {
            Rank::Code | Rank::WritableCode => Rank::Code,
            Rank::Zeros | Rank::Unloaded => self,
            _ => Rank::Data,
        }
    }
}

impl Linker<'_> {
    /// Only a debugger reads the unwind tables, so they take none of the machine's memory.
    pub(super) fn unload_frames(&mut self) {
        let sections = self.files.iter_mut().flat_map(|file| &mut file.object.sections);
        for section in sections.filter(|section| *section.name == *FRAME_SECTION) {
            section.flags = section.flags.without(elf::SHF_ALLOC);
        }
    }

    fn alignment_of(&self, rank: Rank) -> u64 {
        self.layout.ranked(rank..=rank).iter().map(|section| section.header.sh_addralign).fold(1, u64::max)
    }

    /// Places the sections, and returns the one segment that loads them all.
    pub(super) fn flat_segment(&mut self, bare: &Bare, headers: u64) -> ProgramHeader {
        let alignments = SEGMENTS.map(|rank| self.alignment_of(rank));
        let (start, mut end, mut stored) = (headers.next_multiple_of(16), 0_u64, 0);
        for (rank, align) in SEGMENTS.into_iter().zip(alignments) {
            end = end.next_multiple_of(align);
            stored = end;
            for OutputSection { header, .. } in self.layout.sections.iter_mut().filter(|it| it.rank == rank) {
                header.sh_addr = end.next_multiple_of(header.sh_addralign);
                header.sh_offset = start + if rank == Rank::Zeros { stored } else { header.sh_addr };
                end = header.sh_addr + header.sh_size;
            }
        }
        self.layout.file_size = start + stored;
        for OutputSection { header, .. } in self.layout.sections.iter_mut().filter(|it| it.rank == Rank::Unloaded) {
            header.sh_offset = self.layout.file_size.next_multiple_of(header.sh_addralign);
            self.layout.file_size = header.sh_offset + header.sh_size;
        }
        if end > bare.largest_program {
            let (unit, name) = (self.machine.address_unit(), self.machine.name);
            let (size, most) = (end.div_ceil(unit), bare.largest_program / unit);
            self.error(format!("the program needs {size} addresses, and one for {name} can have at most {most}"));
        }
        ProgramHeader {
            p_type: elf::PT_LOAD,
            p_flags: elf::PF_R | elf::PF_W | elf::PF_X,
            p_offset: start,
            p_vaddr: 0,
            p_paddr: 0,
            p_filesz: stored,
            p_memsz: end,
            p_align: 1,
        }
    }

    fn members_of(&self, rank: Rank) -> impl Iterator<Item = SectionId> {
        self.layout.sections.iter().filter(move |it| it.rank == rank).flat_map(|it| it.members.iter().copied())
    }

    /// Fills what lies between the members of the text and the data.
    pub(super) fn pad_gaps(&self, bare: &Bare, image: &mut [u8]) {
        let ProgramHeader { p_offset, p_filesz, .. } = self.layout.segments[0];
        let (memory, mut reached) = (&mut image[p_offset as usize..][..p_filesz as usize], 0);
        for id in self.members_of(Rank::Code).chain(self.members_of(Rank::Data)) {
            let start = self.fate(id).address as usize;
            memory[reached..start].fill(bare.padding);
            reached = start + self.section(id).size() as usize;
        }
        memory[reached..].fill(bare.padding);
    }

    /// The linked program as the machine's own format wants it. A file symbol marks where each object's part starts.
    pub(super) fn program<'i>(&self, image: &'i [u8]) -> Object<'i> {
        let ProgramHeader { p_offset, p_filesz, p_memsz, .. } = self.layout.segments[0];
        let data = self.layout.ranked(Rank::Data..=Rank::Data).first().map_or(p_filesz, |it| it.header.sh_addr);
        let (memory, starts) = (&image[p_offset as usize..][..p_filesz as usize], [0, data, p_filesz]);
        let (text, data) = memory.split_at(data as usize);
        let mut program = empty_program(self.machine);
        let contents = [Contents::new(text), Contents::new(data), Contents::zeros(p_memsz - p_filesz)];
        for ((section, contents), rank) in program.sections.iter_mut().zip(contents).zip(SEGMENTS) {
            (section.contents, section.align) = (contents, self.alignment_of(rank));
        }
        for OutputSection { name, header, .. } in self.layout.ranked(Rank::Unloaded..=Rank::Unloaded) {
            let contents = Contents::new(&image[header.sh_offset as usize..][..header.sh_size as usize]);
            program.add_section(Section { contents, ..Section::new(name.clone(), header.sh_type, header.sh_flags) });
        }
        for (segment, rank) in (0..).zip(SEGMENTS) {
            for id in self.members_of(rank).filter(|&id| self.section(id).size() > 0) {
                let name = program.add_name(self.files[id.file as usize].name.as_bytes());
                let (place, value) = (Place::Section(segment), self.fate(id).address - starts[segment as usize]);
                program.add_symbol(Symbol { name, kind: elf::STT_FILE, place, value, ..Symbol::default() });
            }
        }
        self.add_symbols(&mut program, starts);
        program
    }

    fn add_symbols(&self, program: &mut Object, starts: [u64; 3]) {
        for (file, input) in (0..).zip(&self.files) {
            for (number, &symbol) in (0..).zip(&input.object.symbols) {
                let id = SymbolId { file, symbol: number };
                let (name, binding) = match input.globals[number as usize].map(|global| &self.globals[global]) {
                    Some(global) if global.definition == Definition::Object(id) => (global.name, Binding::Global),
                    None if symbol.binding == Binding::Local => (input.object.name(&symbol), Binding::Local),
                    _ => continue,
                };
                if symbol.kind == elf::STT_FILE || self.reach_of_symbol(id) == Reach::Dropped {
                    continue;
                }
                let rank = self.home(id).map(|home| self.layout.sections[self.fate(home).output as usize].rank);
                let (place, start) = match rank.map(|rank| SEGMENTS.iter().position(|&it| it == rank)) {
                    Some(Some(segment)) => (Place::Section(segment as u32), starts[segment]),
                    Some(None) => continue,
                    None => (Place::Absolute, 0),
                };
                let (name, value) = (program.add_name(name), self.symbol_address(id, 0).wrapping_sub(start));
                program.add_symbol(Symbol { name, binding, place, value, ..symbol });
            }
        }
    }
}
