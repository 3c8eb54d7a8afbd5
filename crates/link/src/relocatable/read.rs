//! Reads an ELF relocatable file into the object model, borrowing its bytes.
//!
//! Every index in the result is checked except those in relocations, which their users check as they decode them.

use std::borrow::Cow;

use object::read::elf::{FileHeader, Rel, Rela, SectionHeader, SectionTable, Sym, SymbolTable};
use object::{Endian, Endianness, SectionIndex, elf};

use crate::model::{Binding, Group, LARGEST_SIZE, Place, Relocation, Relocations, Section, Symbol};
use crate::{Contents, Machine, Object};

/// A larger one is corrupt.
const LARGEST_ALIGNMENT: u64 = 1 << 30;

/// Why a file cannot be used.
#[derive(Debug)]
pub struct Malformed(pub String);

impl From<object::Error> for Malformed {
    fn from(error: object::Error) -> Self {
        Malformed(format!("the file is damaged ({error})"))
    }
}

fn damaged(what: &str) -> Malformed {
    Malformed(format!("the file is damaged ({what})"))
}

/// Checks that an ELF file is for `machine`, and returns its type.
pub(crate) fn check_machine(bytes: &[u8], machine: &Machine) -> Result<elf::FileType, Malformed> {
    // Both classes agree on the fields that are read here.
    let (header, _) =
        object::from_bytes::<elf::FileHeader32<Endianness>>(bytes).map_err(|()| damaged("it is cut short"))?;
    let endian = machine.encoder().endian();
    let matches = header.is_class_64() == (machine.word_size == 8)
        && header.is_big_endian() == machine.big_endian
        && header.e_machine(endian) == machine.number;
    if !matches {
        return Err(Malformed(format!("the file was built for another machine than {}", machine.name)));
    }
    Ok(header.e_type(endian))
}

impl<'a> Object<'a> {
    pub fn read(bytes: &'a [u8], machine: &'static Machine) -> Result<Object<'a>, Malformed> {
        if !bytes.starts_with(&elf::ELFMAG) || check_machine(bytes, machine)? != elf::ET_REL {
            let format = machine.text_objects().ok_or_else(|| Malformed("this is not an object file".into()))?;
            return format.read_file(bytes);
        }
        match machine.word_size {
            8 => Reader::<elf::FileHeader64<Endianness>>::read(bytes, machine),
            _ => Reader::<elf::FileHeader32<Endianness>>::read(bytes, machine),
        }
    }
}

struct Reader<'a, Elf: FileHeader> {
    bytes: &'a [u8],
    endian: Endianness,
    headers: SectionTable<'a, Elf>,
    /// The object's number for each section of the file that is not a table.
    numbers: Vec<Option<u32>>,
    object: Object<'a>,
}

