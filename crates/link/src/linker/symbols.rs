//! The output's symbols, for the loader and for debuggers and profilers.

use object::elf;
use object::write::elf::Sym;

use super::Linker;
use super::globals::{Definition, Global, GlobalId, Reach, Referent, SymbolId};
use crate::model::{Binding, Place, Symbol, add_name};
use crate::relocatable::encode_symbol;

#[derive(Default)]
pub(super) struct SymbolTable {
    pub entries: Vec<u8>,
    pub names: Vec<u8>,
    pub local_count: u32,
}

impl Linker<'_> {
    /// A symbol with its address, and with the index of its output section as its place.
    fn placed(&self, id: SymbolId) -> Symbol {
        let mut symbol = Symbol { value: self.symbol_address(id, 0), ..*self.symbol(id) };
        if let Some(fate) = self.home(id).map(|section| self.fate(section)) {
            symbol.place = Place::Section(fate.merged.as_ref().map_or(fate, |merged| self.fate(merged.pool)).output);
            // A debugger wants the addresses that the program itself uses.
            if let unit @ 2.. = self.machine.address_unit() {
                (symbol.value, symbol.size) = (symbol.value / unit, symbol.size / unit);
            }
        }
        if symbol.kind == elf::STT_TLS {
            symbol.value = symbol.value.wrapping_sub(self.layout.thread_data);
        }
        symbol
    }

    pub(super) fn encode_global(&self, id: GlobalId, name: u32) -> Sym {
        let global = &self.globals[id];
        let place_of = |address| {
            let mut loaded =
                self.layout.sections.iter().map(|it| &it.header).map(|it| it.sh_addr != 0 && it.sh_addr <= address);
            Place::Section(loaded.rposition(|is_before| is_before).unwrap_or(0) as u32)
        };
        let mut symbol = match global.definition {
            // Where the stub serves as the function's address, other modules must see that too.
            Definition::Object(symbol)
                if global.reach == Reach::Indirect && self.stub_address(Referent::Global(id)).is_some() =>
            {
                let (kind, place, value) = (elf::STT_FUNC, place_of(global.address), global.address);
                Symbol { kind, place, value, size: 0, ..*self.symbol(symbol) }
            }
            Definition::Object(symbol) => self.placed(symbol),
            Definition::Boundary(_) => {
                Symbol { place: place_of(global.address), value: global.address, ..Symbol::default() }
            }
            Definition::Library | Definition::Undefined => {
                let kind = global.import.map_or(elf::STT_NOTYPE, |(_, export)| export.kind);
                let kind = if kind == elf::STT_GNU_IFUNC { elf::STT_FUNC } else { kind };
                let binding = if global.is_needed { Binding::Global } else { Binding::Weak };
                Symbol { kind, binding, value: global.address, ..Symbol::default() }
            }
        };
        (symbol.name, symbol.visibility) = (name, global.visibility);
        if is_local(global) {
            (symbol.binding, symbol.visibility) = (Binding::Local, elf::STV_DEFAULT);
        }
        encode_symbol(&symbol, |output| 1 + output)
    }

    pub(super) fn symbol_table(&self) -> SymbolTable {
        let encoder = self.machine.encoder();
        let objects = || self.files.iter().map(|file| &file.object);
        let mut entries =
            Vec::with_capacity(objects().map(|it| it.symbols.len()).sum::<usize>() * encoder.sym_size() as usize);
        let mut names = Vec::with_capacity(objects().map(|object| object.names.len()).sum());
        names.push(0);
        encoder.null_symbol(&mut entries);
        for (file, object) in (0..).zip(objects()) {
            for (symbol, local) in (0..).zip(&object.symbols).filter(|(_, symbol)| symbol.binding == Binding::Local) {
                let (id, name) = (SymbolId { file, symbol }, object.name(local));
                if !name.starts_with(b".L") && self.reach_of_symbol(id) != Reach::Dropped {
                    let symbol = Symbol { name: add_name(&mut names, name), ..self.placed(id) };
                    encoder.symbol(&mut entries, &encode_symbol(&symbol, |output| 1 + output));
                }
            }
        }
        let is_listed = |global: &Global| match global.definition {
            Definition::Object(_) | Definition::Boundary(_) => global.reach != Reach::Dropped,
            Definition::Library | Definition::Undefined => global.is_dynamic,
        };
        let mut local_count = 0;
        for locals in [true, false] {
            local_count = (entries.len() as u64 / encoder.sym_size()) as u32;
            for (id, global) in
                self.globals.iter().filter(|(_, global)| is_listed(global) && is_local(global) == locals)
            {
                encoder.symbol(&mut entries, &self.encode_global(id, add_name(&mut names, global.name)));
            }
        }
        SymbolTable { entries, names, local_count }
    }
}

fn is_local(global: &Global) -> bool {
    global.is_hidden() && !global.is_dynamic
}
