//! Gathers input sections into output sections, and gives everything an address and a place in the file.

use object::elf;
use object::write::elf::{ProgramHeader, SectionHeader};
use rustc_hash::FxHashMap;

use super::frames::FRAME_SECTION;
use super::globals::{Definition, Reach, Referent};
use super::own::{Boundary, Own, bounded_section};
use super::{Linker, SectionId};
use crate::machine::ThreadLayout;
use crate::model::{FAMILIES, LARGEST_SIZE, Section, is_in_family};

const TOO_LARGE: &str = "the program does not fit in the address space";
pub(super) const STACK_NOTE: &[u8] = b".note.GNU-stack";
/// The priority of a constructor that has none.
const LAST_PRIORITY: u32 = 1 << 16;

/// The order of the output sections.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
    Interpreter,
    Note,
    ReadOnly,
    Code,
    ThreadData,
    ThreadZeros,
    Protected,
    Data,
    Zeros,
    WritableCode,
    Unloaded,
}

pub(super) struct OutputSection {
    pub name: Vec<u8>,
    pub header: SectionHeader,
    pub members: Vec<SectionId>,
    pub rank: Rank,
}

#[derive(Default)]
pub(super) struct Layout {
    pub sections: Vec<OutputSection>,
    pub segments: Vec<ProgramHeader>,
    pub file_size: u64,
    pub thread_data: u64,
    pub thread_pointer: u64,
    /// What code counts this module's thread-local offsets from. In an executable it is the thread pointer, since the
    /// call that would find the data is usually rewritten to load that.
    pub thread_block: u64,
}

/// The name of the output section for an input section.
pub(super) fn output_name(name: &[u8]) -> &[u8] {
    let renamed = [
        (".ctors", ".init_array"),
        (".dtors", ".fini_array"),
        (".ARM.exidx", ".ARM.exidx"),
        (".ARM.extab", ".ARM.extab"),
    ];
    let mut families = FAMILIES.iter().map(|family| (family.0, family.0)).chain(renamed);
    families.find(|(family, _)| is_in_family(name, family)).map_or(name, |(_, output)| output.as_bytes())
}

fn priority(name: &[u8]) -> u32 {
    let number = name.rsplit(|&byte| byte == b'.').next().and_then(|it| str::from_utf8(it).ok()?.parse::<u16>().ok());
    let counts_down = name.starts_with(b".ctors") || name.starts_with(b".dtors");
    number.map_or(LAST_PRIORITY, |number| if counts_down { u16::MAX - number } else { number }.into())
}

impl OutputSection {
    fn new(name: &[u8], first: &Section) -> Self {
        let sh_type = match name {
            b".init_array" | b".fini_array" => Section::named(name).kind,
            _ => first.kind,
        };
        let (sh_flags, sh_entsize) =
            (first.flags.without(elf::SHF_GROUP | elf::SHF_GNU_RETAIN | elf::SHF_LINK_ORDER), first.entry_size);
        let header = SectionHeader { sh_type, sh_flags, sh_entsize, sh_addralign: 1, ..SectionHeader::default() };
        OutputSection { name: name.to_vec(), header, members: Vec::new(), rank: Rank::Unloaded }
    }

    fn add(&mut self, id: SectionId, section: &Section) {
        let header = &mut self.header;
        header.sh_addralign = header.sh_addralign.max(section.align);
        header.sh_flags |= section.flags & (elf::SHF_ALLOC | elf::SHF_WRITE | elf::SHF_EXECINSTR);
        if header.sh_entsize != section.entry_size
            || !section.flags.contains(elf::SHF_MERGE) && header.sh_flags.contains(elf::SHF_MERGE)
        {
            (header.sh_entsize, header.sh_flags) = (0, header.sh_flags.without(elf::SHF_MERGE | elf::SHF_STRINGS));
        }
        let is_plain_data = header.sh_flags.contains(elf::SHF_WRITE) && !header.sh_flags.contains(elf::SHF_EXECINSTR);
        if header.sh_type == elf::SHT_NOBITS && (section.kind != elf::SHT_NOBITS || !is_plain_data) {
            header.sh_type = elf::SHT_PROGBITS;
        }
        self.members.push(id);
    }