impl<'a, Elf: FileHeader<Endian = Endianness>> Reader<'a, Elf> {
    fn read(bytes: &'a [u8], machine: &'static Machine) -> Result<Object<'a>, Malformed> {
        let header = Elf::parse(bytes)?;
        let endian = header.endian()?;
        let headers = header.sections(endian, bytes)?;
        let mut reader = Reader { bytes, endian, headers, numbers: Vec::new(), object: Object::new(machine) };
        reader.read_sections()?;
        reader.read_symbols(&headers.symbols(endian, bytes, elf::SHT_SYMTAB)?)?;
        for header in headers.iter() {
            match header.sh_type(endian) {
                elf::SHT_REL | elf::SHT_RELA => reader.read_relocations(header)?,
                elf::SHT_GROUP => reader.read_group(header)?,
                _ => {}
            }
        }
        Ok(reader.object)
    }

    fn number(&self, index: SectionIndex) -> Option<u32> {
        *self.numbers.get(index.0)?
    }

    fn read_sections(&mut self) -> Result<(), Malformed> {
        let endian = self.endian;
        self.numbers.reserve_exact(self.headers.len());
        self.object.sections.reserve_exact(self.headers.len());
        for header in self.headers.iter() {
            let (size, align) = (header.sh_size(endian).into(), header.sh_addralign(endian).into().max(1));
            let contents = match header.sh_type(endian) {
                elf::SHT_NULL | elf::SHT_REL | elf::SHT_RELA | elf::SHT_GROUP => None,
                elf::SHT_SYMTAB | elf::SHT_SYMTAB_SHNDX | elf::SHT_STRTAB => None,
                elf::SHT_NOBITS => Some(Contents::zeros(size)),
                _ => Some(Contents::new(header.data(endian, self.bytes)?)),
            };
            let Some(contents) = contents else {
                self.numbers.push(None);
                continue;
            };
            if size > LARGEST_SIZE || align > LARGEST_ALIGNMENT || !align.is_power_of_two() {
                return Err(damaged("a section has an impossible size or alignment"));
            }
            let number = self.object.add_section(Section {
                name: Cow::Borrowed(self.headers.section_name(endian, header)?),
                kind: header.sh_type(endian),
                flags: header.sh_flags(endian),
                align,
                entry_size: header.sh_entsize(endian).into(),
                contents,
                relocations: Relocations::default(),
            });
            self.numbers.push(Some(number));
        }
        Ok(())
    }

    fn read_symbols(&mut self, table: &SymbolTable<'a, Elf>) -> Result<(), Malformed> {
        let endian = self.endian;
        if table.is_empty() {
            return Ok(());
        }
        self.object.names = Cow::Borrowed(self.headers.section(table.string_section())?.data(endian, self.bytes)?);
        self.object.symbols.reserve_exact(table.len());
        for (index, entry) in table.enumerate() {
            let (value, size): (u64, u64) = (entry.st_value(endian).into(), entry.st_size(endian).into());
            let place = match entry.st_shndx(endian) {
                elf::SHN_ABS => Place::Absolute,
                elf::SHN_COMMON if size <= LARGEST_SIZE && value <= LARGEST_ALIGNMENT => Place::Common,
                _ => match table.symbol_section(endian, entry, index)?.and_then(|section| self.number(section)) {
                    Some(section) => Place::Section(section),
                    None => Place::Undefined,
                },
            };
            let binding = match entry.st_bind() {
                elf::STB_LOCAL if entry.st_type() == elf::STT_SECTION || place == Place::Undefined => {
                    Binding::Temporary
                }
                elf::STB_LOCAL => Binding::Local,
                elf::STB_WEAK | elf::STB_GNU_UNIQUE => Binding::Weak,
                _ => Binding::Global,
            };
            let (name, kind, visibility) = (entry.st_name(endian), entry.st_type(), entry.st_visibility());
            if name as usize >= self.object.names.len() {
                return Err(damaged("a symbol has no name"));
            }
            self.object.symbols.push(Symbol { name, binding, kind, visibility, place, value, size });
        }
        Ok(())
    }

    fn read_relocations(&mut self, header: &Elf::SectionHeader) -> Result<(), Malformed> {
        let (endian, machine) = (self.endian, self.object.machine);
        let number = self.number(header.info_link(endian)).ok_or_else(|| damaged("relocations have no section"))?;
        let section = &mut self.object.sections[number as usize];
        if !section.holds(0, 0) {
            return Err(damaged("a section without contents has relocations"));
        }
        if let Some((entries, _)) = header.rela(endian, self.bytes)? {
            section.relocations = if Elf::is_type_64_sized() && endian.is_little_endian() {
                Relocations::Encoded(header.data_as_array(endian, self.bytes)?)
            } else {
                let decode = |entry: &Elf::Rela| Relocation {
                    offset: entry.r_offset(endian).into(),
                    kind: entry.r_type(endian, false),
                    symbol: entry.r_sym(endian, false),
                    addend: entry.r_addend(endian).into(),
                };
                Relocations::List(entries.iter().map(decode).collect())
            };
        } else if let Some((entries, _)) = header.rel(endian, self.bytes)? {
            let bytes = section.contents.flatten();
            let decode = |entry: &Elf::Rel| {
                let (offset, kind): (u64, _) = (entry.r_offset(endian).into(), entry.r_type(endian));
                let field = machine.fixup(kind)?.field.for_addend();
                let addend = field.read(bytes.get(offset as usize..)?.get(..field.size as usize)?, machine.big_endian);
                Some(Relocation { offset, kind, symbol: entry.r_sym(endian), addend })
            };
            let list = entries.iter().map(decode).collect::<Option<_>>();
            section.relocations = Relocations::List(list.ok_or_else(|| damaged("a relocation cannot be decoded"))?);
        }
        Ok(())
    }

    fn read_group(&mut self, header: &Elf::SectionHeader) -> Result<(), Malformed> {
        let Some((flags, members)) = header.group(self.endian, self.bytes)? else { return Ok(()) };
        let signature = header.sh_info(self.endian);
        if signature as usize >= self.object.symbols.len() {
            return Err(damaged("a section group has no name"));
        }
        let sections = members.iter().filter_map(|member| self.number(SectionIndex(member.get(self.endian) as usize)));
        let group = Group { signature, is_unique: flags.contains(elf::GRP_COMDAT), sections: sections.collect() };
        self.object.groups.push(group);
        Ok(())
    }
}
