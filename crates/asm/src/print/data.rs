//! Prints variables and constants.

use std::fmt::Write;

use base::Symbol;
use base::symbol::{Address, Data, Linkage};

use super::{Printer, quoted};
use crate::Isa;
use crate::placement::Placement;

/// A stretch of zeros at least this long is printed as one directive.
const SHORTEST_ZEROS: u64 = 16;

/// Reads an initialiser from start to end, with zeros between its runs.
struct Reader<'a> {
    runs: &'a [base::symbol::Run],
    offset: u64,
}

impl Reader<'_> {
    fn skip_to(&mut self, offset: u64) {
        self.offset = offset;
        let passed = self.runs.iter().take_while(|run| run.offset + run.bytes.len() as u64 <= offset).count();
        self.runs = &self.runs[passed..];
    }

    /// The offset of the next byte that is not zero, or else `end`.
    fn next_nonzero(&self, end: u64) -> u64 {
        let in_run = |run: &base::symbol::Run| {
            let start = self.offset.max(run.offset);
            let bytes = run.bytes[(start - run.offset) as usize..].iter().take((end - start) as usize);
            Some(start + bytes.into_iter().position(|&byte| byte != 0)? as u64)
        };
        self.runs.iter().take_while(|run| run.offset < end).find_map(in_run).unwrap_or(end)
    }

    fn next_byte(&mut self) -> u8 {
        let run = self.runs.first().filter(|run| run.offset <= self.offset);
        let byte = run.map_or(0, |run| run.bytes[(self.offset - run.offset) as usize]);
        self.skip_to(self.offset + 1);
        byte
    }
}

impl<T: Isa> Printer<'_, T> {
    /// Prints the literal that `symbol` names, if it does and has not been printed.
    pub(super) fn literal(&mut self, symbol: Symbol) {
        if self.unprinted[symbol.as_u32() as usize].is_some_and(|data| data.is_literal) {
            self.data(symbol);
        }
    }

    pub(super) fn data(&mut self, symbol: Symbol) {
        let Some(data) = self.unprinted[symbol.as_u32() as usize].take() else { return };
        data.addresses.iter().for_each(|address| self.literal(address.symbol));
        let (name, linkage) = (self.name(symbol), self.globals.symbols[symbol].linkage);
        if linkage == Linkage::Common {
            return self.mentioning([symbol], |printer| {
                printer.declare(symbol);
                printer.line(format_args!(".comm\t{name},{},{}", data.size, data.align));
            });
        }
        self.select(Placement::of_data(data, &self.globals.symbols, self.options));
        self.mentioning([symbol], |printer| {
            printer.declare(symbol);
            printer.align(data.align.into());
            if linkage != Linkage::Private {
                printer.declare_type(symbol, "object");
                printer.elf_line(format_args!(".size\t{name}, {}", data.size));
            }
            _ = writeln!(printer.out, "{name}:");
        });
        let mut reader = Reader { runs: &data.runs, offset: 0 };
        reader.skip_to(0);
        for address in &data.addresses {
            self.bytes(data, &mut reader, address.offset);
            self.address(address, data.align.into());
            reader.skip_to(address.offset + u64::from(address.size));
        }
        self.bytes(data, &mut reader, data.size);
    }

    /// `align` is that of the place from which the address's offset counts.
    fn address(&mut self, address: &Address, align: u64) {
        let mut value = self.name(address.symbol).into_owned();
        if let Some(minus) = address.minus {
            _ = write!(value, "-{}", self.name(minus));
        }
        if address.addend != 0 {
            _ = write!(value, "{:+}", address.addend);
        }
        self.mentioning([address.symbol], |printer| match printer.isa.facts().dialect {
            // The usual directive would add padding.
            Some(_) if !(address.offset | align).is_multiple_of(address.size.into()) => {
                printer.line(format_args!(".{}byte {value}", address.size))
            }
            _ => printer.value(address.size, &value),
        });
    }

    pub(super) fn value(&mut self, size: u8, value: impl std::fmt::Display) {
        let directive = self.isa.facts().data_directives[size.ilog2() as usize];
        self.line(format_args!("{directive}{}{value}", self.separator()));
    }

    /// Prints an integer of 1, 2, 4 or 8 bytes.
    pub(super) fn number(&mut self, bytes: &[u8]) {
        let unused = 64 - 8 * bytes.len();
        let value = (link::fixup::load(bytes, self.isa.facts().machine.big_endian) << unused) as i64 >> unused;
        self.value(bytes.len() as u8, value);
    }

    fn bytes(&mut self, data: &Data, reader: &mut Reader, end: u64) {
        let (dialect, unit) = (self.isa.facts().dialect, self.isa.facts().machine.address_unit());
        let element = match data.element_size {
            size @ (2 | 4 | 8) if dialect.is_some() => u64::from(data.align).min(size.into()),
            size @ (1 | 2 | 4 | 8) => u64::from(size),
            _ => u64::from(data.align).min(4),
        };
        while reader.offset < end {
            let nonzero = reader.next_nonzero(end);
            let zeros = if nonzero == end { end } else { nonzero - nonzero % element }.saturating_sub(reader.offset);
            let is_one_word = unit > 1 && data.size == unit;
            if zeros >= SHORTEST_ZEROS || nonzero == end && !(data.is_literal && data.size == 1 || is_one_word) {
                self.line(format_args!("{}{}", if dialect.is_some() { ".space " } else { ".zero\t" }, zeros / unit));
                reader.skip_to(reader.offset + zeros);
            } else if u64::from(data.element_size) == unit && !is_one_word {
                self.string(reader, end);
            } else {
                let size = 1 << element.min(end - reader.offset).ilog2().min(reader.offset.trailing_zeros());
                let bytes = (0..size).map(|_| reader.next_byte()).collect::<Vec<_>>();
                self.number(&bytes);
            }
        }
    }

    /// Prints characters up to and including the next zero. Each has an address of its own.
    fn string(&mut self, reader: &mut Reader, end: u64) {
        let (facts, mut text) = (self.isa.facts(), Vec::new());
        let directive = facts.dialect.map_or(".string", |dialect| dialect.string_directive);
        while reader.offset < end {
            reader.skip_to(reader.offset + facts.machine.address_unit() - 1);
            match reader.next_byte() {
                0 => return self.line(format_args!("{directive}{}{}", self.separator(), quoted(&text))),
                byte => text.push(byte),
            }
        }
        match facts.dialect {
            Some(_) => text.into_iter().for_each(|byte| self.value(1, byte)),
            None => self.line(format_args!(".ascii\t{}", quoted(&text))),
        }
    }

    pub(super) fn initializers(&mut self) {
        let size = self.isa.facts().machine.word_size;
        for initializer in &self.globals.initializers {
            self.select(Placement::of_initializer(initializer));
            self.align(size.into());
            self.address(
                &Address { offset: 0, size, symbol: initializer.function, minus: None, addend: 0 },
                size.into(),
            );
        }
    }
}
