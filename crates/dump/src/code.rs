//! The disassembly of the sections that hold code.

use std::fmt::Write;
use std::io;

use link::elf;
use object::{
    Object, ObjectKind, ObjectSection, ObjectSymbol, ObjectSymbolTable, Relocation, RelocationFlags, RelocationTarget,
    Section, SymbolKind,
};

use crate::tables::has_flag;
use crate::{Dump, damaged, printable, signed_offset};

/// The most bytes of an instruction on one line.
const BYTES_IN_LINE: usize = 7;

/// The sections of an object all start at zero, so each is an address space of its own. An executable has only one.
type Place = (usize, u64);

/// The named places of a file, in order.
#[derive(Default)]
struct Labels {
    names: Vec<(Place, String)>,
    /// From mapping symbols: where stretches start, and whether each holds instructions that we decode.
    stretches: Vec<(Place, bool)>,
    /// Places count in bytes, and the addresses that are shown in units of this many.
    unit: u64,
}

/// The last entry at or before a place, in its address space.
fn covering<T>(entries: &[(Place, T)], place: Place) -> Option<&(Place, T)> {
    entries[..entries.partition_point(|entry| entry.0 <= place)].last().filter(|entry| entry.0.0 == place.0)
}

impl Labels {
    fn write(&self, place: Place, out: &mut String) {
        _ = write!(out, "{:x}", place.1 / self.unit);
        if let Some(((_, start), name)) = covering(&self.names, place) {
            _ = write!(out, " <{name}{}>", signed_offset(((place.1 - start) / self.unit) as i64));
        }
    }

    /// How far it is to the next name, which no instruction runs over.
    fn room_after(&self, place: Place) -> usize {
        let next = self.names.get(self.names.partition_point(|entry| entry.0 <= place));
        next.filter(|next| next.0.0 == place.0).map_or(usize::MAX, |next| (next.0.1 - place.1) as usize)
    }
}

