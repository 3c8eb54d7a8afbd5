//! The linker's own object, and the symbols that the linker defines.

use object::elf::{self, SectionFlags, SectionType};

use super::globals::{Definition, GlobalId, SymbolId};
use super::{Fate, Linker, SectionId, show};
use crate::model::{Binding, Place, Section, Symbol};
use crate::script::number;
use crate::{BuildId, Contents, Machine, Object, Options};

/// The sections of the linker's object. Those that stay empty are left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Own {
    Interpreter,
    BuildId,
    OldHashes,
    Hashes,
    Symbols,
    Names,
    SymbolVersions,
    VersionDefinitions,
    VersionNeeds,
    Relocations,
    StubRelocations,
    FrameIndex,
    Stubs,
    Dynamic,
    Slots,
    StubSlots,
    Zeros,
}

impl Own {
    pub const COUNT: u32 = Own::Zeros as u32 + 1;

    pub fn id(self) -> SectionId {
        SectionId { file: 0, section: self as u32 }
    }
}

/// A note's sizes and type, and the name `GNU`.
pub(super) const NOTE_HEADER_SIZE: usize = 16;
const HASHED_ID_SIZE: usize = 16;

pub(super) fn object(machine: &'static Machine, options: &Options) -> Object<'static> {
    let (encoder, word) = (machine.encoder(), u64::from(machine.word_size));
    let table = |name: &'static str, kind: SectionType, flags: SectionFlags, align: u64, entry_size: u64| Section {
        align,
        entry_size,
        ..Section::new(name.as_bytes(), kind, flags | elf::SHF_ALLOC)
    };
    let (fixed, relocation_size) = (SectionFlags(0), encoder.rel_size(machine.explicit_addends));
    let (relocations, stub_relocations, relocation_kind) = match machine.explicit_addends {
        true => (".rela.dyn", ".rela.plt", elf::SHT_RELA),
        false => (".rel.dyn", ".rel.plt", elf::SHT_REL),
    };
    let sections = vec![
        table(".interp", elf::SHT_PROGBITS, fixed, 1, 0),
        Section {
            contents: build_id_note(machine, options),
            ..table(".note.gnu.build-id", elf::SHT_NOTE, fixed, 4, 0)
        },
        table(".hash", elf::SHT_HASH, fixed, word, 4),
        table(".gnu.hash", elf::SHT_GNU_HASH, fixed, word, 0),
        table(".dynsym", elf::SHT_DYNSYM, fixed, word, encoder.sym_size()),
        table(".dynstr", elf::SHT_STRTAB, fixed, 1, 0),
        table(".gnu.version", elf::SHT_GNU_VERSYM, fixed, 2, 2),
        table(".gnu.version_d", elf::SHT_GNU_VERDEF, fixed, word, 0),
        table(".gnu.version_r", elf::SHT_GNU_VERNEED, fixed, word, 0),
        table(relocations, relocation_kind, fixed, word, relocation_size),
        table(stub_relocations, relocation_kind, fixed, word, relocation_size),
        table(".eh_frame_hdr", elf::SHT_PROGBITS, fixed, 4, 0),
        table(".plt", elf::SHT_PROGBITS, elf::SHF_EXECINSTR, 16, machine.stubs.entry_size),
        table(".dynamic", elf::SHT_DYNAMIC, elf::SHF_WRITE, word, encoder.dyn_size()),
        table(".got", elf::SHT_PROGBITS, elf::SHF_WRITE, word, word),
        table(".got.plt", elf::SHT_PROGBITS, elf::SHF_WRITE, word, word),
        table(".bss", elf::SHT_NOBITS, elf::SHF_WRITE, 1, 0),
    ];
    Object { sections, ..Object::new(machine) }
}

fn build_id_note(machine: &Machine, options: &Options) -> Contents<'static> {
    let id = match &options.build_id {
        BuildId::None => return Contents::default(),
        BuildId::Hash => &[0; HASHED_ID_SIZE][..],
        BuildId::Given(bytes) => bytes,
    };
    let mut note = vec![0; 12];
    for (field, value) in note.chunks_mut(4).zip([4, id.len() as u64, elf::NT_GNU_BUILD_ID.0.into()]) {
        crate::fixup::store(field, value, machine.big_endian);
    }
    note.extend(b"GNU\0".iter().chain(id));
    note.resize(note.len().next_multiple_of(4), 0);
    Contents::new(note)
}

/// A place in the image that has a well-known name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Boundary {
    ImageStart,
    CodeEnd,
    DataEnd,
    ImageEnd,
    /// What offsets in this module's thread-local storage count from.
    ThreadBlock,
    Start(Own),
    End(Own),
    /// Of the output section that the symbol's name gives; see [`bounded_section`].
    SectionStart,
    SectionEnd,
}

/// The section that `__start_name`, `__init_array_end` or the like is a bound of, and whether it is the end.
pub(super) fn bounded_section(symbol: &[u8]) -> Option<(&[u8], bool)> {
    match symbol {
        b"__preinit_array_start" | b"__preinit_array_end" => Some((b".preinit_array", symbol.ends_with(b"end"))),
        b"__init_array_start" | b"__init_array_end" => Some((b".init_array", symbol.ends_with(b"end"))),
        b"__fini_array_start" | b"__fini_array_end" => Some((b".fini_array", symbol.ends_with(b"end"))),
        b"__exidx_start" | b"__exidx_end" => Some((b".ARM.exidx", symbol.ends_with(b"end"))),
        _ => symbol
            .strip_prefix(b"__start_")
            .map(|it| (it, false))
            .or(symbol.strip_prefix(b"__stop_").map(|it| (it, true))),
    }
}

