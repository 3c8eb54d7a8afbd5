//! Reads every relocation of the loaded sections to learn what it needs: a slot, a stub, a copy of a library's
//! variable, or work for the loader.

use base::{Diagnostic, Span};
use bumpalo::Bump;
use object::elf;
use rustc_hash::FxHashMap;

use super::globals::{Definition, GlobalId, Reach, Referent};
use super::library::Library;
use super::load::find_library;
use super::relocate::Site;
use super::tables::{Patch, Value};
use super::{Host, Linker, SectionId, show};
use crate::fixup::{Base, Target};
use crate::script::read_inputs;

const MOST_USERS_SHOWN: usize = 3;
const MOST_ERRORS: usize = 50;
/// The C library keeps its mathematics apart, which surprises every beginner.
const MATHEMATICS: &str = "m";

/// The undefined names in the order of their first use, with the places that use each.
#[derive(Default)]
struct Undefined {
    order: Vec<GlobalId>,
    uses: FxHashMap<GlobalId, Vec<(SectionId, u64)>>,
}

impl<'a> Linker<'a> {
    pub(super) fn scan(&mut self, host: &dyn Host, names: &'a Bump) {
        let loaded = self.live_sections().filter(|(_, section)| section.is_loaded() && !section.relocations.is_empty());
        let mut undefined = Undefined::default();
        for id in loaded.map(|(id, _)| id).collect::<Vec<_>>() {
            let mut next = 0;
            while next < self.section(id).relocations.len() && self.diagnostics.len() < MOST_ERRORS {
                let outcome = self.site(id, &mut next, |_, _| {}).and_then(|site| match (site.reach, site.referent) {
                    (Reach::Undefined, Referent::Global(global)) => {
                        let uses = undefined.uses.entry(global).or_default();
                        undefined.order.extend(uses.is_empty().then_some(global));
                        uses.push((id, site.offset));
                        Ok(())
                    }
                    _ => self.provide_for(id, &site, names),
                });
                if let Err(message) = outcome {
                    let offset = self.section(id).relocations.get(next - 1).offset;
                    self.error(format!("in {}: {message}", self.describe_place(id, offset)));
                }
            }
        }
        self.report_undefined(&undefined, host);
        self.size_tables();
    }

    #[inline]
    fn provide_for(&mut self, id: SectionId, site: &Site, names: &'a Bump) -> Result<(), String> {
        let Site { fixup, referent, reach, .. } = *site;
        self.tables.is_addressed |= fixup.base == Base::Table || fixup.target == Target::Table;
        if self.detour(site).is_some() {
            self.need_stub(referent);
        }
        if reach == Reach::Near && fixup.is_distance() && !self.is_thread_local(referent) || fixup.field.size == 0 {
            return Ok(());
        }
        let name = || show(self.name_of(referent));
        if reach == Reach::Dropped {
            return Err(format!("'{}' is in a section that was dropped", name()));
        }
        let is_known = self.defining(referent).is_some()
            || matches!(referent, Referent::Global(it) if self.globals[it].import.is_some());
        if is_known && fixup.target != Target::Size && fixup.is_thread_local() != self.is_thread_local(referent) {
            return Err(format!("'{}' is thread-local in one file but not in another", name()));
        }
        if reach == Reach::Indirect {
            if !self.machine.stubs.exist() {
                return Err(format!("'{}' is an indirect function, which is not supported on this machine", name()));
            }
            self.need_stub(referent);
        }
        match (fixup.target, fixup.base) {
            (Target::Slot(slot), _) => self.need_slot(referent, slot),
            (Target::Callee, _) if reach == Reach::Loaded => self.need_stub(referent),
            (Target::Table | Target::Size, _) | (_, Base::ThreadBlock) => {}
            (_, Base::ThreadPointer) if self.options.is_shared() || reach == Reach::Loaded && is_known => {
                return Err(self.needs_pic(site));
            }
            (_, Base::ThreadPointer) => {}
            _ => return self.provide_address(id, site, names),
        }
        Ok(())
    }

    #[inline]
    fn is_thread_local(&self, referent: Referent) -> bool {
        match (self.defining(referent), referent) {
            (Some(symbol), _) => {
                self.home(symbol).is_some_and(|section| self.section(section).flags.contains(elf::SHF_TLS))
            }
            (None, Referent::Global(global)) => {
                self.globals[global].import.is_some_and(|(_, it)| it.kind == elf::STT_TLS)
            }
            (None, Referent::Local(_)) => false,
        }
    }

