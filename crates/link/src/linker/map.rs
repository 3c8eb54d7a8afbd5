//! `-Map`: where everything went.

use std::fmt;

use rustc_hash::FxHashMap;

use super::globals::Referent;
use super::{Linker, show};

#[derive(Debug)]
pub struct Map {
    /// How many digits an address has.
    pub width: usize,
    pub sections: Vec<MappedSection>,
}

#[derive(Debug)]
pub struct MappedSection {
    pub name: String,
    pub address: u64,
    pub size: u64,
    pub inputs: Vec<MappedInput>,
}

/// One input file's section.
#[derive(Debug)]
pub struct MappedInput {
    pub file: String,
    pub section: String,
    pub address: u64,
    pub size: u64,
    /// The global ones, by address.
    pub symbols: Vec<(u64, String)>,
}

impl Linker<'_> {
    pub(super) fn map(&self) -> Map {
        let mut symbols = FxHashMap::<_, Vec<_>>::default();
        for (id, global) in self.globals.iter() {
            if let Some(section) = self.defining(Referent::Global(id)).and_then(|symbol| self.home(symbol)) {
                symbols.entry(section).or_default().push((global.address, show(global.name).to_string()));
            }
        }
        symbols.values_mut().for_each(|symbols| symbols.sort_unstable());
        let mut sections = Vec::new();
        for output in &self.layout.sections {
            let inputs = output.members.iter().filter(|&&id| self.section(id).size() > 0).map(|&id| MappedInput {
                file: self.files[id.file as usize].name.to_string(),
                section: show(&self.section(id).name).to_string(),
                address: self.fate(id).address,
                size: self.section(id).size(),
                symbols: symbols.remove(&id).unwrap_or_default(),
            });
            let (name, header) = (show(&output.name).to_string(), &output.header);
            sections.push(MappedSection {
                name,
                address: header.sh_addr,
                size: header.sh_size,
                inputs: inputs.collect(),
            });
        }
        Map { width: 2 * usize::from(self.machine.word_size), sections }
    }
}

impl fmt::Display for Map {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let width = self.width;
        writeln!(out, "{:width$} {:>10}  Section, input and symbol", "Address", "Size")?;
        for MappedSection { name, address, size, inputs } in &self.sections {
            writeln!(out, "{address:0width$x} {size:>10x}  {name}")?;
            for MappedInput { file, section, address, size, symbols } in inputs {
                writeln!(out, "{address:0width$x} {size:>10x}      {file}:({section})")?;
                symbols
                    .iter()
                    .try_for_each(|(address, name)| writeln!(out, "{address:0width$x} {:>10}          {name}", ""))?;
            }
        }
        Ok(())
    }
}
