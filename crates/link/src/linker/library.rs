//! Shared libraries as inputs. Only the pages that a lookup touches are ever read.

use object::elf::{self, SymbolType};
use object::read::elf::{
    FileHeader, GnuHashTable, HashTable, SectionHeader, SectionTable, Sym, SymbolTable, VersionTable,
};
use object::{Endianness, SymbolIndex};

use super::globals::split_version;
use crate::{Machine, Malformed};

/// A definition in a library.
#[derive(Clone, Copy, Debug)]
pub(super) struct Export {
    pub index: u32,
    pub kind: SymbolType,
}

/// What a copy of a library's variable needs.
pub(super) struct Variable {
    pub size: u64,
    pub align: u64,
}

pub(super) trait Symbols<'a>: Sync {
    /// `name` may have a version.
    fn find(&self, name: &[u8], hash: u32) -> Option<Export>;

    fn version(&self, export: Export) -> Option<&'a [u8]>;

    /// The names that the library needs from elsewhere, and whether each is weak.
    fn imports(&self) -> Vec<(&'a [u8], bool)>;

    fn variable(&self, export: Export) -> Variable;

    /// The other names of a weak variable, like `__environ` for `environ`. This alone walks the whole table.
    fn aliases(&self, export: Export) -> Vec<(&'a [u8], Export)>;
}

pub(super) struct Library<'a> {
    /// What a program records to find it again.
    pub soname: Vec<u8>,
    pub dependencies: Vec<&'a [u8]>,
    pub is_needed: bool,
    pub symbols: Box<dyn Symbols<'a> + 'a>,
}

impl<'a> Library<'a> {
    /// `name` serves if the library has no soname.
    pub fn read(bytes: &'a [u8], name: &str, machine: &Machine) -> Result<Self, Malformed> {
        match machine.word_size {
            8 => Table::<elf::FileHeader64<Endianness>>::read(bytes, name),
            _ => Table::<elf::FileHeader32<Endianness>>::read(bytes, name),
        }
    }
}

enum Hashes<'a, Elf: FileHeader> {
    Gnu(GnuHashTable<'a, Elf>),
    Old(HashTable<'a, Elf>),
}

struct Table<'a, Elf: FileHeader> {
    endian: Endianness,
    sections: SectionTable<'a, Elf>,
    symbols: SymbolTable<'a, Elf>,
    versions: VersionTable<'a, Elf>,
    hashes: Hashes<'a, Elf>,
}

impl<'a, Elf: FileHeader<Endian = Endianness>> Table<'a, Elf>
where
    Self: Sync,
{
    fn read(bytes: &'a [u8], name: &str) -> Result<Library<'a>, Malformed> {
        let header = Elf::parse(bytes)?;
        let endian = header.endian()?;
        let sections = header.sections(endian, bytes)?;
        let (mut soname, mut dependencies) = (name.as_bytes(), Vec::new());
        let dynamic = sections.dynamic_table(endian, bytes)?;
        for entry in dynamic.iter() {
            match entry.tag {
                elf::DT_SONAME => soname = dynamic.string(entry)?,
                elf::DT_NEEDED => dependencies.push(dynamic.string(entry)?),
                elf::DT_FLAGS_1 if entry.val & elf::DF_1_PIE.0 != 0 => {
                    return Err(Malformed("this is a program, not an object or a library".into()));
                }
                _ => {}
            }
        }
        let hashes = match (sections.gnu_hash(endian, bytes)?, sections.hash(endian, bytes)?) {
            (Some((table, _)), _) => Hashes::Gnu(table),
            (_, Some((table, _))) => Hashes::Old(table),
            _ => return Err(Malformed("the library has no table of its symbols".into())),
        };
        let symbols = sections.symbols(endian, bytes, elf::SHT_DYNSYM)?;
        let versions = sections.versions(endian, bytes)?.unwrap_or_default();
        let symbols = Box::new(Table::<Elf> { endian, sections, symbols, versions, hashes });
        Ok(Library { soname: soname.to_vec(), dependencies, is_needed: false, symbols })
    }

    fn entry(&self, export: Export) -> &'a Elf::Sym {
        &self.symbols.symbols()[export.index as usize]
    }
}

impl<'a, Elf: FileHeader<Endian = Endianness>> Symbols<'a> for Table<'a, Elf>
where
    Self: Sync,
{
    fn find(&self, name: &[u8], hash: u32) -> Option<Export> {
        let (endian, (name, version)) = (self.endian, split_version(name));
        let mut versions = (2..).map_while(|index| self.versions.version(elf::VersionIndex(index)).ok().flatten());
        let version = match version {
            Some(wanted) => Some(versions.find(|version| version.name() == wanted)?),
            None => None,
        };
        let (index, symbol) = match &self.hashes {
            Hashes::Gnu(table) => table.find(endian, name, hash, version, &self.symbols, &self.versions),
            Hashes::Old(table) => table.find(endian, name, elf::hash(name), version, &self.symbols, &self.versions),
        }?;
        (!symbol.is_undefined(endian)).then(|| Export { index: index.0 as u32, kind: symbol.st_type() })
    }

    fn version(&self, export: Export) -> Option<&'a [u8]> {
        let index = self.versions.version_index(self.endian, SymbolIndex(export.index as usize));
        Some(self.versions.version(index.index()).ok()??.name())
    }

    fn imports(&self) -> Vec<(&'a [u8], bool)> {
        // A GNU hash table leaves out the undefined symbols, which come first; an empty one does not say how many.
        let count = match &self.hashes {
            Hashes::Gnu(table) if table.symbol_base() > 1 => table.symbol_base() as usize,
            _ => self.symbols.len(),
        };
        let undefined = self.symbols.iter().take(count).skip(1).filter(|symbol| symbol.is_undefined(self.endian));
        undefined
            .filter_map(|symbol| Some((self.symbols.symbol_name(self.endian, symbol).ok()?, symbol.is_weak())))
            .collect()
    }

    fn variable(&self, export: Export) -> Variable {
        let (endian, symbol) = (self.endian, self.entry(export));
        let section = self.sections.iter().nth(symbol.st_shndx(endian).0.into());
        let (most, value): (u64, u64) =
            (section.map_or(1, |it| it.sh_addralign(endian).into()), symbol.st_value(endian).into());
        Variable { size: symbol.st_size(endian).into(), align: 1 << (most.max(1) | value).trailing_zeros().min(16) }
    }

    fn aliases(&self, export: Export) -> Vec<(&'a [u8], Export)> {
        let (endian, original) = (self.endian, self.entry(export));
        let place = |symbol: &Elf::Sym| (symbol.st_value(endian).into(), symbol.st_shndx(endian), symbol.st_type());
        let all = self.symbols.enumerate().take(if original.is_weak() { usize::MAX } else { 0 });
        let same = all.filter(|&(index, symbol)| index.0 != export.index as usize && place(symbol) == place(original));
        same.filter(|&(index, _)| !self.versions.version_index(endian, index).is_hidden())
            .filter_map(|(index, symbol)| {
                Some((self.symbols.symbol_name(endian, symbol).ok()?, Export { index: index.0 as u32, ..export }))
            })
            .collect()
    }
}
