//! A program as it is loaded.

use object::elf;
use object::read::elf::{ElfFile, FileHeader, ProgramHeader};
use object::{Endianness, FileKind, Object, ObjectSymbol, SymbolKind};

use crate::Rights;

/// Addresses here count the machine's units, and sizes count bytes.
#[derive(Clone, Debug, Default)]
pub struct Image {
    pub segments: Vec<Segment>,
    pub entry: u64,
    /// In order of address.
    pub symbols: Vec<Symbol>,
    /// Where an ELF file's program headers are in memory, and their number.
    pub headers: (u64, u64),
    /// The size and alignment of the thread-local variables.
    pub thread_data: (u64, u64),
}

#[derive(Clone, Debug)]
pub struct Segment {
    pub address: u64,
    pub bytes: Vec<u8>,
    /// What `bytes` does not fill is zero.
    pub size: u64,
    pub rights: Rights,
}

#[derive(Clone, Debug)]
pub struct Symbol {
    pub name: String,
    pub address: u64,
    /// Zero if unknown.
    pub size: u64,
    /// A function or a global name, rather than a label within one.
    pub is_major: bool,
}

impl Image {
    /// The machine's number in an ELF file that has an entry point.
    pub fn machine_of(file: &[u8]) -> Option<u16> {
        fn of<Elf: FileHeader<Endian = Endianness>>(file: &[u8]) -> Option<u16> {
            let header = Elf::parse(file).ok()?;
            let endian = header.endian().ok()?;
            let has_entry = header.e_type(endian) == elf::ET_EXEC || header.e_entry(endian).into() != 0;
            has_entry.then(|| header.e_machine(endian).0)
        }
        of::<elf::FileHeader32<_>>(file).or_else(|| of::<elf::FileHeader64<_>>(file))
    }

    pub fn from_elf(file: &[u8]) -> Result<Image, String> {
        let damaged = |error: object::Error| format!("it is damaged: {error}");
        match FileKind::parse(file) {
            Ok(FileKind::Elf32) => read(&ElfFile::<elf::FileHeader32<_>>::parse(file).map_err(damaged)?),
            Ok(FileKind::Elf64) => read(&ElfFile::<elf::FileHeader64<_>>::parse(file).map_err(damaged)?),
            _ => Err("it is not an ELF file".into()),
        }
    }

    pub fn address_of(&self, name: &str) -> Option<u64> {
        self.symbols.iter().filter(|symbol| symbol.name == name).max_by_key(|it| it.is_major).map(|it| it.address)
    }

    /// The function or variable that an address lies in, or else the label before it.
    pub fn symbol_at(&self, address: u64) -> Option<&Symbol> {
        let segment = self.segments.iter().find(|it| address.wrapping_sub(it.address) < it.size)?;
        let before = &self.symbols[..self.symbols.partition_point(|symbol| symbol.address <= address)];
        let nearby = || before.iter().rev().take_while(|symbol| symbol.address >= segment.address);
        let major = nearby().find(|symbol| symbol.is_major);
        let covers = |symbol: &&Symbol| symbol.size == 0 || address - symbol.address < symbol.size;
        major.filter(covers).or(nearby().next().filter(covers))
    }
}

fn read<Elf: FileHeader<Endian = Endianness>>(file: &ElfFile<Elf>) -> Result<Image, String> {
    let (endian, header, headers) = (file.endian(), file.elf_header(), file.elf_program_headers());
    if header.e_type(endian) == elf::ET_DYN || headers.iter().any(|it| it.p_type(endian) == elf::PT_INTERP) {
        return Err("it is linked dynamically; build it with --libc=builtin".into());
    }
    if header.e_type(endian) != elf::ET_EXEC {
        return Err("it is not an executable".into());
    }
    let mut image = Image { entry: file.entry(), headers: (0, headers.len() as u64), ..Image::default() };
    for segment in headers.iter().filter(|it| it.p_type(endian) == elf::PT_LOAD) {
        let (address, size) = (segment.p_vaddr(endian).into(), segment.p_memsz(endian).into());
        let bytes = segment.data(endian, file.data()).ok().filter(|bytes| bytes.len() as u64 <= size);
        let bytes = bytes.filter(|_| u64::checked_add(address, size).is_some()).ok_or("it is damaged")?;
        let offset = header.e_phoff(endian).into().wrapping_sub(segment.p_offset(endian).into());
        if offset < bytes.len() as u64 {
            image.headers.0 = address + offset;
        }
        let mut rights = Rights::READ;
        rights.set(Rights::WRITE, segment.p_flags(endian).contains(elf::PF_W));
        rights.set(Rights::EXECUTE, segment.p_flags(endian).contains(elf::PF_X));
        image.segments.push(Segment { address, bytes: bytes.into(), size, rights });
    }
    if let Some(segment) = headers.iter().find(|it| it.p_type(endian) == elf::PT_TLS) {
        image.thread_data = (segment.p_memsz(endian).into(), segment.p_align(endian).into());
    }
    for symbol in file.symbols().filter(|it| it.section_index().is_some() && it.kind() != SymbolKind::Tls) {
        // ARM marks code and data with names that start with a dollar.
        if let Some(name) = symbol.name().ok().filter(|name| !name.is_empty() && !name.starts_with('$')) {
            let is_major = symbol.is_global() || matches!(symbol.kind(), SymbolKind::Text | SymbolKind::Data);
            image.symbols.push(Symbol { name: name.into(), address: symbol.address(), size: symbol.size(), is_major });
        }
    }
    // Of several names for one place, the plainest comes last, where a search finds it.
    image.symbols.sort_by_key(|symbol| (symbol.address, symbol.size > 0, !symbol.name.starts_with('_')));
    Ok(image)
}
