//! `-Map`: where everything went.

use std::fmt::Write;

use rustc_hash::FxHashMap;

use super::globals::Referent;
use super::{Linker, show};

impl Linker<'_> {
    pub(super) fn map(&self) -> String {
        let mut symbols = FxHashMap::<_, Vec<_>>::default();
        for (id, global) in self.globals.iter() {
            if let Some(section) = self.defining(Referent::Global(id)).and_then(|symbol| self.home(symbol)) {
                symbols.entry(section).or_default().push((global.address, global.name));
            }
        }
        symbols.values_mut().for_each(|symbols| symbols.sort_unstable());
        let width = 2 * usize::from(self.machine.word_size);
        let mut map = format!("{:width$} {:>10}  Section, input and symbol\n", "Address", "Size");
        for output in &self.layout.sections {
            _ = writeln!(
                map,
                "{:0width$x} {:>10x}  {}",
                output.header.sh_addr,
                output.header.sh_size,
                show(&output.name)
            );
            for &id in output.members.iter().filter(|&&id| self.section(id).size() > 0) {
                let (section, file) = (self.section(id), &self.files[id.file as usize].name);
                _ = writeln!(
                    map,
                    "{:0width$x} {:>10x}      {file}:({})",
                    self.fate(id).address,
                    section.size(),
                    show(&section.name)
                );
                for (address, name) in symbols.get(&id).into_iter().flatten() {
                    _ = writeln!(map, "{address:0width$x} {:>10}          {}", "", show(name));
                }
            }
        }
        map
    }
}