impl Dump<'_> {
    fn space(&self, section: object::SectionIndex) -> usize {
        if self.file.kind() == ObjectKind::Relocatable { section.0 } else { 0 }
    }

    fn labels(&self) -> Labels {
        let (mut labels, mut ranked) =
            (Labels { unit: self.target.facts.machine.address_unit(), ..Labels::default() }, Vec::new());
        for symbol in self.file.symbols().chain(self.file.dynamic_symbols()) {
            let (Some(section), Ok(name @ [_, ..])) = (symbol.section_index(), symbol.name_bytes()) else { continue };
            let scale = if self.file.kind() == ObjectKind::Relocatable { 1 } else { labels.unit };
            let place = (self.space(section), symbol.address().wrapping_mul(scale));
            match name {
                [b'$', kind @ (b'a' | b'd' | b't')] => labels.stretches.push((place, *kind == b'a')),
                _ if symbol.kind() == SymbolKind::Tls => {}
                _ => ranked.push((place, symbol.is_local().into(), printable(name))),
            }
        }
        let has_address = |section: &Section| has_flag(section, elf::SHF_ALLOC) && !has_flag(section, elf::SHF_TLS);
        for section in self.file.sections().filter(has_address) {
            let name = printable(section.name_bytes().unwrap_or_default());
            ranked.push(((self.space(section.index()), section.address()), 2, name));
        }
        ranked.extend(self.stubs().into_iter().flatten().map(|(address, name)| ((0, address), 0, name)));
        ranked.sort();
        ranked.dedup_by_key(|entry| entry.0);
        labels.names = ranked.into_iter().map(|(place, _, name)| (place, name)).collect();
        labels.stretches.sort();
        labels
    }

    /// The entries of the procedure linkage table, which come in the order of their slots.
    fn stubs(&self) -> Option<Vec<(u64, String)>> {
        let (machine, symbols) = (self.target.facts.machine, self.file.dynamic_symbol_table()?);
        let start = match self.file.section_by_name(".plt.sec") {
            Some(entries) => entries.address(),
            None => self.file.section_by_name(".plt")?.address().wrapping_add(machine.stubs.header_size),
        };
        let kinds = [machine.dynamic.jump_slot, machine.dynamic.indirect].map(|r_type| RelocationFlags::Elf { r_type });
        let mut slots: Vec<_> = self.file.dynamic_relocations()?.filter(|it| kinds.contains(&it.1.flags())).collect();
        slots.sort_by_key(|slot| slot.0);
        let named = |(index, (_, relocation)): (u64, &(u64, Relocation))| {
            let RelocationTarget::Symbol(symbol) = relocation.target() else { return None };
            let name = printable(symbols.symbol_by_index(symbol).ok()?.name_bytes().ok()?);
            Some((start.wrapping_add(index * machine.stubs.entry_size), name + "@plt"))
        };
        machine.stubs.exist().then(|| (0..).zip(&slots).filter_map(named).collect())
    }

    pub(crate) fn code(&mut self) -> io::Result<()> {
        let labels = self.labels();
        for section in
            self.file.sections().filter(|section| has_flag(section, elf::SHF_EXECINSTR) && section.size() > 0)
        {
            let text = self.disassembly(&section, section.data().map_err(damaged)?, &labels);
            let name = printable(section.name_bytes().unwrap_or_default());
            write!(self.out, "\nDisassembly of section {name}:\n{text}")?;
        }
        Ok(())
    }

    fn disassembly(&self, section: &Section, mut bytes: &[u8], labels: &Labels) -> String {
        let mut relocations: Vec<_> = section.relocations().filter(|_| self.parts.relocations).collect();
        relocations.sort_by_key(|relocation| relocation.0);
        let mut relocations = relocations.into_iter().peekable();
        let (space, mut address, mut out) = (self.space(section.index()), section.address(), String::new());
        while !bytes.is_empty() {
            let place = (space, address);
            if let Some((_, name)) = covering(&labels.names, place).filter(|label| label.0 == place) {
                _ = writeln!(out, "\n{:0width$x} <{name}>:", address / labels.unit, width = self.width);
            }
            let size = self.line(&bytes[..bytes.len().min(labels.room_after(place))], place, labels, &mut out);
            (bytes, address) = (&bytes[size..], address.wrapping_add(size as u64));
            while let Some((offset, relocation)) = relocations.next_if(|relocation| relocation.0 < address) {
                let (kind, value) = self.describe(&relocation);
                _ = writeln!(out, "\t\t\t{:x}: {kind}\t{value}", offset / labels.unit);
            }
        }
        out
    }

    /// Appends the instruction or data that starts `bytes`, and returns its size.
    fn line(&self, bytes: &[u8], place: Place, labels: &Labels, out: &mut String) -> usize {
        let (facts, (space, address), mut text) = (self.target.facts, place, String::new());
        let unit =
            Some(facts.instruction_align.into()).filter(|&unit| unit <= bytes.len() && address % unit as u64 == 0);
        let number =
            |bytes: &[u8]| format!("{:01$x}", link::fixup::load(bytes, facts.machine.big_endian), 2 * bytes.len());
        let is_code = unit.is_some() && covering(&labels.stretches, place).is_none_or(|stretch| stretch.1);
        let name = |address, out: &mut String| labels.write((space, address * labels.unit), out);
        let address = address / labels.unit;
        let (unit, decoded) =
            (unit.unwrap_or(1), is_code.then(|| (self.target.decode)(bytes, address, &name, &mut text)));
        let size = decoded.flatten().unwrap_or_else(|| {
            text = format!("{}\t0x{}", facts.data_directives[unit.ilog2() as usize], number(&bytes[..unit]));
            unit
        });
        let column = if facts.instruction_align == 1 { 3 * BYTES_IN_LINE } else { 9 };
        for (row, bytes) in bytes[..size].chunks(BYTES_IN_LINE).enumerate() {
            let digits: String = bytes.chunks(unit).map(|bytes| number(bytes) + " ").collect();
            _ = match row {
                0 => writeln!(out, "{address:8x}:\t{digits:column$}\t{}", text.trim()),
                _ => writeln!(out, "{:8x}:\t{digits}", address.wrapping_add((row * BYTES_IN_LINE) as u64)),
            };
        }
        size
    }
}
