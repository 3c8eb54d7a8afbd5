//! Writes an object as a stream, so that the file is never held in memory.
//!
//! The file holds its header, the sections' contents, then the tables (groups, relocations, symbols, names), then the
//! section headers.

use std::io::{self, BufWriter, Write};

use object::write::elf::{Encoder, FileHeader, FileHeaderLayout, Rel, SectionHeader, Sym};
use object::write::{StreamingBuffer, WritableBuffer, WritableBufferExt};
use object::{Endianness, elf};

use crate::Object;
use crate::fixup::{Base, Target};
use crate::model::{Binding, Place, Relocation, Section, Symbol, add_name};

const BUFFER_SIZE: usize = 32 << 10;

/// What one section of the file holds.
#[derive(Clone, Copy)]
enum Part {
    Group(usize),
    Contents(usize),
    Relocations(usize),
    Symbols,
    SymbolSections,
    Names,
    SectionNames,
}

struct Writer<'o> {
    object: &'o Object<'o>,
    encoder: Encoder<Endianness>,
    /// The symbols of the file, after the null symbol and one for each section.
    order: Vec<u32>,
    /// Each symbol's index in the file; 0 if its section's symbol stands in for it.
    indices: Vec<u32>,
    first_global: u32,
    /// The index in the file of each section's relocations; 0 if it has none.
    relocation_sections: Vec<u32>,
    parts: Vec<(Part, SectionHeader)>,
    section_names: Vec<u8>,
}

impl Object<'_> {
    /// Writes the object as an ELF relocatable file. `out` needs no buffer.
    pub fn write(&self, mut out: impl Write) -> io::Result<()> {
        self.check_size().map_err(io::Error::other)?;
        match self.machine.text_objects() {
            Some(format) => out.write_all((format.write)(self).map_err(|fault| io::Error::other(fault.0))?.as_bytes()),
            None => self.write_elf(out),
        }
    }

    /// Writes ELF even for a machine whose objects are text.
    pub fn write_elf(&self, out: impl Write) -> io::Result<()> {
        let mut writer = Writer {
            object: self,
            encoder: self.machine.encoder(),
            order: Vec::with_capacity(self.symbols.len()),
            indices: vec![0; self.symbols.len()],
            first_global: 0,
            relocation_sections: vec![0; self.sections.len()],
            parts: Vec::with_capacity(2 * self.sections.len() + 4),
            section_names: vec![0],
        };
        writer.number_symbols();
        writer.list_parts();
        let mut buffered = BufWriter::with_capacity(BUFFER_SIZE, out);
        let mut stream = StreamingBuffer::new(&mut buffered);
        writer.write(&mut stream)?;
        stream.result()?;
        buffered.flush()
    }
}

/// A symbol table entry, given the index in the file of the symbol's section.
pub(crate) fn encode_symbol(symbol: &Symbol, section_index: impl FnOnce(u32) -> u32) -> Sym {
    let binding = match symbol.binding {
        Binding::Temporary | Binding::Local => elf::STB_LOCAL,
        Binding::Global => elf::STB_GLOBAL,
        Binding::Weak => elf::STB_WEAK,
    };
    let (section, st_shndx) = match symbol.place {
        Place::Undefined => (None, elf::SHN_UNDEF),
        Place::Absolute => (None, elf::SHN_ABS),
        Place::Common => (None, elf::SHN_COMMON),
        Place::Section(section) => (Some(section_index(section)), elf::SHN_UNDEF),
    };
    Sym {
        section,
        st_name: symbol.name,
        st_info: binding | symbol.kind,
        st_other: symbol.visibility.into(),
        st_shndx,
        st_value: symbol.value,
        st_size: symbol.size,
    }
}