    fn find_rank(&self, binds_now: bool) -> Rank {
        let (kind, has) = (self.header.sh_type, |flag| self.header.sh_flags.contains(flag));
        match &self.name[..] {
            _ if !has(elf::SHF_ALLOC) => Rank::Unloaded,
            _ if has(elf::SHF_EXECINSTR | elf::SHF_WRITE) => Rank::WritableCode,
            _ if has(elf::SHF_EXECINSTR) => Rank::Code,
            _ if has(elf::SHF_TLS) && kind == elf::SHT_NOBITS => Rank::ThreadZeros,
            _ if has(elf::SHF_TLS) => Rank::ThreadData,
            b".interp" => Rank::Interpreter,
            _ if !has(elf::SHF_WRITE) && kind == elf::SHT_NOTE => Rank::Note,
            _ if !has(elf::SHF_WRITE) => Rank::ReadOnly,
            b".preinit_array" | b".init_array" | b".fini_array" | b".data.rel.ro" | b".dynamic" | b".got" => {
                Rank::Protected
            }
            b".got.plt" if binds_now => Rank::Protected,
            _ if kind == elf::SHT_NOBITS => Rank::Zeros,
            _ => Rank::Data,
        }
    }

    pub fn end(&self) -> u64 {
        self.header.sh_addr + self.header.sh_size
    }
}

impl Layout {
    pub fn named(&self, name: &[u8]) -> Option<&OutputSection> {
        self.sections.iter().find(|section| section.name == name)
    }

    pub fn ranked(&self, ranks: std::ops::RangeInclusive<Rank>) -> Vec<&OutputSection> {
        self.sections.iter().filter(|section| ranks.contains(&section.rank)).collect()
    }

    /// The end of the last loaded section up to this rank.
    fn end_of(&self, rank: Rank) -> u64 {
        self.ranked(Rank::Interpreter..=rank).iter().map(|section| section.end()).max().unwrap_or(0)
    }
}

