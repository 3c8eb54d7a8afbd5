//! The tables that the dynamic loader reads: symbols with their hashes and versions, and `.dynamic` itself.

use object::elf::{self, DynamicTag, VersionIndex};
use object::write::elf::{GnuHashTable, Verdef, Vernaux, Verneed};

use super::Linker;
use super::globals::{Definition, Global, GlobalId, split_version};
use super::layout::output_name;
use super::own::Own;
use crate::model::add_name;
use crate::script::VersionScript;
use crate::{Contents, Output, Symbolic};

/// The index of the first version after the reserved "local" and "global".
const FIRST_VERSION: u16 = 2;

/// What an entry of `.dynamic` holds, once addresses are known.
#[derive(Clone, Copy)]
enum Entry {
    Number(u64),
    Table(Own),
    Function(GlobalId),
    Start(&'static str),
    Size(&'static str),
}

/// The part of the tables that has to wait for the layout.
#[derive(Default)]
pub(super) struct Dynamic {
    /// Each symbol after the null one, with the offset of its name.
    symbols: Vec<(GlobalId, u32)>,
    entries: Vec<(DynamicTag, Entry)>,
    names: Vec<u8>,
    pub definition_count: u32,
    pub need_count: u32,
}

impl Dynamic {
    fn add_string(&mut self, tag: DynamicTag, text: &[u8]) {
        let offset = add_name(&mut self.names, text);
        self.entries.push((tag, Entry::Number(offset.into())));
    }
}

/// Whether other modules can find the symbol here.
fn is_hashed(global: &Global) -> bool {
    global.has_canonical_stub || matches!(global.definition, Definition::Object(_))
}

impl Linker<'_> {
    pub(super) fn build_dynamic_tables(&mut self, script: &VersionScript) -> Option<Dynamic> {
        if !self.is_dynamic() {
            return None;
        }
        let (options, encoder) = (self.options, self.machine.encoder());
        if !options.no_interpreter && (!options.is_shared() || options.interpreter.is_some()) {
            let path = options.interpreter.as_deref().unwrap_or(self.machine.interpreter);
            self.own(Own::Interpreter).contents = Contents::new([path.as_bytes(), b"\0"].concat());
        }
        let mut dynamic = Dynamic { names: vec![0], ..Dynamic::default() };
        let mut library_names = Vec::new();
        for library in &self.libraries {
            library_names.push(dynamic.names.len() as u32);
            if library.is_needed {
                dynamic.add_string(elf::DT_NEEDED, &library.soname);
            }
        }
        options.soname.iter().for_each(|soname| dynamic.add_string(elf::DT_SONAME, soname.as_bytes()));
        if !options.run_paths.is_empty() {
            dynamic.add_string(
                if options.old_run_path { elf::DT_RPATH } else { elf::DT_RUNPATH },
                options.run_paths.join(":").as_bytes(),
            );
        }
        self.order_symbols(&mut dynamic);
        self.define_versions(&mut dynamic, script);
        self.assign_versions(&mut dynamic, &library_names);
        self.own(Own::Symbols).contents = Contents::zeros((1 + dynamic.symbols.len() as u64) * encoder.sym_size());
        self.own(Own::Names).contents = Contents::new(std::mem::take(&mut dynamic.names));
        self.list_entries(&mut dynamic);
        self.own(Own::Dynamic).contents = Contents::zeros((1 + dynamic.entries.len() as u64) * encoder.dyn_size());
        Some(dynamic)
    }

    /// Numbers the symbols as the hash table needs them, and builds it.
    fn order_symbols(&mut self, dynamic: &mut Dynamic) {
        let mut order: Vec<GlobalId> =
            self.globals.iter().filter(|(_, global)| global.is_dynamic).map(|(id, _)| id).collect();
        let symbol_count = order.iter().filter(|&&id| is_hashed(&self.globals[id])).count() as u32;
        let (bucket_count, unhashed) = (symbol_count / 4 + 1, order.len() - symbol_count as usize);
        order.sort_by_key(|&id| is_hashed(&self.globals[id]).then(|| self.globals[id].hash % bucket_count));
        for (index, &id) in (1..).zip(&order) {
            self.globals[id].dynamic_index = index;
            dynamic.symbols.push((id, add_name(&mut dynamic.names, split_version(self.globals[id].name).0)));
        }
        let (encoder, mut bytes) = (self.machine.encoder(), Vec::new());
        let bloom_count = (symbol_count / 4 + 1).next_power_of_two();
        let table =
            GnuHashTable { bucket_count, bloom_count, bloom_shift: 26, symbol_base: 1 + unhashed as u32, symbol_count };
        encoder.gnu_hash_table(&mut bytes, &table, |index| self.globals[order[unhashed + index as usize]].hash);
        self.own(Own::Hashes).contents = Contents::new(bytes);
        if self.options.old_hash_table {
            let hash =
                |index: u32| Some(elf::hash(split_version(self.globals[order[index.checked_sub(1)? as usize]].name).0));
            let mut bytes = Vec::new();
            encoder.hash_table(&mut bytes, order.len() as u32 / 2 + 1, order.len() as u32 + 1, hash);
            self.own(Own::OldHashes).contents = Contents::new(bytes);
        }
    }

    fn define_versions(&mut self, dynamic: &mut Dynamic, script: &VersionScript) {
        if script.versions.is_empty() {
            return;
        }
        let (encoder, mut bytes) = (self.machine.encoder(), Vec::new());
        let path = self.options.output_path.as_deref().and_then(|path| path.rsplit('/').next());
        let base = (self.options.soname.as_deref().or(path).unwrap_or("a.out"), &[][..]);
        let all =
            [base].into_iter().chain(script.versions.iter().map(|version| (&*version.name, &version.parents[..])));
        dynamic.definition_count = 1 + script.versions.len() as u32;
        for (index, (name, parents)) in (1..).zip(all) {
            let definition = Verdef {
                version: elf::VER_DEF_CURRENT,
                flags: if index == 1 { elf::VER_FLG_BASE } else { elf::VersionFlags(0) },
                index: VersionIndex(index),
                aux_count: 1 + parents.len() as u16,
                name: add_name(&mut dynamic.names, name.as_bytes()),
                hash: elf::hash(name.as_bytes()),
            };
            encoder.gnu_verdef(&mut bytes, u32::from(index) < dynamic.definition_count, &definition);
            for (count, parent) in (1..).zip(parents) {
                encoder.gnu_verdaux(&mut bytes, count < parents.len(), add_name(&mut dynamic.names, parent.as_bytes()));
            }
        }
        self.own(Own::VersionDefinitions).contents = Contents::new(bytes);
    }

    /// Records each symbol's version, and which versions are needed of each library. Without this, the loader would
    /// bind names like `memcpy` to their oldest behaviour.
    fn assign_versions(&mut self, dynamic: &mut Dynamic, library_names: &[u32]) {
        let (encoder, mut indices) = (self.machine.encoder(), Vec::new());
        let mut needs: Vec<Vec<(&[u8], u16)>> = vec![Vec::new(); self.libraries.len()];
        let mut next = FIRST_VERSION.max(dynamic.definition_count as u16 + 1);
        encoder.gnu_versym(&mut indices, elf::VER_NDX_LOCAL.versym(false));
        for global in dynamic.symbols.iter().map(|&(id, _)| &self.globals[id]) {
            let imported = global.import.and_then(|(library, export)| {
                let (name, needs) =
                    (self.libraries[library as usize].symbols.version(export)?, &mut needs[library as usize]);
                if needs.iter().all(|need| need.0 != name) {
                    needs.push((name, next));
                    next += 1;
                }
                needs.iter().find(|need| need.0 == name).map(|need| VersionIndex(need.1).versym(false))
            });
            let is_old = split_version(global.name).1.is_some();
            let exported = global.version.map(|index| VersionIndex(FIRST_VERSION + index).versym(is_old));
            encoder.gnu_versym(&mut indices, imported.or(exported).unwrap_or(elf::VER_NDX_GLOBAL.versym(false)));
        }
        let mut bytes = Vec::new();
        let used: Vec<_> = needs.iter().zip(library_names).filter(|(needs, _)| !needs.is_empty()).collect();
        dynamic.need_count = used.len() as u32;
        for (count, (needs, &file)) in (1..).zip(used) {
            let library = Verneed { version: elf::VER_NEED_CURRENT, aux_count: needs.len() as u16, file };
            encoder.gnu_verneed(&mut bytes, count < dynamic.need_count, &library);
            for (count, &(name, index)) in (1..).zip(needs) {
                let (hash, name) = (elf::hash(name), add_name(&mut dynamic.names, name));
                let need = Vernaux { flags: elf::VersionFlags(0), index: VersionIndex(index), name, hash };
                encoder.gnu_vernaux(&mut bytes, count < needs.len(), &need);
            }
        }
        if dynamic.need_count + dynamic.definition_count > 0 {
            self.own(Own::SymbolVersions).contents = Contents::new(indices);
            self.own(Own::VersionNeeds).contents = Contents::new(bytes);
        }
    }

    fn list_entries(&self, dynamic: &mut Dynamic) {
        let (options, entries) = (self.options, &mut dynamic.entries);
        for (tag, name, usual) in [(elf::DT_INIT, &options.init, "_init"), (elf::DT_FINI, &options.fini, "_fini")] {
            let function = self.globals.find(name.as_deref().unwrap_or(usual).as_bytes());
            let defined = function.filter(|&id| matches!(self.globals[id].definition, Definition::Object(_)));
            entries.extend(defined.map(|id| (tag, Entry::Function(id))));
        }
        let arrays = [
            (".preinit_array", elf::DT_PREINIT_ARRAY, elf::DT_PREINIT_ARRAYSZ),
            (".init_array", elf::DT_INIT_ARRAY, elf::DT_INIT_ARRAYSZ),
            (".fini_array", elf::DT_FINI_ARRAY, elf::DT_FINI_ARRAYSZ),
        ];
        let present: Vec<_> = self.live_sections().map(|(_, it)| &*it.name).map(output_name).collect();
        for (name, start, size) in arrays.into_iter().filter(|array| present.contains(&array.0.as_bytes())) {
            entries.extend([(start, Entry::Start(name)), (size, Entry::Size(name))]);
        }
        self.list_tables(dynamic);
        let when = |condition: bool, flag: u64| if condition { flag } else { 0 };
        let flags = when(options.bind_now, elf::DF_BIND_NOW.0)
            | when(options.symbolic == Symbolic::Everything, elf::DF_SYMBOLIC.0)
            | when(self.tables.patches_code, elf::DF_TEXTREL.0)
            | when(self.tables.needs_static_threads, elf::DF_STATIC_TLS.0);
        let more_flags = when(options.bind_now, elf::DF_1_NOW.0)
            | when(options.output == Output::PositionIndependent, elf::DF_1_PIE.0)
            | options.loader_flags;
        let flags =
            [(elf::DT_FLAGS, flags), (elf::DT_FLAGS_1, more_flags)].into_iter().filter(|&(_, flags)| flags != 0);
        let debugger = (!options.is_shared()).then_some((elf::DT_DEBUG, 0));
        dynamic.entries.extend(flags.chain(debugger).map(|(tag, number)| (tag, Entry::Number(number))));
    }

    fn list_tables(&self, dynamic: &mut Dynamic) {
        let size = |table: Own| self.section(table.id()).size();
        let entry_size = |table: Own| self.section(table.id()).entry_size;
        let [relocations, total, each, relative] = match self.machine.explicit_addends {
            true => [elf::DT_RELA, elf::DT_RELASZ, elf::DT_RELAENT, elf::DT_RELACOUNT],
            false => [elf::DT_REL, elf::DT_RELSZ, elf::DT_RELENT, elf::DT_RELCOUNT],
        };
        let relocation_facts = [
            (total, size(Own::Relocations)),
            (each, entry_size(Own::Relocations)),
            (relative, self.tables.relative_count),
        ];
        let stub_facts = [(elf::DT_PLTRELSZ, size(Own::StubRelocations)), (elf::DT_PLTREL, relocations.0 as u64)];
        let tables = [
            (Own::OldHashes, elf::DT_HASH, &[][..]),
            (Own::Hashes, elf::DT_GNU_HASH, &[]),
            (Own::Names, elf::DT_STRTAB, &[(elf::DT_STRSZ, size(Own::Names))]),
            (Own::Symbols, elf::DT_SYMTAB, &[(elf::DT_SYMENT, entry_size(Own::Symbols))]),
            (Own::StubSlots, elf::DT_PLTGOT, &[]),
            (Own::StubRelocations, elf::DT_JMPREL, &stub_facts),
            (Own::Relocations, relocations, &relocation_facts),
            (Own::SymbolVersions, elf::DT_VERSYM, &[]),
            (Own::VersionDefinitions, elf::DT_VERDEF, &[(elf::DT_VERDEFNUM, dynamic.definition_count.into())]),
            (Own::VersionNeeds, elf::DT_VERNEED, &[(elf::DT_VERNEEDNUM, dynamic.need_count.into())]),
        ];
        for (table, tag, facts) in tables.into_iter().filter(|&(table, ..)| self.has(table)) {
            dynamic.entries.push((tag, Entry::Table(table)));
            dynamic.entries.extend(facts.iter().map(|&(tag, number)| (tag, Entry::Number(number))));
        }
    }

    pub(super) fn write_dynamic_tables(&self, dynamic: &Dynamic, image: &mut [u8]) {
        let encoder = self.machine.encoder();
        let mut out = self.bytes_of(Own::Symbols, image);
        encoder.null_symbol(&mut out);
        dynamic.symbols.iter().for_each(|&(id, name)| _ = encoder.symbol(&mut out, &self.encode_global(id, name)));
        let mut out = self.bytes_of(Own::Dynamic, image);
        let header = |name: &str| &self.layout.named(name.as_bytes()).expect("listed because it exists").header;
        for &(tag, entry) in &dynamic.entries {
            let value = match entry {
                Entry::Number(number) => number,
                Entry::Table(table) => self.address_of(table),
                Entry::Function(id) => self.globals[id].address,
                Entry::Start(name) => header(name).sh_addr,
                Entry::Size(name) => header(name).sh_size,
            };
            encoder.dynamic(&mut out, tag, value).expect("the layout fits the address space");
        }
    }
}
