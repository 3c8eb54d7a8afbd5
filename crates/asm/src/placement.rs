//! Which section each function and variable belongs in. The object builder and the printer both ask here.

use std::borrow::Cow;

use base::symbol::{Data, Initializer, SymbolKind};
use base::{Symbol, Symbols};
use link::elf;
use link::model::Section;

use crate::Dialect;

#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    /// The name of the source file, for the symbol table.
    pub source_name: &'a str,
    /// Constant data that holds addresses must be writable while the program loads.
    pub position_independent: bool,
    pub function_sections: bool,
    pub data_sections: bool,
    pub unwind_tables: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Home {
    Text,
    Data,
    Zeros,
    ReadOnly,
    Relocated,
    ThreadData,
    ThreadZeros,
    Strings,
    Constants4,
    Constants8,
    Constants16,
    Constructors,
    Destructors,
}

impl Home {
    pub const COUNT: usize = Home::Destructors as usize + 1;

    fn name(self) -> &'static str {
        match self {
            Home::Text => ".text",
            Home::Data => ".data",
            Home::Zeros => ".bss",
            Home::ReadOnly => ".rodata",
            Home::Relocated => ".data.rel.ro",
            Home::ThreadData => ".tdata",
            Home::ThreadZeros => ".tbss",
            Home::Strings => ".rodata.str1.1",
            Home::Constants4 => ".rodata.cst4",
            Home::Constants8 => ".rodata.cst8",
            Home::Constants16 => ".rodata.cst16",
            Home::Constructors => ".init_array",
            Home::Destructors => ".fini_array",
        }
    }
}

/// A standard section, or one of its kind under another name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Placement<'a> {
    pub home: Home,
    pub name: Option<Cow<'a, str>>,
}

impl<'a> Placement<'a> {
    pub const fn standard(home: Home) -> Self {
        Placement { home, name: None }
    }

    fn suffixed(home: Home, suffix: Option<impl std::fmt::Display>) -> Self {
        Placement { home, name: suffix.map(|suffix| format!("{}.{suffix}", home.name()).into()) }
    }

    pub fn of_function(symbol: Symbol, symbols: &'a Symbols, options: &Options) -> Self {
        match &symbols[symbol].section {
            Some(name) => Placement { home: Home::Text, name: Some(Cow::Borrowed(name)) },
            None => Placement::suffixed(Home::Text, options.function_sections.then(|| symbols.name(symbol))),
        }
    }

    /// A table refers to its function, so it has a section of its own if the function does.
    pub fn of_jump_table(function: Symbol, symbols: &Symbols, options: &Options) -> Self {
        Placement::suffixed(Home::ReadOnly, options.function_sections.then(|| symbols.name(function)))
    }

    pub fn of_constant(size: u8) -> Self {
        Placement::standard(match size {
            4 => Home::Constants4,
            8 => Home::Constants8,
            _ => Home::Constants16,
        })
    }

    pub fn of_initializer(initializer: &Initializer) -> Self {
        let home = if initializer.at_exit { Home::Destructors } else { Home::Constructors };
        Placement::suffixed(home, initializer.priority.map(|priority| format!("{priority:05}")))
    }

    pub fn of_data(data: &Data, symbols: &'a Symbols, options: &Options) -> Self {
        let info = &symbols[data.symbol];
        if is_mergeable_string(data) {
            return Placement::standard(Home::Strings);
        }
        let may_be_absent = match &info.section {
            Some(name) => Section::named(name.as_bytes()).kind == elf::SHT_NOBITS,
            None => true,
        };
        let is_zero = || {
            may_be_absent
                && data.addresses.is_empty()
                && data.runs.iter().all(|run| run.bytes.iter().all(|&it| it == 0))
        };
        let is_relocated = || options.position_independent && data.addresses.iter().any(|it| it.minus.is_none());
        let home = match (info.kind, data.read_only) {
            (SymbolKind::ThreadLocal, _) if is_zero() => Home::ThreadZeros,
            (SymbolKind::ThreadLocal, _) => Home::ThreadData,
            (_, true) if is_relocated() => Home::Relocated,
            (_, true) => Home::ReadOnly,
            (_, false) if is_zero() => Home::Zeros,
            (_, false) => Home::Data,
        };
        match &info.section {
            Some(name) => Placement { home, name: Some(Cow::Borrowed(name)) },
            None => Placement::suffixed(
                home,
                (options.data_sections && !data.is_literal).then(|| symbols.name(data.symbol)),
            ),
        }
    }

    /// The same among the few sections that a dialect has.
    pub fn within(&self, dialect: Dialect) -> Self {
        let home = match self.home {
            Home::Text | Home::Constructors | Home::Destructors => self.home,
            Home::Zeros if dialect.has_bss => Home::Zeros,
            _ => Home::Data,
        };
        Placement { home, name: self.name.clone() }
    }

    /// An empty section of the right name, kind and flags.
    pub fn section(&self) -> Section<'static> {
        let mut section = Section::named(self.home.name().as_bytes());
        if let Some(name) = &self.name {
            let implied = Section::named(name.as_bytes().to_vec());
            section.flags |= implied.flags;
            section.kind = if implied.kind == elf::SHT_NOBITS { section.kind } else { implied.kind };
            section.name = implied.name;
        }
        let (flags, entry_size) = match self.home {
            Home::Strings => (elf::SHF_MERGE | elf::SHF_STRINGS, 1),
            Home::Constants4 => (elf::SHF_MERGE, 4),
            Home::Constants8 => (elf::SHF_MERGE, 8),
            Home::Constants16 => (elf::SHF_MERGE, 16),
            _ => return section,
        };
        Section { flags: section.flags | flags, entry_size, ..section }
    }
}

/// A literal whose only zero is its last byte can share its place with an equal one.
fn is_mergeable_string(data: &Data) -> bool {
    let text = match &data.runs[..] {
        [] => &[][..],
        [run] if run.offset == 0 => &run.bytes,
        _ => return false,
    };
    data.is_literal && data.align == 1 && memchr::memchr(0, text).unwrap_or(text.len()) as u64 + 1 == data.size
}

/// The bytes of a constant in the target's order.
pub(crate) fn constant_bytes(bits: u128, size: u8, big_endian: bool) -> [u8; 16] {
    let mut bytes = bits.to_le_bytes();
    if big_endian {
        bytes[..size as usize].reverse();
    }
    bytes
}