impl Writer<'_> {
    fn section_index(&self, section: u32) -> u32 {
        1 + self.object.groups.len() as u32 + section
    }

    /// Whether the relocation would change its meaning if it named the temporary symbol's section instead.
    fn needs_symbol(&self, relocation: &Relocation, symbol: &Symbol) -> bool {
        let Place::Section(section) = symbol.place else { return symbol.place == Place::Absolute };
        let (machine, offset) = (self.object.machine, relocation.addend.wrapping_add_unsigned(symbol.value));
        let by_address = machine.fixup(relocation.kind).is_some_and(|fixup| {
            matches!(fixup.target, Target::Symbol | Target::Callee)
                && matches!(fixup.base, Base::Zero | Base::Place)
                && (machine.explicit_addends || fixup.field.for_addend().fits(offset))
        });
        // In a mergeable section, the offset from the section's symbol chooses the entry.
        let is_mergeable = self.object.sections[section as usize].flags.contains(elf::SHF_MERGE);
        symbol.kind != elf::STT_SECTION && (!by_address || is_mergeable && relocation.addend != 0)
    }

    fn number_symbols(&mut self) {
        let object = self.object;
        for relocation in object.sections.iter().flat_map(|section| section.relocations.iter()) {
            let symbol = &object.symbols[relocation.symbol as usize];
            if symbol.binding == Binding::Temporary && self.needs_symbol(&relocation, symbol) {
                self.indices[relocation.symbol as usize] = 1;
            }
        }
        object.groups.iter().for_each(|group| self.indices[group.signature as usize] = 1);
        let first = 1 + object.sections.len() as u32;
        for global in [false, true] {
            self.first_global = first + self.order.len() as u32;
            for (number, (symbol, index)) in object.symbols.iter().zip(&mut self.indices).enumerate() {
                if symbol.is_global() == global && (symbol.binding != Binding::Temporary || *index != 0) {
                    *index = first + self.order.len() as u32;
                    self.order.push(number as u32);
                }
            }
        }
    }

    fn add_part(&mut self, part: Part, name: &[u8], size: u64, header: SectionHeader) {
        let sh_name = add_name(&mut self.section_names, name);
        self.parts.push((part, SectionHeader { sh_name, sh_size: size, ..header }));
    }

    fn list_parts(&mut self) {
        let (object, encoder) = (self.object, self.encoder);
        let has_relocations = |section: usize| !object.sections[section].relocations.is_empty();
        let relocated = (0..object.sections.len()).filter(|&section| has_relocations(section));
        let mut symbol_table = self.section_index(object.sections.len() as u32);
        for section in relocated.clone() {
            self.relocation_sections[section] = symbol_table;
            symbol_table += 1;
        }
        let mut group_flags = vec![elf::SectionFlags(0); object.sections.len()];
        for (index, group) in object.groups.iter().enumerate() {
            group.sections.iter().for_each(|&section| group_flags[section as usize] = elf::SHF_GROUP);
            let sh_info = self.indices[group.signature as usize];
            let header = SectionHeader { sh_link: symbol_table, sh_info, ..encoder.comdat_section_header() };
            self.add_part(Part::Group(index), b".group", 4 * self.group_words(index).len() as u64, header);
        }
        for (index, section) in object.sections.iter().enumerate() {
            let header = SectionHeader {
                sh_type: section.kind,
                sh_flags: section.flags.without(elf::SHF_GROUP) | group_flags[index],
                sh_addralign: section.align,
                sh_entsize: section.entry_size,
                ..SectionHeader::default()
            };
            self.add_part(Part::Contents(index), &section.name, section.size(), header);
        }
        for index in relocated {
            let section = &object.sections[index];
            let header = SectionHeader {
                sh_flags: elf::SHF_INFO_LINK | group_flags[index],
                sh_link: symbol_table,
                sh_info: self.section_index(index as u32),
                ..encoder.relocation_section_header(object.machine.explicit_addends)
            };
            let name = [object.machine.relocation_prefix().as_bytes(), &section.name].concat();
            self.add_part(
                Part::Relocations(index),
                &name,
                section.relocations.len() as u64 * header.sh_entsize,
                header,
            );
        }
        let count = (1 + object.sections.len() + self.order.len()) as u64;
        let header = encoder.symtab_section_header(symbol_table + 1, self.first_global);
        self.add_part(Part::Symbols, b".symtab", count * encoder.sym_size(), header);
        self.add_part(Part::Names, b".strtab", object.names.len() as u64, encoder.strtab_section_header());
        if symbol_table > elf::SHN_LORESERVE.into() {
            let header = encoder.symtab_shndx_section_header(symbol_table);
            self.add_part(Part::SymbolSections, b".symtab_shndx", 4 * count, header);
        }
        let size = self.section_names.len() + b".shstrtab\0".len();
        self.add_part(Part::SectionNames, b".shstrtab", size as u64, encoder.strtab_section_header());
    }

    fn group_words(&self, group: usize) -> Vec<u32> {
        let group = &self.object.groups[group];
        let members =
            group.sections.iter().flat_map(|&at| [self.section_index(at), self.relocation_sections[at as usize]]);
        let flags = if group.is_unique { elf::GRP_COMDAT.0 } else { 0 };
        [flags].into_iter().chain(members.filter(|&index| index != 0)).collect()
    }

    /// Gives each part its offset, and returns where the last one ends.
    fn place_parts(&mut self) -> u64 {
        let mut end = self.encoder.file_header_size();
        for (_, header) in &mut self.parts {
            header.sh_offset = end;
            if header.sh_type != elf::SHT_NOBITS {
                header.sh_offset = end.next_multiple_of(header.sh_addralign.clamp(1, 16));
                end = header.sh_offset + header.sh_size;
            }
        }
        end
    }

    fn write(&mut self, out: &mut impl WritableBuffer) -> io::Result<()> {
        let (machine, encoder) = (self.object.machine, self.encoder);
        let count = self.parts.len() as u32;
        let e_shoff = self.place_parts().next_multiple_of(8);
        let layout = FileHeaderLayout { e_shoff, section_num: count + 1, shstrtab_index: count, ..Default::default() };
        let uses_gnu = self.object.symbols.iter().any(|symbol| symbol.kind == elf::STT_GNU_IFUNC)
            || self.object.sections.iter().any(|section| section.flags.contains(elf::SHF_GNU_RETAIN));
        let header = FileHeader {
            os_abi: if uses_gnu { elf::ELFOSABI_GNU } else { elf::ELFOSABI_NONE },
            e_type: elf::ET_REL,
            e_machine: machine.number,
            e_flags: machine.flags,
            ..FileHeader::default()
        };
        encoder.file_header(out, &header, &layout).map_err(io::Error::other)?;
        let mut position = encoder.file_header_size();
        for (part, header) in self.parts.iter().filter(|(_, header)| header.sh_type != elf::SHT_NOBITS) {
            out.write_zeros(header.sh_offset - position);
            self.write_part(*part, out)?;
            position = header.sh_offset + header.sh_size;
        }
        out.write_zeros(e_shoff - position);
        encoder.null_section_header(out, &layout);
        self.parts.iter().for_each(|(_, header)| encoder.section_header(out, header));
        Ok(())
    }

    fn write_part(&self, part: Part, out: &mut impl WritableBuffer) -> io::Result<()> {
        let (object, encoder) = (self.object, self.encoder);
        match part {
            Part::Group(group) => {
                self.group_words(group).iter().for_each(|&word| out.write_u32(encoder.endian(), word))
            }
            Part::Contents(section) => self.write_contents(&object.sections[section], out)?,
            Part::Relocations(section) => {
                for relocation in object.sections[section].relocations.iter() {
                    encoder.relocation(out, object.machine.explicit_addends, &self.encode_relocation(relocation));
                }
            }
            Part::Symbols => {
                encoder.null_symbol(out);
                self.symbols().for_each(|symbol| _ = encoder.symbol(out, &symbol));
            }
            Part::SymbolSections => {
                out.write_zeros(4);
                self.symbols().for_each(|symbol| out.write_u32(encoder.endian(), symbol.section.unwrap_or(0)));
            }
            Part::Names => out.write_bytes(&object.names),
            Part::SectionNames => out.write_bytes(&self.section_names),
        }
        Ok(())
    }

    fn symbols(&self) -> impl Iterator<Item = Sym> {
        let sections = (0..self.object.sections.len() as u32).map(Symbol::for_section);
        let symbols = sections.chain(self.order.iter().map(|&number| self.object.symbols[number as usize]));
        symbols.map(|symbol| encode_symbol(&symbol, |section| self.section_index(section)))
    }

    #[inline]
    fn encode_relocation(&self, relocation: Relocation) -> Rel {
        let (mut r_sym, mut r_addend) = (self.indices[relocation.symbol as usize], relocation.addend);
        if r_sym == 0
            && let Symbol { place: Place::Section(section), value, .. } =
                self.object.symbols[relocation.symbol as usize]
        {
            (r_sym, r_addend) = (1 + section, r_addend.wrapping_add_unsigned(value));
        }
        Rel { r_offset: relocation.offset, r_sym, r_type: relocation.kind, r_addend }
    }

    fn write_contents(&self, section: &Section, out: &mut impl WritableBuffer) -> io::Result<()> {
        let machine = self.object.machine;
        if !machine.explicit_addends && !section.relocations.is_empty() {
            let mut bytes = section.contents.flatten().into_owned();
            for relocation in section.relocations.iter() {
                let fixup = machine.fixup(relocation.kind).expect("an addend is only read through a known fixup");
                let (field, addend) =
                    (&mut bytes[relocation.offset as usize..], self.encode_relocation(relocation).r_addend);
                fixup
                    .field
                    .for_addend()
                    .patch(field, addend, machine.big_endian)
                    .map_err(|error| io::Error::other(error.to_string()))?;
            }
            out.write_bytes(&bytes);
            return Ok(());
        }
        let mut position = 0;
        for (offset, bytes) in section.contents.runs() {
            out.write_zeros(offset - position);
            out.write_bytes(bytes);
            position = offset + bytes.len() as u64;
        }
        out.write_zeros(section.size() - position);
        Ok(())
    }
}