impl Linker<'_> {
    pub(super) fn lay_out(&mut self) {
        self.gather();
        let total = self.layout.sections.iter().fold(0_u64, |total, it| total.saturating_add(it.header.sh_size));
        if total >= self.machine.address_limit() {
            return self.error(TOO_LARGE.into());
        }
        // The number of segments does not depend on where things are, so a first try gives the headers' size.
        let encoder = self.machine.encoder();
        let headers = |count: usize| encoder.file_header_size() + count as u64 * encoder.program_header_size();
        self.layout.segments = match self.machine.bare {
            Some(bare) => vec![self.flat_segment(bare, headers(1))],
            None => {
                let count = self.segments(0).len();
                self.segments(headers(count))
            }
        };
        if self.layout.sections.iter().any(|section| section.end() >= self.machine.address_limit()) {
            return self.error(TOO_LARGE.into());
        }
        for (index, output) in (0..).zip(&self.layout.sections) {
            for id in &output.members {
                let fate = &mut self.files[id.file as usize].fates[id.section as usize];
                (fate.output, fate.address) = (index, fate.address + output.header.sh_addr);
            }
        }
        self.locate_thread_data();
        for id in self.globals.ids() {
            let (global, stub) = (&self.globals[id], || self.stub_address(Referent::Global(id)));
            self.globals[id].address = match global.definition {
                _ if global.has_canonical_stub => stub().unwrap_or(0),
                Definition::Object(symbol) if global.reach == Reach::Indirect => {
                    stub().unwrap_or(self.symbol_address(symbol, 0))
                }
                Definition::Object(symbol) => self.symbol_address(symbol, 0),
                Definition::Boundary(boundary) => self.boundary(boundary, global.name),
                Definition::Library | Definition::Undefined => 0,
            };
        }
    }

    /// Makes the output sections, and gives each member its offset.
    fn gather(&mut self) {
        let (mut sections, mut by_name) = (Vec::<OutputSection>::new(), FxHashMap::default());
        let is_unused_table =
            |id: SectionId, section: &Section| id.file == 0 && id.section < Own::COUNT && section.size() == 0;
        for (id, section) in
            self.live_sections().filter(|&(id, it)| !is_unused_table(id, it) && *it.name != *STACK_NOTE)
        {
            let name = output_name(&section.name);
            let index = *by_name.entry((name, section.flags.contains(elf::SHF_TLS))).or_insert(sections.len());
            if index == sections.len() {
                sections.push(OutputSection::new(name, section));
            }
            sections[index].add(id, section);
        }
        for output in &mut sections {
            let (rank, is_flat) = (output.find_rank(self.options.bind_now), self.machine.bare.is_some());
            output.rank = if is_flat { rank.flattened() } else { rank };
            if matches!(output.header.sh_type, elf::SHT_INIT_ARRAY | elf::SHT_FINI_ARRAY) {
                output.members.sort_by_key(|&id| priority(&self.section(id).name));
            }
            let (mut size, mut align) = (0_u64, 1);
            for &id in &output.members {
                // The course's linker pads to the largest alignment so far.
                align = self.section(id).align.max(if is_flat { align } else { 1 });
                let offset = size.next_multiple_of(align);
                size = offset.saturating_add(self.section(id).size()).min(LARGEST_SIZE);
                self.fate_mut(id).address = offset;
            }
            // An empty record ends the unwind table.
            output.header.sh_size = size + if output.name == FRAME_SECTION { 4 } else { 0 };
        }
        sections.sort_by_key(|section| section.rank);
        let mut thread_local = sections.iter_mut().filter(|it| matches!(it.rank, Rank::ThreadData | Rank::ThreadZeros));
        if let Some(first) = thread_local.next() {
            first.header.sh_flags |= elf::SHF_WRITE;
            first.header.sh_addralign =
                thread_local.map(|it| it.header.sh_addralign).fold(first.header.sh_addralign, u64::max);
        }
        self.layout.sections = sections;
    }

    fn locate_thread_data(&mut self) {
        let layout = &mut self.layout;
        let Some(segment) = layout.segments.iter().find(|segment| segment.p_type == elf::PT_TLS) else { return };
        layout.thread_data = segment.p_vaddr;
        layout.thread_pointer = match self.machine.thread_layout {
            ThreadLayout::BelowPointer => segment.p_vaddr + segment.p_memsz.next_multiple_of(segment.p_align),
            ThreadLayout::AbovePointer { control_block } => {
                segment.p_vaddr - control_block.next_multiple_of(segment.p_align)
            }
        };
        layout.thread_block = if self.options.is_shared() { layout.thread_data } else { layout.thread_pointer };
    }

    fn boundary(&self, boundary: Boundary, name: &[u8]) -> u64 {
        let layout = &self.layout;
        let start = layout.segments.iter().find(|segment| segment.p_type == elf::PT_LOAD).map_or(0, |it| it.p_vaddr);
        let bounded = || layout.named(bounded_section(name)?.0);
        match boundary {
            Boundary::ImageStart => start,
            Boundary::CodeEnd => layout.end_of(Rank::Code),
            Boundary::DataEnd => layout.end_of(Rank::Data),
            Boundary::ImageEnd => layout.end_of(Rank::WritableCode),
            Boundary::ThreadBlock => layout.thread_block,
            Boundary::Start(table) | Boundary::End(table) if !self.has(table) => start,
            Boundary::Start(table) => self.address_of(table),
            Boundary::End(table) => self.address_of(table) + self.section(table.id()).size(),
            Boundary::SectionStart => bounded().map_or(start, |section| section.header.sh_addr),
            Boundary::SectionEnd => bounded().map_or(start, OutputSection::end),
        }
    }

    pub(super) fn file_offset(&self, id: SectionId) -> usize {
        let fate = self.fate(id);
        let header = &self.layout.sections[fate.output as usize].header;
        (header.sh_offset + (fate.address - header.sh_addr)) as usize
    }

    pub(super) fn bytes_of<'i>(&self, table: Own, image: &'i mut [u8]) -> &'i mut [u8] {
        &mut image[self.file_offset(table.id())..][..self.section(table.id()).size() as usize]
    }
}
