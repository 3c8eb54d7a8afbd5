//! Prints debug data: `.file` and `.loc` for the lines, and the other sections as bytes and labels.
//!
//! The items of all listings are numbered in a row, and such a number stands for an offset.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::fmt::Write;

use rustc_hash::FxHashSet;

use super::{Printer, quoted};
use crate::debug::{self, Debugging, Field, Kind, Part, Point, Row, RowSink, Stretch, Value, Written};
use crate::placement::Placement;
use crate::{Isa, Listing};

const BYTES_IN_A_LINE: usize = 16;

/// What is still to be printed.
#[derive(Default)]
pub(super) struct Pending {
    rows: VecDeque<(u32, Row)>,
    labelled: FxHashSet<u32>,
    parts: Vec<Part>,
    next_item: u32,
}

impl RowSink for Pending {
    fn start(&mut self, _: Point) {}

    fn row(&mut self, offset: u32, row: Row) {
        self.rows.push_back((offset, row));
    }

    fn end(&mut self, _: u32) {}
}

impl<T: Isa> Printer<'_, T> {
    /// Works out all the debug data, and prints the list of files.
    pub(super) fn start_debug_data(&mut self, debugging: &Debugging, listings: &[Listing<T::Inst>]) {
        let (mut sections, mut offset) = (rustc_hash::FxHashMap::default(), 0);
        let code = listings.iter().map(|listing| {
            let name = Placement::of_function(listing.symbol, &self.globals.symbols, self.options).name;
            let (count, size) = (sections.len() as u32, listing.items.len() as u32);
            let start = Point { section: *sections.entry(name).or_insert(count), offset };
            offset += size + 1;
            Stretch { symbol: Some(listing.symbol), start, size, notes: Cow::Borrowed(&listing.notes) }
        });
        let (machine, mut pending) = (self.isa.facts().machine, Pending::default());
        let Written { parts, folder, files } =
            debug::write(machine, debugging, Some(self.globals), code.collect(), &mut pending);
        pending.rows.make_contiguous().sort_by_key(|&(offset, _)| offset);
        for field in parts.iter().flat_map(|part| &part.fields) {
            match field.value {
                Value::Address(point) => pending.labelled.extend([point.offset]),
                Value::Distance(from, to) => pending.labelled.extend([from, to]),
                _ => {}
            }
        }
        for (number, file) in files.iter().enumerate() {
            let folder = if number == 0 { quoted(folder.as_bytes()) + " " } else { String::new() };
            self.line(format_args!(".file {number} {folder}{}", quoted(file.as_bytes())));
        }
        self.debug = Some(Pending { parts, ..pending });
    }

    /// Comes before each item of a listing, and after the last.
    pub(super) fn debug_point(&mut self) {
        let Some(pending) = &mut self.debug else { return };
        let number = pending.next_item;
        pending.next_item += 1;
        if pending.labelled.contains(&number) {
            _ = writeln!(self.out, ".Lcode{number}:");
        }
        while let Some((_, Row { file, line, column, ends_prologue, .. })) =
            pending.rows.pop_front_if(|row| row.0 == number)
        {
            _ = writeln!(self.out, "\t.loc {file} {line} {column}{}", if ends_prologue { " prologue_end" } else { "" });
        }
    }

    pub(super) fn debug_sections(&mut self) {
        let Some(Pending { parts, .. }) = self.debug.take() else { return };
        let facts = self.isa.facts();
        // The assembler fills this one from the directives.
        for part in parts.into_iter().chain([Part::new(Kind::Lines, facts.machine)]) {
            self.line(format_args!(".section\t{},\"\",{}progbits", part.kind.name(), facts.type_marker));
            _ = writeln!(self.out, ".L{}:", &part.kind.name()[1..]);
            let mut printed = 0;
            for field in part.fields {
                self.raw_bytes(&part.bytes[printed..field.offset as usize]);
                self.field(field);
                printed = field.offset as usize + usize::from(field.size);
            }
            self.raw_bytes(&part.bytes[printed..]);
        }
        self.section = None;
    }

    pub(super) fn raw_bytes(&mut self, bytes: &[u8]) {
        for line in bytes.chunks(BYTES_IN_A_LINE) {
            self.out.push_str("\t.byte\t");
            line.iter().for_each(|byte| _ = write!(self.out, "{byte},"));
            self.out.pop();
            self.out.push('\n');
        }
    }

    /// The directives that name their size ask for no alignment.
    fn field(&mut self, Field { size, value, .. }: Field) {
        let plain = |value: std::fmt::Arguments| format!(".{size}byte\t{value}");
        let (symbol, text) = match value {
            Value::Address(point) => (None, plain(format_args!(".Lcode{}", point.offset))),
            Value::Distance(from, to) => (None, plain(format_args!(".Lcode{to}-.Lcode{from}"))),
            Value::Offset(kind, offset) => (None, plain(format_args!(".L{}+{offset}", &kind.name()[1..]))),
            Value::Symbol(symbol) => (Some(symbol), plain(format_args!("{}", self.name(symbol)))),
            Value::ThreadOffset(symbol) => (Some(symbol), self.isa.thread_offset(&self.name(symbol))),
        };
        self.mentioning(symbol, |printer| printer.line(format_args!("{text}")));
    }
}
