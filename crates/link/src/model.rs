//! A relocatable object, whether the assembler has just made it or it was read from a file.
//!
//! It uses ELF's words for kinds and flags but none of its bookkeeping: symbols come in any order, every addend is
//! explicit, and tables are not sections. An object read from a file borrows the file's bytes.

use std::borrow::Cow;

use object::LittleEndian;
use object::elf::{self, RelocationType, SectionFlags, SectionType, SymbolType, SymbolVisibility};

use crate::{Contents, Machine};

/// Of a section, on any machine.
pub const LARGEST_SIZE: u64 = 1 << 47;

#[derive(Clone, Debug)]
pub struct Object<'a> {
    pub machine: &'static Machine,
    pub sections: Vec<Section<'a>>,
    pub symbols: Vec<Symbol>,
    /// The symbols' names, each ended by a zero. The first is empty.
    pub names: Cow<'a, [u8]>,
    pub groups: Vec<Group>,
}

#[derive(Clone, Debug, Default)]
pub struct Section<'a> {
    pub name: Cow<'a, [u8]>,
    pub kind: SectionType,
    pub flags: SectionFlags,
    pub align: u64,
    pub entry_size: u64,
    pub contents: Contents<'a>,
    pub relocations: Relocations<'a>,
}

/// Sections that are kept or dropped together.
#[derive(Clone, Debug)]
pub struct Group {
    /// The symbol whose name identifies the group.
    pub signature: u32,
    /// Only the first group of this name is linked.
    pub is_unique: bool,
    pub sections: Vec<u32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Binding {
    /// Written to a file only if a relocation cannot do without it.
    #[default]
    Temporary,
    Local,
    Global,
    Weak,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Place {
    #[default]
    Undefined,
    Absolute,
    /// The linker finds room for it. The symbol's value is its alignment.
    Common,
    Section(u32),
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Symbol {
    /// An offset into [`Object::names`].
    pub name: u32,
    pub binding: Binding,
    pub kind: SymbolType,
    pub visibility: SymbolVisibility,
    pub place: Place,
    pub value: u64,
    pub size: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Relocation {
    pub offset: u64,
    pub kind: RelocationType,
    pub symbol: u32,
    pub addend: i64,
}

#[derive(Clone, Debug)]
pub enum Relocations<'a> {
    List(Vec<Relocation>),
    /// The commonest form in files is decoded as it is used: a copy would be most of a link's memory.
    Encoded(&'a [elf::Rela64<LittleEndian>]),
}

impl<'a> Object<'a> {
    pub fn new(machine: &'static Machine) -> Self {
        Object { machine, sections: Vec::new(), symbols: Vec::new(), names: Cow::Borrowed(&[0]), groups: Vec::new() }
    }

    pub fn name(&self, symbol: &Symbol) -> &[u8] {
        name_at(&self.names, symbol.name)
    }

    pub fn add_name(&mut self, name: &[u8]) -> u32 {
        add_name(self.names.to_mut(), name)
    }

    pub fn add_symbol(&mut self, symbol: Symbol) -> u32 {
        self.symbols.push(symbol);
        self.symbols.len() as u32 - 1
    }

    pub fn add_section(&mut self, section: Section<'a>) -> u32 {
        self.sections.push(section);
        self.sections.len() as u32 - 1
    }

    /// Refuses an object that is past the limits.
    pub fn check_size(&self) -> Result<(), String> {
        if let Some(section) = self.sections.iter().find(|section| section.size() >= self.machine.address_limit()) {
            return Err(format!("the section '{}' does not fit in the address space", section.name.escape_ascii()));
        }
        let stored = self.sections.iter().filter(|section| section.kind != elf::SHT_NOBITS);
        self.machine.check_file_size(stored.map(Section::size).fold(0, u64::saturating_add))
    }

    /// The function or variable that covers an offset of a section.
    pub fn symbol_at(&self, section: u32, offset: u64) -> Option<&Symbol> {
        let named = |symbol: &&Symbol| symbol.binding != Binding::Temporary && symbol.kind != elf::STT_SECTION;
        let covers =
            |symbol: &&Symbol| symbol.value <= offset && (symbol.size == 0 || offset - symbol.value < symbol.size);
        let in_section = self.symbols.iter().filter(|symbol| symbol.place == Place::Section(section));
        in_section.filter(named).filter(covers).max_by_key(|symbol| (symbol.size > 0, symbol.value))
    }
}

pub(crate) fn name_at(names: &[u8], offset: u32) -> &[u8] {
    let rest = names.get(offset as usize..).unwrap_or_default();
    &rest[..memchr::memchr(0, rest).unwrap_or(rest.len())]
}

pub(crate) fn add_name(names: &mut Vec<u8>, name: &[u8]) -> u32 {
    let offset = names.len() as u32;
    names.extend_from_slice(name);
    names.push(0);
    offset
}

/// Whether `name` is `family`, or `family` and a dotted suffix.
pub fn is_in_family(name: &[u8], family: &str) -> bool {
    name.strip_prefix(family.as_bytes()).is_some_and(|rest| matches!(rest.first(), None | Some(b'.')))
}

const DATA: SectionFlags = elf::SHF_ALLOC.with(elf::SHF_WRITE);
const CODE: SectionFlags = elf::SHF_ALLOC.with(elf::SHF_EXECINSTR);

/// The names with a meaning of their own (System V ABI, "Special Sections"). A link gathers each family into one.
pub(crate) const FAMILIES: [(&str, SectionType, SectionFlags); 13] = [
    (".text", elf::SHT_PROGBITS, CODE),
    (".rodata", elf::SHT_PROGBITS, elf::SHF_ALLOC),
    (".data.rel.ro", elf::SHT_PROGBITS, DATA),
    (".data", elf::SHT_PROGBITS, DATA),
    (".bss", elf::SHT_NOBITS, DATA),
    (".tdata", elf::SHT_PROGBITS, DATA.with(elf::SHF_TLS)),
    (".tbss", elf::SHT_NOBITS, DATA.with(elf::SHF_TLS)),
    (".preinit_array", elf::SHT_PREINIT_ARRAY, DATA),
    (".init_array", elf::SHT_INIT_ARRAY, DATA),
    (".fini_array", elf::SHT_FINI_ARRAY, DATA),
    (".init", elf::SHT_PROGBITS, CODE),
    (".fini", elf::SHT_PROGBITS, CODE),
    (".gcc_except_table", elf::SHT_PROGBITS, elf::SHF_ALLOC),
];

impl<'a> Section<'a> {
    pub fn new(name: impl Into<Cow<'a, [u8]>>, kind: SectionType, flags: SectionFlags) -> Self {
        Section { name: name.into(), kind, flags, align: 1, ..Section::default() }
    }

    /// A section with the kind and flags that its name implies.
    pub fn named(name: impl Into<Cow<'a, [u8]>>) -> Self {
        let name = name.into();
        let (kind, flags) = match FAMILIES.iter().find(|family| is_in_family(&name, family.0)) {
            Some(&(_, kind, flags)) => (kind, flags),
            None if *name == *b".eh_frame" => (elf::SHT_PROGBITS, elf::SHF_ALLOC),
            None if *name == *base::prototypes::SECTION.as_bytes() => (elf::SHT_PROGBITS, elf::SHF_EXCLUDE),
            None if is_in_family(&name, ".note") && *name != *b".note.GNU-stack" => (elf::SHT_NOTE, SectionFlags(0)),
            None => (elf::SHT_PROGBITS, SectionFlags(0)),
        };
        Section::new(name, kind, flags)
    }

    pub fn size(&self) -> u64 {
        self.contents.size()
    }

    /// Whether the file has this many bytes of the section at `offset`.
    #[inline]
    pub fn holds(&self, offset: u64, size: u8) -> bool {
        offset.saturating_add(size.into()) <= self.size() && self.kind != elf::SHT_NOBITS
    }

    pub fn is_loaded(&self) -> bool {
        self.flags.contains(elf::SHF_ALLOC)
    }

    /// Pads the section to a multiple of `align`, with instructions if it holds code, and returns its new size.
    pub fn pad(&mut self, align: u64, machine: &Machine) -> u64 {
        self.align = self.align.max(align);
        let end = self.size().next_multiple_of(align.max(1));
        if end > self.size() && self.flags.contains(elf::SHF_EXECINSTR) {
            let mut gap = vec![0; (end - self.size()) as usize];
            (machine.fill_code)(&mut gap);
            self.contents.attach(gap);
        }
        self.contents.grow_to(end);
        end
    }
}

impl Symbol {
    pub fn is_global(&self) -> bool {
        matches!(self.binding, Binding::Global | Binding::Weak)
    }

    /// A nameless symbol for the start of a section.
    pub fn for_section(section: u32) -> Symbol {
        Symbol { kind: elf::STT_SECTION, place: Place::Section(section), ..Symbol::default() }
    }
}

impl Default for Relocations<'_> {
    fn default() -> Self {
        Relocations::List(Vec::new())
    }
}

impl Relocations<'_> {
    #[inline]
    pub fn len(&self) -> usize {
        match self {
            Relocations::List(list) => list.len(),
            Relocations::Encoded(entries) => entries.len(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn get(&self, index: usize) -> Relocation {
        match self {
            Relocations::List(list) => list[index],
            Relocations::Encoded(entries) => {
                let entry = &entries[index];
                Relocation {
                    offset: entry.r_offset.get(LittleEndian),
                    kind: entry.r_type(LittleEndian, false),
                    symbol: entry.r_sym(LittleEndian, false),
                    addend: entry.r_addend.get(LittleEndian),
                }
            }
        }
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = Relocation> {
        (0..self.len()).map(|index| self.get(index))
    }

    pub fn to_mut(&mut self) -> &mut Vec<Relocation> {
        if let Relocations::Encoded(_) = self {
            *self = Relocations::List(self.iter().collect());
        }
        match self {
            Relocations::List(list) => list,
            Relocations::Encoded(_) => unreachable!("decoded above"),
        }
    }
}