impl<'a> Linker<'a> {
    pub(super) fn own(&mut self, section: Own) -> &mut Section<'a> {
        &mut self.files[0].object.sections[section as usize]
    }

    pub(super) fn has(&self, section: Own) -> bool {
        self.section(section.id()).size() > 0
    }

    pub(super) fn address_of(&self, section: Own) -> u64 {
        self.fate(section.id()).address
    }

    pub(super) fn add_own_section(&mut self, section: Section<'a>) -> SectionId {
        self.files[0].fates.push(Fate { is_live: true, ..Fate::default() });
        SectionId { file: 0, section: self.files[0].object.add_section(section) }
    }

    fn add_own_symbol(&mut self, global: GlobalId, symbol: Symbol) -> SymbolId {
        self.files[0].globals.push(Some(global));
        let id = SymbolId {
            file: 0,
            symbol: self.files[0].object.add_symbol(Symbol { binding: Binding::Global, ..symbol }),
        };
        self.globals[global].definition = Definition::Object(id);
        id
    }

    /// Defines a global as zeroed room in the image.
    pub(super) fn allocate(&mut self, global: GlobalId, size: u64, align: u64) -> SymbolId {
        let (machine, zeros) = (self.machine, self.own(Own::Zeros));
        let value = zeros.pad(align.max(1).next_power_of_two(), machine);
        zeros.contents.grow_to(value.saturating_add(size.max(1)).min(crate::model::LARGEST_SIZE));
        let place = Place::Section(Own::Zeros as u32);
        self.add_own_symbol(global, Symbol { kind: elf::STT_OBJECT, place, value, size, ..Symbol::default() })
    }

    /// Defines what `--defsym` names, the common symbols, and the well-known names that are still undefined.
    pub(super) fn define_own_symbols(&mut self) {
        for (name, value) in &self.options.definitions {
            let global = self.globals.intern(name.as_bytes(), || name.as_bytes());
            match (number(value), self.globals.find(value.as_bytes()).map(|it| self.globals[it].definition)) {
                (Some(value), _) => {
                    _ = self.add_own_symbol(global, Symbol { place: Place::Absolute, value, ..Symbol::default() })
                }
                (None, Some(definition @ Definition::Object(_))) => self.globals[global].definition = definition,
                _ if self.has_failed => {}
                _ => self.error(format!("'--defsym' needs a number or a name that an object defines, not '{value}'")),
            }
            (self.globals[global].import, self.globals[global].is_mentioned) = (None, true);
        }
        for id in self.globals.ids() {
            match self.globals[id].definition {
                Definition::Object(symbol) if self.symbol(symbol).place == Place::Common => {
                    let Symbol { size, value, kind, .. } = *self.symbol(symbol);
                    if kind == elf::STT_TLS {
                        self.error(format!("'{}' is both thread-local and common", show(self.globals[id].name)));
                    }
                    self.allocate(id, size, value);
                }
                Definition::Undefined | Definition::Library if self.globals[id].is_mentioned => self.provide(id),
                _ => {}
            }
        }
    }

    fn provide(&mut self, id: GlobalId) {
        let is_fixed_and_static = !self.is_dynamic();
        let boundary = match self.globals[id].name {
            // A shared library's handle needs code to go with it, which the host supplies.
            b"__dso_handle" if !self.options.is_shared() => {
                let word = self.machine.word_size.into();
                self.globals[id].visibility = elf::STV_HIDDEN;
                self.allocate(id, word, word);
                return;
            }
            b"_GLOBAL_OFFSET_TABLE_" => Boundary::Start(Own::StubSlots),
            b"_DYNAMIC" if !is_fixed_and_static => Boundary::Start(Own::Dynamic),
            b"__GNU_EH_FRAME_HDR" => Boundary::Start(Own::FrameIndex),
            b"__rela_iplt_start" | b"__rel_iplt_start" if is_fixed_and_static => Boundary::Start(Own::StubRelocations),
            b"__rela_iplt_start" | b"__rel_iplt_start" | b"__rela_iplt_end" | b"__rel_iplt_end" => {
                Boundary::End(Own::StubRelocations)
            }
            b"_TLS_MODULE_BASE_" => Boundary::ThreadBlock,
            b"__ehdr_start" | b"__executable_start" => Boundary::ImageStart,
            b"etext" | b"_etext" | b"__etext" => Boundary::CodeEnd,
            b"edata" | b"_edata" | b"__bss_start" => Boundary::DataEnd,
            b"end" | b"_end" => Boundary::ImageEnd,
            name => match bounded_section(name) {
                Some((section, _)) if section[..] != *b"" && section[0] != b'.' && !self.has_section(section) => return,
                Some((_, true)) => Boundary::SectionEnd,
                Some((_, false)) => Boundary::SectionStart,
                None => return,
            },
        };
        let global = &mut self.globals[id];
        // Short names like `end` belong to a library that defines them.
        if global.definition == Definition::Undefined || global.name.starts_with(b"_") {
            (global.definition, global.import, global.visibility) =
                (Definition::Boundary(boundary), None, elf::STV_HIDDEN);
        }
    }

    fn has_section(&self, name: &[u8]) -> bool {
        self.live_sections().any(|(_, section)| *section.name == *name)
    }
}