    /// For a field that takes the referent's address itself, or the distance to it.
    fn provide_address(&mut self, id: SectionId, site: &Site, names: &'a Bump) -> Result<(), String> {
        let Site { fixup, referent, reach, offset, addend } = *site;
        let (is_absolute, moves) = (fixup.base == Base::Zero, self.options.is_position_independent());
        let is_writable = self.section(id).flags.contains(elf::SHF_WRITE);
        let loader_can_patch = is_absolute
            && fixup.field.size == self.machine.word_size
            && (is_writable || self.options.allow_text_relocations);
        let (kind, value) = match (reach, referent) {
            (Reach::Null, _) => return Ok(()),
            (Reach::Absolute, _) if is_absolute || !moves => return Ok(()),
            (Reach::Near | Reach::Indirect, _) if !is_absolute || !moves => return Ok(()),
            (Reach::Near | Reach::Indirect, _) if loader_can_patch => (self.machine.dynamic.relative, Value::Address),
            (Reach::Loaded, _) if loader_can_patch => (self.machine.dynamic.absolute, Value::Symbol),
            (Reach::Loaded, Referent::Global(global)) if !self.options.is_shared() && (!is_absolute || !moves) => {
                return if self.bring_near(global, names) { Ok(()) } else { Err(self.needs_pic(site)) };
            }
            _ => return Err(self.needs_pic(site)),
        };
        self.tables.patches_code |= !is_writable;
        self.add_patch(Patch { section: id, offset, kind: Some(kind), referent, value, addend });
        Ok(())
    }

    /// Gives a library's symbol an address in this executable, for code that assumed one. Returns whether it could.
    fn bring_near(&mut self, global: GlobalId, names: &'a Bump) -> bool {
        let Some((library, export)) = self.globals[global].import else {
            return !self.options.is_position_independent();
        };
        if matches!(export.kind, elf::STT_FUNC | elf::STT_GNU_IFUNC) {
            self.globals[global].has_canonical_stub = true;
            self.need_stub(Referent::Global(global));
        } else if self.globals[global].definition == Definition::Library {
            let symbols = &self.libraries[library as usize].symbols;
            let (variable, aliases) = (symbols.variable(export), symbols.aliases(export));
            let copy = self.allocate(global, variable.size, variable.align);
            let (section, offset) = (super::own::Own::Zeros.id(), self.symbol(copy).value);
            let (kind, referent) = (Some(self.machine.dynamic.copy), Referent::Global(global));
            self.add_patch(Patch { section, offset, kind, referent, value: Value::Symbol, addend: 0 });
            for (name, export) in aliases {
                let alias = self.globals.intern(name, || names.alloc_slice_copy(name));
                let alias = &mut self.globals[alias];
                if matches!(alias.definition, Definition::Undefined | Definition::Library) {
                    (alias.definition, alias.import) = (Definition::Object(copy), Some((library, export)));
                    (alias.reach, alias.is_dynamic) = (Reach::Loaded, true);
                }
            }
        }
        true
    }

    fn needs_pic(&self, site: &Site) -> String {
        let (output, remedy) = match self.options.is_shared() {
            true => ("a shared library", "compile it with -fPIC"),
            false => ("this executable", "compile it with -fPIE, or link with -no-pie"),
        };
        format!(
            "the way it reaches '{}' ({}) cannot work in {output}; {remedy}",
            show(self.name_of(site.referent)),
            site.fixup.name
        )
    }

    fn report_undefined(&mut self, undefined: &Undefined, host: &dyn Host) {
        let mathematics = undefined.order.first().and_then(|_| self.open_mathematics(host));
        for &id in undefined.order.iter().take(MOST_ERRORS) {
            let global = &self.globals[id];
            let mut diagnostic =
                Diagnostic::error(Span::NONE, format!("undefined reference to '{}'", show(global.name)));
            let mut users = Vec::new();
            for &(section, offset) in undefined.uses[&id].iter().take(MOST_ERRORS) {
                let user = format!("it is used in {}", self.describe_place(section, offset));
                if !users.contains(&user) && users.len() < MOST_USERS_SHOWN {
                    users.push(user);
                }
            }
            diagnostic.notes.extend(users.into_iter().map(|user| (Span::NONE, user)));
            if mathematics.as_ref().is_some_and(|library| library.symbols.find(global.name, global.hash).is_some()) {
                diagnostic =
                    diagnostic.help(format!("it is in the mathematics library: add -l{MATHEMATICS} to the command"));
            } else if global.name == b"main" {
                diagnostic =
                    diagnostic.help("a program needs a function 'main'; to compile a file without linking, use -c");
            }
            self.report(diagnostic);
        }
    }

    fn open_mathematics<'h>(&self, host: &'h dyn Host) -> Option<Library<'h>> {
        let (_, mut bytes) = find_library(MATHEMATICS, false, self.options, host).ok()??;
        if let Ok(script) = str::from_utf8(bytes) {
            bytes = host.read(&[&self.options.sysroot, read_inputs(script).ok()?.first()?.name].concat()).ok()?;
        }
        Library::read(bytes, "", self.machine).ok()
    }
}
