//! The symbols and static data of one translation unit, as every stage from lowering to assembly sees them.
//!
//! A declaration gets a symbol only when it is defined or first used.

use std::fmt::{Display, Write};
use std::ops::{Index, IndexMut};

use cranelift_entity::PrimaryMap;

use crate::{Routine, Span, define_id};

define_id!(Symbol, "sym");

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Linkage {
    /// A string literal or a label: left out of the object's symbol table. Its name starts with `.L`.
    Private,
    /// `static`.
    Internal,
    #[default]
    External,
    Weak,
    /// A tentative definition under `-fcommon`.
    Common,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Visibility {
    #[default]
    Default,
    Protected,
    Hidden,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum SymbolKind {
    #[default]
    Object,
    Function,
    ThreadLocal,
    /// A place inside a function, whose address is taken.
    Label,
    /// A function whose address a resolver chooses at load time; it is an alias of the resolver.
    Indirect,
}

#[derive(Clone, Debug, Default)]
pub struct SymbolInfo {
    pub kind: SymbolKind,
    pub linkage: Linkage,
    pub visibility: Visibility,
    pub section: Option<Box<str>>,
    /// Defined as another name for this symbol.
    pub alias_of: Option<Symbol>,
    /// Kept even if nothing refers to it.
    pub used: bool,
    pub span: Span,
}

pub struct Symbols {
    text: String,
    name_ends: Vec<u32>,
    infos: PrimaryMap<Symbol, SymbolInfo>,
}

impl Default for Symbols {
    fn default() -> Symbols {
        let mut symbols = Symbols { text: String::new(), name_ends: Vec::new(), infos: PrimaryMap::new() };
        for routine in Routine::ALL {
            symbols.text.push_str(routine.name());
            symbols.push(SymbolInfo { kind: SymbolKind::Function, ..SymbolInfo::default() });
        }
        symbols
    }
}

impl Symbols {
    /// Adds a symbol under its assembly name. The caller keeps names unique; a [`Routine`]'s name gives its symbol.
    pub fn add(&mut self, name: impl Display, info: SymbolInfo) -> Symbol {
        let start = self.text.len();
        write!(self.text, "{name}").expect("a string accepts any text");
        let Some(routine) = Routine::from_name(&self.text[start..]) else { return self.push(info) };
        self.text.truncate(start);
        self.infos[routine.symbol()] = info;
        routine.symbol()
    }

    fn push(&mut self, info: SymbolInfo) -> Symbol {
        self.name_ends.push(self.text.len() as u32);
        self.infos.push(info)
    }

    pub fn name(&self, symbol: Symbol) -> &str {
        let index = symbol.as_u32() as usize;
        let start = index.checked_sub(1).map_or(0, |before| self.name_ends[before]);
        &self.text[start as usize..self.name_ends[index] as usize]
    }

    pub fn len(&self) -> usize {
        self.infos.len()
    }

    pub fn is_empty(&self) -> bool {
        self.infos.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = (Symbol, &SymbolInfo)> {
        self.infos.iter()
    }
}

impl Index<Symbol> for Symbols {
    type Output = SymbolInfo;

    fn index(&self, symbol: Symbol) -> &SymbolInfo {
        &self.infos[symbol]
    }
}

impl IndexMut<Symbol> for Symbols {
    fn index_mut(&mut self, symbol: Symbol) -> &mut SymbolInfo {
        &mut self.infos[symbol]
    }
}

/// Bytes of an initialiser, in the target's byte order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Run {
    pub offset: u64,
    pub bytes: Vec<u8>,
}

/// `size` bytes of an initialiser that hold `symbol - minus + addend`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address {
    pub offset: u64,
    pub size: u8,
    pub symbol: Symbol,
    /// Only for the difference of two labels of one function.
    pub minus: Option<Symbol>,
    pub addend: i64,
}

/// The definition of an object with static or thread storage. Whatever no run or address covers is zero.
#[derive(Clone, Debug)]
pub struct Data {
    pub symbol: Symbol,
    pub size: u64,
    pub align: u32,
    pub read_only: bool,
    /// The size of one element, as a hint for printing; 0 if the elements differ.
    pub element_size: u8,
    /// A string literal, whose address need not be distinct.
    pub is_literal: bool,
    /// In order of offset, without overlaps.
    pub runs: Vec<Run>,
    /// In order of offset. Runs hold zeros where they cover an address.
    pub addresses: Vec<Address>,
}

/// A function that runs before or after `main`.
#[derive(Clone, Copy, Debug)]
pub struct Initializer {
    pub function: Symbol,
    pub at_exit: bool,
    pub priority: Option<u16>,
}

/// Everything of a translation unit but its functions' bodies.
#[derive(Default)]
pub struct Globals {
    pub symbols: Symbols,
    pub data: Vec<Data>,
    pub initializers: Vec<Initializer>,
    /// The text of each file-scope `asm`.
    pub assembly: Vec<(Span, String)>,
    pub prototypes: crate::prototypes::Record,
    /// Empty without full debug data.
    pub description: crate::debug::Description,
}
