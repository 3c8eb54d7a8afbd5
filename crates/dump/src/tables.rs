//! The tables of sections, symbols and relocations.

use std::io;

use link::elf;
use object::{Object, ObjectSection, ObjectSymbol, Section, SectionFlags, SectionKind, SymbolKind, SymbolSection};

use crate::{Dump, printable};

pub(crate) fn has_flag(section: &Section, flag: elf::SectionFlags) -> bool {
    matches!(section.flags(), SectionFlags::Elf { sh_flags, .. } if sh_flags.contains(flag))
}

impl Dump<'_> {
    pub(crate) fn sections(&mut self) -> io::Result<()> {
        let width = self.width;
        writeln!(self.out, "Sections:\nIdx {:18} Size      {:width$}  File off  Algn  Flags", "Name", "Address")?;
        // The file's own bookkeeping is what the other options show.
        let is_shown = |section: &Section| section.kind() != SectionKind::Metadata || has_flag(section, elf::SHF_ALLOC);
        for (index, section) in self.file.sections().filter(is_shown).enumerate() {
            let (has, range) = (|flag| has_flag(&section, flag), section.file_range());
            let flags = [
                ("CONTENTS", range.is_some()),
                ("ALLOC", has(elf::SHF_ALLOC)),
                ("RELOC", section.relocations().next().is_some()),
                ("READONLY", !has(elf::SHF_WRITE)),
                ("CODE", has(elf::SHF_EXECINSTR)),
                ("THREAD_LOCAL", has(elf::SHF_TLS)),
            ];
            let flags = flags.iter().filter(|flag| flag.1).map(|flag| flag.0).collect::<Vec<_>>().join(", ");
            let (name, size) = (printable(section.name_bytes().unwrap_or_default()), section.size());
            let (address, offset, log2) =
                (section.address(), range.map_or(0, |it| it.0), section.align().max(1).ilog2());
            writeln!(self.out, "{index:3} {name:18} {size:08x}  {address:0width$x}  {offset:08x}  2**{log2}  {flags}")?;
        }
        writeln!(self.out)
    }

    pub(crate) fn symbols(&mut self) -> io::Result<()> {
        let width = self.width;
        writeln!(self.out, "SYMBOL TABLE:")?;
        for symbol in self.file.symbols() {
            let place = match symbol.section() {
                SymbolSection::Undefined => "*UND*".into(),
                SymbolSection::Common => "*COM*".into(),
                _ => self.section_name(&symbol).unwrap_or("*ABS*".into()),
            };
            let binding = match () {
                () if symbol.is_weak() => " w",
                () if symbol.is_local() => "l ",
                () if symbol.is_undefined() || symbol.is_common() => "  ",
                () => "g ",
            };
            let kind = match symbol.kind() {
                SymbolKind::Text => " F",
                SymbolKind::Data => " O",
                SymbolKind::File => "df",
                SymbolKind::Section => "d ",
                _ => "  ",
            };
            let (address, size, name) = (symbol.address(), symbol.size(), self.name_of(&symbol));
            writeln!(self.out, "{address:0width$x} {binding}   {kind} {place}\t{size:0width$x} {name}")?;
        }
        writeln!(self.out)
    }

    pub(crate) fn relocations(&mut self) -> io::Result<()> {
        let width = self.width;
        for section in self.file.sections().filter(|section| section.relocations().next().is_some()) {
            writeln!(self.out, "RELOCATION RECORDS FOR [{}]:", printable(section.name_bytes().unwrap_or_default()))?;
            writeln!(self.out, "{:width$} {:17} VALUE", "OFFSET", "TYPE")?;
            for (offset, relocation) in section.relocations() {
                let (kind, value) = self.describe(&relocation);
                writeln!(self.out, "{offset:0width$x} {kind:17} {value}")?;
            }
            writeln!(self.out)?;
        }
        Ok(())
    }
}
