//! Reads the debug data of a linked program: lines, functions, frames, variables and their values.
//!
//! Opening copies the sections and parses nothing; each table is built when it is first asked for. Data that is
//! missing or damaged gives fewer answers, never an error. Sizes and offsets count octets; addresses count the
//! machine's addressable units.

mod entries;
mod expression;
mod lines;
mod scopes;
mod types;
mod unwind;
mod value;

use std::sync::OnceLock;

use base::DataLayout;
use gimli::{EndianSlice, RunTimeEndian};
use object::{Object, ObjectSection, ObjectSymbol, SymbolKind};
use rustc_hash::FxHashMap;

pub use base::debug::Encoding;
pub use expression::{Expression, Place};
pub use lines::{FileId, Lines, Position, Row};
pub use scopes::{Function, SourceFrame, Storage, Variable};
pub use types::{Count, Member, RecordKind, Type, TypeId, Types};
pub use unwind::{Caller, Saved};
pub use value::{Limits, Value, ValueKind};

type Reader<'a> = EndianSlice<'a, RunTimeEndian>;

/// The registers of one call frame, and the memory.
pub trait State {
    /// A register by its DWARF number, if its value in this frame is known.
    fn register(&self, number: u16) -> Option<u64>;

    /// Fills `bytes` from `address` on. Gives false if they cannot all be read.
    fn read(&self, address: u64, bytes: &mut [u8]) -> bool;

    /// The address of what lies `offset` into the program's thread-local data.
    fn thread_local(&self, _offset: u64) -> Option<u64> {
        None
    }
}

/// One call frame of a stopped program.
#[derive(Clone, Copy)]
pub struct Frame<'a> {
    /// An address in the instruction that is running. For a caller that is the call, not the return address.
    pub address: u64,
    pub state: &'a dyn State,
}

struct Section {
    address: u64,
    bytes: Vec<u8>,
}

/// A function in the symbol table.
pub struct Symbol {
    pub name: String,
    pub address: u64,
    /// Zero if hand-written code did not say.
    pub size: u64,
}

const SECTIONS: [&str; 13] = [
    ".debug_abbrev",
    ".debug_addr",
    ".debug_frame",
    ".debug_info",
    ".debug_line",
    ".debug_line_str",
    ".debug_loc",
    ".debug_loclists",
    ".debug_ranges",
    ".debug_rnglists",
    ".debug_str",
    ".debug_str_offsets",
    ".eh_frame",
];

pub struct DebugInfo {
    layout: DataLayout,
    /// Octets in an addressable unit.
    unit_size: u64,
    sections: FxHashMap<&'static str, Section>,
    symbols: Vec<Symbol>,
    lines: OnceLock<Lines>,
    program: OnceLock<scopes::Program>,
    frames: OnceLock<Vec<unwind::Entry>>,
}

impl DebugInfo {
    /// `section` gives the address and the contents of the section of a name.
    pub fn from_sections<'a>(
        layout: DataLayout,
        mut section: impl FnMut(&str) -> Option<(u64, &'a [u8])>,
        mut symbols: Vec<Symbol>,
    ) -> DebugInfo {
        let copy = |name| section(name).map(|(address, bytes)| (name, Section { address, bytes: bytes.to_vec() }));
        let sections = SECTIONS.into_iter().filter_map(copy).collect();
        symbols.sort_by_key(|symbol| (symbol.address, symbol.size));
        let (lines, program, frames) = Default::default();
        DebugInfo { layout, unit_size: 1, sections, symbols, lines, program, frames }
    }

    /// Reads a linked ELF image. Anything else has no debug data.
    pub fn from_elf(image: &[u8], layout: DataLayout) -> DebugInfo {
        let Ok(file) = object::File::parse(image) else { return Self::from_sections(layout, |_| None, Vec::new()) };
        let is_code = |index| file.section_by_index(index).is_ok_and(|it| it.kind() == object::SectionKind::Text);
        let symbols = file.symbols().filter_map(|symbol| {
            let is_entry = symbol.kind() == SymbolKind::Text || symbol.is_global();
            let name = symbol.name().ok().filter(|_| is_entry && symbol.section_index().is_some_and(is_code))?;
            Some(Symbol { name: name.to_owned(), address: symbol.address(), size: symbol.size() })
        });
        let section = |name: &str| file.section_by_name(name).and_then(|it| Some((it.address(), it.data().ok()?)));
        Self::from_sections(layout, section, symbols.collect())
    }

    /// For a machine whose addresses count words of `octets` each.
    pub fn with_unit_size(self, octets: u8) -> DebugInfo {
        DebugInfo { unit_size: octets.max(1).into(), ..self }
    }

    pub fn lines(&self) -> &Lines {
        self.lines.get_or_init(|| Lines::read(&self.dwarf(), self.lowest_address()))
    }

    pub fn types(&self) -> &Types {
        &self.program().types
    }

    /// The functions of the symbol table, by address.
    pub fn symbols(&self) -> &[Symbol] {
        &self.symbols
    }

    /// The function of the symbol table that holds `address`.
    pub fn symbol_at(&self, address: u64) -> Option<&Symbol> {
        let before = &self.symbols[..self.symbols.partition_point(|symbol| symbol.address <= address)];
        before.last().filter(|symbol| symbol.size == 0 || address - symbol.address < symbol.size)
    }

    fn program(&self) -> &scopes::Program {
        self.program.get_or_init(|| entries::read(&self.dwarf(), self.lines(), self.lowest_address()))
    }

    /// A linker gives the address 0 to the code that it drops, so what is there counts only if a symbol is too.
    fn lowest_address(&self) -> u64 {
        self.symbols.first().map_or(0, |symbol| symbol.address.min(1))
    }

    fn endian(&self) -> RunTimeEndian {
        if self.layout.big_endian { RunTimeEndian::Big } else { RunTimeEndian::Little }
    }

    fn section(&self, name: &str) -> Reader<'_> {
        Reader::new(self.sections.get(name).map_or(&[], |section| &section.bytes), self.endian())
    }

    fn dwarf(&self) -> gimli::Dwarf<Reader<'_>> {
        let Ok(dwarf) = gimli::Dwarf::load(|id| Ok::<_, std::convert::Infallible>(self.section(id.name())));
        dwarf
    }

    /// The unsigned integer that up to 16 `bytes` hold.
    fn integer(&self, bytes: &[u8]) -> u128 {
        let append = |value: u128, &byte: &u8| value << 8 | u128::from(byte);
        if self.layout.big_endian { bytes.iter().fold(0, append) } else { bytes.iter().rev().fold(0, append) }
    }

    fn read_integer(&self, state: &dyn State, address: u64, size: u8) -> Option<u64> {
        let mut buffer = [0; 8];
        let bytes = buffer.get_mut(..size.into())?;
        state.read(address, bytes).then(|| self.integer(bytes) as u64)
    }

    /// Wraps an address to the machine's width.
    fn wrap(&self, address: u64) -> u64 {
        address & (u64::MAX >> (64 - 8 * u32::from(self.layout.pointer.size)))
    }
}

/// The compilation units that can be read.
fn units<'a>(dwarf: &gimli::Dwarf<Reader<'a>>) -> impl Iterator<Item = gimli::Unit<Reader<'a>>> {
    let mut headers = dwarf.units();
    std::iter::from_fn(move || headers.next().ok()?).filter_map(|header| dwarf.unit(header).ok())
}
