//! The image as the loader sees it.
//!
//! It has three parts: what is only read, then code, then what is written. The last starts with the sections that the
//! loader makes read-only when it has relocated them.

use object::elf::{self, ProgramFlags, ProgramType, SectionFlags};
use object::write::elf::ProgramHeader;

use super::Linker;
use super::layout::{Layout, OutputSection, Rank, STACK_NOTE};

/// A read-only segment that is as long in the file as in memory.
fn segment(p_type: ProgramType, p_offset: u64, p_vaddr: u64, size: u64, p_align: u64) -> ProgramHeader {
    ProgramHeader {
        p_type,
        p_flags: elf::PF_R,
        p_offset,
        p_vaddr,
        p_paddr: p_vaddr,
        p_filesz: size,
        p_memsz: size,
        p_align,
    }
}

fn permissions(flags: SectionFlags) -> ProgramFlags {
    let when = |flag, permission| if flags.contains(flag) { permission } else { ProgramFlags(0) };
    elf::PF_R | when(elf::SHF_WRITE, elf::PF_W) | when(elf::SHF_EXECINSTR, elf::PF_X)
}

/// A segment over consecutive sections.
fn covering(kind: ProgramType, sections: &[&OutputSection]) -> Option<ProgramHeader> {
    let first = &sections.first()?.header;
    let reach = |section: &&OutputSection| section.end() - first.sh_addr;
    let p_filesz = sections.iter().filter(|it| it.header.sh_type != elf::SHT_NOBITS).map(reach).max().unwrap_or(0);
    let whole = segment(kind, first.sh_offset, first.sh_addr, sections.iter().map(reach).max()?, first.sh_addralign);
    let p_flags = if kind == elf::PT_DYNAMIC { permissions(first.sh_flags) } else { whole.p_flags };
    Some(ProgramHeader { p_flags, p_filesz, ..whole })
}

impl Layout {
    /// Places the sections after `headers` bytes, and returns the segments that load them.
    fn place(&mut self, base: u64, headers: u64, page: u64) -> Vec<ProgramHeader> {
        let p_align = self
            .ranked(Rank::Interpreter..=Rank::WritableCode)
            .iter()
            .map(|it| it.header.sh_addralign)
            .fold(page, u64::max);
        let mut loads = vec![segment(elf::PT_LOAD, 0, base.next_multiple_of(p_align), headers, p_align)];
        let last_protected =
            self.sections.iter().rposition(|it| (Rank::ThreadData..=Rank::Protected).contains(&it.rank));
        self.file_size = headers;
        for (index, OutputSection { header, rank, .. }) in self.sections.iter_mut().enumerate() {
            if *rank == Rank::Unloaded {
                header.sh_offset = self.file_size.next_multiple_of(header.sh_addralign);
                self.file_size = header.sh_offset + header.sh_size;
                continue;
            }
            let (last, flags) = (loads.last().expect("the headers have one"), permissions(header.sh_flags));
            if flags != last.p_flags {
                // Data before the code must not become executable by sharing its page.
                let offset = self.file_size.next_multiple_of(if flags.contains(elf::PF_X) { page } else { 16 });
                let address = (last.p_vaddr + last.p_memsz).next_multiple_of(p_align) + offset % p_align;
                loads.push(ProgramHeader { p_flags: flags, ..segment(elf::PT_LOAD, offset, address, 0, p_align) });
            }
            let load = loads.last_mut().expect("the headers have one");
            header.sh_addr = (load.p_vaddr + load.p_memsz).next_multiple_of(header.sh_addralign);
            header.sh_offset = load.p_offset + (header.sh_addr - load.p_vaddr);
            // Each thread's zeros are elsewhere; here they take no room.
            let mut end = header.sh_addr + if *rank == Rank::ThreadZeros { 0 } else { header.sh_size };
            if Some(index) == last_protected {
                end = end.next_multiple_of(page);
            }
            load.p_memsz = end - load.p_vaddr;
            if *rank != Rank::Zeros {
                (load.p_filesz, self.file_size) = (load.p_memsz, load.p_offset + load.p_memsz);
            }
        }
        loads
    }

    /// What becomes read-only after relocation, up to the end of its last page.
    fn protected(&self, page: u64) -> Option<ProgramHeader> {
        let sections = self.ranked(Rank::ThreadData..=Rank::Protected);
        let (first, last) = (&sections.first()?.header, sections.last()?);
        let end = if last.rank == Rank::ThreadZeros { last.header.sh_addr } else { last.end() };
        Some(segment(elf::PT_GNU_RELRO, first.sh_offset, first.sh_addr, end.next_multiple_of(page) - first.sh_addr, 1))
    }
}

impl Linker<'_> {
    /// Places the sections after `headers` bytes, and returns all the segments.
    pub(super) fn segments(&mut self, headers: u64) -> Vec<ProgramHeader> {
        let (options, encoder) = (self.options, self.machine.encoder());
        let usual_base = if options.is_position_independent() { 0 } else { self.machine.image_base };
        let page = options.page_size.unwrap_or(self.machine.page_size);
        let loads = self.layout.place(options.image_base.unwrap_or(usual_base), headers, page);
        let (layout, start, word) = (&self.layout, encoder.file_header_size(), encoder.address_size());
        let over = |kind, name: &[u8]| covering(kind, &[layout.named(name)?]);
        let notes = layout.ranked(Rank::Note..=Rank::Note);

        let mut segments =
            vec![segment(elf::PT_PHDR, start, loads[0].p_vaddr + start, headers.saturating_sub(start), word)];
        segments.extend(over(elf::PT_INTERP, b".interp"));
        segments.extend(loads);
        segments.extend(over(elf::PT_DYNAMIC, b".dynamic"));
        segments.extend(notes.chunks(1).filter_map(|note| covering(elf::PT_NOTE, note)));
        segments.extend(covering(elf::PT_TLS, &layout.ranked(Rank::ThreadData..=Rank::ThreadZeros)));
        segments.extend(over(elf::PT_GNU_EH_FRAME, b".eh_frame_hdr"));
        segments
            .extend(self.machine.stubs.unwind_index.and_then(|index| over(index.segment, index.section.as_bytes())));
        segments.push(self.stack());
        segments.extend(layout.protected(page).filter(|_| !options.no_relro));
        segments
    }

    fn stack(&self) -> ProgramHeader {
        let mut notes = self.live_sections().filter(|(_, section)| *section.name == *STACK_NOTE);
        let is_asked = || notes.any(|(_, note)| note.flags.contains(elf::SHF_EXECINSTR));
        let is_executable = self.options.executable_stack.unwrap_or_else(is_asked);
        let p_flags = permissions(if is_executable { elf::SHF_WRITE | elf::SHF_EXECINSTR } else { elf::SHF_WRITE });
        ProgramHeader { p_flags, p_memsz: self.options.stack_size, ..segment(elf::PT_GNU_STACK, 0, 0, 0, 16) }
    }
}
