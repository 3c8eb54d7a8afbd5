//! Puts the output file together in memory.

use object::elf;
use object::write::elf::{FileHeader, FileHeaderLayout, SectionHeader};

use super::dynamic::Dynamic;
use super::globals::Definition;
use super::own::{NOTE_HEADER_SIZE, Own};
use super::{Linker, SectionId};
use crate::model::add_name;
use crate::{BuildId, Strip};

/// The least work, in bytes, that is worth a thread. A relocation counts for as much as copying this many.
const LEAST_SHARE: usize = 1 << 20;
const RELOCATION_WEIGHT: usize = 32;

impl Linker<'_> {
    pub(super) fn write_image(&mut self, dynamic: Option<&Dynamic>) -> Option<Vec<u8>> {
        let (encoder, e_entry) = (self.machine.encoder(), self.entry());
        let (mut headers, mut section_names) = self.section_headers(dynamic);
        let symbols = (self.options.strip != Strip::Everything).then(|| self.symbol_table());
        let mut tables = Vec::new();
        if let Some(symbols) = &symbols {
            let header = encoder.symtab_section_header(headers.len() as u32 + 2, symbols.local_count);
            tables.push((add_name(&mut section_names, b".symtab"), header, &symbols.entries));
            tables.push((add_name(&mut section_names, b".strtab"), encoder.strtab_section_header(), &symbols.names));
        }
        tables.push((add_name(&mut section_names, b".shstrtab"), encoder.strtab_section_header(), &section_names));
        let (first_table, mut end) = (headers.len(), self.layout.file_size);
        for (sh_name, header, bytes) in &tables {
            let (sh_offset, sh_size) = (end.next_multiple_of(8), bytes.len() as u64);
            headers.push(SectionHeader { sh_name: *sh_name, sh_offset, sh_size, ..header.clone() });
            end = sh_offset + sh_size;
        }
        let layout = FileHeaderLayout {
            e_phoff: encoder.file_header_size(),
            segment_num: self.layout.segments.len() as u32,
            e_shoff: end.next_multiple_of(8),
            section_num: 1 + headers.len() as u32,
            shstrtab_index: headers.len() as u32,
        };
        let size = layout.e_shoff + u64::from(layout.section_num) * encoder.section_header_size();
        self.machine.check_file_size(size).map_err(|message| self.error(message)).ok()?;
        let mut image = vec![0; size as usize];
        for (header, (_, _, bytes)) in headers[first_table..].iter().zip(tables) {
            image[header.sh_offset as usize..][..bytes.len()].copy_from_slice(bytes);
        }
        self.write_headers(&mut image, e_entry, &layout, &headers);
        self.write_sections(&mut image).into_iter().for_each(|message| self.error(message));
        self.machine.bare.into_iter().for_each(|bare| self.pad_gaps(bare, &mut image));
        self.write_patches(&mut image);
        self.write_stubs(&mut image);
        dynamic.into_iter().for_each(|dynamic| self.write_dynamic_tables(dynamic, &mut image));
        if let Some(index) = self.machine.stubs.unwind_index
            && let Some(table) = self.layout.named(index.section.as_bytes())
        {
            (index.sort)(&mut image[table.header.sh_offset as usize..][..table.header.sh_size as usize]);
        }
        if self.has(Own::FrameIndex) {
            self.write_frame_index(self.bytes_of(Own::FrameIndex, &mut image));
        }
        if self.options.build_id == BuildId::Hash {
            let hash = xxhash_rust::xxh3::xxh3_128(&image).to_le_bytes();
            self.bytes_of(Own::BuildId, &mut image)[NOTE_HEADER_SIZE..].copy_from_slice(&hash);
        }
        Some(image)
    }

    fn entry(&mut self) -> u64 {
        let name = self.options.entry.as_deref().unwrap_or("_start");
        match self.globals.find(name.as_bytes()).map(|id| &self.globals[id]) {
            _ if self.machine.bare.is_some() => 0,
            Some(global) if matches!(global.definition, Definition::Object(_)) => global.address,
            _ if self.options.is_shared() => 0,
            _ => crate::script::number(name).unwrap_or_else(|| {
                self.warn(format!("there is no '{name}' to start at, so the program starts at its first instruction"));
                self.layout.named(b".text").map_or(0, |section| section.header.sh_addr)
            }),
        }
    }

    /// The headers after the null one, and their names.
    fn section_headers(&self, dynamic: Option<&Dynamic>) -> (Vec<SectionHeader>, Vec<u8>) {
        let index_of = |table: Own| if self.has(table) { 1 + self.fate(table.id()).output } else { 0 };
        let mut names = vec![0];
        let headers = self.layout.sections.iter().map(|section| {
            let (sh_link, sh_info) = match section.header.sh_type {
                elf::SHT_DYNSYM => (index_of(Own::Names), 1),
                elf::SHT_DYNAMIC => (index_of(Own::Names), 0),
                elf::SHT_GNU_VERDEF => (index_of(Own::Names), dynamic.map_or(0, |it| it.definition_count)),
                elf::SHT_GNU_VERNEED => (index_of(Own::Names), dynamic.map_or(0, |it| it.need_count)),
                elf::SHT_HASH | elf::SHT_GNU_HASH | elf::SHT_GNU_VERSYM | elf::SHT_REL | elf::SHT_RELA => {
                    (index_of(Own::Symbols), 0)
                }
                _ => (0, 0),
            };
            SectionHeader { sh_name: add_name(&mut names, &section.name), sh_link, sh_info, ..section.header.clone() }
        });
        (headers.collect(), names)
    }

    fn write_headers(&self, image: &mut [u8], e_entry: u64, layout: &FileHeaderLayout, sections: &[SectionHeader]) {
        let (machine, encoder) = (self.machine, self.machine.encoder());
        let e_type = if self.options.is_position_independent() { elf::ET_DYN } else { elf::ET_EXEC };
        let uses_gnu = self.files.iter().any(|file| file.object.symbols.iter().any(|it| it.kind == elf::STT_GNU_IFUNC));
        let os_abi = if uses_gnu { elf::ELFOSABI_GNU } else { elf::ELFOSABI_NONE };
        let header =
            FileHeader { os_abi, abi_version: 0, e_type, e_machine: machine.number, e_entry, e_flags: machine.flags };
        let mut out = &mut image[..];
        encoder.file_header(&mut out, &header, layout).expect("the layout fits the address space");
        self.layout.segments.iter().for_each(|segment| encoder.program_header(&mut out, segment));
        let mut out = &mut image[layout.e_shoff as usize..];
        encoder.null_section_header(&mut out, layout);
        sections.iter().for_each(|section| encoder.section_header(&mut out, section));
    }

    /// Returns the errors, in the order of the file whatever the number of threads.
    fn write_sections(&self, mut image: &mut [u8]) -> Vec<String> {
        let (mut jobs, mut reached) = (Vec::new(), 0);
        for output in self.layout.sections.iter().filter(|section| section.header.sh_type != elf::SHT_NOBITS) {
            for (index, &id) in output.members.iter().enumerate() {
                let gap = image.split_off_mut(..self.file_offset(id) - reached).expect("members are in order");
                if index > 0 && output.header.sh_flags.contains(elf::SHF_EXECINSTR) {
                    (self.machine.fill_code)(gap);
                }
                let bytes = image.split_off_mut(..self.section(id).size() as usize).expect("members are in the file");
                reached += gap.len() + bytes.len();
                jobs.push((id, bytes));
            }
        }
        let weight = |(id, bytes): &(SectionId, &mut [u8])| {
            bytes.len() + RELOCATION_WEIGHT * self.section(*id).relocations.len()
        };
        let share = (jobs.iter().map(weight).sum::<usize>() / self.options.threads.max(1) + 1).max(LEAST_SHARE);
        let run = |jobs: &mut [(SectionId, &mut [u8])]| {
            jobs.iter_mut().filter_map(|(id, bytes)| self.write_section(*id, bytes).err()).collect::<Vec<_>>()
        };
        std::thread::scope(|scope| {
            let (mut rest, mut threads) = (&mut jobs[..], Vec::new());
            loop {
                let mut totals = rest.iter().scan(0, |total, job| Some(std::mem::replace(total, *total + weight(job))));
                let Some(count) = totals.position(|total| total >= share) else { break };
                let part = rest.split_off_mut(..count).expect("counted above");
                threads.push(scope.spawn(|| run(part)));
            }
            let last = run(rest);
            threads.into_iter().flat_map(|thread| thread.join().expect("writing does not panic")).chain(last).collect()
        })
    }
}
