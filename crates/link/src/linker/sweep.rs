//! `--gc-sections`: drops the loaded sections that nothing reaches.

use object::elf;
use rustc_hash::{FxHashMap, FxHashSet};

use super::frames::{is_frame_section, records};
use super::globals::{Definition, Reach, Referent};
use super::own::bounded_section;
use super::{Linker, SectionId, show};
use crate::model::{Section, is_in_family};

/// Sections that are used without being referred to.
fn is_root(section: &Section) -> bool {
    matches!(section.kind, elf::SHT_INIT_ARRAY | elf::SHT_FINI_ARRAY | elf::SHT_PREINIT_ARRAY | elf::SHT_NOTE)
        || section.flags.contains(elf::SHF_GNU_RETAIN)
        || [".init", ".fini", ".ctors", ".dtors"].iter().any(|family| is_in_family(&section.name, family))
}

impl Linker<'_> {
    pub(super) fn sweep(&mut self) {
        let mut reached: Vec<Vec<bool>> = self.files.iter().map(|file| vec![false; file.fates.len()]).collect();
        let (mut pending, companions) = self.roots();
        while let Some(id) = pending.pop() {
            if std::mem::replace(&mut reached[id.file as usize][id.section as usize], true) || !self.fate(id).is_live {
                continue;
            }
            pending.extend(companions.get(&id).into_iter().flatten());
            let targets = self.section(id).relocations.iter().filter_map(|it| self.target_section(id.file, it.symbol));
            pending.extend(targets.filter(|it| !reached[it.file as usize][it.section as usize]));
        }
        let is_garbage = |&(id, section): &(SectionId, &Section)| {
            id.file != 0
                && section.is_loaded()
                && !is_frame_section(section)
                && !reached[id.file as usize][id.section as usize]
        };
        for id in self.live_sections().filter(is_garbage).map(|(id, _)| id).collect::<Vec<_>>() {
            self.fate_mut(id).is_live = false;
            if self.options.print_garbage && self.section(id).size() > 0 {
                let (section, file) = (show(&self.section(id).name), &self.files[id.file as usize].name);
                let message = format!("removing unused section '{section}' in file '{file}'");
                self.diagnostics.push(base::Diagnostic::warning(base::Warning::Other, base::Span::NONE, message));
            }
        }
        for id in self.globals.ids() {
            if self.defining(Referent::Global(id)).is_some_and(|symbol| self.reach_of_symbol(symbol) == Reach::Dropped)
            {
                self.globals[id].reach = Reach::Dropped;
            }
        }
    }

    fn target_section(&self, file: u32, symbol: u32) -> Option<SectionId> {
        self.home(self.defining(self.referent(file, symbol)?)?)
    }

    /// The sections to start from, and for each function those that its unwind entry needs.
    fn roots(&self) -> (Vec<SectionId>, FxHashMap<SectionId, Vec<SectionId>>) {
        let options = self.options;
        let named = [(&options.entry, "_start"), (&options.init, "_init"), (&options.fini, "_fini")];
        let named = named
            .iter()
            .map(|(name, usual)| name.as_deref().unwrap_or(usual))
            .chain(options.undefined.iter().map(|it| &**it));
        let exported = self.globals.iter().filter(|(_, global)| global.is_dynamic).map(|(id, _)| id);
        let globals = named.filter_map(|name| self.globals.find(name.as_bytes())).chain(exported);
        let mut roots: Vec<_> = globals.filter_map(|id| self.home(self.defining(Referent::Global(id))?)).collect();

        let bounds = self.globals.iter().filter(|(_, global)| matches!(global.definition, Definition::Boundary(_)));
        let bounded: FxHashSet<&[u8]> =
            bounds.filter_map(|(_, global)| Some(bounded_section(global.name)?.0)).collect();
        let mut companions = FxHashMap::<_, Vec<_>>::default();
        for (id, section) in self.live_sections() {
            if is_root(section) || bounded.contains(&*section.name) {
                roots.push(id);
            } else if is_frame_section(section) {
                for record in records(section, &section.contents.flatten(), self.machine) {
                    let targets = record
                        .relocations
                        .clone()
                        .filter_map(|it| self.target_section(id.file, section.relocations.get(it).symbol));
                    match self.described_by(id, &record) {
                        Some((function, _)) => companions.entry(function).or_default().extend(targets),
                        None => roots.extend(targets),
                    }
                }
            }
        }
        (roots, companions)
    }
}
