//! The table of global names, and what each one stands for.

use std::ops::{Index, IndexMut};

use hashbrown::HashTable;
use object::elf::{self, SymbolVisibility};

use super::library::Export;
use super::own::Boundary;
use super::{Linker, SectionId};
use crate::model::{Place, Symbol};

/// One more than the index, so that an option of it is no larger.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct GlobalId(std::num::NonZeroU32);

impl GlobalId {
    fn new(index: usize) -> GlobalId {
        GlobalId(std::num::NonZeroU32::MIN.saturating_add(index as u32))
    }
}

/// A symbol of one object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct SymbolId {
    pub file: u32,
    pub symbol: u32,
}

/// What a relocation refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Referent {
    Local(SymbolId),
    Global(GlobalId),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Definition {
    #[default]
    Undefined,
    Object(SymbolId),
    /// See [`Global::import`].
    Library,
    Boundary(Boundary),
}

/// What is known of a referent's address.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Reach {
    /// It lies in the image.
    Near,
    /// It is a number, which does not move with the image.
    Absolute,
    /// A function in the image chooses it at start-up.
    Indirect,
    /// The dynamic loader decides.
    Loaded,
    /// It is weak and undefined, so zero.
    Null,
    /// It was in a section that has been dropped.
    Dropped,
    #[default]
    Undefined,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Global<'a> {
    /// With `@version`, unless that is the default one.
    pub name: &'a [u8],
    /// The hash of `DT_GNU_HASH`, of the name without a version.
    pub hash: u32,
    pub definition: Definition,
    /// The library that defines it, and how. A variable that is copied from there keeps this.
    pub import: Option<(u32, Export)>,
    /// The strictest that any object gives it.
    pub visibility: SymbolVisibility,
    pub reach: Reach,
    /// Some object mentions it.
    pub is_mentioned: bool,
    /// Some object needs it: it refers to it, and not weakly.
    pub is_needed: bool,
    /// Some shared library refers to it.
    pub is_wanted_by_library: bool,
    /// It goes in the dynamic symbol table.
    pub is_dynamic: bool,
    /// Its address, for the whole process, is that of its stub in this executable.
    pub has_canonical_stub: bool,
    /// For an export, its index among the version script's versions.
    pub version: Option<u16>,
    pub dynamic_index: u32,
    pub address: u64,
}

/// Splits `name@version` or `name@@version`.
pub(super) fn split_version(name: &[u8]) -> (&[u8], Option<&[u8]>) {
    match memchr::memchr(b'@', name) {
        Some(at) => (&name[..at], Some(name[at + 1..].strip_prefix(b"@").unwrap_or(&name[at + 1..]))),
        None => (name, None),
    }
}

#[derive(Default)]
pub(super) struct Globals<'a> {
    list: Vec<Global<'a>>,
    table: HashTable<GlobalId>,
}

/// The table takes its tags from a hash's top bits.
fn spread(hash: u32) -> u64 {
    u64::from(hash).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(26)
}

pub(super) fn hash_of(name: &[u8]) -> u32 {
    elf::gnu_hash(split_version(name).0)
}

impl<'a> Globals<'a> {
    pub fn reserve(&mut self, more: usize) {
        self.list.reserve(more);
        self.table.reserve(more, |id| spread(self.list[id.0.get() as usize - 1].hash));
    }

    pub fn find_hashed(&self, name: &[u8], hash: u32) -> Option<GlobalId> {
        self.table.find(spread(hash), |&id| self[id].name == name).copied()
    }

    pub fn find(&self, name: &[u8]) -> Option<GlobalId> {
        self.find_hashed(name, hash_of(name))
    }

    /// Finds a name or adds it. `keep` is asked for a lasting copy of a new one.
    #[inline]
    pub fn intern(&mut self, name: &[u8], keep: impl FnOnce() -> &'a [u8]) -> GlobalId {
        let hash = hash_of(name);
        self.find_hashed(name, hash).unwrap_or_else(|| {
            let id = GlobalId::new(self.list.len());
            self.list.push(Global { name: keep(), hash, ..Global::default() });
            self.table.insert_unique(spread(hash), id, |id| spread(self.list[id.0.get() as usize - 1].hash));
            id
        })
    }

    pub fn ids(&self) -> impl Iterator<Item = GlobalId> + use<> {
        (0..self.list.len()).map(GlobalId::new)
    }

    pub fn iter(&self) -> impl Iterator<Item = (GlobalId, &Global<'a>)> {
        self.ids().zip(&self.list)
    }
}

impl<'a> Index<GlobalId> for Globals<'a> {
    type Output = Global<'a>;

    #[inline]
    fn index(&self, id: GlobalId) -> &Global<'a> {
        &self.list[id.0.get() as usize - 1]
    }
}

impl IndexMut<GlobalId> for Globals<'_> {
    #[inline]
    fn index_mut(&mut self, id: GlobalId) -> &mut Self::Output {
        &mut self.list[id.0.get() as usize - 1]
    }
}

impl Global<'_> {
    pub fn is_hidden(&self) -> bool {
        matches!(self.visibility, elf::STV_HIDDEN | elf::STV_INTERNAL)
    }
}

impl Linker<'_> {
    #[inline]
    pub(super) fn symbol(&self, id: SymbolId) -> &Symbol {
        &self.files[id.file as usize].object.symbols[id.symbol as usize]
    }

    /// `None` if the file has no such symbol.
    #[inline]
    pub(super) fn referent(&self, file: u32, symbol: u32) -> Option<Referent> {
        let global = *self.files[file as usize].globals.get(symbol as usize)?;
        Some(global.map_or(Referent::Local(SymbolId { file, symbol }), Referent::Global))
    }

    /// The symbol that defines a referent, if it is in an object.
    #[inline]
    pub(super) fn defining(&self, referent: Referent) -> Option<SymbolId> {
        match referent {
            Referent::Local(id) => Some(id),
            Referent::Global(global) => match self.globals[global].definition {
                Definition::Object(id) => Some(id),
                _ => None,
            },
        }
    }

    #[inline]
    pub(super) fn home(&self, id: SymbolId) -> Option<SectionId> {
        if let Place::Section(section) = self.symbol(id).place {
            Some(SectionId { file: id.file, section })
        } else {
            None
        }
    }

    pub(super) fn name_of(&self, referent: Referent) -> &[u8] {
        match referent {
            Referent::Global(global) => self.globals[global].name,
            Referent::Local(id) => match (self.files[id.file as usize].object.name(self.symbol(id)), self.home(id)) {
                ([], Some(section)) => &self.section(section).name,
                (name, _) => name,
            },
        }
    }

    #[inline]
    pub(super) fn reach(&self, referent: Referent) -> Reach {
        match referent {
            Referent::Global(global) => self.globals[global].reach,
            Referent::Local(id) => self.reach_of_symbol(id),
        }
    }

    #[inline]
    pub(super) fn reach_of_symbol(&self, id: SymbolId) -> Reach {
        match self.home(id).map(|section| self.fate(section)) {
            None => Reach::Absolute,
            Some(fate) if !fate.is_live && fate.merged.is_none() => Reach::Dropped,
            Some(_) if self.symbol(id).kind == elf::STT_GNU_IFUNC => Reach::Indirect,
            Some(_) => Reach::Near,
        }
    }
}
