//! Decides which libraries are needed, which names are exported, and how each name can be reached.

use object::elf;

use super::globals::{Definition, GlobalId, Reach, SymbolId, split_version};
use super::load::unreadable;
use super::{Host, Linker, show};
use crate::Symbolic;
use crate::script::{Scope, VersionScript, text_of};

impl Linker<'_> {
    /// Returns the version script.
    pub(super) fn choose_exports(&mut self, host: &dyn Host) -> VersionScript {
        self.choose_libraries();
        let versions = self.read_scripts(&self.options.version_scripts, host);
        let mut listed = self.read_scripts(&self.options.dynamic_lists, host);
        if let Err(message) =
            self.options.exported_patterns.iter().try_for_each(|it| listed.add(it, Scope::Global(None)))
        {
            self.error(message);
        }
        let is_dynamic = self.is_dynamic();
        let has_loader = is_dynamic && !self.options.no_interpreter;
        let allows_undefined = has_loader && !self.options.forbid_undefined.unwrap_or(!self.options.is_shared());
        for id in self.globals.ids() {
            let global = &self.globals[id];
            let may_load = global.visibility == elf::STV_DEFAULT && has_loader;
            self.globals[id].reach = match global.definition {
                Definition::Object(symbol) if is_dynamic => self.export(id, symbol, &versions, &listed),
                Definition::Object(symbol) => self.reach_of_symbol(symbol),
                Definition::Boundary(_) => Reach::Near,
                Definition::Library => Reach::Loaded,
                Definition::Undefined if may_load && (allows_undefined || !global.is_needed) => Reach::Loaded,
                Definition::Undefined if global.is_needed => Reach::Undefined,
                Definition::Undefined => Reach::Null,
            };
        }
        versions
    }

    fn read_scripts(&mut self, paths: &[String], host: &dyn Host) -> VersionScript {
        let mut script = VersionScript::default();
        for path in paths {
            let file = host.read(path).map_err(|error| unreadable(path, &error));
            let read = |file| text_of(file).and_then(|text| script.read(&text)).map_err(|it| format!("{path}: {it}"));
            if let Err(message) = file.and_then(read) {
                self.error(message);
            }
        }
        script
    }

    /// A library under `--as-needed` stays if an object needs it, or if a library needs it without saying so itself.
    fn choose_libraries(&mut self) {
        for (_, global) in self.globals.iter() {
            if let Some((library, _)) = global.import.filter(|_| global.is_needed) {
                self.libraries[library as usize].is_needed = true;
            }
        }
        while let Some(library) = self.library_needed_by_another() {
            self.libraries[library].is_needed = true;
        }
        for id in self.globals.ids() {
            let global = &mut self.globals[id];
            if global.import.take_if(|(library, _)| !self.libraries[*library as usize].is_needed).is_some() {
                global.definition = Definition::Undefined;
            }
        }
    }

    fn library_needed_by_another(&self) -> Option<usize> {
        if self.libraries.iter().all(|library| library.is_needed) {
            return None;
        }
        self.libraries.iter().filter(|user| user.is_needed).find_map(|user| {
            let strong = user.symbols.imports().into_iter().filter(|&(_, is_weak)| !is_weak);
            let mut providers =
                strong.filter_map(|(name, _)| Some(self.globals[self.globals.find(name)?].import?.0 as usize));
            providers.find(|&it| {
                !self.libraries[it].is_needed && !user.dependencies.contains(&&self.libraries[it].soname[..])
            })
        })
    }

    /// Exports a definition if it should be, and returns its reach.
    fn export(&mut self, id: GlobalId, symbol: SymbolId, versions: &VersionScript, listed: &VersionScript) -> Reach {
        let (options, global, file) = (self.options, &self.globals[id], &self.files[symbol.file as usize]);
        let (near, kind) = (self.reach_of_symbol(symbol), self.symbol(symbol).kind);
        let scope = match split_version(file.object.name(self.symbol(symbol))).1 {
            Some(version) => match versions.versions.iter().position(|it| it.name.as_bytes() == version) {
                Some(index) => Some(Scope::Global(Some(index as u16))),
                None if !options.is_shared() => None,
                None => {
                    self.error(format!(
                        "no version script defines '{}', the version of '{}'",
                        show(version),
                        show(global.name)
                    ));
                    return near;
                }
            },
            None => versions.scope(global.name),
        };
        if global.is_hidden() || file.is_private || scope == Some(Scope::Local) {
            self.globals[id].visibility = elf::STV_HIDDEN;
            return near;
        }
        let is_listed = listed.scope(global.name).is_some();
        // A library must find the program's own `malloc` in place of the one that it defines.
        let interposes =
            || self.libraries.iter().any(|it| it.is_needed && it.symbols.find(global.name, global.hash).is_some());
        let is_exported =
            options.is_shared() || options.export_dynamic || is_listed || global.is_wanted_by_library || interposes();
        let is_bound = match options.symbolic {
            _ if is_listed => false,
            Symbolic::Nothing => !options.dynamic_lists.is_empty(),
            Symbolic::Functions => matches!(kind, elf::STT_FUNC | elf::STT_GNU_IFUNC),
            Symbolic::Everything => true,
        };
        let global = &mut self.globals[id];
        global.is_dynamic = is_exported;
        global.version = if let Some(Scope::Global(version)) = scope { version } else { None };
        if options.is_shared() && global.visibility == elf::STV_DEFAULT && !is_bound { Reach::Loaded } else { near }
    }
}
