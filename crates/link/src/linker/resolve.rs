//! Adds an object's or a library's names to the global table.
//!
//! A strong definition beats a common one, which beats a weak one, which beats a shared library's. Among equals the
//! first counts, but two strong ones are an error.

use std::borrow::Cow;

use base::{Diagnostic, Span};
use object::elf;

use super::globals::{Definition, GlobalId, SymbolId, split_version};
use super::library::Library;
use super::load::Loader;
use super::{File, Linker, show};
use crate::model::{Binding, Place, Section, Symbol, is_in_family};
use crate::{InputMode, Object, Options, Output, Strip};

impl<'a> Loader<'_, 'a> {
    pub(super) fn add_library(&mut self, mut library: Library<'a>, mode: InputMode) {
        let Linker { libraries, globals, .. } = self.linker;
        if let Some(known) = libraries.iter_mut().find(|known| known.soname == library.soname) {
            known.is_needed |= !mode.as_needed;
            return;
        }
        library.is_needed = !mode.as_needed;
        let imports = library.symbols.imports();
        libraries.push(library);
        let newest = libraries.len() - 1;
        globals.ids().for_each(|id| self.look_in_libraries(id, newest));
        for (name, is_weak) in imports {
            let id = self.linker.globals.intern(name, || name);
            if !std::mem::replace(&mut self.linker.globals[id].is_wanted_by_library, true) {
                self.look_in_libraries(id, 0);
                self.wanted.extend((!is_weak).then_some(id));
            }
        }
    }

    /// Defines an undefined name by the first library from `first` on that has it.
    fn look_in_libraries(&mut self, id: GlobalId, first: usize) {
        let global = &mut self.linker.globals[id];
        if global.definition == Definition::Undefined && global.visibility == elf::STV_DEFAULT {
            let mut libraries = (0..).zip(&self.linker.libraries).skip(first);
            global.import =
                libraries.find_map(|(number, it)| Some((number, it.symbols.find(global.name, global.hash)?)));
            global.definition = if global.import.is_some() { Definition::Library } else { Definition::Undefined };
        }
    }

    pub(super) fn refer(&mut self, id: GlobalId, is_strong: bool) {
        if !std::mem::replace(&mut self.linker.globals[id].is_mentioned, true) {
            self.look_in_libraries(id, 0);
        }
        if is_strong && !std::mem::replace(&mut self.linker.globals[id].is_needed, true) {
            self.wanted.push(id);
        }
    }

    pub(super) fn add_object(&mut self, name: String, object: Object<'a>, is_private: bool) {
        let mut file = File { is_private, ..File::new(name, object) };
        self.drop_sections(&mut file);
        let (number, count) = (self.linker.files.len() as u32, file.object.symbols.len() as u32);
        self.linker.globals.reserve(file.object.symbols.iter().filter(|symbol| symbol.is_global()).count());
        self.linker.files.push(file);
        for symbol in (0..count).map(|symbol| SymbolId { file: number, symbol }) {
            if self.linker.symbol(symbol).is_global() {
                self.add_symbol(symbol);
            }
        }
    }

    fn drop_sections(&mut self, File { name, object, fates, .. }: &mut File) {
        let options = self.linker.options;
        let is_debug = |section: &Section| section.name.starts_with(b".debug") && !section.is_loaded();
        let is_for_later_link = |section: &Section| {
            options.output == Output::Relocatable && *section.name == *base::prototypes::SECTION.as_bytes()
        };
        let is_compressed = object.sections.iter().any(|section| section.flags.contains(elf::SHF_COMPRESSED));
        if is_compressed && options.strip == Strip::Nothing {
            self.linker.warn(format!("{name}: compressed debug information is not supported, and is left out"));
        }
        for (section, fate) in object.sections.iter().zip(&mut *fates) {
            // A property such as "safe for shadow stacks" holds only if every object has it, and ours do not.
            let is_note_to_linker = section.flags.contains(elf::SHF_EXCLUDE) && !is_for_later_link(section)
                || *section.name == *b".note.gnu.property"
                || is_in_family(&section.name, ".gnu.warning");
            fate.is_live =
                !is_note_to_linker && !(is_debug(section) && (is_compressed || options.strip != Strip::Nothing));
        }
        for group in object.groups.iter().filter(|group| group.is_unique) {
            let symbol = &object.symbols[group.signature as usize];
            let signature = match (object.name(symbol), symbol.place) {
                ([], Place::Section(section)) => &object.sections[section as usize].name,
                (name, _) => name,
            };
            if !self.signatures.insert(signature.to_vec()) {
                group.sections.iter().for_each(|&section| fates[section as usize].is_live = false);
            }
        }
    }

    fn add_symbol(&mut self, id: SymbolId) {
        let Linker { files, globals, options, .. } = self.linker;
        let (file, names) = (&files[id.file as usize], self.names);
        let symbol = file.object.symbols[id.symbol as usize];
        let is_defined = match symbol.place {
            Place::Section(section) => file.fates[section as usize].is_live,
            place => place != Place::Undefined,
        };
        let name = without_default_version(file.object.name(&symbol));
        let global = match (wrapped(name, options).filter(|_| !is_defined), &file.object.names) {
            (Some(other), _) => globals.intern(&other, || names.alloc_slice_copy(&other)),
            (None, Cow::Borrowed(table)) => globals.intern(name, || &table[symbol.name as usize..][..name.len()]),
            (None, Cow::Owned(_)) => globals.intern(name, || names.alloc_slice_copy(name)),
        };
        if name == b"__gnu_lto_slim" {
            let message =
                format!("{}: this object holds only gcc's intermediate code; build it without -flto", file.name);
            return self.linker.error(message);
        }
        files[id.file as usize].globals[id.symbol as usize] = Some(global);
        let entry = &mut globals[global];
        // The strictest visibility has the lowest number, apart from the default.
        if symbol.visibility != elf::STV_DEFAULT
            && (entry.visibility == elf::STV_DEFAULT || symbol.visibility < entry.visibility)
        {
            entry.visibility = symbol.visibility;
            if entry.import.take().is_some() {
                entry.definition = Definition::Undefined;
            }
        }
        if is_defined { self.define(global, id) } else { self.refer(global, symbol.binding != Binding::Weak) }
    }

    fn define(&mut self, global: GlobalId, new: SymbolId) {
        let strength = |symbol: &Symbol| match (symbol.binding, symbol.place) {
            (Binding::Weak, _) => 0,
            (_, Place::Common) => 1,
            _ => 2,
        };
        if let Definition::Object(old) = self.linker.globals[global].definition {
            let (old_symbol, new_symbol) = (*self.linker.symbol(old), *self.linker.symbol(new));
            let is_same =
                old.file == new.file && (old_symbol.place, old_symbol.value) == (new_symbol.place, new_symbol.value);
            let has_version = self.linker.files[new.file as usize].object.name(&new_symbol).contains(&b'@');
            match (strength(&old_symbol), strength(&new_symbol)) {
                // `.symver` has given one definition a second name, and the one with the version counts.
                _ if is_same && has_version => {}
                _ if is_same => return,
                (2, 2) if !self.linker.options.allow_duplicates => return self.report_duplicate(global, old, new),
                (1, 1) => {
                    let symbol = &mut self.linker.files[old.file as usize].object.symbols[old.symbol as usize];
                    (symbol.size, symbol.value) =
                        (symbol.size.max(new_symbol.size), symbol.value.max(new_symbol.value));
                    return;
                }
                (old, new) if old >= new => return,
                _ => {}
            }
        }
        let global = &mut self.linker.globals[global];
        (global.definition, global.import, global.is_mentioned) = (Definition::Object(new), None, true);
    }

    fn report_duplicate(&mut self, global: GlobalId, old: SymbolId, new: SymbolId) {
        let file = |id: SymbolId| &self.linker.files[id.file as usize].name;
        let message = format!("multiple definition of '{}'", show(self.linker.globals[global].name));
        let mut diagnostic = Diagnostic::error(Span::NONE, message)
            .note(Span::NONE, format!("it is defined in {} and again in {}", file(old), file(new)));
        if self.linker.symbol(new).kind == elf::STT_OBJECT {
            diagnostic = diagnostic.help("a header should only declare a variable, with 'extern'; one file defines it");
        }
        self.linker.report(diagnostic);
    }
}

/// `name@@version` answers to its plain name.
pub(super) fn without_default_version(name: &[u8]) -> &[u8] {
    let plain = split_version(name).0;
    if name[plain.len()..].starts_with(b"@@") { plain } else { name }
}

/// What `--wrap` makes of a reference.
fn wrapped(name: &[u8], options: &Options) -> Option<Vec<u8>> {
    options.wrapped.iter().map(String::as_bytes).find_map(|it| match name.strip_prefix(b"__real_") {
        Some(real) if real == it => Some(it.to_vec()),
        _ => (name == it).then(|| [b"__wrap_", it].concat()),
    })
}
